"""`dunnage batch` in local processes."""

import csv
import itertools
import json
import os
import re
import shutil
import signal
import sys
import tempfile
from pathlib import Path

import command
import numpy as np
import pytest
from batches import (
    BOX,
    contents,
    finish,
    processes,
    rows,
    start,
    until,
    write,
    write_assets,
    write_ball,
    write_endless,
    write_scenes,
)
from dunnage import InputError, batch
from dunnage._command_line import flag_of
from dunnage.batch import _command
from dunnage.batch._plan import COMMANDS, OPTIONS

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def main(line):
    return _command.main(line.split())


def column(result, name):
    return [row[name] for row in result.rows]


def test_a_folder_of_assets_gives_one_table_and_a_bad_one_fails_alone(capsys, scratch):
    write_assets(Path("in"))
    assert main("in -o out --effort 0 --json") == 2
    printed = capsys.readouterr()
    assert printed.out == Path("out/results.json").read_text(encoding="utf-8")
    assert printed.err.startswith("dunnage: broken.stl: truncated")
    table = rows(Path("out"))
    assert [(row["input"], row["folder"], row["status"]) for row in table] == [
        ('-café "a"\n.OBJ', '-café "a"\n', "ok"),
        ("=SUM(1,2).obj", "=SUM(1,2)", "ok"),
        ("box.obj", "box.obj", "ok"),
        ("box.stl", "box.stl", "ok"),
        ("broken.stl", None, "error"),
        ("deep/er/channel.obj", "deep/er/channel", "ok"),
        ("deep/nodes.gltf", "deep/nodes", "ok"),
    ]
    assert "truncated" in table[4]["message"] and table[5]["mass"] == 3
    with open("out/results.csv", newline="", encoding="utf-8") as file:
        lines = list(csv.DictReader(file))
    assert [line["input"] for line in lines[:3]] == ['\'-café "a"\n.OBJ', "'=SUM(1,2).obj", "box.obj"]
    assert float(lines[5]["excess"]) == table[5]["excess"]
    assert not list(scratch.iterdir())

    command.run("collide", "deep/nodes.gltf", "-o", "../alone", "--effort", 0, cwd="in")
    assert contents(Path("alone")).items() <= contents(Path("out/deep/nodes")).items()


def test_a_failed_check_is_status_1_and_keeps_its_files(capsys):
    write(Path("in/channel.obj"), command.CHANNEL)
    assert main("in -o out --max-hulls 1 --tolerance 1% --keep-parts=false --quiet") == 1
    printed = capsys.readouterr()
    assert printed.out == "" and "over its tolerance" in printed.err
    assert rows(Path("out"))[0]["status"] == "failed" and Path("out/channel/hulls.obj").exists()


def test_only_what_changed_runs_again():
    write(Path("in/a.obj"), BOX)
    write(Path("in/b.obj"), BOX)
    task = write(Path("shared.json"), {"mass": 5})
    first = batch.run("in", "in/out", task=task)
    again = batch.run("in", "in/out", task=task, threads=1)
    assert (first.reused, again.reused, again.rows) == (0, 2, first.rows)
    write(Path("in/a.task.json"), {"mass": 2})
    changed = batch.run("in", "in/out", task=task)
    assert (changed.reused, column(changed, "mass")) == (1, [2, 5])
    Path("in/out/a/model.urdf").unlink()
    assert batch.run("in", "in/out", task=task).reused == 1 and Path("in/out/a/model.urdf").exists()
    write(Path("in/b.obj"), command.CHANNEL)
    assert batch.run("in", "in/out", task=task).reused == 1
    assert batch.run("in", "elsewhere", mass=7).passed  # and earlier output is no input
    assert column(batch.run("in", "in/out", task=task, mass=7), "mass") == [7, 7]


def test_lists_and_ranges_make_a_grid_that_can_grow():
    write_ball(Path("ball.json"))
    assert main("ball.json -o out --set duration=0.02..0.06:3 --set ball.position=[0,0,1],[0,0,2]") == 0
    table = rows(Path("out"))
    grid = itertools.product([0.02, 0.04, 0.06], ["[0,0,1]", "[0,0,2]"])
    assert [(row["duration"], row["ball.position"]) for row in table] == list(grid)
    for row in table:
        trace = np.genfromtxt(Path("out", row["folder"], "trace.csv"), delimiter=",", skip_header=1)
        fallen = json.loads(row["ball.position"])[2] - trace[-1, 3]
        assert fallen == pytest.approx(9.81 * row["duration"] ** 2 / 2, rel=0.06)
    wider = {"duration": np.array([0.04, -1, 0.08]), "ball.position": [[0, 0, 1]]}
    result = batch.run("ball.json", "out", set=wider)
    assert (result.reused, column(result, "status")) == (1, ["ok", "error", "ok"])


def test_scenes_bring_the_files_that_they_name():
    write_scenes(Path("in").resolve())
    write(Path("in/typo.json"), b'{"bodies": [}')
    result = batch.run("in", "out")
    assert list(zip(column(result, "folder"), column(result, "health"), strict=True)) == [
        ("crate", "OK"),
        ("films/sheet", "OK"),
        ("move", "OK"),
        (None, None),
    ]
    with open("outside/move.csv", "a") as file:
        file.write("\n")
    assert batch.run("in", "out").reused == 2
    meshes = ["../sheet.obj", Path("in/sheet.obj").resolve(), "absent.obj"]
    swept = batch.run("in/films/sheet.json", "swept", set={"film0.mesh": meshes})
    assert column(swept, "status") == ["ok", "ok", "error"]


def test_a_folder_of_hulls_brings_the_report_beside_it():
    command.collide(BOX, Path("crate"), "--mass", "2")
    crate = {"name": "crate", "motion": "dynamic", "shape": {"hulls": "../crate/hulls"}}
    scene = write(Path("in/crate.json"), {"duration": 0.02, "bodies": [crate]})
    (row,) = batch.run(scene, "out").rows
    assert (row["status"], row["message"] or "") == ("ok", "")  # without it, a warning asks for the mass


def test_a_scene_with_a_typing_error_is_not_passed_over_for_its_mesh():
    write(Path("in/box.obj"), BOX)
    write(Path("in/notes.json"), b"{not JSON}")
    assert batch.run("in", "meshes").kind == "meshes"
    write(Path("in/drop.json"), b'{"bodies": [{"shape": {"hulls": "box.obj"}}],}')
    assert "drop.json: line 1" in batch.run("in", "out").rows[0]["message"]


def test_files_that_are_not_ours_are_never_replaced():
    for name in "abc":
        write(Path(f"in/{name}.obj"), BOX)
    mine = {"out/c/report.json": b"mine"}
    write(Path("out/c/report.json"), b"mine")
    assert column(batch.run("in", "out"), "status") == ["ok", "ok", "error"]
    mine |= {"out/a/hulls/notes.txt": b"notes", "out/b/model.xml": b"edited"}
    for name, data in mine.items():
        write(Path(name), data)
    result = batch.run("in", "out", mass=2)
    assert column(result, "mass") == [2, None, None] and "b/model.xml was edited" in result.rows[1]["message"]
    mine["out/results.csv"] = b"saved from a spreadsheet"
    write(Path("out/results.csv"), mine["out/results.csv"])
    with pytest.raises(InputError, match=r"results\.csv was edited"):
        batch.run("in", "out")
    assert {name: Path(name).read_bytes() for name in mine} == mine


def test_a_job_that_hangs_fails_alone_and_is_not_waited_for_twice():
    write_endless(Path("in/endless.json"))
    os.mkfifo("in/pipe.json")
    late = batch.run("in", "out", time_limit=0.1)
    assert "not finished after 0.1 s" in late.rows[0]["message"] and "plain file" in late.rows[1]["message"]
    write_ball(Path("in/quick.json"))
    assert batch.run("in", "out", time_limit=0.1).reused == 1
    assert "0.2 s" in batch.run("in", "out", time_limit=0.2).rows[0]["message"]
    assert "0.05 s" in batch.run("in", "out", time_limit=0.05, retry=True).rows[0]["message"]


@needs_proc
def test_a_job_that_crashes_fails_alone(scratch):
    write_endless(Path("in/endless.json"))
    write_ball(Path("in/quick.json"))
    driver = start("in", "-o", "out", "--threads", 1)
    os.kill(until(lambda: processes(scratch, "endless.json"))[0], signal.SIGKILL)
    assert "endless.json: crashed (Killed)" in finish(driver, 2)[1]
    assert [row["status"] for row in rows(Path("out"))] == ["error", "ok"]


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_a_killed_run_leaves_nothing_behind_and_resumes(number, scratch):
    write_ball(Path("in/a.json"))
    write_endless(Path("in/b.json"))
    write_ball(Path("in/c.json"))
    driver = start("in", "-o", "out", "--threads", 1)
    until(lambda: processes(scratch, "b.json"))
    driver.send_signal(number)
    finish(driver, -number if number == signal.SIGKILL else 128 + number)
    until(lambda: not processes(scratch) and not list(scratch.iterdir()))
    assert sorted(os.listdir("out")) == [
        ".dunnage-batch",
        ".dunnage-files.json",
        "a",
        "results.csv",
        "results.json",
    ]
    assert rows(Path("out"))[1]["status"] == "pending"
    written = Path("out/a/trace.csv").stat().st_mtime_ns
    write_ball(Path("in/b.json"))
    assert batch.run("in", "out").reused == 1 and Path("out/a/trace.csv").stat().st_mtime_ns == written
    batch.run("in", "whole")
    assert contents(Path("out")) == contents(Path("whole"))


def test_two_runs_into_one_folder_take_turns():
    write_ball(Path("ball.json"))
    second = []

    def start_second(*_):
        if not second:
            second.append(start("ball.json", "-o", "out", "--set", "ball.mass=1..4:4"))
            assert "waiting for another batch" in second[0].stderr.readline()

    assert batch.run("ball.json", "out", set={"ball.mass": [1, 2, 3]}, progress=start_second).passed
    assert "4 jobs: 4 ok, 3 from an earlier run" in finish(second[0])[0]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent -o out", "absent: no such file or folder"),
        ("scratch -o out", "scratch has no meshes"),
        ("in", "required: -o"),
        ("in -o in", "is the input too"),
        ("in -o out", "add --only meshes or --only scenes"),
        ("in -o in/box.obj --only meshes", "cannot write it"),
        ("in -o out --tolerance wide", '--tolerance: "wide" will not do'),
        ("in -o out --task absent.json", "--task absent.json: no such file"),
        ("in -o out --mass 1 --frames 30", "--mass is for meshes and --frames for scenes"),
        ("in -o out --time-limit nan", "--time-limit: nan will not do"),
        ("in -o out --set duration", "is not PATH=VALUES"),
        ("in -o out --set duration=1,,2", "a value is empty"),
        ("in -o out --set duration=1..3", "as in 1..3:5"),
        ("in -o out --set a.size=1mm..3cm:3", "the same unit"),
        ("in -o out --set step=1 --set step=2", "given twice"),
        ("in -o out --set a=1..2:1000 --set b=1..2:1000", "1000000 jobs, and the most is 100000"),
    ],
)
def test_bad_usage_is_refused_before_anything_is_written(line, message, capsys):
    write(Path("in/box.obj"), BOX)
    write_ball(Path("in/ball.json"))
    assert main(line) == 2
    printed = capsys.readouterr()
    assert message in printed.err and printed.out == "" and not Path("out").exists()


@pytest.mark.parametrize("kind", OPTIONS)
def test_every_option_of_the_command_passes_through(kind, capsys):
    listed = set(re.findall(r"^  (--[\w-]+)", command.run(COMMANDS[kind], "--help").stdout, re.MULTILINE))
    assert listed - {"--threads", "--force", "--json", "--quiet", "--set", "--worlds"} == set(
        map(flag_of, OPTIONS[kind])
    )
    assert main("--help") == 0
    assert listed - {"--worlds"} <= set(capsys.readouterr().out.split())


def test_a_task_finds_its_partner_mesh_and_follows_its_changes(tmp_path):
    jobs, source = command.ROOT / "tests/data/jobs", tmp_path / "in"
    source.mkdir()
    shutil.copy(jobs / "corner.obj", source)
    peg = Path(shutil.copy(jobs / "peg.obj", tmp_path))
    insert = {
        "kind": "insert",
        "shape": {"mesh": "../peg.obj"},
        "from": [0.15, 0.15, 0.2],
        "to": [0.15, 0.15, 0],
    }
    (source / "corner.task.json").write_text(json.dumps({"interactions": [insert]}))
    for reused, comment in ((0, ""), (1, ""), (0, "# edited\n")):
        peg.write_text(peg.read_text() + comment)
        result = batch.run(source, tmp_path / "out")
        assert (result.rows[0]["status"], result.reused) == ("ok", reused)
    task = json.loads((tmp_path / "out/corner/task.json").read_text())
    assert Path(task["interactions"][0]["shape"]["mesh"]["file"]).samefile(peg)
