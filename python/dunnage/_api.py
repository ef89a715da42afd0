"""The public names of the package."""

from ._batch import Batch
from ._colliders import Collider, check, collide, parts
from ._device import DeviceArray
from ._errors import (
    CancelledError,
    DeviceError,
    Error,
    FileError,
    InputError,
    InputWarning,
    InternalError,
    LimitError,
    OutOfMemoryError,
)
from ._job import Hull
from ._library import core as _core
from ._states import BatchHealth, CupStates, FilmState, GraspState, GripperState, Health, ObjectState
from ._structs import HealthFlag, HealthState, Motion, ObjectKind, Vacuum
from ._studies import Calibration, Envelope, calibrate, envelope, run
from ._world import World

__version__: str = _core.dn_version().decode()

__all__ = [
    "Batch",
    "BatchHealth",
    "Calibration",
    "CancelledError",
    "Collider",
    "CupStates",
    "DeviceArray",
    "DeviceError",
    "Envelope",
    "Error",
    "FileError",
    "FilmState",
    "GraspState",
    "GripperState",
    "Health",
    "HealthFlag",
    "HealthState",
    "Hull",
    "InputError",
    "InputWarning",
    "InternalError",
    "LimitError",
    "Motion",
    "ObjectKind",
    "ObjectState",
    "OutOfMemoryError",
    "Vacuum",
    "World",
    "calibrate",
    "check",
    "collide",
    "envelope",
    "parts",
    "run",
]
