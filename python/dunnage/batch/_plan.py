"""Finds the jobs of a batch, and names their folders."""

import hashlib
import itertools
import math
import os
import posixpath
import re
import subprocess
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .._command_line import flag_of, placeholders
from .._errors import InputError, LimitError
from .._input import decode_text
from .._limits import MAX_JSON_BYTES
from .._options import CollideOptions, RunOptions
from .._places import command_path
from ._grid import MAX_JOBS, Axes
from ._inputs import Inputs, is_mesh, parse_scene
from ._job import messages
from ._store import STATE, TABLES

# Each option that passes through, with what --help calls its value; None for a switch.
OPTIONS: dict[str, dict[str, str | None]] = {
    "meshes": placeholders(CollideOptions) | {"task": "FILE", "prompt": "TEXT", "images": "FILE"},
    "scenes": {option: value for option, value in placeholders(RunOptions).items() if option != "worlds"},
}
COMMANDS = {"meshes": "collide", "scenes": "run"}
SCENE_KEYS = {"duration", "bodies", "cartons", "grippers", "films"}
LONGEST_NAME = 200  # bytes; file systems allow 255


@dataclass(frozen=True)
class Job:
    name: str  # of its folder, from the output
    input: str  # from the batch's root
    changes: dict[str, str]


@dataclass
class Plan:
    kind: str
    root: Path
    flags: list[str]
    task: str | None
    images: list[str]
    jobs: list[Job] = field(default_factory=list)

    def gather(self, job: Job) -> tuple[list[str], dict[str, bytes]]:
        """Return the job's command line and the files that it reads."""
        inputs = Inputs(self.root)
        arguments = [COMMANDS[self.kind], *self.flags]
        if self.kind == "scenes":
            inputs.add_scene(job.input)
            for path, text in job.changes.items():
                arguments.append(f"--set={path}={inputs.add_change(job.input, path, text)}")
        else:
            inputs.add_mesh(job.input)
            own = [f"{stem}.task.json" for stem in (job.input, posixpath.splitext(job.input)[0])]
            task = next((name for name in own if os.path.lexists(self.root / name)), self.task)
            if task:
                inputs.add_task(task)
                arguments.append(f"--task={task}")
            for image in self.images:
                inputs.add(image)
                arguments.append(f"--image={image}")
        return [*arguments, "--", job.input], inputs.files


def read_json(path: Path) -> Any:
    try:
        is_readable = path.is_file() and path.stat().st_size <= MAX_JSON_BYTES
        return parse_scene(path.name, path.read_bytes()) if is_readable else None
    except (OSError, LimitError):
        return None


def is_generated(document: Any) -> bool:
    return isinstance(document, dict) and str(document.get("generator")).startswith("Dunnage")


def is_scene(document: Any) -> bool:
    return isinstance(document, dict) and bool(SCENE_KEYS & document.keys())


def is_broken_scene(path: Path) -> bool:
    """Whether a file that is not JSON has a scene's keys."""
    with suppress(OSError):
        if path.is_file() and path.stat().st_size <= MAX_JSON_BYTES:
            text = decode_text(path.read_bytes())
            return any(f'"{key}"' in text for key in SCENE_KEYS)
    return False


def walk(root: Path, output: Path) -> Iterator[str]:
    """Yield the files under `root`, less hidden ones and earlier output. Links to folders are followed."""

    def refuse(error: OSError) -> None:
        raise InputError(
            f"{error.filename}: cannot list the folder ({error.strerror}); check its permissions"
        )

    for folder, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        reports = [name for name in ("report.json", "summary.json") if name in files]
        if here != root and (STATE in folders or any(is_generated(read_json(here / n)) for n in reports)):
            folders.clear()
            continue
        closed = {output.resolve(), *(path.resolve() for path in (here, *here.parents))}
        folders[:] = [name for name in folders if name[0] != "." and (here / name).resolve() not in closed]
        yield from ((here / name).relative_to(root).as_posix() for name in files if name[0] != ".")


def choose_kind(root: Path, meshes: list[str], documents: dict[str, Any]) -> str:
    scenes = [name for name, document in documents.items() if is_scene(document)]
    if not scenes:
        for name, document in documents.items():
            if document is None and is_broken_scene(root / name):
                return "scenes"  # its row will say what is wrong, where a table of meshes would hide it
        return "meshes" if meshes or not documents else "scenes"
    loose = {(root / name).resolve(): name for name in meshes}
    for scene in scenes:
        inputs = Inputs(root)
        with suppress(OSError, RecursionError, LimitError):  # the job will report it
            inputs.add_scene(scene)
        for name in inputs.files:
            loose.pop((root / name).resolve(), None)
    if loose:
        raise InputError(
            f"{root} has both scenes ({scenes[0]}) and meshes that no scene names ({min(loose.values())}); "
            "add --only meshes or --only scenes"
        )
    return "scenes"


def find_inputs(source: Path, output: Path, kind: str | None) -> tuple[str, list[str]]:
    if not source.exists():
        raise InputError(f"{source}: no such file or folder; give a folder of meshes or scenes, or a scene")
    if not source.is_dir():
        return kind or ("meshes" if is_mesh(source.name) else "scenes"), [source.name]
    if source.resolve() == output.resolve():
        raise InputError(f"{output} is the input too; give another folder, such as {output / 'output'}")
    files = sorted(walk(source, output), key=lambda name: os.fsencode(name).split(b"/"))
    meshes = [name for name in files if is_mesh(posixpath.basename(name))]
    texts = [name for name in files if re.search(r"(?<![./]task)(?<!^task)\.json$", name, re.IGNORECASE)]
    documents = {} if kind == "meshes" else {name: read_json(source / name) for name in texts}
    kind = kind or choose_kind(source, meshes, documents)
    # JSON that is no scene stays in, to fail in the table: it may be a scene with a mistake.
    scenes = [name for name, found in documents.items() if is_scene(found) or not is_generated(found)]
    names = meshes if kind == "meshes" else scenes
    if not names:
        wanted = "meshes (OBJ, STL, PLY, glTF, GLB, DAE, FBX or 3MF)" if kind == "meshes" else "scenes (JSON)"
        raise InputError(f"{source} has no {wanted}; check the path")
    return kind, names


def folder_names(inputs: list[str]) -> list[str]:
    """Drop each extension unless that would give a name twice, even where case is ignored."""
    stems = [posixpath.splitext(name)[0] for name in inputs]
    folders = {parent.as_posix() for name in inputs for parent in Path(name).parents}
    uses = Counter(name.casefold() for name in [*stems, *inputs, *folders, *TABLES])
    return [stem if uses[stem.casefold()] == 1 else name for stem, name in zip(stems, inputs, strict=True)]


def point_name(base: str, values: list[str]) -> str:
    """Name a point by its values, so that it keeps its folder when the grid grows."""
    if not values:
        return base
    folder, stem = posixpath.split(base)
    exact = ",".join([stem, *values])
    plain = ",".join([stem, *(re.sub(r"[^\w.=+-]+", "_", value) for value in values)])
    encoded = os.fsencode(plain)
    if plain != exact or len(encoded) > LONGEST_NAME:
        digest = hashlib.sha256(os.fsencode(exact)).hexdigest()[:10]
        plain = f"{encoded[:LONGEST_NAME].decode(errors='ignore')}~{digest}"
    return posixpath.join(folder, plain)


def implied_kind(only: str | None, axes: Axes, options: Mapping[str, Any]) -> str | None:
    if only is not None and only not in OPTIONS:
        raise InputError(f'--only: "{only}" will not do; give meshes or scenes')
    reasons = {only: f"--only {only}"} if only else {}
    if axes:
        reasons.setdefault("scenes", "--set")
    for option in options:
        kinds = [kind for kind, known in OPTIONS.items() if option in known]
        if not kinds:
            known = ", ".join(name for names in OPTIONS.values() for name in names)
            raise InputError(f'a batch has no option "{option}"; it passes on {known}')
        reasons.setdefault(kinds[0], flag_of(option))
    if len(reasons) > 1:
        raise InputError(f"{reasons['meshes']} is for meshes and {reasons['scenes']} for scenes; keep one")
    return next(iter(reasons), None)


def check_flags(kind: str, flags: list[str]) -> None:
    """The command checks its flags before it prints its help, so a mistake is told once, at once."""
    result = subprocess.run([command_path(), COMMANDS[kind], *flags, "--help"], capture_output=True)
    if result.returncode != 0:
        raise InputError(messages(result.stderr))


def shared_file(flag: str, path: Any, root: Path) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{flag} is {path!r:.80}; a batch takes a path, so save it in a file")
    if not os.path.isfile(path):
        raise InputError(f"{flag} {path}: no such file; check the path")
    return os.path.relpath(os.path.realpath(path), os.path.realpath(root))


def make_plan(source: Path, output: Path, only: str | None, axes: Axes, options: Mapping[str, Any]) -> Plan:
    options = {option: value for option, value in options.items() if value is not None}
    kind, inputs = find_inputs(source, output, implied_kind(only, axes, options))
    count = len(inputs) * math.prod(map(len, axes.values()))
    if count > MAX_JOBS:
        raise LimitError(f"that makes {count} jobs, and the most is {MAX_JOBS}; split the batch")
    root = source if source.is_dir() else source.parent
    task, images = options.pop("task", None), options.pop("images", [])
    images = [images] if isinstance(images, str | os.PathLike) else images
    flags = [
        f"{flag_of(option)}={str(value).lower() if isinstance(value, bool) else value}"
        for option, value in sorted(options.items())
    ]
    check_flags(kind, flags)
    task = task and shared_file("--task", task, root)
    plan = Plan(kind, root, flags, task, [shared_file("--image", image, root) for image in images])
    for name, base in zip(inputs, folder_names(inputs), strict=True):
        for point in itertools.product(*axes.values()):
            changes = dict(zip(axes, point, strict=True))
            plan.jobs.append(Job(point_name(base, [f"{p}={v}" for p, v in changes.items()]), name, changes))
    return plan
