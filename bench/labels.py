"""A label under ASTM D3330's roller against Hertz, and peels against Kendall, for both film solvers."""

import math
import sys
import time
from pathlib import Path

import numpy as np
from corpus import Bench
from table import Table

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))

STEP = 0.01  # s
SPEED = 0.02  # m/s, of the roller and of a peel's front
THICKNESS, MODULUS, SKIN = 8e-5, 4e9, 4e-4
REST = THICKNESS / 2 + SKIN  # of the mid-surface, off what it lies on
LENGTH, START = 0.01, 0.011  # of the label, and from the roller to its middle, m
MASS, RADIUS, WIDTH, RUBBER = 2.04, 0.047625, 0.04445, 9.35e6
TUBE = 0.025
GUIDES = {
    "behind": (-RADIUS - 0.02, 0),
    "ahead": (RADIUS + 0.02, 0),
    "left": (0, WIDTH / 2 + 0.02),
    "right": (0, -WIDTH / 2 - 0.02),
}
ENERGY, PRESSURE, DOSE = 380, 1e5, 36600  # of the preset
CELLS = (0.0025, 0.00125)
PET = {"name": "label", "material": "film_pet", "thickness": THICKNESS}


def hertz_wet_out(line_load: float, curvature: float) -> float:
    half_width = math.sqrt(4 * line_load * 0.75 / (math.pi * RUBBER * (1 / RADIUS + curvature)))
    edge = math.sqrt(1 - (PRESSURE * math.pi * half_width / (2 * line_load)) ** 2)
    dose = line_load / SPEED * 2 / math.pi * (edge * math.sqrt(1 - edge**2) + math.asin(edge))
    return 1 - math.exp(-dose / DOSE)


def grid_mesh(profile: list[tuple[float, float]], width: float, rows: int) -> dict:
    """A profile in x and z, swept along y."""
    count = len(profile)
    corners = [row * count + column for row in range(rows) for column in range(count - 1)]
    return {
        "vertices": [[x, width * (row / rows - 0.5), z] for row in range(rows + 1) for x, z in profile],
        "triangles": [t for i in corners for t in ([i, i + 1, i + count + 1], [i, i + count + 1, i + count])],
    }


def roller_x(way: float, on_tube: bool) -> float:
    """Of its axis, when the line of contact is `way` along the substrate."""
    return (RADIUS + TUBE) * math.sin(way / TUBE) if on_tube else way


def roller_scene(solver: str, cell: float, on_tube: bool) -> dict:
    """The label is centred on the origin. The roller rests between four frictionless guides."""
    ways = np.linspace(-LENGTH / 2, LENGTH / 2, round(LENGTH / cell) + 1).tolist()
    x = roller_x(-START, on_tube)
    if on_tube:
        rest = TUBE + REST + cell**2 / (8 * TUBE)
        profile = [(rest * math.sin(way / TUBE), rest * math.cos(way / TUBE) - TUBE) for way in ways]
        shape = {"cylinder": {"diameter": 2 * TUBE, "length": 0.06}}
        substrate = {"shape": shape, "position": [0, 0, -TUBE], "rotation": [90, 0, 0]}
        z = (RADIUS + TUBE) * math.cos(START / TUBE) - TUBE
    else:
        profile, substrate = [(way, REST) for way in ways], {"shape": "plane"}
        z = REST + math.sqrt((RADIUS + REST) ** 2 - (START - LENGTH / 2) ** 2)
    roller = {
        "name": "roller",
        "motion": "dynamic",
        "shape": {"cylinder": {"diameter": 2 * RADIUS, "length": WIDTH}},
        "position": [x, 0, z],
        "rotation": [90, 0, 0],
        "mass": MASS,
        "friction": 0,
        "rubber_modulus": RUBBER,
    }
    guide = {"motion": "kinematic", "shape": {"box": {"size": [0.04] * 3}}, "friction": 0}
    guides = [{**guide, "name": name, "position": [x + dx, y, RADIUS]} for name, (dx, y) in GUIDES.items()]
    mesh = grid_mesh(profile, WIDTH, round(WIDTH / cell))
    return {
        "version": 1,
        "step": STEP,
        "bodies": [{"name": "substrate", **substrate}, roller, *guides],
        "films": [{**PET, "solver": solver, "mesh": mesh, "adhesive": "acrylic"}],
    }


def health_of(world) -> str:
    return " ".join([world.health.worst.name, *(flag.name for flag in world.health.flags_seen)])


def roll(solver: str, cell: float, on_tube: bool) -> dict[str, str | float]:
    import dunnage

    world, loads, start = dunnage.World(roller_scene(solver, cell, on_tube)), [], time.process_time()
    for way in np.arange(-START, 0.7 * LENGTH, STEP * SPEED).tolist():
        for name, (dx, y) in GUIDES.items():
            world.move(name, [roller_x(way, on_tube) + dx, y, RADIUS])
        world.step()
        if abs(way) <= LENGTH / 2:
            loads.append(world.film("label").roller_load)
    line_load, wet_outs = MASS * 9.81 / WIDTH, world.wet_out("label")
    expected = hertz_wet_out(line_load, 1 / TUBE if on_tube else 0)
    return {
        "test": "roller on a tube" if on_tube else "roller on a plate",
        "solver": solver,
        "cell, mm": 1000 * cell,
        "N/m": float(np.mean(loads)),
        "expected": line_load,
        "least to most": f"{min(loads):.0f} to {max(loads):.0f}",
        "bonded": f"{np.count_nonzero(wet_outs)} of {len(wet_outs)}",
        "wet-out": f"{world.film('label').wet_out:.3f} ({wet_outs.min():.3f} to {wet_outs.max():.3f})",
        "Hertz": f"{expected:.3f}",
        "CPU s": time.process_time() - start,
        "health": health_of(world),
    }


def kendall_force(degrees: float) -> float:
    """Per width, N/m."""
    stretching, lever = MODULUS * THICKNESS, 1 - math.cos(math.radians(degrees))
    return stretching * (math.sqrt(lever**2 + 2 * ENERGY / stretching) - lever)


def peel(solver: str, cell: float, degrees: float) -> dict[str, str | float]:
    """A flat strip starts bonded but for its tail. A grip swings that up, and then draws it at the angle."""
    import dunnage

    tail, width, angle = 16 * cell, 4 * cell, math.radians(degrees)
    strip = {
        **PET,
        "solver": solver,
        "size": [3 * tail, width],
        "cells": [48, 4],
        "position": [tail / 2, 0, REST],
        "adhesive": {"wet_out": 1, "low": [-tail / 2, -1, -1]},
        "pins": [{"high": [-1.5 * tail, 1, 1], "to": "grip"}],
    }
    grip = {"name": "grip", "motion": "kinematic", "shape": {"sphere": {"diameter": 0.001}}}
    bodies = [{"name": "plate", "shape": "plane"}, {**grip, "position": [-tail, 1, 0]}]
    world = dunnage.World({"version": 1, "step": STEP, "bodies": bodies, "films": [strip]})
    forces, start = [], time.process_time()
    along, across = (np.array([-math.cos(a), 0, math.sin(a)]) for a in (angle, angle + math.pi / 2))
    for turn in np.linspace(0, angle, 50).tolist():
        place = np.array([-0.8 * tail * math.cos(turn), 1, 0.8 * tail * math.sin(turn) + cell * turn / 2])
        place[0] -= 0.2 * tail * (1 - turn / angle) * math.cos(turn)
        world.move("grip", place)
        world.step()
    for _ in range(round(28 * cell / SPEED / STEP)):
        state = world.film("label")
        if state.bonded_area < 0.35 * state.adhesive_area or world.health.state.name == "INVALID":
            break
        if state.bonded_area < 0.85 * state.adhesive_area:
            forces.append(state.peel_force / width)
        # The grip slides aside until it pulls at the angle, as the carriage of a peel tester does.
        place -= across * np.clip(state.pin_force @ across / (ENERGY * width), -0.1, 0.1) * tail / 20
        place += (along + np.array([1, 0, 0])) * SPEED * STEP
        world.move("grip", place)
        world.step()
    forces = forces or [math.nan]
    return {
        "test": f"peel at {degrees} degrees",
        "solver": solver,
        "cell, mm": 1000 * cell,
        "N/m": float(np.mean(forces)),
        "expected": kendall_force(degrees),
        "least to most": f"{min(forces):.0f} to {max(forces):.0f}",
        "bonded": "",
        "wet-out": "",
        "Hertz": "",
        "CPU s": time.process_time() - start,
        "health": health_of(world),
    }


def measure(bench: Bench) -> Table:
    table, sentences = Table(), []
    for solver in ("barrier", "vbd"):
        rolls = [roll(solver, cell, on_tube) for on_tube in (True, False) for cell in CELLS]
        peels = [peel(solver, cell, degrees) for degrees in (90, 180) for cell in CELLS]
        for row in rolls + peels:
            table.add(row)
        errors = [
            max(abs(float(row["N/m"]) / float(row["expected"]) - 1) for row in rows)
            for rows in (rolls, peels)
        ]
        sentences.append(
            f"With {solver}, line loads are within {errors[0]:.1%}, and peels within {errors[1]:.1%}."
        )
    table.conclusion = " ".join(sentences)
    return table
