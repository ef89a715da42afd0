"""Runs a one-node Ray cluster on loopback until standard input closes, and prints its address."""

import os
import sys
from pathlib import Path

import ray

# test_batch_ray.py sets the environment that keeps Ray to this machine.
assert os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] == "0"
assert (Path.home() / "ray_bootstrap_config.yaml").exists()

# Unlike "ray start", ray.init does not tell Ray's makers that usage statistics are off.
cluster = ray.init(
    address="local",
    num_cpus=1,
    num_gpus=0,
    resources={"TPU": 0},  # or, on a machine with one, Ray asks the cloud's metadata server about it
    object_store_memory=80 << 20,
    include_dashboard=False,
    log_to_driver=False,
    _node_ip_address="127.0.0.1",
    _temp_dir=os.environ["RAY_TMPDIR"],
)
print(cluster.address_info["gcs_address"], flush=True)
sys.stdin.read()
ray.shutdown()
