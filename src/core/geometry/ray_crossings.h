/* Winding numbers by casting parallel rays, in a frame that is skew to every likely face and edge. */
#ifndef DN_CORE_GEOMETRY_RAY_CROSSINGS_H
#define DN_CORE_GEOMETRY_RAY_CROSSINGS_H

#include "core/base/context.h"
#include "core/math/vec3.h"

/* A right-handed orthonormal frame. Rays run along the last axis. */
typedef struct dn_ray_frame {
    vec3 axes[3];
} dn_ray_frame;

static inline dn_ray_frame dn_skew_frame(void)
{
    vec3 along = v3_normalize(v3(0.4472814, 0.5813907, 0.6796538));
    vec3 across = v3_normalize(v3_cross(along, v3(0.8236719, -0.2931457, 0.3371093)));
    return (dn_ray_frame){{across, v3_cross(along, across), along}};
}

static inline vec3 dn_into_frame(const dn_ray_frame *frame, vec3 point)
{
    return v3(v3_dot(frame->axes[0], point), v3_dot(frame->axes[1], point), v3_dot(frame->axes[2], point));
}

/* A triangle in the rays' frame, with its corners in order of y. */
typedef struct dn_scan_triangle {
    vec3 low, middle, high;
    int winding; /* 1 if the corners are in the triangle's own order, else -1 */
} dn_scan_triangle;

static inline dn_scan_triangle dn_scan_triangle_of(vec3 a, vec3 b, vec3 c)
{
    if (a.y <= b.y) {
        if (b.y <= c.y)
            return (dn_scan_triangle){a, b, c, 1};
        return a.y <= c.y ? (dn_scan_triangle){a, c, b, -1} : (dn_scan_triangle){c, a, b, 1};
    }
    if (a.y <= c.y)
        return (dn_scan_triangle){b, a, c, -1};
    return b.y <= c.y ? (dn_scan_triangle){b, c, a, 1} : (dn_scan_triangle){c, b, a, -1};
}

/* Intersects the triangle with a scanline at low.y <= y < high.y. Neighbours get the same bits on their
 * shared edge, so a ray with left.x <= x < right.x crosses exactly one of them. Returns 1 if rays leave
 * the solid here and -1 if they enter it. */
static inline int dn_scan_span(const dn_scan_triangle *t, double y, vec3 *left, vec3 *right)
{
    vec3 from = y < t->middle.y ? t->low : t->middle, to = y < t->middle.y ? t->middle : t->high;
    vec3 on_long = v3_lerp(t->low, t->high, (y - t->low.y) / (t->high.y - t->low.y));
    vec3 on_short = v3_lerp(from, to, (y - from.y) / (to.y - from.y));
    bool long_is_left = on_long.x <= on_short.x;
    *left = long_is_left ? on_long : on_short;
    *right = long_is_left ? on_short : on_long;
    return long_is_left ? t->winding : -t->winding;
}

/* This is called when a point's ray crosses a triangle. The signs add up to the point's winding number. */
typedef void (*dn_crossing_fn)(int point, int triangle, int sign, void *argument);

typedef struct dn_surface_view {
    const vec3 *vertices;
    uint32_t (*triangles)[3];
    int vertex_count, triangle_count;
} dn_surface_view;

/* Visits the crossings in order of triangle. */
void dn_visit_crossings(dn_context *context, dn_surface_view surface, const vec3 *points, int point_count,
                        dn_crossing_fn visit, void *argument);

#endif
