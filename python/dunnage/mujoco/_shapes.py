"""MuJoCo's geoms, as the bodies of a scene."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any

import mujoco
import numpy as np

from .._errors import InputError
from .._values import Floats

Geom = mujoco.mjtGeom
NOT_CONVEX = {int(Geom.mjGEOM_HFIELD): "a height field", int(Geom.mjGEOM_SDF): "a signed distance field"}
MAX_FRICTION = 10
SIDES = 24  # of a round shape that has to be a hull, which is then within 2% of its radius


def unknown_name(model: mujoco.MjModel, name: object, *kinds: str) -> InputError:
    counts = {"site": model.nsite, "geom": model.ngeom, "body": model.nbody}
    names = [getattr(model, kind)(i).name for kind in kinds for i in range(counts[kind])]
    names = [known for known in names if known]
    nearest = get_close_matches(str(name), names, 1)
    remedy = f"did you mean {nearest[0]!r}?" if nearest else f"give one of {names[:20]}"
    return InputError(f"the model has no {' or '.join(kinds)} called {name!r:.80}; {remedy}")


def find(model: mujoco.MjModel, kind: str, name: object) -> int:
    """Return -1 if there is none."""
    is_name = isinstance(name, str) and name
    return int(mujoco.mj_name2id(model, mujoco.mju_str2Type(kind), name)) if is_name else -1


def has_no_joints(model: mujoco.MjModel, body: int) -> bool:
    while body > 0 and model.body_jntnum[body] == 0:
        body = model.body_parentid[body]
    return bool(body == 0)


def is_static(model: mujoco.MjModel, body: int) -> bool:
    return has_no_joints(model, body) and bool(model.body_mocapid[model.body_rootid[body]] < 0)


def place(position: Floats, axes: Floats) -> dict[str, Any]:
    """Return a scene's keys. Roll is found after yaw is undone, so that it holds at a pitch of 90 degrees."""
    m = axes.reshape(3, 3)
    yaw = np.arctan2(m[1, 0], m[0, 0])
    cosine, sine = np.cos(yaw), np.sin(yaw)
    pitch = np.arctan2(-m[2, 0], cosine * m[0, 0] + sine * m[1, 0])
    roll = np.arctan2(sine * m[0, 2] - cosine * m[1, 2], cosine * m[1, 1] - sine * m[0, 1])
    return {"position": position.tolist(), "rotation": np.degrees([roll, pitch, yaw]).tolist()}


def _mesh_points(model: mujoco.MjModel, mesh: int) -> Floats:
    points: Floats = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]].astype(float)
    if model.mesh_graphadr[mesh] < 0:
        return points
    # MuJoCo's own hull: two counts, an address a vertex, and then each vertex's number in the mesh.
    graph = model.mesh_graph[model.mesh_graphadr[mesh] :]
    return np.asarray(points[graph[2 + graph[0] :][: graph[0]]])


def _hull_points(model: mujoco.MjModel, geom: int) -> Floats:
    kind, size = int(model.geom_type[geom]), model.geom_size[geom]
    if kind == int(Geom.mjGEOM_MESH):
        return _mesh_points(model, model.geom_dataid[geom])
    if kind == int(Geom.mjGEOM_BOX):
        return np.array([size * (x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    turns = np.linspace(0, 2 * np.pi, SIDES, endpoint=False)
    rises = np.zeros(1) if kind == int(Geom.mjGEOM_CYLINDER) else turns[: SIDES // 4 + 1]
    dome = np.array([(np.cos(r) * np.cos(t), np.cos(r) * np.sin(t), np.sin(r)) for r in rises for t in turns])
    dome *= size if kind == int(Geom.mjGEOM_ELLIPSOID) else size[0]
    dome[:, 2] += size[1] if kind in (int(Geom.mjGEOM_CAPSULE), int(Geom.mjGEOM_CYLINDER)) else 0
    return np.unique(np.round([*dome, *(dome * (1, 1, -1))], 12), axis=0)


def _exact_shape(model: mujoco.MjModel, geom: int) -> dict[str, Any] | None:
    x, y, z = (2 * model.geom_size[geom]).tolist()
    shapes: dict[int, dict[str, Any]] = {
        int(Geom.mjGEOM_PLANE): {"plane": {}},
        int(Geom.mjGEOM_BOX): {"box": {"size": [x, y, z]}},
        int(Geom.mjGEOM_SPHERE): {"sphere": {"diameter": x}},
        int(Geom.mjGEOM_CAPSULE): {"capsule": {"diameter": x, "length": x + y}},
        int(Geom.mjGEOM_CYLINDER): {"cylinder": {"diameter": x, "length": y}},
    }
    return shapes.get(int(model.geom_type[geom]))


def body_of(model: mujoco.MjModel, data: mujoco.MjData, geoms: Sequence[int]) -> dict[str, Any]:
    """Return one body, in the frame of the first geom."""
    origin, axes = data.geom_xpos[geoms[0]], data.geom_xmat[geoms[0]].reshape(3, 3)
    shape = _exact_shape(model, geoms[0]) if len(geoms) == 1 else None
    if shape is None:
        hulls = (
            _hull_points(model, g) @ data.geom_xmat[g].reshape(3, 3).T + data.geom_xpos[g] for g in geoms
        )
        shape = {"hulls": [((points - origin) @ axes).tolist() for points in hulls]}
    friction = min(float(model.geom_friction[geoms, 0].mean()), MAX_FRICTION)
    return {"shape": shape, "friction": friction, **place(origin, axes)}


def collides(model: mujoco.MjModel, geom: int, contype: int, conaffinity: int) -> bool:
    return bool(int(model.geom_contype[geom]) & conaffinity or int(model.geom_conaffinity[geom]) & contype)


def pad_geoms(model: mujoco.MjModel, name: str, contype: int, conaffinity: int) -> list[int]:
    """Return the geom of that name, or else those of that body which collide."""
    geom, body = find(model, "geom", name), find(model, "body", name)
    if geom < 0 and body < 0:
        raise unknown_name(model, name, "geom", "body")
    own = np.flatnonzero(model.geom_bodyid == body).tolist()
    geoms = [geom] if geom >= 0 else [g for g in own if collides(model, g, contype, conaffinity)]
    if not geoms:
        raise InputError(f"the pad {name!r} has no geom that collides; name a geom, or change contype")
    if is_static(model, model.geom_bodyid[geoms[0]]):
        raise InputError(f"the pad {name!r} cannot move; leave it out, since static geoms are mirrored")
    if any(int(model.geom_type[g]) in (*NOT_CONVEX, int(Geom.mjGEOM_PLANE)) for g in geoms):
        raise InputError(f"the pad {name!r} has a plane or a field; name a primitive or a mesh")
    return geoms
