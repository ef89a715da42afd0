"""The indentation in Newton's VBD solver, on the CPU.

It has no table: its floor is held instead, which spares it those contacts. Nor has it gravity, which would
flatten it at 10 iterations. Its hinges are the same in every direction, so they are scaled until the pressed
face, on hinged edges, is as stiff at its middle as Navier's series says that the board is.
"""

import itertools
import time

import newton
import numpy as np
import warp as wp

NAME = f"Newton {newton.__version__}"
CONTACT = 1e6  # N/m
CONTACT_GAP = 0.002  # m

# The B preset, and the default crease.
D11, D22, D12, D66 = 3.9, 2.1, 0.76, 0.94  # N m
AREAL_MASS, STRETCHING, POISSON_RATIO, CREASE = 0.42, 1.5e6, 0.28, 10.0


def hinge_weights(points: np.ndarray, hinges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each flat hinge's angle per rise of its wings and ends, and its length over its wings' area."""
    edge = points[hinges[:, 3]] - points[hinges[:, 2]]
    length = np.linalg.norm(edge, axis=1, keepdims=True)
    wings = points[hinges[:, :2]] - points[hinges[:, 2:3]]
    heights = np.linalg.norm(np.cross(wings, edge[:, None]), axis=2) / length
    along = np.einsum("hwk,hk->hw", wings, edge) / length**2
    ends = [-((1 - along) / heights).sum(axis=1), -(along / heights).sum(axis=1)]
    return np.column_stack([1 / heights, *ends]), 2 / heights.sum(axis=1)


def hinge_stiffnesses(points: np.ndarray, hinges: np.ndarray) -> np.ndarray:
    """A hinge's energy is its stiffness times its length times half the square of its angle."""
    weights, shapes = hinge_weights(points, hinges)
    lengths = np.linalg.norm(points[hinges[:, 3]] - points[hinges[:, 2]], axis=1)
    low, high = points.min(axis=0), points.max(axis=0)
    on_top = np.isclose(points[:, 2], high[2])
    is_inner = on_top & (np.abs(points[:, :2]) < high[:2] - 1e-5).all(axis=1)
    rows = np.zeros((len(hinges), len(points)))
    np.put_along_axis(rows, hinges, weights * np.sqrt(shapes * lengths)[:, None], axis=1)
    rows = rows[on_top[hinges].all(axis=1)][:, is_inner]
    middle = np.linalg.norm(points[is_inner, :2], axis=1).argmin()
    sides, waves = high - low, np.pi * np.arange(1, 200, 2)
    a, b = (waves[:, None] / sides[0]) ** 2, (waves / sides[1]) ** 2
    navier = 4 / sides[0] / sides[1] * (1 / (D11 * a**2 + 2 * (D12 + 2 * D66) * a * b + D22 * b**2)).sum()
    is_flat = (np.ptp(points[hinges], axis=1) < 1e-6).any(axis=1)
    return np.where(is_flat, shapes * np.linalg.inv(rows.T @ rows)[middle, middle] / navier, CREASE)


def build(
    vertices: np.ndarray, triangles: np.ndarray, held: np.ndarray, radius: float, height: float
) -> newton.Model:
    builder = newton.ModelBuilder()
    ball = builder.add_body(xform=wp.transform((0, 0, height)), is_kinematic=True)
    builder.add_shape_sphere(ball, radius=radius, cfg=builder.ShapeConfig(ke=CONTACT, kd=0.0, mu=0.0))
    tension = STRETCHING / (1 - POISSON_RATIO**2)
    builder.add_cloth_mesh(
        pos=wp.vec3(),
        rot=wp.quat_identity(),
        scale=1.0,
        vel=wp.vec3(),
        vertices=vertices.tolist(),
        indices=triangles.ravel().tolist(),
        density=AREAL_MASS,
        tri_ke=tension * (1 - POISSON_RATIO) / 2,
        tri_ka=tension * POISSON_RATIO,
        tri_kd=0.0,
        particle_radius=0.0,
    )
    for vertex in np.flatnonzero(held):
        builder.particle_mass[vertex] = 0.0
    stiffnesses = hinge_stiffnesses(vertices, np.array(builder.edge_indices))
    builder.edge_bending_properties = [(float(stiffness), 0.0) for stiffness in stiffnesses]
    builder.color(include_bending=True)
    model = builder.finalize(device="cpu")
    model.set_gravity((0.0, 0.0, 0.0))
    model.soft_contact_ke, model.soft_contact_kd, model.soft_contact_mu = CONTACT, 0.0, 0.0
    return model


def simulate(
    surface: tuple[np.ndarray, np.ndarray, np.ndarray],
    radius: float,
    heights: np.ndarray,
    step: float,
    substeps: int,
    iterations: int,
) -> tuple[float, np.ndarray]:
    """The median CPU seconds of a step, and each one's mean force. `surface` also says what is held."""
    wp.config.log_level = wp.LOG_WARNING
    model = build(*surface, radius, heights[0])
    solver = newton.solvers.SolverVBD(model, iterations=iterations, integrate_with_external_rigid_solver=True)
    pipeline = newton.CollisionPipeline(model, soft_contact_gap=CONTACT_GAP)
    contacts, control, now, then = pipeline.contacts(), model.control(), model.state(), model.state()

    def advance() -> None:
        solver.step(now, then, control, contacts, step / substeps)
        now.assign(then)

    pipeline.collide(now, contacts)  # these two compile the kernels
    advance()
    now.assign(model.state())
    with wp.ScopedCapture(device="cpu") as search:  # a replay leaves Python out of the time
        pipeline.collide(now, contacts)
    with wp.ScopedCapture(device="cpu") as substep:
        advance()
    seconds, forces = [], []
    for before, after in itertools.pairwise(heights):
        start = time.process_time()
        wp.capture_launch(search.graph)
        seconds.append(time.process_time() - start)
        forces.append(0.0)
        for height in np.linspace(before, after, substeps + 1)[1:]:
            then.body_q.numpy()[0, 2] = height
            start = time.process_time()
            wp.capture_launch(substep.graph)
            seconds[-1] += time.process_time() - start
            distances = np.linalg.norm(
                now.particle_q.numpy().astype(float) - [0, 0, np.float32(height)], axis=1
            )
            forces[-1] += CONTACT * np.maximum(radius - distances, 0).sum() / substeps
    return float(np.median(seconds)), np.array(forces)
