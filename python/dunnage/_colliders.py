"""collide, check and parts. docs/commands.md describes each option; None takes its default."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._job import Hull, Job, Progress, Report, each, folder_for
from ._meshes import MeshLike, Shape, points
from ._values import PathLike, encode

Length = float | str
"""In metres, or text such as "2mm" or "1.5%"."""
Units = Literal["m", "cm", "mm", "in"]
Axis = Literal["x", "y", "z"]
TaskLike = PathLike | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Collider:
    hulls: list[Hull] = field(repr=False)
    passed: bool
    """Whether every tolerance and interaction is kept. If not, the hulls are the best that were found."""
    messages: list[str]
    """The warnings, and why it did not pass."""
    report: Report = field(repr=False)
    """As report.json."""
    task: dict[str, Any] = field(repr=False)
    """As task.json: the settings and what the prompt and images meant, to edit and pass back."""


def collide(
    mesh: MeshLike,
    output: PathLike | None = None,
    *,
    prompt: str | None = None,
    task: TaskLike | None = None,
    images: PathLike | Sequence[PathLike] | None = None,
    tolerance: Length | None = None,
    inward: Length | None = None,
    max_hulls: int | None = None,
    max_vertices: int | None = None,
    effort: float | None = None,
    keep_parts: bool | None = None,
    split_oblong: bool | None = None,
    units: Units | None = None,
    up: Axis | None = None,
    mass: float | None = None,
    density: float | None = None,
    name: str | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Collider:
    """Make verified convex hulls. With `output`, also write them and the engines' files in that folder.

    `mesh` is a path, (vertices, triangles), a trimesh mesh or scene, or a dict of named parts. `name` names
    the model of one that is in memory.
    """
    job = Job("collide", threads, progress)
    job.add_mesh(mesh, name, units, up)
    job.add_task(task)
    job.repeat(image=each(images))
    job.add(prompt=prompt, tolerance=tolerance, inward=inward, max_hulls=max_hulls, max_vertices=max_vertices)
    job.add(effort=effort, keep_parts=keep_parts, split_oblong=split_oblong, mass=mass, density=density)
    job.add(output=output, force=force)
    outcome = job.run_and_warn()
    return Collider(outcome.hulls, outcome.passed, outcome.messages, outcome.report, json.loads(outcome.task))


def _write_hulls(hulls: Any, folder: str) -> None:
    if not isinstance(hulls, list | tuple | np.ndarray) or len(hulls) == 0:
        raise InputError("there are no hulls; give a path, or a list with the vertices of each")
    for index, hull in enumerate(hulls):
        is_pair = isinstance(hull, list | tuple) and len(hull) == 2
        vertices = points(hull[0] if is_pair else getattr(hull, "vertices", hull), f"hulls[{index}]")
        np.savetxt(Path(folder, f"{index:06}.obj"), vertices, "v %.17g %.17g %.17g")


def check(
    mesh: MeshLike,
    hulls: PathLike | Sequence[ArrayLike | Shape],
    output: PathLike | None = None,
    *,
    task: TaskLike | None = None,
    tolerance: Length | None = None,
    inward: Length | None = None,
    units: Units | None = None,
    up: Axis | None = None,
    hull_units: Units | None = None,
    hull_up: Axis | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Report:
    """Grade any tool's hulls: a path, or a list of vertices, of (vertices, triangles) or of trimeshes.

    With `output`, also write the report and its page in that folder.
    """
    job = Job("check", threads, progress)
    job.add_mesh(mesh, None, units, up)
    job.add_task(task)
    job.add(
        tolerance=tolerance, inward=inward, hull_units=hull_units, hull_up=hull_up, output=output, force=force
    )
    path = hulls if isinstance(hulls, str | os.PathLike) else None
    with folder_for(path) as folder:
        if path is None:
            _write_hulls(hulls, folder)
        job.operands.append(encode(folder, "hulls"))
        return job.run_and_warn().report


def parts(
    mesh: MeshLike,
    output: PathLike | None = None,
    *,
    units: Units | None = None,
    up: Axis | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
) -> Report:
    """List the handles, holes and other parts. With `output`, also write numbered pictures of them."""
    job = Job("parts", threads, progress)
    job.add_mesh(mesh, None, units, up)
    job.add(output=output, force=force)
    return job.run_and_warn().report
