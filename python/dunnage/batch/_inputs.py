"""Gathers the files that a job reads: its mesh or scene, and whatever those name."""

import json
import os
import posixpath
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from .._errors import InputError, LimitError
from .._input import decode_text
from .._limits import MAX_JSON_BYTES, MAX_MESH_BYTES
from .._scene import Scene

MESH_SUFFIXES = {".obj", ".stl", ".ply", ".gltf", ".glb", ".dae", ".fbx", ".3mf"}
PATH_KEYS = {"hulls", "mesh", "trajectory"}  # of a scene; each is a path or {"file": path}
LARGE_SCENE = 1 << 22  # bytes
GLB_JSON_START = 20  # bytes; the chunk's length is at 12


def is_mesh(name: str) -> bool:
    return os.path.splitext(name)[1].lower() in MESH_SUFFIXES and not name.startswith(".")


def parse_json(data: bytes | str) -> Any:
    """Return None for what is not JSON: the command then says what is wrong with it."""
    try:
        return json.loads(data if isinstance(data, str) else decode_text(data))
    except (ValueError, RecursionError):
        return None


def parse_scene(name: str, data: bytes) -> Any:
    """The C reader sees a large one first, since it finds a list past its limit without parsing it."""
    if len(data) > LARGE_SCENE:
        try:
            Scene(os.fsencode(name), data)
        except LimitError:
            raise
        except InputError:
            return None
    return parse_json(data)


def buffer_uris(data: bytes) -> list[str]:
    """The buffers of a glTF or GLB. No other format's side files are read: materials are ignored."""
    if data[:4] == b"glTF" and len(data) >= GLB_JSON_START:
        data = data[GLB_JSON_START : GLB_JSON_START + struct.unpack_from("<I", data, 12)[0]]
    document = parse_json(data) if b"{" in data[:1024] else None
    buffers = document.get("buffers") if isinstance(document, dict) else None
    if not isinstance(buffers, list):
        return []
    uris = [buffer.get("uri") for buffer in buffers if isinstance(buffer, dict)]
    return [uri for uri in uris if isinstance(uri, str) and not uri.startswith("data:")]


class Inputs:
    """Files by their path from `root`, spelt as the command will spell it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, bytes] = {}

    def add(self, name: str, most_bytes: int = MAX_MESH_BYTES) -> bytes:
        path = f"{self.root}/{name}"
        if os.path.exists(path) and not os.path.isfile(path):
            raise OSError(0, "not a plain file", name)  # reading a pipe would never end
        try:
            if os.path.getsize(path) > most_bytes:
                raise LimitError(f"{name}: larger than the limit of {most_bytes >> 20} MiB; make it smaller")
            self.files[name] = Path(path).read_bytes()
        except OSError as error:
            raise OSError(error.errno, error.strerror, name) from None
        return self.files[name]

    def has(self, name: str) -> bool:
        return os.path.isfile(f"{self.root}/{name}")

    def add_mesh(self, name: str) -> None:
        for uri in buffer_uris(self.add(name)):
            for spelling in (uri, unquote(uri)):
                buffer = posixpath.join(posixpath.dirname(name), spelling.lstrip("/"))
                if self.has(buffer):
                    self.add(buffer)

    def add_hulls(self, name: str) -> None:
        name = name.rstrip("/")
        if self.has(f"{name}/hulls.obj"):
            name += "/hulls.obj"
        if self.has(name):
            self.add_mesh(name)
            report = posixpath.join(posixpath.dirname(name), "report.json")
            if posixpath.basename(name) == "hulls.obj" and self.has(report):
                self.add(report)
        elif os.path.isdir(f"{self.root}/{name}"):
            for member in filter(is_mesh, os.listdir(f"{self.root}/{name}")):
                self.add_mesh(f"{name}/{member}")

    def add_path(self, key: str, path: str, folder: str) -> str:
        """Add what a scene in `folder` names. Return its path, made relative to hold on any machine."""
        if os.path.isabs(path) and os.path.exists(path):
            path = os.path.relpath(os.path.realpath(path), os.path.realpath(self.root / folder))
        name = posixpath.join(folder, path)
        if key == "hulls":
            self.add_hulls(name)
        elif self.has(name):
            self.add_mesh(name)
        return path

    def add_named(self, key: str, value: Any, folder: str) -> Any:
        """Add every file that a scene's value names, and return the value with relative paths."""
        if isinstance(value, str) and (key in PATH_KEYS or key == "file"):
            return self.add_path(key, value, folder)
        if isinstance(value, dict):
            return {inner: self.add_named(inner, item, folder) for inner, item in value.items()}
        if isinstance(value, list):
            return [self.add_named("", item, folder) for item in value]
        return value

    def add_scene(self, name: str) -> None:
        scene = parse_scene(name, self.add(name, MAX_JSON_BYTES))
        portable = self.add_named("", scene, posixpath.dirname(name))
        if portable != scene:
            self.files[name] = json.dumps(portable, indent=1).encode()

    def add_change(self, scene: str, path: str, text: str) -> str:
        """Add what a --set names, and return its value's text."""
        value = parse_json(text)
        value = text if value is None else value
        portable = self.add_named(path.rpartition(".")[2], value, posixpath.dirname(scene))
        return text if portable == value else json.dumps(portable)
