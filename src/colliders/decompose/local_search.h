/* Local search for a minimum set cover: the fewest cells that cover every patch.
 *
 * A round regrows several cells, each from an uncovered patch, and keeps those that cover more weight.
 * Uncovered patches gain weight, as in row weighting local search (Gao et al. 2015), and are split if they
 * stay uncovered. The moves of a round all start from the same state, so the thread count changes nothing. */
#ifndef DN_COLLIDERS_DECOMPOSE_LOCAL_SEARCH_H
#define DN_COLLIDERS_DECOMPOSE_LOCAL_SEARCH_H

#include "colliders/decompose/set_cover.h"

enum {
    DN_MOVES_PER_ROUND = 16
};

typedef struct dn_search_move {
    int seed;     /* a patch */
    int replaces; /* a cell, or -1 */
    bool grown;
    double gain;
    long work;
    dn_cell cell;
} dn_search_move;

typedef struct dn_local_search {
    dn_set_cover cover;
    dn_search_move moves[DN_MOVES_PER_ROUND];
    struct dn_search_worker *workers; /* one per thread */
    uint64_t round;
    long work; /* see dn_grower */
} dn_local_search;

void dn_local_search_init(dn_context *context, dn_local_search *search, dn_cover_problem *problem);
void dn_local_search_release(dn_context *context, dn_local_search *search);

/* Adds cells greedily until every patch is covered. */
void dn_local_search_greedy_cover(dn_context *context, dn_local_search *search);

/* Regrows cells until every patch is covered, which returns true, or until it stalls or `work` more is spent.
 */
bool dn_local_search_repair(dn_context *context, dn_local_search *search, long work);

/* Regrows the listed cells, or all for NULL, after the free spheres change. It may leave patches
 * uncovered. */
void dn_local_search_refit(dn_context *context, dn_local_search *search, const dn_indices *cells);

/* Turns a complete cover into one with as few cells as can be found within `work`. It stops
 * sooner if it stalls. */
void dn_local_search_reduce(dn_context *context, dn_local_search *search, long work);

/* Turns a complete cover into the tightest with no more cells that can be found within `work`. */
void dn_local_search_tighten(dn_context *context, dn_local_search *search, long work);

#endif
