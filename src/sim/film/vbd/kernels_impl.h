/* The inner loops of Vertex Block Descent, compiled once for each instruction set. */
#include "sim/film/bending.h"
#include "sim/film/membrane_strain.h"
#include "sim/film/vbd/vbd.h"

/* A force and a symmetric Hessian block, for each of four vertices. */
typedef struct vertex_blocks {
    wide3 force;
    wide xx, yy, zz, xy, xz, yz;
} vertex_blocks;

static inline void add_outer(vertex_blocks *b, wide3 v, wide scale)
{
    wide3 s = wide3_scale(v, scale);
    b->xx += s.x * v.x;
    b->yy += s.y * v.y;
    b->zz += s.z * v.z;
    b->xy += s.x * v.y;
    b->xz += s.x * v.z;
    b->yz += s.y * v.z;
}

/* Adds the membrane's terms for the first corners. The Hessian is a taut triangle's, which bounds that of any
 * other. */
static inline void add_fan(vertex_blocks *b, const dn_membrane_elements *p, const wide *points,
                           const dn_softening *softening)
{
    wide3 axes[2];
    dn_deformation_gradient(p, points, axes);
    dn_plane_tensor strain = dn_damped_strain(p, axes);
    wide hard = wide_max(strain.mean + dn_tensor_radius(strain), wide_all(0)) * softening->hardening;
    hard *= hard * hard * softening->min_scale;
    wide scale = wide_min(softening->min_scale + hard, wide_all(1));
    wide both_ways = wide_min(p->compression, softening->min_scale);
    dn_plane_tensor stress = tensor_step(tensor_scale(dn_tension_field(p, strain), scale - both_ways),
                                         dn_elastic_stress(p, strain), both_ways);
    wide u = p->along, v = p->lean + p->across, first = (stress.mean + stress.skew) * u + stress.shear * v,
         second = stress.shear * u + (stress.mean - stress.skew) * v;
    b->force = wide3_step(wide3_step(b->force, axes[0], p->area * first), axes[1], p->area * second);
    wide stiffness = (scale + 3 * wide_min(hard, scale)) * (1 + p->damping_steps) * p->area / 2,
         shear = stiffness * p->shear_modulus * (u * u + v * v),
         geometric = p->area * wide_max(first * u + second * v, wide_all(0));
    add_outer(b, wide3_step(wide3_scale(axes[0], u), axes[1], v), stiffness * p->bulk);
    add_outer(b, axes[0], shear);
    add_outer(b, axes[1], shear);
    b->xx += geometric;
    b->yy += geometric;
    b->zz += geometric;
}

static inline wide3 solve_blocks(const vertex_blocks *b)
{
    wide3 x = {b->xx, b->xy, b->xz}, y = {b->xy, b->yy, b->yz}, z = {b->xz, b->yz, b->zz};
    wide3 first = wide3_cross(y, z);
    wide3 moves = {wide3_dot(first, b->force), wide3_dot(wide3_cross(z, x), b->force),
                   wide3_dot(wide3_cross(x, y), b->force)};
    return wide3_scale(moves, 1 / wide3_dot(first, x));
}

/* Returns the force of inertia, bending and constraints, and sets their Hessian block. It uses the hinges'
 * last gradients. */
static inline wide gather_vertex(const dn_vbd *vbd, int vertex, wide block[3])
{
    const dn_films *films = vbd->films;
    const double *angles = (const double *)films->bending.angles;
    wide move = films->x_iterate[vertex] - films->positions[vertex],
         force = vbd->inertial_forces[vertex] - dn_block_apply(vbd->inertias[vertex], &move);
    for (int k = 0; k < 3; k++)
        block[k] = vbd->blocks[vertex][k];
    for (int i = vbd->hinges.first[vertex]; i < vbd->hinges.first[vertex + 1]; i++) {
        int use = vbd->hinges.items[i];
        const dn_hinge_row *row = &vbd->rows[use >> 2];
        double moment = wide_sum(wide_load(row->stiffness) * wide_gather(angles, row->edges)) +
                        row->stiffness[4] * angles[row->edges[4]];
        force += vbd->gradients[use] * moment;
    }
    for (int i = vbd->constraints.first[vertex]; i < vbd->constraints.first[vertex + 1]; i++) {
        int use = vbd->constraints.items[i];
        if (vbd->are_inactive[use >> 2])
            continue;
        const dn_film_constraint *constraint = &films->constraints.items[use >> 2];
        double weight = constraint->weights[use & 3];
        force += (constraint->force - dn_block_apply(constraint->stiffness, &vbd->displacements[use >> 2])) *
                 weight;
        for (int k = 0; k < 3; k++)
            block[k] += constraint->stiffness[k] * (weight * weight);
    }
    return force;
}

/* Removes the part of a move that would violate a gap's bound. It corrects along the deepest contact only,
 * since two coplanar contacts would otherwise both push. */
static inline wide clamp_to_gap_limits(const dn_vbd *vbd, int vertex, wide move)
{
    double deepest = 0;
    wide back = wide_all(0);
    for (int i = vbd->constraints.first[vertex]; i < vbd->constraints.first[vertex + 1]; i++) {
        int use = vbd->constraints.items[i];
        if (vbd->min_gaps[use >> 2] == -INFINITY)
            continue;
        const dn_film_constraint *constraint = &vbd->films->constraints.items[use >> 2];
        wide normal = wide_of(constraint->normal);
        double inward = -wide_sum(normal * move), weight = constraint->weights[use & 3],
               excess = dn_min(vbd->min_gaps[use >> 2] - dn_vbd_gap(vbd, use >> 2), 0) + weight * inward;
        if (excess > deepest) {
            deepest = excess;
            back = normal * (excess / weight);
        }
    }
    return move + back;
}

static inline void move_vertex(const dn_vbd *vbd, int vertex, wide move)
{
    const dn_films *films = vbd->films;
    double *angles = (double *)films->bending.angles;
    move = clamp_to_gap_limits(vbd, vertex, move);
    dn_vbd_move_vertex(vbd, vertex, move);
    move *= vbd->damping_scales[vertex];
    for (int i = vbd->hinges.first[vertex]; i < vbd->hinges.first[vertex + 1]; i++)
        angles[vbd->hinges.items[i] >> 2] -= wide_sum(vbd->gradients[vbd->hinges.items[i]] * move);
}

static void update_hinges(const dn_vbd *vbd)
{
    const dn_bending *bending = &vbd->films->bending;
    dn_bending_find_angles(bending, vbd->films->x_iterate);
    for (int i = 0; i < 4 * bending->hinge_groups; i++) {
        const wide3 *gradient = &bending->hinges[i / 4].gradients[i % 4];
        wide rows[DN_WIDE] = {gradient->x, gradient->y, gradient->z, wide_all(0)};
        wide_transpose(rows);
        for (int lane = 0; lane < DN_WIDE; lane++)
            vbd->gradients[4 * (i / 4 * DN_WIDE + lane) + i % 4] = rows[lane];
    }
}

static void descend_vertices(const dn_vbd *vbd)
{
    for (const dn_vbd_group *group = vbd->groups; group < vbd->groups + vbd->group_count; group++) {
        wide forces[DN_WIDE], columns[3][DN_WIDE];
        for (int lane = 0; lane < DN_WIDE; lane++) {
            wide block[3];
            forces[lane] = gather_vertex(vbd, group->vertices[lane], block);
            for (int k = 0; k < 3; k++)
                columns[k][lane] = block[k];
        }
        wide_transpose(forces);
        for (int k = 0; k < 3; k++)
            wide_transpose(columns[k]);
        vertex_blocks blocks = {{forces[0], forces[1], forces[2]},
                                columns[0][0],
                                columns[1][1],
                                columns[2][2],
                                columns[0][1],
                                columns[0][2],
                                columns[1][2]};
        for (int fan = group->first_fan; fan < group->end_fan; fan++)
            add_fan(&blocks, &vbd->fans.groups[fan], vbd->films->x_iterate, &vbd->softenings[fan]);
        wide3 solved = solve_blocks(&blocks);
        wide moves[DN_WIDE] = {solved.x, solved.y, solved.z, wide_all(0)};
        wide_transpose(moves);
        for (int lane = 0; lane < group->count; lane++)
            move_vertex(vbd, group->vertices[lane], moves[lane]);
    }
}

static double project_edges(const dn_vbd *vbd)
{
    wide *points = vbd->films->x_iterate, worst = wide_all(0);
    for (const dn_edge_group *links = vbd->links; links < vbd->links + vbd->link_count; links++) {
        wide3 edge = wide3_sub(wide3_gather(points, links->ends[1]), wide3_gather(points, links->ends[0]));
        wide length2 = wide3_dot(edge, edge);
        if (!wide_any_less(links->longest2, length2))
            continue;
        wide excess = wide_where_less(links->longest2, length2, 1 - wide_sqrt(links->longest2 / length2)),
             first = wide_gather(vbd->inverse_masses, links->ends[0]),
             second = wide_gather(vbd->inverse_masses, links->ends[1]);
        excess = wide_where_less(wide_all(0), first + second, excess);
        wide3 pull = wide3_scale(edge, excess / (first + second + 1e-300));
        worst = wide_max(worst, excess);
        wide3_scatter(points, links->ends[0], wide3_scale(pull, first));
        wide3_scatter(points, links->ends[1], wide3_scale(pull, -second));
        wide3_scatter(vbd->projected, links->ends[0], pull);
        wide3_scatter(vbd->projected, links->ends[1], wide3_scale(pull, wide_all(-1)));
    }
    return wide_most(worst);
}

static const dn_vbd_kernels kernels = {update_hinges, descend_vertices, project_edges};
