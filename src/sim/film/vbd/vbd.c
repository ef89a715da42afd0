/* One step of Vertex Block Descent. A contact is linearized as a plane that moves with the other side, and
 * collision detection runs again only if the film strays. */
#include "sim/film/vbd/vbd.h"

#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"
#include "sim/film/vbd/gap_limits.h"
#include "sim/film/vbd/plan.h"
#include "sim/film/vbd/rigid_blocks.h"

#include <string.h>

#define SKIN_STIFFNESS 2e6     /* a contact's, N/m */
#define MAX_EXTRA_MARGIN 0.005 /* m */

/* Each iteration can converge for a stiffness of this many times a vertex's inertia. A slack membrane is
 * softened to that. */
#define STIFFNESS_PER_ITERATION 0.3

#define PROJECTION_TOLERANCE 1e-4 /* strain limiting stops at this strain over the cap */

enum {
    PROJECTION_SWEEPS = 16,
    CCD_INTERVAL = 3,  /* iterations */
    HINGE_INTERVAL = 5 /* iterations, between which the hinges' angles follow their gradients */
};

dn_vbd *dn_vbd_build(dn_context *context, dn_pool *pool, dn_films *films)
{
    const dn_sheet *sheet = &films->sheet;
    size_t count = (size_t)sheet->vertex_count,
           constraints = (size_t)films->constraints.capacity + (size_t)films->constraints.fixed_count;
    dn_vbd *vbd = DN_POOL_NEW(context, pool, dn_vbd, 1);
    *vbd = (dn_vbd){.films = films,
                    .kernels = dn_vbd_kernels_best(),
                    .rows = DN_POOL_NEW(context, pool, dn_hinge_row, sheet->edge_count),
                    .hinge_scratch = DN_POOL_NEW(context, pool, wide, sheet->edge_count),
                    .gradients = DN_POOL_NEW(context, pool, wide, 4 * DN_WIDE * films->bending.hinge_groups),
                    .damping_scales = DN_POOL_NEW(context, pool, double, count),
                    .inertias = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * count),
                    .blocks = (wide(*)[3])DN_POOL_NEW(context, pool, wide, 3 * count),
                    .inertial_forces = DN_POOL_NEW(context, pool, wide, count),
                    .x_at_ccd = DN_POOL_NEW(context, pool, wide, count),
                    .projected = DN_POOL_NEW(context, pool, wide, count),
                    .loads = DN_POOL_NEW(context, pool, double, count),
                    .inverse_masses = DN_POOL_NEW(context, pool, double, count),
                    .displacements = DN_POOL_NEW(context, pool, wide, constraints),
                    .min_gaps = DN_POOL_NEW(context, pool, double, constraints),
                    .are_inactive = DN_POOL_NEW(context, pool, bool, constraints),
                    .coupled = DN_POOL_NEW(context, pool, int, constraints),
                    .cg_scratch = DN_POOL_NEW(context, pool, double, 4 * films->dof_count)};
    vbd->constraints.first = DN_POOL_NEW(context, pool, int, count + 1);
    vbd->constraints.items = DN_POOL_NEW(context, pool, int, 4 * constraints);
    for (int i = 0; i < sheet->film_count; i++)
        vbd->iterations = (int)dn_max(vbd->iterations, sheet->films[i].def.iterations);
    dn_vbd_plan(context, pool, vbd);
    return vbd;
}

static void predict_vertices(const dn_vbd *vbd, vec3 gravity)
{
    dn_films *films = vbd->films;
    double fastest2 = 0, step2 = films->step * films->step;
    dn_films_find_inertia(films, gravity, vbd->inertias, vbd->inertial_forces);
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        bool is_held = films->pin_numbers[i] != 0;
        /* The initial guess must not fall farther than the iterations can correct, or a stiff film would sag
         * without end. */
        double stiffness = dn_vbd_stiffness(dn_film_of(&films->sheet, i), films->step, vbd->iterations);
        if (!is_held && !vbd->join)
            films->x_iterate[i] +=
                wide_of(gravity) * ((1 - vbd->supported_fractions[i]) * step2 / (1 + stiffness * stiffness));
        wide move = films->x_iterate[i] - films->positions[i];
        fastest2 = dn_max(fastest2, wide_sum(move * move));
        vbd->inverse_masses[i] = is_held ? 0 : 1 / dn_vertex_mass(&films->sheet, i);
        vbd->damping_scales[i] = 1 + dn_film_of(&films->sheet, i)->def.damping / films->step;
    }
    for (int i = films->sheet.vertex_count; i < films->point_count; i++) {
        wide move = films->x_iterate[i] - films->x_feasible[i];
        fastest2 = dn_max(fastest2, wide_sum(move * move));
    }
    films->extra_margin = dn_min(sqrt(fastest2), MAX_EXTRA_MARGIN) + 1e-9;
}

static void soften_membrane(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    for (int i = 0; i < vbd->fans.group_count; i++) {
        dn_softening *own = &vbd->softenings[i];
        own->min_scale = wide_min(own->inertia * (STIFFNESS_PER_ITERATION * vbd->iterations) /
                                      ((films->step + vbd->fans.groups[i].damping) * films->step),
                                  wide_all(1));
        own->min_scale = wide_max(own->min_scale, wide_min(own->bending, wide_all(1)));
        if (vbd->join)
            own->min_scale = wide_all(1);
    }
    films->kernels->begin_membrane(&vbd->fans, films->positions, films->step);
}

static void prepare_constraints(dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    for (dn_film_constraint *c = films->constraints.items;
         c < films->constraints.items + films->constraints.count; c++) {
        const dn_obstacle *held =
            dn_attachment_has_dofs(&c->attachments[1]) ? c->attachments[1].obstacle : NULL;
        if (c->kind == DN_CONSTRAINT_CONTACT)
            c->barrier_force = SKIN_STIFFNESS * (c->skin + c->offset);
        /* A vertex and a body that were bound more stiffly would each keep the other from moving. */
        if (c->kind == DN_CONSTRAINT_PIN && held && held->motion == DN_MOTION_DYNAMIC)
            c->spring = dn_min(c->spring, held->mass->mass / (films->step * films->step));
    }
    memset(vbd->displacements, 0, (size_t)films->constraints.count * sizeof *vbd->displacements);
    dn_vbd_list_constraints(vbd);
}

/* Adds each constraint's displacement to its gap and its slip. */
static void absorb_displacements(const dn_vbd *vbd, bool updates_forces)
{
    const dn_constraint_set *constraints = &vbd->films->constraints;
    for (int i = 0; i < constraints->count; i++) {
        dn_film_constraint *constraint = &constraints->items[i];
        if (updates_forces && !vbd->are_inactive[i])
            dn_constraint_update_force(constraint, vbd->displacements[i], 1);
        constraint->gap = dn_vbd_gap(vbd, i);
        constraint->slip = v3_add(constraint->slip, v3_of(vbd->displacements[i]));
        vbd->displacements[i] = wide_all(0);
    }
}

static dn_ccd_result detect_collisions(dn_vbd *vbd, bool is_first)
{
    dn_films *films = vbd->films;
    if (!is_first)
        dn_films_place_obstacles(films);
    dn_ccd_result ccd = dn_films_ccd(films);
    memcpy(vbd->x_at_ccd, films->x_iterate, (size_t)films->sheet.vertex_count * sizeof(wide));
    prepare_constraints(vbd);
    dn_vbd_limit_entry(vbd, is_first);
    dn_vbd_enforce_gap_limits(vbd);
    absorb_displacements(vbd, false);
    return ccd;
}

/* Returns whether a vertex has moved a skin since the last CCD pass, so that the contact planes may be wrong.
 */
static bool has_strayed(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide move = films->x_iterate[i] - vbd->x_at_ccd[i];
        double skin = dn_film_of(&films->sheet, i)->def.skin;
        if (wide_sum(move * move) > skin * skin)
            return true;
    }
    return false;
}

static void linearize_constraints(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    memset(vbd->loads, 0, (size_t)films->sheet.vertex_count * sizeof *vbd->loads);
    dn_constraint_set_max_loads(&films->constraints, vbd->loads);
    for (int i = 0; i < films->constraints.count; i++) {
        dn_film_constraint *constraint = &films->constraints.items[i];
        vbd->are_inactive[i] = constraint->kind == DN_CONSTRAINT_CONTACT &&
                               constraint->gap >= constraint->skin &&
                               constraint->cache->now.normal_force == 0;
        if (!vbd->are_inactive[i])
            dn_constraint_linearize(constraint, vbd->loads, films->step);
    }
}

/* Projects the edges back to the strain cap. Returns the strain over the cap that the last sweep met. A pin
 * takes the force that would have moved its vertex. */
static double limit_strain(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    memset(vbd->projected, 0, (size_t)films->sheet.vertex_count * sizeof *vbd->projected);
    double excess = vbd->kernels->project_edges(vbd);
    for (int sweep = 1; sweep < PROJECTION_SWEEPS && excess > PROJECTION_TOLERANCE; sweep++)
        excess = vbd->kernels->project_edges(vbd);
    for (int i = 0; i < films->constraints.count; i++) {
        const dn_film_constraint *constraint = &films->constraints.items[i];
        for (int k = 0; k < constraint->count; k++)
            vbd->displacements[i] += vbd->projected[constraint->vertices[k]] *
                                     (constraint->weights[k] * vbd->inverse_masses[constraint->vertices[k]]);
        if (constraint->kind == DN_CONSTRAINT_PIN)
            constraint->cache->now.friction =
                v3_mul_add(constraint->cache->now.friction, v3_of(vbd->projected[constraint->vertices[0]]),
                           -1 / (films->step * films->step));
    }
    dn_vbd_limit_projection(vbd);
    dn_vbd_enforce_gap_limits(vbd);
    return excess;
}

/* Records how far each vertex fell, for the adaptive initial guess of the next step. Returns false if a
 * position is not finite. */
static bool finish_vertices(const dn_vbd *vbd, vec3 gravity)
{
    const dn_films *films = vbd->films;
    double scale = 1 / (v3_dot(gravity, gravity) * films->step * films->step + 1e-300), sum = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++) {
        wide fall = films->x_iterate[i] - films->positions[i] - films->velocities[i] * films->step;
        sum += wide_sum(fall);
        vbd->supported_fractions[i] = 1 - dn_clamp(wide_sum(fall * wide_of(gravity)) * scale, 0, 1);
    }
    return isfinite(sum);
}

dn_film_result dn_vbd_solve(dn_vbd *vbd, vec3 gravity)
{
    dn_films *films = vbd->films;
    predict_vertices(vbd, gravity);
    soften_membrane(vbd);
    dn_film_result result = {.iterations = vbd->iterations, .ccd = detect_collisions(vbd, true)};
    for (int iteration = 0; iteration < vbd->iterations; iteration++) {
        linearize_constraints(vbd);
        dn_vbd_limit_entry(vbd, false);
        if (vbd->join && iteration == 0)
            vbd->join(vbd->user, vbd, 0, gravity);
        if (iteration % HINGE_INTERVAL == 0)
            vbd->kernels->update_hinges(vbd);
        if (iteration == 0)
            dn_vbd_find_bending(vbd);
        vbd->kernels->descend_vertices(vbd);
        if (vbd->join)
            vbd->join(vbd->user, vbd, iteration + 1, gravity);
        else if (2 * iteration < vbd->iterations) /* later iterations settle the contacts that it disturbs */
            dn_vbd_translate_films(vbd);
        dn_vbd_move_obstacles(vbd);
        absorb_displacements(vbd, true);
        if ((vbd->iterations - iteration) % CCD_INTERVAL == 2 && has_strayed(vbd))
            detect_collisions(vbd, false);
    }
    double excess = limit_strain(vbd), cap = INFINITY;
    for (int i = 0; i < films->sheet.film_count; i++)
        cap = dn_min(cap, films->sheet.films[i].def.strain_cap);
    dn_films_place_obstacles(films);
    memcpy(films->x_feasible, films->x_iterate, (size_t)films->point_count * sizeof(wide));
    result.status = !finish_vertices(vbd, gravity) ? DN_FILM_NONFINITE
                    : excess > cap                 ? DN_FILM_UNCONVERGED
                                                   : DN_FILM_CONVERGED;
    return result;
}
