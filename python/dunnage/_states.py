"""What is read from a world: copies, in SI units, with quaternions as w, x, y, z.

Read from a batch, each field is an array with one more dimension in front.
"""

from collections.abc import Callable
from ctypes import Array, Structure, c_char_p, sizeof
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from ._structs import HealthFlag, HealthState, Motion, ObjectKind
from ._values import Booleans, Floats, Integers

Real = TypeVar("Real", float, Floats)
Whole = TypeVar("Whole", int, Integers)
Truth = TypeVar("Truth", bool, Booleans)
State = TypeVar("State")
Columns = Callable[[str], Any]
"""Returns a field of the structs that a query filled, as an array."""


@dataclass(slots=True)
class ObjectState(Generic[Real]):
    name: str
    kind: ObjectKind
    motion: Motion
    position: Floats
    orientation: Floats
    centre_of_mass: Floats
    velocity: Floats
    """Of the centre of mass."""
    angular_velocity: Floats
    """In the world's axes."""
    angular_momentum: Floats
    mass: Real
    energy: Real
    """Of motion, bending and stretching."""
    deflection: Real
    """A carton's largest."""
    contact_force: Floats
    """From bodies, cartons and films: the mean over the last step."""


@dataclass(slots=True)
class GripperState(Generic[Real, Whole]):
    force: Floats
    """Of the cups on the tool, in its frame: the mean over the last step."""
    torque: Floats
    """Likewise, about its origin."""
    vacuum: Whole
    """A Vacuum."""
    manifold_vacuum: Real
    slip: Real
    """The most of any cup."""
    cup_count: Whole
    holding_cups: Whole


@dataclass(slots=True)
class CupStates:
    """Each field has a row for each cup."""

    position: Floats
    """At rest, in the tool's frame."""
    extension: Floats
    tilt: Floats
    vacuum: Floats
    seal: Floats
    """From 0, open, to 1: the mean of the 12 sectors."""
    sectors: Floats
    wear: Floats
    slip: Floats
    compression: Floats
    object: Integers
    """Under the cup: an index into `names`, or -1."""
    holding: Booleans


@dataclass(slots=True)
class GraspState(Generic[Real, Truth]):
    """A time is NaN until it happens."""

    held: Truth
    held_at: Real
    lost_at: Real
    """When the last cup first let go with the vacuum on."""
    released_at: Real


@dataclass(slots=True)
class FilmState(Generic[Real, Whole]):
    stretch: Real
    """The largest lengthening of an edge, as a share."""
    depth: Real
    contact_count: Whole
    iterations: Whole
    pin_force: Floats
    adhesive_area: Real
    bonded_area: Real
    wet_out: Real
    """The mean over the bonded area."""
    roller_load: Real
    """Of a rubber roller, per width of film under it, N/m."""
    peel_force: Real


@dataclass(slots=True)
class Health:
    state: HealthState
    worst: HealthState
    """Since the start or the last reset."""
    flags: HealthFlag
    """Of the last step."""
    flags_seen: HealthFlag
    first_bad_step: int | None
    object: str | None
    """That the worst flag was first raised for."""
    fix: str
    depth: float
    peak_depth: float


@dataclass(slots=True)
class BatchHealth:
    """As Health, with -1 for None, and an index into `names` for the object."""

    state: Integers
    worst: Integers
    flags: Integers
    flags_seen: Integers
    first_bad_step: Integers
    object: Integers
    depth: Floats
    peak_depth: Floats


@cache
def record_type(struct: type[Structure]) -> np.dtype[Any]:
    """Return the struct's layout, less its pointers, and with the fields of a struct within it."""
    layout: dict[str, tuple[Any, int]] = {}
    for name, kind, *_ in struct._fields_:
        offset = getattr(struct, name).offset
        if issubclass(kind, Structure):
            layout |= {part: (of, offset + getattr(kind, part).offset) for part, of, *_ in kind._fields_}
        elif kind is not c_char_p:
            layout[name] = kind, offset
    formats, offsets = zip(*layout.values(), strict=True)
    return np.dtype(
        {"names": list(layout), "formats": formats, "offsets": offsets, "itemsize": sizeof(struct)}
    )


def new_structs(struct: type[Structure], count: int) -> "Array[Any]":
    structs = (struct * count)()
    structs[0].size = sizeof(struct)
    return structs


def column(structs: "Array[Any]", shape: tuple[int, ...], name: str) -> NDArray[Any]:
    struct: type = type(structs[0])
    values: NDArray[Any] = np.frombuffer(memoryview(structs), record_type(struct)).reshape(shape)[name]
    # Counts are signed, so that a difference of two does not wrap.
    return values.astype(np.int64) if values.dtype.kind in "iu" else values.copy()


def state_of(state: type[State], columns: Columns, **others: Any) -> State:
    """Return an array of structs as a state of arrays."""
    return state(**{name: columns(name) for name in state.__annotations__ if name not in others}, **others)
