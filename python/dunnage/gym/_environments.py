"""Pick-and-place behind Gymnasium's two interfaces."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .._values import Booleans, Floats, as_array, whole_number
from .._world import World
from ._task import ACTION_SIZE, BOUNDS, ENDINGS, Observations, Task

EPISODE_STEPS = 250


def _spaces() -> tuple[Space[Any], Space[Any]]:
    return Box(-BOUNDS, BOUNDS), Box(-1, 1, (ACTION_SIZE,), np.float32)


def _refuse_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise InputError(f"render_mode is {render_mode!r}; give None, and use dunnage.mujoco.draw on world()")


class PickAndPlaceEnv(gymnasium.Env[Observations, NDArray[np.float32]]):
    """`ranges` gives (low, high) for values of the scene that each episode draws, by path.

    An action lasts 40 ms, and is five numbers from -1 to 1. The first four are the tool's velocity along x, y
    and z, as fractions of 2 m/s, and its yaw rate, as a fraction of 6 rad/s. It reaches them evenly over the
    action. The vacuum is on while the fifth is positive. The tool stays within 1 m along x and y, from 0.02
    to 0.8 m up, and within half a turn.

    An observation is 34 numbers in SI units, and `FIELDS` has the slice of each name:

    - `tool_position` (3) and `tool_yaw`, of the centre of the lips, and `tool_velocity` (4)
    - `tool_force` and `tool_torque` (3 each), of the cups on the tool, in its frame
    - `holding`, the fraction of the cups that hold, and `vacuum`, which is 1 if the pump is on
    - `carton_position` (3) and `carton_orientation` (w, x, y, z)
    - `carton_velocity` and `carton_angular_velocity` (3 each), in the world's axes
    - `carton_size` (3), and the `goal` on the table (2)

    The reward is the metres gained from the tool to the carton's top, and from the carton to the goal. An
    episode is truncated after 250 actions, and terminates when one of these keys of `info` is true:

    - `is_success`, worth 10: the carton has been let go, and rests upright within 3 cm of the goal.
    - `dropped`, worth -10: it has been held, and is loose over 2 cm above its resting height.
    - `crashed`, worth -10: the world is INVALID, as when the tool is driven into the carton.

    Each episode draws a carton from 0.18 x 0.22 x 0.08 to 0.26 x 0.32 x 0.2 m, with a yaw within 45 degrees.
    It and the goal lie on opposite sides of the wall, 0.27 to 0.45 m from it and within 0.15 m along it.
    `box.contents.mass` is uniform from 1 to 5 kg and `tool.friction` from 0.5 to 0.8, unless `ranges`
    replaces them. The policy does not see these values, and `reset` gives them in `info`.
    """

    def __init__(self, ranges: Mapping[str, ArrayLike] | None = None, render_mode: str | None = None) -> None:
        _refuse_rendering(render_mode)
        self.observation_space, self.action_space = _spaces()
        self._task = Task(1, ranges, threads=1, device="cpu")
        self._has_started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        outcome = self._task.reset(np.ones(1, bool), [self.np_random])[0]
        self._has_started = True
        return outcome["observation"], {path: values[0].copy() for path, values in self._task.drawn.items()}

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._has_started:
            raise ResetNeeded("no episode has started; call reset() first")
        outcome = self._task.act(self._task.checked_actions(action))[0]
        info = {name: bool(outcome[name]) for name in ENDINGS}
        return outcome["observation"], float(outcome["reward"]), bool(outcome["terminated"]), False, info

    def world(self) -> World:
        """Return a copy of the world as it is now."""
        return self._task.batch.world(0)

    def close(self) -> None:
        self._task.batch.close()


class PickAndPlaceVectorEnv(VectorEnv[Observations, NDArray[np.float32], NDArray[Any]]):
    """The same in one C batch. The step after an episode's last resets that world, and ignores its action.

    With device="cuda", actions may be on the GPU, and what it returns is there, as DeviceArrays.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        ranges: Mapping[str, ArrayLike] | None = None,
        threads: int = 0,
        max_episode_steps: int = EPISODE_STEPS,
        render_mode: str | None = None,
        device: str = "cpu",
    ) -> None:
        _refuse_rendering(render_mode)
        self.max_episode_steps = whole_number(max_episode_steps, "max_episode_steps", 1, 2**62)
        self._task = Task(num_envs, ranges, threads, device)
        self.num_envs = len(self._task.batch)
        self.single_observation_space, self.single_action_space = _spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._generators = [np.random.default_rng() for _ in range(self.num_envs)]
        self._steps, self._has_ended = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)
        self._has_started = False

    def _info(self, arrays: Mapping[str, Any], mask: Booleans) -> dict[str, Any]:
        """Beside each key, `_key` says which worlds it is for."""
        info = {}
        for key, values in arrays.items() if mask.any() else ():
            info[key], info[f"_{key}"] = values, self._task.from_host(mask)
        return info

    def _restart(self, mask: Booleans, outcomes: Any = None) -> tuple[Any, dict[str, Any]]:
        outcomes = self._task.reset(mask, self._generators, outcomes)
        self._steps[mask], self._has_ended[mask] = 0, False
        drawn = {
            path: self._task.from_host(np.where(mask, values.T, 0).T)
            for path, values in self._task.drawn.items()
        }
        return outcomes, self._info(drawn, mask)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """World i takes `seed` + i, or its own from a list. options["reset_mask"] chooses the worlds."""
        count = self.num_envs
        given = (options or {}).get("reset_mask", np.ones(count, bool))
        mask = as_array(self._task.to_host(given, "reset_mask"), "reset_mask", "b")
        if mask.shape != (count,):
            raise InputError(
                f"reset_mask has the shape {mask.shape}; give a boolean for each of {count} worlds"
            )
        if not self._has_started and not mask.all():
            raise ResetNeeded("no episode has started; call reset() with no mask first")
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = range(seed, seed + count)
        if seed is not None:
            if not isinstance(seed, Sequence) or len(seed) != count:
                raise InputError(f"seed is {seed!r:.80}; give a whole number, or a list of {count}")
            for world in np.flatnonzero(mask).tolist():
                if seed[world] is not None:
                    self._generators[world] = seeding.np_random(seed[world])[0]
        outcomes, info = self._restart(mask)
        self._has_started = True
        return self._task.field(outcomes, "observation"), info

    def step(self, actions: ArrayLike) -> tuple[Observations, Floats, Booleans, Booleans, dict[str, Any]]:
        if not self._has_started:
            raise ResetNeeded("no episode has started; call reset() first")
        task = self._task
        checked = task.checked_actions(actions, self.num_envs)
        goes_on = ~(self._has_ended | task.has_ended())
        self._steps += 1
        self._has_ended = (self._steps >= self.max_episode_steps) & goes_on
        truncated, info = task.from_host(self._has_ended), self._info(dict.fromkeys(ENDINGS), goes_on)
        # A GPU steps while the CPU makes the worlds of the new episodes.
        outcomes = task.act(checked)
        if not goes_on.all():
            info |= self._restart(~goes_on, outcomes)[1]
        info |= {name: task.field(outcomes, name) for name in ENDINGS if name in info}
        observations, rewards, terminated = (
            task.field(outcomes, name) for name in ("observation", "reward", "terminated")
        )
        return observations, rewards, terminated, truncated, info

    def world(self, index: int) -> World:
        """Return a copy of one world as it is now."""
        return self._task.batch.world(index)

    def close_extras(self, **kwargs: Any) -> None:
        self._task.batch.close()


class OnHost(VectorWrapper):
    """Copies what an environment on a GPU returns into NumPy arrays, which Gymnasium's own wrappers need."""

    def reset(self, **options: Any) -> Any:
        return _on_host(*self.env.reset(**options))

    def step(self, actions: Any) -> Any:
        return _on_host(*self.env.step(actions))


def _on_host(*results: Any) -> tuple[Any, ...]:
    *arrays, info = results
    return *map(np.asarray, arrays), {key: np.asarray(values) for key, values in info.items()}
