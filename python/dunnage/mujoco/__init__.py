"""A MuJoCo robot among Dunnage's cartons and films. docs/python.md is the manual."""

try:
    import mujoco as _mujoco  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "dunnage.mujoco needs MuJoCo; run: pip install mujoco", name="mujoco"
    ) from error

from ._drawing import draw
from ._links import LinkState
from ._simulation import Simulation, StiffCouplingWarning, WorldInvalidError

__all__ = ["LinkState", "Simulation", "StiffCouplingWarning", "WorldInvalidError", "draw"]
