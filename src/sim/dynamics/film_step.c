/* Steps the films together with the rest of the world, by a predictor and a corrector.
 *
 * The bodies take their own substeps first, under the films' last load. The film solve then corrects their
 * poses and velocities for the change of that load, with their masses and contacts included. A body may thus
 * be millions of times heavier than a vertex. An interval that fails is halved and retried. */
#include "sim/dynamics/film_step.h"

#include "sim/dynamics/health.h"
#include "sim/dynamics/state.h"
#include "sim/dynamics/substep.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"
#include "sim/film/penetration.h"

#include <string.h>

/* A film is crushed when it is compressed by this fraction of its thickness. */
#define CRUSHING_STRAIN 0.3
#define FAILING_DEPTH 0.25 /* of the film's thickness */
#define TEARING_STRETCH 1.0

/* An interval is halved if a film's edge or a nearby body rotates by more than this, in rad. */
#define MAX_EDGE_ROTATION 0.5
#define MAX_BODY_ROTATION 0.2

#define PLANE_RADIUS 1.0 /* m, at which a plane's tilt is judged */

enum {
    DEPENETRATION_PASSES = 2,
    VBD_DEPENETRATION_PASSES = 20,
    DEPENETRATION_ITERATIONS = 30
};

#define DEPENETRATION_STEP 0.05 /* s; long, so that a heavy body gives way too */

#define FATAL_FLAGS (DN_FLAG_NONFINITE | DN_FLAG_PEN_FAIL)

static void record_start_poses(const dn_world *world)
{
    for (int i = 0; i < world->solid_count; i++) {
        const dn_object *object = &world->objects[i];
        dn_obstacle *obstacle = &world->films->obstacles[i];
        obstacle->start.place = object->state->place;
        memcpy(obstacle->start.amplitudes, object->amplitudes, (size_t)object->modes.count * sizeof(double));
    }
}

static void record_predicted_poses(const dn_world *world, int contact_count)
{
    dn_films *films = world->films;
    for (int i = 0; i < world->solid_count; i++)
        films->obstacles[i].guess =
            (dn_obstacle_pose){world->objects[i].state->place, world->objects[i].amplitudes};
    films->support_count = (int)dn_min(contact_count, films->support_capacity);
    for (int i = 0; i < films->support_count; i++) {
        const dn_contact *c = &world->contacts[i];
        dn_transform frame = dn_transform_of(dn_object_placement(c->objects[1], world->dense));
        bool is_pressed = c->force.x > 0;
        films->supports[i] = (dn_support){{&films->obstacles[dn_object_index(world, c->objects[1])],
                                           &films->obstacles[dn_object_index(world, c->objects[0])]},
                                          {c->sides[1].face, c->sides[0].face},
                                          dn_to_world(&frame, c->cache.point),
                                          c->axes.axis[0],
                                          is_pressed ? m3_mul(&c->axes, c->force) : v3(0, 0, 0),
                                          is_pressed && c->friction_scale < 1
                                              ? m3_mul(&c->axes, v3(0, c->velocity.y, c->velocity.z))
                                              : v3(0, 0, 0),
                                          is_pressed ? 0 : dn_max(c->gap + world->substep * c->velocity.x, 0),
                                          c->stiffness,
                                          c->friction};
    }
}

/* `rate` is one over the time step, or 0 to leave the velocities alone. */
static void apply_result(const dn_world *world, double rate)
{
    const dn_films *films = world->films;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        if (rate > 0)
            films->velocities[i] = (films->x_feasible[i] - films->positions[i]) * rate;
        films->positions[i] = films->x_feasible[i];
    }
    for (int i = 0; i < world->solid_count; i++) {
        const dn_obstacle *obstacle = &films->obstacles[i];
        const dn_object *object = &world->objects[i];
        const double *own = films->dofs + obstacle->offset;
        if (!obstacle->is_involved)
            continue;
        object->state->place = obstacle->pose.place;
        object->state->velocity = v3_mul_add(object->state->velocity, v3_load(own), rate);
        object->state->momentum =
            v3_mul_add(object->state->momentum, m3_mul(&obstacle->inertia, v3_load(own + 3)), rate);
        for (int k = 0; k < object->modes.count; k++) {
            object->amplitudes[k] = obstacle->pose.amplitudes[k];

            object->rates[k] += rate * own[DN_RIGID_DOFS + k];
        }
    }
    for (int i = 0; i < world->meshed_count; i++)
        dn_meshed_carton_fit_frame(&world->meshed_cartons[i]);
}

static dn_film_result solve_films(const dn_world *world, vec3 gravity, int max_iterations,
                                  bool is_last_attempt)
{
    return world->vbd ? dn_vbd_solve(world->vbd, gravity)
                      : dn_barrier_solve(world->barrier, gravity, max_iterations, is_last_attempt);
}

/* Moves films that start inside a contact skin out of it, because the skin would otherwise throw them. */
static void depenetrate(dn_world *world)
{
    dn_films *films = world->films;
    size_t bytes = (size_t)films->sheet.vertex_count * sizeof(wide);
    memcpy(world->retry_state, films->velocities, bytes);
    memset(films->velocities, 0, bytes);
    for (int i = 0; i < world->meshed_count; i++) {
        dn_object_begin(world->meshed_cartons[i].object, world->dense, world->substep);
        world->meshed_cartons[i].object->angular_velocity = v3(0, 0, 0);
    }
    for (int pass = 0; pass < (world->vbd ? VBD_DEPENETRATION_PASSES : DEPENETRATION_PASSES); pass++) {
        record_start_poses(world);
        record_predicted_poses(world, 0);
        dn_films_begin(films, -DEPENETRATION_STEP, DEPENETRATION_STEP);
        if (solve_films(world, v3(0, 0, 0), DEPENETRATION_ITERATIONS, false).status <= DN_FILM_UNCONVERGED)
            apply_result(world, 0);
    }
    memcpy(films->velocities, world->retry_state, bytes);
}

static dn_object *film_object(const dn_world *world, int film)
{
    return &world->objects[dn_object_of_film(world, film)];
}

static void check_constraints(dn_world *world, double weight)
{
    const dn_films *films = world->films;
    for (const dn_film_constraint *t = films->constraints.items;
         t < films->constraints.items + films->constraints.count; t++) {
        for (int side = 0; t->kind == DN_CONSTRAINT_SUPPORT && side < 2; side++) {
            vec3 *force =
                &world->objects[t->attachments[side].obstacle - films->obstacles].state->contact_force;
            *force = v3_mul_add(*force, dn_constraint_total_force(t), side == 0 ? weight : -weight);
        }
        if (t->kind != DN_CONSTRAINT_CONTACT)
            continue;
        double compression = -dn_barrier_gap(t, t->cache->now.normal_force) / t->offset;
        if (compression >
            dn_min(dn_film_of(&films->sheet, t->vertices[0])->def.yield_strain, CRUSHING_STRAIN))
            dn_raise_flag(world, compression > CRUSHING_STRAIN ? DN_FLAG_PEN_FAIL : DN_FLAG_PEN_WARN,
                          film_object(world, films->sheet.film_of[t->vertices[0]]));
    }
}

static void commit_interval(dn_world *world, dn_film_result result, double weight)
{
    static const dn_health_flag flags[] = {[DN_FILM_UNCONVERGED] = DN_FLAG_UNCONVERGED,
                                           [DN_FILM_BLOCKED] = DN_FLAG_PEN_FAIL,
                                           [DN_FILM_NONFINITE] = DN_FLAG_NONFINITE};
    const dn_object *film = film_object(world, result.ccd.film);
    if (result.status != DN_FILM_CONVERGED)
        dn_raise_flag(world, flags[result.status], film);
    if (world->films->constraints.has_overflowed && result.status <= DN_FILM_UNCONVERGED)
        dn_raise_flag(world, DN_FLAG_CONTACT_OVERFLOW, film);
    for (int i = 0; i < world->meshed_count; i++)
        if (!world->meshed_cartons[i].is_converged)
            dn_raise_flag(world, DN_FLAG_UNCONVERGED, world->meshed_cartons[i].object);
    apply_result(world, 1 / world->films->step);
    dn_films_commit(world->films, weight);
    if (world->films->bonds && result.status <= DN_FILM_UNCONVERGED)
        dn_bonds_commit(world->films, weight);
    check_constraints(world, weight);
}

/* Returns how far a drive takes any point of the body from the straight line between the interval's ends. */
static double sweep_deviation(const dn_world *world, const dn_object *object, int first, int count,
                              double radius)
{
    if (object->motion != DN_MOTION_KINEMATIC || object->state->is_moved != 0)
        return 0;
    double start = world->state->steps * world->substeps + first, largest = 0;
    dn_placement from = dn_drive_at(&object->drive, start * world->substep),
                 to = dn_drive_at(&object->drive, (start + count) * world->substep);
    vec3 chord = v3_sub(to.position, from.position);
    for (int i = 1; i < count; i++) {
        dn_placement now = dn_drive_at(&object->drive, (start + i) * world->substep);
        double fraction =
                   v3_dot(v3_sub(now.position, from.position), chord) / (v3_dot(chord, chord) + 1e-300),
               turn = q_angle_between(from.rotation, now.rotation) +
                      q_angle_between(now.rotation, to.rotation) -
                      q_angle_between(from.rotation, to.rotation);
        largest = dn_max(
            largest, v3_distance(now.position, v3_mul_add(from.position, chord, dn_clamp(fraction, 0, 1))) +
                         radius * turn / 2);
    }
    return largest;
}

static bool rotates_too_fast(const dn_object *object, double step)
{
    const dn_convex *piece = object->shape.pieces;
    vec3 turn = piece->vertices ? object->angular_velocity
                                : v3_cross(object->angular_velocity, object->frame.axes.axis[2]);
    return v3_length(turn) * step > MAX_BODY_ROTATION && !(piece->radius > 0 && piece->half.z == 0);
}

/* Continuous collision detection sweeps a body's points linearly. That misses the true path if a body near a
 * film rotates far, or deviates by more than a skin. */
static bool linear_sweep_is_invalid(const dn_world *world, int first, int count)
{
    const dn_films *films = world->films;
    double step = count * world->substep, skin = INFINITY;
    for (int i = 0; i < films->sheet.film_count; i++)
        skin = dn_min(skin, films->sheet.films[i].def.skin);
    dn_aabb reach = dn_aabb_empty();
    for (int i = 0; i < world->solid_count; i++) {
        const dn_object *object = &world->objects[i];
        const dn_aabb *box = &object->shape.box;
        bool is_plane = dn_object_is_plane(object);
        double radius = is_plane ? PLANE_RADIUS
                                 : v3_length(v3_max(v3_sub(box->high, object->mass.centre),
                                                    v3_sub(object->mass.centre, box->low))),
               deviation = sweep_deviation(world, object, first, count, radius);
        if (deviation <= skin && !rotates_too_fast(object, step))
            continue;
        reach = reach.low.x > reach.high.x ? dn_films_swept_aabb(films, step) : reach;
        double margin = radius + deviation +
                        v3_distance(films->obstacles[i].start.place.position, object->state->place.position) +
                        v3_length(object->velocity) * world->substep;
        if (is_plane || dn_aabb_distance2(reach, object->centre) < margin * margin)
            return true;
    }
    return false;
}

/* Takes the substeps, and one step of the films. Except on the last attempt, it returns false where shorter
 * intervals would do better. */
static bool try_interval(dn_world *world, int first, int count, bool is_last_attempt)
{
    dn_films *films = world->films;
    double step = count * world->substep;
    if (!is_last_attempt && dn_films_max_edge_rate(films) * step > MAX_EDGE_ROTATION)
        return false;
    record_start_poses(world);
    dn_take_substeps(world, first, count);
    if (world->diagnostics.flags & DN_FLAG_NONFINITE)
        return true;
    if (!is_last_attempt && linear_sweep_is_invalid(world, first, count))
        return false;
    record_predicted_poses(world, world->contact_count);
    dn_films_begin(films, (world->state->steps * world->substeps + first) * world->substep, step);
    dn_film_result result = solve_films(world, world->gravity, world->film_iterations, is_last_attempt);
    films->stats->iterations += result.iterations;
    if (result.status != DN_FILM_CONVERGED && !is_last_attempt)
        return false;
    commit_interval(world, result, (double)count / world->substeps);
    return true;
}

static void step_interval(dn_world *world, int first, int count)
{
    dn_step_diagnostics diagnostics = world->diagnostics;
    if (diagnostics.flags & FATAL_FLAGS)
        return;
    if (count > 1)
        dn_state_copy(world, world->retry_state, world->state_vector);
    if (try_interval(world, first, count, count == 1))
        return;
    double iterations = world->films->stats->iterations;
    dn_state_copy(world, world->state_vector, world->retry_state);
    world->diagnostics = diagnostics;
    world->films->stats->iterations = iterations;
    step_interval(world, first, count / 2);
    step_interval(world, first + count / 2, count - count / 2);
}

static void check_film(dn_world *world, int film)
{
    dn_films *films = world->films;
    dn_film_stats *state = &films->film_stats[film];
    const dn_object *object = film_object(world, film);
    const dn_film *own = &films->sheet.films[film];
    int other = 0;
    double speed2 = 0;
    for (int i = own->first_vertex; i < own->first_vertex + own->vertex_count; i++)
        speed2 += wide_sum(films->velocities[i] * films->velocities[i]) / own->vertex_count;
    if (!isfinite(speed2)) {
        dn_raise_flag(world, DN_FLAG_NONFINITE, object);
        return;
    }
    if (speed2 > DN_MAX_SPEED * DN_MAX_SPEED)
        dn_raise_flag(world, DN_FLAG_SPEED_FAIL, object);
    state->stretch = dn_film_stretch(films, film);
    state->depth = dn_film_penetration(films, film, &other);
    world->diagnostics.depth = dn_max(world->diagnostics.depth, state->depth);
    if (state->depth > 0)
        dn_raise_flag(world,
                      state->depth > FAILING_DEPTH * own->def.thickness ? DN_FLAG_PEN_FAIL : DN_FLAG_PEN_WARN,
                      object);
    if (state->stretch > own->def.yield_strain)
        dn_raise_flag(world, state->stretch > TEARING_STRETCH ? DN_FLAG_STRETCH_FAIL : DN_FLAG_STRETCH_WARN,
                      object);
    for (int i = 0; i < films->obstacle_count + films->sheet.film_count; i++) {
        vec3 force = dn_wrench_of(films, film, i)->force;
        object->state->contact_force = v3_sub(object->state->contact_force, force);
        if (i < films->obstacle_count)
            world->objects[i].state->contact_force = v3_add(world->objects[i].state->contact_force, force);
    }
}

void dn_films_step(dn_world *world)
{
    dn_films *films = world->films;
    int count = films->sheet.film_count,
        intervals = (world->substeps + world->film_substeps - 1) / world->film_substeps;
    films->stats->iterations = 0;
    memset(films->wrenches, 0, (size_t)(dn_wrench_of(films, count, 0) - films->wrenches) * sizeof(dn_wrench));
    for (int i = 0; i < count; i++)
        films->film_stats[i].pin_force = v3(0, 0, 0);
    if (films->bonds)
        memset(films->bonds->labels, 0, (size_t)count * sizeof *films->bonds->labels);
    for (int i = 0; i < world->meshed_count; i++)
        dn_meshed_carton_clear_loads(&world->meshed_cartons[i]); /* A step that failed may have left loads. */
    if (world->state->steps == 0 && world->films_start_in_contact)
        depenetrate(world);
    for (int i = 0, first = 0; i < intervals; i++) {
        int end = (int)((int64_t)world->substeps * (i + 1) / intervals);
        step_interval(world, first, end - first);
        first = end;
    }
    for (int i = 0; i < count && !(world->diagnostics.flags & FATAL_FLAGS); i++)
        check_film(world, i);
}
