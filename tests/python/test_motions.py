"""Chirps, recorded trajectories, and the margin of a grasp along them."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from command import ROOT, refusal, run
from scenes import CHIRP, PICK, TABLE, Result, sets, simulate, write_scene

MOVE = ROOT / "examples" / "scenes" / "carton_move.json"
AXES = ["x", "y", "z", "roll", "pitch", "yaw"]
GRAVITY = 9.81


def least_jerk(share: Any) -> Any:
    t = np.clip(share, 0, 1)
    return t**3 * (10 + t * (6 * t - 15))


def write_poses(path: Path, **columns: Any) -> Path:
    """Write the columns, with zeros for the positions that are left out."""
    columns = {"x": 0, "y": 0, "z": 0} | columns
    units = {"time": "s", "valve": "-", **dict.fromkeys(AXES[:3], "m"), **dict.fromkeys(AXES[3:], "deg")}
    header = ",".join(f"{name} [{units[name]}]" for name in columns)
    np.savetxt(
        path, np.transpose(np.broadcast_arrays(*columns.values())), "%.12g", ",", header=header, comments=""
    )
    return path


def commands(folder: Path, rate: float = 1000, **gripper: object) -> dict[str, Any]:
    """Return the columns of trajectory.csv for a tool that holds nothing, and the run's warnings."""
    timing = {"duration": gripper.pop("duration")} if "duration" in gripper else {}
    scene = write_scene(folder, grippers=[{"name": "tool", "cups": [1, 1], **gripper}], **timing)
    result = simulate(scene, folder / "out", "--trajectory", rate, "--no-margin")
    header, *rows = (result.folder / "trajectory.csv").read_text().splitlines()
    names = [heading.split(" [")[0].removeprefix("tool.") for heading in header.split(",")]
    columns = dict(zip(names, np.loadtxt(rows, delimiter=",").T, strict=True))
    return columns | {"warnings": "\n".join(result.summary["warnings"])}


def acceleration(values: Any, rate: float = 1000) -> Any:
    return np.diff(values, 2) * rate**2


@pytest.mark.parametrize("sweep", ["linear", "logarithmic"])
@pytest.mark.parametrize(("low", "high"), [(4, 20), (20, 4)])
def test_a_chirp_keeps_its_law_of_frequency_and_its_ramp(
    tmp_path: Path, sweep: str, low: int, high: int
) -> None:
    chirp = {"duration": 6, "sweep": sweep, "frequency": [low, high], "acceleration": [10, 40]}
    played = commands(tmp_path, duration=6, chirp=chirp)
    t, x = played["time"], played["x"]
    before = np.flatnonzero(x[:-1] * x[1:] < 0)
    crossings = t[before] + 1e-3 * x[before] / (x[before] - x[before + 1])
    share = (crossings[1:] + crossings[:-1]) / 12
    law = low + share * (high - low) if sweep == "linear" else low * (high / low) ** share
    assert (0.5 / np.diff(crossings))[2:-2] == pytest.approx(law[2:-2], rel=0.002)
    peaks = np.maximum.reduceat(abs(acceleration(x)), before)[:-1]
    assert peaks[2:-2] == pytest.approx(10 + 30 * share[2:-2], rel=0.02)
    assert x[0] == x[-1] == 0


@pytest.mark.parametrize(
    "chirp",
    [
        {},
        {"frequency": [10, 1], "acceleration": [20, 2]},
        {"frequency": [1, 20], "acceleration": [20, 20], "sweep": "logarithmic"},
        *(
            {"frequency": [2, 2], "acceleration": [20, 20], "duration": time}
            for time in (0.3, 0.63, 0.8, 1.87)
        ),
    ],
    ids=str,
)
def test_a_chirp_reaches_its_stated_acceleration_and_no_more(tmp_path: Path, chirp: dict[str, Any]) -> None:
    x = commands(tmp_path, duration=4.2, chirp=chirp)["x"]
    assert 19 < abs(acceleration(x)).max() < 20.1
    assert x[0] == x[-1] == 0


@pytest.mark.parametrize("mix", [*({axis: 1} for axis in AXES), {"x": 1, "z": -0.5, "yaw": 4}], ids=str)
def test_a_chirp_moves_the_axes_that_it_names(tmp_path: Path, mix: dict[str, float]) -> None:
    which = {"mix": mix} if len(mix) > 1 else {"axis": next(iter(mix))}
    chirp = {"duration": 1.07, "frequency": [5, 5], "acceleration": [20, 20], **which}
    played = commands(tmp_path, duration=1.1, chirp=chirp)
    steady = 20 / (10 * np.pi) ** 2 * np.sin(10 * np.pi * played["time"][200:860])
    for axis in AXES:
        values = played[axis] if axis in AXES[:3] else np.radians(played[axis])
        assert values[200:860] == pytest.approx(mix.get(axis, 0) * steady, abs=1e-9)
        assert abs(acceleration(values)).max() <= 1.001 * 20 * abs(mix.get(axis, 0)) + 1e-6


def test_the_written_trajectory_plays_the_same_run(tmp_path: Path) -> None:
    test = sets('tool.chirp.mix={"x": 1, "z": 0.3, "pitch": 1, "yaw": 2}', "tool.chirp.acceleration=[2,20]")
    test += sets("tool.chirp.duration=1.5", 'tool.vacuum[1]={"time": 4, "blow_off": true}', "duration=4.1")
    first = simulate(CHIRP, tmp_path / "first", "--trajectory", 250, *test)
    bare = sets(*(f"tool.{key}=null" for key in ("drive", "chirp", "vacuum", "position")), "duration=4.1")
    playing = [*bare, *sets(f"tool.trajectory={first.folder / 'trajectory.csv'}"), "--no-margin"]
    again = simulate(CHIRP, tmp_path / "again", *playing)
    assert "smoothed" not in again.stderr
    assert again.world["grasps"] == first.world["grasps"]
    assert first.world["grasps"][0]["released_at"] > 4
    assert (again.trace["tool.valve"] == first.trace["tool.valve"]).all()
    for column, tolerance in {
        "tool.x": 1e-9,
        "tool.qz": 1e-9,
        "box.x": 1e-5,
        "tool.fx": 0.2,
        "tool.fz": 0.2,
    }.items():
        assert again.trace[column] == pytest.approx(first.trace[column], abs=tolerance)
    assert "would replace the input" in refusal(
        "run", CHIRP, "-o", first.folder, *playing, "--trajectory", 100
    )


def test_a_trace_plays_at_its_own_times(tmp_path: Path) -> None:
    first = simulate(PICK, tmp_path / "first", *sets("duration=2.2"))
    changes = sets("tool.vacuum=null", f"tool.trajectory={first.folder / 'trace.csv'}", "duration=2.2")
    again = simulate(PICK, tmp_path / "again", *changes, "--no-margin")
    assert again.world["grasps"] == first.world["grasps"]
    assert again.trace["box.z"] == pytest.approx(first.trace["box.z"], abs=1e-5)


def test_a_relative_trajectory_follows_the_drive_at_its_speed_with_its_valve(tmp_path: Path) -> None:
    t = np.linspace(0, 2, 201)
    share = least_jerk(t / 2)
    write_poses(
        tmp_path / "a.csv", time=1.7e9 + t, x=5 + share, roll=0, pitch=0, yaw=170 + 30 * share, valve=t >= 1
    )
    drive = [{"time": 0.5, "position": [0, 1, 0], "rotation": [0, 0, 10]}]
    trajectory = {"file": "a.csv", "relative": True, "speed": 2}
    played = commands(tmp_path, 100, drive=drive, trajectory=trajectory)
    assert played["time"][-1] == 0.5 + 1 + 0.5
    expected = least_jerk(played["time"][50:] - 0.5)
    assert played["x"][50:] == pytest.approx(expected, abs=1e-5)
    assert played["y"][50:] == pytest.approx(1)
    assert played["yaw"][50:] == pytest.approx(10 + 30 * expected, abs=1e-3)
    assert (played["valve"] == (played["time"] >= 1)).all()
    stated = commands(tmp_path, 100, drive=drive, trajectory=trajectory, vacuum=[{"time": 2.1}])
    assert (stated["valve"] == (stated["time"] >= 1.3)).all()


def test_columns_can_be_named(tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("0;0;7;0\n500;12,5;7;0\n1000;50;7;0\n")
    columns = ["time=1[ms]", "z=2[mm]", "x=3[cm]", "y=4[m]"]
    played = commands(tmp_path, 4, trajectory={"file": "a.csv", "columns": columns})
    assert played["z"][:5] == pytest.approx(0.05 * played["time"][:5] ** 2)
    assert played["x"] == pytest.approx(0.07)
    unnamed = sets("tool.trajectory.columns=null")
    assert '"columns"' in refusal("run", tmp_path / "scene.json", "-o", tmp_path / "out", *unnamed)


def test_each_gripper_plays_its_own_columns(tmp_path: Path) -> None:
    tools = [
        {"name": name, "cups": [1, 1], "drive": [{"time": 0.5, "position": [x, 0, 0]}]}
        for name, x in {"left": -0.2, "right": 0.3}.items()
    ]
    first = simulate(write_scene(tmp_path, grippers=tools), tmp_path / "first", "--trajectory", 250)
    playing = [tool | {"drive": [], "trajectory": "first/trajectory.csv"} for tool in tools]
    again = simulate(write_scene(tmp_path, grippers=playing, duration=1), tmp_path / "again", "--no-margin")
    for column in "left.x", "right.x":
        assert again.trace[column] == pytest.approx(first.trace[column], abs=1e-9)


def recorded(flaw: str) -> tuple[Any, Any]:
    """Return the times of 0.5 m of least jerk in a second, between two rests, and a flawed record of it."""
    random = np.random.default_rng(1)
    t = np.arange(0, 1.6, 0.002)
    if flaw == "gaps":
        t = np.sort(random.uniform(0, 1.6, 800))
        t = np.r_[0, t[(t < 0.6) | (t > 0.7)]]
    true_times = {
        "jitter": t + random.uniform(-4e-4, 4e-4, len(t)),
        "stale": np.floor(t / 0.008 + 1e-9) * 0.008,
    }
    x = 0.5 * least_jerk(true_times.get(flaw, t) - 0.3)
    return t, {"rounding": x.round(3), "jitter": x, "stale": x}.get(flaw, x + random.normal(0, 1e-4, len(t)))


@pytest.mark.parametrize("flaw", ["noise", "rounding", "jitter", "stale", "gaps"])
def test_a_flawed_recording_gives_the_true_accelerations(tmp_path: Path, flaw: str) -> None:
    t, x = recorded(flaw)
    write_poses(tmp_path / "a.csv", time=t, x=x)
    played = commands(tmp_path, duration=1.58, trajectory="a.csv")
    truth = acceleration(0.5 * least_jerk(played["time"] - 0.3))
    assert abs(acceleration(played["x"]) - truth).max() < 0.6
    assert "smoothed at" in played["warnings"]
    raw = commands(tmp_path, duration=1.58, trajectory={"file": "a.csv", "smoothing": 0})
    assert abs(acceleration(raw["x"]) - truth).max() > 100


@pytest.mark.parametrize("rate", [100, 250])
@pytest.mark.parametrize("flaw", ["spike", "stuck axis", "late stamp", "jitter", "long and noisy"])
def test_a_flaw_in_a_transfer_does_not_soften_the_lift_after_it(tmp_path: Path, flaw: str, rate: int) -> None:
    random = np.random.default_rng(3)
    t = np.arange(0, 30 if flaw == "long and noisy" else 2, 1 / rate)
    x, z, row = 0.6 * least_jerk((t - 0.1) / 0.8), 0.06 * least_jerk((t - 1.3) / 0.15), rate // 2
    x[row] = {"spike": x[row] + 0.015, "stuck axis": x[row - 1]}.get(flaw, x[row])
    t[row] += 0.8 / rate * (flaw == "late stamp")
    t[1:] += random.uniform(-5e-4, 5e-4, len(t) - 1) * (flaw == "jitter")
    z += random.normal(0, 1e-4, len(t)) * (flaw == "long and noisy")
    write_poses(tmp_path / "a.csv", time=t, x=x, y=0.1 * least_jerk(t), z=z)
    played = commands(tmp_path, duration=1.9, trajectory="a.csv")
    assert acceleration(played["z"]).max() == pytest.approx(0.06 * 10 / 3**0.5 / 0.15**2, rel=0.1)
    assert abs(acceleration(played["x"])).max() == pytest.approx(0.6 * 10 / 3**0.5 / 0.8**2, rel=0.15)


@pytest.mark.parametrize(("smoothing", "gain"), [(16, 64 / 65), (8, 0.5), (4, 1 / 65), ("auto", 1)])
def test_smoothing_has_its_stated_gain_and_keeps_real_shaking(
    tmp_path: Path, smoothing: Any, gain: float
) -> None:
    t = np.arange(0, 3, 0.004)
    noise = np.random.default_rng(2).normal(0, 1e-4, len(t))
    write_poses(tmp_path / "a.csv", time=t, x=0.02 * np.sin(16 * np.pi * t) + noise)
    played = commands(tmp_path, trajectory={"file": "a.csv", "smoothing": smoothing})
    in_phase = 2 * np.mean((played["x"] * np.sin(16 * np.pi * played["time"]))[1000:2000])
    assert in_phase / 0.02 == pytest.approx(gain, abs=0.025)
    assert smoothing == 4 or "with a jolt" in played["warnings"]


def test_waypoints_and_long_pauses_are_kept(tmp_path: Path) -> None:
    corners = np.array([0, 0, 0.5, 0, 0.5, 0.5, 0, 0.3, 0, 0])
    write_poses(tmp_path / "a.csv", time=np.arange(10) / 2, x=corners)
    assert commands(tmp_path, 2, trajectory="a.csv")["x"][:10] == pytest.approx(corners)
    t, x = recorded("noise")
    write_poses(tmp_path / "a.csv", time=np.r_[t, t + 60], x=np.r_[x, x[::-1]])
    played = commands(tmp_path, 100, trajectory="a.csv")
    assert played["x"][160:6000] == pytest.approx(0.5, abs=0.002)
    assert abs(acceleration(played["x"], 100)).max() == pytest.approx(0.5 * 10 / 3**0.5, rel=0.1)


def lift(folder: Path, *options: object, mass: float = 4) -> Result:
    """Hang a rigid, airtight carton from cups that do not wear, and jerk it up at a peak of 10 m/s2."""
    t = np.linspace(0, 1, 101)
    write_poses(folder / "up.csv", time=t, z=10 * 3**0.5 / 10 * least_jerk(t))
    box = {"name": "box", "solver": "rigid", "board": {"porosity": 0}, "contents": {"mass": mass}}
    tool = {
        "name": "tool",
        "cups": [2, 2],
        "pitch": [0.1, 0.1],
        "position": [0, 0, 0.085],
        "cup": {"stroke": 0, "extension": 0, "bellows_damping": 100},
        "seal": {"flex_life": 1e9, "slip_life": 1e9},
        "vacuum": [{"time": 0}],
        "drive": [{"time": 0.5}, {"time": 1, "position": [0, 0, 0.15]}, {"time": 1.3}],
        "trajectory": {"file": "up.csv", "relative": True},
    }
    scene = write_scene(folder, bodies=[TABLE], cartons=[box | {"position": [0, 0, 0.0425]}], grippers=[tool])
    return simulate(scene, folder / "out", *options)


@pytest.mark.parametrize("mass", [4, 10])
def test_the_margin_is_what_statics_gives(tmp_path: Path, mass: float) -> None:
    result = lift(tmp_path, mass=mass)
    hanging = round(1.29 / 0.004)
    capacity = -4 * 510e-6 * result.trace["tool.cup0.pressure"][hanging]
    board = 0.42 * 2 * (0.22 * 0.3 + 0.22 * 0.085 + 0.3 * 0.085)
    expected = (capacity / (mass + board) - GRAVITY) / 10
    found = result.world["trajectory"]
    assert found["margin"] == pytest.approx(expected, rel=0.05)
    assert found["margin_without_sliding"] == found["margin"]
    assert "lets the carton slide" not in result.stdout
    assert found["holds"] == result.world["grasps"][0]["held"] == (expected > 1) == (mass == 4)
    assert [found["failure"][key] for key in ("outcome", "object", "kind")] == ["lost", "box", "pull-off"]
    assert f"the grasp {'holds' if mass == 4 else 'fails'}, with a margin of" in result.stdout


def test_a_failure_has_its_kind_and_its_first_cup(tmp_path: Path) -> None:
    peeled = lift(tmp_path, *sets("box.contents.centre=[0.03,0.02,0]")).world["trajectory"]["failure"]
    assert (peeled["kind"], peeled["first_cup"]) == ("peel", 3)
    t = np.linspace(0, 1, 101)
    write_poses(tmp_path / "across.csv", time=t, x=3**0.5 * least_jerk(t))
    slippery = lift(
        tmp_path, "--fastest", *sets("tool.trajectory.file=across.csv", "tool.friction=0.3"), mass=2
    )
    found = slippery.world["trajectory"]
    assert found["failure"]["kind"] == "slide"
    suction, mass = -4 * 510e-6 * slippery.trace["tool.cup0.pressure"][320], 2.093
    sliding = (0.3 * (suction / mass - GRAVITY) / 10) ** 0.5
    first_to_slide = next(trial["speed"] for trial in found["trials"] if trial["slip"] > 0.002)
    assert first_to_slide == pytest.approx(sliding, rel=0.05)
    assert found["fastest_speed"] > sliding
    assert found["margin_without_sliding"] == pytest.approx((first_to_slide / 1.04) ** 2, rel=0.01)
    assert "that margin lets the carton slide; it stays within 2 mm up to speed" in slippery.stdout


def test_a_grasp_that_holds_by_sliding_has_no_margin_without_it(tmp_path: Path) -> None:
    result = simulate(MOVE, tmp_path, *sets("tool.trajectory.speed=2.86"))
    found = result.world["trajectory"]
    assert (found["holds"], found["margin_without_sliding"]) == (True, None)
    assert f"it slides {1000 * found['trials'][0]['slip']:.1f} mm even at speed 2.86" in result.stdout


def test_a_chirp_too_fast_for_the_substeps_or_the_rows_draws_a_warning(tmp_path: Path) -> None:
    def warnings(frequency: int, rate: int) -> str:
        changes = sets("duration=0.1", f"tool.chirp.frequency=[1,{frequency}]")
        return run("run", CHIRP, "-o", tmp_path, "--trajectory", rate, *changes).stderr

    assert warnings(100, 1000) == ""
    assert "set substep to 0.0005 or less" in warnings(200, 2000)
    assert "give --trajectory 400 or more" in warnings(20, 100)


def test_the_fastest_speed_holds_and_a_little_more_does_not(tmp_path: Path) -> None:
    found = simulate(MOVE, tmp_path, "--fastest", "--threads", 3).world["trajectory"]
    fastest, failure = found["fastest_speed"], found["failure"]
    assert 1 < fastest < failure["speed"] < 1.004 * fastest
    assert found["fastest_duration"] == pytest.approx(1.2 / fastest)
    assert all((trial["outcome"] == "held") == (trial["speed"] <= fastest) for trial in found["trials"])
    for speed in fastest, failure["speed"], 1.03 * fastest:
        result = simulate(MOVE, tmp_path, "--no-margin", *sets(f"tool.trajectory.speed={speed}"))
        (grasp,) = result.world["grasps"]
        assert grasp["held"] == (speed == fastest)
        assert speed != failure["speed"] or grasp["lost_at"] == failure["time"]
        assert result.world["trajectory"] is None
    documented = set(re.findall(r"`(\w+)`", (ROOT / "docs/scenes.md").read_text()))
    assert {*found, *failure, *found["trials"][0]} <= documented


def test_each_world_has_its_margin_at_any_thread_count(tmp_path: Path) -> None:
    worlds = lift(tmp_path, "--worlds", 2, *sets("box.contents.mass=4..6")).summary["worlds"]
    for world, mass, threads in zip(worlds, (4, 6), (1, 5), strict=True):
        assert lift(tmp_path, "--threads", threads, mass=mass).world["trajectory"] == world["trajectory"]


def test_the_search_says_when_it_finds_no_limit(tmp_path: Path) -> None:
    missed = lift(tmp_path, *sets("tool.vacuum=null")).world["trajectory"]
    assert [missed["margin"], missed["fastest_speed"], missed["failure"]["outcome"]] == [0, None, "missed"]
    light = lift(tmp_path, *sets("tool.trajectory.speed=0.5"), mass=0.5)
    assert (light.world["trajectory"]["margin"], light.world["trajectory"]["failure"]) == (16, None)
    assert "at least 16" in light.stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (sets("tool.trajectory=absent.csv"), "absent.csv"),
        (sets("tool.trajectory=3"), "the path of a CSV file"),
        (sets("tool.trajectory={}"), "tool.trajectory.file"),
        (sets("tool.trajectory.sped=2"), "speed"),
        (sets("tool.trajectory.start=0.1"), "make it relative"),
        (sets('tool.chirp.mix={"x": 0}'), "a factor that is not 0"),
        (sets("tool.chirp.mix.rol=1"), "roll"),
        ([*sets("tool.trajectory=null"), "--fastest"], "--fastest needs a gripper that follows"),
        (["--fastest", "--no-margin"], "keep one"),
        ([*sets("duration=10"), "--trajectory", "1e6"], "the limit is 5000000"),
        ([*sets("grippers=[]"), "--trajectory", "10"], "add a gripper"),
    ],
)
def test_bad_motions_are_refused(tmp_path: Path, options: list[str], words: str) -> None:
    assert words in refusal("run", MOVE, "-o", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()
