"""The time of a 4 ms step on one core, beside MuJoCo's rigid box on adhesion actuators in the same pick."""

import itertools
import json
import statistics
import time
from pathlib import Path

import mujoco
import numpy as np
from corpus import Bench
from table import Table

SCENES = Path(__file__).resolve().parents[1] / "examples" / "scenes"
PICK = SCENES / "carton_pick.json"
CUP_RADIUS = 0.0127  # m
CUP_FORCE = 15  # N
MAX_SAG = 0.002  # m; a box that ends further than this from its place under the tool was not held


def mujoco_model(box: dict, tool: dict) -> mujoco.MjModel:
    """The tool is welded to a mocap body, since a mocap body has no velocity for friction to follow."""
    grid = [
        (np.arange(n) - (n - 1) / 2) * pitch for n, pitch in zip(tool["cups"], tool["pitch"], strict=True)
    ]
    places = list(itertools.product(*grid))
    cups = "".join(
        f'<body name="cup{i}" pos="{x} {y} {CUP_RADIUS}"><geom size="{CUP_RADIUS}" mass="0.01" '
        'friction="0.6" margin="0.001" gap="0.001"/></body>'
        for i, (x, y) in enumerate(places)
    )
    actuators = "".join(
        f'<adhesion body="cup{i}" ctrlrange="0 1" gain="{CUP_FORCE}"/>' for i in range(len(places))
    )
    half = " ".join(str(side / 2) for side in box["size"])
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="0.002" cone="elliptic" noslip_iterations="3"/>
          <worldbody>
            <geom type="plane" size="2 2 0.1" friction="0.5"/>
            <body name="box" pos="0 0 {box["position"][2]}">
              <freejoint/><geom type="box" size="{half}" mass="{box["contents"]["mass"]}" friction="0.5"/>
            </body>
            <body name="target" mocap="true" pos="0 0 {tool["position"][2]}"/>
            <body name="tool" pos="0 0 {tool["position"][2]}">
              <freejoint/><inertial pos="0 0 0" mass="5" diaginertia="0.05 0.05 0.05"/>{cups}
            </body>
          </worldbody>
          <equality><weld body1="target" body2="tool" solref="0.005 1"/></equality>
          <actuator>{actuators}</actuator>
        </mujoco>""")


def tool_pose(tool: dict, lowest: float, now: float) -> tuple[np.ndarray, float]:
    """The position, and the yaw in radians. A rigid cup has no stroke, so it stops at the `lowest` height."""
    keys = [{"time": 0, "position": tool["position"]}, *tool["drive"]]
    poses = np.array([[*key["position"], np.radians(key.get("rotation", [0, 0, 0])[2])] for key in keys])
    poses[:, 2] = np.maximum(poses[:, 2], lowest)
    place = np.interp(now, [key["time"] for key in keys], np.arange(len(keys)))
    index = min(int(place), len(keys) - 2)
    t = place - index
    pose = poses[index] + (poses[index + 1] - poses[index]) * t**3 * (10 + t * (6 * t - 15))
    return pose[:3], pose[3]


def time_mujoco() -> tuple[float, float]:
    """The median and the 99th percentile, in microseconds."""
    scene = json.loads(PICK.read_text())
    box, tool = scene["cartons"][0], scene["grippers"][0]
    model = mujoco_model(box, tool)
    data = mujoco.MjData(model)
    times = []
    for _ in range(round(scene["duration"] / scene["step"])):
        position, yaw = tool_pose(tool, box["size"][2], data.time + scene["step"])
        data.mocap_pos[0], data.mocap_quat[0] = position, [np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)]
        data.ctrl[:] = data.time >= tool["vacuum"][0]["time"]
        start = time.perf_counter_ns()
        mujoco.mj_step(model, data, 2)
        times.append((time.perf_counter_ns() - start) / 1000)
    sag = np.linalg.norm(data.body("box").xpos + np.array([0, 0, box["size"][2] / 2]) - position)
    if sag > MAX_SAG:
        raise SystemExit(f"MuJoCo did not hold the box: it ends {1000 * sag:.1f} mm from its place")
    return float(np.median(times)), float(np.percentile(times, 99))


def time_dunnage(bench: Bench, scene: Path) -> tuple[float, float, str]:
    report = bench.run("run", scene, "-o", bench.output / "carton", "--threads", "1").report
    grasp = report["worlds"][0]["grasps"][0]
    outcome = "held" if grasp["held"] else f"lost at {grasp['lost_at']} s"
    return report["step_time_us"]["median"], report["step_time_us"]["p99"], outcome


def measure(bench: Bench) -> Table:
    bench.run("demo", "-o", bench.output / "demo")
    scenes = {
        "pick": PICK,
        "chirp": SCENES / "carton_chirp.json",
        "peel": bench.output / "demo" / "scenes" / "peel.json",
    }
    rival = f"pick, MuJoCo {mujoco.__version__}"
    # The engines take turns, so that a busy spell falls on both.
    rounds = [
        {
            rival: (*time_mujoco(), "held"),
            **{name: time_dunnage(bench, path) for name, path in scenes.items()},
        }
        for _ in range(bench.repeats)
    ]
    table = Table()
    for name in rounds[0]:
        median, slow = (statistics.median(one[name][column] for one in rounds) for column in (0, 1))
        table.add(
            {
                "scene": name,
                "median, us": float(median),
                "99th percentile, us": float(slow),
                "ratio": slow / median,
                "carton": rounds[0][name][2],
            }
        )
    theirs, ours = (float(row["median, us"]) for row in table.rows[:2])
    worst = max(float(row["ratio"]) for row in table.rows[1:])
    table.conclusion = (
        f"{ours:.1f} us against {theirs:.1f} us: {ours / theirs:.2f} times MuJoCo's time. "
        f"The 99th percentile is at most {worst:.1f} times the median."
    )
    return table
