"""The two solvers of films on the same drapes and loads, and what vbd's skin limits cost."""

import csv
import json
import statistics
from pathlib import Path
from typing import Any

import numpy as np
import sheets
from corpus import Bench
from table import Table

SOLVERS = {
    "barrier": {},
    "vbd": {"solver": "vbd"},
    "vbd, limits off": {"solver": "vbd", "contact_skin_entry": 0},
}
GRAVITY = 9.81
FLOOR = {"name": "floor", "shape": {"plane": {}}, "friction": 0.4}
CUBE = {"name": "cube", "shape": {"box": {"size": [0.1] * 3}}, "position": [0, 0, 0.05], "friction": 0.4}
SHEET = {"name": "sheet", "position": [0, 0, 0.102]}
LIFT = [{"time": 0.4}, {"time": 1.2, "position": [0.1, 0, 0.3], "rotation": [0, 0, 45]}]
TUMBLING = {"motion": "dynamic", "mass": 0.2, "position": [0, 0, 0.08], "rotation": [15, 0, 20]}
DRAPES = {
    "still cube": (1.0, {}, {}),
    "free cube": (1.0, TUMBLING, {"position": [0, 0, 0.15]}),
    "driven cube": (1.5, {"motion": "kinematic", "drive": LIFT}, {}),
    "thrown at 3 m/s": (0.3, {}, {"velocity": [0, 0, -3], "air": {"density": 0}}),
}


def write_scene(bench: Bench, duration: float, bodies: list[Any], sheet: dict[str, Any]) -> list[str | Path]:
    path = bench.output / "solvers-scene.json"
    path.write_text(json.dumps({"duration": duration, "step": 0.01, "bodies": bodies, "films": [sheet]}))
    return ["run", path, "-o", bench.output / "solvers", "--threads", "1"]


def judge_frames(folder: Path) -> tuple[float, float]:
    frames = sheets.read_frames(folder)
    sheet, depth = frames["sheet"], -np.inf
    for vertices, corners in zip(sheet.vertices, frames["cube"].vertices, strict=True):
        depth = sheets.depth(vertices, sheet.triangles, sheets.hull_planes(corners), depth)
    return depth, sheets.stretch(sheet)


def hanging_error(bench: Bench, options: dict[str, Any], mass: float) -> str:
    """The share of a hung weight that does not reach the pin above, over the last half second."""
    weight = {"name": "weight", "motion": "dynamic", "mass": mass, "shape": {"sphere": {"diameter": 0.05}}}
    pins = [{"high": [-0.1, 1, 1]}, {"low": [0.1, -1, -1], "to": "weight"}]
    strip = {"name": "sheet", "size": [0.2, 0.025], "cells": [16, 2], "rotation": [0, 90, 0], "pins": pins}
    words = write_scene(bench, 1.5, [{**weight, "position": [0, 0, -0.13]}], {**strip, **options})
    health = bench.run(*words, may_fail=True).report["worlds"][0]["health"]
    with (bench.output / "solvers" / "trace.csv").open() as file:
        rows = list(csv.DictReader(file))[-50:]
    top = statistics.mean(
        float(row["sheet.pin_fz [N]"]) + float(row["sheet.on.weight.fz [N]"]) for row in rows
    )
    total = (mass + 931 * 5e-5 * 0.2 * 0.025) * GRAVITY
    return f"{100 * (top / total - 1):.1f}% with {1000 * mass:g} g ({health['state']})"


def measure(bench: Bench) -> Table:
    table = Table()
    for drape, (duration, cube, sheet) in DRAPES.items():
        seconds: dict[str, list[float]] = {name: [] for name in SOLVERS}
        for repeat in range(bench.repeats + 1):  # they take turns, since a machine's speed drifts
            for name, options in SOLVERS.items():
                words = write_scene(bench, duration, [FLOOR, {**CUBE, **cube}], {**SHEET, **sheet, **options})
                if repeat < bench.repeats:
                    run = bench.run(*words, may_fail=True)
                    seconds[name].append(run.cpu_seconds / max(run.report["worlds"][0]["time"], 0.01))
                    continue
                health = bench.run(*words, "--frames", "100", may_fail=True).report["worlds"][0]["health"]
                depth, stretch = judge_frames(bench.output / "solvers" / "frames")
                table.add(
                    {
                        "drape": drape,
                        "solver": name,
                        "CPU s a simulated s": min(seconds[name]),
                        "depth, mm": 1000 * depth,
                        "stretch, %": 100 * stretch,
                        "health": " ".join([health["state"], *health["flags"]]),
                    }
                )
    times = [float(row["CPU s a simulated s"]) for row in table.rows]
    costs = [f"{100 * (times[i + 1] / times[i + 2] - 1):.0f}%" for i in range(0, 9, len(SOLVERS))]
    lines = [f"On the first three, the limits add {', '.join(costs)} to vbd's time (target 10%)."]
    for name in ("barrier", "vbd"):
        errors = [hanging_error(bench, SOLVERS[name], mass) for mass in (0.001, 0.05, 0.5)]
        lines.append(f"- {name}: the pin above a hung weight is off by {', '.join(errors)}.")
    table.conclusion = "\n".join(lines)
    return table
