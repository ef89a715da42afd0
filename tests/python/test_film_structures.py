"""Films that carry a load, are fixed to something, or are struck between two steps."""

from pathlib import Path

import numpy as np
import pytest
from scenes import TABLE
from test_films import BLOCK, play

ALL = {"low": [-1, -1, -1], "high": [1, 1, 1]}
CARTON = {"name": "box", "fixed": True, "size": [0.3, 0.3, 0.1], "position": [0, 0, 0.05]}


@pytest.mark.parametrize("pressure", [-1000, 1000])
def test_a_pinned_label_follows_a_bending_face(pressure, tmp_path: Path):
    scene = {"cartons": [CARTON], "loads": [{"on": "box", "face": "+z", "pressure": pressure, "ramp": 0.2}]}
    label = {"name": "label", "position": [0, 0, 0.1005], "size": [0.02, 0.02], "cells": [2, 2]}
    bare = play(tmp_path, duration=0.5, **scene).trace["box.deflection"][-1]
    result = play(tmp_path, duration=0.5, films=[label | {"pins": [ALL | {"to": "box"}]}], **scene)
    assert result.world["health"]["state"] == "OK"
    assert result.trace["box.deflection"][-1] == pytest.approx(bare, rel=0.02)
    assert result.trace["label.z"][-1] - 0.1005 == pytest.approx(-np.sign(pressure) * bare, rel=0.03)


def test_a_weight_on_a_pinned_strip_bends_the_face_as_its_force_does(tmp_path: Path):
    load = {"on": "box", "face": "-z", "force": [0, 0, -9.81]}
    loaded = play(tmp_path, duration=1.5, cartons=[CARTON], loads=[load]).trace["box.deflection"][-1]
    weight = {"name": "weight", "shape": {"box": {"size": [0.02] * 3}}, "position": [0, 0, -0.12]}
    strip = {"name": "strip", "position": [0, 0, -0.055], "rotation": [90, 0, 0], "material": "film_pet"}
    pins = [ALL | {"low": [-1, 0.05, -1], "to": "box"}, ALL | {"high": [1, -0.05, 1], "to": "weight"}]
    strip |= {"size": [0.01, 0.1], "cells": [1, 4], "pins": pins}
    bodies = [weight | {"motion": "dynamic", "mass": 1}]
    hung = play(tmp_path, duration=1.5, cartons=[CARTON], bodies=bodies, films=[strip])
    assert hung.trace["box.deflection"][-25:].mean() == pytest.approx(loaded, rel=0.05)


@pytest.mark.parametrize("pin", [{}, {"to": "block"}])
def test_a_film_taped_flat_to_a_body_hangs_its_weight_on_the_pins(pin, tmp_path: Path):
    label = {"name": "label", "position": [0, 0, 0.06003], "size": [0.04, 0.04], "cells": [3, 3]}
    result = play(tmp_path, bodies=[BLOCK], films=[label | {"pins": [ALL | pin]}])
    assert result.trace["label.pin_fz"][-1] == pytest.approx(9.81 * 0.04**2 * 5e-5 * 931, rel=0.01)


def test_a_pin_is_a_clamp_until_it_lets_go(tmp_path: Path):
    strip = {"name": "strip", "size": [0.06, 0.02], "cells": [12, 4], "material": "paper", "thickness": 1e-4}
    pin = ALL | {"high": [-0.02, 1, 1]}
    kept, released = (
        play(tmp_path, duration=0.3, films=[strip | {"pins": [pin | more]}]).trace["strip.z"]
        for more in ({}, {"release": 0.2})
    )
    assert list(released[:19]) == list(kept[:19])
    assert released[-1] < kept[-1] - 0.03


def test_a_paper_tube_carries_a_load_far_under_its_buckling_load(tmp_path: Path):
    """Classically 2 pi 0.6 E t^2, which is 113 N."""
    ring = 0.03 * np.exp(2j * np.pi * np.arange(16) / 16)
    vertices = [[point.real, point.imag, 0.0125 * level] for level in range(9) for point in ring]
    sides = [(i, i - i % 16 + (i + 1) % 16) for i in range(16 * 8)]
    triangles = [corners for a, b in sides for corners in ([a, b, b + 16], [a, b + 16, a + 16])]
    tube = {"name": "tube", "position": [0, 0, 0.00045], "material": "paper", "thickness": 1e-4}
    tube["mesh"] = {"vertices": vertices, "triangles": triangles}
    lid = {"name": "lid", "shape": {"box": {"size": [0.08, 0.08, 0.01]}}, "position": [0, 0, 0.106]}
    result = play(
        tmp_path, duration=0.6, bodies=[TABLE, lid | {"motion": "dynamic", "mass": 0.5}], films=[tube]
    )
    assert result.trace["lid.z"][-1] == pytest.approx(0.106, abs=0.002)


def test_a_seam_is_the_same_in_any_order_of_its_triangles(tmp_path: Path):
    vertices = [[0, 0, 0], [0.1, 0, 0], [0.05, 0.1, 0], [0.05, -0.1, 0], [0.05, 0.005, 0.03]]
    triangles = [[0, 1, 2], [1, 0, 3], [0, 1, 4]]
    heights = []
    for shift in range(3):
        mesh = {"vertices": vertices, "triangles": triangles[shift:] + triangles[:shift]}
        film = {"name": "tee", "position": [0, 0, 0.001], "thickness": 1e-3, "mesh": mesh}
        heights.append(play(tmp_path, duration=0.5, bodies=[TABLE], films=[film]).trace["tee.z"][-1])
    assert np.ptp(heights) < 1e-4


def test_a_stroke_out_and_back_within_one_step_is_felt(tmp_path: Path):
    drive = [
        {"time": 0.05},
        {"time": 0.055, "position": [0, 0, 0.028]},
        {"time": 0.06, "position": [0, 0, 0.04]},
    ]
    ram = BLOCK | {"motion": "kinematic", "position": [0, 0, 0.04], "drive": drive}
    sheet = {"name": "sheet", "size": [0.05, 0.05], "cells": [2, 2], "position": [0, 0, 0.0005]}
    result = play(tmp_path, status=1, bodies=[TABLE, ram], films=[sheet])
    assert "PEN_FAIL" in result.world["health"]["flags"]
