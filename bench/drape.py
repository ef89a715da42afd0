"""A sheet draped over a cube on one core, beside Newton's VBD and MuJoCo's flex."""

import statistics
from collections.abc import Callable
from pathlib import Path

import drape_mujoco
import numpy as np
import sheets
from corpus import Bench
from table import Table

DURATION = 1.0  # s
COARSE, FINE = 20, 35  # cells along a side
MAX_STRETCH = 0.5  # a sheet with an edge that grows by more is not in one piece
MAX_DRIFT = 0.01  # m; a sheet whose middle ends further from the middle of the cube's top did not stay on it
SOUND_STRETCH = 0.01  # a sound drape stays under this, and out of the cube
LONG_RUN = 10  # CPU s; a peer that takes longer is run once
TIME = "CPU s a simulated s"
RATIO = "times Dunnage's"


def run_words(bench: Bench, cells: int) -> list[str | Path]:
    scene = sheets.write_cube_scene(bench.output / "drape-scene.json", (cells, cells), DURATION)
    return ["run", scene, "-o", bench.output / "drape", "--threads", "1"]


def simulate(bench: Bench, cells: int) -> tuple[float, sheets.Motion, str]:
    """The median CPU seconds of whole runs without frames; then the frames and health of one more."""
    words = run_words(bench, cells)
    seconds = statistics.median(bench.run(*words).cpu_seconds for _ in range(bench.repeats))
    health = bench.run(*words, "--frames", str(sheets.FRAME_RATE)).report["worlds"][0]["health"]
    sheet = sheets.read_frames(bench.output / "drape" / "frames")["sheet"]
    return seconds, sheet, " ".join([health["state"], *health["flags"]])


def simulate_peer(
    bench: Bench, run: Callable[[int, float], tuple[float, sheets.Motion]]
) -> tuple[float, float, sheets.Motion]:
    """Its seconds, and their ratio to Dunnage's. The two take turns, since a machine's speed drifts."""
    words = run_words(bench, FINE)
    theirs, ours = [], [bench.run(*words).cpu_seconds]
    while not theirs or (len(theirs) < bench.repeats and theirs[0] < LONG_RUN):
        seconds, sheet = run(FINE, DURATION)
        theirs.append(seconds)
        ours.append(bench.run(*words).cpu_seconds)
    return statistics.median(theirs), statistics.median(theirs) / statistics.median(ours), sheet


def judge(engine: str, settings: str, cells: int, seconds: float, ratio: float, sheet: sheets.Motion) -> dict:
    depth, stretch = -np.inf, sheets.stretch(sheet)
    for vertices in sheet.vertices[np.isfinite(sheet.vertices).all(axis=(1, 2))]:
        depth = sheets.depth(vertices, sheet.triangles, sheets.CUBE_PLANES, depth)
    middle = np.abs(sheet.vertices[0, :, :2]).max(axis=1) < sheets.SIDE / cells * 0.75
    drift = np.linalg.norm(sheet.vertices[-1, middle].mean(axis=0) - [0, 0, sheets.CUBE])
    return {
        "engine": engine,
        "settings": settings,
        "cells": cells,
        TIME: seconds / DURATION,
        RATIO: ratio,
        "depth, mm": 1000 * depth,
        "stretch, %": 100 * stretch,
        "stable": "yes" if stretch < MAX_STRETCH and drift < MAX_DRIFT else "no",
    }


def fastest(rows: list[dict]) -> str:
    if not rows:
        return "there is none"
    best = min(rows, key=lambda row: row[RATIO])
    return (
        f"{best[RATIO]:.3g} times Dunnage's time, "
        f"at a depth of {best['depth, mm']:.2f} mm and a stretch of {best['stretch, %']:.2g}%"
    )


def measure(bench: Bench) -> Table:
    import drape_newton  # Warp takes seconds to load, which the other benchmarks are spared

    table = Table()
    for cells in (COARSE, FINE):
        seconds, sheet, health = simulate(bench, cells)
        table.add(judge("Dunnage", f"defaults, self-contact; {health}", cells, seconds, 1, sheet))
    coarse = table.rows[0]
    lines = [
        f"At {COARSE} x {COARSE} cells, Dunnage takes {coarse[TIME]:.2f} CPU seconds a simulated second.",
        f"The rest is at {FINE} x {FINE} cells, and the peers have no self-contact and no air.",
        f"A stable sheet stays on the cube, and stretches by less than {MAX_STRETCH:.0%}.",
        "A clear one also stays out of the cube.",
        f"A sound one is clear, and stretches by less than {SOUND_STRETCH:.0%}.\n",
    ]
    for peer in (drape_newton, drape_mujoco):
        stable, bending = [], []
        for settings in peer.SETTINGS:
            table.add(row := judge(peer.NAME, str(settings), FINE, *simulate_peer(bench, settings.simulate)))
            if row["stable"] == "yes":
                stable.append(row)
                if settings.bends:
                    bending.append(row)
        clear = [row for row in stable if row["depth, mm"] < 0]
        sound = [row for row in clear if row["stretch, %"] < 100 * SOUND_STRETCH]
        groups = {"stable": stable, "stable with bending": bending, "clear": clear, "sound": sound}
        lines += [f"- {peer.NAME}, fastest {name}: {fastest(rows)}." for name, rows in groups.items()]
    table.conclusion = "\n".join(lines)
    return table
