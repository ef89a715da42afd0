/* Builds convex pieces, and answers support, feature, ray and depth queries on them. */
#include "sim/collision/convex.h"

#include "core/math/mat3.h"

enum {
    CAP_CORNERS = 12
};

/* Triangles within this fraction of the shape's size from one plane are merged into one face. */
#define FLATNESS 2e-5

dn_convex dn_convex_box(dn_context *context, dn_pool *pool, vec3 sides)
{
    dn_convex box = {.kind = DN_CONVEX_BOX,
                     .half = v3_scale(sides, 0.5),
                     .bound = v3_length(sides) / 2,
                     .thickness = dn_min(dn_min(sides.x, sides.y), sides.z),
                     .vertices = DN_POOL_NEW(context, pool, vec3, 8),
                     .vertex_count = 8,
                     .faces = DN_POOL_NEW(context, pool, dn_convex_face, 6),
                     .face_count = 6,
                     .corners = DN_POOL_NEW(context, pool, int, 24)};
    for (int i = 0; i < 24; i++)
        box.vertices[i / 3].at[i % 3] = (i / 3 >> i % 3 & 1 ? 1 : -1) * box.half.at[i % 3];
    for (int face = 0; face < 6; face++) {
        int axis = face / 2, plus = face % 2 == 0;
        box.faces[face] = (dn_convex_face){
            {v3_scale(m3_identity().axis[axis], plus ? 1 : -1), box.half.at[axis]}, 4 * face, 4};
        for (int k = 0; k < 4; k++)
            box.corners[4 * face + (plus ? k : 3 - k)] =
                plus << axis | (k == 1 || k == 2) << (axis + 1) % 3 | (k >= 2) << (axis + 2) % 3;
    }
    return box;
}

dn_convex dn_convex_rod(dn_convex_kind kind, double diameter, double length)
{
    double radius = diameter / 2,
           half = kind == DN_CONVEX_ROUND ? dn_max(length / 2 - radius, 0) : length / 2;
    return (dn_convex){.kind = kind,
                       .half = v3(0, 0, half),
                       .radius = radius,
                       .bound = kind == DN_CONVEX_ROUND ? half + radius : sqrt(half * half + radius * radius),
                       .thickness = kind == DN_CONVEX_ROUND ? diameter : dn_min(diameter, length)};
}

static bool is_in_face(const dn_convex *convex, const dn_triangle *t, dn_plane plane)
{
    for (int k = 0; k < 3; k++)
        if (fabs(dn_plane_distance(plane, t->corner[k])) > FLATNESS * convex->bound)
            return false;
    return true;
}

/* Adds the vertices that lie in a plane, sorted by their angle round its middle. */
static void add_face(dn_context *context, const dn_convex *convex, dn_plane plane, dn_indices *corners)
{
    int first = corners->count;
    vec3 middle = v3(0, 0, 0);
    for (int i = 0; i < convex->vertex_count; i++) {
        if (dn_plane_distance(plane, convex->vertices[i]) >= -FLATNESS * convex->bound) {
            DN_PUSH(context, *corners, i);
            middle = v3_lerp(middle, convex->vertices[i], 1.0 / (corners->count - first));
        }
    }
    mat3 axes = m3_with_z(plane.normal);
    double *angles = DN_NEW(context, double, corners->count - first);
    for (int i = 0, *items = corners->items + first; i < corners->count - first; i++) {
        int vertex = items[i], place = i;
        vec3 local = m3_mul_transposed(&axes, v3_sub(convex->vertices[vertex], middle));
        double angle = atan2(local.y, local.x);
        for (; place > 0 && angles[place - 1] > angle; place--) {
            angles[place] = angles[place - 1];
            items[place] = items[place - 1];
        }
        angles[place] = angle;
        items[place] = vertex;
    }
    dn_release(context, angles);
}

dn_convex dn_convex_polytope(dn_context *context, dn_pool *pool, const dn_polytope *hull)
{
    dn_convex convex = {.kind = DN_CONVEX_POLYTOPE,
                        .vertices = DN_POOL_COPY(context, pool, hull->vertices, hull->vertex_count),
                        .vertex_count = hull->vertex_count,
                        .faces = DN_POOL_NEW(context, pool, dn_convex_face, hull->triangle_count)};
    dn_polytope_volume(hull, &convex.centre);
    convex.thickness = 2 * dn_polytope_depth(hull, convex.centre);
    for (int i = 0; i < hull->vertex_count; i++)
        convex.bound = dn_max(convex.bound, v3_distance(hull->vertices[i], convex.centre));
    dn_indices corners = {0};
    bool *done = DN_NEW(context, bool, hull->triangle_count);
    for (;;) {
        dn_plane plane = {0};
        double largest = 0;
        for (int i = 0; i < hull->triangle_count; i++) {
            dn_triangle t = dn_polytope_triangle(hull, i);
            if (!done[i] && v3_length(dn_triangle_normal(&t)) > largest) {
                largest = v3_length(dn_triangle_normal(&t));
                plane = dn_triangle_plane(&t);
            }
        }
        if (largest == 0)
            break;
        for (int i = 0; i < hull->triangle_count; i++) {
            dn_triangle t = dn_polytope_triangle(hull, i);
            done[i] |= is_in_face(&convex, &t, plane);
        }
        int first = corners.count;
        add_face(context, &convex, plane, &corners);
        convex.faces[convex.face_count++] = (dn_convex_face){plane, first, corners.count - first};
    }
    convex.corners = dn_pool_adopt(context, pool, corners.items);
    dn_release(context, done);
    return convex;
}

dn_convex dn_convex_of_piece(dn_context *context, dn_pool *pool, const dn_piece *piece)
{
    dn_convex convex = dn_convex_polytope(context, pool, &piece->hull);
    const dn_primitive *primitive = &piece->primitive;
    if (dn_primitive_is_round(primitive)) {
        dn_placed_rod rod = {
            dn_convex_rod(primitive->kind == DN_HULL_CYLINDER ? DN_CONVEX_CYLINDER : DN_CONVEX_ROUND,
                          2 * primitive->half.x, 2 * primitive->half.z),
            dn_transform_of(primitive->pose)};
        convex.rod = DN_POOL_COPY(context, pool, &rod, 1);
        convex.bound = rod.shape.bound + v3_distance(convex.centre, rod.frame.position);
    }
    return convex;
}

static int support_vertex(const dn_convex *convex, vec3 direction)
{
    int best = 0;
    double largest = -INFINITY;
    for (int i = 0; i < convex->vertex_count; i++) {
        double along = v3_dot(convex->vertices[i], direction);
        if (along > largest) {
            largest = along;
            best = i;
        }
    }
    return best;
}

vec3 dn_convex_support(const dn_convex *convex, vec3 direction, double inset)
{
    inset = dn_min(inset, convex->thickness / 4);
    vec3 half = convex->half;
    switch (convex->kind) {
    case DN_CONVEX_BOX:
        return v3(copysign(half.x - inset, direction.x), copysign(half.y - inset, direction.y),
                  copysign(half.z - inset, direction.z));
    case DN_CONVEX_ROUND:
        return v3_mul_add(v3(0, 0, copysign(half.z, direction.z)), direction, inset > 0 ? 0 : convex->radius);
    case DN_CONVEX_CYLINDER:
        return v3_mul_add(v3(0, 0, copysign(half.z - inset, direction.z)),
                          v3_normalize(v3(direction.x, direction.y, 0)), convex->radius - inset);
    default: {
        vec3 vertex = convex->vertices[support_vertex(convex, direction)];
        return inset > 0 ? v3_lerp(vertex, convex->centre, inset / convex->bound) : vertex;
    }
    }
}

static bool has_corner(const dn_convex *convex, const dn_convex_face *face, int vertex)
{
    for (int k = 0; k < face->count; k++)
        if (convex->corners[face->first + k] == vertex)
            return true;
    return false;
}

static void polytope_feature(const dn_convex *convex, vec3 direction, dn_feature *feature)
{
    int vertex = support_vertex(convex, direction);
    double largest = 0.05;
    for (int i = 0; i < convex->face_count; i++) {
        double facing = v3_dot(convex->faces[i].plane.normal, direction);
        if (facing > largest && has_corner(convex, &convex->faces[i], vertex)) {
            largest = facing;
            feature->face = i;
        }
    }
    if (feature->face < 0) {
        feature->corner[feature->count++] = convex->vertices[vertex];
        return;
    }
    const dn_convex_face *face = &convex->faces[feature->face];
    feature->normal = face->plane.normal;
    for (int k = 0, stride = 1 + face->count / DN_FEATURE_CORNERS; k < face->count; k++)
        if (k % stride == 0 || convex->corners[face->first + k] == vertex)
            if (feature->count < DN_FEATURE_CORNERS)
                feature->corner[feature->count++] = convex->vertices[convex->corners[face->first + k]];
}

/* A cylinder's cap is a fixed polygon, with its nearest corner moved onto the support point. */
static void cap_feature(const dn_convex *convex, vec3 direction, dn_feature *feature)
{
    static const double cosines[CAP_CORNERS] = {1,  0.8660254037844386,  0.5,  0, -0.5, -0.8660254037844386,
                                                -1, -0.8660254037844386, -0.5, 0, 0.5,  0.8660254037844386};
    double side = copysign(1, direction.z);
    int nearest = 0;
    feature->normal = v3(0, 0, side);
    feature->count = CAP_CORNERS;
    for (int k = 0; k < CAP_CORNERS; k++) {
        feature->corner[k] =
            v3(convex->radius * cosines[k], side * convex->radius * cosines[(k + 9) % CAP_CORNERS],
               side * convex->half.z);
        if (v3_dot(v3_sub(feature->corner[k], feature->corner[nearest]), direction) > 0)
            nearest = k;
    }
    if (fabs(direction.z) < 1 - 1e-7)
        feature->corner[nearest] = dn_convex_support(convex, direction, 0);
}

void dn_convex_feature(const dn_convex *convex, vec3 direction, dn_feature *feature)
{
    feature->count = 0;
    feature->face = -1;
    if (convex->vertices) {
        polytope_feature(convex, direction, feature);
    } else if (convex->kind == DN_CONVEX_CYLINDER && fabs(direction.z) > 0.7) {
        cap_feature(convex, direction, feature);
    } else {
        vec3 out =
            convex->kind == DN_CONVEX_ROUND ? direction : v3_normalize(v3(direction.x, direction.y, 0));
        double end = copysign(convex->half.z, direction.z);
        feature->corner[feature->count++] = v3_mul_add(v3(0, 0, end), out, convex->radius);
        if (end != 0 && fabs(direction.z) < 0.95)
            feature->corner[feature->count++] = v3_mul_add(v3(0, 0, -end), out, convex->radius);
    }
}

int dn_convex_normals_at(const dn_convex *convex, vec3 direction, vec3 *normals, int capacity)
{
    int count = 0;
    if (convex->kind == DN_CONVEX_CYLINDER)
        normals[count++] = v3(0, 0, copysign(1, direction.z));
    for (int axis = 0; convex->kind == DN_CONVEX_BOX && axis < 3; axis++)
        normals[count++] = convex->faces[2 * axis + (direction.at[axis] < 0)].plane.normal;
    int vertex = convex->kind == DN_CONVEX_POLYTOPE ? support_vertex(convex, direction) : -1;
    for (int i = 0; vertex >= 0 && i < convex->face_count && count < capacity; i++)
        if (v3_dot(convex->faces[i].plane.normal, direction) > 0 &&
            has_corner(convex, &convex->faces[i], vertex))
            normals[count++] = convex->faces[i].plane.normal;
    return count;
}

/* The interval of a line that is inside the shape so far. */
typedef struct ray_interval {
    double entry, exit;
    vec3 normal;
} ray_interval;

static void clip_ray(ray_interval *s, dn_plane plane, vec3 origin, vec3 direction)
{
    double height = dn_plane_distance(plane, origin), climb = v3_dot(plane.normal, direction);
    if (climb == 0)
        s->exit = height > 0 ? -INFINITY : s->exit;
    else if (climb > 0)
        s->exit = dn_min(s->exit, -height / climb);
    else if (-height / climb > s->entry) {
        s->entry = -height / climb;
        s->normal = plane.normal;
    }
}

/* Intersects a sphere at the origin, or an infinite cylinder if both vectors are projected along its axis. */
static ray_interval intersect_sphere(double radius, vec3 origin, vec3 direction)
{
    double a = v3_dot(direction, direction), b = v3_dot(origin, direction),
           c = v3_dot(origin, origin) - radius * radius;
    if (a < 1e-20 || b * b < a * c)
        return (ray_interval){-INFINITY, a < 1e-20 && c <= 0 ? INFINITY : -INFINITY, origin};
    double root = sqrt(b * b - a * c), entry = (-b - root) / a;
    return (ray_interval){entry, (-b + root) / a, v3_normalize(v3_mul_add(origin, direction, entry))};
}

static double raycast(const dn_convex *convex, vec3 origin, vec3 direction, vec3 *normal)
{
    ray_interval s = {-INFINITY, INFINITY, direction};
    if (convex->kind == DN_CONVEX_PLANE)
        clip_ray(&s, (dn_plane){v3(0, 0, 1), 0}, origin, direction);
    for (int i = 0; i < convex->face_count; i++)
        clip_ray(&s, convex->faces[i].plane, origin, direction);
    if (convex->radius > 0) {
        s = intersect_sphere(convex->radius, v3(origin.x, origin.y, 0), v3(direction.x, direction.y, 0));
        clip_ray(&s, (dn_plane){v3(0, 0, 1), convex->half.z}, origin, direction);
        clip_ray(&s, (dn_plane){v3(0, 0, -1), convex->half.z}, origin, direction);
    }
    double entry = s.entry <= s.exit && s.entry > -INFINITY ? s.entry : INFINITY;
    *normal = s.normal;
    for (int end = -1; convex->kind == DN_CONVEX_ROUND && end <= 1; end += 2) {
        s = intersect_sphere(convex->radius, v3_sub(origin, v3_scale(convex->half, end)), direction);
        if (s.entry < s.exit && s.entry <= entry) {
            entry = s.entry;
            *normal = s.normal;
        }
    }
    return entry;
}

double dn_convex_raycast(const dn_convex *convex, vec3 origin, vec3 direction, vec3 *normal)
{
    const dn_placed_rod *rod = convex->rod;
    if (!rod)
        return raycast(convex, origin, direction, normal);
    double entry = raycast(&rod->shape, dn_to_local(&rod->frame, origin),
                           m3_mul_transposed(&rod->frame.axes, direction), normal);
    *normal = m3_mul(&rod->frame.axes, *normal);
    return entry;
}

double dn_convex_depth(const dn_convex *convex, vec3 point)
{
    if (convex->rod) {
        point = dn_to_local(&convex->rod->frame, point);
        convex = &convex->rod->shape;
    }
    double past_end = fabs(point.z) - convex->half.z, depth = INFINITY;
    if (convex->kind == DN_CONVEX_PLANE)
        return -point.z;
    if (convex->kind == DN_CONVEX_ROUND)
        return convex->radius - v3_length(v3(point.x, point.y, dn_max(past_end, 0)));
    if (convex->kind == DN_CONVEX_CYLINDER)
        return dn_min(convex->radius - v3_length(v3(point.x, point.y, 0)), -past_end);
    for (int i = 0; i < convex->face_count && depth > 0; i++)
        depth = dn_min(depth, -dn_plane_distance(convex->faces[i].plane, point));
    return depth;
}
