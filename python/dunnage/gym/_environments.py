"""Pick-and-place behind Gymnasium's two interfaces."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.spaces import Box, Space
from gymnasium.utils import seeding
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from .._errors import InputError
from .._values import Booleans, Floats, as_array, finite_floats, whole_number
from .._world import World
from ._task import ACTION_SIZE, BOUNDS, Observations, Task

EPISODE_STEPS = 250


def _spaces() -> tuple[Space[Any], Space[Any]]:
    return Box(-BOUNDS, BOUNDS), Box(-1, 1, (ACTION_SIZE,), np.float32)


def _checked_actions(actions: ArrayLike, *shape: int) -> Floats:
    checked = finite_floats(actions, "the action")
    if checked.shape != (*shape, ACTION_SIZE):
        raise InputError(f"the action has the shape {checked.shape}; give {(*shape, ACTION_SIZE)}")
    return checked.reshape(-1, ACTION_SIZE)


def _refuse_rendering(render_mode: str | None) -> None:
    if render_mode is not None:
        raise InputError(f"render_mode is {render_mode!r}; give None, and use dunnage.mujoco.draw on world()")


class PickAndPlaceEnv(gymnasium.Env[Observations, NDArray[np.float32]]):
    """`ranges` gives (low, high) for values of the scene that each episode draws, by path."""

    def __init__(self, ranges: Mapping[str, ArrayLike] | None = None, render_mode: str | None = None) -> None:
        _refuse_rendering(render_mode)
        self.observation_space, self.action_space = _spaces()
        self._task = Task(1, ranges, threads=1)
        self._has_started = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self._task.reset(np.ones(1, bool), [self.np_random])
        self._has_started = True
        return self._task.observe()[0], {path: values[0].copy() for path, values in self._task.drawn.items()}

    def step(self, action: ArrayLike) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if not self._has_started:
            raise ResetNeeded("no episode has started; call reset() first")
        self._task.act(_checked_actions(action))
        rewards, endings = self._task.judge()
        info = {name: bool(ended[0]) for name, ended in endings.items()}
        return self._task.observe()[0], float(rewards[0]), any(info.values()), False, info

    def world(self) -> World:
        """Return a copy of the world as it is now."""
        return self._task.batch.world(0)

    def close(self) -> None:
        self._task.batch.close()


class PickAndPlaceVectorEnv(VectorEnv[Observations, NDArray[np.float32], NDArray[Any]]):
    """The same in one C batch. The step after an episode's last resets that world, and ignores its action."""

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": []}  # type: ignore[misc]

    def __init__(
        self,
        num_envs: int = 1,
        ranges: Mapping[str, ArrayLike] | None = None,
        threads: int = 0,
        max_episode_steps: int = EPISODE_STEPS,
        render_mode: str | None = None,
    ) -> None:
        _refuse_rendering(render_mode)
        self.max_episode_steps = whole_number(max_episode_steps, "max_episode_steps", 1, 2**62)
        self._task = Task(num_envs, ranges, threads)
        self.num_envs = len(self._task.batch)
        self.single_observation_space, self.single_action_space = _spaces()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._generators = [np.random.default_rng() for _ in range(self.num_envs)]
        self._steps, self._has_ended = np.zeros(self.num_envs, int), np.zeros(self.num_envs, bool)
        self._has_started = False

    def _restart(self, mask: Booleans) -> dict[str, Any]:
        self._task.reset(mask, self._generators)
        self._steps[mask], self._has_ended[mask] = 0, False
        return _vector_info(self._task.drawn, mask)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """World i takes `seed` + i, or its own from a list. options["reset_mask"] chooses the worlds."""
        count = self.num_envs
        mask = as_array((options or {}).get("reset_mask", np.ones(count, bool)), "reset_mask", "b")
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
        info = self._restart(mask)
        self._has_started = True
        return self._task.observe(), info

    def step(self, actions: ArrayLike) -> tuple[Observations, Floats, Booleans, Booleans, dict[str, Any]]:
        if not self._has_started:
            raise ResetNeeded("no episode has started; call reset() first")
        self._task.act(_checked_actions(actions, self.num_envs))
        rewards, endings = self._task.judge()
        self._steps += 1
        goes_on = ~self._has_ended
        info = _vector_info(endings, goes_on)
        terminated = np.asarray(np.any(list(endings.values()), axis=0)) & goes_on
        truncated = (self._steps >= self.max_episode_steps) & goes_on
        if not goes_on.all():
            info |= self._restart(~goes_on)
        self._has_ended = terminated | truncated
        return self._task.observe(), np.where(goes_on, rewards, 0), terminated, truncated, info

    def world(self, index: int) -> World:
        """Return a copy of one world as it is now."""
        return self._task.batch.world(index)

    def close_extras(self, **kwargs: Any) -> None:
        self._task.batch.close()


def _vector_info(arrays: Mapping[str, NDArray[Any]], mask: Booleans) -> dict[str, Any]:
    """Beside each key, `_key` says which worlds it is for."""
    info = {}
    for key, values in arrays.items() if mask.any() else ():
        info[key], info[f"_{key}"] = values.copy(), mask.copy()
        info[key][~mask] = 0
    return info
