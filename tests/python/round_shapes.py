"""Round things, and how far a body rolls down a slope in MuJoCo."""

from pathlib import Path

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation
from shapes import Mesh, box, turned

SLOPE = np.radians(6)


def can(sides: int = 48, recess: float = 0.002) -> Mesh:
    """Return a tin can, 68 mm across its rims and 120 mm high."""
    end = [(0.031, recess), (0.0325, 0), (0.034, 0), (0.034, 0.003), (0.033, 0.004)]
    return turned(end + [(radius, 0.12 - z) for radius, z in end[::-1]], sides)


def bottle(sides: int = 48, punt: float = 0) -> Mesh:
    """Return a corked wine bottle, 76 mm wide and 300 mm high."""
    base = [(0.003, punt), (0.03, 0)] if punt else []
    shoulder = [(0.026 + 0.012 * np.cos(t), 0.19 + 0.05 * t / np.pi) for t in np.linspace(0, np.pi, 7)]
    neck = [(0.014, 0.285), (0.0155, 0.286), (0.0155, 0.3)]
    return turned([*base, (0.035, 0), (0.038, 0.004), *shoulder, *neck], sides)


def ring(outline: list[tuple[float, float]], sides: int) -> Mesh:
    """Turn a closed outline, which leaves a hole."""
    vertices, faces = turned([*outline, outline[0]], sides)
    return Mesh(vertices[: -sides - 2], faces[: -2 * sides] % (len(outline) * sides))


def wheel(bore: float, sides: int = 64) -> Mesh:
    """Return a wheel, 100 mm across and 30 mm wide."""
    tread = [(0.048, 0), (0.05, 0.002), (0.05, 0.028), (0.048, 0.03)]
    return ring([(bore, 0), *tread, (bore, 0.03)], sides)


def treaded_wheel() -> Mesh:
    radii = np.where(np.arange(144) % 4 < 3, 0.05, 0.0485)
    return turned([(radii, 0), (radii, 0.03)], 144)


def spoked_wheel() -> list[Mesh]:
    spoke = box((0, -0.003, 0.01), (0.045, 0.003, 0.02))
    return [wheel(0.042), *(spoke.posed((0, 0, 72 * k)) for k in range(5))]


def capsule(length: float, sides: int = 32) -> Mesh:
    """Return a capsule of 20 mm radius, whose straight part has this length."""
    angles = np.linspace(0.02, np.pi / 2, sides // 4 + 1)
    end = [(0.02 * np.sin(angle), -0.02 * np.cos(angle) - length / 2) for angle in angles]
    return turned(end + [(radius, -z) for radius, z in end[::-1]][length == 0 :], sides)


def rolled_fraction(folder: Path, degrees: tuple[float, ...], radius: float, seconds: float = 2) -> float:
    """Lay a body, whose axis was z before it was turned, on the slope. Compare it with a true circle."""
    spec = mujoco.MjSpec.from_file(str(folder / "model.xml"))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1])
    spec.option.gravity = 9.81 * np.array([np.sin(SLOPE), 0, -np.cos(SLOPE)])
    model = spec.compile()
    data, body = mujoco.MjData(model), model.body(1)
    posed = Rotation.from_euler("xyz", degrees, degrees=True)
    turn = Rotation.from_euler("x", 90, degrees=True) * posed.inv()
    data.qpos[:3] = (0, 0, radius) - turn.apply(np.array(body.ipos))
    data.qpos[3:] = np.roll(turn.as_quat(), 1)
    mujoco.mj_step(model, data, round(seconds / model.opt.timestep))
    axis = Rotation.from_quat(np.roll(body.iquat, -1)).inv().apply(posed.apply((0, 0, 1)))
    acceleration = 9.81 * np.sin(SLOPE) / (1 + body.inertia @ axis**2 / (body.mass[0] * radius**2))
    return float(data.xipos[1, 0] / (acceleration * seconds**2 / 2))
