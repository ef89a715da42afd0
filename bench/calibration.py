"""Recovery of known parameters from simulated logs, made with a finer model than the fit uses."""

import csv
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path
from typing import Any

import numpy as np
from corpus import Bench
from table import Table

SCENE = Path(__file__).resolve().parents[1] / "examples" / "scenes" / "carton_chirp.json"
SEEDS = 10
HELD_OUT = 50
NOISE = 0.02  # of each column's root mean square, or of a pose's standard deviation
FINER = {"substep": 0.0002, "box.modes": 6}
USUAL = {
    "tool.friction": 0.6,
    "tool.cup.lateral_stiffness": 3000,
    "tool.air.ejectors": 8,
    "box.contents.mass": 2.0,
    "box.board.porosity": 7.1e-6,
}
WEAR = "tool.seal.slip_life"  # shows only in the last moments of a grasp, so it is fitted apart
TRUE_WEAR = 0.025
UNSEEN = "tool.air.blow_off_pressure"  # no log blows off
CHIRPS = [
    {"axis": "x", "frequency": [2, 8], "acceleration": [5, 90]},
    {"axis": "y", "frequency": [2, 10], "acceleration": [5, 60], "sweep": "logarithmic"},
    {"axis": "z", "frequency": [2, 10], "acceleration": [5, 80]},
    {"axis": "yaw", "frequency": [3, 6], "acceleration": [300, 600]},
    {"axis": "pitch", "frequency": [3, 10], "acceleration": [30, 400]},
    {"axis": "x", "frequency": [4, 4], "acceleration": [45, 75]},
]
PEAKS = {"x": 130, "y": 130, "z": 250, "roll": 1500, "pitch": 1500, "yaw": 1500}


def sets(values: dict[str, Any]) -> list[str]:
    return [word for path, value in values.items() for word in ("--set", f"{path}={json.dumps(value)}")]


def add_noise(trace: Path, log: Path, random: np.random.Generator) -> None:
    with trace.open(newline="") as file:
        header, *rows = csv.reader(file)
    numbers = np.array(rows, dtype=float)
    held = numbers[:, header.index("tool.holding [-]")] > 0
    for index, heading in enumerate(header):
        column = numbers[:, index]
        if heading.endswith(("[N]", "[N m]", "[Pa]")):
            column += NOISE * np.sqrt(np.mean(column**2)) * random.standard_normal(len(column))
        elif heading.startswith("box."):
            column += NOISE * column[held].std() * random.standard_normal(len(column))
    np.savetxt(log, numbers, "%.10g", ",", header=",".join(header), comments="")


def make_logs(
    bench: Bench, folder: Path, truth: dict[str, float], chirps: list[Any], seed: int
) -> list[Path]:
    def make(index: int) -> Path:
        chirp = {"start": 2.4, "duration": 4.0, **chirps[index]}
        run, log = folder / f"run{index}", folder / f"log{index:02}.csv"
        words = [bench.dunnage, "run", SCENE, "-o", run, "--quiet", "--threads", "1"]
        # A carton that is thrown onto the table may end its world; the log is good up to there.
        status = subprocess.run(
            [*words, *sets({**FINER, WEAR: TRUE_WEAR, **truth, "tool.chirp": chirp})],
            capture_output=True,
            check=False,
        )
        if status.returncode > 1:
            raise RuntimeError(status.stderr)
        add_noise(run / "trace.csv", log, np.random.default_rng([seed, index]))
        return log

    with ThreadPoolExecutor(cpu_count()) as pool:
        return list(pool.map(make, range(len(chirps))))


def calibrate(bench: Bench, scene: Path, logs: list[Path], folder: Path, *options: str) -> Any:
    words = [bench.dunnage, "calibrate", scene, *logs, "-o", folder, "--json", "--quiet", *options]
    return json.loads(subprocess.run(words, stdout=subprocess.PIPE, check=True).stdout)


def random_chirp(random: np.random.Generator) -> Any:
    axis = str(random.choice(list(PEAKS)))
    peak = PEAKS[axis] * random.uniform(0.2, 1)
    return {
        "axis": axis,
        "sweep": str(random.choice(["linear", "logarithmic"])),
        "frequency": [random.uniform(2, 4), random.uniform(4, 12)],
        "acceleration": [peak * random.uniform(0.05, 0.5), peak],
    }


def fitted_chirps(truth: dict[str, float]) -> list[Any]:
    """Scale the chirps to reach the slip, as the protocol has one do after a first test."""
    scale = np.sqrt(truth["tool.friction"] / USUAL["tool.friction"]) * USUAL["box.contents.mass"]
    scale /= truth["box.contents.mass"]
    return [{**chirp, "acceleration": [scale * peak for peak in chirp["acceleration"]]} for chirp in CHIRPS]


def draw_case(seed: int) -> tuple[dict[str, float], dict[str, float]]:
    random = np.random.default_rng(seed)
    truth = {name: value * random.uniform(0.8, 1.25) for name, value in USUAL.items()}
    return truth, {name: value * random.choice([0.5, 2]) for name, value in truth.items()}


def measure(bench: Bench) -> Table:
    table = Table()
    for seed in range(SEEDS):
        folder = bench.output / "calibration" / f"seed{seed}"
        truth, start = draw_case(seed)
        logs = make_logs(bench, folder, truth, fitted_chirps(truth), seed)
        began = time.perf_counter()
        found = calibrate(
            bench, SCENE, logs, folder / "fit", "--fit", ",".join(truth), *sets({WEAR: TRUE_WEAR, **start})
        )
        seconds = time.perf_counter() - began
        fits = [(found["parameters"][name], value) for name, value in truth.items()]
        errors = [100 * ((fit["value"] or np.inf) / value - 1) for fit, value in fits]
        intervals = [(*(fit["interval"] or [np.inf, np.inf]), value) for fit, value in fits]
        table.add(
            {
                "seed": seed,
                **{
                    f"{name.rsplit('.', 1)[1]} %": round(error, 2)
                    for name, error in zip(truth, errors, strict=True)
                },
                "worst %": round(max(map(abs, errors)), 2),
                "covered": sum(low <= value <= high for low, high, value in intervals),
                "widest %": round(max(100 * (high - low) / value for low, high, value in intervals), 1),
                "CPU s": round(found["cpu_seconds"], 1),
                "seconds": round(seconds, 1),
            }
        )

    folder = bench.output / "calibration"
    truth, start = draw_case(0)
    random = np.random.default_rng(SEEDS)
    others = make_logs(
        bench, folder / "others", truth, [random_chirp(random) for _ in range(HELD_OUT)], SEEDS
    )
    unseen = calibrate(
        bench,
        SCENE,
        sorted((folder / "seed0").glob("log*.csv")),
        folder / "held_out",
        *("--fit", ",".join([*truth, WEAR, UNSEEN]), *sets({WEAR: 2 * TRUE_WEAR, **start})),
        *(word for log in others for word in ("--hold-out", str(log))),
    )
    tally, wear = unseen["held_out"], unseen["parameters"][WEAR]
    lost = sum(not log["outcome"]["measured"]["held"] for log in unseen["logs"] if log["held_out"])
    worst, slowest = (max(row[column] for row in table.rows) for column in ("worst %", "seconds"))
    table.conclusion = (
        f"The worst error is {worst}% (target 10%), and the 95% intervals cover {table.total('covered'):.0f} "
        f"of {SEEDS * len(USUAL)}. The slowest fit takes {slowest} s (target 60). Of {tally['outcomes']} "
        f"other chirps, of which {lost} lose the carton, {tally['outcomes_right']} are classed right "
        f"(target 90%), and {tally['outcomes_right_at_start']} before the fit. "
        f"That fit finds {WEAR} as {wear['value']} in {wear['interval']}, for a true {TRUE_WEAR}. "
        f"Not identifiable: {', '.join(unseen['not_identifiable'])}."
    )
    return table
