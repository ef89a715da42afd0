#include "core/math/linear_program.h"
#include "core/math/random.h"
#include "support_check.h"
#include "support_soup.h"

enum {
    MAX_PLANES = 18
};

static const dn_aabb box = {{{-1, -2, -3}}, {{3, 2, 1}}};

static bool is_behind(const dn_plane *planes, int count, vec3 point)
{
    for (int i = 0; i < count; i++)
        if (dn_plane_distance(planes[i], point) > 1e-9)
            return false;
    return dn_aabb_distance2(box, point) < 1e-18;
}

/* Tries the meeting point of every three planes, those of the box included. Infinite if none is allowed. */
static double least_cost(vec3 cost, const dn_plane *given, int count)
{
    dn_plane planes[MAX_PLANES + 6] = {0};
    for (int i = 0; i < 6; i++) {
        planes[i].normal.at[i / 2] = 1;
        planes[i].offset = (i % 2 ? box.high : box.low).at[i / 2];
    }
    for (int i = 0; i < count; i++)
        planes[6 + i] = given[i];
    double least = INFINITY;
    for (const dn_plane *a = planes; a < planes + 6 + count; a++) {
        for (const dn_plane *b = planes; b < a; b++) {
            for (const dn_plane *c = planes; c < b; c++) {
                vec3 bc = v3_cross(b->normal, c->normal), sum = v3_scale(bc, a->offset);
                sum = v3_mul_add(sum, v3_cross(c->normal, a->normal), b->offset);
                sum = v3_mul_add(sum, v3_cross(a->normal, b->normal), c->offset);
                double determinant = v3_dot(a->normal, bc);
                if (fabs(determinant) > 1e-9 && is_behind(given, count, v3_scale(sum, 1 / determinant)))
                    least = dn_min(least, v3_dot(cost, sum) / determinant);
            }
        }
    }
    return least;
}

static bool assert_solved(vec3 cost, const dn_plane *planes, int count)
{
    vec3 point;
    double expected = least_cost(cost, planes, count);
    bool found = dn_minimise_linear(cost, planes, count, box, &point);
    assert_int_equal(found, expected < INFINITY);
    if (found) {
        assert_true(is_behind(planes, count, point));
        assert_within(v3_dot(cost, point), expected, 1e-8);
    }
    return found;
}

static void the_optimum_is_the_best_of_all_corners(void **state)
{
    (void)state;
    uint64_t seed = 1;
    int solved = 0;
    for (int trial = 0; trial < 400; trial++) {
        dn_plane planes[MAX_PLANES];
        for (int i = 0; i < MAX_PLANES; i++) {
            planes[i].normal = v3_normalize(dn_random_vector(&seed));
            planes[i].offset = 1.5 * dn_random_uniform(&seed) - 0.5;
        }
        solved += assert_solved(dn_random_vector(&seed), planes, trial % (MAX_PLANES + 1));
    }
    assert_in_range(solved, 100, 380);
}

static void repeated_planes_through_one_corner_and_tied_costs_are_solved(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int trial = 0; trial < 200; trial++) {
        dn_plane planes[12];
        for (int i = 0; i < 12; i++) {
            vec3 p = dn_random_vector(&seed);
            planes[i] = dn_plane_through(v3(0.5, 0.5, 0.5), v3_normalize(v3(round(p.x), round(p.y), 1)));
        }
        assert_true(assert_solved(v3_scale(planes[0].normal, trial % 3 - 1), planes, 12));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_optimum_is_the_best_of_all_corners),
        cmocka_unit_test(repeated_planes_through_one_corner_and_tied_costs_are_solved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
