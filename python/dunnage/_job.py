"""Runs one of the command's jobs in process, so that Ctrl-C stops it."""

import json
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_double, c_void_p, cast, pointer, sizeof
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._errors import InputError, InputWarning
from ._library import call, core, decode, tools
from ._meshes import MeshArrays, MeshLike, stated_units
from ._stoppable import stoppable
from ._values import Floats, PathLike, c_texts, encode, thread_count, to_json

Progress = Callable[[str, float], bool | None]
Report = dict[str, Any]

ProgressFunction = CFUNCTYPE(c_bool, c_char_p, c_double, c_void_p)
PROGRESS_INTERVAL = 0.1  # s


class Hull(NamedTuple):
    vertices: Floats
    """In metres, z up."""
    triangles: NDArray[np.uint32]
    """Counter-clockwise from outside."""


@dataclass
class Outcome:
    passed: bool
    report: Report
    messages: list[str]
    hulls: list[Hull]
    task: bytes


def _word(value: Any, name: str) -> bytes:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, bool):
        return b"true" if value else b"false"
    if isinstance(value, Real):
        return str(value).encode()
    if isinstance(value, tuple | list):
        return b",".join(_word(item, name) for item in value)
    return encode(value, name)


def each(values: Any) -> list[Any]:
    """Return the values of an option that may be given once or as a list."""
    if values is None:
        return []
    return list(values) if isinstance(values, tuple | list | np.ndarray) else [values]


def _hulls(collider: int | None) -> list[Hull]:
    hulls, info = [], c.dn_hull_info(sizeof(c.dn_hull_info))
    for index in range(core.dn_collider_hull_count(collider)):
        core.dn_collider_get_hull(collider, index, info)
        vertices = np.array(info.vertices[: 3 * info.vertex_count], np.float64)
        triangles = np.array(info.triangles[: 3 * info.triangle_count], np.uint32)
        hulls.append(Hull(vertices.reshape(-1, 3), triangles.reshape(-1, 3)))
    return hulls


@dataclass
class Job:
    command: str
    threads: int
    progress: Progress | None
    operands: list[bytes] = field(default_factory=list)
    flags: list[bytes] = field(default_factory=list)
    mesh: MeshArrays | None = None
    task: bytes | None = None
    scene: bytes | None = None
    _next_report: float = -inf
    _raised: BaseException | None = None

    def add(self, **options: Any) -> None:
        """Add a flag for each option that is not None."""
        for name, value in options.items():
            if value is not None:
                self.flags.append(b"--%s=%s" % (name.replace("_", "-").encode(), _word(value, name)))

    def repeat(self, **options: Sequence[Any]) -> None:
        for name, values in options.items():
            for value in values:
                self.add(**{name: value})

    def add_mesh(self, mesh: MeshLike, name: str | None, units: str | None, up: str | None) -> None:
        if isinstance(mesh, str | bytes | os.PathLike):
            if name is not None:
                raise InputError("a mesh file is named by its path; leave out the name")
            self.operands.append(encode(mesh, "mesh"))
        else:
            self.mesh = MeshArrays(mesh)
            self.operands.append(encode(name or "object", "name"))
        self.add(units=stated_units(mesh) if units is None else units, up=up)

    def add_task(self, task: PathLike | Mapping[str, Any] | None) -> None:
        if isinstance(task, Mapping):
            self.task, task = encode(to_json(task, "task"), "task"), "<task>"
        self.add(task=task)

    def _report_progress(self, stage: bytes, fraction: float, _: int | None) -> bool:
        if self.progress is None or monotonic() < self._next_report:
            return True
        try:
            answer = self.progress(decode(stage), fraction)
            self._next_report = monotonic() + PROGRESS_INTERVAL
            return answer is None or bool(answer)
        except BaseException as error:  # it cannot pass through C
            self._raised = error
            return False

    def _call(self, run: c.dn_run_def) -> Outcome:
        words = c_texts([self.command.encode(), *self.flags, b"--", *self.operands])
        mesh = pointer(self.mesh.definition) if self.mesh else None
        definition = c.dn_job_def(sizeof(c.dn_job_def), words, len(words), mesh, self.task, self.scene)
        callback = ProgressFunction(self._report_progress)
        if self.progress is not None:
            run.progress = cast(callback, c_void_p)
        job, info = c_void_p(), c.dn_job_info(sizeof(c.dn_job_info))
        try:
            call(tools.dn_job_run, definition, run, job)
            tools.dn_job_get_info(job, info)
            report, messages = json.loads(decode(info.report)), decode(info.messages).splitlines()
            return Outcome(info.passed, report, messages, _hulls(info.collider), info.task)
        finally:
            tools.dn_job_destroy(job)
            if self._raised:
                raise self._raised from None

    def run(self) -> Outcome:
        return stoppable(self._call, thread_count(self.threads))

    def run_and_warn(self) -> Outcome:
        outcome = self.run()
        for warning in outcome.report.get("warnings", ()):
            warnings.warn(warning, InputWarning, stacklevel=3)
        return outcome


@contextmanager
def folder_for(output: PathLike | None) -> Iterator[str]:
    if output is not None:
        yield os.fsdecode(encode(output, "output"))
        return
    with TemporaryDirectory(prefix="dunnage-") as folder:
        yield folder
