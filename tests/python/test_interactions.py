"""Each kind of interaction: its hull count, its promise by brute force or in MuJoCo, and its failures."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest
from command import ROOT, Output, check, collide, refusal, run, snapshot, write_task
from measure import Collider
from physics import drop, fixed_with_probe
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from shapes import Mesh, box, cup, read_obj, turned, write_obj

TASKS = ROOT / "tests" / "data" / "tasks"
MM = 1e-3
BALL = {"sphere": {"diameter": "60mm"}}


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    made = {}

    def make(name: str) -> Output:
        if name not in made:
            folder = tmp_path_factory.mktemp(name)
            made[name] = collide(TASKS / f"{name}.obj", folder, "--task", TASKS / f"{name}.task.json")
        return made[name]

    return make


def with_task(folder: Path, *parts: Mesh, interactions, status=0, names=(), **settings) -> Output:
    mesh = write_obj(folder / "mesh.obj", *parts, names=names)
    task = write_task(folder, interactions=interactions, **settings)
    return collide(mesh, folder / "out", "--task", task, status=status)


def first_hit(collider: Collider, start, direction, most: float) -> float:
    """How far a ray goes before it meets a hull."""
    free, start = 0.0, np.array([start], dtype=float)
    while most - free > 1e-6:
        middle = (free + most) / 2
        if collider.blocks(start, start + middle * np.array(direction))[0]:
            most = middle
        else:
            free = middle
    return free


def one_hull(folder: Path, mesh: Path) -> Path:
    points = np.vstack([part.vertices for part in read_obj(mesh).values()])
    return write_obj(folder / "one.obj", Mesh(points, ConvexHull(points).simplices))


@pytest.mark.parametrize(("name", "most"), [("whisk", 3), ("plate", 12), ("mug", 22), ("drawer", 8)])
def test_an_example_takes_few_hulls_and_reruns_from_its_task_file(example, tmp_path, name, most):
    output = example(name)
    assert output.report["hulls"] <= most
    assert [entry["passed"] for entry in output.report["interactions"]] == [True] * len(
        output.task["interactions"]
    )
    again = collide(TASKS / f"{name}.obj", tmp_path, "--task", output.folder / "task.json", "--threads", 2)
    assert snapshot(again.folder) == snapshot(output.folder)
    assert check(TASKS / f"{name}.obj", output.folder, "--task", TASKS / f"{name}.task.json")["passed"]


def test_the_whisks_handle_is_within_half_a_millimetre(example):
    output, handle = example("whisk"), read_obj(TASKS / "whisk.obj")["handle"]
    assert output.collider.excess(handle, within=((-1, -1, -1), (1, 1, 0.1295))) <= 0.5 * MM
    assert output.collider.missing(handle) <= 0.125 * MM
    assert output.collider.contains(np.array([[0.005, 0.002, 0.24]]))[0]
    assert output.report["excess"] > output.report["with_envelopes"]["excess"]


@pytest.mark.parametrize(("diameter", "passes"), [(9.6, True), (10.4, False)])
def test_only_the_thinner_peg_falls_through_the_plate(example, diameter, passes):
    model = fixed_with_probe(
        example("plate").folder, {"type": "cylinder", "size": f"{diameter / 2000} 0.015"}
    )
    offsets = itertools.product([-0.105 * MM, 0, 0.105 * MM], repeat=2)
    heights = np.array([drop(model, (x, y, 0.0255), 0.3)[2] for x, y in offsets])
    assert np.all(heights < -0.1 if passes else heights > 0.024)


def test_the_ball_lands_on_the_mugs_floor(example):
    model = fixed_with_probe(example("mug").folder, {"type": "sphere", "size": "0.036"})
    assert drop(model, (0, 0, 0.14), 1)[2] == pytest.approx(0.040, abs=0.5 * MM)
    assert example("mug").bounds[0, 2] == pytest.approx(0, abs=0.05 * MM)


def test_the_drawers_floor_and_finger_gap_are_true(example):
    output, parts = example("drawer"), read_obj(TASKS / "drawer.obj")
    exact = Collider([part.vertices for name, part in parts.items() if name != "tray"])
    floor = np.unique(parts["tray"].vertices[:, 2])[1]
    model = fixed_with_probe(output.folder, {"type": "box", "size": "0.14 0.035 0.035"})
    assert drop(model, (0, 0, 0.06), 0.5)[2] == pytest.approx(floor + 0.035, abs=0.5 * MM)

    bar = parts["bar"].vertices.mean(axis=0)
    inward = -np.sign(bar) * (np.abs(bar) == np.abs(bar[:2]).max())
    between = bar + 0.02 * inward
    front = (parts["tray"].vertices @ inward).min() - between @ inward
    assert first_hit(output.collider, between, inward, 0.1) == pytest.approx(front, abs=0.25 * MM)
    assert first_hit(output.collider, between, -inward, 0.1) == pytest.approx(
        first_hit(exact, between, -inward, 0.1), abs=0.25 * MM
    )


@pytest.mark.parametrize(
    ("name", "index", "words", "by"),
    [
        ("plate", 0, "in the shape's way", 4.95),
        ("mug", 0, "in the shape's way", 36),
        ("whisk", 0, "stands proud", None),
    ],
)
def test_check_says_which_promise_other_hulls_break_and_by_how_much(tmp_path, name, index, words, by):
    mesh = TASKS / f"{name}.obj"
    result = run(
        "check", mesh, one_hull(tmp_path, mesh), "--task", TASKS / f"{name}.task.json", "--json", status=1
    )
    entry = json.loads(result.stdout)["interactions"][index]
    assert (entry["passed"], entry["fault"]) == (False, "hulls")
    assert words in entry["message"]
    assert f"interactions[{index}]" in result.stderr
    assert f"{entry['by'] / MM:.3f} mm at" in result.stderr
    assert entry["by"] / MM == pytest.approx(by, rel=0.01) if by else entry["by"] > MM


def test_an_envelope_accepts_hulls_that_follow_the_wires(tmp_path):
    plain = collide(TASKS / "whisk.obj", tmp_path, "--effort", 0.1)
    task = write_task(tmp_path, interactions=[{"kind": "envelope", "region": {"part": "wire_*"}}])
    assert check(TASKS / "whisk.obj", plain.folder, "--task", task)["interactions"][0]["passed"]


def test_a_hole_left_too_wide_lets_the_blocked_shape_through(tmp_path):
    bars = [box((-0.03, 0.006, 0), (0.03, 0.03, 0.01)).posed((0, 0, 90 * turn)) for turn in range(4)]
    hulls = write_obj(tmp_path / "hulls.obj", *bars)
    entry = check(TASKS / "plate.obj", hulls, "--task", TASKS / "plate.task.json", status=1)["interactions"][
        0
    ]
    assert "blocks" in entry["message"]
    assert entry["by"] == pytest.approx(0.8 * MM, rel=0.02)


@pytest.mark.parametrize(("raised", "words"), [(0.002, "way"), (-0.002, "too low")])
def test_a_wrong_floor_is_found(tmp_path, raised, words):
    mesh = write_obj(tmp_path / "slab.obj", box((-0.1, -0.1, 0), (0.1, 0.1, 0.02)))
    hulls = write_obj(tmp_path / "hulls.obj", box((-0.1, -0.1, 0), (0.1, 0.1, 0.02 + raised)))
    task = write_task(tmp_path, interactions=[{"kind": "contain", "shape": BALL, "at": [0, 0, 0.0505]}])
    entry = check(mesh, hulls, "--task", task, status=1)["interactions"][0]
    assert words in entry["message"]
    assert entry["by"] == pytest.approx(1.5 * MM, rel=0.02)


def test_a_foot_that_is_too_narrow_tips_differently(tmp_path):
    mesh = write_obj(tmp_path / "can.obj", turned([(0.04, 0), (0.04, 0.1)], 24))
    hulls = write_obj(tmp_path / "hulls.obj", turned([(0.03, 0), (0.04, 0.01), (0.04, 0.1)], 24))
    task = write_task(tmp_path, tolerance="40mm", interactions=[{"kind": "rest"}])
    entry = check(mesh, hulls, "--task", task, status=1)["interactions"][0]
    assert "tipped" in entry["message"]
    assert entry["by"] == pytest.approx(0.01 * np.sin(np.radians(10)) - 0.5 * MM, rel=0.02)


@pytest.mark.parametrize(
    ("interaction", "by"),
    [
        ({"kind": "contain", "shape": {"sphere": {"diameter": "74mm"}}, "at": [0, 0, 0.05]}, 2.3),
        ({"kind": "insert", "shape": BALL, "from": [0, 0, 0.1], "to": [0, 0, 0.032]}, 3),
        (
            {
                "kind": "grasp",
                "region": {"sphere": {"centre": [0, 0, 0.005], "diameter": "8mm"}},
                "finger": "80mm",
            },
            None,
        ),
    ],
)
def test_the_mesh_is_blamed_for_what_it_cannot_do(tmp_path, interaction, by):
    output = with_task(tmp_path, cup(), interactions=[interaction], status=1, tolerance="5mm", effort=0.1)
    entry = output.report["interactions"][0]
    assert entry["fault"] == "mesh"
    assert "the visual mesh itself cannot" in output.stderr
    assert entry["by"] == (pytest.approx(by * MM, rel=0.02) if by else None)


@pytest.mark.parametrize("degrees", [(90, 0, 0), (20, 130, 40)])
def test_a_tight_container_is_entered_in_any_pose(tmp_path, degrees):
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    shape = {"capsule": {"diameter": "67mm", "length": "80mm", "rotation": degrees}}
    contain = {"kind": "contain", "shape": shape, "at": turn.apply([0, 0, 0.046]).tolist()}
    output = with_task(tmp_path, cup().posed(degrees), interactions=[contain], tolerance="8mm", effort=0.2)
    axis = turn.apply([(0, 0, height) for height in np.linspace(0.039, 0.1, 30)])
    assert output.collider.distance(axis).min() >= 0.0335


def test_a_way_in_may_bend(tmp_path):
    roof = box((-0.07, -0.07, 0.085), (0.07, 0.07, 0.09))
    contain = {"kind": "contain", "shape": {"sphere": {"diameter": "16mm"}}, "at": [0, 0, 0.014]}
    output = with_task(tmp_path, cup(), roof, interactions=[contain], tolerance="40mm", effort=0.2)
    assert output.report["interactions"][0]["passed"]
    assert output.collider.distance([0, 0, 0.014])[0] >= 0.008


def test_a_hollow_partner_mesh_goes_over_a_post(tmp_path):
    write_obj(tmp_path / "cap.obj", cup().posed((180, 0, 0), scale=1000))
    post = turned([(0.06, -0.01), (0.06, 0), (0.033, 0), (0.033, 0.05)], 24)
    shape = {"mesh": {"file": "cap.obj", "units": "mm"}}
    insert = {"kind": "insert", "shape": shape, "from": [0, 0, 0.1], "to": [0, 0, 0.031]}
    output = with_task(tmp_path, post, interactions=[insert], tolerance="10mm", effort=0.2)
    rim = turned([(0.035, 0.001), (0.035, 0.05)], 24).vertices[:-2]
    assert not output.collider.contains(rim).any()
    again = collide(tmp_path / "mesh.obj", tmp_path / "again", "--task", output.folder / "task.json")
    assert snapshot(again.folder)["hulls.obj"] == snapshot(output.folder)["hulls.obj"]


def test_an_envelope_of_the_rest_gives_way_to_a_shape(tmp_path):
    contain = {"kind": "contain", "shape": BALL, "at": [0, 0, 0.0345]}
    task = write_task(tmp_path, tolerance="4mm", interactions=[contain, {"kind": "envelope"}])
    collider = collide(TASKS / "mug.obj", tmp_path / "out", "--task", task).collider
    assert collider.distance([0, 0, 0.0345])[0] >= 0.03
    assert collider.contains(np.array([[0.055, 0, 0.05]]))[0]  # the loop of the handle


def test_an_envelope_in_a_box_wraps_only_what_is_in_it(tmp_path):
    region = {"box": {"centre": [0, 0, 0.06], "size": [0.2, 0.2, 0.02]}}
    output = with_task(tmp_path, cup(), interactions=[{"kind": "envelope", "region": region}], effort=0.2)
    assert output.collider.contains(np.array([[0, 0, 0.055]]))[0]
    assert output.report["hulls"] <= 2


def test_too_few_hulls_for_a_promise_is_a_failure_with_files(tmp_path):
    task = TASKS / "plate.task.json"
    output = collide(
        TASKS / "plate.obj", tmp_path, "--task", task, "--max-hulls", 2, "--effort", 0.1, status=1
    )
    assert output.report["hulls"] <= 2
    assert output.report["interactions"][0]["fault"] == "hulls"


@pytest.mark.parametrize(
    ("interaction", "words"),
    [
        ({"kind": "insert", "shape": BALL, "from": [0, 0, 1]}, "interactions[0].to"),
        ({"kind": "insert", "shape": BALL, "from": [0, 0, 1], "to": [0, 0, 1]}, "both ends"),
        ({"kind": "contain", "shape": {"ball": {}}, "at": [0, 0, 0]}, "sphere"),
        ({"kind": "contain", "shape": {"sphere": {"diameter": 72}}, "at": [0, 0, 0]}, "metres"),
        ({"kind": "contain", "shape": BALL, "at": [0, 0, 40]}, "metres"),
        ({"kind": "contain", "shape": {"mesh": "gone.stl"}, "at": [0, 0, 0]}, "gone.stl"),
        ({"kind": "rest", "direction": [0, 0, 0]}, "direction is zero"),
        ({"kind": "grasp"}, "interactions[0].region"),
        ({"kind": "grasp", "region": {"part": "lid"}}, '"body"'),
    ],
)
def test_a_bad_interaction_is_refused_with_its_place(tmp_path, interaction, words):
    task = write_task(tmp_path, interactions=[interaction])
    assert words in refusal("collide", TASKS / "mug.obj", "-o", tmp_path / "out", "--task", task)
    assert not (tmp_path / "out").exists()


def test_a_region_that_misses_the_mesh_draws_a_warning(tmp_path):
    region = {"sphere": {"centre": [0, 0, 0.5], "diameter": "20mm"}}
    output = with_task(
        tmp_path, box((0, 0, 0), (0.1, 0.1, 0.1)), interactions=[{"kind": "region", "region": region}]
    )
    assert "holds none of the surface" in output.warnings


def test_a_fine_region_beside_wires_thinner_than_the_inward_tolerance(tmp_path):
    region = {"box": {"centre": [0, 0, 0.07], "size": ["28mm", "28mm", "145mm"]}}
    task = write_task(
        tmp_path, tolerance="10%", interactions=[{"kind": "region", "region": region, "tolerance": "0.5mm"}]
    )
    output = collide(TASKS / "whisk.obj", tmp_path / "out", "--task", task, "--effort", 0.1)
    assert output.collider.missing(read_obj(TASKS / "whisk.obj")["handle"]) <= 0.125 * MM
