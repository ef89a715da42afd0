"""A 200-direction envelope: its time, its rigid carton against statics, and wrenches in its polytope."""

import csv
import json
from pathlib import Path
from typing import Any

import numpy as np
from corpus import Bench
from picks import PICK
from table import Table

DIRECTIONS = 200
WRENCHES = 200
FRICTION = 0.6
LIP_AREA = 510e-6  # m2
LIFTED, RAMP, HOLD = 2.4, 3.0, 1.0  # s


def hanging_scene() -> dict[str, Any]:
    """The pick as far as its lift, which leaves the tool's axes on the world's."""
    scene: dict[str, Any] = json.loads(PICK.read_text())
    tool = scene["grippers"][0]
    tool |= {"drive": tool["drive"][:3], "friction": FRICTION, "cup": {"lip_area": LIP_AREA}}
    return scene | {"duration": LIFTED}


def last_row(bench: Bench, scene: dict[str, Any]) -> tuple[bool, dict[str, float]]:
    """Return whether `dunnage run` ends with a sound grasp, and the end of its trace."""
    path, folder = bench.output / "envelope-load.json", bench.output / "envelope-load"
    path.write_text(json.dumps(scene))
    world = bench.run("run", path, "-o", folder).report["worlds"][0]
    header, *_, last = csv.reader((folder / "trace.csv").read_text().splitlines())
    grasp = world["grasps"][0]
    is_sound = grasp["held"] and grasp["lost_at"] is None and world["health"]["state"] == "OK"
    return is_sound, {name.split(" [")[0]: float(cell) for name, cell in zip(header, last, strict=True)}


def random_wrenches(report: dict[str, Any], count: int) -> Any:
    """A third each: on the polytope's faces, at its vertices, and spread through it."""
    rows, bounds = np.array(report["polytope"]["A"]), np.array(report["polytope"]["b"])
    scale = np.repeat([1, report["grasp"]["lever"]], 3)
    generator = np.random.default_rng(0)
    wrenches = np.zeros((count, 6))
    for i, wrench in enumerate(wrenches):
        met: list[int] = []
        for _ in range(6 if i % 3 == 1 else 1):
            along = generator.normal(size=6) * scale
            along -= np.linalg.pinv(rows[met]) @ rows[met] @ along if met else 0
            speeds = rows @ along
            speeds[met] = 0
            times = np.where(speeds > 0, bounds - rows @ wrench, np.inf) / np.abs(speeds).clip(1e-300)
            met.append(int(times.argmin()))
            wrench += times.min() * along
        wrench *= generator.random() ** (1 / 6) if i % 3 == 2 else 1
    return wrenches


def holds(bench: Bench, report: dict[str, Any], wrench: Any, slip_at_rest: float) -> bool:
    grasp = report["grasp"]
    added = wrench - np.array(grasp["weight"])
    load = {
        "start": LIFTED,
        "ramp": RAMP,
        "force": list(added[:3]),
        "torque": list(added[3:]),
        "point": [-value for value in grasp["position"]],
    }
    is_sound, row = last_row(bench, hanging_scene() | {"duration": LIFTED + RAMP + HOLD, "loads": [load]})
    return is_sound and row["tool.slip"] - slip_at_rest < report["settings"]["slip"]


def rigid_load(report: dict[str, Any], direction: list[int]) -> float:
    return float(report["boundaries"]["rigid"]["points"][report["directions"].index(direction)]["load"])


def measure(bench: Bench) -> Table:
    scene: Path = bench.output / "envelope-scene.json"
    scene.write_text(json.dumps(hanging_scene()))
    options = ["--directions", str(DIRECTIONS), "--threads", "2"]
    run = bench.run("envelope", scene, "-o", bench.output / "envelope", *options)
    report, table = run.report, Table()
    table.add(
        {"check": f"{DIRECTIONS} directions on two threads, s", "result": run.wall_seconds, "target": 60}
    )

    _, rest = last_row(bench, hanging_scene())
    rigid = hanging_scene()
    rigid["cartons"][0]["solver"] = "rigid"
    suction = -LIP_AREA * sum(
        value for name, value in last_row(bench, rigid)[1].items() if "pressure" in name
    )
    for name, direction, statics in (
        ("pull", [0, 0, -1, 0, 0, 0], suction),
        ("shear", [1, 0, 0, 0, 0, 0], FRICTION * suction),
    ):
        table.add(
            {"check": f"rigid carton, {name}, N", "result": rigid_load(report, direction), "target": statics}
        )

    held = sum(
        holds(bench, report, wrench, rest["tool.slip"]) for wrench in random_wrenches(report, WRENCHES)
    )
    table.add({"check": "wrenches in the polytope that hold", "result": held, "target": WRENCHES})
    polytope = report["polytope"]
    shares = ", ".join(f"{path} {found['share_of_ramp']:.0%}" for path, found in report["boundaries"].items())
    table.conclusion = (
        f"The envelope takes {run.cpu_seconds:.0f} s of CPU. Its polytope has {len(polytope['b'])} rows, "
        f"and keeps {polytope['median_kept']:.0%} of the ramp's load at the median and "
        f"{polytope['least_kept']:.0%} at least. The paths' median loads: {shares}."
    )
    return table
