"""Plans a task with a vision model at an endpoint that the user names. docs/prompts.md is the manual."""

from ._endpoint import PlannerError
from ._planner import FallbackWarning, Plan, plan

__all__ = ["FallbackWarning", "Plan", "PlannerError", "plan"]
