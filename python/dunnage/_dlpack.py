"""DLPack's capsules (https://dmlc.github.io/dlpack), for arrays in a GPU's memory."""

import ctypes
import struct
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np

CUDA = 2
LEGACY_STREAM = 1  # the protocol's number for the default stream, and the driver's too
KINDS = {0: "i", 1: "u", 2: "f", 6: "b"}
BOOL_CODE = 6

# A DLTensor: data; device type and number; ndim; type code, bits and lanes; shape; strides; offset.
TENSOR = struct.Struct("PiiiBBHPPQ")

_tensor_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


@dataclass(slots=True)
class View:
    """Numbers in a GPU's memory, which live as long as `owner`. The strides are in bytes."""

    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype[Any]
    owner: object


def _fields(capsule: object) -> tuple[Any, list[int]]:
    raw = (ctypes.c_char * TENSOR.size).from_address(_tensor_of(capsule, b"dltensor"))
    return raw, list(TENSOR.unpack(raw))


def export(view: View, ordinal: int) -> object:
    """NumPy makes the capsule, and so frees it safely on any thread. It never reads the numbers."""
    is_bool = view.dtype.kind == "b"  # which NumPy exports only from 1.25
    interface = {
        "version": 3,
        "data": (view.address, False),
        "shape": view.shape,
        "strides": view.strides,
        "typestr": "|u1" if is_bool else view.dtype.str,
    }
    capsule = np.asarray(SimpleNamespace(__array_interface__=interface, owner=view.owner)).__dlpack__()
    raw, fields = _fields(capsule)
    fields[1:3] = CUDA, ordinal
    if is_bool:
        fields[4] = BOOL_CODE
    TENSOR.pack_into(raw, 0, *fields)
    return capsule


def view_of(capsule: object) -> View:
    """Raise a TypeError for numbers that NumPy has no type for."""
    data, _, _, count, code, bits, _, shape_at, strides_at, offset = _fields(capsule)[1]
    if code not in KINDS:
        raise TypeError(f"its numbers are of DLPack's type {code}")
    dtype = np.dtype(f"{KINDS[code]}{bits // 8}")
    integers = ctypes.c_int64 * count
    shape = tuple(integers.from_address(shape_at)) if count else ()
    packed = [int(np.prod(shape[axis + 1 :])) for axis in range(count)] if not strides_at else None
    strides = integers.from_address(strides_at) if packed is None else packed
    return View(data + offset, shape, tuple(stride * dtype.itemsize for stride in strides), dtype, capsule)
