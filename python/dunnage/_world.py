"""One world, for a control loop."""

import struct
from collections.abc import Mapping
from copy import deepcopy
from ctypes import c_double, c_void_p, sizeof
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _structs as c
from ._errors import InputError, require_known
from ._library import core, decode, exception_for
from ._locked import Locked
from ._scene import Scene, SceneLike, WorldHandle
from ._states import (
    CupStates,
    FilmState,
    GraspState,
    GripperState,
    Health,
    ObjectState,
    column,
    new_structs,
    state_of,
)
from ._stepping import index_of, step_worlds, wrong_kind
from ._structs import HealthFlag, HealthState, Motion, ObjectKind, Vacuum
from ._values import Floats, changes, whole_number

FACES = ("+x", "-x", "+y", "-y", "+z", "-z")
HEALTH_STATES, KINDS, MOTIONS, VACUUMS = tuple(HealthState), tuple(ObjectKind), tuple(Motion), tuple(Vacuum)
VECTOR, QUATERNION = struct.Struct("3d"), struct.Struct("4d")
GRIPPER_SIZE, OBJECT_SIZE = sizeof(c.dn_gripper_state), sizeof(c.dn_object_state)


def _pack(layout: struct.Struct, value: Any, what: str) -> bytes:
    """A tenth of the cost of going through an array."""
    try:
        return layout.pack(*(value.tolist() if isinstance(value, np.ndarray) else value))
    except (struct.error, TypeError, OverflowError):
        raise InputError(f"{what} is {value!r:.80}; give {layout.size // 8} real numbers") from None


class World(Locked):
    """Bodies, cartons, grippers and films, made from a scene file or from a dict in its format.

    `set` replaces values of the scene, as in {"box.contents.mass": 3}. Calls from several threads take turns.
    """

    names: tuple[str, ...]
    """Of the bodies, then the cartons, the grippers and the films."""
    step_size: float
    duration: float
    """That the scene states. Stepping may go on past it."""

    def __init__(self, scene: SceneLike, set: Mapping[str, Any] | None = None) -> None:
        loaded = Scene.of(scene)
        self._start(loaded, loaded.create_world(changes(set)))

    def _start(self, scene: Scene, handle: WorldHandle) -> None:
        self._scene = scene
        self._handle: WorldHandle | None = handle
        self._indices = handle.objects()
        self._make_lock()
        self._error = c.dn_error()
        self.names, self.step_size, self.duration = tuple(self._indices), handle.step_size, handle.duration

    def _open(self) -> WorldHandle:
        if self._handle is None:
            raise self._closed("world")
        return self._handle

    def _refusal(self, index: int) -> Exception:
        """The C library knows an object by its index."""
        error = exception_for(self._error)
        return type(error)(str(error).replace(f"object {index}", repr(self.names[index])))

    def close(self) -> None:
        """Free its memory now."""
        with self._lock:
            self._handle = None

    def __enter__(self) -> "World":
        return self

    def __exit__(self, *exception: Any) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        with self._lock:
            handle = self._open()
            return {"version": 1, "scene": self._scene, "set": handle.changes, "state": handle.save()}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        require_known(saved["version"], 1, "the pickle")
        self._start(saved["scene"], saved["scene"].create_world(saved["set"]))
        self.restore(saved["state"])

    def __copy__(self) -> "World":
        return deepcopy(self)

    def __repr__(self) -> str:
        return f"<World of {len(self.names)} objects, {f'at {self.time:g} s' if self._handle else 'closed'}>"

    def step(self, steps: int = 1) -> HealthState:
        """Advance by `steps` times `step_size`. An INVALID world stays where it is."""
        with self._lock:
            handle = self._open()
            if type(steps) is int and steps == 1:
                state: int = core.dn_world_step(handle.address)
                return HEALTH_STATES[state]
            step_worlds((c_void_p * 1)(handle.address), steps, 1)
            return self.health.state

    def move(self, name: str, position: ArrayLike, orientation: ArrayLike | None = None) -> None:
        """Take a gripper or a kinematic body evenly to a pose over the next step, and leave it there.

        With no orientation, it keeps the one that it has.
        """
        move, pose = core.dn_world_move_position, _pack(VECTOR, position, "position")
        if orientation is not None:
            move, pose = core.dn_world_move, pose + _pack(QUATERNION, orientation, "orientation")
        index = index_of(self._indices, name)
        with self._lock:
            if move(self._open().address, index, pose, self._error):
                raise self._refusal(index)

    def set_vacuum(self, name: str, on: bool | Vacuum) -> None:
        """Switch a gripper's pump, or give Vacuum.BLOW_OFF."""
        vacuum = whole_number(bool(on) if isinstance(on, np.bool_) else on, "the vacuum", 0, len(VACUUMS) - 1)
        index = index_of(self._indices, name)
        with self._lock:
            if core.dn_world_set_vacuum(self._open().address, index, vacuum, self._error):
                raise wrong_kind(name, "a gripper")

    def set_wrench(self, name: str, force: ArrayLike, torque: ArrayLike = (0, 0, 0)) -> None:
        """Push a dynamic body or a carton at its centre of mass, in the world's axes, until the next call."""
        wrench = _pack(VECTOR, force, "force"), _pack(VECTOR, torque, "torque")
        index = index_of(self._indices, name)
        with self._lock:
            if core.dn_world_set_wrench(self._open().address, index, *wrench, self._error):
                raise self._refusal(index)

    def reset(self) -> None:
        with self._lock:
            core.dn_world_reset(self._open().address)

    def save(self) -> bytes:
        """Return all that changes as the world steps."""
        with self._lock:
            return self._open().save()

    def restore(self, state: bytes) -> None:
        with self._lock:
            self._open().restore(state)

    @property
    def time(self) -> float:
        with self._lock:
            return float(core.dn_world_time(self._open().address))

    @property
    def health(self) -> Health:
        raw = c.dn_health(sizeof(c.dn_health))
        with self._lock:
            core.dn_world_get_health(self._open().address, raw)
            fix = decode(raw.fix)
        return Health(
            HEALTH_STATES[raw.state],
            HEALTH_STATES[raw.worst],
            HealthFlag(raw.flags),
            HealthFlag(raw.flags_seen),
            raw.first_bad_step if raw.first_bad_step >= 0 else None,
            self.names[raw.object] if raw.object >= 0 else None,
            fix,
            raw.depth,
            raw.peak_depth,
        )

    def gripper(self, name: str) -> GripperState[float, int]:
        raw = c.dn_gripper_state(GRIPPER_SIZE)
        with self._lock:
            if not core.dn_world_get_gripper(self._open().address, index_of(self._indices, name), raw):
                raise wrong_kind(name, "a gripper")
        return GripperState(
            np.frombuffer(raw.force),
            np.frombuffer(raw.torque),
            int(raw.vacuum),
            float(raw.manifold_vacuum),
            raw.slip,
            raw.cup_count,
            raw.holding_cups,
        )

    def cups(self, name: str) -> CupStates:
        with self._lock:
            count = self.gripper(name).cup_count
            raw = new_structs(c.dn_cup_state, count)
            core.dn_worlds_get_cups((c_void_p * 1)(self._open().address), 1, self._indices[name], count, raw)
        return state_of(CupStates, partial(column, raw, (count,)))

    def grasp(self, gripper: str, name: str) -> GraspState[float, bool]:
        raw = c.dn_grasp_state(sizeof(c.dn_grasp_state))
        pair = index_of(self._indices, gripper), index_of(self._indices, name)
        with self._lock:
            if not core.dn_world_get_grasp(self._open().address, *pair, raw):
                raise InputError(f"{gripper!r} cannot grasp {name!r}; name a gripper, then a body or carton")
        return GraspState(bool(raw.held), float(raw.held_at), raw.lost_at, raw.released_at)

    def film(self, name: str) -> FilmState[float, int]:
        raw = c.dn_film_state(sizeof(c.dn_film_state))
        with self._lock:
            if not core.dn_world_get_film(self._open().address, index_of(self._indices, name), raw):
                raise wrong_kind(name, "a film")
        return FilmState(
            float(raw.stretch),
            raw.depth,
            int(raw.contact_count),
            raw.iterations,
            np.frombuffer(raw.pin_force),
            raw.adhesive_area,
            raw.bonded_area,
            raw.wet_out,
            raw.roller_load,
            raw.peel_force,
        )

    def wet_out(self, film: str) -> Floats:
        """Return how wet the bond at each of a film's vertices is, up to 1, or 0 where there is none."""
        info, index = c.dn_surface_info(sizeof(c.dn_surface_info)), index_of(self._indices, film)
        with self._lock:
            address = self._open().address
            core.dn_world_get_surface(address, index, info, None, None)
            wet_outs = np.empty(info.vertex_count)
            if not core.dn_world_get_wet_out(address, index, wet_outs.ctypes):
                raise wrong_kind(film, "a film")
        return wet_outs

    def film_wrench(self, film: str, name: str) -> tuple[Floats, Floats]:
        """Return a film's mean force on an object in the last step, and its torque about the centre."""
        force, torque = np.empty(3), np.empty(3)
        pair = index_of(self._indices, film), index_of(self._indices, name)
        with self._lock:
            if not core.dn_world_get_film_wrench(self._open().address, *pair, force.ctypes, torque.ctypes):
                raise InputError(f"{film!r} cannot load {name!r}; name a film, then a body, carton or film")
        return force, torque

    def surface(self, name: str) -> tuple[Floats, NDArray[np.uint32]]:
        """Return the vertices, in the world's coordinates, and the triangles. A plane has none."""
        info = c.dn_surface_info(sizeof(c.dn_surface_info))
        index = index_of(self._indices, name)
        with self._lock:
            address = self._open().address
            core.dn_world_get_surface(address, index, info, None, None)
            vertices = np.empty((info.vertex_count, 3))
            triangles = np.empty((info.triangle_count, 3), np.uint32)
            core.dn_world_get_surface(address, index, info, vertices.ctypes.data, triangles.ctypes.data)
        return vertices, triangles

    def deflection(self, carton: str, face: str, u: float = 0.5, v: float = 0.5) -> float:
        """Return how far a face, such as "+z", stands out at (u, v), which run from 0 to 1."""
        if face not in FACES or not (0 <= u <= 1 and 0 <= v <= 1):
            raise InputError(
                f"no point is at {face!r}, {u}, {v}; give one of {FACES}, and u and v from 0 to 1"
            )
        result, index = c_double(), index_of(self._indices, carton)
        with self._lock:
            if not core.dn_world_get_deflection(self._open().address, index, FACES.index(face), u, v, result):
                raise wrong_kind(carton, "a carton")
        return result.value

    def frequencies(self, carton: str) -> Floats:
        """Return a carton's natural frequencies in Hz, the lowest first."""
        with self._lock:
            if self.object(carton).kind != ObjectKind.CARTON:
                raise wrong_kind(carton, "a carton")
            address, index = self._open().address, self._indices[carton]
            values = np.empty(core.dn_world_get_frequencies(address, index, None, 0))
            core.dn_world_get_frequencies(address, index, values.ctypes.data, len(values))
        return values

    def object(self, name: str) -> ObjectState[float]:
        raw = c.dn_object_state(OBJECT_SIZE)
        with self._lock:
            core.dn_world_get_object(self._open().address, index_of(self._indices, name), raw)
        numbers = np.frombuffer(memoryview(raw), offset=c.dn_object_state.pose.offset)
        return ObjectState(
            name,
            KINDS[raw.kind],
            MOTIONS[raw.motion],
            position=numbers[0:3],
            orientation=numbers[3:7],
            centre_of_mass=numbers[7:10],
            velocity=numbers[10:13],
            angular_velocity=numbers[13:16],
            angular_momentum=numbers[16:19],
            mass=float(raw.mass),
            energy=raw.energy,
            deflection=raw.deflection,
            contact_force=numbers[22:25],
        )
