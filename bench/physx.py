#!/usr/bin/env python3
"""How far the shapes that PhysX cooks from model.usda lie from the hulls, and which it finds oblong."""

import argparse
import json
import logging
import subprocess
import tempfile
import warnings
from importlib.metadata import distribution
from logging.handlers import BufferingHandler
from pathlib import Path

import numpy as np
import ovphysx
import ovstage
import trimesh
from scipy.spatial import ConvexHull
from table import Table

ROOT = Path(__file__).resolve().parents[1]
MM = 0.001
SAMPLES = 3000
SCENE = """#usda 1.0
(
    metersPerUnit = 1
    upAxis = "Z"
)
def PhysicsScene "scene" {
    float physics:gravityMagnitude = 0
}
def "object" (references = @model.usda@) {}
"""


def box(*sides: float, degrees: float = 0) -> trimesh.Trimesh:
    turn = trimesh.transformations.rotation_matrix(np.radians(degrees), (0, 0, 1))
    return trimesh.creation.box(np.array(sides) * MM, turn)


def cases() -> list[tuple[str, trimesh.Trimesh, str]]:
    ball = trimesh.creation.icosphere(4, 100 * MM)
    peg = trimesh.creation.cylinder(4 * MM, 30 * MM, 64)
    ring = trimesh.creation.annulus(6 * MM, 10 * MM, 5 * MM, 64)
    disc = trimesh.creation.cylinder(150 * MM, 4 * MM, 128)
    mug = trimesh.load(ROOT / "tests/data/tasks/mug.obj", force="mesh")
    return [
        ("8 mm peg", peg, "--tolerance 0.1mm"),
        ("20 mm ring", ring, "--tolerance 0.1mm"),
        ("Mug", mug, ""),
        ("Mug", mug, "--tolerance 0.5mm"),
        *(
            (("200 mm ball", ball, f"--max-hulls 1 --max-vertices {count}"))
            for count in (34, 48, 64, 128, 255)
        ),
        ("300 x 4 mm disc", disc, "--tolerance 1mm --max-vertices 128"),
        ("200 mm round foil", trimesh.creation.cylinder(100 * MM, 0.01 * MM, 64), ""),
        *((f"300 x 300 x {side} mm", box(300, 300, side), "") for side in (4, 3.2, 2.8)),
        ("300 x 300 x 2.8 mm", box(300, 300, 2.8), "--split-oblong"),
        ("600 x 8 x 8 mm", box(600, 8, 8), ""),
        ("1200 x 8 x 8 mm", box(1200, 8, 8), ""),
        ("1200 x 8 x 8 mm, diagonal", box(1200, 8, 8, degrees=45), ""),
    ]


def gap_to(physx: ovphysx.PhysX, point: np.ndarray) -> float:
    """The radius of the least ball about the point that PhysX finds touching, from 0.1 micrometres up."""
    low, high = 1e-7, 0.1
    while high > 1.01 * low:
        radius = (low * high) ** 0.5
        if physx.overlap(ovphysx.SceneQueryGeometryType.SPHERE, radius=radius, position=list(point)):
            high = radius
        else:
            low = radius
    return high


def farthest_outside(physx: ovphysx.PhysX, hulls: list[ConvexHull]) -> float:
    """How far outside the hulls PhysX stops a ray that is aimed at one of them."""
    random = np.random.default_rng(0)
    hits = []
    for index in range(SAMPLES):
        points = hulls[index % len(hulls)].points
        target = random.dirichlet(np.ones(3)) @ random.permutation(points)[:3]
        direction = trimesh.unitize(random.normal(size=3))
        reach = 2 * np.ptp(points, axis=0).max()
        hits += physx.raycast(list(target - reach * direction), list(direction), reach)
    places = np.array([[*hit["position"], 1] for hit in hits if hit["distance"] > 0])
    return max(0.0, np.min([(places @ hull.equations.T).max(axis=1) for hull in hulls], axis=0).max())


def depth_below(physx: ovphysx.PhysX, mesh: trimesh.Trimesh) -> float:
    """The 95th percentile of how far below the mesh's surface PhysX stops a ray along its normal."""
    points, faces = trimesh.sample.sample_surface(mesh, SAMPLES, seed=0)
    depths = []
    for point, normal in zip(points, mesh.face_normals[faces], strict=True):
        hits = physx.raycast(list(point + MM * normal), list(-normal), 1)
        depths.append(max(0, hits[0]["distance"] - MM) if hits else np.inf)
    return np.percentile(depths, 95, method="higher")


def measure(
    physx: ovphysx.PhysX, mesh: trimesh.Trimesh, folder: Path, log: BufferingHandler
) -> dict[str, str | float]:
    report = json.loads((folder / "report.json").read_text())
    hulls = [ConvexHull(trimesh.load(folder / hull["file"]).vertices) for hull in report["hull_list"]]
    (folder / "scene.usda").write_text(SCENE)
    log.flush()
    stage = ovstage.Stage(folder.name)
    ovstage.population.open_usd(
        stage, str(folder / "scene.usda"), ordinal=1, domains=ovstage.PopulationDomain.ALL
    )
    stage.advance_write_floor(ordinal=1).wait()
    physx.wait_task(physx.attach_ovstage(stage, read_ordinal=1))
    physx.step_sync(0.001)
    lost = max(gap_to(physx, point) for hull in hulls for point in hull.points)
    depth = depth_below(physx, mesh)
    gained = farthest_outside(physx, hulls)
    physx.wait_task(physx.detach_ovstage())
    stage.destroy()
    ovphysx.flush_log()
    return {
        "hulls": len(hulls),
        "shapes": (folder / "model.usda").read_text().count('"convexHull"'),
        "lost, mm": f"{lost / MM:.3f}",
        "gained, mm": f"{gained / MM:.3f}",
        "below the mesh, mm": f"{depth / MM:.3f}",
        "missing, mm": f"{report['missing'] / MM:.3f}",
        "oblong": report["oblong_hulls"],
        "oblong to PhysX": sum("oblong" in record.getMessage() for record in log.buffer),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dunnage", type=Path, default=ROOT / "build/dunnage", help="the command to measure")
    dunnage = parser.parse_args().dunnage
    warnings.filterwarnings("ignore", "ovphysx scene queries are deprecated")
    # Importing the schemas' package would load a second USD, beside that of ovstage.
    schemas = distribution("physx-usd-schemas").locate_file("physx_usd_schemas")
    ovstage.population.register_usd_schemas([str(path) for path in sorted(Path(schemas).glob("*/resources"))])
    ovphysx.PhysX.set_cpu_mode(True)
    physx = ovphysx.PhysX()
    log = BufferingHandler(capacity=100_000)
    logging.getLogger("ovphysx").addHandler(log)
    ovphysx.enable_python_logging()
    ovphysx.enable_default_log_output(False)
    table = Table()
    with tempfile.TemporaryDirectory() as scratch:
        for number, (name, mesh, options) in enumerate(cases()):
            path, folder = Path(scratch, f"mesh_{number}.obj"), Path(scratch, f"out_{number}")
            mesh.export(path)
            subprocess.run(
                [dunnage, "collide", path, "-o", folder, "--quiet", *options.split()],
                check=True,
                capture_output=True,
            )
            table.add(
                {"mesh": name, "options": options and f"`{options}`", **measure(physx, mesh, folder, log)}
            )
    physx.destroy()


if __name__ == "__main__":
    main()
