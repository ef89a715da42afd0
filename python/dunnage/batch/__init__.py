"""Colliders for a folder of meshes, or a sweep of scenes, in local processes or on a Ray cluster."""

from ._run import Result, run

__all__ = ["Result", "run"]
