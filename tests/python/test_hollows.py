"""Vessels that are one sheet, and trays that are shallower than the default tolerance."""

import numpy as np
import pytest
from command import collide, write_task
from physics import drop, fixed_with_probe
from scipy.spatial.transform import Rotation
from shapes import Mesh, box, loft, turned, write_obj

MM = 1e-3
SIDES = 16
BOTTLE = [(0.035, 0), (0.035, 0.16), (0.011, 0.2), (0.011, 0.23)]


def without_ends(mesh: Mesh, ends: int) -> Mesh:
    """Leave out the top of a turned solid, and then its bottom."""
    return Mesh(mesh.vertices, mesh.faces[: -ends * SIDES])


def area(mesh: Mesh) -> float:
    a, b, c = mesh.vertices[mesh.faces].transpose(1, 0, 2)
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def volume(mesh: Mesh) -> float:
    return np.linalg.det(mesh.vertices[mesh.faces]).sum() / 6


@pytest.mark.parametrize(
    ("outline", "ends", "degrees"),
    [
        (BOTTLE, 1, (0, 0, 0)),
        (BOTTLE, 1, (30, 0, 20)),
        ([(0.05, 0), (0.05, 0.1), (0.015, 0.1)], 1, (0, 0, 0)),
        ([(0.015, 0), (0.015, 0.4)], 2, (0, 0, 0)),
        ([(0.015, 0), (0.015, 0.4)], 2, (90, 0, 40)),
    ],
    ids=["bottle", "tilted bottle", "can with a port", "pipe", "lying pipe"],
)
def test_a_vessel_of_one_sheet_is_hollow_and_weighs_as_a_sheet(tmp_path, outline, ends, degrees):
    sheet = without_ends(turned(outline, SIDES), ends).posed(degrees)
    output = collide(write_obj(tmp_path / "sheet.obj", sheet), tmp_path / "out")
    assert output.report["mass"] == pytest.approx(1000 * area(sheet) * MM)
    axis = np.linspace([0, 0, 0.02], [0, 0, outline[-1][1]], 50)
    assert not output.collider.contains(Rotation.from_euler("xyz", degrees, degrees=True).apply(axis)).any()


def unwelded(mesh: Mesh) -> Mesh:
    """Open a seam as a lathe's last angle does, which differs from its first by rounding."""
    on_seam = (mesh.vertices[:, 1] == 0) & (mesh.vertices[:, 0] > 0)
    is_behind = mesh.vertices[mesh.faces][..., 1].min(axis=1, keepdims=True) < 0
    faces = mesh.faces + len(mesh.vertices) * (on_seam[mesh.faces] & is_behind)
    return Mesh(np.vstack([mesh.vertices, mesh.vertices - (0, 1e-17, 0)]), faces)


@pytest.mark.parametrize(
    ("outline", "ends"), [(BOTTLE, 1), ([(0.015, 0), (0.015, 0.4)], 2)], ids=["bottle", "pipe"]
)
def test_a_seam_that_is_not_welded_leaves_a_vessel_a_sheet(tmp_path, outline, ends):
    sheet = unwelded(without_ends(turned(outline, SIDES), ends))
    output = collide(write_obj(tmp_path / "sheet.obj", sheet), tmp_path / "out")
    assert output.report["mesh"]["open_edges"] > ends * SIDES
    assert output.report["volume"] == pytest.approx(area(sheet) * MM)


@pytest.mark.parametrize("noise", [1e-9, 1e-6, 1e-5])
def test_loose_triangles_weigh_as_the_surface_that_they_make(tmp_path, noise):
    solid = turned(BOTTLE, SIDES)
    for shape, expected in (
        (solid, volume(solid)),
        (without_ends(solid, 1), area(without_ends(solid, 1)) * MM),
    ):
        corners = shape.vertices[shape.faces].reshape(-1, 3)
        corners += np.random.default_rng(0).uniform(-noise / 2, noise / 2, corners.shape)
        mesh = write_obj(tmp_path / "soup.obj", Mesh(corners, np.arange(len(corners)).reshape(-1, 3)))
        assert collide(mesh, tmp_path / "out").report["volume"] == pytest.approx(expected, rel=0.01)


def test_a_label_round_a_bottle_of_one_sheet_is_a_sheet(tmp_path):
    parts = [
        without_ends(turned(BOTTLE, SIDES), 1),
        without_ends(turned([(0.0353, 0.04), (0.0353, 0.11)], SIDES), 2),
    ]
    output = collide(write_obj(tmp_path / "bottle.obj", *parts), tmp_path / "out")
    assert output.report["volume"] == pytest.approx(sum(map(area, parts)) * MM)


def test_a_solid_that_a_crack_cuts_in_two_is_a_solid(tmp_path):
    half = turned([(0.03, -0.05), (0.03, -0.00005)], SIDES)
    parts = [without_ends(half, 1), without_ends(half, 1).posed((180, 0, 0))]
    output = collide(write_obj(tmp_path / "cut.obj", *parts), tmp_path / "out")
    assert output.report["volume"] == pytest.approx(2 * volume(half))


def test_a_ball_falls_to_the_bottom_of_a_bottle_of_one_sheet(tmp_path):
    mesh = write_obj(tmp_path / "bottle.obj", without_ends(turned(BOTTLE, SIDES), 1))
    output = collide(mesh, tmp_path / "out", "--prompt", "drop a 10 mm ball in it")
    model = fixed_with_probe(output.folder, {"type": "sphere", "size": "0.005"})
    model.opt.gravity[2] = -1  # so that no step carries it through the sheet
    assert drop(model, (0, 0, 0.24), 1.5)[2] == pytest.approx(5 * MM, abs=0.5 * MM)


def test_a_dish_of_one_sheet_takes_a_ball_that_is_deeper_than_it(tmp_path):
    dish = without_ends(turned([(0.032, 0), (0.055, 0.018)], SIDES), 1).posed((90, 0, 0))
    output = collide(
        write_obj(tmp_path / "dish.obj", dish), tmp_path / "out", "--prompt", "put objects in it"
    )
    assert output.report["hulls"] < 20
    assert not output.collider.contains(np.array([[0, -0.6 * MM, 0]]))[0]


def test_an_opening_that_faces_down_is_a_hidden_face_unless_a_shape_goes_in(tmp_path):
    solid = turned(BOTTLE, SIDES).posed((180, 0, 0))
    mesh = write_obj(tmp_path / "knob.obj", without_ends(solid, 1))
    guessed = collide(mesh, tmp_path / "solid")
    assert guessed.report["volume"] == pytest.approx(volume(solid))
    assert "does not face up" in guessed.warnings
    rod = {
        "kind": "insert",
        "shape": {"sphere": {"diameter": "8mm"}},
        "from": [0, 0, -0.3],
        "to": [0, 0, -0.05],
    }
    output = collide(mesh, tmp_path / "sheet", "--task", write_task(tmp_path, interactions=[rod]))
    assert output.report["volume"] == pytest.approx(area(without_ends(solid, 1)) * MM)


def test_a_bottle_with_a_stopper_and_a_wire_with_open_ends_are_solids(tmp_path):
    stopper = turned([(0.014, 0.225), (0.014, 0.24)], SIDES)
    mesh = write_obj(tmp_path / "bottle.obj", without_ends(turned(BOTTLE, SIDES), 1), stopper)
    assert collide(mesh, tmp_path / "bottle").report["volume"] > volume(turned(BOTTLE, SIDES))
    wire = turned([(0.001, 0), (0.001, 0.2)], SIDES)
    mesh = write_obj(tmp_path / "wire.obj", without_ends(wire, 2))
    assert collide(mesh, tmp_path / "wire").report["volume"] == pytest.approx(volume(wire))


def rectangle(x: float, y: float, z: float) -> list[tuple[float, float, float]]:
    return [(-x, -y, z), (x, -y, z), (x, y, z), (-x, y, z)]


TRAY = loft(
    np.array(
        [
            rectangle(0.3, 0.2, 0),
            rectangle(0.3, 0.2, 0.012),
            rectangle(0.295, 0.195, 0.012),
            rectangle(0.295, 0.195, 0.002),
        ]
    )
)
HANDLES = [box((x, -0.05, 0.005), (x + 0.004, 0.05, 0.07)) for x in (-0.3, 0.296)]
PLATE = turned([(0.2, 0), (0.25, 0.012), (0.246, 0.012), (0.198, 0.002)], 40)
CHANNEL = [box((-0.3, -0.2, 0), (0.3, 0.2, 0.002))] + [
    box((-0.3, y, 0), (0.3, y + 0.003, 0.012)) for y in (-0.2, 0.197)
]


@pytest.mark.parametrize("degrees", [(0, 0, 0), (-90, 0, 0), (25, 40, 10)], ids=str)
@pytest.mark.parametrize(
    "parts", [[TRAY], [TRAY, *HANDLES], [PLATE], CHANNEL], ids=["tray", "handles", "plate", "channel"]
)
def test_a_shallow_recess_is_kept_to_a_quarter_of_its_depth(tmp_path, parts, degrees):
    mesh = write_obj(tmp_path / "tray.obj", *(part.posed(degrees) for part in parts))
    output = collide(mesh, tmp_path / "out", "--effort", 0.2)
    places = np.mgrid[-0.13:0.13:9j, -0.13:0.13:9j, 0:0:1j].reshape(3, -1).T
    turn = Rotation.from_euler("xyz", degrees, degrees=True)
    assert not output.collider.contains(turn.apply(np.add(places, (0, 0, 4.6 * MM)))).any()
    assert output.collider.distance(turn.apply(np.add(places, (0, 0, 2 * MM)))).max() < 0.7 * MM


@pytest.mark.parametrize(
    ("tray", "options"),
    [(Mesh(TRAY.vertices * (1, 0.1, 1), TRAY.faces), []), (TRAY, ["--prompt", "carry the tray"])],
    ids=["narrow", "carried"],
)
def test_a_tray_keeps_its_recess(tmp_path, tray, options):
    output = collide(write_obj(tmp_path / "tray.obj", tray), tmp_path / "out", *options)
    assert not output.collider.contains(np.array([[0, 0, 4.6 * MM]]))[0]


def test_a_stated_tolerance_may_fill_a_recess(tmp_path):
    output = collide(write_obj(tmp_path / "tray.obj", TRAY), tmp_path / "out", "--tolerance", "2%")
    assert output.report["hulls"] == 1
