/* Binary images. */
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

/* Tests whether the pixel and the four that lie `reach` away along its row and column are all set. */
bool dn_mask_surrounds(dn_mask mask, int pixel, int reach);

/* The Euclidean distance transform: pixels from each pixel to the nearest that equals `target`. If there is
 * none, all distances exceed the image's size. */
float *dn_mask_distances_to(dn_context *context, dn_mask mask, bool target);

static inline float *dn_mask_distances(dn_context *context, dn_mask mask)
{
    return dn_mask_distances_to(context, mask, true);
}

typedef struct dn_mask_component {
    int area;
    bool meets_border;
} dn_mask_component;

typedef struct dn_mask_components {
    int *labels; /* -1 where the mask is not set */
    DN_LIST(dn_mask_component) list;
} dn_mask_components;

/* Labels the 4-connected or 8-connected components. */
dn_mask_components dn_mask_label_components(dn_context *context, dn_mask mask, bool is_8_connected);
void dn_mask_components_release(dn_context *context, dn_mask_components *components);

/* Clears the components of under `min_area` pixels, or under `min_fraction` of the largest. */
void dn_mask_despeckle(dn_context *context, dn_mask mask, int min_area, double min_fraction);

#endif
