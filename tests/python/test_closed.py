"""What nothing can reach is filled, and all that the hulls close is listed."""

import dunnage
import numpy as np
import pytest
from command import check, collide, write_task
from physics import drop, fixed_with_probe
from shapes import Mesh, box, cup, loft, turned, write_obj

MM = 1e-3
SIDES = 24
TILT = (20, 35, 10)
QUICK = ("--effort", 0.1)
OUTSIDE = [(0.06, 0), (0.08, 0.04), (0.08, 0.08), (0.05, 0.12)]
INSIDE = [(0.048, 0.117), (0.077, 0.079), (0.077, 0.041), (0.058, 0.003)]
MIDDLE = np.array([[0, 0, 0.06]])


def pot(vent: float) -> Mesh:
    """Return a pot 160 mm wide, with a vent of that diameter in its top at 130 mm."""
    return turned([*OUTSIDE, (vent / 2, 0.13), (vent / 2, 0.127), *INSIDE], SIDES)


def ring(outline) -> Mesh:
    """Turn a closed outline about z."""
    solid = turned([*outline, outline[0]], SIDES)
    return Mesh(solid.vertices, solid.faces[: -2 * SIDES])


def posed(points, degrees=TILT):
    return Mesh(np.array(points, float), None).posed(degrees).vertices


def without_bottom(solid: Mesh, sides: int) -> Mesh:
    return Mesh(solid.vertices, np.delete(solid.faces, np.s_[-2 * sides : -sides], axis=0))


KNOB = turned(
    [(0.006, 0), (0.005, 0.008), (0.007, 0.014), (0.015, 0.02), (0.012, 0.027), (0.005, 0.03)], SIDES
)


@pytest.mark.parametrize("degrees", [(0, 0, 0), (80, 0, 30)])
def test_a_solid_with_no_back_takes_the_hulls_of_the_whole_one(tmp_path, degrees):
    whole = collide(write_obj(tmp_path / "whole.obj", KNOB.posed(degrees)), tmp_path / "whole", *QUICK)
    mesh = write_obj(tmp_path / "open.obj", without_bottom(KNOB, SIDES).posed(degrees))
    output = collide(mesh, tmp_path / "open", *QUICK)
    assert output.report["hulls"] <= whole.report["hulls"] + 1
    assert output.report["mass"] == pytest.approx(whole.report["mass"])
    assert output.collider.contains(posed(np.linspace([0, 0, 0.001], [0, 0, 0.029]), degrees)).all()
    (back,) = output.report["closed"]
    assert "hidden back" in back["why"]
    assert back["at"] == pytest.approx([0, 0, 0], abs=1e-6)
    assert back["width"] == pytest.approx(12 * MM, rel=0.02)
    assert check(mesh, output.folder, "--task", output.folder / "task.json")["passed"]


def test_the_cap_of_a_bent_back_stays_within_its_outline(tmp_path):
    outline = np.array([(0, 0), (30, 0), (30, 9), (9, 9), (9, 30), (0, 30)]) * MM - 4 * MM
    bar = loft(np.array([np.column_stack([outline, np.full(6, z)]) for z in (0, 0.1)]))
    bar.vertices[-2:, :2] = 0
    output = collide(write_obj(tmp_path / "bar.obj", without_bottom(bar, 6)), tmp_path / "out", *QUICK)
    assert output.report["hulls"] == 2
    assert "hidden back" in output.report["closed"][0]["why"]


def test_a_prompt_that_reaches_inside_makes_the_opening_a_mouth(tmp_path):
    bottle = turned([(0.011, 0), (0.011, 0.02), (0.035, 0.05), (0.035, 0.12)], 12)
    mesh = write_obj(tmp_path / "bottle.obj", without_bottom(bottle, 12).posed((90, 0, 0)))
    output = collide(mesh, tmp_path / "out", *QUICK, "--prompt", "put a 10 mm ball in it")
    assert output.report["closed"] == []
    assert output.report["sheet_thickness"] > 0
    assert "mouth of a hollow vessel" in output.stdout
    assert not output.collider.contains(np.array([[0, -0.08, 0]]))[0]


@pytest.mark.parametrize(("vent", "tolerance"), [(5.5, 3.2), (1, 3.2), (2, 1.6)])
def test_a_hollow_behind_a_vent_that_the_tolerance_bridges_is_filled(tmp_path, vent, tolerance):
    mesh = write_obj(tmp_path / "pot.obj", pot(vent * MM).posed(TILT))
    output = collide(mesh, tmp_path / "out", *QUICK, "--tolerance", tolerance * MM)
    assert output.report["hulls"] <= 6
    assert output.collider.contains(posed(MIDDLE))[0]
    assert vent / 2 * MM <= output.report["excess_bound"] <= tolerance * MM
    hollow, opening = output.report["closed"]
    assert hollow["width"] > 0.11
    assert opening["width"] == pytest.approx(vent * MM, rel=0.05)
    assert opening["at"] == pytest.approx(posed([[0, 0, 0.1285]])[0], abs=2 * MM)
    assert check(mesh, output.folder, "--tolerance", tolerance * MM)["passed"]


def test_a_ball_falls_through_a_vent_that_is_just_wider_than_the_least_gap(tmp_path):
    mesh = write_obj(tmp_path / "pot.obj", pot(20 * MM))
    output = collide(mesh, tmp_path / "out", *QUICK, "--min-gap", "19mm")
    assert output.report["closed"] == []
    model = fixed_with_probe(output.folder, {"type": "sphere", "size": "0.005"})
    assert drop(model, (0, 0, 0.14), 0.4)[2] < 15 * MM


def test_the_least_gap_fills_a_hollow_and_the_outside_keeps_its_tolerance(tmp_path):
    mesh = write_obj(tmp_path / "pot.obj", pot(10 * MM))
    output = collide(mesh, tmp_path / "out", "--min-gap", "12mm")
    assert output.report["hulls"] <= 3
    assert output.collider.contains(MIDDLE)[0]
    assert ["min_gap" in closed["why"] for closed in output.report["closed"]] == [True, True]
    solid = write_obj(tmp_path / "solid.obj", turned([*OUTSIDE, (0.005, 0.13)], SIDES))
    assert check(solid, output.folder, "--tolerance", "3.21mm")["passed"]
    model = fixed_with_probe(output.folder, {"type": "box", "size": "0.006 0.006 0.006"})
    assert drop(model, (0, 0, 0.14), 0.2)[2] == pytest.approx(0.136, abs=3.2 * MM)
    assert check(mesh, output.folder, "--task", output.folder / "task.json")["passed"]
    assert check(mesh, output.folder, "--tolerance", "2%", "--min-gap", "12mm")["passed"]
    assert not check(mesh, output.folder, "--tolerance", "2%", status=1)["passed"]


def comb(pitches) -> list[Mesh]:
    """Return teeth 6 mm thick on a base."""
    starts = np.cumsum([0, *pitches]) * MM
    teeth = [box((x, 0, 0.005), (x + 0.006, 0.04, 0.04)) for x in starts]
    return [part.posed(TILT) for part in [box((0, 0, 0), (starts[-1] + 0.006, 0.04, 0.01)), *teeth]]


def test_the_least_gap_fills_the_narrower_slots_only(tmp_path):
    mesh = write_obj(tmp_path / "comb.obj", *comb([13, 13, 18, 13]))
    output = collide(mesh, tmp_path / "out", *QUICK, "--min-gap", "9mm", "--tolerance", "0.5mm")
    assert output.report["hulls"] == 3
    assert [closed["width"] for closed in output.report["closed"]] == pytest.approx([7 * MM] * 3, rel=0.02)
    assert not output.collider.contains(posed([[0.038, 0.02, 0.011]]))[0]


def test_the_least_gap_fills_a_cup_that_is_narrower(tmp_path):
    output = collide(
        write_obj(tmp_path / "cup.obj", cup().posed(TILT)), tmp_path / "out", "--min-gap", "75mm"
    )
    assert output.report["hulls"] <= 2
    assert output.collider.contains(posed([[0, 0, 0.055]]))[0]


def test_what_a_task_reaches_stays_open_under_the_least_gap(tmp_path):
    mesh = write_obj(tmp_path / "pot.obj", pot(10 * MM))
    ball = {"kind": "contain", "shape": {"sphere": {"diameter": "5mm"}}, "at": [0, 0, 0.06]}
    task = write_task(tmp_path, interactions=[ball], min_gap="20mm")
    output = collide(mesh, tmp_path / "out", *QUICK, "--task", task)
    assert output.report["closed"] == []
    assert not output.collider.contains(np.array([[0.04, 0, 0.06], [0, 0, 0.129]])).any()
    assert check(mesh, output.folder, "--task", task)["passed"]


WASHER = [(0.05, 0), (0.05, 0.004)]
HOLES = {
    "bore": [*WASHER, (0.0015, 0.004), (0.0015, 0)],
    "countersunk": [*WASHER, (0.0055, 0.004), (0.0015, 0)],
    "in a sheet": [(0.05, 0), (0.0015, 0)],
}


@pytest.mark.parametrize("name", HOLES)
def test_a_hole_that_the_tolerance_bridges_is_listed_once(tmp_path, name):
    washer = ring(HOLES[name])
    output = collide(
        write_obj(tmp_path / "washer.obj", washer.posed(TILT)), tmp_path / "out", "--tolerance", "5mm"
    )
    (hole,) = output.report["closed"]
    assert hole["width"] == pytest.approx(3 * MM, rel=0.05)
    assert np.linalg.norm(hole["at"]) < 4 * MM
    assert "closed   3.0 mm wide" in output.stdout


@pytest.mark.parametrize("cause", ["envelope", "max_hulls"])
def test_a_cup_that_one_hull_closes_is_listed(tmp_path, cause):
    task = {"interactions": [{"kind": "envelope"}]} if cause == "envelope" else {"max_hulls": 1, "effort": 0}
    mesh = write_obj(tmp_path / "cup.obj", cup(8).posed(TILT))
    (mouth,) = collide(mesh, tmp_path / "out", "--task", write_task(tmp_path, **task)).report["closed"]
    assert cause in mouth["why"]
    assert mouth["width"] == pytest.approx(70 * MM * np.cos(np.pi / 8), rel=0.05)


def test_python_lists_a_sealed_cavity(tmp_path):
    hollow = box((0.02,) * 3, (0.05,) * 3)
    parts = box((0, 0, 0), (0.1,) * 3), Mesh(hollow.vertices, hollow.faces[:, ::-1])
    mesh = write_obj(tmp_path / "box.obj", *parts)
    (cavity,) = dunnage.collide(mesh).report["closed"]
    assert cavity["why"] == "a sealed cavity"
    assert cavity["at"] == pytest.approx([0.035] * 3, abs=MM)
    assert cavity["width"] == pytest.approx(0.03, rel=0.05)


def test_corners_noise_and_open_gaps_are_not_listed(tmp_path):
    random = np.random.default_rng(0)
    rough = turned([(random.normal(0.04, 0.6 * MM, 100), z) for z in np.linspace(0, 0.06, 25)], 100)
    for parts in ([rough], [cup().posed(TILT)], comb([20, 20])):
        mesh = write_obj(tmp_path / "mesh.obj", *parts)
        assert collide(mesh, tmp_path / "out", *QUICK).report["closed"] == []


def test_the_command_prints_only_the_widest_few(tmp_path):
    mesh = write_obj(tmp_path / "comb.obj", *comb([8] * 11 + [9]))
    output = collide(mesh, tmp_path / "out", "--tolerance", "2mm")
    assert len(output.report["closed"]) == 12
    assert output.stdout.count("  closed ") == 5
    assert "closed   3.0 mm wide" in output.stdout
    assert "and 7 more" in output.stdout
