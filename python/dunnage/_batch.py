"""Many worlds of one scene, stepped on threads or on a GPU, and read as arrays."""

import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from ctypes import Structure
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _structs as c
from ._cpu_worlds import CpuWorlds
from ._device import current_ordinal, open_gpu
from ._errors import InputError, require_known
from ._gpu_worlds import GpuWorlds
from ._library import core
from ._limits import check_worlds_fit
from ._locked import Locked
from ._scene import Scene, SceneLike, WorldHandle
from ._states import (
    BatchHealth,
    Columns,
    CupStates,
    FilmState,
    GraspState,
    GripperState,
    ObjectState,
    state_of,
)
from ._stepping import index_of, wrong_kind
from ._values import (
    Booleans,
    Floats,
    Integers,
    as_array,
    as_mapping,
    change,
    finite_floats,
    require_kind,
    thread_count,
    whole_number,
)
from ._world import World

MAX_WORLDS = 1_000_000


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


def _worlds_on(device: object, count: int) -> CpuWorlds | GpuWorlds:
    named = re.fullmatch(r"cpu|cuda(?::([0-9]{1,4}))?", str(device))
    if not named:
        raise InputError(f'device is {device!r:.80}; give "cpu", "cuda", or a GPU\'s number as in "cuda:1"')
    return (
        CpuWorlds(count)
        if named[0] == "cpu"
        else GpuWorlds(count, open_gpu(int(named[1]) if named[1] else current_ordinal()))
    )


class Batch(Locked):
    """`count` worlds of one scene. Arrays have a row for each world, and an input may be one row for all.

    In `set`, a list or an array has a value for each world, and anything else is for all. `threads` is 0 for
    one a processor, and does not change the results.

    With device="cuda", each array that is read is a DeviceArray, and inputs may be on the GPU too.

    `device` may also be "cpu" or a GPU's number, as in "cuda:1". Plain "cuda" is torch's current GPU, or else
    the first. On a GPU:

    - A result never changes, and a stream that reads it must outlive it. It is a strided view of the C
      structs, with flags and enums 32 bits wide, so a library that needs packed arrays, such as JAX, must
      copy it.
    - An input may be any DLPack array on that GPU, with any strides, of float32, float64, int8, int32, int64
      or bool. A bad number in one makes its world INVALID, with NONFINITE; from the host it is refused.
    - `stream` takes a handle, or a stream of torch's or Warp's, such as `warp.get_stream()`.
    - `save`, `restore`, `world` and a `reset` with new values wait for the GPU. States can be exchanged with
      batches on the CPU, and a pickle opens on a GPU.
    - A CUDA graph can capture the other calls, and each launch reads and fills the same arrays. An input from
      the host must be one row for all, and becomes a constant. What cannot be captured raises InputError. A
      graph stays good through resets and restores, until the batch is closed.

    `health` has an array of each field but `fix`, with objects by index and -1 for none.
    """

    names: tuple[str, ...]
    step_size: float
    threads: int
    device: str

    def __init__(
        self,
        scene: SceneLike,
        count: int,
        set: Mapping[str, Any] | None = None,
        threads: int = 0,
        device: str = "cpu",
    ) -> None:
        count = whole_number(count, "count", 1, MAX_WORLDS)
        self._start(Scene.of(scene), [{}] * count, threads, device)
        self._remake(range(count), set)

    def _start(self, scene: Scene, settings: list[dict[str, str]], threads: int, device: str) -> None:
        self.threads, self.device = thread_count(threads), str(device)
        self._scene = scene
        self._settings = settings  # of each world: PATH=VALUE by path
        self._worlds: CpuWorlds | GpuWorlds | None = _worlds_on(device, len(settings))
        self._indices: dict[str, int] = {}
        self._make_lock()

    def _check(self, world: int, handle: WorldHandle) -> None:
        if not hasattr(self, "names"):
            check_worlds_fit(len(self), core.dn_world_memory_size(handle.address))
            self._indices = handle.objects()
            self.names, self.step_size = tuple(self._indices), handle.step_size
        if (handle.objects(), handle.step_size) != (self._indices, self.step_size):
            raise InputError(f"world {world} has other objects or another step; a batch shares those")

    def _remake(self, chosen: Sequence[int], values: Mapping[str, Any] | None) -> None:
        """Replace those worlds, or none if any of them is refused."""
        worlds = self._open()
        on_host = {path: worlds.to_host(value, path) for path, value in as_mapping(values, "set").items()}
        given = [(path, value, _is_one_a_world(path, value, len(self))) for path, value in on_host.items()]
        settings, handles = {}, {}
        for world in chosen:
            own = settings[world] = dict(self._settings[world])
            for path, value, varies in given:
                own.pop(path, None)  # the newest applies last
                own[path] = change(path, value[world] if varies else value)
        made = worlds.make(
            self._scene, {world: tuple(own.values()) for world, own in settings.items()}, self.threads
        )
        for world in chosen:
            handles[world] = next(made)
            self._check(world, handles[world])
        if handles:
            self._open().put(handles)
        if 0 in handles:
            self._kinds = handles[0].kinds()
        for world, own in settings.items():
            self._settings[world] = own

    def _open(self) -> CpuWorlds | GpuWorlds:
        if self._worlds is None:
            raise self._closed("batch")
        return self._worlds

    def _input(self, value: ArrayLike, what: str, kinds: str, *shape: int) -> Any:
        """Return an array, or a view of one on the GPU, with a row for each world or one for all."""
        array = self._open().view(value, what) or (
            finite_floats(value, what) if "f" in kinds else as_array(value, what, kinds)
        )
        require_kind(array.dtype, what, kinds)
        whole = (len(self), *shape)
        if array.shape not in (shape, whole):
            raise InputError(f"{what} has the shape {array.shape}; give {whole}, or {shape} for all worlds")
        return array

    def _send(self, function: Callable[..., None], name: str, *arrays: Any) -> None:
        index = index_of(self._indices, name)
        with self._lock:
            try:
                function(index, *arrays)
            except InputError as error:
                raise InputError(str(error).replace(f"object {index}", repr(name))) from None

    def _read(self, query: str, struct: type[Structure], wanted: str, *names: str, each: int = 0) -> Columns:
        arguments = [index_of(self._indices, name) for name in names] + ([each] if each else [])
        with self._lock:
            columns = self._open().read(query, struct, *arguments, each=each)
        if columns is None:
            raise wrong_kind(" and ".join(names), wanted)
        return columns

    @property
    def stream(self) -> int | None:
        """The CUDA stream for its work. None is torch's current one, or else the default stream."""
        return getattr(self._open(), "stream", None)

    @stream.setter
    def stream(self, stream: Any) -> None:
        worlds = self._open()
        if not isinstance(worlds, GpuWorlds):
            raise InputError('a batch on the CPU has no stream; make it with device="cuda"')
        handle = getattr(stream, "cuda_stream", stream) or 0  # Warp's default stream has None
        worlds.stream = None if stream is None else whole_number(handle, "the stream's handle", 0, 2**64 - 1)

    def close(self) -> None:
        """Free its memory now."""
        with self._lock:
            self._worlds = None

    def __enter__(self) -> "Batch":
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def __len__(self) -> int:
        return len(self._settings)

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            saved = {"scene": self._scene, "set": list(self._settings), "states": self.save()}
        return {"version": 1, "threads": self.threads, "device": self.device, **saved}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        require_known(saved["version"], 1, "the pickle")
        self._start(saved["scene"], saved["set"], saved["threads"], saved.get("device", "cpu"))
        self._remake(range(len(self)), None)
        self.restore(saved["states"])

    def __copy__(self) -> "Batch":
        return deepcopy(self)

    def __repr__(self) -> str:
        place = "" if self.device == "cpu" else f" on {self.device}"
        return f"<Batch of {len(self)} worlds{place}{'' if self._worlds else ', closed'}>"

    def step(self, steps: int = 1) -> Integers:
        """Advance every world, and return the HealthState of each. An INVALID one stays where it is."""
        with self._lock:
            self._open().step(steps, thread_count(self.threads))
            states: Integers = self._read("health", c.dn_health, "")("state")
        return states

    def reset(self, mask: ArrayLike | None = None, set: Mapping[str, Any] | None = None) -> None:
        """Take the worlds where `mask` is true, or all, back to the start, with new values from `set`.

        A list in `set` still has a value for every world, and only those under the mask are used.
        """
        mask = True if mask is None else mask
        with self._lock:
            if as_mapping(set, "set"):
                chosen = self._input(self._open().to_host(mask, "mask"), "mask", "b")
                self._remake(np.flatnonzero(np.broadcast_to(chosen, len(self))).tolist(), set)
            else:
                self._open().reset(self._input(mask, "mask", "b"))

    def move(self, name: str, position: ArrayLike, orientation: ArrayLike | None = None) -> None:
        """With no orientation, each world's object keeps the one that it has."""
        positions = self._input(position, "position", "fiu", 3)
        turns = None if orientation is None else self._input(orientation, "orientation", "fiu", 4)
        self._send(self._open().move, name, positions, turns)

    def set_vacuum(self, name: str, on: ArrayLike) -> None:
        """Take booleans, or values of Vacuum."""
        vacuums = self._input(on, "the vacuum", "biu")
        if isinstance(vacuums, np.ndarray) and (
            vacuums.min() < min(c.Vacuum) or vacuums.max() > max(c.Vacuum)
        ):
            raise InputError("the vacuum is out of range; give booleans, or values of Vacuum")
        self._send(self._open().set_vacuum, name, vacuums)

    def set_wrench(self, name: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        wrench = self._input(force, "force", "fiu", 3), self._input(torque, "torque", "fiu", 3)
        self._send(self._open().set_wrench, name, *wrench)

    def save(self) -> list[bytes]:
        with self._lock:
            return [self._open().get(world).save() for world in range(len(self))]

    def restore(self, states: Sequence[bytes]) -> None:
        """Take a state for each world. If one is refused, nothing changes."""
        if not isinstance(states, list | tuple) or len(states) != len(self):
            raise InputError(f"give a list of {len(self)} states, as save() returns")
        with self._lock:
            handles = [self._open().get(world) for world in range(len(self))]
            before = [handle.save() for handle in handles]
            try:
                for handle, state in zip(handles, states, strict=True):
                    handle.restore(state)
            except InputError:
                for handle, state in zip(handles, before, strict=True):
                    handle.restore(state)
                raise
            self._open().put(dict(enumerate(handles)))

    def world(self, index: int) -> World:
        """Return a copy of one world, on the CPU, to draw it or to replay it."""
        with self._lock:
            index = whole_number(index, "index", 0, len(self) - 1)
            state = self._open().get(index).save()
            world = World.__new__(World)
            world._start(self._scene, self._scene.create_world(list(self._settings[index].values())))
            world.restore(state)
        return world

    @property
    def time(self) -> Floats:
        with self._lock:
            times: Floats = self._open().times()
        return times

    @property
    def health(self) -> BatchHealth:
        return state_of(BatchHealth, self._read("health", c.dn_health, ""))

    def gripper(self, name: str) -> GripperState[Floats, Integers]:
        return state_of(GripperState, self._read("gripper", c.dn_gripper_state, "a gripper", name))

    def cups(self, name: str) -> CupStates:
        with self._lock:
            counts = self._open().cup_counts(index_of(self._indices, name))
            if counts is None:
                raise wrong_kind(name, "a gripper")
            if (counts != counts[0]).any():
                raise InputError(f"{name!r} has more cups in some worlds; read each with world(i).cups")
            return state_of(
                CupStates, self._read("cups", c.dn_cup_state, "a gripper", name, each=int(counts[0]))
            )

    def grasp(self, gripper: str, name: str) -> GraspState[Floats, Booleans]:
        wanted = "a gripper and a body or carton"
        return state_of(GraspState, self._read("grasp", c.dn_grasp_state, wanted, gripper, name))

    def film(self, name: str) -> FilmState[Floats, Integers]:
        return state_of(FilmState, self._read("film", c.dn_film_state, "a film", name))

    def object(self, name: str) -> ObjectState[Floats]:
        columns = self._read("object", c.dn_object_state, "an object", name)
        return state_of(ObjectState, columns, **self._kinds[self._indices[name]])
