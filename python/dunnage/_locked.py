"""The lock that lets threads share a world or a batch, and what a fork does to it."""

import os
from threading import RLock
from weakref import WeakSet

from ._errors import InputError


class Locked:
    _lock: RLock
    _was_torn = False

    def _make_lock(self) -> None:
        self._lock = RLock()
        _living.add(self)

    def close(self) -> None:
        raise NotImplementedError

    def _closed(self, what: str) -> InputError:
        if self._was_torn:
            return InputError(
                f"another thread was using the {what} when this process was forked; make another here"
            )
        return InputError(f"the {what} is closed; make another")


_living: WeakSet[Locked] = WeakSet()


def _close_those_in_use() -> None:
    """The thread that holds such a lock is not in the child, and may have left a step half done."""
    for own in _living:
        if own._lock.acquire(blocking=False):
            own._lock.release()
        else:
            own._lock, own._was_torn = RLock(), True
            own.close()


os.register_at_fork(after_in_child=_close_those_in_use)
