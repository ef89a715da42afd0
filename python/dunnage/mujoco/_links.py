"""One frame of the model, tied to one object of the world."""

from ctypes import sizeof
from dataclasses import dataclass

import mujoco
import numpy as np

from .. import _structs as c
from .._values import Floats
from ._shapes import has_no_joints

# Of the mass that a push on the pad meets. A pad is stable below 4/3, and the robot's pose changes that mass.
PAD_MASS_SHARE = 0.75
HEAVIEST_PAD, LIGHTEST_PAD = 10.0, 1e-6  # kg


@dataclass(slots=True)
class LinkState:
    """Of the last step."""

    force: Floats
    """On the robot, in the world's axes."""
    torque: Floats
    """Likewise, about `centre`."""
    centre: Floats
    """The MuJoCo body's centre of mass. That of a body with no mass may lie far from it."""
    give: float
    """How far a pad stands from its geom."""
    stiffness_ratio: float
    """Stable up to 1."""


class Link:
    """Keeps views of both engines' memory, so that a step copies numbers and makes no arrays."""

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData, kind: str, index: int) -> None:
        self.is_pad = kind == "geom"
        self.body = int(getattr(model, f"{kind}_bodyid")[index])
        self.position: Floats = getattr(data, f"{kind}_xpos")[index]
        self.axes: Floats = getattr(data, f"{kind}_xmat")[index]
        self.applied: Floats = data.xfrc_applied[self.body]
        self.jacobian = np.zeros((6, model.nv))
        self.raw = c.dn_link(sizeof(c.dn_link))
        self.wrench = self._view("force", 6)
        self._model, self._data = model, data
        self._has_twist = not has_no_joints(model, self.body)
        self._body_centre = data.xipos[self.body]
        self._rows = self.jacobian[:3], self.jacobian[3:]
        self._responses = np.zeros((6, model.nv))
        self._position, self._orientation = np.split(self._view("pose", 7), [3])
        self._twist, self._centre = self._view("velocity", 6), self._view("centre", 3)
        self._mobility = self._view("mobility", 36).reshape(6, 6)

    def _view(self, field: str, count: int) -> Floats:
        return np.frombuffer(memoryview(self.raw), np.float64, count, getattr(c.dn_link, field).offset)

    def read(self, timing: c.LinkTiming) -> None:
        """Take the frame from data whose kinematics and inertia are up to date."""
        self._position[:] = self.position
        self._centre[:] = self._body_centre
        mujoco.mju_mat2Quat(self._orientation, self.axes)
        self.raw.timing = timing if self._has_twist else c.LinkTiming.GOAL
        if self._has_twist:
            mujoco.mj_jac(self._model, self._data, *self._rows, self.position, self.body)
            mujoco.mj_solveM(self._model, self._data, self._responses, self.jacobian)
            np.dot(self.jacobian, self._data.qvel, out=self._twist)
            np.dot(self.jacobian, self._responses.T, out=self._mobility)

    def state(self) -> LinkState:
        force, torque = self.wrench.copy().reshape(2, 3)
        return LinkState(force, torque, self._centre.copy(), self.raw.give, self.raw.stiffness_ratio)


def pad_masses(
    model: mujoco.MjModel, data: mujoco.MjData, pads: list[Link], radii: list[float]
) -> list[float]:
    """Return masses that the robot can bear on each pad, even when all are pushed at once."""
    if not pads or model.nv == 0:
        return [HEAVIEST_PAD] * len(pads)
    rows = np.vstack([p.jacobian * np.repeat([1, r], 3)[:, None] for p, r in zip(pads, radii, strict=True)])
    responses = np.empty_like(rows)
    mujoco.mj_solveM(model, data, responses, rows)
    blocks = (rows @ responses.T).reshape(len(pads), 6, len(pads), 6).swapaxes(1, 2)
    # Gershgorin's bound, by blocks.
    mobilities = np.linalg.norm(blocks, 2, axis=(2, 3)).sum(axis=1)
    masses = PAD_MASS_SHARE / np.maximum(mobilities, PAD_MASS_SHARE / HEAVIEST_PAD)
    return [max(float(mass), LIGHTEST_PAD) for mass in masses]
