/* Part segmentation: runs the detectors, suppresses overlapping candidates, and returns the rest in the
 * mesh's coordinates. */
#include "colliders/parts/parts.h"

#include "colliders/parts/faces.h"
#include "colliders/parts/openings.h"
#include "colliders/parts/protrusions.h"

#include <stdio.h>

enum {
    NAME_SIZE = 24
};

#define FINGER_LOOP 0.16 /* of the object's length: a loop this long is for holding, not for hanging */

const char *dn_part_kind_name(dn_part_kind kind)
{
    static const char *const names[DN_PART_KINDS] = {"handle", "loop",    "container", "hole",
                                                     "slot",   "cluster", "face"};
    return names[kind];
}

static bool is_kind(const dn_part *part, dn_part_kind kind)
{
    return part->kind == kind && part->triangles.count > 0;
}

static bool is_loop_handle(const dn_part *part)
{
    return is_kind(part, DN_PART_HANDLE) && part->opening.through;
}

static void discard(dn_part *part)
{
    part->triangles.count = 0;
}

/* The gaps between wires or teeth are no openings, and a wire is no handle. */
static void suppress_within_clusters(dn_part_candidates *candidates)
{
    for (int i = 0; i < candidates->count; i++) {
        const dn_part_candidate *cluster = &candidates->items[i];
        for (int k = 0; k < candidates->count && is_kind(&cluster->part, DN_PART_CLUSTER); k++) {
            dn_part *other = &candidates->items[k].part;
            bool is_suppressed =
                other->kind == DN_PART_CLUSTER
                    ? candidates->items[k].score <= cluster->score
                    : other->kind != DN_PART_CONTAINER &&
                          (other->kind != DN_PART_HANDLE || candidates->items[k].score < DN_STICK_SCORE);
            if (k != i && is_suppressed &&
                dn_overlap_fraction(&other->triangles, &cluster->part.triangles) > 0.5)
                discard(other);
        }
    }
}

static void unite(dn_context *context, dn_indices *target, const dn_indices *source)
{
    dn_indices both = {0};
    for (int i = 0, k = 0; i < target->count || k < source->count;) {
        bool from_target = k == source->count || (i < target->count && target->items[i] <= source->items[k]);
        int next = from_target ? target->items[i++] : source->items[k++];
        if (both.count == 0 || both.items[both.count - 1] != next)
            DN_PUSH(context, both, next);
    }
    dn_release(context, target->items);
    *target = both;
}

static void subtract(dn_indices *target, const dn_indices *others)
{
    int kept = 0;
    for (int i = 0, k = 0; i < target->count; i++) {
        while (k < others->count && others->items[k] < target->items[i])
            k++;
        if (k == others->count || others->items[k] != target->items[i])
            target->items[kept++] = target->items[i];
    }
    target->count = kept;
}

/* A grip and the wires that leave it share no triangle. */
static void subtract_handles_from_clusters(dn_part_candidates *candidates)
{
    for (int i = 0; i < candidates->count; i++)
        for (int k = 0; k < candidates->count && is_kind(&candidates->items[i].part, DN_PART_CLUSTER); k++)
            if (is_kind(&candidates->items[k].part, DN_PART_HANDLE))
                subtract(&candidates->items[i].part.triangles, &candidates->items[k].part.triangles);
}

static double area_of(const dn_aligned_mesh *aligned, const dn_indices *triangles)
{
    double area = 0;
    for (int i = 0; i < triangles->count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, triangles->items[i]);
        area += v3_length(dn_triangle_normal(&t)) / 2;
    }
    return area;
}

static void resolve_loop_handles(dn_context *context, const dn_aligned_mesh *aligned,
                                 dn_part_candidates *candidates)
{
    bool has_container = false;
    for (int i = 0; i < candidates->count; i++)
        has_container = has_container || is_kind(&candidates->items[i].part, DN_PART_CONTAINER);
    for (int i = 0; i < candidates->count; i++) {
        dn_part *loop = &candidates->items[i].part;
        if (is_loop_handle(loop) && area_of(aligned, &loop->triangles) > 0.6 * aligned->area)
            discard(loop); /* a bare ring is the handle of nothing */
        for (int k = 0; k < candidates->count && is_loop_handle(loop); k++) {
            dn_part *other = &candidates->items[k].part;
            if (k == i || !is_kind(other, DN_PART_HANDLE))
                continue;
            if (is_loop_handle(other)) {
                /* Rings side by side, as on scissors, take one hand. */
                double apart = v3_distance(loop->opening.mouth, other->opening.mouth);
                if (!has_container && apart < 0.9 * (loop->opening.length + other->opening.length)) {
                    unite(context, &loop->triangles, &other->triangles);
                    candidates->items[i].score += candidates->items[k].score;
                    discard(other);
                }
            } else if (candidates->items[k].score >= DN_STICK_SCORE && loop->opening.length < FINGER_LOOP) {
                discard(loop); /* an eye for hanging, or a spanner's ring */
            } else if (candidates->items[k].score >= DN_STICK_SCORE
                           ? !has_container
                           : dn_overlap_fraction(&other->triangles, &loop->triangles) > 0.3) {
                discard(other); /* a blade, or a bar that was taken for a knob */
            }
        }
    }
}

/* Non-maximum suppression: two height maps or axes may find the same part. */
static void suppress_duplicates(dn_part_candidates *candidates)
{
    for (int i = 0; i < candidates->count; i++)
        for (int k = 0; k < candidates->count; k++) {
            dn_part_candidate *kept = &candidates->items[i], *other = &candidates->items[k];
            bool rivals =
                kept->part.kind == other->part.kind
                    ? other->score <= kept->score && kept->part.opening.through >= other->part.opening.through
                    : kept->part.kind == DN_PART_LOOP && other->part.kind == DN_PART_SLOT;
            if (i != k && rivals && dn_overlap_fraction(&other->part.triangles, &kept->part.triangles) > 0.6)
                discard(&other->part);
        }
}

static double bounding_rectangle_area(const vec3 *points, int count, vec3 x, vec3 z)
{
    mat3 axes = {{x, v3_cross(z, x), z}};
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, m3_mul_transposed(&axes, points[i]));
    return dn_aabb_sides(box).x * dn_aabb_sides(box).y;
}

/* A rectangle's corners spread most along its diagonal, so the largest triangle's sides are tried too. */
static vec3 align_to_edges(const vec3 *points, int count, vec3 x, vec3 z)
{
    const vec3 *largest = points;
    for (const vec3 *t = points; t < points + count; t += 3)
        if (v3_length(dn_triangle_cross(t[0], t[1], t[2])) >
            v3_length(dn_triangle_cross(largest[0], largest[1], largest[2])))
            largest = t;
    for (int k = 0; k < 3; k++) {
        vec3 side = v3_normalize(v3_sub(largest[(k + 1) % 3], largest[k]));
        if (v3_length(side) > 0.5 && bounding_rectangle_area(points, count, side, z) <
                                         0.98 * bounding_rectangle_area(points, count, x, z))
            x = side;
    }
    return x;
}

/* The oriented bounding box follows the part's direction, and its principal axis across that. */
static void fit_oriented_box(dn_context *context, const dn_mesh *mesh, dn_part *part)
{
    int count = 3 * part->triangles.count;
    vec3 *points = DN_NEW(context, vec3, count), z = part->direction, x = part->opening.along;
    for (int i = 0; i < count; i++) {
        vec3 corner = dn_mesh_corner(mesh, part->triangles.items[i / 3], i % 3);
        points[i] = v3_mul_add(corner, z, -v3_dot(corner, z));
    }
    x = part->opening.width > 0 ? x : dn_principal_axes(points, count).axis[0];
    x = fabs(v3_dot(x, z)) < 0.5 ? v3_normalize(v3_mul_add(x, z, -v3_dot(x, z))) : v3_perpendicular(z);
    x = part->kind == DN_PART_FACE ? align_to_edges(points, count, x, z) : x;
    mat3 axes = {{x, v3_cross(z, x), z}};
    for (int i = 0; i < count; i++)
        points[i] = m3_mul_transposed(&axes, dn_mesh_corner(mesh, part->triangles.items[i / 3], i % 3));
    dn_aabb box = dn_aabb_of(points, count);
    dn_release(context, points);
    vec3 sides = dn_aabb_sides(box);
    int first = v3_largest_axis(sides), second = (first + 1) % 3, third = (first + 2) % 3;
    if (sides.at[third] > sides.at[second]) {
        second = third;
        third = (first + 1) % 3;
    }
    part->centre = m3_mul(&axes, dn_aabb_centre(box));
    part->size = v3(sides.at[first], sides.at[second], sides.at[third]);
    part->axes = (mat3){{axes.axis[first], axes.axis[second], v3_cross(axes.axis[first], axes.axis[second])}};
}

static dn_part in_metres(dn_context *context, const dn_aligned_mesh *aligned, dn_part part)
{
    dn_opening *opening = &part.opening;
    part.direction = m3_mul(&aligned->axes, part.direction);
    opening->mouth = m3_mul(&aligned->axes, dn_frame_to_world(aligned->frame, opening->mouth));
    opening->along = m3_mul(&aligned->axes, opening->along);
    opening->width *= aligned->frame.unit;
    opening->length *= aligned->frame.unit;
    opening->depth *= aligned->frame.unit;
    if (part.kind == DN_PART_HANDLE || opening->width == 0)
        *opening = (dn_opening){0};
    fit_oriented_box(context, aligned->mesh, &part);
    return part;
}

static void list_kind(dn_context *context, const dn_aligned_mesh *aligned, dn_part_candidates *candidates,
                      dn_part_kind kind, dn_parts *parts)
{
    for (int number = 1;; number++) {
        dn_part_candidate *best = NULL;
        for (int i = 0; i < candidates->count; i++)
            if (is_kind(&candidates->items[i].part, kind) &&
                (!best || candidates->items[i].score > best->score))
                best = &candidates->items[i];
        if (!best)
            return;
        dn_part part = in_metres(context, aligned, best->part);
        char *name = DN_NEW(context, char, NAME_SIZE);
        if (number == 1)
            snprintf(name, NAME_SIZE, "%s", dn_part_kind_name(kind));
        else
            snprintf(name, NAME_SIZE, "%s_%d", dn_part_kind_name(kind), number);
        part.name = name;
        DN_PUSH(context, *parts, part);
        best->part.triangles = (dn_indices){0};
    }
}

dn_parts dn_find_parts(dn_context *context, const dn_mesh *mesh)
{
    dn_parts parts = {0};
    dn_aligned_mesh aligned;
    if (!dn_aligned_mesh_build(context, &aligned, mesh))
        return parts;
    dn_part_candidates candidates = {0};
    dn_find_protrusions(context, &aligned, &candidates);
    dn_find_openings(context, &aligned, &candidates);
    suppress_within_clusters(&candidates);
    suppress_duplicates(&candidates);
    resolve_loop_handles(context, &aligned, &candidates);
    subtract_handles_from_clusters(&candidates);
    dn_find_resting_faces(context, &aligned, &candidates);
    for (int kind = 0; kind < DN_PART_KINDS; kind++)
        list_kind(context, &aligned, &candidates, (dn_part_kind)kind, &parts);
    for (int i = 0; i < candidates.count; i++)
        dn_release(context, candidates.items[i].part.triangles.items);
    dn_release(context, candidates.items);
    dn_aligned_mesh_release(context, &aligned);
    return parts;
}
