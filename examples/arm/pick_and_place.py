#!/usr/bin/env python3
"""A six-axis arm in MuJoCo, under 250 Hz control, takes a carton from one table to the other."""

import argparse
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np
from dunnage.mujoco import Simulation

HERE = Path(__file__).resolve().parent
PERIOD = 0.004  # s, of the controller
BANDWIDTH = 50.0  # rad/s
GENTLE, FAST = 1.6, 0.3  # s, from above one table to above the other
PRESS = 0.003  # m, of the cups into the carton
DRAW = 0.013  # m, by which the vacuum lifts the carton into the cups


class Controller:
    """Computed torque on the tool's pose. It knows the arm's own dynamics, and nothing of the load."""

    def __init__(self, model: mujoco.MjModel) -> None:
        self.model, self.own = model, mujoco.MjData(model)
        self.site = model.site("lips").id
        self.body = model.site_bodyid[self.site]
        self.jacobian, self.jacobian_rate = np.zeros((2, 6, 6))
        self.error, self.turn, self.torques = np.zeros(6), np.zeros(4), np.zeros(6)

    def __call__(self, angles: np.ndarray, rates: np.ndarray, goal: np.ndarray) -> np.ndarray:
        """`goal` has rows for the pose, its rate and its acceleration: x, y, z, roll, pitch and yaw."""
        model, own, jacobian, rate = self.model, self.own, self.jacobian, self.jacobian_rate
        own.qpos, own.qvel = angles, rates
        mujoco.mj_kinematics(model, own)
        mujoco.mj_comPos(model, own)
        mujoco.mj_comVel(model, own)
        position = own.site_xpos[self.site]
        mujoco.mj_jac(model, own, jacobian[:3], jacobian[3:], position, self.body)
        mujoco.mj_jacDot(model, own, rate[:3], rate[3:], position, self.body)

        self.error[:3] = goal[0, :3] - position
        mujoco.mju_mat2Quat(self.turn, own.site_xmat[self.site])
        mujoco.mju_subQuat(self.error[3:], [np.cos(goal[0, 5] / 2), 0, 0, np.sin(goal[0, 5] / 2)], self.turn)
        self.error[3:] = own.site_xmat[self.site].reshape(3, 3) @ self.error[3:]
        wanted = goal[2] + 2 * BANDWIDTH * (goal[1] - jacobian @ rates) + BANDWIDTH**2 * self.error
        own.qacc = np.linalg.solve(jacobian, wanted - rate @ rates)
        mujoco.mj_rne(model, own, 1, self.torques)
        return self.torques + model.dof_damping * rates + model.dof_armature * own.qacc


def path(swing: float) -> Iterator[tuple[str, np.ndarray, bool]]:
    """Yield the stage, the goal and the vacuum for each period. Each move has the least jerk."""
    top, quarter = 0.5, np.pi / 2
    stages = [  # the name, its seconds, then x, y, z and yaw at its end, and the vacuum
        ("approach", 0.8, (0.7, -0.4, top + 0.05, 0), False),
        ("descend", 0.4, (0.7, -0.4, top - PRESS, 0), False),
        ("seal", 0.5, (0.7, -0.4, top - PRESS, 0), True),
        ("lift", 0.7, (0.7, -0.4, top + 0.2, 0), True),
        ("weigh", 0.6, (0.7, -0.4, top + 0.2, 0), True),
        ("swing", swing, (0.7, 0.4, top + 0.2, quarter), True),
        ("lower", 0.8, (0.7, 0.4, top - DRAW, quarter), True),
        ("release", 0.3, (0.7, 0.4, top - DRAW, quarter), False),
        ("retreat", 0.5, (0.7, 0.4, top + 0.2, quarter), False),
    ]
    start = np.array([0.6, 0, 0.9, 0, 0, 0])
    for stage, seconds, (x, y, z, yaw), vacuum in stages:
        end, count = np.array([x, y, z, 0, 0, yaw]), round(seconds / PERIOD)
        for t in np.arange(count) / count:
            shares = (
                t**3 * (10 - 15 * t + 6 * t * t),
                30 * t * t * (1 - t) ** 2 / seconds,
                60 * t * (1 - t) * (1 - 2 * t) / seconds**2,
            )
            goal = np.outer(shares, end - start)
            goal[0] += start
            yield stage, goal, vacuum
        start = end


def build(**options) -> Simulation:
    model = mujoco.MjModel.from_xml_path(str(HERE / "arm.xml"))
    return Simulation(model, mujoco.MjData(model), HERE / "scene.json", grippers={"tool": "lips"}, **options)


def run(simulation: Simulation, swing: float) -> Iterator[str]:
    """Take one control step for each stage's name that is yielded."""
    model, data = simulation.model, simulation.data
    controller, steps = Controller(model), round(PERIOD / model.opt.timestep)
    for stage, goal, vacuum in path(swing):
        data.ctrl = controller(data.qpos, data.qvel, goal)
        simulation.world.set_vacuum("tool", vacuum)
        simulation.step(steps)
        yield stage


def report(simulation: Simulation, stages: Iterator[str]) -> None:
    model, data, world = simulation.model, simulation.data, simulation.world
    gravity, load = -model.opt.gravity[2], 0.0
    for stage in stages:
        if stage == "weigh":
            load = data.sensor("wrist force").data[2] - model.body("tool").mass[0] * gravity
    box, grasp = world.object("box"), world.grasp("tool", "box")
    print(f"At rest the wrist reads {load:.2f} N, and the carton weighs {box.mass * gravity:.2f} N.")
    if np.isnan(grasp.lost_at):
        print(f"Placed {1000 * np.linalg.norm(box.position - (0.7, 0.4, 0.4)):.1f} mm from the goal.")
    else:
        print(f"Peeled off at {grasp.lost_at:.2f} s.")


def shown(simulation: Simulation, stages: Iterator[str]) -> Iterator[str]:
    import mujoco.viewer

    others = set(threading.enumerate())
    with mujoco.viewer.launch_passive(simulation.model, simulation.data) as viewer:
        mujoco.mjv_defaultFreeCamera(simulation.model, viewer.cam)
        start = time.monotonic()
        for count, stage in enumerate(stages):
            if count % 8 == 0 and viewer.is_running():
                with viewer.lock():
                    viewer.user_scn.ngeom = 0
                    simulation.draw(viewer.user_scn)
                viewer.sync()
                time.sleep(max(0, start + simulation.data.time - time.monotonic()))
            yield stage
    for thread in set(threading.enumerate()) - others:
        thread.join(5)  # the viewer's last frame must end before Python closes its window


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fast", action="store_true", help=f"swing in {FAST} s instead of {GENTLE} s")
    parser.add_argument("--view", action="store_true", help="watch it in MuJoCo's viewer")
    args = parser.parse_args()
    simulation = build()
    stages = run(simulation, FAST if args.fast else GENTLE)
    report(simulation, shown(simulation, stages) if args.view else stages)


if __name__ == "__main__":
    main()
