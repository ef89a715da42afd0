"""Limits that Python must know before it reads or copies anything. The C libraries enforce the same."""

import os
import resource

from ._errors import LimitError

MAX_TRIANGLES = 10_000_000
MAX_MESH_BYTES = 1 << 30
MAX_JSON_BYTES = 1 << 26


def memory_allowed() -> int:
    """Return the machine's bytes, or the process's cap if that is less."""
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    cap = resource.getrlimit(resource.RLIMIT_AS)[0]
    return physical if cap == resource.RLIM_INFINITY else min(cap, physical)


def check_worlds_fit(count: int, bytes_each: int) -> None:
    allowed = memory_allowed()
    if count * bytes_each > allowed:
        raise LimitError(
            f"{count} worlds of {bytes_each / 1e3:.0f} KB need {count * bytes_each / 1e9:.1f} GB, and the "
            f"limit is this process's {allowed / 1e9:.1f} GB; make fewer at once, or use "
            "dunnage.run(worlds=...), which holds one a thread"
        )
