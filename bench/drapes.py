"""Seeded random drapes, each judged from its frames and its bodies' shapes alone."""

import csv
import json
import multiprocessing
import os
import shutil
import statistics
import subprocess
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import sheets
from corpus import Bench
from scale import write_wavy_ring
from scipy.spatial.transform import Rotation
from table import Table

COUNTS = {"barrier": 200, "vbd": 40}
DURATION = 0.8  # s
KINDS = ("box", "blade", "sphere", "capsule", "cylinder", "hulls")
MOTIONS = ("static", "dynamic", "kinematic")
MATERIALS = ("film_ldpe", "film_pet", "paper")
HULLS = "ring"
CORNER_UP = (45, -35.2644)  # roll and pitch, degrees
TOP_SPEED = 2  # m/s
PEAK_TO_MEAN = 1.875  # of a drive's speed
CLEARANCE = 0.03  # m, the least from a kinematic body to the floor
CYLINDER_SIDES = 256  # of the prism round a cylinder, which overstates a depth by 5 um at most


@dataclass(frozen=True)
class Outcome:
    seed: int
    state: str
    flags: tuple[str, ...]
    depth: float  # m
    stretch: float
    cpu_seconds: float

    @property
    def is_sound(self) -> bool:
        return self.state == "OK" and self.depth < 0


def kind_and_motion(seed: int) -> tuple[str, str]:
    return KINDS[seed % len(KINDS)], MOTIONS[seed // len(KINDS) % len(MOTIONS)]


def turn(degrees: np.ndarray | list[float]) -> Rotation:
    return Rotation.from_euler("xyz", degrees, degrees=True)


def circle(count: int) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles), np.zeros(count)])


def random_shape(kind: str, random: np.random.Generator, folder: Path) -> tuple[dict, np.ndarray, float]:
    """The scene's entry, and points that enclose the shape when grown by a radius."""
    if kind == "hulls":
        lines = (folder / HULLS / "hulls.obj").read_text().splitlines()
        return {"hulls": HULLS}, np.loadtxt([line[2:] for line in lines if line[:2] == "v "]), 0
    if kind in ("box", "blade"):
        size = random.uniform(0.05, 0.15, 3)
        if kind == "blade":
            size[0] = random.uniform(0.0002, 0.001)
        return {"box": {"size": size.tolist()}}, size * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5), 0
    diameter = random.uniform(0.02, 0.12)
    if kind == "sphere":
        return {"sphere": {"diameter": diameter}}, np.zeros((1, 3)), diameter / 2
    length = diameter + random.uniform(0.01, 0.12)
    shape, ends = {kind: {"diameter": diameter, "length": length}}, np.array([[0, 0, 0.5], [0, 0, -0.5]])
    if kind == "capsule":
        return shape, (length - diameter) * ends, diameter / 2
    return shape, (length * ends[:, None] + diameter / 2 * circle(CYLINDER_SIDES)).reshape(-1, 3), 0


def random_drive(random: np.random.Generator, body: dict, reach: float) -> list[dict]:
    """Two strokes, the first up into the sheet. No point of the body passes the top speed."""
    now, position, rotation, keys = 0.0, np.array(body["position"]), np.array(body["rotation"]), []
    lowest = position[2]
    for rise in (1.5, 0):
        span = random.uniform(0.15, 0.35)
        travel = min(random.uniform(0.5, 2.5), TOP_SPEED) * span / PEAK_TO_MEAN
        yaw = random.choice([0, 0, -1, 1]) * random.uniform(0, 0.5) * travel / reach
        heading = random.normal(size=3) + np.array([0, 0, rise])
        stroke = (travel - abs(yaw) * reach) * heading / np.linalg.norm(heading)
        if position[2] + stroke[2] < lowest:
            stroke[2] *= -1
        now, position, rotation = now + span, position + stroke, rotation + np.degrees([0, 0, yaw])
        keys.append({"time": now, "position": position.tolist(), "rotation": rotation.tolist()})
    return keys


def random_scene(seed: int, folder: Path) -> dict:
    random = np.random.default_rng(seed)
    kind, motion = kind_and_motion(seed)
    shape, points, radius = random_shape(kind, random, folder)
    middle, spread = {"box": (CORNER_UP, 10), "blade": ((0, 0), (60, 20))}.get(kind, ((0, 0), 90))
    rotation = [*(middle + random.uniform(-1, 1, 2) * spread), random.uniform(-180, 180)]
    points = turn(rotation).apply(points)
    # A drive turns a body about z alone, so its lowest point stays the lowest.
    lift = {"static": (0, 0.1), "dynamic": (0.001, 0.02), "kinematic": (CLEARANCE, 0.1)}[motion]
    position = np.array([0, 0, radius - points[:, 2].min() + random.uniform(*lift)])
    body = {"name": "body", "shape": shape, "motion": motion, "friction": random.uniform(0.1, 0.8)}
    body |= {"position": position.tolist(), "rotation": rotation}
    if motion == "kinematic":
        body["drive"] = random_drive(random, body, np.linalg.norm(points, axis=1).max() + radius)
    if motion == "dynamic":
        body["density"] = random.uniform(100, 2000)
        body["velocity"] = random.uniform([-0.3, -0.3, 0], [0.3, 0.3, 1.5]).tolist()
        body["angular_velocity"] = random.uniform(-3, 3, 3).tolist()

    tilt = random.uniform([-20, -20, -180], [20, 20, 180])
    along, across, normal = turn(tilt).as_matrix().T
    centre = position + random.uniform(-0.05, 0.05, 2) @ [along, across]
    centre += ((points @ normal).max() + radius + random.uniform(0.002, 0.03)) * normal
    centre[2] = max(centre[2], sheets.SIDE / 2 * (abs(along[2]) + abs(across[2])) + 0.002)
    sheet = {"name": "sheet", "material": str(random.choice(MATERIALS))}
    sheet |= {"thickness": random.uniform(25e-6, 100e-6), "size": [sheets.SIDE] * 2, "cells": [20, 20]}
    sheet |= {"position": centre.tolist(), "rotation": tilt.tolist()}
    floor = {"name": "floor", "shape": "plane", "friction": sheets.FRICTION}
    return {"duration": DURATION, "step": sheets.STEP, "bodies": [floor, body], "films": [sheet]}


def in_body_frame(sheet: sheets.Motion, body: dict, trace: Path) -> list[np.ndarray]:
    """The sheet's vertices in each frame. A step is a frame, so the trace has the poses after the first."""
    poses = [(body["position"], turn(body["rotation"]))] * len(sheet.vertices)
    if body["motion"] != "static":
        rows = list(csv.DictReader(trace.read_text().splitlines()))
        for index, row in enumerate(rows[: len(poses) - 1], 1):
            cells = {heading.split()[0]: cell for heading, cell in row.items()}
            pose = [float(cells[f"body.{key}"]) for key in ("x", "y", "z", "qx", "qy", "qz", "qw")]
            poses[index] = (pose[:3], Rotation.from_quat(pose[3:]))
    return [
        rotation.apply(vertices - position, inverse=True)
        for vertices, (position, rotation) in zip(sheet.vertices, poses, strict=True)
    ]


def distance_to_rod(corners: np.ndarray, half: float) -> float:
    """From triangles to a stretch of the z axis. One that it pierces gives the distance of its edges."""
    ends = np.array([[0, 0, half], [0, 0, -half]])
    edges = np.roll(corners, -1, axis=1) - corners
    normals = np.cross(edges[:, 0], edges[:, 1])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    least = np.inf
    # An edge is nearest to the rod where it is nearest to one of its ends, or to the whole axis.
    for offsets, runs in [*((end - corners, edges) for end in ends), (-corners[..., :2], edges[..., :2])]:
        shares = ((offsets * runs).sum(axis=2) / (runs**2).sum(axis=2).clip(1e-30)).clip(0, 1)
        points = corners + shares[..., None] * edges
        points[..., 2] -= points[..., 2].clip(-half, half)
        least = min(least, np.linalg.norm(points, axis=2).min())
    for end in ends:
        faces_it = ((np.cross(edges, end - corners) * normals[:, None]).sum(axis=2) >= 0).all(axis=1)
        least = np.abs(((end - corners[:, 0]) * normals).sum(axis=1))[faces_it].min(initial=least)
    return float(least)


def body_depth(motions: dict[str, sheets.Motion], body: dict, trace: Path) -> float:
    """A round body is taken from its dimensions, since its facets in a frame lie inside it."""
    sheet, deepest = motions["sheet"], -np.inf
    ((kind, size),) = body["shape"].items()
    if kind in ("box", "hulls"):
        for hull in motions["body"].pieces():
            for vertices, points in zip(sheet.vertices, hull, strict=True):
                deepest = sheets.depth(vertices, sheet.triangles, sheets.hull_planes(points), deepest)
        return deepest
    radius, half = size["diameter"] / 2, size.get("length", size["diameter"]) / 2
    frames = in_body_frame(sheet, body, trace)
    if kind != "cylinder":
        return radius - min(distance_to_rod(vertices[sheet.triangles], half - radius) for vertices in frames)
    sides = np.column_stack([circle(CYLINDER_SIDES), np.full(CYLINDER_SIDES, -radius)])
    planes = np.vstack([sides, [0, 0, 1, -half], [0, 0, -1, -half]])
    for vertices in frames:
        deepest = sheets.depth(vertices, sheet.triangles, planes, deepest)
    return deepest


def run_and_judge(dunnage: Path, folder: Path, solver: str, seed: int) -> Outcome:
    """An INVALID world ends with status 1, so this does not go through Bench.run."""
    scene, path, output = random_scene(seed, folder), folder / f"{seed}.json", folder / str(seed)
    scene["films"][0]["solver"] = solver
    path.write_text(json.dumps(scene, indent=2) + "\n")
    options = ["--frames", str(sheets.FRAME_RATE), "--threads", "1", "--quiet"]
    process = subprocess.run([dunnage, "run", path, "-o", output, *options], capture_output=True, text=True)
    if not (output / "summary.json").exists():
        raise SystemExit(f"dunnage run {path} ended with status {process.returncode}\n{process.stderr}")
    report, motions = json.loads((output / "summary.json").read_text()), sheets.read_frames(output / "frames")
    health, sheet = report["worlds"][0]["health"], motions["sheet"]
    depth = max(body_depth(motions, scene["bodies"][1], output / "trace.csv"), -sheet.vertices[..., 2].min())
    outcome = Outcome(
        seed, health["state"], tuple(health["flags"]), depth, sheets.stretch(sheet), report["cpu_seconds"]
    )
    shutil.rmtree(output)
    if outcome.is_sound:
        path.unlink()
    return outcome


def summary_row(name: str, outcomes: list[Outcome]) -> dict[str, str | float]:
    states, times = Counter(one.state for one in outcomes), [one.cpu_seconds for one in outcomes]
    return {
        "bodies": name,
        "drapes": len(outcomes),
        "penetrating": sum(not one.depth < 0 for one in outcomes),
        **{state: states[state] for state in ("OK", "DEGRADED", "INVALID")},
        "depth, mm": 1000 * max(one.depth for one in outcomes),
        "stretch, %": 100 * max(one.stretch for one in outcomes),
        "median CPU s": statistics.median(times),
        "worst CPU s": max(times),
    }


def measure(bench: Bench, solver: str = "barrier") -> Table:
    folder = bench.output / "drapes"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    write_wavy_ring(folder / "ring.obj", 2000)
    bench.run("collide", folder / "ring.obj", "-o", folder / HULLS, "--tolerance", "3%", "--up", "z")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # for the workers, which take a core each
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as pool:
        outcomes = list(
            pool.map(partial(run_and_judge, bench.dunnage, folder, solver), range(COUNTS[solver]))
        )

    table = Table()
    for name in (*KINDS, *MOTIONS):
        if group := [one for one in outcomes if name in kind_and_motion(one.seed)]:
            table.add(summary_row(name, group))
    table.add(summary_row("all", outcomes))
    total, slowest = table.rows[-1], max(outcomes, key=lambda one: one.cpu_seconds)
    flags = Counter(flag for one in outcomes if one.state == "DEGRADED" for flag in one.flags)
    named = ", ".join(f"{count} {flag}" for flag, count in flags.most_common())
    lines = [
        f"Of {len(outcomes)} drapes of {DURATION} s, {total['penetrating']} penetrate; {total['OK']} are OK, "
        f"{total['DEGRADED']} DEGRADED{f' ({named})' if named else ''} and {total['INVALID']} INVALID. "
        f"The times include writing the frames, and the slowest is seed {slowest.seed}."
    ]
    if unsound := [one for one in outcomes if not one.is_sound]:
        lines.append(f"\nThe scenes of these seeds are in {folder}:\n")
        lines += [
            f"- {one.seed} ({', '.join(kind_and_motion(one.seed))}): {' '.join([one.state, *one.flags])}, "
            f"depth {1000 * one.depth:.3f} mm, stretch {100 * one.stretch:.2f}%"
            for one in unsound
        ]
    table.conclusion = "\n".join(lines)
    return table
