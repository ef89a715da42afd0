"""The engine files, in the engines."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import mujoco
import numpy as np
import pybullet
import pytest
from command import AWKWARD, CHANNEL, Output, collide
from pxr import Gf, Usd, UsdGeom, UsdPhysics
from scipy.spatial.transform import Rotation
from shapes import Floats, Mesh, box, read_obj, write_obj

DRAKE_CONVEX = "{http://drake.mit.edu}declare_convex"
BALL_RADIUS, CUP_FLOOR, CUP_TOLERANCE = 0.03, 0.005, 0.002
BULLET_MARGIN = 0.001
FAR = np.array([1000, 2000, 50])

HOSTILE_NAMES = [
    "a\"b'c",
    "<x>&amp;</x>--",
    "../../up",
    "C:\\dir\\n",
    "手柄",
    "ручка",
    "a b",
    "a_b",
    "A_B",
    "9::lives",
    "%s%n@x@",
    "visual",
    "long" * 100,
]


@pytest.fixture
def bullet() -> Iterator[None]:
    pybullet.connect(pybullet.DIRECT)
    yield
    pybullet.disconnect()


def tensor_from(moments: Floats, quaternion_xyzw: Floats) -> Floats:
    axes = Rotation.from_quat(quaternion_xyzw).as_matrix()
    return axes @ np.diag(moments) @ axes.T


def mujoco_model(output: Output) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_path(str(output.folder / "model.xml"))


def mujoco_points(model: mujoco.MjModel) -> list[Floats]:
    """Return each geom's vertices in the world."""
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    starts, counts = model.mesh_vertadr[model.geom_dataid], model.mesh_vertnum[model.geom_dataid]
    return [
        model.mesh_vert[start : start + count].astype(float) @ turn.reshape(3, 3).T + position
        for start, count, turn, position in zip(starts, counts, data.geom_xmat, data.geom_xpos, strict=True)
    ]


def usd_hulls(stage: Usd.Stage) -> list[Usd.Prim]:
    return [prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.CollisionAPI)]


def usd_points(prim: Usd.Prim) -> Floats:
    mesh = UsdGeom.Mesh(prim)
    to_world = mesh.ComputeLocalToWorldTransform(Usd.TimeCode.Default())
    return np.array([to_world.Transform(Gf.Vec3d(point)) for point in mesh.GetPointsAttr().Get()])


def assert_are_the_hulls(point_sets: list[Floats], output: Output) -> None:
    for points, hull in zip(point_sets, output.hulls.values(), strict=True):
        gaps = np.linalg.norm(points[:, None] - hull.vertices, axis=2)
        assert max(gaps.min(axis=0).max(), gaps.min(axis=1).max()) < 1e-6


def sdf_position(element: ET.Element) -> Floats:
    return np.array(element.findtext("pose", "0 0 0").split()[:3], dtype=float)


@pytest.mark.parametrize("shift", [np.array([0.1, -0.2, 0.3]), FAR])
@pytest.mark.usefixtures("bullet")
def test_every_engine_gets_the_solids_inertia(shift: Floats, tmp_path: Path) -> None:
    sides, degrees, mass = np.array([0.02, 0.05, 0.11]), (20, -35, 70), 0.7
    mesh = write_obj(tmp_path / "block.obj", box(-sides / 2, sides / 2).posed(degrees, shift))
    output = collide(mesh, tmp_path / "out", "--mass", mass)
    moments = mass / 12 * (sides @ sides - sides**2)
    tensor = tensor_from(moments, Rotation.from_euler("xyz", degrees, degrees=True).as_quat())
    found = {"report": (output.report["mass"], output.report["centre_of_mass"], output.report["inertia"])}

    body = mujoco_model(output).body("block")
    found["mjcf"] = (body.mass[0], body.pos + body.ipos, tensor_from(body.inertia, np.roll(body.iquat, -1)))

    loaded = pybullet.loadURDF(str(output.folder / "model.urdf"), flags=pybullet.URDF_USE_INERTIA_FROM_FILE)
    info = pybullet.getDynamicsInfo(loaded, -1)
    found["urdf"] = (info[0], info[3], tensor_from(info[2], info[4]))

    stage = Usd.Stage.Open(str(output.folder / "model.usda"))
    api = UsdPhysics.MassAPI(stage.GetDefaultPrim())
    axes = api.GetPrincipalAxesAttr().Get()
    to_world = UsdGeom.Xform(stage.GetDefaultPrim()).GetLocalTransformation()
    found["usd"] = (
        api.GetMassAttr().Get(),
        to_world.Transform(Gf.Vec3d(api.GetCenterOfMassAttr().Get())),
        tensor_from(np.array(api.GetDiagonalInertiaAttr().Get()), np.array([*axes.imaginary, axes.real])),
    )

    (link,) = ET.parse(output.folder / "model.sdf").iter("link")
    (inertial,) = link.iter("inertial")
    entries = [
        [float(inertial.findtext(f"inertia/i{min(a, b)}{max(a, b)}", "")) for a in "xyz"] for b in "xyz"
    ]
    found["sdf"] = (
        float(inertial.findtext("mass", "")),
        sdf_position(link) + sdf_position(inertial),
        entries,
    )

    for engine, (its_mass, centre, its_tensor) in found.items():
        assert its_mass == pytest.approx(mass), engine
        np.testing.assert_allclose(centre, shift, rtol=0, atol=1e-6, err_msg=engine)
        np.testing.assert_allclose(its_tensor, tensor, atol=1e-4 * moments.max(), err_msg=engine)


def test_density_sets_the_mass(tmp_path: Path) -> None:
    assert collide(CHANNEL, tmp_path, "--density", 7800).report["mass"] == pytest.approx(7800 * 65e-6)


def test_a_ball_lands_on_the_cups_floor_in_mujoco(cup_output: Output) -> None:
    spec = mujoco.MjSpec.from_file(str(cup_output.folder / "model.xml"))
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[1, 1, 1])
    ball = spec.worldbody.add_body(name="ball", pos=[0.001, 0, 0.1])
    ball.add_freejoint()
    ball.add_geom(size=[BALL_RADIUS, 0, 0])
    model = spec.compile()
    model.opt.timestep = 0.0005
    model.geom_solref[:] = (0.002, 1)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 2000)
    height = data.body("ball").xpos[2] - data.body("cup").xpos[2]
    assert height == pytest.approx(CUP_FLOOR + BALL_RADIUS, abs=CUP_TOLERANCE)


@pytest.mark.usefixtures("bullet")
def test_a_ball_lands_on_the_cups_floor_in_bullet(cup_output: Output) -> None:
    pybullet.setGravity(0, 0, -9.81)
    pybullet.setTimeStep(0.001)
    pybullet.loadURDF(str(cup_output.folder / "model.urdf"), useFixedBase=True)
    shape = pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=BALL_RADIUS)
    ball = pybullet.createMultiBody(0.1, shape, basePosition=[0.001, 0, 0.1])
    for _ in range(1000):
        pybullet.stepSimulation()
    height = pybullet.getBasePositionAndOrientation(ball)[0][2]
    assert height == pytest.approx(CUP_FLOOR + BALL_RADIUS + BULLET_MARGIN, abs=CUP_TOLERANCE + 1e-4)


def test_only_hulls_collide_in_mujoco(cup_output: Output) -> None:
    model = mujoco_model(cup_output)
    assert list(model.geom_contype) == list(model.geom_conaffinity) == [0] + [1] * len(cup_output.hulls)
    assert_are_the_hulls(mujoco_points(model)[1:], cup_output)
    assert model.mesh("cup_visual").facenum[0] == cup_output.report["mesh"]["triangles"]


def test_two_models_share_a_mujoco_scene(cup_output: Output, tmp_path: Path) -> None:
    other = collide(CHANNEL, tmp_path / "channel")
    includes = "".join(f'<include file="{output.folder}/model.xml"/>' for output in (cup_output, other))
    (tmp_path / "scene.xml").write_text(f"<mujoco>{includes}</mujoco>")
    assert mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml")).nbody == 3


@pytest.mark.parametrize(
    "mesh",
    [
        Mesh(np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0]]), np.array([[0, 1, 2]])),
        Mesh(
            np.array([[0, 0, 0], [0.1, 0, 0], [0, 0.1, 0], [0.1, 0.1, 0]]), np.array([[0, 1, 2], [1, 3, 2]])
        ).posed((9, 50, 7)),
        box((0, 0, 0), (0.0003, 0.0003, 0.0003)),
        box((0, 0, 0), (1, 0.0002, 0.0002)).posed((9, 50, 7)),
        box((0, 0, 0), (0.3, 0.2, 1e-6)).posed((9, 50, 7)),
    ],
    ids=["triangle", "tilted sheet", "grain", "wire", "foil"],
)
def test_mujoco_takes_shapes_with_next_to_no_volume(mesh: Mesh, tmp_path: Path) -> None:
    output = collide(write_obj(tmp_path / "slight.obj", mesh), tmp_path / "out")
    assert_are_the_hulls(mujoco_points(mujoco_model(output))[1:], output)


def test_usd_is_a_rigid_body_of_convex_hulls(cup_output: Output) -> None:
    stage = Usd.Stage.Open(str(cup_output.folder / "model.usda"))
    assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Z")
    assert stage.GetDefaultPrim().HasAPI(UsdPhysics.RigidBodyAPI)
    assert stage.GetDefaultPrim().HasAPI(UsdPhysics.MassAPI)
    assert_are_the_hulls([usd_points(prim) for prim in usd_hulls(stage)], cup_output)
    for prim, hull in zip(usd_hulls(stage), cup_output.hulls.values(), strict=True):
        assert prim.HasAPI(UsdPhysics.MeshCollisionAPI)
        assert UsdPhysics.MeshCollisionAPI(prim).GetApproximationAttr().Get() == "convexHull"
        assert prim.GetAttribute("physxConvexHullCollision:minThickness").Get() == 0
        assert prim.GetAttribute("physxConvexHullCollision:hullVertexLimit").Get() >= len(hull.vertices)
        assert list(UsdGeom.Mesh(prim).GetFaceVertexIndicesAttr().Get()) == hull.faces.ravel().tolist()
    visual = UsdGeom.Mesh(stage.GetDefaultPrim().GetChild("visual"))
    assert visual.GetFaceCount() == cup_output.report["mesh"]["triangles"]


def test_urdf_and_sdf_declare_one_convex_mesh_a_hull(cup_output: Output) -> None:
    files = [hull["file"] for hull in cup_output.report["hull_list"]]
    urdf = ET.parse(cup_output.folder / "model.urdf").findall("link/collision/geometry/mesh")
    sdf = ET.parse(cup_output.folder / "model.sdf").findall("model/link/collision/geometry/mesh")
    assert [mesh.get("filename") for mesh in urdf] == [mesh.findtext("uri") for mesh in sdf] == files
    assert all(mesh.find(DRAKE_CONVEX) is not None for mesh in urdf + sdf)
    assert not any(mesh.get("optimization") for mesh in sdf), "Gazebo would remake the hull"
    assert ET.parse(cup_output.folder / "model.sdf").getroot().get("version") == "1.7"


@pytest.mark.usefixtures("bullet")
def test_a_far_asset_stays_in_place_and_precise_in_every_engine(tmp_path: Path) -> None:
    output = collide(AWKWARD / "far_from_origin.obj", tmp_path)
    assert "local/" in output.warnings
    assert_are_the_hulls(mujoco_points(mujoco_model(output))[1:], output)
    stage = Usd.Stage.Open(str(tmp_path / "model.usda"))
    assert_are_the_hulls([usd_points(prim) for prim in usd_hulls(stage)], output)

    (link,) = ET.parse(tmp_path / "model.sdf").iter("link")
    meshes = [read_obj(tmp_path / str(uri.text)).popitem()[1] for uri in link.findall("collision//uri")]
    assert_are_the_hulls([mesh.vertices + sdf_position(link) for mesh in meshes], output)

    body = pybullet.loadURDF(str(tmp_path / "model.urdf"), useFixedBase=True)
    ball, centre = (
        pybullet.createCollisionShape(pybullet.GEOM_SPHERE, radius=0.002),
        FAR + np.array([0.02, 0.05, 0.03]),
    )
    nearest = pybullet.getClosestPoints(body, -1, 1, collisionShapeB=ball, collisionShapePositionB=centre)
    gap = output.collider.distance(centre)[0] - 0.002 - BULLET_MARGIN
    assert min(point[8] for point in nearest) == pytest.approx(gap, abs=1e-5)


@pytest.mark.parametrize("stem", ['<a> "b" & 杯\\', "world", "3", "line\nbreak", "caf\udce9"])
@pytest.mark.usefixtures("bullet")
def test_names_stay_text(stem: str, tmp_path: Path) -> None:
    parts = [box((0.02 * i, 0, 0), (0.02 * i + 0.01, 0.01, 0.01)) for i in range(len(HOSTILE_NAMES))]
    mesh = write_obj(tmp_path / f"{stem}.obj", *parts, names=HOSTILE_NAMES)
    output = collide(mesh, tmp_path / "out", "--keep-parts")
    assert set(tmp_path.iterdir()) == {mesh, output.folder}
    assert len({path.name.lower() for path in (output.folder / "hulls").iterdir()}) == len(HOSTILE_NAMES)
    assert sorted(hull["part"] for hull in output.report["hull_list"]) == sorted(HOSTILE_NAMES)

    labels = [hull["name"] for hull in output.report["hull_list"]]
    assert all(hull["name"].startswith(hull["part"][:100]) for hull in output.report["hull_list"])
    assert list(output.hulls) == labels
    model = mujoco_model(output)
    assert [model.geom(i + 1).name for i in range(len(labels))] == [
        f"{model.body(1).name}_{name}" for name in labels
    ]
    stage = Usd.Stage.Open(str(output.folder / "model.usda"))
    assert [prim.GetMetadata("displayName") for prim in usd_hulls(stage)] == labels
    assert [shape.get("name") for shape in ET.parse(output.folder / "model.urdf").iter("collision")] == labels
    sdf_names = [shape.get("name") for shape in ET.parse(output.folder / "model.sdf").iter("collision")]
    assert sdf_names == [label.replace("::", ":_") for label in labels]
    assert len(
        pybullet.getCollisionShapeData(pybullet.loadURDF(str(output.folder / "model.urdf")), -1)
    ) == len(labels)
