"""`dunnage plan`."""

import json
import os
import sys
import warnings
from pathlib import Path
from typing import Any

import dunnage
from dunnage._command_line import Parser, exit_status, printable, tell
from dunnage._folder import Folder, is_unedited

from ._planner import DEFAULT_TIMEOUT, FallbackWarning, Plan, plan

LARGEST_PLAN = 1 << 20  # bytes
PLAN_KEYS = {"version", "generator", "units", "up", "interactions", "notes"}


def _parse(arguments: list[str]) -> dict[str, Any]:
    parser = Parser(
        "plan",
        description="Write a task.json for `dunnage collide --task`, planned by a vision model or offline.",
        epilog="Without --endpoint nothing is sent anywhere. With it, the server gets the prompt, "
        "the images, six views of the mesh and the list of its parts.",
    )
    add = parser.add_argument
    add("mesh", metavar="MESH")
    add("-o", "--output", metavar="FILE", type=Path, help="where the task goes (default: standard output)")
    add("--prompt", metavar="TEXT", default="", help="what the robot does with the object")
    add(
        "--image",
        dest="images",
        metavar="FILE",
        action="append",
        default=[],
        help="a PNG or JPEG; may be repeated",
    )
    add("--endpoint", metavar="URL", help="an OpenAI-compatible server, such as http://localhost:8000/v1")
    add("--model", metavar="NAME", help="the model at that endpoint")
    add("--key-variable", metavar="NAME", help="the environment variable with its key (default: send none)")
    add(
        "--timeout",
        metavar="S",
        type=float,
        default=DEFAULT_TIMEOUT,
        help="for each request (default: %(default)g)",
    )
    add("--no-fallback", dest="fallback", action="store_false", help="fail rather than plan offline")
    add("--units", choices=("m", "cm", "mm", "in"), help="the unit of the mesh file")
    add("--up", choices=("x", "y", "z"), help="the file's axis to turn to z")
    add("--threads", metavar="N", type=int, default=0, help="default: one a processor")
    add("--force", action="store_true", help="replace a FILE that was edited, or that plan did not write")
    add("--json", action="store_true", help="print the task on standard output, and nothing else")
    add("--quiet", action="store_true", help="print only errors, and why the model's plan is not used")
    options, others = parser.parse_known_args(arguments)
    if others:  # not quoted whole, since a key may be among them
        flags = [word.partition("=")[0] for word in others if word.startswith("--")]
        parser.error(f"unknown option {flags[0]}" if flags else "too many arguments")
    return vars(options)


def _key_in(variable: str | None) -> str | None:
    if variable is not None and not os.environ.get(variable):
        raise dunnage.InputError("--key-variable names no variable that is set; give its name, not the key")
    return os.environ[variable] if variable else None


def _is_unrecorded_task(path: Path) -> bool:
    """Whether it is laid out just as a plan is written, and its checksum holds."""
    try:
        text = path.read_text() if path.is_file() and path.stat().st_size < LARGEST_PLAN else ""
        task = json.loads(text)
        is_plan = is_unedited(task) and task.keys() <= PLAN_KEYS
        return bool(is_plan and text == _as_text(task))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False


def _as_text(task: Any) -> str:
    return json.dumps(task, indent=2) + "\n"


def _folder_of(path: Path, force: bool, inputs: list[str]) -> Folder:
    if not path.parent.is_dir():
        raise dunnage.FileError(f"{path}: its folder does not exist; create it")
    unedited = [path.name] if _is_unrecorded_task(path) else []
    return Folder(path.parent, "plan", force, [*map(Path, inputs)], unedited, keeps_earlier=True)


def _summary(task: Plan, output: Path) -> str:
    lines = [f"{output}: planned {'by the model' if task.source == 'model' else 'offline'}"]
    lines += [f"  {item['kind']:8} {item.get('why', '')}" for item in task["interactions"]]
    return "\n".join(map(printable, lines))


def _run(arguments: list[str]) -> int:
    options = _parse(arguments)
    output, as_json, quiet, variable = map(options.pop, ("output", "json", "quiet", "key_variable"))
    force, inputs = options.pop("force"), [options["mesh"], *options["images"]]
    if output:
        _folder_of(output, force, inputs).check([output.name])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", FallbackWarning)
        warnings.simplefilter("ignore", dunnage.InputWarning)
        task = plan(**options, api_key=_key_in(variable))
    if task.problem:
        tell(f"warning: the offline plan is used, because {task.problem}")
    for warning in [] if quiet else task.warnings:
        tell(f"warning: {warning}")
    text = _as_text(task)
    if output:
        _folder_of(output, force, inputs).write({output.name: text.encode()})
    if as_json or not output:
        sys.stdout.write(text)
    elif not quiet:
        print(_summary(task, output))
    return 0


def main(arguments: list[str]) -> int:
    return exit_status(_run, arguments)
