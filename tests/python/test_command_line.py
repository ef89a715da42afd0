"""Usage, messages, the demo, and behaviour on a terminal."""

import json
import os
import pty
import re
import select
import signal
import subprocess
from pathlib import Path

import pytest
from command import CHANNEL, DUNNAGE, PATIENCE, ROOT, collide, refusal, run, snapshot, write_task
from shapes import bowl, write_obj


def test_version_and_help() -> None:
    assert re.fullmatch(r"dunnage \d+\.\d+\.\d+\n", run("--version").stdout)
    assert all(name in run("--help").stdout for name in ("collide", "check", "demo"))
    assert "usage" in refusal()


def test_an_excess_that_the_task_allows_does_not_read_as_a_failure(tmp_path: Path) -> None:
    output = collide(
        CHANNEL,
        tmp_path / "out",
        "--task",
        write_task(
            tmp_path,
            tolerance="0.1mm",
            interactions=[
                {
                    "kind": "region",
                    "region": {"sphere": {"centre": [0, 0, 0], "diameter": 1}},
                    "tolerance": "50%",
                }
            ],
        ),
    )
    assert output.report["excess"] > output.report["tolerance"]
    assert "(tolerance 0.100 mm, and more where the task allows it)" in output.stdout
    assert "allows" not in collide(CHANNEL, tmp_path / "plain").stdout


def test_every_key_is_documented(tmp_path: Path) -> None:
    output = collide(CHANNEL, tmp_path)
    keys = {*output.task, *output.report, *output.report["mesh"], *output.report["hull_list"][0]}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs" / "files.md").read_text()))


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("colide", 'did you mean "collide"'),
        ("collide a.obj", "-o DIR"),
        ("collide -o out", "usage: dunnage collide MESH"),
        ("collide a.obj -o", "--output needs a value"),
        ("collide a.obj -o --quiet", "--output needs a value"),
        ("collide a.obj -o out", "a.obj"),
        ("collide a.obj -o out --task gone.json", "gone.json"),
        ("collide a.obj -o out --tolerence 1mm", 'did you mean "--tolerance"'),
        ("collide a.obj -o out --max_hulls=3", 'did you mean "--max-hulls"'),
        ("collide a.obj -o out --tol 1mm", 'did you mean "--tolerance"'),
        ("collide a.obj -o out --tolerance 2 mm", "write 2mm"),
        ("collide a.obj -o out --tolerance 0", "above zero"),
        ("collide a.obj -o out --tolerance nan", "a length"),
        ("collide a.obj -o out --tolerance 1e999", "a length"),
        ("collide a.obj -o out --inward -1mm", "zero or more"),
        ("collide a.obj -o out --max-hulls 0", "from 1"),
        ("collide a.obj -o out --threads -1", "--threads"),
        ("collide a.obj -o out --mass 300g", "kg"),
        ("collide a.obj -o out --mass 1 --density 2", "keep one"),
        ("collide a.obj -o out --up w", "y, z"),
        ("check a.obj", "MESH HULLS"),
        ("check a.obj b.obj c.obj", "c.obj"),
        ("demo --tolerance 1mm", "demo has no option --tolerance"),
    ],
)
def test_bad_usage_names_the_remedy(words: str, part: str, tmp_path: Path) -> None:
    assert part in refusal(*words.split(), cwd=tmp_path)
    assert not any(tmp_path.iterdir())


def test_the_summary_states_errors_mass_and_frame(tmp_path: Path) -> None:
    output = collide(CHANNEL, tmp_path)
    for part in (
        "3 hulls",
        "tolerance 2.000 mm",
        "inward 0.500 mm",
        "65 g at 1000 kg/m3",
        "read in m",
        "z up",
    ):
        assert part in output.stdout
    assert output.stderr == ""


def test_json_is_the_report_and_quiet_is_silent(tmp_path: Path) -> None:
    output = collide(CHANNEL, tmp_path, "--json", "--tolerance", 2)
    assert json.loads(output.stdout) == output.report
    assert "bare number is in metres" in output.stderr
    quiet = collide(CHANNEL, tmp_path, "--quiet", "--tolerance", 2)
    assert quiet.stdout == quiet.stderr == ""


def read_terminal(descriptor: int, until: bytes | None = None) -> bytes:
    text = b""
    while (until is None or until not in text) and select.select([descriptor], [], [], PATIENCE)[0]:
        try:
            block = os.read(descriptor, 4096)
        except OSError:  # how Linux says that the other end has closed
            break
        if not block:
            break
        text += block
    return text


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_progress_on_a_terminal_and_a_clean_stop(stop: signal.Signals, tmp_path: Path) -> None:
    before = snapshot(collide(CHANNEL, tmp_path / "out").folder)
    mesh = write_obj(tmp_path / "bowl.obj", bowl(96, 24))
    ours, theirs = pty.openpty()
    words = [DUNNAGE, "collide", mesh, "-o", tmp_path / "out", "--tolerance", "0.1mm", "--effort", "100"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    ) as process:
        os.close(theirs)
        try:
            assert re.search(rb"\r *\d+% bowl: ", read_terminal(ours, until=b"\033[K"))
            process.send_signal(stop)
            assert b"\r\033[Kdunnage: interrupted" in read_terminal(ours)
            assert process.communicate(timeout=PATIENCE)[0] == b""
        finally:
            process.kill()
            os.close(ours)
    assert process.returncode == 128 + stop
    assert snapshot(tmp_path / "out") == before
