"""What collide calls kept is kept, whatever else the task asks for."""

import numpy as np
from command import ROOT, Output, check, collide, write_task
from hypothesis import given, settings
from hypothesis import strategies as st
from physics import drop, fixed_with_probe
from shapes import bowl, box, turned, write_obj

MM = 1e-3
CONTAINER = {"kind": "region", "region": {"part": "found:container"}}
HANDLE = {"kind": "grasp", "region": {"part": "handle"}}
BAND = {
    "kind": "region",
    "region": {"box": {"centre": [0, 0, 0.03], "size": [0.02, 1, 0.02]}},
    "tolerance": "2mm",
}
REST = {"kind": "envelope"}
TASKS = [
    "put a 20 mm ball in it",
    "put objects in it",
    "grasp it by the handle",
    "hold the handle and drop a ball in it",
    [CONTAINER, REST],
    [HANDLE, {"kind": "rest"}, REST],
    [BAND, REST],
    [{**HANDLE, "kind": "region", "tolerance": "1mm"}, {**REST, "region": {"part": "body"}}],
]


def assert_each_passes_alone(mesh, output: Output) -> None:
    """The tolerance of the rest is set aside, since that is the envelope's to waive."""
    for interaction, verdict in zip(output.task["interactions"], output.report["interactions"], strict=True):
        assert verdict["passed"], verdict
        if interaction["kind"] == "region" and interaction["tolerance"] == "auto":
            interaction = {**interaction, "tolerance": output.report["tolerance"]}
        if interaction["kind"] != "envelope":
            task = write_task(mesh.parent, tolerance="100%", interactions=[interaction])
            assert check(mesh, output.folder / "hulls.obj", "--task", task)["passed"]


@settings(max_examples=16)
@given(
    foot=st.integers(20, 90),
    flare=st.integers(0, 50),
    height=st.integers(35, 80),
    sides=st.sampled_from([6, 16, 28]),
    turn=st.integers(0, 90),
    task=st.sampled_from(TASKS),
)
def test_whatever_is_kept_passes_check_alone(foot, flare, height, sides, turn, task, tmp_path_factory):
    rim = foot + flare
    body = turned(np.array([(foot, 0), (rim, height), (rim - 4, height), (foot - 4, 4)]) * MM, sides)
    handle = box(np.array([rim - 3.5, -2, height - 4]) * MM, np.array([rim + 90, 2, height - 0.5]) * MM)
    folder = tmp_path_factory.mktemp("pan")
    parts = [part.posed((0, 0, turn)) for part in (body, handle)]
    mesh = write_obj(folder / "pan.obj", *parts, names=["body", "handle"])
    asked = ["--prompt", task] if isinstance(task, str) else ["--task", write_task(folder, interactions=task)]
    assert_each_passes_alone(mesh, collide(mesh, folder / "out", *asked, "--effort", 0.2))


def test_the_whisk_takes_two_hulls_and_its_grasp_passes_alone(tmp_path):
    mesh = tmp_path / "whisk.obj"
    mesh.write_bytes((ROOT / "tests" / "data" / "tasks" / "whisk.obj").read_bytes())
    output = collide(mesh, tmp_path / "out", "--prompt", "grasp it by the handle and put it in a drawer")
    assert output.report["hulls"] == 2
    assert_each_passes_alone(mesh, output)


def test_a_bowl_that_takes_a_ball_has_no_ledge(tmp_path):
    shape = bowl(48, 12).posed(scale=1.6)
    output = collide(
        write_obj(tmp_path / "bowl.obj", shape), tmp_path / "out", "--prompt", "put a 30 mm ball in the bowl"
    )
    assert output.collider.excess(shape) <= 3.2 * MM


def test_every_cube_reaches_the_floor_of_a_round_tray(tmp_path):
    tray = turned([(0.2, 0), (0.2, 0.04), (0.196, 0.04), (0.196, 0.004)], 64)
    output = collide(
        write_obj(tmp_path / "tray.obj", tray), tmp_path / "out", "--prompt", "put objects in the tray"
    )
    assert output.collider.excess(tray) <= 8 * MM
    model = fixed_with_probe(output.folder, {"type": "box", "size": "0.015 0.015 0.015"})
    for number in range(12):
        radius, turn = 0.165 * np.sqrt((number + 1) / 12), 2.4 * number
        assert drop(model, (radius * np.cos(turn), radius * np.sin(turn), 0.065), 0.4)[2] < 0.035


def test_an_envelope_that_buries_a_region_is_no_way_to_keep_it(tmp_path):
    """The hull of everything is a good envelope, and covers a small part of the region."""
    mesh = write_obj(tmp_path / "bowl.obj", bowl())
    spot = {"kind": "region", "region": {"sphere": {"centre": [0, 0, -0.045], "diameter": "12mm"}}}
    whole = collide(mesh, tmp_path / "whole", "--task", write_task(tmp_path, interactions=[REST]))
    task = write_task(tmp_path, interactions=[spot, REST])
    assert not check(mesh, whole.folder / "hulls.obj", "--task", task, status=1)["interactions"][0]["passed"]
