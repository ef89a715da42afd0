/* The coarse blocks of Vertex Block Descent. The obstacles' DOFs take a few steps of conjugate gradients
 * together, and each film translates as a whole. */
#include "sim/film/vbd/rigid_blocks.h"

#include "core/math/dense.h"
#include "sim/film/vbd/gap_limits.h"

#include <string.h>

#define CG_TOLERANCE 0.01 /* relative, on the residual's squared norm */

enum {
    MAX_STEPS = 8
};

static void find_residual(const dn_vbd *vbd, double *residual)
{
    const dn_films *films = vbd->films;
    dn_films_begin_obstacle_forces(films, residual);
    for (const int *i = vbd->coupled; i < vbd->coupled + vbd->coupled_count; i++) {
        const dn_film_constraint *constraint = &films->constraints.items[*i];
        if (!vbd->are_inactive[*i])
            dn_constraint_apply_to_obstacles(
                constraint,
                constraint->force - dn_block_apply(constraint->stiffness, &vbd->displacements[*i]));
    }
    dn_films_end_obstacle_forces(films, residual);
}

static void multiply(const dn_vbd *vbd, const double *direction, double *product)
{
    const dn_films *films = vbd->films;
    memset(product, 0, (size_t)films->dof_count * sizeof *product);
    dn_films_spread(films, direction);
    for (const int *i = vbd->coupled; i < vbd->coupled + vbd->coupled_count; i++) {
        if (vbd->are_inactive[*i])
            continue;
        wide move = dn_constraint_add_obstacle_move(&films->constraints.items[*i], wide_all(0));
        dn_constraint_apply_to_obstacles(&films->constraints.items[*i],
                                         dn_block_apply(films->constraints.items[*i].stiffness, &move));
    }
    dn_films_end_obstacle_forces(films, product);
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_add_hessian_product(o, films->step, direction, product);
}

/* Applies a Jacobi preconditioner of the masses, and returns the result's product with the residual. Unless
 * it is NULL, the direction becomes that result plus `beta` times itself. */
static double precondition(const dn_films *films, const double *residual, double beta, double *direction)
{
    double sum = 0;
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++) {
        for (int i = 0; o->is_involved && i < o->count; i++) {
            double mass = i < 3 ? o->mass->mass
                          : i < DN_RIGID_DOFS
                              ? o->inertia.axis[i - 3].at[i - 3]
                              : 1 + o->modes->eigenvalues[i - DN_RIGID_DOFS] * films->step * films->step,
                   move = mass > 0 ? residual[o->offset + i] / mass : 0;
            sum += move * residual[o->offset + i];
            if (direction)
                direction[o->offset + i] = move + beta * direction[o->offset + i];
        }
    }
    return sum;
}

void dn_vbd_move_obstacles(const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    int count = films->dof_count;
    double *residual = vbd->cg_scratch, *direction = residual + count, *product = direction + count,
           *move = product + count;
    memset(vbd->cg_scratch, 0, 4 * (size_t)count * sizeof(double));
    find_residual(vbd, residual);
    double first = precondition(films, residual, 0, NULL), now = first, before = first;
    if (!(first > 1e-200))
        return;
    for (int step = 0; step < MAX_STEPS && now > CG_TOLERANCE * first; step++) {
        precondition(films, residual, now / before, direction);
        multiply(vbd, direction, product);
        double length = now / dn_dot(direction, product, count);
        for (int i = 0; i < count; i++) {
            move[i] += length * direction[i];
            residual[i] -= length * product[i];
        }
        before = now;
        now = precondition(films, residual, 0, NULL);
    }
    for (int i = 0; i < count; i++)
        films->dofs[i] += move[i];
    dn_films_spread(films, move);
    for (const int *i = vbd->coupled; i < vbd->coupled + vbd->coupled_count; i++)
        vbd->displacements[*i] =
            dn_constraint_add_obstacle_move(&films->constraints.items[*i], vbd->displacements[*i]);
    dn_vbd_enforce_gap_limits(vbd);
}

static void translate_film(const dn_vbd *vbd, const dn_film *film)
{
    const dn_films *films = vbd->films;
    int first = film->first_vertex, end = first + film->vertex_count;
    wide force = wide_all(0), block[3] = {0};
    for (int vertex = first; vertex < end; vertex++) {
        wide move = films->x_iterate[vertex] - films->positions[vertex];
        force += vbd->inertial_forces[vertex] - dn_block_apply(vbd->inertias[vertex], &move);
        for (int k = 0; k < 3; k++)
            block[k] += vbd->inertias[vertex][k];
    }
    for (int i = 0; i < films->constraints.count; i++) {
        const dn_film_constraint *constraint = &films->constraints.items[i];
        double weight = 0;
        for (int k = 0; k < constraint->count && !vbd->are_inactive[i]; k++)
            weight += constraint->vertices[k] >= first && constraint->vertices[k] < end
                          ? constraint->weights[k]
                          : 0;
        if (weight == 0)
            continue;
        force += (constraint->force - dn_block_apply(constraint->stiffness, &vbd->displacements[i])) * weight;
        for (int k = 0; k < 3; k++)
            block[k] += constraint->stiffness[k] * (weight * weight);
    }
    mat3 inverse = m3_inverse(&(mat3){{v3_of(block[0]), v3_of(block[1]), v3_of(block[2])}});
    wide shift = wide_of(m3_mul(&inverse, v3_of(force)));
    for (int vertex = first; vertex < end; vertex++)
        dn_vbd_move_vertex(vbd, vertex, shift);
}

void dn_vbd_translate_films(const dn_vbd *vbd)
{
    for (int i = 0; i < vbd->films->sheet.film_count; i++)
        translate_film(vbd, &vbd->films->sheet.films[i]);
    dn_vbd_enforce_gap_limits(vbd);
}
