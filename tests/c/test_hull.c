/* Tests Quickhull and convex polytopes. */
#include "support_check.h"
#include "support_context.h"
#include "support_points.h"
#include "support_soup.h"

#include <libqhull_r/qhull_ra.h>

typedef struct oracle {
    double volume;
    int vertex_count;
} oracle;

static oracle ask_qhull(dn_point_list points)
{
    qhT qh;
    qh_zero(&qh, stderr);
    char options[] = "qhull FA Pp";
    assert_int_equal(qh_new_qhull(&qh, 3, points.count, (coordT *)points.items, False, options, NULL, stderr),
                     0);
    qh_getarea(&qh, qh.facet_list);
    oracle answer = {qh.totvol, qh.num_vertices};
    int blocks, bytes;
    qh_freeqhull(&qh, !qh_ALL);
    qh_memfreeshort(&qh, &blocks, &bytes);
    return answer;
}

static double volume_of(const dn_polytope *polytope)
{
    vec3 centre;
    return dn_polytope_volume(polytope, &centre);
}

static int count_edge(const dn_polytope *polytope, uint32_t from, uint32_t to)
{
    int count = 0;
    for (int t = 0; t < polytope->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            count += polytope->triangles[t][k] == from && polytope->triangles[t][(k + 1) % 3] == to;
    return count;
}

static void assert_closed(const dn_polytope *polytope)
{
    assert_int_equal(polytope->triangle_count, 2 * polytope->vertex_count - 4);
    for (int t = 0; t < polytope->triangle_count; t++)
        for (int k = 0; k < 3; k++)
            assert_int_equal(
                count_edge(polytope, polytope->triangles[t][(k + 1) % 3], polytope->triangles[t][k]), 1);
}

static dn_polytope unit_cube(dn_context *context)
{
    vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = v3(i & 1, i >> 1 & 1, i >> 2);
    return dn_polytope_of(context, corners, 8);
}

static void hulls_agree_with_qhull(dn_context *context)
{
    uint64_t seed = 1;
    for (int trial = 0; trial < 20 * POINT_KINDS; trial++) {
        point_kind kind = trial % POINT_KINDS;
        dn_point_list points = random_points(context, &seed, kind, 12 + trial);
        dn_polytope polytope = dn_polytope_of(context, points.items, points.count);
        oracle expected = ask_qhull(points);
        assert_closed(&polytope);
        assert_within(volume_of(&polytope), expected.volume, 1e-9);
        if (kind != POINTS_ON_LATTICE) /* there a vertex may be left on an edge or face */
            assert_int_equal(polytope.vertex_count, expected.vertex_count);
        for (int i = 0; i < points.count; i++)
            assert_within(distance_to_polytope(&polytope, points.items[i]), 0, 1e-9);
    }
}

static void a_skewed_lattice_is_a_cube_at_any_size_and_place(dn_context *context)
{
    const double sizes[] = {1e-9, 1e-3, 1, 1e6}, shifts[] = {0, 1e4};
    for (int trial = 0; trial < 8; trial++) {
        double size = sizes[trial / 2], shift = shifts[trial % 2] * size;
        dn_point_list points = {0};
        for (int i = 0; i < 2 * 216; i++) {
            int column = i % 6, row = i / 6 % 6, layer = i / 36 % 6;
            DN_PUSH(context, points,
                    v3_mul_add(v3(shift, -shift, shift), skewed(v3(column, row, layer)), size / 5));
        }
        dn_polytope polytope = dn_polytope_of(context, points.items, points.count);
        assert_closed(&polytope);
        assert_within(volume_of(&polytope) / (size * size * size), 1, 1e-9);
    }
}

static void points_without_volume_are_all_kept(dn_context *context)
{
    for (int dimensions = 0; dimensions < 3; dimensions++) {
        uint64_t seed = 2;
        for (int count = 1; count < 40; count += 3) {
            dn_point_list points = random_points(context, &seed, POINTS_IN_CUBE, count);
            for (int i = 0; i < count; i++)
                for (int axis = dimensions; axis < 3; axis++)
                    points.items[i].at[axis] = 0.3;
            dn_polytope polytope = dn_polytope_of(context, points.items, count);
            assert_int_equal(polytope.triangle_count, 0);
            assert_int_equal(polytope.vertex_count, count);
            assert_memory_equal(polytope.vertices, points.items, (size_t)count * sizeof(vec3));
        }
    }
}

static void rounding_cannot_fold_a_skewed_plane(dn_context *context)
{
    uint64_t seed = 3;
    for (int trial = 0; trial < 40; trial++) {
        dn_point_list points = random_points(context, &seed, POINTS_IN_CUBE, 100);
        for (int i = 0; i < points.count; i++)
            points.items[i] = skewed(v3(points.items[i].x, trial % 2 ? points.items[i].y : 0, 0));
        dn_polytope polytope = dn_polytope_of(context, points.items, points.count);
        if (polytope.triangle_count > 0)
            assert_closed(&polytope);
        assert_within(volume_of(&polytope), 0, 1e-9);
    }
}

static void expansion_stops_at_a_vertex_limit_and_resumes(dn_context *context)
{
    uint64_t seed = 4;
    dn_point_list points = random_points(context, &seed, POINTS_ON_SPHERE, 200), vertices = {0};
    dn_quickhull hull = {0};
    assert_true(dn_quickhull_init(context, &hull, points.items, points.count, 0));
    assert_false(dn_quickhull_expand(context, &hull, 20));
    dn_quickhull_vertices(context, &hull, &vertices);
    assert_int_equal(vertices.count, 20);
    assert_true(dn_quickhull_expand(context, &hull, 0));
    assert_int_equal(hull.vertex_count, 200);
}

static void a_cube_has_its_centre_and_depth(dn_context *context)
{
    dn_polytope cube = unit_cube(context);
    vec3 centre;
    assert_within(dn_polytope_volume(&cube, &centre), 1, 1e-14);
    assert_within(v3_distance(centre, v3(0.5, 0.5, 0.5)), 0, 1e-14);
    assert_within(dn_polytope_depth(&cube, v3(0.4, 0.9, 0.2)), 0.1, 1e-14);
}

static void clipping_a_cube_leaves_a_corner(dn_context *context)
{
    dn_polytope cube = unit_cube(context);
    dn_point_list corners = {0};
    dn_polytope_clip(context, &cube, dn_plane_through(v3(0.6, 0, 0), v3_normalize(v3(1, 1, 1))), &corners);
    dn_polytope corner = dn_polytope_of(context, corners.items, corners.count);
    assert_within(volume_of(&corner), 0.6 * 0.6 * 0.6 / 6, 1e-10);
    dn_drop_redundant_points(context, &corners, 1e-6);
    assert_int_equal(corners.count, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_unit_test(hulls_agree_with_qhull),
        context_unit_test(a_skewed_lattice_is_a_cube_at_any_size_and_place),
        context_unit_test(points_without_volume_are_all_kept),
        context_unit_test(rounding_cannot_fold_a_skewed_plane),
        context_unit_test(expansion_stops_at_a_vertex_limit_and_resumes),
        context_unit_test(a_cube_has_its_centre_and_depth),
        context_unit_test(clipping_a_cube_leaves_a_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
