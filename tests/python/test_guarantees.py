"""The promises about the hulls, measured on the written files by independent code."""

from pathlib import Path

import numpy as np
import pytest
from command import Output, collide, snapshot, write_task
from hypothesis import given
from hypothesis import strategies as st
from measure import distance_to_triangles, dot
from scipy.spatial import ConvexHull
from shapes import Mesh, bowl, box, cup, read_obj, turned, write_obj

ROUNDING = 1e-9
FINEST_INWARD = 4e-6  # of the longest side: what an inward tolerance of zero stands for
poses = st.tuples(*[st.integers(-180, 180)] * 3)


def assert_keeps(output: Output, mesh: Mesh, tolerance: float, inward: float) -> None:
    report = output.report
    assert report["passed"]
    assert (report["tolerance"], report["inward"]) == pytest.approx((tolerance, inward))
    assert output.collider.excess(mesh) - ROUNDING <= report["excess_bound"] <= tolerance + ROUNDING
    assert output.collider.missing(mesh) - ROUNDING <= report["missing_bound"] <= inward + ROUNDING


def test_cup_keeps_its_tolerances(cup_output: Output) -> None:
    assert_keeps(cup_output, cup(), 0.002, 0.0005)


def test_reported_errors_are_the_measured_ones(cup_output: Output) -> None:
    report, collider, mesh = cup_output.report, cup_output.collider, cup()
    assert report["excess"] == pytest.approx(collider.excess(mesh, count=20000), abs=2e-4)
    # The worst point may be a narrow tip that sampling misses, so it is measured where the report puts it.
    worst = np.array([report["missing_at"]])
    assert distance_to_triangles(worst, mesh.vertices[mesh.faces])[0] < 1e-7
    assert collider.distance(worst)[0] == pytest.approx(report["missing"], abs=1e-6)
    assert collider.missing(mesh, count=20000) <= report["missing"] + 1e-4


@pytest.mark.parametrize(("tolerance", "inward"), [(0.003, 0.0001), (0.002, 0.002), (0.004, 0)])
def test_bowl_keeps_both_tolerances(tolerance: float, inward: float, tmp_path: Path) -> None:
    mesh = bowl().posed((25, -40, 10))
    path = write_obj(tmp_path / "bowl.obj", mesh)
    output = collide(path, tmp_path / "out", "--tolerance", tolerance, "--inward", inward)
    assert_keeps(output, mesh, tolerance, max(inward, FINEST_INWARD * np.ptp(mesh.vertices, axis=0).max()))


@given(
    radii=st.lists(st.integers(15, 50), min_size=5, max_size=12),
    pose=poses,
    scale=st.sampled_from([0.1, 1, 20]),
    percent=st.sampled_from([1, 2, 5]),
)
def test_any_star_prism_keeps_its_tolerances(
    radii: list[int],
    pose: tuple[int, ...],
    scale: float,
    percent: int,
    tmp_path_factory: pytest.TempPathFactory,
) -> None:
    folder = tmp_path_factory.mktemp("star")
    outline = np.array(radii) / 1000
    mesh = turned([(outline, 0), (outline, 0.03)], len(radii))
    mesh.vertices[-2:, :2] = 0  # the star's own centre sees every side
    mesh = mesh.posed(pose, scale=scale)
    output = collide(write_obj(folder / "star.obj", mesh), folder / "out", "--tolerance", f"{percent}%")
    tolerance = percent / 100 * np.ptp(mesh.vertices, axis=0).max()
    assert_keeps(output, mesh, tolerance, tolerance / 4)


@given(pose=poses, arm=st.integers(30, 80), wall=st.integers(5, 12))
def test_a_union_of_two_boxes_is_exact_in_any_pose(
    pose: tuple[int, ...], arm: int, wall: int, tmp_path_factory: pytest.TempPathFactory
) -> None:
    folder = tmp_path_factory.mktemp("bracket")
    parts = [box((0, 0, 0), (arm, 40, wall)), box((0, 0, 0), (wall, 40, 60))]
    output = collide(
        write_obj(folder / "l.obj", *[part.posed(pose, scale=0.001) for part in parts]), folder / "out"
    )
    volume = 1e-9 * 40 * wall * (arm + 60 - wall)
    assert output.report["hulls"] == 2
    assert output.collider.union_volume() == pytest.approx(volume, rel=1e-3)
    assert output.report["volume"] == pytest.approx(volume, rel=0.01)


@pytest.mark.parametrize("cap", [8, 16, 32])
def test_hulls_are_convex_outward_and_capped(cap: int, cup_file: Path, tmp_path: Path) -> None:
    output = collide(cup_file, tmp_path, "--tolerance", "2mm", "--max-vertices", cap)
    assert_keeps(output, cup(), 0.002, 0.0005)
    assert sum(len(hull.vertices) for hull in output.hulls.values()) == output.report["vertices"]
    for entry in output.report["hull_list"]:
        (hull,) = read_obj(tmp_path / entry["file"]).values()
        np.testing.assert_array_equal(hull.vertices, output.hulls[entry["name"]].vertices)
        assert len(hull.vertices) <= cap
        assert len(hull.faces) == 2 * len(hull.vertices) - 4
        a, b, c = (hull.vertices - hull.vertices[0])[hull.faces].transpose(1, 0, 2)
        assert dot(a, np.cross(b, c)).sum() / 6 == pytest.approx(ConvexHull(hull.vertices).volume, rel=1e-6)


def test_no_ray_slips_through_a_cup(cup_output: Output) -> None:
    """Horizontal rays include those through the mesh's own edges, where seams are likeliest."""
    angles, heights = np.meshgrid(
        np.linspace(0, 2 * np.pi, 1440, endpoint=False), np.linspace(0.002, 0.058, 29)
    )
    ends = np.column_stack([0.1 * np.cos(angles.ravel()), 0.1 * np.sin(angles.ravel()), heights.ravel()])
    assert cup_output.collider.blocks(ends * (0, 0, 1), ends).all()
    floor = np.random.default_rng(0).uniform(-0.027, 0.027, (20000, 3)) * (1, 1, 0)
    assert cup_output.collider.blocks(floor + np.array([0, 0, 0.03]), floor - (0, 0, 0.03)).all()


def test_no_ray_slips_through_a_bowl(tmp_path: Path) -> None:
    output = collide(write_obj(tmp_path / "bowl.obj", bowl()), tmp_path / "out")
    directions = np.random.default_rng(0).normal(size=(80000, 3))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    ends = 0.1 * directions[directions[:, 2] < -0.05]
    assert output.collider.blocks(np.zeros_like(ends), ends).all()


def test_max_hulls_alone_reports_the_error_reached(cup_file: Path, tmp_path: Path) -> None:
    few, more = (collide(cup_file, tmp_path / str(count), "--max-hulls", count) for count in (1, 5))
    assert few.report["hulls"] == 1
    assert few.report["excess"] == pytest.approx(0.035, rel=0.05)
    assert more.report["hulls"] <= 5
    assert more.report["excess"] == pytest.approx(more.collider.excess(cup(), count=20000), rel=0.1)
    assert more.report["excess"] < 0.5 * few.report["excess"]
    assert more.report["tolerance"] is None


def test_a_tolerance_out_of_reach_writes_the_files_and_fails(cup_file: Path, tmp_path: Path) -> None:
    output = collide(cup_file, tmp_path, "--max-hulls", 2, "--tolerance", "1mm", "--quiet", status=1)
    assert not output.report["passed"]
    assert len(output.hulls) <= 2
    assert "over its tolerance" in output.stderr
    assert "--max-hulls" in output.stderr


def test_a_region_keeps_a_finer_tolerance(cup_file: Path, tmp_path: Path) -> None:
    region = {"box": {"centre": [0.035, 0, 0.05], "size": [0.02, 0.02, 0.03]}}
    task = write_task(
        tmp_path, tolerance="5mm", interactions=[{"kind": "region", "region": region, "tolerance": "0.05mm"}]
    )
    output = collide(cup_file, tmp_path / "out", "--task", task)
    assert output.report["interactions"] == [{"kind": "region", "passed": True}]
    assert output.collider.excess(cup(), [(0.025, -0.01, 0.035), (0.045, 0.01, 0.065)], 100000) <= 5e-5
    assert 1e-3 < output.collider.excess(cup()) <= 5e-3


def test_a_part_keeps_a_coarser_tolerance(tmp_path: Path) -> None:
    mesh = write_obj(
        tmp_path / "pair.obj", cup(), cup().posed(shift=(0.3, 0, 0)), names=["fine", "coarse_cup"]
    )
    interaction = {"kind": "region", "region": {"part": "c*_cup"}, "tolerance": "40mm"}
    output = collide(
        mesh, tmp_path / "out", "--task", write_task(tmp_path, tolerance="3mm", interactions=[interaction])
    )
    assert sum(hull.vertices[:, 0].max() > 0.2 for hull in output.hulls.values()) == 1
    assert output.collider.excess(cup(), [(-1, -1, -1), (0.1, 1, 1)]) <= 3e-3


def test_the_same_bytes_at_any_thread_count(tmp_path: Path) -> None:
    mesh = write_obj(tmp_path / "bowl.obj", bowl().posed((10, 20, 30)))
    one, two, five = (snapshot(collide(mesh, tmp_path / str(n), "--threads", n).folder) for n in (1, 2, 5))
    assert one == two == five
