/* Steps films by Vertex Block Descent (Chen, Liu, Yang and Yuksel 2024): each vertex in turn takes a Newton
 * step of its own on the energy of backward Euler. That cannot carry a film's real stiffness across the mesh,
 * so the membrane is softened, and a projection then caps its strain. */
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

/* The share of its real stiffness that a triangle has: `least` times 1 + (`hardening` x strain) cubed, up
 * to 1. So it is stiff only where it bears a load. A faster rise makes a whipping sheet chatter. */
typedef struct dn_softening {
    wide min_scale, hardening;
    wide inertia; /* a vertex's mass over the real stiffness, s2 */
    wide bending; /* the share at which it is as stiff as the bending of a cell */
} dn_softening;

/* The moment at a hinge, by the angles. */
typedef struct dn_hinge_row {
    double stiffness[DN_HINGE_PARTNERS];
    int edges[DN_HINGE_PARTNERS];
} dn_hinge_row;

/* Four edges with no end in common. */
typedef struct dn_edge_group {
    wide longest2; /* the square of the length at the cap */
    int ends[2][DN_WIDE];
} dn_edge_group;

/* For each vertex, its items run from first[vertex] up to the next's. */
typedef struct dn_vertex_adjacency {
    int *first;
    int *items; /* 4 times a hinge or a touch, plus the vertex's place in it */
} dn_vertex_adjacency;

typedef struct dn_vbd {
    dn_films *films;
    const dn_vbd_kernels *kernels;
    int iterations;

    /* If the films are the shells of cartons, this adds to the inertias and the pulls, and moves each as a
     * whole. It is called before the first sweep and after each. Their membranes are not softened. */
    void (*join)(void *user, const struct dn_vbd *vbd, int sweeps, vec3 gravity);
    void *user;

    dn_vbd_group *groups;
    int group_count;
    dn_membrane fans;         /* the triangles round each group's vertices, which are their first corners */
    dn_softening *softenings; /* one for each of those */
    dn_vertex_adjacency hinges;
    dn_hinge_row *rows;
    wide *gradients; /* of the hinges' angles, by use */
    wide *hinge_scratch;
    dn_edge_group *links;
    int link_count;

    /* In the state. */
    double *borne; /* the share of each vertex's weight that something bore in the last step */

    wide (*inertias)[3], (*blocks)[3]; /* the second has the bending's part too */
    wide *pulls;
    wide *x_at_ccd;  /* the targets when the touches were last found */
    wide *projected; /* by the projection, of each vertex's mass times its move, kg m */
    double *loads;
    double *damping_scales; /* one plus each vertex's damping, in steps */
    double *inverse_masses; /* one over each vertex's mass; 0 where a pin holds it */

    /* Of the touches. */
    dn_vertex_adjacency touches;
    wide *shifts;                /* how far each has moved since its force was found */
    double *min_gaps;            /* the least gap that each is allowed; -INFINITY if it is free */
    bool *are_idle;              /* outside the skin, and with no force */
    int *coupled, coupled_count; /* those that move an obstacle */
    double *cg_scratch;          /* four vectors of the obstacles' unknowns */
} dn_vbd;

dn_vbd *dn_vbd_build(dn_context *context, dn_pool *pool, dn_films *films);

/* Call it after dn_films_begin. It leaves the films and the obstacles as dn_barrier_solve does. */
dn_film_result dn_vbd_solve(dn_vbd *vbd, vec3 gravity);

/* A cell's bending stiffness over its inertia in a step, as a share of what the iterations can carry. */
static inline double dn_vbd_stiffness(const dn_film *film, double step, int iterations)
{
    double cell_area = 2 * film->area / film->triangle_count, carried = 0.02 * iterations;
    return film->bending * step * step * film->area / (film->mass * cell_area * cell_area * carried);
}

static inline double dn_vbd_gap(const dn_vbd *vbd, int index)
{
    const dn_film_constraint *own = &vbd->films->touches.items[index];
    return own->gap + wide_sum(wide_of(own->normal) * vbd->shifts[index]);
}

static inline void dn_vbd_move_vertex(const dn_vbd *vbd, int vertex, wide move)
{
    vbd->films->target[vertex] += move;
    for (int i = vbd->touches.first[vertex]; i < vbd->touches.first[vertex + 1]; i++) {
        int use = vbd->touches.items[i];
        vbd->shifts[use / 4] += move * vbd->films->touches.items[use / 4].weights[use % 4];
    }
}

#endif
