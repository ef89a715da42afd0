"""What a user gets who states only what they know."""

import shutil
import subprocess
import sys
from pathlib import Path

import dunnage
import numpy as np
import pytest
from command import ROOT, run
from scenes import PICK, TABLE, sets

SIDE_PICK = {
    "bodies": [TABLE],
    "cartons": [{"name": "box", "size": [0.3, 0.4, 0.3], "board": "C", "position": [0, 0, 0.15]}],
    "grippers": [{"name": "tool", "rotation": [0, -90, 0], "position": [-0.147, 0, 0.15], "vacuum": [{}]}],
}


@pytest.mark.parametrize("device", [None, "cpu", "cuda"], ids=["world", "batch", "gpu"])
def test_a_move_with_no_orientation_does_not_turn_the_tool(device, request):
    if device == "cuda":
        request.getfixturevalue("quick_gpu")
    own = dunnage.Batch(SIDE_PICK, 1, device=device) if device else dunnage.World(SIDE_PICK)
    own.step(20)
    own.move("tool", (-0.147, 0, 0.1501))
    assert own.step(10) == dunnage.HealthState.OK and own.grasp("tool", "box").held
    assert np.ravel(own.object("tool").orientation) == pytest.approx([0.5**0.5, 0, -(0.5**0.5), 0])

    asked = np.array([0.707, 0.001, -0.707, 0])
    own.move("tool", (-0.147, 0, 0.1501), asked)
    own.move("tool", (-0.147, 0, 0.1502))
    own.step()
    assert np.ravel(own.object("tool").orientation) == pytest.approx(asked / np.linalg.norm(asked))
    assert np.ravel(own.object("tool").position) == pytest.approx([-0.147, 0, 0.1502])


@pytest.mark.parametrize("ejectors", [None, 3])
def test_a_pump_curve_is_that_of_the_whole_pump_unless_ejectors_are_given(ejectors):
    """A straight curve empties a closed volume exponentially."""
    flow, limit, volume = 1e-3, 60e3, 2e-3
    air = {"pump_curve": [[0, flow], [limit, 0]], "manifold_volume": volume, "restrictor_diameter": 0}
    world = dunnage.World(
        {"grippers": [{"name": "tool", "vacuum": [{}], "air": air | {"ejectors": ejectors}}]}
    )
    world.step(100)
    rate = (ejectors or 1) * flow * 101325 / (limit * volume)
    assert world.gripper("tool").manifold_vacuum == pytest.approx(
        limit * -np.expm1(-rate * world.time), 0.005
    )


def test_no_page_holds_an_absolute_path(tmp_path):
    folder = tmp_path / 'my "private" données' / "pro=jects (old)"
    shutil.copytree(PICK.parent, folder)
    mesh = shutil.copy(ROOT / "tests/data/tasks/mug.obj", folder)
    picture, scene = shutil.copy(ROOT / "examples/mug_painted.png", folder), folder / PICK.name
    changes = sets(
        f"tool.trajectory={folder}/carton_move.csv",
        "tool.trajectory.relative=true",
        'table.name="/cell/table"',
    )
    for command, *words in (
        ("run", scene, *changes, "--no-margin"),
        ("calibrate", scene, folder / "run/trace.csv", "--fit", "none"),
        ("envelope", scene, "--direction", "-fz", "--rows", 0, "--path", "rigid"),
        ("collide", mesh, "--image", picture, "--tolerance", "5%"),
        ("check", mesh, folder / "collide/hulls.obj", "--task", folder / "collide/task.json"),
        ("parts", mesh),
    ):
        run(command, *words, "-o", folder / command)
        page = (folder / command / "report.html").read_text()
        assert not [part for part in (tmp_path.name, "private", "pro=jects") if part in page], command
        assert Path(words[0]).name in page
    assert "/cell/table" in (folder / "run/report.html").read_text()


FORK = """
import os, signal, sys, threading, time, dunnage
idle, busy = (eval(sys.argv[1]) for _ in range(2))
threading.Thread(target=busy.step, args=(10**9,), daemon=True).start()
while busy._lock.acquire(blocking=False):
    busy._lock.release()
    time.sleep(0.001)
if os.fork() == 0:
    signal.alarm(60)
    idle.step()
    try:
        busy.step()
    except dunnage.InputError as error:
        print(error, flush=True)
    os._exit(0)
os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


@pytest.mark.parametrize("made", ["dunnage.World({})", "dunnage.Batch({}, 2)"])
def test_a_fork_during_a_step_does_not_hang_the_child(made):
    command = [sys.executable, "-c", FORK, made.format(repr(str(PICK)))]
    printed = subprocess.check_output(command, cwd=ROOT / "python", text=True)
    assert "when this process was forked" in printed
