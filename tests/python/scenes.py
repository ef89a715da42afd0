"""Runs scenes, and reads what they wrote."""

import csv
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from command import ROOT, run
from shapes import Mesh, read_obj

PICK, CHIRP, PRESSURE = (
    ROOT / "examples" / "scenes" / f"carton_{name}.json" for name in ("pick", "chirp", "pressure")
)
DRAPE = ROOT / "examples" / "scenes" / "film_drape.json"
TABLE = {"name": "table", "shape": {"plane": {}}}


@dataclass
class Result:
    folder: Path
    stdout: str
    stderr: str

    @cached_property
    def summary(self) -> Any:
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    @property
    def world(self) -> Any:
        return self.summary["worlds"][0]

    @cached_property
    def trace(self) -> dict[str, Any]:
        """Each column, by its heading less the unit."""
        with (self.folder / "trace.csv").open(encoding="utf-8", newline="") as file:
            header, *rows = csv.reader(file)
        names = [heading.rsplit(" [", 1)[0] for heading in header]
        return dict(zip(names, np.array(rows, dtype=float).T, strict=True))

    def frame(self, number: int) -> dict[str, Mesh]:
        return read_obj(self.folder / "frames" / f"{number:05}.obj")


def sets(*changes: str) -> list[str]:
    return [word for change in changes for word in ("--set", change)]


def simulate(scene: Path, folder: Path, *options: object, status: int = 0) -> Result:
    result = run("run", scene, "-o", folder, *options, status=status)
    return Result(folder, result.stdout, result.stderr)


def write_scene(folder: Path, **scene: object) -> Path:
    path = folder / "scene.json"
    path.write_text(json.dumps(scene))
    return path
