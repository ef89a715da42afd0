"""A folder of files that replaces an earlier conversion whole or not at all, and nothing else."""

import contextlib
import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from .._errors import FileError, InputError, require_known
from .._stage import replacing, settle

REPORT = "conversion.json"
VERSION = 1


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def _is_plain_file(folder: Path, name: str) -> bool:
    """Whether it is a file inside the folder, reached through no link."""
    path = folder.resolve() / name
    return not PurePosixPath(name).is_absolute() and path.is_file() and path.resolve() == path


def _our_files(folder: Path) -> set[str]:
    """The files that the folder's report lists and that nobody has edited since."""
    if not _is_plain_file(folder, REPORT):
        return set()
    try:
        report = json.loads((folder / REPORT).read_bytes())
        if not report["generator"].startswith("Dunnage"):
            return set()
        require_known(report.get("version"), VERSION, folder / REPORT)
        return {REPORT} | {
            name
            for name, digest in report["files"].items()
            if _is_plain_file(folder, name) and _digest(folder / name) == digest
        }
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError):
        return set()


def _replaceable_files(folder: Path, names: list[str], inputs: set[Path]) -> set[str]:
    """Return what an earlier run left and this one may replace. Fail if anything else has one of `names`."""
    kept = {path.resolve() for path in inputs}
    ours = {name for name in _our_files(folder) if (folder / name).resolve() not in kept}
    for name in names:
        if (folder / name).resolve() in kept:
            raise FileError(f"{folder / name}: this would replace an input; choose another output folder")
        parents = [folder / parent for parent in Path(name).parents[:-1]]
        obstacles = [path for path in parents if path.is_symlink() or (path.exists() and not path.is_dir())]
        if name not in ours and os.path.lexists(folder / name):
            obstacles.append(folder / name)
        if obstacles:
            raise FileError(
                f"{obstacles[0]}: in the way, and not as Dunnage wrote it; "
                "move it, or choose another output folder"
            )
    return ours


def _make_parents(path: Path, made: list[Path]) -> None:
    for parent in reversed(path.parents):
        if not parent.is_dir():
            parent.mkdir(exist_ok=True)
            made.append(parent)


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        with contextlib.suppress(OSError):
            folder.rmdir()


@contextlib.contextmanager
def _held(folder: Path) -> Iterator[None]:
    """Make the folder, wait for other runs, and settle what a killed one left."""
    made: list[Path] = []
    try:
        with contextlib.ExitStack() as stack:
            stack.callback(lambda: _remove_if_empty(made[::-1]))
            _make_parents(folder / REPORT, made)
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX)
            settle(folder)
            yield
    except FileError:
        raise
    except OSError as error:
        raise FileError(f"{error.filename or folder}: {error.strerror}; nothing was written") from None


def check_folder(folder: Path, names: list[str], inputs: set[Path]) -> None:
    """Fail early if the files could not be written."""
    if os.path.lexists(folder) and not folder.is_dir():
        raise FileError(f"{folder}: not a folder; choose another output folder")
    if folder.is_dir():
        with _held(folder):
            _replaceable_files(folder, names, inputs)


def _stage(stage: Path, files: Mapping[str, bytes | Path], report: dict[str, Any]) -> None:
    for name, content in files.items():
        (stage / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            shutil.copyfile(content, stage / name)
        else:
            (stage / name).write_bytes(content)
    report["files"] = {name: _digest(stage / name) for name in sorted(files)}
    (stage / REPORT).write_text(json.dumps(report, indent=2) + "\n")


def write_folder(
    folder: Path, files: Mapping[str, bytes | Path], report: dict[str, Any], inputs: set[Path]
) -> None:
    """Write bytes and copy paths. The report gains their digests, by which the next run knows them."""
    with _held(folder), replacing(folder, _replaceable_files(folder, [*files, REPORT], inputs)) as stage:
        _stage(stage, files, report)
