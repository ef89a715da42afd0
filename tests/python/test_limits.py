"""The limits of docs/limits.md, under a cap of 2 GB. bench/limits.py times the refusals."""

import json
import os
import re
import resource
import subprocess
import sys

import dunnage
import numpy as np
import oversize
import pytest
from batches import write
from command import CHANNEL, PATIENCE, ROOT, refusal, run
from dunnage import _limits
from oversize import CASES, MIB, TRIANGLES, capped
from scenes import PICK, write_scene

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")


def run_capped(*words, status=2, env=None, **how):
    result = subprocess.run(
        capped(*words, **how), capture_output=True, text=True, timeout=PATIENCE, check=False, env=env
    )
    assert result.returncode == status, result.stderr
    return result.stderr


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_input_past_a_limit_is_refused_with_the_limit_and_a_remedy(case, tmp_path):
    words, before = case.words(tmp_path), resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    message = run_capped(*words, "-o", tmp_path / "out").replace(str(tmp_path), "")
    assert (
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before < 3
    )  # CPU time, which load leaves alone
    assert re.search(rf"\b{case.limit}(th)?\b", message), message
    assert "; " in message and "memory" not in message
    assert not (tmp_path / "out").exists()
    assert f"{case.limit:,}" in (ROOT / "docs/limits.md").read_text()


def test_the_columns_that_are_counted_before_a_world_is_built_are_the_traces(tmp_path):
    keys = {
        "bodies": [{"shape": "plane"}, {"shape": "sphere", "motion": "dynamic", "position": [1, 0, 1]}],
        "cartons": [{"position": [2, 0, 1]}],
        "grippers": [{"position": [3, 0, 1]}, {"cups": [[0, 0], [0.1, 0]], "position": [4, 0, 1]}],
        "films": [
            {"cells": [2, 2], "position": [5, 0, 1]},
            {"cells": [2, 2], "position": [6, 0, 1], "adhesive": {}},
        ],
    }
    run("run", write_scene(tmp_path, duration=0.004, **keys), "-o", tmp_path / "out")
    columns = (tmp_path / "out/trace.csv").read_text().splitlines()[0].count(",") + 1
    scene = write_scene(tmp_path, duration=39_000, **keys)
    assert f"rows of {columns} numbers" in refusal("run", scene, "-o", tmp_path / "out")


def test_brackets_and_commas_in_a_text_are_not_counted(tmp_path):
    note = '\\" \\\\\\" "interactions": [' + "{}," * 200_000
    task = write(tmp_path / "task.json", {"notes": [note], "interactions": []})
    run("check", CHANNEL, CHANNEL, "--task", task, "--tolerance", "1")


def test_pythons_copies_of_the_limits_are_the_commands():
    limits = {case.name: case.limit for case in CASES}
    assert limits["triangles of STL"] == _limits.MAX_TRIANGLES
    assert limits["mesh file"] * MIB == _limits.MAX_MESH_BYTES
    assert limits["task file"] * MIB == _limits.MAX_JSON_BYTES


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: oversize.gltf(folder, 500, 1, {"mesh": 0}),
        lambda folder: oversize.nested_dae(folder, 500),
    ],
    ids=["glTF", "DAE"],
)
def test_nodes_may_nest_to_the_limit(make, tmp_path):
    run_capped("check", make(tmp_path), make(tmp_path), status=0)


def test_a_header_is_enough_to_refuse_a_mesh(tmp_path):
    padded = oversize.stl(tmp_path, TRIANGLES + 1)
    os.truncate(padded, padded.stat().st_size + 2)
    assert "10000000 triangles" in run_capped("parts", padded, cap=300 * MIB)
    assert "30000000 vertices" in run_capped(
        "parts", oversize.ply(tmp_path, 1, 3 * TRIANGLES + 1), cap=300 * MIB
    )


def test_the_count_of_triangles_that_is_the_limit_gets_as_far_as_loading(tmp_path):
    words = ["parts", oversize.stl(tmp_path, TRIANGLES), "-o", tmp_path / "out"]
    assert "out of memory" in run_capped(*words, cap=300 * MIB)


@pytest.mark.parametrize(
    "keys",
    [
        {"grippers": [{"cups": [64, 64]}]},
        {"bodies": [{"shape": "sphere"}] * 2000},
        {"step": 1, "substep": 1e-5},
    ],
    ids=["cups", "objects", "substeps"],
)
def test_a_scene_at_a_limit_runs(keys, tmp_path):
    run_capped("run", write_scene(tmp_path, duration=0.001, **keys), "-o", tmp_path / "out", status=0)


def test_the_most_steps_make_a_world():
    assert dunnage.World({"duration": 40_000, "step": 0.004}).duration == 40_000


def test_a_pipe_is_read_to_its_end(tmp_path):
    text = "#" * 100_000 + "\n" + CHANNEL.read_text()
    report = run("collide", "/dev/stdin", "-o", tmp_path, "--json", input=text).stdout
    assert json.loads(report)["hulls"] == 3


def test_a_large_file_is_read_from_its_start_after_its_faces_are_counted(tmp_path):
    path = oversize.written(tmp_path / "mesh.obj", CHANNEL.read_text() + ("#f" + " 1" * 999 + "\n") * 11_000)
    run("check", path, CHANNEL, "--tolerance", "1")


def test_running_out_of_memory_names_the_file_and_writes_nothing(tmp_path):
    scene = write_scene(tmp_path, films=[{"cells": [200, 200]}])
    message = run_capped("run", scene, "-o", tmp_path / "out", cap=150 * MIB)
    assert f"{scene}: out of memory" in message and "; allow more" in message
    assert not (tmp_path / "out").exists()


def test_json_that_fills_the_memory_is_not_called_damaged(tmp_path):
    scene = oversize.written(tmp_path / "scene.json", "[" + "{}," * 999_999 + "{}]")
    assert f"{scene}: out of memory" in run_capped("run", scene, "-o", tmp_path / "out", cap=150 * MIB)


def test_xml_that_fills_the_memory_is_not_called_damaged(tmp_path):
    mesh = oversize.edited(oversize.dae(tmp_path), "</node>", "<scale/>" * 6_000_000 + "</node>")
    assert f"{mesh}: out of memory" in run_capped("parts", mesh, "-o", tmp_path / "out", cap=150 * MIB)


def test_many_threads_leave_room_under_a_cap(tmp_path):
    """As on a machine with many processors, where glibc would reserve 64 MiB for each thread."""
    env = {**os.environ, "MALLOC_ARENA_MAX": "64"}
    words = ["run", PICK, "--set", "duration=0.1", "--worlds", 64, "--threads", 64, "-o", tmp_path]
    run_capped(*words, status=0, env=env, cap=400 * MIB)


def test_python_raises_limit_errors(tmp_path):
    with pytest.raises(dunnage.LimitError, match="10000000 triangles"):
        dunnage.collide((np.zeros((3, 3)), np.broadcast_to([0, 1, 2], (TRIANGLES + 1, 3))))
    with pytest.raises(dunnage.LimitError, match="10000000 triangles"):
        dunnage.World({"films": [{"mesh": str(oversize.stl(tmp_path, TRIANGLES + 1))}]})
    for scene in {"duration": 1e6}, {"grippers": [{"cups": [64, 65]}]}, {"cartons": [{}] * 2001}:
        with pytest.raises(dunnage.LimitError):
            dunnage.World(scene)


def test_a_batch_that_the_machine_cannot_hold_is_refused_at_its_first_world():
    with pytest.raises(dunnage.LimitError, match=r"1000000 worlds of \d+ KB need .* make fewer"):
        dunnage.Batch({"films": [{"cells": [40, 40]}]}, 1_000_000)


def test_the_batch_command_loads_no_file_past_a_limit(tmp_path):
    write(tmp_path / "in" / "good.obj", CHANNEL)
    oversize.sparse(tmp_path / "in" / "huge.obj", b"", 4096 * MIB)
    env = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "OPENBLAS_NUM_THREADS": "1"}
    words = ["-m", "dunnage", "batch", tmp_path / "in", "-o", tmp_path / "out"]
    assert "huge.obj: larger than the limit of 1024 MiB" in run_capped(
        *words, program=sys.executable, env=env
    )
    assert len(list((tmp_path / "out").rglob("hulls.obj"))) == 1


def test_the_batch_command_parses_no_scene_past_a_limit(tmp_path):
    (tmp_path / "in").mkdir()
    next(case for case in CASES if case.name == "loads in 45 MB").words(tmp_path / "in")
    env = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "OPENBLAS_NUM_THREADS": "1"}
    words = ["-m", "dunnage", "batch", tmp_path / "in", "-o", tmp_path / "out"]
    assert "at most 100000" in run_capped(*words, program=sys.executable, env=env)


def test_a_buffer_of_a_gltf_has_the_limit_of_a_file(tmp_path):
    oversize.sparse(tmp_path / "data.bin", b"", 1025 * MIB)
    document = {"asset": {}, "buffers": [{"uri": "data.bin", "byteLength": 1025 * MIB}]}
    assert "1024 MiB" in refusal("parts", write(tmp_path / "mesh.gltf", document), "-o", tmp_path / "out")
