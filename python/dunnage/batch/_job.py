"""Runs one job in a child process. Local threads and Ray's workers both call `execute`."""

import functools
import os
import secrets
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Literal, TypedDict

from .._folder import RECORD
from .._places import command_path

POLL_SECONDS = 0.05

# Its input closes however its parent ends, kill -9 included. The last line is the live child, or empty.
# It forks away, since Ray kills the children of a worker that exits.
GUARD = """
trap '' HUP INT TERM
exec 3<&0
(
    while read -r line; do child=$line; done
    [ -n "$child" ] && kill -9 "$child"
    rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }
) <&3 &
"""

# The child names itself to the guard before it starts, so it is never unguarded.
LAUNCH = 'echo $$ && exec "$@" >/dev/null'


class Request(TypedDict):
    """Plain types, so that a worker without Dunnage can still read it and say what is missing."""

    arguments: list[str]
    files: dict[str, bytes]  # by path from the working folder, which may start with ..
    threads: int
    time_limit: float  # s; 0 for none


class Outcome(TypedDict):
    end: Literal["done", "refused", "crashed", "timed out", "lost"]
    passed: bool
    message: str
    files: dict[str, bytes]


def without_output(end: Literal["refused", "crashed", "timed out", "lost"], message: str) -> Outcome:
    return {"end": end, "passed": False, "message": message, "files": {}}


def messages(stderr: bytes) -> str:
    lines = stderr.decode(errors="replace").splitlines()
    return "\n".join(line.removeprefix("dunnage: ") for line in lines)


@functools.cache
def version() -> str:
    return subprocess.check_output([command_path(), "--version"], text=True).split()[-1]


@contextmanager
def guarded_folder() -> Iterator[tuple[Path, IO[bytes]]]:
    """The guard starts before the folder is made, so that no kill can leave that behind."""
    folder = Path(tempfile.gettempdir(), f"dunnage-job-{secrets.token_hex(8)}")
    with subprocess.Popen(
        ["/bin/sh", "-c", GUARD, "dunnage-guard", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as guard:
        assert guard.stdin
        guard.wait()
        try:
            folder.mkdir(mode=0o700)
            yield folder, guard.stdin
        finally:
            guard.communicate()  # its output closes when it has cleaned up


def unpack(files: dict[str, bytes], folder: Path) -> Path:
    """Write the files, and return the working folder: one so deep that no .. leaves `folder`."""
    start = folder.joinpath(*["_"] * max(name.split("/").count("..") for name in files))
    for name, data in files.items():
        path = start.joinpath(*name.split("/"))
        os.makedirs(path.parent, exist_ok=True)
        path.write_bytes(data)
    return start


def wait(child: "subprocess.Popen[bytes]", time_limit: float, stop: threading.Event | None) -> int | None:
    deadline = time.monotonic() + (time_limit or float("inf"))
    while time.monotonic() < deadline and not (stop and stop.is_set()):
        try:
            return child.wait(POLL_SECONDS)
        except subprocess.TimeoutExpired:
            continue
    return None


def execute(request: Request, stop: threading.Event | None = None) -> Outcome:
    """Run the command on a copy of its inputs, so that no path of this machine reaches the output."""
    with guarded_folder() as (folder, guard), tempfile.TemporaryFile() as stderr:
        output = folder / "output"
        command, *options = request["arguments"]
        common = ["-o", str(output), "--quiet", f"--threads={request['threads']}"]
        child = subprocess.Popen(
            ["/bin/sh", "-c", LAUNCH, "dunnage", command_path(), command, *common, *options],
            cwd=unpack(request["files"], folder / "input"),
            stdin=subprocess.DEVNULL,
            stdout=guard,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = wait(child, request["time_limit"], stop)
        finally:
            child.kill()
            child.wait()
            guard.write(b"\n")
        stderr.seek(0)
        message = messages(stderr.read())
        if status is None:
            limit = request["time_limit"]
            return without_output("timed out", f"not finished after {limit:g} s; raise --time-limit")
        if status == 2:
            return without_output("refused", message)
        if status not in (0, 1):
            cause = signal.strsignal(-status) if status < 0 else f"status {status}"
            return without_output("crashed", f"crashed ({cause}); --retry runs it again\n{message}".strip())
        paths = sorted(path for path in output.rglob("*") if path.is_file() and path.name != RECORD)
        files = {path.relative_to(output).as_posix(): path.read_bytes() for path in paths}
        return {"end": "done", "passed": status == 0, "message": message, "files": files}
