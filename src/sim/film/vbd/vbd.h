/* Vertex Block Descent (VBD; Chen, Liu, Yang and Yuksel 2024): each vertex in turn takes its own Newton step
 * on the energy of backward Euler. This is block Gauss-Seidel, which converges too slowly at a film's real
 * membrane stiffness. So the membrane is softened, and strain limiting then caps its stretch. */
#ifndef DN_SIM_FILM_VBD_VBD_H
#define DN_SIM_FILM_VBD_VBD_H

#include "sim/film/films.h"
#include "sim/film/vbd/kernels.h"

enum {
    DN_HINGE_PARTNERS = 5 /* itself, and the other edges of its two triangles */
};

/* Four vertices of one colour: no triangle or hinge has two of them. Spare lanes repeat the last. */
typedef struct dn_vbd_group {
    int vertices[DN_WIDE], count;
    int first_fan, end_fan;
} dn_vbd_group;

/* A triangle's real stiffness is scaled by `min_scale` x (1 + (`hardening` x strain)^3), up to 1. So it is
 * stiff only where it bears a load. A faster rise makes a whipping sheet chatter. */
typedef struct dn_softening {
    wide min_scale, hardening;
    wide inertia; /* a vertex's mass over the real stiffness, s2 */
    wide bending; /* the scale at which it is as stiff as a cell's bending */
} dn_softening;

/* One row of the bending stiffness matrix, which gives a hinge's moment from the angles. */
typedef struct dn_hinge_row {
    double stiffness[DN_HINGE_PARTNERS];
    int edges[DN_HINGE_PARTNERS];
} dn_hinge_row;

/* Four edges with no end in common. */
typedef struct dn_edge_group {
    wide longest2; /* the square of the length at the cap */
    int ends[2][DN_WIDE];
} dn_edge_group;

/* Compressed sparse rows: a vertex's items run from first[vertex] up to first[vertex + 1]. */
typedef struct dn_vertex_adjacency {
    int *first;
    int *items; /* 4 times a hinge or a constraint, plus the vertex's place in it */
} dn_vertex_adjacency;

typedef struct dn_vbd {
    dn_films *films;
    const dn_vbd_kernels *kernels;
    int iterations;

    /* If the films are meshed cartons, this adds their inertias and forces, and moves each rigidly. It is
     * called before the first sweep and after each. Their membranes are not softened. */
    void (*join)(void *user, const struct dn_vbd *vbd, int sweeps, vec3 gravity);
    void *user;

    dn_vbd_group *groups;
    int group_count;
    dn_membrane fans;         /* the triangles round each group's vertices, which are their first corners */
    dn_softening *softenings; /* one for each of those */
    dn_vertex_adjacency hinges;
    dn_hinge_row *rows;
    wide *gradients; /* the dihedral angles' gradients, indexed as the items of `hinges` */
    wide *hinge_scratch;
    dn_edge_group *links;
    int link_count;

    /* This points into the saved state. */
    double
        *supported_fractions; /* the fraction of each vertex's weight that was supported in the last step */

    wide (*inertias)[3], (*blocks)[3]; /* Hessian blocks; the second includes bending */
    wide *inertial_forces;
    wide *x_at_ccd;  /* the iterate at the last CCD pass */
    wide *projected; /* each vertex's mass times its move by strain limiting, kg m */
    double *loads;
    double *damping_scales; /* one plus each vertex's damping time over the step */
    double *inverse_masses; /* 0 where a pin holds the vertex */

    /* These concern the constraints. */
    dn_vertex_adjacency constraints;
    wide *displacements;         /* each one's relative motion since it was linearized */
    double *min_gaps;            /* each one's lower bound; -INFINITY if it has none */
    bool *are_inactive;          /* outside the skin, and with no force */
    int *coupled, coupled_count; /* those that move an obstacle */
    double *cg_scratch;          /* four vectors over the obstacles' DOFs */
} dn_vbd;

dn_vbd *dn_vbd_build(dn_context *context, dn_pool *pool, dn_films *films);

/* Call it after dn_films_begin. It leaves the films and the obstacles as dn_barrier_solve does. */
dn_film_result dn_vbd_solve(dn_vbd *vbd, vec3 gravity);

/* Returns a cell's bending stiffness over its inertia in a step, relative to the most that the iterations can
 * converge for. */
static inline double dn_vbd_stiffness(const dn_film *film, double step, int iterations)
{
    double cell_area = 2 * film->area / film->triangle_count, carried = 0.02 * iterations;
    return film->bending * step * step * film->area / (film->mass * cell_area * cell_area * carried);
}

static inline double dn_vbd_gap(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *own = &vbd->films->constraints.items[index];
    return own->gap + wide_sum(wide_of(own->normal) * vbd->displacements[index]);
}

static inline void dn_vbd_move_vertex(const dn_vbd *vbd, int vertex, wide move)
{
    vbd->films->x_iterate[vertex] += move;
    for (int i = vbd->constraints.first[vertex]; i < vbd->constraints.first[vertex + 1]; i++) {
        int use = vbd->constraints.items[i];
        vbd->displacements[use / 4] += move * vbd->films->constraints.items[use / 4].weights[use % 4];
    }
}

#endif
