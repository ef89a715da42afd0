"""An output folder, written by the C library as the commands write theirs."""

import hashlib
import json
import os
from collections.abc import Collection, Iterable, Mapping
from ctypes import c_size_t, sizeof
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _structs as c
from ._library import call, tools
from ._stoppable import stoppable
from ._values import c_texts

RECORD = ".dunnage-files.json"
SEAL = ", checksum "


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digests(path: Path) -> set[str]:
    """Of the file as it is, and as it was before Git gave it CRLF line ends. Empty if it is no plain file."""
    if not path.is_file() or path.is_symlink():
        return set()
    data = path.read_bytes()
    return {digest(data), digest(data.replace(b"\r\n", b"\n"))}


def unedited_files(folder: Path, digests: Mapping[str, str]) -> list[str]:
    return [name for name, wanted in digests.items() if wanted in file_digests(folder / name)]


def sealed_generator(document: Mapping[str, Any]) -> str:
    """Return the document's generator, ending in a checksum of its other keys."""
    rest = json.dumps({**document, "generator": None}).encode()
    return f"{document['generator'].partition(SEAL)[0]}{SEAL}{digest(rest)[:8]}"


def is_unedited(document: Mapping[str, Any]) -> bool:
    """0.1.0 wrote no checksum, so its documents pass."""
    return document["generator"] in ("Dunnage 0.1.0", sealed_generator(document))


@dataclass(frozen=True)
class Folder:
    """The fields are those of dn_folder_def. A file that must stay raises InputError."""

    path: Path
    command: str
    force: bool = False
    inputs: Collection[Path] = ()
    unedited: Collection[str] = ()
    keeps_earlier: bool = False

    def check(self, names: Iterable[str]) -> None:
        """Settle what a killed run left, and fail if these files could not be written."""
        self._call(names, c.dn_folder_def())

    def write(self, files: Mapping[str, bytes]) -> None:
        sizes = (c_size_t * len(files))(*map(len, files.values()))
        self._call(files, c.dn_folder_def(contents=c_texts([*files.values()]), sizes=sizes))

    def _call(self, names: Iterable[str], own: c.dn_folder_def) -> None:
        lists = [c_texts([*map(os.fsencode, paths)]) for paths in (names, self.inputs, self.unedited)]
        own.size, own.path, own.command = sizeof(own), os.fsencode(self.path), self.command.encode()
        own.names, own.inputs, own.unedited = lists
        own.file_count, own.input_count, own.unedited_count = map(len, lists)
        own.force, own.keeps_earlier = self.force, self.keeps_earlier
        stoppable(lambda run: call(tools.dn_folder_write, own, run))
