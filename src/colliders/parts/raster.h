/* A depth-buffer renderer, for matching images and for drawing views. */
#ifndef DN_COLLIDERS_PARTS_RASTER_H
#define DN_COLLIDERS_PARTS_RASTER_H

#include "colliders/parts/camera.h"
#include "core/geometry/free_space.h"

/* A mesh in a frame where its surface's centroid is the origin and its farthest point is 1 away. */
typedef struct dn_render_mesh {
    dn_frame frame;
    vec3 *vertices;
    uint32_t (*triangles)[3];
    int vertex_count, triangle_count;
} dn_render_mesh;

/* It has the mesh's triangles, in their order. */
dn_render_mesh dn_figure_of(dn_context *context, const dn_mesh *mesh);

/* Merges the vertices in each cell of a grid (Rossignac and Borrel 1993). */
void dn_figure_simplify(dn_context *context, dn_render_mesh *figure, double cell);

/* Points spread evenly over the surface. */
vec3 *dn_figure_sample(dn_context *context, const dn_render_mesh *figure, int count);

/* Unit, or zero; not turned to any side. */
vec3 dn_figure_normal(const dn_render_mesh *figure, int triangle);

typedef struct dn_raster {
    int width, height;
    int *triangles;  /* the nearest at each pixel, or -1 */
    float *depths;   /* as dn_camera_project gives them; infinite where there is none */
    vec3 *projected; /* each vertex */
} dn_raster;

dn_raster dn_raster_create(dn_context *context, const dn_render_mesh *figure, int width, int height);
void dn_raster_release(dn_context *context, dn_raster *raster);
void dn_raster_draw(dn_raster *raster, const dn_render_mesh *figure, const dn_camera *camera);

/* After dn_raster_draw: at each pixel, the depth of the last surface within `reach` behind the first. */
float *dn_raster_backs(dn_context *context, const dn_raster *raster, const dn_render_mesh *figure,
                       double reach);

/* The index of the pixel at a projected point, or -1 outside the picture. */
int dn_raster_pixel(const dn_raster *raster, vec3 projected);

#endif
