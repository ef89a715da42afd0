"""Names stay text in the tables, the plots and the terminal. test_engines.py has the engines' files."""

import csv
import json
import shutil
import unicodedata
from xml.etree import ElementTree

import pytest
from command import ROOT, in_python, run
from dunnage.convert import convert

JOBS = ROOT / "tests" / "data" / "jobs"
NAMES = [
    "=1+1",
    '-a,"b";c',
    "'a' <b>&amp;]]>",
    "../a\\b",
    "箱 مرحبا 📦",
    "a [kg]",
    "a (1)",
    " @a ",
    "#a|b",
    "a.on.b.cup1",
]
ESCAPES = "\x1b]0;title\x07\x1b[2J\r\x9b"


def controls(text):
    return {letter for letter in text if unicodedata.category(letter) == "Cc"} - {"\n"}


def texts_of(svg):
    return "\n".join(ElementTree.parse(svg).getroot().itertext())


def named_pick(folder, name, file="pick.json"):
    scene = json.loads((JOBS / "pick.json").read_text())
    scene["grippers"][0]["name"], scene["cartons"][0]["name"] = name, name.strip() + name
    (folder / file).write_text(json.dumps(scene))
    return folder / file


@pytest.mark.parametrize("name", NAMES)
def test_a_trace_holds_no_formula_and_is_read_back(name, tmp_path):
    scene = named_pick(tmp_path, name)
    run("run", scene, "-o", tmp_path / "run", "--trajectory", 100)
    for table in ("trace.csv", "trajectory.csv"):
        with (tmp_path / "run" / table).open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        assert not [heading for heading in header if heading.lstrip().startswith(tuple("=+-@"))]
        assert header[1].removeprefix("'") == f"{name}.x [m]" and {len(row) for row in rows} == {len(header)}

    log = shutil.copy(tmp_path / "run" / "trace.csv", tmp_path / f"{name.replace('/', '')}.csv")
    mass = f"{name.strip()}{name}.contents.mass"
    fit = ["--set", f"{mass}=0.5", "--fit", mass, "--starts", 1, "-o", tmp_path / "fit", "--json"]
    report = json.loads(run("calibrate", scene, log, *fit).stdout)
    assert report["parameters"][mass]["value"] == pytest.approx(0.3, rel=0.01)
    assert {"fz", "cup0", "carton_z"} <= report["logs"][0]["signals"].keys()
    assert log.name in texts_of(tmp_path / "fit" / report["logs"][0]["plot"])
    assert json.loads((tmp_path / "fit" / "scene.json").read_bytes())["grippers"][0]["name"] == name

    played = ["--set", f"{name}.drive=[]", "--set", f"{name}.trajectory=run/trajectory.csv", "--no-margin"]
    summary = json.loads(run("run", scene, "-o", tmp_path / "again", *played, "--json").stdout)
    assert [(grasp["gripper"], grasp["held"]) for grasp in summary["worlds"][0]["grasps"]] == [(name, True)]


def test_no_name_reaches_the_terminal_as_a_command(tmp_path):
    mesh, out = tmp_path / f"{ESCAPES}.obj", tmp_path / f"out{ESCAPES}"
    part = ESCAPES.replace("\r", "")
    mesh.write_text(f"o {part}\n{(JOBS / 'peg.obj').read_text()}f 1 1 1\n")
    task = tmp_path / f"{ESCAPES}.json"
    task.write_text(
        json.dumps({"interactions": [{"kind": "grasp", "region": {"part": "*"}, "why": ESCAPES}]})
    )
    broken = tmp_path / f"broken{ESCAPES}.obj"
    broken.write_text(f"v 0 0 {part}\n")
    scene = named_pick(tmp_path, "tool", f"scene{ESCAPES}.json")
    envelope = ["--direction", "-fz", "--rows", 0, "--path", "rigid", "--ramp-rate", 1, "--most-load", 1]
    for status, *words in [
        (0, "collide", mesh, "-o", out, "--task", task, "--tolerance", 1),
        (0, "check", mesh, out / "hulls.obj"),
        (0, "parts", mesh, "-o", out, "--force"),
        (2, "run", scene, "-o", out),
        (0, "run", scene, "-o", out, "--force"),
        (0, "envelope", scene, "-o", out, "--force", *envelope),
        (0, "calibrate", scene, out / "trace.csv", "-o", out, "--force", "--fit", "none"),
        (2, "collide", broken, "-o", out),
        (2, "run", scene, "-o", out, "--set", f"box.board={ESCAPES}"),
        (2, ESCAPES),
    ]:
        result = run(*words, status=status)
        assert not controls(result.stdout + result.stderr), (words[0], result.stdout, result.stderr)


def test_nor_from_the_python_commands(tmp_path, capsys):
    (tmp_path / "in").mkdir()
    mesh = shutil.copy(JOBS / "peg.obj", tmp_path / "in" / f"{ESCAPES}.obj")
    model, out = tmp_path / f"{ESCAPES}.xml", tmp_path / f"out{ESCAPES}"
    model.write_text("<mujoco/>")
    for words in [
        ("batch", mesh.parent, "-o", out),
        ("convert", model, "-o", out),
        ("plan", mesh, "-o", out / "task.json", "--prompt", f"grasp it {ESCAPES}"),
    ]:
        assert in_python([*map(str, words)]) == 0
        assert not controls("".join(capsys.readouterr())), words[0]


def test_a_converted_model_keeps_its_names(tmp_path):
    name, file = "=<a> \"b\" 'c' &lt; ../箱\n", "=<a> \"b\" 'c' &lt; 箱.obj"
    shutil.copy(JOBS / "peg.obj", tmp_path / file)
    robot = ElementTree.Element("robot", name=name)
    link = ElementTree.SubElement(robot, "link", name=name)
    for kind in ("visual", "collision"):
        geometry = ElementTree.SubElement(ElementTree.SubElement(link, kind, name=name), "geometry")
        ElementTree.SubElement(geometry, "mesh", filename=file)
    model = ElementTree.Element("mujoco", model=name)
    ElementTree.SubElement(ElementTree.SubElement(model, "asset"), "mesh", name=name, file=file)
    body = ElementTree.SubElement(ElementTree.SubElement(model, "worldbody"), "body", name=name)
    ElementTree.SubElement(body, "geom", name=name, type="mesh", mesh=name)
    for root, key in ((robot, "filename"), (model, "file")):
        ElementTree.ElementTree(root).write(tmp_path / "model.xml", encoding="utf-8")
        copy = convert(tmp_path / "model.xml", tmp_path / root.tag).model
        nodes = list(ElementTree.parse(copy).iter())
        shapes = [node.get("name") for node in nodes if node.tag in ("collision", "geom")]
        assert shapes and all(shape.startswith(name) for shape in shapes)
        assert all((copy.parent / node.get(key)).is_file() for node in nodes if node.tag == "mesh")
