"""A Batch on a GPU, as a user drives and reads it."""

import ctypes
import gc
import pickle
import textwrap

import dunnage
import gymnasium
import numpy as np
import pytest
from dunnage import _dlpack
from dunnage.gym import OnHost, scripted_policy
from gpus import assert_close, capture, cuda, has_real_gpu, needs_support, new_stream, on_stand_in
from scenes import DRAPE, PICK

LANDED = {"tool.position": (0, 0, 0.082), "tool.drive": (), "tool.vacuum": (), "box.contents.mass": [1, 2, 4]}


@pytest.fixture
def batch(quick_gpu):
    return dunnage.Batch(PICK, 3, LANDED, device=quick_gpu)


@pytest.fixture
def twin():
    return dunnage.Batch(PICK, 3, LANDED)


class OnGpu:
    """Another library's array: a view of a copy on the GPU."""

    def __init__(self, array, view=lambda whole: whole, ordinal=0):
        whole, address = np.ascontiguousarray(array), ctypes.c_void_p()
        size, part = ctypes.c_size_t(whole.nbytes), view(whole)
        cuda("cuMemAlloc_v2", ctypes.byref(address), size)
        cuda("cuMemcpyHtoDAsync_v2", address, whole.ctypes.data_as(ctypes.c_void_p), size, None)
        cuda("cuStreamSynchronize", None)
        start = address.value + part.ctypes.data - whole.ctypes.data
        self.view, self.ordinal = _dlpack.View(start, part.shape, part.strides, part.dtype, self), ordinal

    def __dlpack_device__(self):
        return 2, self.ordinal

    def __dlpack__(self, stream=None):
        return _dlpack.export(self.view, self.ordinal)


def assert_same(batch, twin):
    assert batch.time.tolist() == twin.time.tolist()
    assert_close(batch.health, twin.health)
    assert_close(batch.object("box"), twin.object("box"))
    assert_close(batch.object("tool"), twin.object("tool"))
    assert_close(batch.gripper("tool"), twin.gripper("tool"))
    assert_close(batch.cups("tool"), twin.cups("tool"))
    assert_close(batch.grasp("tool", "box"), twin.grasp("tool", "box"))


@pytest.mark.parametrize("place", [np.asarray, OnGpu], ids=["from the host", "from the GPU"])
def test_it_is_driven_and_read_as_on_the_cpu(batch, twin, place):
    for own, put in ((batch, place), (twin, np.asarray)):
        own.set_vacuum("tool", put(np.array([True, True, False])))
        own.step(20)
        own.set_wrench("box", put(np.array([[1, 0, 0], [0, 2, 0], [0, 0, 3]])), put(np.float32([0, 0, 0.25])))
        for step in range(10):
            own.move(
                "tool", put(np.float32([0, 0, 0.082]) + np.float32(1e-4 * step * np.eye(3))), (1, 0, 0, 0.001)
            )
            own.step()
        own.set_vacuum("tool", put(np.int32([0, 1, 2])))
        own.reset(put(np.array([True, False, False])))
        own.step(2)
    assert twin.gripper("tool").holding_cups.max() == 24
    assert_same(batch, twin)


def test_inputs_may_be_strided_or_its_own_results(batch, twin):
    table = np.random.default_rng(0).uniform(0, 1e-4, (6, 5)) + 0.082
    batch.move("tool", OnGpu(table, lambda whole: whole[::2, 1:4]), batch.object("box").orientation)
    twin.move("tool", table[::2, 1:4])
    batch.step(), twin.step()
    assert_close(batch.object("tool"), twin.object("tool"))


def test_a_result_is_kept_while_anything_refers_to_it(batch):
    first = batch.time
    capsule = batch.time.__dlpack__()
    for _ in range(3):
        batch.step()
        assert batch.time[0] > 0
    view = _dlpack.view_of(capsule)
    assert first.tolist() == [0, 0, 0] and batch._worlds._gpu.read(view, 0).tolist() == [0, 0, 0]
    batch.close()
    gc.collect()
    assert first.tolist() == [0, 0, 0]


def test_results_that_are_dropped_give_their_memory_back(batch):
    streams = [None, new_stream()] * 5
    assert len({_dlpack.view_of(batch.step().__dlpack__(stream=own)).address for own in streams}) == 1


def test_a_graph_may_read_a_result_from_before_its_capture(batch):
    home = batch.object("tool")
    batch.move("tool", (0, 0, 0.09))
    assert batch.step().max() == 0
    batch.stream = stream = new_stream()
    with capture(stream) as launch:
        batch.move("tool", home.position)
        batch.step()
    del home
    batch.stream = None
    batch.object("box").position.numpy()  # would take the memory of `home`, if that were given back
    batch.stream = stream
    launch()
    assert batch.object("tool").position[:, 2] == pytest.approx(0.082)


def test_the_capsule_is_laid_out_as_dlpack_says(batch):
    class Tensor(ctypes.Structure):
        _fields_ = (
            ("data", ctypes.c_void_p),
            ("device", ctypes.c_int * 2),
            ("ndim", ctypes.c_int),
            ("code", ctypes.c_uint8),
            ("bits", ctypes.c_uint8),
            ("lanes", ctypes.c_uint16),
            ("shape", ctypes.POINTER(ctypes.c_int64)),
            ("strides", ctypes.POINTER(ctypes.c_int64)),
        )

    cups = batch.cups("tool")
    for array, code, bits, shape in ((cups.sectors, 2, 64, [3, 24, 12]), (cups.holding, 6, 8, [3, 24])):
        capsule = array.__dlpack__(stream=new_stream(), max_version=(1, 0))
        tensor = Tensor.from_address(_dlpack._tensor_of(capsule, b"dltensor"))
        assert (tuple(tensor.device), tensor.code, tensor.bits, tensor.lanes) == ((2, 0), code, bits, 1)
        assert tensor.shape[: tensor.ndim] == shape and tensor.strides[0] == 24 * tensor.strides[1]
    assert array.__dlpack_device__() == (2, 0)


def test_numpy_reads_a_result_and_cannot_write_to_it(batch, twin):
    masses, wanted = batch.object("box").mass, twin.object("box").mass
    assert (masses == wanted).all() and (2 * masses - wanted).tolist() == list(masses)
    assert masses.max() == wanted[2] and np.stack([masses, wanted]).shape == (2, 3)
    assert pickle.loads(pickle.dumps(masses)).tolist() == wanted.tolist()
    with pytest.raises(TypeError):
        masses += 1
    with pytest.raises(TypeError):
        masses[0] = 1
    with pytest.raises(ValueError, match="read-only"):
        masses.fill(0)
    with pytest.raises(ValueError, match="read-only"):
        batch.object("box").position[0][0] = 1


def test_a_graph_captures_a_control_step(batch, twin):
    batch.stream = new_stream()
    target, on = OnGpu(np.array([[0, 0, 0.082], [0, 0, 0.0821], [1e-4, 0, 0.082]])), OnGpu(np.ones(3, bool))
    with capture(batch.stream) as launch:
        batch.move("tool", target)
        batch.set_vacuum("tool", on)
        batch.set_wrench("box", (0, 0, 1))
        states = batch.step(2)
        tool = batch.gripper("tool")
    assert batch.time.tolist() == [0, 0, 0]
    for _ in range(5):
        launch()
    twin.move("tool", batch.object("tool").position)
    twin.set_vacuum("tool", True)
    twin.set_wrench("box", (0, 0, 1))
    assert states.tolist() == twin.step(10).tolist()
    assert_close(tool, twin.gripper("tool"))

    larger = {"box.modes": 4, "box.contents.mass": 3}
    batch.reset([False, True, False], larger)
    launch()
    assert batch.time.tolist() == pytest.approx([0.048, 0.008, 0.048])
    assert len(batch.world(1).frequencies("box")) == 96


def test_what_a_graph_cannot_capture_is_refused_and_the_capture_goes_on(batch):
    batch.stream = new_stream()
    with capture(batch.stream) as launch:
        for refused in (
            lambda: batch.move("tool", np.zeros((3, 3))),
            lambda: batch.time.numpy(),
            lambda: batch.reset(set={"tool.friction": 1}),
            batch.save,
        ):
            with pytest.raises(dunnage.InputError, match="graph cannot capture"):
                refused()
        batch.step()
    launch()
    assert batch.time.tolist() == [0.004] * 3


def test_new_values_reach_only_the_worlds_under_the_mask(batch, twin):
    for own, put in ((batch, OnGpu), (twin, np.asarray)):
        own.step(3)
        own.reset(put(np.array([False, True, True])), {"box.contents.mass": put(np.array([7.0, 8, 9]))})
        own.step(2)
    assert_same(batch, twin)
    before = batch.save()
    with pytest.raises(dunnage.InputError, match=r"world 2: .*mass"):
        batch.reset(set={"box.contents.mass": [1, 1, -1]})
    with pytest.raises(dunnage.InputError, match=r"world 1 .*another motion"):
        batch.reset(set={"box.fixed": [False, True, False]})
    assert batch.save() == before


def test_many_unlike_worlds_are_made_on_threads_and_the_first_fault_is_named(quick_gpu):
    masses = np.linspace(1, 5, 12)
    batch = dunnage.Batch(PICK, 12, {"box.contents.mass": masses}, threads=3, device=quick_gpu)
    assert np.ptp(batch.object("box").mass - masses) < 1e-12
    masses[[7, 9]] = -1
    with pytest.raises(dunnage.InputError, match="world 7: "):
        batch.reset(set={"box.contents.mass": masses})


def test_states_go_between_the_gpu_and_the_cpu_and_a_pickle_goes_on_bit_for_bit(batch, twin):
    batch.set_vacuum("tool", True)
    batch.step(10)
    twin.restore(batch.save())
    copy = pickle.loads(pickle.dumps(batch))
    for own in (batch, twin, copy):
        own.step(5)
    assert copy.device == "cuda" and copy.save() == batch.save()
    assert_same(batch, twin)
    assert batch.world(2).save() == batch.save()[2]
    with pytest.raises(dunnage.InputError, match="damaged|cut short"):
        batch.restore([*twin.save()[:2], twin.save()[2][:100]])
    assert copy.save() == batch.save()


def test_a_bad_number_on_the_gpu_makes_only_its_world_invalid(batch):
    batch.move("tool", OnGpu(np.array([[0, 0, 0.082], [np.nan, 0, 0], [0, 0, 0.082]])))
    batch.set_vacuum("tool", OnGpu(np.array([1, 1, 3])))
    assert batch.step().tolist() == [0, 2, 2]
    health = batch.health
    assert health.flags.tolist() == [0, dunnage.HealthFlag.NONFINITE, dunnage.HealthFlag.NONFINITE]
    assert health.object[1] == batch.names.index("tool") and batch.time.tolist() == [0.004, 0, 0]


def test_bad_input_is_named(batch, twin):
    before = batch.save()
    for refused, words in [
        (lambda: batch.move("box", (0, 0, 1)), "'box' cannot be moved"),
        (
            lambda: batch.move("tool", (0, 0, 1), [[1, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0]]),
            "world 1: the pose",
        ),
        (lambda: batch.move("tool", (0, 0, np.inf)), "not finite"),
        (lambda: batch.move("tool", OnGpu(np.zeros((2, 3)))), r"shape \(2, 3\)"),
        (lambda: batch.move("tool", OnGpu(np.zeros(3, np.float16))), "float16"),
        (lambda: batch.move("tool", OnGpu(np.zeros(3), ordinal=1)), "on GPU 1"),
        (lambda: batch.set_vacuum("tool", OnGpu(np.zeros(3))), "give booleans"),
        (lambda: batch.set_vacuum("box", True), "give a gripper"),
        (lambda: batch.set_wrench("table", (0, 0, 1)), "'table' takes no wrench"),
        (lambda: batch.gripper("box"), "not a gripper"),
        (lambda: batch.cups("box"), "not a gripper"),
        (lambda: batch.grasp("tool", "tool"), "a body or carton"),
        (lambda: batch.film("box"), "not a film"),
        (lambda: batch.step(-1), "steps"),
        (lambda: setattr(batch, "stream", "main"), "stream"),
        (lambda: setattr(twin, "stream", 0), "no stream"),
        (lambda: dunnage.Batch(PICK, 1, device="gpu"), 'give "cpu", "cuda"'),
    ]:
        with pytest.raises(dunnage.InputError, match=words):
            refused()
    assert batch.save() == before
    batch.reset([True, False, False], {"tool.cups": (2, 2)})
    with pytest.raises(dunnage.InputError, match="more cups in some worlds"):
        batch.cups("tool")


def test_what_stays_on_the_cpu_is_refused_by_name(gpu):
    with pytest.raises(dunnage.InputError, match='the film "sheet"'):
        dunnage.Batch(DRAPE, 2, device=gpu)
    with pytest.raises(dunnage.InputError, match='world 1 has the vbd carton "box"'):
        dunnage.Batch(PICK, 2, {"box.solver": ["modal", "vbd"]}, device=gpu)


def refusal(device="cuda", **settings):
    program = f"""
        import dunnage
        try:
            dunnage.Batch({str(PICK)!r}, 2, device={device!r})
        except dunnage.Error as error:
            print(type(error).__name__, error)
        """
    return on_stand_in(textwrap.dedent(program), STAND_IN_LANES="4", **settings)


@needs_support
@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("wrong", "DeviceError the stand-in and the CPU disagree on a pick"),
        ("no-device", "DeviceError the GPU's driver failed in cuInit: no CUDA-capable device"),
        ("old-device", "DeviceError the stand-in has compute capability 6"),
        ("full", "OutOfMemoryError the GPU is out of memory"),
    ],
)
def test_a_gpu_that_cannot_be_used_is_an_error_that_names_the_cause(fault, words):
    assert refusal(STAND_IN_FAULT=fault).startswith(words)


@needs_support
def test_a_missing_gpu_or_driver_is_named():
    assert refusal("cuda:1").startswith("DeviceError there is no GPU 1; the driver sees 1")
    if not has_real_gpu():
        assert "DeviceError" in refusal(LD_LIBRARY_PATH="") and "driver" in refusal(LD_LIBRARY_PATH="")


def test_the_vector_environment_runs_as_on_the_cpu_through_autoresets(quick_gpu):
    ours, theirs = (
        gymnasium.make_vec("dunnage/PickAndPlace-v0", 2, max_episode_steps=75, device=device)
        for device in (quick_gpu, "cpu")
    )
    results, endings = (ours.reset(seed=1), theirs.reset(seed=1)), np.zeros(2, int)
    for step in range(80):
        (*got, got_info), (*wanted, wanted_info) = results
        assert list(got_info) == list(wanted_info)
        for a, b in zip([*got, *got_info.values()], [*wanted, *wanted_info.values()], strict=True):
            assert isinstance(a, dunnage.DeviceArray) and a.dtype == b.dtype
            np.testing.assert_allclose(a.numpy(), b, 1e-4, 1e-4)
        if step == 40:
            ours = pickle.loads(pickle.dumps(ours))
        actions = scripted_policy(wanted[0])
        results = ours.step(OnGpu(actions) if step % 2 else actions), theirs.step(actions)
        endings += [results[1][2].sum(), results[1][3].sum()]
    assert endings.min() >= 1

    actions[1, 2] = np.nan
    observations, rewards, terminated, _, info = ours.step(OnGpu(actions))
    assert terminated.tolist() == info["crashed"].tolist() == [False, True]
    assert np.isfinite(observations).all() and rewards[1] < -9


def test_gymnasiums_wrappers_work_on_the_host(quick_gpu):
    envs = OnHost(gymnasium.make_vec("dunnage/PickAndPlace-v0", 2, device=quick_gpu))
    envs = gymnasium.wrappers.vector.DictInfoToList(gymnasium.wrappers.vector.ClipReward(envs, 0, 0.001))
    observations, _ = envs.reset(seed=0)
    _, rewards, _, _, infos = envs.step(scripted_policy(observations))
    assert rewards.tolist() == [0.001, 0.001] and not infos[1]["crashed"]
