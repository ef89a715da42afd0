"""Runs a batch: skips what is finished, hands out the rest, and keeps the table."""

import json
import os
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import FileError, InputError, LimitError
from .._folder import digest
from ._grid import read_axes
from ._job import Outcome, Request, version
from ._plan import Job, Plan, make_plan
from ._ray import RayWorkers, check_cluster
from ._store import ForeignFileError, Store, open_store
from ._table import Row, make_row, read_results, readable, table_files
from ._workers import LocalWorkers, Workers

TIME_LIMIT = 3600.0  # s
MAX_THREADS = 4096
SIGNAL_INTERVAL = 0.2  # s; a Ctrl-C that lands just before a wait, or on another thread, does not end it

Progress = Callable[[int, int, Row], None]


@dataclass(frozen=True)
class Result:
    kind: str  # "meshes" or "scenes"
    rows: list[Row]  # as in results.json
    reused: int  # how many rows an earlier run had finished

    @property
    def passed(self) -> bool:
        return all(row["status"] == "ok" for row in self.rows)


def fingerprint_of(request: Request) -> str:
    files = {name: digest(data) for name, data in request["files"].items()}
    return digest(json.dumps([version(), request["arguments"], files], sort_keys=True).encode())


class Driver:
    def __init__(self, plan: Plan, store: Store, time_limit: float, progress: Progress | None) -> None:
        self.plan, self.store, self.time_limit, self.progress = plan, store, time_limit, progress
        self.rows = {job.name: make_row(plan.kind, job, {"status": "pending"}) for job in plan.jobs}
        self.finished = 0
        self.reused = 0

    def write_table(self) -> None:
        self.store.write_tables(table_files(self.plan.kind, list(self.rows.values())))

    def finish(self, job: Job, results: Row) -> None:
        self.rows[job.name] = make_row(self.plan.kind, job, results)
        self.finished += 1
        if self.progress:
            self.progress(self.finished, len(self.rows), self.rows[job.name])

    def fail(self, job: Job, message: str) -> None:
        self.finish(job, {"status": "error", "message": readable(message)})

    def prepare(self, job: Job) -> Request | None:
        try:
            self.store.check_place(job.name)
            arguments, files = self.plan.gather(job)
        except ForeignFileError as error:
            self.fail(job, str(error))
        except OSError as error:
            self.fail(job, f"{error.filename}: cannot read it ({error.strerror}); check the file")
        except LimitError as error:
            self.fail(job, str(error))
        except RecursionError:
            self.fail(job, f"{job.input}: its JSON is nested too deeply; is it the right file?")
        else:
            return {"arguments": arguments, "files": files, "threads": 1, "time_limit": self.time_limit}
        return None

    def has_room(self, job: Job) -> bool:
        try:
            self.store.check_files(job.name)
        except ForeignFileError as error:
            self.fail(job, str(error))
            return False
        return True

    def needs_running(self, job: Job, retry: bool) -> bool:
        request = self.prepare(job)
        if request is None:
            return False
        fingerprint = fingerprint_of(request)
        if results := self.store.finished(job.name, fingerprint):
            self.finish(job, results)
        elif not retry and (message := self.store.failure(job.name, fingerprint, self.time_limit)):
            self.fail(job, message)
        else:
            return self.has_room(job)
        self.reused += 1
        return False

    def accept(self, job: Job, fingerprint: str, outcome: Outcome) -> None:
        if outcome["end"] in ("crashed", "timed out"):
            waited = self.time_limit if outcome["end"] == "timed out" else None
            self.store.note_failure(job.name, fingerprint, outcome["message"], waited)
        if outcome["end"] != "done":
            return self.fail(job, outcome["message"])
        results = read_results(self.plan.kind, outcome)
        try:
            self.store.install(job.name, fingerprint, outcome["files"], results)
        except ForeignFileError as error:
            return self.fail(job, str(error))
        except (NotADirectoryError, FileExistsError):
            return self.fail(job, f"{job.name}: a file in the output is in this folder's way; move it away")
        return self.finish(job, results)

    def work(self, jobs: list[Job], workers: Workers) -> None:
        waiting = jobs[::-1]
        running: dict[Future[Outcome], tuple[Job, str]] = {}
        while waiting or running:
            room = workers.room() if waiting else 0
            while waiting and len(running) < room:
                job = waiting.pop()
                # Read again, so that the fingerprint is of the bytes sent even if a file has just changed.
                if request := self.prepare(job):
                    running[workers.submit(request)] = job, fingerprint_of(request)
            for future in wait(running, SIGNAL_INTERVAL, FIRST_COMPLETED).done:
                self.accept(*running.pop(future), workers.collect(future))


def run(
    input: str | os.PathLike[str],
    output: str | os.PathLike[str],
    *,
    set: Mapping[str, Any] | None = None,
    only: str | None = None,
    ray: str | None = None,
    threads: int = 0,
    time_limit: float = TIME_LIMIT,
    retry: bool = False,
    force: bool = False,
    progress: Progress | None = None,
    on_wait: Callable[[], None] | None = None,
    **options: Any,
) -> Result:
    """Do what `dunnage batch` does. A job that fails is a row; only a batch that cannot run raises.

    `set` maps a scene's paths to lists of values, and `options` are those of `collide` or `run`, as in
    `max_hulls=8`. `progress(finished, total, row)` is called as each job ends, and `on_wait()` if another
    run has the output folder.

    In `set`, text is read as the flag reads it and any other sequence lists the values, so one vector is [[0,
    0, 1]]. The result has `kind`, `rows`, `passed` and `reused`, the number of rows that an earlier run had
    finished.
    """
    if not 0 <= threads <= MAX_THREADS:
        raise InputError(f"--threads: {threads} will not do; give a number from 0 to {MAX_THREADS}")
    if not time_limit >= 0:
        raise InputError(f"--time-limit: {time_limit:g} will not do; give seconds, or 0 for no limit")
    if not os.fspath(input) or not os.fspath(output):
        raise InputError("the input or the output is an empty path; write . for this folder")
    plan = make_plan(Path(input), Path(output), only, read_axes(set or {}), options)
    if ray is not None:
        check_cluster(ray)
    try:
        with open_store(Path(output), force, on_wait or (lambda: None)) as store:
            driver = Driver(plan, store, time_limit, progress)
            jobs = [job for job in plan.jobs if driver.needs_running(job, retry)]
            driver.write_table()
            if jobs:
                workers = LocalWorkers(threads, len(jobs)) if ray is None else RayWorkers(ray, threads)
                try:
                    with closing(workers):
                        driver.work(jobs, workers)
                finally:
                    driver.write_table()
    except FileError:
        raise
    except OSError as error:
        raise FileError(
            f"{error.filename or output}: cannot write it ({error.strerror}); "
            "check the path, its permissions and the free space, and run again to resume"
        ) from error
    return Result(plan.kind, list(driver.rows.values()), driver.reused)
