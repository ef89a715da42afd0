"""Files that a release wrote still open and mean the same, and today's files have all that they had."""

import csv
import gzip
import io
import json
import os
import pickle
import shutil
from functools import cache

import dunnage
import numpy as np
import pytest
from command import check, collide, refusal
from released_files import (
    COMMANDS,
    FILES,
    FURTHER_STEPS,
    STATES,
    readings,
    robot,
    scene_of,
    simulation,
    write_output,
)
from scenes import simulate, write_scene

CHANNEL = FILES / "inputs/meshes/channel.obj"
NEWER = "is newer than this Dunnage"


def load(path):
    return json.loads(path.read_text(encoding="utf-8"))


def keys_and_types(value, place=""):
    """Return each place in a JSON value with its type. The items of a list share a place."""
    if isinstance(value, dict):
        inner = [keys_and_types(item, f"{place}.{key}") for key, item in value.items()]
    elif isinstance(value, list):
        inner = [keys_and_types(item, f"{place}[]") for item in value]
    else:
        inner = []
    kind = "number" if type(value) in (int, float) else type(value).__name__
    return {place, *([] if value is None else [f"{place} is a {kind}"])}.union(*inner)


def promised_by(path):
    if path.suffix == ".json":
        return keys_and_types(load(path))
    if path.suffix == ".csv":
        with path.open(encoding="utf-8", newline="") as file:
            return set(next(csv.reader(file)))
    return set()


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    """Return a function that runs a command over a copy of its old output, and gives the folder."""

    @cache
    def rewrite(name):
        files = shutil.copytree(FILES, tmp_path_factory.mktemp(name) / "files")
        # As after an update. A batch would otherwise skip its jobs.
        for path in (files / name).rglob(".dunnage-job.json"):
            path.write_text(json.dumps({**load(path), "fingerprint": "of an earlier release"}))
        for path in (files / name).rglob("*"):
            os.utime(path, (0, 0))
        write_output(name, files)
        return files / name

    return rewrite


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_replaces_its_old_output_with_all_the_same_keys(name, rewritten):
    old, new = FILES / name, rewritten(name)
    paths = [path.relative_to(old) for path in old.rglob("*") if path.is_file()]
    shown = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
    assert any(path.suffix == ".json" for path in shown)
    for path in shown:
        assert (new / path).stat().st_mtime > 0, f"{path} was not written again"
        assert promised_by(old / path) - promised_by(new / path) == set(), path


def test_a_lost_key_and_a_changed_type_are_seen():
    old = keys_and_types({"a": [{"b": 1}], "c": None, "d": 1})
    assert old <= keys_and_types({"a": [{"b": 2.5, "new": 1}, {"b": None}], "c": "text", "d": 2})
    assert old - keys_and_types({"a": [{"b": "1"}], "d": 1}) == {".a[].b is a number", ".c"}


def test_a_task_asks_for_the_same(tmp_path):
    old, new = (
        load(FILES / "collide/task.json"),
        collide(CHANNEL, tmp_path, "--task", FILES / "collide/task.json"),
    )
    del old["generator"], old["version"]
    for stated, understood in zip(old.pop("interactions"), new.task["interactions"], strict=True):
        assert stated.items() <= understood.items()
    assert old.items() <= new.task.items()
    assert new.report["tolerance"] == load(FILES / "collide/report.json")["tolerance"]


@pytest.mark.parametrize("hulls", ["hulls", "hulls.obj"])
def test_hulls_have_the_errors_that_their_report_gave(hulls):
    old = load(FILES / "collide/report.json")
    new = check(CHANNEL, FILES / "collide" / hulls, "--task", FILES / "collide/task.json")
    assert (new["hulls"], new["vertices"], new["passed"]) == (old["hulls"], old["vertices"], True)
    assert new["excess"] <= old["excess_bound"]


def body_of(folder):
    return {"bodies": [{"name": "channel", "motion": "dynamic", "shape": {"hulls": str(folder)}}]}


def test_a_report_gives_a_body_its_mass():
    body = dunnage.World(body_of(FILES / "collide")).object("channel")
    assert body.mass == pytest.approx(0.3)
    assert body.centre_of_mass == pytest.approx(load(FILES / "collide/report.json")["centre_of_mass"])


def last_row(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {heading: float(cell) for heading, cell in list(csv.DictReader(file))[-1].items()}


def test_a_scene_runs_as_it_did(rewritten):
    old, new = last_row(FILES / "run/trace.csv"), last_row(rewritten("run") / "trace.csv")
    for heading in ("time [s]", "box.z [m]", "tool.fz [N]", "tool.manifold_vacuum [Pa]"):
        assert new[heading] == pytest.approx(old[heading], rel=0.02)


def test_a_trace_gives_the_mass_that_made_it(rewritten):
    fitted = load(rewritten("calibrate") / "calibration.json")["parameters"]["box.contents.mass"]
    assert fitted["value"] == pytest.approx(0.4, rel=0.02)


@pytest.mark.parametrize("file", ["trace.csv", "trajectory.csv"])
def test_a_recorded_motion_plays_again(file, tmp_path):
    scene = scene_of("pick")
    scene["grippers"] = [{"name": "tool", "cups": [2, 2], "position": [0, 0, 0.061]}]
    scene["grippers"][0]["trajectory"] = str(FILES / "run" / file)
    result = simulate(write_scene(tmp_path, **scene), tmp_path / "out", "--no-margin")
    assert result.trace["box.z"][-1] == pytest.approx(
        last_row(FILES / "run/trace.csv")["box.z [m]"], abs=1e-3
    )


def test_a_calibrated_scene_has_its_fitted_value():
    fitted = load(FILES / "calibrate/calibration.json")["parameters"]["box.contents.mass"]["value"]
    expected = dunnage.World(scene_of("pick"), {"box.contents.mass": fitted})
    world = dunnage.World(FILES / "calibrate/scene.json")
    assert world.object("box").mass == pytest.approx(expected.object("box").mass, rel=1e-6)


def saved(name):
    return gzip.decompress((FILES / f"states/{name}.gz").read_bytes())


def assert_goes_on(name, stepper, world_of=lambda world: world):
    """Restoring is exact. The steps after it may change a little as the solvers improve."""
    for expected, tolerance in zip(load(FILES / f"states/{name}.json"), (2e-6, 0.02), strict=True):
        found = readings(world_of(stepper))
        for key, values in expected.items():
            np.testing.assert_allclose(found[key], values, rtol=0, atol=tolerance, err_msg=key)
        stepper.step(FURTHER_STEPS)


@pytest.mark.parametrize("name", STATES)
def test_a_state_restores_and_goes_on(name):
    scene, changes, _ = STATES[name]
    world = dunnage.World(scene_of(scene), changes)
    world.restore(saved(name))
    assert_goes_on(name, world)


class Unpickler(pickle.Unpickler):
    def persistent_load(self, _):
        return robot()


@pytest.mark.parametrize(
    ("name", "world_of"),
    [
        ("world", lambda world: world),
        ("batch", lambda batch: batch.world(1)),
        ("mujoco", lambda both: both.world),
    ],
)
def test_a_pickle_opens_and_goes_on_and_a_newer_one_is_refused(name, world_of):
    opened = Unpickler(io.BytesIO(saved(f"{name}-pickle"))).load()
    assert_goes_on(f"{name}-pickle", opened, world_of)
    with pytest.raises(dunnage.InputError, match=NEWER):
        opened.__setstate__({**opened.__getstate__(), "version": 2})


def test_a_state_of_both_engines_restores_and_goes_on():
    both = simulation()
    both.restore(saved("mujoco"))
    assert_goes_on("mujoco", both, lambda both: both.world)


def test_a_newer_state_is_refused():
    for name, target in [("pick", dunnage.World(scene_of("pick"))), ("mujoco", simulation())]:
        state = bytearray(saved(name))
        state[8] += 1  # the version follows a mark of 8 bytes
        with pytest.raises(dunnage.InputError, match="update Dunnage"):
            target.restore(bytes(state))


@pytest.fixture
def newer(tmp_path):
    """Return a function that copies the saved files, with a higher version in one of them."""

    def copy(name):
        files = shutil.copytree(FILES, tmp_path / "files")
        (files / name).write_text(json.dumps({**load(files / name), "version": 2, "unheard_of": 1}))
        return files

    return copy


def test_a_newer_task_is_refused(newer):
    task = newer("collide/task.json") / "collide/task.json"
    assert NEWER in refusal("check", CHANNEL, FILES / "collide/hulls", "--task", task)


def test_a_newer_scene_is_refused(newer):
    with pytest.raises(dunnage.InputError, match=NEWER):
        dunnage.World(newer("inputs/pick.json") / "inputs/pick.json")


def test_a_newer_report_is_refused(newer):
    with pytest.raises(dunnage.InputError, match=f"report.json.*{NEWER}"):
        dunnage.World(body_of(newer("collide/report.json") / "collide"))


@pytest.mark.parametrize("record", ["convert/conversion.json", "batch-meshes/channel/.dunnage-job.json"])
def test_the_folder_of_a_newer_release_is_left_alone(record, newer):
    files = newer(record)
    assert NEWER in write_output(record.split("/")[0], files, status=2)
    assert load(files / record)["version"] == 2
