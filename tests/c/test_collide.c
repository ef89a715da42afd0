/* Tests the convex decomposition through the public interface, on a ring 60 mm wide. */
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"

#include <dunnage/collider.h>
#include <string.h>

#define OUTER 0.03
#define HEIGHT 0.02
#define WIDE_BORE 0.02
#define NARROW_BORE 0.004
#define ROUNDING 1e-9

enum {
    SIDES = 48,
    SAMPLED_FAILURES = 12
};

typedef struct result {
    dn_collider *collider;
    dn_grade grade;
} result;

static vec3 round_point(double x, double radius, double side, double z)
{
    return v3(x + radius * cos(2 * DN_PI * side / SIDES), radius * sin(2 * DN_PI * side / SIDES), z);
}

/* The ring's axis is the vertical through (x, 0). */
static void add_ring(soup *s, double x, double bore)
{
    const double outline[][2] = {{OUTER, 0}, {OUTER, HEIGHT}, {bore, HEIGHT}, {bore, 0}, {OUTER, 0}};
    for (int i = 0; i < 4 * SIDES; i++) {
        const double *from = outline[i / SIDES], *to = outline[i / SIDES + 1];
        int side = i % SIDES, next = (i + 1) % SIDES;
        soup_add_quad(s, round_point(x, from[0], side, from[1]), round_point(x, from[0], next, from[1]),
                      round_point(x, to[0], next, to[1]), round_point(x, to[0], side, to[1]));
    }
}

static dn_mesh *ring(double bore)
{
    soup s = {0};
    add_ring(&s, 0, bore);
    return soup_finish(&s);
}

static dn_collide_def def_with(double tolerance)
{
    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    def.tolerance = tolerance;
    return def;
}

static dn_zone_def zone_with(dn_zone_kind kind, double tolerance)
{
    dn_zone_def zone;
    dn_zone_def_init(&zone, sizeof zone);
    zone.kind = kind;
    zone.tolerance = tolerance;
    return zone;
}

static result collide(const dn_mesh *mesh, const dn_collide_def *def, const dn_run_def *run)
{
    result r = {.grade.size = sizeof r.grade};
    dn_error error;
    if (dn_collide(mesh, def, run, &r.collider, &r.grade, &error) != DN_OK)
        fail_msg("%s", error.message);
    return r;
}

static dn_hull_info hull_at(const dn_collider *collider, size_t index)
{
    dn_hull_info hull = {.size = sizeof hull};
    dn_collider_get_hull(collider, index, &hull);
    return hull;
}

/* Casts a ray from outside the hulls, and returns the distance to the first hit, or infinity. */
static double cast(const dn_collider *collider, vec3 from, vec3 direction)
{
    double first = INFINITY;
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = hull_at(collider, i);
        double entry = 0, leaving = INFINITY;
        for (const uint32_t *t = hull.triangles; t < hull.triangles + 3 * hull.triangle_count; t += 3) {
            vec3 a = v3_load(hull.vertices + 3 * t[0]);
            vec3 normal =
                dn_triangle_cross(a, v3_load(hull.vertices + 3 * t[1]), v3_load(hull.vertices + 3 * t[2]));
            double slope = v3_dot(normal, direction), depth = v3_dot(normal, v3_sub(a, from));
            if (slope < 0)
                entry = dn_max(entry, depth / slope);
            else if (slope > 0 || depth < 0)
                leaving = dn_min(leaving, depth / fabs(slope));
        }
        first = entry <= leaving ? dn_min(first, entry) : first;
    }
    return first;
}

/* Rays from the axis meet each flat of the bore square on, where the mesh is a known distance away. */
static void assert_bore_within(const dn_collider *collider, double x, double bore, double tolerance)
{
    for (int side = 0; side < SIDES; side++) {
        for (int step = 1; step < 8; step++) {
            double reach = cast(collider, v3(x, 0, HEIGHT * step / 8), round_point(0, 1, side + 0.5, 0));
            double proud = bore * cos(DN_PI / SIDES) - reach;
            /* A ray that meets a hull aslant may go a little farther than the nearest point is. */
            assert_within(proud, tolerance / 4, 0.75 * tolerance + ROUNDING);
        }
    }
}

static void a_ring_keeps_its_tolerances(void **state)
{
    (void)state;
    dn_mesh *mesh = ring(WIDE_BORE);
    dn_collide_def def = def_with(0.001);
    def.max_vertices = 12;
    result r = collide(mesh, &def, NULL);
    assert_true(r.grade.passed);
    assert_true(r.grade.excess <= r.grade.excess_bound && r.grade.excess_bound <= 0.001);
    assert_true(r.grade.missing <= r.grade.missing_bound && r.grade.missing_bound <= 0.00025);
    assert_bore_within(r.collider, 0, WIDE_BORE, 0.001);
    for (size_t i = 0; i < dn_collider_hull_count(r.collider); i++)
        assert_in_range(hull_at(r.collider, i).vertex_count, 4, 12);
    dn_collider_destroy(r.collider);
    dn_mesh_destroy(mesh);
}

static void a_box_or_sphere_keeps_a_bore_to_50_microns(void **state)
{
    (void)state;
    dn_mesh *mesh = ring(NARROW_BORE);
    dn_collide_def def = def_with(0.005);
    result plugged = collide(mesh, &def, NULL);
    assert_int_equal(dn_collider_hull_count(plugged.collider), 1);
    def.effort = 0.2;
    for (dn_zone_kind kind = DN_ZONE_BOX; kind <= DN_ZONE_SPHERE; kind++) {
        dn_zone_def zone = zone_with(kind, 5e-5);
        v3_store(zone.centre, v3(0, 0, HEIGHT / 2));
        v3_store(zone.sides, v3(0.01, 0.01, 1.1 * HEIGHT));
        zone.radius = 0.6 * HEIGHT;
        def.zones = (const dn_zone_def *[]){&zone};
        def.zone_count = 1;
        result open = collide(mesh, &def, NULL);
        assert_true(open.grade.passed);
        assert_bore_within(open.collider, 0, NARROW_BORE, 5e-5);
        /* A chord of the bore that sags by 0.05 mm spans a twentieth of it. */
        assert_in_range(dn_collider_hull_count(open.collider), 12, SIDES);

        assert_int_equal(dn_collider_check(plugged.collider, mesh, &def, NULL, &plugged.grade, NULL), DN_OK);
        assert_false(plugged.grade.passed);
        dn_collider_destroy(open.collider);
    }
    dn_collider_destroy(plugged.collider);
    dn_mesh_destroy(mesh);
}

static void a_zone_of_triangles_may_be_coarser(void **state)
{
    (void)state;
    soup s = {0};
    add_ring(&s, 0, WIDE_BORE);
    s.part = 1;
    add_ring(&s, 0.2, WIDE_BORE);
    dn_mesh *mesh = soup_finish(&s);
    dn_mesh_info info = {.size = sizeof info};
    dn_mesh_get_info(mesh, &info);
    uint32_t triangles[8 * SIDES];
    dn_zone_def zone = zone_with(DN_ZONE_TRIANGLES, 0.025);
    zone.triangles = triangles;
    for (uint32_t t = 0; t < info.triangle_count; t++)
        if (info.triangle_parts[t] == 1)
            triangles[zone.triangle_count++] = t;
    dn_collide_def def = def_with(0.002);
    def.zones = (const dn_zone_def *[]){&zone};
    def.zone_count = 1;
    result r = collide(mesh, &def, NULL);
    assert_true(r.grade.passed);
    assert_bore_within(r.collider, 0, WIDE_BORE, 0.002);
    int coarse_hulls = 0;
    for (size_t i = 0; i < dn_collider_hull_count(r.collider); i++)
        coarse_hulls += hull_at(r.collider, i).vertices[0] > 0.1;
    assert_int_equal(coarse_hulls, 1);
    dn_collider_destroy(r.collider);
    dn_mesh_destroy(mesh);
}

static void max_hulls_gives_a_good_cover_and_its_error(void **state)
{
    (void)state;
    dn_mesh *mesh = ring(WIDE_BORE);
    dn_collide_def def = def_with(DN_AUTO);
    for (def.max_hulls = 1; def.max_hulls <= 4; def.max_hulls += 3) {
        result r = collide(mesh, &def, NULL);
        /* One hull fills the bore. Four equal sectors leave chords of it. */
        double expected = def.max_hulls == 1 ? WIDE_BORE : WIDE_BORE * (1 - cos(DN_PI / 4));
        assert_in_range(dn_collider_hull_count(r.collider), 1, def.max_hulls);
        assert_within(r.grade.excess, expected, 0.3 * expected);
        dn_collider_destroy(r.collider);
    }
    def = def_with(0.0005);
    def.max_hulls = 3;
    result r = collide(mesh, &def, NULL);
    assert_false(r.grade.passed);
    assert_in_range(dn_collider_hull_count(r.collider), 1, 3);
    dn_collider_destroy(r.collider);
    dn_mesh_destroy(mesh);
}

static void keep_parts_gives_touching_boxes_a_hull_each(void **state)
{
    (void)state;
    soup s = {0};
    for (s.part = 0; s.part < 2; s.part++)
        soup_add_box(&s, v3(0.03 * s.part, 0, 0), v3(0.03 * (s.part + 1), 0.02, 0.01));
    dn_mesh *mesh = soup_finish(&s);
    result joined = collide(mesh, NULL, NULL);
    assert_int_equal(dn_collider_hull_count(joined.collider), 1);
    assert_int_equal(hull_at(joined.collider, 0).part, -1);

    dn_collide_def def = def_with(DN_AUTO);
    def.keep_parts = true;
    result apart = collide(mesh, &def, NULL);
    assert_int_equal(dn_collider_hull_count(apart.collider), 2);
    assert_int_equal(hull_at(apart.collider, 0).part + hull_at(apart.collider, 1).part, 1);
    for (size_t i = 0; i < 2; i++) {
        dn_hull_info hull = hull_at(apart.collider, i);
        assert_within(hull.volume, 6e-6, 6e-9);
        for (size_t k = 0; k < hull.vertex_count; k++)
            assert_within(hull.vertices[3 * k], 0.03 * hull.part + 0.015, 0.015 + 1e-6);
    }
    dn_collider_destroy(joined.collider);
    dn_collider_destroy(apart.collider);
    dn_mesh_destroy(mesh);
}

static void the_bytes_do_not_depend_on_the_thread_count(void **state)
{
    (void)state;
    soup s = {0};
    add_ring(&s, 0, WIDE_BORE);
    soup_add_rod(&s, v3(0.025, 0, 0.01), v3(0.07, 0.01, 0.03), 0.004, 12, true);
    soup_pose(&s, v3(1, 2, 3));
    dn_mesh *mesh = soup_finish(&s);
    result one = collide(mesh, NULL, &(dn_run_def){.size = sizeof(dn_run_def), .threads = 1});
    result two = collide(mesh, NULL, &(dn_run_def){.size = sizeof(dn_run_def), .threads = 2});
    assert_within(two.grade.excess_bound, one.grade.excess_bound, 0);
    assert_within(two.grade.missing_bound, one.grade.missing_bound, 0);
    assert_int_equal(dn_collider_hull_count(two.collider), dn_collider_hull_count(one.collider));
    for (size_t i = 0; i < dn_collider_hull_count(one.collider); i++) {
        dn_hull_info a = hull_at(one.collider, i), b = hull_at(two.collider, i);
        assert_int_equal(b.vertex_count, a.vertex_count);
        assert_memory_equal(b.vertices, a.vertices, a.vertex_count * sizeof(vec3));
    }
    dn_collider_destroy(one.collider);
    dn_collider_destroy(two.collider);
    dn_mesh_destroy(mesh);
}

typedef struct watcher {
    long calls, cancel_at;
} watcher;

static bool watch(const char *stage, double fraction, void *user)
{
    watcher *w = user;
    assert_true(strlen(stage) > 0);
    assert_within(fraction, 0.5, 0.5);
    return w->calls++ != w->cancel_at;
}

/* A run that fails must leave no collider, and any run must leave no blocks. */
static dn_status try_collide(const dn_mesh *mesh, counting_allocator *counter, int threads, watcher *w)
{
    dn_collide_def def = def_with(0.002);
    def.effort = 0.2;
    counter->run.threads = threads;
    counter->run.progress = watch;
    counter->run.progress_user = w;
    dn_collider *collider;
    dn_status status = dn_collide(mesh, &def, &counter->run, &collider, NULL, NULL);
    assert_int_equal(collider != NULL, status == DN_OK);
    dn_collider_destroy(collider);
    assert_int_equal(counter->live_blocks, 0);
    return status;
}

static void a_run_may_be_cancelled_or_short_of_memory_at_any_point(void **state)
{
    (void)state;
    dn_mesh *mesh = ring(WIDE_BORE);
    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    watcher whole = {.cancel_at = -1};
    assert_int_equal(try_collide(mesh, &counter, 1, &whole), DN_OK);
    assert_true(whole.calls > 1);
    long requests = counter.requests;
    for (int i = 0; i <= SAMPLED_FAILURES; i++) {
        /* Two threads make a varying number of calls and requests, so only the early ones are sure to come.
         */
        int threads = i < SAMPLED_FAILURES / 2 ? 1 + i % 2 : 1;
        counting_allocator_init(&counter, (requests - 1) * i / SAMPLED_FAILURES);
        assert_int_equal(try_collide(mesh, &counter, threads, &(watcher){.cancel_at = -1}), DN_OUT_OF_MEMORY);
        if (i % 3 != 0)
            continue;
        counting_allocator_init(&counter, -1);
        watcher w = {.cancel_at = (whole.calls - 1) * i / SAMPLED_FAILURES / threads};
        assert_int_equal(try_collide(mesh, &counter, threads, &w), DN_CANCELLED);
    }
    dn_mesh_destroy(mesh);
}

static void assert_refused(const dn_mesh *mesh, dn_collide_def def, const char *word)
{
    dn_collider *collider;
    dn_error error;
    assert_int_equal(dn_collide(mesh, &def, NULL, &collider, NULL, &error), DN_INVALID_INPUT);
    assert_null(collider);
    if (!strstr(error.message, word))
        fail_msg("\"%s\" does not name %s", error.message, word);
}

static void a_bad_def_is_refused_by_name(void **state)
{
    (void)state;
    dn_mesh *mesh = ring(WIDE_BORE);
    assert_refused(NULL, def_with(0.001), "mesh");
    assert_refused(mesh, def_with(0), "tolerance");
    assert_refused(mesh, def_with(NAN), "tolerance");
    dn_collide_def def = def_with(0.001);
    def.max_vertices = 7;
    assert_refused(mesh, def, "max_vertices");

    dn_zone_def zone = zone_with(DN_ZONE_TRIANGLES, 0.001);
    zone.triangles = (const uint32_t[]){8 * SIDES};
    zone.triangle_count = 1;
    def = def_with(0.001);
    def.zones = (const dn_zone_def *[]){&zone};
    def.zone_count = 1;
    assert_refused(mesh, def, "triangle");
    dn_mesh_destroy(mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ring_keeps_its_tolerances),
        cmocka_unit_test(a_box_or_sphere_keeps_a_bore_to_50_microns),
        cmocka_unit_test(a_zone_of_triangles_may_be_coarser),
        cmocka_unit_test(max_hulls_gives_a_good_cover_and_its_error),
        cmocka_unit_test(keep_parts_gives_touching_boxes_a_hull_each),
        cmocka_unit_test(the_bytes_do_not_depend_on_the_thread_count),
        cmocka_unit_test(a_run_may_be_cancelled_or_short_of_memory_at_any_point),
        cmocka_unit_test(a_bad_def_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
