"""Brute-force geometry that shares nothing with the library, to check its claims."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection
from shapes import Floats, Mesh

Flags = NDArray[np.bool_]


def dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("...i,...i", a, b)


def distance_to_triangles(points: Floats, triangles: Floats) -> Floats:
    nearest = np.full(len(points), np.inf)
    for corners in triangles:
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        above_face = np.full(len(points), normal @ normal > 1e-30)
        for start, edge in zip(corners, np.roll(corners, -1, axis=0) - corners, strict=True):
            offsets = points - start
            gaps = offsets - np.clip(offsets @ edge / (edge @ edge), 0, 1)[:, None] * edge
            nearest = np.minimum(nearest, np.sqrt(dot(gaps, gaps)))
            above_face &= offsets @ np.cross(normal, edge) >= 0
        heights = np.abs((points[above_face] - corners[0]) @ normal) / np.linalg.norm(normal)
        nearest[above_face] = np.minimum(nearest[above_face], heights)
    return nearest


def inside_solid(points: Floats, triangles: Floats) -> Flags:
    """Count the crossings of a ray in a direction that meets no edge."""
    direction = np.array([0.5377, 0.3188, 0.7805])
    inside = np.zeros(len(points), dtype=bool)
    for a, b, c in triangles:
        u, v, back = np.linalg.inv(np.column_stack([b - a, c - a, direction])) @ (points - a).T
        inside ^= (u >= 0) & (v >= 0) & (u + v <= 1) & (back < 0)
    return inside


def spread_over(triangles: Floats, count: int) -> Floats:
    """Return the corners, the middles of the edges, and seeded points spread by area."""
    random = np.random.default_rng(0)
    areas = np.linalg.norm(
        np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1
    )
    chosen = triangles[random.choice(len(triangles), count, p=areas / areas.sum())]
    inner = np.einsum("nc,nci->ni", random.dirichlet([1, 1, 1], count), chosen)
    middles = (triangles + np.roll(triangles, 1, axis=1)) / 2
    return np.unique(np.vstack([inner, *triangles, *middles]), axis=0)


def common_volume(planes: Floats) -> float:
    """Return the volume behind all the planes, given in millimetres about a near origin."""
    ball = linprog(
        [0, 0, 0, -1],
        np.column_stack([planes[:, :3], np.ones(len(planes))]),
        -planes[:, 3],
        bounds=(None, None),
    )
    if ball.x[3] < 1e-5:
        return 0.0
    return float(
        ConvexHull(HalfspaceIntersection(planes, ball.x[:3]).intersections, qhull_options="QJ").volume
    )


class Collider:
    def __init__(self, point_sets: list[Floats]) -> None:
        self.point_sets = point_sets
        self.hulls = [ConvexHull(points) for points in point_sets]
        self.triangles = np.vstack([hull.points[hull.simplices] for hull in self.hulls])

    def contains(self, points: Floats) -> Flags:
        depths = [
            (points @ hull.equations[:, :3].T + hull.equations[:, 3]).max(axis=1) for hull in self.hulls
        ]
        return np.asarray(np.min(depths, axis=0) <= 0)

    def distance(self, points: ArrayLike) -> Floats:
        points = np.atleast_2d(np.asarray(points, dtype=float))
        return np.where(self.contains(points), 0, distance_to_triangles(points, self.triangles))

    def blocks(self, starts: Floats, ends: Floats) -> Flags:
        """Return which segments meet a hull."""
        blocked = np.zeros(len(starts), dtype=bool)
        for hull in self.hulls:
            heights = starts @ hull.equations[:, :3].T + hull.equations[:, 3]
            climbs = (ends - starts) @ hull.equations[:, :3].T
            crossings = -heights / np.where(climbs == 0, 1e-200, climbs)
            enters = np.where(climbs < 0, crossings, 0).max(axis=1, initial=0)
            leaves = np.where(climbs >= 0, crossings, 1).min(axis=1, initial=1)
            blocked |= enters <= leaves + 1e-9
        return blocked

    def union_volume(self) -> float:
        """By inclusion and exclusion, so only for a few hulls."""
        planes = [ConvexHull(1000 * (points - self.point_sets[0][0])).equations for points in self.point_sets]
        groups = [group for size in range(1, len(planes) + 1) for group in combinations(planes, size)]
        return 1e-9 * sum((-1) ** (len(group) + 1) * common_volume(np.vstack(group)) for group in groups)

    def excess(
        self, mesh: Mesh, within: ArrayLike = ((-np.inf,) * 3, (np.inf,) * 3), count: int = 4000
    ) -> float:
        """For a closed mesh with no chamber wider than its mouth, where any ball that fits can get in."""
        triangles = mesh.vertices[mesh.faces]
        points = spread_over(self.triangles, count)
        low, high = np.asarray(within)
        points = points[np.all((points >= low) & (points <= high), axis=1)]
        return float(
            distance_to_triangles(points[~inside_solid(points, triangles)], triangles).max(initial=0)
        )

    def missing(self, mesh: Mesh, count: int = 4000) -> float:
        points = spread_over(mesh.vertices[mesh.faces], count)
        return float(distance_to_triangles(points[~self.contains(points)], self.triangles).max(initial=0))
