"""The dunnage command: runs the commands that are written in Python, and becomes the C one for the rest."""

import os
import shutil
import signal
import sys
from importlib import import_module

from ._command_line import exit_status, tell
from ._errors import InternalError
from ._places import command_path

PYTHON_COMMANDS = {"batch": "dunnage.batch", "convert": "dunnage.convert", "plan": "dunnage.vision"}


def become_c_command(words: list[str]) -> int:
    program = command_path()
    # Python ignores these, and exec would pass that on.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    # The command prints its name in lines for the user to copy.
    name = "dunnage" if shutil.which("dunnage") else program
    try:
        os.execv(program, [name, *words])
    except OSError as error:
        raise InternalError(f"cannot run {program}: {error.strerror}; reinstall the package") from error


def main() -> int:
    words = sys.argv[1:]
    if len(words) > 1 and words[0] in ("help", "--help", "-h") and words[1] in PYTHON_COMMANDS:
        words = [words[1], "--help"]
    if not words or words[0] not in PYTHON_COMMANDS:
        return exit_status(become_c_command, words)
    try:
        return int(import_module("._command", PYTHON_COMMANDS[words[0]]).main(words[1:]))
    except KeyboardInterrupt:
        tell("interrupted")
        return 128 + signal.SIGINT


if __name__ == "__main__":
    sys.exit(main())
