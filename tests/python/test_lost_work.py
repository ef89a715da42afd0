"""No command costs a file that was edited or that another wrote, and a copy of a world reads no file."""

import copy
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import dunnage
import mujoco
import pytest
from command import AWKWARD, CHANNEL, DUNNAGE, PATIENCE, ROOT, in_python, refusal, run, snapshot
from dunnage._folder import RECORD, Folder
from dunnage.mujoco import Simulation
from oversize import SLOW_CARTONS
from released_files import FILES, write_output
from scenes import write_scene
from shapes import box

MODEL = (
    '<mujoco><asset><mesh name="m" file="peg.obj"/></asset>'
    '<worldbody><geom type="mesh" mesh="m"/></worldbody></mujoco>'
)
RUN = "run pick.json -o out --set duration=0.05"

# Each command, and two of the files that it writes.
COMMANDS = {
    "collide": ("collide peg.obj -o out", "model.xml task.json"),
    "check": ("check peg.obj peg.obj -o out", "report.json report.html"),
    "parts": ("parts peg.obj -o out", "parts.json views/top.png"),
    "run": (f"{RUN} --trajectory 50 --frames 20", "trajectory.csv frames/00001.obj"),
    "envelope": (
        "envelope pick.json -o out --rows 0 --path rigid --ramp-rate 1 --direction -fz",
        "envelope.csv paths.svg",
    ),
    "calibrate": ("calibrate pick.json log/trace.csv -o out --fit none", "scene.json plots/00_trace.svg"),
    "plan": ("plan peg.obj -o out/task.json --prompt grasp", "task.json"),
    "convert": ("convert peg.xml -o out", "peg.xml conversion.json"),
    "batch": ("batch pick.json -o out --set duration=0.02", "results.csv results.json"),
}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/data/jobs", tmp_path / "work"))
    Path("peg.xml").write_text(MODEL)
    Path("out").mkdir()


@pytest.fixture
def dunnage_says(capsys):
    def say(line, status=0):
        if line.split()[0] not in ("plan", "convert", "batch"):
            return run(*line.split(), status=status).stderr
        found, message = in_python(line.split()), capsys.readouterr().err
        assert found == status, message
        return message

    return say


def edit(path):
    Path(path).write_bytes(Path(path).read_bytes() + b" ")


def copy_without_record():
    """As `cp -r out/* new` leaves it, with no age that tells of an edit."""
    Path("out", RECORD).unlink()
    for path in Path("out").rglob("*"):
        os.utime(path, (1e9, 1e9))


def as_with_autocrlf(folder):
    for path in Path(folder).rglob("*"):
        if path.is_file() and b"\0" not in path.read_bytes():
            path.write_bytes(path.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))


def first_run(name, dunnage_says):
    if name == "calibrate":
        run("run", "pick.json", "-o", "log")
    dunnage_says(COMMANDS[name][0])
    return COMMANDS[name][0]


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"batch"}))
def test_each_file_of_a_copy_shows_its_own_edit(name, dunnage_says):
    line = first_run(name, dunnage_says)
    copy_without_record()
    for path in [path for path in Path("out").rglob("*") if path.is_file()]:
        whole = path.read_bytes()
        at = whole.rindex(b"a" if path.suffix == ".json" else whole[-9:-8])
        edited = whole[:at] + bytes([whole[at] ^ 2]) + whole[at + 1 :]
        path.write_bytes(edited)
        os.utime(path, (1e9, 1e9))
        assert str(path) in dunnage_says(line, 2)
        assert path.read_bytes() == edited
        path.write_bytes(whole)
    dunnage_says(line)


def test_a_copy_that_lost_its_page_is_not_taken_for_an_old_one():
    run(*RUN.split())
    edit("out/trace.csv")
    Path("out/report.html").unlink()
    copy_without_record()
    assert "trace.csv" in refusal(*RUN.split())


def test_a_copy_is_not_another_commands():
    run("collide", "peg.obj", "-o", "out")
    copy_without_record()
    assert "report.html is in the way" in refusal(*RUN.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_line_ends_are_no_edit(name, dunnage_says):
    line = first_run(name, dunnage_says)
    as_with_autocrlf("out")
    dunnage_says(line)
    if name != "batch":
        as_with_autocrlf("out")
        copy_without_record()
        dunnage_says(line)


@pytest.mark.parametrize("restored", ["*", "model.xml"])
def test_an_earlier_result_can_be_checked_out_over_a_later(restored):
    run("collide", "peg.obj", "-o", "out")
    earlier = {path: path.read_bytes() for path in Path("out").rglob(restored) if path.is_file()}
    dunnage.collide(CHANNEL, "out")
    for path, data in earlier.items():
        path.write_bytes(data)
    run("collide", "peg.obj", "-o", "out")
    assert {path: path.read_bytes() for path in earlier if path.suffix != ".json"}.items() <= earlier.items()
    assert not Path("out/hulls/hull_002.obj").exists()


def test_flags_may_add_to_a_plan_in_the_folder(dunnage_says):
    line = "collide peg.obj -o out --task out/task.json --tolerance 3mm"
    for _ in range(2):
        dunnage_says(COMMANDS["plan"][0])
        planned = json.loads(Path("out/task.json").read_text())
        dunnage_says(line)
        task = json.loads(Path("out/task.json").read_text())
        assert (task["tolerance"], task["notes"]) == ("3mm", planned["notes"])
    assert "task.json is a result of dunnage plan" in dunnage_says("collide peg.obj -o out", 2)
    edit("out/task.json")
    assert "task.json was edited" in dunnage_says(f"{line} --mass 2", 2)


@pytest.mark.parametrize(
    ("command", "source", "file"), [("collide", "peg.obj", "model.xml"), ("run", "pick.json", "trace.csv")]
)
def test_a_command_may_redo_a_job_of_a_batch(command, source, file, dunnage_says):
    dunnage_says(f"batch {source} -o out")
    path = Path("out", Path(source).stem, file)
    whole = path.read_bytes()
    edit(path)
    assert f"{file} was edited" in refusal(command, source, "-o", path.parent)
    path.write_bytes(whole)
    run(command, source, "-o", path.parent)


@pytest.mark.parametrize("name", ["plan", "collide"])
@pytest.mark.parametrize("flag", ["", "--force"])
@pytest.mark.parametrize("is_linked", [False, True])
def test_only_a_plain_file_is_replaced(name, flag, is_linked, dunnage_says):
    os.mkfifo("pipe" if is_linked else "out/task.json")
    if is_linked:
        Path("out/task.json").symlink_to("../pipe")
    message = dunnage_says(f"{COMMANDS[name][0]} {flag}", 2)
    assert ("symbolic link" if is_linked else "named pipe") in message and "--force" not in message
    assert Path("out/task.json").is_fifo()


@pytest.mark.parametrize("name", ["model.xml", RECORD])
def test_a_link_to_a_plain_file_stays_a_link(name):
    Path("out", name).symlink_to("../peg.xml")
    assert "symbolic link" in refusal("collide", "peg.obj", "-o", "out", "--force")
    assert Path("out", name).is_symlink()


@pytest.mark.parametrize("name", ["collide", "check", "parts", "run", "envelope", "calibrate"])
def test_no_picture_names_a_folder_of_this_machine(name):
    run("run", "pick.json", "-o", "log")
    run(*[Path(word).resolve() if Path(word).exists() else word for word in COMMANDS[name][0].split()])
    pictures = [path for path in Path("out").rglob("*") if path.suffix in (".svg", ".png", ".html")]
    assert pictures and not [path for path in pictures if bytes(Path.cwd()) in path.read_bytes()]


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("model.xml", "</mujoco>\n", "</mujoco>\n<!-- mine -->\n"),
        ("model.xml", "      <freejoint/>\n", ""),
        ("model.xml", 'group="3"', 'group="3" friction="2"'),
        ("model.xml", 'mass="0.3"', 'mass="0.35"'),
        ("model.urdf", "</link>", '</link><link name="tip"/>'),
        ("model.sdf", "<mass>0.3", "<mass>1.3"),
        ("model.usda", "\ndef ", "\n# mine\ndef "),
        ("hulls/hull_000.obj", "v 0 0.1 0\n", "v 0 0.2 0\n"),
        ("visual.obj", "\no ", "\nmtllib mine.mtl\no "),
    ],
)
def test_a_copy_of_an_unsealed_collider_shows_edits_by_its_contents(file, old, new):
    files = shutil.copytree(FILES, Path("files").resolve())
    path = files / "collide" / file
    whole = path.read_text()
    path.write_text(whole.replace(old, new, 1))
    as_with_autocrlf(files / "collide")
    for each in files.rglob("*"):
        os.utime(each, (1e9, 1e9))
    message = write_output("collide", files, status=2)
    assert f"{file} was edited" in message and message.count("was edited") == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_an_edited_file_stays_unless_forced(name, dunnage_says):
    line, files = first_run(name, dunnage_says), COMMANDS[name][1]
    dunnage_says(line)
    for file in files.split():
        edit(f"out/{file}")
    before = snapshot(Path("out"))
    message = dunnage_says(line, 2)
    assert all(f"out/{file} was edited" in message for file in files.split()) and "--force" in message
    assert snapshot(Path("out")) == before
    dunnage_says(f"{line} --force")
    assert not any(Path("out", file).read_bytes().endswith(b" ") for file in files.split())
    dunnage_says(line)


def test_a_batch_refuses_an_edited_job_before_it_runs(dunnage_says):
    dunnage_says("batch pick.json -o out")
    edit("out/pick/trace.csv")
    dunnage_says("batch pick.json -o out")
    write_scene(Path(), duration=1e6, step=1, substep=1e-4, cartons=[{}]).replace("pick.json")
    assert "pick/trace.csv was edited" in dunnage_says("batch pick.json -o out --time-limit 20", 2)
    shutil.copy(ROOT / "tests/data/jobs/pick.json", "pick.json")
    dunnage_says("batch pick.json -o out --force")
    assert not Path("out/pick/trace.csv").read_bytes().endswith(b" ")


def test_the_demo_keeps_an_edited_mesh():
    Path("out/meshes").mkdir()
    shutil.copy("peg.obj", "out/meshes/mug.obj")
    assert "meshes/mug.obj is in the way" in refusal("demo", "-o", "out")


def test_the_refusal_comes_before_the_work():
    stages = []
    dunnage.collide("peg.obj", "out")
    edit("out/hulls/hull_000.obj")
    with pytest.raises(dunnage.InputError, match=r"hull_000\.obj was edited.*force=True"):
        dunnage.collide("corner.obj", "out", progress=lambda stage, part: stages.append(part))
    assert max(stages, default=0) < 0.1
    assert dunnage.collide("corner.obj", "out", force=True).passed
    assert "is a result of dunnage collide" in refusal(*RUN.split(), "--set", "duration=9000")


def test_an_edit_made_during_the_work_stays():
    def meddle(*_):
        if Path("out/.dunnage-partial/new/trace.csv").exists():
            Path("out/summary.json").write_text("mine")
        time.sleep(0.01)

    with pytest.raises(dunnage.InputError, match=r"summary\.json"):
        dunnage.run("pick.json", "out", {"duration": 30}, progress=meddle)
    assert snapshot(Path("out")) == {"summary.json": b"mine"}


def test_force_takes_only_the_names_that_it_needs_from_another_command():
    run("collide", "peg.obj", "-o", "out")
    run(*RUN.split(), "--force")
    assert Path("out/hulls.obj").exists()
    assert "report.html is a result of dunnage run" in refusal("collide", "peg.obj", "-o", "out")
    assert "would replace the input" in refusal("collide", "out/visual.obj", "-o", "out", "--force")


def test_the_folders_own_task_can_be_edited_and_passed_back():
    dunnage.collide(CHANNEL, "out")
    for hulls in (1, 2):
        text = json.dumps({**json.loads(Path("out/task.json").read_text()), "max_hulls": hulls})
        Path("out/task.json").write_text(text)
        result = dunnage.collide(CHANNEL, "out", task="out/task.json")
        assert len(result.hulls) == result.task["max_hulls"] == hulls
        assert Path("out/task.json").read_text() == text
    for more in ([], ["--task", "out/task.json", "--mass", 2]):
        assert "task.json was edited" in refusal("collide", CHANNEL, "-o", "out", *more)


def test_a_plan_in_the_folder_serves_collide(dunnage_says):
    for _ in range(2):
        dunnage_says(COMMANDS["plan"][0])
        dunnage_says("collide peg.obj -o out --task out/task.json")


def test_a_trajectory_goes_with_its_run_unless_it_is_played_or_was_edited():
    run(*RUN.split(), "--trajectory", 50)
    run(*RUN.split(), "--set", 'tool.trajectory={"file":"out/trajectory.csv","start":0}', "--no-margin")
    kept = Path("out/trajectory.csv").read_bytes()
    edit("out/trajectory.csv")
    assert "trajectory.csv was edited" in refusal(*RUN.split())
    Path("out/trajectory.csv").write_bytes(kept)
    run(*RUN.split())
    assert not Path("out/trajectory.csv").exists()


def test_a_folder_with_no_record_is_known_by_its_marks_and_ages():
    files = shutil.copytree(FILES, Path("files").resolve())
    for path in files.rglob("*"):
        os.utime(path, (1e9, 1e9))
    assert "report.html is in the way" in refusal("run", "pick.json", "-o", files / "collide")
    for file in (
        "collide/model.xml",
        "collide/hulls/hull_001.obj",
        "run/trajectory.csv",
        "calibrate/scene.json",
        "convert/model.urdf",
    ):
        edit(files / file)
        assert file in write_output(file.split("/")[0], files, status=2)
    os.utime(files / "run/trajectory.csv", (1e9, 1e9))
    run("run", "pick.json", "-o", files / "run")
    assert set(os.listdir(files / "run")) == {RECORD, "trace.csv", "summary.json", "report.html"}


@pytest.mark.parametrize("text", ["", "[]", '{"files": 3}', '{"files": {"model.xml": 1}}<<<<'])
def test_a_damaged_record_leaves_the_seals_to_tell(text):
    run("collide", "peg.obj", "-o", "out")
    Path("out", RECORD).write_text(text)
    whole = Path("out/task.json").read_bytes()
    edit("out/task.json")
    assert "task.json was edited" in refusal("collide", "peg.obj", "-o", "out")
    Path("out/task.json").write_bytes(whole)
    run("collide", "peg.obj", "-o", "out")


def test_a_record_cannot_name_a_file_outside_its_folder():
    Path("out/link").symlink_to("..")
    names = ["../peg.obj", "link/peg.obj", str(Path("peg.obj").resolve())]
    Path("out", RECORD).write_text(json.dumps({"files": dict.fromkeys(names, "collide edited")}))
    run("collide", AWKWARD / "convex_box.obj", "-o", "out", "--force")
    assert Path("peg.obj").exists()


def test_a_set_may_have_any_names_at_any_depth():
    folder = Folder(Path("out"), "test")
    for files in ({"a+b/c/d/.e": b"\0one", "f": b""}, {"a+b/c/g": b"two", os.fsdecode(b"caf\xe9"): b"x"}):
        folder.write(files)
        found = {name: data for name, data in snapshot(Path("out")).items() if data is not None}
        assert found.pop(RECORD) and found == files
    assert not Path("out/a+b/c/d").exists()
    with pytest.raises(dunnage.InputError, match="plainer name"):
        folder.write({"../outside": b""})


def scene_with_files():
    dunnage.collide(tuple(box([0, 0, 0], [0.1, 0.1, 0.1])), "parts/cube", mass=0.7)
    Path("parts/sheet.obj").write_text("v 0 0 0\nv 0.1 0 0\nv 0 0.1 0\nf 1 2 3\n")
    Path("parts/move.csv").write_text("time [s],x [m],y [m],z [m],valve\n0,2,0,1,0\n1,2,0,1.1,1\n")
    cube = {"name": "cube", "shape": {"hulls": "parts/cube"}, "motion": "dynamic", "position": [1, 0, 0.01]}
    return {
        "bodies": [{"shape": "plane"}, cube],
        "films": [{"mesh": "parts/sheet.obj", "position": [0, 0, 0.1]}],
        "grippers": [{"position": [2, 0, 1], "trajectory": "parts/move.csv"}],
    }


def simulation(scene):
    model = mujoco.MjModel.from_xml_string("<mujoco/>")
    return Simulation(model, mujoco.MjData(model), scene)


@pytest.mark.parametrize("make", [dunnage.World, lambda scene: dunnage.Batch(scene, 2), simulation])
@pytest.mark.parametrize("is_gone", [False, True])
def test_a_copy_reads_no_file(make, is_gone):
    original = make(scene_with_files())
    original.step(10)
    dunnage.collide(tuple(box([0, 0, 0], [0.1, 0.1, 0.04])), "parts/cube")
    Path("parts/sheet.obj").write_text("v 0 0 0\nv 0.2 0 0\nv 0 0.1 0\nf 1 2 3\n")
    Path("parts/move.csv").write_text("time [s],x [m],y [m],z [m]\n0,2,0,1\n1,2,0.1,1\n")
    if is_gone:
        shutil.rmtree("parts")
    copies = [copy.copy(original), copy.deepcopy(pickle.loads(pickle.dumps(original)))]
    script = (
        "import pickle, sys; own = pickle.load(sys.stdin.buffer); own.step(40);"
        "pickle.dump(own.save(), sys.stdout.buffer)"
    )
    options = {"cwd": "/", "env": {**os.environ, "PYTHONPATH": str(ROOT / "python")}}
    there = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(original), **options)
    for own in (original, *copies):
        own.step(40)
        assert own.save() == original.save() == pickle.loads(there)
    if make is simulation:
        copies[0].restart()
        assert copies[0].world.object("cube").mass == pytest.approx(0.7)


def test_damaged_inputs_of_a_pickle_are_refused():
    make, (path, text, saved) = dunnage.World(scene_with_files())._scene.__reduce__()
    for damaged in (b"", saved[:-1], saved[:200] + bytes([saved[200] ^ 1]) + saved[201:]):
        with pytest.raises(dunnage.InputError, match="damaged"):
            make(path, text, damaged)


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(
    "keys",
    [
        {"cartons": SLOW_CARTONS},
        {
            "duration": 100,
            "step": 1,
            "substep": 1e-5,
            "cartons": [{"position": [i, 0, 0]} for i in range(20)],
        },
    ],
    ids=["while the world is built", "in one long step"],
)
def test_ctrl_c_stops_a_command_within_a_second_of_cpu(keys):
    run(*RUN.split())
    before = snapshot(Path("out"))
    words = [DUNNAGE, "run", write_scene(Path(), **keys), "-o", "out", "--threads", "1"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        while cpu_seconds(process) < 0.7:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        signalled = cpu_seconds(process)
        assert "interrupted" in process.stderr.read()
        assert cpu_seconds(process) - signalled < 1
        assert process.wait(PATIENCE) == 130
    assert before.items() <= snapshot(Path("out")).items()
    run(*RUN.split())
    assert snapshot(Path("out")).keys() == before.keys()
