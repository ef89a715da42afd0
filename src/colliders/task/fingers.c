/* Grasp accessibility: finger capsules placed by farthest-point sampling, and the surface that they reach. */
#include "colliders/task/fingers.h"

#include "core/math/mat3.h"

enum {
    MAX_FINGERS = 32,
    AZIMUTHS = 12,
    TILTS = 4 /* steps of 30 degrees from the normal */
};

#define LENGTH 2.0 /* leaves the mesh's box from anywhere */
#define CLEAR_RADII 1.5
#define WIDEST_GAP 3.0 /* finger diameters */

/* Scores an approach: 1 if the space round the finger widens like a cone, and 0 if it is blocked. */
static double approach_score(const dn_space *space, vec3 tip, vec3 direction, double radius, double to_beat)
{
    double lowest = 1;
    for (double along = radius / 2; along < LENGTH && lowest > to_beat;) {
        double clearance =
            dn_space_nearest(space, v3_mul_add(tip, direction, along)).distance - 0.95 * radius;
        lowest = dn_min(lowest, clearance / dn_min(along / 2, 2 * radius));
        along += dn_max(clearance, dn_max(radius, 0.004) / 2);
    }
    return lowest;
}

static bool find_approach(const dn_space *space, vec3 tip, vec3 normal, double radius, vec3 *approach)
{
    mat3 axes = m3_with_z(normal);
    double best = 0;
    for (int i = AZIMUTHS - 1; i < (TILTS + 1) * AZIMUTHS && best < 1; i++) {
        int ring = i / AZIMUTHS;
        double tilt = ring * DN_PI / 6, azimuth = 2 * DN_PI * i / AZIMUTHS;
        vec3 direction = m3_mul(&axes, v3(sin(tilt) * cos(azimuth), sin(tilt) * sin(azimuth), cos(tilt)));
        double score = approach_score(space, tip, direction, radius, best);
        if (score > best) {
            best = score;
            *approach = direction;
        }
    }
    return best > 0;
}

dn_rounded_hulls dn_find_fingers(dn_context *context, const dn_space *space, const dn_samples *samples,
                                 double radius)
{
    dn_rounded_hulls fingers = {0};
    double *apart2 = DN_NEW(context, double, samples->count); /* squared distance to the samples tried */
    for (int i = 0; i < samples->count; i++)
        apart2[i] = INFINITY;
    for (int tried = 0, next = 0; tried < samples->count && fingers.count < MAX_FINGERS; tried++) {
        dn_poll(context);
        const dn_sample *sample = &samples->items[next];
        vec3 ends[2] = {v3_mul_add(sample->at, sample->normal, radius)}, approach = sample->normal;
        for (int i = 0; i < samples->count; i++) {
            apart2[i] = dn_min(
                apart2[i],
                v3_distance2(ends[0], v3_mul_add(samples->items[i].at, samples->items[i].normal, radius)));
            next = i == 0 || apart2[i] > apart2[next] ? i : next;
        }
        if (!find_approach(space, ends[0], sample->normal, radius, &approach))
            continue;
        ends[1] = v3_mul_add(ends[0], approach, LENGTH);
        dn_rounded_hull finger = dn_rounded_hull_of(context, ends, 2, 0);
        finger.radius = dn_rounded_hull_distance(&finger, &space->bvh, radius);
        if (finger.radius > 0.9 * radius)
            DN_PUSH(context, fingers, finger);
    }
    dn_release(context, apart2);
    return fingers;
}

void dn_find_facing_walls(dn_context *context, const dn_space *space, const dn_samples *samples,
                          double radius, dn_indices *triangles)
{
    for (int i = 0; i < samples->count; i++) {
        const dn_sample *sample = &samples->items[i];
        /* Shrinking-ball method: a ball tangent at the sample shrinks until it is empty. */
        double size = WIDEST_GAP * radius;
        vec3 stop = sample->at;
        for (int step = 0; step < 20; step++) {
            dn_nearest nearest =
                dn_bvh_nearest(&space->bvh, v3_mul_add(sample->at, sample->normal, size), 0.97 * size);
            if (nearest.triangle < 0)
                break;
            stop = nearest.point;
            size = v3_distance2(stop, sample->at) / (2 * v3_dot(v3_sub(stop, sample->at), sample->normal));
        }
        if (v3_distance(stop, sample->at) < 1.85 * size)
            continue;
        dn_rounded_hull spot = dn_rounded_hull_of(context, &stop, 1, radius / 2);
        dn_indices near = {0};
        dn_rounded_hull_query(context, &spot, &space->bvh, 0, &near);
        for (int k = 0; k < near.count; k++) {
            dn_triangle t = dn_bvh_triangle(&space->bvh, near.items[k]);
            double nearest_side =
                v3_length(dn_triangle_closest_to(&t, v3_mul_add(sample->at, sample->normal, size)).point);
            if (nearest_side < 1.05 * size)
                DN_PUSH(context, *triangles, near.items[k]);
        }
        dn_release(context, near.items);
        dn_release(context, spot.points);
    }
}

bool dn_is_finger_clear(const dn_bvh *others, vec3 tip, double radius)
{
    return dn_bvh_nearest(others, tip, CLEAR_RADII * radius).triangle < 0;
}

static bool is_touchable(const dn_space *space, const dn_bvh *others, const dn_triangle *t, vec3 normal,
                         double radius)
{
    vec3 middle = dn_triangle_centroid(t);
    for (int side = -1; side <= 1; side += 2) {
        vec3 tip = v3_mul_add(middle, normal, side * radius);
        if (!dn_is_finger_clear(others, tip, radius))
            continue;
        dn_nearest nearest = dn_space_nearest(space, tip);
        if (dn_space_is_open(space, tip, &nearest))
            return true;
    }
    if (dn_triangle_radius(t, middle) < dn_max(radius / 4, DN_VOXEL_SIZE))
        return false;
    dn_triangle halves[2];
    dn_triangle_bisect(t, halves);
    return is_touchable(space, others, &halves[0], normal, radius) ||
           is_touchable(space, others, &halves[1], normal, radius);
}

dn_indices dn_find_touchable(dn_context *context, const dn_space *space, const dn_bvh *others,
                             const dn_indices *triangles, double radius)
{
    dn_indices touchable = {0};
    for (int i = 0; i < triangles->count; i++) {
        if (i % 256 == 0)
            dn_poll(context);
        dn_triangle t = dn_bvh_triangle(&space->bvh, triangles->items[i]);
        if (is_touchable(space, others, &t, v3_normalize(dn_triangle_normal(&t)), radius))
            DN_PUSH(context, touchable, triangles->items[i]);
    }
    return touchable;
}
