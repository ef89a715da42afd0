"""The worlds of a batch, on the CPU."""

from collections.abc import Iterator
from ctypes import Structure, c_void_p, sizeof
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._library import call, core
from ._scene import Scene, WorldHandle
from ._states import Columns, column, new_structs
from ._stepping import step_worlds
from ._values import Booleans, Floats


class CpuWorlds:
    """An input is an array that has been checked, with a row for each world or one for all."""

    def __init__(self, count: int) -> None:
        self._handles: dict[int, WorldHandle] = {}
        self._addresses = (c_void_p * count)()
        self._count = count

    def make(self, scene: Scene, changes: dict[int, tuple[str, ...]], threads: int) -> Iterator[WorldHandle]:
        return scene.create_worlds(changes, threads)

    def put(self, handles: dict[int, WorldHandle]) -> None:
        for world, handle in handles.items():
            self._handles[world], self._addresses[world] = handle, handle.address

    def get(self, world: int) -> WorldHandle:
        return self._handles[world]

    def view(self, value: object, what: str) -> None:
        return None

    def to_host(self, value: Any, what: str) -> Any:
        return value

    def step(self, steps: int, threads: int) -> None:
        step_worlds(self._addresses, steps, threads)

    def reset(self, mask: Any) -> None:
        for world in np.flatnonzero(np.broadcast_to(mask, self._count)).tolist():
            core.dn_world_reset(self._handles[world].address)

    def move(self, index: int, position: Any, orientation: Any) -> None:
        poses = np.empty((self._count, 3 if orientation is None else 7))
        poses[:, :3] = position
        if orientation is not None:
            poses[:, 3:] = orientation
        move = core.dn_worlds_move_position if orientation is None else core.dn_worlds_move
        call(move, self._addresses, self._count, index, poses.ctypes.data)

    def set_vacuum(self, index: int, on: Any) -> None:
        vacuums = np.full(self._count, on, np.intc)
        call(core.dn_worlds_set_vacuum, self._addresses, self._count, index, vacuums.ctypes.data)

    def set_wrench(self, index: int, force: Any, torque: Any) -> None:
        wrench = np.empty((2, self._count, 3))
        wrench[0], wrench[1] = force, torque
        forces, torques = (rows.ctypes.data for rows in wrench)
        call(core.dn_worlds_set_wrench, self._addresses, self._count, index, forces, torques)

    def times(self) -> Any:
        times = np.empty(self._count)
        core.dn_worlds_get_time(self._addresses, self._count, times.ctypes.data)
        return times

    def cup_counts(self, index: int) -> NDArray[Any] | None:
        columns = self.read("gripper", c.dn_gripper_state, index)
        return columns and columns("cup_count")

    def read(self, query: str, struct: type[Structure], *arguments: int, each: int = 0) -> Columns | None:
        """Return None if an object is of the wrong kind. With `each`, a world has that many structs."""
        shape = (self._count, each) if each else (self._count,)
        structs = new_structs(struct, self._count * max(each, 1))
        function = getattr(core, f"dn_worlds_get_{query}")
        is_found = function(self._addresses, self._count, *arguments, structs) is not False
        return partial(column, structs, shape) if is_found else None

    def new_array(self, dtype: np.dtype[Any]) -> Any:
        """Return an item for each world, where the worlds are."""
        return np.zeros(self._count, dtype)

    def from_host(self, array: NDArray[Any]) -> Any:
        return array.copy()

    def field(self, structs: Any, name: str) -> Any:
        return structs[name].copy()

    def start_episodes(self, mask: Booleans, goals: Floats, episodes: Any, outcomes: Any) -> None:
        arrays = np.ascontiguousarray(mask), goals, episodes, outcomes
        call(
            core.dn_worlds_start_episodes, self._addresses, self._count, *(own.ctypes.data for own in arrays)
        )

    def act(self, actions: Any, episodes: Any, outcomes: Any, threads: int) -> None:
        addresses = (array.ctypes.data for array in (actions, episodes, outcomes))
        call(
            core.dn_worlds_act,
            self._addresses,
            self._count,
            *addresses,
            c.dn_run_def(sizeof(c.dn_run_def), threads),
        )
