"""A kill or a full disk, at each call that changes the output folder, leaves one whole set of files.

DUNNAGE_EVERY_FAULT=1 tries every call. Without it, a few are spread over each command.
"""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from command import AWKWARD, DUNNAGE, PATIENCE, ROOT, in_python, run

EVERY = "DUNNAGE_EVERY_FAULT" in os.environ
SHIM = DUNNAGE.parent / "tests" / "c" / "libfault-shim.so"
TIMINGS = re.compile(
    rb'"(\w+_seconds|median|p99|report\.\w+|summary\.json|results\.\w+|\.dunnage-job\.json|conversion\.json)'
    rb'": [^\n]*|(,[\d.e-]*){2}\r\n'
)
STAGES = {".dunnage-partial", ".dunnage-batch"}
MODEL = (
    '<mujoco><asset><mesh name="m" file="{}"/></asset>'
    '<worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>'
)
ENVELOPE = "envelope pick.json --rows 0 --path rigid --ramp-rate 1"
CALIBRATE = "calibrate pick.json --fit none"

# The first run of each pair writes files that the second does not, and the second replaces them.
COMMANDS = {
    "collide": ("collide corner.obj --effort 0", "collide peg.obj"),
    "far": ("collide peg.obj", "collide far.obj --effort 0"),
    "run": ("run pick.json --frames 10", "run pick.json --frames 4 --set duration=0.2"),
    "envelope": (f"{ENVELOPE} --slice fx,fz --slice-points 4", f"{ENVELOPE} --direction -fz"),
    "calibrate": (f"{CALIBRATE} log/trace.csv log/trace.csv", f"{CALIBRATE} log/trace.csv --to 0.2"),
    "parts": ("parts corner.obj", "parts peg.obj"),
}
PYTHON_COMMANDS = {
    "convert": ("convert corner.xml -o out --effort 0", "convert peg.xml -o out"),
    "batch": ("batch meshes -o out --effort 0", "batch meshes -o out --max-hulls 1 --effort 0"),
    "plan": ("plan peg.obj -o out/task.json --prompt grasp", "plan peg.obj -o out/task.json --prompt stand"),
}
WITHOUT_SHIM_IN_CHILDREN = (
    "import os, sys; del os.environ['LD_PRELOAD']; from dunnage.__main__ import main; sys.exit(main())"
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it preloads a library")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests" / "data" / "jobs", tmp_path / "work"))
    shutil.copy(AWKWARD / "far_from_origin.obj", "far.obj")
    Path("meshes").mkdir()
    shutil.copy("corner.obj", "meshes")
    for name in ("corner", "peg"):
        Path(f"{name}.xml").write_text(MODEL.format(f"{name}.obj"))
    Path("out/hulls").mkdir(parents=True)
    Path("out/hulls/mine.obj").write_text("mine")


def seen(folder="out"):
    """Return what a reader finds, less timings. Links that lead nowhere are not files."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and not STAGES & {*path.parts})
    return {
        str(path.relative_to(folder)): b"" if path.suffix == ".html" else TIMINGS.sub(b"", path.read_bytes())
        for path in paths
    }


def leftovers():
    stages = STAGES - {".dunnage-batch"}
    return [path for path in Path("out").rglob("*") if path.is_symlink() or path.name in stages]


def moments(count, few):
    return range(count) if EVERY else range(count // few // 2, count, max(count // few, 1))


def put_back_earlier():
    shutil.rmtree("out")
    shutil.copytree("earlier", "out")


def with_fault(words, **fault):
    environment = {**os.environ, "LD_PRELOAD": str(SHIM), **{key: str(at) for key, at in fault.items()}}
    command = [DUNNAGE, *words.split(), "-o", "out", "--threads", "1"]
    if words.split()[0] in PYTHON_COMMANDS:
        command = [sys.executable, "-B", "-c", WITHOUT_SHIM_IN_CHILDREN, *words.split(), "--quiet"]
        environment["PYTHONPATH"] = str(ROOT / "python")
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=PATIENCE, check=False
    )


def prepare(first, second, **system):
    """Return the files before and after the second run, and how many calls it makes."""
    if first:
        run(*first.split(), "-o", "out")
    shutil.copytree("out", "earlier")
    result = with_fault(second, **system)
    assert result.returncode == 0, result.stderr
    assert seen()["hulls/mine.obj"] == b"mine" and not leftovers()
    run(*second.split(), "-o", "fresh")
    assert seen().keys() == seen("fresh").keys() | {"hulls/mine.obj"}
    return seen("earlier"), seen(), int(result.stderr.split("calls: ")[-1])


@pytest.mark.parametrize("name", [name for name in COMMANDS if EVERY or name not in ("parts", "far")])
def test_a_command_leaves_one_whole_set(name):
    if name == "calibrate":
        run("run", "pick.json", "-o", "log")
    first, second = COMMANDS[name]
    earlier, later, calls = prepare(first, second)
    survivors = []
    for moment in moments(calls, 8 if name == "collide" else 4):
        put_back_earlier()
        assert with_fault(second, KILL_AT=moment).returncode == -signal.SIGKILL
        survivors.append([earlier, later].index(seen()))
        assert with_fault(second, NO_LINKS=1).returncode == 0
        assert seen() == later and not leftovers()

        put_back_earlier()
        result = with_fault(second, FULL_AT=moment)
        assert (result.returncode, seen()) in [(2, earlier), (0, later)] and not leftovers()
        assert result.returncode == 0 or "No space left" in result.stderr
    assert survivors == sorted(survivors) and {*survivors} == {0, 1}


@pytest.mark.parametrize(("first", "system"), [(None, {}), (COMMANDS["run"][0], {"NO_LINKS": 1})])
def test_a_set_moved_in_without_links_is_never_mixed_and_the_next_run_completes_it(first, system):
    second = COMMANDS["run"][1]
    earlier, later, calls = prepare(first, second, **system)
    for moment in moments(calls, 4):
        put_back_earlier()
        assert with_fault(second, KILL_AT=moment, **system).returncode == -signal.SIGKILL
        assert seen().items() <= earlier.items() or seen().items() <= later.items()
        assert with_fault(second, **system).returncode == 0 and seen() == later and not leftovers()

        put_back_earlier()
        result = with_fault(second, FULL_AT=moment, **system)
        assert (result.returncode, seen()) in [(2, earlier), (0, later)] and not leftovers()


def test_a_file_put_in_place_of_a_link_after_a_kill_is_kept():
    first, second = COMMANDS["collide"]
    calls = prepare(first, second)[2]
    put_back_earlier()
    with_fault(second, KILL_AT=calls // 2)
    link = next(path for path in Path("out").rglob("*.obj") if path.is_symlink())
    link.unlink()
    link.write_text("mine")
    with_fault(second)
    assert link.read_text() == "mine" and not leftovers()


def test_the_demo_survives_a_full_disk():
    assert "No space left" in with_fault("demo", FULL_AT=4).stderr
    assert seen().keys() == {"hulls/mine.obj"} and not leftovers()


def is_whole(name, earlier, later):
    if name != "batch":
        return seen() in (earlier, later)
    job, before, after = (
        {file: data for file, data in files.items() if file.startswith("corner")}
        for files in (seen(), earlier, later)
    )
    tables = [Path("out", f"results.{kind}").read_text() for kind in ("csv", "json")]
    return job in (before, after) and ("pending" in tables[0]) == ("pending" in tables[1])


@pytest.mark.parametrize("name", [name for name in PYTHON_COMMANDS if EVERY or name != "plan"])
def test_a_python_command_leaves_one_whole_set(name):
    first, second = PYTHON_COMMANDS[name]
    assert in_python([*first.split(), "--quiet"]) == 0
    shutil.copytree("out", "earlier")
    calls = int(with_fault(second).stderr.split("calls: ")[-1])
    earlier, later = seen("earlier"), seen()
    assert earlier != later and calls > 2
    for moment, fault in itertools.product(moments(calls, 4), ("KILL_AT", "FULL_AT")):
        put_back_earlier()
        status = with_fault(second, **{fault: moment}).returncode
        assert status == -signal.SIGKILL if fault == "KILL_AT" else status in (0, 2)
        assert is_whole(name, earlier, later)
        assert in_python([*second.split(), "--quiet"]) == 0
        assert seen() == later and not leftovers()
