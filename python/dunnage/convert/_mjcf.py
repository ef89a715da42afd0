"""Gives an MJCF model's mesh geoms their hulls.

The mesh geom stays, but no longer collides, and its hulls weigh nothing. So MuJoCo infers the same masses
as before, under any compiler setting, and whatever names the geom still finds it.
"""

import itertools
import xml.etree.ElementTree as ET
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

import numpy as np

from dunnage._values import Floats

from ._document import Document, Node, read_document
from ._job import Job, Source, unused_name
from ._mjcf_tree import Geom, Tree

HULL_GROUP = "3"  # the first that MuJoCo's viewer hides
NO_VERTEX_LIMIT = "1000000"  # MuJoCo 3.2 refuses -1
MAX_PAIRS = 100_000
MAX_NESTED_MODELS = 50
SIDES = ("geom1", "geom2")
FILE_KEYS = ("file", "fileback", "filedown", "filefront", "fileleft", "fileright", "fileup")

Hulls = dict[str, list[str]]  # the names of a geom's hulls, by its own


class Mjcf:
    def __init__(self, job: Job, document: Document, outer: "tuple[Mjcf, ...]" = (), asset: str = "") -> None:
        """`outer` are the models that this one is attached to, the last of which calls it `asset`."""
        self.job, self.outer = job, outer
        self.tree = Tree(document)
        self.root = document.root
        self.hulls: Hulls = {}
        self.paired = self._named_by("contact/pair", SIDES)
        self.watched = self._named_by("sensor/tactile", ["geom"])
        if outer:
            for prefix in outer[-1].prefixes(asset):
                self.paired |= {name.removeprefix(prefix) for name in outer[-1].paired}
                sensed = outer[-1].watched | outer[-1]._named_by("sensor/contact", SIDES)
                self.watched |= {name.removeprefix(prefix) for name in sensed}
        self._mesh_names: dict[str, str] = {}  # by hull file
        job.inputs |= self.tree.files

    def convert(self) -> Hulls:
        paths = self._keep_files()
        geoms = list(self.tree.geoms())
        meshes = {node.get("name", ""): node for node in self.root.at("asset/mesh")}
        taken_meshes, taken_geoms = set(meshes), {geom.name for geom in geoms}
        added = ET.Element("asset")
        sensors = self._contact_sensors(geoms)
        for geom in geoms:
            if geom.attributes.get("type") != "mesh" or not self._takes_part(geom):
                continue
            mesh = meshes.get(geom.attributes.get("mesh", ""))
            if mesh is None:
                raise geom.node.error("its mesh is not among the assets; convert the file that has them too")
            source = self._source(geom, mesh, paths.get(mesh))
            if source is None:
                continue
            files = self.job.hull_files(source)
            self._add_hulls(geom, [self._mesh_for(file, added, taken_meshes) for file in files], taken_geoms)
            for sensor, side in sensors.get(geom.name, []):
                del sensor.attrib[side]
                sensor.set(side.replace("geom", "body"), geom.body.get("name", "world"))
        if len(added):
            ET.indent(added, level=1)
            self.root.add_after(self.root.children("asset")[-1], [added])
            self._keep_mass_carriers()
        self._repeat_pairs()
        self._warn_of_distances()
        return self.hulls

    def prefixes(self, asset: str) -> list[str]:
        return [node.get("prefix", "") for node in self.root.iter("attach") if node.get("model") == asset]

    def _named_by(self, path: str, keys: Iterable[str]) -> set[str]:
        return {node.attrib[key] for node in self.root.at(path) for key in keys if node.get(key)}

    def _takes_part(self, geom: Geom) -> bool:
        return geom.collides or geom.name in self.paired

    def _keep_files(self) -> dict[Node, Path]:
        paths = {}
        for node in self.root.at("asset/*") + self.root.at("deformable/skin") + self.root.at(".//flexcomp"):
            for key in filter(node.get, FILE_KEYS):
                paths[node] = self.tree.find_asset(node, key)
                if node.tag == "model":
                    self._convert_attached(node, paths[node])
                    continue
                if key == "file" and node.tag != "flexcomp" and not node.get("name"):
                    node.set("name", PurePosixPath(node.attrib[key].replace("\\", "/")).stem)
                self.job.assets.keep(node, key, paths[node])
        for node in self.root.children("compiler"):
            for key in ("assetdir", "meshdir", "texturedir", "strippath"):
                node.attrib.pop(key, None)
        return paths

    def _convert_attached(self, node: Node, path: Path) -> None:
        outer = (*self.outer, self)
        if len(outer) > MAX_NESTED_MODELS or any(path.samefile(model.root.file) for model in outer):
            raise node.error(f"{path} contains itself, or is nested too deep; remove this <model>")
        document = read_document(path)
        if document.root.tag != "mujoco":
            raise node.error(f"{path} is not MJCF; save it as MJCF first")
        asset = node.get("name") or document.root.get("model", "MuJoCo Model")
        node.set("file", self.job.add_document(document))
        hulls = Mjcf(self.job, document, outer, asset).convert()
        for prefix in self.prefixes(asset):
            self.hulls.update({prefix + geom: [prefix + name for name in hulls[geom]] for geom in hulls})

    def _contact_sensors(self, geoms: list[Geom]) -> dict[str, list[tuple[Node, str]]]:
        """A contact sensor watches one geom or one body. If those differ, the geom must stay whole."""
        named = {geom.name: geom for geom in geoms if geom.name}
        sensors: dict[str, list[tuple[Node, str]]] = {}
        for sensor, side in itertools.product(self.root.at("sensor/contact"), SIDES):
            geom = named.get(sensor.get(side, ""))
            if geom is None:
                continue
            is_alone = [other for other in geoms if other.body is geom.body and self._takes_part(other)] == [
                geom
            ]
            if is_alone and geom.body.get("name"):
                sensors.setdefault(geom.name, []).append((sensor, side))
            else:
                self.watched.add(geom.name)
        return sensors

    def _source(self, geom: Geom, mesh: Node, path: Path | None) -> Source | None:
        """Return what to decompose, or None for a geom that stays as it is."""
        names = [geom.body.get("name", ""), geom.name, mesh.get("name", ""), path.name if path else ""]
        if not self.job.selects(names):
            return None
        if geom.name in self.watched:
            self.job.warn(
                geom.node, "left as it is, since a sensor needs it whole; let the sensor name a body"
            )
            return None
        if "vertex" in mesh.attrib and "face" not in mesh.attrib:
            return None  # bare points stand for their convex hull
        if path.suffix.lower() == ".msh" if path else "face" not in mesh.attrib:
            self.job.warn(
                geom.node, "left as it is: its mesh is built in, a plugin's or MSH; export it as OBJ"
            )
            return None
        attributes = self.tree.attributes(mesh)
        return Source(
            node=mesh,
            names=names,
            mesh=path or (mesh.attrib.get("vertex", ""), mesh.attrib["face"]),
            scale=mesh.numbers("scale", attributes.get("scale", "1 1 1"), 3),
            origin=mesh.numbers("refpos", attributes.get("refpos", "0 0 0"), 3),
            turn=self._reference_axes(mesh).T,
        )

    @staticmethod
    def _reference_axes(mesh: Node) -> Floats:
        quaternion = mesh.numbers("refquat", mesh.get("refquat", "1 0 0 0"), 4)
        if not quaternion.any():
            raise mesh.error("refquat is zero; give a rotation, or leave it out")
        w, x, y, z = quaternion / np.linalg.norm(quaternion)
        cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]], dtype=np.float64)
        return np.asarray(np.eye(3) + 2 * w * cross + 2 * cross @ cross, dtype=np.float64)

    def _mesh_for(self, file: str, assets: ET.Element, taken: set[str]) -> str:
        if file not in self._mesh_names:
            name = self._mesh_names[file] = unused_name(PurePosixPath(file).stem, taken)
            mesh = ET.SubElement(assets, "mesh", name=name, file=file)
            defaults = self.tree.attributes(Node("mesh"))
            for key, neutral in (("scale", "1 1 1"), ("maxhullvert", NO_VERTEX_LIMIT)):
                if key in defaults:
                    mesh.set(key, neutral)
        return self._mesh_names[file]

    def _add_hulls(self, geom: Geom, meshes: list[str], taken: set[str]) -> None:
        shared = {key: value for key, value in geom.node.items() if key not in ("name", "mesh", "density")}
        shared["mass"] = "0"
        if geom.attributes.get("group", "0") in ("0", "1", "2"):
            shared["group"] = HULL_GROUP
        if "fluidshape" in geom.attributes:
            shared["fluidshape"] = "none"
        hulls = []
        for number, mesh in enumerate(meshes):
            name = {"name": unused_name(f"{geom.name}_hull_{number:03}", taken)} if geom.name else {}
            hulls.append(ET.Element("geom", {**name, "mesh": mesh, **shared}))
        if geom.name:
            self.hulls[geom.name] = [hull.attrib["name"] for hull in hulls]
        geom.parent.add_after(geom.node, hulls)
        geom.node.attrib.update(contype="0", conaffinity="0")

    def _keep_mass_carriers(self) -> None:
        """MuJoCo refuses to discard geoms that `inertiafromgeom="true"` weighs."""
        if self.tree.compiler.get("discardvisual") == self.tree.compiler.get("inertiafromgeom") == "true":
            for node in self.root.at("compiler[@discardvisual='true']"):
                node.set("discardvisual", "false")
                self.job.warn(node, "discardvisual is now false, since the mesh geoms carry the mass")

    def _repeat_pairs(self) -> None:
        count = 0
        taken = {pair.get("name", "") for pair in self.root.at("contact/pair")}
        for contact in self.root.children("contact"):
            for pair in contact.children("pair"):
                first, second = (pair.get(side, "") for side in SIDES)
                if first not in self.hulls and second not in self.hulls:
                    continue
                ones, others = self.hulls.get(first, [first]), self.hulls.get(second, [second])
                count += len(ones) * len(others)
                if count > MAX_PAIRS:
                    raise pair.error(f"the hulls need over {MAX_PAIRS} pairs; lower --max-hulls")
                pairs = [
                    ET.Element("pair", {**pair.attrib, "geom1": one, "geom2": other})
                    for one, other in itertools.product(ones, others)
                ]
                if name := pair.get("name"):
                    for number, later in enumerate(pairs[1:], 1):
                        later.set("name", unused_name(f"{name}_{number:03}", taken))
                contact.replace(pair, pairs)

    def _warn_of_distances(self) -> None:
        for sensor in self.root.at("sensor/*"):
            if sensor.tag in ("distance", "normal", "fromto") and any(
                sensor.get(s) in self.hulls for s in SIDES
            ):
                self.job.warn(sensor, "it still measures to the convex hull of the whole mesh")
