"""Today's facts for interface.py, taken from the headers, the commands' help, the readers and the package."""

import dataclasses
import enum
import inspect
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import dunnage
from command import DUNNAGE, ROOT, run
from dunnage import _library
from dunnage.__main__ import PYTHON_COMMANDS
from dunnage.batch._plan import OPTIONS
from dunnage.convert._conversion import PASSED_OPTIONS
from headers import Headers, without_names

Facts = dict[str, str]
NUMBER = r"-?\d[\d.]*(?:e[+-]\d+)?"


def numbers(values: list[float]) -> str:
    return " ".join(f"{value:.15g}" for value in values)


def c_declarations(headers: Headers) -> Facts:
    facts = {}
    for header, text in headers.texts.items():
        facts[f"c {header}"] = "header"
        facts |= {f"c {name}": "handle" for name in re.findall(r"typedef struct (\w+) \1;", text)}
        for result, name, arguments in re.findall(r"typedef (.*?)\(\*(\w+)\)\((.*?)\);", text):
            facts[f"c {name}"] = f"{result}(*)({without_names(arguments)})"
        for name, (result, arguments) in headers.functions.items():
            if re.search(rf"\b{name}\(", text):
                library = "dunnage" if hasattr(_library.core, name) else "dunnage-tools"
                facts[f"c {name}"] = f"{result} ({without_names(arguments)}), in {header} and lib{library}"
    return facts


def default_expressions(struct: str, field: str, kind: str, headers: Headers) -> list[str]:
    scalar, _, length = kind.rstrip("]").partition("[")
    is_number = scalar in ("double", "int", "bool", "size_t", "uint32_t", *headers.enums)
    if f"{struct}_init" not in headers.functions or field == "size" or not is_number:
        return []
    return [f"a_{struct}.{field}[{i}]" for i in range(int(length))] if length else [f"a_{struct}.{field}"]


def c_facts(headers: Headers | None = None) -> Facts:
    """A def's defaults are facts too, since scenes and tasks that leave a key out mean them."""
    headers = headers or Headers()
    constants = dict.fromkeys(re.findall(r"#define (DN_(?!API)\w+) ", headers.source), "macro")
    constants |= {constant: name for name, own in headers.enums.items() for constant in own}
    rows, setup = {constant: [constant] for constant in constants}, ""
    for struct in headers.structs:
        rows[struct] = [f"sizeof({struct})"]
        if f"{struct}_init" in headers.functions:
            setup += f"{struct} a_{struct}; {struct}_init(&a_{struct}, sizeof a_{struct});\n"
        for field, kind in headers.fields(struct).items():
            rows[f"{struct}.{field}"] = [f"offsetof({struct}, {field})"]
            rows[f"{struct}.{field}"] += default_expressions(struct, field, kind, headers)
    build = DUNNAGE.parent
    values = headers.evaluate(
        rows, setup, [f"-L{build}", f"-Wl,-rpath,{build}", "-ldunnage-tools", "-ldunnage"]
    )

    facts = c_declarations(headers)
    facts |= {f"c {constant}": f"{kind}, {numbers(values[constant])}" for constant, kind in constants.items()}
    for struct in headers.structs:
        fields = headers.fields(struct)
        fixed = f"fixed struct of {len(fields)} fields and {numbers(values[struct])} bytes"
        facts[f"c {struct}"] = "sized struct" if next(iter(fields)) == "size" else fixed
        for place, (field, kind) in enumerate(fields.items(), 1):
            offset, *default = values[f"{struct}.{field}"]
            facts[f"c {struct}.{field}"] = f"{kind}, field {place}, at {offset:g}" + (
                f", default {numbers(default)}" if default else ""
            )
    return facts


def help_of(command: str) -> str:
    if command not in PYTHON_COMMANDS:
        return run(command, "--help").stdout
    words = [sys.executable, "-m", "dunnage", command, "--help"]
    return subprocess.check_output(words, cwd=ROOT / "python", text=True, env={**os.environ, "NO_COLOR": "1"})


def flag_facts(help_of: Callable[[str], str] = help_of) -> Facts:
    facts = {}
    for command in re.findall(r"^  (\w+) ", run("--help").stdout, re.MULTILINE):
        facts[f"flag {command}"] = "command"
        pattern = r"^  (?:(-\w)(?: [A-Z]+)?, )?(--[\w-]+)(?: (\S+))?(.*(?:\n {6}.*)*)"
        for letter, flag, value, text in re.findall(pattern, help_of(command), re.MULTILINE):
            subject = f"flag {command} {flag}"
            default = re.search(rf"default: ({NUMBER})\)", " ".join(text.split()))
            facts[subject] = ("takes a value" if value else "switch") + (
                f", default {default[1]}" if default else ""
            )
            if letter:
                facts[f"flag {command} {letter}"] = flag
            if value.islower():
                facts |= {f"{subject}={choice}": "choice" for choice in re.findall(r"\w+", value)}
            if limits := re.search(rf"\((from {NUMBER} to {NUMBER})", text):
                facts[f"{subject} range"] = limits[1]
    return facts


UNKNOWN = "q" * 12  # near no key, so a reader that refuses it lists all that it knows


def key_facts(name: str, read: Callable[[Any], object], needed: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Ask a reader what it takes at every place. `needed` has values for its required keys."""

    def answer(document: Any) -> str:
        try:
            read(document)
        except dunnage.Error as error:
            return str(error).partition(UNKNOWN)[2]
        return ""

    def choices(text: str) -> list[str]:
        listed = re.search(r"(?:choose from|give one of) ([\w+-]+(?:, [\w+-]+)*)", text)
        return listed[1].split(", ") if listed else []

    def keys_of(text: str) -> list[str]:
        return choices(text) if text.startswith('"; choose from') else []

    def explore_object(path: str, wrap: Callable[[Any], Any], stated: dict) -> Iterator[tuple[str, str]]:
        keys = keys_of(answer(wrap({UNKNOWN: 1, **needed, **stated})))
        others = {**{key: needed[key] for key in keys if key in needed}, **stated}
        for key in keys:
            place = f"{path}.{key}".lstrip(".")
            yield f"{name} {place}", "key"
            if key not in (*stated, "version"):
                yield from explore(place, lambda value, key=key: wrap({**others, key: value}))

    def explore(path: str, wrap: Callable[[Any], Any]) -> Iterator[tuple[str, str]]:
        wanted = answer(wrap(UNKNOWN))
        yield from ((f"{name} {path}={choice}", "choice") for choice in choices(wanted))
        if limits := re.search(f"from {NUMBER} to {NUMBER}", wanted):
            yield f"{name} {path} range", limits[0]
        yield from explore_object(path, wrap, {})
        yield from explore_object(f"{path}[]", lambda value: wrap([value]), {})
        if path == "interactions":
            for kind in choices(answer(wrap([{"kind": UNKNOWN}]))):
                yield from explore_object(f"{path}[{kind}]", lambda value: wrap([value]), {"kind": kind})

    return explore_object("", lambda document: document, {})


def scene_facts() -> Facts:
    def read(scene: dict[str, Any]) -> None:
        # A load needs something to act on. This one has no modes to find.
        dunnage.World({"cartons": [{"solver": "rigid"}], **scene})

    return dict(key_facts("scene", read, {"vertices": [0]}))


def task_facts() -> Facts:
    needed = {"diameter": 1, "length": 1, "file": __file__, "region": {"part": "handle"}}
    needed |= {key: [1, 1, 1] for key in ("size", "centre", "from", "to", "at")}
    needed["shape"] = {"sphere": {"diameter": 1}}
    return dict(key_facts("task", lambda task: dunnage.check("absent.obj", "absent.obj", task=task), needed))


def function_facts(subject: str, function: Any) -> Facts:
    arguments = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    needed = [one.name for one in arguments if one.default is one.empty and one.kind != one.VAR_KEYWORD]
    facts = {f"{subject}()": f"needs {', '.join(needed) or 'nothing'}"}
    for place, one in enumerate(arguments, 1):
        kind = f"argument {place}" if one.kind == one.POSITIONAL_OR_KEYWORD else one.kind.description
        facts[f"{subject}({one.name})"] = kind + (
            "" if one.default is one.empty else f", default {one.default!r}"
        )
    return facts


def class_facts(subject: str, kind: type) -> Facts:
    if issubclass(kind, enum.Enum):
        return {f"{subject}.{name}": str(member.value) for name, member in kind.__members__.items()}
    if issubclass(kind, tuple):
        return {subject: f"tuple of {', '.join(kind._fields)}"}
    facts = {subject: "class"}
    ours = [base for base in kind.__mro__ if base.__module__.startswith("dunnage")]
    for base in {parent: None for own in ours for parent in own.__bases__ if parent is not object}:
        if base.__name__ != "Generic":
            facts[f"{subject} < {base.__name__}"] = "base"
    for own in ours:
        facts |= {f"{subject}.{name}": "attribute" for name in inspect.get_annotations(own) if name[0] != "_"}
        for name, member in vars(own).items():
            # Results are dataclasses, which users read and do not make.
            if name == "__init__" and not dataclasses.is_dataclass(own):
                facts |= function_facts(subject, member)
            elif name[0] != "_" and isinstance(member, property):
                facts[f"{subject}.{name}"] = "attribute"
            elif name in ("__len__", "__enter__") or (name[0] != "_" and inspect.isfunction(member)):
                facts |= function_facts(f"{subject}.{name}", member)
    return facts


def python_facts() -> Facts:
    package = ROOT / "python/dunnage"
    inner = [path.stem for path in sorted(package.glob("[!_]*")) if path.suffix == ".py" or path.is_dir()]
    facts = {}
    for module in map(import_module, ["dunnage", *(f"dunnage.{name}" for name in inner)]):
        for name in module.__all__:
            subject, value = f"python {module.__name__}.{name}", getattr(module, name)
            if isinstance(value, type):
                facts |= class_facts(subject, value)
            elif callable(value):
                facts |= function_facts(subject, value)
            else:
                facts |= {f"{subject}[{key}]": repr(item) for key, item in value.items()}
    passed_on = {"batch.run": [*OPTIONS["meshes"], *OPTIONS["scenes"]], "convert.convert": PASSED_OPTIONS}
    for name, options in passed_on.items():
        for option in sorted(options):
            facts.setdefault(f"python dunnage.{name}({option})", "keyword-only, default None")
    return facts


SECTIONS = {
    "c": c_facts,
    "flag": flag_facts,
    "scene": scene_facts,
    "task": task_facts,
    "python": python_facts,
}
