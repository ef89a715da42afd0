/* The contact solver: Newton's method with a line search, on the velocities of everything that contacts and
 * cups touch.
 *
 * The modes of untouched faces are condensed into their carton's impedance, so a carton on cups has 15
 * unknowns. Objects are ordered along their contacts, which keeps the Hessian in a narrow skyline for
 * Cholesky factorisation. */
#include "sim/dynamics/solver.h"

#include "sim/dynamics/contacts.h"
#include "sim/dynamics/cup_contacts.h"
#include "sim/dynamics/health.h"
#include "sim/dynamics/world.h"

enum {
    MAX_ITERATIONS = 40,
    MAX_LINE_SEARCH_STEPS = 12,
    FULL_FRICTION_ITERATIONS = 8, /* then the Coulomb bounds are under-relaxed, and at last frozen */
    RELAXED_FRICTION_ITERATIONS = 16
};

/* Tolerances on the mass-weighted RMS velocity error, in m/s. */
#define CONVERGED_SPEED 1e-5
#define UNCONVERGED_SPEED 2e-3

/* This tolerance is relative to the impulses. An impact needs less precision than resting contact, which
 * would otherwise never quite settle. */
#define RELATIVE_TOLERANCE 3e-3
#define IMPACT_SPEED 0.03 /* m/s */

static bool add_in_order(dn_solver *solver, dn_object *object)
{
    if (!object || !object->is_coupled || object->parent >= 0)
        return false;
    object->parent = solver->object_count;
    object->offset = solver->size;
    object->size = DN_RIGID_DOFS + __builtin_popcount(object->active_faces) * object->modes.per_face;
    solver->order[solver->object_count++] = object;
    solver->size += object->size;
    return true;
}

/* Orders breadth first (Cuthill and McKee 1969). An object's parent is the one that it was reached from. */
static void order_objects(dn_world *world)
{
    dn_solver *solver = &world->solver;
    solver->object_count = solver->size = 0;
    for (int i = 0; i < world->solid_count; i++)
        world->objects[i].parent = -1;
    for (int i = 0, head = 0; i < world->solid_count; i++) {
        for (add_in_order(solver, &world->objects[i]); head < solver->object_count; head++) {
            for (const dn_contact *c = world->contacts; c < world->contacts + world->contact_count; c++) {
                int side = c->sides[1].object == solver->order[head];
                if (c->sides[side].object == solver->order[head] &&
                    add_in_order(solver, c->sides[!side].object))
                    c->sides[!side].object->parent = head;
            }
        }
    }
}

/* All of an object's skyline rows start at its parent's first DOF. Returns false if they do not fit. */
static bool lay_out_hessian(dn_solver *solver)
{
    size_t used = 0;
    for (int i = 0; i < solver->object_count; i++) {
        const dn_object *object = solver->order[i];
        int first = solver->order[object->parent]->offset;
        size_t before = (size_t)(object->offset - first), size = (size_t)object->size;
        double *entries = solver->entries + used - first;
        used += size * before + size * (size + 1) / 2;
        if (used > solver->capacity)
            return false;
        DN_EACH (row, object->size) {
            solver->hessian.first[object->offset + row] = first;
            solver->hessian.rows[object->offset + row] = entries + row * before + row * (row + 1) / 2;
        }
    }
    solver->hessian.count = solver->size;
    return true;
}

/* The Hessian's entries serve as scratch until it is laid out. */
static void update_impedance(dn_world *world, dn_object *object)
{
    dn_skyline scratch = {object->size, world->solver.hessian.first, world->solver.hessian.rows};
    if (object->impedance_faces == object->active_faces)
        return;
    DN_EACH (row, object->size) {
        scratch.first[row] = 0;
        scratch.rows[row] = world->solver.entries + row * (row + 1) / 2;
    }
    dn_object_update_impedance(object, dn_dense_of(world), scratch);
}

/* Finds the impulses that take the velocities from the unconstrained ones to the iterate. */
static void find_impulses(dn_world *world, double *impulses)
{
    dn_solver *solver = &world->solver;
    solver->impulse_norm2 = 0;
    DN_EACH (i, solver->size)
        solver->difference[i] = solver->delta_v[i] - solver->free_delta_v[i];
    for (int i = 0; i < solver->object_count; i++) {
        const dn_object *object = solver->order[i];
        const double *difference = solver->difference + object->offset;
        dn_dense_of(world)->multiply(object->impedance, object->size, object->size, difference,
                                     impulses + object->offset);
        double impulse_norm2 = 0;
        dn_dense_of(world)->multiply(difference, 1, object->size, impulses + object->offset, &impulse_norm2);
        solver->impulse_norm2 += impulse_norm2;
    }
}

/* Returns the directional derivative along the search direction. */
static double evaluate_gradient(dn_world *world, double relaxation)
{
    const dn_solver *solver = &world->solver;
    find_impulses(world, solver->gradient);
    dn_contacts_add_gradient(world, relaxation);
    dn_cup_contacts_add_gradient(world);
    double slope = 0;
    dn_dense_of(world)->multiply(solver->gradient, 1, solver->size, solver->direction, &slope);
    return slope;
}

static bool factor_hessian(dn_world *world)
{
    const dn_solver *solver = &world->solver;
    for (int i = 0; i < solver->object_count; i++) {
        const dn_object *object = solver->order[i];
        int offset = object->offset, first = solver->hessian.first[offset];
        DN_EACH_ROW (k, object->size) {
            double *restrict row = solver->hessian.rows[offset + k];
            const double *restrict own = object->impedance + k * object->size;
            DN_EACH_COLUMN (column, offset - first)
                row[first + column] = 0;
            DN_EACH_COLUMN (column, k + 1)
                row[offset + column] = own[column];
        }
    }
    dn_contacts_add_hessian(world);
    dn_cup_contacts_add_hessian(world);
    return dn_dense_of(world)->factor(&solver->hessian);
}

/* Solves for the Newton direction with the last factor, and returns the squared Newton decrement. */
static double newton_direction(const dn_world *world)
{
    const dn_solver *solver = &world->solver;
    DN_EACH (i, solver->size)
        solver->direction[i] = -solver->gradient[i];
    dn_dense_of(world)->solve(&solver->hessian, solver->direction);
    double slope = 0;
    dn_dense_of(world)->multiply(solver->gradient, 1, solver->size, solver->direction, &slope);
    return -slope;
}

static void set_step_length(const dn_solver *solver, double length)
{
    DN_EACH (i, solver->size)
        solver->delta_v[i] = solver->start[i] + length * solver->direction[i];
}

/* Takes the full step, unless that overshoots. Then the Illinois method finds where the slope is nearly
 * zero. */
static void line_search(dn_world *world, double decrement, double relaxation)
{
    const dn_solver *solver = &world->solver;
    dn_warp_copy(solver->start, solver->delta_v, solver->size);
    set_step_length(solver, 1);
    double lengths[2] = {0, 1}, slopes[2] = {-decrement, evaluate_gradient(world, relaxation)},
           slope = slopes[1];
    for (int step = 0, last = -1;
         step < MAX_LINE_SEARCH_STEPS && (step == 0 ? slope : fabs(slope)) > 0.3 * decrement; step++) {
        double length =
            lengths[0] + (lengths[1] - lengths[0]) * dn_clamp(slopes[0] / (slopes[0] - slopes[1]), 0.1, 0.9);
        set_step_length(solver, length);
        slope = evaluate_gradient(world, relaxation);
        int end = slope > 0;
        slopes[!end] /= end == last ? 2 : 1;
        lengths[end] = length;
        slopes[end] = slope;
        last = end;
    }
}

static void newton_solve(dn_world *world)
{
    dn_solver *solver = &world->solver;
    double mass = 0, error = 0;
    for (int i = 0; i < solver->object_count; i++)
        mass += solver->order[i]->mass.mass;
    DN_EACH (i, solver->size)
        solver->delta_v[i] = solver->direction[i] = 0;
    evaluate_gradient(world, 1);
    for (int count = 0; solver->size > 0 && count < MAX_ITERATIONS; count++) {
        solver->iterations++;
        if (!factor_hessian(world)) {
            dn_raise_flag(world, DN_FLAG_NONFINITE, solver->order[0]);
            return;
        }
        error = newton_direction(world);
        if (error > 1e-4 * mass * CONVERGED_SPEED * CONVERGED_SPEED) {
            if (count < FULL_FRICTION_ITERATIONS)
                dn_contacts_correct_direction(world);
            line_search(world, error, count < FULL_FRICTION_ITERATIONS);
            if (count >= FULL_FRICTION_ITERATIONS && count < RELAXED_FRICTION_ITERATIONS)
                evaluate_gradient(world, 0.6);
            error = newton_direction(world);
        }
        if (error <= mass * CONVERGED_SPEED * CONVERGED_SPEED +
                         RELATIVE_TOLERANCE * RELATIVE_TOLERANCE *
                             dn_max(solver->impulse_norm2 - mass * IMPACT_SPEED * IMPACT_SPEED, 0)) {
            DN_EACH (i, solver->size)
                solver->delta_v[i] += solver->direction[i];
            return;
        }
    }
    if (error > mass * UNCONVERGED_SPEED * UNCONVERGED_SPEED)
        dn_raise_flag(world, DN_FLAG_UNCONVERGED, solver->order[0]);
}

void dn_solve(dn_world *world)
{
    dn_solver *solver = &world->solver;
    order_objects(world);
    for (int i = 0; i < solver->object_count; i++)
        update_impedance(world, solver->order[i]);
    if (!lay_out_hessian(solver)) {
        dn_raise_flag(world, DN_FLAG_CONTACT_OVERFLOW, solver->order[0]);
        return;
    }
    for (dn_object *object = world->objects; object < world->objects + world->solid_count; object++)
        if (dn_object_responds(object))
            dn_object_predict_velocity(object, dn_dense_of(world), world->substep,
                                       solver->free_delta_v + (object->is_coupled ? object->offset : 0));
    newton_solve(world);
    dn_contacts_commit(world);
    dn_cup_contacts_commit(world);
    find_impulses(world, solver->start);
    for (int i = 0; i < solver->object_count; i++)
        dn_object_apply_impulse(solver->order[i], dn_dense_of(world),
                                solver->start + solver->order[i]->offset);
}
