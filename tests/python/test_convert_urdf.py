"""`dunnage convert` on URDF, judged by PyBullet and MuJoCo."""

import shutil
import xml.etree.ElementTree as ET

import dunnage
import mujoco
import numpy as np
import pybullet
import pytest
from command import snapshot
from dunnage.convert import convert
from PIL import Image
from shapes import box, cup, write_obj

BRICK = box((0, 0, 0), (0.01, 0.02, 0.03))
INERTIAL = """<inertial><origin xyz="0 0.01 0.02" rpy="0.1 0 0"/><mass value="0.4"/>
  <inertia ixx="0.002" iyy="0.003" izz="0.004" ixy="0.0001" ixz="0" iyz="0"/></inertial>"""

ROBOT = """<?xml version="1.0"?>
<robot name="arm">
  <!-- the holder -->
  <link name="base">{inertial}
    <visual><geometry><mesh filename="package://arm_description/meshes/look.obj"/></geometry></visual>
    <collision name="cup"><origin xyz="0 0 0.1" rpy="0 0 0.5"/>
      <geometry><mesh filename="package://arm_description/meshes/cup.obj" scale=".001 .001 .001"/></geometry>
    </collision>
    <collision><origin xyz="0 0 -0.5"/><geometry><box size="0.1 0.1 0.1"/></geometry></collision>
  </link>
  <link name="upper">{inertial}
    <collision><origin xyz="0.1 0 0" rpy="0.3 0.2 0.1"/>
      <geometry><mesh filename="file://{package}/meshes/brick.obj" scale="1 -2 3"/></geometry></collision>
  </link>
  <link name="lower">{inertial}
    <collision><geometry><mesh filename="../meshes/brick.dae"/></geometry></collision>
  </link>
  <joint name="shoulder" type="continuous"><parent link="base"/><child link="upper"/>
    <origin xyz="1 0 0" rpy="0.4 0 0"/><axis xyz="0 1 0"/></joint>
  <joint name="elbow" type="continuous"><parent link="upper"/><child link="lower"/>
    <origin xyz="0.5 0 0"/><axis xyz="1 0 0"/></joint>
</robot>"""

DAE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.01"/><up_axis>Y_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="30">{vertices}</float_array><technique_common>
<accessor source="#a" count="10" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="16"><input semantic="VERTEX" source="#v" offset="0"/><p>{faces}</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def spelled(values):
    return " ".join(map(str, values.ravel()))


def write_dae(path):
    path.write_text(DAE.format(vertices=spelled(100 * BRICK.vertices), faces=spelled(BRICK.faces)))


def observe(path):
    """What PyBullet makes of the robot, and where a ball that is dropped on its base comes to rest."""
    client = pybullet.connect(pybullet.DIRECT)
    try:
        robot = pybullet.loadURDF(str(path), useFixedBase=True, flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
        for joint, angle in enumerate((0.7, -1.1)):
            pybullet.resetJointState(robot, joint, angle)
        pybullet.performCollisionDetection()
        dynamics = [pybullet.getDynamicsInfo(robot, link) for link in (0, 1)]
        seen = {
            "masses": np.array([np.hstack([info[0], *info[2:5]]) for info in dynamics]),
            "frames": np.array([np.hstack(pybullet.getLinkState(robot, link)[:6]) for link in (0, 1)]),
        }
        sphere = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=0.01)
        ball = pybullet.createMultiBody(0.01, sphere)
        seen["gaps"] = []
        for link in (0, 1):
            for offset in 0.3 * np.vstack([np.eye(3), -np.eye(3)]):
                pybullet.resetBasePositionAndOrientation(
                    ball, seen["frames"][link, :3] + offset, (0, 0, 0, 1)
                )
                seen["gaps"].append(min(p[8] for p in pybullet.getClosestPoints(robot, ball, 1, link)))
        pybullet.resetBasePositionAndOrientation(ball, (0, 0, 0.18), (0, 0, 0, 1))
        pybullet.setGravity(0, 0, -9.81)
        for _ in range(150):
            pybullet.stepSimulation()
        return {**seen, "ball": pybullet.getBasePositionAndOrientation(ball)[0][2]}
    finally:
        pybullet.disconnect(client)


def test_pybullet_sees_the_same_robot_with_a_cup_that_holds_a_ball(tmp_path):
    package = tmp_path / "source/arm_description"
    for folder in ("urdf", "meshes", "pictures"):
        (package / folder).mkdir(parents=True)
    write_obj(package / "meshes/cup.obj", cup(8).posed(scale=1000))
    brick = write_obj(package / "meshes/brick.obj", BRICK)
    write_dae(package / "meshes/brick.dae")
    (package / "meshes/look.obj").write_text("mtllib my look.mtl\n" + brick.read_text())
    (package / "meshes/my look.mtl").write_text("newmtl wood\nmap_Kd -s 1 1 1 ../pictures/wood.png\n")
    Image.new("RGB", (2, 2)).save(package / "pictures/wood.png")
    text = ROBOT.format(inertial=INERTIAL, package=package)
    (package / "urdf/arm.urdf").write_text(text)
    (package / "urdf/plain.urdf").write_text(text.replace("file://", ""))
    before, original = snapshot(package), observe(package / "urdf/plain.urdf")

    result = convert(package / "urdf/arm.urdf", tmp_path / "out", tolerance="5%", effort=0)
    assert result.passed and snapshot(package) == before
    shutil.rmtree(package)
    folder = (tmp_path / "out").rename(tmp_path / "moved")
    copy = observe(folder / "arm.urdf")
    assert np.array_equal(copy["masses"], original["masses"])
    assert np.array_equal(copy["frames"], original["frames"])
    np.testing.assert_allclose(copy["gaps"], original["gaps"], atol=1.5e-3)  # Bullet's margin is 1 mm
    assert original["ball"] == pytest.approx(0.17, abs=0.003)
    assert copy["ball"] == pytest.approx(0.115, abs=0.006)
    assert (folder / "assets/pictures/wood.png").exists() and (folder / "assets/meshes/my look.mtl").exists()
    assert "<!-- the holder -->" in (folder / "arm.urdf").read_text()
    assert len(ET.parse(folder / "arm.urdf").findall("link/collision/geometry/box")) == 1
    model = mujoco.MjModel.from_xml_path(str(folder / "arm.urdf"))
    assert model.nmesh == sum(mesh["hulls"] for mesh in result.report["meshes"])
    assert model.body("lower").mass == 0.4


def one_link(folder, *collisions, top=""):
    body = "".join(
        f"<collision>{origin}<geometry><mesh {mesh}/></geometry></collision>" for origin, mesh in collisions
    )
    (folder / "r.urdf").write_text(
        f'<robot name="r">{top}<link name="a"/><link name="b">{body}</link>'
        '<joint name="j" type="continuous"><parent link="a"/><child link="b"/></joint></robot>'
    )
    return folder / "r.urdf"


def test_a_link_without_an_inertial_is_reported_or_weighed_from_its_meshes(tmp_path):
    (tmp_path / "meshes").mkdir()
    write_obj(tmp_path / "meshes/brick.obj", BRICK)
    model = one_link(
        tmp_path,
        ('<origin xyz="0.1 0 0" rpy="0.3 0.6 0.9"/>', 'filename="brick.obj"'),
        ("", 'filename="brick.obj" scale="-1 1 1"'),
        top='<mujoco><compiler meshdir="meshes"/></mujoco>',
    )
    plain = convert(model, tmp_path / "out")
    assert '<link name="b">: it has no <inertial>' in plain.report["warnings"][0]
    assert "<inertial" not in plain.model.read_text()
    weighed = convert(model, tmp_path / "out", density=1000)
    original, copy = (mujoco.MjModel.from_xml_path(str(path)).body("b") for path in (model, weighed.model))
    assert copy.mass == pytest.approx(0.012) and not weighed.report["warnings"]
    np.testing.assert_allclose(copy.ipos, original.ipos, atol=1e-8)
    np.testing.assert_allclose(copy.inertia, original.inertia, rtol=1e-5)


def test_a_dae_files_up_axis_counts_only_when_asked(tmp_path):
    write_dae(tmp_path / "brick.dae")
    model = one_link(tmp_path, ("", 'filename="brick.dae"'))
    for up, size in ((None, (0.01, 0.02, 0.03)), ("auto", (0.01, 0.03, 0.02))):
        convert(model, tmp_path / "out", up=up)
        lines = (tmp_path / "out/hulls/brick_hull_000.obj").read_text().splitlines()
        points = np.array([line.split()[1:] for line in lines if line.startswith("v ")], dtype=float)
        np.testing.assert_allclose(np.ptp(points, axis=0), size, atol=1e-5)


def test_packages_are_found_by_option_by_environment_and_by_their_manifest(tmp_path, monkeypatch):
    monkeypatch.delenv("ROS_PACKAGE_PATH", raising=False)
    package = tmp_path / "ros/kit"
    package.mkdir(parents=True)
    write_obj(package / "brick.obj", BRICK)
    model = one_link(tmp_path, ("", 'filename="package://kit/brick.obj"'))
    with pytest.raises(dunnage.InputError, match=r"r\.urdf:1: <mesh>: cannot find .* --package kit=DIR"):
        convert(model, tmp_path / "out")
    assert convert(model, tmp_path / "out", packages={"kit": package}).report["meshes"]
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(package.parent))
    assert convert(model, tmp_path / "out").report["meshes"]
    package = package.rename(tmp_path / "kit-main")
    (package / "package.xml").write_text("<package><name>kit</name></package>")
    assert convert(shutil.copy(model, package), tmp_path / "out").report["meshes"]


@pytest.mark.parametrize(
    ("mesh", "top", "message"),
    [
        ('filename="empty.stl"', "", r"<mesh>: .*empty\.stl: .*--skip"),
        ('filename="ftp://127.0.0.1/a.stl"', "", "not a local file"),
        ('filename="empty.stl" scale="1 2"', "", 'scale is "1 2"'),
        ('filename="empty.stl"', '<xacro:include filename="a"/>', "run `xacro`"),
    ],
)
def test_a_bad_robot_is_refused(tmp_path, mesh, top, message):
    (tmp_path / "empty.stl").touch()
    with pytest.raises(dunnage.InputError, match=message):
        convert(one_link(tmp_path, ("", mesh), top=top), tmp_path / "out")
    assert not (tmp_path / "out").exists()
