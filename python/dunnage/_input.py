"""Input files, as the C readers see them."""

import os
from collections.abc import Sequence
from ctypes import CFUNCTYPE, c_char_p, c_size_t, c_void_p, create_string_buffer, string_at

from ._library import call, tools
from ._stoppable import stoppable
from ._values import c_texts, encode

InputFunction = CFUNCTYPE(None, c_char_p, c_char_p, c_void_p)


def decode_text(data: bytes) -> str:
    """Take UTF-8, UTF-16 or Latin-1, with or without a byte-order mark."""
    text, length = create_string_buffer(2 * len(data) + 1), c_size_t()
    call(tools.dn_text_decode, data, len(data), text, length)
    return string_at(text, length.value).decode()


def list_inputs(path: str, changes: Sequence[str]) -> list[tuple[str, str]]:
    """Return each file that a mesh, a task or a scene names, after the text in it that leads there."""
    found: list[tuple[str, str]] = []
    note = InputFunction(lambda value, named, _: found.append((os.fsdecode(value), os.fsdecode(named))))
    texts = c_texts([encode(change, "set") for change in changes])
    stoppable(lambda run: call(tools.dn_list_inputs, os.fsencode(path), texts, len(texts), note, None, run))
    return found
