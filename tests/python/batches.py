"""Inputs for `dunnage batch`, and ways to run it and watch its processes."""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from command import AWKWARD, CHANNEL, PATIENCE, ROOT, collide

BOX = AWKWARD / "convex_box.obj"
BALL = {"name": "ball", "motion": "dynamic", "shape": "sphere", "position": [0, 0, 0.05]}
FLOOR = {"name": "floor", "shape": "plane"}
TIMINGS = re.compile(rb'"(\w+_seconds|median|p99|report\.\w+|summary\.json)": [^\n]*|(,[\d.e-]*){2}\r\n')


def write(path: Path, content: Path | bytes | dict[str, Any]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, Path):
        shutil.copy(content, path)
    else:
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return path


def write_assets(folder: Path) -> Path:
    """Seven meshes, of which one is bad."""
    write(folder / "box.obj", BOX)
    write(folder / "box.stl", AWKWARD / "ascii.stl")
    write(folder / "box.mtl", b"newmtl card\n")
    write(folder / "=SUM(1,2).obj", BOX)
    write(folder / os.fsdecode(b'-caf\xe9 "a"\n.OBJ'), BOX)
    write(folder / "broken.stl", AWKWARD / "truncated.stl")
    write(folder / "deep/er/channel.obj", CHANNEL)
    write(folder / "deep/er/channel.task.json", {"mass": 3})
    write(folder / ".hidden/box.obj", BOX)
    gltf = json.loads((AWKWARD / "node_transforms.gltf").read_text())
    write(folder / "side files/data.bin", base64.b64decode(gltf["buffers"][0]["uri"].partition(",")[2]))
    gltf["buffers"][0]["uri"] = "../side%20files/data.bin"
    write(folder / "deep/nodes.gltf", gltf)
    return folder


def write_scenes(folder: Path) -> Path:
    """Three scenes that name files: by relative and absolute paths, inside their folder and outside it."""
    outside = folder.parent / "outside"
    collide(BOX, outside / "crate", "--mass", "2")
    crate = {"name": "crate", "motion": "dynamic", "shape": {"hulls": str(outside / "crate")}}
    write(folder / "crate.json", {"duration": 0.02, "bodies": [crate]})
    write(folder / "sheet.obj", b"v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n")
    write(folder / "films/sheet.json", {"duration": 0.02, "films": [{"mesh": {"file": "../sheet.obj"}}]})
    move = json.loads((ROOT / "examples/scenes/carton_move.json").read_text())
    write(outside / "move.csv", ROOT / "examples/scenes/carton_move.csv")
    move["grippers"][0]["trajectory"] = "../outside/move.csv"
    write(folder / "move.json", {**move, "duration": 0.02})
    return folder


def write_ball(path: Path, duration: float = 0.02) -> Path:
    return write(path, {"duration": duration, "bodies": [FLOOR, BALL]})


def write_endless(path: Path) -> Path:
    """A scene that takes hours."""
    return write(path, {"duration": 1e6, "step": 1, "substep": 1e-4, "bodies": [FLOOR, BALL]})


def start(*words: object, prefix: Sequence[str] = (), **environment: str) -> "subprocess.Popen[str]":
    return subprocess.Popen(
        [*prefix, sys.executable, "-m", "dunnage", "batch", *map(str, words)],
        env={**os.environ, "PYTHONPATH": str(ROOT / "python"), **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def finish(driver: "subprocess.Popen[str]", status: int = 0) -> tuple[str, str]:
    stdout, stderr = driver.communicate(timeout=PATIENCE)
    assert driver.returncode == status, stderr
    return stdout, stderr


def until(condition: Callable[[], Any], seconds: float = 120) -> Any:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def processes(scratch: Path, word: str = "") -> list[int]:
    """The live jobs and guards whose temporary folder is in `scratch`."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            line = (entry / "cmdline").read_bytes()
            if os.fsencode(scratch / "dunnage-job-") in line and word.encode() in line:
                found.append(int(entry.name))
    return found


def rows(output: Path) -> list[dict[str, Any]]:
    return json.loads((output / "results.json").read_text(encoding="utf-8"))["rows"]


def contents(output: Path) -> dict[str, bytes]:
    """Every file but the batch's state and checksums, less the timings and the pages that plot them."""
    files = (path for path in output.rglob("*") if path.is_file() and path.parent.name != ".dunnage-batch")
    return {
        str(path.relative_to(output)): path.read_bytes()
        if path.name == "trace.csv"
        else b""
        if path.name == "report.html" and path.with_name("trace.csv").exists()
        else TIMINGS.sub(b"", path.read_bytes())
        for path in files
        if path.name != ".dunnage-files.json"
    }
