"""Damaged files on which assimp 5.2 crashes, loops or fills the memory."""

import json
import os
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import dunnage
import formats
import pytest
from batches import write
from command import AWKWARD, CHANNEL, DUNNAGE, PATIENCE, ROOT, refusal, run, snapshot
from oversize import BOX, dae, edited, written
from scenes import write_scene

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there does assimp run apart")

REMEDY = "copy it again, or export it as OBJ or STL"


def dae_with_no_indices(folder):
    """A failed assertion."""
    return edited(dae(folder), f"<p>{formats.joined(BOX.faces)}</p>", "")


def dae_with_a_letter_for_an_index(folder):
    """The parser does not get past it, and adds indices for ever."""
    return edited(dae(folder), "<p>", "<p>0 x ")


def dae_whose_texture_is_itself(folder):
    """An endless loop."""
    libraries = """<library_effects><effect id="e"><profile_COMMON>
    <newparam sid="u"><surface type="2D"><init_from>u</init_from></surface></newparam>
    <technique sid="c"><phong><diffuse><texture texture="u" texcoord="a"/></diffuse></phong></technique>
    </profile_COMMON></effect></library_effects>
    <library_materials><material id="m"><instance_effect url="#e"/></material></library_materials>"""
    return edited(dae(folder), "<library_geometries>", libraries + "<library_geometries>")


def fbx_whose_model_is_its_own_parent(folder):
    """The stack overflows."""
    return edited(formats.write_fbx(folder / "mesh.fbx", BOX), '"OO",1,2', '"OO",2,2')


def three_mf_with_a_wrong_checksum(folder):
    """A failed assertion."""
    path = formats.write_3mf(folder / "mesh.3mf", BOX, None, zipfile.ZIP_STORED)
    path.write_bytes(path.read_bytes().replace(b"</model>", b"</mode >"))
    return path


@pytest.fixture
def crashing(tmp_path):
    return fbx_whose_model_is_its_own_parent(tmp_path)


@pytest.mark.parametrize(
    "make",
    [
        dae_with_no_indices,
        dae_with_a_letter_for_an_index,
        dae_whose_texture_is_itself,
        fbx_whose_model_is_its_own_parent,
        three_mf_with_a_wrong_checksum,
    ],
)
def test_the_error_names_the_file_and_a_remedy(make, tmp_path):
    path = make(tmp_path)
    message = refusal("collide", path, "-o", tmp_path / "out", cwd=tmp_path)
    assert message.startswith(f"dunnage: {path}: cannot be read as") and message.endswith(REMEDY + "\n")
    assert message.count("\n") == 1
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("old, new", [('stride="3"', 'stride="4"'), ('id="a" count="', 'id="a" size="')])
def test_coordinates_are_not_read_from_beyond_their_array(old, new, tmp_path):
    assert '"p" has fewer numbers' in refusal(
        "parts", edited(dae(tmp_path), old, new), "-o", tmp_path / "out"
    )


def test_one_of_several_meshes_fails_alone(crashing, tmp_path):
    result = run("collide", crashing, AWKWARD / "y_up.glb", "-o", tmp_path / "out", "--json", status=2)
    bad, good = json.loads(result.stdout)
    assert str(crashing) in bad["error"] and good["passed"]
    assert os.listdir(tmp_path / "out") == ["y_up"]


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
        results = list(pool.map(outcome, [crashing, AWKWARD / "y_up.glb"] * 2))
    assert results == [True, 3] * 2
    assert len(os.listdir("/proc/self/fd")) <= files and children_of(os.getpid()) <= children


def test_a_host_that_ignores_its_children_still_gets_the_error(crashing):
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        with pytest.raises(dunnage.InputError, match=REMEDY):
            dunnage.collide(crashing)
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_ctrl_c_ends_a_loop_and_its_process(tmp_path):
    words = [DUNNAGE, "parts", dae_whose_texture_is_itself(tmp_path), "-o", tmp_path / "out"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while not (children := children_of(process.pid)):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert "interrupted" in process.communicate(timeout=PATIENCE)[1]
    assert not children.pop().exists()
