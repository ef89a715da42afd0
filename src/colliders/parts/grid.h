/* Pictures of a body: masks of pixels, their blobs and distances, and the body's heights seen from one side.
 */
#ifndef DN_COLLIDERS_PARTS_GRID_H
#define DN_COLLIDERS_PARTS_GRID_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/mask.h"

/* Pixel i is at column i % columns and row i / columns. */
typedef struct dn_grid {
    int columns, rows;
} dn_grid;

static inline int dn_grid_size(dn_grid grid)
{
    return grid.columns * grid.rows;
}

/* Appends the pixels of the mask that hang together with `seed` across their sides, and clears them. */
void dn_grid_take_blob(dn_context *context, dn_grid grid, bool *mask, int seed, dn_indices *blob);

/* From each pixel to the nearest whose mask equals `target`, in pixels. */
static inline float *dn_grid_distances(dn_context *context, dn_grid grid, bool *mask, bool target)
{
    return dn_mask_distances_to(context, (dn_mask){grid.columns, grid.rows, mask}, target);
}

/* The body seen along axes.axis[2]. The outermost pixels are empty. */
typedef struct dn_view {
    dn_grid grid;
    mat3 axes;
    vec3 corner; /* pixel 0 at height 0, along the axes */
    double pixel;
    float *top, *bottom; /* the heights of the surface, where `solid` */
    bool *solid;
    bool *outside; /* empty, and not ringed by the body */
} dn_view;

dn_view dn_view_draw(dn_context *context, const dn_body *body, vec3 direction);
void dn_view_release(dn_context *context, dn_view *view);

/* Column, row and height. */
static inline vec3 dn_view_project(const dn_view *view, vec3 point)
{
    vec3 p = v3_sub(m3_mul_transposed(&view->axes, point), view->corner);
    return v3(p.x / view->pixel, p.y / view->pixel, p.z);
}

static inline int dn_view_pixel(const dn_view *view, vec3 point)
{
    vec3 p = dn_view_project(view, point);
    return (int)dn_clamp(p.y + 0.5, 0, view->grid.rows - 1) * view->grid.columns +
           (int)dn_clamp(p.x + 0.5, 0, view->grid.columns - 1);
}

static inline vec3 dn_view_point(const dn_view *view, int pixel, double height)
{
    int column = pixel % view->grid.columns, row = pixel / view->grid.columns;
    return m3_mul(&view->axes, v3_add(view->corner, v3(column * view->pixel, row * view->pixel, height)));
}

/* The shape of a blob, at height 0. */
typedef struct dn_outline {
    vec3 middle;   /* of the widest circle in it; of several, the most central */
    double radius; /* of that circle */
    vec3 along;
    double length;
} dn_outline;

/* `room` holds the distances to the pixels outside the blob. */
dn_outline dn_view_outline(dn_context *context, const dn_view *view, const dn_indices *blob,
                           const float *room);

#endif
