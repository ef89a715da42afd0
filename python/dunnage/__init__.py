"""Verified convex colliders, cartons on suction cups and thin film. docs/python.md is the manual."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ._api import *  # noqa: F403
    from ._api import __version__ as __version__
else:
    # The names of _api load on first use, so that the command starts without NumPy and the libraries.
    def __getattr__(name: str) -> object:
        if not name.startswith("_") or name in ("__all__", "__version__"):
            from . import _api

            globals().update({key: getattr(_api, key) for key in [*_api.__all__, "__all__", "__version__"]})
            if name in globals():
                return globals()[name]
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
