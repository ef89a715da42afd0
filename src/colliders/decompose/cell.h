/* Grows one convex cell over patches, without intersecting a free sphere. A cell is a set of the set
 * cover.
 *
 * No hull is built. Each blocking sphere has a plane that separates it from the patches accepted so far. A
 * patch behind all planes is accepted at once. Otherwise GJK refits the plane, or shows that none exists. */
#ifndef DN_COLLIDERS_DECOMPOSE_CELL_H
#define DN_COLLIDERS_DECOMPOSE_CELL_H

#include "colliders/decompose/problem.h"

#include <limits.h>

typedef struct dn_cell {
    dn_quads planes;    /* separate it from every free sphere */
    dn_indices members; /* every patch behind them */
    dn_indices spheres; /* the one that each plane was made for, or DN_NO_BLOCKER */
    vec3 centre;        /* mean of the patches that it was grown over */
} dn_cell;

enum {
    DN_CORE_GROUPS = 2,
    DN_NO_BLOCKER = INT_MAX
};

typedef struct dn_blocker {
    dn_points8 core[DN_CORE_GROUPS]; /* the support points that last decided its plane */
    int core_count;
    int sphere;
    int refit_attempt; /* the attempt that last refitted its plane */
    bool has_blocked;
    dn_simplex simplex;
} dn_blocker;

typedef struct dn_candidate_patch {
    int patch;
    float weight;
    float needed; /* growth is abandoned unless this much weight is accepted, up to and with this patch */
} dn_candidate_patch;

typedef DN_LIST(dn_candidate_patch) dn_growth_order;

/* Scratch memory for growing cells. A zeroed one is ready for use. */
typedef struct dn_grower {
    const dn_cover_problem *problem;
    const dn_growth_order *order;
    float weight; /* of the accepted patches */
    DN_LIST(dn_points8) cloud;
    dn_indices accepted; /* positions in the order */
    dn_indices starts;   /* where each accepted patch starts in the cloud, and then the end */
    dn_quads bounds;     /* bounding spheres of the accepted patches */
    DN_LIST(dn_blocker) blockers;
    dn_quads planes; /* one per blocker */
    dn_aabb box;     /* bounds the cell */
    dn_lane_sets sets;
    DN_LIST(bool) rejected; /* by position in the order; they seldom fit after backtracking */
    int attempt;
    long work; /* a deterministic proxy for time, the same on every machine */
} dn_grower;

/* Accepts each patch of `order` that fits with those before it. `warm_start` is NULL, or a similar cell.
 * Returns false if the first patch does not fit even alone, or if growth is abandoned. */
bool dn_cell_grow(dn_context *context, dn_grower *grower, const dn_cover_problem *problem,
                  const dn_growth_order *order, const dn_cell *warm_start, dn_cell *cell);

void dn_grower_release(dn_context *context, dn_grower *grower);

static inline bool dn_cell_contains(const dn_cover_problem *problem, const dn_cell *cell, int index)
{
    const dn_patch *patch = &problem->patches.items[index];
    return problem->input->kernels->crossed_plane(cell->planes.groups, dn_lane_groups(cell->planes.count),
                                                  patch->outline, patch->outline_groups, patch->bound) < 0;
}

void dn_cell_copy(dn_context *context, dn_cell *target, const dn_cell *source);
void dn_cell_release(dn_context *context, dn_cell *cell);

#endif
