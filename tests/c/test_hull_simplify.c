/* Tests convex hull simplification. */
#include "core/geometry/hull_simplify.h"
#include "support_check.h"
#include "support_context.h"
#include "support_points.h"
#include "support_soup.h"

/* The hull drops points within its slack, and so does the last pass over the vertices. */
#define OUTSIDE (3 * DN_SIMPLIFY_SLACK)

static dn_polytope assert_simplified(dn_context *context, const dn_point_list *points,
                                     dn_simplify_limits limits)
{
    dn_point_list vertices = {0};
    assert_true(dn_simplify_hull(context, points, &limits, &vertices));
    assert_in_range(vertices.count, 4, limits.max_vertices);
    dn_polytope simplified = dn_polytope_of(context, vertices.items, vertices.count);
    for (int i = 0; i < points->count; i++)
        assert_within(distance_to_polytope(&simplified, points->items[i]), 0, OUTSIDE);
    return simplified;
}

static void every_point_is_held_within_the_vertex_limit(dn_context *context)
{
    const int max_vertices[] = {8, 12, 32, 64};
    uint64_t seed = 1;
    for (int trial = 0; trial < 12 * POINT_KINDS; trial++) {
        dn_point_list points = random_points(context, &seed, trial % POINT_KINDS, 20 + 8 * trial);
        assert_simplified(context, &points,
                          (dn_simplify_limits){max_vertices[trial % 4], &(dn_quads){0}, 0.5});
    }
}

static void a_sphere_gains_little_volume(dn_context *context)
{
    uint64_t seed = 2;
    dn_point_list points = random_points(context, &seed, POINTS_ON_SPHERE, 1000);
    dn_polytope simplified =
        assert_simplified(context, &points, (dn_simplify_limits){32, &(dn_quads){0}, 0.5});
    vec3 centre;
    /* An icosahedron round the sphere, with 12 vertices, has 1.21 times its volume. */
    assert_true(dn_polytope_volume(&simplified, &centre) < 1.15 * 4 / 3 * DN_PI);
}

static void a_cube_keeps_only_its_corners(dn_context *context)
{
    uint64_t seed = 3;
    dn_point_list points = random_points(context, &seed, POINTS_ON_LATTICE, 2000);
    for (int i = 0; i < points.count; i++)
        points.items[i] = skewed(v3_scale(points.items[i], 0.5));
    dn_polytope simplified =
        assert_simplified(context, &points, (dn_simplify_limits){32, &(dn_quads){0}, 0.5});
    vec3 centre;
    assert_int_equal(simplified.vertex_count, 8);
    assert_within(dn_polytope_volume(&simplified, &centre), 1, 1e-5);
}

static void new_vertices_stay_behind_the_fence(dn_context *context)
{
    uint64_t seed = 4;
    dn_point_list points = random_points(context, &seed, POINTS_ON_DRUM, 300);
    dn_quads limit_planes = {0};
    dn_planes_append(context, &limit_planes, (dn_plane){v3(0, 0, 1), 0.501});
    dn_planes_append(context, &limit_planes, (dn_plane){v3(1, 0, 0), 1.001});
    dn_polytope simplified =
        assert_simplified(context, &points, (dn_simplify_limits){16, &limit_planes, 0.5});
    dn_aabb box = dn_aabb_of(simplified.vertices, simplified.vertex_count);
    assert_true(box.high.z <= 0.501 + DN_SIMPLIFY_SLACK && box.high.x <= 1.001 + DN_SIMPLIFY_SLACK);
}

static void flat_points_are_refused(dn_context *context)
{
    vec3 square[] = {v3(0, 0, 0), v3(1, 0, 0), v3(1, 1, 0), v3(0, 1, 0)};
    dn_point_list vertices = {0};
    assert_false(dn_simplify_hull(context, &(dn_point_list){square, 4, 4},
                                  &(dn_simplify_limits){8, &(dn_quads){0}, 0.5}, &vertices));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(every_point_is_held_within_the_vertex_limit),
        context_unit_test(a_sphere_gains_little_volume),
        context_unit_test(a_cube_keeps_only_its_corners),
        context_unit_test(new_vertices_stay_behind_the_fence),
        context_unit_test(flat_points_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
