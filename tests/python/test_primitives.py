"""Primitives and round hulls: what is found, what is proved of it, and what it does in the engines."""

import json
import pickle
import xml.etree.ElementTree as ET
from pathlib import Path

import dunnage
import dunnage.coacd
import mujoco
import numpy as np
import pybullet
import pytest
import trimesh
from command import collide
from measure import distance_to_triangles, spread_over
from pxr import Usd, UsdGeom, UsdPhysics
from round_shapes import bottle, can, capsule, ring, rolled_fraction, spoked_wheel, treaded_wheel, wheel
from scipy.spatial.transform import Rotation
from shapes import Floats, Mesh, box, turned, write_obj

TURN = (20, -35, 70)
SHIFT = np.array([0.1, -0.2, 0.3])
CYLINDER = turned([(0.033, -0.06), (0.033, 0.06)], 96)
PRIMITIVES = {
    "box": (box((-0.01, -0.025, -0.055), (0.01, 0.025, 0.055)), (0.02, 0.05, 0.11)),
    "sphere": (capsule(0), (0.04, 0.04, 0.04)),
    "capsule": (capsule(0.06), (0.04, 0.04, 0.1)),
    "cylinder": (CYLINDER, (0.066, 0.066, 0.12)),
}
TYRE = ring([(0.04 + 0.01 * np.sin(t), -0.01 * np.cos(t)) for t in np.arange(16) * np.pi / 8], 48)


def kinds_of(mesh: Mesh, **options: object) -> list[str]:
    return [shape["kind"] for shape in dunnage.collide(mesh, **options).shapes]


def sides_of(shape: dict) -> Floats:
    return np.array(shape.get("sides") or [shape["diameter"]] * 2 + [shape.get("length", shape["diameter"])])


def height_over(shape: dict, points: Floats) -> Floats:
    """Return the signed distance to a shape of report.json."""
    local = Rotation.from_quat(np.roll(shape["orientation"], -1)).inv().apply(points - shape["position"])
    half = sides_of(shape) / 2
    if shape["kind"] in ("sphere", "capsule"):
        local[:, 2] -= np.clip(local[:, 2], half[0] - half[2], half[2] - half[0])
        return np.linalg.norm(local, axis=1) - half[0]
    past = np.abs(local) - half
    if shape["kind"] == "cylinder":
        past = np.column_stack([np.hypot(local[:, 0], local[:, 1]) - half[0], past[:, 2]])
    return np.linalg.norm(np.maximum(past, 0), axis=1) + np.minimum(past.max(axis=1), 0)


def rays_at(centre: Floats) -> tuple[Floats, Floats]:
    directions = Rotation.random(60, random_state=1).apply((0, 0, 1))
    return centre - 0.2 * directions, directions


def mujoco_hits(model: mujoco.MjModel, centre: Floats, groups: list[int] | None) -> Floats:
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)
    mask = None if groups is None else np.isin(range(6), groups).astype(np.uint8)
    return np.array(
        [
            start + way * mujoco.mj_ray(model, data, start, way, mask, True, -1, None)
            for start, way in zip(*rays_at(centre), strict=True)
        ]
    )


@pytest.mark.parametrize("kind", PRIMITIVES)
def test_every_engine_gets_the_primitive(kind: str, tmp_path: Path) -> None:
    mesh, sides = PRIMITIVES[kind]
    output = collide(write_obj(tmp_path / "thing.obj", mesh.posed(TURN, SHIFT)), tmp_path / "out")
    (shape,), (hull,) = output.report["shapes"], output.hulls.values()
    assert shape["kind"] == kind
    np.testing.assert_allclose(np.sort(sides_of(shape)), sides, atol=2e-5)
    np.testing.assert_allclose(shape["position"], SHIFT, atol=1e-5)
    assert np.abs(height_over(shape, hull.vertices)).max() < 1e-6

    host = '<compiler eulerseq="ZYX"/>'
    host += '<default><geom type="capsule" size="1 1" pos="1 2 3" euler="9 8 7"/></default>'
    (tmp_path / "scene.xml").write_text(f'<mujoco>{host}<include file="out/model.xml"/></mujoco>')
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    assert np.abs(height_over(shape, mujoco_hits(model, SHIFT, [3]))).max() < 1e-6
    model = mujoco.MjModel.from_xml_path(str(output.folder / "model.urdf"))
    assert np.abs(height_over(shape, mujoco_hits(model, SHIFT, None))).max() < 1e-6

    pybullet.connect(pybullet.DIRECT)
    loaded = pybullet.loadURDF(str(output.folder / "model.urdf"))
    assert len(pybullet.getCollisionShapeData(loaded, -1)) == (3 if kind == "capsule" else 1)
    pybullet.disconnect()

    stage = Usd.Stage.Open(str(output.folder / "model.usda"))
    (prim,) = (prim for prim in stage.Traverse() if prim.HasAPI(UsdPhysics.CollisionAPI))
    assert prim.GetTypeName() == {"box": "Cube"}.get(kind, kind.title())
    extent = np.array(UsdGeom.Boundable.ComputeExtentFromPlugins(UsdGeom.Boundable(prim), 0))
    to_world = np.array(UsdGeom.Xformable(prim).ComputeLocalToWorldTransform(0))
    poles = np.vstack([np.diag(extent[0]), np.diag(extent[1])]) @ to_world[:3, :3] + to_world[3, :3]
    assert np.abs(height_over(shape, poles)).max() < 1e-6

    root = ET.parse(output.folder / "model.sdf").getroot()
    (collision,) = root.iter("collision")
    assert root.get("version") == ("1.8" if kind == "capsule" else "1.7")
    pose = np.array(collision.findtext("pose").split(), float)
    numbers = [float(word) for field in collision.find(f"geometry/{kind}") for word in field.text.split()]
    caps = numbers[0] if kind in ("sphere", "capsule") else 0
    half = np.array(numbers) / 2 if kind == "box" else [*numbers[:1] * 2, sum(numbers[1:]) / 2 + caps]
    poles = Rotation.from_euler("xyz", pose[3:]).apply(np.diag(half)) + pose[:3]
    assert np.abs(height_over(shape, poles)).max() < 1e-6


@pytest.mark.parametrize(
    ("mesh", "options"),
    [(turned([(0.03, 0), (0.03, 0.1)], 16), []), (capsule(0, 24), []), (CYLINDER, ["--inward", 0])],
)
def test_the_bounds_hold_for_the_exact_primitive(mesh: Mesh, options: list[object], tmp_path: Path) -> None:
    mesh = mesh.posed(TURN)
    output = collide(write_obj(tmp_path / "thing.obj", mesh), tmp_path / "out", *options)
    (shape,), triangles = output.report["shapes"], mesh.vertices[mesh.faces]
    model = mujoco.MjModel.from_xml_path(str(output.folder / "model.xml"))
    excess = distance_to_triangles(mujoco_hits(model, np.array(shape["position"]), [3]), triangles).max()
    assert excess <= output.report["excess_bound"] <= output.report["tolerance"]
    points = np.vstack([mesh.vertices, spread_over(triangles, 500)])
    assert height_over(shape, points).max() <= output.report["missing_bound"] + 1e-7


@pytest.mark.parametrize("sides", [(0.0003, 0.0003, 0.0003), (1, 0.002, 0.002)])
def test_mujoco_takes_a_box_with_next_to_no_volume(sides: tuple[float, ...], tmp_path: Path) -> None:
    output = collide(write_obj(tmp_path / "slight.obj", box((0, 0, 0), sides).posed(TURN)), tmp_path / "out")
    for name in ("model.xml", "model.urdf"):
        model = mujoco.MjModel.from_xml_path(str(output.folder / name))
        np.testing.assert_allclose(np.sort(2 * model.geom_size[-1]), np.sort(sides), atol=1e-6)


def test_a_far_primitive_stays_in_place(tmp_path: Path) -> None:
    far = np.array([1000, 2000, 50])
    output = collide(write_obj(tmp_path / "far.obj", CYLINDER.posed(TURN, far)), tmp_path / "out")
    for name in ("model.xml", "model.urdf"):
        hits = mujoco_hits(mujoco.MjModel.from_xml_path(str(output.folder / name)), far, [0, 3])
        assert np.abs(height_over(output.report["shapes"][0], hits)).max() < 1e-6


def test_a_box_on_the_axes_is_exact() -> None:
    collider = dunnage.collide(box((0, 0.1, 0.2), (0.1, 0.3, 0.5)))
    assert collider.shapes == [
        {"kind": "box", "sides": [0.1, 0.2, 0.3], "position": [0.05, 0.2, 0.35], "orientation": [1, 0, 0, 0]}
    ]


def test_a_face_that_things_rest_on_keeps_its_hull() -> None:
    wedge = box((0, 0, 0), (0.2, 0.2, 0.02))
    wedge.vertices[:, 2] *= 1 + wedge.vertices[:, 0] / 2
    assert kinds_of(wedge, tolerance="4mm") == ["hull"]
    assert kinds_of(turned([(0.004, 0), (0.004, 0.18)], 6)) == ["hull"]  # a pencil must not roll


def test_primitives_can_be_turned_off() -> None:
    assert kinds_of(CYLINDER, primitives=True) == ["cylinder"]
    assert kinds_of(CYLINDER, primitives=False) == kinds_of(CYLINDER, primitives="off") == ["hull"]
    ((vertices, _),) = dunnage.coacd.run_coacd(dunnage.coacd.Mesh(*CYLINDER))
    assert len(vertices) <= 32


def test_each_round_component_gets_its_primitive(tmp_path: Path) -> None:
    parts = [CYLINDER.posed(TURN), capsule(0).posed(shift=(0.2, 0, 0)), box((0, 0.2, 0), (0.1, 0.3, 0.1))]
    output = collide(write_obj(tmp_path / "things.obj", *parts), tmp_path / "out")
    assert sorted(shape["kind"] for shape in output.report["shapes"]) == ["box", "cylinder", "sphere"]


def widest_face(folder: Path) -> int:
    model = mujoco.MjModel.from_xml_path(str(folder / "model.xml"))
    return model.mesh_polyvertnum[model.mesh_polynum[0] :].max(initial=0)


@pytest.mark.parametrize(
    ("parts", "radius", "most", "options"),
    [
        pytest.param([can()], 0.034, 5, [], id="can"),
        pytest.param([can()], 0.034, 5, ["--primitives", "off"], id="can of hulls"),
        pytest.param([bottle()], 0.038, 5, [], id="bottle"),
        pytest.param([bottle(punt=0.015)], 0.038, 5, [], id="punt"),
        pytest.param([wheel(0.004)], 0.05, 5, [], id="hub"),
        pytest.param([treaded_wheel()], 0.05, 5, [], id="tread"),
        pytest.param([TYRE], 0.05, 12, [], id="tyre"),
        pytest.param(spoked_wheel(), 0.05, 24, [], id="spokes"),
    ],
)
def test_what_is_round_rolls(
    parts: list[Mesh], radius: float, most: int, options: list[str], tmp_path: Path
) -> None:
    mesh = write_obj(tmp_path / "thing.obj", *(part.posed(TURN) for part in parts))
    output = collide(mesh, tmp_path / "out", *options)
    assert output.report["hulls"] <= most
    assert 0.8 < rolled_fraction(output.folder, TURN, radius) < 1.02
    assert widest_face(output.folder) <= 20


def test_a_stated_limit_on_vertices_binds_round_hulls() -> None:
    limited, free = dunnage.collide(wheel(0.004), max_vertices=32), dunnage.collide(wheel(0.004))
    assert limited.report["max_vertices"] <= 32 < free.report["max_vertices"]
    for collider in (limited, free):
        assert (
            dunnage.collide(wheel(0.004), task=collider.task).report["vertices"]
            == collider.report["vertices"]
        )
    assert dunnage.collide(wheel(0.004), task=free.task, max_vertices=32).report["max_vertices"] <= 32


@pytest.mark.parametrize("options", [[], ["--max-vertices", 32]])
def test_no_face_is_too_wide_for_mjx(options: list[object], tmp_path: Path) -> None:
    cone = trimesh.creation.cone(0.04, 0.1, sections=64)
    output = collide(
        write_obj(tmp_path / "cone.obj", Mesh(cone.vertices, cone.faces)), tmp_path / "out", *options
    )
    assert 3 < widest_face(output.folder) <= 20
    assert output.warnings == ""


def pick_scene(folder: Path, shape: dict, **pose: object) -> Path:
    item = {"name": "item", "motion": "dynamic", "mass": 0.35, "shape": shape, **pose}
    drive = [{"time": 0.4, "position": [0, 0, 0.059]}, {"time": 1.2}, {"time": 2, "position": [0, 0, 0.27]}]
    tool = {"name": "tool", "cups": [1, 1], "position": [0, 0, 0.096], "drive": drive}
    tool["vacuum"] = [{"time": 0.4, "on": True}]
    scene = {"version": 1, "bodies": [{"name": "floor", "shape": "plane"}, item], "grippers": [tool]}
    (folder / "pick.json").write_text(json.dumps(scene))
    return folder / "pick.json"


def test_a_cup_holds_the_can_made_for_it_as_it_does_a_cylinder(tmp_path: Path) -> None:
    exact = {"cylinder": {"diameter": 0.066, "length": 0.12}}
    worlds = [dunnage.World(pick_scene(tmp_path, exact, position=[0, 0, 0.0345], rotation=[90, 0, 0]))]
    collide(write_obj(tmp_path / "can.obj", CYLINDER.posed((90, 0, 0), (0, 0, 0.0345))), tmp_path / "can")
    worlds.append(dunnage.World(pick_scene(tmp_path, {"hulls": "can"})))
    worlds.append(pickle.loads(pickle.dumps(worlds[1])))
    for world in worlds:
        world.step(625)
    exact, ours, copy = (world.object("item").position[2] for world in worlds)
    assert exact > 0.2
    assert ours + 0.0345 == pytest.approx(exact, abs=1e-5)
    assert copy == ours
