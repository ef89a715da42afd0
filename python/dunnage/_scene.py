"""A scene, from a file or a dict, and the C worlds that are made from it."""

import os
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import c_void_p, create_string_buffer, sizeof
from typing import Any

from . import _structs as c
from ._errors import InputError, InputWarning
from ._library import call, core, decode, tools
from ._limits import MOST_JSON_BYTES
from ._values import PathLike, c_texts, encode, to_json

SceneLike = PathLike | Mapping[str, Any]


class WorldHandle:
    """Owns a dn_world."""

    def __init__(self, address: c_void_p, info: c.dn_scene_info, changes: Sequence[str]) -> None:
        self.address = address
        self.step_size: float = info.step
        self.duration: float = info.duration
        self.changes = changes
        # Not at exit, when a daemon thread may still be stepping it.
        weakref.finalize(self, core.dn_world_destroy, address).atexit = False

    def _object_states(self) -> Iterator[c.dn_object_state]:
        state = c.dn_object_state(sizeof(c.dn_object_state))
        for index in range(core.dn_world_object_count(self.address)):
            core.dn_world_get_object(self.address, index, state)
            yield state

    def objects(self) -> dict[str, int]:
        """Return each name's index."""
        return {decode(state.name): index for index, state in enumerate(self._object_states())}

    def kinds(self) -> list[dict[str, Any]]:
        """Return what each object is, as fields of an ObjectState."""
        return [
            {"name": decode(state.name), "kind": c.ObjectKind(state.kind), "motion": c.Motion(state.motion)}
            for state in self._object_states()
        ]

    def save(self) -> bytes:
        size = core.dn_world_state_size(self.address)
        buffer = create_string_buffer(size)
        call(core.dn_world_save, self.address, buffer, size)
        return buffer.raw

    def restore(self, state: bytes) -> None:
        if not isinstance(state, bytes | bytearray | memoryview):
            raise InputError(f"the state is a {type(state).__name__}; give the bytes that save() returned")
        data = bytes(state)
        call(core.dn_world_restore, self.address, data, len(data))


class Scene:
    """Keeps the text and an absolute path, so that a pickle opens from any folder."""

    def __init__(self, path: bytes, contents: bytes | None) -> None:
        self._arguments = path, contents
        self._file = c_void_p()
        self._warned: set[str] = set()
        call(tools.dn_scene_file_read, path, contents, len(contents or b""), None, self._file)
        weakref.finalize(self, tools.dn_scene_file_destroy, self._file).atexit = False

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, self._arguments

    def twin(self) -> "Scene":
        """Return one for another thread, which repeats none of this one's warnings."""
        twin = Scene(*self._arguments)
        twin._warned = self._warned
        return twin

    @staticmethod
    def of(scene: SceneLike) -> "Scene":
        if isinstance(scene, Mapping):
            return Scene(os.path.join(os.getcwdb(), b"<scene>"), encode(to_json(scene, "scene"), "scene"))
        path = os.path.join(os.getcwdb(), encode(scene, "scene"))
        contents = None
        with suppress(OSError), open(path, "rb") as file:  # the C reader words any failure
            contents = file.read(MOST_JSON_BYTES + 1)
        return Scene(path, contents if len(contents or b"") <= MOST_JSON_BYTES else None)

    def create_world(self, changes: Sequence[str]) -> WorldHandle:
        texts = c_texts([encode(change, "set") for change in changes])
        address, info = c_void_p(), c.dn_scene_info(sizeof(c.dn_scene_info))
        call(tools.dn_scene_file_create_world, self._file, texts, len(texts), None, address, info)
        handle = WorldHandle(address, info, changes)
        for line in decode(info.warnings).splitlines():
            if line not in self._warned:
                self._warned.add(line)
                warnings.warn(line, InputWarning, stacklevel=3)
        return handle
