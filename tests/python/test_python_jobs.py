"""The package's jobs against the command, Ctrl-C, the CoACD interface and the manual's examples."""

import inspect
import os
import re
import signal
import sys
import tempfile
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import dunnage
import dunnage.coacd as coacd
import numpy as np
import pytest
import trimesh
from command import CHANNEL, ROOT, collide, run, snapshot
from oversize import SLOW_CARTONS
from shapes import box, cup

PICK = ROOT / "examples/scenes/carton_pick.json"
CUBE = tuple(box([0, 0, 0], [0.1, 0.1, 0.1]))
RENAMED = {"image": "images", "slice": "slices", "path": "paths", "column": "columns"}
RENAMED |= {"from": "from_time", "to": "to_time"}


@pytest.mark.parametrize("name", ["collide", "check", "parts", "run", "envelope", "calibrate"])
def test_every_flag_is_a_keyword(name):
    flags = re.findall(r"^  (?:-\w, )?--([\w-]+)", run(name, "--help").stdout, re.MULTILINE)
    wanted = {RENAMED.get(flag, flag).replace("-", "_") for flag in flags} - {"json", "quiet", "help"}
    assert "threads" in wanted and wanted <= set(inspect.signature(getattr(dunnage, name)).parameters)


def test_collide_writes_what_the_command_writes_and_prints_nothing(tmp_path, capfd):
    output = collide(CHANNEL, tmp_path / "command", "--prompt", "grasp it", "--mass", 0.25, "--effort", 0)
    result = dunnage.collide(CHANNEL, tmp_path / "python", prompt="grasp it", mass=0.25, effort=0)
    assert snapshot(tmp_path / "python") == snapshot(output.folder)
    assert result.passed and result.task == output.task
    for hull, written in zip(result.hulls, output.hulls.values(), strict=True):
        assert np.array_equal(hull.vertices, written.vertices)
    assert capfd.readouterr() == ("", "")


def test_arrays_give_the_hulls_of_their_file():
    mesh = trimesh.load(CHANNEL, process=False)
    from_file = dunnage.collide(CHANNEL, units="cm", up="y", tolerance="5%", effort=0)
    for given in mesh, (np.asfortranarray(mesh.vertices), mesh.faces.tolist()):
        from_arrays = dunnage.collide(given, units="cm", up="y", tolerance="5%", effort=0)
        assert [h.vertices.tolist() for h in from_arrays.hulls] == [
            h.vertices.tolist() for h in from_file.hulls
        ]


def test_arrays_with_no_output_touch_no_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    monkeypatch.chdir(tmp_path)
    assert len(dunnage.collide(CUBE).hulls) == len(coacd.run_coacd(coacd.Mesh(*CUBE))) == 1
    assert list(tmp_path.iterdir()) == []


def test_a_trimesh_scene_keeps_its_names_places_and_unit():
    scene = trimesh.Scene()
    for name, x in ("handle", 0), ("head <1>", 200):
        placement = trimesh.transformations.translation_matrix([x, 0, 0])
        scene.add_geometry(trimesh.creation.box([100, 20, 20]), node_name=name, transform=placement)
    scene.units = "millimeters"
    task = {"interactions": [{"kind": "grasp", "region": {"part": "handle"}}]}
    result = dunnage.collide(scene, keep_parts=True, task=task)
    named = {one["part"]: hull for one, hull in zip(result.report["hull_list"], result.hulls, strict=True)}
    assert named["head <1>"].vertices.mean(axis=0) == pytest.approx([0.2, 0, 0], abs=1e-3)
    assert result.passed and len(result.report["interactions"]) == 1
    assert [part["name"] for part in dunnage.parts(scene)["file_parts"]] == ["handle", "head <1>"]


def test_a_broken_promise_is_a_result_and_check_agrees():
    result = dunnage.collide(CHANNEL, tolerance="2mm", max_hulls=1, effort=0)
    assert not result.passed and "tolerance" in result.messages[0]
    for hulls in result.hulls, [result.hulls[0].vertices]:
        report = dunnage.check(CHANNEL, hulls, tolerance="2mm")
        assert not report["passed"] and report["excess"] == pytest.approx(result.report["excess"], rel=0.05)


@pytest.mark.parametrize(
    ("mesh", "options", "error", "words"),
    [
        ("absent.obj", {}, dunnage.FileError, "absent.obj"),
        ("--help", {}, dunnage.Error, "--help"),
        (CUBE[0], {}, dunnage.InputError, "not a mesh"),
        ((CUBE[0][:, :2], CUBE[1]), {}, dunnage.InputError, "shape"),
        ((CUBE[0], CUBE[1] * 1.0), {}, dunnage.InputError, "whole numbers"),
        ((CUBE[0], CUBE[1].astype(np.int64) + 2**32), {}, dunnage.InputError, "vertex 42949"),
        ((CUBE[0] * np.nan, CUBE[1]), {}, dunnage.InputError, "not finite"),
        ((CUBE[0], CUBE[1][:0]), {}, dunnage.InputError, "triangle"),
        ({"a\0b": CUBE}, {}, dunnage.InputError, "NUL"),
        (CUBE, {"prompt": "grasp\0"}, dunnage.InputError, "NUL"),
        (CUBE, {"tolerance": np.nan}, dunnage.InputError, "tolerance"),
        (CUBE, {"max_hulls": 1.5}, dunnage.InputError, "max-hulls"),
        (CUBE, {"task": {"tolerence": 1}}, dunnage.InputError, "tolerance"),
        (CUBE, {"images": "absent.png"}, dunnage.FileError, "absent.png"),
        (CUBE, {"threads": -1}, dunnage.InputError, "threads"),
        (CUBE, {"progress": lambda stage, fraction: False}, dunnage.CancelledError, "cancelled"),
        (CUBE, {"progress": lambda stage, fraction: 1 / 0}, ZeroDivisionError, "zero"),
    ],
)
def test_a_bad_job_raises_and_writes_nothing(mesh, options, error, words, tmp_path):
    with pytest.raises(error, match=words):
        dunnage.collide(mesh, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    folder = tmp_path_factory.mktemp("log")
    dunnage.run(PICK, folder, {"duration": 2})
    return folder / "trace.csv"


LONG_CALLS = {
    "collide": lambda out, log: dunnage.collide(tuple(cup(400)), out, tolerance="0.02mm", effort=100),
    "run": lambda out, log: dunnage.run(PICK, out, {"duration": 300}, worlds=1000),
    "envelope": lambda out, log: dunnage.envelope(PICK, out, directions=10000),
    "calibrate": lambda out, log: dunnage.calibrate(PICK, log, out, starts=1000),
    "world": lambda out, log: dunnage.World(PICK).step(10**7),
    "building a world": lambda out, log: dunnage.World({"cartons": SLOW_CARTONS}),
    "building a batch": lambda out, log: dunnage.Batch({"cartons": [{"modes": 9}] * 2}, 200),
    "building for run": lambda out, log: dunnage.run({"cartons": SLOW_CARTONS}, out),
    "building for envelope": lambda out, log: dunnage.envelope(
        {"cartons": SLOW_CARTONS, "grippers": [{}]}, out
    ),
    "batch": lambda out, log: dunnage.Batch(PICK, 4).step(10**7),
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c_ends_a_long_call_and_its_threads(name, log, tmp_path):
    """Each would run for minutes. It is the process's CPU time that is limited, so load does not matter."""
    threads = threading.active_count()
    timer = threading.Timer(0.15, os.kill, [os.getpid(), signal.SIGINT])
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    start = time.process_time()
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            LONG_CALLS[name](tmp_path / "out", log)
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)
    assert time.process_time() - start < 5
    assert threading.active_count() == threads and not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "work",
    [lambda: dunnage.World(PICK).step(600), lambda: dunnage.collide(CHANNEL, effort=0)],
    ids=["world", "collide"],
)
def test_a_call_releases_the_gil(work):
    """No thread is made to yield, so the main one runs during a C call only if that lets it."""
    seen_in_c = False
    before = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread = threading.Thread(target=work)
        thread.start()
        while frame := sys._current_frames().get(thread.ident):
            function = frame.f_locals.get("function") if frame.f_code.co_name == "call" else None
            seen_in_c |= getattr(function, "__name__", "") in ("dn_worlds_step", "dn_task_collide")
            time.sleep(0.001)
    finally:
        sys.setswitchinterval(before)
    assert seen_in_c


def test_jobs_run_side_by_side():
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: dunnage.collide(CHANNEL, effort=0), range(3)))
    assert len({np.vstack([hull.vertices for hull in result.hulls]).tobytes() for result in results}) == 1


def test_run_takes_a_dict_and_a_sweep():
    scene = {"duration": 0.02, "bodies": [{"name": "ball", "shape": "sphere", "motion": "dynamic"}]}
    summary = dunnage.run(scene, worlds=3, sweep={"ball.mass": (1, 2)})
    assert [world["values"]["ball.mass"] for world in summary["worlds"]] == [1, 1.5, 2]


def test_calibrate_takes_a_vector_and_weighs_the_tool_at_it(log):
    def torque_residual(centre):
        report = dunnage.calibrate(PICK, log, fit=[], to_time=0.3, tool_mass=1, tool_centre=centre)
        return report["logs"][0]["signals"]["tx"]["residual"]

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", dunnage.InputWarning)
        assert torque_residual((0, "20mm", 0)) > 0.1 > torque_residual(np.array([0.02, 0, 0]))
    with pytest.raises(dunnage.InputError, match="3 values"):
        torque_residual((0, 0))


def test_run_coacd_has_coacds_arguments_in_their_order():
    assert " ".join(inspect.signature(coacd.run_coacd).parameters) == (
        "mesh threshold max_convex_hull preprocess_mode preprocess_resolution resolution mcts_nodes "
        "mcts_iterations mcts_max_depth pca merge decimate max_ch_vertex extrude extrude_margin apx_mode "
        "seed real_metric"
    )


@pytest.mark.parametrize("scale", [1e-4, 1e4])
def test_run_coacd_keeps_the_meshs_coordinates_at_any_scale(scale):
    mesh = trimesh.load(CHANNEL)
    parts = coacd.run_coacd(coacd.Mesh(scale * mesh.vertices, mesh.faces))
    assert [(type(part), part[0].dtype, part[1].dtype) for part in parts] == [
        (list, np.float64, np.int32)
    ] * 3
    assert dunnage.check(CHANNEL, [vertices / scale for vertices, _ in parts], tolerance="2.5%")["passed"]


@pytest.mark.parametrize(("depth", "count"), [(0.9, 1), (1.15, 2)])
@pytest.mark.parametrize(("options", "limit"), [({}, 0.25), ({"threshold": 0.25, "real_metric": True}, 0.2)])
def test_run_coacd_cuts_a_notch_that_is_deeper_than_its_threshold(options, limit, depth, count):
    outline = [(0, 0), (10, 0), (10, 4), (8, 4), (5, 4 - depth * limit), (2, 4), (0, 4)]
    cap = [(0, 1, 4), (1, 2, 3), (1, 3, 4), (0, 4, 5), (0, 5, 6)]
    bar = trimesh.creation.extrude_triangulation(outline, cap, 3)
    assert len(coacd.run_coacd(coacd.Mesh(bar.vertices, bar.faces), **options)) == count


def test_run_coacd_keeps_its_limits():
    mesh = coacd.Mesh(*cup(8))
    coacd.set_log_level("error")
    parts = coacd.run_coacd(mesh, 0.05, 2, decimate=True, max_ch_vertex=12, mcts_iterations=20)
    assert len(parts) <= 2 and max(len(vertices) for vertices, _ in parts) <= 12
    [whole] = coacd.run_coacd(mesh, threshold=0.5, real_metric=True, apx_mode="box")
    assert trimesh.Trimesh(*whole).volume == pytest.approx(np.ptp(whole[0], axis=0).prod())
    for bad in {"threshold": np.nan}, {"apx_mode": "sphere"}:
        with pytest.raises(dunnage.InputError):
            coacd.run_coacd(mesh, **bad)


def test_a_job_with_no_output_writes_nowhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    hulls = dunnage.collide(CHANNEL, effort=0).hulls
    in_millimetres = [1000 * hull.vertices for hull in hulls]
    assert dunnage.check(CHANNEL, in_millimetres, hull_units="mm", tolerance="2%")["passed"]
    assert dunnage.run(PICK, set={"duration": 0.02}, frames=100)["frames"] == 3
    envelope = dunnage.envelope(PICK, direction=[0, 0, -1, 0, 0, 0], paths=[], rows=0)
    assert len(envelope["directions"]) == 1
    assert not list(tmp_path.iterdir())


def test_keywords_are_checked_and_arrays_are_in_metres(tmp_path):
    with pytest.raises(TypeError, match="tolerence"):
        dunnage.collide(CHANNEL, tolerence="1mm")
    with pytest.raises(dunnage.InputError, match="force is 'false'"):
        dunnage.collide(CHANNEL, tmp_path, force="false")
    corner = 20 * np.vstack([np.zeros(3), np.eye(3)]), [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
    with pytest.warns(dunnage.InputWarning, match="20 m long"):
        assert dunnage.collide(corner).report["mesh"]["longest_side"] == 20
