"""The sheet that is draped over a cube, its frames, and the measures of depth and stretch."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import ConvexHull

SIDE = 0.3  # m
THICKNESS = 5e-5  # m
YOUNGS_MODULUS = 340e6  # Pa
POISSON_RATIO = 0.439
DENSITY = 931  # kg/m3
CUBE = 0.1  # m
HEIGHT = 0.102  # m
FRICTION = 0.4  # of the bodies
FILM_FRICTION = 0.7  # LDPE's own
PAIR_FRICTION = (FRICTION * FILM_FRICTION) ** 0.5
STEP = 0.01  # s
FRAME_RATE = 100  # Hz
CUBE_PLANES = np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), -CUBE * np.array([1, 1, 2, 1, 1, 0]) / 2])
MAX_PIVOTS = 100


@dataclass(frozen=True)
class Motion:
    """One object in every frame."""

    vertices: np.ndarray  # frame, vertex, axis
    triangles: np.ndarray

    def pieces(self) -> list[np.ndarray]:
        """The vertices of each connected piece, such as one hull of a body."""
        count = self.vertices.shape[1]
        starts, ends = self.triangles.ravel(), np.roll(self.triangles, 1, axis=1).ravel()
        links = coo_matrix((np.ones(len(starts)), (starts, ends)), (count, count))
        pieces, labels = connected_components(links, directed=False)
        return [self.vertices[:, labels == piece] for piece in range(pieces)]


def write_cube_scene(path: Path, cells: tuple[int, int], duration: float) -> Path:
    cube = {"shape": {"box": {"size": [CUBE] * 3}}, "position": [0, 0, CUBE / 2]}
    sheet = {"material": "film_ldpe", "thickness": THICKNESS, "size": [SIDE, SIDE], "cells": cells}
    scene = {
        "duration": duration,
        "step": STEP,
        "bodies": [
            {"name": "floor", "shape": "plane", "friction": FRICTION},
            {"name": "cube", **cube, "friction": FRICTION},
        ],
        "films": [{"name": "sheet", **sheet, "position": [0, 0, HEIGHT]}],
    }
    path.write_text(json.dumps(scene, indent=2) + "\n")
    return path


def grid(cells: int) -> tuple[np.ndarray, np.ndarray]:
    """The vertices and triangles that Dunnage gives the sheet of the cube scene."""
    x, y = np.meshgrid(*[np.linspace(-SIDE / 2, SIDE / 2, cells + 1)] * 2)
    index = np.arange(x.size).reshape(x.shape)
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    vertices = np.column_stack([x.ravel(), y.ravel(), np.full(x.size, HEIGHT)])
    return vertices, np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)


def read_frames(folder: Path) -> dict[str, Motion]:
    """Every frame has the triangles of the first."""
    paths = sorted(folder.glob("*.obj"))
    frames = np.array(
        [
            np.loadtxt([line[2:] for line in path.read_text().splitlines() if line[:2] == "v "])
            for path in paths
        ]
    )
    motions = {}
    for block in f"\n{paths[0].read_text()}".split("\no ")[1:]:
        name, *lines = block.splitlines()
        faces = np.loadtxt([line[2:] for line in lines if line[:2] == "f "], dtype=int, ndmin=2)
        used, triangles = np.unique(faces - 1, return_inverse=True)
        motions[name] = Motion(frames[:, used], triangles.reshape(-1, 3))
    return motions


def hull_planes(points: np.ndarray) -> np.ndarray:
    """Each row is an outward normal and an offset."""
    return ConvexHull(points).equations


def deepest_mix(depths: np.ndarray, known: float) -> float:
    """The most that any point of a triangle lies below all planes, or `known` if that is more.

    `depths` runs over triangles, corners and planes. The point is a mix of the corners, so this is the
    value of a matrix game, and the simplex method solves every triangle's game at once. Each pivot lowers
    a bound from above, so stopping early can only overstate a depth.
    """
    count, _, planes = depths.shape
    shift = 0.01 - depths.min()
    tableau = np.zeros((count, 4, planes + 4))
    tableau[:, :3, :planes], tableau[:, :3, planes:-1], tableau[:, :3, -1] = depths + shift, np.eye(3), 1
    tableau[:, 3, :planes] = -1
    for _ in range(MAX_PIVOTS):
        each, column = np.arange(len(tableau)), tableau[:, 3, :-1].argmin(axis=1)
        entering = tableau[each, :, column]
        ratios = np.where(entering[:, :3] > 1e-12, tableau[:, :3, -1] / entering[:, :3].clip(1e-12), np.inf)
        row = ratios.argmin(axis=1)
        pivot = tableau[each, row] / entering[each, row, None]
        tableau -= entering[:, :, None] * pivot[:, None]
        tableau[each, row] = pivot
        bounds = 1 / tableau[:, 3, -1] - shift
        solved = tableau[:, 3, :-1].min(axis=1) > -1e-9
        known = bounds[solved].max(initial=known)
        tableau = tableau[~solved & (bounds > known)]
        if not len(tableau):
            return float(known)
    return float(bounds.max())


def depth(vertices: np.ndarray, triangles: np.ndarray, planes: np.ndarray, known: float = -np.inf) -> float:
    """How far any point of any triangle is inside a convex body, in metres, or `known` if that is more."""
    below = -(vertices @ planes[:, :3].T + planes[:, 3])
    known = max(known, float(below.min(axis=1).max()))
    # Most triangles lie wholly beyond the plane that one of their corners is furthest from.
    furthest = below.argmin(axis=1)[triangles]
    bounds = below[triangles[:, None, :], furthest[:, :, None]].max(axis=2).min(axis=1)
    near = triangles[bounds > known]
    return deepest_mix(below[near], known) if len(near) else known


def stretch(sheet: Motion) -> float:
    """The largest lengthening of an edge since the first frame, as a share."""
    corners = sheet.vertices[:, sheet.triangles]
    lengths = np.linalg.norm(corners - np.roll(corners, 1, axis=2), axis=3)
    return float((lengths / lengths[0]).max() - 1)
