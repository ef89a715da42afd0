/* Builds contact manifolds by GJK, a separating-axis test and polygon clipping. */
#include "sim/collision/contact_manifold.h"

#include "core/base/assert.h"
#include "core/geometry/gjk.h"

enum {
    MAX_GJK_STEPS = 32,
    MAX_NORMALS = 8
};

#define INSET 1e-3 /* m */

/* A face's normal is preferred over an axis that separates the shapes by this much more, in m. A box then
 * slides over the seam between two others without catching. */
#define FACE_BIAS 5e-5

static vec3 support(dn_posed_convex shape, vec3 direction, double inset)
{
    return dn_to_world(
        shape.frame,
        dn_convex_support(shape.convex, m3_mul_transposed(&shape.frame->axes, direction), inset));
}

static double separation(dn_posed_convex first, dn_posed_convex second, vec3 normal)
{
    return v3_dot(normal, v3_sub(support(second, v3_scale(normal, -1), 0), support(first, normal, 0)));
}

/* Runs GJK on the shrunken shapes, and returns false if even those intersect. Stops early beyond
 * `max_distance`. */
static bool gjk_normal(dn_posed_convex first, dn_posed_convex second, double max_distance, vec3 *normal)
{
    dn_simplex simplex = {0};
    dn_simplex_add(&simplex, v3_sub(dn_to_world(first.frame, first.convex->centre),
                                    dn_to_world(second.frame, second.convex->centre)));
    *normal = v3_length(simplex.closest) > 0 ? v3_normalize(v3_scale(simplex.closest, -1)) : v3(0, 0, 1);
    vec3 direction = *normal;
    for (int step = 0; step < MAX_GJK_STEPS; step++) {
        double distance = v3_length(simplex.closest);
        if (distance < 1e-9)
            return false;
        direction = v3_scale(simplex.closest, -1 / distance);
        vec3 difference =
            v3_sub(support(first, direction, INSET), support(second, v3_scale(direction, -1), INSET));
        double width = -v3_dot(direction, difference);
        if (width > max_distance || distance - width < 1e-7 * distance ||
            !dn_simplex_add(&simplex, difference))
            break;
    }
    *normal = direction;
    return true;
}

typedef struct separating_axis {
    dn_posed_convex first, second;
    vec3 approach, normal;
    double score, gap;
    bool is_face;
} separating_axis;

/* Scores a separating axis by the gap that is left after the substep, and keeps the best. */
static void test_axis(separating_axis *choice, vec3 normal, bool is_face)
{
    double gap = separation(choice->first, choice->second, normal);
    double score = gap + dn_min(v3_dot(choice->approach, normal), 0) + (is_face ? FACE_BIAS : 0);
    if (score > choice->score) {
        choice->score = score;
        choice->gap = gap;
        choice->normal = normal;
        choice->is_face = is_face;
    }
}

static void test_face_axes(separating_axis *choice, vec3 guess, bool all)
{
    for (int side = 0; side < 2; side++) {
        dn_posed_convex shape = side == 0 ? choice->first : choice->second,
                        other = side == 0 ? choice->second : choice->first;
        double sign = side == 0 ? 1 : -1;
        vec3 normals[MAX_NORMALS],
            toward = dn_to_local(shape.frame, dn_to_world(other.frame, other.convex->centre));
        int count =
            dn_convex_normals_at(shape.convex, m3_mul_transposed(&shape.frame->axes, v3_scale(guess, sign)),
                                 normals, MAX_NORMALS - 1);
        if (all && shape.convex->radius > 0 && (toward.x != 0 || toward.y != 0))
            normals[count++] = v3_normalize(v3(toward.x, toward.y, 0));
        for (int i = 0; i < count; i++)
            test_axis(choice, v3_scale(m3_mul(&shape.frame->axes, normals[i]), sign), true);
        for (int i = 0; all && i < shape.convex->face_count; i++)
            test_axis(choice, v3_scale(m3_mul(&shape.frame->axes, shape.convex->faces[i].plane.normal), sign),
                      true);
    }
}

static void find_feature(dn_posed_convex shape, vec3 direction, dn_feature *feature)
{
    dn_convex_feature(shape.convex, m3_mul_transposed(&shape.frame->axes, direction), feature);
    for (int i = 0; i < feature->count; i++)
        feature->corner[i] = dn_to_world(shape.frame, feature->corner[i]);
    if (feature->count > 2)
        feature->normal = m3_mul(&shape.frame->axes, feature->normal);
}

static double distance_to_face(const dn_feature *face, vec3 normal, vec3 point)
{
    return v3_dot(face->normal, v3_sub(face->corner[0], point)) / v3_dot(face->normal, normal);
}

/* Returns the outward side plane through an edge of the face, along the normal. It is not normalised. */
static dn_plane side_of(const dn_feature *face, int edge, vec3 normal)
{
    vec3 out = v3_cross(v3_sub(face->corner[(edge + 1) % face->count], face->corner[edge]), normal);
    return dn_plane_through(face->corner[edge], v3_dot(face->normal, normal) > 0 ? out : v3_scale(out, -1));
}

bool dn_feature_raycast(const dn_feature *feature, vec3 normal, vec3 point, double *distance)
{
    for (int edge = 0; edge < feature->count; edge++)
        if (dn_plane_distance(side_of(feature, edge, normal), point) > 0)
            return false;
    *distance = distance_to_face(feature, normal, point);
    return true;
}

/* Sutherland-Hodgman clipping, which also takes a point or a segment. Edges that almost coincide are not
 * cut. */
static int clip(const dn_feature *subject, const dn_feature *face, vec3 normal, vec3 *points)
{
    int count = subject->count;
    for (int i = 0; i < count; i++)
        points[i] = subject->corner[i];
    for (int edge = 0; edge < face->count && count > 0; edge++) {
        dn_plane side = side_of(face, edge, normal);
        side.offset += 1e-5 * v3_dot(side.normal, side.normal);
        vec3 kept[DN_MANIFOLD_POINTS + 2];
        int kept_count = 0;
        for (int i = 0; i < count && kept_count < DN_MANIFOLD_POINTS - 1; i++) {
            int next = (i + 1) % count;
            double here = dn_plane_distance(side, points[i]), there = dn_plane_distance(side, points[next]);
            if (here <= 0)
                kept[kept_count++] = points[i];
            if ((here > 0) != (there > 0) && (count > 2 || i == 0))
                kept[kept_count++] = v3_lerp(points[i], points[next], here / (here - there));
        }
        for (count = 0; count < kept_count; count++)
            points[count] = kept[count];
    }
    return count;
}

static void add_point(dn_manifold *m, vec3 on_first, vec3 on_second)
{
    DN_ASSERT(m->count < DN_MANIFOLD_POINTS);
    m->points[m->count] = on_second;
    m->gaps[m->count++] = v3_dot(m->normal, v3_sub(on_second, on_first));
}

static vec3 nearest_on(const dn_feature *line, vec3 point)
{
    return v3_add(point, dn_segment_closest(v3_sub(line->corner[0], point),
                                            v3_sub(line->corner[line->count - 1], point), 0, 0)
                             .point);
}

/* Segments that cross touch at one point. Parallel ones touch at both ends of their overlap. */
static void collide_segments(dn_manifold *m)
{
    const dn_feature *a = &m->features[0], *b = &m->features[1];
    vec3 along_a = v3_sub(a->corner[a->count - 1], a->corner[0]),
         along_b = v3_sub(b->corner[b->count - 1], b->corner[0]);
    double crossing = v3_dot(v3_cross(along_a, along_b), m->normal),
           lengths = v3_length(along_a) * v3_length(along_b);
    int ends = lengths > 0 && fabs(crossing) < 0.02 * lengths ? 2 : 1;
    for (int end = 0; end < ends; end++) {
        vec3 start = ends == 2 || a->count == 1 ? a->corner[end] : b->corner[0];
        if (ends == 1 && lengths > 0)
            start = v3_mul_add(
                a->corner[0], along_a,
                dn_clamp(v3_dot(v3_cross(v3_sub(b->corner[0], a->corner[0]), along_b), m->normal) / crossing,
                         0, 1));
        vec3 on_second = nearest_on(b, nearest_on(a, start));
        add_point(m, nearest_on(a, on_second), on_second);
    }
}

static void clip_features(dn_manifold *m)
{
    bool first_is_face = m->features[0].count > 2;
    if (!first_is_face && m->features[1].count <= 2) {
        collide_segments(m);
        return;
    }
    const dn_feature *face = &m->features[!first_is_face];
    m->count = clip(&m->features[first_is_face], face, m->normal, m->points);
    m->is_outline = true;
    for (int i = 0; i < m->count; i++) {
        double distance = distance_to_face(face, m->normal, m->points[i]);
        m->gaps[i] = first_is_face ? -distance : distance;
        if (!first_is_face)
            m->points[i] = v3_mul_add(m->points[i], m->normal, distance);
    }
}

/* Returns about the point on one feature's rim that is nearest to the other's rim. */
static vec3 nearest_rim_point(const dn_feature *feature, const dn_feature *other)
{
    vec3 best = feature->corner[0];
    double smallest = INFINITY;
    for (int side = 0; side < 2; side++) {
        const dn_feature *corners = side == 0 ? feature : other, *edges = side == 0 ? other : feature;
        for (int i = 0; i < corners->count * edges->count; i++) {
            vec3 point = corners->corner[i / edges->count];
            vec3 offset = dn_segment_closest(v3_sub(edges->corner[i % edges->count], point),
                                             v3_sub(edges->corner[(i + 1) % edges->count], point), 0, 0)
                              .point;
            if (v3_dot(offset, offset) < smallest) {
                smallest = v3_dot(offset, offset);
                best = side == 0 ? point : v3_add(point, offset);
            }
        }
    }
    return best;
}

/* Builds the manifold along the chosen axis. Returns false if its points miss the closest approach. */
static bool manifold_along_axis(const separating_axis *choice, dn_manifold *m)
{
    m->count = 0;
    m->is_outline = false;
    m->normal = choice->normal;
    find_feature(choice->first, m->normal, &m->features[0]);
    find_feature(choice->second, v3_scale(m->normal, -1), &m->features[1]);
    clip_features(m);
    double smallest = INFINITY;
    for (int i = 0; i < m->count; i++)
        smallest = dn_min(smallest, m->gaps[i]);
    return smallest < choice->gap + (choice->is_face ? INSET : INSET / 4);
}

static bool collide_plane(dn_posed_convex plane, dn_posed_convex shape, double margin, dn_manifold *m)
{
    m->normal = plane.frame->axes.axis[2];
    vec3 down = v3_scale(m->normal, -1);
    if (v3_dot(m->normal, v3_sub(support(shape, down, 0), plane.frame->position)) > margin)
        return false;
    m->features[0].count = 0;
    m->features[0].face = -1;
    m->features[0].normal = m->normal;

    m->features[0].corner[0] = plane.frame->position;
    find_feature(shape, down, &m->features[1]);
    for (int i = 0; i < m->features[1].count; i++)
        add_point(m, plane.frame->position, m->features[1].corner[i]);
    m->is_outline = true;
    return true;
}

/* Swaps a primitive's polytope for its exact shape, whose pose goes in `frame`. */
static dn_posed_convex exact_shape(dn_posed_convex shape, dn_transform *frame)
{
    const dn_placed_rod *rod = shape.convex->rod;
    if (!rod)
        return shape;
    frame->position = dn_to_world(shape.frame, rod->frame.position);
    for (int k = 0; k < 3; k++)
        frame->axes.axis[k] = m3_mul(&shape.frame->axes, rod->frame.axes.axis[k]);
    return (dn_posed_convex){&rod->shape, frame};
}

bool dn_find_manifold(dn_posed_convex first, dn_posed_convex second, vec3 approach, double margin,
                      dn_manifold *m)
{
    DN_ASSERT(second.convex->kind != DN_CONVEX_PLANE);
    dn_transform frames[2];
    first = exact_shape(first, &frames[0]);
    second = exact_shape(second, &frames[1]);
    m->count = 0;
    m->is_outline = false;
    if (first.convex->kind == DN_CONVEX_PLANE)
        return collide_plane(first, second, margin, m);
    vec3 guess;
    double max_distance = margin + 4 * INSET + first.convex->radius + second.convex->radius;
    bool is_shallow = gjk_normal(first, second, max_distance, &guess);
    separating_axis choice = {
        .first = first, .second = second, .approach = approach, .normal = guess, .score = -INFINITY};
    test_axis(&choice, guess, false);
    if (choice.gap > margin)
        return false;
    const separating_axis by_cores = choice;
    test_face_axes(&choice, guess, !is_shallow);
    if (choice.gap > margin)
        return false;
    if (manifold_along_axis(&choice, m) || (choice.is_face && choice.score > -FACE_BIAS))
        return m->count > 0;
    if (choice.is_face && is_shallow) {
        choice = by_cores;
        if (manifold_along_axis(&choice, m))
            return true;
    }
    /* Corners and edges may meet where the features, seen along the normal, just miss each other. */
    vec3 point = nearest_rim_point(&m->features[1], &m->features[0]);
    point = v3_mul_add(point, m->normal,
                       v3_dot(m->normal, v3_sub(support(second, v3_scale(m->normal, -1), 0), point)));
    m->is_outline = false;
    m->count -= m->count == DN_MANIFOLD_POINTS;
    add_point(m, v3_mul_add(point, m->normal, -choice.gap), point);
    return true;
}
