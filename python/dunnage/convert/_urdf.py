"""Replaces a URDF model's mesh collisions by their hulls."""

import copy
import os
import xml.etree.ElementTree as ET
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

import numpy as np

from dunnage import InputError
from dunnage._values import Floats

from ._document import Document, Node, read_document, spell
from ._job import Job, Source, unused_name

DRAKE = "http://drake.mit.edu"
INERTIA_KEYS = {"ixx": (0, 0), "ixy": (0, 1), "ixz": (0, 2), "iyy": (1, 1), "iyz": (1, 2), "izz": (2, 2)}


def _package_name(folder: Path) -> str:
    try:
        return (read_document(folder / "package.xml").root.findtext("name") or "").strip()
    except InputError:
        return ""


def _search_path(variable: str) -> list[Path]:
    return [Path(entry) for entry in os.environ.get(variable, "").split(os.pathsep) if entry]


def _axes(roll: float, pitch: float, yaw: float) -> Floats:
    turn = np.eye(3)
    for angle, (i, j) in ((roll, (1, 2)), (pitch, (2, 0)), (yaw, (0, 1))):
        step = np.eye(3)
        step[i, i] = step[j, j] = np.cos(angle)
        step[j, i], step[i, j] = np.sin(angle), -np.sin(angle)
        turn = step @ turn
    return turn


class Urdf:
    def __init__(
        self,
        job: Job,
        document: Document,
        packages: Mapping[str, Path],
        up: str | None,
        density: float | None,
    ) -> None:
        self.job, self.root = job, document.root
        self.packages, self.up, self.density = packages, up, density
        self.folder = Path(os.path.abspath(self.root.file.parent))
        self.compilers = self.root.at("mujoco/compiler")
        self.compiler = {key: value for node in self.compilers for key, value in node.items()}

    def convert(self) -> None:
        for node in self.root.at(".//*"):
            if node.tag.startswith("xacro:"):
                raise node.error("this is xacro; run `xacro` on the file first, and convert its output")
        for link in self.root.children("link"):
            self._convert_link(link)
        for node in self.root.at(".//mesh[@filename]") + self.root.at(".//texture[@filename]"):
            self.job.assets.keep(node, "filename", self._find(node))
        if not self.compilers and self.root.at(".//mesh[@filename]"):
            # Before 3.7, MuJoCo drops the folder from a URDF's paths unless told not to.
            if not self.root.children("mujoco"):
                self.root.add_after(self.root[-1], [Node("mujoco")])
            self.root.children("mujoco")[0].append(ET.Element("compiler", strippath="false"))
        for node in self.compilers:
            for key in ("assetdir", "meshdir", "texturedir"):
                node.attrib.pop(key, None)
            node.set("strippath", "false")
        for node in self.root.at("gazebo//contact/collision") if self.job.meshes else []:
            self.job.warn(node, "if Gazebo's sensor names a replaced collision, list its hulls instead")

    def _package_folders(self, name: str) -> Iterator[Path]:
        if name in self.packages:
            yield self.packages[name]
            return
        around = [self.folder, *self.folder.parents]
        yield from (folder for folder in around if name in (folder.name, _package_name(folder)))
        yield from (
            folder if folder.name == name else folder / name for folder in _search_path("ROS_PACKAGE_PATH")
        )
        yield from (prefix / "share" / name for prefix in _search_path("AMENT_PREFIX_PATH"))
        yield from (folder / name for folder in around)

    def _find(self, node: Node) -> Path:
        written = node.get("filename", "")
        scheme, _, name = written.replace("\\", "/").rpartition("://")
        remedy = "correct the path"
        if scheme in ("package", "model"):
            package, _, rest = name.partition("/")
            places = [folder / rest for folder in self._package_folders(package)]
            remedy = f"say where its package is with --package {package}=DIR"
        elif scheme in ("file", ""):
            places = [self.folder / name, self.folder / unquote(name)]
        else:
            raise node.error(f'"{written}" is not a local file; download it and give its path')
        if self.compiler:
            directory = self.folder / self.compiler.get("meshdir", self.compiler.get("assetdir", ""))
            places += [directory / name, directory / PurePosixPath(name).name]
        for place in places:
            if os.path.isfile(place):
                return place
        raise node.error(f'cannot find "{written}"; {remedy}')

    def _source(self, link: Node, collision: Node) -> Source | None:
        meshes = collision.at("geometry/mesh")
        if not meshes:
            return None
        mesh, path = meshes[0], self._find(meshes[0])
        names = [link.get("name", ""), collision.get("name", ""), path.stem, path.name]
        if not self.job.selects(names):
            return None
        scale = mesh.get("scale", "1")
        # ROS, Gazebo and PyBullet apply a DAE file's unit, and ignore its up axis.
        up = self.up or ("z" if path.suffix.lower() == ".dae" else "auto")
        scales = mesh.numbers("scale", scale if len(scale.split()) != 1 else " ".join([scale] * 3), 3)
        return Source(node=mesh, names=names, mesh=path, scale=scales, up=up)

    def _convert_link(self, link: Node) -> None:
        collisions = link.children("collision")
        sources = {node: source for node in collisions if (source := self._source(link, node))}
        if sources and not link.children("inertial"):
            if self.density is not None and len(sources) == len(collisions):
                link.add_after(collisions[-1], [self._inertial(sources, self.density)])
            else:
                remedy = "add one" if len(sources) < len(collisions) else "add one, or give --density"
                self.job.warn(
                    link, f"it has no <inertial>, so an engine may weigh overlapping hulls; {remedy}"
                )
        for collision, source in sources.items():
            files = self.job.hull_files(source)
            link.replace(
                collision, [self._hull(collision, number, file) for number, file in enumerate(files)]
            )
            self.root.set("xmlns:drake", self.root.get("xmlns:drake", DRAKE))

    def _hull(self, collision: Node, number: int, file: str) -> ET.Element:
        hull = copy.deepcopy(collision)
        hull.attrib.pop("concave", None)
        if name := hull.get("name"):
            taken = {node.get("name", "") for node in self.root.iter("collision")}
            hull.set("name", unused_name(f"{name}_hull_{number:03}", taken))
        for mesh in hull.findall("geometry/mesh"):
            mesh.attrib = {"filename": file}
            if not any(str(child.tag).endswith("declare_convex") for child in mesh):
                ET.SubElement(mesh, "drake:declare_convex")
        return hull

    def _inertial(self, sources: Mapping[Node, Source], density: float) -> ET.Element:
        placed = []
        for collision, source in sources.items():
            origin = next(iter(collision.children("origin")), Node("origin"))
            shift, angles = (origin.numbers(key, origin.get(key, "0 0 0"), 3) for key in ("xyz", "rpy"))
            placed.append((source, _axes(*angles), shift))
        solid = self.job.weigh(placed, density)
        inertial = ET.Element("inertial")
        ET.SubElement(inertial, "origin", xyz=spell(np.array(solid["centre_of_mass"], dtype=float)))
        ET.SubElement(inertial, "mass", value=repr(solid["mass"]))
        tensor = {key: repr(solid["inertia"][row][column]) for key, (row, column) in INERTIA_KEYS.items()}
        ET.SubElement(inertial, "inertia", tensor)
        return inertial
