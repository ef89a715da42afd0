/* Clips triangles to a zone, and samples them by area (stratified sampling). */
#include "colliders/task/samples.h"

#include "core/geometry/polytope.h"
#include "core/math/mat3.h"
#include "core/math/random.h"

enum {
    PROBES = 512
};

bool dn_facet_polygon(const dn_zone_def *zone, const dn_space *space, int triangle, dn_polygon *polygon)
{
    dn_triangle t = dn_bvh_triangle(&space->bvh, triangle);
    dn_polygon_from_triangle(polygon, &t);
    if (!zone || zone->kind == DN_ZONE_TRIANGLES)
        return true;
    vec3 centre = dn_frame_to_local(space->frame, v3_load(zone->centre));
    bool is_box = zone->kind == DN_ZONE_BOX;
    mat3 axes = is_box ? m3_from_quaternion(zone->rotation) : m3_identity();
    for (int i = 0; i < 27; i++) {
        int x = i % 3 - 1, y = i / 3 % 3 - 1, z = i / 9 - 1, slant = x * x + y * y + z * z;
        if (slant == 0 || (is_box && slant > 1))
            continue;
        double far = is_box ? zone->sides[x ? 0 : y ? 1 : 2] / 2 : zone->radius;
        if (!dn_polygon_clip(polygon, dn_plane_through(centre, m3_mul(&axes, v3_normalize(v3(x, y, z)))),
                             far / space->frame.unit))
            return false;
    }
    return true;
}

dn_facets dn_zone_facets(dn_context *context, const dn_zone_def *zone, const dn_space *space, int count)
{
    bool is_listed = zone && zone->kind == DN_ZONE_TRIANGLES;
    dn_facets facets = {0};
    for (int i = 0; i < (is_listed ? (int)zone->triangle_count : count); i++) {
        int triangle = is_listed ? (int)zone->triangles[i] : i;
        dn_polygon polygon;
        if (triangle < count && dn_facet_polygon(zone, space, triangle, &polygon))
            DN_PUSH(context, facets, (dn_facet){triangle, dn_polygon_area(&polygon)});
    }
    return facets;
}

static vec3 point_in(const dn_polygon *polygon, uint64_t *random)
{
    int side = dn_random_below(random, polygon->count);
    vec3 on_rim = v3_lerp(polygon->corner[side], polygon->corner[(side + 1) % polygon->count],
                          dn_random_uniform(random));
    return v3_lerp(dn_polygon_vertex_mean(polygon), on_rim, sqrt(dn_random_uniform(random)));
}

dn_samples dn_sample_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                          int triangle_count, int count, double height)
{
    dn_facets facets = dn_zone_facets(context, zone, space, triangle_count);
    dn_samples samples = {0};
    double total = 0, cumulative = 0;
    for (int i = 0; i < facets.count; i++)
        total += facets.items[i].area;
    uint64_t random = 0;
    for (int i = 0, index = 0; facets.items && total > 0 && i < count; i++) {
        double wanted = total * (i + dn_random_uniform(&random)) / count;
        while (index < facets.count - 1 && cumulative + facets.items[index].area < wanted)
            cumulative += facets.items[index++].area;
        dn_polygon polygon;
        dn_facet_polygon(zone, space, facets.items[index].triangle, &polygon);
        dn_triangle t = dn_bvh_triangle(&space->bvh, facets.items[index].triangle);
        dn_sample sample = {point_in(&polygon, &random), dn_triangle_plane(&t).normal};
        for (int side = 0; side < 2; side++, sample.normal = v3_scale(sample.normal, -1)) {
            vec3 above = v3_mul_add(sample.at, sample.normal, height);
            dn_nearest nearest = dn_space_nearest(space, above);
            if (nearest.distance > 0.97 * height && dn_space_is_open(space, above, &nearest))
                DN_PUSH(context, samples, sample);
        }
    }
    dn_release(context, facets.items);
    return samples;
}

dn_point_list dn_probe_zone(dn_context *context, const dn_zone_def *zone, const dn_space *space,
                            int triangle_count)
{
    double height = 1.1 * zone->tolerance / space->frame.unit;
    dn_samples samples = dn_sample_zone(context, zone, space, triangle_count, PROBES, height);
    dn_point_list points = {0};
    for (int i = 0; i < samples.count; i++)
        DN_PUSH(context, points, v3_mul_add(samples.items[i].at, samples.items[i].normal, height));
    dn_release(context, samples.items);
    mat3 axes = m3_from_quaternion(zone->rotation);
    uint64_t random = 0;
    for (int i = 0; i < PROBES && zone->kind != DN_ZONE_TRIANGLES; i++) {
        vec3 local = dn_random_vector(&random);
        for (int axis = 0; axis < 3; axis++)
            local.at[axis] *= zone->kind == DN_ZONE_BOX ? zone->sides[axis] / 2 : zone->radius;
        DN_PUSH(context, points,
                dn_frame_to_local(space->frame, v3_add(v3_load(zone->centre), m3_mul(&axes, local))));
    }
    return points;
}
