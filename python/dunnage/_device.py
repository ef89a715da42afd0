"""A GPU, its memory, and the arrays that lie in it."""

import math
import sys
import weakref
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from ctypes import c_void_p
from functools import cache
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from . import _dlpack
from ._dlpack import LEGACY_STREAM, View
from ._errors import InputError
from ._library import call, core


def _is_same(stream: int, other: int) -> bool:
    return (stream or LEGACY_STREAM) == (other or LEGACY_STREAM)


def _torch() -> Any:
    """Return None unless the program uses torch on a GPU."""
    torch = sys.modules.get("torch")
    return torch if torch and torch.cuda.is_initialized() else None


def current_ordinal() -> int:
    torch = _torch()
    return int(torch.cuda.current_device()) if torch else 0


class Gpu:
    """It stays open until the process ends."""

    def __init__(self, ordinal: int) -> None:
        self.ordinal = ordinal
        self.address = c_void_p()
        call(core.dn_gpu_open, ordinal, None, self.address)

    def current_stream(self) -> int:
        """Return torch's, or else 0, the default stream."""
        torch = _torch()
        return int(torch.cuda.current_stream(self.ordinal).cuda_stream) if torch else 0

    def is_capturing(self, stream: int) -> bool:
        return bool(core.dn_gpu_is_capturing(self.address, stream))

    def order(self, stream: int, other: int) -> None:
        """Make later work on `stream` follow that on `other`. A graph cannot wait for what is outside it."""
        if not _is_same(stream, other) and self.is_capturing(stream) == self.is_capturing(other):
            call(core.dn_gpu_order_streams, self.address, stream, other)

    def view(self, value: Any, what: str, stream: int) -> View | None:
        """Return None for a value that is not on a GPU. Later work on `stream` sees the numbers."""
        kind, ordinal = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (None, None)
        if kind != _dlpack.CUDA:
            return None
        if ordinal != self.ordinal:
            raise InputError(f"{what} is on GPU {ordinal}; move it to the batch's, {self.ordinal}")
        try:
            # torch shares a tensor only from its current GPU.
            with (
                _torch().cuda.device(ordinal) if current_ordinal() != ordinal and _torch() else nullcontext()
            ):
                return _dlpack.view_of(value.__dlpack__(stream=stream or LEGACY_STREAM))
        except (BufferError, TypeError) as error:
            raise InputError(f"{what} cannot be read: {error}; give plain float32 or float64") from error

    def read(self, view: View, stream: int) -> NDArray[Any]:
        """Wait for the stream, and return a copy on the host."""
        ends = [(count - 1) * stride for count, stride in zip(view.shape, view.strides, strict=True)]
        low, high = sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends) + view.dtype.itemsize
        span = np.empty(high - low, np.uint8)
        call(core.dn_gpu_read, self.address, span.ctypes.data, view.address + low, len(span), stream)
        return np.ndarray(view.shape, view.dtype, span, -low, view.strides).copy()


@cache
def open_gpu(ordinal: int) -> Gpu:
    return Gpu(ordinal)


class Block:
    """Owns memory on a GPU."""

    def __init__(self, gpu: Gpu, size: int) -> None:
        address = c_void_p()
        call(core.dn_gpu_allocate, gpu.address, size, address)
        self.address = address.value or 0
        weakref.finalize(self, core.dn_gpu_release, gpu.address, address).atexit = False


class Loan:
    """A block that work on `stream` fills. It goes back to `spares` when no array refers to it.

    If a graph uses it, it goes to `captured` instead, since the graph may be launched at any time.
    """

    def __init__(
        self, gpu: Gpu, block: Block, stream: int, spares: list[Block], captured: list[Block]
    ) -> None:
        self.gpu, self.block, self.stream = gpu, block, stream
        self.is_filled_by_graph = gpu.is_capturing(stream)
        self._readers: set[int] = set()
        self._captured = captured
        self._home = captured if self.is_filled_by_graph else spares

    def share_with(self, stream: int) -> None:
        if self.gpu.is_capturing(stream):
            self._home = self._captured
        elif not _is_same(stream, self.stream):
            self._readers.add(stream)
        self.gpu.order(stream, self.stream)

    def wait(self) -> None:
        """A graph may have been launched on any stream."""
        if self.is_filled_by_graph and not self.gpu.is_capturing(self.stream):
            call(core.dn_gpu_wait, self.gpu.address)

    def __del__(self) -> None:
        for reader in () if sys.is_finalizing() else self._readers:
            self.gpu.order(self.stream, reader)
        self._home.append(self.block)


class DeviceArray(NDArrayOperatorsMixin):
    """A result in a GPU's memory. `torch.from_dlpack` and `warp.from_dlpack` take it without a copy.

    `numpy()` waits for it, and copies it to the host. So does whatever treats it as a NumPy array to read.
    """

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    ndim: int

    def __init__(self, loan: Loan, view: View) -> None:
        self._loan, self._view = loan, view
        self.shape, self.dtype, self.ndim = view.shape, view.dtype, len(view.shape)

    @property
    def address(self) -> int:
        """Of its first number."""
        return self._view.address

    def numpy(self) -> NDArray[Any]:
        self._loan.wait()
        return self._loan.gpu.read(self._view, self._loan.stream)

    def _read_only(self) -> NDArray[Any]:
        """A change to the copy would be lost."""
        copy = self.numpy()
        copy.flags.writeable = False
        return copy

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on a GPU reaches NumPy only as a copy")
        return np.asarray(self.numpy(), dtype)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _dlpack.CUDA, self._loan.gpu.ordinal

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        loan = self._loan
        if copy or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("the array is shared only where it is; copy it afterwards, or call numpy()")
        if stream != -1:
            loan.share_with(stream or 0)
        return _dlpack.export(self._view, loan.gpu.ordinal)

    def __len__(self) -> int:
        return self.shape[0]

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} of {self.dtype} on GPU {self._loan.gpu.ordinal}>"

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(target, DeviceArray) for target in options.get("out", ())):
            raise TypeError(
                "NumPy cannot write to a DeviceArray; work on its numpy(), or on torch.from_dlpack"
            )
        on_host = (value.numpy() if isinstance(value, DeviceArray) else value for value in inputs)
        where = {"where": np.asarray(options["where"])} if "where" in options else {}
        return getattr(ufunc, method)(*on_host, **options | where)

    def __getitem__(self, index: Any) -> Any:
        return self._read_only()[index]

    def __iter__(self) -> Iterator[Any]:
        return iter(self._read_only())

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (self.numpy(),)

    def __getattr__(self, name: str) -> Any:
        """Such as `max` and `tolist`."""
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a DeviceArray has no attribute {name!r}")
        return getattr(self._read_only(), name)


def field_of(structs: DeviceArray, name: str) -> DeviceArray:
    """Return a view of one field of an array of structs. Counts and flags are signed, as on the CPU."""
    view = structs._view
    fields: Any = view.dtype.fields
    kind, offset = fields[name]
    dtype = np.dtype(f"i{kind.base.itemsize}") if kind.base.kind == "u" else kind.base
    strides = view.strides + (dtype.itemsize,) * kind.ndim
    return DeviceArray(
        structs._loan, View(view.address + offset, view.shape + kind.shape, strides, dtype, view.owner)
    )


class Lender:
    """Results take their memory from here, since the driver is slow to allocate, and waits when it frees."""

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu
        self._spares: defaultdict[tuple[int, int], list[Block]] = defaultdict(list)
        self._captured: list[Block] = []

    def new_array(self, shape: tuple[int, ...], dtype: np.dtype[Any], stream: int) -> DeviceArray:
        """Work on `stream` is to fill it."""
        size, *strides = (math.prod(shape[axis:]) * dtype.itemsize for axis in range(len(shape) + 1))
        spares = self._spares[size, stream]
        loan = Loan(
            self._gpu, spares.pop() if spares else Block(self._gpu, size), stream, spares, self._captured
        )
        return DeviceArray(loan, View(loan.block.address, shape, tuple(strides), dtype, loan))
