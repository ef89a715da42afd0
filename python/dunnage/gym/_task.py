"""The task, for a batch: lift a carton over a wall, and set it down on a goal. Its rules are in C."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _structs as c
from .._batch import Batch
from .._errors import InputError
from .._states import record_type
from .._values import Booleans, Floats, as_mapping, finite_floats
from .._world import World

Observations = NDArray[np.float32]

TOP_SPEEDS = np.array([2, 2, 2, 6])  # m/s along x, y and z, and rad/s of yaw
HOME = (-0.35, 0, 0.4)
WALL_HEIGHT = 0.1  # m
SCENE = {
    "step": 0.004,
    "bodies": [
        {"name": "table", "shape": "plane"},
        {
            "name": "wall",
            "shape": {"box": {"size": [0.02, 3, WALL_HEIGHT]}},
            "position": [0, 0, WALL_HEIGHT / 2],
        },
    ],
    "cartons": [{"name": "box", "board": "C", "position": [HOME[0], 0, 0.0425]}],
    "grippers": [{"name": "tool", "cups": [3, 4], "pitch": [0.048, 0.045], "position": HOME}],
}

# The least and the most of what each episode draws, in metres and degrees.
SIZES = (0.18, 0.22, 0.08), (0.26, 0.32, 0.2)
STARTS = (-0.45, -0.15, -45), (-0.27, 0.15, 45)
GOALS = (0.27, -0.15), (0.45, 0.15)
RANGES = {"box.contents.mass": (1, 5), "tool.friction": (0.5, 0.8)}
DRAWN_PATHS = ("step", "box.size", "box.position", "box.rotation", "tool.position", "tool.rotation")

NEAR_GOAL, ON_TABLE = 0.03, 0.002  # m
ENDINGS = ("is_success", "dropped", "crashed")
REMEMBERED = ("pose", "velocity", "goal", "distance", "has_ended")  # of an episode, between actions

# The name, the count of numbers, and the bound to which they are clipped.
LAYOUT = (
    ("tool_position", 3, 1),
    ("tool_yaw", 1, 4),
    ("tool_velocity", 4, 10),
    ("tool_force", 3, 5000),
    ("tool_torque", 3, 500),
    ("holding", 1, 1),
    ("vacuum", 1, 1),
    ("carton_position", 3, 10),
    ("carton_orientation", 4, 1),
    ("carton_velocity", 3, 50),
    ("carton_angular_velocity", 3, 200),
    ("carton_size", 3, 1),
    ("goal", 2, 1),
)
_ENDS = accumulate(count for _, count, _ in LAYOUT)
FIELDS = {name: slice(end - count, end) for (name, count, _), end in zip(LAYOUT, _ENDS, strict=True)}
BOUNDS = np.array([bound for _, count, bound in LAYOUT for _ in range(count)], np.float32)
ACTION_SIZE = 5


def _checked_ranges(ranges: Mapping[str, ArrayLike] | None) -> dict[str, Floats]:
    checked = {}
    for path, ends in {**RANGES, **as_mapping(ranges, "ranges")}.items():
        checked[path] = values = finite_floats(ends, f"the range of {path}")
        if values.shape[:1] != (2,) or values.ndim > 2 or (values[0] > values[1]).any():
            raise InputError(f"the range of {path} is {ends!r:.80}; give (low, high)")
        if str(path).startswith(DRAWN_PATHS):
            raise InputError(f"the task sets {path} itself; leave it out of ranges")
    for end in (0, 1):  # refused now, and not in some later episode
        World(SCENE, {path: values[end] for path, values in checked.items()}).close()
    return checked


class Task:
    """Episodes and outcomes are arrays of the C structs, one a world, that lie where the worlds do."""

    def __init__(self, count: int, ranges: Mapping[str, ArrayLike] | None, threads: int, device: str) -> None:
        self.ranges = _checked_ranges(ranges)
        self.batch = Batch(SCENE, count, threads=threads, device=device)
        self.drawn = {path: np.zeros((count, *ends.shape[1:])) for path, ends in self.ranges.items()}
        self._episodes = self.from_host(np.zeros(count, record_type(c.dn_episode)))

    def __getstate__(self) -> dict[str, Any]:
        episodes = np.asarray(self._episodes)
        remembered = {name: episodes[name] for name in REMEMBERED}
        return {"ranges": self.ranges, "batch": self.batch, "drawn": self.drawn, **remembered}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        self.ranges, self.batch, self.drawn = saved["ranges"], saved["batch"], saved["drawn"]
        episodes = np.zeros(len(self.batch), record_type(c.dn_episode))
        for name in REMEMBERED:
            episodes[name] = saved.get(name, 0)
        self._episodes = self.from_host(episodes)

    def from_host(self, array: NDArray[Any]) -> Any:
        return self.batch._open().from_host(array)

    def to_host(self, value: Any, what: str) -> Any:
        return self.batch._open().to_host(value, what)

    def field(self, outcomes: Any, name: str) -> Any:
        return self.batch._open().field(outcomes, name)

    def has_ended(self) -> Booleans:
        return np.asarray(self._episodes)["has_ended"]

    def checked_actions(self, actions: ArrayLike, *shape: int) -> Any:
        checked = self.batch._open().view(actions, "the action") or finite_floats(actions, "the action")
        if checked.shape != (*shape, ACTION_SIZE):
            raise InputError(f"the action has the shape {checked.shape}; give {(*shape, ACTION_SIZE)}")
        return checked

    def reset(self, mask: Booleans, generators: Sequence[np.random.Generator], outcomes: Any = None) -> Any:
        """Return the outcomes, with those of the new episodes cleared, and every world's observation."""
        size, position, rotation = np.zeros((3, len(mask), 3))
        goal = np.zeros((len(mask), 2))
        for world in np.flatnonzero(mask).tolist():
            uniform = generators[world].uniform
            size[world], goal[world] = uniform(*SIZES), uniform(*GOALS)
            x, y, rotation[world, 2] = np.asarray(uniform(*STARTS))
            position[world] = x, y, size[world, 2] / 2
            for path, ends in self.ranges.items():
                self.drawn[path][world] = uniform(ends[0], ends[1])
        with self.batch._lock:
            self.batch.reset(
                mask, {"box.size": size, "box.position": position, "box.rotation": rotation} | self.drawn
            )
            worlds = self.batch._open()
            outcomes = worlds.new_array(record_type(c.dn_outcome)) if outcomes is None else outcomes
            worlds.start_episodes(mask, goal, self._episodes, outcomes)
        return outcomes

    def act(self, actions: Any) -> Any:
        """Take checked actions, and return the outcomes."""
        with self.batch._lock:
            worlds = self.batch._open()
            outcomes = worlds.new_array(record_type(c.dn_outcome))
            worlds.act(actions, self._episodes, outcomes, self.batch.threads)
        return outcomes


def scripted_policy(observation: ArrayLike) -> NDArray[np.float32]:
    """Return a careful action for an observation, or for each row of them. It keeps no state."""
    seen: dict[str, Any] = {name: np.asarray(observation, float)[..., part] for name, part in FIELDS.items()}
    tool, yaw, carton, height = (
        seen["tool_position"],
        seen["tool_yaw"],
        seen["carton_position"],
        seen["carton_size"][..., 2:],
    )
    to_goal, to_carton = seen["goal"] - carton[..., :2], carton[..., :2] - tool[..., :2]
    is_over_goal = np.linalg.norm(to_goal, axis=-1, keepdims=True) < NEAR_GOAL / 2
    clearance, above_top = carton[..., 2:] - height / 2, tool[..., 2:] - carton[..., 2:] - height / 2
    turn = 2 * np.arctan2(seen["carton_orientation"][..., 3:], seen["carton_orientation"][..., :1]) - yaw
    is_aligned = np.linalg.norm(to_carton, axis=-1, keepdims=True) + 0.1 * np.abs(turn) < 0.01

    # The vacuum has drawn the carton up into the cups.
    has_grip = (seen["holding"] > 0.5) & (above_top < -0.008)
    picking = [to_carton, np.where(is_aligned, -0.004, 0.03) - above_top, turn]
    lift = np.where(is_over_goal, -0.005, WALL_HEIGHT + 0.05) - clearance
    carrying = [to_goal * ((clearance > WALL_HEIGHT) | is_over_goal), lift, 0 * turn]
    errors = np.where(has_grip | is_over_goal, np.concatenate(carrying, -1), np.concatenate(picking, -1))
    wanted = np.clip(6 * errors / TOP_SPEEDS, -0.35, 0.35)
    now = seen["tool_velocity"] / TOP_SPEEDS
    is_down = is_over_goal & ((clearance < ON_TABLE / 2) | (seen["vacuum"] == 0))
    vacuum = ~is_down & (above_top < 0)
    velocity = np.where(is_down, 0, now + np.clip(wanted - now, -0.08, 0.08))
    return np.asarray(np.concatenate([velocity, np.where(vacuum, 1, -1)], -1), np.float32)
