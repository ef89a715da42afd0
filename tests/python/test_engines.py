"""The engine files, in the engines."""

import os
import re
import shutil
import subprocess
import sys
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from pathlib import Path

import dunnage.coacd
import mujoco
import numpy as np
import pybullet
import pytest
import trimesh
from command import AWKWARD, CHANNEL, ROOT, Output, collide, run
from measure import Collider, spread_over
from pxr import Gf, Usd, UsdGeom, UsdPhysics
from scipy.spatial.transform import Rotation
from shapes import Floats, Mesh, box, cup, read_obj, turned, write_obj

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

HOST_SETTINGS = {
    "folders": '<compiler meshdir="meshes" assetdir="assets"/>',
    "angles": '<compiler angle="radian" eulerseq="ZYX" fitaabb="true"/>',
    "inertia": '<compiler inertiafromgeom="true"/>',
    "mesh": '<default><mesh scale=".001 .001 .001" inertia="exact" maxhullvert="4"/></default>',
    "shape": '<default><geom type="capsule" size="1 1" pos="1 2 3" axisangle="1 0 0 30"/></default>',
    "turn": '<default><geom quat="0 1 0 0"/></default>',
    "mass": '<default><geom mass="3" density="5" shellinertia="true"/></default>',
    "contact": '<default><geom contype="0" conaffinity="0" group="1" margin="0.1" gap="0.1"/></default>',
}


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
    output = collide(write_obj(tmp_path / "slight.obj", mesh), tmp_path / "out", "--primitives", "off")
    assert_are_the_hulls(mujoco_points(mujoco_model(output))[1:], output)
    from_urdf = mujoco.MjModel.from_xml_path(str(output.folder / "model.urdf"))
    assert_are_the_hulls(mujoco_points(from_urdf), output)


@pytest.mark.parametrize(
    ("settings", "way"),
    [(name, "attach") for name in HOST_SETTINGS]
    + [(name, "include") for name in HOST_SETTINGS if name != "folders"],
)
def test_a_mujoco_host_changes_neither_shape_nor_mass(settings, way, cup_output, tmp_path, monkeypatch):
    if settings == "inertia" and mujoco.mj_version() < 336:
        pytest.skip("this MuJoCo refuses a body whose geoms weigh nothing")
    if settings == "folders" and mujoco.mj_version() < 337:
        pytest.skip("this MuJoCo applies the host's folders to an attached model")
    shutil.copytree(cup_output.folder, tmp_path / "cup")
    use = {
        "include": '<include file="cup/model.xml"/>',
        "attach": '<asset><model file="cup/model.xml"/></asset>'
        '<worldbody><attach model="cup" body="cup" prefix="my_"/></worldbody>',
    }
    (tmp_path / "host.xml").write_text(f"<mujoco>{HOST_SETTINGS[settings]}{use[way]}</mujoco>")
    monkeypatch.chdir(tmp_path)
    model, count = mujoco.MjModel.from_xml_path("host.xml"), len(cup_output.hulls)

    assert_are_the_hulls(mujoco_points(model)[1:], cup_output)
    colliding = model.mesh_graph[model.mesh_graphadr[model.geom_dataid[1:]]]
    assert list(colliding) == [len(hull.vertices) for hull in cup_output.hulls.values()]
    assert list(model.geom_contype) == list(model.geom_conaffinity) == [0] + [1] * count
    assert list(model.geom_group) == [2] + [3] * count
    assert not model.geom_margin.any() and not model.geom_gap.any()
    body = model.body(1)
    assert body.mass[0] == pytest.approx(0.25)
    np.testing.assert_allclose(body.ipos, cup_output.report["centre_of_mass"], atol=1e-9)
    np.testing.assert_allclose(
        tensor_from(body.inertia, np.roll(body.iquat, -1)), cup_output.report["inertia"], atol=1e-9
    )


def test_a_mujoco_host_with_a_meshdir_includes_it_when_opened_by_its_full_path(cup_output, tmp_path):
    shutil.copytree(cup_output.folder, tmp_path / "cup")
    host = tmp_path / "host.xml"
    host.write_text('<mujoco><compiler meshdir="meshes"/><include file="cup/model.xml"/></mujoco>')
    assert_are_the_hulls(mujoco_points(mujoco.MjModel.from_xml_path(str(host)))[1:], cup_output)


def test_meshes_of_one_name_share_a_mujoco_scene(tmp_path: Path) -> None:
    meshes = []
    for folder, side in (("small", 0.02), ("large", 0.05)):
        (tmp_path / folder).mkdir()
        meshes.append(write_obj(tmp_path / folder / "textured.obj", box((0, 0, 0), (side, side, side))))
    run("collide", *meshes, "-o", tmp_path / "out", "--primitives", "off")
    names = ["textured", "textured_2"]
    includes = "".join(f'<include file="out/{name}/model.xml"/>' for name in names)
    (tmp_path / "host.xml").write_text(f"<mujoco>{includes}</mujoco>")
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "host.xml"))
    assert [model.body(name).mass[0] for name in names] == pytest.approx([0.008, 0.125])
    assert [np.ptp(points) for points in mujoco_points(model)] == pytest.approx([0.02, 0.02, 0.05, 0.05])


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="that MuJoCo has no wheel for this Python")
def test_the_oldest_release_allowed_passes_too(tmp_path: Path) -> None:
    (oldest,) = re.findall(r'"mujoco>=([\d.]+)"', (ROOT / "pyproject.toml").read_text())
    install = ["install", "--quiet", "--no-compile", "--no-deps", "--target", tmp_path, f"mujoco=={oldest}"]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    program = f"import sys, mujoco, pytest; assert mujoco.__version__ == '{oldest}'; sys.exit(pytest.main())"
    tests = [__file__, ROOT / "tests/python/test_convert_urdf.py", "-k", "(mujoco or robot) and not oldest"]
    environment = {**os.environ, "PYTHONPATH": str(tmp_path), "MUJOCO_GL": "disable"}
    subprocess.run([sys.executable, "-c", program, *tests], env=environment, check=True)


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


def ball() -> Mesh:
    sphere = trimesh.creation.icosphere(3, 0.1)
    return Mesh(sphere.vertices, sphere.faces)


def disc(thickness: float) -> Mesh:
    return turned([(0.1, 0), (0.1, thickness)], 60)


def cone(sides: int) -> Mesh:
    solid = trimesh.creation.cone(0.05, 0.05, sides)
    return Mesh(solid.vertices, solid.faces)


@pytest.mark.parametrize(
    ("mesh", "options", "is_split"),
    [
        (turned([(0.004, 0), (0.004, 0.03)], 12).posed(shift=(1, 0, 0)), "", False),
        (ball(), "--max-hulls 1 --max-vertices 34", False),
        (ball(), "--max-hulls 1 --max-vertices 48", True),
        (ball(), "--max-hulls 1 --max-vertices 255", True),
        (cone(32), "--tolerance 0.05mm --max-vertices 34", True),
        (disc(0.004), "--tolerance 0.1mm --max-vertices 128", True),
        (disc(1e-5), "", False),
        (disc(1e-5).posed((9, 50, 7)), "--tolerance 0.1mm --max-vertices 128", True),
    ],
    ids=["peg", "ball of 34", "ball of 48", "ball of 255", "cone", "disc", "foil", "tilted foil"],
)
def test_usd_holds_a_hull_in_pieces_that_physx_cooks_whole(mesh, options, is_split, tmp_path):
    output = collide(
        write_obj(tmp_path / "solid.obj", mesh), tmp_path / "out", "--primitives", "off", *options.split()
    )
    (hull,) = output.hulls.values()
    stage = Usd.Stage.Open(str(output.folder / "model.usda"))
    prims = usd_hulls(stage)
    assert (len(prims) > 1, prims[0].GetName()) == (is_split, "hull_000")
    assert_are_the_hulls([np.vstack([usd_points(prim) for prim in prims])], output)
    surface = spread_over(hull.vertices[hull.faces], 1000)
    inside = surface + np.linspace(0, 1, len(surface))[:, None] * (hull.vertices.mean(axis=0) - surface)
    pieces = Collider([usd_points(prim) for prim in prims]).hulls
    samples = np.column_stack([np.vstack([surface, inside]), np.ones(2 * len(surface))])
    assert np.min([(samples @ piece.equations.T).max(axis=1) for piece in pieces], axis=0).max() < 1e-7

    for prim, piece in zip(prims, pieces, strict=True):
        assert piece.volume > 0.3 * output.report["hull_list"][0]["volume"]
        # What follows are PhysX's limits, which it applies to the points before their transform.
        points = np.array(UsdGeom.Mesh(prim).GetPointsAttr().Get())
        (cooked,) = Collider([points]).hulls
        size = np.ptp(points, axis=0).sum() / 2
        heights = points @ cooked.equations[:, :3].T + cooked.equations[:, 3]
        assert len(points) <= 34 and (heights > -1e-6 * size).sum(axis=0).max() <= 31
        assert size > 1, "its plane tolerance is never under 0.0007 units"
        assert -heights.min(axis=0).max() > 5 * 0.0007 * size
        assert np.abs(points).max() < 1.5 * size


@pytest.mark.parametrize(
    ("millimetres", "degrees", "is_oblong"),
    [
        ((300, 300, 4), 0, False),
        ((300, 300, 3.2), 0, False),
        ((300, 300, 2.8), 0, True),
        ((600, 8, 8), 0, False),
        ((8, 8, 1200), 0, True),
        ((1200, 8, 8), 45, False),
    ],
)
def test_a_box_is_oblong_where_physx_finds_it_so(millimetres, degrees, is_oblong, tmp_path):
    mesh = write_obj(tmp_path / "box.obj", box((0, 0, 0), millimetres).posed((0, 0, degrees), scale=0.001))
    assert collide(mesh, tmp_path / "whole", "--primitives", "off").report["oblong_hulls"] == is_oblong
    split = collide(mesh, tmp_path / "split", "--split-oblong", "--primitives", "off").report
    assert (split["hulls"] > 1, split["oblong_hulls"]) == (is_oblong, 0)


def test_coacd_scripts_get_hulls_that_fit_physx() -> None:
    ((vertices, _),) = dunnage.coacd.run_coacd(dunnage.coacd.Mesh(*ball()), max_convex_hull=1)
    assert len(vertices) <= 34


@pytest.mark.parametrize(
    ("mesh", "degrees"),
    [(box((0, 0, 0), (0.1, 0.1, 0.001)), 0.1), (cup().posed(shift=FAR), 25), (ball(), 10)],
    ids=["plate", "far cup", "ball"],
)
def test_the_visual_mesh_has_the_normals_that_drake_needs(mesh: Mesh, degrees: float, tmp_path: Path) -> None:
    folder = collide(write_obj(tmp_path / "solid.obj", mesh), tmp_path / "out").folder
    path = folder / ET.parse(folder / "model.sdf").findtext(".//visual//uri", "")
    assert folder / ET.parse(folder / "model.urdf").findall(".//visual//mesh")[0].attrib["filename"] == path
    visual = trimesh.load(path, process=False)
    assert len(visual.faces) == len(mesh.faces)
    lines = [line.split() for line in path.read_text().splitlines()]
    normals = np.array([words[1:] for words in lines if words[0] == "vn"], dtype=float)
    corners = np.array(
        [[int(word.split("//")[1]) - 1 for word in words[1:]] for words in lines if words[0] == "f"]
    )
    np.testing.assert_allclose(np.linalg.norm(normals, axis=1), 1, atol=1e-4)
    assert np.einsum("fci,fi->fc", normals[corners], visual.face_normals).min() > np.cos(np.radians(degrees))
    again = collide(folder / "visual.obj", tmp_path / "again").report
    assert (again["mesh"]["open_edges"], again["volume"]) == (0, pytest.approx(abs(visual.volume)))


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
    output = collide(AWKWARD / "far_from_origin.obj", tmp_path, "--primitives", "off")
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
