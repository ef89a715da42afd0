"""Each format's units, up axis, instances and part names."""

import zipfile
from pathlib import Path

import numpy as np
import pytest
from command import Output, refusal
from formats import NAMES, STEP, read, write_3mf, write_dae, write_fbx, write_gltf, write_ply
from shapes import box

BLOCK = box((0, 0, 0), (1, 2, 3))
FAR_CORNER = {
    "x": (-2, -3, STEP + 1),
    "y": (STEP + 1, -3, 2),
    "z": (STEP + 1, 2, 3),
    "-y": (STEP + 1, 3, -2),
}


def assert_two_blocks(output: Output, metres: float, up: str, source: str, names: list[str] = NAMES) -> None:
    corner, mesh = np.array(FAR_CORNER[up]) * metres, output.report["mesh"]
    expected = [np.minimum(corner, 0), np.maximum(corner, 0)]
    np.testing.assert_allclose([mesh["low"], mesh["high"]], expected, atol=1e-6 * metres)
    assert output.report["volume"] == pytest.approx(12 * metres**3, rel=1e-6, abs=0)
    assert sorted(hull["part"] for hull in output.report["hull_list"]) == names
    assert (mesh["metres_per_unit"], mesh["units_from"], mesh["up"]) == (metres, source, up[-1])


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply(encoding: str, tmp_path: Path) -> None:
    report = read(write_ply(tmp_path / "a.ply", BLOCK, encoding)).report
    assert (report["mesh"]["high"], report["volume"]) == ([1, 2, 3], pytest.approx(6))
    assert report["mesh"]["units_from"] == report["mesh"]["up_from"] == "assumed"


def test_gltf(tmp_path: Path) -> None:
    assert_two_blocks(read(write_gltf(tmp_path / "a.gltf", BLOCK)), 1, "y", "format")


@pytest.mark.parametrize(("metres", "up"), [(0.001, "z"), (0.0254, "y"), (0.01, "x")])
def test_dae(metres: float, up: str, tmp_path: Path) -> None:
    asset = f'<unit name="any" meter="{metres}"/><up_axis>{up.upper()}_UP</up_axis>'
    assert_two_blocks(read(write_dae(tmp_path / "a.dae", BLOCK, asset)), metres, up, "file")


def test_dae_that_states_no_frame(tmp_path: Path) -> None:
    assert_two_blocks(read(write_dae(tmp_path / "a.dae", BLOCK, "")), 1, "y", "format")


@pytest.mark.parametrize(
    ("centimetres", "metres", "up"), [(1, 0.01, "y"), (2.54, 0.0254, "z"), (100, 1, "x"), (0.1, 0.001, "-y")]
)
def test_fbx(centimetres: float, metres: float, up: str, tmp_path: Path) -> None:
    settings = {"UpAxis": "xyz".index(up[-1]), "UpAxisSign": -1 if "-" in up else 1}
    output = read(write_fbx(tmp_path / "a.fbx", BLOCK, UnitScaleFactor=centimetres, **settings))
    assert_two_blocks(output, metres, up, "file")
    assert ("180 degrees" in output.warnings) == ("-" in up)


@pytest.mark.parametrize(
    ("unit", "metres", "compression"),
    [
        (None, 0.001, zipfile.ZIP_DEFLATED),
        ("micron", 1e-6, zipfile.ZIP_DEFLATED),
        ("centimeter", 0.01, zipfile.ZIP_STORED),
        ("inch", 0.0254, zipfile.ZIP_DEFLATED),
        ("foot", 0.3048, zipfile.ZIP_DEFLATED),
    ],
)
def test_3mf(unit: str | None, metres: float, compression: int, tmp_path: Path) -> None:
    output = read(write_3mf(tmp_path / "a.3mf", BLOCK, unit, compression))
    assert_two_blocks(output, metres, "z", "file" if unit else "format", ["a&b 杯", "a&b 杯_2"])


def test_flags_replace_the_files_frame_and_do_not_add_to_it(tmp_path: Path) -> None:
    dae = write_dae(tmp_path / "a.dae", BLOCK, '<unit meter="0.0254"/><up_axis>X_UP</up_axis>')
    for path in (dae, write_fbx(tmp_path / "a.fbx", BLOCK, UnitScaleFactor=2.54, UpAxis=1, UpAxisSign=-1)):
        assert_two_blocks(read(path, "--units", "cm", "--up", "z"), 0.01, "z", "option")


def test_a_frame_that_makes_no_sense_is_refused(tmp_path: Path) -> None:
    for path, part in [
        (write_dae(tmp_path / "unit.dae", BLOCK, '<unit meter="0"/>'), "meter="),
        (write_dae(tmp_path / "up.dae", BLOCK, "<up_axis>UP</up_axis>"), "Z_UP"),
        (write_fbx(tmp_path / "a.fbx", BLOCK, UpAxis=7), "UpAxis is 7"),
        (write_3mf(tmp_path / "a.3mf", BLOCK, "cubit"), "cubit"),
    ]:
        assert part in refusal("collide", path, "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("right", "wrong", "part"),
    [
        ("]\n}", "],\n}", "invalid JSON"),
        ("5126", '"5126"', "not a number"),
        ('"mesh": 0', '"mesh": "1"', "not a number"),
    ],
)
def test_a_fault_in_gltf_is_named(right: str, wrong: str, part: str, tmp_path: Path) -> None:
    path = write_gltf(tmp_path / "a.gltf", BLOCK)
    path.write_text(path.read_text().replace(right, wrong))
    assert part in refusal("collide", path, "-o", tmp_path / "out")


def test_a_file_cut_short_is_refused(tmp_path: Path) -> None:
    for path in [
        write_ply(tmp_path / "text.ply", BLOCK),
        write_ply(tmp_path / "binary.ply", BLOCK, "binary_little_endian"),
        write_gltf(tmp_path / "a.gltf", BLOCK),
        write_dae(tmp_path / "a.dae", BLOCK, ""),
        write_fbx(tmp_path / "a.fbx", BLOCK),
        write_3mf(tmp_path / "a.3mf", BLOCK, None),
    ]:
        whole = path.read_bytes()
        for share in (0.3, 0.6, 0.9):
            path.write_bytes(whole[: int(share * len(whole))])
            assert path.name in refusal("collide", path, "-o", tmp_path / "out")
