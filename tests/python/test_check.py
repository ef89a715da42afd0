"""`dunnage check` on hulls whose errors are known."""

from pathlib import Path

import numpy as np
import pytest
from command import AWKWARD, CHANNEL, Output, check, collide, refusal, run, write_task
from shapes import Mesh, box, write_obj

WALLS = [box((0, 0, 0), (0.005, 0.1, 0.04)), box((0.055, 0, 0), (0.06, 0.1, 0.04))]
FLOOR = box((0, 0, 0), (0.06, 0.1, 0.005))


def test_exact_hulls_have_no_error(tmp_path: Path) -> None:
    report = check(CHANNEL, write_obj(tmp_path / "hulls.obj", *WALLS, FLOOR), "--tolerance", "0.1mm")
    assert (report["hulls"], report["vertices"], report["max_vertices"]) == (3, 24, 8)
    assert max(report["excess"], report["missing"]) < 1e-7


def test_a_closed_slot_costs_half_its_width(tmp_path: Path) -> None:
    hulls = write_obj(tmp_path / "hulls.obj", box((0, 0, 0), (0.06, 0.1, 0.04)))
    report = check(CHANNEL, hulls)
    assert report["excess"] == pytest.approx(0.025, rel=0.02)
    assert (report["passed"], report["tolerance"]) == (True, None)
    assert check(CHANNEL, hulls, "--tolerance", "26mm")["passed"]
    assert check(CHANNEL, hulls, "--inward", "1mm")["passed"]
    assert "excess is" in run("check", CHANNEL, hulls, "--tolerance", "24mm", status=1).stderr
    assert not check(CHANNEL, hulls, "--task", write_task(tmp_path), status=1)["passed"]


def test_a_lost_wall_is_missing(tmp_path: Path) -> None:
    hulls = write_obj(tmp_path / "hulls.obj", WALLS[0], FLOOR)
    report = check(CHANNEL, hulls, "--inward", "30mm", status=1)
    assert report["missing"] == pytest.approx(0.035, rel=0.01)
    assert report["missing_at"][2] == pytest.approx(0.04, rel=0.01)


def test_flat_and_oblong_hulls_are_counted(tmp_path: Path) -> None:
    flat = Mesh(np.array([[0, 0, 0], [0.01, 0, 0], [0, 0.01, 0]]), np.array([[0, 1, 2]]))
    report = check(
        CHANNEL, write_obj(tmp_path / "hulls.obj", *WALLS, FLOOR, flat, box((0, 0, 0), (0.001, 0.1, 0.001)))
    )
    assert (report["hulls"], report["flat_hulls"], report["oblong_hulls"]) == (4, 1, 1)


@pytest.mark.parametrize("hulls", [".", "hulls", "hulls.obj"])
def test_check_agrees_with_collide(hulls: str, cup_file: Path, cup_output: Output) -> None:
    report = check(cup_file, cup_output.folder / hulls, "--task", cup_output.folder / "task.json")
    for key in ("passed", "hulls", "vertices", "tolerance"):
        assert report[key] == cup_output.report[key]
    for key in ("excess", "missing"):
        assert report[key] == pytest.approx(cup_output.report[key], abs=5e-5)


@pytest.mark.parametrize(
    ("name", "options", "pose"),
    [("millimetres.stl", ["--units", "mm"], {"scale": 1000}), ("y_up.glb", [], {"degrees": (-90, 0, 0)})],
)
def test_hulls_may_be_in_our_frame_or_the_files(
    name: str, options: list[str], pose: dict, tmp_path: Path
) -> None:
    ours = collide(AWKWARD / name, tmp_path / "out", *options).folder / "hulls.obj"
    theirs = write_obj(tmp_path / "theirs.obj", *[hull.posed(**pose) for hull in [*WALLS, FLOOR]])
    assert check(AWKWARD / name, ours, "--tolerance", "0.1mm", *options)["passed"]
    assert check(AWKWARD / name, theirs, "--tolerance", "0.1mm", *options)["passed"]


def test_a_stated_hull_unit_is_obeyed(tmp_path: Path) -> None:
    report = check(CHANNEL, write_obj(tmp_path / "hulls.obj", *WALLS, FLOOR), "--hull-units", "cm")
    assert report["hull_units"] == "cm"
    assert report["missing"] > 0.09
    assert "--hull-units" in report["warnings"][0]


def test_absent_hulls_are_named(tmp_path: Path) -> None:
    assert "gone.obj" in refusal("check", CHANNEL, tmp_path / "gone.obj")
