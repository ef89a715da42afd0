"""Under a cap of 2 GB: the time to refuse input past each limit, and the cost of ten times the usual size."""

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from corpus import Bench, Run
from scale import write_wavy_ring
from table import Table

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests" / "python"))
import formats
import oversize
from oversize import TRIANGLES, Case, Words
from scenes import DRAPE, PICK, sets, write_scene
from shapes import Mesh, read_obj

# A child's peak memory starts from its parent's, so a small Python of its own starts and measures each run.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, time.perf_counter() - start,
      usage.ru_maxrss * 1024 / 1e6)
"""


def run_capped(bench: Bench, words: Words, folder: Path, status: int) -> Run:
    command = oversize.capped(*words, "-o", folder / "out", "--quiet", "--threads", 1, program=bench.dunnage)
    result = subprocess.run([sys.executable, "-S", "-c", LAUNCHER, *command], capture_output=True, text=True)
    ended, *figures = result.stdout.splitlines()[-1].split()
    if int(ended) != status:
        raise SystemExit(f"{' '.join(command[4:])} ended with status {ended}: {result.stderr}")
    return Run({"message": result.stderr}, *map(float, figures))


def scanned_obj(folder: Path) -> Path:
    """Too large for the tests: vertices and faces as a scanner writes them."""
    path = folder / "scan.obj"
    with path.open("w") as file:
        for line, count in ("v 0.123456 -0.123456 0.123456\n", 50), ("f 1234567 2345678 3456789\n", 101):
            file.writelines([line * (TRIANGLES // 100)] * count)
    return path


def ring(folder: Path, triangles: int) -> Mesh:
    path = folder / "ring.obj"
    write_wavy_ring(path, triangles)
    return read_obj(oversize.written(path, "o ring\n" + path.read_text()))["ring"]


def triangles_of_gltf(folder: Path, times: int) -> tuple[str, Words]:
    path = formats.write_gltf(folder / "ring.gltf", ring(folder, 20_000 * times))
    one_ring = {**json.loads(path.read_text()), "scenes": [{"nodes": [0]}]}
    return f"{20_000 * times:,}", ["collide", oversize.written(path, json.dumps(one_ring))]


def size_of_stl(folder: Path, times: int) -> tuple[str, Words]:
    mesh, path = ring(folder, 40_000 * times), folder / "ring.stl"
    facet = "facet normal 0 0 0\n outer loop\n" + "  vertex %.9e %.9e %.9e\n" * 3 + " endloop\nendfacet\n"
    facets = (facet % tuple(corners) for corners in mesh.vertices[mesh.faces].reshape(-1, 9).tolist())
    path.write_text(f"solid ring\n{''.join(facets)}endsolid\n")
    return f"{path.stat().st_size / 1e6:.0f} MB", ["collide", path]


def cells(_: Path, times: int) -> tuple[str, Words]:
    side = round(20 * times**0.5)
    return f"{side} x {side}", ["run", DRAPE, *sets(f"sheet.cells=[{side},{side}]", "duration=0.3")]


def cups(_: Path, times: int) -> tuple[str, Words]:
    """The carton and the pump grow with the grid, so that each cup has the same work."""
    across, along = (4, 6) if times == 1 else (12, 20)
    size = [0.055 * across, 0.05 * along, 0.085]
    changes = sets(f"tool.cups=[{across},{along}]", f"box.size={size}", f"tool.air.ejectors={8 * times}")
    return str(across * along), ["run", PICK, *changes]


def cartons(folder: Path, times: int) -> tuple[str, Words]:
    pick = json.loads(PICK.read_text())
    boxes = [
        {**pick["cartons"][0], "name": f"box{i}", "position": [i % 10, i // 10, 0.0425]}
        for i in range(10 * times)
    ]
    return str(len(boxes)), ["run", write_scene(folder, **{**pick, "cartons": boxes, "duration": 2})]


def worlds(_: Path, times: int) -> tuple[str, Words]:
    return str(20 * times), ["run", PICK, "--worlds", 20 * times]


def duration(_: Path, times: int) -> tuple[str, Words]:
    return f"{40 * times} s", ["run", PICK, *sets(f"duration={40 * times}")]


def log_rows(folder: Path, times: int) -> tuple[str, Words]:
    """Scores a scene against a log of a still tool, which is sampled ever faster."""
    rows, path = 10_000 * times, folder / "log.csv"
    lines = (f"{4 * i / rows:.6f},0,0,0.082,0,0,0,{-min(55, 550 * i / rows):.3f}\n" for i in range(rows))
    path.write_text("time [s],x [m],y [m],z [m],Fx [N],Fy [N],Fz [N],cup0 [kPa gauge]\n" + "".join(lines))
    return f"{rows:,}", ["calibrate", PICK, path, "--fit", "none"]


SIZES: dict[str, Callable[[Path, int], tuple[str, Words]]] = {
    "Triangles, of a glTF": triangles_of_gltf,
    "File size, of an ASCII STL": size_of_stl,
    "Cells of a drape": cells,
    "Cups": cups,
    "Cartons": cartons,
    "Worlds": worlds,
    "Duration": duration,
    "Rows of a log": log_rows,
}


def measure_refusals(bench: Bench, folder: Path) -> Table:
    table = Table()
    for case in *oversize.CASES, Case("triangles of OBJ, 413 MB", TRIANGLES, oversize.collide(scanned_obj)):
        words = case.words(folder)
        runs = sorted(
            (run_capped(bench, words, folder, 2) for _ in range(bench.repeats)),
            key=lambda run: run.wall_seconds,
        )
        run = runs[len(runs) // 2]
        if str(case.limit) not in run.report["message"]:
            raise SystemExit(f"{case.name} was refused for another reason: {run.report['message']}")
        table.add(
            {
                "past the limit on": case.name,
                "CPU s": run.cpu_seconds,
                "wall s": run.wall_seconds,
                "peak MB": run.peak_megabytes,
            }
        )
    return table


def measure_growth(bench: Bench, folder: Path) -> Table:
    table = Table()
    for name, make in SIZES.items():
        row: dict[str, str | float] = {"size of": name}
        for times, label in (1, "usual"), (10, "ten times"):
            row[label], words = make(folder, times)
            run = run_capped(bench, words, folder, 0)
            row |= {f"{label}, CPU s": run.cpu_seconds, f"{label}, MB": run.peak_megabytes}
            shutil.rmtree(folder / "out")
        table.add({**row, "CPU ratio": float(row["ten times, CPU s"]) / float(row["usual, CPU s"])})
    return table


def measure(bench: Bench) -> Table:
    folder = bench.output / "limits"
    folder.mkdir(exist_ok=True)
    try:
        refusals = measure_refusals(bench, folder)
        print()
        growth = measure_growth(bench, folder)
    finally:
        shutil.rmtree(folder)
    slowest = max(refusals.rows, key=lambda row: float(row["wall s"]))
    steepest = max(growth.rows, key=lambda row: float(row["CPU ratio"]))
    return Table(
        refusals.rows + growth.rows,
        f"The slowest of {len(refusals.rows)} refusals takes {slowest['wall s']:.2f} s "
        f"({slowest['past the limit on']}). "
        f"Ten times the size takes at most {steepest['CPU ratio']:.1f} times the time "
        f"({steepest['size of']}).",
    )
