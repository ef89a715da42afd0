"""Time and peak memory for one concave shape, at 100,000 and at 1,000,000 triangles."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpus import Bench, Run
from table import Table

TRIANGLE_COUNTS = (100_000, 1_000_000)


def write_wavy_ring(path: Path, triangle_count: int) -> None:
    """A ring that rises, falls and swells, so that no two of its triangles share a plane."""
    across = round((triangle_count / 4) ** 0.5)
    along = round(triangle_count / 2 / across)
    u, v = np.meshgrid(
        *(np.linspace(0, 2 * np.pi, n, endpoint=False) for n in (along, across)), indexing="ij"
    )
    thickness = 0.015 + 0.004 * np.sin(5 * u)
    radius = 0.06 + thickness * np.cos(v)
    vertices = np.stack(
        [radius * np.cos(u), radius * np.sin(u), 0.012 * np.sin(3 * u) + thickness * np.sin(v)], axis=-1
    )
    a = 1 + np.arange(along * across).reshape(along, across)
    b, c, d = np.roll(a, -1, axis=0), np.roll(a, (-1, -1), axis=(0, 1)), np.roll(a, -1, axis=1)
    with path.open("w") as file:
        np.savetxt(file, vertices.reshape(-1, 3), fmt="v %.9g %.9g %.9g")
        np.savetxt(file, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3), fmt="f %d %d %d")


def measure(bench: Bench) -> Table:
    table = Table()
    runs: list[Run] = []
    for count in TRIANGLE_COUNTS:
        mesh = bench.output / f"ring-{count}.obj"
        write_wavy_ring(mesh, count)
        words: list[str | Path] = ["collide", mesh, "-o", bench.output / f"ring-{count}", "--threads", "1"]
        # A child's peak memory starts from its parent's, which CoACD and MuJoCo may have swollen here.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh_parent:
            runs.append(fresh_parent.submit(replace(bench, entries=[]).median_run, *words).result())
        table.add(
            {
                "triangles": runs[-1].report["mesh"]["triangles"],
                "hulls": runs[-1].report["hulls"],
                "CPU s": runs[-1].cpu_seconds,
                "peak MB": runs[-1].peak_megabytes,
            }
        )
    small, large = runs
    table.conclusion = (
        f"Ten times the triangles take {large.cpu_seconds / small.cpu_seconds:.1f} times the time, "
        f"and {large.peak_megabytes:.0f} MB."
    )
    return table
