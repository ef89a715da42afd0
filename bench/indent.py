"""A ball is pressed into a carton on a table: the modal model, the full shell, and Newton's VBD."""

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
SHELLS = (TEN_ITERATIONS, (4, 10, 0.02), CONVERGED, (32, 20, 0.02), (32, 10, 0.01))
NEWTONS = ((1, 10), (20, 2), (40, 2))

Result = tuple[float, np.ndarray, np.ndarray]  # a step's seconds, the ball's heights, and each step's force


def simulate(bench: Bench, **changes: object) -> Result:
    words = [word for key, value in changes.items() for word in ("--set", f"{key}={value}")]
    report = bench.run("run", SCENE, "-o", bench.output / "indent", "--threads", "1", *words).report
    with (bench.output / "indent" / "trace.csv").open() as file:
        rows = list(csv.DictReader(file))
    heights, forces = ([float(row[f"indenter.{key}"]) for row in rows] for key in ("z [m]", "contact_fz [N]"))
    start = json.loads(SCENE.read_text())["bodies"][1]["position"][2]
    # The median is by the wall clock, which a busy machine stretches. The CPU time includes reading and writing.
    seconds = min(1e-6 * report["step_time_us"]["median"], report["cpu_seconds"] / report["steps"])
    return seconds, np.array([start, *heights]), np.array(forces)


def simulate_shell(bench: Bench, step: float, substeps: int, iterations: int, cell: float) -> Result:
    box = {"solver": "vbd", "shell_step": step / substeps, "iterations": iterations, "cell_size": cell}
    return simulate(bench, substep=step, **{f"box.{key}": value for key, value in box.items()})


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


def measure(bench: Bench) -> Table:
    import indent_newton  # Warp takes seconds to load, which the other benchmarks are spared

    scene, table = json.loads(SCENE.read_text()), Table()
    step, radius = scene["step"], scene["bodies"][1]["shape"]["sphere"]["diameter"] / 2

    def add(model: str, settings: str, result: Result) -> Result:
        forces = {f"N at {d} mm": float(f) for d, f in zip(DEPTHS, forces_at_depths(result), strict=True)}
        table.add({"model": model, "substeps x iterations": settings, "step, ms": 1000 * result[0], **forces})
        return result

    runs = sorted((simulate(bench) for _ in range(bench.repeats)), key=lambda result: result[0])
    modal = add("modal, 60 coordinates", "4", runs[len(runs) // 2])
    surfaces = {cell: shell_surface(bench, cell) for cell in {cell for _, _, cell in SHELLS}}
    shells = {
        (substeps, iterations, cell): add(
            f"shell, {len(surfaces[cell][0])} vertices",
            f"{substeps} x {iterations}",
            simulate_shell(bench, step, substeps, iterations, cell),
        )
        for substeps, iterations, cell in SHELLS
    }
    surface, newtons = surfaces[CONVERGED[2]], []
    for substeps, iterations in NEWTONS:
        seconds, forces = indent_newton.simulate(surface, radius, modal[1], step, substeps, iterations)
        name = f"{indent_newton.NAME}, {len(surface[0])} vertices"
        newtons.append(add(name, f"{substeps} x {iterations}", (seconds, modal[1], forces)))

    reference = forces_at_depths(shells[CONVERGED])
    errors, *changes = (
        forces_at_depths(result) / reference - 1 for result in (modal, *(shells[s] for s in SHELLS[-2:]))
    )
    table.conclusion = (
        f"The modal force is {', '.join(f'{error:+.1%}' for error in errors)} from the converged shell's. "
        f"Four times the iterations change that by at most {np.abs(changes[0]).max():.1%}, "
        f"and cells of half the size by {np.abs(changes[1]).max():.1%}. "
        f"The modal step is {shells[CONVERGED][0] / modal[0]:.0f} times faster than that shell's, "
        f"{shells[TEN_ITERATIONS][0] / modal[0]:.0f} times than the shell's at 10 iterations, "
        f"and {newtons[0][0] / modal[0]:.0f} times than Newton's at 10 iterations."
    )
    return table
