"""Workers on a Ray cluster that is already running. Inputs and outputs travel as Ray's objects."""

import importlib
import importlib.util
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from .._errors import Error, InputError
from ._job import Outcome, Request, version, without_output

CONNECT_SECONDS = 5
RETRIES = 3  # of a job whose worker or node dies
CLUSTER_LOST = "the Ray cluster has stopped answering; start it again, and run the same command to resume"
HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + bytes([0, 0, 0, 4, 0, 0, 0, 0, 0])
HTTP2_SETTINGS = b"\x04"  # the type of a server's first frame, in its fourth byte

# Unless the user has set them.
SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Otherwise Ray finds its own address with a socket toward 8.8.8.8. A driver takes its node's anyway.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_NUM_REDIS_GET_RETRIES": "3",
}


@contextmanager
def quiet_settings() -> Iterator[None]:
    added = {name: value for name, value in SETTINGS.items() if name not in os.environ}
    on_terminate = signal.getsignal(signal.SIGTERM)
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
        if on_terminate is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray installs its own


def check_cluster(address: str) -> None:
    """Fail at once where Ray would try for minutes."""
    if importlib.util.find_spec("ray") is None:
        raise InputError("--ray needs the ray package; install it with: pip install 'dunnage[ray]'")
    if address == "auto":
        return
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port or parts.scheme not in ("", "ray"):
        raise InputError(f'--ray: "{address}" will not do; give HOST:PORT, ray://HOST:PORT or auto')
    try:
        with socket.create_connection((host, port), CONNECT_SECONDS) as connection:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            connection.sendall(HTTP2_GREETING)
            with connection.makefile("rb") as reply:
                if reply.read(4)[3:] != HTTP2_SETTINGS:
                    raise OSError("something else listens there")
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"no Ray cluster answers at {address} ({getattr(error, 'strerror', None) or error}); "
            'give the address that "ray start --head" printed, or leave out --ray'
        ) from None


def make_task(wanted: str) -> Callable[[Request], Outcome | str]:
    """A closure travels by value, so it runs even on a node that lacks Dunnage, and can say so."""

    def dunnage_job(request: Any) -> Any:
        try:
            job = importlib.import_module("dunnage.batch._job")
            found = job.version()
        except Exception as error:
            return f"cannot load Dunnage ({error})"
        return job.execute(request) if found == wanted else f"has Dunnage {found}"

    return dunnage_job


class RayWorkers:
    def __init__(self, address: str, most_jobs: int) -> None:
        self.most_jobs = most_jobs
        self.references: dict[Future[Outcome], Any] = {}
        with quiet_settings():
            self.ray: Any = importlib.import_module("ray")
            self.is_ours = not self.ray.is_initialized()
            if not self.is_ours and address != "auto":
                raise InputError('this process is already connected to Ray; pass ray="auto" to use that')
            try:
                if self.is_ours:
                    self.ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
            except Exception as error:
                raise InputError(f"cannot join the Ray cluster at {address}: {error}") from error
        self.task = self.ray.remote(num_cpus=1, max_retries=RETRIES)(make_task(version()))

    def room(self) -> int:
        # Some jobs wait in Ray's queue, which keeps workers busy and lets an autoscaler see demand.
        try:
            return self.most_jobs or 2 * int(self.ray.cluster_resources().get("CPU", 0)) + 2
        except self.ray.exceptions.RayError as error:
            raise Error(CLUSTER_LOST) from error

    def submit(self, request: Request) -> "Future[Outcome]":
        reference = self.task.remote(request)
        future: Future[Outcome] = reference.future()
        self.references[future] = reference
        return future

    def collect(self, future: "Future[Outcome]") -> Outcome:
        del self.references[future]
        try:
            outcome: Outcome | str = future.result()
        except self.ray.exceptions.LocalRayletDiedError as error:
            raise Error(CLUSTER_LOST) from error
        except self.ray.exceptions.RayError as error:
            cause = str(getattr(error, "cause", error)).strip().partition("\n")[0]
            return without_output("lost", f"Ray could not finish it: {cause}")
        if isinstance(outcome, str):
            raise InputError(f"a Ray worker {outcome}; install Dunnage {version()} on every node")
        return outcome

    def close(self) -> None:
        for reference in self.references.values():
            self.ray.cancel(reference)
        if self.is_ours:
            self.ray.shutdown()
