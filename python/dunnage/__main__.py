"""The dunnage command: runs the commands that are written in Python, and becomes the C one for the rest."""

import os
import shutil
import signal
import sys
from importlib import import_module

from ._places import FOLDERS

PYTHON_COMMANDS = {"batch": "dunnage.batch", "convert": "dunnage.convert", "plan": "dunnage.vision"}
BAD_USAGE = 2


def become_c_command(words: list[str]) -> int:
    program = next((folder / "dunnage" for folder in FOLDERS if (folder / "dunnage").is_file()), None)
    if program is None:
        print(f"dunnage: the C command is not in {FOLDERS[0]}; reinstall, or run make", file=sys.stderr)
        return BAD_USAGE
    # Python ignores these, and exec would pass that on.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # The command prints its name in lines for the user to copy.
    name = "dunnage" if shutil.which("dunnage") else str(program)
    try:
        os.execv(program, [name, *words])
    except OSError as error:
        print(f"dunnage: cannot run {program}: {error.strerror}; reinstall the package", file=sys.stderr)
        return BAD_USAGE


def main() -> int:
    words = sys.argv[1:]
    if len(words) > 1 and words[0] in ("help", "--help", "-h") and words[1] in PYTHON_COMMANDS:
        words = [words[1], "--help"]
    if not words or words[0] not in PYTHON_COMMANDS:
        return become_c_command(words)
    try:
        return int(import_module(PYTHON_COMMANDS[words[0]]).main(words[1:]))
    except KeyboardInterrupt:
        print("dunnage: interrupted", file=sys.stderr)
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
