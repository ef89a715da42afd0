"""run, envelope and calibrate. docs/commands.md describes each option; None takes its default."""

from collections.abc import Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._job import Job, Progress, Report, each, takes
from ._library import tools
from ._options import CalibrateOptions, EnvelopeOptions, Length, RunOptions
from ._scene import SceneLike
from ._values import Booleans, Floats, PathLike, as_mapping, changes, encode, finite_floats, to_json

if TYPE_CHECKING:
    from typing_extensions import Unpack

Wrench = Sequence[float] | Floats
"""fx, fy, fz in N and tx, ty, tz in N m, of the carton on the tool and in the tool's frame."""


class Envelope(Report):
    """envelope.json as a dict, with its polytope A w <= b as arrays."""

    def _polytope(self, key: str) -> Floats:
        if not self["polytope"]:
            raise InputError("this envelope has no polytope; see its warnings, and give rows of 12 or more")
        return np.array(self["polytope"][key], np.float64)

    @property
    def A(self) -> Floats:
        return self._polytope("A")

    @property
    def b(self) -> Floats:
        return self._polytope("b")

    def contains(self, wrenches: ArrayLike) -> Booleans:
        """Return whether a wrench, or each of an array of them, is in the polytope."""
        array = finite_floats(wrenches, "wrenches")
        if array.shape[-1:] != (6,):
            raise InputError(f"wrenches has the shape {array.shape}; give (6,) or (n, 6)")
        return np.asarray((array @ self.A.T <= self.b).all(axis=-1))


class Calibration(Report):
    """calibration.json as a dict."""

    @property
    def fitted(self) -> dict[str, float]:
        """The values that the logs identify in the scene, as `set` takes them."""
        parameters = self["parameters"].items()
        return {path: one["value"] for path, one in parameters if one["identifiable"] and path != "delay"}


def _scene_job(command: str, scene: SceneLike, threads: int, progress: Progress | None) -> Job:
    job = Job(command, threads, progress)
    if isinstance(scene, Mapping):
        job.inputs += [b"<scene>", encode(to_json(scene, "scene"), "scene")]
    else:
        job.inputs += [encode(scene, "scene"), None]
    return job


def _span(path: str, ends: Any) -> str:
    if not isinstance(ends, tuple | list) or len(ends) != 2:
        raise InputError(f"the range of {path} is {ends!r:.80}; give (low, high)")
    return f"{path}={ends[0]}..{ends[1]}"


@takes(RunOptions)
def run(
    scene: SceneLike,
    output: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    sweep: Mapping[str, tuple[Length, Length]] | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[RunOptions]",
) -> Report:
    """Simulate a scene to its end, and return summary.json. With `output`, the trace is kept in that folder.

    `sweep` spreads a value evenly over the `worlds`, as in {"box.contents.mass": (1, 8)}.
    """
    job = _scene_job("run", scene, threads, progress)
    job.repeat(set=changes(set) + [_span(*item) for item in as_mapping(sweep, "sweep").items()])
    job.add(**options)
    job.write_to(output, force)
    return job.run_and_warn(tools.dn_scene_run).report


@takes(EnvelopeOptions)
def envelope(
    scene: SceneLike,
    output: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    gripper: str | None = None,
    carton: str | None = None,
    direction: str | Wrench | Sequence[str | Wrench] | None = None,
    slices: str | Sequence[str] | None = None,
    paths: str | Sequence[str] | None = None,
    preload: Wrench | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[EnvelopeOptions]",
) -> Envelope:
    """Find where in wrench space a gripper lets go of a carton.

    `directions` is how many to spread evenly, and `direction` lists your own: wrenches, or axes as "-fz".
    """
    job = _scene_job("envelope", scene, threads, progress)
    own = each(direction)
    is_one_wrench = bool(own) and all(isinstance(item, Real) for item in own)
    job.repeat(set=changes(set), direction=[own] if is_one_wrench else own, slice=each(slices))
    job.add(path=None if paths is None else each(paths) or "ramp")
    job.add(gripper=gripper, carton=carton, preload=preload, **options)
    job.write_to(output, force)
    return Envelope(job.run_and_warn(tools.dn_envelope_find).report)


@takes(CalibrateOptions)
def calibrate(
    scene: SceneLike,
    logs: PathLike | Sequence[PathLike],
    output: PathLike | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    fit: str | Sequence[str] | Mapping[str, tuple[Length, Length] | None] | None = None,
    hold_out: PathLike | Sequence[PathLike] | None = None,
    columns: Mapping[str, str] | None = None,
    sensor: Sequence[Length] | None = None,
    atmosphere: float | str | None = None,
    gripper: str | None = None,
    carton: str | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[CalibrateOptions]",
) -> Calibration:
    """Fit a scene's parameters to logs. `fit` names them, or maps each to its (low, high) or to None."""
    job = _scene_job("calibrate", scene, threads, progress)
    job.repeat(log=[encode(log, "logs") for log in each(logs)])
    if isinstance(fit, Mapping):
        fit = [path if ends is None else _span(path, ends) for path, ends in fit.items()]
    headings = [f"{channel}={heading}" for channel, heading in as_mapping(columns, "columns").items()]
    job.repeat(set=changes(set), hold_out=each(hold_out), column=headings)
    job.repeat(fit=[] if fit is None else each(fit) or ["none"])
    job.add(sensor=sensor, atmosphere=atmosphere, gripper=gripper, carton=carton, **options)
    job.write_to(output, force)
    return Calibration(job.run_and_warn(tools.dn_calibrate).report)
