"""`dunnage batch --ray`, on a real cluster that reaches nothing but loopback."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest
from batches import (
    contents,
    finish,
    processes,
    rows,
    start,
    until,
    write_assets,
    write_ball,
    write_endless,
    write_scenes,
)
from command import PATIENCE, ROOT
from dunnage import InputError, batch

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="finds processes in /proc")

# A network with only loopback, and an empty folder over the driver's files.
UNSHARE = ["unshare", "--map-root-user", "--net", "--mount"]
ISOLATE = 'ip link set lo up && mount -t tmpfs none "$0" && exec "$@"'


@dataclass
class Cluster:
    address: str
    files: Path  # the driver's; hidden from the workers where namespaces are permitted
    scratch: Path
    prefix: list[str]
    environment: dict[str, str]

    def start(self, *words):
        return start(*words, "--ray", self.address, prefix=self.prefix, **self.environment)


def isolation(hidden: Path) -> list[str]:
    words = [*UNSHARE, "sh", "-c", ISOLATE, str(hidden)]
    has_tools = shutil.which("unshare") and shutil.which("nsenter")
    return (
        words if has_tools and subprocess.run([*words, "true"], capture_output=True).returncode == 0 else []
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    files = tmp_path_factory.mktemp("driver")
    # Short, because Ray's sockets are inside it.
    with tempfile.TemporaryDirectory(prefix="ray", dir="/tmp", ignore_cleanup_errors=True) as home:
        scratch = Path(home, "jobs")
        scratch.mkdir()
        # Without this file Ray asks the clouds' metadata servers where it is, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        environment = {
            "HOME": home,
            "RAY_TMPDIR": home,
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": "",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # 127.0.0.1, with no socket toward 8.8.8.8 to find it
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(32),
            "RAY_memory_monitor_refresh_ms": "0",
            "no_proxy": "*",
        }
        isolated = isolation(files)
        with subprocess.Popen(
            [*isolated, sys.executable, Path(__file__).with_name("ray_cluster.py")],
            env={**os.environ, **environment, "TMPDIR": str(scratch), "PYTHONPATH": str(ROOT / "python")},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        ) as head:
            address = head.stdout.readline().strip()
            assert address.startswith("127.0.0.1:")
            enter = ["nsenter", f"--target={head.pid}", "--user", "--net", "--preserve-credentials"]
            yield Cluster(address, files, scratch, enter if isolated else [], environment)
            head.communicate(timeout=PATIENCE)


def parent_of(process: int) -> int:
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def test_assets_give_the_same_bytes_on_ray(cluster):
    assets = write_assets(cluster.files / "assets")
    finish(cluster.start(assets, "-o", cluster.files / "hulls", "--effort", 0), 2)
    local = batch.run(assets, cluster.files / "local hulls", effort=0)
    assert [row["status"] for row in local.rows].count("ok") == 6
    assert contents(cluster.files / "hulls") == contents(cluster.files / "local hulls")


def test_a_sweep_outlives_a_killed_worker_and_a_killed_driver(cluster):
    scenes, output = write_scenes(cluster.files / "scenes"), cluster.files / "sweep"
    write_endless(scenes / "long.json")
    words = [scenes, "-o", output, "--set", "gravity=[0,0,-5]", "--threads", 1]
    driver = cluster.start(*words)
    try:
        first = until(lambda: processes(cluster.scratch, "long.json"))[0]
        os.kill(parent_of(first), signal.SIGKILL)
        until(lambda: first not in (found := processes(cluster.scratch, "long.json")) and found)
    finally:
        driver.kill()
    finish(driver, -signal.SIGKILL)
    until(lambda: not processes(cluster.scratch) and not list(cluster.scratch.iterdir()))

    write_ball(scenes / "long.json")
    done = len(list(output.glob("[!.]*/**/summary.json")))  # Ray takes the jobs in any order
    printed = finish(cluster.start(*words))[0]
    assert "4 ok" in printed and (done == 0 or f"{done} from an earlier run" in printed)
    batch.run(scenes, cluster.files / "local sweep", set={"gravity": [[0, 0, -5]]})
    assert [row["health"] for row in rows(output)] == ["OK"] * 4
    assert contents(output) == contents(cluster.files / "local sweep")


def test_an_address_without_a_cluster_is_refused_at_once(tmp_path):
    scene = write_ball(tmp_path / "ball.json")
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{server.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Ray cluster answers at {address} .Connection refused"):
            batch.run(scene, tmp_path / "out", ray=address)

        def answer_as_a_web_server():
            with server.accept()[0] as connection:
                connection.recv(100)
                connection.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        server.listen()
        threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        with pytest.raises(InputError, match="something else listens there"):
            batch.run(scene, tmp_path / "out", ray=address)
    with pytest.raises(InputError, match="give HOST:PORT"):
        batch.run(scene, tmp_path / "out", ray="local")
    assert not (tmp_path / "out").exists()


def test_a_missing_ray_package_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"pip install 'dunnage\[ray\]'"):
        batch.run(write_ball(tmp_path / "ball.json"), tmp_path / "out", ray="auto")
