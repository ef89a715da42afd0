"""A ball is pressed into a carton: the modal model, the full shell, and Newton's VBD."""

import csv
import json
from pathlib import Path

import numpy as np
import sheets
from corpus import Bench
from table import Table

SCENE = Path(__file__).resolve().parents[1] / "examples" / "scenes" / "carton_indent.json"
DEPTHS = (0.5, 1, 2, 3, 4, 5)  # mm

# Substeps in a step, iterations in each, and the cells' size.
TEN_ITERATIONS = (1, 10, 0.02)
CONVERGED = (16, 10, 0.02)
REFINED = ((32, 10, 0.02), (32, 10, 0.01))
NEWTONS = ((1, 10), (40, 2))
SUPPORTS = {"fixed": {"box.fixed": "true", "gravity": "[0,0,0]", "table.position": "[0,0,-1]"}, "table": {}}

Result = tuple[float, np.ndarray, np.ndarray]  # a step's seconds, the ball's heights, and each step's force


def simulate(bench: Bench, changes: dict) -> Result:
    words = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    report = bench.run("run", SCENE, "-o", bench.output / "indent", "--threads", "1", *words).report
    with (bench.output / "indent" / "trace.csv").open() as file:
        rows = list(csv.DictReader(file))
    heights, forces = ([float(row[f"indenter.{key}"]) for row in rows] for key in ("z [m]", "contact_fz [N]"))
    start = json.loads(SCENE.read_text())["bodies"][1]["position"][2]
    # The median is by the wall clock, which a busy machine stretches; the CPU time includes files.
    seconds = min(1e-6 * report["step_time_us"]["median"], report["cpu_seconds"] / report["steps"])
    return seconds, np.array([start, *heights]), np.array(forces)


def shell_changes(step: float, substeps: int, iterations: int, cell: float) -> dict:
    box = {"solver": "vbd", "shell_step": step / substeps, "iterations": iterations, "cell_size": cell}
    return {"substep": step} | {f"box.{key}": value for key, value in box.items()}


def shell_surface(bench: Bench, cell: float) -> tuple[np.ndarray, np.ndarray]:
    """The shell's own mesh, from a first frame."""
    folder = bench.output / "indent-mesh"
    changes = ("box.solver=vbd", f"box.cell_size={cell}", "duration=0.004")
    bench.run("run", SCENE, "-o", folder, "--frames", "250", *(w for c in changes for w in ("--set", c)))
    box = sheets.read_frames(folder / "frames")["box"]
    return box.vertices[0], box.triangles


def forces_at_depths(result: Result) -> np.ndarray:
    """A force is the mean over a step, and so belongs to its middle."""
    _, heights, forces = result
    return np.interp(DEPTHS, 1000 * (heights[0] - (heights[1:] + heights[:-1]) / 2), forces)


def held_vertices(vertices: np.ndarray, support: str) -> np.ndarray:
    at_low, at_high = (np.isclose(vertices, end) for end in (vertices.min(axis=0), vertices.max(axis=0)))
    return (at_low | at_high).sum(axis=1) > 1 if support == "fixed" else at_low[:, 2]


def compare(bench: Bench, table: Table, support: str) -> str:
    import indent_newton  # Warp takes seconds to load, which the other benchmarks are spared

    scene, changes = json.loads(SCENE.read_text()), SUPPORTS[support]
    step, radius = scene["step"], scene["bodies"][1]["shape"]["sphere"]["diameter"] / 2

    def add(model: str, settings: str, result: Result) -> Result:
        row = {
            "support": support,
            "model": model,
            "substeps x iterations": settings,
            "step, ms": 1000 * result[0],
        }
        table.add(
            row | {f"N at {d} mm": float(f) for d, f in zip(DEPTHS, forces_at_depths(result), strict=True)}
        )
        return result

    def add_modal(substeps: int) -> Result:
        runs = [simulate(bench, changes | {"substep": step / substeps}) for _ in range(bench.repeats)]
        return add(
            "modal, 60 coordinates", str(substeps), sorted(runs, key=lambda run: run[0])[len(runs) // 2]
        )

    def add_shell(substeps: int, iterations: int, cell: float) -> Result:
        result = simulate(bench, changes | shell_changes(step, substeps, iterations, cell))
        return add(
            f"shell, {len(shell_surface(bench, cell)[0])} vertices", f"{substeps} x {iterations}", result
        )

    def add_newton(substeps: int, iterations: int) -> Result:
        vertices, triangles = shell_surface(bench, CONVERGED[2])
        surface = vertices, triangles, held_vertices(vertices, support)
        seconds, forces = indent_newton.simulate(surface, radius, modal[1], step, substeps, iterations)
        return add(indent_newton.NAME, f"{substeps} x {iterations}", (seconds, modal[1], forces))

    modal, single = add_modal(4), add_modal(1)
    rough, converged, *refined = (add_shell(*settings) for settings in (TEN_ITERATIONS, CONVERGED, *REFINED))
    newtons = [add_newton(*settings) for settings in NEWTONS]
    errors, more, finer = (
        forces_at_depths(one) / forces_at_depths(converged) - 1 for one in (modal, *refined)
    )
    return (
        f"{support}: the modal force is {', '.join(f'{error:+.1%}' for error in errors)} from the converged "
        f"shell's, which substeps of half the length change by at most {np.abs(more).max():.1%}, "
        f"and cells of half the size by {np.abs(finer).max():.1%}. "
        f"The modal step is {converged[0] / modal[0]:.0f} times faster than that shell's, "
        f"and {rough[0] / modal[0]:.0f} times than the shell's at 10 iterations. "
        f"It is {newtons[0][0] / modal[0]:.0f} times faster than Newton's at 10 iterations, "
        f"or {newtons[0][0] / single[0]:.0f} times if it too takes one substep."
    )


def measure(bench: Bench) -> Table:
    table = Table()
    table.conclusion = "\n\n".join([compare(bench, table, support) for support in SUPPORTS])
    return table
