"""Steps a MuJoCo model and a world together."""

import json
import struct
import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from ctypes import addressof, c_void_p
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from .._errors import Error, InputError, InputWarning, require_known
from .._input import decode_text
from .._library import call, core
from .._scene import Scene, SceneLike
from .._stepping import MAX_STEPS
from .._structs import HealthFlag, HealthState, LinkTiming
from .._values import Floats, as_mapping, changes, encode, to_json, whole_number
from .._world import World
from . import _shapes
from ._drawing import draw
from ._links import Link, LinkState, pad_masses

WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
SIZES = ("nq", "nv", "nu", "na", "nbody", "ngeom", "nsite", "nmocap", "nsensordata", "nbuffer")
RUNGE_KUTTA = int(mujoco.mjtIntegrator.mjINT_RK4)
NO_GRAVITY = int(mujoco.mjtDisableBit.mjDSBL_GRAVITY)
SHORTEST_STEP, LONGEST_STEP = 1e-6, 1.0  # s, as in a scene
LONGEST_NAME = 200  # bytes, as in a scene
HEADER = struct.Struct("<8sII")  # of a saved state: a mark, the version, and the count of MuJoCo's numbers
MARK, VERSION = b"dnmujoco", 1

find_inertia = getattr(mujoco, "mj_makeM", mujoco.mj_crb)


class StiffCouplingWarning(RuntimeWarning):
    """The robot is too light for the cups or a pad at this timestep, and may ring or blow up."""


class WorldInvalidError(Error):
    """The world is INVALID. Both engines are as they were before the step."""


def _listed(scene: dict[str, Any], key: str, default_name: str) -> dict[str, dict[str, Any]]:
    """Return a list's objects by name. What is malformed is left for the C reader to refuse."""
    items = scene[key] if isinstance(scene.get(key), list) else []
    return {str(o.get("name") or f"{default_name}{i}"): o for i, o in enumerate(items) if isinstance(o, dict)}


class Simulation:
    """A MuJoCo model and a world, which step together at the model's timestep and under its gravity.

    `grippers` gives the site of each of the scene's grippers that the robot carries. `pads` names the moving
    geoms or bodies that touch films and cartons. Static geoms are mirrored if a geom of that `contype` and
    `conaffinity` would collide with them. The simulation starts from `data` as it stands.

    A geom is static if no joint or mocap body lies between it and the world. It keeps its name, or becomes
    "geom 7" by its id if that is missing or taken. A primitive keeps its shape, an ellipsoid becomes a hull
    within 2% of it, and a mesh becomes its convex hull of up to 4,096 vertices. A height field or a signed
    distance field is left out, with a warning.

    A pad that names a body is made of the hulls of those of its geoms that `contype` and `conaffinity`
    select. At a timestep over 1 ms the world takes substeps.
    """

    model: mujoco.MjModel
    data: mujoco.MjData
    world: World
    mirrored: dict[int, str]
    """The name in the world of each static geom, by its id."""

    def __init__(
        self,
        model: mujoco.MjModel,
        data: mujoco.MjData,
        scene: SceneLike,
        *,
        grippers: Mapping[str, str] | None = None,
        pads: Sequence[str] = (),
        set: Mapping[str, Any] | None = None,
        contype: int = 1,
        conaffinity: int = 1,
    ) -> None:
        if not isinstance(model, mujoco.MjModel) or not isinstance(data, mujoco.MjData):
            raise InputError("the model or the data is not MuJoCo's; give an MjModel, and then its MjData")
        if any(getattr(data.model, size) != getattr(model, size) for size in SIZES):
            raise InputError("the data is of another model; give mujoco.MjData(model)")
        if not isinstance(grippers, Mapping | None):
            raise InputError(
                f'grippers is {grippers!r:.80}; give a site for each, as in {{"tool": "flange"}}'
            )
        if isinstance(pads, str) or not isinstance(pads, Iterable):
            raise InputError(f'pads is {pads!r:.80}; give a list of names, as in ["left", "right"]')
        self.model, self.data = model, data
        self._masks = tuple(
            whole_number(m, "contype or conaffinity", 0, 2**32 - 1) for m in (contype, conaffinity)
        )
        self._sites = {name: _shapes.find(model, "site", site) for name, site in (grippers or {}).items()}
        for name, site in (grippers or {}).items():
            if self._sites[name] < 0:
                raise _shapes.unknown_name(model, site, "site")
        pad_geoms = [(name, _shapes.pad_geoms(model, name, *self._masks)) for name in pads]
        geoms = [geom for _, own in pad_geoms for geom in own]
        if len({*geoms}) < len(geoms):
            raise InputError("a geom is in two pads; name it once")
        self._pads = dict(pad_geoms)
        self._scene, self._set = Scene.of(scene), dict[str, Any]()
        self.restart(set)

    def restart(self, set: Mapping[str, Any] | None = None) -> None:
        """Make the world anew, round the model and the data as they stand, with further values from `set`."""
        timestep = float(self.model.opt.timestep)
        if not SHORTEST_STEP <= timestep <= LONGEST_STEP:
            raise InputError(
                f"the timestep is {timestep:g} s; give from {SHORTEST_STEP:g} to {LONGEST_STEP:g} s"
            )
        values = {**self._set, **as_mapping(set, "set")}
        links = self._make_links()
        path, text = self._scene._arguments
        stated = json.loads(decode_text(text or b"null"))
        mirrored = self._complete(stated, links) if isinstance(stated, dict) else {}
        inputs = self.world._scene.inputs() if hasattr(self, "world") else None
        scene = Scene(path, encode(to_json(stated, "the scene"), "the scene"), inputs)
        handle = scene.create_world(changes(values))
        if handle.step_size != timestep:
            raise InputError("set changes the step; change model.opt.timestep instead")
        if not hasattr(self, "world"):
            self.world = World.__new__(World)
        self.world._start(scene, handle)
        self.mirrored, self._set = mirrored, values
        self._attach(links)
        self._start = self._mujoco_state()
        self._refresh()

    def _make_links(self) -> dict[str, Link]:
        links = {name: Link(self.model, self.data, "site", site) for name, site in self._sites.items()}
        links |= {name: Link(self.model, self.data, "geom", geoms[0]) for name, geoms in self._pads.items()}
        self._read(links.values())
        return links

    def _attach(self, links: dict[str, Link]) -> None:
        for name, link in links.items():
            link.raw.object = self.world.names.index(name)
        self._links = links
        self._addresses = (c_void_p * len(links))(*(addressof(link.raw) for link in links.values()))
        self._time = self.data.time
        self._too_stiff: set[str] = set()

    def _complete(self, scene: dict[str, Any], links: dict[str, Link]) -> dict[int, str]:
        """Give the scene the model's step, gravity, tools, pads and static geoms."""
        model, data = self.model, self.data
        scene["step"] = model.opt.timestep
        scene["gravity"] = [0, 0, 0] if model.opt.disableflags & NO_GRAVITY else model.opt.gravity
        tools = _listed(scene, "grippers", "gripper")
        for name in self._sites:
            if name not in tools:
                raise InputError(
                    f"the scene has no gripper called {name!r:.80}; add it, or name one of {[*tools]}"
                )
            place = _shapes.place(links[name].position, links[name].axes)
            tools[name].update(place, drive=None, chirp=None, trajectory=None)
        others = {"bodies": "body", "cartons": "carton", "films": "film"}
        taken = {*tools, *(name for key, word in others.items() for name in _listed(scene, key, word))}
        if shared := taken & {*self._pads}:
            raise InputError(f"a pad and an object of the scene are both called {min(shared)!r}; rename one")
        taken |= {*self._pads}
        radii = [
            max(
                np.linalg.norm(data.geom_xpos[g] - data.geom_xpos[geoms[0]]) + model.geom_rbound[g]
                for g in geoms
            )
            for geoms in self._pads.values()
        ]
        masses = pad_masses(model, data, [links[name] for name in self._pads], radii)
        bodies = [
            {"name": name, "motion": "dynamic", "mass": mass, **_shapes.body_of(model, data, geoms)}
            for (name, geoms), mass in zip(self._pads.items(), masses, strict=True)
        ]
        mirrored = {}
        for geom in self._static_geoms():
            name = model.geom(geom).name
            if not name or not name.isprintable() or len(name.encode()) > LONGEST_NAME or name in taken:
                name = f"geom {geom}"
            while name in taken:
                name += "'"
            taken.add(name)
            mirrored[geom] = name
            bodies.append({"name": name, **_shapes.body_of(model, data, [geom])})
        if isinstance(scene.get("bodies"), list | None):
            scene["bodies"] = (scene.get("bodies") or []) + bodies
        return mirrored

    def _static_geoms(self) -> Iterable[int]:
        model = self.model
        for geom in range(model.ngeom):
            if _shapes.collides(model, geom, *self._masks) and _shapes.is_static(
                model, model.geom_bodyid[geom]
            ):
                if kind := _shapes.NOT_CONVEX.get(int(model.geom_type[geom])):
                    what = f"geom {model.geom(geom).name or geom!r} is {kind}, which is not mirrored"
                    warnings.warn(f"{what}; give the scene a body in its place", InputWarning, stacklevel=5)
                else:
                    yield geom

    def _read(self, links: Iterable[Link]) -> None:
        """MuJoCo leaves its frames a step behind. mj_step1 would bring them up, but has no Runge-Kutta."""
        model, data = self.model, self.data
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        find_inertia(model, data)
        mujoco.mj_factorM(model, data)
        timing = LinkTiming.SYNCHRONOUS if model.opt.integrator == RUNGE_KUTTA else LinkTiming.STAGGERED
        for link in links:
            link.read(timing)

    def step(self, steps: int = 1) -> HealthState:
        """Take the place of mj_step. `data.xfrc_applied` is left as it was found."""
        if self.model.opt.timestep != self.world.step_size:
            raise InputError("the model's timestep has changed; call restart()")
        for _ in range(whole_number(steps, "steps", 0, MAX_STEPS)):
            self._step()
        return self.world.health.state

    def _step(self) -> None:
        model, data, world, links = self.model, self.data, self.world, self._links.values()
        if data.time != self._time:
            raise InputError(
                f"MuJoCo's time is {data.time:g} s and not {self._time:g} s, so it was stepped or reset "
                "alone, or reset itself after blowing up; call reset(), restore() or restart()"
            )
        self._read(links)
        with world._lock:
            address = world._open().address
            before = core.dn_world_time(address)
            call(core.dn_world_step_linked, address, self._addresses, len(links))
            if core.dn_world_time(address) == before:
                health = world.health
                flags = " and ".join(str(flag.name) for flag in HealthFlag if flag in health.flags)
                raise WorldInvalidError(
                    f"the world is INVALID at {before:g} s, with {flags} on {health.object!r}: "
                    f"{health.fix}; then call reset() or restore()"
                )
        users = [link.applied.copy() for link in links]
        self._time += world.step_size
        try:
            for link in links:
                link.applied += link.wrench
            mujoco.mj_step(model, data)
        finally:
            for link, wrench in zip(links, users, strict=True):
                link.applied[:] = wrench
        if abs(data.time - self._time) < world.step_size / 2:  # an integrator may round its own way
            self._time = data.time
        for name, link in self._links.items():
            if link.raw.stiffness_ratio > 1 and name not in self._too_stiff:
                self._warn_of(name, link)

    def _warn_of(self, name: str, link: Link) -> None:
        self._too_stiff.add(name)
        ratio, body = link.raw.stiffness_ratio, self.model.body(link.body).name or link.body
        remedy = (
            "call restart() in this pose, which sizes the pad for it"
            if link.is_pad
            else f"shorten the timestep to {self.world.step_size / ratio:.2g} s or less, or give that "
            f"body and its joints {ratio:.2g} times the inertia and armature; a full grip may need more"
        )
        message = f"{name!r} is {ratio:.3g} times too stiff for body {body!r} at {self.world.time:g} s"
        warnings.warn(f"{message}, and may ring; {remedy}", StiffCouplingWarning, stacklevel=4)

    def link(self, name: str) -> LinkState:
        """Return what a gripper or a pad put on the robot in the last step."""
        if name not in self._links:
            raise InputError(f"{name!r:.80} is not on the robot; name one of {[*self._links]}")
        return self._links[name].state()

    def draw(self, scene: mujoco.MjvScene, colours: Mapping[str, ArrayLike] | None = None) -> None:
        """Add what the model lacks to `renderer.scene` or `viewer.user_scn`."""
        known = {*self.mirrored.values(), *self._pads}
        draw(self.world, scene, [name for name in self.world.names if name not in known], colours)

    def _mujoco_state(self) -> Floats:
        state = np.empty(mujoco.mj_stateSize(self.model, WHOLE_STATE))
        mujoco.mj_getState(self.model, self.data, state, WHOLE_STATE)
        return state

    def _refresh(self, state: Floats | None = None) -> None:
        """Bring MuJoCo's frames up to its state, which mj_forward must not change."""
        state = self._mujoco_state() if state is None else state
        mujoco.mj_setState(self.model, self.data, state, WHOLE_STATE)
        mujoco.mj_forward(self.model, self.data)
        mujoco.mj_setState(self.model, self.data, state, WHOLE_STATE)
        self._time = self.data.time
        for link in self._links.values():
            link.wrench[:] = link.raw.give = link.raw.stiffness_ratio = 0

    def reset(self) -> None:
        """Take both engines back to the start."""
        self.world.reset()
        mujoco.mj_resetData(self.model, self.data)
        self._refresh(self._start)

    def save(self) -> bytes:
        """Return all that changes in both engines."""
        state = self._mujoco_state()
        return HEADER.pack(MARK, VERSION, len(state)) + state.astype("<f8").tobytes() + self.world.save()

    def restore(self, state: bytes) -> None:
        """A refused state changes nothing."""
        count = len(self._start)
        if isinstance(state, bytes | bytearray) and state.startswith(MARK) and len(state) >= HEADER.size:
            require_known(HEADER.unpack_from(state)[1], VERSION, "the state")
        header, end = HEADER.pack(MARK, VERSION, count), HEADER.size + 8 * count
        if not isinstance(state, bytes | bytearray) or not state.startswith(header) or len(state) < end:
            raise InputError("the state is not one of this model; give the bytes that save() returned")
        self.world.restore(state[end:])
        self._refresh(np.frombuffer(state, "<f8", count, HEADER.size).astype(float))

    def __getstate__(self) -> dict[str, Any]:
        kept = ("model", "world", "mirrored", "_masks", "_sites", "_pads", "_scene", "_set", "_start")
        return {
            "version": 1,
            "state": self._mujoco_state(),
            "kept": {key: getattr(self, key) for key in kept},
        }

    def __setstate__(self, saved: dict[str, Any]) -> None:
        require_known(saved["version"], 1, "the pickle")
        vars(self).update(saved["kept"])
        self.data = mujoco.MjData(self.model)
        self._attach(self._make_links())
        self._refresh(saved["state"])

    def __copy__(self) -> "Simulation":
        return deepcopy(self)
