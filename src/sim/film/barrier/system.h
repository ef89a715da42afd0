/* The linear system of one Newton step. A vector has a wide for each vertex, and then the obstacles' degrees
 * of freedom (DOFs).
 *
 * It is solved by conjugate gradients. The preconditioner is a sparse factorization of the Hessian, less the
 * couplings that would spoil its sparsity: contacts between films, and bending unless that is stiff. */
#ifndef DN_SIM_FILM_BARRIER_SYSTEM_H
#define DN_SIM_FILM_BARRIER_SYSTEM_H

#include "core/math/sparse.h"
#include "sim/film/films.h"

enum {
    DN_PLATE_VERTICES = 6
};

/* The stencil of a bending element: a triangle and the three vertices across its edges. */
typedef struct dn_plate_slots {
    int count;
    signed char places[3][4]; /* each hinge's vertices, as indices into the stencil */
    dn_slot slots[DN_PLATE_VERTICES * (DN_PLATE_VERTICES + 1) / 2];
} dn_plate_slots;

/* The dense Schur complement of the obstacles' DOFs. Those beyond its capacity get a Jacobi preconditioner.
 */
typedef struct dn_schur_complement {
    int count, capacity;
    int *dofs;
    double *columns; /* their couplings to the vertices, after forward substitution */
    double *values;
    dn_skyline matrix;
    double *diagonal; /* the inverse diagonal of each other DOF that is involved; else 0 */
} dn_schur_complement;

typedef struct dn_newton_system {
    dn_films *films;
    const dn_sparse_kernels *sparse_kernels;
    dn_sparse factor;
    int length;                    /* a vector's length, in wides */
    dn_hessian_blocks blocks;      /* the Hessian of inertia, air drag and the membrane */
    dn_slot *slots;                /* the vertices' blocks in the factor, and then the edges' */
    int *first_edges;              /* the first edge that starts at each vertex */
    dn_plate_slots *plates;        /* NULL unless the factor has all of the bending */
    double *bending_proxy_springs; /* otherwise one spring an edge approximates its Hessian */
    double proxy_step;
    dn_schur_complement schur;
    wide *residual, *direction, *product, *preconditioned;
    double *permuted;
} dn_newton_system;

static inline double *dn_obstacle_dofs(const dn_newton_system *system, wide *vector)
{
    return (double *)(vector + system->films->sheet.vertex_count);
}

/* Adds the constraints' and the obstacles' part of the Hessian times `moves`. If `only` is not NULL, the
 * constraints are limited to those on that obstacle. */
void dn_hessian_add_constraints(const dn_newton_system *system, const dn_obstacle *only, wide *moves,
                                wide *result);

/* Sets `result` to the Hessian times `moves`. */
void dn_hessian_multiply(const dn_newton_system *system, wide *moves, wide *result);

/* Returns the largest displacement of a vertex along an axis, or of an obstacle's point, m. */
double dn_largest_move(const dn_newton_system *system, wide *moves);

#endif
