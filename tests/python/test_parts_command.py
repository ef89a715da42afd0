"""dunnage parts: what it prints and writes."""

import json

import numpy as np
import pytest
from command import AWKWARD, ROOT, collide, refusal, run, snapshot, write_task
from PIL import Image

MUG = ROOT / "tests" / "data" / "tasks" / "mug.obj"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("parts")
    assert run("parts", MUG, "-o", path, "--quiet", "--threads", 1).stdout == ""
    return path


def listing_in(folder):
    return json.loads((folder / "parts.json").read_text())


def test_it_lists_sizes_in_millimetres_and_writes_nothing_unasked(tmp_path):
    text = run("parts", MUG, cwd=tmp_path).stdout
    assert "116.0 x 82.0 x 95.0 mm" in text
    assert all(word in text for word in ("found:handle", "container", "Named in the file", "body"))
    assert list(tmp_path.iterdir()) == []


def test_units_and_up_set_the_frame():
    listing = json.loads(run("parts", MUG, "--json", "--units", "cm", "--up", "y").stdout)
    assert np.subtract(listing["mesh"]["high"], listing["mesh"]["low"]) == pytest.approx(
        [116e-5, 95e-5, 82e-5], rel=0.01
    )
    assert listing["views"] == []


def test_the_listed_regions_work_in_a_task(folder, tmp_path):
    listing = listing_in(folder)
    assert listing["version"] == 1
    assert [part["name"] for part in listing["file_parts"]] == ["body", "handle"]
    regions = [{"kind": "region", "region": {"part": part["region"]}} for part in listing["parts"]]
    task = write_task(tmp_path, tolerance="10%", interactions=regions)
    assert len(collide(MUG, tmp_path / "out", "--task", task).report["interactions"]) == len(regions) > 2


def test_each_part_is_labelled_and_the_handle_has_its_colour(folder):
    listing = listing_in(folder)
    labels = [(view["file"], label) for view in listing["views"] for label in view["labels"]]
    assert {label["number"] for _, label in labels} == {part["number"] for part in listing["parts"]}
    handle = next(part for part in listing["parts"] if part["name"] == "handle")
    colour = np.array(list(bytes.fromhex(handle["colour"][1:])), float)
    for file, label in labels:
        if label["number"] == handle["number"]:
            x, y = label["pixel"]
            near = (
                np.asarray(Image.open(folder / file), float)[y - 8 : y + 9, x - 8 : x + 9].reshape(-1, 3)
                + 1e-6
            )
            likeness = near @ colour / np.linalg.norm(near, axis=1) / np.linalg.norm(colour)
            assert (likeness > 0.999).mean() > 0.4


def test_a_rerun_gives_the_same_bytes_and_replaces_only_its_own_files(folder, tmp_path):
    run("parts", MUG, "-o", tmp_path, "--units", "in")
    run("parts", MUG, "-o", tmp_path, "--threads", 3)
    assert snapshot(tmp_path) == snapshot(folder)
    Image.new("RGB", (64, 64)).save(tmp_path / "views" / "top.png")
    before = snapshot(tmp_path)
    assert "top.png was edited" in refusal("parts", MUG, "-o", tmp_path)
    assert snapshot(tmp_path) == before


def test_a_part_that_is_both_named_and_found_is_offered_once(tmp_path):
    task = write_task(tmp_path, interactions=[{"kind": "grasp", "region": {"part": "spout"}}])
    assert refusal("collide", MUG, "-o", tmp_path / "out", "--task", task).count('"handle"') == 1


def test_a_rectangular_face_has_its_own_sides() -> None:
    parts = json.loads(run("parts", AWKWARD / "flat_sheet.obj", "--json").stdout)["parts"]
    assert {tuple(part["size"]) for part in parts if part["kind"] == "face"} == {(0.1, 0.06, 0)}
