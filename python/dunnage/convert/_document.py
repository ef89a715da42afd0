"""XML as robot models are written: comments kept, prefixes taken as text, and lines known for messages."""

import re
import xml.etree.ElementTree as ET
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.parsers import expat

import numpy as np

from dunnage import InputError
from dunnage._command_line import printable
from dunnage._input import decode_text
from dunnage._values import Floats

MAX_BYTES = 256 << 20
MAX_DEPTH = 500  # as in MuJoCo's parser
DECLARATION = re.compile(r"<\?xml\s[^>]*\?>")
COMMENT = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--(.*?)(-->|\Z)", re.DOTALL)


class Node(ET.Element):
    """An element that knows where it was read."""

    file = Path()
    line = 0

    @property
    def place(self) -> str:
        name = self.get("name")
        return f"{self.file}:{self.line}: <{self.tag}" + (f' name="{name}">' if name else ">")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")

    def children(self, *tags: str) -> list["Node"]:
        return [child for child in self if isinstance(child, Node) and (not tags or child.tag in tags)]

    def at(self, path: str) -> list["Node"]:
        return [found for found in self.findall(path) if isinstance(found, Node)]

    def numbers(self, key: str, text: str, count: int | None = None) -> Floats:
        """Read `text`, which is this element's `key` or its default."""
        try:
            values = np.array([float(word) for word in text.split()])
        except ValueError:
            values = np.array([np.nan])
        if not np.isfinite(values).all() or count not in (None, len(values)):
            raise self.error(f'{key} is "{text[:60]}"; write {count or "only"} finite number(s)')
        return values

    def add_after(self, anchor: ET.Element, added: list[ET.Element]) -> None:
        """Insert children, each indented as the anchor is."""
        index = list(self).index(anchor)
        before = (self[index - 1].tail if index else self.text) or ""
        indent = before[before.rfind("\n") :] if "\n" in before and before.isspace() else ""
        last_tail, anchor.tail = anchor.tail, indent
        for element in added:
            element.tail = indent
        [anchor, *added][-1].tail = last_tail
        self[index + 1 : index + 1] = added

    def replace(self, old: ET.Element, new: list[ET.Element]) -> None:
        self.add_after(old, new)
        self.remove(old)


def comment(text: str) -> Any:
    return ET.Comment(_without_double_hyphens(f" {printable(text)} "))


def spell(values: Floats) -> str:
    return " ".join(repr(value) for value in values.tolist())


def _without_double_hyphens(text: str) -> str:
    return re.sub(r"-(?=-|\Z)", "- ", text)


@dataclass
class Document:
    root: Node
    leading: list[ET.Element]  # the comments round the root, such as a licence
    trailing: list[ET.Element]

    def to_bytes(self) -> bytes:
        mark = comment(f"written by Dunnage: a copy of {self.root.file.name} with convex colliders")
        parts = [
            ET.tostring(part, encoding="unicode") for part in [mark, *self.leading, self.root, *self.trailing]
        ]
        return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *parts, ""]).encode()


def _read_text(path: Path) -> str:
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file; check the path")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}: over {MAX_BYTES >> 20} MiB; move its inline meshes into files")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return decode_text(data)


def _make_strict(text: str) -> str:
    """Engines accept a late XML declaration and "--" in a comment, which expat does not."""
    text = DECLARATION.sub(lambda found: "\n" * found[0].count("\n"), text, count=1)
    return COMMENT.sub(
        lambda found: f"<!--{_without_double_hyphens(found[1])}-->" if found[2] else found[0], text
    )


def read_document(path: Path) -> Document:
    parser = expat.ParserCreate()
    top = Node("top")
    open_nodes = [top]

    def refusal(message: str) -> Callable[..., None]:
        def refuse(*_: object) -> None:
            raise InputError(f"{path}:{parser.CurrentLineNumber}: {message}")

        return refuse

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_nodes) > MAX_DEPTH:
            refusal(f"elements are nested over {MAX_DEPTH} deep; flatten the model")()
        node = Node(tag, attributes)
        node.file, node.line = path, parser.CurrentLineNumber
        open_nodes[-1].append(node)
        open_nodes.append(node)

    def add_text(text: str) -> None:
        parent = open_nodes[-1]
        if len(parent):
            parent[-1].tail = (parent[-1].tail or "") + text
        else:
            parent.text = (parent.text or "") + text

    def add_comment(text: str) -> None:
        element: Any = ET.Comment(text)
        open_nodes[-1].append(element)

    parser.buffer_text = True
    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_nodes.pop()
    parser.CharacterDataHandler = add_text
    parser.CommentHandler = add_comment
    parser.EntityDeclHandler = refusal("XML entities are not read; write their values in place")
    try:
        parser.Parse(_make_strict(_read_text(path)), True)
    except expat.ExpatError as error:
        fault = expat.ErrorString(error.code)
        raise InputError(f"{path}:{error.lineno}: {fault}; give an MJCF or URDF file in valid XML") from None
    root = top.children()[0]
    index = list(top).index(root)
    return Document(root, top[:index], top[index + 1 :])
