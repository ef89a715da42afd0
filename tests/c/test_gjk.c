/* Tests GJK distances and separating planes. */
#include "core/geometry/gjk.h"
#include "support_check.h"
#include "support_context.h"
#include "support_points.h"
#include "support_soup.h"

#define ROUNDING 2e-6

static dn_cloud cloud_of(dn_context *context, dn_point_list points)
{
    return (dn_cloud){dn_points_pack(context, points.items, points.count), dn_lane_groups(points.count)};
}

/* Returns the distance from `shift` to the Minkowski difference, by brute force. */
static double true_gap(dn_context *context, dn_point_list a, dn_point_list b, vec3 shift)
{
    dn_point_list differences = {0};
    for (int i = 0; i < a.count; i++)
        for (int k = 0; k < b.count; k++)
            DN_PUSH(context, differences, v3_sub(a.items[i], b.items[k]));
    dn_polytope polytope = dn_polytope_of(context, differences.items, differences.count);
    return distance_to_polytope(&polytope, shift);
}

static void the_distance_to_a_point_is_that_to_the_nearest_face(dn_context *context)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 10 * POINT_KINDS; trial++) {
        dn_point_list points = random_points(context, &seed, trial % POINT_KINDS, 12 + trial);
        dn_polytope polytope = dn_polytope_of(context, points.items, points.count);
        dn_cloud cloud = cloud_of(context, points);
        for (int i = 0; i < 40; i++) {
            vec3 point = v3_scale(dn_random_vector(&seed), 1.5);
            double expected = distance_to_polytope(&polytope, point);
            assert_within(dn_cloud_distance(dn_kernels_best(), cloud, point), 1.0005 * expected,
                          0.000502 * expected + ROUNDING);
        }
    }
}

static void a_point_a_segment_and_a_square_have_their_distances(dn_context *context)
{
    vec3 corners[] = {v3(0, 0, 0), v3(1, 0, 0), v3(1, 1, 0), v3(0, 1, 0)}, point = v3(0.3, 0.4, 1.2);
    const double expected[] = {1.3, sqrt(1.6), 1.2};
    for (int i = 0; i < 3; i++) {
        dn_cloud cloud = cloud_of(context, (dn_point_list){corners, 1 << i, 4});
        assert_within(dn_cloud_distance(dn_kernels_best(), cloud, point), expected[i], 1e-3 * expected[i]);
        assert_within(dn_cloud_distance(dn_kernels_best(), cloud, corners[i]), 0, ROUNDING);
    }
}

static void assert_gap(dn_gjk_result gap, double expected, dn_point_list a, dn_point_list b, vec3 shift)
{
    if (expected == 0) {
        assert_true(gap.width < ROUNDING);
        return;
    }
    assert_within(gap.width, expected, 1e-4 * expected + ROUNDING);
    for (int i = 0; i < a.count; i++)
        assert_true(dn_plane_distance(gap.plane, a.items[i]) < ROUNDING);
    for (int i = 0; i < b.count; i++)
        assert_true(dn_plane_distance(gap.plane, v3_add(b.items[i], shift)) > gap.width - ROUNDING);
}

static void the_plane_parts_two_clouds_from_a_cold_or_warm_start(dn_context *context)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 30 * POINT_KINDS; trial++) {
        dn_point_list a = random_points(context, &seed, trial % POINT_KINDS, 24);
        dn_point_list b = random_points(context, &seed, POINTS_IN_CUBE, 9);
        vec3 shift = v3_scale(dn_random_vector(&seed), 2.5);
        dn_simplex simplex = {0};
        for (a.count = 6; a.count <= 24; a.count += 9) {
            dn_gjk_query query = {.cloud = cloud_of(context, a),
                                  .other = cloud_of(context, b),
                                  .centre = shift,
                                  .accuracy = 1e-4};
            assert_gap(dn_gjk(dn_kernels_best(), &query, &simplex), true_gap(context, a, b, shift), a, b,
                       shift);
        }
    }
}

static void a_rough_query_still_tells_whether_the_gap_is_enough(dn_context *context)
{
    uint64_t seed = 3;
    for (int trial = 0; trial < 100; trial++) {
        dn_point_list points = random_points(context, &seed, trial % POINT_KINDS, 30);
        dn_polytope polytope = dn_polytope_of(context, points.items, points.count);
        vec3 point = v3_scale(v3_normalize(dn_random_vector(&seed)), 2);
        bool enough = trial % 2;
        double min_distance = distance_to_polytope(&polytope, point) * (enough ? 0.99 : 1.01);
        dn_gjk_query query = {.cloud = cloud_of(context, points),
                              .centre = point,
                              .min_distance = min_distance,
                              .accuracy = 0.5};
        assert_int_equal(dn_gjk(dn_kernels_best(), &query, &(dn_simplex){0}).width >= min_distance, enough);
    }
}

static void the_plain_kernel_gives_the_same_bits(dn_context *context)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 100; trial++) {
        dn_gjk_query query = {
            .cloud = cloud_of(context, random_points(context, &seed, trial % POINT_KINDS, 4 + 5 * trial)),
            .centre = v3_scale(dn_random_vector(&seed), 2),
            .accuracy = 1e-4};
        dn_gjk_result plain = dn_gjk(dn_kernels_plain(), &query, &(dn_simplex){0});
        dn_gjk_result best = dn_gjk(dn_kernels_best(), &query, &(dn_simplex){0});
        assert_memory_equal(&plain, &best, sizeof plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(the_distance_to_a_point_is_that_to_the_nearest_face),
        context_unit_test(a_point_a_segment_and_a_square_have_their_distances),
        context_unit_test(the_plane_parts_two_clouds_from_a_cold_or_warm_start),
        context_unit_test(a_rough_query_still_tells_whether_the_gap_is_enough),
        context_unit_test(the_plain_kernel_gives_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
