"""The pick-and-place environments, through Gymnasium's own interfaces."""

import pickle

import dunnage
import gymnasium
import numpy as np
import pytest
from dunnage.gym import FIELDS, PickAndPlaceEnv, PickAndPlaceVectorEnv, scripted_policy
from gymnasium.utils.env_checker import check_env, data_equivalence

pytestmark = pytest.mark.filterwarnings("error")

NAME = "dunnage/PickAndPlace-v0"


def episode(policy, seed):
    env = gymnasium.make(NAME)
    observation, _ = env.reset(seed=seed)
    total = 0
    while True:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        total += reward
        if terminated or truncated:
            return env.unwrapped.world(), observation, total, info


def test_it_passes_gymnasiums_checker():
    check_env(gymnasium.make(NAME).unwrapped)


@pytest.mark.parametrize("seed", [1, 2])
def test_the_scripted_policy_places_the_carton(seed):
    world, observation, total, info = episode(scripted_policy, seed)
    assert info == {"is_success": True, "dropped": False, "crashed": False}
    resting = [*observation[FIELDS["goal"]], observation[FIELDS["carton_size"]][2] / 2]
    assert world.object("box").position == pytest.approx(resting, abs=0.03)
    assert np.isnan(world.grasp("tool", "box").lost_at)
    assert world.health.worst == dunnage.HealthState.OK
    assert total > 10


def test_a_violent_policy_drops_it():
    def shake(observation):
        if observation[FIELDS["carton_position"]][2] < observation[FIELDS["carton_size"]][2] / 2 + 0.1:
            return scripted_policy(observation)
        return np.array([0, -1 if observation[FIELDS["tool_velocity"]][1] > 0 else 1, 0, 0, 1], np.float32)

    world, observation, total, info = episode(shake, 0)
    assert info["dropped"] and observation[FIELDS["vacuum"]] == 1
    assert world.grasp("tool", "box").lost_at > 0
    assert total < -9


def test_driving_through_the_carton_is_a_crash():
    def press(observation):
        return np.array([*scripted_policy(observation)[:2], -0.1, 0, -1], np.float32)

    _, _, total, info = episode(press, 0)
    assert info["crashed"] and total < -9


@pytest.mark.parametrize("limit", [7, 250], ids=["truncated", "terminated"])
def test_the_batch_agrees_with_single_environments_through_autoresets(limit):
    ours = gymnasium.make_vec(NAME, 2, max_episode_steps=limit, threads=2 if limit < 10 else 1)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(NAME, max_episode_steps=limit)] * 2)
    assert isinstance(ours, PickAndPlaceVectorEnv)
    assert ours.metadata["autoreset_mode"] == theirs.metadata["autoreset_mode"]
    result, endings = ours.reset(seed=5), 0
    assert data_equivalence(result, theirs.reset(seed=5), exact=True)
    for _ in range(min(3 * limit, 95)):
        actions = scripted_policy(result[0])
        result = ours.step(actions)
        assert data_equivalence(result, theirs.step(actions), exact=True)
        assert result[0] in ours.observation_space
        endings += result[2] | result[3]
    assert endings.min() >= 1


def test_each_world_draws_its_own_values_and_resets_alone():
    envs = PickAndPlaceVectorEnv(4, ranges={"box.contents.mass": (6, 9), "tool.air.ejectors": (4, 5)})
    first, info = envs.reset(seed=[3, 3, 4, 5])
    assert (first[0] == first[1]).all() and len(np.unique(first[:, FIELDS["goal"]], axis=0)) == 3
    masses = [envs.world(i).object("box").mass for i in range(4)]
    assert masses == pytest.approx(info["box.contents.mass"] + 0.15, abs=0.1) and min(masses) > 6
    moved = envs.step(np.full((4, 5), 0.1))[0]
    mask = np.array([False, True, False, False])
    again, info = envs.reset(seed=[None, 4, None, None], options={"reset_mask": mask})
    assert (again[~mask] == moved[~mask]).all() and (again[1] == first[2]).all()
    assert info["_tool.air.ejectors"].tolist() == mask.tolist()


def test_an_environment_pickles_in_the_middle_of_an_episode():
    env = PickAndPlaceEnv()
    action = scripted_policy(env.reset(seed=1)[0])
    env.step(action)
    twin = pickle.loads(pickle.dumps(env))
    assert data_equivalence((env.step(action), env.reset()), (twin.step(action), twin.reset()), exact=True)


def test_bad_input_is_named():
    env = PickAndPlaceEnv()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(5))
    env.reset()
    for action, words in [(np.zeros(4), "shape"), (np.full(5, np.nan), "not finite")]:
        with pytest.raises(dunnage.InputError, match=words):
            env.step(action)
    bad_ranges = [
        ({"box.contents.mass": (3, 1)}, "low, high"),
        ({"box.contents.mass": (-1, 1)}, "mass"),
        ({"box.contents.mas": (1, 2)}, "mas"),
        ({"box.size": (0.1, 0.2)}, "sets box.size itself"),
    ]
    for ranges, words in bad_ranges:
        with pytest.raises(dunnage.InputError, match=words):
            PickAndPlaceEnv(ranges)
    with pytest.raises(dunnage.InputError, match="a list of 2"):
        PickAndPlaceVectorEnv(2).reset(seed=[1])
