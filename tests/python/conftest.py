import sys
from pathlib import Path

import gpus
import pytest
from command import Output, collide
from hypothesis import HealthCheck, Phase, settings
from shapes import cup, write_obj

# No shrinking: it would run the command hundreds of times on a failure.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=10,
    phases=[Phase.explicit, Phase.generate],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def cup_file(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return write_obj(tmp_path_factory.mktemp("mesh") / "cup.obj", cup())


@pytest.fixture(scope="session")
def cup_output(cup_file: Path, tmp_path_factory: pytest.TempPathFactory) -> Output:
    return collide(cup_file, tmp_path_factory.mktemp("cup"), "--tolerance", "2mm", "--mass", "0.25")


@pytest.fixture
def gpu() -> str:
    """The device for a Batch, with a driver loaded."""
    if sys.platform != "linux":
        pytest.skip("GPUs are supported on Linux")
    gpus.driver()
    return "cuda"


@pytest.fixture
def quick_gpu(gpu: str, monkeypatch: pytest.MonkeyPatch) -> str:
    """The same, with the stand-in on four lanes."""
    monkeypatch.setenv("STAND_IN_LANES", "4")
    return gpu


def pytest_terminal_summary(terminalreporter) -> None:
    if any("test_gpu" in report.nodeid for report in terminalreporter.stats.get("passed", [])):
        place = "on a GPU" if gpus.has_real_gpu() else "on the CPU, behind a stand-in for the driver"
        terminalreporter.write_line(f"The GPU's code was tested {place}.")
