/* A set of regions, and which patches they hold. */
#ifndef DN_COLLIDER_COVER_H
#define DN_COLLIDER_COVER_H

#include "collider/grow.h"

typedef DN_LIST(dn_region) dn_regions;

typedef struct dn_demand {
    float weight; /* rises while the patch is bare */
    int holders;
    int bare_rounds; /* since it was last divided */
    int divisions;
    int origin; /* the patch that it was divided from, or itself */
} dn_demand;

typedef struct dn_cover {
    dn_problem *problem;
    dn_regions regions;
    DN_LIST(dn_demand) demands; /* one a patch */
    dn_indices bare;            /* the patches without a holder, as of dn_cover_list_bare */
} dn_cover;

void dn_cover_init(dn_context *context, dn_cover *cover, dn_problem *problem);
void dn_cover_release(dn_context *context, dn_cover *cover);

/* Swaps `region` with the one at `index`, or with an empty one if that is the count. */
void dn_cover_swap(dn_context *context, dn_cover *cover, int index, dn_region *region);
void dn_cover_remove(dn_context *context, dn_cover *cover, int index);

/* The weight of the patches that only this region holds. */
double dn_cover_worth(const dn_cover *cover, int index);

/* The weight that would be held in addition if `region` took the place of the one at `index`. */
double dn_cover_gain(dn_cover *cover, int index, const dn_region *region);

void dn_cover_remove_worthless(dn_context *context, dn_cover *cover);
void dn_cover_list_bare(dn_context *context, dn_cover *cover);

/* Halves a bare patch, and gives the halves to the regions that hold them. False if it is too small. */
bool dn_cover_divide(dn_context *context, dn_cover *cover, int patch);

/* A copy of the regions, and a return to it. Patches may have been divided in between. */
typedef struct dn_snapshot {
    dn_regions regions;
    int patch_count;
} dn_snapshot;

void dn_cover_save(dn_context *context, const dn_cover *cover, dn_snapshot *snapshot);
void dn_cover_restore(dn_context *context, dn_cover *cover, const dn_snapshot *snapshot);
void dn_regions_release(dn_context *context, dn_regions *regions);

#endif
