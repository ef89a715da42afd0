"""The six-axis arm of examples/arm, and the programs in the manuals."""

import runpy
from pathlib import Path

import dunnage
import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("error")

ROOT = Path(__file__).resolve().parents[2]
ARM = runpy.run_path(str(ROOT / "examples/arm/pick_and_place.py"))


def test_a_gentle_path_places_the_carton_and_the_wrist_reads_its_weight():
    simulation = ARM["build"]()
    data, world = simulation.data, simulation.world
    readings = {stage: data.sensor("wrist force").data[2] for stage in ARM["run"](simulation, ARM["GENTLE"])}
    box, grasp = world.object("box"), world.grasp("tool", "box")
    assert readings["weigh"] - 1.5 * 9.81 == pytest.approx(box.mass * 9.81, rel=0.01)
    assert readings["retreat"] == pytest.approx(1.5 * 9.81, abs=0.5)
    assert np.isnan(grasp.lost_at) and not grasp.held
    assert box.position == pytest.approx([0.7, 0.4, 0.4], abs=0.005)
    assert box.orientation == pytest.approx([0.5**0.5, 0, 0, 0.5**0.5], abs=0.01)
    assert world.health.worst == dunnage.HealthState.OK


def test_a_fast_path_peels_the_carton_off_from_one_side():
    simulation = ARM["build"]()
    counts = []
    for stage in ARM["run"](simulation, ARM["FAST"]):
        if stage == "swing":
            counts.append(simulation.world.gripper("tool").holding_cups)
        if stage == "lower":
            break
    assert counts[0] == 24 and counts[-1] == 0
    assert len(set(counts)) > 3
    assert simulation.world.health.worst == dunnage.HealthState.OK


def test_the_example_says_what_happened(capsys, monkeypatch):
    monkeypatch.setattr("sys.argv", ["pick_and_place.py", "--fast"])
    ARM["main"]()
    assert "Peeled off at 3." in capsys.readouterr().out
