/* Flood fill, and the rasterization of orthographic height maps. */
#include "colliders/parts/grid.h"

#include "core/base/assert.h"

enum {
    VIEW_PIXELS = 448, /* along the longest side */
    MARGIN = 2
};

void dn_grid_flood_fill(dn_context *context, dn_grid grid, bool *mask, int seed, dn_indices *blob)
{
    DN_ASSERT(seed >= 0 && seed < dn_grid_size(grid));
    int next = blob->count, size = dn_grid_size(grid);
    DN_PUSH(context, *blob, seed);
    DN_RESERVE(context, *blob, blob->count + size);
    mask[seed] = false;
    for (; next < blob->count; next++) {
        /* A step off one side lands on the other. Both are margin, so they are alike. */
        int at = blob->items[next], around[4] = {at - 1, at + 1, at - grid.columns, at + grid.columns};
        for (int k = 0; k < 4; k++)
            if (around[k] >= 0 && around[k] < size && mask[around[k]]) {
                mask[around[k]] = false;
                blob->items[blob->count++] = around[k];
            }
    }
}

static void plot(dn_height_map *map, int pixel, double height)
{
    DN_ASSERT(pixel >= 0 && pixel < dn_grid_size(map->grid));
    map->top[pixel] = (float)dn_max(map->top[pixel], height);
    map->bottom[pixel] = (float)dn_min(map->bottom[pixel], height);
}

/* Edges are drawn too, or a thin wall seen from its end would have gaps. */
static void draw_edge(dn_height_map *map, vec3 a, vec3 b)
{
    int steps = 1 + (int)dn_max(fabs(b.x - a.x), fabs(b.y - a.y));
    vec3 step = v3_scale(v3_sub(b, a), 1.0 / steps);
    for (int i = 0; i <= steps; i++) {
        vec3 p = v3_mul_add(a, step, i);
        plot(map, (int)(p.y + 0.5) * map->grid.columns + (int)(p.x + 0.5), p.z);
    }
}

static void draw_triangle(dn_height_map *map, const vec3 p[3])
{
    for (int k = 0; k < 3; k++)
        draw_edge(map, p[k], p[(k + 1) % 3]);
    dn_aabb box = dn_aabb_of(p, 3);
    for (int row = (int)box.low.y + 1; row <= (int)box.high.y; row++) {
        vec3 left = v3(INFINITY, 0, 0), right = v3(-INFINITY, 0, 0);
        for (int k = 0; k < 3; k++) {
            vec3 a = p[k], b = p[(k + 1) % 3];
            if ((a.y < row) == (b.y < row))
                continue;
            vec3 crossing = v3_lerp(a, b, (row - a.y) / (b.y - a.y));
            left = crossing.x < left.x ? crossing : left;
            right = crossing.x > right.x ? crossing : right;
        }
        if (!(right.x > left.x))
            continue;
        double slope = (right.z - left.z) / (right.x - left.x);
        for (int column = (int)left.x + 1; column <= (int)right.x; column++)
            plot(map, row * map->grid.columns + column, left.z + slope * (column - left.x));
    }
}

static void find_outside(dn_context *context, dn_height_map *map)
{
    int size = dn_grid_size(map->grid);
    map->solid = DN_NEW(context, bool, size);
    map->outside = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++) {
        map->solid[i] = map->top[i] >= map->bottom[i];
        map->outside[i] = !map->solid[i];
    }
    dn_indices blob = {0};
    dn_grid_flood_fill(context, map->grid, map->outside, 0, &blob);
    dn_release(context, blob.items);
    for (int i = 0; i < size; i++)
        map->outside[i] = !map->solid[i] && !map->outside[i];
}

dn_height_map dn_height_map_render(dn_context *context, const dn_aligned_mesh *aligned, vec3 direction)
{
    const dn_mesh *mesh = aligned->mesh;
    dn_height_map map = {.axes = m3_with_z(direction), .pixel = 1.0 / VIEW_PIXELS};
    vec3 *points = DN_NEW(context, vec3, mesh->vertex_count);
    for (int i = 0; i < mesh->vertex_count; i++)
        points[i] = m3_mul_transposed(&map.axes, aligned->vertices[i]);
    dn_aabb box = dn_aabb_of(points, mesh->vertex_count);
    vec3 sides = dn_aabb_sides(box);
    map.pixel = dn_max(dn_max(sides.x, sides.y), 0.5) / VIEW_PIXELS;
    map.corner = v3(box.low.x - MARGIN * map.pixel, box.low.y - MARGIN * map.pixel, 0);
    map.grid =
        (dn_grid){(int)(sides.x / map.pixel) + 2 * MARGIN + 2, (int)(sides.y / map.pixel) + 2 * MARGIN + 2};
    int size = dn_grid_size(map.grid);
    map.top = DN_NEW(context, float, size);
    map.bottom = DN_NEW(context, float, size);
    for (int i = 0; i < size; i++) {
        map.top[i] = -INFINITY;
        map.bottom[i] = INFINITY;
    }
    for (int i = 0; i < mesh->vertex_count; i++)
        points[i] = dn_height_map_project(&map, aligned->vertices[i]);
    for (int i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *t = mesh->triangles[i];
        draw_triangle(&map, (vec3[]){points[t[0]], points[t[1]], points[t[2]]});
        if (i % 4096 == 0)
            dn_poll(context);
    }
    dn_release(context, points);
    find_outside(context, &map);
    return map;
}

void dn_height_map_release(dn_context *context, dn_height_map *map)
{
    dn_release(context, map->top);
    dn_release(context, map->bottom);
    dn_release(context, map->solid);
    dn_release(context, map->outside);
}

dn_blob_shape dn_measure_blob(dn_context *context, const dn_height_map *map, const dn_indices *blob,
                              const float *clearance)
{
    vec3 *points = DN_NEW(context, vec3, blob->count), mean = {0};
    double widest = 0, nearest = INFINITY, low = INFINITY, high = -INFINITY;
    for (int i = 0; i < blob->count; i++) {
        points[i] = dn_height_map_point(map, blob->items[i], 0);
        mean = v3_mul_add(mean, points[i], 1.0 / blob->count);
        widest = dn_max(widest, clearance[blob->items[i]]);
    }
    dn_blob_shape shape = {.radius = widest * map->pixel,
                           .along = dn_principal_axes(points, blob->count).axis[0]};
    if (fabs(v3_dot(shape.along, map->axes.axis[2])) > 1e-3)
        shape.along = map->axes.axis[0];
    for (int i = 0; i < blob->count; i++) {
        low = dn_min(low, v3_dot(points[i], shape.along));
        high = dn_max(high, v3_dot(points[i], shape.along));
        if (clearance[blob->items[i]] > widest - 0.6 && v3_distance2(points[i], mean) < nearest) {
            nearest = v3_distance2(points[i], mean);
            shape.middle = points[i];
        }
    }
    shape.length = high - low + 2 * map->pixel;
    dn_release(context, points);
    return shape;
}
