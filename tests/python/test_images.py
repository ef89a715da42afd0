"""--image, on pictures that Pillow drew."""

import json
import struct
import zlib
from functools import cache

import numpy as np
import pytest
import trimesh
from command import ROOT, collide, refusal, snapshot
from pictures import GREEN, MAGENTA, RED, Picture, finely_cut, looking_from
from PIL import Image
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation
from shapes import read_obj

TASKS = ROOT / "tests" / "data" / "tasks"
COARSE = ("--tolerance", "10%", "--effort", "0")
SIDE_VIEW = looking_from([0.35, -1, 0.45], roll=0.4)


@cache
def mesh_of(name):
    return finely_cut(trimesh.load(TASKS / f"{name}.obj", force="mesh"))


def handle_of(name):
    return read_obj(TASKS / f"{name}.obj")["handle"].vertices


def mug_grip():
    return handle_of("mug")[handle_of("mug")[:, 0] > 0.066]


def circle(radius, z):
    turns = np.linspace(0, 2 * np.pi, 40)
    return np.column_stack([radius * np.cos(turns), radius * np.sin(turns), np.full(40, z)])


def planned(name, image, folder, suffix="png", options=COARSE, **saving):
    path = folder / f"picture.{suffix}"
    image.save(path, **saving)
    return collide(TASKS / f"{name}.obj", folder / "out", "--image", path, *options)


def kinds(output):
    return {interaction["kind"] for interaction in output.task.get("interactions", [])}


def metres(lengths):
    return np.array([float(x[:-2]) / 1000 if isinstance(x, str) else x for x in lengths])


def marked(output, points):
    inside = np.zeros(len(points), bool)
    for interaction in output.task["interactions"]:
        if interaction["kind"] == "region":
            box = interaction["region"]["box"]
            turn = Rotation.from_euler("xyz", box.get("rotation", [0, 0, 0]), degrees=True)
            local = turn.inv().apply(points - metres(box["centre"]))
            inside |= (np.abs(local) <= metres(box["size"]) / 2).all(axis=1)
    return inside


def is_free(output, points):
    planes = [ConvexHull(hull.vertices).equations for hull in output.hulls.values()]
    return all(((points @ p[:, :3].T + p[:, 3]).max(axis=1) > 0).all() for p in planes)


def assert_only_the_grip_is_marked(output):
    body = mesh_of("mug").vertices
    assert kinds(output) == {"region"}
    assert len(output.task["interactions"]) <= 3
    assert marked(output, mug_grip()).mean() > 0.97
    assert not marked(output, body[body[:, 0] < 0.03]).any()


@pytest.mark.parametrize(
    ("look", "colour", "opacity", "suffix"),
    [
        ({"distance": 3, "offset": (0.25, -0.1), "fill": 0.6, "noise": 3, "gradient": 0.12}, RED, 1, "jpg"),
        ({"distance": 1000, "background": None}, MAGENTA, 0.5, "png"),
        ({"colour": (50, 100, 210), "background": (235, 225, 190), "shadow": 0.3}, RED, 0.7, "jpg"),
        ({"background": (20, 20, 25), "size": (240, 320)}, GREEN, 1, "png"),
    ],
    ids=["near-and-noisy", "orthographic-and-transparent", "coloured-with-shadow", "small-and-dark"],
)
def test_paint_marks_both_sides_of_a_handle_and_nothing_else(tmp_path, look, colour, opacity, suffix):
    picture = Picture(mesh_of("mug"), SIDE_VIEW, **look).paint(mug_grip(), colour, opacity, grow=1.1)
    output = planned("mug", picture.image(), tmp_path, suffix)
    assert_only_the_grip_is_marked(output)
    assert "picture." not in output.warnings


def test_paint_that_hides_the_only_asymmetry_still_settles_the_pose(tmp_path):
    picture = Picture(mesh_of("mug"), looking_from([0.1, -1, 0.3])).paint(
        handle_of("mug"), opacity=0.5, grow=1.05
    )
    output = planned("mug", picture.image(), tmp_path, "jpg")
    body = mesh_of("mug").vertices
    assert kinds(output) == {"region", "insert"}
    assert marked(output, mug_grip()).mean() > 0.97
    assert not marked(output, body[body[:, 0] < 0]).any()


def test_a_whisk_is_found_by_its_wires_when_its_whole_handle_is_painted(tmp_path):
    handle, whisk = handle_of("whisk"), mesh_of("whisk")
    picture = Picture(whisk, looking_from([0.5, -1, 0.4], roll=2), fill=0.9).paint(handle, grow=1.04)
    output = planned("whisk", picture.image(), tmp_path, "jpg", ("--tolerance", "5%", "--effort", "0"))
    far = np.linalg.norm(whisk.vertices - handle.mean(axis=0), axis=1) > 0.7 * np.ptp(handle, axis=0).max()
    assert marked(output, handle).mean() > 0.95
    assert far.any()
    assert not marked(output, whisk.vertices[far]).any()
    assert {interaction["tolerance"] for interaction in output.task["interactions"]} == {"0.5mm"}


@pytest.mark.parametrize("stroke", [{"grow": 1.2}, {"grow": 2.5, "ring": 4}], ids=["blob", "ring"])
def test_a_marked_hole_stays_open(tmp_path, stroke):
    plate = mesh_of("plate")
    low, high = plate.bounds[:, 2]
    picture = Picture(plate, looking_from([0.3, -0.4, 1], roll=1)).paint(circle(0.005, high), **stroke)
    output = planned("plate", picture.image(), tmp_path, "jpg")
    bore = np.vstack([circle(0.004, z) for z in np.linspace(low, high, 5)])
    assert "insert" in kinds(output)
    assert is_free(output, bore)
    assert not is_free(collide(TASKS / "plate.obj", tmp_path / "plain", *COARSE), bore)


def test_paint_in_a_mouth_keeps_the_hollow_and_the_task_reruns_alone(tmp_path):
    picture = Picture(mesh_of("mug"), looking_from([0.2, -1, 0.9])).paint(circle(0.03, 0.095), GREEN, 0.6)
    output = planned("mug", picture.image(), tmp_path)
    assert kinds(output) == {"contain"}
    assert is_free(output, circle(0.03, 0.05))
    again = collide(TASKS / "mug.obj", tmp_path / "again", "--task", output.folder / "task.json")
    assert snapshot(again.folder / "hulls") == snapshot(output.folder / "hulls")


def test_a_dab_in_a_loop_keeps_it_open_at_any_thread_count(tmp_path):
    dab = np.array([0.053, 0, 0.05]) + circle(0.008, 0)[:, [0, 2, 1]]
    image = Picture(mesh_of("mug"), looking_from([0.1, -1, 0.2])).paint(dab).image()
    output = planned("mug", image, tmp_path, options=(*COARSE, "--threads", 1))
    task = output.task
    assert kinds(output) == {"insert"}
    assert is_free(output, dab)
    assert planned("mug", image, tmp_path, options=(*COARSE, "--threads", 3)).task == task


def test_a_symmetric_object_is_marked_in_every_place_with_a_warning(tmp_path):
    plate = mesh_of("plate")
    spot = plate.bounds[1] * [0.7, 0.7, 1]
    picture = Picture(plate, looking_from([0.3, -0.4, 1])).paint(spot + circle(0.004, 0))
    output = planned("plate", picture.image(), tmp_path)
    assert "more than one place" in output.warnings
    assert marked(output, np.array([spot, spot * [-1, -1, 1]])).all()
    assert not marked(output, np.array([spot * [0, 1, 1]])).any()


@pytest.mark.parametrize(("shown", "given"), [("mug", "drawer"), ("whisk", "plate"), ("drawer", "mug")])
def test_a_picture_of_something_else_is_not_used(tmp_path, shown, given):
    mesh = mesh_of(shown)
    picture = Picture(mesh, SIDE_VIEW).paint(mesh.centroid + circle(mesh.scale / 15, 0))
    output = planned(given, picture.image(), tmp_path)
    assert "picture.png does not match the mesh" in output.warnings
    assert kinds(output) == set()


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (200, 200)])
def test_an_empty_picture_is_not_used(tmp_path, size):
    assert "shows no object" in planned("plate", Image.new("RGB", size, "white"), tmp_path).warnings


@pytest.mark.parametrize("form", ["red", "grey", "sixteen-bit"])
def test_an_unmarked_picture_gets_a_note(tmp_path, form):
    image = Picture(mesh_of("mug"), SIDE_VIEW, colour=(220, 30, 30), size=(300, 260)).image()
    if form != "red":
        image = image.convert("L")
    if form == "sixteen-bit":
        image = Image.fromarray(np.asarray(image).astype(np.uint16) * 257)
    output = planned("mug", image, tmp_path)
    assert kinds(output) == set()
    assert "matches the mesh, but has no marks" in json.dumps(output.task["notes"])


@cache
def painted_mug():
    return Picture(mesh_of("mug"), SIDE_VIEW, size=(360, 300)).paint(mug_grip(), grow=1.1).image()


def test_a_palette_is_read(tmp_path):
    assert_only_the_grip_is_marked(planned("mug", painted_mug().quantize(128), tmp_path))


def test_a_progressive_jpeg_is_turned_as_its_exif_says(tmp_path):
    """Read as it is stored, the picture would be a mirror image, which the symmetric mug also matches."""
    spot = np.array([0, -0.041, 0.05])
    dab = spot + circle(0.008, 0)[:, [0, 2, 1]]
    image = Picture(mesh_of("mug"), SIDE_VIEW).paint(dab).image().transpose(Image.Transpose.TRANSVERSE)
    exif = Image.Exif()
    exif[0x0112] = 7
    output = planned("mug", image, tmp_path, "jpg", exif=exif, progressive=True)
    assert marked(output, np.array([spot, spot * [1, -1, 1]])).tolist() == [True, False]


def refusal_of(path):
    message = refusal("collide", TASKS / "plate.obj", "-o", path.parent / "out", "--image", path)
    assert path.name in message
    return message


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_a_truncated_file_is_refused(tmp_path, suffix):
    path = tmp_path / f"cut.{suffix}"
    painted_mug().save(path)
    whole = path.read_bytes()
    for length in (9, 30, len(whole) // 2, len(whole) - 2):
        path.write_bytes(whole[:length])
        assert "cut short" in refusal_of(path)


@pytest.mark.parametrize("form", ["GIF", "BMP", "TIFF"])
def test_another_format_is_named(tmp_path, form):
    painted_mug().save(tmp_path / "wrong.png", form)
    assert f"is a {form}; save it again as a PNG" in refusal_of(tmp_path / "wrong.png")


def test_a_huge_missing_or_empty_file_is_refused(tmp_path):
    path = tmp_path / "odd.png"
    assert "No such file" in refusal_of(path)
    path.touch()
    assert "is empty" in refusal_of(path)
    painted_mug().save(path)
    data = bytearray(path.read_bytes())
    data[16:24] = struct.pack(">II", 9000, 9000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    path.write_bytes(data)
    assert "9000 by 9000 pixels, over the limit" in refusal_of(path)
