"""`dunnage envelope`, against statics and against what `dunnage run` does with the same loads."""

import csv
import json
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from command import interrupt, refusal, run, snapshot
from scenes import CHIRP, DRAPE, PICK, TABLE, sets, simulate, write_scene
from scipy.spatial import HalfspaceIntersection

AXES = ["fx", "fy", "fz", "tx", "ty", "tz"]
FRICTION, LIP_AREA = 0.6, 510e-6
LIFTED = 2.3  # s
HANGING = sets("tool.drive[3].position=[0,0,0.4]", "tool.drive[3].rotation=[0,0,0]")
RAMP_ONLY = ["--path", "ramp", "--rows", "0"]


def envelope(scene: Path, folder: Path, *options: object) -> Any:
    printed = run("envelope", scene, "-o", folder, "--json", *options).stdout
    assert printed == (folder / "envelope.json").read_text(encoding="utf-8")
    return json.loads(printed)


def along(*directions: str) -> list[str]:
    return [word for direction in directions for word in ("--direction", direction)]


def points(report: Any, path: str = "ramp") -> Any:
    return report["boundaries"][path]["points"]


def table(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def test_a_rigid_carton_fails_as_statics_says(tmp_path: Path) -> None:
    trace = simulate(PICK, tmp_path / "run", *sets("box.solver=rigid", "duration=1.2")).trace
    suction = -LIP_AREA * sum(column[-1] for name, column in trace.items() if name.endswith("pressure"))
    directions = along("-fz", "fx", "1,0,-1,0,0,0", "tz", "ty", "-tx", "fz")
    report = envelope(PICK, tmp_path, "--path", "rigid", "--rows", 0, *directions)
    pull, shear, slant, twist, pitch, roll, push = points(report, "rigid")
    cups = np.array(report["grasp"]["cups"])

    assert (pull["outcome"], pull["wrench"][2]) == ("pull-off", pytest.approx(-suction, rel=0.05))
    assert (shear["outcome"], shear["wrench"][0]) == ("slide", pytest.approx(FRICTION * suction, rel=0.05))
    assert slant["outcome"] == "slide"
    assert slant["wrench"][0] == pytest.approx(FRICTION * suction / (1 + FRICTION), rel=0.05)
    assert twist["outcome"] == "slide"
    radius = np.linalg.norm(cups, axis=1).mean()
    assert twist["wrench"][5] == pytest.approx(FRICTION * suction * radius, rel=0.05)

    # A torque lifts the carton from the row of cups on one side, and cannot beat tipping over the other.
    assert pitch["outcome"] == roll["outcome"] == "peel"
    assert cups[pitch["first_cup"], 0] == cups[:, 0].max()
    assert cups[roll["first_cup"], 1] == cups[:, 1].max()
    assert 0.5 < pitch["wrench"][4] / (suction * (cups[:, 0].max() + np.sqrt(LIP_AREA / np.pi))) < 1

    assert (push["outcome"], push["load"], push["wrench"], push["first_cup"]) == ("holds", None, None, None)
    assert push["held_to"] == report["settings"]["most_load"]
    crushed = points(report)[-1]
    assert (crushed["outcome"], crushed["load"]) == ("unhealthy", None)
    assert set(crushed["flags"]) & {"PEN_WARN", "BEND_WARN"}
    assert points(report)[0]["load"] < 0.8 * pull["load"]


def test_each_path_has_its_own_boundary(tmp_path: Path) -> None:
    report = envelope(CHIRP, tmp_path, "--rows", 0, "--preload", "0,0,-90,0,0,0", *along("fx"))
    load = {path: points(report, path)[0]["load"] for path in report["boundaries"]}
    assert load["chirp"] < 0.85 * load["ramp"]
    assert load["preload"] == pytest.approx(load["ramp"] - FRICTION * 90, rel=0.05)
    assert points(report, "preload")[0]["wrench"][:3] == [load["preload"], 0, -90]
    assert all(0 <= points(report, path)[0]["first_cup"] < 24 for path in load)
    many = envelope(CHIRP, tmp_path, "--rows", 0, "--path", "cycles", "--cycles", 40, *along("fx"))
    assert points(many, "cycles")[0]["load"] < load["cycles"] < load["ramp"]


def test_a_slower_ramp_finds_the_same_boundary(tmp_path: Path) -> None:
    loads = [
        [
            point["load"]
            for point in points(envelope(PICK, tmp_path, *RAMP_ONLY, *along("fx", "-fz", "ty"), *rate))
        ]
        for rate in ([], ["--ramp-rate", "0.04"])
    ]
    assert loads[0] == pytest.approx(loads[1], rel=0.04)


def test_the_polytope_is_bounded_and_holds_under_dunnage_run(tmp_path: Path) -> None:
    off_centre = sets("box.position=[0.06,0.01,0.0425]", "box.rotation[2]=10", "box.modes=2", "substep=0.002")
    options = ["--path", "ramp", "--slice", "fx,fz", "--slice-points", 8]
    report = envelope(PICK, tmp_path, *off_centre, *options)
    polytope, grasp = report["polytope"], report["grasp"]
    rows, bounds = np.array(polytope["A"]), np.array(polytope["b"])
    written = np.array([list(row.values()) for row in table(tmp_path / "polytope.csv")], dtype=float)
    assert np.array_equal(written, np.column_stack([rows, bounds]))
    assert polytope["verified"]
    assert 12 < grasp["holding_cups"] < 24

    solid = HalfspaceIntersection(np.column_stack([rows, -bounds]), np.zeros(6))
    assert len(solid.intersections) == polytope["vertices"]
    assert np.abs(solid.intersections).max() < report["settings"]["most_load"]
    kept = [1 / (rows @ point["wrench"] / bounds).max() for point in points(report) if point["wrench"]]
    assert 0.2 < min(kept) == pytest.approx(polytope["least_kept"])
    assert max(kept) <= 0.9 + 1e-9

    generator = np.random.default_rng(0)
    on_faces = generator.normal(size=(2, 6)) * np.repeat([1, grasp["lever"]], 3)
    on_faces /= (on_faces @ rows.T / bounds).max(axis=1, keepdims=True)
    for wrench in [*generator.choice(solid.intersections, 3), *on_faces]:
        added = wrench - grasp["weight"]
        load = {"start": LIFTED, "ramp": 1.5, "force": list(added[:3])}
        load["torque"] = list(added[3:] - np.cross(grasp["position"], added[:3]))
        changes = sets(f"loads=[{json.dumps(load)}]", "duration=4.3")
        result = simulate(PICK, tmp_path / "run", *off_centre, *HANGING, *changes)
        assert result.world["grasps"][0]["held"]
        assert result.trace["tool.slip"][-1] - result.trace["tool.slip"][int(LIFTED / 0.004)] < 0.002
        measured = np.array([result.trace[f"tool.{axis}"][-100:].mean() for axis in AXES])
        assert np.all(np.abs(measured - wrench) < np.repeat([1, 0.8], 3))


def test_the_grasp_is_found_in_any_scene_and_measured_in_the_tools_frame(tmp_path: Path) -> None:
    options = [*RAMP_ONLY, *along("-fz", "tx")]
    expected = [point["load"] for point in points(envelope(PICK, tmp_path, *options))]
    for changes in (
        sets("duration=0.7"),
        sets("box.rotation[2]=90", "tool.rotation[2]=90", 'tool.drive=[{"time":0.4,"position":[0,0,0.082]}]'),
        sets('tool.vacuum[1]={"time":0.8,"on":false}'),
    ):
        found = points(envelope(PICK, tmp_path, *options, *changes))
        assert [point["load"] for point in found] == pytest.approx(expected, rel=0.02)
    dropped = envelope(PICK, tmp_path, *options, *sets("box.contents.mass=30"))
    assert dropped["warnings"] == ["the grasp does not bear the carton's own weight"]


def test_flags_choose_the_pair_and_names_stay_text(tmp_path: Path) -> None:
    name = 'a<b>&"c"'
    cartons = [{"name": "first"}, {"name": name, "position": [1, 0, 0], "contents": {"mass": 1}}]
    grippers = [
        {"name": tool, "cups": cups, "position": [x, 0, 0.04], "vacuum": [{"time": 0, "on": True}]}
        for tool, cups, x in (("left", [2, 2], 0), ("right", [2, 3], 1))
    ]
    scene = write_scene(
        tmp_path, cartons=cartons, grippers=grippers, bodies=[TABLE | {"position": [0, 0, -0.0425]}]
    )
    out = tmp_path / "out"
    grasp = envelope(scene, out, *RAMP_ONLY, "--carton", name, "--slice", "ty,fz", "--slice-points", 4)[
        "grasp"
    ]
    assert (grasp["gripper"], grasp["carton"], grasp["holding_cups"]) == ("right", name, 6)
    assert grasp["weight"][2] == pytest.approx(-9.81 * grasp["mass"])
    texts = {"".join(node.itertext()) for node in ElementTree.parse(out / "slices.svg").iter()}
    assert {f"Where right lets go of {name}", "ty [N m]", "fz [N]", "ramp", "peel"} <= texts
    assert ElementTree.parse(out / "paths.svg").getroot().tag.endswith("svg")
    assert "never holds that carton" in refusal(
        "envelope", scene, "-o", out, "--gripper=left", "--carton", name
    )

    assert envelope(scene, out, *RAMP_ONLY, *along("fx"))["grasp"]["carton"] == "first"
    assert sorted(path.name for path in out.iterdir()) == [
        ".dunnage-files.json",
        "envelope.csv",
        "envelope.json",
        "paths.svg",
        "report.html",
    ]


def test_the_files_agree_and_do_not_depend_on_the_threads(tmp_path: Path) -> None:
    options = [
        *sets("box.solver=rigid", "substep=0.004"),
        "--path",
        "preload",
        "--rows",
        14,
        "--quiet",
        *along("fz", "tx", "fy"),
    ]
    for threads in (1, 3):
        result = run("envelope", PICK, "-o", tmp_path / str(threads), *options, "--threads", threads)
        assert result.stdout == ""
    assert snapshot(tmp_path / "1") == snapshot(tmp_path / "3")
    report, rows = json.loads((tmp_path / "1/envelope.json").read_text()), table(tmp_path / "1/envelope.csv")
    assert (report["version"], len(rows)) == (1, 6)
    for row in rows:
        point = points(report, row["path"])[int(row["direction"])]
        wrench = [float(cell) for name, cell in row.items() if name[:2] in AXES and cell]
        assert (row["outcome"], wrench) == (point["outcome"], point["wrench"] or [])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--slice", "fx"], "two different axes"),
        (["--slice", "fx,fx"], "two different axes"),
        (["--slice", "fx,mz"], 'no axis "mz"'),
        (along("1,2,3"), "six numbers"),
        (along("1,2,nan,4,5,6"), "--direction, fz"),
        (along("0,0,0,0,0,0"), "points nowhere"),
        (["--path", "chrip"], '"chirp"'),
        (["--gripper", "tol"], '"tool"'),
        (["--carton", "box", "--carton", "box"], "keep one"),
        (["--preload", "0,0,-500,0,0,0"], "more than the grasp bears"),
        (["--directions", "0"], "nothing to try"),
        (["--directions", "100000"], "--directions"),
        (["--rows", "5"], "12 or more"),
        (["--cycles", "10000"], "fewer or faster"),
        (["--chirp-time", "0.01"], "less than one cycle"),
        (["--most-load", "1e6"], "suction forces"),
        (["--most-load", "0.001"], "at least 1% of the suction force"),
        (sets("tool.vacuum=[]"), "turn the vacuum on"),
        (sets("box.position[2]=0"), "INVALID"),
        (sets("box.mas=1"), 'unknown key "mas"'),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(tmp_path: Path, options: list[str], message: str) -> None:
    assert message in refusal("envelope", PICK, "-o", tmp_path / "out", *options)
    assert not (tmp_path / "out").exists()


def test_it_needs_a_grasp_and_spares_a_users_file(tmp_path: Path) -> None:
    assert "has no gripper" in refusal("envelope", DRAPE, "-o", tmp_path)
    assert "-o DIR" in refusal("envelope", PICK)
    (tmp_path / "envelope.csv").write_text("mine")
    assert "in the way" in refusal("envelope", PICK, "-o", tmp_path, *RAMP_ONLY, *along("fx"))
    assert snapshot(tmp_path) == {"envelope.csv": b"mine"}


def test_ctrl_c_leaves_earlier_output_whole(tmp_path: Path) -> None:
    envelope(PICK, tmp_path, *RAMP_ONLY, *along("fx"))
    before = snapshot(tmp_path)
    interrupt(tmp_path, "envelope", PICK, "--directions", 2000)
    assert snapshot(tmp_path) == before
