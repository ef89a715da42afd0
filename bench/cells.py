"""The time of one Newton iteration of the drape over a cube, at ten times the vertices."""

import statistics

import sheets
from corpus import Bench
from table import Table

PAIRS = (((20, 20), (65, 66)), ((35, 35), (113, 113)))
DURATION = 0.3  # s


def measure_grid(bench: Bench, cells: tuple[int, int]) -> dict[str, str | float]:
    """The run's CPU time less that of a run of one step, which leaves out reading and setting up."""
    runs = []
    for duration in (sheets.STEP, DURATION):
        scene = sheets.write_cube_scene(bench.output / "cells-scene.json", cells, duration)
        words = ["run", scene, "-o", bench.output / "cells", "--threads", "1"]
        reports = [bench.run(*words).report for _ in range(bench.repeats)]
        world = reports[0]["worlds"][0]
        iterations = round(world["films"][0]["mean_iterations"] * reports[0]["steps"])
        runs.append((statistics.median(report["cpu_seconds"] for report in reports), iterations))
    seconds, iterations = (whole - first for first, whole in zip(*runs, strict=True))
    return {
        "cells": f"{cells[0]} x {cells[1]}",
        "vertices": (cells[0] + 1) * (cells[1] + 1),
        "iterations": iterations,
        "CPU s": seconds,
        "an iteration, ms": 1000 * seconds / iterations,
        "health": " ".join([world["health"]["state"], *world["health"]["flags"]]),
    }


def measure(bench: Bench) -> Table:
    table, sentences = Table(), []
    for pair in PAIRS:
        for cells in pair:
            table.add(measure_grid(bench, cells))
        small, large = table.rows[-2:]
        ratio = float(large["an iteration, ms"]) / float(small["an iteration, ms"])
        sentences.append(
            f"An iteration takes {ratio:.1f} times as long at {large['vertices']:,} vertices "
            f"as at {small['vertices']:,}."
        )
    table.conclusion = " ".join(sentences)
    return table
