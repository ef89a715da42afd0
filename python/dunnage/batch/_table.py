"""The table of results: its columns, and its two files."""

import csv
import io
import json
import math
import os
from typing import Any

from .._input import decode_text
from ._inputs import parse_json
from ._job import Outcome, version
from ._plan import Job
from ._store import TABLES

MEASURES = {
    "meshes": ["hulls", "vertices", "excess", "missing", "mass"],
    "scenes": ["health", "time", "held", "lost_at", "margin", "peak_stretch", "peak_depth"],
}
TIMINGS = ["cpu_seconds", "wall_seconds"]
FORMULA_STARTS = ("=", "+", "-", "@", "'", "\t", "\r")

Row = dict[str, Any]


def readable(name: str) -> str:
    """A file's name as text, as the command reads it."""
    return decode_text(os.fsencode(name))


def number_or_text(text: str) -> Any:
    value = parse_json(text)
    return value if type(value) is int or (type(value) is float and math.isfinite(value)) else readable(text)


def scene_measures(world: dict[str, Any]) -> Row:
    grasps, films = world["grasps"], world["films"]
    return {
        "health": world["health"]["state"],
        "time": world["time"],
        "held": any(grasp["held"] for grasp in grasps) if grasps else None,
        "lost_at": min((grasp["lost_at"] for grasp in grasps if grasp["lost_at"] is not None), default=None),
        "margin": (world["trajectory"] or {}).get("margin"),
        "peak_stretch": max((film["peak_stretch"] for film in films), default=None),
        "peak_depth": world["health"]["peak_depth"],
    }


def read_results(kind: str, outcome: Outcome) -> Row:
    report = json.loads(outcome["files"]["report.json" if kind == "meshes" else "summary.json"])
    measures = report if kind == "meshes" else scene_measures(report["worlds"][0])
    return {
        "status": "ok" if outcome["passed"] else "failed",
        "message": outcome["message"] or None,
        "warnings": "\n".join(report["warnings"]) or None,
        **{column: measures[column] for column in MEASURES[kind]},
        **{column: report[column] for column in TIMINGS},
    }


def make_row(kind: str, job: Job, results: Row) -> Row:
    has_output = results["status"] in ("ok", "failed")
    return {
        "input": readable(job.input),
        **{readable(path): number_or_text(text) for path, text in job.changes.items()},
        "status": results["status"],
        **{column: results.get(column) for column in MEASURES[kind]},
        "folder": readable(job.name) if has_output else None,
        **{column: results.get(column) for column in ["message", "warnings", *TIMINGS]},
    }


def cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(FORMULA_STARTS):
        return "'" + value  # or a spreadsheet would run it
    return json.dumps(value) if isinstance(value, bool) else value


def as_json(kind: str, rows: list[Row]) -> str:
    document = {"version": 1, "generator": f"Dunnage {version()}", "kind": kind, "rows": rows}
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def table_files(kind: str, rows: list[Row]) -> dict[str, bytes]:
    text = io.StringIO()
    csv.writer(text).writerows(map(cell, line) for line in [rows[0], *(row.values() for row in rows)])
    return dict(zip(TABLES, (text.getvalue().encode(), as_json(kind, rows).encode()), strict=True))
