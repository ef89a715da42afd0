#!/usr/bin/env python3
"""Time many picks on a GPU, beside all of the machine's processors and MuJoCo Warp's rigid boxes."""

import argparse
import os
import time
from pathlib import Path

import dunnage
import gymnasium
import numpy as np
from dunnage.gym import scripted_policy
from table import Table

SCENES = Path(__file__).resolve().parents[1] / "examples" / "scenes"
STEPS = {"carton_pick.json": 1000, "carton_chirp.json": 1625}
ACTIONS = 150  # about two episodes, so that the resets are counted


def batch_of(scene: str, worlds: int, device: str) -> dunnage.Batch:
    """No two worlds are alike."""
    random = np.random.default_rng(0)
    values = {
        "box.contents.mass": random.uniform(1, 5, worlds),
        "tool.friction": random.uniform(0.5, 0.8, worlds),
    }
    return dunnage.Batch(SCENES / scene, worlds, values, device=device)


def rate(batch: dunnage.Batch, steps: int, steps_a_call: int) -> float:
    """Steps a second, of all worlds together."""
    batch.reset()
    np.asarray(batch.time)  # waits for the GPU
    start = time.perf_counter()
    for _ in range(steps // steps_a_call):
        states = batch.step(steps_a_call)
    np.asarray(states)
    return len(batch) * steps / (time.perf_counter() - start)


def compare_scene(table: Table, scene: str, worlds: int) -> float:
    """Return the GPU's rate with a call for each step, as in a control loop."""
    on_gpu, on_cpu = (batch_of(scene, worlds, device) for device in ("cuda", "cpu"))
    steps = STEPS[scene]
    # The CPU is fastest with the whole run in one call, which keeps each world in its cache.
    ours, whole, cpu = rate(on_gpu, steps, 1), rate(on_gpu, steps, steps), rate(on_cpu, steps, steps)
    held, wanted = on_gpu.grasp("tool", "box").held.numpy(), on_cpu.grasp("tool", "box").held
    add_row(table, scene, worlds, ours, whole, cpu, f"{(held == wanted).sum()}, with {wanted.sum()} held")
    return ours


def environment_rate(worlds: int, device: str) -> tuple[float, int]:
    """Steps a second, ten to an action, and the cartons placed. The policy's time is left out."""
    envs = gymnasium.make_vec("dunnage/PickAndPlace-v0", worlds, device=device)
    observations, seconds, placed = np.asarray(envs.reset(seed=0)[0]), 0.0, 0
    for _ in range(ACTIONS):
        actions, start = scripted_policy(observations), time.perf_counter()
        result = envs.step(actions)
        observations = np.asarray(result[0])
        seconds += time.perf_counter() - start
        placed += int(result[4]["is_success"].sum())
    return 10 * worlds * ACTIONS / seconds, placed


def add_row(
    table: Table, job: str, worlds: int, ours: float, whole: float | str, cpu: float, same: str
) -> None:
    table.add(
        {
            "job": job,
            "worlds": worlds,
            "GPU, million steps/s": ours / 1e6,
            "in one call": whole if isinstance(whole, str) else whole / 1e6,
            f"{os.cpu_count()} processors": cpu / 1e6,
            "ratio": ours / cpu,
            "same outcomes": same,
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", type=int, nargs="?", default=4096)
    parser.add_argument("--no-peer", action="store_true", help="leave MuJoCo Warp out")
    args = parser.parse_args()
    table = Table()
    pick, _ = (compare_scene(table, scene, args.worlds) for scene in STEPS)
    (ours, placed), (cpu, wanted) = (environment_rate(args.worlds, device) for device in ("cuda", "cpu"))
    add_row(table, "Gymnasium", args.worlds, ours, "", cpu, f"{placed} placed, against {wanted}")
    if not args.no_peer:
        import picks_warp

        theirs, settings = picks_warp.steps_per_second(args.worlds)
        print(
            f"\n{settings}: {theirs / 1e6:.3g} million steps/s. The pick is {pick / theirs:.2f} times that."
        )


if __name__ == "__main__":
    try:
        main()
    except dunnage.DeviceError as error:
        raise SystemExit(error) from None
