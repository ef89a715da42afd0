"""The folder of a conversion, and its report."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import FileError, InputError, require_known
from .._folder import Folder, digest, is_unedited, sealed_generator, unedited_files

REPORT = "conversion.json"
VERSION = 1


def _reported_files(folder: Path) -> list[str]:
    """The files that the folder's report lists and that nobody has edited since."""
    try:
        report = json.loads((folder / REPORT).read_bytes()) if (folder / REPORT).is_file() else {}
        if not report["generator"].startswith("Dunnage"):
            return []
        require_known(report.get("version"), VERSION, folder / REPORT)
        return [REPORT] * is_unedited(report) + unedited_files(folder, report["files"])
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return []


@contextmanager
def _opened(folder: Path, inputs: set[Path], force: bool) -> Iterator[Folder]:
    if os.path.lexists(folder) and not folder.is_dir():
        raise FileError(f"{folder}: not a folder; choose another output folder")
    unedited = _reported_files(folder)
    try:
        yield Folder(folder, "convert", force, inputs, unedited)
    except InputError as error:
        raise FileError(str(error)) from None


def check_folder(folder: Path, names: list[str], inputs: set[Path], force: bool) -> None:
    """Fail early if the files could not be written."""
    with _opened(folder, inputs, force) as output:
        output.check(names)


def write_folder(
    folder: Path,
    files: Mapping[str, bytes | Path],
    report: dict[str, Any],
    inputs: set[Path],
    force: bool,
) -> None:
    """Write bytes and copy paths. The report gains their digests."""
    try:
        contents = {name: own.read_bytes() if isinstance(own, Path) else own for name, own in files.items()}
    except OSError as error:
        raise FileError(f"{error.filename}: {error.strerror}; nothing was written") from None
    report["files"] = {name: digest(contents[name]) for name in sorted(contents)}
    report["generator"] = sealed_generator(report)
    with _opened(folder, inputs, force) as output:
        output.write({**contents, REPORT: (json.dumps(report, indent=2) + "\n").encode()})
