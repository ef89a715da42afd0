"""Meshes in memory, as the C library takes them. trimesh's are known by their attributes."""

from collections.abc import Iterator, Mapping
from ctypes import addressof, sizeof
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from . import _structs as c
from ._errors import InputError, LimitError
from ._limits import MAX_TRIANGLES
from ._values import Floats, Integers, PathLike, as_array, c_texts, encode, finite_floats

UNITS = {"meters": "m", "metres": "m", "centimeters": "cm", "millimeters": "mm", "inches": "in", "inch": "in"}


class HasFaces(Protocol):
    """Such as a trimesh.Trimesh."""

    @property
    def vertices(self) -> Any: ...
    @property
    def faces(self) -> Any: ...


class HasGraph(Protocol):
    """Such as a trimesh.Scene."""

    @property
    def geometry(self) -> Any: ...
    @property
    def graph(self) -> Any: ...


Shape = tuple[ArrayLike, ArrayLike] | HasFaces
MeshLike = PathLike | Shape | HasGraph | Mapping[str, Shape]


def points(value: ArrayLike, what: str) -> Floats:
    array = finite_floats(value, what)
    if array.ndim != 2 or array.shape[1] != 3:
        raise InputError(f"{what} has the shape {array.shape}; give (n, 3)")
    return array


def _check_count(triangles: int) -> None:
    """Before anything is copied."""
    if triangles > MAX_TRIANGLES:
        raise LimitError(f"the mesh has more than the limit of {MAX_TRIANGLES} triangles; decimate it")


def shape_arrays(shape: Any, where: str = "") -> tuple[Floats, Integers]:
    if hasattr(shape, "vertices") and hasattr(shape, "faces"):
        shape = shape.vertices, shape.faces
    if not isinstance(shape, tuple | list) or len(shape) != 2:
        raise InputError(
            f"{where}a {type(shape).__name__} is not a mesh; give a path, (vertices, triangles), a trimesh, "
            "or a dict of named parts"
        )
    if isinstance(shape[1], np.ndarray):
        _check_count(shape[1].size // 3)
    vertices = points(shape[0], f"{where}vertices")
    triangles = as_array(shape[1], f"{where}triangles", "iu")
    if triangles.ndim != 2 or triangles.shape[1] != 3:
        raise InputError(f"{where}triangles has the shape {triangles.shape}; give (n, 3)")
    outside = triangles[(triangles < 0) | (triangles >= len(vertices))]
    if outside.size:
        raise InputError(f"{where}a triangle has the vertex {outside[0]}; give 0 to {len(vertices) - 1}")
    return vertices, triangles.astype(np.uint32)


def _named_parts(mesh: Any) -> Iterator[tuple[str, Floats, Integers]]:
    if isinstance(mesh, Mapping):
        for name, shape in mesh.items():
            yield name, *shape_arrays(shape, f"{name}: ")
    elif hasattr(mesh, "graph") and hasattr(mesh, "geometry"):
        for node in mesh.graph.nodes_geometry:
            placement, key = mesh.graph[node]
            if hasattr(mesh.geometry[key], "faces"):  # a scene may also hold lines and points
                vertices, triangles = shape_arrays(mesh.geometry[key], f"{node}: ")
                yield str(node), vertices @ placement[:3, :3].T + placement[:3, 3], triangles
    else:
        yield "", *shape_arrays(mesh)


def stated_units(mesh: object) -> str | None:
    """Return the unit that a trimesh says it has."""
    units = getattr(mesh, "units", None)
    return UNITS.get(units, units) if isinstance(units, str) else None


class MeshArrays:
    """A dn_mesh_def, with the arrays that it points to."""

    def __init__(self, mesh: MeshLike) -> None:
        parts, count = [], 0
        for part in _named_parts(mesh):
            parts.append(part)
            _check_count(count := count + len(part[2]))
        if not parts:
            raise InputError("the mesh has no part with faces; give at least one")
        names, vertices, triangles = zip(*parts, strict=True)
        starts = np.cumsum([0, *map(len, vertices)])
        self._vertices = np.ascontiguousarray(np.concatenate(vertices), np.float64)
        self._triangles = np.ascontiguousarray(
            np.concatenate([own + start for own, start in zip(triangles, starts, strict=False)]), np.uint32
        )
        self._parts = np.repeat(np.arange(len(parts), dtype=np.uint32), [len(own) for own in triangles])
        self._names = c_texts([encode(name, "a part's name") for name in names])
        self.definition = c.dn_mesh_def(
            size=sizeof(c.dn_mesh_def),
            vertices=self._vertices.ctypes.data,
            vertex_count=len(self._vertices),
            triangles=self._triangles.ctypes.data,
            triangle_count=len(self._triangles),
            triangle_parts=self._parts.ctypes.data,
            part_names=addressof(self._names),
            part_count=len(parts),
        )
