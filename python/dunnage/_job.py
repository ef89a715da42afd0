"""Makes one of the library's typed calls, with its def filled by name, so that Ctrl-C stops it."""

import functools
import inspect
import json
import os
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_bool, c_char_p, c_double, c_void_p, cast, sizeof, string_at
from dataclasses import dataclass, field
from itertools import count, takewhile
from math import inf
from numbers import Real
from time import monotonic
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _structs as c
from ._errors import InputError, InputWarning
from ._library import call, core, decode, tools
from ._meshes import MeshArrays, MeshLike, stated_units
from ._stoppable import stoppable
from ._values import Floats, PathLike, encode, thread_count, to_json

Progress = Callable[[str, float], bool | None]
Report = dict[str, Any]

ProgressFunction = CFUNCTYPE(c_bool, c_char_p, c_double, c_void_p)
PROGRESS_INTERVAL = 0.1  # s
KEYWORDS = {"from": "from_time", "to": "to_time"}  # the options that Python calls otherwise
OPTION_NAMES = {keyword: name for name, keyword in KEYWORDS.items()}

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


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
    files: dict[str, bytes]
    partners: tuple[list[Hull], ...]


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


def _files(job: c_void_p) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    info = c.dn_file_info(sizeof(c.dn_file_info))
    while tools.dn_job_get_file(job, len(files), info):
        files[decode(info.name)] = string_at(info.bytes, info.byte_count)
    return files


def takes(options: type) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Make a function's `**options` those of a TypedDict, for help() and for a mistyped keyword."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        for name, annotation in options.__annotations__.items():
            parameters.append(
                inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
            )
        signature = signature.replace(parameters=parameters)

        @functools.wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            for name in keywords.keys() - signature.parameters.keys():
                raise TypeError(f"{function.__name__}() got an unexpected keyword argument {name!r}")
            return function(*arguments, **keywords)

        checked.__signature__ = signature  # type: ignore[attr-defined]
        checked.__annotations__ = {one.name: one.annotation for one in parameters} | {
            "return": signature.return_annotation
        }
        return checked

    return decorate


@contextmanager
def options_of(command: str) -> Iterator[c_void_p]:
    options = c_void_p()
    try:
        call(tools.dn_options_create, command.encode(), options)
        yield options
    finally:
        tools.dn_options_destroy(options)


@dataclass
class Job:
    command: str
    threads: int = 0
    progress: Progress | None = None
    inputs: list[Any] = field(default_factory=list)  # the call's first arguments
    options: list[tuple[bytes, bytes]] = field(default_factory=list)
    output: c.dn_output_def | None = None
    _mesh: MeshArrays | None = None
    _next_report: float = -inf
    _raised: BaseException | None = None

    def add(self, **options: Any) -> None:
        """Set each option that is not None."""
        for name, value in options.items():
            if name == "primitives" and isinstance(value, bool | np.bool_):
                value = "on" if value else "off"
            if value is not None:
                self.options.append((OPTION_NAMES.get(name, name).encode(), _word(value, name)))

    def repeat(self, **options: Sequence[Any]) -> None:
        for name, values in options.items():
            for value in values:
                self.add(**{name: value})

    def add_mesh(self, mesh: MeshLike, name: str | None, options: Mapping[str, Any]) -> None:
        if isinstance(mesh, str | bytes | os.PathLike):
            if name is not None:
                raise InputError("a mesh file is named by its path; leave out the name")
            self.inputs += [encode(mesh, "mesh"), None]
        else:
            self._mesh = MeshArrays(mesh)
            self.inputs += [encode(name or "object", "name"), self._mesh.definition]
        self.add(units=stated_units(mesh) if options.get("units") is None else None)

    def add_task(self, task: PathLike | Mapping[str, Any] | None) -> None:
        if isinstance(task, Mapping):
            self.add(task_json=to_json(task, "task"))
        else:
            self.add(task=task)

    def write_to(self, folder: PathLike | None, force: bool | None) -> None:
        if force not in (None, True, False):
            raise InputError(f"force is {force!r:.80}; give True or False")
        if folder is not None:
            self.output = c.dn_output_def(sizeof(c.dn_output_def), encode(folder, "output"), bool(force))

    def keep_files(self) -> None:
        """Have the outcome hold the files, in place of a folder."""
        self.output = c.dn_output_def(sizeof(c.dn_output_def))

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

    def _call(self, function: Any, run: c.dn_run_def) -> Outcome:
        callback = ProgressFunction(self._report_progress)
        if self.progress is not None:
            run.progress = cast(callback, c_void_p)
        job, info = c_void_p(), c.dn_job_info(sizeof(c.dn_job_info))
        try:
            with options_of(self.command) as options:
                for name, value in self.options:
                    call(tools.dn_options_set, options, name, value)
                call(function, *self.inputs, tools.dn_options_def(options), self.output, run, job)
            tools.dn_job_get_info(job, info)
            report, messages = json.loads(decode(info.report)), decode(info.messages).splitlines()
            partners = takewhile(bool, (tools.dn_job_partner(job, index) for index in count()))
            return Outcome(
                info.passed,
                report,
                messages,
                _hulls(info.collider),
                info.task,
                _files(job),
                tuple(map(_hulls, partners)),
            )
        finally:
            tools.dn_job_destroy(job)
            if self._raised:
                raise self._raised from None

    def run(self, function: Any) -> Outcome:
        return stoppable(functools.partial(self._call, function), thread_count(self.threads))

    def run_and_warn(self, function: Any) -> Outcome:
        outcome = self.run(function)
        for warning in outcome.report.get("warnings", ()):
            warnings.warn(warning, InputWarning, stacklevel=4)
        return outcome
