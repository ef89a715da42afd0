"""Adhesive, as a scene states it and as the trace, the summary and the package report it."""

import csv
import json
from pathlib import Path

import dunnage
import numpy as np
import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "scenes" / "label_roll.json"
REST = 4.4e-4  # of a label's mid-surface, off what it lies on


def label(**keys):
    return {"name": "label", "material": "film_pet", "thickness": 8e-5, "cells": [4, 4], **keys}


def test_the_example_rolls_its_label_onto_the_carton(tmp_path):
    report = dunnage.run(EXAMPLE, tmp_path, set={"label.cells": [6, 6]})
    world = report["worlds"][0]
    adhesive = world["films"][0]["adhesive"]
    assert world["health"]["state"] == "OK"
    assert adhesive["bonded_area"] == pytest.approx(0.04 * 0.04445) == adhesive["area"]
    with (tmp_path / "trace.csv").open() as file:
        rows = list(csv.DictReader(file))
    load, area, wet_out = (
        np.array([float(row[f"label.{name}"]) for row in rows])
        for name in ("roller_load [N/m]", "bonded_area [m2]", "wet_out [-]")
    )
    assert load[(area > 0) & (area < area[-1])].mean() == pytest.approx(450, rel=0.05)
    assert load[0] == load[-1] == 0 and (np.diff(area) >= 0).all()
    assert wet_out[-1] == pytest.approx(adhesive["wet_out"]) == pytest.approx(0.44, abs=0.03)
    assert float(rows[-1]["label.peel_force [N]"]) < 0.01


def test_a_bonded_label_follows_a_face_that_bends_away():
    carton = {"name": "box", "size": [0.2, 0.2, 0.1], "position": [0, 0, -0.05], "fixed": True}
    film = label(size=[0.02, 0.02], position=[0, 0, REST], adhesive={"wet_out": 0.5})
    load = {"on": "box", "face": "+z", "pressure": 500, "ramp": 0.1}
    world = dunnage.World(
        {"version": 1, "gravity": [0, 0, 0], "cartons": [carton], "films": [film], "loads": [load]}
    )
    world.step(75)
    bend = world.deflection("box", "+z")
    assert bend < -5e-4
    assert world.surface("label")[0][12, 2] - REST == pytest.approx(bend, abs=2e-5)
    assert (world.wet_out("label") == 0.5).all() and not world.health.flags_seen


@pytest.mark.parametrize("solver", ["barrier", "vbd"])
def test_a_kinematic_body_lifts_a_label_by_its_upper_face(solver):
    hand = {
        "name": "hand",
        "motion": "kinematic",
        "position": [0, 0, 0.05],
        "drive": [{"time": 0.4, "position": [0.05, 0, 0.1], "rotation": [0, 0, 90]}],
    }
    adhesive = {"face": "upper", "wet_out": 1, "high": [0, 1, 1]}
    film = label(size=[0.02, 0.02], position=[0, 0, -REST], adhesive=adhesive, solver=solver)
    world = dunnage.World({"version": 1, "bodies": [hand], "films": [film]})
    world.step(125)
    assert world.surface("label")[0][0] == pytest.approx([0.06, -0.01, 0.05 - REST], abs=5e-5)
    assert world.wet_out("label").reshape(5, 5).tolist() == [[1, 1, 1, 0, 0]] * 5
    assert world.film("label").bonded_area == world.film("label").adhesive_area < 0.02**2
    with pytest.raises(dunnage.InputError, match="a film"):
        world.wet_out("hand")


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"label.adhesive": "glue"}, "acrylic"),
        ({"label.adhesive.peel_energy": -1}, "label.adhesive.peel_energy"),
        ({"label.adhesive.peel": 1}, "peel_energy"),
        ({"behind.rubber_modulus": 1e6}, "behind.rubber_modulus"),
    ],
)
def test_bad_keys_are_named(change, words):
    with pytest.raises(dunnage.InputError, match=words):
        dunnage.World(json.loads(EXAMPLE.read_text()), set=change)


@pytest.mark.parametrize(
    ("solver", "side", "count"), [("vbd", 0.01, 1), ("vbd", 0.1, 0), ("barrier", 0.01, 0)]
)
@pytest.mark.filterwarnings("ignore::dunnage.InputWarning")
def test_a_label_too_stiff_for_vbd_draws_a_warning(tmp_path, solver, side, count):
    scene = {"version": 1, "duration": 0.004, "films": [label(size=[side, side], solver=solver)]}
    warnings = dunnage.run(scene, tmp_path)["warnings"]
    assert sum("label.solver is vbd" in warning for warning in warnings) == count


def test_a_vbd_sheet_that_lands_square_on_a_carton_has_room_for_its_contacts():
    carton = {"name": "box", "size": [0.1, 0.1, 0.1], "position": [0, 0, 0.05]}
    film = {"size": [0.2, 0.2], "cells": [12, 12], "position": [0, 0, 0.11], "solver": "vbd"}
    world = dunnage.World(
        {"version": 1, "bodies": [{"shape": "plane"}], "cartons": [carton], "films": [film]}
    )
    world.step(15)
    assert not world.health.flags_seen
