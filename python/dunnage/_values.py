"""Checks Python values, and puts them as C and the file formats take them."""

import json
import operator
import os
from collections.abc import Mapping, Sequence
from ctypes import Array, c_char_p
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Booleans = NDArray[np.bool_]
PathLike = str | os.PathLike[str]


def encode(text: PathLike, what: str) -> bytes:
    try:
        encoded = os.fsencode(text)
    except (TypeError, UnicodeError) as error:
        raise InputError(f"{what} is {text!r:.80}; give text or a path") from error
    if b"\0" in encoded:
        raise InputError(f"{what} has a NUL character, in {text!r:.80}; take it out")
    return encoded


def c_texts(texts: Sequence[bytes]) -> "Array[c_char_p]":
    return (c_char_p * len(texts))(*texts)


def whole_number(value: SupportsIndex, what: str, least: int, most: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or not least <= number <= most:
        raise InputError(f"{what} is {value!r:.80}; give a whole number from {least} to {most}")
    return number


def thread_count(threads: int) -> int:
    return whole_number(threads, "threads", 0, 4096)


def require_kind(dtype: np.dtype[Any], what: str, kinds: str) -> None:
    if dtype.kind not in kinds:
        wanted = "real numbers" if "f" in kinds else "booleans" if "b" in kinds else "whole numbers"
        raise InputError(f"{what} holds {dtype}; give {wanted}")


def as_array(value: ArrayLike, what: str, kinds: str = "fiu") -> NDArray[Any]:
    """Refuse what NumPy would convert quietly, such as text or complex numbers."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not an array: {error}") from error
    require_kind(array.dtype, what, kinds)
    return array


def finite_floats(value: ArrayLike, what: str) -> Floats:
    array = as_array(value, what).astype(np.float64, order="C", copy=False)
    if not np.isfinite(array).all():
        place = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{what}{place or ''} is not finite; give no NaN or infinity")
    return array


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"a {type(value).__name__} is not a number, text, a list or a dict")


def to_json(value: object, what: str) -> str:
    try:
        return json.dumps(value, default=_plain, allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"{what} cannot be put as JSON, which has no NaN or infinity: {error}") from error


def as_mapping(value: Mapping[str, Any] | None, what: str) -> Mapping[str, Any]:
    if value is not None and not isinstance(value, Mapping):
        raise InputError(f'{what} is {value!r:.80}; give a dict, as in {{"box.contents.mass": 3}}')
    return value or {}


def change(path: str, value: object) -> str:
    """Return PATH=VALUE, as --set takes it."""
    return f"{path}={to_json(value, f'the value of {path}')}"


def changes(values: Mapping[str, Any] | None) -> list[str]:
    return [change(path, value) for path, value in as_mapping(values, "set").items()]
