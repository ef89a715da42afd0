"""Films in scene files: drapes judged from their frames, meshes, pins, changes and bad input."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import trimesh
from command import ROOT, refusal, snapshot
from formats import write_ply
from scenes import DRAPE, TABLE, Result, sets, simulate, write_scene
from scipy.spatial import ConvexHull
from shapes import Floats, Mesh, box, write_obj

BLOCK = {"name": "block", "shape": {"box": {"size": [0.09, 0.07, 0.06]}}, "position": [0, 0, 0.03]}
SHEET = {"name": "sheet", "size": [0.2, 0.2], "cells": [7, 7], "position": [0, 0, 0.065]}
WEIGHT = 9.81 * 0.2 * 0.2 * 5e-5 * 931  # N
SQUARE = {
    "vertices": [[0, 0, 0], [0.1, 0, 0], [0.1, 0.1, 0], [0, 0.1, 0]],
    "triangles": [[0, 1, 2], [0, 2, 3]],
}
CROSSED = {
    "vertices": [*SQUARE["vertices"], [0.05, 0.02, -0.1], [0.05, 0.03, 0.1], [0.2, 0.02, 0.1]],
    "triangles": [*SQUARE["triangles"], [4, 5, 6]],
}


def play(folder: Path, *options: object, status: int = 0, **scene: object) -> Result:
    path = write_scene(folder, **{"step": 0.01, "duration": 0.1, **scene})
    return simulate(path, folder / "out", *options, status=status)


def clearance(film: Mesh, solid: Floats) -> float:
    """Return a lower bound on the gap to a convex solid, by separating axes; negative if they overlap."""
    facets = solid[ConvexHull(solid).simplices]
    solid_edges = (facets - np.roll(facets, 1, axis=1)).reshape(-1, 3)
    solid_normals = np.cross(solid_edges[0::3], solid_edges[1::3])
    gaps = []
    for corners in film.vertices[film.faces]:
        edges = corners - np.roll(corners, 1, axis=0)
        crossings = np.cross(edges[:, None], solid_edges).reshape(-1, 3)
        axes = np.vstack([solid_normals, np.cross(edges[0], edges[1]), crossings])
        lengths = np.linalg.norm(axes, axis=1)
        axes = axes[lengths > 1e-12] / lengths[lengths > 1e-12, None]
        ours, theirs = corners @ axes.T, solid @ axes.T
        gaps.append(np.maximum(ours.min(0) - theirs.max(0), theirs.min(0) - ours.max(0)).max())
    return float(min(gaps))


def edge_lengths(film: Mesh) -> Floats:
    corners = film.vertices[film.faces]
    return np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2)


def test_the_check_sees_an_edge_between_vertices() -> None:
    solid = box([-1, -1, -1], [1, 1, 1]).vertices
    across = Mesh(np.array([[1.9, 0, 0], [0, 0.1, 1.9], [3, 0, 3]]), np.array([[0, 1, 2]]))
    assert clearance(across, solid) < 0 < clearance(across.posed(shift=[0, 0, 0.2]), solid)


@pytest.mark.parametrize(
    ("block", "height"),
    [
        pytest.param({}, 0.065, id="static"),
        pytest.param(
            {"motion": "dynamic", "mass": 0.1, "position": [0, 0, 0.05], "rotation": [0, 12, 30]},
            0.1,
            id="free",
        ),
        pytest.param(
            {
                "motion": "kinematic",
                "drive": [{"time": 0.2}, {"time": 0.6, "position": [0.02, 0, 0.1], "rotation": [0, 0, 30]}],
            },
            0.065,
            id="moving",
        ),
    ],
)
def test_a_sheet_drapes_over_a_box_and_no_triangle_enters_it(
    block: dict[str, Any], height: float, tmp_path: Path
) -> None:
    bodies, films = [TABLE, BLOCK | block], [SHEET | {"position": [0, 0, height]}]
    result = play(tmp_path, "--frames", 25, duration=0.6, bodies=bodies, films=films)
    assert result.world["health"]["state"] == "OK"
    frames = [result.frame(number) for number in range(result.summary["frames"])]
    assert 0 < min(clearance(frame["sheet"], frame["block"].vertices) for frame in frames) < 1e-3
    assert min(frame["sheet"].vertices[:, 2].min() for frame in frames) > 0
    assert np.ptp(frames[-1]["sheet"].vertices[:, 2]) > 0.02
    rest = edge_lengths(frames[0]["sheet"])
    stretch = [(edge_lengths(frame["sheet"]) / rest).max() - 1 for frame in frames[1:]]
    assert result.trace["sheet.stretch"][3::4] == pytest.approx(stretch, abs=1e-8)
    (film,) = result.world["films"]
    assert film["peak_stretch"] == pytest.approx(result.trace["sheet.stretch"].max())
    assert (film["peak_stretch"] < 0.01, film["peak_depth"]) == (True, 0)
    assert "block" in [touch["object"] for touch in film["touched"]]


@pytest.fixture(scope="module")
def resting(tmp_path_factory: pytest.TempPathFactory) -> Result:
    far = BLOCK | {"name": 'far, "away"', "position": [1, 0, 0.03]}
    films = [SHEET | {"cells": [3, 3], "position": [0, 0, 0.001]}]
    return play(tmp_path_factory.mktemp("rest"), duration=0.5, bodies=[TABLE, far], films=films)


def test_the_table_carries_the_weight_in_the_trace_and_the_summary(resting: Result) -> None:
    trace, (film,) = resting.trace, resting.world["films"]
    assert trace["sheet.on.table.fz"][-1] == pytest.approx(-WEIGHT, rel=0.01)
    assert trace["sheet.fz"][-1] == pytest.approx(WEIGHT, rel=0.01)
    assert not trace['sheet.on.far, "away".fz'].any()
    assert (trace["sheet.contacts"][-1] > 0, 0 < trace["sheet.z"][-1] < 5e-4) == (True, True)
    (touch,) = film["touched"]
    assert (touch["object"], touch["last_touched_at"]) == ("table", 0.5)
    assert touch["force"][2] == pytest.approx(trace["sheet.on.table.fz"][-1])
    assert film["mean_iterations"] == pytest.approx(trace["sheet.iterations"].mean())
    assert film["most_iterations"] == trace["sheet.iterations"].max()
    assert "  sheet: peak stretch" in resting.stdout
    assert resting.stderr == ""


def test_every_column_and_key_is_documented(resting: Result) -> None:
    (film,) = resting.world["films"]
    keys = {name.split(".")[-1] for name in resting.trace} | {*film, *film["touched"][0]}
    assert keys <= set(re.findall(r"`(\w+)`", (ROOT / "docs/scenes.md").read_text()))


def test_a_gripper_keeps_its_columns_beside_a_film_and_draws_a_warning(tmp_path: Path) -> None:
    tool = {"name": "tool", "cups": [1, 1], "position": [0, 0, 1]}
    scene = {"bodies": [TABLE], "cartons": [{"position": [1, 0, 0.0425]}], "grippers": [tool]}
    alone = play(tmp_path, **scene)
    columns = list(alone.trace)
    assert (alone.stderr, alone.world["films"]) == ("", [])
    both = play(tmp_path, **scene, films=[SHEET | {"cells": [1, 1]}])
    assert [name for name in both.trace if not name.startswith("sheet.")] == columns
    assert {name.split(".")[2] for name in both.trace if ".on." in name} == {"table", "carton0"}
    assert "neither touch nor hold films" in both.stderr
    assert both.summary["warnings"][0] in both.stderr


def test_many_films_keep_the_trace_and_the_terminal_short(tmp_path: Path) -> None:
    films = [{"cells": [1, 1], "position": [i, 0, 1]} for i in range(11)]
    result = play(tmp_path, duration=0.01, films=films)
    assert "film10.fz" in result.trace
    assert not any(".on." in name for name in result.trace)
    assert "only each film's total force" in result.stderr
    assert "3 more films" in result.stdout


def holed_sheet() -> Mesh:
    """Return 3 by 3 cells less the middle one, with the vertices in no regular order."""
    order = np.random.default_rng(1).permutation(16)
    points = np.array([[x / 32, y / 32, 0] for y, x in itertools.product(range(4), repeat=2)])
    faces = [[i, i + b, i + c] for i in (0, 1, 2, 4, 6, 8, 9, 10) for b, c in ((1, 5), (5, 4))]
    return Mesh(points[order], np.argsort(order)[faces])


def write_stl(path: Path, corners: Floats) -> None:
    loops = ("".join(f"vertex {x} {y} {z}\n" for x, y, z in triangle) for triangle in corners)
    facets = "".join(f"facet normal 0 0 0\nouter loop\n{loop}endloop\nendfacet\n" for loop in loops)
    path.write_text(f"solid sheet\n{facets}endsolid sheet\n")


@pytest.mark.parametrize("form", ["obj", "ply", "inline", "stl", "glb"])
def test_a_flat_open_mesh_loads_as_it_is(form: str, tmp_path: Path) -> None:
    given = holed_sheet()
    corners = given.vertices[given.faces]
    write_obj(tmp_path / "a.obj", given)
    write_ply(tmp_path / "a.ply", given)
    trimesh.Trimesh(*given, process=False).export(tmp_path / "a.glb")
    write_stl(tmp_path / "a.stl", 1000 * np.vstack([corners, corners[:, ::-1]]))
    mesh = {
        "inline": {"vertices": given.vertices.tolist(), "triangles": given.faces.tolist()},
        "stl": {"file": "a.stl", "units": "mm"},
        "glb": {"file": "a.glb", "up": "z"},
    }.get(form, f"a.{form}")
    result = play(tmp_path, "--frames", 10, films=[{"mesh": mesh}])
    film = result.frame(0)["film0"]
    assert (len(film.vertices), result.stderr) == (16, "")
    assert film.vertices[film.faces] == pytest.approx(corners)
    assert form in ("stl", "glb") or (film.faces == given.faces).all()


def test_pins_keep_the_numbers_of_an_obj_whose_vertices_are_welded(tmp_path: Path) -> None:
    points = ["9 9 9", "0 0 0", ".1 0 0", ".1 .1 0", "0 0 0", ".1 .1 0", "0 .1 0"]
    (tmp_path / "a.obj").write_text("".join(f"v {point}\n" for point in points) + "f 2 3 4\nf 5 6 7\n")
    films = [{"mesh": {"file": "a.obj", "units": "m"}, "pins": [{"vertices": [4, 6]}]}]
    result = play(tmp_path, "--frames", 10, films=films)
    assert (np.abs(result.frame(1)["film0"].vertices[:, 2]) < 1e-6).tolist() == [True, False, False, True]
    unused = sets("film0.pins[0].vertices=[0]")
    assert "vertex 0 is in no triangle" in refusal(
        "run", tmp_path / "scene.json", "-o", tmp_path / "b", *unused
    )


def test_a_mesh_in_millimetres_is_refused_until_its_unit_is_set(tmp_path: Path) -> None:
    write_obj(tmp_path / "a.obj", holed_sheet().posed(scale=1000))
    scene = {"duration": 0.01, "films": [{"mesh": "a.obj"}]}
    message = refusal("run", write_scene(tmp_path, **scene), "-o", tmp_path / "out")
    assert "a.obj" in message and '93.75 m long; give "units": mm for 0.09375 m' in message
    assert play(tmp_path, *sets("film0.mesh.units=mm"), **scene).stderr == ""


HANGING = SHEET | {"cells": [2, 2], "position": [0, 0, 1], "rotation": [90, 0, 0]}
TOP_ROW = {"low": [-1, 0.1, -1], "high": [1, 1, 1]}


def test_pins_carry_the_weight_until_they_let_go(tmp_path: Path) -> None:
    trace = play(tmp_path, duration=0.3, films=[HANGING | {"pins": [TOP_ROW | {"release": 0.2}]}]).trace
    assert (trace["sheet.pin_fz"][18], trace["sheet.z"][18]) == pytest.approx((WEIGHT, 1), rel=0.01)
    assert trace["sheet.pin_fz"][-1] == 0
    assert trace["sheet.vz"][-1] == pytest.approx(-0.981, rel=0.1)


@pytest.mark.parametrize("holder", ["drive", "to"])
def test_pins_follow_a_drive_or_a_body(holder: str, tmp_path: Path) -> None:
    hand = BLOCK | {"motion": "kinematic", "drive": [{"time": 0.3, "position": [0.02, 0, 0.08]}]}
    pin = {"to": "block"} if holder == "to" else {"drive": [{"time": 0.3, "position": [0.02, 0, 1.05]}]}
    films = [HANGING | {"pins": [{"vertices": [6, 7, 8], **pin}]}]
    result = play(tmp_path, "--frames", 10, duration=0.3, bodies=[hand], films=films)
    moved = result.frame(3)["sheet"].vertices - result.frame(0)["sheet"].vertices
    assert moved[6:] == pytest.approx(np.tile([0.02, 0, 0.05], (3, 1)), abs=1e-5)


@pytest.mark.parametrize(
    ("changes", "factor"),
    [
        (["sheet.thickness=1e-4"], 2),
        (["sheet.thickness=25um"], 0.5),
        (["sheet.thickness=100 \u00b5m"], 2),
        (["sheet.material=film_pet"], 1390 / 931),
        (["sheet.material=paper", "sheet.material.youngs_modulus=1e9"], 800 / 931),
        (["sheet.material.density=1862", "sheet.air.density=0"], 2),
        (["sheet.cells=[3,5]", "sheet.size[0]=100mm", "film_step=0.005", "film_iterations=50"], 0.5),
    ],
)
def test_changes_reach_the_film(changes: list[str], factor: float, tmp_path: Path) -> None:
    result = play(tmp_path, *sets(*changes), films=[HANGING | {"pins": [TOP_ROW]}])
    assert result.trace["sheet.pin_fz"][-1] == pytest.approx(factor * WEIGHT, rel=0.01)


def test_worlds_give_the_same_bytes_at_any_thread_count(tmp_path: Path) -> None:
    write_obj(tmp_path / "a.obj", holed_sheet())
    films = [{"name": "sheet", "mesh": "a.obj", "position": [0, 0, 0.065]}]
    options = ["--worlds", 4, "--frames", 10, *sets("sheet.thickness=2e-5..8e-5")]
    runs = []
    for threads in (1, 3):
        result = play(tmp_path, *options, "--threads", threads, duration=0.2, bodies=[BLOCK], films=films)
        runs.append(
            snapshot(result.folder)
            | {"summary.json": result.summary["worlds"], "report.html": b"", ".dunnage-files.json": b""}
        )
    assert runs[0] == runs[1]
    assert len({json.dumps(world["films"]) for world in result.summary["worlds"]}) == 4


def test_a_start_inside_a_body_is_refused_by_name_and_writes_nothing(tmp_path: Path) -> None:
    message = refusal("run", DRAPE, "-o", tmp_path / "out", *sets("sheet.position[2]=0.09"))
    assert re.search(r'film_drape.json.*sheet.*inside "box"', message)
    assert snapshot(tmp_path) == {}


def test_a_crushed_film_is_invalid(tmp_path: Path) -> None:
    press = BLOCK | {"motion": "kinematic", "position": [0, 0, 0.04]}
    press["drive"] = [{"time": 0.1, "position": [0, 0, 0.025]}]
    anvil = BLOCK | {"name": "anvil", "motion": "kinematic", "position": [0, 0, -0.03]}
    films = [SHEET | {"size": [0.05, 0.05], "cells": [2, 2], "position": [0, 0, 0.001]}]
    result = play(tmp_path, status=1, bodies=[anvil, press], films=films)
    health = result.world["health"]
    assert (health["state"], health["object"]) == ("INVALID", "sheet")
    assert "PEN_FAIL" in health["flags"]
    assert "PEN_FAIL" in result.stderr


@pytest.mark.parametrize(
    ("film", "words"),
    [
        ({"thikness": 1e-4}, ["sheet: unknown key", "thickness"]),
        ({"thickness": 50}, ["sheet.thickness", "to 0.001 m"]),
        ({"material": "ldpe"}, ["sheet.material", "film_ldpe"]),
        ({"material": {"young_modulus": 1e9}}, ["sheet.material", "youngs_modulus"]),
        ({"air": {"drag": 1}}, ["sheet.air", "normal_drag"]),
        ({"cells": [1000, 1000]}, ["sheet", "cells", "use fewer"]),
        ({"mesh": SQUARE, "size": [1, 1]}, ["sheet: mesh replaces the grid", "size"]),
        ({"mesh": SQUARE, "cells": [1, 1]}, ["sheet: mesh replaces the grid", "cells"]),
        ({"mesh": "absent.obj"}, ["sheet.mesh", "absent.obj", "check the path"]),
        ({"mesh": 3}, ["sheet.mesh", "a path"]),
        ({"mesh": {}}, ["sheet.mesh.file", "the path of a mesh file"]),
        ({"mesh": {"file": "a.obj", "units": "ft"}}, ["sheet.mesh.units", "mm"]),
        ({"mesh": SQUARE | {"file": "a.obj"}}, ["sheet.mesh", "keep one"]),
        ({"mesh": SQUARE | {"triangles": None}}, ["sheet.mesh.triangles: missing"]),
        ({"mesh": SQUARE | {"triangles": [[0, 1, 4]]}}, ["sheet.mesh.triangles[0][2]", "from 0 to 3"]),
        ({"mesh": SQUARE | {"triangles": [[0, 1, 2, 3]]}}, ["sheet.mesh.triangles[0]", "three"]),
        ({"mesh": SQUARE | {"triangles": [[0, 1, 1]]}}, ["sheet.mesh", "three different corners"]),
        ({"mesh": SQUARE | {"vertices": [[0, 0]]}}, ["sheet.mesh.vertices[0]", "[x, y, z]"]),
        ({"mesh": SQUARE | {"vertices": [[i, 0, 0] for i in range(4)]}}, ["sheet", "sliver"]),
        ({"mesh": CROSSED}, ["sheet.mesh touches or crosses itself", "self_contact"]),
        ({"pins": [{"vertices": [0], "drive": [{"time": 0, "position": [0, 0, 2]}]}]}, ["later time"]),
        ({"pins": [{"release": 1}]}, ["sheet.pins[0]", "give vertices, or"]),
        ({"pins": [None]}, ["sheet.pins[0]", "an object"]),
        ({"pins": [{"vertices": []}]}, ["sheet.pins[0].vertices", "at least one"]),
        ({"pins": [{"vertices": [441]}]}, ["sheet.pins[0].vertices[0]", "from 0 to 440"]),
        ({"pins": [{"vertices": [0.5]}]}, ["sheet.pins[0].vertices[0]", "from 0 to 440"]),
        ({"pins": [{"vertices": [0], **TOP_ROW}]}, ["sheet.pins[0]", "keep one"]),
        ({"pins": [{"low": [1, 1, 1]}]}, ["sheet", "pins[0]", "no vertex"]),
        ({"pins": [{"vertices": [0], "to": "tabel"}]}, ["sheet.pins[0].to", '"table"']),
        ({"pins": [{"vertices": [0], "to": "table", "drive": [{}]}]}, ["pins[0]", "leave one out"]),
    ],
)
def test_bad_input_names_the_file_the_place_and_the_remedy(
    film: dict[str, Any], words: list[str], tmp_path: Path
) -> None:
    scene = write_scene(tmp_path, bodies=[TABLE], films=[{"name": "sheet", "position": [0, 0, 1], **film}])
    message = refusal("run", scene, "-o", tmp_path / "out")
    assert all(word in message for word in [str(scene), *words]), message
    assert not (tmp_path / "out").exists()
