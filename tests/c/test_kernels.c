/* Each plain kernel is compared with a loop in double precision, and the SIMD one with the plain one. */
#include "support_check.h"
#include "support_context.h"
#include "support_points.h"
#include "support_soup.h"

#define ROUNDING 2e-6

enum {
    MAX_ITEMS = 70, /* every count up to this is tried, so every number of spare lanes is */
    MAX_GROUPS = (MAX_ITEMS + DN_LANES - 1) / DN_LANES
};

static dn_quad random_sphere(uint64_t *seed)
{
    vec3 centre = dn_random_vector(seed);
    return dn_quad_of(centre, 0.5 * dn_random_uniform(seed));
}

static dn_quad random_plane(uint64_t *seed)
{
    vec3 normal = v3_normalize(dn_random_vector(seed));
    return dn_quad_of(normal, dn_random_uniform(seed));
}

static dn_quads random_quads(dn_context *context, uint64_t *seed, int count, dn_quad (*make)(uint64_t *))
{
    dn_quads quads = {0};
    for (int i = 0; i < count; i++)
        dn_quads_append(context, &quads, make(seed), make == random_plane ? DN_NO_PLANE : DN_NO_SPHERE);
    return quads;
}

static double height_above(dn_quad plane, vec3 point)
{
    return dn_plane_distance(dn_quad_plane(plane), point);
}

static double gap_to(dn_quad sphere, dn_quad point)
{
    return v3_distance(dn_quad_xyz(sphere), dn_quad_xyz(point)) - sphere.w;
}

static bool in_play(const dn_lane_set *sets, int set_count, int index)
{
    for (int i = 0; i < set_count; i++)
        if (sets[i].group == index / DN_LANES)
            return sets[i].bits >> index % DN_LANES & 1;
    return false;
}

static dn_lane_sets all_but_every_third(dn_context *context, int count)
{
    dn_lane_sets sets = {0};
    dn_lane_sets_fill(context, &sets, count);
    for (int i = 2; i < count; i += 3)
        dn_lane_sets_remove(&sets, i);
    return sets;
}

static void support_finds_the_farthest_point(dn_context *context)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < POINT_KINDS * MAX_ITEMS; trial++) {
        int count = 1 + trial / POINT_KINDS, groups = dn_lane_groups(count);
        dn_point_list points = random_points(context, &seed, trial % POINT_KINDS, count);
        dn_points8 *packed = dn_points_pack(context, points.items, count);
        dn_quad direction = trial % 2 ? random_plane(&seed) : (dn_quad){0, 0, -1, 0}; /* the second ties */
        int found = dn_kernels_plain()->support(packed, groups, direction);
        assert_int_equal(dn_kernels_best()->support(packed, groups, direction), found);
        assert_in_range(found, 0, count - 1);
        for (int i = 0; i < count; i++)
            assert_true(v3_dot(dn_quad_xyz(direction), v3_sub(points.items[i], points.items[found])) <
                        ROUNDING);
    }
}

static void height_is_the_greatest_over_the_planes(dn_context *context)
{
    uint64_t seed = 2;
    for (int count = 1; count <= MAX_ITEMS; count++) {
        dn_quads planes = random_quads(context, &seed, count, random_plane);
        dn_quad point = random_sphere(&seed);
        double expected = -INFINITY;
        for (int i = 0; i < count; i++)
            expected = dn_max(expected, height_above(dn_quad_at(planes.groups, i), dn_quad_xyz(point)));
        float found = dn_kernels_plain()->height(planes.groups, dn_lane_groups(count), point);
        assert_within(found, expected, ROUNDING);
        assert_within(dn_kernels_best()->height(planes.groups, dn_lane_groups(count), point), found, 0);
    }
}

static void the_first_crossed_plane_is_found(dn_context *context)
{
    uint64_t seed = 3;
    for (int count = 1; count <= MAX_ITEMS; count++) {
        dn_quads planes = random_quads(context, &seed, count, random_plane);
        dn_point_list points = random_points(context, &seed, POINTS_ON_SPHERE, 1 + count % 20);
        int expected = -1;
        for (int k = 0; k < points.count; k++)
            points.items[k] = v3_scale(points.items[k], 0.04);
        for (int i = count - 1; i >= 0; i--)
            for (int k = 0; k < points.count; k++)
                expected = height_above(dn_quad_at(planes.groups, i), points.items[k]) > 0 ? i : expected;
        dn_points8 *packed = dn_points_pack(context, points.items, points.count);
        for (int best = 0; best < 2; best++) {
            const dn_kernels *kernels = best ? dn_kernels_best() : dn_kernels_plain();
            assert_int_equal(kernels->crossed_plane(planes.groups, dn_lane_groups(count), packed,
                                                    dn_lane_groups(points.count), (dn_quad){0, 0, 0, 0.041F}),
                             expected);
        }
    }
}

static void culling_keeps_the_spheres_that_reach_below_the_plane(dn_context *context)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 2 * MAX_ITEMS; trial++) {
        const dn_kernels *kernels = trial % 2 ? dn_kernels_best() : dn_kernels_plain();
        int count = 1 + trial / 2;
        dn_quads spheres = random_quads(context, &seed, count, random_sphere);
        dn_lane_sets sets = all_but_every_third(context, count);
        dn_quad plane = dn_quad_of_plane(dn_plane_flipped(dn_quad_plane(random_plane(&seed))));
        int kept = kernels->cull(spheres.groups, sets.items, sets.count, plane, 0.75F);
        for (int i = 0; i < kept; i++)
            assert_int_not_equal(sets.items[i].bits, 0);
        for (int i = 0; i < count; i++) {
            dn_quad sphere = dn_quad_at(spheres.groups, i);
            bool reaches = height_above(plane, dn_quad_xyz(sphere)) < 0.75 * sphere.w;
            assert_int_equal(in_play(sets.items, kept, i), reaches && i % 3 != 2);
        }
    }
}

static void the_nearest_sphere_in_play_is_found(dn_context *context)
{
    uint64_t seed = 5;
    for (int count = 1; count <= MAX_ITEMS; count++) {
        dn_quads spheres = random_quads(context, &seed, count, random_sphere);
        dn_lane_sets sets = all_but_every_third(context, count);
        dn_quad point = random_sphere(&seed);
        int expected = 0;
        for (int i = 1; i < count; i++)
            if (i % 3 != 2 && gap_to(dn_quad_at(spheres.groups, i), point) <
                                  gap_to(dn_quad_at(spheres.groups, expected), point))
                expected = i;
        assert_int_equal(dn_kernels_plain()->nearest_sphere(spheres.groups, sets.items, sets.count, point),
                         expected);
        assert_int_equal(dn_kernels_best()->nearest_sphere(spheres.groups, sets.items, sets.count, point),
                         expected);
    }
}

static void overlapping_spheres_are_listed_up_to_the_limit(dn_context *context)
{
    uint64_t seed = 6;
    for (int trial = 0; trial < 2 * MAX_ITEMS; trial++) {
        const dn_kernels *kernels = trial % 2 ? dn_kernels_best() : dn_kernels_plain();
        int count = 1 + trial / 2, groups = dn_lane_groups(count);
        dn_quads spheres = random_quads(context, &seed, count, random_sphere);
        dn_quad probe = random_sphere(&seed);
        dn_lane_set sets[MAX_GROUPS];
        int found = kernels->overlapping(spheres.groups, groups, probe, sets, groups);
        for (int i = 0; i < groups * DN_LANES; i++)
            assert_int_equal(in_play(sets, found, i),
                             i < count && gap_to(dn_quad_at(spheres.groups, i), probe) < probe.w);
        assert_int_equal(kernels->overlapping(spheres.groups, groups, probe, sets, 1), found > 0);
    }
}

int main(void)
{
    if (dn_kernels_best() == dn_kernels_plain())
        print_message("This processor has only the plain kernels.\n");
    const struct CMUnitTest tests[] = {
        context_unit_test(support_finds_the_farthest_point),
        context_unit_test(height_is_the_greatest_over_the_planes),
        context_unit_test(the_first_crossed_plane_is_found),
        context_unit_test(culling_keeps_the_spheres_that_reach_below_the_plane),
        context_unit_test(the_nearest_sphere_in_play_is_found),
        context_unit_test(overlapping_spheres_are_listed_up_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
