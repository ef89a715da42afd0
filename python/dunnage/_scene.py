"""A scene, from a file or a dict, and the C worlds that are made from it."""

import os
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import byref, c_size_t, c_void_p, create_string_buffer, sizeof, string_at
from itertools import pairwise
from typing import Any

from . import _structs as c
from ._errors import InputError, InputWarning
from ._library import call, core, decode, tools
from ._limits import MAX_JSON_BYTES
from ._locked import Locked
from ._states import new_structs
from ._stoppable import stoppable
from ._values import PathLike, c_texts, encode, to_json

SceneLike = PathLike | Mapping[str, Any]
WORLDS_A_THREAD = 16  # made in one call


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


class Scene(Locked):
    """A copy has the text, the absolute path and all that was read from the files that it names."""

    def __init__(self, path: bytes, contents: bytes | None, inputs: bytes | None = None) -> None:
        self._arguments = path, contents
        self._file = file = c_void_p()
        self._warned: set[str] = set()
        self._make_lock()
        weakref.finalize(self, tools.dn_scene_file_destroy, file).atexit = False
        stoppable(lambda run: call(tools.dn_scene_file_read, path, contents, len(contents or b""), run, file))
        if inputs is not None:
            call(tools.dn_scene_file_restore_inputs, file, inputs, len(inputs))

    def close(self) -> None:
        """A fork that tears it leaves it usable: a file that was half read is read again."""

    def inputs(self) -> bytes:
        address, size = c_void_p(), c_size_t()
        with self._lock:
            call(tools.dn_scene_file_save_inputs, self._file, address, size)
            return string_at(address, size.value)

    def __reduce__(self) -> tuple[Any, ...]:
        return Scene, (*self._arguments, self.inputs())

    @staticmethod
    def of(scene: SceneLike) -> "Scene":
        if isinstance(scene, Mapping):
            return Scene(os.path.join(os.getcwdb(), b"<scene>"), encode(to_json(scene, "scene"), "scene"))
        path = os.path.join(os.getcwdb(), encode(scene, "scene"))
        contents = None
        with suppress(OSError), open(path, "rb") as file:  # the C reader words any failure
            contents = file.read(MAX_JSON_BYTES + 1)
        return Scene(path, contents if len(contents or b"") <= MAX_JSON_BYTES else None)

    def create_world(self, changes: Sequence[str]) -> WorldHandle:
        return self._create([changes], 1, c_size_t())[0]

    def create_worlds(self, changes: Mapping[int, Sequence[str]], threads: int) -> Iterator[WorldHandle]:
        """Take each world's changes by its number. The first is made alone, so that its size is known."""
        numbers, refused = list(changes), c_size_t()
        share = WORLDS_A_THREAD * (threads or os.cpu_count() or 1)
        for start, end in pairwise([0, *range(1, len(numbers), share), len(numbers)]):
            try:
                handles = self._create([changes[number] for number in numbers[start:end]], threads, refused)
            except InputError as error:
                raise type(error)(f"world {numbers[start + refused.value]}: {error}") from None
            yield from handles

    def _create(self, changes: Sequence[Sequence[str]], threads: int, refused: c_size_t) -> list[WorldHandle]:
        count, refused.value = len(changes), 0
        texts = c_texts([encode(change, "set") for own in changes for change in own])
        counts, addresses = (c_size_t * count)(*map(len, changes)), (c_void_p * count)()
        infos = new_structs(c.dn_scene_info, count)

        def create(run: c.dn_run_def) -> list[WorldHandle]:
            results = addresses, infos, byref(refused)
            call(tools.dn_scene_file_create_worlds, self._file, texts, counts, count, run, *results)
            made = zip(addresses, infos, changes, strict=True)
            return [WorldHandle(c_void_p(at), info, own) for at, info, own in made]

        with self._lock:
            handles = stoppable(create, threads)
            lines = decode(infos[0].warnings).splitlines()
        for line in lines:
            if line not in self._warned:
                self._warned.add(line)
                warnings.warn(line, InputWarning, stacklevel=4)
        return handles
