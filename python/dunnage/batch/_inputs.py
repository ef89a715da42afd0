"""Gathers the files that a job reads: its mesh or scene, and whatever those name."""

import json
import os
import posixpath
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .._errors import InputError, LimitError
from .._input import decode_text, list_inputs
from .._limits import MAX_JSON_BYTES, MAX_MESH_BYTES
from .._scene import Scene

MESH_SUFFIXES = {".obj", ".stl", ".ply", ".gltf", ".glb", ".dae", ".fbx", ".3mf"}
LARGE_SCENE = 1 << 22  # bytes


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


def replaced(value: Any, texts: dict[str, str]) -> Any:
    if isinstance(value, dict):
        return {key: replaced(item, texts) for key, item in value.items()}
    if isinstance(value, list):
        return [replaced(item, texts) for item in value]
    return texts.get(value, value) if isinstance(value, str) else value


class Inputs:
    """Files by their path from `root`, spelt as the command will spell it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.files: dict[str, bytes] = {}
        self.changes: list[str] = []

    def add(self, name: str, most_bytes: int = MAX_MESH_BYTES) -> bytes:
        if name in self.files:
            return self.files[name]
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

    def add_named(self, name: str, changes: Sequence[str] = ()) -> dict[str, str]:
        """Add what a file names. Return its absolute paths, each made relative to hold on any machine."""
        folder, relative = posixpath.dirname(name), {}
        for value, path in list_inputs(f"{self.root}/{name}", changes):
            if os.path.isabs(value):
                parent = os.path.dirname(value.rstrip("/"))
                route = os.path.relpath(os.path.realpath(parent), os.path.realpath(self.root / folder))
                relative[value] = posixpath.normpath(f"{route}/{value.removeprefix(parent)}")
                self.add(posixpath.join(folder, posixpath.normpath(f"{route}/{path.removeprefix(parent)}")))
            else:
                self.add(path.removeprefix(f"{self.root}/"))
        return relative

    def add_mesh(self, name: str) -> None:
        self.add(name)
        self.add_named(name)

    def add_task(self, name: str) -> None:
        """A partner mesh is read where it lies, since task.json keeps its path. Its bytes show any change."""
        data, folder = self.add(name, MAX_JSON_BYTES), self.root / posixpath.dirname(name)
        self.add_named(name)
        values = [value for value, _ in list_inputs(f"{self.root}/{name}", ()) if value]
        if whole := {value: os.path.realpath(folder / value) for value in values}:
            self.files[name] = json.dumps(replaced(parse_json(data), whole), indent=1).encode()

    def add_scene(self, name: str) -> None:
        data = self.add(name, MAX_JSON_BYTES)
        if relative := self.add_named(name):
            self.files[name] = json.dumps(replaced(parse_json(data), relative), indent=1).encode()

    def add_change(self, scene: str, path: str, text: str) -> str:
        """Add what a --set names, and return its value's text."""
        self.changes.append(f"{path}={text}")
        value = parse_json(text)
        value = text if value is None else value
        portable = replaced(value, self.add_named(scene, self.changes))
        return text if portable == value else json.dumps(portable)
