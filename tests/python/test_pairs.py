"""An insertion of a partner mesh holds between the two colliders, in MuJoCo."""

import json

import dunnage
import mujoco
import numpy as np
import pytest
from command import collide, write_task
from scipy.spatial.transform import Rotation
from shapes import box, turned, write_obj

MM = 1e-3


def deepest_overlap(still, moving, path, degrees=(0, 0, 0)):
    """Return the deepest contact as the origin of one model goes along the path, mm."""
    spec = mujoco.MjSpec()
    for prefix, folder in (("a", still), ("b", moving)):
        model = mujoco.MjSpec.from_file(str(folder / "model.xml"))
        spec.worldbody.add_frame().attach_body(model.worldbody.first_body(), prefix, "")
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[10:14] = np.roll(Rotation.from_euler("xyz", degrees, degrees=True).as_quat(), 1)
    deepest = 0
    for position in path:
        data.qpos[7:10] = position
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        deepest = max(deepest, -min(data.contact.dist, default=0))
    return deepest / MM


def round_mesh(path, outline, sides=48):
    return write_obj(path, turned([(r * MM, z * MM) for r, z in outline], sides))


def insertion(partner, start, end, degrees=(0, 0, 0), **others):
    shape = {"mesh": {"file": str(partner), "rotation": list(degrees)}}
    return {"kind": "insert", "shape": shape, "from": list(start), "to": list(end), **others}


def test_cups_nest_in_copies_of_one_collider(tmp_path):
    """The wall slopes by 1 in 4 and is 2 mm thick, so the meshes touch at a pitch of 8 mm."""
    mesh = round_mesh(tmp_path / "cup.obj", [(0, 0), (20, 0), (35, 60), (33, 60), (18.5, 2), (0, 2)])
    task = write_task(tmp_path, interactions=[insertion(mesh, [0, 0, 0.1], [0, 0, 0.042])])
    out = collide(mesh, tmp_path / "out", "--task", task).folder
    assert (out / "partner/hulls.obj").read_text().split("\n", 1)[1] == (out / "hulls.obj").read_text().split(
        "\n", 1
    )[1]
    assert deepest_overlap(out, out, np.linspace([0, 0, 0.07], [0, 0, 0.012], 60)) == 0
    assert deepest_overlap(out, out, [[0, 0, 0.002]]) > 0.5


@pytest.mark.parametrize("degrees", [(0, 0, 0), (180, 0, 30)])
def test_a_lid_with_a_skirt_seats_on_its_jar(degrees, tmp_path):
    """Both are concave where they meet, with 0.4 mm between them."""
    jar = round_mesh(tmp_path / "jar.obj", [(0, 0), (30, 0), (30, 40), (20, 40), (20, 50), (0, 50)])
    outline = [(0, 2), (20.4, 2), (20.4, -6), (24, -6), (24, 6), (0, 6)]
    if degrees[0]:
        outline = [(r, -z) for r, z in reversed(outline)]
    lid = round_mesh(tmp_path / "lid.obj", outline)
    start, end = [0, 0, 0.08], [0, 0, 0.0484]
    task = write_task(tmp_path, interactions=[insertion(lid, start, end, degrees, play="0.1mm")])
    out = collide(jar, tmp_path / "out", "--task", task).folder
    for aside in ([0, 0, 0], [0.1 * MM, 0, 0], [0, -0.1 * MM, 0]):
        assert deepest_overlap(out, out / "partner", np.linspace(start, end, 30) + aside, degrees) == 0
    assert deepest_overlap(out, out / "partner", [np.add(end, [2 * MM, 0, 0])], degrees) > 0.5
    report = json.loads((out / "partner/report.json").read_text())
    assert report["passed"] and report["excess"] <= 0.02 * 48 * MM and report["mesh"]["path"] == str(lid)


def test_a_plug_seats_on_the_floor_that_it_touches_and_each_partner_has_a_folder(tmp_path):
    socket = round_mesh(tmp_path / "socket.obj", [(0, 0), (20, 0), (20, 30), (8, 30), (8, 10), (0, 10)])
    plug = round_mesh(tmp_path / "plug.obj", [(0, -20), (7.7, -20), (7.7, 5), (15, 5), (15, 20), (0, 20)])
    key = write_obj(tmp_path / "key.obj", box([-5 * MM] * 3, [5 * MM] * 3))
    start, end = [0, 0, 0.06], [0, 0, 0.03]
    interactions = [insertion(plug, start, end), insertion(key, start, [0, 0, 0.02])]
    out = collide(socket, tmp_path / "out", "--task", write_task(tmp_path, interactions=interactions)).folder
    assert deepest_overlap(out, out / "partner", np.linspace(start, end, 31)) < 0.00035 * (40 + 40)
    assert deepest_overlap(out, out / "partner_2", np.linspace(start, [0, 0, 0.02], 31)) == 0
    result = dunnage.collide(socket, task={"interactions": interactions})
    assert [one["partner"] for one in result.report["interactions"]] == ["partner", "partner_2"]
    assert np.ptp(result.partners[1][0].vertices, axis=0) == pytest.approx([10 * MM] * 3)
    collide(socket, out)
    assert not list(out.glob("partner*/**/*.*"))
