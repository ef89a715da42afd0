"""Output is whole or untouched, and the user's own files are safe."""

import json
import resource
import shutil
import subprocess
from pathlib import Path

import pytest
from command import AWKWARD, CHANNEL, DUNNAGE, PATIENCE, Output, collide, refusal, run, snapshot

BOX = AWKWARD / "convex_box.obj"
FILES = {
    ".dunnage-files.json",
    "hulls.obj",
    "visual.obj",
    "model.xml",
    "model.urdf",
    "model.sdf",
    "model.usda",
    "task.json",
    "report.json",
    "report.html",
}


def test_exactly_these_files_are_written(tmp_path: Path) -> None:
    output = collide(BOX, tmp_path / "new" / "deep")
    assert set(snapshot(output.folder)) == FILES | {"hulls", "hulls/hull_000.obj"}
    assert output.report["version"] == 1
    assert {
        "hulls",
        "vertices",
        "excess",
        "missing",
        "mass",
        "cpu_seconds",
        "warnings",
        "interactions",
    } <= set(output.report)


def test_a_rerun_leaves_nothing_stale(tmp_path: Path) -> None:
    collide(AWKWARD / "far_from_origin.obj", tmp_path / "reused")
    assert snapshot(collide(BOX, tmp_path / "reused").folder) == snapshot(
        collide(BOX, tmp_path / "fresh").folder
    )


def test_a_rerun_keeps_the_users_files(tmp_path: Path) -> None:
    collide(CHANNEL, tmp_path)
    shutil.copy(tmp_path / "hulls" / "hull_002.obj", tmp_path / "hulls" / "kept_002.obj")
    (tmp_path / "notes.txt").write_text("mine")
    collide(BOX, tmp_path)
    assert {path.name for path in (tmp_path / "hulls").iterdir()} == {
        "hull_000.obj",
        "kept_002.obj",
    }
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize("name", ["model.xml", "task.json", "hulls/hull_001.obj", "hulls"])
def test_a_foreign_file_in_the_way_stops_the_run(name: str, tmp_path: Path) -> None:
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    before = snapshot(tmp_path)
    assert name in refusal("collide", CHANNEL, "-o", tmp_path)
    assert snapshot(tmp_path) == before


def test_a_task_rewritten_in_the_output_folder_can_be_rerun(tmp_path: Path) -> None:
    collide(CHANNEL, tmp_path)
    (tmp_path / "task.json").write_text('{"max_hulls": 1}')
    assert collide(CHANNEL, tmp_path, "--task", tmp_path / "task.json").report["hulls"] == 1
    assert (tmp_path / "task.json").read_text() == '{"max_hulls": 1}'


def test_a_task_that_collide_did_not_write_stays(tmp_path: Path) -> None:
    run("check", CHANNEL, CHANNEL, "-o", tmp_path / "checked")
    (tmp_path / "checked" / "task.json").write_text("{}")
    for name in ("linked", "nested"):
        (collide(BOX, tmp_path / name).folder / "task.json").unlink()
    (tmp_path / "linked" / "task.json").symlink_to("../checked/task.json")
    (tmp_path / "nested" / "task.json").mkdir()
    before = snapshot(tmp_path)
    for name in ("checked", "linked", "nested"):
        assert f"{name}/task.json" in refusal("collide", BOX, "-o", tmp_path / name)
    assert snapshot(tmp_path) == before


def test_no_file_is_replaced_or_removed_through_a_linked_subfolder(tmp_path: Path) -> None:
    other = collide(AWKWARD / "far_from_origin.obj", tmp_path / "other").folder
    before = snapshot(other)
    (tmp_path / "out").mkdir()
    for name in ("hulls", "local"):
        (tmp_path / "out" / name).symlink_to(other / name)
    assert "hulls is in the way" in refusal("collide", BOX, "-o", tmp_path / "out")
    (tmp_path / "out" / "hulls").unlink()
    collide(BOX, tmp_path / "out")
    assert snapshot(other) == before


@pytest.mark.parametrize("name", ["visual.obj", "hulls.obj", "hulls/hull_002.obj"])
def test_the_input_is_never_replaced(name: str, tmp_path: Path) -> None:
    before = snapshot(collide(CHANNEL, tmp_path).folder)
    assert "would replace the input" in refusal("collide", name, "-o", tmp_path, cwd=tmp_path)
    assert snapshot(tmp_path) == before


def test_a_full_disk_leaves_earlier_output_whole(cup_file: Path, tmp_path: Path) -> None:
    def limit_file_size() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    before = snapshot(collide(CHANNEL, tmp_path / "old").folder)
    assert "cannot write" in refusal("collide", cup_file, "-o", tmp_path / "old", preexec_fn=limit_file_size)
    assert snapshot(tmp_path / "old") == before
    refusal("collide", cup_file, "-o", tmp_path / "new" / "deep", preexec_fn=limit_file_size)
    assert not (tmp_path / "new").exists()


def test_a_file_where_a_subfolder_is_needed_stops_the_run(tmp_path: Path) -> None:
    collide(CHANNEL, tmp_path)
    (tmp_path / "local").write_text("a file where a far asset needs a folder")
    before = snapshot(tmp_path)
    assert "local" in refusal("collide", AWKWARD / "far_from_origin.obj", "-o", tmp_path)
    assert snapshot(tmp_path) == before


def test_the_output_folder_cannot_be_a_file(tmp_path: Path) -> None:
    (tmp_path / "file").write_text("mine")
    assert "another output folder" in refusal("collide", BOX, "-o", tmp_path / "file")


def test_runs_at_once_do_not_mix_their_files(tmp_path: Path) -> None:
    meshes = [BOX, CHANNEL] * 3
    runs = [
        subprocess.Popen([DUNNAGE, "collide", mesh, "-o", tmp_path / "shared", "--quiet"]) for mesh in meshes
    ]
    assert [process.wait(PATIENCE) for process in runs] == [0] * len(meshes)
    assert snapshot(tmp_path / "shared") in [
        snapshot(collide(mesh, tmp_path / mesh.stem).folder) for mesh in meshes[:2]
    ]


def test_several_meshes_get_a_folder_each_and_fail_alone(tmp_path: Path) -> None:
    sources = {
        "a/part.obj": CHANNEL,
        "a/bad.obj": AWKWARD / "bad_index.obj",
        "b/PART.obj": BOX,
        "b/part_2.obj": CHANNEL,
    }
    for name, source in sources.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copyfile(source, tmp_path / name)
    result = run("collide", *sources, "-o", "out", "--json", status=2, cwd=tmp_path)
    counts = {folder.name: Output(folder).report["hulls"] for folder in (tmp_path / "out").iterdir()}
    assert counts == {"part": 3, "PART_3": 1, "part_2": 3}
    reports = json.loads(result.stdout)
    assert [(report["mesh"]["path"], "error" in report) for report in reports] == [
        (n, "bad" in n) for n in sources
    ]
    assert "bad.obj" in result.stderr
