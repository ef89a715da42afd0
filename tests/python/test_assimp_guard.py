"""Damaged files on which assimp 5.2 crashes, loops or fills the memory."""

import json
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import dunnage
import formats
import pytest
from batches import write
from command import CHANNEL, DUNNAGE, PATIENCE, ROOT, refusal, run, snapshot
from oversize import BOX, edited, written
from scenes import write_scene

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there does assimp run apart")

SOUND = ROOT / "tests/data/blocks.fbx"
REMEDY = "copy it again, or export it as OBJ or STL"


def fbx_that_fills_the_memory(folder, last_links=0):
    """Each model is twice the child of the one before."""
    ids = range(10, 50)
    models = "".join(f' Model: {i}, "Model::m{i}", "Null" {{\n  Version: 232\n }}\n' for i in ids)
    links = [(ids[0], 0), *[(i + 1, i) for i in ids[:-1]] * 2, *[(1, ids[-1])] * last_links]
    path = edited(formats.write_fbx(folder / "mesh.fbx", BOX), "Objects:  {\n", "Objects:  {\n" + models)
    text = "".join(f' C: "OO",{child},{parent}\n' for child, parent in links)
    edited(path, ' Geometry: 1, "Geometry::", "Mesh"', ' Geometry: 1, "Geometry::", "Other"')
    return edited(path, "Connections:  {\n", "Connections:  {\n" + text)


def fbx_that_takes_for_ever(folder):
    """The last model has so many links that the time runs out first."""
    return fbx_that_fills_the_memory(folder, 5000)


def fbx_whose_model_is_its_own_parent(folder):
    """The stack overflows."""
    return edited(formats.write_fbx(folder / "mesh.fbx", BOX), '"OO",1,2', '"OO",2,2')


@pytest.fixture
def crashing(tmp_path):
    return fbx_whose_model_is_its_own_parent(tmp_path)


@pytest.mark.parametrize(
    "make", [fbx_that_fills_the_memory, fbx_that_takes_for_ever, fbx_whose_model_is_its_own_parent]
)
def test_the_error_names_the_file_and_a_remedy(make, tmp_path):
    path = make(tmp_path)
    message = refusal("collide", path, "-o", tmp_path / "out", cwd=tmp_path)
    assert message.startswith(f"dunnage: {path}: cannot be read as") and message.endswith(REMEDY + "\n")
    assert message.count("\n") == 1
    assert list(tmp_path.iterdir()) == [path]


def test_one_of_several_meshes_fails_alone(crashing, tmp_path):
    result = run("collide", crashing, SOUND, "-o", tmp_path / "out", "--json", status=2)
    bad, good = json.loads(result.stdout)
    assert str(crashing) in bad["error"] and good["passed"]
    assert os.listdir(tmp_path / "out") == ["blocks"]


def test_every_command_survives_and_keeps_its_earlier_output(crashing, tmp_path):
    out = tmp_path / "out"
    run("collide", CHANNEL, "-o", out)
    before = snapshot(out)
    for words in ["collide", crashing, "-o", out], ["parts", crashing, "-o", out]:
        assert f"{crashing}: cannot be read" in refusal(*words)
    for words in [crashing, CHANNEL], [CHANNEL, crashing]:
        assert f"{crashing}: cannot be read" in refusal("check", *words)
    for keys in {"films": [{"mesh": crashing.name}]}, {"bodies": [{"shape": {"hulls": crashing.name}}]}:
        assert f"{crashing}: cannot be read" in refusal("run", write_scene(tmp_path, **keys), "-o", out)
    assert snapshot(out) == before


def test_the_python_commands_survive(crashing, tmp_path):
    folder = write(tmp_path / "in" / crashing.name, crashing).parent
    shape = f'<collision><geometry><mesh filename="{crashing.name}"/></geometry></collision>'
    robot = written(tmp_path / "robot.urdf", f'<robot name="r"><link name="a">{shape}</link></robot>')
    for name, source in ("batch", folder), ("convert", robot):
        result = subprocess.run(
            [sys.executable, "-m", "dunnage", name, source, "-o", tmp_path / name],
            env={**os.environ, "PYTHONPATH": str(ROOT / "python")},
            capture_output=True,
            text=True,
            check=False,
        )
        assert result.returncode == 2, result.stderr
        assert f"{crashing.name}: cannot be read" in result.stderr and REMEDY in result.stderr


def children_of(parent):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with suppress(OSError):  # it has just ended
            found += [status.parent] * (f"PPid:\t{parent}\n".encode() in status.read_bytes())
    return set(found)


def test_the_library_survives_on_threads_and_leaves_nothing_behind(crashing):
    def outcome(path):
        try:
            return len(dunnage.collide(path).hulls)
        except dunnage.InputError as error:
            return REMEDY in str(error)

    files, children = len(os.listdir("/proc/self/fd")), children_of(os.getpid())
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(outcome, [crashing, SOUND] * 2))
    assert results == [True, 2] * 2
    assert len(os.listdir("/proc/self/fd")) <= files and children_of(os.getpid()) <= children


def test_a_host_that_ignores_its_children_still_gets_the_error(crashing):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with pytest.raises(dunnage.InputError, match=REMEDY):
            dunnage.collide(crashing)
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_ctrl_c_ends_a_loop_and_its_process(tmp_path):
    words = [DUNNAGE, "parts", fbx_that_takes_for_ever(tmp_path), "-o", tmp_path / "out"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while not (children := children_of(process.pid)):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=PATIENCE)[1]
    assert not children.pop().exists()
