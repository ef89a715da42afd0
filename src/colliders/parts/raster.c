#include "colliders/parts/raster.h"

#include "core/math/random.h"

#include <string.h>

static vec3 cross_of(const dn_render_mesh *figure, int triangle)
{
    const uint32_t *corners = figure->triangles[triangle];
    return dn_triangle_cross(figure->vertices[corners[0]], figure->vertices[corners[1]],
                             figure->vertices[corners[2]]);
}

vec3 dn_figure_normal(const dn_render_mesh *figure, int triangle)
{
    return v3_unit(cross_of(figure, triangle));
}

dn_render_mesh dn_figure_of(dn_context *context, const dn_mesh *mesh)
{
    vec3 middle = dn_box_centre(mesh->box), moment = v3(0, 0, 0);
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
    dn_render_mesh figure = {
        {centroid, radius},
        DN_NEW(context, vec3, mesh->vertex_count),
        dn_duplicate(context, mesh->triangles, (size_t)mesh->triangle_count, sizeof *mesh->triangles),
        mesh->vertex_count,
        mesh->triangle_count};
    for (int i = 0; i < mesh->vertex_count; i++)
        figure.vertices[i] = dn_frame_enter(figure.frame, mesh->vertices[i]);
    return figure;
}

void dn_figure_simplify(dn_context *context, dn_render_mesh *figure, double cell)
{
    typedef struct cluster {
        uint64_t key; /* 0 if unused */
        uint32_t vertex;
    } cluster;
    size_t slots = 2 * (size_t)figure->vertex_count;
    cluster *clusters = DN_NEW(context, cluster, slots);
    uint32_t *renamed = DN_NEW(context, uint32_t, figure->vertex_count), vertex_count = 0;
    for (int i = 0; i < figure->vertex_count; i++) {
        uint64_t key = 1;
        for (int axis = 0; axis < 3; axis++)
            key = key << 20 | (uint64_t)((figure->vertices[i].at[axis] + 2) / cell);
        size_t slot = dn_hash(key) % slots;
        while (clusters[slot].key != 0 && clusters[slot].key != key)
            slot = (slot + 1) % slots;
        if (clusters[slot].key == 0) {
            figure->vertices[vertex_count] = figure->vertices[i];
            clusters[slot] = (cluster){key, vertex_count++};
        }
        renamed[i] = clusters[slot].vertex;
    }
    int kept = 0;
    for (int i = 0; i < figure->triangle_count; i++) {
        const uint32_t *old = figure->triangles[i];
        uint32_t corners[3] = {renamed[old[0]], renamed[old[1]], renamed[old[2]]};
        if (kept == 0 || (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0]))
            memcpy(figure->triangles[kept++], corners, sizeof corners);
    }
    figure->vertex_count = (int)vertex_count;
    figure->triangle_count = kept;
    dn_release(context, clusters);
    dn_release(context, renamed);
}

vec3 *dn_figure_sample(dn_context *context, const dn_render_mesh *figure, int count)
{
    /* The R2 sequence (Roberts 2018) leaves smaller gaps in a large triangle than random numbers do. */
    const double steps[2] = {0.7548776662466927, 0.5698402909980532};
    vec3 *points = DN_NEW(context, vec3, count);
    double total = 0, passed = v3_length(cross_of(figure, 0));
    for (int i = 0; i < figure->triangle_count; i++)
        total += v3_length(cross_of(figure, i));
    for (int i = 0, triangle = 0; i < count; i++) {
        while (passed < total * (i + 0.5) / count && triangle + 1 < figure->triangle_count)
            passed += v3_length(cross_of(figure, ++triangle));
        double u = fmod(i * steps[0], 1), v = fmod(i * steps[1], 1);
        if (u + v > 1) {
            u = 1 - u;
            v = 1 - v;
        }
        const uint32_t *corners = figure->triangles[triangle];
        vec3 first = figure->vertices[corners[0]];
        points[i] = v3_mul_add(v3_mix(first, figure->vertices[corners[1]], u),
                               v3_sub(figure->vertices[corners[2]], first), v);
    }
    return points;
}

dn_raster dn_raster_create(dn_context *context, const dn_render_mesh *figure, int width, int height)
{
    return (dn_raster){width, height, DN_NEW(context, int, width *height),
                       DN_NEW(context, float, width *height), DN_NEW(context, vec3, figure->vertex_count)};
}

void dn_raster_release(dn_context *context, dn_raster *raster)
{
    dn_release(context, raster->triangles);
    dn_release(context, raster->depths);
    dn_release(context, raster->projected);
}

/* The first whole number from `value` on, within 0 to `limit`. */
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

/* Into `backs` if that is given, and else into the raster. */
static void fill(const dn_raster *raster, const dn_render_mesh *figure, int triangle, float *backs,
                 float reach)
{
    const uint32_t *corners = figure->triangles[triangle];
    vec3 a = raster->projected[corners[0]], b = raster->projected[corners[1]],
         c = raster->projected[corners[2]];
    order_by_row(&a, &b);
    order_by_row(&b, &c);
    order_by_row(&a, &b);
    for (int y = first_from(a.y, raster->height), end = first_from(c.y, raster->height); y < end; y++) {
        if (y < a.y || y >= c.y)
            continue;
        vec3 one = v3_mix(a, c, (y - a.y) / (c.y - a.y));
        vec3 other = y < b.y ? v3_mix(a, b, (y - a.y) / (b.y - a.y)) : v3_mix(b, c, (y - b.y) / (c.y - b.y));
        int first = first_from(dn_min(one.x, other.x), raster->width),
            last = first_from(dn_max(one.x, other.x), raster->width);
        double slope = first < last ? (other.z - one.z) / (other.x - one.x) : 0;
        for (int x = first, at = y * raster->width + x; x < last; x++, at++) {
            float depth = (float)(one.z + slope * (x - one.x));
            if (backs) {
                if (depth > backs[at] && depth <= raster->depths[at] + reach)
                    backs[at] = depth;
            } else if (depth < raster->depths[at]) {
                raster->depths[at] = depth;
                raster->triangles[at] = triangle;
            }
        }
    }
}

void dn_raster_draw(dn_raster *raster, const dn_render_mesh *figure, const dn_camera *camera)
{
    for (int i = 0, count = raster->width * raster->height; i < count; i++) {
        raster->triangles[i] = -1;
        raster->depths[i] = INFINITY;
    }
    for (int i = 0; i < figure->vertex_count; i++)
        raster->projected[i] = dn_camera_project(camera, figure->vertices[i]);
    for (int i = 0; i < figure->triangle_count; i++)
        fill(raster, figure, i, NULL, 0);
}

float *dn_raster_backs(dn_context *context, const dn_raster *raster, const dn_render_mesh *figure,
                       double reach)
{
    float *backs =
        dn_duplicate(context, raster->depths, (size_t)raster->width * raster->height, sizeof *backs);
    for (int i = 0; i < figure->triangle_count; i++)
        fill(raster, figure, i, backs, (float)reach);
    return backs;
}

int dn_raster_pixel(const dn_raster *raster, vec3 projected)
{
    double x = projected.x + 0.5, y = projected.y + 0.5;
    return x >= 0 && y >= 0 && x < raster->width && y < raster->height ? (int)y * raster->width + (int)x : -1;
}
