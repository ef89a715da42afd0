"""What MuJoCo and a world see of each other: mirrored shapes, pads and pictures."""

import os
import subprocess
import sys
from pathlib import Path

import dunnage
import mujoco
import numpy as np
import pytest
from scipy.spatial import cKDTree
from test_mujoco_coupling import GRAVITY, simulate

pytestmark = pytest.mark.filterwarnings("error")

WEDGE = '<mesh name="wedge" scale="2 1 1" vertex="0 0 0  .1 0 0  0 .1 0  0 0 .1  .1 .1 .05  .02 .02 .02"/>'
SHAPES = {
    "box": 'type="box" size="0.1 0.05 0.02"',
    "sphere": 'type="sphere" size="0.1"',
    "capsule": 'type="capsule" size="0.05 0.1"',
    "cylinder": 'type="cylinder" size="0.05 0.1"',
    "ellipsoid": 'type="ellipsoid" size="0.1 0.05 0.08"',
    "mesh": 'type="mesh" mesh="wedge"',
}


@pytest.mark.parametrize("turn", ["20 35 -50", "0 90 30", "180 0 0"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_mirrored_shape_reaches_as_far_as_mujocos(shape, turn):
    directions = np.random.default_rng(0).normal(size=(12, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    walls = "".join(
        f'<geom type="plane" size="1 1 1" contype="0" conaffinity="0" '
        f'pos="{x} {y} {z}" zaxis="{-x} {-y} {-z}"/>'
        for x, y, z in directions
    )
    xml = f"""<mujoco><asset>{WEDGE}</asset><worldbody>{walls}<body pos="0.1 0 0.2" euler="{turn}">
      <geom name="shape" pos="0 0.1 0" {SHAPES[shape]}/></body></worldbody></mujoco>"""
    simulation = simulate(xml, {})
    assert simulation.mirrored == {12: "shape"}
    theirs = [
        1 - mujoco.mj_geomDistance(simulation.model, simulation.data, i, 12, 2, None) for i in range(12)
    ]
    ours = (simulation.world.surface("shape")[0] @ directions.T).max(axis=0)
    assert ours == pytest.approx(theirs, abs=1e-6 if shape in ("box", "mesh") else 0.002)


def test_only_static_geoms_that_collide_are_mirrored():
    xml = """<mujoco><asset><hfield name="hills" nrow="2" ncol="2" size="1 1 1 1"/></asset><worldbody>
      <geom name="box" type="plane" size="1 1 1" pos="0 0 0.3"/>
      <geom name="paint" size="1" contype="0" conaffinity="0"/>
      <geom name="other" size="0.1" pos="3 0 0" contype="2" conaffinity="2"/>
      <geom name="hills" type="hfield" hfield="hills" pos="9 0 0"/>
      <body pos="2 0 1"><joint/><body><geom name="link" size="0.1"/></body></body>
      <body mocap="true"><body><geom name="marker" size="0.1"/></body></body></worldbody></mujoco>"""
    scene = {"cartons": [{"name": "box", "position": [0, 0, 0.35]}]}
    with pytest.warns(dunnage.InputWarning, match="'hills' is a height field"):
        simulation = simulate(xml, scene)
    assert simulation.world.names == ("geom 0", "box")
    simulation.step(150)
    assert simulation.world.object("box").position[2] == pytest.approx(0.3425, abs=1e-4)
    assert simulate(xml, scene, contype=2, conaffinity=0).world.names == ("other", "box")


def test_a_scene_files_paths_are_from_its_own_folder(tmp_path):
    (tmp_path / "sheet.obj").write_text("v 0 0 1\nv 1 0 1\nv 0 1 1\nf 1 2 3\n")
    (tmp_path / "scene.json").write_text('{"films": [{"mesh": "sheet.obj"}]}')
    assert len(simulate("<mujoco/>", tmp_path / "scene.json").world.surface("film0")[0]) == 3


@pytest.mark.parametrize(
    ("hulls", "words"),
    [
        ([[[0, 0, 0]]], "four or more"),
        ([[[0, 0]] * 4], r"\[x, y, z\]"),
        ([[[0, 0, 0]] * 4], "hull"),
        ([], "list"),
    ],
)
def test_bad_listed_hulls_are_refused(hulls, words):
    with pytest.raises(dunnage.InputError, match=words):
        dunnage.World({"bodies": [{"shape": {"hulls": hulls}}]})


def fingers(
    force, load=0.1, pad='<geom type="box" size="0.012 0.003 0.012"/>', integrator="implicitfast", meet=False
):
    """Two servos close as far as they can on the top of a strip, which is pinned to a load on the floor."""
    bodies = "".join(
        f"""<body name="{name}" pos="0 {0.005 * side} 0">
        <inertial pos="0 0 0" mass="0.05" diaginertia="1e-5 1e-5 1e-5"/>
        <joint name="{name}" type="slide" axis="0 {-side} 0" armature="0.1" damping="10"/>{pad}</body>"""
        for name, side in (("left", 1), ("right", -1))
    )
    servos = "".join(
        f'<position joint="{n}" kp="1000" forcerange="{-force} {force}"/>' for n in ("left", "right")
    )
    exclude = '<exclude body1="left" body2="right"/>'
    xml = f"""<mujoco><option integrator="{integrator}"/><worldbody><geom type="plane" size="1 1 1"/>
      <body name="hand" pos="0 0 0.125"><inertial pos="0 0 0" mass="1" diaginertia="1 1 1"/>
        <joint name="x" type="slide" axis="1 0 0"/><joint name="z" type="slide"/>{bodies}</body></worldbody>
      <contact>{"" if meet else exclude}</contact>
      <actuator><position joint="x" kp="2e4" kv="300"/><position joint="z" kp="2e4" kv="300"/>
        {servos}</actuator></mujoco>"""
    film = {
        "name": "strip",
        "material": "film_pet",
        "size": [0.04, 0.1],
        "cells": [4, 8],
        "rotation": [90, 0, 0],
    }
    pins = [{"high": [1, -0.049, 1], "to": "load"}, {"low": [-1, 0.049, -1], "release": 0.1}]
    scene = {
        "bodies": [
            {
                "name": "load",
                "motion": "dynamic",
                "mass": load,
                "shape": {"box": {"size": [0.04] * 3}},
                "position": [0, 0, 0.02],
            }
        ],
        "films": [{**film, "position": [0, 0, 0.0905], "pins": pins}],
    }
    return simulate(xml, scene, pads=["left", "right"])


def pinch_and_carry(simulation):
    for step in range(500):
        share = np.clip((step - 80) / 200, 0, 1)
        way = share**3 * (10 - 15 * share + 6 * share**2)
        simulation.data.ctrl = 0.01 * way, 0.03 * way, 0.05, 0.05
        simulation.step()
    assert simulation.world.health.worst == dunnage.HealthState.OK
    return simulation.link("left"), simulation.link("right")


TWO_BARS = "".join(f'<geom type="box" size="0.012 0.003 0.006" pos="0 0 {z}"/>' for z in (-0.006, 0.006))


@pytest.mark.parametrize(
    ("force", "options"),
    [(3, {}), (40, {}), (5, {"pad": TWO_BARS, "integrator": "RK4"})],
    ids=["3 N", "40 N", "bodies"],
)
def test_force_limited_fingers_pinch_a_film_and_carry_its_load(force, options):
    simulation = fingers(force, **options)
    left, right = pinch_and_carry(simulation)
    load, weight = simulation.world.object("load"), (0.1 + simulation.world.object("strip").mass) * GRAVITY
    assert load.position[2] == pytest.approx(0.05, abs=0.002)
    assert left.force[1] == pytest.approx(force, rel=0.01) and right.force[1] == pytest.approx(
        -force, rel=0.01
    )
    assert left.force[2] + right.force[2] == pytest.approx(-weight, rel=0.03)
    assert simulation.data.actuator_force[1] == pytest.approx(1.1 * GRAVITY + weight, abs=0.03 * weight)
    assert left.force == pytest.approx(simulation.world.film_wrench("strip", "left")[0], abs=0.01 * force)
    assert left.give == pytest.approx(force * 0.002**2 / simulation.world.object("left").mass, rel=0.05)


def test_pads_that_meet_in_mujoco_share_the_squeeze_with_the_film():
    simulation = fingers(40, meet=True)
    left, _ = pinch_and_carry(simulation)
    assert simulation.data.ncon > 0
    assert 5 < left.force[1] < 39
    assert simulation.world.object("load").position[2] == pytest.approx(0.05, abs=0.002)


def test_a_pinch_below_coulombs_limit_lets_the_film_slide_out():
    simulation = fingers(0.6)  # 2 x 0.63 x 0.6 N is three quarters of the load's weight
    pinch_and_carry(simulation)
    assert simulation.world.object("load").position[2] < 0.021


def test_a_pad_that_meets_nothing_adds_nothing_to_the_robot():
    xml = """<mujoco><worldbody><body><joint axis="0 1 0"/>
      <geom name="pad" type="capsule" size="0.02 0.05" pos="0.3 0 0"/></body></worldbody></mujoco>"""
    simulation = simulate(xml, {}, pads=["pad"])
    alone = mujoco.MjData(simulation.model)
    simulation.step(300)
    mujoco.mj_step(simulation.model, alone, 300)
    assert simulation.data.qpos == pytest.approx(alone.qpos, abs=1e-9)
    mujoco.mj_kinematics(simulation.model, alone)
    assert simulation.world.object("pad").position == pytest.approx(alone.geom_xpos[0], abs=1e-4)


def test_a_pad_pushes_a_carton_and_feels_its_friction():
    xml = """<mujoco><option integrator="implicitfast"/><worldbody>
      <geom type="plane" size="1 1 1" friction="0.5"/>
      <body pos="-0.135 0 0.03"><joint name="x" type="slide" axis="1 0 0"/>
        <geom name="pad" type="box" size="0.02 0.1 0.02" mass="1"/></body></worldbody>
      <actuator><velocity joint="x" kv="500"/></actuator></mujoco>"""
    simulation = simulate(
        xml, {"cartons": [{"contents": {"mass": 2}, "position": [0, 0, 0.0425]}]}, pads=["pad"]
    )
    simulation.data.ctrl = 0.1
    simulation.step(300)
    friction = 0.5 * (simulation.world.object("carton0").mass * GRAVITY + simulation.link("pad").force[2])
    assert simulation.data.actuator_force[0] == pytest.approx(friction, rel=0.02)


SHOWN = {
    "cartons": [{"name": "box", "fixed": True, "position": [0, 0.2, 0.1]}],
    "loads": [{"face": "+z", "pressure": 3000}],
    "films": [
        {"name": "sheet", "cells": [3, 3], "position": [0, -0.2, 0.1], "pins": [{"low": [-1, -1, -1]}]}
    ],
}


def test_the_geoms_are_the_bent_surfaces():
    simulation = simulate('<mujoco><worldbody><geom size="0.01" pos="1 0 0"/></worldbody></mujoco>', SHOWN)
    simulation.step(5)
    assert simulation.world.object("box").deflection > 0.002
    scene = mujoco.MjvScene(simulation.model, 3000)
    scene.ngeom = 1
    simulation.draw(scene, colours={"sheet": (1, 0, 0, 1)})
    geoms = scene.geoms[1 : scene.ngeom]
    assert {geom.type for geom in geoms} == {int(mujoco.mjtGeom.mjGEOM_TRIANGLE)}
    drawn = np.array([[g.pos, *(g.pos + (g.mat * g.size).T[:2])] for g in geoms])
    box, sheet = (
        vertices[triangles] for vertices, triangles in map(simulation.world.surface, ("box", "sheet"))
    )
    offset = np.array([0, 0, 1e-4])
    wanted = np.vstack([box, sheet + offset, sheet[:, ::-1] - offset])
    assert len(drawn) == len(wanted)
    assert cKDTree(drawn.reshape(-1, 9)).query(wanted.reshape(-1, 9))[0].max() < 1e-6
    assert geoms[-1].rgba.tolist() == [1, 0, 0, 1]
    with pytest.raises(dunnage.InputError, match="max_geom"):
        simulation.draw(scene)
    assert scene.ngeom == 1 + len(geoms)


DEPTHS = f"""
import sys
try:
    import mujoco
    model = mujoco.MjModel.from_xml_string('<mujoco><worldbody><camera pos="0 0.2 1"/>'
        '<camera pos="0 -0.2 1"/><camera pos="0 -0.2 -1" euler="180 0 0"/></worldbody></mujoco>')
    renderer = mujoco.Renderer(model, 65, 65)
except Exception:
    sys.exit(77)
from dunnage.mujoco import Simulation
simulation = Simulation(model, mujoco.MjData(model), {SHOWN})
simulation.step(5)
renderer.enable_depth_rendering()
for camera in range(3):
    renderer.update_scene(simulation.data, camera)
    simulation.draw(renderer.scene)
    print(renderer.render()[32, 32])
print(simulation.world.deflection("box", "+z"))
renderer.enable_segmentation_rendering()
print(*renderer.render()[32, 32])
renderer.close()
"""


def test_the_renderer_sees_the_dent_and_both_sides_of_the_film():
    env = {"MUJOCO_GL": "egl", **os.environ, "PYTHONPATH": str(Path(dunnage.__file__).parents[1])}
    result = subprocess.run(
        [sys.executable, "-c", DEPTHS], capture_output=True, text=True, env=env, check=False
    )
    if result.returncode == 77:
        pytest.skip("needs EGL, as from Debian's libegl1 and libgl1-mesa-dri")
    assert result.returncode == 0, result.stderr
    box, above, below, dent, number, kind = map(float, result.stdout.split())
    assert dent < -0.002
    assert (number, kind) == (1, 0)
    assert (box, above, below) == pytest.approx((1 - 0.1425 - dent, 0.9, 1.1), abs=3e-4)
