/* The state of the set cover. Its sets are convex cells, and its elements are weighted patches. */
#ifndef DN_COLLIDERS_DECOMPOSE_SET_COVER_H
#define DN_COLLIDERS_DECOMPOSE_SET_COVER_H

#include "colliders/decompose/cell.h"

typedef DN_LIST(dn_cell) dn_cells;

typedef struct dn_cover_element {
    float weight; /* rises while the patch is uncovered */
    int cover_count;
    int uncovered_rounds; /* since it was last split */
    int splits;
    int origin; /* the patch that it was split from, or itself */
} dn_cover_element;

typedef struct dn_set_cover {
    dn_cover_problem *problem;
    dn_cells cells;
    DN_LIST(dn_cover_element) elements; /* one per patch */
    dn_indices uncovered;               /* as of dn_cover_list_uncovered */
} dn_set_cover;

void dn_cover_init(dn_context *context, dn_set_cover *cover, dn_cover_problem *problem);
void dn_cover_release(dn_context *context, dn_set_cover *cover);

/* Swaps `cell` with the one at `index`, or with an empty one if that is the count. */
void dn_cover_swap(dn_context *context, dn_set_cover *cover, int index, dn_cell *cell);
void dn_cover_remove(dn_context *context, dn_set_cover *cover, int index);

/* Returns the weight of the patches that only this cell covers. */
double dn_cover_loss(const dn_set_cover *cover, int index);

/* Returns the net weight that would be covered if `cell` replaced the one at `index`. */
double dn_cover_gain(dn_set_cover *cover, int index, const dn_cell *cell);

void dn_cover_remove_redundant(dn_context *context, dn_set_cover *cover);
void dn_cover_list_uncovered(dn_context *context, dn_set_cover *cover);

/* Splits an uncovered patch, and adds the halves to the cells that contain them. Returns false if it is
 * too small. */
bool dn_cover_split(dn_context *context, dn_set_cover *cover, int patch);

/* A saved copy of the cells. It can be restored even after patches have been split. */
typedef struct dn_cover_snapshot {
    dn_cells cells;
    int patch_count;
} dn_cover_snapshot;

void dn_cover_save(dn_context *context, const dn_set_cover *cover, dn_cover_snapshot *snapshot);
void dn_cover_restore(dn_context *context, dn_set_cover *cover, const dn_cover_snapshot *snapshot);
void dn_cells_release(dn_context *context, dn_cells *cells);

#endif
