/* The contact barrier and Coulomb friction, in primal-dual form. A contact's forces are unknowns of their
 * own, since a barrier's force is too steep a function of its gap to be found from that alone. */
#include "sim/film/constraint.h"

/* A gap error of this fraction of the distance between the mid-surfaces doubles a normal force in one
 * iteration. */
#define DOUBLING_GAP 0.1

/* That error is at most what this acceleration covers in a step, m/s2, so that one iteration a step is
 * stable. */
#define DOUBLING_ACCELERATION 2.0

/* Friction is a spring that reaches the Coulomb limit at this shear, m, so that a sticking contact does not
 * creep. */
#define STICKING_SHEAR 2e-5

/* A contact is at least as stiff as if it carried this fraction of the largest force at its vertices. */
#define NEARBY_LOAD_RATIO 0.3

/* An error under this fraction of a bond's peak force is ignored, as where it and a contact trade a film's
 * weight. */
#define BOND_TOLERANCE 1e-3

vec3 dn_constraint_total_force(const dn_film_constraint *constraint)
{
    if (constraint->kind == DN_CONSTRAINT_PIN || constraint->kind == DN_CONSTRAINT_BOND)
        return constraint->cache->now.friction;
    return v3_sub(
        v3_mul_add(constraint->cache->now.friction, constraint->normal, constraint->cache->now.normal_force),
        constraint->known_force);
}

static vec3 tangential(vec3 a, vec3 normal)
{
    return v3_mul_add(a, normal, -v3_dot(a, normal));
}

static void add_stiffness(dn_film_constraint *constraint, vec3 direction, double stiffness)
{
    for (int k = 0; k < 3; k++)
        constraint->stiffness[k] += wide_of(direction) * (stiffness * direction.at[k]);
}

static void set_isotropic_stiffness(dn_film_constraint *constraint, double stiffness)
{
    for (int k = 0; k < 3; k++) {
        constraint->stiffness[k] = wide_all(0);
        constraint->stiffness[k][k] = stiffness;
    }
}

/* A contact that slides as it did before has no stiffness in that direction. One that has reversed is held,
 * or it would oscillate. This is the primal-dual linearization of Chan, Golub and Mulet (1999). */
static vec3 friction_force(dn_film_constraint *constraint)
{
    const dn_constraint_cache *cache = constraint->cache;
    double limit = constraint->friction * cache->now.normal_force, stiffness = limit / STICKING_SHEAR;
    vec3 force = tangential(v3_mul_add(cache->anchor, constraint->slip, -stiffness), constraint->normal);
    double size = v3_length(force), scale = size > limit ? limit / size : 1;
    constraint->is_sliding =
        limit == 0 ? v3_length(tangential(constraint->slip, constraint->normal)) > STICKING_SHEAR
                   : scale < 1 && v3_dot(cache->now.friction, force) > 0.9 * limit * size;
    set_isotropic_stiffness(constraint, scale * stiffness);
    add_stiffness(constraint, constraint->normal, -scale * stiffness);
    if (scale < 1 && limit > 0) {
        vec3 along = v3_scale(force, 1 / size);
        add_stiffness(constraint, along,
                      -scale * stiffness * dn_clamp(v3_dot(cache->now.friction, along) / limit, -1, 1));
    }
    return v3_scale(force, scale);
}

void dn_constraint_linearize(dn_film_constraint *constraint, const double *loads, double step)
{
    if (constraint->kind == DN_CONSTRAINT_PIN) {
        set_isotropic_stiffness(constraint, constraint->spring);
        constraint->force = wide_of(constraint->slip) * -constraint->spring;
        return;
    }
    if (constraint->kind == DN_CONSTRAINT_BOND) {
        constraint->force = wide_of(dn_cohesive_force(constraint->cohesion, constraint->slip,
                                                      constraint->normal, constraint->stiffness));
        return;
    }
    double normal_force = constraint->cache->now.normal_force, stiffness = constraint->spring, predicted = 0;
    if (constraint->kind == DN_CONSTRAINT_CONTACT) {
        double load = 0;
        for (int k = 0; k < constraint->count; k++)
            load = dn_max(load, NEARBY_LOAD_RATIO * loads[constraint->vertices[k]]);
        double rest = dn_barrier_gap(constraint, normal_force),
               firm = constraint->barrier_force + normal_force,
               slack = dn_min(DOUBLING_GAP * (dn_max(rest, 0) + constraint->offset),
                              DOUBLING_ACCELERATION * step * step);
        stiffness =
            1 / (constraint->skin * constraint->barrier_force / (firm * firm) + constraint->compliance +
                 1 / (constraint->spring + dn_max(normal_force, load) / slack));
        predicted = normal_force + stiffness * (rest - constraint->gap);
    } else {
        predicted = v3_dot(constraint->known_force, constraint->normal) - stiffness * constraint->gap;
    }
    vec3 friction = friction_force(constraint);
    /* A contact that carried force may pull for an iteration, which shows whether it should leave the active
     * set. */
    if (predicted > 0 || normal_force > 0)
        add_stiffness(constraint, constraint->normal, stiffness);
    else
        predicted = 0;
    constraint->force =
        wide_of(v3_sub(v3_mul_add(friction, constraint->normal, predicted), constraint->known_force));
}

static double update_bond_force(const dn_film_constraint *constraint, wide move)
{
    vec3 force = v3_of(constraint->force - dn_block_apply(constraint->stiffness, &move)),
         exact = dn_cohesive_force(constraint->cohesion, v3_add(constraint->slip, v3_of(move)),
                                   constraint->normal, NULL);
    constraint->cache->now.friction = force;
    return dn_max(v3_distance(force, exact) - BOND_TOLERANCE * dn_cohesive_peak_force(constraint->cohesion),
                  0);
}

double dn_constraint_update_force(const dn_film_constraint *constraint, wide move, double length)
{
    if (constraint->kind == DN_CONSTRAINT_BOND)
        return update_bond_force(constraint, move * length);
    dn_constraint_force *now = &constraint->cache->now;
    vec3 force = v3_lerp(dn_constraint_total_force(constraint),
                         v3_of(constraint->force - dn_block_apply(constraint->stiffness, &move)), length);
    if (constraint->kind == DN_CONSTRAINT_PIN) {
        now->friction = force;
        return 0;
    }
    force = v3_add(force, constraint->known_force);
    now->normal_force = dn_max(v3_dot(force, constraint->normal), 0);
    now->friction = tangential(force, constraint->normal);
    double size = v3_length(now->friction), limit = constraint->friction * now->normal_force;
    if (size <= limit && !constraint->is_sliding)
        return now->normal_force - v3_dot(force, constraint->normal);
    now->friction = v3_scale(now->friction, size > 0 ? limit / size : 0);
    return now->normal_force - v3_dot(force, constraint->normal) + fabs(limit - size);
}
