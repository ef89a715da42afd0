/* Finds where the scene's gripper takes the carton, and takes it there again with nothing else around. */
#include "study/envelope/rig.h"

#include "sim/carton/parameters.h"

#include <string.h>

/* s */
#define GATHERING_TIME 0.5 /* for more cups to take hold after the last that did */
#define PRESSING_TIME 0.4
#define MIN_SETTLING_TIME 1.0
#define MAX_SETTLING_TIME 30.0
#define SETTLING_WINDOW 0.2
#define LONGEST_STEP 0.004
#define BRISK_PERIOD 0.1 /* the natural period of a carton on its cups that the probes' times suit, s */

#define PRESSING_DEPTH 0.003 /* m */
#define SETTLED_SUCTION 1e-3 /* its relative change in a window */
#define STEPS_A_CYCLE 12
#define SLOWEST_PACE 8

static void create(dn_context *context, const dn_world_def *def, dn_world **world)
{
    dn_error error;
    dn_run_def run = dn_inner_run(dn_run_of(context));
    if (dn_world_create(def, &run, world, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
}

static dn_object_state object_of(const dn_world *world, int index)
{
    dn_object_state state = {.size = sizeof state};
    dn_world_get_object(world, index, &state);
    return state;
}

static bool is_chosen(const dn_world *world, int index, const char *name)
{
    return !name || strcmp(object_of(world, index).name, name) == 0;
}

/* Fills what the cups say of the grasp. */
static void count_cups(const dn_world *world, int tool, int carton, dn_settled_grasp *grasp)
{
    dn_cup_state cup = {.size = sizeof cup};
    vec3 sum = v3(0, 0, 0);
    grasp->cup_count = grasp->holding_cups = 0;
    for (; dn_world_get_cup(world, tool, (size_t)grasp->cup_count, &cup); grasp->cup_count++) {
        if (cup.holding && cup.object == carton) {
            grasp->holding_cups++;
            sum = v3_add(sum, v3_load(cup.position));
        }
    }
    grasp->cup_centre = v3_scale(sum, 1 / dn_max(grasp->holding_cups, 1));
}

static bool find_pair(const dn_world *world, const dn_world_def *scene, const dn_envelope_def *def, int *tool,
                      int *carton)
{
    int first_carton = (int)scene->body_count, first_tool = first_carton + (int)scene->carton_count;
    for (*tool = first_tool; *tool < first_tool + (int)scene->gripper_count; ++*tool)
        for (*carton = first_carton; *carton < first_tool; ++*carton) {
            dn_grasp_state state = {.size = sizeof state};
            dn_world_get_grasp(world, *tool, *carton, &state);
            if (state.held && is_chosen(world, *tool, def->gripper) && is_chosen(world, *carton, def->carton))
                return true;
        }
    return false;
}

static void note_places(const dn_world *world, int tool, int carton, vec3 gravity, dn_settled_grasp *grasp)
{
    dn_object_state objects[] = {object_of(world, tool), object_of(world, carton)};
    dn_placement frame = dn_placement_of_unit_pose(&objects[0].pose),
                 place = dn_placement_of_unit_pose(&objects[1].pose);
    quat back = q_inverse(frame.rotation);
    grasp->gripper = objects[0].name;
    grasp->carton = objects[1].name;
    grasp->time = dn_world_time(world);
    grasp->place =
        (dn_placement){q_rotate(back, v3_sub(place.position, frame.position)), q_mul(back, place.rotation)};
    v3_store(grasp->weight.at, q_rotate(back, gravity)); /* of 1 kg, until the rig has weighed it */
}

dn_settled_grasp dn_find_grasp(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                               size_t steps, const dn_envelope_def *def)
{
    dn_refuse_meshed_cartons(context, scene->cartons, scene->carton_count);
    create(context, scene, &worlds->scene);
    dn_world *world = worlds->scene;
    dn_settled_grasp best = {0}, now = {0};
    int tool = -1, carton = -1;
    bool is_valid = true;
    for (size_t step = 0; step < steps && is_valid; step++) {
        dn_progress(context, "finding the grasp", 0);
        is_valid = dn_world_step(world) != DN_HEALTH_INVALID;
        if (best.holding_cups == 0 && !find_pair(world, scene, def, &tool, &carton))
            continue;
        count_cups(world, tool, carton, &now);
        if (now.holding_cups > best.holding_cups) {
            best = now;
            note_places(world, tool, carton, v3_load(scene->gravity), &best);
        } else if (dn_world_time(world) > best.time + GATHERING_TIME) {
            break;
        }
    }
    if (best.holding_cups > 0) {
        /* The names outlive the world. */
        best.gripper = dn_format(context, "%s", best.gripper);
        best.carton = dn_format(context, "%s", best.carton);
        return best;
    }
    dn_health health = {.size = sizeof health};
    dn_world_get_health(world, &health);
    if (!is_valid)
        dn_fail(context, DN_INVALID_INPUT, "the world is INVALID at %g s, before any grasp. %s",
                dn_world_time(world), health.fix);
    dn_fail(context, DN_INVALID_INPUT,
            "%s holds %s in the scene's %g s; drive the cups onto the carton, and turn the vacuum on",
            def->gripper ? "that gripper never" : "no gripper", def->carton ? "that carton" : "a carton",
            dn_world_time(world));
}

dn_object_state dn_rig_step(dn_world *world, dn_wrench6 wrench)
{
    dn_object_state carton = object_of(world, DN_RIG_CARTON);
    vec3 torque =
        v3_sub(v3_load(wrench.at + 3), v3_cross(v3_load(carton.centre_of_mass), v3_load(wrench.at)));
    dn_world_set_wrench(world, DN_RIG_CARTON, wrench.at, torque.at, NULL);
    dn_world_step(world);
    return carton;
}

dn_world *dn_rig_restart(dn_context *context, const dn_envelope_rig *rig)
{
    dn_world **world = &rig->worlds[dn_worker_index(context)];
    if (!*world)
        create(context, &rig->world, world);
    dn_error error;
    if (rig->state && dn_world_restore(*world, rig->state, rig->state_size, &error) != DN_OK)
        dn_fail(context, DN_INTERNAL_ERROR, "%s", error.message);
    return *world;
}

static dn_world_def isolate(dn_context *context, const dn_world *played, const dn_world_def *scene,
                            const dn_envelope_def *def, const dn_settled_grasp *grasp, bool is_rigid)
{
    static const dn_vacuum_event always_on = {0, DN_VACUUM_ON};
    size_t carton_index = (size_t)dn_world_find(played, grasp->carton) - scene->body_count,
           tool_index =
               (size_t)dn_world_find(played, grasp->gripper) - scene->body_count - scene->carton_count;
    dn_carton_def *carton = dn_duplicate(context, scene->cartons[carton_index], 1, sizeof *carton);
    dn_gripper_def *tool = dn_duplicate(context, scene->grippers[tool_index], 1, sizeof *tool);
    mat3 axes = q_axes(grasp->place.rotation);
    v3_store(carton->position, grasp->place.position);
    v3_store(carton->rotation, m3_to_degrees(&axes));
    carton->fixed = false;
    carton->solver = is_rigid ? DN_CARTON_RIGID : carton->solver;
    tool->drive_count = 0;
    tool->chirp = NULL;
    tool->trajectory = NULL;
    tool->vacuum = &always_on;
    tool->vacuum_count = 1;

    dn_world_def world;
    dn_world_def_init(&world, sizeof world);
    for (int k = 0; k < 3; k++)
        carton->velocity[k] = carton->angular_velocity[k] = tool->position[k] = tool->rotation[k] =
            world.gravity[k] = 0;
    double fastest = dn_max(dn_max(def->chirp_from, def->chirp_to), def->cycle_frequency);
    world.step = dn_min(LONGEST_STEP, 1 / (STEPS_A_CYCLE * fastest));
    world.substep = dn_min(scene->substep, scene->step);
    world.max_contacts = 1;
    world.cartons = dn_duplicate(context, &carton, 1, sizeof(void *));
    world.carton_count = 1;
    world.grippers = dn_duplicate(context, &tool, 1, sizeof(void *));
    world.gripper_count = 1;
    return world;
}

static void measure_cups(dn_envelope_rig *rig, const dn_world *world)
{
    dn_settled_grasp *grasp = &rig->grasp;
    count_cups(world, DN_RIG_TOOL, DN_RIG_CARTON, grasp);
    double area = rig->world.grippers[0]->lip_area, squares = 0;
    grasp->suction = 0;
    for (int i = 0; i < grasp->cup_count; i++) {
        rig->cups[i].size = sizeof rig->cups[i];
        dn_world_get_cup(world, DN_RIG_TOOL, (size_t)i, &rig->cups[i]);
        vec3 place = grasp->cup_positions[i] = v3_load(rig->cups[i].position);
        if (!rig->cups[i].holding)
            continue;
        grasp->suction += rig->cups[i].vacuum * area;
        squares += (place.x * place.x + place.y * place.y + area / DN_PI) / grasp->holding_cups;
    }
    vec3 centre = grasp->cup_centre;
    grasp->lever = sqrt(squares);
    rig->spread = sqrt(dn_max(squares - centre.x * centre.x - centre.y * centre.y, area / DN_PI));
}

/* A light push stands in for the table while the seals close. */
static void settle(dn_context *context, dn_envelope_rig *rig, dn_world *world)
{
    vec3 push =
        v3(0, 0, rig->grasp.holding_cups * rig->world.grippers[0]->bellows_stiffness * PRESSING_DEPTH);
    dn_wrench6 press = dn_wrench_from(push, v3_cross(rig->grasp.cup_centre, push));
    for (double before = 0; dn_world_time(world) < MAX_SETTLING_TIME; before = rig->grasp.suction) {
        dn_poll(context);
        double start = dn_world_time(world);
        for (int step = 0; step * rig->world.step < SETTLING_WINDOW; step++)
            dn_rig_step(world,
                        dn_wrench_scale(press, dn_clamp(2 - 2 * dn_world_time(world) / PRESSING_TIME, 0, 1)));
        measure_cups(rig, world);
        if (dn_world_time(world) == start) {
            rig->grasp.holding_cups = 0; /* it is INVALID */
            return;
        }
        if (dn_world_time(world) >= MIN_SETTLING_TIME &&
            fabs(rig->grasp.suction - before) <= SETTLED_SUCTION * before)
            return;
    }
}

/* The pace follows the slower of the bouncing and the rocking mode on the bellows. */
static double pace_of(const dn_envelope_rig *rig)
{
    const dn_settled_grasp *grasp = &rig->grasp;
    vec3 sides = v3_load(rig->world.cartons[0]->sides);
    double gyration2 = v3_distance2(grasp->centre_of_mass, grasp->cup_centre) + v3_dot(sides, sides) / 18,
           mass = grasp->mass * dn_max(1, gyration2 / (rig->spread * rig->spread)),
           stiffness = dn_max(grasp->holding_cups, 1) * rig->world.grippers[0]->bellows_stiffness;
    return dn_clamp(2 * DN_PI * sqrt(mass / stiffness) / BRISK_PERIOD, 1, SLOWEST_PACE);
}

dn_envelope_rig dn_rig_build(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                             const dn_envelope_def *def, const dn_settled_grasp *grasp, dn_rig_kind kind)
{
    dn_envelope_rig rig = {.def = def,
                           .world = isolate(context, worlds->scene, scene, def, grasp, kind == DN_RIG_RIGID),
                           .worlds = worlds->rigs[kind],
                           .grasp = *grasp,
                           .cups = DN_NEW(context, dn_cup_state, grasp->cup_count)};
    rig.grasp.cup_positions = DN_NEW(context, vec3, grasp->cup_count);
    dn_world *world = dn_rig_restart(context, &rig);
    settle(context, &rig, world);
    dn_object_state carton = object_of(world, DN_RIG_CARTON);
    rig.grasp.place = rig.rest = dn_placement_of_unit_pose(&carton.pose);
    rig.grasp.mass = carton.mass;
    rig.grasp.centre_of_mass = v3_load(carton.centre_of_mass);
    vec3 weight = v3_scale(v3_load(grasp->weight.at), carton.mass);
    rig.grasp.weight = dn_wrench_from(weight, v3_cross(rig.grasp.centre_of_mass, weight));
    rig.pace = pace_of(&rig);
    rig.state_size = dn_world_state_size(world);
    rig.state = dn_allocate(context, rig.state_size, 1);
    dn_world_save(world, rig.state, rig.state_size, NULL);
    return rig;
}
