"""Triangles with named parts: read by the C library, placed as the model says, and written as OBJ."""

from ctypes import c_void_p, sizeof
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from dunnage import _structs as c
from dunnage._library import call, core, decode, tools
from dunnage._values import Floats, Integers, encode

from ._document import spell

UP_AXES = ("auto", "x", "y", "z")  # in the order of dn_up_axis


@dataclass(frozen=True)
class Surface:
    vertices: Floats
    triangles: Integers
    triangle_parts: Integers | None = None
    part_names: tuple[str, ...] = ()

    @staticmethod
    def read(path: Path, up: str) -> "Surface":
        definition, file = c.dn_read_def(), c_void_p()
        tools.dn_read_def_init(definition, sizeof(definition))
        definition.up = UP_AXES.index(up)
        about, mesh = c.dn_mesh_file_info(sizeof(c.dn_mesh_file_info)), c.dn_mesh_info(sizeof(c.dn_mesh_info))
        call(tools.dn_mesh_file_read, encode(path, "mesh"), definition, None, file)
        try:
            tools.dn_mesh_file_get_info(file, about)
            core.dn_mesh_get_info(about.mesh, mesh)
            return Surface(
                np.ctypeslib.as_array(mesh.vertices, (mesh.vertex_count, 3)).copy(),
                np.ctypeslib.as_array(mesh.triangles, (mesh.triangle_count, 3)).copy(),
                np.ctypeslib.as_array(mesh.triangle_parts, (mesh.triangle_count,)).copy(),
                tuple(map(decode, mesh.part_names[: mesh.part_count])),
            )
        finally:
            tools.dn_mesh_file_destroy(file)

    def moved(self, matrix: Floats, shift: ArrayLike = 0.0) -> "Surface":
        """A mirror would turn it inside out, so then the winding is reversed."""
        triangles = self.triangles[:, ::-1] if np.linalg.det(matrix) < 0 else self.triangles
        return replace(self, vertices=self.vertices @ matrix.T + np.asarray(shift), triangles=triangles)

    def parts(self) -> dict[str, tuple[Floats, Integers]]:
        """As `dunnage.collide` takes a mesh."""
        if self.triangle_parts is None:
            return {"": (self.vertices, self.triangles)}
        owners = [self.part_names[number] for number in self.triangle_parts.tolist()]
        rows: dict[str, list[int]] = {}
        for row, name in enumerate(owners):
            rows.setdefault(name, []).append(row)
        parts: dict[str, tuple[Floats, Integers]] = {}
        for name, own in rows.items():
            used, corners = np.unique(self.triangles[own], return_inverse=True)
            parts[name] = (self.vertices[used], corners.reshape(-1, 3))
        return parts

    def to_obj(self) -> bytes:
        lines = ["# written by Dunnage; metres", "o hull"]
        lines += [f"v {spell(vertex)}" for vertex in self.vertices]
        lines += ["f {} {} {}".format(*corners) for corners in (self.triangles + 1).tolist()]
        return "\n".join([*lines, ""]).encode()
