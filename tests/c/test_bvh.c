/* Tests the BVH's closest points and winding numbers. */
#include "core/geometry/bvh.h"
#include "support_check.h"
#include "support_context.h"
#include "support_points.h"
#include "support_soup.h"

#define ROUNDING 2e-6

/* Empties the soup. */
static dn_bvh tree_of(dn_context *context, soup *s, const int *chosen, int count)
{
    const vec3 *vertices = dn_duplicate(context, s->corners, (size_t)s->count, sizeof *s->corners);
    uint32_t *indices = DN_NEW(context, uint32_t, 3 * s->count);
    for (int i = 0; i < 3 * s->count; i++)
        indices[i] = (uint32_t)i;
    soup_clear(s);
    dn_bvh bvh;
    dn_bvh_build(context, &bvh, vertices, (const uint32_t(*)[3])indices, chosen, count);
    return bvh;
}

/* Every fourth is a sliver, and every ninth has no area. */
static soup random_triangles(uint64_t *seed, int count)
{
    soup s = {0};
    for (int i = 0; i < count; i++) {
        vec3 a = dn_random_vector(seed), b = v3_mul_add(a, dn_random_vector(seed), 0.3);
        double width = i % 9 == 8 ? 0 : i % 4 == 3 ? 1e-7 : 0.2;
        soup_add_triangle(&s, a, b, v3_mul_add(v3_lerp(a, b, 0.3), dn_random_vector(seed), width));
    }
    return s;
}

static double min_distance(const dn_bvh *bvh, int count, int stride, vec3 point)
{
    double minimum = INFINITY;
    for (int i = 0; i < count; i += stride) {
        dn_triangle t = dn_bvh_triangle(bvh, i);
        minimum = dn_min(minimum, dn_triangle_distance(&t, point));
    }
    return minimum;
}

/* This checks the other tests' oracle against closed forms. */
static void a_triangle_is_nearest_at_a_face_an_edge_or_a_corner(dn_context *context)
{
    soup s = {0};
    soup_add_triangle(&s, v3(0, 0, 0), v3(1, 0, 0), v3(0, 1, 0));
    soup_pose(&s, v3(0, 0, 0));
    dn_bvh bvh = tree_of(context, &s, NULL, 1);
    const vec3 cases[][2] = {{v3(0.2, 0.3, -0.5), v3(0.2, 0.3, 0)}, {v3(0.4, -1, 1), v3(0.4, 0, 0)},
                             {v3(1, 1, 0.3), v3(0.5, 0.5, 0)},      {v3(-1, 0.7, 0), v3(0, 0.7, 0)},
                             {v3(-1, -1, 1), v3(0, 0, 0)},          {v3(2, 0.5, 0), v3(1, 0, 0)},
                             {v3(-0.1, 1.5, 0), v3(0, 1, 0)}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        dn_nearest nearest = dn_bvh_nearest(&bvh, skewed(cases[i][0]), 10);
        assert_within(v3_distance(nearest.point, skewed(cases[i][1])), 0, ROUNDING);
        assert_within(min_distance(&bvh, 1, 1, skewed(cases[i][0])), v3_distance(cases[i][0], cases[i][1]),
                      1e-14);
        assert_int_equal(nearest.on_face, i == 0);
    }
}

static void the_nearest_triangle_is_that_of_a_full_search(dn_context *context)
{
    const int counts[] = {1, 7, 8, 9, 64, 65, 1000};
    uint64_t seed = 1;
    for (size_t c = 0; c < sizeof counts / sizeof *counts; c++) {
        soup s = random_triangles(&seed, counts[c]);
        dn_bvh bvh = tree_of(context, &s, NULL, counts[c]);
        for (int i = 0; i < 200; i++) {
            vec3 point = v3_scale(dn_random_vector(&seed), 1.3);
            double expected = min_distance(&bvh, counts[c], 1, point);
            dn_nearest nearest = dn_bvh_nearest(&bvh, point, 10);
            assert_within(nearest.distance, expected, ROUNDING);
            assert_within(v3_distance(nearest.point, point), expected, ROUNDING);
            assert_int_equal(dn_kernels_best()->nearest_triangle(&bvh, dn_quad_of(point, 10)),
                             dn_kernels_plain()->nearest_triangle(&bvh, dn_quad_of(point, 10)));

            dn_nearest none = dn_bvh_nearest(&bvh, point, 0.9 * expected);
            assert_int_equal(none.triangle, -1);
            assert_within(none.distance, 0.9 * expected, 0);
        }
    }
}

static void only_the_chosen_triangles_count(dn_context *context)
{
    uint64_t seed = 2;
    int chosen[50];
    for (int i = 0; i < 50; i++)
        chosen[i] = 3 * i;
    soup s = random_triangles(&seed, 150);
    dn_bvh bvh = tree_of(context, &s, chosen, 50);
    for (int i = 0; i < 100; i++) {
        vec3 point = dn_random_vector(&seed);
        dn_nearest nearest = dn_bvh_nearest(&bvh, point, 10);
        assert_int_equal(nearest.triangle % 3, 0);
        assert_within(nearest.distance, min_distance(&bvh, 150, 3, point), ROUNDING);
    }
}

static void triangles_in_one_place_still_make_a_tree(dn_context *context)
{
    soup s = {0};
    for (int i = 0; i < 5000; i++)
        soup_add_triangle(&s, v3(0, 0, 0), v3(1, 0, 0), v3(0, 1, 0));
    dn_bvh bvh = tree_of(context, &s, NULL, s.count);
    assert_within(dn_bvh_nearest(&bvh, v3(1, 1, 0), 10).distance, sqrt(0.5), ROUNDING);
}

static void winding_numbers_are_those_of_a_full_sum(dn_context *context)
{
    soup s = {0};
    soup_add_box(&s, v3(-0.5, -0.4, -0.3), v3(0.3, 0.4, 0.2));
    soup_add_rod(&s, v3(-0.6, 0, 0), v3(0.7, 0.2, 0.3), 0.3, 60, true);
    soup_add_rod(&s, v3(0, -0.6, -0.5), v3(0.1, 0.6, -0.4), 0.3, 40, false);
    int count = s.count;
    dn_bvh bvh = tree_of(context, &s, NULL, count);
    uint64_t seed = 3;
    for (int i = 0; i < 500; i++) {
        vec3 point = v3_scale(dn_random_vector(&seed), 0.8);
        assert_within(dn_kernels_plain()->winding(&bvh, dn_quad_of(point, 0), 2), dn_bvh_winding(&bvh, point),
                      0);
        double expected = 0;
        for (int k = 0; k < count; k++) {
            dn_triangle t = dn_bvh_triangle(&bvh, k);
            expected += triangle_winding(&t, point);
        }
        assert_within(dn_bvh_winding(&bvh, point), expected, 0.05);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(a_triangle_is_nearest_at_a_face_an_edge_or_a_corner),
        context_unit_test(the_nearest_triangle_is_that_of_a_full_search),
        context_unit_test(only_the_chosen_triangles_count),
        context_unit_test(triangles_in_one_place_still_make_a_tree),
        context_unit_test(winding_numbers_are_those_of_a_full_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
