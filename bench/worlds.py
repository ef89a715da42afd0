"""The memory of each of 1,000 worlds, and their wall time on two threads against one."""

import os
import subprocess
from pathlib import Path

from corpus import Bench
from picks import PICK
from table import Table

WORLDS = 1000
HERE = Path(__file__).resolve().parent


def bytes_a_world(bench: Bench) -> int:
    """The command holds one world a thread, so a C program holds them all."""
    program, build = bench.output / "world_bytes", bench.dunnage.parent
    includes = [f"-I{HERE.parent / folder}" for folder in ("include", "src")]
    libraries = [build / "libdunnage-tools-static.a", build / "libdunnage-static.a"]
    modules = ["assimp", "expat", "jansson", "minizip", "zlib"]
    others = subprocess.check_output(["pkg-config", "--libs", *modules], text=True).split()
    compiler = [os.environ.get("CC", "cc"), "-O2", "-pthread", *includes]
    subprocess.run([*compiler, HERE / "world_bytes.c", *libraries, *others, "-lm", "-o", program], check=True)
    return int(subprocess.check_output([program, PICK, str(WORLDS)]))


def measure(bench: Bench) -> Table:
    allocated = bytes_a_world(bench)
    table, results = Table(), []
    for threads in (1, 2):
        folder = bench.output / f"worlds-{threads}"
        options = ["--worlds", str(WORLDS), "--set", "box.contents.mass=0.5..20", "--threads", str(threads)]
        run = bench.median_run("run", PICK, "-o", folder, *options)
        results.append((run.report["worlds"], (folder / "trace.csv").read_bytes()))
        table.add(
            {
                "threads": threads,
                "wall time, s": run.wall_seconds,
                "steps a second": round(run.report["steps"] / run.wall_seconds),
            }
        )
    slow, fast = (float(row["wall time, s"]) for row in table.rows)
    table.conclusion = (
        f"{WORLDS:,} worlds held at once take {allocated / 1000:.0f} KB each. "
        f"Two threads are {slow / fast:.2f} times faster, "
        f"with {'the same' if results[0] == results[1] else 'DIFFERENT'} bytes."
    )
    return table
