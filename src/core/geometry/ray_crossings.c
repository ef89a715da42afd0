/* Ray casting for exact winding numbers. The points are binned across the rays, and each triangle tests
 * only the bins that it covers. That takes one pass over the mesh, where a BVH would first have to be
 * built. */
#include "core/geometry/ray_crossings.h"

typedef struct point_grid {
    vec3 *points;
    dn_aabb box;
    int side;
    double bins_per_metre[2];
    int *starts, *order;
} point_grid;

static int bin_along(const point_grid *grid, int axis, double value)
{
    return (int)dn_clamp((value - grid->box.low.at[axis]) * grid->bins_per_metre[axis], 0, grid->side - 1);
}

static int bin_of(const point_grid *grid, vec3 point)
{
    return bin_along(grid, 1, point.y) * grid->side + bin_along(grid, 0, point.x);
}

static point_grid bin_points(dn_context *context, vec3 *points, int count)
{
    point_grid grid = {.points = points, .box = dn_aabb_of(points, count), .side = (int)sqrt(count) + 1};
    for (int axis = 0; axis < 2; axis++)
        grid.bins_per_metre[axis] = grid.side / dn_max(dn_aabb_sides(grid.box).at[axis], 1e-30);
    int bin_count = grid.side * grid.side;
    grid.starts = DN_NEW(context, int, bin_count + 2);
    grid.order = DN_NEW(context, int, count);
    for (int i = 0; i < count; i++)
        grid.starts[bin_of(&grid, points[i]) + 2]++;
    for (int bin = 0; bin < bin_count; bin++)
        grid.starts[bin + 2] += grid.starts[bin + 1];
    for (int i = 0; i < count; i++)
        grid.order[grid.starts[bin_of(&grid, points[i]) + 1]++] = i;
    return grid;
}

/* Returns the AABB of the part of the triangle that lies in a row of bins. */
static dn_aabb box_in_row(const point_grid *grid, const dn_scan_triangle *triangle, int row)
{
    dn_aabb box = dn_aabb_empty();
    double walls[2];
    for (int i = 0; i < 2; i++) {
        vec3 left, right;
        walls[i] = grid->box.low.y + (row + (i ? 1.001 : -0.001)) / grid->bins_per_metre[1];
        if (walls[i] >= triangle->low.y && walls[i] < triangle->high.y) {
            dn_scan_span(triangle, walls[i], &left, &right);
            box = dn_aabb_with(dn_aabb_with(box, left), right);
        }
    }
    const vec3 corners[3] = {triangle->low, triangle->middle, triangle->high};
    for (int i = 0; i < 3; i++)
        if (corners[i].y >= walls[0] && corners[i].y <= walls[1])
            box = dn_aabb_with(box, corners[i]);
    return box;
}

static int crossing_sign(const dn_scan_triangle *triangle, vec3 point)
{
    if (point.y < triangle->low.y || point.y >= triangle->high.y)
        return 0;
    vec3 left, right;
    int sign = dn_scan_span(triangle, point.y, &left, &right);
    if (point.x < left.x || point.x >= right.x)
        return 0;
    return left.z + (right.z - left.z) * (point.x - left.x) / (right.x - left.x) > point.z ? sign : 0;
}

static vec3 *into_skew_frame(dn_context *context, const vec3 *points, int count, vec3 origin)
{
    dn_ray_frame frame = dn_skew_frame();
    vec3 *rotated = DN_NEW(context, vec3, count);
    for (int i = 0; i < count; i++)
        rotated[i] = dn_into_frame(&frame, v3_sub(points[i], origin));
    return rotated;
}

void dn_visit_crossings(dn_context *context, dn_surface_view surface, const vec3 *points, int point_count,
                        dn_crossing_fn visit, void *argument)
{
    if (point_count == 0)
        return;
    vec3 *vertices = into_skew_frame(context, surface.vertices, surface.vertex_count, points[0]);
    point_grid grid =
        bin_points(context, into_skew_frame(context, points, point_count, points[0]), point_count);
    for (int t = 0; t < surface.triangle_count; t++) {
        if (t % 65536 == 0)
            dn_poll(context);
        const uint32_t *corners = surface.triangles[t];
        dn_scan_triangle triangle =
            dn_scan_triangle_of(vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]);
        if (triangle.high.y < grid.box.low.y || triangle.low.y > grid.box.high.y)
            continue;
        int last_row = bin_along(&grid, 1, triangle.high.y);
        for (int row = bin_along(&grid, 1, triangle.low.y); row <= last_row; row++) {
            dn_aabb box = box_in_row(&grid, &triangle, row);
            int end = grid.starts[row * grid.side + bin_along(&grid, 0, box.high.x) + 1];
            for (int i = grid.starts[row * grid.side + bin_along(&grid, 0, box.low.x)]; i < end; i++) {
                int sign = crossing_sign(&triangle, grid.points[grid.order[i]]);
                if (sign != 0)
                    visit(grid.order[i], t, sign, argument);
            }
        }
    }
    dn_release(context, grid.order);
    dn_release(context, grid.starts);
    dn_release(context, grid.points);
    dn_release(context, vertices);
}
