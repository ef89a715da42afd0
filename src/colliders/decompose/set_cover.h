/* A set of cells, and which patches they hold. */
#ifndef DN_COLLIDERS_DECOMPOSE_SET_COVER_H
#define DN_COLLIDERS_DECOMPOSE_SET_COVER_H

#include "colliders/decompose/cell.h"

typedef DN_LIST(dn_cell) dn_cells;

typedef struct dn_demand {
    float weight; /* rises while the patch is bare */
    int holders;
    int bare_rounds; /* since it was last divided */
    int divisions;
    int origin; /* the patch that it was divided from, or itself */
} dn_demand;

typedef struct dn_cover {
    dn_problem *problem;
    dn_cells cells;
    DN_LIST(dn_demand) demands; /* one a patch */
    dn_indices bare;            /* the patches without a holder, as of dn_cover_list_bare */
} dn_cover;

void dn_cover_init(dn_context *context, dn_cover *cover, dn_problem *problem);
void dn_cover_release(dn_context *context, dn_cover *cover);

/* Swaps `cell` with the one at `index`, or with an empty one if that is the count. */
void dn_cover_swap(dn_context *context, dn_cover *cover, int index, dn_cell *cell);
void dn_cover_remove(dn_context *context, dn_cover *cover, int index);

/* The weight of the patches that only this cell holds. */
double dn_cover_worth(const dn_cover *cover, int index);

/* The weight that would be held in addition if `cell` took the place of the one at `index`. */
double dn_cover_gain(dn_cover *cover, int index, const dn_cell *cell);

void dn_cover_remove_worthless(dn_context *context, dn_cover *cover);
void dn_cover_list_bare(dn_context *context, dn_cover *cover);

/* Halves a bare patch, and gives the halves to the cells that hold them. False if it is too small. */
bool dn_cover_divide(dn_context *context, dn_cover *cover, int patch);

/* A copy of the cells, and a return to it. Patches may have been divided in between. */
typedef struct dn_snapshot {
    dn_cells cells;
    int patch_count;
} dn_snapshot;

void dn_cover_save(dn_context *context, const dn_cover *cover, dn_snapshot *snapshot);
void dn_cover_restore(dn_context *context, dn_cover *cover, const dn_snapshot *snapshot);
void dn_cells_release(dn_context *context, dn_cells *cells);

#endif
