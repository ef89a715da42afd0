"""A conversion from start to end."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dunnage
from dunnage._values import PathLike

from ._document import read_document
from ._folder import REPORT, VERSION, check_folder, write_folder
from ._job import Job
from ._mjcf import Mjcf
from ._surface import UP_AXES
from ._urdf import Urdf

REFUSED_OPTIONS = {
    "units": "the model's own scales give the size of its meshes",
    "mass": "the copy keeps the model's masses",
}
PASSED_OPTIONS = inspect.signature(dunnage.collide).parameters.keys() - {"mesh", "name", *REFUSED_OPTIONS}


@dataclass(frozen=True)
class Conversion:
    model: Path  # the copy
    report: dict[str, Any]  # as in conversion.json

    @property
    def passed(self) -> bool:
        return bool(self.report["passed"])


def _as_list(values: Any) -> list[Any]:
    return [values] if isinstance(values, str | os.PathLike) else list(values or ())


def convert(
    model: PathLike,
    output: PathLike,
    *,
    only: str | Sequence[str] = (),
    skip: str | Sequence[str] = (),
    task_for: Mapping[str, PathLike | Mapping[str, Any]] | None = None,
    packages: Mapping[str, PathLike] | None = None,
    up: str | None = None,
    density: float | None = None,
    force: bool = False,
    on_mesh: Callable[[dict[str, Any]], None] | None = None,
    **options: Any,
) -> Conversion:
    """Write a copy of `model` into the folder `output`, with verified hulls for its colliding meshes.

    `only`, `skip` and the keys of `task_for` are patterns for the name of a body, link, geom, mesh or mesh
    file. `packages`, `up` and `density` are for URDF. `on_mesh` gets each mesh's entry in the report as it
    is finished. Other options are those of `dunnage.collide`.
    """
    for name in REFUSED_OPTIONS.keys() & options.keys():
        raise dunnage.InputError(f"{name} does not apply: {REFUSED_OPTIONS[name]}; leave it out")
    for name in sorted(options.keys() - PASSED_OPTIONS):
        raise dunnage.InputError(f"{name} is not an option; see those of convert and of dunnage.collide")
    if options.get("primitives") in (True, "on"):
        raise dunnage.InputError("convert writes hulls only; leave out primitives")
    if up not in (None, *UP_AXES):
        raise dunnage.InputError(f"up is {up!r}; give x, y, z or auto")
    if not os.fspath(output):
        raise dunnage.InputError("the output folder has no name; give one")
    folder, document = Path(output), read_document(Path(model))
    root = document.root
    if root.tag not in ("mujoco", "robot"):
        raise root.error("not a whole model; give a file that starts with <mujoco> or <robot>")
    if root.tag == "mujoco" and (up or density is not None):
        raise root.error("up and density are for URDF, as MJCF settles both; leave them out")

    job = Job(options, _as_list(only), _as_list(skip), task_for or {}, on_mesh)
    name = job.add_document(document)
    check_folder(folder, [name, REPORT], job.inputs, force)  # before the long work
    if root.tag == "mujoco":
        Mjcf(job, document).convert()
    else:
        folders = {package: Path(path) for package, path in (packages or {}).items()}
        Urdf(job, document, folders, up, density).convert()
    for pattern in job.unmatched_patterns():
        raise dunnage.InputError(
            f'{model}: "{pattern}" matches no colliding mesh; name a body, a link, a geom, a mesh or its file'
        )
    if not job.meshes:
        job.warn(root, "no collider was replaced; only meshes that collide are")

    assets = job.assets.place()
    files = {**assets, **job.files, **{name: copy.to_bytes() for name, copy in job.documents.items()}}
    report = {
        "version": VERSION,
        "generator": f"Dunnage {dunnage.__version__}",
        "passed": all(mesh["passed"] for mesh in job.meshes),
        "model": name,
        "meshes": job.meshes,
        "warnings": job.warnings,
    }
    write_folder(folder, files, report, job.inputs | set(assets.values()), force)
    return Conversion(folder / name, report)
