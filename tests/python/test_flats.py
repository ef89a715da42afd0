"""At the defaults, things lie and slide on flat surfaces where the mesh shows them."""

import mujoco
import numpy as np
import pytest
from command import check, collide, write_task
from scipy.spatial.transform import Rotation
from shapes import Mesh, bowl, box, loft, turned, write_obj

MM = 1e-3
HALF = 10 * MM
UPRIGHT, Y_UP, TILTED = (0, 0, 0), (-90, 0, 0), (25, 40, 10)


def rounded(x: float, y: float, radius: float, z: float) -> np.ndarray:
    angles = np.concatenate([np.linspace(0, np.pi / 2, 6) + k * np.pi / 2 for k in range(4)])
    centres = np.repeat([(1, 1), (-1, 1), (-1, -1), (1, -1)], 6, axis=0) * (x - radius, y - radius)
    return np.column_stack([centres + radius * np.column_stack([np.cos(angles), np.sin(angles)]), [z] * 24])


def roughened(mesh: Mesh, deviation: float) -> Mesh:
    return Mesh(
        mesh.vertices + np.random.default_rng(0).normal(0, deviation, mesh.vertices.shape), mesh.faces
    )


def rings(outer: float, z: float) -> list[tuple[float, float]]:
    return [(radius, z) for radius in np.linspace(outer, 0.004, 12)]


DISH = turned([(0.035, 0), (0.05, 0.015), (0.047, 0.015), (0.034, 0.003)], 48)
FOOT_RING = [(0.06, 0.003), (0.061, 0), (0.065, 0), (0.066, 0.004)]
PLATE = turned([*FOOT_RING, (0.08, 0.004), (0.125, 0.02), (0.124, 0.023), *rings(0.078, 0.008)], 48)
SAGGING = turned(
    [(0.07, 0), (0.12, 0.025), (0.118, 0.027)] + [(r, 0.004 + 0.35 * r**2) for r, _ in rings(0.075, 0)], 48
)
TOTE = loft(
    np.array(
        [
            rounded(0.2, 0.15, 0.03, 0),
            rounded(0.21, 0.16, 0.04, 0.1),
            rounded(0.207, 0.157, 0.037, 0.1),
            rounded(0.199, 0.149, 0.029, 0.007),
            rounded(0.196, 0.146, 0.026, 0.004),
        ]
    )
)
SHEET = turned([(0.08, 0), (0.12, 0.02)], 32)
RACK = [box((-0.45, -0.2, z - 0.018), (0.45, 0.2, z)) for z in (0.1, 0.5, 1.9)] + [
    turned([(0.015, 0), (0.015, 2)], 20).posed(shift=(x, y, 0)) for x in (-0.43, 0.43) for y in (-0.18, 0.18)
]
PEDESTAL = turned([(0.25, 0), (0.25, 0.02), (0.05, 0.06), (0.04, 0.6), (0.12, 0.72)], 24)
TOP = turned([(0.48, 0.71), (0.495, 0.715), (0.5, 0.73), (0.495, 0.745), (0.48, 0.75)], 60)


def upright_hulls(folder, parts, degrees, *options) -> list[np.ndarray]:
    mesh = write_obj(folder / "thing.obj", *(part.posed(degrees) for part in parts))
    output = collide(mesh, folder / "out", "--effort", 0.3, *options)
    back = Rotation.from_euler("xyz", degrees, degrees=True).inv()
    return [back.apply(hull.vertices) for hull in output.hulls.values()]


def model_of(hulls: list[np.ndarray], around: str) -> mujoco.MjModel:
    """`around` is the world, with {} for the hulls."""
    meshes = "".join(
        f'<mesh name="{i}" vertex="{" ".join(map(str, hull.ravel()))}"/>' for i, hull in enumerate(hulls)
    )
    geoms = "".join(f'<geom type="mesh" mesh="{i}"/>' for i in range(len(hulls)))
    return mujoco.MjModel.from_xml_string(
        '<mujoco><option cone="elliptic"/><default><geom friction="0.3" solref="0.01 1"/></default>'
        f"<asset>{meshes}</asset><worldbody>{around.format(geoms)}</worldbody></mujoco>"
    )


def with_cube(hulls: list[np.ndarray]) -> mujoco.MjModel:
    return model_of(
        hulls, f'{{}}<body><freejoint/><geom type="box" size="{HALF} {HALF} {HALF}" mass="0.05"/></body>'
    )


def laid(model: mujoco.MjModel, x: float, y: float, z: float) -> mujoco.MjData:
    data = mujoco.MjData(model)
    data.qpos[:3] = x, y, z + HALF + MM
    mujoco.mj_step(model, data, 100)
    return data


def assert_lies_and_slides(model: mujoco.MjModel, height: float, reach: tuple[float, float]) -> None:
    """The cube is pushed with twice its friction, from side to side of an ellipse."""
    for angle in np.arange(8) * np.pi / 4:
        end = np.array([reach[0] * np.cos(angle), reach[1] * np.sin(angle), 0])
        length = np.linalg.norm(end)
        way = end / length
        data = laid(model, -end[0], -end[1], height)
        assert data.qpos[:3] == pytest.approx([-end[0], -end[1], height + HALF], abs=0.7 * MM)
        while data.qpos[:3] @ way < length - 5 * MM:
            data.xfrc_applied[1, :3] = way * np.clip(10 * (0.12 - data.qvel[:3] @ way), 0, 0.3)
            mujoco.mj_step(model, data)
            assert data.time < 0.5 + 2 * length / 0.08, "it caught"
            assert abs(data.qpos[2] - height - HALF) < MM


@pytest.mark.parametrize("degrees", [UPRIGHT, TILTED], ids=["upright", "tilted"])
@pytest.mark.parametrize(
    ("parts", "heights", "reach"),
    [
        ([DISH], [0.003], (0.018, 0.018)),
        ([PLATE], [0.008], (0.06, 0.06)),
        ([roughened(PLATE, 0.08 * MM)], [0.008], (0.06, 0.06)),
        ([Mesh(SHEET.vertices, SHEET.faces[:-32])], [0], (0.062, 0.062)),
        ([TOTE], [0.004], (0.183, 0.133)),
        (RACK, [0.1, 0.5, 1.9], (0.4, 0.19)),
        ([PEDESTAL, TOP], [0.75], (0.45, 0.45)),
    ],
    ids=["dish", "plate", "rough", "sheet", "tote", "rack", "table"],
)
def test_a_cube_lies_and_slides_on_the_visible_surface(tmp_path, parts, heights, reach, degrees):
    model = with_cube(upright_hulls(tmp_path, parts, degrees))
    for height in heights:
        assert_lies_and_slides(model, height, reach)


def test_a_cube_lies_on_a_gently_curved_floor(tmp_path):
    model = with_cube(upright_hulls(tmp_path, [SAGGING], Y_UP))
    for x in np.linspace(-0.055, 0.055, 9):
        under_corners = 0.004 + 0.35 * (x**2 + 2 * HALF**2)
        assert laid(model, x, 0, under_corners).qpos[2] == pytest.approx(under_corners + HALF, abs=MM)


@pytest.mark.parametrize("degrees", [UPRIGHT, Y_UP, TILTED], ids=str)
@pytest.mark.parametrize("parts", [[PLATE], RACK], ids=["ring", "feet"])
def test_an_object_stands_level_at_its_true_height(tmp_path, parts, degrees):
    world = '<geom type="plane" size="5 5 1"/><body pos="0 0 0.002"><freejoint/>{}</body>'
    model = model_of(upright_hulls(tmp_path, parts, degrees), world)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 300)
    assert abs(data.qpos[2]) < 0.3 * MM
    assert np.abs(data.qpos[4:6]).max() < 1e-3


@pytest.mark.parametrize("options", [[], ["--tolerance", "3%"]], ids=["default", "stated"])
def test_rest_keeps_the_whole_of_its_surface(tmp_path, options):
    task = write_task(tmp_path, interactions=[{"kind": "rest", "direction": [0, 0, 1]}])
    hulls = upright_hulls(tmp_path, [PEDESTAL, TOP], UPRIGHT, "--task", task, *options)
    assert_lies_and_slides(with_cube(hulls), 0.75, (0.45, 0.45))
    assert check(tmp_path / "thing.obj", tmp_path / "out", "--task", task, *options)["passed"]


def test_check_finds_a_rest_surface_that_is_sunken_between_its_corners(tmp_path):
    task = write_task(tmp_path, interactions=[{"kind": "rest", "direction": [0, 0, 1]}])
    mesh = write_obj(tmp_path / "slab.obj", box((0, 0, 0), (1, 1, 0.1)))
    rails = [box((x, 0, 0), (x + 0.1, 1, 0.1)) for x in (0, 0.9)]
    hulls = write_obj(tmp_path / "hulls.obj", box((0, 0, 0), (1, 1, 0.097)), *rails)
    (result,) = check(mesh, hulls, "--task", task, status=1)["interactions"]
    assert result["by"] == pytest.approx(2 * MM, abs=0.1 * MM)


def test_a_stated_tolerance_keeps_no_flat(tmp_path):
    saucer = turned([(0.1, 0), (0.1, 0.006), (0.095, 0.006), (0.095, 0.003)], 16)
    assert len(upright_hulls(tmp_path, [saucer], UPRIGHT, "--tolerance", "2%")) == 1


def test_deep_bowls_in_a_row_are_not_taken_for_dishes(tmp_path):
    """Each is shallow against the whole row, but not against its own width."""
    row = [bowl(32, 10).posed((0, 0, 0), shift=(0.12 * i, 0, 0)) for i in range(3)]
    mesh = write_obj(tmp_path / "bowls.obj", *row)
    plain = collide(mesh, tmp_path / "plain", "--tolerance", "2%").report["hulls"]
    assert collide(mesh, tmp_path / "default").report["hulls"] <= 1.5 * plain
