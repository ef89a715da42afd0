/* Grows one convex cell over patches, without letting a ball in.
 *
 * No hull is built. Each ball in the way has a plane that parts it from the patches taken so far. A
 * patch behind all of them is taken at once; otherwise GJK turns the plane, or shows that none will do. */
#ifndef DN_COLLIDERS_DECOMPOSE_CELL_H
#define DN_COLLIDERS_DECOMPOSE_CELL_H

#include "colliders/decompose/problem.h"

typedef struct dn_cell {
    dn_quads planes;     /* they shut out every ball */
    dn_indices members;  /* every patch behind them */
    dn_indices blockers; /* the balls that stopped it */
    vec3 centre;         /* of the patches that it was grown over */
} dn_cell;

enum {
    DN_CORE_GROUPS = 2
};

typedef struct dn_blocker {
    dn_points8 core[DN_CORE_GROUPS]; /* the cloud's points that last decided its plane */
    int core_count;
    int ball;
    int turned_for; /* the attempt that last turned its plane */
    bool has_blocked;
    dn_simplex simplex;
} dn_blocker;

/* Scratch memory. Zero is a new one. */
typedef struct dn_grower {
    const dn_problem *problem;
    const dn_indices *order;
    DN_LIST(dn_points8) cloud;
    dn_indices taken;  /* places in the order */
    dn_indices starts; /* of each taken patch in the cloud, and then the end */
    dn_quads bounds;   /* of the taken patches */
    DN_LIST(dn_blocker) blockers;
    dn_quads planes; /* one a blocker */
    dn_lane_sets sets;
    int attempt;
    long work; /* grows with the time spent, and is the same on every machine */
} dn_grower;

/* Takes the patches of `order` in turn, each if it fits with those before. `hints` may be NULL, or the
 * blockers of a cell like it. False if the first patch does not fit even alone. */
bool dn_grow(dn_context *context, dn_grower *grower, const dn_problem *problem, const dn_indices *order,
             const dn_indices *hints, dn_cell *cell);

void dn_grower_release(dn_context *context, dn_grower *grower);

static inline bool dn_cell_holds(const dn_problem *problem, const dn_cell *cell, int index)
{
    const dn_patch *patch = &problem->patches.items[index];
    return problem->job->kernels->crossed_plane(cell->planes.groups, dn_lane_groups(cell->planes.count),
                                                patch->outline, patch->outline_groups, patch->bound) < 0;
}

void dn_cell_copy(dn_context *context, dn_cell *target, const dn_cell *source);
void dn_cell_release(dn_context *context, dn_cell *cell);

#endif
