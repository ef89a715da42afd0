/* Exact convex decomposition: greedily covers the faces with maximal convex parts. */
#include "core/geometry/convex_parts.h"

#include "core/geometry/polygon.h"
#include "core/geometry/polytope.h"
#include "core/math/mat3.h"

#include <stdlib.h>

enum {
    MAX_PLANES = 256, /* per component */
    MAX_SIDES = 70,   /* per part */
    MAX_TRIANGLES = 20000,
    MAX_FRAGMENTS = 2 * MAX_TRIANGLES,
    SEEDS = 4
};

typedef struct face {
    dn_triangle triangle;
    double area;
    int plane;
} face;

typedef struct part {
    int side_count;
    dn_plane sides[MAX_SIDES];
} part;

/* The part of a face that remains after clipping. */
typedef struct fragment {
    int plane;
    double area;
    dn_polygon polygon;
} fragment;

typedef DN_LIST(fragment) fragments;

typedef struct component {
    DN_LIST(face) faces;
    dn_plane planes[MAX_PLANES];
    int plane_count;
    dn_aabb box;
    DN_LIST(part) parts;
} component;

static int larger_face_first(const void *a, const void *b)
{
    const face *first = a, *second = b;
    return first->area != second->area ? (first->area < second->area) - (first->area > second->area)
                                       : first->plane - second->plane;
}

static bool lies_in(const dn_triangle *t, dn_plane plane)
{
    for (int i = 0; i < 3; i++)
        if (fabs(dn_plane_distance(plane, t->corner[i])) > DN_FLATNESS / 2)
            return false;
    return true;
}

/* The largest triangle of each face gives its plane, since rounding tilts that one least. */
static bool find_planes(dn_context *context, component *s, const dn_triangle *triangles, int count,
                        bool two_sided)
{
    if (count > MAX_TRIANGLES)
        return false;
    s->box = dn_aabb_empty();
    for (int i = 0; i < count; i++) {
        double area = v3_length(dn_triangle_normal(&triangles[i])) / 2;
        for (int k = 0; k < 3; k++)
            s->box = dn_aabb_with(s->box, triangles[i].corner[k]);
        if (area > DN_FLATNESS * DN_FLATNESS)
            DN_PUSH(context, s->faces, (face){triangles[i], area, i});
    }
    if (s->faces.count == 0)
        return false;
    qsort(s->faces.items, (size_t)s->faces.count, sizeof(face), larger_face_first);
    for (face *f = s->faces.items; f < s->faces.items + s->faces.count; f++) {
        dn_plane own = dn_triangle_plane(&f->triangle);
        for (f->plane = 0; f->plane < s->plane_count; f->plane++)
            if (lies_in(&f->triangle, s->planes[f->plane]) &&
                (two_sided || v3_dot(own.normal, s->planes[f->plane].normal) > 0))
                break;
        if (f->plane == MAX_PLANES)
            return false;
        if (f->plane == s->plane_count)
            s->planes[s->plane_count++] = own;
    }
    return true;
}

static void list_faces(dn_context *context, const component *s, fragments *list)
{
    list->count = 0;
    for (int i = 0; i < s->faces.count; i++, list->count++) {
        DN_RESERVE(context, *list, i + 1);
        list->items[i].plane = s->faces.items[i].plane;
        list->items[i].area = s->faces.items[i].area;
        dn_polygon_from_triangle(&list->items[i].polygon, &s->faces.items[i].triangle);
    }
}

static bool clip_to_part(dn_polygon *polygon, const part *p, double offset)
{
    for (int i = 0; i < p->side_count; i++)
        if (!dn_polygon_clip(polygon, p->sides[i], offset))
            return false;
    return true;
}

/* At a concave edge two faces are equally near. The one that leaves the seed more room is chosen. */
static int nearest_intruder(const component *s, const fragments *intruders, vec3 seed)
{
    double min_score = INFINITY;
    int best = -1;
    for (const fragment *c = intruders->items; c < intruders->items + intruders->count; c++) {
        double depth = -dn_plane_distance(s->planes[c->plane], seed);
        if (depth <= DN_FLATNESS || 0.99 * depth >= min_score)
            continue;
        double score = dn_polygon_distance(&c->polygon, seed) - 0.01 * depth;
        if (score < min_score) {
            min_score = score;
            best = c->plane;
        }
    }
    return best;
}

static bool grow_part(dn_context *context, const component *s, vec3 seed, fragments *intruders, part *p)
{
    p->side_count = 0;
    list_faces(context, s, intruders);
    while (intruders->count > 0) {
        int plane = nearest_intruder(s, intruders, seed);
        if (plane < 0 || p->side_count == MAX_SIDES)
            return false;
        p->sides[p->side_count++] = s->planes[plane];
        for (int i = intruders->count - 1; i >= 0; i--)
            if (!dn_polygon_clip(&intruders->items[i].polygon, s->planes[plane], -DN_FLATNESS))
                intruders->items[i] = intruders->items[--intruders->count];
    }
    return true;
}

static double area_covered(const fragments *uncovered, const part *p)
{
    double area = 0;
    for (int i = 0; i < uncovered->count; i++) {
        dn_polygon inside = uncovered->items[i].polygon;
        if (clip_to_part(&inside, p, DN_FLATNESS))
            area += dn_polygon_area(&inside);
    }
    return area;
}

static void subtract(dn_context *context, fragments *uncovered, const part *p)
{
    for (int i = uncovered->count - 1; i >= 0; i--) {
        fragment rest = uncovered->items[i], outside = rest;
        if (!clip_to_part(&outside.polygon, p, DN_FLATNESS))
            continue;
        uncovered->items[i] = uncovered->items[--uncovered->count];
        for (int k = 0; k < p->side_count; k++) {
            outside = rest;
            dn_polygon_clip(&outside.polygon, dn_plane_flipped(p->sides[k]), -DN_FLATNESS);
            outside.area = dn_polygon_area(&outside.polygon);
            if (outside.area > 4 * DN_FLATNESS * DN_FLATNESS)
                DN_PUSH(context, *uncovered, outside);
            dn_polygon_clip(&rest.polygon, p->sides[k], DN_FLATNESS);
        }
    }
}

/* Grows a few parts under the largest uncovered fragment, and adds the one that covers the most area. */
static bool add_part(dn_context *context, component *s, fragments *uncovered, fragments *scratch)
{
    const fragment *largest = uncovered->items;
    for (int i = 1; i < uncovered->count; i++)
        if (uncovered->items[i].area > largest->area)
            largest = &uncovered->items[i];
    vec3 middle = dn_polygon_vertex_mean(&largest->polygon);
    part best = {0}, trial;
    double best_area = 0;
    for (int i = 0; i < SEEDS; i++) {
        vec3 on_face = v3_lerp(middle, largest->polygon.corner[i % largest->polygon.count], i == 0 ? 0 : 0.8);
        vec3 seed = v3_mul_add(on_face, s->planes[largest->plane].normal, -3 * DN_FLATNESS);
        double area = grow_part(context, s, seed, scratch, &trial) ? area_covered(uncovered, &trial) : 0;
        if (area > 1.0001 * best_area) {
            best_area = area;
            best = trial;
        }
    }
    if (best_area == 0)
        return false;
    DN_PUSH(context, s->parts, best);
    subtract(context, uncovered, &best);
    return true;
}

static void drop_redundant_parts(dn_context *context, component *s, fragments *own)
{
    for (int index = s->parts.count - 2; index >= 0; index--) {
        list_faces(context, s, own);
        for (int i = own->count - 1; i >= 0; i--)
            if (!clip_to_part(&own->items[i].polygon, &s->parts.items[index], DN_FLATNESS))
                own->items[i] = own->items[--own->count];
        for (int other = 0; other < s->parts.count; other++)
            if (other != index)
                subtract(context, own, &s->parts.items[other]);
        if (own->count == 0)
            s->parts.items[index] = s->parts.items[--s->parts.count];
    }
}

static vec3 snap_to_vertex(const component *s, vec3 point)
{
    double min_distance2 = 9 * DN_FLATNESS * DN_FLATNESS;
    vec3 best = point;
    for (int i = 0; i < 3 * s->faces.count; i++) {
        vec3 vertex = s->faces.items[i / 3].triangle.corner[i % 3];
        if (v3_distance2(vertex, point) < min_distance2) {
            min_distance2 = v3_distance2(vertex, point);
            best = vertex;
        }
    }
    return best;
}

/* Enumerates a part's vertices. The AABB closes a part that a hole in the component leaves unbounded. */
static dn_point_list corners_of(dn_context *context, const component *s, const part *p)
{
    dn_point_list corners = {0};
    for (int i = 0; i < p->side_count; i++) {
        dn_polygon side;
        dn_polygon_from_plane(&side, p->sides[i], 4);
        for (int k = 0; k < p->side_count; k++)
            if (k != i)
                dn_polygon_clip(&side, p->sides[k], 0);
        for (int axis = 0; axis < 3; axis++) {
            vec3 normal = m3_identity().axis[axis];
            dn_polygon_clip(&side, dn_plane_through(s->box.high, normal), DN_FLATNESS);
            dn_polygon_clip(&side, dn_plane_through(s->box.low, v3_scale(normal, -1)), DN_FLATNESS);
        }
        for (int k = 0; k < side.count; k++)
            DN_PUSH(context, corners, snap_to_vertex(s, side.corner[k]));
    }
    dn_drop_redundant_points(context, &corners, DN_FLATNESS / 10);
    return corners;
}

static void release_component(dn_context *context, component *s)
{
    dn_release(context, s->faces.items);
    dn_release(context, s->parts.items);
}

bool dn_find_convex_parts(dn_context *context, const dn_triangle *triangles, int count, int max_parts,
                          dn_point_lists *parts)
{
    component s = {0};
    fragments uncovered = {0}, scratch = {0};
    bool found = find_planes(context, &s, triangles, count, false);
    if (found)
        list_faces(context, &s, &uncovered);
    while (found && uncovered.count > 0) {
        dn_poll(context);
        found = s.parts.count < 2 * max_parts && uncovered.count < MAX_FRAGMENTS &&
                add_part(context, &s, &uncovered, &scratch);
    }
    if (found)
        drop_redundant_parts(context, &s, &scratch);
    found = found && s.parts.count <= max_parts;
    for (int i = 0; found && i < s.parts.count; i++)
        DN_PUSH(context, *parts, corners_of(context, &s, &s.parts.items[i]));
    dn_release(context, uncovered.items);
    dn_release(context, scratch.items);
    release_component(context, &s);
    return found;
}

bool dn_find_flat_parts(dn_context *context, const dn_triangle *triangles, int count, int max_parts,
                        dn_point_lists *parts)
{
    component s = {0};
    bool found = find_planes(context, &s, triangles, count, true) && s.plane_count <= max_parts;
    int first = parts->count;
    for (int i = 0; found && i < s.plane_count; i++)
        DN_PUSH(context, *parts, (dn_point_list){0});
    for (int i = 0; found && i < 3 * s.faces.count; i++)
        DN_PUSH(context, parts->items[first + s.faces.items[i / 3].plane],
                s.faces.items[i / 3].triangle.corner[i % 3]);
    release_component(context, &s);
    return found;
}

void dn_point_lists_release(dn_context *context, dn_point_lists *lists)
{
    for (int i = 0; i < lists->count; i++)
        dn_release(context, lists->items[i].items);
    dn_release(context, lists->items);
    *lists = (dn_point_lists){0};
}
