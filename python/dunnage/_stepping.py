"""What a world and a batch share: names, and stepping that Ctrl-C can stop."""

from ctypes import Array, c_void_p, sizeof
from difflib import get_close_matches
from time import perf_counter

from . import _structs as c
from ._errors import InputError
from ._library import call, core
from ._values import whole_number

SLICE = 0.02  # s, between looks for a signal
MAX_STEPS = 2**62


def index_of(indices: dict[str, int], name: str) -> int:
    try:
        return indices[name]
    except (KeyError, TypeError):
        nearest = get_close_matches(str(name), indices, 1)
        remedy = f"did you mean {nearest[0]!r}?" if nearest else f"give one of {list(indices)[:20]}"
        raise InputError(f"no object is called {name!r:.80}; {remedy}") from None


def wrong_kind(name: str, wanted: str) -> InputError:
    return InputError(f"{name!r} is not {wanted}; name one that is")


def step_worlds(addresses: "Array[c_void_p]", steps: int, threads: int) -> None:
    """Step in slices. Python takes signals between them, when the worlds have all taken the same steps."""
    left, share = whole_number(steps, "steps", 0, MAX_STEPS), 1
    run = c.dn_run_def(sizeof(c.dn_run_def), threads)
    while left > 0:
        share, start = min(share, left), perf_counter()
        call(core.dn_worlds_step, addresses, len(addresses), share, run)
        left -= share
        share = max(1, min(8 * share, int(share * SLICE / max(perf_counter() - start, 1e-9))))
