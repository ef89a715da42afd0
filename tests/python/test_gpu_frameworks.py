"""What needs a real GPU: a batch that fills it, and torch and Warp where they are installed."""

import re

import dunnage
import numpy as np
import pytest
from command import ROOT
from gpus import assert_close, has_real_gpu
from scenes import CHIRP, PICK

COUNT = 256
LANDED = {"tool.position": (0, 0, 0.082), "tool.drive": (), "box.contents.mass": np.linspace(1, 4, COUNT)}


def framework(name):
    if not has_real_gpu():
        pytest.skip("there is no GPU")
    return pytest.importorskip(name)


def lifted_on_the_cpu(steps):
    batch = dunnage.Batch(PICK, COUNT, LANDED)
    batch.set_vacuum("tool", True)
    for _ in range(steps):
        batch.move("tool", np.add(batch.object("tool").position, (0, 0, 2**-12)))
        batch.step()
    return batch


def test_torch_shares_the_arrays_and_captures_a_closed_loop(gpu):
    torch = framework("torch")
    batch = dunnage.Batch(PICK, COUNT, LANDED, device=gpu)
    rise = torch.tensor([0, 0, 2**-12], device=gpu)
    batch.set_vacuum("tool", torch.ones(COUNT, dtype=torch.bool, device=gpu))

    def control():
        batch.move("tool", torch.from_dlpack(batch.object("tool").position) + rise)
        batch.step()
        return batch.gripper("tool")

    control()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tool = control()
    force, holding = torch.from_dlpack(tool.force), torch.from_dlpack(tool.holding_cups)
    for _ in range(49):
        graph.replay()
    at_once, wanted = tool.force.numpy(), lifted_on_the_cpu(50)
    assert at_once.tolist() == force.tolist()
    assert force.is_cuda and force.cpu().numpy() == pytest.approx(wanted.gripper("tool").force, abs=1e-6)
    assert holding.tolist() == wanted.gripper("tool").holding_cups.tolist()
    assert_close(tool, wanted.gripper("tool"))
    held = torch.from_dlpack(batch.grasp("tool", "box").held)
    assert held.dtype == torch.bool and held.all()
    batch.reset(held & (torch.arange(COUNT, device=gpu) % 2 == 0))
    assert batch.time.tolist() == pytest.approx([0, 0.2] * (COUNT // 2))
    batch.reset(held, {"tool.friction": torch.linspace(0.5, 0.9, COUNT, device=gpu)})
    batch.move("tool", rise.expand(COUNT, 3) + 0.0825)
    assert batch.step().max() == 0


def test_warp_shares_the_arrays_and_captures_a_step(gpu):
    wp = framework("warp")
    batch = dunnage.Batch(PICK, COUNT, LANDED, device=gpu)
    batch.stream = wp.get_stream(gpu)
    batch.set_vacuum("tool", True)
    target = wp.zeros((COUNT, 3), dtype=wp.float64, device=gpu)
    with wp.ScopedCapture(gpu) as captured:
        batch.move("tool", target)
        batch.step()
        tool = batch.gripper("tool")
    force = wp.from_dlpack(tool.force)
    for step in range(50):
        target.assign(np.tile([0, 0, 0.082 + (step + 1) * 2**-12], (COUNT, 1)))
        wp.capture_launch(captured.graph)
    assert force.device.is_cuda
    assert force.numpy() == pytest.approx(lifted_on_the_cpu(50).gripper("tool").force, abs=1e-6)


def test_the_manuals_examples_run(gpu, capsys, monkeypatch):
    framework("torch")
    monkeypatch.chdir(ROOT)
    page = (ROOT / "docs/python.md").read_text()
    program = "\n".join(re.findall(r"```python\n(# Needs a GPU.*?)```", page, re.DOTALL))
    exec(program, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print.*  # (.*)", program)


def test_like_worlds_on_a_full_gpu_keep_the_same_bytes(gpu):
    """Lanes that left lockstep now and then would show here."""
    framework("numpy")
    batch = dunnage.Batch(CHIRP, 8192, device=gpu)
    for _ in range(16):
        assert batch.step(100).max() == 0
        for numbers in (batch.object("box").velocity.numpy(), batch.gripper("tool").force.numpy()):
            assert (numbers == numbers[0]).all()
