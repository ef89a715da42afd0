"""The meshes to measure on, and timed runs of the command."""

import csv
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MESH_SUFFIXES = {".obj", ".stl", ".ply", ".gltf", ".glb", ".dae"}
METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}


@dataclass(frozen=True)
class Entry:
    path: Path
    units: str = "m"
    coacd_excess_percent: float | None = None

    @property
    def frame_options(self) -> list[str]:
        """The axes stay as they are in the file, as they do for CoACD."""
        return ["--units", self.units, "--up", "z"]


@dataclass(frozen=True)
class Run:
    """One whole process: starting, reading, searching, verifying and writing."""

    report: dict[str, Any]
    cpu_seconds: float
    wall_seconds: float
    peak_megabytes: float


@dataclass(frozen=True)
class Bench:
    dunnage: Path
    output: Path
    entries: list[Entry]
    repeats: int

    def run(self, *words: str | Path, may_fail: bool = False) -> Run:
        start = time.perf_counter()
        with subprocess.Popen([self.dunnage, *words, "--json", "--quiet"], stdout=subprocess.PIPE) as process:
            text = process.stdout.read() if process.stdout else b""
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
        wall_seconds = time.perf_counter() - start
        if process.returncode not in (0, int(may_fail)):
            raise SystemExit(f"dunnage {' '.join(map(str, words))} ended with status {process.returncode}")
        return Run(
            json.loads(text), usage.ru_utime + usage.ru_stime, wall_seconds, usage.ru_maxrss * 1024 / 1e6
        )

    def median_run(self, *words: str | Path) -> Run:
        runs = sorted((self.run(*words) for _ in range(self.repeats)), key=lambda run: run.wall_seconds)
        return runs[len(runs) // 2]


def read_corpus(folder: Path) -> list[Entry]:
    baseline = folder / "COACD.tsv"
    if not baseline.exists():
        return [Entry(path) for path in sorted(folder.iterdir()) if path.suffix.lower() in MESH_SUFFIXES]
    rows = csv.DictReader(baseline.read_text(encoding="utf-8-sig").splitlines(), delimiter="\t")
    return [
        Entry(
            folder / row["file"],
            row["units"],
            float(row["excess_percent"]) if row.get("excess_percent") else None,
        )
        for row in rows
    ]
