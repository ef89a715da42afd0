"""The pick of picks.py in many worlds in MuJoCo Warp: python bench/picks_warp.py WORLDS"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from functools import partial

import mujoco
import mujoco_warp as mjw
import numpy as np
import warp as wp
from picks import MAX_SAG, PICK, mujoco_model, tool_pose

# Each cone has a solver path of its own on a GPU. With each, the constraint rows of one contact.
CONES = {
    "pyramidal": (mujoco.mjtCone.mjCONE_PYRAMIDAL, 4),
    "elliptic": (mujoco.mjtCone.mjCONE_ELLIPTIC, 3),
}
TABLE_CONTACTS = 4
WELD_ROWS = 6
WARM_UP_STEPS = 200  # past the moment at which the cups take hold
# A solver that stops at its limit loses no contact or row, and the sag judges its result.
SOLVER_LIMITS = mjw.OverflowType.ITERATIONS | mjw.OverflowType.LS_ITERATIONS

wp.set_module_options({"enable_backward": False})


@wp.kernel
def drive(
    positions: wp.array[wp.vec3],
    rotations: wp.array[wp.quat],
    vacuum: wp.array[float],
    steps_done: wp.array[int],
    mocap_pos: wp.array2d[wp.vec3],
    mocap_quat: wp.array2d[wp.quat],
    ctrl: wp.array2d[float],
):
    world, cup = wp.tid()
    step = steps_done[0]
    ctrl[world, cup] = vacuum[step]
    if cup == 0:
        mocap_pos[world, 0] = positions[step]
        mocap_quat[world, 0] = rotations[step]


@wp.kernel
def count(steps_done: wp.array[int]):
    steps_done[0] += 1


def captured(step: Callable[[], None]) -> Callable[[], None]:
    """The same work as one graph launch, where the device has graphs."""
    step()  # compiles
    if not wp.get_device().is_cuda:
        return step
    with wp.ScopedCapture() as capture:
        step()
    return partial(wp.capture_launch, capture.graph)


def time_pick(worlds: int, cone: str) -> tuple[float, float, str]:
    """World-steps a second, the worst sag in metres, and the settings."""
    scene = json.loads(PICK.read_text())
    box, tool = scene["cartons"][0], scene["grippers"][0]
    steps = round(scene["duration"] / scene["step"])

    # The box is held with one solve a control step and without the noslip pass.
    host = mujoco_model(box, tool)
    host.opt.timestep = scene["step"]
    host.opt.noslip_iterations = 0
    host.opt.cone, rows = CONES[cone]
    # The model has none of these, so their kernels need not run.
    for feature in ("FRICTIONLOSS", "LIMIT", "SPRING", "DAMPER", "EULERDAMP", "SENSOR"):
        host.opt.disableflags |= getattr(mujoco.mjtDisableBit, f"mjDSBL_{feature}")
    model = mjw.put_model(host)
    model.opt.run_qacc_smooth = False  # Newton's method starts from the last step's result
    model.opt.warn_overflow = 0  # read at the end, and not printed by the kernels
    nconmax = host.nu + TABLE_CONTACTS
    njmax = rows * nconmax + WELD_ROWS
    data = mjw.make_data(host, nworld=worlds, nconmax=nconmax, njmax=njmax)

    starts = scene["step"] * np.arange(steps)
    poses = [tool_pose(tool, box["size"][2], start + scene["step"]) for start in starts]
    positions = np.array([position for position, _ in poses])
    # MuJoCo Warp keeps w first in a wp.quat.
    rotations = np.array([[np.cos(yaw / 2), 0, 0, np.sin(yaw / 2)] for _, yaw in poses])
    steps_done = wp.zeros(1, dtype=int)
    arrays = [
        wp.array(positions, dtype=wp.vec3),
        wp.array(rotations, dtype=wp.quat),
        wp.array((starts >= tool["vacuum"][0]["time"]).astype(np.float32), dtype=float),
        steps_done,
        data.mocap_pos,
        data.mocap_quat,
        data.ctrl,
    ]

    def step() -> None:
        wp.launch(drive, dim=(worlds, host.nu), inputs=arrays)
        wp.launch(count, dim=1, inputs=[steps_done])
        mjw.step(model, data)

    advance = captured(step)
    for _ in range(WARM_UP_STEPS):
        advance()
    mjw.reset_data(model, data)
    steps_done.zero_()

    wp.synchronize()
    start = time.perf_counter()
    for _ in range(steps):
        advance()
    wp.synchronize()
    seconds = time.perf_counter() - start

    overflow = mjw.OverflowType(int(np.bitwise_or.reduce(data.overflow.numpy()))) & ~SOLVER_LIMITS
    if overflow:
        raise SystemExit(f"MuJoCo Warp overflowed with the {cone} cone: {overflow!r}")
    tops = data.xpos.numpy()[:, host.body("box").id] + [0, 0, box["size"][2] / 2]
    sag = float(np.linalg.norm(tops - positions[-1], axis=1).max())
    settings = f"one {1000 * scene['step']:g} ms step, {cone} cone, nconmax {nconmax}, njmax {njmax}"
    return worlds * steps / seconds, sag, settings


def steps_per_second(worlds: int) -> tuple[float, str]:
    """World-steps of 4 ms a wall second, with the fastest settings that hold the box in every world."""
    held = []
    for cone in CONES:
        rate, sag, settings = time_pick(worlds, cone)
        print(f"{settings}: {rate:,.0f} steps/s, sag {1000 * sag:.2f} mm", file=sys.stderr)
        if sag <= MAX_SAG:
            held.append((rate, settings))
    if not held:
        raise SystemExit("MuJoCo Warp did not hold the box in every world")
    rate, settings = max(held)
    device = wp.get_device()
    graph = ", CUDA graph" if device.is_cuda else ""
    return rate, f"MuJoCo Warp {mjw.__version__} on {device.name}: {settings}{graph}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=int)
    worlds = parser.parse_args().worlds
    if worlds < 1:
        parser.error("worlds must be at least 1")
    rate, settings = steps_per_second(worlds)
    print(f"{worlds} worlds: {rate:,.0f} world-steps/s ({settings})")
