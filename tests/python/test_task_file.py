"""task.json: what is written reads back, and what is wrong is explained."""

import json
from pathlib import Path
from typing import Any

import pytest
from command import AWKWARD, CHANNEL, check, collide, refusal, snapshot, write_task
from hypothesis import given
from hypothesis import strategies as st
from shapes import box, write_obj

BOX = AWKWARD / "convex_box.obj"
SPHERE = {"sphere": {"centre": [0.035, 0, "60mm"], "diameter": "20%"}}


def region_task(region: object, **rest: object) -> dict[str, Any]:
    return {"interactions": [{"kind": "region", "region": region, **rest}]}


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--max-hulls", 4],
        ["--tolerance", "3.3%", "--inward", "0.07cm", "--max-vertices", 12, "--effort", 0.3, "--mass", 0.1],
        ["--units", "in", "--up", "y", "--keep-parts", "--split-oblong", "--density", 2700],
    ],
)
def test_the_written_task_gives_the_same_files(options: list[object], cup_file: Path, tmp_path: Path) -> None:
    first = collide(cup_file, tmp_path / "first", *options)
    second = collide(cup_file, tmp_path / "second", "--task", first.folder / "task.json")
    assert snapshot(first.folder) == snapshot(second.folder)


def test_regions_are_written_back(cup_file: Path, tmp_path: Path) -> None:
    regions = [
        SPHERE,
        {"box": {"centre": [0, 0, 0], "size": ["1cm", 0.02, 0.03], "rotation": [10, 20, 30]}},
        {"part": "p*"},
    ]
    interactions = [
        {"kind": "region", "region": region, "tolerance": f"{millimetres}mm", "inward": "auto"}
        for millimetres, region in enumerate(regions, start=1)
    ]
    output = collide(cup_file, tmp_path / "out", "--task", write_task(tmp_path, interactions=interactions))
    assert output.task["interactions"] == interactions
    before = snapshot(output.folder)
    collide(cup_file, output.folder, "--task", output.folder / "task.json")
    assert snapshot(output.folder) == before


@given(tolerance=st.floats(1e-4, 0.05), mass=st.floats(1e-6, 1e6))
def test_numbers_are_written_back_exactly(
    tolerance: float, mass: float, tmp_path_factory: pytest.TempPathFactory
) -> None:
    task = collide(BOX, tmp_path_factory.mktemp("out"), "--tolerance", tolerance, "--mass", mass).task
    assert (task["version"], task["tolerance"], task["mass"], task["interactions"]) == (
        1,
        tolerance,
        mass,
        [],
    )


@pytest.mark.parametrize(
    "length", ["2.54mm", "2.54 mm", " 2.54\u00a0MM ", "0.254cm", "0.1in", "2.54 %", "2.54e-3", 0.00254]
)
def test_lengths_in_every_spelling(length: object, tmp_path: Path) -> None:
    output = collide(BOX, tmp_path / "out", "--task", write_task(tmp_path, tolerance=length))
    assert output.report["tolerance"] == 0.00254


def test_flags_override_the_task(tmp_path: Path) -> None:
    task = write_task(tmp_path, tolerance="1mm", inward="0.1mm", mass=3, keep_parts=True, max_hulls=1)
    flags = ["--tolerance", "3mm", "--density", 500, "--keep-parts=false", "--max-hulls", "auto"]
    output = collide(CHANNEL, tmp_path / "out", *flags, "--task", task)
    assert (output.report["tolerance"], output.report["inward"], output.report["hulls"]) == (0.003, 0.0001, 3)
    assert output.report["mass"] == pytest.approx(500 * 65e-6)
    assert not output.task["keep_parts"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "latin-1"])
def test_files_as_people_save_them(encoding: str, tmp_path: Path) -> None:
    name = "poignée" if encoding == "latin-1" else "poignée_手_𝄞"
    mesh = write_obj(tmp_path / "block.obj", box((0, 0, 0), (0.1, 0.1, 0.1)), names=[name])
    text = json.dumps(
        {"version": 1.0, "max_vertices": "16", **region_task({"part": name})}, ensure_ascii=False, indent="\t"
    )
    (tmp_path / "saved.json").write_bytes((text + "\n\n").replace("\n", "\r\n").encode(encoding))
    task = collide(mesh, tmp_path / "out", "--task", tmp_path / "saved.json").task
    assert (task["max_vertices"], task["interactions"][0]["region"]) == (16, {"part": name})


@pytest.mark.parametrize(("yaw", "passed"), [(45, False), (-45, True)])
def test_a_box_region_turns_counter_clockwise(yaw: int, passed: bool, tmp_path: Path) -> None:
    """A slim box reaches the one faulty hull, up and right of its centre, only if turned towards it."""
    block, stray = box((0, 0, 0), (0.1, 0.1, 0.1)), box((0.08, 0.08, 0.09), (0.09, 0.09, 0.105))
    region = {"box": {"centre": [0.05, 0.05, 0.1], "size": [0.2, 0.01, 0.02], "rotation": [0, 0, yaw]}}
    task = write_task(tmp_path, tolerance="10mm", **region_task(region, tolerance="1mm"))
    mesh, hulls = write_obj(tmp_path / "block.obj", block), write_obj(tmp_path / "hulls.obj", block, stray)
    assert (
        check(mesh, hulls, "--task", task, status=0 if passed else 1)["interactions"][0]["passed"] == passed
    )


@pytest.mark.parametrize(
    ("task", "parts"),
    [
        ({"tolerence": "1mm"}, ['unknown key "tolerence"', 'did you mean "tolerance"']),
        ({"maxHulls": 3}, ['did you mean "max_hulls"']),
        ({"zzzzzz": 3}, ["choose from", "max_vertices"]),
        ({"tolerance": "2 furlongs"}, ["tolerance: ", "2mm"]),
        ({"tolerance": "0,5mm"}, ["decimal point"]),
        ({"tolerance": -1}, ["tolerance: ", "above zero"]),
        ({"tolerance": [1]}, ["tolerance: ", "a length"]),
        ({"max_vertices": 4}, ["max_vertices: ", "from 8 to 255"]),
        ({"max_hulls": 2.5}, ["whole number"]),
        ({"keep_parts": 1}, ["true or false"]),
        ({"units": "feet"}, ["units: ", "m, cm, mm, in"]),
        ({"mass": 1, "density": 1}, ["keep one"]),
        ({"version": 2, "future": 1}, ["version: ", "update Dunnage"]),
        ({"interactions": {}}, ["interactions: ", "a list"]),
        ({"interactions": [3]}, ["interactions[0]: ", "an object"]),
        ({"interactions": [{}]}, ["interactions[0].kind: missing"]),
        ({"interactions": [{"kind": "regoin"}]}, ['did you mean "region"']),
        ({"interactions": [{"kind": "region"}]}, ["interactions[0].region: missing", "part"]),
        (region_task({"part": "a", **SPHERE}), ["exactly one"]),
        (
            region_task({"box": {"center": [0, 0, 0]}}),
            ["interactions[0].region.box: ", 'did you mean "centre"'],
        ),
        (region_task({"box": {"centre": [0, 0], "size": [1, 1, 1]}}), ["box.centre: ", "3 values"]),
        (region_task({"box": {"centre": [0, 0, 0], "size": [1, 0, 1]}}), ["box.size[1]: ", "above zero"]),
        (region_task({"sphere": {"centre": [0, 0, 0]}}), ["sphere.diameter: missing"]),
    ],
)
def test_faults_name_the_file_the_place_and_the_remedy(
    task: dict[str, Any], parts: list[str], tmp_path: Path
) -> None:
    message = refusal("collide", BOX, "-o", tmp_path / "out", "--task", write_task(tmp_path, **task))
    for part in ["given.json: ", *parts]:
        assert part in message


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("", "empty"),
        ('{\n"effort": 1,\n}', "line 3"),
        ('{"effort": 1, "effort": 2}', "keep one"),
        ("// note\n{}", "no comments"),
        ("[]", "an object"),
        ("{}\0junk", "not text"),
    ],
)
def test_broken_json(text: str, part: str, tmp_path: Path) -> None:
    (tmp_path / "bad.json").write_text(text)
    assert (
        part
        in refusal("collide", BOX, "-o", tmp_path / "out", "--task", tmp_path / "bad.json").split("bad.json")[
            1
        ]
    )


def test_a_part_whose_accent_is_encoded_another_way_gets_a_hint(tmp_path: Path) -> None:
    mesh = write_obj(tmp_path / "a.obj", box((0, 0, 0), (1, 1, 1)), names=["Tr\u00e4ger"])
    task = write_task(tmp_path, **region_task({"part": "Tra\u0308ger"}))
    assert "try *" in refusal("collide", mesh, "-o", tmp_path / "out", "--task", task)
    collide(mesh, tmp_path / "out", "--task", write_task(tmp_path, **region_task({"part": "Tr*ger"})))


def test_an_unknown_part_lists_the_known_ones(tmp_path: Path) -> None:
    task = write_task(tmp_path, **region_task({"part": "handle*"}))
    message = refusal("collide", AWKWARD / "two_links.obj", "-o", tmp_path / "out", "--task", task)
    assert '"handle*"' in message
    assert '"link_a", "link_b"' in message
