"""The output folder. A job's folder appears or changes whole, with a record of what made it."""

import fcntl
import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import InputError, require_known
from .._stage import replacing, settle

STATE = ".dunnage-batch"
RECORD = ".dunnage-job.json"
TABLES = ("results.csv", "results.json")
VERSION = 1


class ForeignFileError(Exception):
    """Writing a job's folder would cost a file that the batch did not write."""


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_digest(path: Path) -> str | None:
    return digest(path.read_bytes()) if path.is_file() and not path.is_symlink() else None


def read_record(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    if not isinstance(record, dict):
        return {}
    require_known(record.get("version"), VERSION, path)
    return record if record.get("version") == VERSION else {}


def encode(**record: Any) -> bytes:
    return json.dumps({"version": VERSION, **record}, indent=1).encode()


def entries(folder: Path) -> list[str]:
    """Everything under a job's folder but plain folders and its record."""
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted({path.relative_to(folder).as_posix() for path in paths} - {RECORD})


def write_all(folder: Path, files: dict[str, bytes]) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.state = folder / STATE
        self.staged = self.state / "new"

    def write(self, path: Path, data: bytes) -> None:
        (self.state / "partial").write_bytes(data)
        os.replace(self.state / "partial", path)

    def finished(self, name: str, fingerprint: str) -> dict[str, Any] | None:
        """Return the results of an earlier run of the same job, if all of its files are there."""
        record = read_record(self.folder / name / RECORD)
        is_same = record.get("fingerprint") == fingerprint
        if is_same and all((self.folder / name / file).is_file() for file in record["files"]):
            return dict(record["results"])
        return None

    def check_place(self, name: str) -> None:
        target = self.folder / name
        if not os.path.lexists(target):
            return
        is_folder = target.is_dir() and not target.is_symlink()
        if is_folder:
            settle(target)
        if not is_folder or (any(target.iterdir()) and not read_record(target / RECORD)):
            raise ForeignFileError(f"{name} is in the output, and a batch did not write it; move it away")

    def install(self, name: str, fingerprint: str, files: dict[str, bytes], results: dict[str, Any]) -> None:
        target = self.folder / name
        self.check_place(name)
        owned = read_record(target / RECORD).get("files", {})
        needed = {part.as_posix() for file in files for part in (Path(file), *Path(file).parents)}
        present = entries(target)
        unedited = {
            entry for entry in present if entry in owned and file_digest(target / entry) == owned[entry]
        }
        for entry in present:
            is_in_the_way = entry in needed or any(p.as_posix() in files for p in Path(entry).parents)
            if is_in_the_way and entry not in unedited:
                raise ForeignFileError(
                    f"{name}/{entry} was edited or added, and would be replaced; rename it"
                )
        digests = {file: digest(data) for file, data in files.items()}
        record = encode(name=name, fingerprint=fingerprint, files=digests, results=results)
        contents = {**files, RECORD: record}
        if (target / RECORD).exists():
            with replacing(target, unedited) as stage:
                write_all(stage, contents)
        else:
            try:
                write_all(self.staged, contents)
                target.parent.mkdir(parents=True, exist_ok=True)
                self.staged.rename(target)
            finally:
                shutil.rmtree(self.staged, ignore_errors=True)
        self.failure_path(name).unlink(missing_ok=True)

    def failure_path(self, name: str) -> Path:
        return self.state / f"failed-{digest(os.fsencode(name))[:32]}.json"

    def failure(self, name: str, fingerprint: str, time_limit: float) -> str | None:
        """Return the message of a crash or a time-out that running again would only repeat."""
        record = read_record(self.failure_path(name))
        if record.get("fingerprint") != fingerprint:
            return None
        has_more_time = record["waited"] is not None and not 0 < time_limit <= record["waited"]
        return None if has_more_time else str(record["message"])

    def note_failure(self, name: str, fingerprint: str, message: str, waited: float | None) -> None:
        self.write(self.failure_path(name), encode(fingerprint=fingerprint, message=message, waited=waited))

    def write_tables(self, tables: dict[str, bytes]) -> None:
        known = read_record(self.state / "tables.json").get("digests", [])
        present = [file_digest(self.folder / name) for name in tables]
        for name, found in zip(tables, present, strict=True):
            if os.path.lexists(self.folder / name) and (found is None or found not in known):
                raise InputError(f"{self.folder / name} was edited, or a batch did not write it; rename it")
        self.write(self.state / "tables.json", encode(digests=[*present, *map(digest, tables.values())]))
        with replacing(self.folder, ()) as stage:
            write_all(stage, tables)


@contextmanager
def open_store(folder: Path, on_wait: Callable[[], None]) -> Iterator[Store]:
    """Runs take turns. The system releases the lock however a run ends."""
    store = Store(folder)
    store.state.mkdir(parents=True, exist_ok=True)
    with open(store.state / "lock", "ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(store.staged, ignore_errors=True)
        settle(folder)
        yield store
