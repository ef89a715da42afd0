"""The keywords that a job's parameter table gives it. `make docs` writes this file."""

from collections.abc import Sequence
from typing import Literal, TypedDict

Length = float | str
"""In metres, or text such as "2mm" or "1.5%"."""


class CollideOptions(TypedDict, total=False):
    tolerance: Length | None
    inward: Length | None
    max_hulls: int | None
    max_vertices: int | None
    effort: float | None
    keep_parts: bool | None
    split_oblong: bool | None
    primitives: bool | Literal["on", "off"] | None
    min_gap: Length | None
    round_vertices: int | None
    units: Literal["m", "cm", "mm", "in"] | None
    up: Literal["x", "y", "z"] | None
    mass: float | None
    density: float | None


class CheckOptions(TypedDict, total=False):
    tolerance: Length | None
    inward: Length | None
    min_gap: Length | None
    units: Literal["m", "cm", "mm", "in"] | None
    up: Literal["x", "y", "z"] | None
    hull_units: Literal["m", "cm", "mm", "in"] | None
    hull_up: Literal["x", "y", "z"] | None


class PartsOptions(TypedDict, total=False):
    units: Literal["m", "cm", "mm", "in"] | None
    up: Literal["x", "y", "z"] | None


class RunOptions(TypedDict, total=False):
    worlds: int | None
    frames: float | None
    trajectory: float | None
    fastest: bool | None
    no_margin: bool | None


class EnvelopeOptions(TypedDict, total=False):
    directions: int | None
    slice_points: int | None
    rows: int | None
    margin: float | None
    slip: Length | None
    most_load: float | None
    ramp_rate: float | None
    chirp_from: float | None
    chirp_to: float | None
    chirp_time: float | None
    cycles: int | None
    cycle_frequency: float | None


class CalibrateOptions(TypedDict, total=False):
    starts: int | None
    placing: Literal["absolute", "relative", "held"] | None
    from_time: float | None
    to_time: float | None
    delay: float | None
    smoothing: float | None
    tool_mass: float | None
    tool_centre: Sequence[Length] | None
    tare: bool | None
