"""Neighbouring hulls leave no way between them, and long hulls are cut without growing."""

import mujoco
import numpy as np
import pytest
from command import collide
from shapes import Mesh, box, turned, write_obj

MM = 1e-3


def sinking(folder, starts, directions):
    """Press a wire of 1 mm along each direction, and return how far it goes, mm."""
    spec = mujoco.MjSpec.from_file(str(folder / "model.xml"))
    for joint in spec.joints:
        spec.delete(joint)
    spec.option.timestep, spec.option.gravity = 0.0005, [0, 0, 0]
    wire = spec.worldbody.add_body()
    for axis in np.eye(3):
        wire.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis, damping=0.05)
    wire.add_geom(type=mujoco.mjtGeom.mjGEOM_CAPSULE, size=[0.5 * MM, 5 * MM, 0], mass=0.001)
    model = spec.compile()
    ends = []
    for start, direction in zip(starts, directions, strict=True):
        data = mujoco.MjData(model)
        data.qpos[:], data.qfrc_applied[:] = start, 0.02 * direction
        mujoco.mj_step(model, data, 600)
        ends.append((data.qpos - start) @ direction / MM)
    return np.array(ends)


@pytest.mark.parametrize(("bore", "wall", "height"), [(15, 5, 60), (40, 6, 50), (25, 4, 120)])
def test_a_wire_stays_in_a_bore(bore, wall, height, tmp_path):
    outline = [(bore, 0), (bore + wall, 0), (bore + wall, height), (bore, height), (bore, 0)]
    mesh = write_obj(tmp_path / "tube.obj", turned([(r * MM, z * MM) for r, z in outline], 64))
    collide(mesh, tmp_path / "out")
    angles = np.radians(np.arange(0, 360, 4))
    outward = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    starts = (bore - 4) * MM * outward + [0, 0, height * MM / 2]
    assert sinking(tmp_path / "out", starts, outward).max() < 5


def test_a_wire_stays_out_of_a_flat_wall_of_two_boxes(tmp_path):
    """The end of an L's foot and the side of its leg lie in one plane."""
    corners = np.array([(0, 0), (80, 0), (80, 20), (20, 20), (20, 80), (0, 80)]) * MM
    rings = np.array([[(x, y, z) for x, y in corners] for z in (0, 60 * MM)])
    walls = [(i, (i + 1) % 6, (i + 1) % 6 + 6) for i in range(6)]
    walls += [(i, (i + 1) % 6 + 6, i + 6) for i in range(6)]
    ends = [(0, i + 1, i) for i in range(1, 5)] + [(6, 6 + i, 7 + i) for i in range(1, 5)]
    mesh = write_obj(tmp_path / "angle.obj", Mesh(rings.reshape(-1, 3), np.array(walls + ends)))
    report = collide(mesh, tmp_path / "out").report
    assert report["hulls"] == 2 and report["excess"] < 0.01 * MM
    for across, along in np.eye(3)[[[0, 1], [1, 0]]]:
        starts = [offset * MM * along - 3 * MM * across + [0, 0, 30 * MM] for offset in (19.8, 20, 20.2)]
        assert sinking(tmp_path / "out", starts, [across] * 3).max() < 4


@pytest.mark.parametrize("millimetres", [(1000, 8, 8), (1000, 3, 3), (600, 300, 2)])
def test_an_oblong_part_is_cut_and_not_thickened(millimetres, tmp_path):
    mesh = write_obj(tmp_path / "rod.obj", box([0, 0, 0], np.array(millimetres) * MM))
    report = collide(mesh, tmp_path / "out", "--split-oblong").report
    assert report["hulls"] > 1 and report["oblong_hulls"] == 0
    assert report["excess"] < 0.01 * MM and not report["warnings"]
