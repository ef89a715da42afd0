"""Write the options in docs/commands.md from the --help of each command. test_manual.py checks them."""

import os
import re
import subprocess
import sys
import textwrap
from itertools import groupby
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs/commands.md"
MARKER = "<!-- make docs writes the rest from each command's --help. -->\n"

# A flag and its value, which argparse repeats after a short flag before Python 3.13.
OPTION = re.compile(r"  (?:(-\w)(?: [A-Z]+)?, )?(--[a-z-]+(?: (?:[A-Z{]\S*|\S+\|\S+))?)(?: +(.*))?")


def help_of(*command):
    # argparse wraps at COLUMNS.
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "python"), "COLUMNS": "1000", "NO_COLOR": "1"}
    words = [sys.executable, "-m", "dunnage", *command, "--help"]
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True).stdout


def escaped(text):
    return re.sub(r"[|<*]", r"\\\g<0>", text)


def parsed(command):
    """Return a command's usage, its sentences, and what each of its options means."""
    usage, *lines = help_of(command).splitlines()
    sentences, options, heading = [], [], ""
    for line in lines:
        if option := OPTION.fullmatch(line):
            short, flag, meaning = option.groups()
            options.append([f"`{short}`, `{flag}`" if short else f"`{flag}`", meaning or "", heading])
        elif line.startswith("   ") and options:
            options[-1][1] += " " + line.strip()
        elif line.endswith(":"):
            heading = line[:-1]
        elif line and not line.startswith(" "):
            sentences.append(line)
    # An option with no text of its own is described by the heading of its group.
    rows = [(name, meaning.strip() or heading.capitalize()) for name, meaning, heading in options]
    return re.sub(r" \[(-h|--[^]]*)\]", "", usage.removeprefix("usage: ")), sentences, rows


def table(rows):
    lines = ["| Option | Meaning |", "|---|---|"]
    for meaning, group in groupby(rows, key=lambda row: row[1]):
        names = ", ".join(name for name, _ in group).replace("|", r"\|")
        lines.append(f"| {names} | {escaped(meaning)} |")
    return "\n".join(lines)


def page():
    commands = {name: parsed(name) for name in re.findall(r"^  ([a-z]+) ", help_of(), re.MULTILINE)}
    common = [row for row in commands["collide"][2] if row in commands["demo"][2]]
    parts = ["## Every command", table(common)]
    for name, (usage, sentences, rows) in commands.items():
        own = [row for row in rows if row not in common and "--help" not in row[0]]
        parts += [f"## {name}", f"`{usage}`", textwrap.fill(escaped(" ".join(sentences)), 120), table(own)]
    written, _ = PAGE.read_text().split(MARKER)
    return written + MARKER + "\n" + "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page())
