"""`dunnage convert`."""

import argparse
import json
import warnings
from typing import Any

import dunnage
from dunnage._command_line import Parser, add_passed_option, exit_status, placeholders, printable, tell
from dunnage._options import CollideOptions

from ._conversion import REFUSED_OPTIONS, convert


def _assignment(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise argparse.ArgumentTypeError(f'"{text}" needs a name, "=" and a path')
    return name, value


def _parser() -> Parser:
    parser = Parser(
        "convert",
        description="Copy an MJCF or URDF model, with verified convex colliders for its meshes.",
        epilog="A PATTERN, such as 'finger*', matches the name of a body, link, geom, mesh or mesh file. "
        "A length L is 2mm, 0.002 (metres), or 1.5% of the longest side of each mesh, once scaled.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("model", metavar="MODEL")
    add("-o", "--output", metavar="DIR", required=True, help="where the copy goes")
    add("--only", metavar="PATTERN", action="append", help="convert only these; may be repeated")
    add("--skip", metavar="PATTERN", action="append", help="leave these as they are; may be repeated")
    pairs: dict[str, Any] = {"action": "append", "type": _assignment}
    add("--task-for", metavar="PATTERN=FILE", **pairs, help="a task.json for these, in place of --task")
    add(
        "--force",
        action="store_true",
        help="replace files that were edited, or that this command did not write",
    )
    add("--json", action="store_true", help="print conversion.json, and nothing else")
    add("--quiet", action="store_true", help="print only errors and failed checks")

    add = parser.add_argument_group("for URDF").add_argument
    add("--package", dest="packages", metavar="NAME=DIR", **pairs, help="where package://NAME is")
    add("--up", choices=("x", "y", "z", "auto"), help="the meshes' axis to turn to z; auto: each file's own")
    add("--density", metavar="D", type=float, help="in kg/m3: gives an <inertial> to links that have none")

    add = parser.add_argument_group("for each mesh, as in `dunnage collide --help`").add_argument
    for option, value in placeholders(CollideOptions).items():
        if option not in ("up", "density", *REFUSED_OPTIONS):
            add_passed_option(add, option, value)
    add("--task", metavar="FILE")
    add("--prompt", metavar="TEXT")
    add("--image", dest="images", metavar="FILE", action="append")
    add("--threads", metavar="N", type=int)
    return parser


def _errors(mesh: dict[str, Any]) -> str:
    return ", ".join(
        f"{error} {1000 * mesh[error]:.3f} mm"
        + (f" ({bound} {1000 * mesh[bound]:.3f} mm)" if mesh[bound] is not None else "")
        for error, bound in (("excess", "tolerance"), ("missing", "inward"))
    )


def _run(arguments: list[str]) -> int:
    options = vars(_parser().parse_args(arguments))
    as_json, quiet = options.pop("json", False), options.pop("quiet", False)
    for key in options.keys() & {"task_for", "packages"}:
        options[key] = dict(options[key])

    def show(mesh: dict[str, Any]) -> None:
        if not (quiet or as_json):
            print(printable(f"{mesh['name']}: {mesh['hulls']} hulls, {_errors(mesh)}"), flush=True)
        for warning in [] if quiet else mesh["warnings"]:
            tell(f"warning: {mesh['name']}: {warning}")
        if not mesh["passed"]:
            broken = [item["message"] for item in mesh["interactions"] if not item["passed"]]
            tell(f"{mesh['name']}: not kept: {'; '.join(broken) or _errors(mesh)}")

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dunnage.InputWarning)  # shown with their mesh
        result = convert(**options, on_mesh=show)
    for warning in [] if quiet else result.report["warnings"]:
        tell(f"warning: {warning}")
    if as_json:
        print(json.dumps(result.report, indent=2))
    elif not quiet:
        print(printable(f"written {result.model}"))
    return 0 if result.passed else 1


def main(arguments: list[str]) -> int:
    return exit_status(_run, arguments)
