"""What the commands that are written in Python share: their usage errors, messages and exit statuses."""

import argparse
import sys
from collections.abc import Callable
from typing import Any, Literal, NoReturn, get_args, get_origin

from ._errors import Error, InputError

BAD_USAGE = 2


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, **settings: Any) -> None:
        super().__init__(prog=f"dunnage {command}", allow_abbrev=False, **settings)

    def error(self, message: str) -> NoReturn:
        raise InputError(f'{message}; see "{self.prog} --help"')


def add_passed_option(add: Callable[..., Any], option: str, value: str | None) -> None:
    """Add a flag that goes on to the C command. A switch also takes =true and =false, as it does there."""
    flag = flag_of(option)
    if value:
        add(flag, dest=option, metavar=value, action="append" if option == "images" else "store")
        return
    add(flag, dest=option, action="store_const", const=True)
    for word, state in (("true", True), ("false", False)):
        add(f"{flag}={word}", dest=option, action="store_const", const=state, help=argparse.SUPPRESS)


def placeholders(options: type) -> dict[str, str | None]:
    """Return what --help calls the value of each keyword of a TypedDict, or None for a switch."""

    def placeholder(first: Any, *others: Any) -> str | None:
        if get_origin(first) is Literal:
            return "|".join(get_args(first))
        return None if first is bool else "L" if str in others else "N"

    return {name: placeholder(*get_args(annotation)) for name, annotation in options.__annotations__.items()}


def flag_of(option: str) -> str:
    return "--image" if option == "images" else "--" + option.replace("_", "-")


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else "_" for letter in text)


def tell(message: str) -> None:
    """Write to standard error, over any line of progress."""
    erase = "\r\x1b[K" if sys.stderr.isatty() else ""
    for line in message.splitlines():
        print(f"{erase}dunnage: {printable(line)}", file=sys.stderr)


def exit_status(command: Callable[[list[str]], int], arguments: list[str]) -> int:
    try:
        return command(arguments)
    except SystemExit as after_help:
        return int(after_help.code or 0)
    except (Error, OSError) as error:
        tell(str(error))
        return BAD_USAGE
