"""Small meshes whose right answers are known, and OBJ files of them."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Floats = NDArray[np.float64]


class Mesh(NamedTuple):
    vertices: Floats
    faces: NDArray[np.int64]

    def posed(self, degrees: ArrayLike = (0, 0, 0), shift: ArrayLike = (0, 0, 0), scale: float = 1) -> "Mesh":
        turn = Rotation.from_euler("xyz", degrees, degrees=True)
        return Mesh(turn.apply(self.vertices) * scale + shift, self.faces)


def loft(rings: Floats) -> Mesh:
    """Return the closed solid through rings that are star-shaped and counter-clockwise from the next."""
    count, sides, _ = rings.shape
    side = np.arange(sides)
    following = (side + 1) % sides
    a = (np.arange(count - 1)[:, None] * sides + side).ravel()
    b = (np.arange(count - 1)[:, None] * sides + following).ravel()
    last, hub = (count - 1) * sides, np.full(sides, count * sides)
    faces = [
        np.column_stack([a, b, b + sides]),
        np.column_stack([a, b + sides, a + sides]),
        np.column_stack([hub, following, side]),
        np.column_stack([hub + 1, last + side, last + following]),
    ]
    return Mesh(np.vstack([*rings, rings[0].mean(axis=0), rings[-1].mean(axis=0)]), np.vstack(faces))


def turned(outline: Iterable[tuple[ArrayLike, float]], sides: int) -> Mesh:
    """Turn (radius, height) pairs about z. A radius may be one number a side."""
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = [
        np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, height)])
        for radius, height in outline
    ]
    return loft(np.array(rings))


def box(low: ArrayLike, high: ArrayLike) -> Mesh:
    corners = [[(0, 0, z), (1, 0, z), (1, 1, z), (0, 1, z)] for z in (0, 1)]
    return loft(np.where(corners, high, low).astype(float))


def cup(sides: int = 24) -> Mesh:
    """Return a cup 80 mm wide and 60 mm high, with a 70 mm bore and its floor at 5 mm."""
    return turned([(0.04, 0), (0.04, 0.06), (0.035, 0.06), (0.035, 0.005)], sides)


def bowl(sides: int = 24, steps: int = 6) -> Mesh:
    """Return a half sphere's shell, from 46 to 50 mm in radius."""
    angles = np.linspace(0.2, np.pi / 2, steps)
    outside = [(0.05 * np.sin(angle), -0.05 * np.cos(angle)) for angle in angles]
    return turned(outside + [(0.92 * radius, 0.92 * height) for radius, height in outside[::-1]], sides)


def write_obj(path: Path, *parts: Mesh, names: Iterable[str] = ()) -> Path:
    lines, first, labels = [], 1, iter(names)
    for number, part in enumerate(parts):
        lines.append(f"o {next(labels, f'part_{number}')}")
        lines += [f"v {x!r} {y!r} {z!r}" for x, y, z in part.vertices.tolist()]
        lines += [f"f {a} {b} {c}" for a, b, c in (part.faces + first).tolist()]
        first += len(part.vertices)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def read_obj(path: Path) -> dict[str, Mesh]:
    """Return the objects of a file of triangles, each with its own vertices."""
    objects, first = {}, 1
    for text in ("\n" + path.read_text(encoding="utf-8")).split("\no ")[1:]:
        name, *lines = text.split("\n")
        vertices = np.array([line.split()[1:] for line in lines if line.startswith("v ")], dtype=float)
        faces = np.array([line.split()[1:] for line in lines if line.startswith("f ")], dtype=np.int64)
        assert name not in objects
        objects[name] = Mesh(vertices, faces - first)
        first += len(vertices)
    return objects
