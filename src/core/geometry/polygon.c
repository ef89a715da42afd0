/* Sutherland-Hodgman clipping and measures of convex polygons. */
#include "core/geometry/polygon.h"

#include <string.h>

void dn_polygon_from_triangle(dn_polygon *polygon, const dn_triangle *t)
{
    polygon->count = 3;
    memcpy(polygon->corner, t->corner, sizeof t->corner);
}

void dn_polygon_from_plane(dn_polygon *polygon, dn_plane plane, double half_side)
{
    vec3 u = v3_normalize(v3_perpendicular(plane.normal)), v = v3_cross(plane.normal, u);
    polygon->count = 4;
    for (int i = 0; i < 4; i++) {
        vec3 corner =
            v3_mul_add(v3_scale(plane.normal, plane.offset), u, i == 0 || i == 3 ? half_side : -half_side);
        polygon->corner[i] = v3_mul_add(corner, v, i < 2 ? half_side : -half_side);
    }
}

bool dn_polygon_clip(dn_polygon *polygon, dn_plane plane, double offset)
{
    double heights[DN_POLYGON_CORNERS];
    int above = 0, count = 0;
    for (int i = 0; i < polygon->count; i++) {
        heights[i] = dn_plane_distance(plane, polygon->corner[i]) - offset;
        above += heights[i] > 0;
    }
    if (above == polygon->count)
        polygon->count = 0;
    if (above == 0 || polygon->count == 0)
        return polygon->count > 0;
    vec3 kept[2 * DN_POLYGON_CORNERS];
    for (int i = 0; i < polygon->count; i++) {
        int next = (i + 1) % polygon->count;
        if (heights[i] <= 0)
            kept[count++] = polygon->corner[i];
        if ((heights[i] > 0) != (heights[next] > 0))
            kept[count++] =
                v3_lerp(polygon->corner[i], polygon->corner[next], heights[i] / (heights[i] - heights[next]));
    }
    if (count <= DN_POLYGON_CORNERS) {
        polygon->count = count;
        memcpy(polygon->corner, kept, (size_t)count * sizeof *kept);
    }
    return true;
}

double dn_polygon_area(const dn_polygon *polygon)
{
    vec3 sum = v3(0, 0, 0);
    for (int i = 2; i < polygon->count; i++)
        sum = v3_add(sum, dn_triangle_cross(polygon->corner[0], polygon->corner[i - 1], polygon->corner[i]));
    return v3_length(sum) / 2;
}

vec3 dn_polygon_vertex_mean(const dn_polygon *polygon)
{
    vec3 sum = v3(0, 0, 0);
    for (int i = 0; i < polygon->count; i++)
        sum = v3_add(sum, polygon->corner[i]);
    return v3_scale(sum, 1.0 / polygon->count);
}

double dn_polygon_distance(const dn_polygon *polygon, vec3 point)
{
    double min_distance = INFINITY;
    for (int i = 2; i < polygon->count; i++) {
        dn_triangle t = {{polygon->corner[0], polygon->corner[i - 1], polygon->corner[i]}};
        min_distance = dn_min(min_distance, dn_triangle_distance(&t, point));
    }
    return min_distance;
}
