"""Writes python/dunnage/_options.py: the keywords of each job, from the library's parameter tables."""

from collections.abc import Iterator
from ctypes import sizeof
from itertools import count, takewhile
from pathlib import Path

from dunnage import _structs as c
from dunnage._job import KEYWORDS, options_of
from dunnage._library import tools

MODULE = Path(__file__).resolve().parent.parent / "python/dunnage/_options.py"
COMMANDS = ("collide", "check", "parts", "run", "envelope", "calibrate")
TYPES = {
    c.OptionType.NUMBER: "float",
    c.OptionType.LENGTH: "Length",
    c.OptionType.INTEGER: "int",
    c.OptionType.SWITCH: "bool",
}
HEAD = '''"""The keywords that a job's parameter table gives it. `make docs` writes this file."""

from collections.abc import Sequence
from typing import Literal, TypedDict

Length = float | str
"""In metres, or text such as "2mm" or "1.5%"."""'''


def annotation(info: c.dn_option_info) -> str:
    if info.type == c.OptionType.CHOICE:
        choices = takewhile(bool, (info.choices[index] for index in count()))
        words = [choice.decode() for choice in choices if choice != b"auto"]
        return f"{'bool | ' if words == ['on', 'off'] else ''}Literal[{', '.join(map(repr, words))}]"
    return f"Sequence[{TYPES[info.type]}]" if info.components else TYPES[info.type]


def lines(command: str) -> Iterator[str]:
    yield f"\n\nclass {command.title()}Options(TypedDict, total=False):"
    info = c.dn_option_info(sizeof(c.dn_option_info))
    with options_of(command) as options:
        for _ in takewhile(lambda index: tools.dn_options_describe(options, index, info), count()):
            name = KEYWORDS.get(info.name.decode(), info.name.decode())
            if info.type != c.OptionType.TEXT:
                yield f"    {name}: {annotation(info)} | None".replace("'", '"')


def text() -> str:
    return "\n".join([HEAD, *(line for command in COMMANDS for line in lines(command)), ""])


if __name__ == "__main__":
    MODULE.write_text(text())
