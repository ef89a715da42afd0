"""CoACD at its defaults, on one thread, on welded input: its best case."""

import hashlib
import os
import time
from pathlib import Path

import numpy as np
import trimesh
from corpus import METRES, Bench, Entry


def hulls_path(bench: Bench, entry: Entry) -> Path:
    """Named for the mesh's contents, so that kept hulls cannot pass for another mesh's."""
    digest = hashlib.sha256(entry.path.read_bytes() + entry.units.encode()).hexdigest()[:8]
    return bench.output / "coacd" / f"{entry.path.name}.{digest}.obj"


def decompose(bench: Bench, entry: Entry) -> float:
    """Write the hulls in metres, and return the CPU seconds of the decomposition alone."""
    os.environ["OMP_NUM_THREADS"] = "1"  # read when the library loads
    import coacd

    coacd.set_log_level("error")
    loaded = trimesh.load_mesh(entry.path, skip_materials=True)
    welded = trimesh.Trimesh(loaded.vertices, loaded.faces, process=True)
    start = time.process_time()
    hulls = coacd.run_coacd(coacd.Mesh(welded.vertices, welded.faces), seed=0)
    seconds = time.process_time() - start

    lines, first = [], 1
    for number, (vertices, faces) in enumerate(hulls):
        lines.append(f"o hull_{number}")
        lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in (vertices * METRES[entry.units]).tolist()]
        lines += [f"f {a} {b} {c}" for a, b, c in (np.asarray(faces) + first).tolist()]
        first += len(vertices)
    path = hulls_path(bench, entry)
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return seconds


def kept_hulls(bench: Bench, entry: Entry) -> Path:
    if not hulls_path(bench, entry).exists():
        decompose(bench, entry)
    return hulls_path(bench, entry)


def excess_percent(bench: Bench, entry: Entry) -> float:
    if entry.coacd_excess_percent is not None:
        return entry.coacd_excess_percent
    hulls = kept_hulls(bench, entry)
    report = bench.run(
        "check", entry.path, hulls, *entry.frame_options, "--hull-units", "m", "--hull-up", "z"
    ).report
    # CoACD is exact on some convex meshes, and a tolerance cannot be zero.
    return max(round(100 * float(report["excess"] / report["mesh"]["longest_side"]), 2), 0.01)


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
