"""The worlds of a batch, on a GPU."""

import weakref
from collections.abc import Iterator
from ctypes import Structure, c_size_t, c_void_p, sizeof
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._device import DeviceArray, Gpu, Lender, field_of
from ._dlpack import View
from ._errors import InputError
from ._library import call, core
from ._scene import Scene, WorldHandle
from ._states import Columns, record_type
from ._stepping import MAX_STEPS
from ._values import Booleans, Floats, whole_number

STEPS_A_CALL = 256  # between looks for a signal
TYPES = {
    np.dtype(np.float64): c.GpuType.FLOAT64,
    np.dtype(np.float32): c.GpuType.FLOAT32,
    np.dtype(np.int64): c.GpuType.INT64,
    np.dtype(np.int32): c.GpuType.INT32,
    np.dtype(np.int8): c.GpuType.INT8,
    np.dtype(np.bool_): c.GpuType.INT8,
}


def _input(array: NDArray[Any] | View, row_ndim: int) -> c.dn_gpu_input:
    """`row_ndim` is 1 if a world has a vector, and 0 if it has a number."""
    own = array if isinstance(array, View) else np.array(array, np.float64)
    strides = [0] * (1 + row_ndim - len(own.shape)) + [*own.strides] + [0] * (1 - row_ndim)
    address = own.address if isinstance(own, View) else own.ctypes.data
    counts = (stride // own.dtype.itemsize for stride in strides)
    described = c.dn_gpu_input(address, *counts, TYPES[own.dtype], not isinstance(own, View))
    described.numbers = own  # which must live until the call
    return described


def _cup_counts(handle: WorldHandle) -> list[int]:
    """Return one for each object: 0 unless it is a gripper."""
    state = c.dn_gripper_state(sizeof(c.dn_gripper_state))
    objects = range(core.dn_world_object_count(handle.address))
    return [state.cup_count if core.dn_world_get_gripper(handle.address, i, state) else 0 for i in objects]


class GpuWorlds:
    """As CpuWorlds. An input may also be a View, and results are DeviceArrays."""

    def __init__(self, count: int, gpu: Gpu) -> None:
        self.stream: int | None = None
        self._count, self._gpu = count, gpu
        self._address = c_void_p()
        self._lender = Lender(gpu)
        self._cups = np.zeros((count, 0), int)

    def _stream(self) -> int:
        return self._gpu.current_stream() if self.stream is None else self.stream

    def make(self, scene: Scene, changes: dict[int, tuple[str, ...]], threads: int) -> Iterator[WorldHandle]:
        """The GPU takes copies, so like worlds are made once."""
        firsts: dict[tuple[str, ...], int] = {}
        for world, own in changes.items():
            firsts.setdefault(own, world)
        distinct, made = scene.create_worlds({world: own for own, world in firsts.items()}, threads), {}
        for own in changes.values():
            if own not in made:
                made[own] = next(distinct)
            yield made[own]

    def put(self, handles: dict[int, WorldHandle]) -> None:
        count = len(handles)
        worlds = (c_void_p * count)(*(handle.address for handle in handles.values()))
        cups = list(map(cache(_cup_counts), handles.values()))
        if self._address:
            indices = (c_size_t * count)(*handles)
            call(core.dn_gpu_batch_set_worlds, self._address, indices, worlds, count, None, self._stream())
            self._cups[list(handles)] = cups
        else:
            call(core.dn_gpu_batch_create, self._gpu.address, worlds, count, None, self._address)
            weakref.finalize(self, core.dn_gpu_batch_destroy, self._address).atexit = False
            self._cups = np.array(cups)

    def get(self, world: int) -> WorldHandle:
        """Return a copy."""
        address = c_void_p()
        call(core.dn_gpu_batch_get_world, self._address, world, None, self._stream(), address)
        return WorldHandle(address, c.dn_scene_info(), ())

    def view(self, value: object, what: str) -> View | None:
        view = self._gpu.view(value, what, self._stream())
        if view and view.dtype not in TYPES:
            raise InputError(f"{what} holds {view.dtype}; give one of {', '.join(map(str, TYPES))}")
        return view

    def to_host(self, value: Any, what: str) -> Any:
        if isinstance(value, DeviceArray):
            return value.numpy()
        view = self._gpu.view(value, what, self._stream())
        return self._gpu.read(view, self._stream()) if view else value

    def step(self, steps: int, threads: int) -> None:
        stream = self._stream()
        for left in range(whole_number(steps, "steps", 0, MAX_STEPS), 0, -STEPS_A_CALL):
            call(core.dn_gpu_batch_step, self._address, min(left, STEPS_A_CALL), stream)

    def _send(self, function: Any, *arguments: object) -> None:
        stream = self._stream()
        call(function, self._address, *arguments, stream)
        if self.stream is not None and any(not getattr(own, "is_on_host", True) for own in arguments):
            # torch would use a dropped input's memory again on its own stream, perhaps before it is read.
            self._gpu.order(self._gpu.current_stream(), stream)

    def reset(self, mask: Any) -> None:
        self._send(core.dn_gpu_batch_reset, _input(mask, 0))

    def move(self, index: int, position: Any, orientation: Any) -> None:
        turns = None if orientation is None else _input(orientation, 1)
        self._send(core.dn_gpu_batch_move, index, _input(position, 1), turns)

    def set_vacuum(self, index: int, on: Any) -> None:
        self._send(core.dn_gpu_batch_set_vacuum, index, _input(on, 0))

    def set_wrench(self, index: int, force: Any, torque: Any) -> None:
        self._send(core.dn_gpu_batch_set_wrench, index, _input(force, 1), _input(torque, 1))

    def times(self) -> Any:
        times = self.new_array(np.dtype(float))
        self._send(core.dn_gpu_batch_get_time, times.address)
        return times

    def cup_counts(self, index: int) -> NDArray[Any] | None:
        return self._cups[:, index] if self._cups[0, index] else None

    def read(self, query: str, struct: type[Structure], *arguments: int, each: int = 0) -> Columns | None:
        if query == "film":
            return None
        structs = self.new_array(record_type(struct), *([each] if each else []))
        try:
            self._send(
                getattr(core, f"dn_gpu_batch_get_{query}"), *arguments, structs.address, sizeof(struct)
            )
        except InputError:
            return None
        return partial(field_of, structs)

    def new_array(self, dtype: np.dtype[Any], *shape: int) -> DeviceArray:
        return self._lender.new_array((self._count, *shape), dtype, self._stream())

    def from_host(self, array: NDArray[Any]) -> DeviceArray:
        copy, packed = self.new_array(array.dtype, *array.shape[1:]), np.ascontiguousarray(array)
        call(
            core.dn_gpu_write,
            self._gpu.address,
            copy.address,
            packed.ctypes.data,
            packed.nbytes,
            self._stream(),
        )
        return copy

    def field(self, structs: Any, name: str) -> Any:
        return field_of(structs, name)

    def start_episodes(self, mask: Booleans, goals: Floats, episodes: Any, outcomes: Any) -> None:
        inputs = _input(mask, 0), _input(goals, 1)
        self._send(core.dn_gpu_batch_start_episodes, *inputs, episodes.address, outcomes.address)

    def act(self, actions: Any, episodes: Any, outcomes: Any, threads: int) -> None:
        self._send(core.dn_gpu_batch_act, _input(actions, 1), episodes.address, outcomes.address)
