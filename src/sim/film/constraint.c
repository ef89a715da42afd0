/* A contact's forces are unknowns of their own, as in primal-dual methods. A barrier's force is too steep a
 * function of its gap to be found from that alone. */
#include "sim/film/constraint.h"

/* Of the distance between the mid-surfaces. The error that doubles a normal force in one iteration. */
#define DOUBLING_GAP 0.1

/* m/s2. That error is no more than this covers in a step, so that one iteration a step is stable. */
#define DOUBLING_PULL 2.0

/* m. Friction is a spring that reaches Coulomb's limit at this shear, so what sticks does not creep. */
#define STICKING_SHEAR 2e-5

/* A touch is as ready as if it had this share of the largest force at its vertices. */
#define NEARBY_LOAD 0.3

/* Of a bond's peak force: an error that does not count, as where it and the skin trade a film's weight. */
#define BOND_PLAY 1e-3

vec3 dn_touch_force(const dn_film_constraint *touch)
{
    if (touch->kind == DN_TOUCH_PIN || touch->kind == DN_TOUCH_BOND)
        return touch->trial->now.friction;
    return v3_sub(v3_mul_add(touch->trial->now.friction, touch->normal, touch->trial->now.pressure),
                  touch->known_force);
}

static vec3 flattened(vec3 a, vec3 normal)
{
    return v3_mul_add(a, normal, -v3_dot(a, normal));
}

static void add_stiffness(dn_film_constraint *touch, vec3 direction, double stiffness)
{
    for (int k = 0; k < 3; k++)
        touch->stiffness[k] += wide_of(direction) * (stiffness * direction.at[k]);
}

static void set_even_stiffness(dn_film_constraint *touch, double stiffness)
{
    for (int k = 0; k < 3; k++) {
        touch->stiffness[k] = wide_all(0);
        touch->stiffness[k][k] = stiffness;
    }
}

/* A contact that slides as it did before has no stiffness that way. One that has turned round is held, or it
 * would swing to and fro (Chan, Golub and Mulet 1999). */
static vec3 rub(dn_film_constraint *touch)
{
    const dn_constraint_cache *trial = touch->trial;
    double limit = touch->friction * trial->now.pressure, stiffness = limit / STICKING_SHEAR;
    vec3 force = flattened(v3_mul_add(trial->anchor, touch->slide, -stiffness), touch->normal);
    double size = v3_length(force), share = size > limit ? limit / size : 1;
    touch->is_sliding = limit == 0 ? v3_length(flattened(touch->slide, touch->normal)) > STICKING_SHEAR
                                   : share < 1 && v3_dot(trial->now.friction, force) > 0.9 * limit * size;
    set_even_stiffness(touch, share * stiffness);
    add_stiffness(touch, touch->normal, -share * stiffness);
    if (share < 1 && limit > 0) {
        vec3 along = v3_scale(force, 1 / size);
        add_stiffness(touch, along,
                      -share * stiffness * dn_clamp(v3_dot(trial->now.friction, along) / limit, -1, 1));
    }
    return v3_scale(force, share);
}

void dn_touch_respond(dn_film_constraint *touch, const double *loads, double step)
{
    if (touch->kind == DN_TOUCH_PIN) {
        set_even_stiffness(touch, touch->spring);
        touch->force = wide_of(touch->slide) * -touch->spring;
        return;
    }
    if (touch->kind == DN_TOUCH_BOND) {
        touch->force =
            wide_of(dn_cohesion_force(touch->cohesion, touch->slide, touch->normal, touch->stiffness));
        return;
    }
    double pressure = touch->trial->now.pressure, stiffness = touch->spring, push = 0;
    if (touch->kind == DN_TOUCH_SKIN) {
        double load = 0;
        for (int k = 0; k < touch->count; k++)
            load = dn_max(load, NEARBY_LOAD * loads[touch->vertices[k]]);
        double rest = dn_touch_rest_gap(touch, pressure), firm = touch->firmness + pressure,
               slack = dn_min(DOUBLING_GAP * (dn_max(rest, 0) + touch->offset), DOUBLING_PULL * step * step);
        stiffness = 1 / (touch->skin * touch->firmness / (firm * firm) + touch->softness +
                         1 / (touch->spring + dn_max(pressure, load) / slack));
        push = pressure + stiffness * (rest - touch->gap);
    } else {
        push = v3_dot(touch->known_force, touch->normal) - stiffness * touch->gap;
    }
    vec3 friction = rub(touch);
    /* One that carried force may pull for an iteration. That shows whether it should let go. */
    if (push > 0 || pressure > 0)
        add_stiffness(touch, touch->normal, stiffness);
    else
        push = 0;
    touch->force = wide_of(v3_sub(v3_mul_add(friction, touch->normal, push), touch->known_force));
}

static double follow_bond(const dn_film_constraint *touch, wide move)
{
    vec3 force = v3_of(touch->force - dn_block_apply(touch->stiffness, &move)),
         lawful = dn_cohesion_force(touch->cohesion, v3_add(touch->slide, v3_of(move)), touch->normal, NULL);
    touch->trial->now.friction = force;
    return dn_max(v3_distance(force, lawful) - BOND_PLAY * dn_cohesion_peak(touch->cohesion), 0);
}

double dn_touch_follow(const dn_film_constraint *touch, wide move, double length)
{
    if (touch->kind == DN_TOUCH_BOND)
        return follow_bond(touch, move * length);
    dn_touch_memory *now = &touch->trial->now;
    vec3 force =
        v3_mix(dn_touch_force(touch), v3_of(touch->force - dn_block_apply(touch->stiffness, &move)), length);
    if (touch->kind == DN_TOUCH_PIN) {
        now->friction = force;
        return 0;
    }
    force = v3_add(force, touch->known_force);
    now->pressure = dn_max(v3_dot(force, touch->normal), 0);
    now->friction = flattened(force, touch->normal);
    double size = v3_length(now->friction), limit = touch->friction * now->pressure;
    if (size <= limit && !touch->is_sliding)
        return now->pressure - v3_dot(force, touch->normal);
    now->friction = v3_scale(now->friction, size > 0 ? limit / size : 0);
    return now->pressure - v3_dot(force, touch->normal) + fabs(limit - size);
}
