/* Queries on flats, for the stages of the convex decomposition. */
#include "colliders/verify/flat.h"

#include "core/geometry/convex_parts.h"
#include "core/geometry/polytope.h"

enum {
    PROJECTION_ROUNDS = 16
};

#define ROUNDING (DN_FLATNESS / 10)

bool dn_flat_set_outline(dn_context *context, dn_flat *flat, const dn_point_list *points)
{
    vec3 *corners = DN_NEW(context, vec3, points->count + 1), apex = flat->plane.normal, centre;
    for (int i = 0; i < points->count; i++) {
        corners[i] = dn_plane_projection(flat->plane, points->items[i]);
        apex = v3_mul_add(apex, corners[i], 1.0 / points->count);
    }
    corners[points->count] = apex;
    dn_polytope pyramid = dn_polytope_of(context, corners, points->count + 1);
    for (int i = 0; i < pyramid.triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(&pyramid, i);
        if (dn_plane_distance(flat->plane, dn_triangle_centroid(&face)) > 0.1)
            dn_planes_append(context, &flat->outline, dn_triangle_plane(&face));
    }
    flat->outline_area = pyramid.triangle_count > 0 ? 3 * dn_polytope_volume(&pyramid, &centre) : 0;
    dn_polytope_release(context, &pyramid);
    dn_release(context, corners);
    return flat->outline_area > 0;
}

double dn_flat_overhang(const dn_flat *flat, vec3 point)
{
    return dn_kernels_best()->height(flat->outline.groups, dn_lane_groups(flat->outline.count),
                                     dn_quad_of(dn_plane_projection(flat->plane, point), 0));
}

bool dn_flat_contains(const dn_flat *flat, vec3 point)
{
    double height = dn_plane_distance(flat->plane, point);
    return height <= ROUNDING && height >= -flat->depth - ROUNDING &&
           dn_flat_overhang(flat, point) <= DN_FLATNESS;
}

bool dn_flat_contains_all(const dn_flat *flat, const vec3 *points, int count)
{
    for (int i = 0; i < count; i++)
        if (!dn_flat_contains(flat, points[i]))
            return false;
    return true;
}

/* A rough solid's vertices rise to the plane, so that its hull has one level face. */
vec3 dn_offset_along_flats(const dn_flats *flats, vec3 vertex, vec3 offset, double max_length)
{
    vec3 rise = v3(0, 0, 0);
    for (int round = 0, count = 2; round < PROJECTION_ROUNDS && count > 1; round++) {
        count = 0;
        for (const dn_flat *flat = flats->items; flat < flats->items + flats->count; flat++) {
            if (!dn_flat_contains(flat, vertex))
                continue;
            if (flat->is_pinned)
                return v3(0, 0, 0);
            vec3 normal = flat->plane.normal;
            offset = dn_plane_projection((dn_plane){normal, 0}, offset);
            if (!flat->is_sheet)
                rise = dn_plane_projection((dn_plane){normal, -dn_plane_distance(flat->plane, vertex)}, rise);
            count++;
        }
        if (count == 0)
            return offset;
    }
    double room = max_length - v3_length(rise);
    if (room <= 0)
        return v3_scale(v3_normalize(rise), max_length);
    return v3_mul_add(rise, offset, room / dn_max(v3_length(offset), room));
}

dn_quads dn_planes_over_flats(dn_context *context, const dn_flats *flats, const dn_point_list *points)
{
    dn_quads planes = {0};
    for (const dn_flat *flat = flats->items; flat < flats->items + flats->count; flat++) {
        dn_plane plane = {flat->plane.normal, flat->plane.offset + 0.9 * flat->gap};
        int under = 0;
        while (under < points->count && dn_plane_distance(plane, points->items[under]) < 0)
            under++;
        if (under == points->count)
            dn_planes_append(context, &planes, plane);
    }
    return planes;
}

double dn_max_thickness_in_flats(const dn_flats *flats, const dn_point_list *points)
{
    double thickness = INFINITY;
    for (const dn_flat *flat = flats->items; flat < flats->items + flats->count; flat++)
        if (dn_flat_contains_all(flat, points->items, points->count))
            thickness = dn_min(thickness, 1.3 * flat->gap);
    return thickness;
}
