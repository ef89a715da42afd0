"""MuJoCo's step time and contacts for whisks lying in a drawer: hulls for the task against CoACD's.

Both have the same masses and starting poses. Whisks fall differently, so the figures are means over
several seeded drops.
"""

from typing import Any

import mujoco
import numpy as np
import rival
from corpus import Bench, Entry
from pile import Item, body_xml, has_volume, mesh_xml, time_steps
from scipy.spatial.transform import Rotation
from table import Table
from tasks import TASKS, example_words

WHISK_COUNTS = (1, 5)
SEEDS = 8
SETTLING_STEPS = 1000


def build(drawer: list[np.ndarray], whisk: Item, count: int) -> Any:
    fixed = "".join(f'<geom type="mesh" mesh="drawer_{number}"/>' for number in range(len(drawer)))
    return mujoco.MjModel.from_xml_string(
        '<mujoco><option integrator="implicitfast"/><size memory="256M"/>'
        f"<asset>{mesh_xml('drawer', drawer)}{mesh_xml('whisk', whisk.hulls)}</asset>"
        f"<worldbody>{fixed}{count * body_xml('whisk', whisk)}</worldbody></mujoco>"
    )


def drop(model: Any, whisk: Item, seed: int) -> Any:
    """Lay them in one after another, head to tail and overlapping, each turned about its own axis."""
    random = np.random.default_rng(seed)
    data = mujoco.MjData(model)
    points = np.vstack(whisk.hulls)
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    for place, pose in enumerate(data.qpos.reshape(-1, 7)):
        angles = [random.uniform(0, 360), 90 if place % 2 else -90, random.uniform(-10, 10)]
        turn = Rotation.from_euler("zyz", angles, degrees=True)
        pose[:3] = (0, 0.04 * (place - (model.nbody - 2) / 2), 0.05 + 0.075 * place) - turn.apply(middle)
        pose[3:] = np.roll(turn.as_quat(), 1)
    for _ in range(SETTLING_STEPS):
        mujoco.mj_step(model, data)
        np.maximum(data.qvel[2::6], -0.3, out=data.qvel[2::6])
    if data.qpos[2::7].min() < -0.05:
        raise SystemExit("a whisk fell out of the drawer, so the time means nothing")
    return data


def measure(bench: Bench) -> Table:
    reports = {name: bench.run(*example_words(bench, name)).report for name in ("drawer", "whisk")}
    sources = {
        "": {name: bench.output / "tasks" / name / "hulls.obj" for name in reports},
        "CoACD ": {name: rival.kept_hulls(bench, Entry(TASKS / f"{name}.obj")) for name in reports},
    }
    mass = reports["whisk"]
    table = Table()
    for count in WHISK_COUNTS:
        row: dict[str, str | float] = {"whisks": count}
        for prefix, paths in sources.items():
            hulls = {name: list(filter(has_volume, rival.read_point_sets(paths[name]))) for name in paths}
            whisk = Item(
                hulls["whisk"], mass["mass"], np.array(mass["centre_of_mass"]), np.array(mass["inertia"])
            )
            model = build(hulls["drawer"], whisk, count)
            medians = []
            for seed in range(SEEDS):
                settled = drop(model, whisk, seed)
                medians.append(
                    sorted(time_steps(model, settled) for _ in range(bench.repeats))[bench.repeats // 2]
                )
            row[f"{prefix}step, us"], row[f"{prefix}contacts"] = np.mean(medians, axis=0).tolist()
        table.add({**row, "times faster": float(row["CoACD step, us"]) / float(row["step, us"])})
    gains = ", ".join(f"{row['times faster']:.2f} times faster for {row['whisks']}" for row in table.rows)
    table.conclusion = f"MuJoCo {mujoco.__version__}: {gains}."
    return table
