#!/usr/bin/env python3
"""Run Dunnage's benchmarks, and print a Markdown table for each.

speed    CPU time and hull count on one thread, at the error that CoACD reached, beside CoACD at its
         defaults and at Newton's fast settings, and V-HACD
threads  two threads against one, and whether the bytes are the same
pile     MuJoCo's step time and contacts for a pile of the meshes, beside CoACD's hulls
scale    time and peak memory for one concave shape at 100,000 and 1,000,000 triangles
tasks    hulls and CPU time for the example tasks and for prompts, beside CoACD
whisks   MuJoCo's step time and contacts for whisks in a drawer, beside CoACD's hulls
carton   the step time of a pick, a chirp and a peel on one core, beside MuJoCo's rigid box
indent   the step time and force of a ball pressed into a carton: modal, full shell and Newton's VBD
worlds   the memory of each of 1,000 worlds, and two threads against one
robot    the whole control step of an arm in MuJoCo that picks a carton, beside the arm alone
envelope the time of 200 directions, a rigid carton against statics, and wrenches in the polytope
calibration  the error, intervals and time of fits to logs of a finer model, and held-out chirps
drape    CPU time, depth and stretch of a film on a cube, beside Newton's VBD and MuJoCo's flex
drapes   penetration, health and CPU time of 200 seeded random drapes, on all cores
drapes-vbd  the first 40 of those, with the vbd solver
cells    the time of one Newton iteration of a film, at ten times the vertices
labels   the roller law against Hertz, and peels against Kendall, for both film solvers
solvers  time, depth, stretch and force error of the films' two solvers, and vbd with its limits off
limits   refusals past each limit under a 2 GB cap; time and memory at ten times the usual size
demo     the time of the whole demo, and the sizes of its reports

With no names, all are run. The first argument may be a folder of meshes, for `speed`, `threads`, `pile`
and the prompts of `tasks`; without one they take the four of tests/data/tasks.
If the folder has a COACD.tsv, its columns file, units and excess_percent give each mesh's unit and
CoACD's error. Otherwise `dunnage check` measures that error. CoACD takes minutes, so its hulls are
kept in the output folder: `speed` and `tasks` always run it afresh, and the others reuse them.
"""

import argparse
import json
import os
import platform
from functools import partial
from pathlib import Path

import calibration
import cells
import demo
import drape
import drapes
import envelope
import indent
import labels
import limits
import picks
import pile
import robot
import scale
import solvers
import speed
import tasks
import threads
import whisks
import worlds
from corpus import Bench, read_corpus

BENCHMARKS = {
    "speed": speed.measure,
    "threads": threads.measure,
    "pile": pile.measure,
    "scale": scale.measure,
    "tasks": tasks.measure,
    "whisks": whisks.measure,
    "carton": picks.measure,
    "indent": indent.measure,
    "worlds": worlds.measure,
    "robot": robot.measure,
    "envelope": envelope.measure,
    "calibration": calibration.measure,
    "drape": drape.measure,
    "drapes": drapes.measure,
    "drapes-vbd": partial(drapes.measure, solver="vbd"),
    "cells": cells.measure,
    "labels": labels.measure,
    "solvers": solvers.measure,
    "limits": limits.measure,
    "demo": demo.measure,
}
BUILD = Path(__file__).resolve().parents[1] / "build"


def processor() -> str:
    info = Path("/proc/cpuinfo")
    names = (
        [line for line in info.read_text().splitlines() if line.startswith("model name")]
        if info.exists()
        else []
    )
    return f"{names[0].split(': ')[1] if names else platform.machine()}, {os.cpu_count()} processors"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("benchmarks", nargs="*", metavar="[MESHES] NAME", help="which to run (default: all)")
    parser.add_argument("--dunnage", type=Path, default=BUILD / "dunnage", help="the command to measure")
    parser.add_argument("--output", type=Path, default=BUILD / "bench", help="for hulls and results")
    parser.add_argument(
        "--only", action="append", default=[], metavar="FILE", help="use this mesh; may be repeated"
    )
    parser.add_argument("--repeats", type=int, default=3, help="runs of each engine to take the median of")
    args = parser.parse_intermixed_args()
    has_corpus = bool(args.benchmarks) and args.benchmarks[0] not in BENCHMARKS
    corpus = Path(args.benchmarks.pop(0)) if has_corpus else tasks.TASKS
    if not corpus.is_dir():
        parser.error(f"{corpus} is no folder and no benchmark; choose from {', '.join(BENCHMARKS)}")
    if unknown := set(args.benchmarks) - set(BENCHMARKS):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; choose from {', '.join(BENCHMARKS)}")
    if not args.dunnage.is_file():
        parser.error(f"{args.dunnage} is missing; run make first")
    if args.repeats < 1:
        parser.error("--repeats must be 1 or more")
    entries = [entry for entry in read_corpus(corpus) if not args.only or entry.path.name in args.only]
    if not entries or len(entries) < len(set(args.only)):
        parser.error(f"{corpus} does not hold {', '.join(args.only) or 'any mesh'}")

    args.output.mkdir(parents=True, exist_ok=True)
    bench = Bench(args.dunnage.resolve(), args.output.resolve(), entries, args.repeats)
    print(f"{processor()}; {len(entries)} meshes from {corpus}")
    for name in args.benchmarks or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        table = BENCHMARKS[name](bench)
        print(f"\n{table.conclusion}", flush=True)
        results = {"processor": processor(), "rows": table.rows, "conclusion": table.conclusion}
        (args.output / f"{name}.json").write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
