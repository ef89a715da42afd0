"""The coupling with MuJoCo: its forces against mechanics, its stability, and its states."""

import copy
import pickle
import warnings

import dunnage
import mujoco
import numpy as np
import pytest
from dunnage.mujoco import Simulation, StiffCouplingWarning, WorldInvalidError

pytestmark = pytest.mark.filterwarnings("error")

GRAVITY = 9.81
INTEGRATORS = ["Euler", "implicit", "implicitfast", "RK4"]
INTEGRATORS += ["discrete"] * hasattr(mujoco.mjtIntegrator, "mjINT_DISCRETE")


def simulate(xml, scene, **options):
    model = mujoco.MjModel.from_xml_string(xml)
    return Simulation(model, mujoco.MjData(model), scene, **options)


def one_axis(stiffness, integrator="Euler", timestep=0.002, damping=20):
    """Half a kilogram stands on one dry cup, which is a plain spring, 10% from its place of rest."""
    sag = 0.5 * GRAVITY / stiffness
    xml = f"""<mujoco><option timestep="{timestep}" integrator="{integrator}"/><worldbody>
      <geom type="plane" size="1 1 1"/>
      <body name="slider" pos="0 0 {-1.1 * sag}"><joint type="slide" damping="{damping}"/><site name="lips"/>
        <inertial pos="0 0 0" mass="0.5" diaginertia="1 1 1"/></body></worldbody></mujoco>"""
    cup = {
        "bellows_stiffness": 1 / (1 / stiffness - 1e-7),
        "lip_stiffness": 1e7,
        "bellows_damping": 0.1,
        "volume": 1,
    }
    return simulate(
        xml, {"grippers": [{"name": "tool", "cups": [1, 1], "cup": cup}]}, grippers={"tool": "lips"}
    )


def step_late(simulation):
    """The usual way: MuJoCo steps under the last force, and the world then follows."""
    model, data, world = simulation.model, simulation.data, simulation.world
    data.xfrc_applied[1, :3] = world.gripper("tool").force if data.time else (0, 0, 1.1 * 0.5 * GRAVITY)
    mujoco.mj_step(model, data)
    world.move("tool", model.body_pos[1] + (0, 0, data.qpos[0]))
    world.step()


def ringing(simulation, step=Simulation.step):
    """The force's departure from the weight after 0.6 s, as a share of that at the start."""
    forces = []
    for _ in range(round(0.6 / simulation.world.step_size)):
        step(simulation)
        forces.append(simulation.world.gripper("tool").force[2])
    return np.abs(np.array(forces[-50:]) / (0.5 * GRAVITY) - 1).max() / 0.1


@pytest.mark.parametrize("stiffness", [5e3, 20e3, 50e3, 245e3])
def test_the_same_steps_force_is_stable_where_a_late_one_is_not(stiffness):
    assert ringing(one_axis(stiffness)) < 0.01
    assert (ringing(one_axis(stiffness), step_late) > 1) == (stiffness > 5e3)


@pytest.mark.parametrize("integrator", INTEGRATORS)
def test_no_integrator_feeds_the_ringing_of_an_undamped_axis(integrator):
    simulation = one_axis(240e3, integrator, damping=0)
    # Runge-Kutta takes the force half a step ahead, where a steady ringing is 1.39 times as large.
    assert ringing(simulation) < (1.39 if integrator == "RK4" else 0.01)
    assert simulation.link("tool").stiffness_ratio == pytest.approx(240e3 * 0.002**2 / 0.5 / 2, rel=0.01)


def test_a_stiffer_cup_is_flagged_once_and_the_remedy_cures_it():
    with pytest.warns(StiffCouplingWarning, match=r"1\.6 times too stiff for body 'slider'") as caught:
        assert ringing(one_axis(400e3)) > 1
    assert len(caught) == 1
    timestep = float(str(caught[0].message).split("timestep to ")[1].split()[0])
    assert ringing(one_axis(400e3, timestep=timestep)) < 0.01


CARTON = {"name": "box", "contents": {"mass": 2, "centre": [0.02, 0.03, 0]}, "position": [0, 0, 0.0425]}
PICK = {"cartons": [CARTON], "grippers": [{"name": "tool", "cups": [4, 6], "vacuum": [{"on": True}]}]}


def wrist(mass=2.0, timestep=0.002, integrator="implicitfast"):
    """A tool on a lift and a sprung ball joint, with turned axes, and its centre of mass off the site."""
    inertia = 0.01 * mass
    xml = f"""<mujoco><option timestep="{timestep}" integrator="{integrator}"/><worldbody>
      <geom type="plane" size="1 1 1"/>
      <body pos="0 0 0.183" gravcomp="1"><joint name="lift" type="slide"/>
        <inertial pos="0 0 0" mass="0.01" diaginertia="1 1 1"/>
        <body name="tool" euler="0 0 90" gravcomp="1"><joint type="ball" stiffness="100" damping="0.5"/>
          <inertial pos="0.03 0.01 -0.02" mass="{mass}" diaginertia="{inertia} {inertia} {inertia}"/>
          <site name="flange"/><site name="lips" pos="0 0 -0.1" euler="0 0 -90"/></body></body></worldbody>
      <actuator><position joint="lift" kp="5000" kv="50"/></actuator></mujoco>"""
    return simulate(xml, PICK, grippers={"tool": "lips"})


def lift(simulation, seconds):
    for _ in range(round(seconds / simulation.world.step_size)):
        simulation.data.ctrl[0] = 0.05 * np.clip((simulation.data.time - 0.3) / 0.3, 0, 1)
        simulation.step()


def assert_carries_the_weight(simulation):
    """The joints' forces are the carton's weight, and its moment about the ball."""
    model, data, box = simulation.model, simulation.data, simulation.world.object("box")
    weight = np.array([0, 0, -box.mass * GRAVITY])
    moment = np.cross(box.centre_of_mass - data.body("tool").xpos, weight)
    turn = np.zeros(3)
    mujoco.mju_quat2Vel(turn, data.qpos[1:5], 1)
    assert data.actuator_force[0] == pytest.approx(-weight[2], rel=0.01)
    in_world = data.body("tool").xmat.reshape(3, 3) @ (model.jnt_stiffness[1] * turn)
    assert in_world == pytest.approx(moment, abs=0.02 * np.linalg.norm(moment))
    assert simulation.link("tool").force == pytest.approx(weight, abs=0.2)


@pytest.mark.parametrize(
    ("timestep", "integrator"), [(0.002, "implicitfast"), (0.0007, "Euler"), (0.003, "RK4")]
)
def test_the_joints_carry_the_cartons_weight_and_its_moment(timestep, integrator):
    simulation = wrist(4, timestep, integrator)
    lift(simulation, 2.5)
    assert_carries_the_weight(simulation)
    assert simulation.world.time == pytest.approx(simulation.data.time)


def test_a_light_wrist_is_flagged_and_holds_at_a_shorter_step():
    with warnings.catch_warnings():
        warnings.simplefilter("error", StiffCouplingWarning)
        with pytest.raises(StiffCouplingWarning, match="shorten the timestep"):
            lift(wrist(0.1), 1)
    simulation = wrist(0.1, 0.0004)
    lift(simulation, 2)
    assert_carries_the_weight(simulation)


def test_the_users_own_forces_add_to_ours_and_stay():
    simulation = one_axis(50e3)
    simulation.data.xfrc_applied[1] = mine = [0.1, 0.2, -3.3, 0.4, 0.5, 0.6]
    simulation.data.qfrc_applied[0] = -2
    simulation.step(400)
    assert simulation.link("tool").force[2] == pytest.approx(0.5 * GRAVITY + 5.3, rel=1e-3)
    assert simulation.data.xfrc_applied[1].tolist() == mine


def test_two_grippers_on_a_free_body_and_their_carton_keep_their_momentum():
    xml = """<mujoco><option gravity="0 0 0"/><worldbody><body name="tool" pos="0 0 0.083"><freejoint/>
      <inertial pos="0.02 0 0.05" mass="3" diaginertia="0.03 0.04 0.05"/>
      <site name="a" pos="0 -0.06 0"/><site name="b" pos="0 0.06 0"/></body></worldbody></mujoco>"""
    tools = [{"name": name, "cups": [3, 2], "vacuum": [{}], "air": {"ejectors": 100}} for name in "ab"]
    simulation = simulate(xml, {"cartons": [CARTON], "grippers": tools}, grippers={"a": "a", "b": "b"})
    model, data = simulation.model, simulation.data
    data.qvel[:] = 0.2, 0, -0.3, 0, 0, 0.5

    def momenta():
        mujoco.mj_forward(model, data)
        mujoco.mj_subtreeVel(model, data)
        box, own = simulation.world.object("box"), 3 * data.subtree_linvel[1]
        angular = data.subtree_angmom[1] + np.cross(data.xipos[1], own) + box.angular_momentum
        return own + box.mass * box.velocity, angular + np.cross(box.centre_of_mass, box.mass * box.velocity)

    before = momenta()
    simulation.step(300)
    assert simulation.world.grasp("a", "box").held
    assert simulation.world.object("box").velocity[0] > 0.08
    for now, then in zip(momenta(), before, strict=True):
        assert now == pytest.approx(then, abs=0.005 * np.linalg.norm(then))


def test_a_mocap_body_carries_a_gripper():
    xml = """<mujoco><worldbody><geom type="plane" size="1 1 1"/>
      <body mocap="true" pos="0 0 0.083"><site name="lips"/></body></worldbody></mujoco>"""
    simulation = simulate(xml, PICK, grippers={"tool": "lips"})
    for step in range(600):
        simulation.data.mocap_pos[0] += np.array([0.1, 0, 0.2]) * 0.002 * np.clip((step - 200) / 200, 0, 1)
        simulation.step()
    assert simulation.world.object("tool").position == pytest.approx(simulation.data.mocap_pos[0])
    assert simulation.world.object("box").velocity == pytest.approx([0.1, 0, 0.2], abs=0.01)
    link, tool = simulation.link("tool"), simulation.world.object("tool")
    about_tool = link.torque + np.cross(link.centre - tool.position, link.force)
    assert about_tool == pytest.approx(simulation.world.gripper("tool").torque, abs=0.01)


def test_reset_restore_and_pickle_go_on_bit_for_bit():
    simulation = wrist()
    lift(simulation, 0.35)
    middle, twins = simulation.save(), [pickle.loads(pickle.dumps(simulation)), copy.copy(simulation)]
    lift(simulation, 0.1)
    end = simulation.save()
    assert end != middle
    for twin in twins:
        lift(twin, 0.1)
        assert twin.save() == end
    for damaged in (middle[:2000], middle[:40], one_axis(5e3).save(), "text"):
        with pytest.raises(dunnage.InputError):
            simulation.restore(damaged)
    assert simulation.save() == end
    simulation.restore(middle)
    lift(simulation, 0.1)
    assert simulation.save() == end
    simulation.reset()
    lift(simulation, 0.35)
    assert simulation.save() == middle


def test_restart_takes_the_data_and_new_values():
    simulation = wrist()
    world = simulation.world
    simulation.step(3)
    simulation.data.qpos[0] = 0.2
    simulation.restart({"box.contents.mass": 7})
    simulation.step(3)
    simulation.reset()
    assert world.object("tool").position == pytest.approx([0, 0, 0.283], abs=1e-3)
    assert world.object("box").mass > 7
    assert simulation.data.qpos[0] == 0.2


def test_stepping_apart_is_refused():
    simulation = wrist()
    mujoco.mj_step(simulation.model, simulation.data)
    with pytest.raises(dunnage.InputError, match="stepped or reset alone"):
        simulation.step()
    simulation.reset()
    simulation.model.opt.timestep = 0.001
    with pytest.raises(dunnage.InputError, match="restart"):
        simulation.step()
    simulation.restart()
    simulation.data.qvel[0] = np.nan
    with pytest.raises(dunnage.InputError, match="link of tool is not usable"):
        simulation.step()
    simulation.reset()
    assert simulation.step() == dunnage.HealthState.OK


def test_an_invalid_world_stops_both_engines():
    simulation = wrist()
    simulation.restart({"box.position": [0, 0, 0]})
    with pytest.raises(WorldInvalidError, match="START_PEN"):
        simulation.step()
    assert simulation.data.time == simulation.world.time == 0


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"grippers": {"tool": "lip"}}, "no site called 'lip'; did you mean 'lips'"),
        ({"grippers": {"box": "lips"}}, "no gripper called 'box'"),
        ({"grippers": "lips"}, "give a site for each"),
        ({"pads": "tool"}, "give a list"),
        ({"pads": ["finger"]}, "no geom or body called"),
        ({"pads": ["tool"]}, "no geom that collides"),
        ({"pads": ["world"]}, "cannot move"),
        ({"set": {"step": 0.004}}, "model.opt.timestep"),
        ({"contype": -1}, "whole number"),
    ],
)
def test_bad_arguments_are_named(options, words):
    model = wrist().model
    with pytest.raises(dunnage.InputError, match=words):
        Simulation(model, mujoco.MjData(model), PICK, **options)
