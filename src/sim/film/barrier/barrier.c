/* Newton's iterates may go anywhere. The safe points follow them only as far as the way is clear, and the
 * step ends on the safe points, so nothing crosses however few iterations there are. */
#include "sim/film/barrier/barrier.h"

#include "sim/film/barrier/pcg.h"
#include "sim/film/barrier/preconditioner.h"
#include "sim/film/barrier/system_plan.h"
#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"

#include <string.h>

enum {
    PLAIN_ITERATIONS = 3, /* before moves that swing are shortened */
    INSISTING_ITERATIONS = 150
};

/* The last move must be under this speed, m/s, plus this share of the fastest vertex's. Both are for a step
 * of USUAL_STEP, and shrink with a shorter one. Or the next move must promise to be well under that. */
#define SETTLED_SPEED 0.005
#define SETTLED_SHARE 0.05
#define USUAL_STEP 0.01
#define PROMISED_SHARE 0.3

#define SETTLED_STRAIN 1e-3 /* that no tension accounts for */
#define SETTLED_GAP 0.3     /* of the distance that a touch would have, with GAP_FORCE more on it */

/* Shares of all the forces on the films. */
#define GAP_FORCE 0.03
#define SETTLED_CHANGE 0.1  /* of the normal forces' sum, in the last iteration */
#define SETTLED_EXCESS 0.01 /* of the touches' forces over what their law allows */
#define LINEAR_FORCE 3e-3   /* that a linear solve leaves */

#define LINEAR_SHARE 0.1  /* the error of a linear solve's moves */
#define ADVANCE_SHARE 0.8 /* of a way that is not clear to its end */
#define FREE_MOVE 0.003   /* m. A move may be this much longer than the fastest vertex's so far. */

/* A film's play is what this acceleration covers in a step, m/s2, or this share of the fastest vertex's move
 * if that is less. Tensions then follow faster than what hangs on them can move, and a film comes to rest. */
#define PLAY_PULL 3.0
#define PLAY_SHARE 0.1

/* Moves at more than this cosine from the last are a swing. They are shortened, but to no less than this. */
#define SWING_COSINE (-0.6)
#define MIN_LENGTH 0.3

dn_barrier *dn_barrier_build(dn_context *context, dn_pool *pool, dn_films *films, double step)
{
    dn_barrier *barrier = DN_POOL_NEW(context, pool, dn_barrier, 1);
    int count = films->sheet.vertex_count;
    dn_system_build(context, pool, &barrier->system, films, step);
    barrier->fineness = dn_min(step / USUAL_STEP, 1);
    barrier->inertias = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * count);
    barrier->pulls = DN_POOL_NEW(context, pool, wide, count);
    barrier->moves = DN_POOL_NEW(context, pool, wide, barrier->system.length);
    barrier->last_moves = DN_POOL_NEW(context, pool, wide, count);
    barrier->loads = DN_POOL_NEW(context, pool, double, count);
    return barrier;
}

static void begin(dn_barrier *barrier, vec3 gravity)
{
    dn_films *films = barrier->system.films;
    double rate = 1 / films->step;
    dn_films_find_inertia(films, gravity, barrier->inertias, barrier->pulls);
    dn_system_set_stand_ins(&barrier->system, films->step);
    barrier->all_pulls = 1e-100;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        barrier->all_pulls += dn_vertex_mass(&films->sheet, i) *
                              (v3_length(gravity) + v3_length(v3_of(films->velocities[i])) * rate);
        barrier->loads[i] = 0;
    }
}

static void advance(const dn_films *films, double share)
{
    if (share == 1)
        memcpy(films->safe, films->target, (size_t)films->point_count * sizeof(wide));
    for (int i = 0; share < 1 && i < films->point_count; i++)
        films->safe[i] += (films->target[i] - films->safe[i]) * (ADVANCE_SHARE * share);
}

/* N: the weight and the momentum in a step, and all that presses or holds the films. */
static double all_forces(const dn_barrier *barrier)
{
    const dn_touches *touches = &barrier->system.films->touches;
    double sum = barrier->all_pulls;
    for (const dn_film_constraint *t = touches->items; t < touches->items + touches->count; t++)
        if (t->kind != DN_TOUCH_SUPPORT)
            sum += t->kind == DN_TOUCH_SKIN ? t->trial->now.pressure : v3_length(dn_touch_force(t));
    return sum;
}

/* Returns whether every gap is as its force would have it. */
static bool add_touch_forces(const dn_barrier *barrier, wide *forces)
{
    const dn_films *films = barrier->system.films;
    double more = GAP_FORCE * all_forces(barrier);
    bool are_settled = true;
    dn_touches_note_loads(&films->touches, barrier->loads);
    for (dn_film_constraint *t = films->touches.items; t < films->touches.items + films->touches.count; t++) {
        dn_touch_respond(t, barrier->loads, films->step);
        dn_touch_push(t, t->force, forces);
        if (t->kind != DN_TOUCH_SKIN)
            continue;
        double rest = dn_touch_rest_gap(t, t->trial->now.pressure + more);
        are_settled &= rest - t->gap <= SETTLED_GAP * (dn_max(rest, 0) + t->offset);
    }
    return are_settled;
}

/* Leaves them in the residual. Returns whether the strains and the gaps agree with their forces. */
static bool find_forces(dn_barrier *barrier, double fastest)
{
    dn_system *system = &barrier->system;
    const dn_films *films = system->films;
    wide *forces = system->residual;
    double *others = dn_unknowns_of(system, forces);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->target[i] - films->positions[i];
        forces[i] = barrier->pulls[i] - dn_block_apply(barrier->inertias[i], &move);
    }
    double play = dn_min(PLAY_PULL * films->step * films->step, PLAY_SHARE * fastest + 1e-15),
           strain = films->kernels->add_membrane_forces(&films->membrane, films->target, films->tensions,
                                                        play, forces);
    films->kernels->add_bending_forces(&films->bending, films->target, forces);
    dn_films_begin_obstacle_forces(films, others);
    bool are_gaps_settled = add_touch_forces(barrier, forces);
    dn_films_end_obstacle_forces(films, others);
    return are_gaps_settled && strain <= SETTLED_STRAIN;
}

/* Returns whether the touches' forces have settled. */
static bool take_move(dn_barrier *barrier, double length)
{
    dn_system *system = &barrier->system;
    dn_films *films = system->films;
    double *others = dn_unknowns_of(system, barrier->moves), change = 0, excess = 0, supported = 0;
    films->kernels->follow_tensions(&films->membrane, barrier->moves, length, films->tensions);
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_spread(o, films->dense, others);
    for (const dn_film_constraint *t = films->touches.items; t < films->touches.items + films->touches.count;
         t++) {
        double before = t->trial->now.pressure;
        excess += dn_touch_follow(t, dn_touch_move(t, barrier->moves), length);
        change += t->trial->now.pressure - before;
        supported += t->kind == DN_TOUCH_SUPPORT ? t->trial->now.pressure : 0;
    }
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        films->target[i] += barrier->moves[i] * length;
        barrier->last_moves[i] = barrier->moves[i];

        barrier->loads[i] = 0;
    }
    for (int i = 0; i < films->unknown_count; i++)
        films->unknowns[i] += length * others[i];
    dn_touches_note_loads(&films->touches, barrier->loads);
    dn_films_place_obstacles(films);
    double all = all_forces(barrier) + supported;
    return fabs(change) <= SETTLED_CHANGE * all && excess <= SETTLED_EXCESS * all;
}

/* Aitken's rule, as Irons and Tuck (1969) have it. */
static double relax(const dn_barrier *barrier, double length)
{
    wide along = wide_all(0), before = wide_all(0), now = wide_all(0);
    for (int i = 0; i < barrier->system.films->sheet.vertex_count; i++) {
        along += barrier->last_moves[i] * barrier->moves[i];
        before += barrier->last_moves[i] * barrier->last_moves[i];

        now += barrier->moves[i] * barrier->moves[i];
    }
    double both = wide_sum(along), first = wide_sum(before), second = wide_sum(now);
    if (both >= SWING_COSINE * sqrt(first * second))
        return dn_min(1.5 * length, 1);
    return dn_max(length * (first - both) / (first - 2 * both + second), MIN_LENGTH);
}

static double fastest_move(const dn_films *films)
{
    double most2 = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->target[i] - films->positions[i];
        most2 = dn_max(most2, wide_sum(move * move));
    }
    return sqrt(most2);
}

/* By the last factor. */
static double next_move(const dn_system *system)
{
    dn_system_precondition(system, system->residual, system->guess);
    return dn_system_largest(system, system->guess);
}

static bool have_obstacles_arrived(const dn_films *films)
{
    for (int i = films->sheet.vertex_count; i < films->point_count; i++)
        if (wide_sum(wide_abs(films->safe[i] - films->target[i])) != 0)
            return false;
    return true;
}

dn_film_result dn_barrier_solve(dn_barrier *barrier, vec3 gravity, int most_iterations, bool insists)
{
    dn_system *system = &barrier->system;
    dn_films *films = system->films;
    double length = 1, move = INFINITY;
    bool are_touches_settled = false;
    begin(barrier, gravity);
    for (int count = 0;; count++) {
        double found = all_forces(barrier);
        dn_clearance clearance = dn_films_ccd(films);
        /* The touches' forces are reported, so the search must not have dropped any that matters. */
        are_touches_settled &= all_forces(barrier) >= (1 - SETTLED_EXCESS) * found;
        advance(films, clearance.share);
        double fastest = fastest_move(films),
               enough = barrier->fineness * (SETTLED_SPEED * films->step + SETTLED_SHARE * fastest);
        if (find_forces(barrier, fastest) && clearance.share == 1 && are_touches_settled &&
            (move <= enough || next_move(system) <= PROMISED_SHARE * enough))
            return (dn_film_result){count > most_iterations ? DN_FILM_UNCONVERGED : DN_FILM_CONVERGED, count,
                                    clearance};
        if (count >= most_iterations && have_obstacles_arrived(films))
            return (dn_film_result){DN_FILM_UNCONVERGED, count, clearance};
        if (count >= most_iterations + (insists ? INSISTING_ITERATIONS : 0))
            return (dn_film_result){DN_FILM_BLOCKED, count, clearance};

        dn_linear_errors allowed = {LINEAR_SHARE, LINEAR_SHARE * dn_min(enough, SETTLED_SHARE * fastest),
                                    LINEAR_FORCE * all_forces(barrier)};
        if (!dn_system_prepare(system, barrier->inertias) ||
            !dn_system_solve(system, allowed, barrier->moves))
            return (dn_film_result){DN_FILM_NONFINITE, count, clearance};
        move = dn_system_largest(system, barrier->moves);
        length = dn_min(count < PLAIN_ITERATIONS ? 1 : relax(barrier, length), (fastest + FREE_MOVE) / move);
        are_touches_settled = take_move(barrier, length);
    }
}
