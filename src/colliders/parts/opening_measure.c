/* Measures openings by ray casts, circle fits and bisection on swept spheres. */
#include "colliders/parts/opening_measure.h"

enum {
    BISECTIONS = 14,
    VIEWPOINTS = 3
};

static vec3 radial_direction(const mat3 *axes, double revolutions)
{
    return m3_mul(axes, v3(cos(2 * DN_PI * revolutions), sin(2 * DN_PI * revolutions), 0));
}

dn_circle_fit dn_fit_circle_to_walls(const dn_aligned_mesh *aligned, vec3 point, vec3 axis, double reach)
{
    dn_circle_fit circle = {.centre = point, .min_radius = INFINITY};
    mat3 axes = m3_with_z(axis);
    vec3 hits[DN_CIRCLE_RAYS];
    for (int i = 0; i < DN_CIRCLE_RAYS; i++) {
        vec3 direction = radial_direction(&axes, (i + 0.3) / DN_CIRCLE_RAYS);
        double distance = dn_aligned_raycast(aligned, point, direction, reach);
        circle.misses += distance >= reach;
        hits[i] = v3_mul_add(point, direction, distance);
    }
    for (int round = 0; round < 6 && circle.misses == 0; round++) {
        /* This is a Gauss-Newton step of a circle fit, for hits that are about evenly spread. */
        double radius = 0;
        vec3 shift = {0};
        for (int i = 0; i < DN_CIRCLE_RAYS; i++)
            radius += v3_distance(hits[i], circle.centre) / DN_CIRCLE_RAYS;
        for (int i = 0; i < DN_CIRCLE_RAYS; i++) {
            vec3 offset = v3_sub(hits[i], circle.centre);
            shift = v3_mul_add(shift, v3_normalize(offset), v3_length(offset) - radius);
        }
        circle.centre = v3_mul_add(circle.centre, shift, 1.8 / DN_CIRCLE_RAYS);
    }
    for (int i = 0; i < DN_CIRCLE_RAYS; i++) {
        circle.min_radius = dn_min(circle.min_radius, v3_distance(hits[i], circle.centre));
        circle.max_radius = dn_max(circle.max_radius, v3_distance(hits[i], circle.centre));
    }
    return circle;
}

vec3 dn_centre_between_walls(const dn_aligned_mesh *aligned, vec3 point, vec3 axis, double step)
{
    mat3 axes = m3_with_z(axis);
    double clearance = dn_bvh_nearest(&aligned->bvh, point, INFINITY).distance;
    for (int round = 0; round < 16; round++) {
        vec3 from = point;
        for (int i = 0; i < 8; i++) {
            vec3 trial = v3_mul_add(from, radial_direction(&axes, i / 8.0 + round * 0.048), step);
            double distance = dn_bvh_nearest(&aligned->bvh, trial, INFINITY).distance;
            if (distance > clearance + 1e-7) {
                clearance = distance;
                point = trial;
            }
        }
        step *= 0.65;
    }
    return point;
}

/* Tests whether a ball can come from outside until its front is `depth` past the mouth. */
static bool ball_reaches(const dn_aligned_mesh *aligned, const dn_part *part, double radius, double depth)
{
    vec3 mouth = part->opening.mouth;
    return dn_aligned_sweep_is_clear(aligned, v3_mul_add(mouth, part->direction, dn_max(2 * radius, 0.01)),
                                     v3_mul_add(mouth, part->direction, radius - depth), radius);
}

static double ball_depth(const dn_aligned_mesh *aligned, const dn_part *part, double radius, double low,
                         double high)
{
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(ball_reaches(aligned, part, radius, middle) ? &low : &high) = middle;
    }
    return low;
}

bool dn_measure_blind_opening(const dn_aligned_mesh *aligned, dn_part *part, double radius, double slack)
{
    double low = 0.35 * radius, high = radius; /* a smaller ball might leave by a drain */
    if (ball_reaches(aligned, part, low, DN_BEYOND_MESH))
        return false;
    double floor = ball_depth(aligned, part, low, 0, DN_BEYOND_MESH);
    double wanted = floor - dn_min(slack, 0.3 * floor);
    if (wanted <= 0)
        return false;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(ball_reaches(aligned, part, middle, wanted) ? &low : &high) = middle;
    }
    low *= DN_BALL_FRACTION;
    part->opening.width = 2 * low;
    part->opening.depth = DN_BALL_FRACTION * ball_depth(aligned, part, low, wanted, floor + 2e-4);
    part->opening.length = dn_max(part->opening.length, part->opening.width);
    return true;
}

static bool is_visible(const dn_aligned_mesh *aligned, vec3 eye, vec3 point)
{
    double distance = v3_distance(eye, point) - 1e-5;
    return dn_aligned_raycast(aligned, eye, v3_normalize(v3_sub(point, eye)), distance) >= distance;
}

/* A wall triangle lies behind the mouth, and is visible from the opening's axis. */
void dn_collect_opening_walls(dn_context *context, const dn_aligned_mesh *aligned, dn_part *part,
                              double reach)
{
    const dn_opening *opening = &part->opening;
    double deepest = opening->through ? opening->depth : opening->depth + 0.5 * opening->width;
    double brim = 0.002 * opening->depth;
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        if (i % 4096 == 0)
            dn_poll(context);
        dn_triangle t = dn_aligned_triangle(aligned, i);
        vec3 middle = dn_triangle_centroid(&t), offset = v3_sub(middle, opening->mouth);
        double depth = -v3_dot(offset, part->direction);
        if (depth < brim || depth > deepest - brim || v3_dot(offset, offset) - depth * depth > reach * reach)
            continue;
        double eyes[VIEWPOINTS] = {dn_min(depth, 0.7 * opening->depth), 0.05 * opening->depth,
                                   0.95 * opening->depth};
        for (int k = 0; k < (opening->through ? 1 : VIEWPOINTS); k++)
            if (is_visible(aligned,
                           v3_mul_add(opening->mouth, part->direction, opening->through ? -depth : -eyes[k]),
                           middle)) {
                DN_PUSH(context, part->triangles, i);
                break;
            }
    }
}

static vec3 opening_middle(const dn_part *part)
{
    return v3_mul_add(part->opening.mouth, part->direction, -part->opening.depth / 2);
}

bool dn_opening_is_known(const dn_part_candidates *candidates, const dn_part *part)
{
    for (int i = 0; i < candidates->count; i++) {
        const dn_part *known = &candidates->items[i].part;
        if (known->kind == part->kind && known->opening.through == part->opening.through &&
            known->opening.width > 0.98 * part->opening.width &&
            v3_distance(opening_middle(known), opening_middle(part)) < 0.4 * part->opening.width)
            return true;
    }
    return false;
}
