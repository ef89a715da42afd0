"""Replaces the colliders of an MJCF or URDF model's meshes, in a copy. docs/models.md is the manual."""

from .command import main
from .conversion import Conversion, convert

__all__ = ["Conversion", "convert", "main"]
