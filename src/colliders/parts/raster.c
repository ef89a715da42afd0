/* Scanline rasterization with a z-buffer, and the simplification and sampling of the meshes that it draws. */
#include "colliders/parts/raster.h"

#include "core/math/random.h"

#include <string.h>

static vec3 cross_of(const dn_render_mesh *model, int triangle)
{
    const uint32_t *corners = model->triangles[triangle];
    return dn_triangle_cross(model->vertices[corners[0]], model->vertices[corners[1]],
                             model->vertices[corners[2]]);
}

vec3 dn_render_mesh_normal(const dn_render_mesh *model, int triangle)
{
    return v3_normalize(cross_of(model, triangle));
}

dn_render_mesh dn_render_mesh_of(dn_context *context, const dn_mesh *mesh)
{
    vec3 middle = dn_aabb_centre(mesh->box), moment = v3(0, 0, 0);
    double area = 0, radius = 0;
    for (int i = 0; i < mesh->triangle_count; i++) {
        vec3 a = dn_mesh_corner(mesh, i, 0), b = dn_mesh_corner(mesh, i, 1), c = dn_mesh_corner(mesh, i, 2);
        double weight = v3_length(dn_triangle_cross(a, b, c));
        moment = v3_mul_add(moment, v3_sub(dn_triangle_centre(a, b, c), middle), weight);
        area += weight;
    }
    vec3 centroid = area > 0 ? v3_mul_add(middle, moment, 1 / area) : middle;
    for (int i = 0; i < mesh->vertex_count; i++)
        radius = dn_max(radius, v3_distance(mesh->vertices[i], centroid));
    dn_render_mesh model = {
        {centroid, radius},
        DN_NEW(context, vec3, mesh->vertex_count),
        dn_duplicate(context, mesh->triangles, (size_t)mesh->triangle_count, sizeof *mesh->triangles),
        mesh->vertex_count,
        mesh->triangle_count};
    for (int i = 0; i < mesh->vertex_count; i++)
        model.vertices[i] = dn_frame_to_local(model.frame, mesh->vertices[i]);
    return model;
}

void dn_render_mesh_simplify(dn_context *context, dn_render_mesh *model, double cell)
{
    typedef struct cluster {
        uint64_t key; /* 0 if unused */
        uint32_t vertex;
    } cluster;
    size_t slots = 2 * (size_t)model->vertex_count;
    cluster *clusters = DN_NEW(context, cluster, slots);
    uint32_t *remap = DN_NEW(context, uint32_t, model->vertex_count), vertex_count = 0;
    for (int i = 0; i < model->vertex_count; i++) {
        uint64_t key = 1;
        for (int axis = 0; axis < 3; axis++)
            key = key << 20 | (uint64_t)((model->vertices[i].at[axis] + 2) / cell);
        size_t slot = dn_hash(key) % slots;
        while (clusters[slot].key != 0 && clusters[slot].key != key)
            slot = (slot + 1) % slots;
        if (clusters[slot].key == 0) {
            model->vertices[vertex_count] = model->vertices[i];
            clusters[slot] = (cluster){key, vertex_count++};
        }
        remap[i] = clusters[slot].vertex;
    }
    int kept = 0;
    for (int i = 0; i < model->triangle_count; i++) {
        const uint32_t *old = model->triangles[i];
        uint32_t corners[3] = {remap[old[0]], remap[old[1]], remap[old[2]]};
        if (kept == 0 || (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0]))
            memcpy(model->triangles[kept++], corners, sizeof corners);
    }
    model->vertex_count = (int)vertex_count;
    model->triangle_count = kept;
    dn_release(context, clusters);
    dn_release(context, remap);
}

vec3 *dn_render_mesh_sample(dn_context *context, const dn_render_mesh *model, int count)
{
    /* The R2 sequence (Roberts 2018) leaves smaller gaps in a large triangle than random numbers do. */
    const double steps[2] = {0.7548776662466927, 0.5698402909980532};
    vec3 *points = DN_NEW(context, vec3, count);
    double total = 0, cumulative = v3_length(cross_of(model, 0));
    for (int i = 0; i < model->triangle_count; i++)
        total += v3_length(cross_of(model, i));
    for (int i = 0, triangle = 0; i < count; i++) {
        while (cumulative < total * (i + 0.5) / count && triangle + 1 < model->triangle_count)
            cumulative += v3_length(cross_of(model, ++triangle));
        double u = fmod(i * steps[0], 1), v = fmod(i * steps[1], 1);
        if (u + v > 1) {
            u = 1 - u;
            v = 1 - v;
        }
        const uint32_t *corners = model->triangles[triangle];
        vec3 first = model->vertices[corners[0]];
        points[i] = v3_mul_add(v3_lerp(first, model->vertices[corners[1]], u),
                               v3_sub(model->vertices[corners[2]], first), v);
    }
    return points;
}

dn_raster dn_raster_create(dn_context *context, const dn_render_mesh *model, int width, int height)
{
    return (dn_raster){width, height, DN_NEW(context, int, width *height),
                       DN_NEW(context, float, width *height), DN_NEW(context, vec3, model->vertex_count)};
}

void dn_raster_release(dn_context *context, dn_raster *raster)
{
    dn_release(context, raster->triangles);
    dn_release(context, raster->depths);
    dn_release(context, raster->projected);
}

/* Returns the ceiling of `value`, clamped from 0 to `limit`. */
static int first_from(double value, int limit)
{
    return limit - (int)(limit - dn_clamp(value, 0, limit));
}

static void order_by_row(vec3 *a, vec3 *b)
{
    if (a->y > b->y) {
        vec3 lower = *a;
        *a = *b;
        *b = lower;
    }
}

/* Writes to `back_depths` if that is given, and otherwise to the raster. */
static void rasterize_triangle(const dn_raster *raster, const dn_render_mesh *model, int triangle,
                               float *back_depths, float reach)
{
    const uint32_t *corners = model->triangles[triangle];
    vec3 a = raster->projected[corners[0]], b = raster->projected[corners[1]],
         c = raster->projected[corners[2]];
    order_by_row(&a, &b);
    order_by_row(&b, &c);
    order_by_row(&a, &b);
    for (int y = first_from(a.y, raster->height), end = first_from(c.y, raster->height); y < end; y++) {
        if (y < a.y || y >= c.y)
            continue;
        vec3 one = v3_lerp(a, c, (y - a.y) / (c.y - a.y));
        vec3 other =
            y < b.y ? v3_lerp(a, b, (y - a.y) / (b.y - a.y)) : v3_lerp(b, c, (y - b.y) / (c.y - b.y));
        int first = first_from(dn_min(one.x, other.x), raster->width),
            last = first_from(dn_max(one.x, other.x), raster->width);
        double slope = first < last ? (other.z - one.z) / (other.x - one.x) : 0;
        for (int x = first, at = y * raster->width + x; x < last; x++, at++) {
            float depth = (float)(one.z + slope * (x - one.x));
            if (back_depths) {
                if (depth > back_depths[at] && depth <= raster->depths[at] + reach)
                    back_depths[at] = depth;
            } else if (depth < raster->depths[at]) {
                raster->depths[at] = depth;
                raster->triangles[at] = triangle;
            }
        }
    }
}

void dn_raster_draw(dn_raster *raster, const dn_render_mesh *model, const dn_camera *camera)
{
    for (int i = 0, count = raster->width * raster->height; i < count; i++) {
        raster->triangles[i] = -1;
        raster->depths[i] = INFINITY;
    }
    for (int i = 0; i < model->vertex_count; i++)
        raster->projected[i] = dn_camera_project(camera, model->vertices[i]);
    for (int i = 0; i < model->triangle_count; i++)
        rasterize_triangle(raster, model, i, NULL, 0);
}

float *dn_raster_back_depths(dn_context *context, const dn_raster *raster, const dn_render_mesh *model,
                             double reach)
{
    float *back_depths =
        dn_duplicate(context, raster->depths, (size_t)raster->width * raster->height, sizeof *back_depths);
    for (int i = 0; i < model->triangle_count; i++)
        rasterize_triangle(raster, model, i, back_depths, (float)reach);
    return back_depths;
}

int dn_raster_pixel(const dn_raster *raster, vec3 projected)
{
    double x = projected.x + 0.5, y = projected.y + 0.5;
    return x >= 0 && y >= 0 && x < raster->width && y < raster->height ? (int)y * raster->width + (int)x : -1;
}
