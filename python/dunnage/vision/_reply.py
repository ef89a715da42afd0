"""Takes a task out of a model's reply. It is untrusted: the C reader sees only what passes here."""

import json
import re
from typing import Any

from dunnage import InputError

from ._secret import Secret

MAX_CHARACTERS = 50_000
MAX_INTERACTIONS = 64
MAX_DEPTH = 10
# The frame, the mass and the budget are the user's to set.
KEYS = ("version", "interactions", "notes")


def _find_object(text: str) -> dict[str, Any]:
    """Models put thoughts, prose, code fences and an outer object round their JSON."""
    text = text.rpartition("</think>")[2]
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"it is over {MAX_CHARACTERS} characters long")
    fault, end = 'it has no JSON object with "interactions"', 0
    for opening in re.finditer(r'\{\s*"', text):
        if opening.start() < end:
            continue
        try:
            value, end = json.JSONDecoder().raw_decode(text, opening.start())
        except json.JSONDecodeError as error:
            fault, end = f"its JSON is broken: {error.msg} at line {error.lineno}", error.pos
            continue
        except (ValueError, RecursionError):
            break
        for candidate in (value, *value.values()):
            if isinstance(candidate, dict) and "interactions" in candidate:
                return candidate
    raise InputError(fault)


def _screened(value: Any, secret: Secret, depth: int = 0) -> Any:
    if depth > MAX_DEPTH:
        raise InputError("it is nested too deep for a task")
    if isinstance(value, dict):
        if {"mesh", "file"} & value.keys():
            raise InputError('it names a file; use a "sphere", "box", "cylinder" or "capsule"')
        return {secret.clean(key): _screened(item, secret, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_screened(item, secret, depth + 1) for item in value]
    return secret.clean(value) if isinstance(value, str) else value


def task_in(text: str, secret: Secret) -> dict[str, Any]:
    task: dict[str, Any] = _screened(_find_object(text), secret)
    for key in task:
        if key not in KEYS:
            raise InputError(f'it sets "{key[:40]}"; give only "interactions"')
    if not isinstance(task["interactions"], list) or not 0 < len(task["interactions"]) <= MAX_INTERACTIONS:
        raise InputError(f'"interactions" must be a list of 1 to {MAX_INTERACTIONS}')
    return task
