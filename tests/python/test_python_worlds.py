"""dunnage.World and dunnage.Batch."""

import copy
import dataclasses
import json
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dunnage
import numpy as np
import pytest
from command import ROOT
from shapes import box

PICK = ROOT / "examples/scenes/carton_pick.json"
DRAPE = ROOT / "examples/scenes/film_drape.json"
MASS = "box.contents.mass"
GRAVITY = 9.81
LOOSE = {
    "gravity": [0, 0, 0],
    "bodies": [
        {"name": "ball", "shape": "sphere", "motion": "dynamic", "mass": 2},
        {"name": "paddle", "motion": "kinematic", "position": [5, 0, 0]},
    ],
    "grippers": [{"name": "tool", "cups": [2, 1], "position": [0, 5, 0]}],
}


def test_a_held_carton_hangs_on_the_tool_with_its_weight():
    world = dunnage.World(PICK, set={MASS: np.float32(3)})
    assert world.step(750) == dunnage.HealthState.OK
    assert world.time == pytest.approx(750 * world.step_size)
    carton, tool = world.object("box"), world.gripper("tool")
    assert carton.kind == dunnage.ObjectKind.CARTON and 3 < carton.mass < 3.2
    assert tool.force[2] == pytest.approx(-GRAVITY * carton.mass, rel=0.02)
    assert world.grasp("tool", "box").held
    assert world.cups("tool").holding.sum() == tool.holding_cups == 24
    assert world.deflection("box", "+z") > 0 and world.frequencies("box")[0] > 1
    vertices, triangles = world.surface("box")
    assert vertices.mean(axis=0) == pytest.approx(carton.position, abs=0.005)
    assert triangles.max() == len(vertices) - 1


def test_a_controller_moves_pushes_and_switches():
    world = dunnage.World(LOOSE)
    world.set_wrench("ball", [4, 0, 0], np.array([0, 0, 0.001]))
    world.move("paddle", np.array([5, 0, 0.001]), [0, 0, 0, 2])
    world.set_vacuum("tool", np.True_)
    world.step(25)
    ball = world.object("ball")
    assert ball.velocity == pytest.approx([0.2, 0, 0]) and ball.angular_momentum == pytest.approx(
        [0, 0, 1e-4]
    )
    assert abs(world.object("paddle").orientation) == pytest.approx([0, 0, 0, 1])
    assert world.gripper("tool").vacuum == dunnage.Vacuum.ON
    world.reset()
    assert world.time == 0 and not world.object("ball").velocity.any() and ball.velocity.any()


def test_a_film_lies_on_the_floor_with_its_weight():
    world = dunnage.World(DRAPE, set={"sheet.cells": [3, 3], "sheet.position": [1, 0, 0.001]})
    world.step(50)
    force, _ = world.film_wrench("sheet", "floor")
    assert force[2] == pytest.approx(-GRAVITY * world.object("sheet").mass, rel=0.05)
    assert world.film("sheet").contact_count > 0


def test_an_invalid_world_says_why():
    world = dunnage.World(LOOSE)
    world.set_wrench("ball", [1e300, 0, 0])
    assert world.step(10**15) == dunnage.HealthState.INVALID
    assert world.health.object == "ball" and world.health.flags and world.health.fix


@pytest.mark.parametrize(
    "make", [dunnage.World, lambda scene: dunnage.Batch(scene, 2)], ids=["world", "batch"]
)
@pytest.mark.parametrize(
    ("misuse", "words"),
    [
        (lambda w: w.move("tol", [0, 0, 0]), "did you mean 'tool'"),
        (lambda w: w.move("ball", [0, 0, 0]), "'ball' cannot be moved"),
        (lambda w: w.move("tool", [0, 0]), "position"),
        (lambda w: w.move("tool", np.zeros((3, 3))), "position"),
        (lambda w: w.move("tool", "123"), "position"),
        (lambda w: w.move("tool", np.zeros(3, complex)), "position"),
        (lambda w: w.move("tool", None), "position"),
        (lambda w: w.move("tool", [0, 0, np.nan]), "position"),
        (lambda w: w.move("tool", [0, 0, 0], [0, 0, 0, 0]), "not zero"),
        (lambda w: w.set_wrench("ball", [np.inf, 0, 0]), "not finite"),
        (lambda w: w.set_vacuum("ball", True), "gripper"),
        (lambda w: w.set_vacuum("tool", 2**32 + 1), "vacuum"),
        (lambda w: w.set_vacuum("tool", "off"), "vacuum"),
        (lambda w: w.object("ball\0"), "no object"),
        (lambda w: w.cups("ball"), "not a gripper"),
        (lambda w: w.film("ball"), "not a film"),
        (lambda w: w.grasp("ball", "tool"), "a gripper"),
        (lambda w: w.step(-1), "steps"),
        (lambda w: w.step(1.0), "steps"),
        (lambda w: w.restore(b"nonsense"), "state"),
        (lambda w: (w.close(), w.step()), "closed"),
        (lambda w: (w.close(), w.object("ball")), "closed"),
        (lambda w: (w.close(), pickle.dumps(w)), "closed"),
    ],
)
def test_misuse_raises(make, misuse, words):
    with pytest.raises(dunnage.InputError, match=words):
        misuse(make(LOOSE))


@pytest.mark.parametrize(
    ("scene", "values", "error", "words"),
    [
        ("absent.json", None, dunnage.FileError, "absent.json: cannot read"),
        (f"{PICK}\0", None, dunnage.InputError, "NUL"),
        (3, None, dunnage.InputError, "path"),
        ({"bodys": []}, None, dunnage.InputError, "bodies"),
        ({"step": np.nan}, None, dunnage.InputError, "NaN"),
        (PICK, {MASS: -1}, dunnage.InputError, "mass"),
        (PICK, {"box\0.friction": 1}, dunnage.InputError, "NUL"),
        (PICK, [f"{MASS}=1"], dunnage.InputError, "dict"),
    ],
)
def test_a_bad_scene_raises(scene, values, error, words):
    with pytest.raises(error, match=words):
        dunnage.World(scene, values)


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, lambda old: pickle.loads(pickle.dumps(old))])
def test_a_copy_goes_on_bit_for_bit_and_alone(clone):
    for first in dunnage.World(PICK, {MASS: 1}), dunnage.Batch(PICK, 2, {MASS: [1, 2]}):
        first.step(110)
        first.move("tool", [0, 0, 0.0821])
        second = clone(first)
        first.step(20)
        assert second.save() != first.save()
        second.step(20)
        assert second.save() == first.save()


def test_a_pickle_opens_in_another_process_and_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    dunnage.collide(tuple(box([0, 0, 0], [0.1, 0.1, 0.1])), "cube")
    cube = {"name": "cube", "shape": {"hulls": "cube"}, "motion": "dynamic", "rotation": [20, 0, 0]}
    scene = {"bodies": [{"shape": "plane"}, cube]}
    (tmp_path / "scene.json").write_text(json.dumps(scene))
    things = [dunnage.World("scene.json"), dunnage.Batch(scene, 2, {"cube.friction": [0.1, 0.9]})]
    (tmp_path / "scene.json").unlink()
    for thing in things:
        thing.step(10)
    script = (
        "import pickle, sys; things = pickle.load(sys.stdin.buffer); [thing.step(40) for thing in things];"
        "pickle.dump([thing.save() for thing in things], sys.stdout.buffer)"
    )
    env = {**os.environ, "PYTHONPATH": str(ROOT / "python")}
    child = subprocess.run(
        [sys.executable, "-c", script], input=pickle.dumps(things), stdout=-1, cwd="/", env=env, check=True
    )
    for thing in things:
        thing.step(40)
    assert pickle.loads(child.stdout) == [thing.save() for thing in things]


def test_threads_take_turns_at_a_world():
    shared, alone = dunnage.World(PICK), dunnage.World(PICK)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: (shared.step(), shared.cups("tool")), range(200)))
    alone.step(200)
    assert shared.save() == alone.save()


def test_each_world_of_a_batch_is_the_world_alone():
    masses, places = [1, 2, 3], np.array([[0, 0, 0.0821], [0, 0, 0.0822], [0, 0, 0.0823]])
    batch = dunnage.Batch(PICK, 3, {MASS: masses, "box.size": (0.3, 0.25, 0.085)}, threads=2)

    def drive(world, place, is_on):
        world.step(120)
        world.move("tool", place)
        world.set_vacuum("tool", is_on)
        world.set_wrench("box", 10 * place, place)
        world.step(10)
        return [world.object("box"), world.gripper("tool"), world.cups("tool"), world.grasp("tool", "box")]

    together = drive(batch, np.asfortranarray(places), [True, False, True])
    for i in range(3):
        world = dunnage.World(PICK, {MASS: masses[i], "box.size": (0.3, 0.25, 0.085)})
        for rows, own in zip(together, drive(world, places[i], i != 1), strict=True):
            for name, value in dataclasses.asdict(own).items():
                row = getattr(rows, name)
                np.testing.assert_array_equal(row[i] if isinstance(row, np.ndarray) else row, value)
        assert batch.world(i).save() == world.save()
        assert batch.health.peak_depth[i] == world.health.peak_depth


def test_a_reset_changes_only_the_masked_worlds_and_keeps_their_other_values():
    batch = dunnage.Batch(LOOSE, 3, {"ball.mass": [1, 2, 3], "ball.position": np.eye(3)})
    batch.step(5)
    batch.reset([True, False, False], {"ball.mass": np.array([7, 8, 9])})
    batch.reset(np.array([False, False, True]))
    assert batch.time.tolist() == [0, 0.02, 0]
    assert batch.object("ball").mass.tolist() == [7, 2, 3]
    assert np.array_equal(batch.object("ball").position, np.eye(3))

    before = batch.save()
    for misuse, words in [
        (lambda: batch.reset(set={"ball.mass": [1, 1, -1]}), "world 2"),
        (lambda: batch.reset(set={"ball.mass": [1, 1]}), "2 values"),
        (lambda: batch.reset(set={"step": 0.002}), "another step"),
        (lambda: batch.reset([0, 1, 2]), "booleans"),
        (lambda: batch.restore([before[1], before[0], b""]), "state"),
    ]:
        with pytest.raises(dunnage.InputError, match=words):
            misuse()
    assert batch.save() == before and batch.object("ball").mass.tolist() == [7, 2, 3]
