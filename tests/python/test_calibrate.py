"""`dunnage calibrate` on logs whose true parameters are known."""

import csv
import json
import xml.etree.ElementTree as ET
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, refusal, run, snapshot
from scenes import TABLE, sets, simulate, write_scene

LIFTED = 0.9  # s
TRUTH = {"tool.friction": 0.45, "box.contents.mass": 0.5, "box.board.porosity": 9e-6}
BOX = {"name": "box", "size": [0.12, 0.12, 0.06], "position": [0, 0, 0.03], "contents": {"mass": 0.3}}
TOOL = {
    "name": "tool",
    "cups": [2, 2],
    "position": [0, 0, 0.062],
    "air": {"ejectors": 1.5, "manifold_volume": 5e-5},
    "vacuum": [{"time": 0.1, "on": True}],
    "drive": [
        {"time": 0.1, "position": [0, 0, 0.057]},
        {"time": 0.4, "position": [0, 0, 0.057]},
        {"time": LIFTED, "position": [0, 0, 0.25]},
    ],
}


def chirp(axis, peak):
    value = {
        "start": 1.4,
        "duration": 1.6,
        "axis": axis,
        "frequency": [4, 6],
        "acceleration": [peak / 3, peak],
    }
    return f"tool.chirp={json.dumps(value)}"


def assigned(values):
    return sets(*(f"{name}={value}" for name, value in values.items()))


def read_table(path):
    with path.open(newline="") as file:
        header, *rows = csv.reader(file)
    return dict(zip(header, np.array(rows, dtype=float).T, strict=True))


def write_table(path, columns, title=""):
    rows = np.array(list(columns.values())).T
    np.savetxt(path, rows, "%.16g", ",", header=title + ",".join(columns), comments="")
    return path


def calibrate(scene, logs, folder, *options):
    return json.loads(run("calibrate", scene, *logs, "-o", folder, "--json", *options).stdout)


def values_of(report):
    return {name: fit["value"] for name, fit in report["parameters"].items()}


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rig")
    return write_scene(folder, duration=3, bodies=[TABLE], cartons=[BOX], grippers=[TOOL])


def record(scene, name, *changes):
    return simulate(scene, scene.parent / name, *assigned(TRUTH), *sets(*changes)).folder / "trace.csv"


@pytest.fixture(scope="module")
def gentle(scene):
    return record(scene, "gentle", chirp("x", 10))


@pytest.fixture(scope="module")
def violent(scene):
    return record(scene, "violent", chirp("x", 70))


def test_noisy_logs_of_a_finer_model_give_back_the_truth(scene, tmp_path):
    random = np.random.default_rng(1)
    logs = []
    for index, motion in enumerate([chirp("x", 70), chirp("yaw", 700), chirp("y", 15), chirp("y", 90)]):
        columns = read_table(record(scene, f"fine{index}", motion, "substep=0.00025", "box.modes=4"))
        for heading, column in columns.items():
            if heading.endswith(("[N]", "[N m]", "[Pa]")):
                column += 0.02 * np.sqrt(np.mean(column**2)) * random.standard_normal(len(column))
        logs.append(write_table(tmp_path / f"log{index}.csv", columns))
    start = {name: value * factor for (name, value), factor in zip(TRUTH.items(), [2, 0.5, 2], strict=True)}
    unseen = "tool.air.blow_off_pressure"
    options = ["--fit", ",".join([*TRUTH, unseen]), "--hold-out", tmp_path / "log[23].csv", *assigned(start)]
    report = calibrate(scene, logs, tmp_path / "fit", *options)

    for name, truth in TRUTH.items():
        low, high = report["parameters"][name]["interval"]
        assert report["parameters"][name]["value"] == pytest.approx(truth, rel=0.05)
        assert 0.8 * truth < low <= truth <= high < 1.25 * truth
    assert report["not_identifiable"] == [unseen]
    assert report["parameters"][unseen]["value"] is None
    assert report["parameters"][unseen]["in_scene"] == report["parameters"][unseen]["start"]
    assert [log["held_out"] for log in report["logs"]] == [False, False, True, True]
    assert [log["outcome"]["measured"]["held"] for log in report["logs"][2:]] == [True, False]
    assert report["held_out"]["outcomes_right"] == 2
    assert report["held_out"]["relative_residual"] < 0.05 < report["held_out"]["relative_residual_at_start"]
    assert report["warnings"] == []
    for log in report["logs"]:
        texts = "".join(ET.parse(tmp_path / "fit" / log["plot"]).getroot().itertext())
        assert all(word in texts for word in ("measured", "simulated", "time [s]", "force [N]"))

    rerun = simulate(tmp_path / "fit" / "scene.json", tmp_path / "rerun", *sets(chirp("y", 90)))
    assert rerun.world["grasps"][0]["lost_at"] == pytest.approx(
        report["logs"][3]["outcome"]["measured"]["lost_at"], abs=0.15
    )


def test_a_log_of_the_same_model_is_matched_exactly(scene, gentle, tmp_path):
    options = ["--fit", "box.contents.mass", "--fit", "box.board.porosity=1e-6..5e-5", "--starts", "1"]
    report = calibrate(scene, [gentle], tmp_path / "one", *options, "--threads", "1")
    assert not report["corrected"]
    for name, value in values_of(report).items():
        assert value == pytest.approx(TRUTH[name], rel=0.01)
    calibrate(scene, [gentle], tmp_path / "three", *options, "--threads", "3")
    assert snapshot(tmp_path / "one") == snapshot(tmp_path / "three")


def test_friction_that_nothing_slips_against_is_only_bounded(scene, gentle, tmp_path):
    report = calibrate(scene, [gentle], tmp_path, *assigned(TRUTH), "--fit", "tool.friction", "--starts", "1")
    friction = report["parameters"]["tool.friction"]
    assert (friction["value"], friction["interval"], friction["identifiable"]) == (None, None, False)
    assert friction["bounds"][0] < friction["consistent"][0] < TRUTH["tool.friction"]
    assert friction["consistent"][1] == friction["bounds"][1]


def test_two_leaks_that_look_alike_are_not_told_apart(scene, tmp_path):
    """Only roughness cubed over land enters a closed seal's flow."""
    leaky = {"tool.seal.roughness": 4e-5, "duration": 0.4}
    log = simulate(scene, tmp_path / "run", *assigned(leaky)).folder / "trace.csv"
    names = ["tool.seal.roughness", "tool.seal.land"]
    options = ["--fit", ",".join(names), "--from", "0.3", *sets("tool.seal.roughness=2.5e-5")]
    report = calibrate(scene, [log], tmp_path / "fit", *options)
    assert report["not_identifiable"] == names
    assert report["parameters"][names[0]]["trades_off_with"] == names[1]
    roughness, land = (report["parameters"][name]["in_scene"] for name in names)
    assert roughness**3 / land == pytest.approx(4e-5**3 / 0.002, rel=0.1)


def motion_of(trace):
    columns = read_table(trace)
    keys = {"x": "m", "y": "m", "z": "m", "qw": "-", "qx": "-", "qy": "-", "qz": "-"}
    return {"time [s]": columns["time [s]"]} | {
        f"{key} [{unit}]": columns[f"tool.{key} [{unit}]"] for key, unit in keys.items()
    }


@pytest.mark.parametrize("is_timed", [True, False])
def test_outcomes_alone_settle_one_parameter(scene, tmp_path, is_timed):
    logs = []
    for index, peak in enumerate([25, 70] if is_timed else [25, 40, 55]):
        trace = record(scene, f"outcome{peak}", chirp("x", peak))
        lost_at = json.loads((trace.parent / "summary.json").read_text())["worlds"][0]["grasps"][0]["lost_at"]
        title = "# held: yes\n" if not lost_at else f"# lost_at: {lost_at}\n" if is_timed else "# held: no\n"
        logs.append(write_table(tmp_path / f"{index}.csv", motion_of(trace), title))
    start = {**TRUTH, "box.contents.mass": 0.25}
    report = calibrate(
        scene, logs, tmp_path / "fit", *assigned(start), "--fit", "box.contents.mass", "--starts", "1"
    )
    low, high = report["parameters"]["box.contents.mass"]["interval"]
    assert 0.3 < low < 0.5 < high < 0.8
    assert report["fitted"]["outcomes_right_at_start"] < report["fitted"]["outcomes_right"] == len(logs)


def lab_columns(trace):
    """As a robot would log it: its own frame and clock, and a sensor that also carries the tool."""
    columns, lab = read_table(trace), motion_of(trace)
    lab["time [s]"] = lab["time [s]"] + 1.7e9
    lab["x [m]"], lab["z [m]"] = lab["x [m]"] + 0.8, lab["z [m]"] + 0.3
    for axis in "xyz":
        force = columns[f"tool.f{axis} [N]"]
        place = np.concatenate([lab[f"{axis} [m]"][:1]] * 2 + [lab[f"{axis} [m]"]])
        lab[f"F{axis} [N]"] = force + 1.5 * (-9.81 * (axis == "z") - np.diff(place, 2) / 0.004**2) + 3
    lab["p [kPa abs]"] = 101.325 + columns["tool.cup0.pressure [Pa]"] / 1000
    return lab


@pytest.mark.parametrize(("first", "placing"), [(0, "relative"), (340, "held")])
def test_a_labs_log_is_placed_in_the_scene(scene, gentle, tmp_path, first, placing):
    log = write_table(
        tmp_path / "lab.csv", {key: column[first:] for key, column in lab_columns(gentle).items()}
    )
    options = [
        "--tool-mass",
        "1.5",
        "--tare",
        "--column",
        "cup0=p",
        "--atmosphere",
        "1013.25hPa",
        "--starts",
        "1",
    ]
    report = calibrate(
        scene, [log], tmp_path / "fit", *options, "--fit", "box.contents.mass,box.board.porosity"
    )
    assert report["logs"][0]["placing"] == placing
    for name, value in values_of(report).items():
        assert value == pytest.approx(TRUTH[name], rel=0.05)


def test_a_cartons_pose_is_not_taken_for_the_tools(scene, gentle, tmp_path):
    pose = {f"carton{key[3:]}": column for key, column in read_table(gentle).items() if key[:4] == "box."}
    del pose["carton.deflection [m]"]
    log = write_table(tmp_path / "marker.csv", motion_of(gentle) | pose)
    assert "misses carton_" in calibrate(scene, [log], tmp_path / "fit", "--fit", "none")["warnings"][0]
    report = calibrate(scene, [log], tmp_path / "fit", *assigned(TRUTH), "--fit", "none")
    (scored,) = report["logs"]
    assert report["warnings"] == []
    assert scored["placing"] == "absolute"
    assert scored["signals"]["carton_x"]["residual"] < scored["signals"]["carton_x"]["spread"] / 10


def test_a_wrench_alone_shows_whether_a_log_begins_held(scene, tmp_path):
    """Played from the table, this bounce would pick the carton too."""
    trace = record(scene, "bounce", chirp("z", 10))
    whole = motion_of(trace) | {"fz [N]": read_table(trace)["tool.fz [N]"]}
    logs = [
        write_table(tmp_path / f"{first}.csv", {key: column[first:] for key, column in whole.items()})
        for first in (0, 320)
    ]
    options = ["--fit", "none", *sets("box.contents.mass=1")]
    report = calibrate(scene, logs, tmp_path / "fit", *options)
    assert [log["placing"] for log in report["logs"]] == ["absolute", "held"]


def test_a_wrong_outcome_and_a_misplaced_carton_are_warned_of(scene, gentle, violent, tmp_path):
    options = ["--fit", "none", *sets("box.position=[0.01,0,0.03]", "box.contents.mass=0.1")]
    warnings = "\n".join(calibrate(scene, [gentle, violent], tmp_path, *options)["warnings"])
    assert "violent/trace.csv: the grasp fails, and the model's does not" in warnings
    assert "gentle/trace.csv: the grasp" not in warnings
    assert "gentle/trace.csv: its carton lies 0.01 m from" in warnings


def test_the_sensors_delay_is_found(scene, gentle, tmp_path):
    columns, late = read_table(gentle), motion_of(gentle)
    late["fx [N]"] = np.interp(late["time [s]"] - 0.013, late["time [s]"], columns["tool.fx [N]"])
    log = write_table(tmp_path / "late.csv", late)
    report = calibrate(scene, [log], tmp_path / "fit", *assigned(TRUTH), "--fit", "delay", "--starts", "1")
    assert values_of(report)["delay"] == pytest.approx(0.013, abs=0.001)


def test_a_pump_down_with_no_motion_is_fitted(tmp_path):
    scene = ROOT / "examples" / "scenes" / "cup_pump_down.json"
    columns = read_table(
        simulate(scene, tmp_path / "run", *sets("tool.air.ejectors=0.5")).folder / "trace.csv"
    )
    absolute = 1013.25 - columns["tool.manifold_vacuum [Pa]"] / 100
    log = write_table(tmp_path / "p.csv", {"Time": 1.7e9 + columns["time [s]"][::3], "data": absolute[::3]})
    report = calibrate(
        scene, [log], tmp_path / "fit", "--column", "manifold=data", "--fit", "tool.air.ejectors"
    )
    assert values_of(report)["tool.air.ejectors"] == pytest.approx(0.5, rel=0.02)
    signal = report["logs"][0]["signals"]["manifold"]
    assert signal["residual"] < signal["residual_at_start"] / 2
    assert any("no valve column" in note for note in report["notes"])


def test_a_misfit_and_a_bound_are_warned_of(scene, gentle, tmp_path):
    report = calibrate(scene, [gentle], tmp_path, "--fit", "box.contents.mass=0.1..0.25", "--starts", "1")
    assert report["parameters"]["box.contents.mass"]["at_bound"]
    assert any("bound" in warning for warning in report["warnings"])
    assert any("the model misses" in warning for warning in report["warnings"])


def test_the_fitted_scene_runs_from_its_own_folder(gentle, tmp_path):
    name = 'a, "b" <&>'
    (tmp_path / "in").mkdir()
    write_table(tmp_path / "in" / "move.csv", motion_of(gentle))
    box = {**BOX, "name": name, "board": "B", "contents": {"mass": 0.5}}
    scene = write_scene(
        tmp_path / "in",
        bodies=[TABLE],
        cartons=[box],
        grippers=[{**TOOL, "trajectory": {"file": "move.csv", "start": 0}}],
    )
    log = simulate(scene, tmp_path / "run", "--no-margin", *sets(f"{name}.contents.centre[1]=8mm")).folder
    folder = tmp_path / "deep" / "fit"
    options = ["--fit", f"{name}.contents.centre.1", *sets(f"{name}.board.damping=0.03"), "--starts", "1"]
    calibrate(scene, [log / "trace.csv"], folder, *options)
    fitted = json.loads((folder / "scene.json").read_text())
    assert fitted["cartons"][0]["contents"]["centre"] == pytest.approx([0, 0.008, 0], abs=2e-4)
    assert fitted["grippers"][0]["trajectory"]["file"] == "../../in/move.csv"
    assert simulate(folder / "scene.json", tmp_path / "again", "--no-margin").world["grasps"][0]["held"]


def test_a_rerun_replaces_its_plots_and_spares_other_files(scene, gentle, violent, tmp_path):
    calibrate(scene, [gentle, violent], tmp_path, "--fit", "none")
    plots = sorted((tmp_path / "plots").iterdir())
    (tmp_path / "plots" / "kept.svg").write_bytes(plots[1].read_bytes())
    assert calibrate(scene, [gentle], tmp_path, "--fit", "none")["parameters"] == {}
    assert sorted(path.name for path in (tmp_path / "plots").iterdir()) == [plots[0].name, "kept.svg"]
    before = snapshot(tmp_path)
    assert "scene.json" in refusal("calibrate", tmp_path / "scene.json", gentle, "-o", tmp_path)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fit", "tool.fricton"], "tool.friction"),
        (["--fit", "porosity"], "box.board.porosity"),
        (["--fit", "box.contents.centre"], "box.contents.centre[0]"),
        (["--fit", "box.modes"], "cannot be fitted"),
        (["--fit", "tool.friction,tool.friction"], "twice"),
        (["--fit", "none,tool.friction"], "alone"),
        (["--fit", "tool.friction=0.5"], "0.2..1.2"),
        (["--fit", "tool.friction=1..0.5"], "over the first"),
        (["--fit", "tool.friction=0.1..99"], "from 0 to 10"),
        (["--fit", "box.contents.mass", "--set", "box.contents.mass=0"], "LOW..HIGH"),
        (["--gripper", "hand"], "no gripper called"),
        (["--from", "2", "--to", "1"], "later than"),
        (["--hold-out", "missing*.csv"], "missing*.csv"),
        (["--set", "box.position=[1,0,0.03]"], "never hold"),
        (["--set", "tool.cups=[1,2]"], "cups 0 to 1"),
    ],
)
def test_a_bad_request_is_refused_and_writes_nothing(scene, gentle, tmp_path: Path, options, message):
    assert message in refusal("calibrate", scene, gentle, "-o", tmp_path / "fit", *options)
    assert not (tmp_path / "fit").exists()


def test_a_log_with_nothing_to_compare_is_refused(scene, gentle, tmp_path):
    log = write_table(tmp_path / "motion.csv", motion_of(gentle))
    assert "motion.csv has nothing to compare" in refusal("calibrate", scene, log, "-o", tmp_path / "fit")


def test_a_window_past_the_log_is_noted(scene, gentle, tmp_path):
    (note,) = calibrate(scene, [gentle], tmp_path, "--fit", "none", "--from", "5")["notes"]
    assert "only its outcome is compared" in note
