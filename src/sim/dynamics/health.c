/* Checks each step for penetration, bending, speed and non-finite values, and rolls back an invalid one. */
#include "sim/dynamics/health.h"

#include "core/base/assert.h"
#include "core/base/sized.h"
#include "sim/carton/deflection.h"
#include "sim/dynamics/state.h"
#include "sim/dynamics/world.h"

#define WARNING_DEPTH 1e-3 /* m, or half of the thinner piece */
#define FAILING_DEPTH 1e-2 /* m, or half of the thinner piece */
#define FAILING_TIME 0.1   /* s */
#define FAILING_STEPS 4    /* at twice that depth */

/* These are fractions of a face's shorter side. At a tenth the slope is 0.3, and the linear plate is 5% off
 * in length. */
#define WARNING_BEND 0.1
#define FAILING_BEND 0.3

#define WARNING_SPIN 0.5 /* rad in a substep */

static const struct flag_info {
    const char *name;
    dn_health_state level;
    const char *fix;
} flag_table[] = {
    {"NONFINITE", DN_HEALTH_INVALID,
     "A number overflowed. Check the units of masses, stiffnesses and loads."},
    {"START_PEN", DN_HEALTH_DEGRADED,
     "It starts inside another object. Move it clear; a position is an object's centre."},
    {"PEN_WARN", DN_HEALTH_DEGRADED,
     "It is pressed into another object. Stop the drive sooner, or lower the load."},
    {"PEN_FAIL", DN_HEALTH_INVALID,
     "It is crushed into another object. Stop the drive sooner, or lower the load."},
    {"UNCONVERGED", DN_HEALTH_DEGRADED,
     "The contacts did not settle. Shorten the substep, lower the friction, or for a film raise "
     "film_iterations, or its iterations with vbd. For a vbd carton, shorten its shell_step."},
    {"CONTACT_OVERFLOW", DN_HEALTH_INVALID,
     "There are more contacts than the world has room for. Raise max_contacts, or for a film "
     "max_film_contacts."},
    {"BEND_WARN", DN_HEALTH_DEGRADED,
     "A face bends by over a tenth of its width, where real board creases. Use a stiffer board, or lower the "
     "load."},
    {"BEND_FAIL", DN_HEALTH_INVALID,
     "A face bends far beyond what the linear model holds for. Use a stiffer board, or lower the load."},
    {"SPIN", DN_HEALTH_DEGRADED, "It turns over half a radian in a substep. Shorten the substep."},
    {"SPEED_FAIL", DN_HEALTH_INVALID,
     "It moves at over 3 km/s. Check the units of the loads and the drive, or add a floor."},
    {"STRETCH_WARN", DN_HEALTH_DEGRADED,
     "A film is stretched past its yield, and real film would not spring back. Lower the load, or the "
     "friction."},
    {"STRETCH_FAIL", DN_HEALTH_INVALID,
     "A film is stretched to twice its length. Stop the drive sooner, or let a pin go."},
};

enum {
    FLAG_COUNT = sizeof flag_table / sizeof *flag_table
};

static const struct flag_info *info_of(uint32_t flag)
{
    return flag != 0 && (flag & (flag - 1)) == 0 && __builtin_ctz(flag) < FLAG_COUNT
               ? &flag_table[__builtin_ctz(flag)]
               : NULL;
}

const char *dn_health_flag_name(uint32_t flag)
{
    return info_of(flag) ? info_of(flag)->name : NULL;
}

const char *dn_health_flag_fix(uint32_t flag)
{
    return info_of(flag) ? info_of(flag)->fix : NULL;
}

void dn_raise_flag(dn_world *world, dn_health_flag flag, const dn_object *object)
{
    DN_ASSERT(info_of(flag) != NULL);
    if (!(world->diagnostics.flags & flag))
        world->diagnostics.objects[__builtin_ctz(flag)] = object ? dn_object_index(world, object) : -1;
    world->diagnostics.flags |= flag;
}

void dn_record_penetration(dn_world *world, double depth, double thickness, const dn_object *object)
{
    dn_step_diagnostics *found = &world->diagnostics;
    if (!(depth > 0))
        return;
    found->depth = dn_max(found->depth, depth);
    if (depth > dn_min(WARNING_DEPTH, dn_max(thickness / 2, 1e-4)))
        dn_raise_flag(world, world->state->steps == 0 ? DN_FLAG_START_PEN : DN_FLAG_PEN_WARN, object);
    double ratio = depth / dn_min(FAILING_DEPTH, dn_max(thickness / 2, WARNING_DEPTH));
    if (ratio > found->depth_ratio) {
        found->depth_ratio = ratio;
        found->deepest = dn_object_index(world, object);
    }
}

/* Returns the face's peak deflection, or 0 if a cheap bound shows that it is within `threshold`. */
static double modal_peak(const dn_world *world, const dn_object *carton, int face, double threshold)
{
    double q[DN_MAX_FACE_MODES], bound = 0;
    dn_face_coordinates(&carton->modes, dn_dense_of(world), carton->amplitudes, face, q);
    for (int i = 0; i < carton->modes.per_face; i++)
        bound += fabs(q[i]);
    return bound <= threshold ? 0 : dn_face_peak(&carton->modes, q);
}

static void check_bending(dn_world *world, dn_object *carton)
{
    vec3 sides = carton->modes.sides;
    carton->state->deflection = 0;
    for (int face = 0; face < DN_FACES; face++) {
        double width = dn_min(sides.at[dn_face_axis(face, 0)], sides.at[dn_face_axis(face, 1)]),
               threshold = dn_min(carton->state->deflection, WARNING_BEND * width),
               peak = carton->meshed ? dn_meshed_carton_face_peak(carton->meshed, face)
                                     : modal_peak(world, carton, face, threshold);
        carton->state->deflection = dn_max(carton->state->deflection, peak);
        if (peak > WARNING_BEND * width)
            dn_raise_flag(world, peak > FAILING_BEND * width ? DN_FLAG_BEND_FAIL : DN_FLAG_BEND_WARN, carton);
    }
}

/* Returns how deep any free cup is inside a solid. A cup that enters from the side, or starts too deep, finds
 * no surface to press on. */
static double cup_penetration(const dn_world *world, const dn_object *tool)
{
    const dn_cups *cups = &tool->gripper->cups;
    double deepest = 0, reach = tool->gripper->extent + cups->def.stroke;
    for (const dn_object *object = world->objects; object < world->objects + world->solid_count; object++) {
        const dn_body_shape *shape = &object->shape;
        if (dn_object_is_plane(object)
                ? dn_to_local(&object->frame, tool->frame.position).z > reach
                : dn_aabb_distance2(object->aabb, tool->frame.position) > reach * reach)
            continue;
        DN_EACH (cup, cups->count) {
            const dn_cup_work *w = &cups->work[cup / DN_WIDE];
            int lane = cup % DN_WIDE;
            if (w->key.at[lane] != 0)
                continue;
            vec3 root = dn_to_world(&tool->frame, v3(w->place.x.at[lane], w->place.y.at[lane],
                                                     w->place.z.at[lane] + cups->def.stroke));
            for (int i = 0; i < shape->count; i++)
                deepest =
                    dn_max(deepest, dn_convex_depth(&shape->pieces[i], dn_to_local(&object->frame, root)));
        }
    }
    return dn_warp_max(deepest);
}

static bool is_finite(const double *values, size_t count)
{
    wide sum = wide_all(0);
    DN_EACH_ROW (i, (int)(count / DN_WIDE))
        sum += wide_load(dn_own_slots(values + DN_WIDE * i)) * 0;
    return wide_sum(sum) == 0;
}

static void check_object(dn_world *world, dn_object *object)
{
    if (!is_finite((const double *)object->state, object->state_count))
        dn_raise_flag(world, DN_FLAG_NONFINITE, object);
    if (object->modes.count > 0 || object->meshed)
        check_bending(world, object);
    if (object->gripper)
        dn_record_penetration(world,
                              dn_max(dn_gripper_crush(object->gripper), cup_penetration(world, object)),
                              INFINITY, object);
    if (v3_length(object->angular_velocity) * world->substep > WARNING_SPIN)
        dn_raise_flag(world, DN_FLAG_SPIN, object);
    if (v3_length(object->state->velocity) > DN_MAX_SPEED)
        dn_raise_flag(world, DN_FLAG_SPEED_FAIL, object);
}

void dn_begin_step(dn_world *world)
{
    dn_state_copy(world, world->good_state, world->state_vector);
    world->diagnostics.flags = 0;
    world->diagnostics.depth = world->diagnostics.depth_ratio = 0;
}

static void update_health(dn_world *world)
{
    const dn_step_diagnostics *found = &world->diagnostics;
    dn_world_state health = *world->state;
    health.deep_time = found->depth_ratio > 1 ? health.deep_time + world->step : 0;
    health.very_deep_steps = found->depth_ratio > 2 ? health.very_deep_steps + 1 : 0;
    bool starts_deep = health.steps == 0 && found->depth_ratio > 1;
    if (health.deep_time >= FAILING_TIME || health.very_deep_steps >= FAILING_STEPS)
        dn_raise_flag(world, DN_FLAG_PEN_FAIL, &world->objects[found->deepest]);
    health.depth = found->depth;
    health.peak_depth = dn_max(health.peak_depth, found->depth);
    health.flags = found->flags;
    health.flags_seen = (uint32_t)health.flags_seen | found->flags;
    health.level = DN_HEALTH_OK;
    for (int bit = 0; bit < FLAG_COUNT; bit++) {
        dn_health_state level =
            1U << bit == DN_FLAG_START_PEN && starts_deep ? DN_HEALTH_INVALID : flag_table[bit].level;
        if (!(found->flags >> bit & 1))
            continue;
        health.level = dn_max(health.level, level);
        health.first_bad_step = health.first_bad_step < 0 ? health.steps : health.first_bad_step;
        if (level > health.worst_level) {
            health.worst_level = level;
            health.worst_flag = 1U << bit;

            health.worst_object = found->objects[bit];
        }
    }
    if (health.level == DN_HEALTH_INVALID) {
        dn_state_copy(world, world->state_vector, world->good_state);
        health.contact_count = world->state->contact_count;
    }
    *world->state = health;
}

void dn_check_step_health(dn_world *world)
{
    for (int i = 0; i < world->rigid_count; i++)
        check_object(world, &world->objects[i]);
    update_health(world);
}

void dn_invalidate(dn_world *world, const dn_object *object)
{
    if (world->state->level == DN_HEALTH_INVALID)
        return;
    dn_begin_step(world);
    dn_raise_flag(world, DN_FLAG_NONFINITE, object);
    update_health(world);
}

void dn_world_get_health(const dn_world *world, dn_health *health)
{
    if (!world)
        return;
    const dn_world_state *state = world->state;
    const char *fix = dn_health_flag_fix((uint32_t)state->worst_flag);
    dn_health ours = {sizeof ours,
                      (dn_health_state)state->level,
                      (dn_health_state)state->worst_level,
                      (uint32_t)state->flags,
                      (uint32_t)state->flags_seen,
                      (int64_t)state->first_bad_step,
                      (int)state->worst_object,
                      fix ? fix : "",
                      state->depth,
                      state->peak_depth};
    dn_sized_copy(health, &ours);
}
