"""The drape as a flex of MuJoCo."""

import time
from dataclasses import dataclass

import mujoco
import numpy as np
import sheets

NAME = f"MuJoCo {mujoco.__version__}"
HAS_IPC = hasattr(mujoco.MjModel, "flex_ipc")


@dataclass(frozen=True)
class Flex:
    step: float  # s
    elastic: bool  # or else each edge's length is an equality
    ipc: bool = False
    bends: bool = False  # and is damped, as Dunnage's film is; only if elastic
    solver: str = "Newton"
    iterations: int = 100
    impedance: float = 0.99  # of contacts and equalities
    radius: float = 0.0005  # m

    @property
    def integrator(self) -> str:
        return "discrete" if self.elastic or self.ipc else "Euler"

    def __str__(self) -> str:
        return (
            f"{'elastic' if self.elastic else 'edge equality'}{', ipc' if self.ipc else ''}, "
            f"{1000 * self.step:.3g} ms, {self.integrator}, {self.solver} x {self.iterations}, "
            f"impedance {self.impedance:g}, radius {1000 * self.radius:g} mm"
            f"{'' if self.bends else ', no bending'}"
        )

    def model(self, cells: int) -> mujoco.MjModel:
        vertices, triangles = sheets.grid(cells)
        softness = f'solref="{2 * self.step} 1" solimp="{self.impedance} {self.impedance} 0.001"'
        mode, damping = ("both", 0.001) if self.bends else ("stretch", 0)
        material = (
            f'<elasticity young="{sheets.YOUNGS_MODULUS}" poisson="{sheets.POISSON_RATIO}" '
            f'thickness="{sheets.THICKNESS}" elastic2d="{mode}" damping="{damping}"/>'
            if self.elastic
            else f'<edge equality="true" {softness}/>'
        )
        ipc = 'ipc="true"' if self.ipc else ""
        half = sheets.CUBE / 2
        return mujoco.MjModel.from_xml_string(f"""
            <mujoco>
              <size memory="1G"/>
              <option timestep="{self.step}" integrator="{self.integrator}" solver="{self.solver}"
                      iterations="{self.iterations}" tolerance="1e-6" jacobian="sparse">
                <flag autoreset="disable" island="disable"/>
              </option>
              <default><geom friction="{sheets.PAIR_FRICTION}"/></default>
              <worldbody>
                <geom type="plane" size="1 1 0.1"/>
                <geom type="box" size="{half} {half} {half}" pos="0 0 {half}"/>
                <flexcomp name="sheet" type="direct" dim="2" radius="{self.radius}"
                          mass="{sheets.DENSITY * sheets.THICKNESS * sheets.SIDE**2}"
                          point="{" ".join(map(str, vertices.ravel()))}"
                          element="{" ".join(map(str, triangles.ravel()))}">
                  <contact selfcollide="none" priority="1" friction="{sheets.PAIR_FRICTION}"
                           {softness} {ipc}/>
                  {material}
                </flexcomp>
              </worldbody>
            </mujoco>""")

    def simulate(self, cells: int, duration: float) -> tuple[float, sheets.Motion]:
        """The CPU seconds of the steps alone, and the frames."""
        # A solver cut short on purpose would log its warnings in the working folder.
        handler = mujoco.get_mju_user_warning()
        mujoco.set_mju_user_warning(lambda _: None)
        try:
            return self.run(self.model(cells), cells, duration)
        finally:
            mujoco.set_mju_user_warning(handler)

    def run(self, model: mujoco.MjModel, cells: int, duration: float) -> tuple[float, sheets.Motion]:
        data = mujoco.MjData(model)
        mujoco.mj_step(model, data)
        mujoco.mj_resetData(model, data)
        vertices, triangles = sheets.grid(cells)
        frames, seconds = [vertices], 0.0
        for _ in range(round(duration * sheets.FRAME_RATE)):
            start = time.process_time()
            mujoco.mj_step(model, data, round(1 / sheets.FRAME_RATE / self.step))
            seconds += time.process_time() - start
            frames.append(vertices + data.qpos.reshape(-1, 3))
        return seconds, sheets.Motion(np.array(frames), triangles)


# Of each kind, the fastest stable settings that were found, and then more accurate ones.
CANDIDATES = (
    Flex(0.01 / 3, elastic=False, solver="CG", iterations=10, impedance=0.9, radius=0.0015),
    Flex(0.00125, elastic=False, solver="CG", iterations=20, impedance=0.9, radius=0.0015),
    Flex(0.01, elastic=True, iterations=1, impedance=0.9, radius=0.0015),
    Flex(0.01, elastic=True, bends=True, solver="CG", radius=0.0015),
    Flex(0.005, elastic=True, iterations=2, radius=0.0015),
    Flex(0.01, elastic=True, ipc=True, solver="CG", iterations=10),
    Flex(0.005, elastic=True, ipc=True, bends=True),
)
SETTINGS = [flex for flex in CANDIDATES if HAS_IPC or not flex.ipc]
