/* The linear equations of one Newton step. A vector has a wide for each vertex, and then the obstacles'
 * unknowns.
 *
 * They are solved by conjugate gradients. The preconditioner is an exact factor of all but the couplings that
 * would spoil its sparsity: those of films that touch films, and those of bending unless it is stiff. */
#ifndef DN_SIM_FILM_BARRIER_SYSTEM_H
#define DN_SIM_FILM_BARRIER_SYSTEM_H

#include "core/math/sparse.h"
#include "sim/film/films.h"

enum {
    DN_PLATE_VERTICES = 6
};

/* A triangle and the corners that face it. */
typedef struct dn_plate_slots {
    int count;
    signed char places[3][4]; /* among them, of each hinge's vertices */
    dn_slot slots[DN_PLATE_VERTICES * (DN_PLATE_VERTICES + 1) / 2];
} dn_plate_slots;

/* The obstacles' unknowns that are eliminated exactly. */
typedef struct dn_schur_complement {
    int count, capacity;
    int *unknowns;
    double *columns; /* of their couplings to the vertices, divided by the factor */
    double *values;
    dn_skyline matrix;
    double *diagonal; /* inverted, of each other unknown that is involved; else 0 */
} dn_schur_complement;

typedef struct dn_newton_system {
    dn_films *films;
    const dn_sparse_kernels *sparse_kernels;
    dn_sparse factor;
    int length;                    /* of a vector, in wides */
    dn_hessian_blocks blocks;      /* of inertia, air and the membrane */
    dn_slot *slots;                /* of the vertices, and then of the edges */
    int *first_edges;              /* of each vertex's own */
    dn_plate_slots *plates;        /* NULL unless the factor has all of the bending */
    double *bending_proxy_springs; /* otherwise a spring on each edge does for it */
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
