"""One conversion: which meshes it takes, their hulls, and the files that it will write."""

import fnmatch
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

import dunnage
from dunnage._colliders import collide_job
from dunnage._job import Outcome
from dunnage._library import tools
from dunnage._values import Floats

from ._assets import Assets
from ._document import Document, Node
from ._folder import REPORT
from ._surface import Surface

REPORTED = (
    "passed",
    "hulls",
    "tolerance",
    "inward",
    "excess",
    "missing",
    "interactions",
    "notes",
    "warnings",
)


def unused_name(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number += 1
        name = f"{wanted}_{number}"
    taken.add(name)
    return name


@dataclass
class Source:
    """A mesh as a model uses it: a vertex v stands at scale * (turn @ (v - origin))."""

    node: Node
    names: list[str]  # that a pattern may match
    mesh: Path | tuple[str, str]  # a file, or MJCF's inline vertices and faces
    scale: Floats
    origin: Floats = field(default_factory=lambda: np.zeros(3))
    turn: Floats = field(default_factory=lambda: np.eye(3))
    up: str = "z"

    @property
    def stem(self) -> str:
        return self.mesh.stem if isinstance(self.mesh, Path) else self.node.get("name", "mesh")

    def read(self) -> Surface:
        """Return it scaled but not mirrored, so that a left and a right hand share their hulls."""
        if not self.scale.all():
            raise self.node.error("a scale is 0, which leaves no solid; correct it")
        if isinstance(self.mesh, Path):
            try:
                surface = Surface.read(self.mesh, self.up)
            except dunnage.InputError as error:
                raise self.node.error(f"{error} (--skip leaves a mesh as it is)") from None
        else:
            vertices, faces = map(self.node.numbers, ("vertex", "face"), self.mesh)
            if len(vertices) % 3 or len(faces) % 3 or not np.isin(faces, range(len(vertices) // 3)).all():
                raise self.node.error("vertex and face are not whole triangles; give three indices a face")
            surface = Surface(vertices.reshape(-1, 3), faces.astype(np.int64).reshape(-1, 3))
        return surface.moved(self.turn, -self.turn @ self.origin).moved(np.diag(np.abs(self.scale)))

    def collide(self, parts: Mapping[str, Any], with_page: bool, **options: Any) -> Outcome:
        """The frame is stated so that a task file's own cannot apply a second time."""
        try:
            job = collide_job(parts, name=self.stem, units="m", up="z", **{**options, "primitives": False})
            if with_page:
                job.keep_files()
            return job.run_and_warn(tools.dn_task_collide)
        except dunnage.InputError as error:
            raise type(error)(f"{self.node.place}: {error}") from None


def _file_stem(source: Source) -> str:
    return re.sub(r"[^a-z0-9_]", "_", source.stem.lower())[:100]


@dataclass
class Job:
    options: Mapping[str, Any]  # of dunnage.collide
    only: Sequence[str]
    skip: Sequence[str]
    task_for: Mapping[str, Any]
    progress: Callable[[dict[str, Any]], None] | None

    def __post_init__(self) -> None:
        self.assets = Assets()
        self.inputs: set[Path] = set()
        self.documents: dict[str, Document] = {}
        self.files: dict[str, bytes | Path] = {}
        self.meshes: list[dict[str, Any]] = []
        self.warnings: list[str] = []
        self._matched: set[str] = set()
        self._hulls: dict[object, tuple[list[Surface], dict[str, Any]]] = {}
        self._hull_files: dict[object, list[str]] = {}
        self._stems: set[str] = set()
        self._page_stems: set[str] = set()

    def warn(self, node: Node, message: str) -> None:
        self.warnings.append(f"{node.place}: {message}")

    def add_document(self, document: Document) -> str:
        """Return the name of its copy."""
        file = document.root.file
        self.inputs.add(file)
        taken = {Path(name).stem for name in self.documents}
        name = unused_name(file.stem, taken) + file.suffix
        if name in (REPORT, "assets", "hulls", "reports"):
            raise dunnage.InputError(f"{file}: the copy needs this name for itself; rename the file")
        self.documents[name] = document
        return name

    def _matching(self, patterns: Iterable[str], names: list[str]) -> list[str]:
        found = [
            pattern
            for pattern in patterns
            if any(name == pattern or fnmatch.fnmatchcase(name, pattern) for name in names if name)
        ]
        self._matched.update(found)
        return found

    def selects(self, names: list[str]) -> bool:
        wanted, skipped = self._matching(self.only, names), self._matching(self.skip, names)
        return bool(wanted or not self.only) and not skipped

    def unmatched_patterns(self) -> list[str]:
        return [
            pattern for pattern in (*self.only, *self.skip, *self.task_for) if pattern not in self._matched
        ]

    def hull_files(self, source: Source) -> list[str]:
        """Return the files of a mesh's hulls, which are in metres and need no scale."""
        patterns = self._matching(self.task_for, source.names)[:1]
        mesh = source.mesh.resolve() if isinstance(source.mesh, Path) else source.mesh
        key = (mesh, source.up, *np.abs(source.scale), *source.origin, *source.turn.flat, *patterns)
        if key not in self._hulls:
            self._hulls[key] = self._decompose(
                source, {"task": self.task_for[patterns[0]]} if patterns else {}
            )
        hulls, entry = self._hulls[key]
        entry["uses"] += 1
        mirror = np.sign(source.scale)
        if (key, *mirror) not in self._hull_files:
            # MuJoCo names a URDF's meshes for their files, and some file systems ignore case.
            stem = unused_name(_file_stem(source), self._stems)
            names = [f"hulls/{stem}_hull_{number:03}.obj" for number in range(len(hulls))]
            for name, hull in zip(names, hulls, strict=True):
                self.files[name] = hull.moved(np.diag(mirror)).to_obj()
            self._hull_files[(key, *mirror)] = names
            entry["files"] += names
        return self._hull_files[(key, *mirror)]

    def _decompose(self, source: Source, task: Mapping[str, Any]) -> tuple[list[Surface], dict[str, Any]]:
        if isinstance(source.mesh, Path):
            self.inputs.add(source.mesh)
        result = source.collide(source.read().parts(), True, **{**self.options, **task})
        page = f"reports/{unused_name(_file_stem(source), self._page_stems)}.html"
        self.files[page] = result.files["report.html"]
        entry = {
            "name": source.stem,
            "path": os.fspath(source.mesh) if isinstance(source.mesh, Path) else None,
            "scale": np.abs(source.scale).tolist(),
            "uses": 0,
            **{key: result.report.get(key, []) for key in REPORTED},
            "files": [],
            "page": page,
        }
        self.meshes.append(entry)
        if self.progress:
            self.progress(entry)
        return [Surface(hull.vertices, hull.triangles) for hull in result.hulls], entry

    def weigh(self, placed: list[tuple[Source, Floats, Floats]], density: float) -> dict[str, Any]:
        """Return the mass, centre and inertia of the union of meshes, each turned and then shifted."""
        surfaces = [
            source.read().moved(turn * np.sign(source.scale), shift) for source, turn, shift in placed
        ]
        parts = {str(number): (part.vertices, part.triangles) for number, part in enumerate(surfaces)}
        return placed[0][0].collide(parts, False, density=density, max_hulls=1, effort=0).report
