"""The drape in Newton's VBD solver, on the CPU."""

import time
from dataclasses import dataclass

import newton
import numpy as np
import sheets
import warp as wp

NAME = f"Newton {newton.__version__}"
CONTACT_GAP = 0.002  # m, within which contacts are looked for


@dataclass(frozen=True)
class Vbd:
    step: float  # s
    iterations: int
    membrane: float  # its stiffness, as a share of the real one
    contact: float  # N/m
    surface: bool = False  # whether edges and faces make contact, besides vertices
    bends: bool = True
    radius: float = 0.0005  # m

    def __str__(self) -> str:
        return (
            f"VBD x {self.iterations}, {1000 * self.step:.3g} ms, membrane x {self.membrane:g}, "
            f"{'surface' if self.surface else 'vertex'} contact of {self.contact:g} N/m, "
            f"radius {1000 * self.radius:g} mm{'' if self.bends else ', no bending'}"
        )

    def model(self, cells: int) -> newton.Model:
        vertices, triangles = sheets.grid(cells)
        poisson, half = sheets.POISSON_RATIO, sheets.CUBE / 2
        tension = sheets.YOUNGS_MODULUS * sheets.THICKNESS / (1 - poisson**2)
        builder = newton.ModelBuilder()
        surface = newton.ModelBuilder.ShapeConfig(ke=self.contact, kd=0.0, mu=sheets.PAIR_FRICTION)
        builder.add_ground_plane(cfg=surface)
        builder.add_shape_box(-1, xform=wp.transform((0, 0, half)), hx=half, hy=half, hz=half, cfg=surface)
        builder.add_cloth_mesh(
            pos=wp.vec3(),
            rot=wp.quat_identity(),
            scale=1.0,
            vel=wp.vec3(),
            vertices=vertices.tolist(),
            indices=triangles.ravel().tolist(),
            density=sheets.DENSITY * sheets.THICKNESS,
            tri_ke=self.membrane * tension * (1 - poisson) / 2,
            tri_ka=self.membrane * tension * poisson,
            tri_kd=0.0,
            # A hinge's energy is its stiffness times its length times half the square of its angle.
            edge_ke=tension * sheets.THICKNESS**2 / 12 / (sheets.SIDE / cells) if self.bends else 0.0,
            edge_kd=0.0,
            particle_radius=self.radius,
        )
        builder.color(include_bending=self.bends)
        model = builder.finalize(device="cpu")
        model.soft_contact_ke, model.soft_contact_kd = self.contact, 0.0
        model.soft_contact_mu = sheets.PAIR_FRICTION
        return model

    def simulate(self, cells: int, duration: float) -> tuple[float, sheets.Motion]:
        """The CPU seconds of the steps alone, and the frames."""
        wp.config.log_level = wp.LOG_WARNING
        model = self.model(cells)
        solver = newton.solvers.SolverVBD(model, iterations=self.iterations)
        pipeline = newton.CollisionPipeline(
            model, soft_contact_gap=CONTACT_GAP, enable_rigid_soft_full_surface_contact=self.surface
        )
        contacts, control, now, then = pipeline.contacts(), model.control(), model.state(), model.state()

        def advance() -> None:
            pipeline.collide(now, contacts)
            solver.step(now, then, control, contacts, self.step)
            now.assign(then)

        advance()  # compiles the kernels
        now.assign(model.state())
        with wp.ScopedCapture(device="cpu") as capture:  # a replay leaves Python out of the time
            advance()
        frames, seconds = [now.particle_q.numpy().astype(float)], 0.0
        for _ in range(round(duration * sheets.FRAME_RATE)):
            start = time.process_time()
            for _ in range(round(1 / sheets.FRAME_RATE / self.step)):
                wp.capture_launch(capture.graph)
            seconds += time.process_time() - start
            frames.append(now.particle_q.numpy().astype(float))
        return seconds, sheets.Motion(np.array(frames), sheets.grid(cells)[1])


# The fastest stable settings that were found, without bending and with it, and then more accurate ones.
SETTINGS = (
    Vbd(0.0025, iterations=1, membrane=0.1, contact=1e3, bends=False, radius=0.0015),
    Vbd(0.002, iterations=1, membrane=1, contact=1e4, bends=False, radius=0.0015),
    Vbd(0.0025, iterations=1, membrane=0.1, contact=1e3, radius=0.0015),
    Vbd(0.00025, iterations=1, membrane=0.1, contact=1e4, surface=True),
    Vbd(0.0001, iterations=2, membrane=0.1, contact=1e4, surface=True, bends=False),
)
