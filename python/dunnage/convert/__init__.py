"""Replaces the colliders of an MJCF or URDF model's meshes, in a copy. docs/colliders.md is the manual."""

from ._conversion import Conversion, convert

__all__ = ["Conversion", "convert"]
