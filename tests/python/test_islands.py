"""Meshes of many separate parts, and tolerances that would take too long."""

from itertools import product

import numpy as np
import pytest
from command import collide, refusal, snapshot
from shapes import Mesh, bowl, box, cup, write_obj

MM = 1e-3


def cubes(counts: tuple[int, int, int], pitch: float, origin: float = 0) -> list[Mesh]:
    lows = origin + pitch * np.array(list(product(*map(range, counts))))
    return [box(low, low + 10 * MM) for low in lows]


@pytest.mark.parametrize("degrees", [(0, 0, 0), (20, 35, 50)])
def test_separate_cubes_each_get_their_own_hull(tmp_path, degrees):
    parts = [cube.posed(degrees) for cube in cubes((7, 7, 7), 20 * MM)]
    output = collide(write_obj(tmp_path / "cubes.obj", *parts), tmp_path / "out", "--tolerance", "4mm")
    assert [len(hull.vertices) for hull in output.hulls.values()] == [8] * len(parts)
    assert output.report["excess"] < 0.01 * MM


def test_parts_that_one_hull_may_serve_share_it(tmp_path):
    parts = cubes((3, 3, 3), 11 * MM) + cubes((3, 3, 3), 11 * MM, origin=0.1)
    output = collide(write_obj(tmp_path / "stacks.obj", *parts), tmp_path / "out", "--tolerance", "2mm")
    assert len(output.hulls) == 2


def test_a_part_sealed_inside_another_costs_no_hull(tmp_path):
    parts = [box([0, 0, 0], [0.1, 0.1, 0.1]), box([0.01] * 3, [0.09] * 3), box([0.04] * 3, [0.06] * 3)]
    parts.append(box([0.2, 0, 0], [0.3, 0.1, 0.1]))
    output = collide(write_obj(tmp_path / "nested.obj", *parts), tmp_path / "out", "--tolerance", "1mm")
    assert len(output.hulls) == 2


def test_separate_cups_stay_open_with_the_same_bytes_on_any_number_of_threads(tmp_path):
    one = cup(8)
    places = 0.25 * np.array(list(product(range(4), range(4), [0])))
    mesh = write_obj(tmp_path / "cups.obj", *(Mesh(one.vertices + place, one.faces) for place in places))
    outputs = [
        collide(mesh, tmp_path / f"out{threads}", "--tolerance", "4mm", "--threads", threads)
        for threads in (1, 2, 3)
    ]
    middle = (one.vertices.min(axis=0) + one.vertices.max(axis=0)) / 2
    assert not outputs[0].collider.contains(places + middle).any()
    assert len({snapshot(output.folder)["hulls.obj"] for output in outputs}) == 1


def test_a_tolerance_that_would_take_many_minutes_is_refused_with_the_way_to_wait(tmp_path):
    mesh = write_obj(tmp_path / "bowl.obj", bowl(96, 24))
    message = refusal("collide", mesh, "-o", tmp_path / "out", "--tolerance", "0.008%")
    assert "over 40000 patches" in message and "effort" in message
