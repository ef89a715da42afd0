"""Scene files and --set: what they take, and how they refuse the rest."""

import json
from pathlib import Path

import pytest
from command import refusal
from scenes import PICK, PRESSURE, sets, simulate, write_scene


def test_every_key_has_a_default(tmp_path: Path) -> None:
    assert simulate(write_scene(tmp_path), tmp_path).summary["steps"] == 250
    scene = write_scene(tmp_path, cartons=[{}], grippers=[{"drive": [{}], "chirp": {}}], loads=[{}])
    result = simulate(scene, tmp_path, *sets("gripper0.position[2]=1"))
    assert [result.world["grasps"][0][key] for key in ("gripper", "carton")] == ["gripper0", "carton0"]
    assert result.trace["carton0.z"][-1] == pytest.approx(-9.81 / 2, rel=0.005)


@pytest.mark.parametrize(
    ("shape", "height"),
    [
        ("sphere", 0.05),
        ({"box": {"size": [0.1, 0.1, "2in"]}}, 0.0254),
        ({"sphere": {"diameter": "40 mm"}}, 0.02),
        ({"capsule": {"diameter": 0.02, "length": 0.08}}, 0.04),
        ({"cylinder": {"diameter": 0.2, "length": 0.06}}, 0.03),
    ],
)
def test_each_shape_rests_at_its_height(shape: object, height: float, tmp_path: Path) -> None:
    body = {"motion": "dynamic", "shape": shape, "position": [0, 0, height + 0.002]}
    scene = write_scene(tmp_path, duration=0.2, bodies=[{"shape": "plane"}, body])
    assert simulate(scene, tmp_path).trace["body1.z"][-1] == pytest.approx(height, abs=2e-4)


def test_each_form_of_a_vacuum_event_sets_the_valve(tmp_path: Path) -> None:
    forms = [{}, {"blow_off": True}, {"blow_off": False}, {"blow_off": None}, {"on": False}, {"on": None}]
    events = [{"time": i / 10, **form} for i, form in enumerate(forms)]
    trace = simulate(write_scene(tmp_path, duration=0.6, grippers=[{"vacuum": events}]), tmp_path).trace
    assert trace["gripper0.valve"][12::25].tolist() == [1, 2, 0, 1, 0, 1]


def test_a_keyframe_keeps_what_it_omits(tmp_path: Path) -> None:
    drive = [{"time": 0.2, "rotation": [0, 0, 180]}, {"time": 0.4, "position": [1, 2, 4]}]
    scene = write_scene(tmp_path, bodies=[{"motion": "kinematic", "position": [1, 2, 3], "drive": drive}])
    trace = simulate(scene, tmp_path).trace
    assert [trace["body0.z"][49], trace["body0.z"][-1], trace["body0.qz"][-1]] == pytest.approx([3, 4, 1])


@pytest.mark.parametrize(
    ("changes", "kind", "keys"),
    [
        (["box.contents.mass=5"], "cartons", {"contents": {"mass": 5}}),
        (["box.board=c"], "cartons", {"board": {"preset": "C"}}),
        (["box.board=E", "box.board.damping=0"], "cartons", {"board": {"preset": "E", "damping": 0}}),
        (["cartons[0].size.1=28cm"], "cartons", {"size": [0.22, 0.28, 0.085]}),
        (["tool.position=[0,0,100mm]"], "grippers", {"position": [0, 0, 0.1]}),
        (["tool.rotation[2]=9", "tool.rotation[0]=1"], "grippers", {"rotation": [1, 0, 9]}),
        (["tool.vacuum[0].time=0.3"], "grippers", {"vacuum": [{"time": 0.3}]}),
        (
            ["tool.air.pump_curve=[[0,1e-3],[2e4,0]]"],
            "grippers",
            {"air": {"pump_curve": [[0, 1e-3], [2e4, 0]]}},
        ),
    ],
)
def test_a_set_is_the_same_as_an_edit(
    changes: list[str], kind: str, keys: dict[str, object], tmp_path: Path
) -> None:
    scene = json.loads(PICK.read_text()) | {"duration": 0.5}
    scene[kind][0] |= keys
    simulate(write_scene(tmp_path, **scene), tmp_path / "edited")
    simulate(PICK, tmp_path / "set", *sets("duration=0.5", *changes))
    simulate(PICK, tmp_path / "plain", *sets("duration=0.5"))
    edited, changed, plain = (
        (tmp_path / name / "trace.csv").read_bytes() for name in ("edited", "set", "plain")
    )
    assert edited == changed != plain


@pytest.mark.parametrize(
    ("scene", "parts"),
    [
        ({"version": 2}, ["version", "update"]),
        ({"durration": 1}, ['"durration"', 'did you mean "duration"']),
        ({"film": []}, ['unknown key "film"', '"films"']),
        ({"step": 0}, ["step: 0 ", "from 1e-06 to 1 s"]),
        ({"cartons": {}}, ["cartons", "a list"]),
        ({"cartons": [{"size": [0.2, -1, 0.1]}]}, ["cartons[0].size[1]: -1 ", "from 0.01 to 5 m"]),
        ({"cartons": [{"size": [0.2, "20%", 0.1]}]}, ['"20%"', "mm"]),
        ({"cartons": [{"size": [0.2, 0.1]}]}, ["[0.2, 0.1]", "3 values"]),
        ({"cartons": [{"name": "box", "board": "F"}]}, ['box.board: "F"', "E, B, C, BC"]),
        ({"cartons": [{"contents": {"center": [0, 0, 0]}}]}, ['did you mean "centre"']),
        ({"cartons": [{"contents": {"mass": "1,5"}}]}, ["decimal point"]),
        ({"cartons": [{"name": "a"}, {"name": "a"}]}, ["cartons[1].name", "another object"]),
        ({"cartons": [{"name": "a\nv 1 2 3"}]}, ["cartons[0].name", "control characters"]),
        ({"cartons": [{"name": "box"}], "loads": [{"on": "bx"}]}, ["loads[0].on", 'did you mean "box"']),
        ({"cartons": [{}], "loads": [{"face": "top"}]}, ['"top"', "+z"]),
        ({"bodies": [{"shape": {"spere": {}}}]}, ['did you mean "sphere"']),
        ({"bodies": [{"shape": {"hulls": "absent"}}]}, ["shape.hulls", "absent"]),
        ({"grippers": [{"cups": [[0, 0], [1]]}]}, ["cups[1]", "[x, y]"]),
        ({"grippers": [{"vacuum": [{"on": True, "blow_off": True}]}]}, ["vacuum[0]", "keep one"]),
        ({"grippers": [{"air": {"pump_curve": [[0, 1]]}}]}, ["pump_curve", "from 2 to 256"]),
        ({"grippers": [{"drive": [{"time": 2}, {"time": 1}]}]}, ["drive[1].time is 1", "later"]),
        ({"duration": 1e6}, ["duration", "at most 10000000 steps"]),
        ({"duration": 4e4, "grippers": [{"cups": [9, 9]}]}, ["trace", "limit"]),
    ],
)
def test_a_bad_scene_gets_its_key_value_and_range(
    scene: dict[str, object], parts: list[str], tmp_path: Path
) -> None:
    message = refusal("run", write_scene(tmp_path, **scene), "-o", tmp_path / "out")
    assert all(part in message for part in ["scene.json", *parts]), message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("--set duration", "PATH=VALUE"),
        ("--set bx.modes=1", 'did you mean "box"'),
        ("--set box=1", "one of its keys"),
        ("--set box.contents.mas=1", 'did you mean "mass"'),
        ("--set box.contents.mass=-1", "box.contents.mass: -1 will not do; give a number from 0 to 1000 kg"),
        ("--set box..size=1", "write a path"),
        ("--set box.size.x=1", "give an index"),
        ("--set box.size=[1,2", "not JSON"),
        ("--set duration.x=1", "past a single value"),
        ("--set tool.rotation[3]=1", "from 0 to 2"),
        ("--set tool.cup[0]=1", "no such item"),
        ("--set tool.drive[9].time=1", "4 items"),
        ("--set box.contents.mass=1..2", "--worlds"),
        ("--set box.contents.mass=1mm..2mm --worlds 2", '"1mm"'),
        ("--set box.contents.mass=1..2000 --worlds 100000", "2000 will not do"),
        ("--set box.modes=1..2 --set duration=0.1 --worlds 3", "1.5 will not do"),
        ("--worlds 100001", "from 1 to 100000"),
        ("--frames 1e5", "the limit is 100000"),
    ],
)
def test_a_bad_option_names_the_remedy(words: str, part: str, tmp_path: Path) -> None:
    assert part in refusal("run", PICK, "-o", tmp_path / "out", *words.split())
    assert not any(tmp_path.iterdir())


def test_run_needs_a_folder() -> None:
    assert "-o DIR" in refusal("run", PRESSURE)


@pytest.mark.parametrize(
    "name", ["=1+1", "+a", "-a", "@a", 'a,"b"', "a.b[0]", "step", "箱 #1\\", "%s%n", "../a"]
)
def test_any_name_stays_text(name: str, tmp_path: Path) -> None:
    scene = write_scene(tmp_path, duration=0.004, gravity=[0, 0, 0], cartons=[{"name": name}])
    result = simulate(scene, tmp_path, *sets(f"{name}.position[0]=2..3"), "--worlds", 2, "--frames", 1)
    assert result.trace[("'" if name[0] in "=+-@" else "") + name + ".x"][0] == pytest.approx(2)
    assert result.world["values"] == {f"{name}.position[0]": 2}
    assert list(result.frame(0)) == [name.replace("#", "_").replace("\\", "_")]


@pytest.mark.parametrize("value", [1.234567891e-5, -9.87654321e-17, 1e-300, 1234.567891])
def test_the_trace_keeps_ten_digits(value: float, tmp_path: Path) -> None:
    scene = write_scene(tmp_path, duration=0.004, bodies=[{"motion": "kinematic", "position": [value, 0, 0]}])
    assert simulate(scene, tmp_path).trace["body0.x"][0] == value
