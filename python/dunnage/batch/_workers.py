"""What a batch needs of its workers, and the workers of this machine."""

import os
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol

from ._job import Outcome, Request, execute


class Workers(Protocol):
    def room(self) -> int:
        """How many jobs may be out at once. Only their inputs are held in memory."""

    def submit(self, request: Request) -> "Future[Outcome]": ...

    def collect(self, future: "Future[Outcome]") -> Outcome: ...

    def close(self) -> None:
        """End the jobs that are still out."""


def processor_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class LocalWorkers:
    def __init__(self, threads: int, job_count: int) -> None:
        threads = threads or processor_count()
        self.count = min(threads, job_count)
        self.threads_each = threads // self.count
        self.stop = threading.Event()
        self.pool = ThreadPoolExecutor(self.count)

    def room(self) -> int:
        return self.count

    def submit(self, request: Request) -> "Future[Outcome]":
        request["threads"] = self.threads_each
        return self.pool.submit(execute, request, self.stop)

    def collect(self, future: "Future[Outcome]") -> Outcome:
        return future.result()

    def close(self) -> None:
        self.stop.set()
        self.pool.shutdown(cancel_futures=True)
