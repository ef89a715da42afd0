"""Plans a task with a vision model at an endpoint that the user names. docs/vision.md is the manual."""

from .command import main
from .planner import FallbackWarning, Plan, PlannerError, plan

__all__ = ["FallbackWarning", "Plan", "PlannerError", "main", "plan"]
