#ifndef DN_CORE_MATH_VEC3_H
#define DN_CORE_MATH_VEC3_H

#include <math.h>
#include <stdbool.h>

#define DN_PI 3.14159265358979323846

typedef union vec3 {
    struct {
        double x, y, z;
    };
    double at[3];
} vec3;

/* A half-space: the points with dot(normal, p) <= offset. */
typedef struct dn_plane {
    vec3 normal;
    double offset;
} dn_plane;

typedef struct dn_aabb {
    vec3 low, high;
} dn_aabb;

/* Unlike fmin and fmax, these compile to one instruction. */
static inline double dn_min(double a, double b)
{
    return a < b ? a : b;
}

static inline double dn_max(double a, double b)
{
    return a > b ? a : b;
}

static inline double dn_clamp(double value, double low, double high)
{
    return dn_min(dn_max(value, low), high);
}

static inline vec3 v3(double x, double y, double z)
{
    return (vec3){{x, y, z}};
}

static inline vec3 v3_load(const double *p)
{
    return v3(p[0], p[1], p[2]);
}

static inline void v3_store(double *p, vec3 a)
{
    p[0] = a.x;
    p[1] = a.y;
    p[2] = a.z;
}

static inline vec3 v3_add(vec3 a, vec3 b)
{
    return v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline vec3 v3_sub(vec3 a, vec3 b)
{
    return v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline vec3 v3_scale(vec3 a, double s)
{
    return v3(a.x * s, a.y * s, a.z * s);
}

/* a + s b */
static inline vec3 v3_mul_add(vec3 a, vec3 b, double s)
{
    return v3(a.x + b.x * s, a.y + b.y * s, a.z + b.z * s);
}

static inline vec3 v3_lerp(vec3 a, vec3 b, double t)
{
    return v3_mul_add(a, v3_sub(b, a), t);
}

static inline double v3_dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline vec3 v3_cross(vec3 a, vec3 b)
{
    return v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline double v3_length(vec3 a)
{
    return sqrt(v3_dot(a, a));
}

static inline double v3_distance2(vec3 a, vec3 b)
{
    return v3_dot(v3_sub(a, b), v3_sub(a, b));
}

static inline double v3_distance(vec3 a, vec3 b)
{
    return sqrt(v3_distance2(a, b));
}

/* Zero stays zero. */
static inline vec3 v3_normalize(vec3 a)
{
    double length = v3_length(a);
    return length > 0 ? v3_scale(a, 1 / length) : a;
}

static inline vec3 v3_min(vec3 a, vec3 b)
{
    return v3(dn_min(a.x, b.x), dn_min(a.y, b.y), dn_min(a.z, b.z));
}

static inline vec3 v3_max(vec3 a, vec3 b)
{
    return v3(dn_max(a.x, b.x), dn_max(a.y, b.y), dn_max(a.z, b.z));
}

static inline int v3_largest_axis(vec3 a)
{
    int axis = fabs(a.y) > fabs(a.x) ? 1 : 0;
    return fabs(a.z) > fabs(a.at[axis]) ? 2 : axis;
}

/* Returns some unit vector at right angles to `a`. */
static inline vec3 v3_perpendicular(vec3 a)
{
    return v3_normalize(fabs(a.x) > fabs(a.z) ? v3(-a.y, a.x, 0) : v3(0, -a.z, a.y));
}

/* The result lies along the normal, and its length is twice the area. */
static inline vec3 dn_triangle_cross(vec3 a, vec3 b, vec3 c)
{
    return v3_cross(v3_sub(b, a), v3_sub(c, a));
}

static inline vec3 dn_triangle_centre(vec3 a, vec3 b, vec3 c)
{
    return v3_scale(v3_add(v3_add(a, b), c), 1.0 / 3);
}

static inline dn_plane dn_plane_through(vec3 point, vec3 normal)
{
    return (dn_plane){normal, v3_dot(normal, point)};
}

static inline dn_plane dn_plane_flipped(dn_plane plane)
{
    return (dn_plane){v3_scale(plane.normal, -1), -plane.offset};
}

static inline double dn_plane_distance(dn_plane plane, vec3 point)
{
    return v3_dot(plane.normal, point) - plane.offset;
}

static inline dn_aabb dn_aabb_empty(void)
{
    return (dn_aabb){v3(INFINITY, INFINITY, INFINITY), v3(-INFINITY, -INFINITY, -INFINITY)};
}

static inline dn_aabb dn_aabb_with(dn_aabb box, vec3 point)
{
    return (dn_aabb){v3_min(box.low, point), v3_max(box.high, point)};
}

static inline dn_aabb dn_aabb_of(const vec3 *points, int count)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, points[i]);
    return box;
}

static inline dn_aabb dn_aabb_grown(dn_aabb box, double margin)
{
    vec3 each = v3(margin, margin, margin);
    return (dn_aabb){v3_sub(box.low, each), v3_add(box.high, each)};
}

static inline bool dn_aabbs_overlap(dn_aabb a, dn_aabb b)
{
    vec3 gap = v3_sub(v3_max(a.low, b.low), v3_min(a.high, b.high));
    return gap.x <= 0 && gap.y <= 0 && gap.z <= 0;
}

static inline vec3 dn_aabb_sides(dn_aabb box)
{
    return v3_sub(box.high, box.low);
}

static inline vec3 dn_aabb_centre(dn_aabb box)
{
    return v3_lerp(box.low, box.high, 0.5);
}

static inline double dn_aabb_longest_side(dn_aabb box)
{
    vec3 sides = dn_aabb_sides(box);
    return sides.at[v3_largest_axis(sides)];
}

static inline double dn_aabb_distance2(dn_aabb box, vec3 point)
{
    return v3_distance2(point, v3_min(v3_max(point, box.low), box.high));
}

#endif
