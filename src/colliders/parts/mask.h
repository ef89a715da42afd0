/* Sets of pixels. */
#ifndef DN_COLLIDERS_PARTS_MASK_H
#define DN_COLLIDERS_PARTS_MASK_H

#include "core/base/context.h"

#include <stdbool.h>

typedef struct dn_mask {
    int width, height;
    bool *at; /* row by row */
} dn_mask;

static inline int dn_mask_size(dn_mask mask)
{
    return mask.width * mask.height;
}

dn_mask dn_mask_create(dn_context *context, int width, int height);
dn_mask dn_mask_inverse(dn_context *context, dn_mask mask);
int dn_mask_count(dn_mask mask);

/* Whether the pixel and the four that lie `reach` away along its row and column are all set. */
bool dn_mask_surrounds(dn_mask mask, int pixel, int reach);

/* From each pixel to the nearest that is set, in pixels; longer than the picture if there is none. */
float *dn_mask_distances_to(dn_context *context, dn_mask mask, bool target);

static inline float *dn_mask_distances(dn_context *context, dn_mask mask)
{
    return dn_mask_distances_to(context, mask, true);
}

typedef struct dn_island {
    int area;
    bool meets_border;
} dn_island;

typedef struct dn_islands {
    int *of_pixel; /* -1 where the mask is not set */
    DN_LIST(dn_island) list;
} dn_islands;

/* The connected pieces. Pixels that share only a corner are joined if `by_corners`. */
dn_islands dn_mask_islands(dn_context *context, dn_mask mask, bool by_corners);
void dn_islands_release(dn_context *context, dn_islands *islands);

/* Clears the islands of under `least` pixels, or under `share` of the largest. */
void dn_mask_drop_specks(dn_context *context, dn_mask mask, int least, double share);

#endif
