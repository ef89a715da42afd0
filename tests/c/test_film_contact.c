/* Nothing penetrates a film, by a check of every edge against every triangle; and a world reports when it is
 * unhealthy. */
#include "core/math/random.h"
#include "sim/dynamics/world.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#include <stdlib.h>

enum {
    DRAPES = 18
};

typedef struct surface {
    dn_surface_info info;
    double *vertices;
    uint32_t *triangles;
} surface;

static surface surface_of(const dn_world *world, int object)
{
    surface s = {{.size = sizeof s.info}, NULL, NULL};
    dn_world_get_surface(world, object, &s.info, NULL, NULL);
    s.vertices = calloc(3 * s.info.vertex_count + 1, sizeof *s.vertices);
    s.triangles = calloc(3 * s.info.triangle_count + 1, sizeof *s.triangles);
    assert_true(s.vertices && s.triangles);
    dn_world_get_surface(world, object, &s.info, s.vertices, s.triangles);
    return s;
}

static bool is_left(vec3 a, vec3 b, vec3 c, vec3 d)
{
    return v3_dot(dn_triangle_cross(a, b, c), v3_sub(d, a)) > 0;
}

static bool pierces(const vec3 *a, const vec3 *b)
{
    vec3 normal = v3_normalize(dn_triangle_cross(b[0], b[1], b[2]));
    for (int k = 0; k < 3; k++) {
        vec3 p = a[k], q = a[(k + 1) % 3];
        double from = v3_dot(normal, v3_sub(p, b[0])), to = v3_dot(normal, v3_sub(q, b[0]));
        if (dn_min(from, to) < -1e-12 && dn_max(from, to) > 1e-12 &&
            is_left(p, q, b[0], b[1]) == is_left(p, q, b[1], b[2]) &&
            is_left(p, q, b[0], b[1]) == is_left(p, q, b[2], b[0]))
            return true;
    }
    return false;
}

static int count_crossings(const surface *film, const surface *other)
{
    int count = 0;
    for (size_t i = 0; i < film->info.triangle_count; i++) {
        vec3 a[3], b[3];
        for (size_t k = 0; k < 3; k++)
            a[k] = v3_load(film->vertices + 3 * (size_t)film->triangles[3 * i + k]);
        dn_aabb box = dn_aabb_of(a, 3);
        for (size_t j = 0; j < other->info.triangle_count; j++) {
            for (size_t k = 0; k < 3; k++)
                b[k] = v3_load(other->vertices + 3 * (size_t)other->triangles[3 * j + k]);
            dn_aabb second = dn_aabb_of(b, 3);
            vec3 gap = v3_sub(v3_max(box.low, second.low), v3_min(box.high, second.high));
            count += gap.x <= 0 && gap.y <= 0 && gap.z <= 0 && (pierces(a, b) || pierces(b, a));
        }
    }
    return count;
}

/* The film is the last object. */
static void run_apart(dn_world *world, double time)
{
    int last = (int)dn_world_object_count(world) - 1;
    while (dn_world_time(world) < time - 1e-9) {
        run_until(world, dn_world_time(world) + 0.03);
        surface film = surface_of(world, last);
        for (int i = 0; i <= last; i++) {
            surface other = surface_of(world, i);
            assert_int_equal(count_crossings(&film, &other), 0);
            free(other.vertices);
            free(other.triangles);
        }
        free(film.vertices);
        free(film.triangles);
    }
}

static void on_floor(test_scene *scene)
{
    scene_init(scene);
    scene->world.step = 0.01;
    add_body(scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0))->name = "floor";
}

static dn_film_def *scene_drape(test_scene *scene, dn_motion motion)
{
    on_floor(scene);
    dn_body_def *cube = add_body(scene, DN_SHAPE_BOX, motion, v3(0, 0, 0.03));
    v3_store(cube->sides, v3(0.06, 0.06, 0.06));
    cube->name = "cube";
    cube->mass = 0.05;
    return add_film(scene, 0.2, 0.2, 8, 8, v3(0.01, 0, 0.065));
}

static void random_drapes_enter_no_shape_however_it_moves(void **state)
{
    (void)state;
    uint64_t random = 5;
    double points[3 * 16];
    for (int i = 0; i < 16; i++)
        v3_store(points + 3 * i,
                 v3_mul_add(v3(i < 8 ? -0.015 : 0.015, 0, 0), dn_random_vector(&random), 0.025));
    dn_collider *rocks = NULL;
    assert_int_equal(dn_collider_create(points, (size_t[]){8, 8}, 2, NULL, &rocks, NULL), DN_OK);
    for (int i = 0; i < DRAPES; i++) {
        test_scene scene;
        on_floor(&scene);
        dn_body_def *body = add_body(&scene, (dn_shape_kind)dn_max(i % 6, DN_SHAPE_BOX),
                                     (dn_motion)(i / 6 % 3), v3(0, 0, 0.06));
        v3_store(body->sides, v3(0.07, i % 6 == 0 ? 4e-3 * (i / 6 == 2) + 2e-4 : 0.05, 0.06));
        v3_store(body->rotation, v3_scale(dn_random_vector(&random), 180));
        body->diameter = 0.01 + 0.04 * dn_random_uniform(&random);
        body->length = 0.08;
        body->hulls = rocks;

        body->mass = 0.1;
        scene.keyframes[0] =
            (dn_keyframe){0.15, {0, 0, 0.06}, {body->rotation[0], body->rotation[1], body->rotation[2]}};
        scene.keyframes[1] = (dn_keyframe){0.15 + 1.875 * 0.15 / 2,
                                           {0.09, 0, 0.18},
                                           {body->rotation[0], body->rotation[1], body->rotation[2] + 60}};
        if (body->motion == DN_MOTION_KINEMATIC) {
            body->drive = scene.keyframes;
            body->drive_count = 2;
        }
        dn_film_def *film = add_film(&scene, 0.2, 0.2, 9, 9, v3(0, 0, 0.135));
        film->thickness = 25e-6 + 75e-6 * dn_random_uniform(&random);

        film->material = dn_random_below(&random, 3);
        v3_store(film->rotation, v3_scale(dn_random_vector(&random), 5));
        dn_world *world = create_world(&scene);
        run_apart(world, 0.45);
        assert_int_equal(health_of(world).flags_seen, 0);
        assert_true(film_of(world, 2).stretch < 0.01 && film_of(world, 2).depth == 0);
        dn_world_destroy(world);
    }
    dn_collider_destroy(rocks);
}

static void a_ball_smaller_than_a_cell_does_not_pass_through(void **state)
{
    (void)state;
    for (int is_driven = 0; is_driven < 2; is_driven++) {
        test_scene scene;
        scene_init(&scene);
        scene.world.step = 0.01;
        dn_body_def *ball =
            add_body(&scene, DN_SHAPE_SPHERE, is_driven ? DN_MOTION_KINEMATIC : DN_MOTION_DYNAMIC,
                     v3(0.013, 0.004, 0.04));
        ball->diameter = 0.002;
        ball->mass = 1e-3;
        ball->velocity[2] = is_driven ? 0 : -10;
        scene.keyframes[0] = (dn_keyframe){.time = 0.04, .position = {0.013, 0.004, -0.01}};
        ball->drive = scene.keyframes;
        ball->drive_count = (size_t)is_driven;
        add_film(&scene, 0.2, 0.2, 6, 6, v3(0, 0, 0));
        add_pin(&scene, -1, -0.1);
        add_pin(&scene, 0.1, 1);
        dn_world *world = create_world(&scene);
        run_apart(world, 0.09);
        assert_true(is_driven ? film_force_on(world, 1, 0).z > 1 : position_of(world, 0).z > -0.005);
        dn_world_destroy(world);
    }
}

/* In one step it makes half a turn, and so its ends are at the same places before and after. */
static void a_whirling_blade_strikes_what_is_in_its_way(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.step = 0.01;
    scene.world.substep = 2.5e-4;
    v3_store(scene.world.gravity, v3(0, 0, 0));
    dn_body_def *blade = add_body(&scene, DN_SHAPE_BOX, DN_MOTION_DYNAMIC, v3(0, 0, 0));
    v3_store(blade->sides, v3(0.04, 0.001, 0.01));
    blade->angular_velocity[2] = DN_PI / 0.01;
    add_film(&scene, 0.01, 0.01, 2, 2, v3(0, 0.015, 0))->rotation[1] = 90;
    dn_world *world = create_world(&scene);
    run_until(world, 0.01);
    assert_true(v3_length(v3_load(object_of(world, 1).velocity)) > 1);
    dn_world_destroy(world);
}

static void a_sheet_that_folds_on_itself_does_not_cross(void **state)
{
    (void)state;
    test_scene scene;
    on_floor(&scene);
    dn_film_def *film = add_film(&scene, 0.3, 0.1, 24, 6, v3(0, 0, 0.16));
    film->thickness = 25e-6;
    film->rotation[1] = 88;
    film->rotation[0] = 2;
    dn_world *world = create_world(&scene);
    run_apart(world, 0.9);
    assert_int_equal(health_of(world).flags_seen, 0);
    assert_true(v3_distance(vertex_of(world, 1, 0), vertex_of(world, 1, 24)) < 0.15);
    dn_world_destroy(world);

    /* The same fall does cross without self-contact, so the check can tell. */
    film->self_contact = false;
    world = create_world(&scene);
    run_until(world, 0.9);
    surface fallen = surface_of(world, 1);
    assert_true(count_crossings(&fallen, &fallen) > 0);
    free(fallen.vertices);
    free(fallen.triangles);
    dn_world_destroy(world);
}

static void a_film_rests_on_another_and_loads_it(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_STATIC);
    add_film(&scene, 0.08, 0.08, 5, 5, v3(0, 0, 0.075))->rotation[2] = 30;
    dn_world *world = create_world(&scene);
    run_apart(world, 1.2);
    double weight = object_of(world, 3).mass * GRAVITY;
    assert_within(film_force_on(world, 3, 2).z, -weight, 0.01 * weight);
    assert_within(film_force_on(world, 2, 3).z, weight, 0.01 * weight);
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
}

static double dent_under_ball(bool has_film)
{
    test_scene scene;
    on_floor(&scene);
    dn_body_def *ball = add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, 0.1115));
    ball->diameter = 0.05;
    ball->mass = 1;
    add_carton(&scene, 0, v3(0, 0, 0.0425));
    if (has_film)
        add_film(&scene, 0.26, 0.1, 10, 4, v3(0, 0, 0.0855));
    dn_world *world = create_world(&scene);
    has_film ? run_apart(world, 0.75) : run_until(world, 0.75);
    double dent = deflection_of(world, 2, DN_FACE_PLUS_Z, 0.5, 0.5);
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
    return dent;
}

static void a_ball_dents_a_carton_through_a_film_as_it_does_without(void **state)
{
    (void)state;
    double bare = dent_under_ball(false);
    assert_true(bare < -5e-4);
    assert_within(dent_under_ball(true), bare, -0.05 * bare);
}

static void a_spent_budget_is_flagged_and_still_nothing_crosses(void **state)
{
    (void)state;
    for (int motion = 0; motion < 3; motion++) {
        test_scene scene;
        scene_drape(&scene, (dn_motion)motion);
        scene.world.film_iterations = 1;
        scene.world.substep = 0.01;
        scene.keyframes[0] = (dn_keyframe){.time = 0.3, .position = {0, 0, 0.2}};
        scene.bodies[1].drive = scene.keyframes;
        scene.bodies[1].drive_count = motion == DN_MOTION_KINEMATIC;
        dn_world *world = create_world(&scene);
        run_apart(world, 0.3);
        assert_int_equal(health_of(world).worst, DN_HEALTH_DEGRADED);
        assert_true(health_of(world).flags_seen & DN_FLAG_UNCONVERGED);
        assert_true(health_of(world).peak_depth < 1e-5);
        dn_world_destroy(world);
    }
}

static void assert_ends_with(const test_scene *scene, dn_health_flag flag, int film)
{
    dn_world *world = create_world(scene);
    while (dn_world_time(world) < 1 && dn_world_step(world) != DN_HEALTH_INVALID)
        ;
    dn_health health = health_of(world);
    assert_true(health.state == DN_HEALTH_INVALID && (health.flags & flag) && health.object == film);
    assert_true(film_of(world, film).depth == 0);
    dn_world_destroy(world);
}

static void a_crushed_torn_or_crowded_film_freezes_its_world(void **state)
{
    (void)state;
    test_scene scene;
    for (int is_slow = 0; is_slow < 2; is_slow++) {
        scene_drape(&scene, DN_MOTION_STATIC);
        dn_body_def *press = add_body(&scene, DN_SHAPE_BOX, DN_MOTION_KINEMATIC, v3(0, 0, 0.08));
        v3_store(press->sides, v3(0.04, 0.04, 0.02));
        scene.keyframes[0] =
            (dn_keyframe){.time = is_slow ? 0.6 : 0.1, .position = {0, 0, is_slow ? 0.07 : 0.06}};
        press->drive = scene.keyframes;
        press->drive_count = 1;
        assert_ends_with(&scene, DN_FLAG_PEN_FAIL, 3);
    }
    scene_drape(&scene, DN_MOTION_STATIC);
    scene.world.max_film_contacts = 3;
    assert_ends_with(&scene, DN_FLAG_CONTACT_OVERFLOW, 2);

    scene_drape(&scene, DN_MOTION_STATIC);
    add_pin(&scene, -1, -0.1);
    dn_pin_def *pulled = add_pin(&scene, 0.1, 1);
    scene.keyframes[0] = (dn_keyframe){.time = 0.5, .position = {0.5, 0, 0.065}};
    pulled->drive = scene.keyframes;
    pulled->drive_count = 1;
    assert_ends_with(&scene, DN_FLAG_STRETCH_FAIL, 2);
}

static void a_start_inside_something_is_refused_by_name(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_STATIC)->position[2] = 0.058;
    assert_refused(&scene, "sheet.position puts the film 2 mm inside \"cube\"");
    scene_drape(&scene, DN_MOTION_STATIC)->position[2] = 0.06;
    assert_refused(&scene, "inside \"cube\"");
    dn_film_def *film = scene_drape(&scene, DN_MOTION_STATIC);
    film->cells[0] = film->cells[1] = 1;
    film->position[2] = 0.05; /* every vertex is outside */
    assert_refused(&scene, "10 mm inside \"cube\"");
    scene_drape(&scene, DN_MOTION_STATIC)->position[2] = -0.5;
    assert_refused(&scene, "inside \"floor\"");
    scene_drape(&scene, DN_MOTION_STATIC);
    add_film(&scene, 0.03, 0.03, 2, 2, v3(0.08, 0.003, 0.07))->rotation[0] = 80;
    assert_refused(&scene, "inside object 3");
    on_floor(&scene);
    add_carton(&scene, 0, v3(0, 0, 0.0425));
    add_film(&scene, 0.05, 0.05, 2, 2, v3(0, 0, 0.04));
    assert_refused(&scene, "inside \"box\"");
}

static void a_start_within_the_skin_throws_nothing(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_STATIC)->position[2] = 0.06 + 2.5e-5;
    scene.world.step = 0.001;
    dn_body_def *lid = add_body(&scene, DN_SHAPE_BOX, DN_MOTION_DYNAMIC, v3(0, 0, 0.07 + 5e-5));
    v3_store(lid->sides, v3(0.04, 0.04, 0.02));
    dn_world *world = create_world(&scene);
    for (; dn_world_time(world) < 0.03; dn_world_step(world))
        assert_true(position_of(world, 2).z < 0.071 && vertex_of(world, 3, 40).z < 0.0606);
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
}

static void a_bad_film_is_refused_by_its_key(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_STATIC)->thickness = 0.05;
    assert_refused(&scene, "sheet.thickness is 0.05");
    dn_film_def *film = scene_drape(&scene, DN_MOTION_STATIC);
    film->cells[0] = film->cells[1] = 10000;
    assert_refused(&scene, "use fewer");
    film->vertices = (const double[]){0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0};
    film->vertex_count = 4;

    film->triangle_count = 1;
    assert_refused(&scene, "give both");
    film->triangles = (const uint32_t[]){0, 1, 4};
    assert_refused(&scene, "names vertex 4");
    film->triangles = (const uint32_t[]){0, 1, 2};
    assert_refused(&scene, "triangle 0 is a sliver");
    film->triangles = (const uint32_t[]){0, 1, 3};
    assert_refused(&scene, "vertex 2 is in no triangle");
    scene_drape(&scene, DN_MOTION_STATIC);
    dn_pin_def *pin = add_pin(&scene, 0.2, 0.3);
    assert_refused(&scene, "sheet.pins[0].low and high take in no vertex");
    pin->low[0] = 0;
    pin->to = "table";
    assert_refused(&scene, "sheet.pins[0].to is \"table\"");
    pin->to = NULL;
    add_pin(&scene, -1, 0);
    assert_refused(&scene, "sheet.pins[1] takes vertex 4, as an earlier pin does");
}

/* A carton, a free body, a pin that lets go and a second film. */
static void scene_all(test_scene *scene)
{
    scene_drape(scene, DN_MOTION_DYNAMIC);
    add_pin(scene, -1, -0.1)->release = 0.1;
    add_film(scene, 0.06, 0.06, 3, 3, v3(0.02, 0, 0.075))->rotation[2] = 30;
    dn_carton_def *carton = add_carton(scene, 0, v3(0.1, 0, 0.02));
    v3_store(carton->sides, v3(0.08, 0.08, 0.04));
    carton->modes = 1;
}

static void a_restored_or_reset_world_and_the_plain_kernels_give_the_same_bytes(void **state)
{
    (void)state;
    test_scene scene;
    scene_all(&scene);
    dn_world *whole = create_world(&scene), *other = create_world(&scene);
    run_until(whole, 0.17);
    void *buffer = saved(whole);
    run_until(whole, 0.3);
    assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(whole), NULL), DN_OK);
    run_until(other, 0.3);
    assert_same_state(whole, other);
    dn_world_reset(other);
    other->films->kernels = dn_film_kernels_plain();
    other->films->dense = dn_dense_plain();
    other->barrier->system.sparse_kernels = dn_sparse_plain();
    run_until(other, 0.3);
    assert_same_state(whole, other);
    dn_world_destroy(other);
    scene.films->cells[0] = 7;
    other = create_world(&scene);
    assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(whole), NULL), DN_INVALID_INPUT);
    free(buffer);
    dn_world_destroy(whole);
    dn_world_destroy(other);
}

static void creation_survives_each_failed_allocation_and_stepping_makes_none(void **state)
{
    (void)state;
    test_scene scene;
    scene_all(&scene);
    scene.films->cells[0] = scene.films->cells[1] = 3;
    assert_survives_allocation_failures(create_and_destroy, &scene);
    counting_allocator counter;
    counting_allocator_init(&counter, -1);
    dn_world *world = NULL;
    assert_int_equal(try_to_create(&scene, &counter.run, &world, NULL), DN_OK);
    long requests = counter.requests;
    run_until(world, 0.2);
    assert_int_equal(counter.requests, requests);
    dn_world_destroy(world);
    assert_int_equal(counter.live_blocks, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_drapes_enter_no_shape_however_it_moves),
        cmocka_unit_test(a_ball_smaller_than_a_cell_does_not_pass_through),
        cmocka_unit_test(a_whirling_blade_strikes_what_is_in_its_way),
        cmocka_unit_test(a_sheet_that_folds_on_itself_does_not_cross),
        cmocka_unit_test(a_film_rests_on_another_and_loads_it),
        cmocka_unit_test(a_ball_dents_a_carton_through_a_film_as_it_does_without),
        cmocka_unit_test(a_spent_budget_is_flagged_and_still_nothing_crosses),
        cmocka_unit_test(a_crushed_torn_or_crowded_film_freezes_its_world),
        cmocka_unit_test(a_start_inside_something_is_refused_by_name),
        cmocka_unit_test(a_start_within_the_skin_throws_nothing),
        cmocka_unit_test(a_bad_film_is_refused_by_its_key),
        cmocka_unit_test(a_restored_or_reset_world_and_the_plain_kernels_give_the_same_bytes),
        cmocka_unit_test(creation_survives_each_failed_allocation_and_stepping_makes_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
