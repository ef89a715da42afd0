"""The README and docs/ agree with the product. docs/contributing.md has the rules for examples."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import NamedTuple

import dunnage
import pytest
from command import DUNNAGE, PATIENCE, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The examples of the released manual, without its prose. They must keep working.
RELEASED = sorted(ROOT.glob("tests/data/released/manual/*.md"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FLAG = r"(?<![\w-])--[a-z][a-z-]*"

# An example that matches one of these is not run. Python is still compiled, and a command's flags looked up.
NOT_RUN = {
    r"^make\b": "It installs packages, and builds in the checkout that is being tested.",
    r"^pip install ": "It installs packages. test_install.py does that in a clean folder.",
    r"^(sudo|brew) ": "It installs system packages.",
    r"^include\(FetchContent": "test_install.py builds such a project.",
    r" --endpoint ": "It needs a server with a vision model. test_vision.py scripts one.",
    r" --ray ": "It needs a cluster. test_batch_ray.py starts one.",
    r" gripper-pressure\.csv ": "The log is not ours to include.",
    r"^# Needs a GPU": "The machine may have none. test_gpu_frameworks.py runs them where it has.",
    r"^# Needs (OpenGL|a display)": "The machine may have neither.",
}

SHELL_PRELUDE = f"""
python() {{ {shlex.quote(sys.executable)} "$@"; }}
dunnage() {{ python -m dunnage "$@"; }}
cc() {{ command cc -Wall -Wextra -Werror "$@"; }}
"""


class Example(NamedTuple):
    """A fenced block, or one command of an sh block."""

    language: str
    text: str
    before: str  # the prose since the block before

    @property
    def is_run(self):
        return not any(re.search(pattern, self.text) for pattern in NOT_RUN)


def shell_commands(block):
    command = ""
    for line in block.splitlines(keepends=True):
        command += line
        try:
            is_whole = shlex.split(command, comments=True) and not line.endswith("\\\n")
        except ValueError:  # within quotes
            continue
        if is_whole:
            yield command
            command = ""
    assert not command.strip()


def examples(page):
    *parts, _ = BLOCK.split(page.read_text())
    blocks = list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))
    assert 2 * len(blocks) == page.read_text().count("```"), f"{page.name} has a fence that is not understood"
    return [
        Example(language, text, before if number == 0 else "")
        for before, language, block in blocks
        for number, text in enumerate(shell_commands(block) if language == "sh" else [block])
    ]


def shell(command, status=0):
    result = subprocess.run(
        ["bash", "-c", SHELL_PRELUDE + command],
        env={**os.environ, "PYTHONPATH": str(ROOT / "python")},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=PATIENCE,
        check=False,
    )
    assert result.returncode == status, command + result.stdout
    return result.stdout


@cache
def flags_of(command):
    """Return the flags that --help lists, and not those that its sentences mention."""
    lists = re.findall(r"^  (-.*?)(?:  |$)", shell(f"dunnage {command} --help"), re.MULTILINE)
    return {re.findall(FLAG, line)[0] for line in lists}


def commands():
    return re.findall(r"^  ([a-z]+) ", shell("dunnage --help"), re.MULTILINE)


def assert_printed(lines, output):
    remaining = iter(output.splitlines())
    for line in lines:
        assert any(printed.startswith(line) for printed in remaining), f"{line}\nis not in\n{output}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES + RELEASED if examples(page)],
    ids=lambda page: f"{page.parent.name}-{page.stem}",
)
def test_the_examples_run_as_typed(page, tmp_path, monkeypatch, capsys):
    for folder in ("examples", "include", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    (tmp_path / "build").symlink_to(DUNNAGE.parent)
    monkeypatch.chdir(tmp_path)
    names, output, unused_files = {}, "", set()
    for example in examples(page):
        language, text, before = example
        output = "" if before.strip() else output
        if not example.is_run:
            if language == "python":
                compile(text, page.name, "exec")
            elif command := re.match(r"dunnage (\w+)", text):
                assert set(re.findall(FLAG, text)) <= flags_of(command[1])
            continue
        unused_files -= set(re.findall(r"[\w.]+", text))
        if language == "sh":
            status = re.search(r"# status (\d)", text)
            output += shell(text, int(status[1]) if status else 0)
        elif language == "python":
            exec(compile(text, page.name, "exec"), names)
            assert_printed(re.findall(r"print\(.*\)  # (.*)", text), capsys.readouterr().out)
        elif language == "text":
            if not before.strip():
                assert_printed(text.splitlines(), output)
        else:
            files = re.findall(rf"`(\w+\.{language})`", before.strip().split("\n\n")[-1])
            assert files, f"the sentence before it must name a .{language} file:\n{text}"
            Path(files[-1]).write_text(text)
            unused_files.add(files[-1])
    assert not unused_files


def test_each_reason_not_to_run_still_applies():
    texts = [example.text for page in PAGES + RELEASED for example in examples(page)]
    assert [pattern for pattern in NOT_RUN if not any(re.search(pattern, text) for text in texts)] == []


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """Return the anchor of each heading, as GitHub makes it."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_and_anchor_resolves():
    broken = []
    for page in PAGES:
        assert len(anchors(page)) == len(set(anchors(page))), f"{page.name} repeats a heading"
        for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


def test_the_readme_lists_every_page_and_the_source_names_no_other():
    pages = {f"docs/{page.name}" for page in PAGES[1:]}
    assert pages == set(re.findall(r"^\| \[.*?\]\((docs/\w[\w-]*\.md)\)", prose(PAGES[0]), re.MULTILINE))
    for pattern in ("include/*/*.h", "src/**/*.[ch]", "python/**/*.py", "bench/*.py"):
        for source in ROOT.glob(pattern):
            assert set(re.findall(r"docs/[\w-]+\.md", source.read_text())) <= pages, source


def test_the_command_reference_is_what_the_help_gives():
    text = runpy.run_path(ROOT / "scripts/command_reference.py")["page"]()
    assert text == (ROOT / "docs/commands.md").read_text(), 'docs/commands.md is stale; run "make docs"'
    _, *parts = re.split(r"^## (.*)\n", text, flags=re.MULTILINE)
    listed = {
        name: set(re.findall(FLAG, " ".join(re.findall(r"^\|(?:\\\||[^|])*", section, re.MULTILINE))))
        for name, section in zip(parts[::2], parts[1::2], strict=True)
    }
    common = listed.pop("Every command")
    assert {name: flags | common for name, flags in listed.items()} == {
        name: flags_of(name) for name in commands()
    }


def test_every_flag_in_the_prose_exists():
    of_other_programs = {"--install", "--prefix", "--cflags", "--libs", "--sdist", "--resources"}
    of_scripts = {"--fast", "--view", "--unreleased"}
    known = {"--version"}.union(of_other_programs, of_scripts, *map(flags_of, commands()))
    assert {flag for page in PAGES for flag in re.findall(FLAG, prose(page))} <= known


def test_the_scene_reference_has_all_that_the_reader_takes():
    """test_scene_page.c generates the rows of the tables that it names. The rest are by hand."""
    reader = "".join(path.read_text() for path in ROOT.glob("src/formats/scene/*.c"))
    generator = (ROOT / "tests/c/test_scene_page.c").read_text()
    by_hand = {"dn_keyframe_table", "dn_chirp_mix_table"}
    tables = set(re.findall(r"(dn_\w+_table)\(", reader)) - {"dn_scene_read_table"}
    assert {table for table in tables if table not in generator} == by_hand
    keys = set(re.findall(r'"(\w+)"', " ".join(re.findall(r"DN_EXTRA_KEYS\((.*?)\)", reader, re.DOTALL))))
    assert "pump_curve" in keys
    assert keys <= set(re.findall(r'[`"](\w+)[`"]', prose(ROOT / "docs/scenes.md")))


def test_every_flag_of_health_has_its_row():
    rows = re.findall(r"^\| `([A-Z_]+)` \| [A-Z]+ \|", prose(ROOT / "docs/limits.md"), re.MULTILINE)
    assert sorted(rows) == sorted(flag.name for flag in dunnage.HealthFlag)


def test_the_page_of_benchmarks_names_each_one_and_no_other():
    known = set(re.findall(r'^    "([\w-]+)": .*measure', (ROOT / "bench/run.py").read_text(), re.MULTILINE))
    assert known == set(re.findall(r'ARGS="?(?:MESHES )?([\w-]+)', prose(ROOT / "docs/benchmarks.md")))
