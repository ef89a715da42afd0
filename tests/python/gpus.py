"""The GPU of the tests: a real one if there is one, and otherwise the stand-in for its driver."""

import ctypes
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import fields
from functools import cache

import numpy as np
import pytest
from command import DUNNAGE, ROOT

BUILD = DUNNAGE.parent
STAND_IN = BUILD / "tests" / "c" / "stand_in" / "libcuda.so.1"

needs_support = pytest.mark.skipif(sys.platform != "linux", reason="GPUs are supported on Linux")


@cache
def has_real_gpu():
    """Ask in another process, since this one can load only one driver."""
    probe = "import ctypes, sys; sys.exit(ctypes.CDLL('libcuda.so.1').cuInit(0) != 0)"
    return subprocess.run([sys.executable, "-c", probe], capture_output=True, check=False).returncode == 0


@cache
def driver():
    return ctypes.CDLL("libcuda.so.1" if has_real_gpu() else STAND_IN)


def on_stand_in(program, **settings):
    """Return what a program prints in a process that has the stand-in, whatever GPU there is."""
    env = {
        **os.environ,
        "LD_LIBRARY_PATH": str(STAND_IN.parent),
        "PYTHONPATH": str(ROOT / "python"),
        **settings,
    }
    result = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, env=env, check=False
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def cuda(name, *arguments):
    """Call the driver as a user's program would, in the primary context."""
    context = ctypes.c_void_p()
    assert driver().cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert driver().cuCtxPushCurrent_v2(context) == 0
    result = getattr(driver(), name)(*arguments)
    assert driver().cuCtxPopCurrent_v2(ctypes.byref(context)) == 0
    assert driver().cuDevicePrimaryCtxRelease_v2(0) == 0
    assert result == 0, f"{name} gave error {result}"


def new_stream():
    stream = ctypes.c_void_p()
    cuda("cuStreamCreate", ctypes.byref(stream), 1)  # which does not wait for the default stream
    return stream.value


@contextmanager
def capture(stream):
    """Give a function that launches the captured graph, once the block has ended."""
    stream, graph, instance = ctypes.c_void_p(stream), ctypes.c_void_p(), ctypes.c_void_p()
    cuda("cuStreamBeginCapture_v2", stream, 0)
    try:
        yield lambda: cuda("cuGraphLaunch", instance, stream)
    finally:
        cuda("cuStreamEndCapture", stream, ctypes.byref(graph))
    cuda("cuGraphInstantiateWithFlags", ctypes.byref(instance), graph, ctypes.c_ulonglong(0))


def assert_close(ours, theirs, tolerance=1e-6):
    """Compare a state from the GPU with one from the CPU, field by field."""
    for field in fields(theirs):
        got, wanted = getattr(ours, field.name), getattr(theirs, field.name)
        if isinstance(wanted, np.ndarray):
            assert (got.shape, got.dtype.kind) == (wanted.shape, wanted.dtype.kind), field.name
            np.testing.assert_allclose(got.numpy(), wanted, tolerance, tolerance, err_msg=field.name)
        else:
            assert got == wanted
