"""The files that a model refers to, which are copied so that it loads from its own folder."""

import html
import json
import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from dunnage._input import decode_text

from ._document import Node

PICTURES = {".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".gif", ".dds", ".webp", ".ktx2"}
COMPANIONS = PICTURES | {".mtl", ".bin"}


def _gltf_names(data: bytes) -> list[str]:
    try:
        if data.startswith(b"glTF"):
            data = data[20 : 20 + struct.unpack_from("<I", data, 12)[0]]
        scene = json.loads(decode_text(data))
        items = scene.get("buffers", []) + scene.get("images", [])
        return [unquote(item["uri"]) for item in items if not item.get("uri", "data:").startswith("data:")]
    except (ValueError, TypeError, AttributeError, struct.error):
        return []


def _mentioned_names(path: Path) -> list[str]:
    suffix = path.suffix.lower()
    if suffix in (".gltf", ".glb"):
        return _gltf_names(path.read_bytes())
    if suffix == ".dae":
        found = re.findall(rb"<(?:init_from|ref)>([^<]+)<", path.read_bytes())
        return [unquote(html.unescape(os.fsdecode(name))).strip().removeprefix("file://") for name in found]
    if suffix in (".obj", ".mtl"):
        keyword = rb"^[ \t]*(?:mtllib|map_\w+|bump|disp|decal|norm|refl)[ \t]+(.+)"
        lines = [os.fsdecode(line).strip() for line in re.findall(keyword, path.read_bytes(), re.MULTILINE)]
        # A line holds one name with spaces, several names, or options and then a name.
        return [name for line in lines for name in [line, *line.split()]]
    return []


def _companions(path: Path) -> Iterator[Path]:
    """The materials, pictures and buffers that a mesh file names by a relative path."""
    for name in _mentioned_names(path):
        relative = Path(name.replace("\\", "/"))
        if relative.suffix.lower() in COMPANIONS and not relative.is_absolute():
            companion = Path(os.path.abspath(path.parent / relative))
            if os.path.isfile(companion):
                yield companion


class Assets:
    def __init__(self) -> None:
        self._uses: list[tuple[Node, str, Path]] = []

    def keep(self, node: Node, key: str, path: Path) -> None:
        """Copy the file that an attribute names."""
        plain = Path(os.path.abspath(path))
        # After a linked folder, ".." is not the folder that the path shows.
        self._uses.append((node, key, plain if plain.resolve() == path.resolve() else path.resolve()))

    def place(self) -> dict[str, Path]:
        """Point each attribute at its copy. Copies keep their places relative to each other."""
        sources = {path for _, _, path in self._uses}
        waiting = list(sources)
        while waiting:
            found = set(_companions(waiting.pop())) - sources
            sources |= found
            waiting += found
        if not sources:
            return {}
        common = os.path.commonpath([path.parent for path in sources])
        names = {path: f"assets/{path.relative_to(common).as_posix()}" for path in sorted(sources)}
        for node, key, path in self._uses:
            node.set(key, names[path])
        return {name: path for path, name in names.items()}
