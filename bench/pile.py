"""MuJoCo's step time for a pile of the meshes in a bin: our hulls against CoACD's.

Both piles have the same sizes, masses and starting poses. They then fall differently, so the figures
are means over several seeded piles.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import mujoco
import numpy as np
import rival
from corpus import Bench
from scipy.spatial import ConvexHull, QhullError
from scipy.spatial.transform import Rotation
from table import Table

OBJECT_SIZE = 0.15  # m, the longest side of each
OBJECT_MASS = 0.2  # kg
BIN_HALF_WIDTH = 0.18  # m
MIN_OBJECTS = 12  # a small corpus is repeated
MIN_HULL_VOLUME = 1e-14  # m3; MuJoCo refuses a hull below 1e-15
SEEDS = 5
SETTLING_STEPS = 1000
TIMED_STEPS = 500


@dataclass(frozen=True)
class Item:
    hulls: list[np.ndarray]
    primitives: list[str]  # as geoms
    mass: float
    centre_of_mass: np.ndarray
    inertia: np.ndarray


def has_volume(points: np.ndarray) -> bool:
    try:
        return bool(ConvexHull(points).volume > MIN_HULL_VOLUME)
    except QhullError:
        return False


def primitive_xml(shape: dict[str, Any], centre: np.ndarray, scale: float) -> str:
    sides = shape.get("sides") or [shape["diameter"], shape.get("length", 0)]
    if shape["kind"] == "capsule":
        sides[1] -= sides[0]
    return (
        f'<geom type="{shape["kind"]}" size="{numbers(np.array(sides) * scale / 2)}" '
        f'pos="{numbers((shape["position"] - centre) * scale)}" quat="{numbers(shape["orientation"])}"/>'
    )


def resized(hulls: list[np.ndarray], report: dict[str, Any], shapes: Sequence[dict[str, Any]] = ()) -> Item:
    primitives = {index: shape for index, shape in enumerate(shapes) if shape["kind"] != "hull"}
    hulls = [hull for index, hull in enumerate(hulls) if index not in primitives]
    centre = (np.array(report["mesh"]["low"]) + report["mesh"]["high"]) / 2
    scale = OBJECT_SIZE / report["mesh"]["longest_side"]
    return Item(
        list(filter(has_volume, ((points - centre) * scale for points in hulls))),
        [primitive_xml(shape, centre, scale) for shape in primitives.values()],
        OBJECT_MASS,
        (report["centre_of_mass"] - centre) * scale,
        np.array(report["inertia"]) * scale**2 * OBJECT_MASS / report["mass"],
    )


def numbers(values: Any) -> str:
    return " ".join(map(repr, np.ravel(values).tolist()))


def mesh_xml(name: str, hulls: list[np.ndarray]) -> str:
    return "".join(
        f'<mesh name="{name}_{number}" vertex="{numbers(hull)}"/>' for number, hull in enumerate(hulls)
    )


def body_xml(name: str, item: Item) -> str:
    tensor = numbers(item.inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]])
    inertial = f'<inertial pos="{numbers(item.centre_of_mass)}" mass="{item.mass}" fullinertia="{tensor}"/>'
    geoms = "".join(f'<geom type="mesh" mesh="{name}_{number}"/>' for number in range(len(item.hulls)))
    return f"<body><freejoint/>{inertial}{geoms}{''.join(item.primitives)}</body>"


def build(items: list[Item]) -> Any:
    assets = [mesh_xml(f"hull_{index}", item.hulls) for index, item in enumerate(items)]
    bodies = [body_xml(f"hull_{index}", item) for index, item in enumerate(items)]
    planes = [
        f'<geom type="plane" size="1 1 1" '
        f'pos="{-x * BIN_HALF_WIDTH} {-y * BIN_HALF_WIDTH} 0" zaxis="{x} {y} {z}"/>'
        for x, y, z in [(0, 0, 1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)]
    ]
    return mujoco.MjModel.from_xml_string(
        '<mujoco><option integrator="implicitfast"/><size memory="256M"/>'
        f"<asset>{''.join(assets)}</asset><worldbody>{''.join(planes + bodies)}</worldbody></mujoco>"
    )


def drop(model: Any, seed: int) -> Any:
    """Let the objects fall in a seeded order, two a layer and far enough apart not to touch at first."""
    random = np.random.default_rng(seed)
    data = mujoco.MjData(model)
    poses = data.qpos.reshape(-1, 7)
    reach = OBJECT_SIZE * 3**0.5 / 2
    for place, body in enumerate(random.permutation(len(poses))):
        offset = (BIN_HALF_WIDTH - reach) * (1 if place % 2 else -1)
        poses[body, :3] = (offset, offset, reach * (1 + 1.7 * place))
        poses[body, 3:] = Rotation.from_quat(random.normal(size=4)).as_quat()
    # Speeds are capped as in a gentle pour: from this height thin walls would pass through each other.
    while poses[:, 2].max() > 4 * OBJECT_SIZE and data.time < len(poses):
        mujoco.mj_step(model, data)
        np.maximum(data.qvel[2::6], -0.5, out=data.qvel[2::6])
    mujoco.mj_step(model, data, SETTLING_STEPS)
    return data


def time_steps(model: Any, settled: Any) -> tuple[float, float]:
    """Return the CPU microseconds and the contacts of a mean step."""
    data = mujoco.MjData(model)
    mujoco.mj_copyData(data, model, settled)
    contacts, start = 0, time.process_time()
    for _ in range(TIMED_STEPS):
        mujoco.mj_step(model, data)
        contacts += data.ncon
    microseconds = 1e6 * (time.process_time() - start) / TIMED_STEPS
    if any(warning.number for warning in data.warning):
        raise SystemExit("MuJoCo warned while stepping, so its time means nothing")
    return microseconds, contacts / TIMED_STEPS


def measure(bench: Bench) -> Table:
    ours, theirs = [], []
    for entry in bench.entries:
        folder = bench.output / "dunnage" / entry.path.name
        report = bench.run(*rival.matching_words(bench, entry, folder)).report
        ours.append(resized(rival.read_point_sets(folder / "hulls.obj"), report, report["shapes"]))
        theirs.append(resized(rival.read_point_sets(rival.kept_hulls(bench, entry)), report))
    copies = -(-MIN_OBJECTS // len(ours))
    models = {"": build(ours * copies), "CoACD ": build(theirs * copies)}

    table = Table()
    for seed in range(SEEDS):
        row: dict[str, str | float] = {"pile": seed}
        for prefix, model in models.items():
            settled = drop(model, seed)
            timings = sorted(time_steps(model, settled) for _ in range(bench.repeats))
            row[f"{prefix}step, us"], row[f"{prefix}contacts"] = timings[len(timings) // 2]
        table.add(row)
    step, their_step = table.total("step, us") / SEEDS, table.total("CoACD step, us") / SEEDS
    table.conclusion = (
        f"MuJoCo {mujoco.__version__}, {len(ours) * copies} objects: "
        f"{step:.0f} us a step against {their_step:.0f} ({their_step / step:.2f} times faster), "
        f"with {table.total('contacts') / SEEDS:.0f} contacts against "
        f"{table.total('CoACD contacts') / SEEDS:.0f}."
    )
    return table
