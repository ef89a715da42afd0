"""Turns --set lists and ranges into the points of a grid."""

import json
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from .._errors import InputError

MAX_JOBS = 100_000
NUMBER = r"[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
RANGE = re.compile(rf"({NUMBER}) ?([a-z]*) ?\.\. ?({NUMBER}) ?([a-z]*)(?::(\d{{1,9}}))?")
TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|.', re.DOTALL)

Axes = dict[str, list[str]]  # each path's values, as --set takes them


def split_list(text: str) -> list[str]:
    """Split at the commas that are outside brackets and quotes."""
    items, depth = [""], 0
    for token in TOKEN.findall(text):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and depth == 0:
            items.append("")
        else:
            items[-1] += token
    return [item.strip() for item in items]


def expand(path: str, item: str) -> list[str]:
    if not item:
        raise InputError(f"--set {path}: a value is empty; write it as in {path}=1,2,3")
    match = RANGE.fullmatch(item)
    if not match:
        return [item]
    low, unit, high, high_unit, count = match.groups()
    if unit != high_unit:
        raise InputError(f"--set {path}: give both ends of {item} the same unit")
    if not count or not 2 <= int(count) <= MAX_JOBS:
        raise InputError(
            f"--set {path}: say how many values {item} has, from 2 to {MAX_JOBS}, "
            f"as in {low}{unit}..{high}{unit}:5"
        )
    # In decimal, so that 0.1..0.5:5 has 0.3 and the same folder as a list would give.
    first, span, steps = Decimal(low), Decimal(high) - Decimal(low), int(count) - 1
    return [f"{float(first + span * step / steps):.12g}{unit}" for step in range(steps + 1)]


def as_text(value: Any) -> str:
    if isinstance(value, str | os.PathLike):
        return os.fspath(value)
    return json.dumps(value, default=lambda array: array.tolist(), separators=(",", ":"))


def read_axes(changes: Mapping[str, Any]) -> Axes:
    """Text is read as on the command line. Any other sequence lists the values."""
    axes = {}
    for path, given in changes.items():
        if isinstance(given, str):
            values = [value for item in split_list(given) for value in expand(path, item)]
        elif isinstance(given, Iterable) and not isinstance(given, Mapping | numbers.Number):
            values = [as_text(value) for value in given]
        else:
            values = [as_text(given)]
        if not values:
            raise InputError(f"--set {path}: the list is empty; give at least one value")
        axes[path] = list(dict.fromkeys(values))
    return axes
