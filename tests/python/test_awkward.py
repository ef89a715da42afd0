"""Odd input files, each with its right result."""

import re
from pathlib import Path

import mujoco
import numpy as np
import pytest
from command import AWKWARD, Output, collide, refusal, run
from measure import Collider
from scipy.spatial.transform import Rotation
from shapes import box, write_obj

MM, CM3 = 1e-3, 1e-6
CHANNEL_BOUNDS = np.array([[0, 0, 0], [60, 100, 40]]) * MM
SAME_AS_CLEAN = [
    "clean.obj",
    "quads.obj",
    "concave_ngon.obj",
    "negative_indices.obj",
    "crlf.obj",
    "bom.obj",
    "latin1_comment.obj",
    "missing_mtl.obj",
    "vertex_colours.obj",
    "tabs_comments.obj",
    "split_normals_uv.obj",
    "solid_header.stl",
    "UPPER CASE.STL",
    "ascii.stl",
    "flipped_normals.obj",
    "duplicate_faces.obj",
    "degenerate_faces.obj",
    "overlapping_parts.obj",
]


def grid(low: tuple[float, ...], high: tuple[float, ...]) -> np.ndarray:
    """Return points that fill a box given in millimetres."""
    return np.stack(np.meshgrid(*np.linspace(low, high, 9).T), axis=-1).reshape(-1, 3) * MM


def assert_slot_is_empty(collider: Collider) -> None:
    assert not collider.contains(grid((5.01, 0, 5.01), (54.99, 100, 40))).any()


def assert_is_channel(output: Output, point_sets: list[np.ndarray] | None = None) -> None:
    collider = Collider(point_sets or output.collider.point_sets)
    points = np.vstack(collider.point_sets)
    assert output.report["hulls"] == len(collider.hulls) == 3
    np.testing.assert_allclose([points.min(axis=0), points.max(axis=0)], CHANNEL_BOUNDS, atol=0.01 * MM)
    assert collider.union_volume() == pytest.approx(65 * CM3, rel=1e-3)
    assert output.report["mass"] == pytest.approx(1000 * 65 * CM3, rel=1e-3)
    assert_slot_is_empty(collider)


def load_in_mujoco(output: Output) -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_path(str(output.folder / "model.xml"))


def assert_thickness_is_stated(output: Output) -> None:
    for entry, hull in zip(output.report["hull_list"], output.hulls.values(), strict=True):
        assert entry["thickened"] == pytest.approx(np.ptp(hull.vertices, axis=0).min(), rel=0.01)
    stated = re.search(r"thickened to (?:[\d.e-]+-)?([\d.]+) mm", output.warnings)
    assert stated
    assert float(stated[1]) * MM == pytest.approx(
        max(e["thickened"] for e in output.report["hull_list"]), rel=0.01
    )


@pytest.mark.parametrize("name", SAME_AS_CLEAN)
def test_same_as_clean(name: str, tmp_path: Path) -> None:
    assert_is_channel(collide(AWKWARD / name, tmp_path))


@pytest.mark.parametrize("name", ["y_up.glb", "node_transforms.gltf", "instanced.glb"])
def test_gltf_is_turned_to_z_up_and_says_so(name: str, tmp_path: Path) -> None:
    output = collide(AWKWARD / name, tmp_path)
    assert_is_channel(output)
    assert (output.report["mesh"]["up"], output.report["mesh"]["units"]) == ("y", "m")
    assert "turned to z up" in output.stdout


def test_up_z_leaves_the_axes(tmp_path: Path) -> None:
    output = collide(AWKWARD / "y_up.glb", tmp_path, "--up", "z")
    np.testing.assert_allclose(output.bounds, np.array([[0, 0, -100], [60, 40, 0]]) * MM, atol=0.01 * MM)


def test_millimetres_when_told(tmp_path: Path) -> None:
    output = collide(AWKWARD / "millimetres.stl", tmp_path, "--units", "mm")
    assert_is_channel(output)
    assert output.report["mesh"]["units"] == "mm"
    assert "--units" not in output.warnings


@pytest.mark.parametrize("command", ["collide", "parts"])
def test_a_mesh_that_is_absurd_in_metres_is_refused_with_the_units_that_fit(
    command: str, tmp_path: Path
) -> None:
    message = refusal(command, AWKWARD / "millimetres.stl", "-o", tmp_path / "out")
    assert "millimetres.stl has no unit" in message and "--units mm for 0.1 m, --units cm for 1 m" in message
    assert not (tmp_path / "out" / "report.html").exists()
    run(command, AWKWARD / "millimetres.stl", "-o", tmp_path / "out", "--units", "m")


def test_a_mesh_that_is_doubtful_in_metres_draws_a_warning(tmp_path: Path) -> None:
    output = collide(write_obj(tmp_path / "inches.obj", box((0, 0, 0), (3.9, 2, 1))), tmp_path / "out")
    assert "3.9 m long" in output.warnings and "in: 0.09906 m" in output.warnings
    assert "--units" in output.stderr


def test_far_from_origin(tmp_path: Path) -> None:
    output = collide(AWKWARD / "far_from_origin.obj", tmp_path)
    assert_is_channel(output, [points - (1000, 2000, 50) for points in output.collider.point_sets])


def test_rotated(tmp_path: Path) -> None:
    output = collide(AWKWARD / "rotated.obj", tmp_path)
    back = Rotation.from_euler("xyz", [20, 30, 40], degrees=True).inv()
    assert_is_channel(output, [back.apply(points) for points in output.collider.point_sets])


def test_missing_triangle(tmp_path: Path) -> None:
    output = collide(AWKWARD / "missing_triangle.obj", tmp_path)
    np.testing.assert_allclose(output.bounds, CHANNEL_BOUNDS, atol=0.01 * MM)
    assert_slot_is_empty(output.collider)
    assert "open" in output.warnings


def test_sealed_cavity(tmp_path: Path) -> None:
    output = collide(AWKWARD / "sealed_cavity.obj", tmp_path)
    assert [hull.volume for hull in output.collider.hulls] == [pytest.approx(240 * CM3)]
    assert output.report["mass"] == pytest.approx(1000 * 105 * CM3, rel=1e-3)


def test_convex_box(tmp_path: Path) -> None:
    output = collide(AWKWARD / "convex_box.obj", tmp_path)
    assert [len(hull.vertices) for hull in output.hulls.values()] == [8]
    assert output.collider.union_volume() == pytest.approx(240 * CM3, rel=1e-5)


def test_two_links(tmp_path: Path) -> None:
    output = collide(AWKWARD / "two_links.obj", tmp_path, "--keep-parts")
    lower, upper = sorted(output.hulls)
    assert (lower[:6], upper[:6]) == ("link_a", "link_b")
    assert output.hulls[lower].vertices[:, 2].max() < 50.25 * MM < output.hulls[upper].vertices[:, 2].min()
    assert sorted(path.stem for path in (tmp_path / "hulls").iterdir()) == [lower, upper]
    assert sorted(hull["part"] for hull in output.report["hull_list"]) == ["link_a", "link_b"]


@pytest.mark.parametrize("split", [False, True])
def test_long_thin(split: bool, tmp_path: Path) -> None:
    options = ["--tolerance", "0.2mm", f"--split-oblong={split}", "--primitives", "off"]
    output = collide(AWKWARD / "long_thin.obj", tmp_path, *options)
    assert not output.collider.contains(grid((1.21, 0, 1.21), (10.79, 2000, 8))).any()
    if split:
        assert output.report["oblong_hulls"] == 0
        for hull in output.collider.hulls:
            inner_radius_bound = 3 * hull.volume / hull.area  # true of every convex body
            assert np.ptp(hull.points, axis=0).max() / 2 <= 100 * inner_radius_bound  # PhysX takes half sides
    else:
        assert output.report["oblong_hulls"] == output.report["hulls"] == 3
        assert "--split-oblong" in output.warnings


def test_tube(tmp_path: Path) -> None:
    output = collide(AWKWARD / "tube.obj", tmp_path, "--tolerance", "0.8mm")
    axis = np.linspace([0, 0, output.bounds[0, 2]], [0, 0, output.bounds[1, 2]], 200)
    assert output.collider.distance(axis).min() > 14 * MM
    assert max(len(hull.vertices) for hull in output.hulls.values()) <= 32
    model = load_in_mujoco(output)
    assert len(set(model.geom_dataid[model.geom_contype > 0])) == len(output.hulls)


def test_flat_sheet(tmp_path: Path) -> None:
    output = collide(AWKWARD / "flat_sheet.obj", tmp_path)
    assert output.report["hulls"] == 1
    np.testing.assert_allclose(
        np.sort(np.ptp(output.bounds, axis=0))[1:], [60 * MM, 100 * MM], atol=0.01 * MM
    )
    assert_thickness_is_stated(output)
    assert output.report["mass"] == pytest.approx(1000 * 0.06 * 0.1 * output.report["sheet_thickness"])
    assert "--mass" in output.warnings
    assert load_in_mujoco(output).ngeom == 2


def test_thin_foil(tmp_path: Path) -> None:
    output = collide(AWKWARD / "thin_foil.obj", tmp_path)
    assert output.report["hulls"] == 1
    assert load_in_mujoco(output).ngeom == 2
    if np.ptp(output.bounds, axis=0).min() > 0.101 * MM:
        assert_thickness_is_stated(output)


def test_open_box(tmp_path: Path) -> None:
    output = collide(AWKWARD / "open_box.obj", tmp_path)
    assert output.report["hulls"] == 5
    assert_thickness_is_stated(output)
    resting = 15 * MM + max(hull["thickened"] for hull in output.report["hull_list"])
    assert output.collider.distance(np.linspace([0.03, 0.05, 0.1], [0.03, 0.05, resting])).min() >= 14.99 * MM
    assert load_in_mujoco(output).ngeom == 6


@pytest.mark.parametrize(
    ("name", "patterns"),
    [
        ("nan_vertex.obj", ["finite", r"line 4\b"]),
        ("bad_index.obj", ["out of range", r"line 45\b"]),
        ("empty.obj", [r"\.obj.*empty"]),
        ("truncated.stl", [r"\.stl.*truncated", r"\b28\b", r"\b14\b"]),
        ("missing_bin.gltf", [r"gone\.bin"]),
        ("point_cloud.ply", ["point cloud", "no faces"]),
    ],
)
def test_refusals(name: str, patterns: list[str], tmp_path: Path) -> None:
    message = refusal("collide", AWKWARD / name, "-o", tmp_path / "out")
    assert name in message
    for pattern in patterns:
        assert re.search(pattern, message), message
    assert not (tmp_path / "out").exists()
