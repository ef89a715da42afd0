"""Draws reference images with Pillow, by the painter's algorithm. Shares nothing with the library."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import trimesh
from PIL import Image, ImageDraw, ImageFilter
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

OVERSAMPLING = 2
GREY, WHITE, RED, MAGENTA, GREEN = (
    (185, 185, 190),
    (250, 250, 250),
    (235, 20, 20),
    (255, 0, 255),
    (0, 210, 30),
)


def finely_cut(mesh: Any) -> Any:
    """Return the mesh with no long edges, so that sorting triangles by depth is nearly right."""
    vertices, faces = trimesh.remesh.subdivide_to_size(
        mesh.vertices, mesh.faces, mesh.scale / 16, max_iter=20
    )
    return trimesh.Trimesh(vertices, faces, process=False)


def looking_from(direction: Any, roll: float = 0.0) -> Any:
    """Return a camera's rows: right, down and forward."""
    forward = -np.array(direction, float) / np.linalg.norm(direction)
    right = np.cross(forward, [0.01, 0.02, 1])
    right /= np.linalg.norm(right)
    return Rotation.from_euler("z", roll).as_matrix() @ np.array([right, np.cross(forward, right), forward])


@dataclass
class Picture:
    mesh: Any
    axes: Any
    distance: float = 4.0  # in radii of the mesh
    fill: float = 0.8
    offset: tuple[float, float] = (0.0, 0.0)  # in radii
    size: tuple[int, int] = (560, 480)
    colour: tuple[int, int, int] = GREY
    background: tuple[int, int, int] | None = WHITE
    gradient: float = 0.0
    shadow: float = 0.0
    noise: float = 0.0
    strokes: list[tuple[Any, tuple[int, ...], int]] = field(default_factory=list)

    def seen(self, points: Any) -> Any:
        centre = self.mesh.bounds.mean(axis=0)
        radius = np.linalg.norm(self.mesh.vertices - centre, axis=1).max()
        return (np.asarray(points) - centre) / radius @ self.axes.T + [*self.offset, self.distance]

    def project(self, points: Any) -> Any:
        seen = self.seen(points)
        focal = self.fill * min(self.size) / 2 * self.distance
        return (seen[..., :2] / seen[..., 2:] * focal + np.array(self.size) / 2) * OVERSAMPLING

    def paint(
        self, points: Any, colour: Any = RED, opacity: float = 1, grow: float = 1, ring: int = 0
    ) -> "Picture":
        """Fill the outline of the points, grown about its middle, or draw it `ring` pixels wide."""
        flat = self.project(points)
        outline = flat[ConvexHull(flat).vertices]
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        self.strokes.append((middle + (outline - middle) * grow, (*colour, int(255 * opacity)), ring))
        return self

    def object_layer(self, size: tuple[int, int]) -> Image.Image:
        layer = Image.new("RGBA", size)
        draw = ImageDraw.Draw(layer)
        centres = self.seen(self.mesh.triangles_center)
        normals = self.mesh.face_normals @ self.axes.T
        normals *= -np.sign(np.sum(normals * centres, axis=1, keepdims=True))
        light = 0.35 + 0.65 * np.clip(normals @ [-0.4, -0.55, -0.73], 0, 1)
        colours = (light[:, None] * self.colour).astype(int).tolist()
        corners = self.project(self.mesh.triangles).reshape(-1, 6).tolist()
        for i in np.argsort(-np.linalg.norm(centres, axis=1)).tolist():
            draw.polygon(corners[i], fill=(*colours[i], 255))
        return layer

    def image(self) -> Image.Image:
        width, height = size = (self.size[0] * OVERSAMPLING, self.size[1] * OVERSAMPLING)
        layer = self.object_layer(size)
        if self.background:
            light = 1 - self.gradient * np.add.outer(np.linspace(0, 0.7, height), np.linspace(0, 0.3, width))
            if self.shadow:
                blurred = layer.getchannel("A").filter(ImageFilter.GaussianBlur(18))
                light *= 1 - self.shadow * np.roll(np.asarray(blurred) / 255, (36, 24), (0, 1))
            behind = Image.fromarray((light[..., None] * self.background).astype(np.uint8)).convert("RGBA")
            layer = Image.alpha_composite(behind, layer)
        for outline, colour, ring in self.strokes:
            ink = Image.new("RGBA", size)
            points = [tuple(point) for point in outline]
            if ring:
                ImageDraw.Draw(ink).line(points + points[:2], colour, ring * OVERSAMPLING, joint="curve")
            else:
                ImageDraw.Draw(ink).polygon(points, colour)
            layer = Image.alpha_composite(layer, ink)
        layer = layer.reduce(OVERSAMPLING)
        if not self.background:
            return layer
        pixels = np.asarray(layer.convert("RGB"), float)
        pixels += np.random.default_rng(0).normal(0, self.noise, pixels.shape)
        return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
