"""An MJCF model as MuJoCo reads it: includes joined, files found and defaults applied."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ._document import MAX_DEPTH, Document, Node, comment, read_document

Attributes = dict[str, str]


@dataclass
class Geom:
    node: Node
    parent: Node  # a body, a frame or a replicate
    body: Node
    attributes: Attributes  # with its class's defaults

    @property
    def name(self) -> str:
        return self.node.get("name", "")

    @property
    def collides(self) -> bool:
        masks = [
            self.node.numbers(key, self.attributes.get(key, "1"), 1) for key in ("contype", "conaffinity")
        ]
        return any(mask[0] for mask in masks)


class Tree:
    def __init__(self, document: Document) -> None:
        self.root = document.root
        self.folder = self.root.file.parent
        self.files = {self.root.file.resolve()}
        self._join_includes(self.root, 1)
        self.compiler: Attributes = {}
        for node in self.root.children("compiler"):
            if "assetdir" in node.attrib:
                self.compiler.update(meshdir=node.attrib["assetdir"], texturedir=node.attrib["assetdir"])
            self.compiler.update(node.attrib)
        self._classes: dict[str, dict[str, Attributes]] = {"main": {}}
        for node in self.root.children("default"):
            self._read_class(node, "main", "main")

    def _join_includes(self, parent: Node, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise parent.error(f"elements are nested over {MAX_DEPTH} deep; flatten the model")
        for node in parent.children():
            if node.tag != "include":
                self._join_includes(node, depth + 1)
                continue
            path = self.find(node, "file", "")
            if path.resolve() in self.files:
                raise node.error(f"{path} is included twice; remove one <include>")
            self.files.add(path.resolve())
            included = read_document(path)
            self._join_includes(included.root, depth + 1)
            start, end = comment(f"from {path.name}"), comment(f"end of {path.name}")
            parent.replace(node, [start, *included.leading, *included.root, *included.trailing, end])

    def find(self, node: Node, key: str, directory: str, strip: bool = False) -> Path:
        """MuJoCo looks from the main file's folder, and then from that of the file with the element."""
        name = node.get(key, "").replace("\\", "/")
        name = PurePosixPath(name).name if strip else name
        places = [self.folder / directory.replace("\\", "/") / name, node.file.parent / name]
        for place in places:
            if os.path.isfile(place):
                return place
        raise node.error(f"cannot find {places[0]}; correct the path, or the <compiler>'s folders")

    def find_asset(self, node: Node, key: str) -> Path:
        directory = {"texture": "texturedir", "model": ""}.get(node.tag, "meshdir")
        return self.find(
            node, key, self.compiler.get(directory, ""), self.compiler.get("strippath") == "true"
        )

    def _read_class(self, node: Node, name: str, parent: str) -> None:
        self._classes[name] = {tag: dict(values) for tag, values in self._classes[parent].items()}
        for child in node.children("geom", "mesh"):
            self._classes[name].setdefault(child.tag, {}).update(child.attrib)
        for child in node.children("default"):
            self._read_class(child, child.get("class", ""), name)

    def attributes(self, node: Node, inherited: str = "main") -> Attributes:
        name = node.get("class") or inherited
        if name not in self._classes:
            raise node.error(f'no default class is called "{name}"; convert the file that defines it too')
        return {**self._classes[name].get(node.tag, {}), **node.attrib}

    def geoms(self) -> Iterator[Geom]:
        waiting = [(body, body, "main") for body in reversed(self.root.children("worldbody"))]
        while waiting:
            parent, body, inherited = waiting.pop()
            inherited = parent.get("childclass") or inherited
            for node in parent.children("geom"):
                yield Geom(node, parent, body, self.attributes(node, inherited))
            for node in reversed(parent.children("body", "frame", "replicate")):
                waiting.append((node, node if node.tag == "body" else body, inherited))
