"""Verified convex colliders, cartons on suction cups and thin film. docs/python.md is the manual."""

from ._batch import Batch
from ._errors import (
    CancelledError,
    Error,
    FileError,
    InputError,
    InputWarning,
    InternalError,
    LimitError,
    OutOfMemoryError,
)
from ._library import core as _core
from ._states import BatchHealth, CupStates, FilmState, GraspState, GripperState, Health, ObjectState
from ._structs import HealthFlag, HealthState, Motion, ObjectKind, Vacuum
from ._world import World

__version__: str = _core.dn_version().decode()

__all__ = [
    "Batch",
    "BatchHealth",
    "CancelledError",
    "CupStates",
    "Error",
    "FileError",
    "FilmState",
    "GraspState",
    "GripperState",
    "Health",
    "HealthFlag",
    "HealthState",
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
]
