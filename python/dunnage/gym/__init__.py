"""Gymnasium environments. Importing this registers them; docs/python.md is the manual."""

try:
    import gymnasium
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "dunnage.gym needs Gymnasium; run: pip install gymnasium", name="gymnasium"
    ) from error

from ._environments import EPISODE_STEPS, OnHost, PickAndPlaceEnv, PickAndPlaceVectorEnv
from ._task import FIELDS, scripted_policy

gymnasium.register(
    "dunnage/PickAndPlace-v0",
    entry_point="dunnage.gym:PickAndPlaceEnv",
    vector_entry_point="dunnage.gym:PickAndPlaceVectorEnv",
    max_episode_steps=EPISODE_STEPS,
)

__all__ = ["FIELDS", "OnHost", "PickAndPlaceEnv", "PickAndPlaceVectorEnv", "scripted_policy"]
