"""`dunnage run`: the example scenes, its files, and many worlds."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, Output, interrupt, refusal, snapshot
from scenes import CHIRP, PICK, PRESSURE, TABLE, Result, sets, simulate, write_scene


@pytest.fixture(scope="module")
def pick(tmp_path_factory: pytest.TempPathFactory) -> Result:
    return simulate(PICK, tmp_path_factory.mktemp("pick"), "--frames", 2)


def test_the_pick_holds_and_the_tool_feels_the_weight(pick: Result) -> None:
    assert (pick.world["health"]["state"], pick.world["health"]["flags"]) == ("OK", [])
    (grasp,) = pick.world["grasps"]
    assert [grasp[key] for key in ("gripper", "carton", "held", "lost_at")] == ["tool", "box", True, None]
    assert 0 < pick.summary["step_time_us"]["median"] <= pick.summary["step_time_us"]["p99"]
    assert "tool on box: held from 0.4" in pick.stdout
    assert pick.trace["time"] == pytest.approx(0.004 * np.arange(1, 1001))
    assert pick.trace["box.x"][-1] == pytest.approx(0.6, abs=0.002)
    assert pick.trace["tool.qz"][-1] == pytest.approx(0.5**0.5, abs=1e-9)
    board = 0.42 * 2 * (0.22 * 0.3 + 0.22 * 0.085 + 0.3 * 0.085)
    assert pick.trace["tool.fz"][-50:].mean() == pytest.approx(-9.81 * (2 + board), rel=0.01)
    assert all(pick.trace[f"tool.cup{i}.pressure"][-1] < -1e4 for i in range(24))


def test_frames_follow_the_trace(pick: Result) -> None:
    assert len(list((pick.folder / "frames").iterdir())) == pick.summary["frames"] == 9
    first, later = pick.frame(0), pick.frame(4)
    assert list(first) == ["box", "tool"]
    assert (first["box"].faces == later["box"].faces).all()
    assert first["box"].vertices.max(axis=0) == pytest.approx([0.11, 0.15, 0.085])
    assert later["box"].vertices[:, 2].mean() == pytest.approx(pick.trace["box.z"][499], abs=1e-3)


def test_every_column_has_a_unit_and_every_key_is_documented(pick: Result) -> None:
    header = (pick.folder / "trace.csv").read_text().split("\n")[0].split(",")
    assert "tool.fz [N]" in header
    assert all(re.fullmatch(r"[\w.]+ \[.+\]", heading) for heading in header)
    keys = {name.split(".")[-1] for name in pick.trace}
    keys |= {*pick.summary, *pick.world, *pick.world["health"], *pick.world["grasps"][0]}
    pages = (ROOT / "docs/scenes.md").read_text()
    assert keys <= set(re.findall(r"`(\w+)`", pages))


def test_the_chirp_shakes_the_tool(tmp_path: Path) -> None:
    result = simulate(CHIRP, tmp_path)
    assert result.world["time"] == 6.5
    halfway = result.trace["tool.x"][np.abs(result.trace["time"] - 4.4) < 0.05]
    assert np.abs(np.diff(halfway, 2)).max() / 0.004**2 == pytest.approx((2 + 60) / 2, rel=0.05)


def test_a_face_under_pressure_bends_as_the_navier_series_says(tmp_path: Path) -> None:
    result = simulate(PRESSURE, tmp_path, "--frames", 1)
    m, n = np.meshgrid(np.arange(1, 100, 2), np.arange(1, 100, 2))
    x, y = (m / 0.22) ** 2, (n / 0.3) ** 2
    stiffness = 4.0 * x**2 + 2 * (0.77 + 2 * 0.96) * x * y + 2.1 * y**2
    navier = 16 * 100 / np.pi**6 * np.sum((-1) ** ((m + n) // 2 - 1) / (m * n * stiffness))
    before, after = (result.frame(number)["box"].vertices for number in (0, 1))
    centre = np.linalg.norm(before - [0, 0, 0.0425], axis=1).argmin()
    assert before[centre, 2] - after[centre, 2] == pytest.approx(navier, rel=0.02)


def test_a_carton_rests_on_hulls_from_collide(cup_output: Output, tmp_path: Path) -> None:
    (tmp_path / "cup").symlink_to(cup_output.folder)
    low, high = cup_output.bounds
    place = [*((low + high) / 2)[:2], high[2] + 0.03]
    scene = write_scene(
        tmp_path,
        bodies=[{"shape": {"hulls": "cup"}}],
        cartons=[{"size": [0.15, 0.15, 0.05], "position": place}],
    )
    result = simulate(scene, tmp_path / "out")
    assert result.world["health"]["state"] == "OK"
    assert result.trace["carton0.z"][-1] == pytest.approx(high[2] + 0.025, abs=0.002)


@pytest.mark.parametrize(("stated", "mass"), [({}, 0.25), ({"mass": 1.0}, 1.0)])
def test_hulls_have_the_mass_of_their_report(
    stated: dict[str, float], mass: float, cup_output: Output, tmp_path: Path
) -> None:
    body = {"motion": "dynamic", "shape": {"hulls": str(cup_output.folder / "hulls.obj")}, **stated}
    load = {"force": [0, 0, 1], "torque": [0, 0, 1e-4], "point": cup_output.report["centre_of_mass"]}
    scene = write_scene(tmp_path, gravity=[0, 0, 0], bodies=[body], loads=[load])
    trace = simulate(scene, tmp_path / "out").trace
    inertia = cup_output.report["inertia"][2][2] * mass / 0.25
    assert trace["body0.z"][-1] == pytest.approx(0.5 / mass, rel=0.005)
    assert 2 * np.arcsin(trace["body0.qz"][-1]) == pytest.approx(0.5e-4 / inertia, rel=0.005)


def test_a_body_is_listed_once_it_is_held_and_can_be_blown_off(tmp_path: Path) -> None:
    tool = {
        "cups": [["-2cm", 0], [0.02, 0, 0]],
        "position": [0, 0, 0.1],
        "vacuum": [{}, {"time": 0.8, "blow_off": True}],
        "drive": [
            {"time": 0.1, "position": [0, 0, 0.097]},
            {"time": 0.3},
            {"time": 0.7, "position": [0, 0, 0.15]},
        ],
    }
    block = {"name": "block", "motion": "dynamic", "mass": 0.2, "position": [0, 0, 0.05]}
    result = simulate(write_scene(tmp_path, duration=1.2, bodies=[TABLE, block], grippers=[tool]), tmp_path)
    (grasp,) = result.world["grasps"]
    assert (grasp["body"], grasp["held"], grasp["lost_at"]) == ("block", False, None)
    assert grasp["released_at"] == pytest.approx(0.8, abs=0.1)
    assert result.trace["block.z"].max() > 0.09
    assert result.trace["gripper0.valve"][[0, -1]].tolist() == [1, 2]


def test_the_printed_summary_finds_the_held_among_many_and_in_any_world(tmp_path: Path) -> None:
    cartons = [{"solver": "rigid", "position": [i, 0, 0.0425]} for i in range(10)]
    block = {"name": "block", "position": [10, 0, 0.035]}
    tool = {"name": "tool", "cups": [1, 1], "position": [9, 0, 0.083], "vacuum": [{}]}
    scene = write_scene(tmp_path, duration=0.1, bodies=[TABLE, block], cartons=cartons, grippers=[tool])
    printed = simulate(scene, tmp_path).stdout
    assert "tool on carton9: held from" in printed
    assert "nothing else was held" in printed
    printed = simulate(scene, tmp_path, *sets("tool.position[0]=9..10"), "--worlds", 2).stdout
    assert "tool on block: held in 1," in printed


def test_worlds_get_their_own_values_and_the_same_bytes_on_any_threads(tmp_path: Path) -> None:
    common = sets("duration=2.5", "tool.cups=[2,2]")
    options = [*common, *sets("box.contents.mass=1..9", "tool.cup.stroke=10mm..14mm"), "--worlds", 5]
    one, three = (simulate(PICK, tmp_path / str(n), *options, "--frames", 1, "--threads", n) for n in (1, 3))
    worlds = one.summary["worlds"]
    assert [world["values"] for world in worlds] == [
        {"box.contents.mass": 1 + 2 * i, "tool.cup.stroke": (10 + i) / 1000} for i in range(5)
    ]
    assert (worlds[0]["grasps"][0]["held"], worlds[-1]["grasps"][0]["held"]) == (True, False)
    assert "first lost in world" in one.stdout
    assert three.summary["worlds"] == worlds
    timed = {".dunnage-files.json": b"", "summary.json": b"", "report.html": b""}
    assert snapshot(one.folder) | timed == snapshot(three.folder) | timed
    alone = simulate(PICK, tmp_path / "alone", *common, *sets("box.contents.mass=7", "tool.cup.stroke=0.013"))
    assert alone.world | {"values": {}} == worlds[3] | {"values": {}}


def test_an_invalid_world_fails_the_run_and_the_others_go_on(tmp_path: Path) -> None:
    options = [*sets("loads[0].pressure=100..1e6", "loads[0].start=0.2"), "--worlds", 2, "--quiet"]
    result = simulate(PRESSURE, tmp_path, *options, status=1)
    good, bad = result.summary["worlds"]
    assert (good["health"]["state"], good["time"]) == ("OK", 1)
    assert (bad["health"]["state"], bad["health"]["object"]) == ("INVALID", "box")
    assert bad["health"]["first_bad_time"] == pytest.approx(0.2, abs=0.005)
    assert result.stdout == ""
    assert all(
        part in result.stderr for part in ("world 1", "BEND_FAIL", " s: ", "box", bad["health"]["fix"])
    )


def test_a_degraded_world_is_a_warning(tmp_path: Path) -> None:
    result = simulate(PRESSURE, tmp_path, *sets("loads[0].pressure=5000", "loads[0].ramp=0.5"), "--json")
    assert json.loads(result.stdout) == result.summary
    assert result.world["health"]["flags"] == ["BEND_WARN"]
    assert "warning: world 0 is DEGRADED" in result.stderr
    assert result.trace["health"][[0, -1]].tolist() == [0, 1]


def test_a_rerun_removes_only_its_own_frames(tmp_path: Path) -> None:
    simulate(PRESSURE, tmp_path, "--frames", 4)
    (tmp_path / "frames/notes.obj").write_text("mine")
    simulate(PRESSURE, tmp_path, "--frames", 1)
    frames = {"frames", "frames/00000.obj", "frames/00001.obj", "frames/notes.obj"}
    assert set(snapshot(tmp_path)) == {
        ".dunnage-files.json",
        "trace.csv",
        "summary.json",
        "report.html",
        *frames,
    }


@pytest.mark.parametrize("name", ["trace.csv", "summary.json", "report.html", "frames/00001.obj"])
def test_someone_elses_file_is_never_replaced(name: str, tmp_path: Path) -> None:
    simulate(PRESSURE, tmp_path, "--frames", 1)
    (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    assert f"{name} was edited" in refusal("run", PRESSURE, "-o", tmp_path, "--frames", 1, "--worlds", 3)
    assert snapshot(tmp_path) == before


def test_a_users_trajectory_beside_our_summary_is_kept(tmp_path: Path) -> None:
    for _ in range(2):
        simulate(PICK, tmp_path, "--trajectory", 10, *sets("duration=0.01"))
    (tmp_path / "trajectory.csv").write_text("time [s],x [mm],y [mm],z [mm]\n0,0,0,0\n")
    assert "trajectory.csv was edited" in refusal("run", PICK, "-o", tmp_path, "--trajectory", 10)


def test_a_frame_that_a_film_starts_from_is_kept(tmp_path: Path) -> None:
    simulate(write_scene(tmp_path, duration=0.004, films=[{"cells": [2, 2]}]), tmp_path, "--frames", 1)
    scene = write_scene(tmp_path, duration=0.004, films=[{"mesh": "frames/00000.obj"}])
    assert "would replace the input" in refusal("run", scene, "-o", tmp_path, "--frames", 1, "--force")
    simulate(scene, tmp_path)
    assert (tmp_path / "frames/00000.obj").exists()


def test_ctrl_c_leaves_earlier_output_whole(tmp_path: Path) -> None:
    simulate(PRESSURE, tmp_path, "--frames", 1)
    before = snapshot(tmp_path)
    interrupt(tmp_path, "run", PICK, "--worlds", 2, *sets("duration=0.1..20000"))
    assert snapshot(tmp_path) == before
