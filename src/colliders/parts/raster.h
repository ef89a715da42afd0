/* A software z-buffer rasterizer, for matching images and for drawing views. */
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

/* The result has the mesh's triangles, in their order. */
dn_render_mesh dn_render_mesh_of(dn_context *context, const dn_mesh *mesh);

/* Simplifies by vertex clustering on a grid (Rossignac and Borrel 1993). */
void dn_render_mesh_simplify(dn_context *context, dn_render_mesh *model, double cell);

/* Returns points spread evenly over the surface. */
vec3 *dn_render_mesh_sample(dn_context *context, const dn_render_mesh *model, int count);

/* Returns a unit or zero normal, which follows the triangle's winding. */
vec3 dn_render_mesh_normal(const dn_render_mesh *model, int triangle);

typedef struct dn_raster {
    int width, height;
    int *triangles;  /* the nearest at each pixel, or -1 */
    float *depths;   /* as dn_camera_project gives them; infinite where there is none */
    vec3 *projected; /* each vertex */
} dn_raster;

dn_raster dn_raster_create(dn_context *context, const dn_render_mesh *model, int width, int height);
void dn_raster_release(dn_context *context, dn_raster *raster);
void dn_raster_draw(dn_raster *raster, const dn_render_mesh *model, const dn_camera *camera);

/* After dn_raster_draw, returns at each pixel the depth of the last surface within `reach` behind the
 * first. */
float *dn_raster_back_depths(dn_context *context, const dn_raster *raster, const dn_render_mesh *model,
                             double reach);

/* Returns the index of the pixel at a projected point, or -1 outside the image. */
int dn_raster_pixel(const dn_raster *raster, vec3 projected);

#endif
