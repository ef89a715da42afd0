/* Local search for the fewest cells that hold every patch.
 *
 * A round regrows several cells, each from a bare patch, and keeps those that hold more weight. Bare
 * patches grow heavier, as in row weighting for set cover (Gao et al. 2015), and are halved if they stay
 * bare. The moves of a round all start from the same state, so the thread count changes nothing. */
#ifndef DN_COLLIDERS_DECOMPOSE_LOCAL_SEARCH_H
#define DN_COLLIDERS_DECOMPOSE_LOCAL_SEARCH_H

#include "colliders/decompose/set_cover.h"

enum {
    DN_MOVES_PER_ROUND = 16
};

typedef struct dn_move {
    int seed;     /* a patch */
    int replaces; /* a cell, or -1 */
    bool grown;
    double gain;
    long work;
    dn_cell cell;
} dn_move;

typedef struct dn_search {
    dn_cover cover;
    dn_move moves[DN_MOVES_PER_ROUND];
    struct dn_search_worker *movers; /* one a thread */
    uint64_t round;
    long work; /* see dn_grower */
} dn_search;

void dn_search_init(dn_context *context, dn_search *search, dn_problem *problem);
void dn_search_release(dn_context *context, dn_search *search);

/* Adds cells until no patch is bare. */
void dn_search_complete(dn_context *context, dn_search *search);

/* Moves the cells until no patch is bare, which returns true, or `work` more is spent. */
bool dn_search_settle(dn_context *context, dn_search *search, long work);

/* Regrows the cells listed, or all for NULL, after the balls have changed. May leave patches bare. */
void dn_search_refit(dn_context *context, dn_search *search, const dn_indices *cells);

/* From a full cover, to one with as few cells as `work` finds. */
void dn_search_reduce(dn_context *context, dn_search *search, long work);

/* From a full cover, to one as tight as `work` finds with no more cells. */
void dn_search_tighten(dn_context *context, dn_search *search, long work);

#endif
