/* Newton's iterates may go anywhere. The safe points follow them only as far as the way is clear, and the step
 * ends on the safe points, so nothing crosses however few iterations there are. */
#include "shell/barrier.h"
#include "shell/tune.h"

#include <string.h>
#include <stdio.h>

/* The last move must be under this speed, m/s, plus this share of the fastest vertex's. */
#define SETTLED_SPEED tune(14, 0.005)
#define SETTLED_SHARE tune(15, 0.05)
#define SETTLED_STRAIN tune(16, 1e-3) /* that no tension accounts for */
#define SETTLED_GAP tune(17, 0.3)     /* of the distance that a touch should have */
#define SETTLED_FORCE tune(18, 0.1)   /* the last change of the touches' forces, as a share of them and the weight */

#define LINEAR_SHARE tune(19, 0.1) /* the error of a linear solve */
#define ADVANCE_SHARE tune(20, 0.8) /* of a way that is not clear to its end */

dn_barrier *dn_barrier_build(dn_context *context, dn_pool *pool, dn_films *films, double step)
{
    dn_barrier *barrier = DN_POOL_NEW(context, pool, dn_barrier, 1);
    int count = films->sheet.vertex_count;
    dn_system_build(context, pool, &barrier->system, films, step);
    barrier->inertias = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * count);
    barrier->pulls = DN_POOL_NEW(context, pool, wide, count);
    barrier->moves = DN_POOL_NEW(context, pool, wide, barrier->system.length);
    barrier->loads = DN_POOL_NEW(context, pool, double, count);
    return barrier;
}

/* A film that touches nothing but films starts from where it would fall to. Its momentum is then right from
 * the first, and no error of a linear solve can change it. */
static void begin(dn_barrier *barrier, vec3 gravity)
{
    dn_films *films = barrier->system.films;
    double step = films->step;
    dn_air_drag(films, barrier->inertias);
    dn_system_set_stand_ins(&barrier->system, step);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        double mass = dn_vertex_mass(&films->sheet, i);
        for (int k = 0; k < 3; k++)
            barrier->inertias[i][k] = (barrier->inertias[i][k] + wide_of(m3_identity().axis[k]) * (mass / step)) / step;
        barrier->pulls[i] = (wide_of(gravity) + films->velocities[i] / step) * mass;
        barrier->loads[i] = 0;
        films->target[i] = films->positions[i] + films->velocities[i] * step * tune(21, 1);
    }
    for (const dn_pin *pin = films->pins; pin < films->pins + films->pin_count; pin++)
        if (pin->holds)
            films->target[pin->vertex] = wide_of(dn_pin_goal(pin));
}

static void advance(const dn_films *films, double share)
{
    if (share == 1)
        memcpy(films->safe, films->target, (size_t)films->point_count * sizeof(wide));
    for (int i = 0; share < 1 && i < films->point_count; i++)
        films->safe[i] += (films->target[i] - films->safe[i]) * (ADVANCE_SHARE * share);
}

static void note_loads(const dn_barrier *barrier)
{
    const dn_touches *touches = &barrier->system.films->touches;
    for (const dn_touch *t = touches->items; t < touches->items + touches->count; t++)
        for (int k = 0; k < t->count; k++)
            barrier->loads[t->vertices[k]] =
                dn_max(barrier->loads[t->vertices[k]], fabs(t->weights[k]) * t->trial->now.pressure * tune(22, 1));
}

/* Returns the worst error of a gap, as a share. */
static double add_touch_forces(const dn_barrier *barrier, wide *forces)
{
    const dn_touches *touches = &barrier->system.films->touches;
    double worst = 0;
    note_loads(barrier);
    for (dn_touch *t = touches->items; t < touches->items + touches->count; t++) {
        double load = 0;
        for (int k = 0; k < t->count; k++)
            load = dn_max(load, barrier->loads[t->vertices[k]]);
        dn_touch_respond(t, load);
        dn_touch_push(t, t->force, forces);
        if (t->kind != DN_TOUCH_SKIN)
            continue;
        double rest = dn_touch_rest_gap(t, t->trial->now.pressure);
        worst = dn_max(worst, (rest - t->gap) / (dn_max(rest, 0) + t->offset));
    }
    return worst;
}

typedef struct errors {
    double strain, gap;
} errors;

static errors find_forces(dn_barrier *barrier)
{
    dn_system *system = &barrier->system;
    const dn_films *films = system->films;
    const dn_obstacle *end = films->obstacles + films->obstacle_count;
    wide *forces = system->residual;
    double *others = dn_unknowns_of(system, forces);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->target[i] - films->positions[i];
        forces[i] = barrier->pulls[i] - dn_block_apply(barrier->inertias[i], &move);
    }
    errors found = {films->kernels->add_membrane_forces(&films->membrane, films->target, films->tensions, forces), 0};
    films->kernels->add_bending_forces(&films->bending, films->target, forces);
    memset(others, 0, (size_t)films->unknown_count * sizeof(double));
    for (const dn_obstacle *o = films->obstacles; o < end; o++) {
        if (!o->is_involved)
            continue;
        dn_obstacle_resist(o, films->step, films->unknowns, others);
        for (int i = 0; i < o->count; i++)
            others[o->offset + i] = -others[o->offset + i] - o->load[i], o->pushes[i] = 0;
    }
    found.gap = add_touch_forces(barrier, forces);
    for (const dn_obstacle *o = films->obstacles; o < end; o++)
        if (o->is_involved)
            dn_obstacle_gather(o, films->dense, others + o->offset);
    return found;
}

static bool factor(dn_barrier *barrier)
{
    dn_system *system = &barrier->system;
    const dn_films *films = system->films;
    memcpy(system->blocks.of_vertices, barrier->inertias, (size_t)films->sheet.vertex_count * sizeof *barrier->inertias);
    memset(system->blocks.of_edges, 0, (size_t)films->sheet.edge_count * sizeof *system->blocks.of_edges);
    films->kernels->add_membrane_stiffness(&films->membrane, films->tensions, system->blocks.of_edges);
    films->kernels->balance_blocks(&films->sheet, &system->blocks);
    return dn_system_factor(system);
}

/* Returns the change of the touches' forces, as a share. */
static double take_move(dn_barrier *barrier, double length)
{
    dn_system *system = &barrier->system;
    dn_films *films = system->films;
    double *others = dn_unknowns_of(system, barrier->moves), change = 0, all = 0;
    films->kernels->follow_tensions(&films->membrane, barrier->moves, length, films->tensions);
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_spread(o, films->dense, others);
    for (const dn_touch *t = films->touches.items; t < films->touches.items + films->touches.count; t++) {
        double before = t->trial->now.pressure;
        dn_touch_follow(t, dn_touch_move(t, barrier->moves), length);
        change += fabs(t->trial->now.pressure - before), all += t->trial->now.pressure;
    }
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        films->target[i] += barrier->moves[i] * length, barrier->loads[i] = 0;
        all += v3_length(v3_of(barrier->pulls[i]));
    }
    for (int i = 0; i < films->unknown_count; i++)
        films->unknowns[i] += length * others[i];
    note_loads(barrier);
    dn_films_place_obstacles(films);
    return change / (all + 1e-100);
}

static double settled_move(const dn_films *films)
{
    double most2 = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->target[i] - films->positions[i];
        most2 = dn_max(most2, wide_sum(move * move));
    }
    return SETTLED_SPEED * films->step + SETTLED_SHARE * sqrt(most2);
}

static bool have_obstacles_arrived(const dn_films *films)
{
    size_t first = (size_t)films->sheet.vertex_count;
    return memcmp(films->safe + first, films->target + first, ((size_t)films->point_count - first) * sizeof(wide)) == 0;
}

dn_barrier_result dn_barrier_solve(dn_barrier *barrier, vec3 gravity, int most_iterations)
{
    dn_films *films = barrier->system.films;
    dn_barrier_result result = {DN_BARRIER_CONVERGED, 0, {0}};
    double move = INFINITY, change = INFINITY;
    begin(barrier, gravity);
    for (;; result.iterations++) {
        result.clearance = dn_films_search(films);
        advance(films, result.clearance.share);
        errors found = find_forces(barrier);
        double enough = settled_move(films);
        if (tune(63, 0) > 0)
            printf("   %2d clear %.3f move %.3f/%.3f mm strain %.4f gap %.2f force %.3f touches %d cg %d\n", result.iterations, result.clearance.share, 1e3 * move, 1e3 * enough, found.strain, found.gap, change, films->touches.count, barrier->system.iterations);
        if (result.clearance.share == 1 && move <= enough && found.strain <= SETTLED_STRAIN &&
            found.gap <= SETTLED_GAP && change <= SETTLED_FORCE)
            return result;
        if (result.iterations >= most_iterations) {
            result.end = have_obstacles_arrived(films) ? DN_BARRIER_UNCONVERGED : DN_BARRIER_BLOCKED;
            return result;
        }
        if (!factor(barrier)) {
            result.end = DN_BARRIER_NONFINITE;
            return result;
        }
        dn_system_solve(&barrier->system, LINEAR_SHARE, enough * tune(23, 0.1), barrier->moves);
        move = dn_system_largest(&barrier->system, barrier->moves);
        if (!isfinite(move)) {
            result.end = DN_BARRIER_NONFINITE;
            return result;
        }
        change = take_move(barrier, dn_min(1, tune(24, 1) * (enough / SETTLED_SHARE + 0.002) / move));
    }
}
