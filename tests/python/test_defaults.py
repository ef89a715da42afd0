"""What a user gets who states only what they know."""

import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import dunnage
import numpy as np
import pytest
from command import ROOT, run
from scenes import PICK, TABLE, sets, simulate, write_scene

SIDE_PICK = {
    "bodies": [TABLE],
    "cartons": [{"name": "box", "size": [0.3, 0.4, 0.3], "contents": {"mass": 3}, "position": [0, 0, 0.15]}],
    "grippers": [{"name": "tool", "rotation": [0, -90, 0], "position": [-0.147, 0, 0.15], "vacuum": [{}]}],
}


@pytest.mark.parametrize("device", [None, "cpu", "cuda"], ids=["world", "batch", "gpu"])
def test_a_move_with_no_orientation_does_not_turn_the_tool(device, request):
    if device == "cuda":
        request.getfixturevalue("quick_gpu")
    own = dunnage.Batch(SIDE_PICK, 1, device=device) if device else dunnage.World(SIDE_PICK)
    own.step(20)
    own.move("tool", (-0.147, 0, 0.1501))
    assert own.step(10) == dunnage.HealthState.OK and own.grasp("tool", "box").held
    assert np.ravel(own.object("tool").orientation) == pytest.approx([0.5**0.5, 0, -(0.5**0.5), 0])

    asked = np.array([0.707, 0.001, -0.707, 0])
    own.move("tool", (-0.147, 0, 0.1501), asked)
    own.move("tool", (-0.147, 0, 0.1502))
    own.step()
    assert np.ravel(own.object("tool").orientation) == pytest.approx(asked / np.linalg.norm(asked))
    assert np.ravel(own.object("tool").position) == pytest.approx([-0.147, 0, 0.1502])


@pytest.mark.parametrize("ejectors", [None, 3])
def test_a_pump_curve_is_that_of_the_whole_pump_unless_ejectors_are_given(ejectors):
    """A straight curve empties a closed volume exponentially."""
    flow, limit, volume = 1e-3, 60e3, 2e-3
    air = {"pump_curve": [[0, flow], [limit, 0]], "manifold_volume": volume, "restrictor_diameter": 0}
    world = dunnage.World(
        {"grippers": [{"name": "tool", "vacuum": [{}], "air": air | {"ejectors": ejectors}}]}
    )
    world.step(100)
    rate = (ejectors or 1) * flow * 101325 / (limit * volume)
    assert world.gripper("tool").manifold_vacuum == pytest.approx(
        limit * -np.expm1(-rate * world.time), 0.005
    )


def test_no_page_holds_an_absolute_path(tmp_path):
    folder = tmp_path / 'my "private" données' / "pro=jects (old)"
    shutil.copytree(PICK.parent, folder)
    mesh = shutil.copy(ROOT / "tests/data/tasks/mug.obj", folder)
    picture, scene = shutil.copy(ROOT / "examples/mug_painted.png", folder), folder / PICK.name
    changes = sets(
        f"tool.trajectory={folder}/carton_move.csv",
        "tool.trajectory.relative=true",
        'table.name="/cell/table"',
    )
    for command, *words in (
        ("run", scene, *changes, "--no-margin"),
        ("calibrate", scene, folder / "run/trace.csv", "--fit", "none"),
        ("envelope", scene, "--direction", "-fz", "--rows", 0, "--path", "rigid"),
        ("collide", mesh, "--image", picture, "--tolerance", "5%"),
        ("check", mesh, folder / "collide/hulls.obj", "--task", folder / "collide/task.json"),
        ("parts", mesh),
    ):
        run(command, *words, "-o", folder / command)
        page = (folder / command / "report.html").read_text()
        assert not [part for part in (tmp_path.name, "private", "pro=jects") if part in page], command
        assert Path(words[0]).stem in page
    assert "/cell/table" in (folder / "run/report.html").read_text()


FORK = """
import os, signal, sys, threading, time, dunnage
idle, busy = (eval(sys.argv[1]) for _ in range(2))
threading.Thread(target=busy.step, args=(10**9,), daemon=True).start()
while busy._lock.acquire(blocking=False):
    busy._lock.release()
    time.sleep(0.001)
if os.fork() == 0:
    signal.alarm(60)
    idle.step()
    try:
        busy.step()
    except dunnage.InputError as error:
        print(error, flush=True)
    os._exit(0)
os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.parametrize("made", ["dunnage.World({})", "dunnage.Batch({}, 2)"])
def test_a_fork_during_a_step_does_not_hang_the_child(made):
    command = [sys.executable, "-c", FORK, made.format(repr(str(PICK)))]
    printed = subprocess.check_output(command, cwd=ROOT / "python", text=True)
    assert "when this process was forked" in printed


def followed(folder, times, places):
    """Return the time and the place at each step of a tool that plays those poses."""
    header = "time [s],x [m],y [m],z [m]"
    table = np.column_stack([times, places])
    np.savetxt(folder / "poses.csv", table, "%.12g", ",", header=header, comments="")
    trajectory = {"file": folder / "poses.csv", "smoothing": 0}
    world = dunnage.World({"grippers": [{"name": "tool", "cups": [1, 1], "trajectory": trajectory}]})
    rows = []
    while world.time < times[-1]:
        rows.append([world.time, *world.object("tool").position])
        world.step()
    return np.array(rows)[:, 0], np.array(rows)[:, 1:]


@pytest.mark.filterwarnings("ignore::dunnage.InputWarning")
@pytest.mark.parametrize("seed", range(20))
def test_a_tool_stays_between_its_waypoints(tmp_path, seed):
    """Some waypoints repeat along an axis, and some follow closely on the last."""
    random = np.random.default_rng(seed)
    intervals = random.choice([0.02, 0.2, 0.3, 0.5, 1, 4], random.integers(2, 9))
    moves = random.uniform(-0.5, 0.5, (len(intervals), 3)) * random.integers(0, 2, (len(intervals), 3))
    times = np.cumsum([0, *intervals])
    places = np.cumsum([[0, 0, 0], *moves * np.minimum(intervals, 1)[:, None]], axis=0)
    at, path = followed(tmp_path, times, places)
    leg = np.searchsorted(times, at, "right") - 1
    swings = np.abs(path - np.clip(path, *np.sort([places[leg], places[leg + 1]], axis=0))).max(axis=1)
    assert swings[intervals[leg] > 0.25].max(initial=0) <= 1.001e-4
    # Between close poses it may turn round, as a parabola does that comes and goes at the top speed.
    top_speed = (np.abs(np.diff(places, axis=0)) / intervals[:, None]).max()
    assert (swings <= 1.001e-4 + top_speed * intervals[leg] / 4).all()


@pytest.mark.filterwarnings("ignore::dunnage.InputWarning")
@pytest.mark.parametrize("rate", [10, 100])
def test_a_sampled_swing_keeps_its_turning_points(tmp_path, rate):
    def circle(times):
        return 0.3 * np.column_stack([np.cos(5 * times), np.sin(5 * times), 0 * times])

    times = np.arange(4 * rate) / rate
    at, path = followed(tmp_path, times, circle(times))
    inner = (at > 0.5) & (at < 3.4)
    assert np.abs(path - circle(at))[inner].max() < 0.3 * (5 / rate) ** 4 / 100


@pytest.mark.filterwarnings("ignore::dunnage.InputWarning")
@pytest.mark.parametrize("interval", [0.06, 0.1, 0.25])
@pytest.mark.parametrize(
    "heights", [(4, 4, 1, 1, 4, 4), (4, 4, 1, 1.01, 4, 4), (4, 1.6, 1, 1, 1.6, 4)], ids=str
)
def test_a_tool_does_not_dip_between_close_waypoints(tmp_path, interval, heights):
    _, path = followed(tmp_path, interval * np.arange(6), np.outer(heights, [0, 0, 0.1]))
    assert path[:, 2].min() == pytest.approx(0.1, abs=1.001e-4)


def played(folder, text):
    """Return where the tool ends."""
    (folder / "poses.csv").write_text(text)
    world = dunnage.World(
        {"grippers": [{"name": "tool", "cups": [1, 1], "trajectory": folder / "poses.csv"}]}
    )
    world.step(600)
    return world.object("tool").position


def logged_move(rate=100, noise=0.0, readings=None):
    """Return the rows of a move of 300 mm, from a source that may give fewer readings a second."""
    times = np.arange(2 * rate + 1) / rate
    share = np.clip((times if readings is None else np.floor(times * readings) / readings) * 2 - 1, 0, 1)
    x = 300 * share**3 * (10 + share * (6 * share - 15)) + np.random.default_rng(1).normal(
        0, noise, len(times)
    )
    return [
        "time [s],x [mm],y [mm],z [mm],yaw [deg]",
        *(f"{t:.3f},{at:.2f},0,400,90" for t, at in zip(times, x, strict=True)),
    ]


@pytest.mark.parametrize(
    ("first", "count", "cells", "line"),
    [
        (51, 1, "0,0,0,90", 52),
        (76, 1, "0,0,0,90", 77),
        (120, 30, "0,0,0,90", 121),
        (1, 1, "0,0,0,90", 3),
        (201, 1, "0,0,0,90", 202),
        (30, 1, "0,0,408,90", 31),
        (30, 1, "0,0,400,0", 31),
    ],
)
def test_a_pose_that_jumps_is_refused_by_its_line(tmp_path, first, count, cells, line):
    rows = logged_move()
    rows[first : first + count] = [f"{row.split(',')[0]},{cells}" for row in rows[first : first + count]]
    with pytest.raises(dunnage.InputError, match=f"line {line}: the tool's pose jumps"):
        played(tmp_path, "\n".join(rows) + "\n")


@pytest.mark.filterwarnings("ignore::dunnage.InputWarning")
@pytest.mark.parametrize(
    "options", [{"rate": 20}, {"rate": 1000, "noise": 3}, {"rate": 1000, "readings": 25}]
)
def test_sparse_noisy_and_stale_poses_are_no_jumps(tmp_path, options):
    rows = logged_move(**options)
    if options["rate"] > 100:
        del rows[700:740]
    assert played(tmp_path, "\n".join(rows)) == pytest.approx([0.3, 0, 0.4], abs=0.005)


def test_rows_of_zeros_that_come_close_together_are_refused(tmp_path):
    rows = logged_move()
    for row in (30, 35, 38):
        rows[row] = f"{rows[row].split(',')[0]},0,0,0,90"
    with pytest.raises(dunnage.InputError, match="line 31: the tool's pose jumps"):
        played(tmp_path, "\n".join(rows) + "\n")


@pytest.mark.parametrize(
    ("start", "end"), [(0, 270), (0, 360), (-90, 135), (170, -170), (350, 10), (180, -180)]
)
def test_a_turn_between_waypoints_that_could_go_either_way_is_refused(tmp_path, start, end):
    text = f"time [s],x [m],y [m],z [m],yaw [deg]\n0,0,0,0,{start}\n0.5,0.1,0,0,{end}\n"
    if start > 100:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", dunnage.InputWarning)
            assert played(tmp_path, text) == pytest.approx([0.1, 0, 0])
    else:
        with pytest.raises(dunnage.InputError, match=r"line 3, .*yaw.*either way"):
            played(tmp_path, text)


def test_a_last_number_that_is_cut_short_is_left_out(tmp_path):
    rows = [row.rsplit(",", 1)[0] for row in logged_move()]
    with pytest.warns(dunnage.InputWarning, match="line 202 is left out"):
        assert played(tmp_path, "\n".join(rows)[:-1]) == pytest.approx([0.3, 0, 0.4])


@pytest.mark.parametrize(("separator", "mark"), [(";", "."), (";", ","), ("\t", "."), ("\t", ",")])
def test_a_mark_that_may_part_thousands_is_refused(tmp_path, separator, mark):
    text = f"time [ms];x [mm];y [mm];z [mm]\n0;700;0;400\n900;1{mark}300;0;400\n".replace(";", separator)
    with pytest.raises(dunnage.InputError, match=r"line 3, .* may mark decimals or thousands"):
        played(tmp_path, text)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [{"mass": 2}, {"density": 500}])
def test_a_body_that_has_a_mass_and_would_float_draws_a_warning(weight, tmp_path):
    scene = {"duration": 0.01, "bodies": [{"name": "crate", **weight}]}
    with pytest.warns(dunnage.InputWarning, match='crate has a mass .* "motion"'):
        dunnage.World(scene)
    assert '"motion"' in simulate(write_scene(tmp_path, **scene), tmp_path / "out").stderr
    dunnage.World(scene, {"crate.motion": "static"})


@pytest.mark.filterwarnings("error")
def test_hulls_that_have_lost_their_report_ask_for_a_mass(cup_output, tmp_path):
    hulls = shutil.copy(cup_output.folder / "hulls.obj", tmp_path)
    scene = {"bodies": [{"name": "cup", "motion": "dynamic", "shape": {"hulls": hulls}}]}
    with pytest.warns(dunnage.InputWarning, match='hulls of cup have no report.json.*"mass"'):
        dunnage.World(scene)
    dunnage.World(scene, {"cup.mass": 0.25})
    dunnage.World(scene, {"cup.shape.hulls": cup_output.folder})
