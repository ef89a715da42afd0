#include "colliders/parts/opening_measure.h"

enum {
    HALVINGS = 14,
    LOOKOUTS = 3
};

static vec3 spoke(const mat3 *axes, double turns)
{
    return m3_mul(axes, v3(cos(2 * DN_PI * turns), sin(2 * DN_PI * turns), 0));
}

dn_ring dn_ring_around(const dn_body *body, vec3 point, vec3 axis, double reach)
{
    dn_ring ring = {.centre = point, .least = INFINITY};
    mat3 axes = m3_with_z(axis);
    vec3 hits[DN_RING_RAYS];
    for (int i = 0; i < DN_RING_RAYS; i++) {
        vec3 way = spoke(&axes, (i + 0.3) / DN_RING_RAYS);
        double distance = dn_body_ray(body, point, way, reach);
        ring.misses += distance >= reach;
        hits[i] = v3_mul_add(point, way, distance);
    }
    for (int round = 0; round < 6 && ring.misses == 0; round++) {
        /* Gauss-Newton steps of a circle fit, for hits that are about evenly spread. */
        double radius = 0;
        vec3 shift = {0};
        for (int i = 0; i < DN_RING_RAYS; i++)
            radius += v3_distance(hits[i], ring.centre) / DN_RING_RAYS;
        for (int i = 0; i < DN_RING_RAYS; i++) {
            vec3 offset = v3_sub(hits[i], ring.centre);
            shift = v3_mul_add(shift, v3_unit(offset), v3_length(offset) - radius);
        }
        ring.centre = v3_mul_add(ring.centre, shift, 1.8 / DN_RING_RAYS);
    }
    for (int i = 0; i < DN_RING_RAYS; i++) {
        ring.least = dn_min(ring.least, v3_distance(hits[i], ring.centre));
        ring.most = dn_max(ring.most, v3_distance(hits[i], ring.centre));
    }
    return ring;
}

vec3 dn_centre_between_walls(const dn_body *body, vec3 point, vec3 axis, double step)
{
    mat3 axes = m3_with_z(axis);
    double room = dn_bvh_nearest(&body->bvh, point, INFINITY).distance;
    for (int round = 0; round < 16; round++) {
        vec3 from = point;
        for (int i = 0; i < 8; i++) {
            vec3 trial = v3_mul_add(from, spoke(&axes, i / 8.0 + round * 0.048), step);
            double distance = dn_bvh_nearest(&body->bvh, trial, INFINITY).distance;
            if (distance > room + 1e-7) {
                room = distance;
                point = trial;
            }
        }
        step *= 0.65;
    }
    return point;
}

/* Whether a ball can come from outside until its front is `depth` past the mouth. */
static bool ball_reaches(const dn_body *body, const dn_part *part, double radius, double depth)
{
    vec3 mouth = part->opening.mouth;
    return dn_body_passes(body, v3_mul_add(mouth, part->direction, dn_max(2 * radius, 0.01)),
                          v3_mul_add(mouth, part->direction, radius - depth), radius);
}

static double ball_depth(const dn_body *body, const dn_part *part, double radius, double low, double high)
{
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(ball_reaches(body, part, radius, middle) ? &low : &high) = middle;
    }
    return low;
}

bool dn_sound_opening(const dn_body *body, dn_part *part, double radius, double slack)
{
    double low = 0.35 * radius, high = radius; /* a smaller ball might leave by a drain */
    if (ball_reaches(body, part, low, DN_CLEAR_OF_BODY))
        return false;
    double floor = ball_depth(body, part, low, 0, DN_CLEAR_OF_BODY);
    double wanted = floor - dn_min(slack, 0.3 * floor);
    if (wanted <= 0)
        return false;
    for (int i = 0; i < HALVINGS; i++) {
        double middle = (low + high) / 2;
        *(ball_reaches(body, part, middle, wanted) ? &low : &high) = middle;
    }
    low *= DN_BALL_SHARE;
    part->opening.width = 2 * low;
    part->opening.depth = DN_BALL_SHARE * ball_depth(body, part, low, wanted, floor + 2e-4);
    part->opening.length = dn_max(part->opening.length, part->opening.width);
    return true;
}

static bool is_in_sight(const dn_body *body, vec3 eye, vec3 point)
{
    double distance = v3_distance(eye, point) - 1e-5;
    return dn_body_ray(body, eye, v3_unit(v3_sub(point, eye)), distance) >= distance;
}

/* A lining triangle lies behind the mouth, and can be seen from the opening's axis. */
void dn_line_opening(dn_context *context, const dn_body *body, dn_part *part, double reach)
{
    const dn_opening *opening = &part->opening;
    double deepest = opening->through ? opening->depth : opening->depth + 0.5 * opening->width;
    double brim = 0.002 * opening->depth;
    for (int i = 0; i < body->mesh->triangle_count; i++) {
        if (i % 4096 == 0)
            dn_poll(context);
        dn_triangle t = dn_body_triangle(body, i);
        vec3 middle = dn_triangle_middle(&t), offset = v3_sub(middle, opening->mouth);
        double depth = -v3_dot(offset, part->direction);
        if (depth < brim || depth > deepest - brim || v3_dot(offset, offset) - depth * depth > reach * reach)
            continue;
        double eyes[LOOKOUTS] = {dn_min(depth, 0.7 * opening->depth), 0.05 * opening->depth,
                                 0.95 * opening->depth};
        for (int k = 0; k < (opening->through ? 1 : LOOKOUTS); k++)
            if (is_in_sight(body,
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

bool dn_opening_is_known(const dn_findings *found, const dn_part *part)
{
    for (int i = 0; i < found->count; i++) {
        const dn_part *known = &found->items[i].part;
        if (known->kind == part->kind && known->opening.through == part->opening.through &&
            known->opening.width > 0.98 * part->opening.width &&
            v3_distance(opening_middle(known), opening_middle(part)) < 0.4 * part->opening.width)
            return true;
    }
    return false;
}
