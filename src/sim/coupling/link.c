/* Co-simulation: ties grippers and bodies to the frames of another physics engine. */
#include <dunnage/link.h>

#include "sim/dynamics/step.h"
#include "sim/dynamics/world.h"
#include "sim/model/parameters.h"

#include <float.h>

/* The stability limit on stiffness x step^2 / mass. Below it, the mode that reverses in each step decays, at
 * any damping and any count of substeps. */
#define STABLE_STIFFNESS 2.0

/* The stiffness, in units of mass / step^2, that acts on that mode as a linked body's spring and damper do
 * together. */
#define PULLING_STIFFNESS 1.5

enum {
    SQUARINGS = 7 /* overstates the largest eigenvalue by at most 1.4% */
};

typedef struct matrix6 {
    double at[DN_RIGID_DOFS][DN_RIGID_DOFS];
} matrix6;

static dn_status validate(const dn_world *world, dn_link *const *links, size_t index, dn_error *error)
{
    if (!links[index] || links[index]->size < offsetof(dn_link, stiffness_ratio) + sizeof(double))
        return dn_error_set(error, DN_INVALID_INPUT, "link %zu is missing, or its size is not set", index);
    const dn_link *link = links[index];
    const dn_object *object = dn_object_at(world, link->object);
    if (!object ||
        !(object->gripper || (object->kind == DN_OBJECT_BODY && object->motion == DN_MOTION_DYNAMIC)))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "object %d cannot be linked; name a gripper or a dynamic body", link->object);
    for (size_t other = 0; other < index; other++)
        if (links[other]->object == link->object)
            return dn_error_set(error, DN_INVALID_INPUT, "%s is in two links; keep one", object->name);
    if ((unsigned)link->timing > DN_LINK_GOAL)
        return dn_error_set(error, DN_INVALID_INPUT, "the link of %s has timing %d; give a dn_link_timing",
                            object->name, link->timing);
    if (!dn_is_usable_pose(&link->pose) || !dn_all_within(link->centre, 3, DN_MAX_POSITION) ||
        !dn_all_within(link->velocity, 3, DN_MAX_SPEED) || !dn_all_within(link->angular_velocity, 3, 1e6) ||
        !dn_all_within(link->mobility, DN_RIGID_DOFS * DN_RIGID_DOFS, DBL_MAX))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the link of %s is not usable; give finite numbers, places within %g m, a speed "
                            "under %g m/s, and a quaternion that is not zero",
                            object->name, DN_MAX_POSITION, DN_MAX_SPEED);
    return DN_OK;
}

static dn_placement frame_after(const dn_link *link, double time)
{
    dn_placement now = dn_placement_of_pose(&link->pose);
    if (link->timing == DN_LINK_GOAL)
        return now;
    return (dn_placement){v3_mul_add(now.position, v3_load(link->velocity), time),
                          q_mul(q_cayley(v3_scale(v3_load(link->angular_velocity), time)), now.rotation)};
}

/* A substep's forces are those at its start. Held over a Runge-Kutta step, they would lag and feed any
 * ringing, so there the tool leads by half a substep. */
static void lead_gripper(const dn_world *world, const dn_link *link, const dn_object *tool)
{
    double lead = link->timing == DN_LINK_SYNCHRONOUS ? world->substep / 2 : 0;
    if (link->timing != DN_LINK_GOAL)
        tool->state->place = frame_after(link, lead);
    tool->state->goal = frame_after(link, lead + world->step);
    tool->state->is_moved = 1;
}

static vec3 centre_of(const dn_object *body, dn_placement frame)
{
    return v3_add(frame.position, q_rotate(frame.rotation, body->mass.centre));
}

static vec3 momentum_at(const dn_object *body, quat turn, vec3 rate)
{
    return q_rotate(turn, m3_mul(&body->mass.inertia, q_rotate(q_inverse(turn), rate)));
}

/* Adds the wrench that takes the body to the frame in one step. Any other change of its momenta is then due
 * to contact, so the expected ones are kept in the link's results until the step ends. */
static void pull_body(const dn_world *world, dn_link *link, dn_object *body)
{
    const dn_object_vars *state = body->state;
    dn_placement goal = frame_after(link, world->step);
    double rate = 1 / world->step, mass = body->mass.mass;
    vec3 velocity = v3_scale(v3_sub(centre_of(body, goal), state->place.position), rate),
         momentum = momentum_at(body, state->place.rotation,
                                v3_scale(q_difference(state->place.rotation, goal.rotation), rate));
    v3_store(link->force, velocity);
    v3_store(link->torque, momentum);
    body->link_force =
        v3_scale(v3_sub(v3_scale(v3_sub(velocity, state->velocity), rate), world->gravity), mass);
    body->link_torque = v3_scale(v3_sub(momentum, state->momentum), rate);
}

static void add_spring(matrix6 *stiffness, const double first[DN_RIGID_DOFS],
                       const double second[DN_RIGID_DOFS], double spring)
{
    for (int i = 0; i < DN_RIGID_DOFS; i++)
        for (int k = 0; k < DN_RIGID_DOFS; k++)
            stiffness->at[i][k] += spring * first[i] * second[k];
}

static void set_row(double row[DN_RIGID_DOFS], vec3 shift, vec3 turn)
{
    v3_store(row, shift);
    v3_store(row + 3, turn);
}

/* Returns the cups' tangent stiffness in the last substep, against a rigid surface. */
static matrix6 cups_stiffness(const dn_cups *cups, mat3 axes)
{
    matrix6 stiffness = {0};
    const vec3 none = v3(0, 0, 0), *axis = axes.axis;
    for (int cup = 0; cup < cups->count; cup++) {
        const dn_cup_work *w = &cups->work[cup / DN_WIDE];
        int lane = cup % DN_WIDE;
        if (w->compression.at[lane] <= 0)
            continue;
        vec3 lever = m3_mul(&axes, wide3_at(&w->place, lane));
        double heights[3][DN_RIGID_DOFS], shears[3][DN_RIGID_DOFS];
        set_row(heights[0], axis[2], v3_cross(lever, axis[2]));
        set_row(heights[1], none, v3_scale(axis[1], -cups->radius));
        set_row(heights[2], none, v3_scale(axis[0], cups->radius));
        set_row(shears[0], axis[0], v3_cross(lever, axis[0]));
        set_row(shears[1], axis[1], v3_cross(lever, axis[1]));
        set_row(shears[2], none, v3_scale(axis[2], cups->radius));
        for (int i = 0; i < 3; i++) {
            double forces[DN_RIGID_DOFS] = {0};
            for (int k = 0; k < 3; k++)
                for (int j = 0; j < DN_RIGID_DOFS; j++)
                    forces[j] +=
                        w->height_stiffness[i > k ? i * (i + 1) / 2 + k : k * (k + 1) / 2 + i].at[lane] *
                        heights[k][j];
            add_spring(&stiffness, heights[i], forces, 1);
            add_spring(&stiffness, shears[i], shears[i], w->shear_stiffness.at[lane]);
        }
    }
    return stiffness;
}

static matrix6 pull_stiffness(const dn_object *body, double step)
{
    matrix6 stiffness = {0};
    quat turn = body->state->place.rotation;
    double scale = PULLING_STIFFNESS / (step * step), row[DN_RIGID_DOFS], torques[DN_RIGID_DOFS];
    for (int k = 0; k < 3; k++) {
        vec3 axis = m3_identity().axis[k];
        set_row(row, axis, v3_cross(q_rotate(turn, body->mass.centre), axis));
        add_spring(&stiffness, row, row, scale * body->mass.mass);
        set_row(row, v3(0, 0, 0), axis);
        set_row(torques, v3(0, 0, 0), momentum_at(body, turn, axis));
        add_spring(&stiffness, row, torques, scale);
    }
    return stiffness;
}

/* Returns the product's trace. */
static double multiply(const double *a, const double *b, double scale, matrix6 *product)
{
    matrix6 sum = {0};
    double trace = 0;
    for (int i = 0; i < DN_RIGID_DOFS; i++) {
        for (int j = 0; j < DN_RIGID_DOFS; j++)
            for (int k = 0; k < DN_RIGID_DOFS; k++)
                sum.at[i][k] += scale * a[i * DN_RIGID_DOFS + j] * b[j * DN_RIGID_DOFS + k];
        trace += sum.at[i][i];
    }
    *product = sum;
    return trace;
}

/* Returns the largest eigenvalue of mobility x stiffness, which is the highest squared frequency. It comes
 * from the trace of a high power. */
static double max_eigenvalue(const double *mobility, const matrix6 *stiffness)
{
    matrix6 power;
    double trace = multiply(mobility, (const double *)stiffness, 1, &power), largest = trace, root = 1;
    for (int i = 0; i < SQUARINGS && trace > 1e-100; i++) {
        trace = multiply((const double *)&power, (const double *)&power, 1 / (trace * trace), &power);
        largest *= pow(dn_max(trace, 0), root /= 2);
    }
    return dn_max(largest, 0);
}

static void finish(const dn_world *world, dn_link *link, const dn_object *object)
{
    const dn_object_vars *state = object->state;
    vec3 force, torque, point = v3_load(link->pose.position);
    matrix6 stiffness;
    if (object->gripper) {
        double middle = (world->step - (link->timing == DN_LINK_STAGGERED ? world->substep : 0)) / 2;
        mat3 axes = q_axes(frame_after(link, middle).rotation);
        force = m3_mul(&axes, object->gripper->state->force);
        torque = m3_mul(&axes, object->gripper->state->torque);
        stiffness = cups_stiffness(&object->gripper->cups, axes);
        link->give = 0;
    } else {
        force = v3_scale(v3_sub(state->velocity, v3_load(link->force)), object->mass.mass / world->step);
        torque = v3_scale(v3_sub(state->momentum, v3_load(link->torque)), 1 / world->step);
        point = v3_mul_add(state->place.position, state->velocity, -world->step);
        stiffness = pull_stiffness(object, world->step);
        link->give = v3_distance(state->place.position, centre_of(object, frame_after(link, world->step)));
    }
    v3_store(link->force, force);
    v3_store(link->torque, v3_add(torque, v3_cross(v3_sub(point, v3_load(link->centre)), force)));
    link->stiffness_ratio =
        max_eigenvalue(link->mobility, &stiffness) * world->step * world->step / STABLE_STIFFNESS;
}

dn_status dn_world_step_linked(dn_world *world, dn_link *const *links, size_t count, dn_error *error)
{
    if (!world || (count > 0 && !links))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_world_step_linked needs a world, and a list of links");
    for (size_t i = 0; i < count; i++)
        if (validate(world, links, i, error) != DN_OK)
            return DN_INVALID_INPUT;
    for (size_t i = 0; i < count && world->state->level != DN_HEALTH_INVALID; i++) {
        dn_object *object = &world->objects[links[i]->object];
        if (object->gripper)
            lead_gripper(world, links[i], object);
        else
            pull_body(world, links[i], object);
    }
    bool is_valid = dn_world_step(world) != DN_HEALTH_INVALID;
    for (size_t i = 0; i < count; i++) {
        dn_link *link = links[i];
        dn_object *object = &world->objects[link->object];
        object->link_force = object->link_torque = v3(0, 0, 0);
        if (is_valid) {
            finish(world, link, object);
        } else {
            v3_store(link->force, v3(0, 0, 0));
            v3_store(link->torque, v3(0, 0, 0));
            link->give = link->stiffness_ratio = 0;
        }
    }
    return DN_OK;
}
