"""Many worlds of one scene, stepped on threads and read as arrays."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from ctypes import Array, Structure, c_void_p
from threading import RLock
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs as c
from ._errors import InputError, require_known
from ._library import call, core
from ._limits import check_worlds_fit
from ._scene import Scene, SceneLike, WorldHandle
from ._states import (
    BatchHealth,
    CupStates,
    FilmState,
    GraspState,
    GripperState,
    ObjectState,
    column,
    columns,
    new_structs,
)
from ._stepping import index_of, step_worlds, wrong_kind
from ._structs import Motion, ObjectKind
from ._values import (
    Booleans,
    Floats,
    Integers,
    as_array,
    as_mapping,
    change,
    finite_floats,
    thread_count,
    whole_number,
)
from ._world import World

MOST_WORLDS = 1_000_000


def _is_one_a_world(path: str, value: Any, count: int) -> bool:
    """A list or an array has a value for each world. A tuple is one value, such as a position."""
    if not isinstance(value, list | range) and not (isinstance(value, np.ndarray) and value.ndim > 0):
        return False
    if len(value) != count:
        raise InputError(
            f"{path} has {len(value)} values; give one for each of the {count} worlds, "
            "or a tuple for a vector that they share"
        )
    return True


class Batch:
    """`count` worlds of one scene. Arrays have a row for each world, and an input may be one row for all.

    In `set`, a list or an array has a value for each world, and anything else is for all. `threads` is 0 for
    one a processor, and does not change the results.
    """

    names: tuple[str, ...]
    step_size: float
    threads: int

    def __init__(
        self, scene: SceneLike, count: int, set: Mapping[str, Any] | None = None, threads: int = 0
    ) -> None:
        count = whole_number(count, "count", 1, MOST_WORLDS)
        self._start(Scene.of(scene), [{}] * count, threads)
        self._remake(range(count), set)

    def _start(self, scene: Scene, settings: list[dict[str, str]], threads: int) -> None:
        self.threads = thread_count(threads)
        self._scene = scene
        self._settings = settings  # of each world: PATH=VALUE by path
        self._handles: dict[int, WorldHandle] = {}
        self._addresses: Array[c_void_p] | None = (c_void_p * len(settings))()
        self._indices: dict[str, int] = {}
        self._lock = RLock()

    def _create(self, world: int, settings: dict[str, str]) -> WorldHandle:
        try:
            handle = self._scene.create_world(list(settings.values()))
        except InputError as error:
            raise type(error)(f"world {world}: {error}") from None
        if not hasattr(self, "names"):
            check_worlds_fit(len(self), core.dn_world_memory_size(handle.address))
            self._indices = handle.objects()
            self.names, self.step_size = tuple(self._indices), handle.step_size
        if (handle.objects(), handle.step_size) != (self._indices, self.step_size):
            raise InputError(f"world {world} has other objects or another step; a batch shares those")
        return handle

    def _remake(self, worlds: Sequence[int], values: Mapping[str, Any] | None) -> None:
        """Replace those worlds, or none if any of them is refused."""
        given = [
            (path, value, _is_one_a_world(path, value, len(self)))
            for path, value in as_mapping(values, "set").items()
        ]
        settings, handles = {}, {}
        for world in worlds:
            own = settings[world] = dict(self._settings[world])
            for path, value, varies in given:
                own.pop(path, None)  # the newest applies last
                own[path] = change(path, value[world] if varies else value)
            handles[world] = self._create(world, own)
        addresses = self._open()
        for world, handle in handles.items():
            self._handles[world], addresses[world] = handle, handle.address
            self._settings[world] = settings[world]

    def _open(self) -> "Array[c_void_p]":
        if self._addresses is None:
            raise InputError("the batch is closed; make another")
        return self._addresses

    def _rows(self, array: NDArray[Any], what: str, *shape: int) -> NDArray[Any]:
        whole = (len(self), *shape)
        if array.shape not in (shape, whole):
            raise InputError(f"{what} has the shape {array.shape}; give {whole}, or {shape} for all worlds")
        return array if array.shape == whole else np.broadcast_to(array, whole).copy()

    def _vectors(self, value: ArrayLike, what: str, size: int = 3) -> Floats:
        return self._rows(finite_floats(value, what), what, size)

    def _send(self, function: Any, name: str, *arrays: NDArray[Any]) -> None:
        index = index_of(self._indices, name)
        with self._lock:
            try:
                call(function, self._open(), len(self), index, *(array.ctypes.data for array in arrays))
            except InputError as error:
                raise InputError(str(error).replace(f"object {index}", repr(name))) from None

    def _read(self, function: Any, struct: type[Structure], wanted: str, *names: str) -> "Array[Any]":
        structs = new_structs(struct, len(self))
        indices = [index_of(self._indices, name) for name in names]
        with self._lock:
            if function(self._open(), len(self), *indices, structs) is False:
                raise wrong_kind(" and ".join(names), wanted)
        return structs

    def close(self) -> None:
        """Free its memory now."""
        with self._lock:
            self._addresses = None
            self._handles = {}

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._settings)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            saved = {"scene": self._scene, "set": list(self._settings), "states": self.save()}
        return {"version": 1, "threads": self.threads, **saved}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        require_known(saved["version"], 1, "the pickle")
        self._start(saved["scene"], saved["set"], saved["threads"])
        self._remake(range(len(self)), None)
        self.restore(saved["states"])

    def __copy__(self) -> "Batch":
        return deepcopy(self)

    def __repr__(self) -> str:
        return f"<Batch of {len(self)} worlds{'' if self._handles else ', closed'}>"

    def step(self, steps: int = 1) -> Integers:
        """Advance every world, and return the HealthState of each. An INVALID one stays where it is."""
        with self._lock:
            kept = self._handles.copy()  # a signal's handler may close the batch between two slices
            step_worlds(self._open(), steps, thread_count(self.threads))
            del kept
            raw = self._read(core.dn_worlds_get_health, c.dn_health, "")
        return column(raw, "state")

    def reset(self, mask: ArrayLike | None = None, set: Mapping[str, Any] | None = None) -> None:
        """Take the worlds where `mask` is true, or all, back to the start, with new values from `set`.

        A list in `set` still has a value for every world, and only those under the mask are used.
        """
        chosen = self._rows(as_array(True if mask is None else mask, "mask", "b"), "mask")
        worlds = np.flatnonzero(chosen).tolist()
        with self._lock:
            self._open()
            if as_mapping(set, "set"):
                self._remake(worlds, set)
            else:
                for world in worlds:
                    core.dn_world_reset(self._handles[world].address)

    def move(self, name: str, position: ArrayLike, orientation: ArrayLike = (1, 0, 0, 0)) -> None:
        poses = np.empty((len(self), 7))
        poses[:, :3] = self._vectors(position, "position")
        poses[:, 3:] = self._vectors(orientation, "orientation", 4)
        self._send(core.dn_worlds_move, name, poses)

    def set_vacuum(self, name: str, on: ArrayLike) -> None:
        """Take booleans, or values of Vacuum."""
        vacuums = self._rows(as_array(on, "the vacuum", "biu"), "the vacuum")
        if vacuums.min() < min(c.Vacuum) or vacuums.max() > max(c.Vacuum):
            raise InputError("the vacuum is out of range; give booleans, or values of Vacuum")
        self._send(core.dn_worlds_set_vacuum, name, vacuums.astype(np.intc))

    def set_wrench(self, name: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        wrench = self._vectors(force, "force"), self._vectors(torque, "torque")
        self._send(core.dn_worlds_set_wrench, name, *wrench)

    def save(self) -> list[bytes]:
        with self._lock:
            return [self._handles[world].save() for world in range(len(self._open()))]

    def restore(self, states: Sequence[bytes]) -> None:
        """Take a state for each world. If one is refused, nothing changes."""
        if not isinstance(states, list | tuple) or len(states) != len(self):
            raise InputError(f"give a list of {len(self)} states, as save() returns")
        with self._lock:
            before = self.save()
            try:
                for world, state in enumerate(states):
                    self._handles[world].restore(state)
            except InputError:
                for world, state in enumerate(before):
                    self._handles[world].restore(state)
                raise

    def world(self, index: int) -> World:
        """Return a copy of one world, to draw it or to replay it."""
        with self._lock:
            handle = self._handles[whole_number(index, "index", 0, len(self._open()) - 1)]
            world = World.__new__(World)
            world._start(self._scene, self._scene.create_world(handle.changes))
            world.restore(handle.save())
        return world

    @property
    def time(self) -> Floats:
        times = np.empty(len(self))
        with self._lock:
            core.dn_worlds_get_time(self._open(), len(self), times.ctypes.data)
        return times

    @property
    def health(self) -> BatchHealth:
        return columns(BatchHealth, self._read(core.dn_worlds_get_health, c.dn_health, ""), (-1,))

    def gripper(self, name: str) -> GripperState[Floats, Integers]:
        raw = self._read(core.dn_worlds_get_gripper, c.dn_gripper_state, "a gripper", name)
        return columns(GripperState, raw, (-1,))

    def cups(self, name: str) -> CupStates:
        with self._lock:
            counts = self.gripper(name).cup_count
            count = int(counts[0])
            if (counts != count).any():
                raise InputError(f"{name!r} has more cups in some worlds; read each with world(i).cups")
            raw = new_structs(c.dn_cup_state, len(self) * count)
            core.dn_worlds_get_cups(self._open(), len(self), self._indices[name], count, raw)
        return columns(CupStates, raw, (-1, count))

    def grasp(self, gripper: str, name: str) -> GraspState[Floats, Booleans]:
        wanted = "a gripper and a body or carton"
        raw = self._read(core.dn_worlds_get_grasp, c.dn_grasp_state, wanted, gripper, name)
        return columns(GraspState, raw, (-1,))

    def film(self, name: str) -> FilmState[Floats, Integers]:
        raw = self._read(core.dn_worlds_get_film, c.dn_film_state, "a film", name)
        return columns(FilmState, raw, (-1,))

    def object(self, name: str) -> ObjectState[Floats]:
        raw = self._read(core.dn_worlds_get_object, c.dn_object_state, "an object", name)
        shared = {"name": name, "kind": ObjectKind(raw[0].kind), "motion": Motion(raw[0].motion)}
        return columns(ObjectState, raw, (-1,), **shared)
