"""The rules of the task, for a batch of worlds: lift a carton over a wall, and set it down on a goal."""

from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._batch import Batch
from .._errors import InputError
from .._structs import HealthState
from .._values import Booleans, Floats, as_mapping, finite_floats
from .._world import World

Observations = NDArray[np.float32]

WORLD_STEP, WORLD_STEPS = 0.004, 10  # s, and how many an action lasts
TOP_SPEEDS = np.array([2, 2, 2, 6])  # m/s along x, y and z, and rad/s of yaw
HOME, LOWEST, HIGHEST = np.array([[-0.35, 0, 0.4, 0], [-1, -1, 0.02, -np.pi], [1, 1, 0.8, np.pi]])
WALL_HEIGHT = 0.1  # m
SCENE = {
    "step": WORLD_STEP,
    "bodies": [
        {"name": "table", "shape": "plane"},
        {
            "name": "wall",
            "shape": {"box": {"size": [0.02, 3, WALL_HEIGHT]}},
            "position": [0, 0, WALL_HEIGHT / 2],
        },
    ],
    "cartons": [{"name": "box", "board": "C", "position": [HOME[0], 0, 0.0425]}],
    "grippers": [{"name": "tool", "cups": [3, 4], "pitch": [0.048, 0.045], "position": HOME[:3]}],
}

# The least and the most of what each episode draws, in metres and degrees.
SIZES = (0.18, 0.22, 0.08), (0.26, 0.32, 0.2)
STARTS = (-0.45, -0.15, -45), (-0.27, 0.15, 45)
GOALS = (0.27, -0.15), (0.45, 0.15)
RANGES = {"box.contents.mass": (1, 5), "tool.friction": (0.5, 0.8)}
DRAWN_PATHS = ("step", "box.size", "box.position", "box.rotation", "tool.position", "tool.rotation")

NEAR_GOAL, ON_TABLE, DROP_HEIGHT = 0.03, 0.002, 0.02  # m
AT_REST = 0.02  # m/s
PRIZE = 10.0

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
    """Every array has a row for each world."""

    def __init__(self, count: int, ranges: Mapping[str, ArrayLike] | None, threads: int) -> None:
        self.ranges = _checked_ranges(ranges)
        self.batch = Batch(SCENE, count, threads=threads)
        self.pose, self.velocity = np.zeros((count, 4)), np.zeros((count, 4))
        self.size, self.goal, self.distance = np.zeros((count, 3)), np.zeros((count, 2)), np.zeros(count)
        self.drawn = {path: np.zeros((count, *ends.shape[1:])) for path, ends in self.ranges.items()}

    def reset(self, mask: Booleans, generators: Sequence[np.random.Generator]) -> None:
        position, rotation = np.zeros((2, len(mask), 3))
        for world in np.flatnonzero(mask).tolist():
            uniform = generators[world].uniform
            self.size[world], self.goal[world] = uniform(*SIZES), uniform(*GOALS)
            x, y, rotation[world, 2] = np.asarray(uniform(*STARTS))
            position[world] = x, y, self.size[world, 2] / 2
            for path, ends in self.ranges.items():
                self.drawn[path][world] = uniform(ends[0], ends[1])
        self.batch.reset(
            mask, {"box.size": self.size, "box.position": position, "box.rotation": rotation} | self.drawn
        )
        self.pose[mask], self.velocity[mask] = HOME, 0
        self.distance[mask] = self._distance_left(position)[mask]

    def _distance_left(self, carton: Floats) -> Floats:
        """From the tool to the top of the carton, and from there to the goal."""
        reach = carton - self.pose[:, :3]
        reach[:, 2] += self.size[:, 2] / 2
        return np.asarray(np.linalg.norm(reach, axis=1) + np.linalg.norm(carton[:, :2] - self.goal, axis=1))

    def act(self, actions: Floats) -> None:
        """The tool's velocity goes evenly to the action's."""
        self.batch.set_vacuum("tool", actions[:, 4] > 0)
        change = (np.clip(actions[:, :4], -1, 1) * TOP_SPEEDS - self.velocity) / WORLD_STEPS
        orientation = np.zeros((len(actions), 4))
        for _ in range(WORLD_STEPS):
            self.velocity += change
            self.pose = np.clip(self.pose + WORLD_STEP * self.velocity, LOWEST, HIGHEST)
            orientation[:, 0], orientation[:, 3] = np.cos(self.pose[:, 3] / 2), np.sin(self.pose[:, 3] / 2)
            self.batch.move("tool", self.pose[:, :3], orientation)
            self.batch.step()
        self.velocity[(self.pose == LOWEST) | (self.pose == HIGHEST)] = 0

    def judge(self) -> tuple[Floats, dict[str, Booleans]]:
        """Return the rewards, and each way in which an episode has ended."""
        box, grasp = self.batch.object("box"), self.batch.grasp("tool", "box")
        height = box.position[:, 2] - self.size[:, 2] / 2
        is_upright = 1 - 2 * (box.orientation[:, 1:3] ** 2).sum(axis=1) > 0.99
        crashed = self.batch.health.state == HealthState.INVALID
        is_loose = ~crashed & ~grasp.held & np.isfinite(grasp.held_at)
        placed = (
            is_loose
            & is_upright
            & (np.abs(height) < ON_TABLE)
            & (np.linalg.norm(box.position[:, :2] - self.goal, axis=1) < NEAR_GOAL)
            & (np.linalg.norm(box.velocity, axis=1) < AT_REST)
        )
        dropped = is_loose & (height > DROP_HEIGHT)
        before, self.distance = self.distance, self._distance_left(box.position)
        rewards = before - self.distance + PRIZE * placed - PRIZE * (dropped | crashed)
        return rewards, {"is_success": placed, "dropped": dropped, "crashed": crashed}

    def observe(self) -> Observations:
        box, tool = self.batch.object("box"), self.batch.gripper("tool")
        tools = (
            self.pose,
            self.velocity,
            tool.force,
            tool.torque,
            tool.holding_cups / tool.cup_count,
            tool.vacuum,
        )
        cartons = box.position, box.orientation, box.velocity, box.angular_velocity, self.size, self.goal
        return np.asarray(np.clip(np.column_stack([*tools, *cartons]), -BOUNDS, BOUNDS), np.float32)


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
