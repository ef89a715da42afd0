"""A carton that is a full shell, as a user runs it."""

from pathlib import Path

import numpy as np
import pytest
from command import ROOT, run
from scenes import PICK, sets, simulate

INDENT = ROOT / "examples" / "scenes" / "carton_indent.json"
COARSE = ("box.solver=vbd", "box.cell_size=0.04", "box.shell_step=0.001")


def test_the_trace_and_the_frames_show_the_dent(tmp_path: Path) -> None:
    result = simulate(INDENT, tmp_path / "shell", "--frames", "25", *sets(*COARSE))
    modal = simulate(INDENT, tmp_path / "modal").trace["indenter.contact_fz"]
    assert result.trace["indenter.contact_fz"][30] == pytest.approx(modal[30], rel=0.15)
    assert result.trace["box.deflection"][-1] == pytest.approx(0.006, rel=0.03)
    before, after = (result.frame(number)["box"].vertices for number in (0, 8))
    assert np.ptp(before, axis=0) == pytest.approx([0.22, 0.3, 0.085], abs=1e-9)
    assert (before - after)[:, 2].max() == pytest.approx(0.006, rel=0.01)


def test_its_lack_of_shear_is_told(tmp_path: Path) -> None:
    result = simulate(PICK, tmp_path / "out", *sets(*COARSE, "duration=0.008"))
    assert "no transverse shear" in result.summary["warnings"][0]


def test_an_envelope_refuses_it(tmp_path: Path) -> None:
    result = run("envelope", PICK, "-o", tmp_path / "out", *sets(*COARSE), status=2)
    assert "solver is vbd" in result.stderr
    assert not (tmp_path / "out").exists()
