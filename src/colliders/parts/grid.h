/* Pixel grids with their connected components (blobs), and orthographic height maps of an aligned mesh. */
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

/* Appends the pixels of the mask that are 4-connected to `seed`, and clears them. */
void dn_grid_flood_fill(dn_context *context, dn_grid grid, bool *mask, int seed, dn_indices *blob);

/* Returns the distance in pixels from each pixel to the nearest whose mask equals `target`. */
static inline float *dn_grid_distances(dn_context *context, dn_grid grid, bool *mask, bool target)
{
    return dn_mask_distances_to(context, (dn_mask){grid.columns, grid.rows, mask}, target);
}

/* The mesh seen along axes.axis[2]. The outermost pixels are empty. */
typedef struct dn_height_map {
    dn_grid grid;
    mat3 axes;
    vec3 corner; /* pixel 0 at height 0, along the axes */
    double pixel;
    float *top, *bottom; /* the heights of the surface, where `solid` */
    bool *solid;
    bool *outside; /* empty, and not enclosed by the mesh */
} dn_height_map;

dn_height_map dn_height_map_render(dn_context *context, const dn_aligned_mesh *aligned, vec3 direction);
void dn_height_map_release(dn_context *context, dn_height_map *map);

/* Returns the column, row and height. */
static inline vec3 dn_height_map_project(const dn_height_map *map, vec3 point)
{
    vec3 p = v3_sub(m3_mul_transposed(&map->axes, point), map->corner);
    return v3(p.x / map->pixel, p.y / map->pixel, p.z);
}

static inline int dn_height_map_pixel(const dn_height_map *map, vec3 point)
{
    vec3 p = dn_height_map_project(map, point);
    return (int)dn_clamp(p.y + 0.5, 0, map->grid.rows - 1) * map->grid.columns +
           (int)dn_clamp(p.x + 0.5, 0, map->grid.columns - 1);
}

static inline vec3 dn_height_map_point(const dn_height_map *map, int pixel, double height)
{
    int column = pixel % map->grid.columns, row = pixel / map->grid.columns;
    return m3_mul(&map->axes, v3_add(map->corner, v3(column * map->pixel, row * map->pixel, height)));
}

/* The shape of a blob, at height 0. */
typedef struct dn_blob_shape {
    vec3 middle;   /* centre of the largest inscribed circle; of several, the most central */
    double radius; /* radius of that circle */
    vec3 along;
    double length;
} dn_blob_shape;

/* `clearance` holds the distances to the pixels outside the blob. */
dn_blob_shape dn_measure_blob(dn_context *context, const dn_height_map *map, const dn_indices *blob,
                              const float *clearance);

#endif
