"""Makes a long C call that Ctrl-C can stop."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from ctypes import c_int, c_void_p, cast, pointer, sizeof
from typing import TypeVar

from . import _structs as c

SIGNAL_INTERVAL = 0.05  # s, between looks for one that went to another thread

Result = TypeVar("Result")


def stoppable(work: Callable[[c.dn_run_def], Result], threads: int = 1) -> Result:
    """Python takes signals only on its main thread, and only outside C, so that thread just waits."""
    stop = c_int()
    run = c.dn_run_def(sizeof(c.dn_run_def), threads, stop=cast(pointer(stop), c_void_p))
    if threading.current_thread() is not threading.main_thread():
        return work(run)
    with ThreadPoolExecutor(1, "dunnage") as pool:
        try:
            future = pool.submit(work, run)
            while not future.done():
                wait([future], SIGNAL_INTERVAL)
            return future.result()
        finally:
            stop.value = 1
