"""collide, check and parts. docs/commands.md describes each option; None takes its default."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import c_size_t, c_void_p
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._errors import InputError
from ._job import Hull, Job, Progress, Report, each, takes
from ._library import call, core, tools
from ._meshes import MeshLike, Shape, points
from ._options import CheckOptions, CollideOptions, PartsOptions
from ._stoppable import stoppable
from ._values import PathLike, encode

if TYPE_CHECKING:
    from typing_extensions import Unpack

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
    partners: tuple[list[Hull], ...] = field(default=(), repr=False)
    """The hulls of each partner mesh that is inserted, as in partner/, partner_2/ and so on."""

    @property
    def shapes(self) -> list[dict[str, Any]]:
        """The `kind` of each hull, and the size and pose of a primitive, as in report.json."""
        return list(self.report["shapes"])


def collide_job(
    mesh: MeshLike,
    task: TaskLike | None = None,
    images: PathLike | Sequence[PathLike] | None = None,
    name: str | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> Job:
    job = Job("collide", threads, progress)
    job.add_mesh(mesh, name, options)
    job.add_task(task)
    job.repeat(image=each(images))
    job.add(**options)
    return job


@takes(CollideOptions)
def collide(
    mesh: MeshLike,
    output: PathLike | None = None,
    *,
    prompt: str | None = None,
    task: TaskLike | None = None,
    images: PathLike | Sequence[PathLike] | None = None,
    name: str | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[CollideOptions]",
) -> Collider:
    """Make verified convex hulls. With `output`, also write them and the engines' files in that folder.

    `mesh` is a path, (vertices, triangles), a trimesh mesh or scene, or a dict of named parts. `name` names
    the model of one that is in memory.
    """
    job = collide_job(mesh, task, images, name, threads, progress, prompt=prompt, **options)
    job.write_to(output, force)
    outcome = job.run_and_warn(tools.dn_task_collide)
    return Collider(
        outcome.hulls,
        outcome.passed,
        outcome.messages,
        outcome.report,
        json.loads(outcome.task),
        outcome.partners,
    )


@contextmanager
def _collider_of(hulls: Any) -> Iterator[c_void_p]:
    if not isinstance(hulls, list | tuple | np.ndarray) or len(hulls) == 0:
        raise InputError("there are no hulls; give a path, or a list with the vertices of each")
    clouds = []
    for index, hull in enumerate(hulls):
        is_pair = isinstance(hull, list | tuple) and len(hull) == 2
        clouds.append(points(hull[0] if is_pair else getattr(hull, "vertices", hull), f"hulls[{index}]"))
    joined, counts = np.concatenate(clouds), (c_size_t * len(clouds))(*map(len, clouds))
    collider = c_void_p()
    try:
        stoppable(
            lambda run: call(core.dn_collider_create, joined.ctypes.data, counts, len(counts), run, collider)
        )
        yield collider
    finally:
        core.dn_collider_destroy(collider)


@takes(CheckOptions)
def check(
    mesh: MeshLike,
    hulls: PathLike | Sequence[ArrayLike | Shape],
    output: PathLike | None = None,
    *,
    task: TaskLike | None = None,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[CheckOptions]",
) -> Report:
    """Grade any tool's hulls: a path, or a list of vertices, of (vertices, triangles) or of trimeshes.

    With `output`, also write the report and its page in that folder.
    """
    job = Job("check", threads, progress)
    job.add_mesh(mesh, None, options)
    job.add_task(task)
    job.add(**options)
    job.write_to(output, force)
    if isinstance(hulls, str | os.PathLike):
        job.inputs += [encode(hulls, "hulls"), None]
        return job.run_and_warn(tools.dn_task_check).report
    with _collider_of(hulls) as collider:
        job.inputs += [None, collider]
        return job.run_and_warn(tools.dn_task_check).report


def parts_job(mesh: MeshLike, threads: int = 0, progress: Progress | None = None, **options: Any) -> Job:
    job = Job("parts", threads, progress)
    job.add_mesh(mesh, None, options)
    job.add(**options)
    return job


@takes(PartsOptions)
def parts(
    mesh: MeshLike,
    output: PathLike | None = None,
    *,
    force: bool | None = None,
    threads: int = 0,
    progress: Progress | None = None,
    **options: "Unpack[PartsOptions]",
) -> Report:
    """List the handles, holes and other parts. With `output`, also write numbered pictures of them."""
    job = parts_job(mesh, threads, progress, **options)
    job.write_to(output, force)
    return job.run_and_warn(tools.dn_parts_find).report
