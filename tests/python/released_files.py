"""Saves a file of each format, for test_released_files.py. It adds what is missing, and replaces nothing."""

import gzip
import io
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path
from typing import Any

import dunnage
import mujoco
from command import DUNNAGE, ROOT
from dunnage.__main__ import PYTHON_COMMANDS
from dunnage.mujoco import Simulation

FILES = ROOT / "tests/data/released/files"

# Each writes the folder of its name. Paths start from FILES.
COMMANDS = {
    "collide": "collide inputs/meshes/channel.obj --task inputs/task.json",
    "check": "check inputs/meshes/channel.obj collide/hulls --tolerance 2mm",
    "parts": "parts inputs/meshes/channel.obj",
    "run": "run inputs/pick.json --trajectory 20 --frames 1",
    "run-label": "run inputs/label.json",
    "calibrate": "calibrate inputs/pick.json run/trace.csv --set box.contents.mass=0.3 "
    "--fit box.contents.mass --starts 1",
    "envelope": "envelope inputs/pick.json --direction -fz --slice fx,fz --slice-points 4 "
    "--path rigid --rows 12",
    "batch-meshes": "batch inputs/meshes",
    "batch-scenes": "batch inputs/film.json --set sheet.friction=0.2,0.4",
    "convert": "convert inputs/model.urdf",
}

# A scene, its changes, and the steps before it is saved. The states of these are laid out differently.
STATES = {
    "pick": ("pick", {}, 45),
    "shell-carton": ("pick", {"box.solver": "vbd", "box.cell_size": 0.05}, 20),
    "film": ("film", {}, 15),
    "vbd-film": ("film", {"sheet.solver": "vbd"}, 15),
    "label": ("label", {}, 25),
    "vbd-label": ("label", {"label.solver": "vbd"}, 25),
}
FURTHER_STEPS = 3


def write_output(name: str, files: Path, status: int = 0) -> str:
    words = [*COMMANDS[name].split(), "-o", name, "--threads", "1"]
    program = [sys.executable, "-m", "dunnage"] if words[0] in PYTHON_COMMANDS else [DUNNAGE]
    options = {"cwd": files, "env": {**os.environ, "PYTHONPATH": str(ROOT / "python")}, "text": True}
    result = subprocess.run([*program, *words], **options, capture_output=True, check=False)
    assert result.returncode == status, result.stderr
    return result.stderr


def scene_of(name: str) -> dict[str, Any]:
    return json.loads((FILES / f"inputs/{name}.json").read_text())


def robot() -> mujoco.MjModel:
    return mujoco.MjModel.from_xml_path(str(FILES / "inputs/robot.xml"))


def simulation() -> Simulation:
    model, scene = robot(), scene_of("pick")
    del scene["grippers"][0]["drive"]
    return Simulation(model, mujoco.MjData(model), scene, grippers={"tool": "lips"})


def readings(world: dunnage.World) -> dict[str, list[float]]:
    """Return what shows that a world is where it was, in units in which 1 is a visible change."""
    found = {"time": [world.time * 1e3]}
    for name in world.names:
        state = world.object(name)
        if state.kind == dunnage.ObjectKind.FILM:
            found[f"{name} wet-out"] = world.wet_out(name) * 10
        if state.kind == dunnage.ObjectKind.GRIPPER:
            found[f"{name} vacuum"] = world.cups(name).vacuum / 1e3
        if state.mass > 0:
            found[f"{name} place"] = world.surface(name)[0].ravel()[::7] * 1e3
    return {key: [round(float(value), 6) for value in values] for key, values in found.items()}


class RobotlessPickler(pickle.Pickler):
    """Only the release of MuJoCo that pickled a model is sure to open it, so it is left out."""

    def persistent_id(self, value: object) -> str | None:
        return "robot" if isinstance(value, mujoco.MjModel) else None


def pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    RobotlessPickler(buffer, protocol=4).dump(value)
    return buffer.getvalue()


def keep(name: str, data: bytes, stepper: Any, world_of: Any = lambda world: world) -> None:
    """Save the bytes, with the readings now and a few steps on."""
    path = FILES / f"states/{name}.gz"
    if path.exists():
        return
    before = readings(world_of(stepper))
    stepper.step(FURTHER_STEPS)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(gzip.compress(data, mtime=0))
    path.with_suffix(".json").write_text(json.dumps([before, readings(world_of(stepper))]) + "\n")


def stepped(stepper: Any, steps: int) -> Any:
    stepper.step(steps)
    return stepper


def shorten(picture: Path, name: str) -> None:
    """A rerun reads only the mark near a picture's start. The commands in Python would see an edit."""
    if COMMANDS[name].split()[0] in PYTHON_COMMANDS:
        picture.unlink()
    else:
        picture.write_bytes(picture.read_bytes()[:1000])


def main() -> None:
    for name in COMMANDS:
        if not (FILES / name).exists():
            write_output(name, FILES)
            for path in (FILES / name).rglob("*"):
                if path.suffix in (".png", ".html", ".svg"):
                    shorten(path, name)
            for path in (FILES / name).glob("conversion.json"):
                path.write_text(path.read_text().replace(str(FILES), ""))
    os.chdir("/")  # a pickle holds the working folder
    for name, (scene, changes, steps) in STATES.items():
        world = stepped(dunnage.World(scene_of(scene), changes), steps)
        keep(name, world.save(), world)
    world = stepped(dunnage.World(scene_of("pick"), {"box.contents.mass": 0.6}), 45)
    keep("world-pickle", pickled(world), world)
    batch = stepped(dunnage.Batch(scene_of("pick"), 2, {"box.contents.mass": [0.2, 0.6]}), 45)
    keep("batch-pickle", pickled(batch), batch, lambda batch: batch.world(1))
    for name, save in [("mujoco", Simulation.save), ("mujoco-pickle", pickled)]:
        both = stepped(simulation(), 100)
        keep(name, save(both), both, lambda both: both.world)


if __name__ == "__main__":
    main()
