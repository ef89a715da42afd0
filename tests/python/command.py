"""Runs the command, and reads what it wrote."""

import json
import os
import signal
import subprocess
import time
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from measure import Collider
from shapes import Mesh, read_obj

ROOT = Path(__file__).resolve().parents[2]
DUNNAGE = Path(os.environ.get("DUNNAGE", ROOT / "build" / "dunnage")).resolve()
AWKWARD = ROOT / "tests" / "data" / "awkward"
CHANNEL = AWKWARD / "clean.obj"
PATIENCE = 600  # seconds; only ends a hang


def run(*words: object, status: int = 0, **options: Any) -> subprocess.CompletedProcess[str]:
    result = subprocess.run(
        [DUNNAGE, *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=PATIENCE,
        check=False,
        **options,
    )
    assert result.returncode == status, result.stderr
    return result


def in_python(words: list[str]) -> int:
    """Run a command of the Python package in this process, and return its status."""
    package = import_module("dunnage.__main__").PYTHON_COMMANDS[words[0]]
    return import_module("._command", package).main(words[1:])


def refusal(*words: object, **options: Any) -> str:
    """Return the message of a run that must end as bad usage or input."""
    result = run(*words, status=2, **options)
    assert result.stdout == ""
    return result.stderr


def interrupt(folder: Path, *words: object) -> None:
    """Press Ctrl-C once a long command has begun to write in the folder. It must stop, and say so."""
    command = [DUNNAGE, *map(str, words), "-o", folder]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not (folder / ".dunnage-partial").exists() and process.poll() is None:
            time.sleep(0.01)
        time.sleep(0.2)
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=PATIENCE)[1]
    assert process.returncode == 130


@dataclass
class Output:
    folder: Path
    stdout: str = ""
    stderr: str = ""

    @cached_property
    def report(self) -> Any:
        return json.loads((self.folder / "report.json").read_text(encoding="utf-8"))

    @cached_property
    def task(self) -> Any:
        return json.loads((self.folder / "task.json").read_text(encoding="utf-8"))

    @cached_property
    def hulls(self) -> dict[str, Mesh]:
        return read_obj(self.folder / "hulls.obj")

    @cached_property
    def collider(self) -> Collider:
        return Collider([hull.vertices for hull in self.hulls.values()])

    @property
    def bounds(self) -> Any:
        points = np.vstack([hull.vertices for hull in self.hulls.values()])
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def warnings(self) -> str:
        return "\n".join(self.report["warnings"])


def collide(mesh: Path, folder: Path, *options: object, status: int = 0) -> Output:
    result = run("collide", mesh, "-o", folder, *options, status=status)
    return Output(folder, result.stdout, result.stderr)


def check(mesh: Path, hulls: Path, *options: object, status: int = 0) -> Any:
    return json.loads(run("check", mesh, hulls, "--json", *options, status=status).stdout)


def write_task(folder: Path, **task: object) -> Path:
    path = folder / "given.json"
    path.write_text(json.dumps({"version": 1, **task}))
    return path


def snapshot(folder: Path) -> dict[str, bytes | None]:
    """Return everything under a folder, hidden files too, less the report's timings."""
    return {
        str(path.relative_to(folder)): (
            None
            if path.is_dir()
            else b"\n".join(line for line in path.read_bytes().split(b"\n") if b'_seconds": ' not in line)
        )
        for path in folder.rglob("*")
    }
