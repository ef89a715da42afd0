from pathlib import Path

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
