"""CoACD's interface, on Dunnage's search: `import dunnage.coacd as coacd`. See docs/python.md."""

import logging
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._colliders import collide_job
from ._errors import InputError
from ._library import tools
from ._meshes import shape_arrays
from ._values import Floats

__all__ = ["Mesh", "run_coacd", "set_log_level"]

_log = logging.getLogger(__name__)
_LEVELS = {
    "debug": logging.DEBUG,
    "info": logging.INFO,
    "warn": logging.WARNING,
    "warning": logging.WARNING,
    "error": logging.ERROR,
    "err": logging.ERROR,
    "critical": logging.CRITICAL,
    "off": logging.CRITICAL + 1,
}
_MIN_VERTICES, _MAX_VERTICES = 8, 255
_USUAL_VERTICES = 32  # the caller exports the hulls, and PhysX would cut into larger ones
_MAX_HULLS, _MAX_EFFORT, _USUAL_ITERATIONS = 100_000, 100, 150
_REAL_METRIC_SHARE = 0.8  # of the threshold, which CoACD works to

# Corner i takes the high side of axis k where bit k of i is set.
_BOX_CORNERS = [[bool(corner >> axis & 1) for axis in range(3)] for corner in range(8)]
_BOX_FACES = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]
_BOX_TRIANGLES = [triangle for a, b, c, d in _BOX_FACES for triangle in ((a, b, c), (a, c, d))]


class Mesh:
    def __init__(self, vertices: ArrayLike | None = None, indices: ArrayLike | None = None) -> None:
        self.vertices = np.ascontiguousarray(np.zeros((0, 3)) if vertices is None else vertices, np.float64)
        self.indices = np.ascontiguousarray(np.zeros((0, 3)) if indices is None else indices, np.int32)


def set_log_level(level: str) -> None:
    """Set the level of the logger "dunnage.coacd"."""
    if level not in _LEVELS:
        raise InputError(f"the log level is {level!r}; give one of {', '.join(_LEVELS)}")
    _log.setLevel(_LEVELS[level])


def _box_round(vertices: Floats) -> list[NDArray[Any]]:
    corners = np.where(_BOX_CORNERS, vertices.max(axis=0), vertices.min(axis=0))
    return [corners, np.array(_BOX_TRIANGLES, np.int32)]


def run_coacd(
    mesh: Mesh,
    threshold: float = 0.05,
    max_convex_hull: int = -1,
    preprocess_mode: str = "auto",
    preprocess_resolution: int = 50,
    resolution: int = 2000,
    mcts_nodes: int = 20,
    mcts_iterations: int = 150,
    mcts_max_depth: int = 3,
    pca: int = False,
    merge: bool = True,
    decimate: bool = False,
    max_ch_vertex: int = 256,
    extrude: bool = False,
    extrude_margin: float = 0.01,
    apx_mode: str = "ch",
    seed: int = 0,
    real_metric: bool = False,
) -> list[list[NDArray[Any]]]:
    """Return [vertices, triangles] for each hull, in the mesh's own coordinates.

    - `threshold` is the certified tolerance. CoACD scales the longest side to 2, so 0.05 is 2.5% of it. With
      `real_metric` it is a length in the mesh's unit, and as in CoACD the limit is 0.8 of it.
    - `max_convex_hull` limits the hulls if it is positive and `merge` is true. It wins over the threshold,
      with a warning.
    - With `decimate`, a hull has at most `max_ch_vertex` vertices, brought within 8 to 255. Otherwise it has
      at most 32, which PhysX keeps whole.
    - `mcts_iterations` is the effort, with 150 as 1.
    - An `apx_mode` of "box" returns each hull's axis-aligned bounding box, which the threshold does not bind.

    The other arguments do nothing. The mesh is never remeshed (`preprocess_mode`, `preprocess_resolution`),
    there is no sampling or search for cuts (`resolution`, `mcts_nodes`, `mcts_max_depth`, `pca`),
    neighbouring hulls already meet (`extrude`, `extrude_margin`), and every run gives the same result
    (`seed`).
    """
    if apx_mode not in ("ch", "box"):
        raise InputError(f'apx_mode is {apx_mode!r}; give "ch" or "box"')
    if not 0 < threshold < math.inf:
        raise InputError(f"threshold is {threshold}; give a number over 0, such as 0.05")
    vertices, triangles = shape_arrays((mesh.vertices, np.asarray(mesh.indices, np.int64)))
    if len(triangles) == 0:
        raise InputError("the mesh has no triangles; give at least one")
    longest_side = float(np.ptp(vertices[triangles.ravel()], axis=0).max())
    # The unit is unknown, so the mesh is brought to about 1 m, by a power of two, which is exact.
    unit = math.ldexp(1, math.frexp(longest_side)[1] - 1)
    tolerance = threshold * (_REAL_METRIC_SHARE if real_metric else longest_side / 2)

    max_vertices = max_ch_vertex if decimate else _USUAL_VERTICES
    if max_vertices < _MIN_VERTICES:
        _log.warning("max_ch_vertex is %d; hulls may have up to %d", max_ch_vertex, _MIN_VERTICES)
    job = collide_job(
        (vertices / unit, triangles),
        tolerance=min(tolerance / unit, 1) or None,
        max_hulls=min(max_convex_hull, _MAX_HULLS) if merge and max_convex_hull > 0 else None,
        max_vertices=np.clip(max_vertices, _MIN_VERTICES, _MAX_VERTICES),
        primitives=False,
        effort=np.clip(mcts_iterations / _USUAL_ITERATIONS, 0, _MAX_EFFORT),
    )
    outcome = job.run(tools.dn_task_collide)
    _log.info("%d hulls, for a tolerance of %g", len(outcome.hulls), tolerance)
    if not outcome.passed:
        _log.warning("the threshold is not kept everywhere; raise it, max_convex_hull or max_ch_vertex")
    if apx_mode == "box":
        return [_box_round(hull.vertices * unit) for hull in outcome.hulls]
    return [[hull.vertices * unit, hull.triangles.astype(np.int32)] for hull in outcome.hulls]
