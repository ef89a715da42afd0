"""The output folder. A job's folder appears or changes whole, with a record of what made it."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._errors import InputError, require_known
from .._folder import Folder, digest, file_digests, unedited_files

COMMAND = "batch"
STATE = ".dunnage-batch"
RECORD = ".dunnage-job.json"
TABLES = ("results.csv", "results.json")
VERSION = 1


class ForeignFileError(Exception):
    """Writing a job's folder would cost a file that the batch did not write."""


@contextmanager
def as_foreign_file() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise ForeignFileError(str(error)) from None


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


class Store:
    def __init__(self, folder: Path, force: bool) -> None:
        self.folder, self.force = folder, force
        self.state = folder / STATE
        self.staged = self.state / "new"

    def write(self, path: Path, data: bytes) -> None:
        (self.state / "partial").write_bytes(data)
        os.replace(self.state / "partial", path)

    def finished(self, name: str, fingerprint: str) -> dict[str, Any] | None:
        """Return the results of an earlier run of the same job, if all of its files are there."""
        target = self.folder / name
        record = read_record(target / RECORD)
        if record.get("fingerprint") != fingerprint:
            return None
        files = record["files"]
        whole = unedited_files(target, files) if self.force else [f for f in files if (target / f).is_file()]
        return dict(record["results"]) if len(whole) == len(files) else None

    def check_place(self, name: str) -> None:
        target = self.folder / name
        if not os.path.lexists(target):
            return
        if not target.is_dir() or target.is_symlink():
            raise ForeignFileError(f"{name} is in the output, and a batch did not write it; move it away")
        with as_foreign_file():
            Folder(target, COMMAND, keeps_earlier=True).check([])
        if not self.force and any(target.iterdir()) and not read_record(target / RECORD):
            raise ForeignFileError(
                f"{name} is in the output, and a batch did not write it; move it away, or give --force"
            )

    def job_folder(self, name: str) -> Folder:
        target = self.folder / name
        record = read_record(target / RECORD)
        unedited = [RECORD, *unedited_files(target, record.get("files", {}))] if record else []
        return Folder(target, COMMAND, self.force, unedited=unedited)

    def check_files(self, name: str) -> None:
        """Fail before a job runs, if it would cost a file that was edited."""
        if files := read_record(self.folder / name / RECORD).get("files"):
            with as_foreign_file():
                self.job_folder(name).check(files)

    def install(self, name: str, fingerprint: str, files: dict[str, bytes], results: dict[str, Any]) -> None:
        target = self.folder / name
        self.check_place(name)
        digests = {file: digest(data) for file, data in files.items()}
        contents = {
            **files,
            RECORD: encode(name=name, fingerprint=fingerprint, files=digests, results=results),
        }
        if target.exists():
            with as_foreign_file():
                self.job_folder(name).write(contents)
        else:
            try:
                Folder(self.staged, COMMAND).write(contents)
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
        known = read_record(self.state / "tables.json").get("digests", [])  # as 0.1.0 kept them
        unedited = [name for name in tables if file_digests(self.folder / name).intersection(known)]
        Folder(self.folder, COMMAND, self.force, unedited=unedited, keeps_earlier=True).write(tables)


@contextmanager
def open_store(folder: Path, force: bool, on_wait: Callable[[], None]) -> Iterator[Store]:
    """Runs take turns. The system releases the lock however a run ends."""
    store = Store(folder, force)
    store.state.mkdir(parents=True, exist_ok=True)
    with open(store.state / "lock", "ab") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            on_wait()
            fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(store.staged, ignore_errors=True)
        yield store
