"""`dunnage convert` on MJCF, judged by MuJoCo."""

import json
import shutil

import dunnage
import mujoco
import numpy as np
import pytest
from command import snapshot
from dunnage.convert import convert
from dunnage.convert._command import main
from PIL import Image
from shapes import box, cup, write_obj

FAST = {"tolerance": "5%", "effort": 0}
BRICK = box((0, 0, 0), (0.01, 0.02, 0.03))

SCENE = """<!-- A licence -- with hyphens -->
<?xml version="1.0"?>
<mujoco model="cell">
  <compiler assetdir="../pictures" meshdir="../meshes" angle="degree"/>
  <option timestep="0.001" density="1.2"/>
  <include file="parts/arm.xml"/>
  <asset><texture type="2d" file="wood.png"/><material name="wood" texture="wood"/></asset>
  <worldbody>
    <body name="holder" pos="1 0 0">
      <!-- both seen and felt -->
      <frame pos="0 0 0.1" euler="0 0 30">
        <geom name="cup &amp; &lt;é&gt;" type="mesh" mesh="cup" material="wood"/>
      </frame>
    </body>
    <body name="ball" pos="1 0 0.19"><freejoint/><geom name="ball" size="0.01"/></body>
    <body pos="2 0 0"><geom name="tray" type="mesh" mesh="cup" contype="0" conaffinity="0"/></body>
    <body name="pea" pos="2 0 0.09"><freejoint/>
      <geom name="pea" size="0.01" contype="0" conaffinity="0"/></body>
  </worldbody>
  <contact><pair name="pea" geom1="tray" geom2="pea"/><exclude body1="upper" body2="ball"/></contact>
  <sensor>
    <framepos objtype="geom" objname="left"/>
    <contact name="felt" geom1="cup &amp; &lt;é&gt;" geom2="ball" data="found"/>
  </sensor>
</mujoco>"""

ARM = """<mujocoinclude>
  <default>
    <mesh scale="0.001 0.001 0.001" maxhullvert="40"/>
    <default class="arm">
      <geom type="mesh" density="700" friction="0.7" fluidshape="ellipsoid"/>
      <default class="seen"><geom contype="0" conaffinity="0" group="2"/></default>
      <default class="felt"><geom group="4" mass="0.3" mesh="right"/></default>
    </default>
    <default class="metres"><mesh scale="1 1 1"/></default>
  </default>
  <asset>
    <mesh file="cup.obj"/>
    <mesh name="left" file="brick.obj" class="metres" scale="1 -2 3" refpos="0.01 0 0.02" refquat="2 1 0 1"/>
    <mesh name="right" file="brick.obj" scale="1 2 3" refpos="0.01 0 0.02" refquat="2 1 0 1"/>
    <mesh name="tip" class="metres" vertex="0 0 0 .01 0 0 0 .02 0 0 0 .03" face="0 2 1 0 1 3 0 3 2 1 2 3"/>
    <mesh file="beside.obj" class="metres"/>
  </asset>
  <worldbody>
    <body name="upper" childclass="arm" pos="0 0 1" euler="10 20 30">
      <joint axis="0 1 0"/>
      <geom name="left" mesh="left" pos="0.1 0 0" euler="40 0 10"/>
      <geom name="fitted" type="capsule" mesh="beside"/>
      <body name="lower" pos="0.3 0 0">
        <joint axis="1 1 0"/>
        <geom name="look" class="seen" mesh="beside"/>
        <frame childclass="felt" pos="0 0.1 0" zaxis="1 1 1"><geom name="right"/></frame>
        <body name="hand" pos="0.3 0 0">
          <joint type="slide"/>
          <inertial pos="0 0 0.01" mass="2" diaginertia="0.1 0.2 0.25"/>
          <geom name="tip" mesh="tip"/>
        </body>
      </body>
    </body>
  </worldbody>
</mujocoinclude>"""


def load(path):
    return mujoco.MjModel.from_xml_path(str(path))


def run(model, steps):
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, steps)
    return data


def assert_same_bodies(original, copy):
    for key in ("mass", "inertia", "ipos", "iquat", "pos", "quat", "parentid"):
        expected = getattr(original, f"body_{key}")
        np.testing.assert_allclose(getattr(copy, f"body_{key}"), expected, rtol=1e-12, atol=1e-15)


def hulls_of(model, name):
    return [model.geom(i) for i in range(model.ngeom) if model.geom(i).name.startswith(f"{name}_hull_")]


def corners(model, geoms):
    data, points = run(model, 1), []
    for geom in geoms:
        mesh = model.mesh(geom.dataid[0])
        local = model.mesh_vert[mesh.vertadr[0] :][: mesh.vertnum[0]]
        points.append(local @ data.geom_xmat[geom.id].reshape(3, 3).T + data.geom_xpos[geom.id])
    return np.vstack(points)


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    """The original, the copy and the report. The copy is loaded elsewhere, with the original gone."""
    top = tmp_path_factory.mktemp("cell")
    source = top / "source"
    for folder in ("model/parts", "meshes", "pictures"):
        (source / folder).mkdir(parents=True)
    write_obj(source / "meshes/cup.obj", cup(8).posed(scale=1000))
    write_obj(source / "meshes/brick.obj", BRICK)
    write_obj(source / "model/parts/beside.obj", BRICK)
    Image.new("RGB", (2, 2)).save(source / "pictures/wood.png")
    (source / "model/scene.xml").write_text(SCENE, encoding="utf-8")
    (source / "model/parts/arm.xml").write_text(ARM)
    before = snapshot(source)
    result = convert(source / "model/scene.xml", top / "copy", **FAST)
    assert result.passed and snapshot(source) == before
    (source / "model/strict.xml").write_text(SCENE.split("?>")[1], encoding="utf-8")
    original = load(source / "model/strict.xml")
    shutil.rmtree(source)
    moved = (top / "copy").rename(top / "moved") / "scene.xml"
    return original, load(moved), result.report, moved.read_text(encoding="utf-8")


def test_the_copy_weighs_and_moves_as_the_original(cell):
    original, copy, *_ = cell
    assert_same_bodies(original, copy)
    before, after = run(original, 200), run(copy, 200)
    assert np.abs(before.qpos[:3]).min() > 1e-4
    np.testing.assert_allclose(after.qpos[:3], before.qpos[:3], atol=1e-10)
    np.testing.assert_allclose(after.sensordata[:3], before.sensordata[:3], atol=1e-10)


@pytest.mark.parametrize("name", ["left", "right", "tip"])
def test_hulls_stand_where_mujoco_puts_the_mesh(cell, name):
    original, copy, *_ = cell
    directions = np.random.default_rng(0).normal(size=(3, 50))
    expected = (corners(original, [original.geom(name)]) @ directions).max(axis=0)
    np.testing.assert_allclose(
        (corners(copy, hulls_of(copy, name)) @ directions).max(axis=0), expected, atol=1e-4
    )
    assert hulls_of(copy, name)[0].friction[0] == 0.7


def test_a_cup_now_holds_a_ball_by_masks_and_by_pairs_and_its_sensor_feels_it(cell):
    original, copy, *_ = cell
    before, after = run(original, 600), run(copy, 600)
    for ball, base in (("ball", 0.1), ("pea", 0)):
        assert before.body(ball).xpos[2] - base == pytest.approx(0.07, abs=0.002)
        assert after.body(ball).xpos[2] - base == pytest.approx(0.015, abs=0.005)
    assert after.sensor("felt").data[0] > 0
    assert copy.npair == len(hulls_of(copy, "tray")) > 1 and copy.nexclude == 1


def test_a_mesh_is_decomposed_once_and_the_rest_is_kept(cell):
    _, copy, report, text = cell
    assert [(mesh["name"], mesh["uses"]) for mesh in report["meshes"]] == [
        ("brick", 2),
        ("tip", 1),
        ("cup", 2),
    ]
    assert report["meshes"][2]["tolerance"] == pytest.approx(0.004)
    assert not hulls_of(copy, "look") and not hulls_of(copy, "fitted") and copy.geom("fitted").contype == 1
    assert "A licence" in text and "<!-- both seen and felt -->" in text
    assert hulls_of(copy, "cup & <é>")[0].group == 3 and hulls_of(copy, "right")[0].group == 4


def small_model(folder, top="", body='<geom name="g" type="mesh" mesh="brick"/>', name="m.xml"):
    write_obj(folder / "brick.obj", BRICK)
    (folder / name).write_text(
        f'<mujoco>{top}<asset><mesh file="brick.obj"/></asset>\n'
        f'<worldbody><body name="b"><joint/>{body}</body></worldbody></mujoco>'
    )
    return folder / name


@pytest.mark.parametrize(
    "compiler",
    [
        'discardvisual="true"',
        'discardvisual="true" inertiafromgeom="true"',
        'boundmass="0.001" inertiagrouprange="0 1" fusestatic="true" strippath="true"',
    ],
)
def test_masses_survive_compiler_settings(tmp_path, compiler):
    body = '<replicate count="2" offset="0 .1 0"><geom name="g" type="mesh" mesh="brick"/></replicate>'
    model = small_model(tmp_path, f"<compiler {compiler}/>", body)
    assert_same_bodies(load(model), load(convert(model, tmp_path / "out", **FAST).model))


def test_an_attached_model_is_converted_with_the_pairs_that_name_it(tmp_path):
    (tmp_path / "hand").mkdir()
    small_model(tmp_path / "hand")
    top = '<asset><model name="hand" file="hand/m.xml"/></asset>'
    top += '<contact><pair geom1="s" geom2="h/g"/></contact>'
    model = small_model(tmp_path, top, '<geom name="s" size="1"/><attach model="hand" body="b" prefix="h/"/>')
    copy = load(convert(model, tmp_path / "out", **FAST).model)
    assert_same_bodies(load(model), copy)
    assert copy.geom(copy.pair_geom2[0]).name == "h/g_hull_000"


def test_a_geom_that_a_sensor_needs_whole_is_left_with_a_warning(tmp_path):
    body = '<geom name="g" type="mesh" mesh="brick"/><geom name="h" type="mesh" mesh="brick"/>'
    result = convert(small_model(tmp_path, '<sensor><contact geom1="g"/></sensor>', body), tmp_path / "out")
    copy = load(result.model)
    assert (copy.geom("g").contype, copy.geom("h").contype) == (1, 0)
    assert 'm.xml:2: <geom name="g">: left as it is' in result.report["warnings"][0]


def test_the_command_selects_meshes_and_gives_each_its_task(tmp_path, capsys):
    write_obj(tmp_path / "cup.obj", cup(8), names=["bowl"])
    body = "".join(f'<geom name="{n}" type="mesh" mesh="{m}"/>' for n, m in [("a", "cup"), ("c", "brick")])
    model = small_model(tmp_path, '<asset><mesh file="cup.obj"/></asset>', body)
    task = tmp_path / "task.json"
    task.write_text(
        json.dumps({"units": "mm", "interactions": [{"kind": "envelope", "region": {"part": "bowl"}}]})
    )
    words = [str(model), "-o", str(tmp_path / "out"), "--effort=0", "--skip", "brick.*"]
    assert main([*words, "--task-for", f"cup={task}", "--json"]) == 0
    assert [(mesh["name"], mesh["hulls"]) for mesh in json.loads(capsys.readouterr().out)["meshes"]] == [
        ("cup", 1)
    ]
    assert main([*words, "--max-hulls", "1", "--tolerance", "2mm"]) == 1
    assert "cup: not kept: excess" in capsys.readouterr().err
    assert main([*words, "--only", "mug"]) == 2
    assert '"mug" matches no colliding mesh' in capsys.readouterr().err
    assert main([*words, "--threads=x"]) == 2
    assert capsys.readouterr().err.endswith('; see "dunnage convert --help"\n')
    with pytest.raises(dunnage.InputError, match="tolerence is not an option"):
        convert(model, tmp_path / "out", tolerence="2mm")


@pytest.mark.parametrize(
    ("top", "message"),
    [
        ("<a>", r"m\.xml:2: mismatched tag"),
        ('<include file="m.xml"/>', "included twice"),
        ('<asset><model file="m.xml"/></asset>', "contains itself"),
        ('<asset><texture file="gone.png"/></asset>', r"m\.xml:1: <texture>: cannot find .*gone\.png"),
        ('<default><mesh scale="1 nan 1"/></default>', 'scale is "1 nan 1"'),
        ('<default><mesh scale="1 0 1"/></default>', "a scale is 0"),
        ('<worldbody><geom class="c"/></worldbody>', 'no default class is called "c"'),
        ('<worldbody><geom type="mesh" mesh="x"/></worldbody>', "not among the assets"),
        ("<a>" * 600, "nested over 500"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_model_is_refused_and_nothing_is_written(tmp_path, top, message):
    with pytest.raises(dunnage.InputError, match=message):
        convert(small_model(tmp_path, top), tmp_path / "new" / "out")
    assert not (tmp_path / "new").exists()


def test_a_rerun_replaces_only_its_own_files(tmp_path):
    model, out = small_model(tmp_path), tmp_path / "out"
    convert(model, out)
    (out / "hulls/mine.obj").write_text("mine")
    first = snapshot(out)
    convert(model, out, threads=1)
    assert snapshot(out) == first
    convert(model, out, skip="g")
    assert [path.name for path in (out / "hulls").iterdir()] == ["mine.obj"]


def test_files_that_are_not_ours_stop_the_run(tmp_path):
    model, out = small_model(tmp_path), tmp_path / "out"
    convert(model, out)
    (out / "hulls/brick_hull_000.obj").write_text("edited")
    (tmp_path / "linked").mkdir()
    (tmp_path / "linked/assets").symlink_to(out / "assets")
    before = snapshot(tmp_path)
    for source, folder, message in [
        (model, tmp_path, "would replace the input"),
        (out / "m.xml", out, "would replace the input"),
        (model, out, "brick_hull_000.obj was edited"),
        (model, tmp_path / "linked", "assets is in the way"),
        (model, model, "not a folder"),
    ]:
        with pytest.raises(dunnage.FileError, match=message):
            convert(source, folder)
    assert snapshot(tmp_path) == before
