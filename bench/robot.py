"""The example arm's whole 4 ms control step, controller and MuJoCo included, beside the arm alone."""

import runpy
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np
from corpus import Bench
from table import Table

ROOT = Path(__file__).resolve().parents[1]
TARGET = 1000  # us, of the 99th percentile


def arm_alone(example: dict, swing: float) -> Iterator[str]:
    model = example["build"]().model
    data, controller = mujoco.MjData(model), example["Controller"](model)
    steps = round(example["PERIOD"] / model.opt.timestep)

    def stages() -> Iterator[str]:
        for stage, goal, _ in example["path"](swing):
            data.ctrl = controller(data.qpos, data.qvel, goal)
            mujoco.mj_step(model, data, steps)
            yield stage

    return stages()


def time_steps(stages: Iterator[str]) -> tuple[float, float, float]:
    """The median, the 99th percentile and the longest, in microseconds."""
    stamps = [time.perf_counter_ns()]
    stamps.extend(time.perf_counter_ns() for _ in stages)
    median, slow, longest = np.percentile(np.diff(stamps) / 1000, [50, 99, 100]).tolist()
    return median, slow, longest


def time_pick(example: dict, swing: float) -> tuple[float, float, float, str]:
    simulation = example["build"]()
    times = time_steps(example["run"](simulation, swing))
    lost_at = simulation.world.grasp("tool", "box").lost_at
    return *times, "placed" if np.isnan(lost_at) else f"lost at {lost_at:.2f} s"


def measure(bench: Bench) -> Table:
    sys.path.insert(0, str(ROOT / "python"))
    example = runpy.run_path(str(ROOT / "examples" / "arm" / "pick_and_place.py"))
    # The runs take turns, so that a busy spell falls on all of them.
    rounds = [
        {
            "the arm alone": (*time_steps(arm_alone(example, example["GENTLE"])), "none"),
            "a gentle pick": time_pick(example, example["GENTLE"]),
            "a fast pick": time_pick(example, example["FAST"]),
        }
        for _ in range(bench.repeats)
    ]
    table = Table()
    for name in rounds[0]:
        columns = enumerate(["median, us", "99th percentile, us", "longest, us"])
        times = {column: statistics.median(one[name][i] for one in rounds) for i, column in columns}
        table.add({"run": name, **times, "carton": rounds[0][name][3]})
    worst = max(float(row["99th percentile, us"]) for row in table.rows[1:])
    table.conclusion = (
        f"The 99th percentile is at most {worst:.0f} us of the 4,000: "
        f"{'within' if worst < TARGET else 'OVER'} the target of {TARGET:,} us."
    )
    return table
