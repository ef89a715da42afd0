"""The GPU's path against the CPU's, which the other tests hold to closed forms."""

import dunnage
import numpy as np
import pytest
from command import ROOT
from gpus import assert_close
from scenes import PICK, PRESSURE, TABLE

PICKS = 200
ON = [{"time": 0, "on": True}]


def seeded_picks():
    """Return short picks: the cups start on the carton, seal, lift it and shake it. A third let go."""
    random = np.random.default_rng(23)
    values = []
    for index in range(PICKS):
        size = random.uniform((0.16, 0.2, 0.06), (0.4, 0.45, 0.25))
        start = np.array([*random.uniform(-0.03, 0.03, 2), size[2] - 0.003])
        lifted = start + random.uniform((-0.03, -0.03, 0.03), (0.03, 0.03, 0.08))
        release = [{"time": 0.5, "blow_off": bool(index % 2)}] if index % 3 == 0 else []
        values.append(
            {
                "box.size": size,
                "box.position": (0, 0, size[2] / 2),
                "box.board": str(random.choice(["B", "C", "BC"])),
                "box.contents.mass": 0.3 * 40 ** random.uniform(),
                "tool.cups": [(2, 2), (2, 3), (3, 3), (3, 4), (4, 6)][index % 5],
                "tool.friction": random.uniform(0.3, 0.9),
                "tool.air.ejectors": random.uniform(10, 30),
                "tool.position": start,
                "tool.vacuum": ON + release,
                "tool.drive": [
                    {"time": 0.15, "position": start},
                    {"time": 0.4, "position": lifted, "rotation": random.uniform(-8, 8, 3)},
                ],
                "tool.chirp": {
                    "start": 0.35,
                    "duration": 0.35,
                    "axis": str(random.choice(["x", "y", "z"])),
                    "frequency": (8, 14),
                    "acceleration": (5, random.uniform(10, 60)),
                },
            }
        )
    return {path: [own[path] for own in values] for path in values[0]}


def test_seeded_picks_shakes_and_drops_end_as_on_the_cpu(quick_gpu):
    values = seeded_picks()
    ours, theirs = (dunnage.Batch(PICK, PICKS, values, device=device) for device in (quick_gpu, "cpu"))
    weights = 9.81 * theirs.object("box").mass
    for _ in range(45):
        assert ours.step(4).tolist() == theirs.step(4).tolist()
        for read in (lambda b: b.gripper("tool").force, lambda b: b.object("box").contact_force):
            wanted = read(theirs)
            error = np.linalg.norm(read(ours) - wanted, axis=1)
            assert (error <= 0.01 * np.linalg.norm(wanted, axis=1) + 1e-6 * weights).all()
    grasps = theirs.grasp("tool", "box")
    assert_close(ours.grasp("tool", "box"), grasps)
    assert ours.health.flags_seen.tolist() == theirs.health.flags_seen.tolist()
    outcomes = grasps.held, np.isfinite(grasps.lost_at), np.isfinite(grasps.released_at)
    assert min(map(np.sum, outcomes)) >= PICKS / 8


def carton(name, position, **others):
    return {"name": name, "position": position, "contents": {"mass": 2}, **others}


def body(name, shape, position, **others):
    return {"name": name, "shape": shape, "position": position, "motion": "dynamic", **others}


def tool(name, position, **others):
    lift = {"time": 0.2, "position": np.add(position, (0.01, 0, 0.02)), "rotation": [4, -3, 10]}
    return {"name": name, "position": position, "vacuum": ON, "drive": [lift], **others}


WEDGE = [
    [-0.05, -0.05, 0],
    [0.05, -0.05, 0],
    [0.05, 0.05, 0],
    [-0.05, 0.05, 0],
    [0, -0.03, 0.06],
    [0, 0.03, 0.06],
]
SWEEP = {
    "duration": 0.2,
    "axis": "roll",
    "frequency": [10, 30],
    "acceleration": [50, 90],
    "sweep": "logarithmic",
}
SCENES = {
    "more unknowns than lanes": {
        "bodies": [TABLE],
        "cartons": [
            carton(f"box{i}", [0.03 * i, 0.02 * i, 0.0425 + 0.0851 * i], rotation=[0, 0, 11 * i])
            for i in range(3)
        ],
    },
    "more contacts and modes than lanes": {
        "bodies": [TABLE],
        "cartons": [carton("box", [0, 0, 0.043], modes=6, velocity=[0.5, 0.1, 0])],
    },
    "more cups than lanes, and over the edge": {
        "bodies": [TABLE],
        "cartons": [carton("box", [0, 0, 0.0425])],
        "grippers": [tool("tool", [0.01, 0.004, 0.082], cups=[7, 7], pitch=[0.04, 0.04])],
    },
    "one gripper on two cartons, and another on a drum": {
        "bodies": [
            TABLE,
            body(
                "drum",
                {"cylinder": {"diameter": 0.3, "length": 0.2}},
                [1, 0, 0.15],
                rotation=[90, 0, 0],
                mass=1,
            ),
        ],
        "cartons": [carton("left", [-0.112, 0, 0.0425]), carton("right", [0.112, 0, 0.0425], solver="rigid")],
        "grippers": [tool("tool", [0, 0, 0.082], chirp=SWEEP), tool("other", [1, 0, 0.296], cups=[1, 3])],
    },
    "bodies of each shape that slide and roll on a carton": {
        "bodies": [
            TABLE,
            body("ball", {"sphere": {"diameter": 0.05}}, [0.05, 0.1, 0.111], velocity=[-0.3, 0, 0]),
            body("rod", {"capsule": {"diameter": 0.03}}, [0, 0.03, 0.102], rotation=[0, 88, 10]),
            body(
                "wedge",
                {"hulls": [WEDGE]},
                [0, -0.08, 0.086],
                velocity=[0.3, 0, 0],
                angular_velocity=[0, 0, 3],
            ),
            body(
                "pusher",
                "box",
                [0.162, 0, 0.06],
                motion="kinematic",
                drive=[{"time": 0.2, "position": [0.13, 0, 0.06]}],
            ),
        ],
        "cartons": [carton("box", [0, 0, 0.0425])],
    },
    "a spinning carton under loads": {
        "cartons": [carton("box", [0, 0, 1], angular_velocity=[3, 9, 1])],
        "loads": [
            {"on": "box", "face": "+x", "force": [-9, 2, 1], "point": [0, 0.05, 0.01], "torque": [0.1, 0, 0]}
        ],
    },
    "a fixed carton under pressure": PRESSURE,
    "too many contacts": {"max_contacts": 5, "bodies": [TABLE], "cartons": [carton("box", [0, 0, 0.045])]},
    "nothing that moves": {"bodies": [TABLE]},
}


@pytest.mark.parametrize("name", SCENES)
def test_a_whole_warp_steps_a_scene_as_the_cpu_does(gpu, name):
    ours, theirs = (dunnage.Batch(SCENES[name], 1, device=device) for device in (gpu, "cpu"))
    assert ours.step(30).tolist() == theirs.step(30).tolist()
    assert (theirs.health.state == dunnage.HealthState.INVALID) == (name == "too many contacts")
    assert_close(ours.health, theirs.health)
    for own in theirs.names:
        assert_close(ours.object(own), theirs.object(own))
        if theirs.object(own).kind == dunnage.ObjectKind.GRIPPER:
            assert theirs.gripper(own).holding_cups > 0
            assert_close(ours.gripper(own), theirs.gripper(own))
            assert_close(ours.cups(own), theirs.cups(own))


def test_a_recorded_trajectory_is_followed(quick_gpu):
    scene = PICK.with_name("carton_move.json")
    ours, theirs = (dunnage.Batch(scene, 1, device=device) for device in (quick_gpu, "cpu"))
    theirs.step(300)
    ours.restore(theirs.save())
    start = theirs.object("tool").position
    ours.step(50), theirs.step(50)
    assert np.linalg.norm(theirs.object("tool").position - start) > 0.01
    assert_close(ours.object("box"), theirs.object("box"))


def test_an_invalid_world_freezes_and_the_others_do_not_change(gpu):
    scene = SCENES["more cups than lanes, and over the edge"]
    spoilt, whole = (dunnage.Batch(scene, 3, {"box.contents.mass": [1, 2, 3]}, device=gpu) for _ in range(2))
    spoilt.step(5), whole.step(5)
    before = spoilt.object("box").position.numpy()
    spoilt.set_wrench("box", [[0, 0, 0], [1e300, 0, 0], [0, 0, 0]])
    assert spoilt.step(10).tolist() == [0, dunnage.HealthState.INVALID, 0]
    whole.step(10)
    assert spoilt.object("box").position[1].tolist() == before[1].tolist()
    assert spoilt.time.tolist() == pytest.approx([0.06, 0.02, 0.06])
    assert spoilt.save()[::2] == whole.save()[::2]
    spoilt.reset([False, True, False])
    assert spoilt.step().tolist() == [0, 0, 0]


def test_a_scene_that_magnifies_rounding_is_not_taken_for_a_fault(gpu):
    """The CPU's own contact forces change by 9% in two steps here, for a nudge of 1e-12 N."""
    scene = ROOT / "tests/data/scenes/knife_edge.json"
    assert dunnage.Batch(scene, 1, device=gpu).step().tolist() == [0]
