"""The command line of `dunnage batch`."""

import argparse
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._command_line import Parser, add_passed_option, exit_status, printable, tell
from .._errors import InputError
from ._plan import COMMANDS, OPTIONS
from ._run import TIME_LIMIT, Result, run
from ._store import TABLES
from ._table import Row, as_json, readable

DESCRIPTION = """\
Make colliders for every mesh in a folder, or run a sweep of scenes, here or on a Ray cluster.
Writes a folder a job, results.csv and results.json. Run it again to resume: only new or changed jobs run.
A NAME.task.json beside a mesh is its task."""


def make_parser() -> Parser:
    parser = Parser(
        "batch",
        usage="%(prog)s INPUT -o DIR [options]",
        description=DESCRIPTION,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("input", metavar="INPUT", help="A folder of meshes, a folder of scenes, or one scene")
    add("-o", "--output", metavar="DIR", required=True, help="Where to write")
    add(
        "--set",
        metavar="PATH=VALUES",
        action="append",
        default=[],
        help="A list such as 1,2,5, or LOW..HIGH:COUNT; several make a grid",
    )
    add("--only", metavar="meshes|scenes", help="Which to take from a folder that has both")
    add("--ray", metavar="ADDRESS", help="A running Ray cluster: HOST:PORT, ray://HOST:PORT or auto")
    add(
        "--time-limit",
        metavar="S",
        type=float,
        default=TIME_LIMIT,
        help="For one job, in seconds; 0 for none (default: %(default)g)",
    )
    add("--retry", action="store_true", help="Run again the jobs that crashed or ran out of time")
    add("--force", action="store_true", help="Replace files that were edited, or that a batch did not write")
    add("--threads", metavar="N", type=int, default=0, help="Jobs at once (default: one a processor)")
    add("--json", action="store_true", help="Print results.json, and nothing else, on standard output")
    add("--quiet", action="store_true", help="Print only errors and failed checks")
    for kind, options in OPTIONS.items():
        add = parser.add_argument_group(f'for {kind}, as in "dunnage {COMMANDS[kind]} --help"').add_argument
        for option, value in options.items():
            add_passed_option(add, option, value)
    return parser


def read_changes(texts: list[str]) -> dict[str, str]:
    changes = {}
    for text in texts:
        path, equals, values = text.partition("=")
        if not path or not equals:
            raise InputError(f'"{text}" is not PATH=VALUES; write it as in box.contents.mass=1,2,5')
        if path in changes:
            raise InputError(f"--set {path} is given twice; list all of its values once, as in {path}=1,2,5")
        changes[path] = values
    return changes


def show(finished: int, total: int, row: Row, is_quiet: bool) -> None:
    if row["status"] != "ok":
        columns = list(row)
        point = " ".join([row["input"], *(f"{c}={row[c]}" for c in columns[1 : columns.index("status")])])
        for line in (row["message"] or "failed").splitlines():
            tell(readable(f"{point}: {line.removeprefix(row['input'] + ': ')}"))
    if not is_quiet and sys.stderr.isatty():
        text = f"{finished} of {total} jobs" if finished < total else ""
        print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)


def summarize(result: Result, output: str) -> str:
    counts = Counter(row["status"] for row in result.rows)
    parts = [f"{counts[status]} {status}" for status in ("ok", "failed", "error") if counts[status]]
    if warned := sum(bool(row["warnings"]) for row in result.rows):
        parts.append(f"{warned} with warnings")
    if result.reused:
        parts.append(f"{result.reused} from an earlier run")
    total = f"{len(result.rows)} job{'s' * (len(result.rows) != 1)}"
    table = printable(readable(str(Path(output, TABLES[0]))))
    return f"{total}: {', '.join(parts)}\nwrote {table} and {TABLES[1]}"


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    def interrupt(number: int, _: Any) -> None:
        raise KeyboardInterrupt(number)

    # Under nohup a hang-up is ignored, and must stay so.
    is_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    numbers = [signal.SIGINT, signal.SIGTERM, *([] if is_nohup else [signal.SIGHUP])]
    before = {number: signal.signal(number, interrupt) for number in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _run(arguments: list[str]) -> int:
    options = vars(make_parser().parse_args(arguments))
    wants_json, is_quiet = options.pop("json"), options.pop("quiet")
    options["set"] = read_changes(options["set"])
    waiting = f"waiting for another batch that is writing to {options['output']}"
    try:
        with signals_as_interrupts():
            result = run(
                **options,
                progress=lambda finished, total, row: show(finished, total, row, is_quiet),
                on_wait=None if is_quiet else lambda: tell(waiting),
            )
    except KeyboardInterrupt as interrupt:
        tell("interrupted; run the same command to resume")
        return 128 + int(interrupt.args[0] if interrupt.args else signal.SIGINT)
    if wants_json:
        sys.stdout.buffer.write(as_json(result.kind, result.rows).encode())
    elif not is_quiet:
        print(summarize(result, options["output"]))
    return max({"ok": 0, "failed": 1, "error": 2}[row["status"]] for row in result.rows)


def main(arguments: list[str]) -> int:
    return exit_status(_run, arguments)
