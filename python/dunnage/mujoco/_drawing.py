"""A world's surfaces, as triangles of a MuJoCo scene."""

from collections.abc import Iterable, Mapping

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from .._errors import InputError
from .._structs import ObjectKind
from .._values import Floats, finite_floats
from .._world import World

COLOURS = {
    ObjectKind.BODY: (0.6, 0.62, 0.65, 1),
    ObjectKind.CARTON: (0.76, 0.58, 0.36, 1),
    ObjectKind.GRIPPER: (0.15, 0.45, 0.8, 1),
    ObjectKind.FILM: (0.55, 0.85, 0.95, 1),
}
TRIANGLE, DYNAMIC = int(mujoco.mjtGeom.mjGEOM_TRIANGLE), int(mujoco.mjtCatBit.mjCAT_DYNAMIC)
NO_TYPE = int(mujoco.mjtObj.mjOBJ_UNKNOWN)
FACE_OFFSET = 1e-4  # m, of a film's faces from its middle, so that the depth buffer tells them apart


def _axes(corners: Floats) -> Floats:
    """MuJoCo's triangle has two sides along the first two axes of its matrix, which need not be square."""
    first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    return np.stack([first, second, np.cross(first, second)], axis=2)


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.maximum(np.linalg.norm(vectors, axis=1), 1e-30))


def _corners(world: World, name: str) -> Floats:
    """MuJoCo lights only the front of a triangle, so a film has two faces."""
    vertices, triangles = world.surface(name)
    corners = vertices[triangles]
    if world.object(name).kind != ObjectKind.FILM:
        return corners
    normals = _axes(corners)[:, :, 2]
    offsets = (FACE_OFFSET * normals / _lengths(normals)[:, None])[:, None]
    return np.vstack([corners + offsets, corners[:, ::-1] - offsets])


def draw(
    world: World,
    scene: mujoco.MjvScene,
    names: Iterable[str] | None = None,
    colours: Mapping[str, ArrayLike] | None = None,
) -> None:
    """Add the objects, or all, to `renderer.scene` or `viewer.user_scn`. `colours` gives RGBA by name.

    Bent cartons, cups, films and the scene's own bodies, except planes, become triangle geoms: 1,728 a carton
    and 44 a cup. They show in depth images too. In a segmentation, their type is 0 and their id is the index
    in `world.names`.
    """
    chosen = {
        world.object(name).name: finite_floats(rgba, "a colour") for name, rgba in (colours or {}).items()
    }
    if any(rgba.shape != (4,) for rgba in chosen.values()):
        raise InputError("a colour is not four numbers; give red, green, blue and alpha, from 0 to 1")
    surfaces = [(name, _corners(world, name)) for name in (world.names if names is None else names)]
    needed = scene.ngeom + sum(len(corners) for _, corners in surfaces)
    if needed > scene.maxgeom:
        raise InputError(
            f"the picture needs {needed} geoms and the scene has room for {scene.maxgeom}; raise the "
            "Renderer's max_geom, set a viewer's user_scn.ngeom to 0 before each frame, or draw fewer names"
        )
    geoms = scene.geoms
    for name, corners in surfaces:
        rgba = np.array(chosen.get(name, COLOURS[world.object(name).kind]), np.float32)
        number = world.names.index(name)
        axes = _axes(corners)
        sizes = _lengths(axes)
        matrices = (axes / sizes[:, None]).reshape(-1, 9)
        sizes[:, 2] = 1
        for index, (size, origin, matrix) in enumerate(
            zip(sizes, corners[:, 0], matrices, strict=True), scene.ngeom
        ):
            geom = geoms[index]
            mujoco.mjv_initGeom(geom, TRIANGLE, size, origin, matrix, rgba)
            geom.category, geom.specular = DYNAMIC, 0.1
            geom.segid, geom.objtype, geom.objid = index, NO_TYPE, number
        scene.ngeom += len(corners)
