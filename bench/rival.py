"""CoACD and V-HACD, on one thread, on welded input: their best case."""

import hashlib
import os
import time
from pathlib import Path

import numpy as np
import trimesh
from corpus import METRES, Bench, Entry

Hull = tuple[np.ndarray, np.ndarray]  # vertices and triangles

NEWTON_SETTINGS = {"mcts_nodes": 20, "mcts_iterations": 20, "mcts_max_depth": 2, "merge": False}
VHACD_CAPS = (1, 2, 4, 8, 16, 32, 64, 128)
VHACD_VOXELS = 100_000
VHACD_SLACK = 0.3  # percent of the longest side


def hulls_path(bench: Bench, entry: Entry) -> Path:
    """Named for the mesh's contents, so that kept hulls cannot pass for another mesh's."""
    digest = hashlib.sha256(entry.path.read_bytes() + entry.units.encode()).hexdigest()[:8]
    return bench.output / "coacd" / f"{entry.path.name}.{digest}.obj"


def welded(entry: Entry) -> trimesh.Trimesh:
    loaded = trimesh.load_mesh(entry.path, skip_materials=True)
    return trimesh.Trimesh(loaded.vertices, loaded.faces, process=True)


def write_hulls(path: Path, hulls: list[Hull], entry: Entry) -> None:
    """Write them in metres."""
    lines, first = [], 1
    for number, (vertices, faces) in enumerate(hulls):
        lines.append(f"o hull_{number}")
        lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in (vertices * METRES[entry.units]).tolist()]
        lines += [f"f {a} {b} {c}" for a, b, c in (np.asarray(faces) + first).tolist()]
        first += len(vertices)
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")


def run_coacd(entry: Entry, **settings: int) -> tuple[list[Hull], float]:
    """Return the hulls, and the CPU seconds of the decomposition alone."""
    os.environ["OMP_NUM_THREADS"] = "1"  # read when the library loads
    import coacd

    coacd.set_log_level("error")
    mesh = welded(entry)
    start = time.process_time()
    hulls = coacd.run_coacd(coacd.Mesh(mesh.vertices, mesh.faces), seed=0, **settings)
    return hulls, time.process_time() - start


def run_vhacd(bench: Bench, entry: Entry) -> tuple[list[Hull], float]:
    """V-HACD takes no tolerance, so its cap on hulls is doubled until it nears CoACD's error.

    Only the last run is timed.
    """
    import vhacdx

    mesh, path = welded(entry), bench.output / "vhacd" / f"{entry.path.name}.obj"
    faces = np.insert(mesh.faces, 0, 3, axis=1).astype(np.uint32).ravel()  # each after its length
    for cap in VHACD_CAPS:
        start = time.process_time()
        hulls = vhacdx.compute_vhacd(mesh.vertices, faces, cap, VHACD_VOXELS, asyncACD=False)
        seconds = time.process_time() - start
        write_hulls(path, hulls, entry)
        if measured_percent(bench, entry, path) <= excess_percent(bench, entry) + VHACD_SLACK:
            break
    return hulls, seconds


def decompose(bench: Bench, entry: Entry) -> float:
    """Keep the hulls of CoACD's defaults, and return its CPU seconds."""
    hulls, seconds = run_coacd(entry)
    write_hulls(hulls_path(bench, entry), hulls, entry)
    return seconds


def kept_hulls(bench: Bench, entry: Entry) -> Path:
    if not hulls_path(bench, entry).exists():
        decompose(bench, entry)
    return hulls_path(bench, entry)


def measured_percent(bench: Bench, entry: Entry, hulls: Path) -> float:
    report = bench.run(
        "check", entry.path, hulls, *entry.frame_options, "--hull-units", "m", "--hull-up", "z"
    ).report
    return 100 * float(report["excess"] / report["mesh"]["longest_side"])


def excess_percent(bench: Bench, entry: Entry) -> float:
    if entry.coacd_excess_percent is not None:
        return entry.coacd_excess_percent
    # CoACD is exact on some convex meshes, and a tolerance cannot be zero.
    return max(round(measured_percent(bench, entry, kept_hulls(bench, entry)), 2), 0.01)


def matching_words(bench: Bench, entry: Entry, folder: Path) -> list[str | Path]:
    """The command that makes our hulls at the error that CoACD reached."""
    return [
        "collide",
        entry.path,
        "-o",
        folder,
        *entry.frame_options,
        "--tolerance",
        f"{excess_percent(bench, entry)}%",
    ]


def read_point_sets(path: Path) -> list[np.ndarray]:
    objects = ("\n" + path.read_text()).split("\no ")[1:]
    return [
        np.array([line.split()[1:] for line in text.splitlines()[1:] if line.startswith("v ")], dtype=float)
        for text in objects
    ]
