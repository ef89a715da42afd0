/* Backward Euler by primal-dual Newton with barrier contact. Unlike in incremental potential contact (IPC),
 * an iterate may intersect. A second, intersection-free configuration advances toward it under continuous
 * collision detection (CCD), and is the step's result. So nothing crosses, however few iterations there are.
 */
#include "sim/film/barrier/barrier.h"

#include "sim/film/barrier/pcg.h"
#include "sim/film/barrier/preconditioner.h"
#include "sim/film/barrier/system_plan.h"
#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"

#include <string.h>

enum {
    UNRELAXED_ITERATIONS = 3, /* before oscillating steps are under-relaxed */
    LAST_ATTEMPT_ITERATIONS = 150
};

/* At convergence, the last Newton step is under this speed, m/s, plus this fraction of the fastest vertex's.
 * Both shrink with a time step shorter than REFERENCE_STEP. It is also enough that the predicted next step is
 * under PREDICTED_RATIO of that. */
#define SPEED_TOLERANCE 0.005
#define RELATIVE_TOLERANCE 0.05
#define REFERENCE_STEP 0.01
#define PREDICTED_RATIO 0.3

#define STRAIN_TOLERANCE 1e-3 /* strain that no tension accounts for */
#define GAP_TOLERANCE 0.3     /* relative to a contact's distance with GAP_FORCE more on it */

/* These are fractions of force_scale(). */
#define GAP_FORCE 0.03
#define CHANGE_TOLERANCE 0.1     /* the last iteration's change in the sum of the normal forces */
#define EXCESS_TOLERANCE 0.01    /* the constraints' forces beyond what their laws allow */
#define PCG_FORCE_TOLERANCE 3e-3 /* the net force that a linear solve leaves */

#define PCG_TOLERANCE 0.1     /* the relative error of a linear solve */
#define CCD_STEP_FRACTION 0.8 /* the fraction of the time of impact that is taken */
#define TRUST_RADIUS 0.003    /* how much a Newton step may exceed the largest displacement so far, m */

/* The length scale of the membrane's tension update is the smaller of this acceleration, m/s2, times h^2 and
 * this fraction of the largest displacement. Tensions then adapt faster than hanging loads move, so those
 * come to rest. */
#define TENSION_ACCELERATION 3.0
#define TENSION_MOVE_RATIO 0.1

/* A Newton step whose cosine with the last is under this is an oscillation. It is shortened, but to no less
 * than MIN_STEP_LENGTH. */
#define OSCILLATION_COSINE (-0.6)
#define MIN_STEP_LENGTH 0.3

dn_barrier *dn_barrier_build(dn_context *context, dn_pool *pool, dn_films *films, double step)
{
    dn_barrier *barrier = DN_POOL_NEW(context, pool, dn_barrier, 1);
    int count = films->sheet.vertex_count;
    dn_newton_system_build(context, pool, &barrier->system, films, step);
    barrier->tolerance_scale = dn_min(step / REFERENCE_STEP, 1);
    barrier->inertias = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * count);
    barrier->inertial_forces = DN_POOL_NEW(context, pool, wide, count);
    barrier->moves = DN_POOL_NEW(context, pool, wide, barrier->system.length);
    barrier->last_moves = DN_POOL_NEW(context, pool, wide, count);
    barrier->loads = DN_POOL_NEW(context, pool, double, count);
    return barrier;
}

static void begin(dn_barrier *barrier, vec3 gravity)
{
    dn_films *films = barrier->system.films;
    double rate = 1 / films->step;
    dn_films_find_inertia(films, gravity, barrier->inertias, barrier->inertial_forces);
    dn_set_bending_proxy(&barrier->system, films->step);
    barrier->inertial_force_scale = 1e-100;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        barrier->inertial_force_scale += dn_vertex_mass(&films->sheet, i) *
                                         (v3_length(gravity) + v3_length(v3_of(films->velocities[i])) * rate);
        barrier->loads[i] = 0;
    }
}

static void advance_feasible(const dn_films *films, double time_of_impact)
{
    if (time_of_impact == 1)
        memcpy(films->x_feasible, films->x_iterate, (size_t)films->point_count * sizeof(wide));
    for (int i = 0; time_of_impact < 1 && i < films->point_count; i++)
        films->x_feasible[i] +=
            (films->x_iterate[i] - films->x_feasible[i]) * (CCD_STEP_FRACTION * time_of_impact);
}

/* Returns the sum of the films' weight, their momentum over the step, and all forces that press or hold them,
 * N. */
static double force_scale(const dn_barrier *barrier)
{
    const dn_constraint_set *constraints = &barrier->system.films->constraints;
    double sum = barrier->inertial_force_scale;
    for (const dn_film_constraint *c = constraints->items; c < constraints->items + constraints->count; c++)
        if (c->kind != DN_CONSTRAINT_SUPPORT)
            sum += c->kind == DN_CONSTRAINT_CONTACT ? c->cache->now.normal_force
                                                    : v3_length(dn_constraint_total_force(c));
    return sum;
}

/* Returns whether every gap agrees with its barrier force. */
static bool add_constraint_forces(const dn_barrier *barrier, wide *forces)
{
    const dn_films *films = barrier->system.films;
    double more = GAP_FORCE * force_scale(barrier);
    bool are_converged = true;
    dn_constraint_set_max_loads(&films->constraints, barrier->loads);
    for (dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        dn_constraint_linearize(c, barrier->loads, films->step);
        dn_constraint_apply_force(c, c->force, forces);
        if (c->kind != DN_CONSTRAINT_CONTACT)
            continue;
        double rest = dn_barrier_gap(c, c->cache->now.normal_force + more);
        are_converged &= rest - c->gap <= GAP_TOLERANCE * (dn_max(rest, 0) + c->offset);
    }
    return are_converged;
}

/* Sums the forces into the residual. Returns whether the strains and the gaps agree with their forces. */
static bool find_residual(dn_barrier *barrier, double fastest)
{
    dn_newton_system *system = &barrier->system;
    const dn_films *films = system->films;
    wide *forces = system->residual;
    double *others = dn_obstacle_dofs(system, forces);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->x_iterate[i] - films->positions[i];
        forces[i] = barrier->inertial_forces[i] - dn_block_apply(barrier->inertias[i], &move);
    }
    double length_scale =
               dn_min(TENSION_ACCELERATION * films->step * films->step, TENSION_MOVE_RATIO * fastest + 1e-15),
           strain = films->kernels->add_membrane_forces(&films->membrane, films->x_iterate, films->tensions,
                                                        length_scale, forces);
    films->kernels->add_bending_forces(&films->bending, films->x_iterate, forces);
    dn_films_begin_obstacle_forces(films, others);
    bool are_gaps_converged = add_constraint_forces(barrier, forces);
    dn_films_end_obstacle_forces(films, others);
    return are_gaps_converged && strain <= STRAIN_TOLERANCE;
}

/* Updates the primal and the dual variables. Returns whether the constraints' forces have converged. */
static bool apply_newton_step(dn_barrier *barrier, double length)
{
    dn_newton_system *system = &barrier->system;
    dn_films *films = system->films;
    double *others = dn_obstacle_dofs(system, barrier->moves), change = 0, excess = 0, supported = 0;
    films->kernels->update_tensions(&films->membrane, barrier->moves, length, films->tensions);
    dn_films_spread(films, others);
    for (const dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        double before = c->cache->now.normal_force;
        excess += dn_constraint_update_force(c, dn_constraint_relative_move(c, barrier->moves), length);
        change += c->cache->now.normal_force - before;
        supported += c->kind == DN_CONSTRAINT_SUPPORT ? c->cache->now.normal_force : 0;
    }
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        films->x_iterate[i] += barrier->moves[i] * length;
        barrier->last_moves[i] = barrier->moves[i];
        barrier->loads[i] = 0;
    }
    for (int i = 0; i < films->dof_count; i++)
        films->dofs[i] += length * others[i];
    dn_constraint_set_max_loads(&films->constraints, barrier->loads);
    dn_films_place_obstacles(films);
    double all = force_scale(barrier) + supported;
    return fabs(change) <= CHANGE_TOLERANCE * all && excess <= EXCESS_TOLERANCE * all;
}

/* This is Aitken relaxation, in the form of Irons and Tuck (1969). */
static double aitken_step_length(const dn_barrier *barrier, double length)
{
    wide along = wide_all(0), before = wide_all(0), now = wide_all(0);
    for (int i = 0; i < barrier->system.films->sheet.vertex_count; i++) {
        along += barrier->last_moves[i] * barrier->moves[i];
        before += barrier->last_moves[i] * barrier->last_moves[i];
        now += barrier->moves[i] * barrier->moves[i];
    }
    double both = wide_sum(along), first = wide_sum(before), second = wide_sum(now);
    if (both >= OSCILLATION_COSINE * sqrt(first * second))
        return dn_min(1.5 * length, 1);
    return dn_max(length * (first - both) / (first - 2 * both + second), MIN_STEP_LENGTH);
}

static double fastest_move(const dn_films *films)
{
    double max_move2 = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->x_iterate[i] - films->positions[i];
        max_move2 = dn_max(max_move2, wide_sum(move * move));
    }
    return sqrt(max_move2);
}

/* Estimates the size of the next Newton step with the last preconditioner. */
static double predict_next_move(const dn_newton_system *system)
{
    dn_preconditioner_apply(system, system->residual, system->preconditioned);
    return dn_largest_move(system, system->preconditioned);
}

static bool have_obstacles_arrived(const dn_films *films)
{
    for (int i = films->sheet.vertex_count; i < films->point_count; i++)
        if (wide_sum(wide_abs(films->x_feasible[i] - films->x_iterate[i])) != 0)
            return false;
    return true;
}

dn_film_result dn_barrier_solve(dn_barrier *barrier, vec3 gravity, int max_iterations, bool is_last_attempt)
{
    dn_newton_system *system = &barrier->system;
    dn_films *films = system->films;
    double length = 1, move = INFINITY;
    bool are_forces_converged = false;
    begin(barrier, gravity);
    for (int count = 0;; count++) {
        double found = force_scale(barrier);
        dn_ccd_result ccd = dn_films_ccd(films);
        /* The constraints' forces are reported, so CCD must not have dropped any that matters. */
        are_forces_converged &= force_scale(barrier) >= (1 - EXCESS_TOLERANCE) * found;
        advance_feasible(films, ccd.time_of_impact);
        double fastest = fastest_move(films),
               tolerance =
                   barrier->tolerance_scale * (SPEED_TOLERANCE * films->step + RELATIVE_TOLERANCE * fastest);
        if (find_residual(barrier, fastest) && ccd.time_of_impact == 1 && are_forces_converged &&
            (move <= tolerance || predict_next_move(system) <= PREDICTED_RATIO * tolerance))
            return (dn_film_result){count > max_iterations ? DN_FILM_UNCONVERGED : DN_FILM_CONVERGED, count,
                                    ccd};
        if (count >= max_iterations && have_obstacles_arrived(films))
            return (dn_film_result){DN_FILM_UNCONVERGED, count, ccd};
        if (count >= max_iterations + (is_last_attempt ? LAST_ATTEMPT_ITERATIONS : 0))
            return (dn_film_result){DN_FILM_BLOCKED, count, ccd};

        dn_pcg_tolerances tolerances = {PCG_TOLERANCE,
                                        PCG_TOLERANCE * dn_min(tolerance, RELATIVE_TOLERANCE * fastest),
                                        PCG_FORCE_TOLERANCE * force_scale(barrier)};
        if (!dn_preconditioner_factor(system, barrier->inertias) ||
            !dn_pcg_solve(system, tolerances, barrier->moves))
            return (dn_film_result){DN_FILM_NONFINITE, count, ccd};
        move = dn_largest_move(system, barrier->moves);
        length = dn_min(count < UNRELAXED_ITERATIONS ? 1 : aitken_step_length(barrier, length),
                        (fastest + TRUST_RADIUS) / move);
        are_forces_converged = apply_newton_step(barrier, length);
    }
}
