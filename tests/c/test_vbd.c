/* The vbd solver against closed forms and the barrier solver, and its two limits. */
#include "sim/dynamics/world.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#include <stdlib.h>

#define AREAL_MASS (931 * 5e-5)
#define RADIUS 4.25e-4 /* the contact radius: half the thickness, and the skin */

static dn_film_def *add_vbd_film(test_scene *scene, double length, double width, int columns, int rows,
                                 vec3 position)
{
    dn_film_def *film = add_film(scene, length, width, columns, rows, position);
    film->solver = DN_FILM_VBD;
    return film;
}

static dn_film_def *scene_drape(test_scene *scene, dn_motion motion)
{
    scene_init(scene);
    scene->world.step = 0.001;
    add_body(scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_body_def *cube = add_body(scene, DN_SHAPE_BOX, motion, v3(0, 0, 0.04));
    v3_store(cube->sides, v3(0.06, 0.06, 0.08));
    cube->mass = 0.2;
    return add_vbd_film(scene, 0.16, 0.16, 7, 7, v3(0.004, 0.003, 0.083));
}

static void no_triangle_or_hinge_has_two_vertices_of_one_group(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_STATIC);
    dn_world *world = create_world(&scene);
    const dn_vbd *vbd = world->vbd;
    int groups[64] = {0}, count = 0;
    for (int i = 0; i < vbd->group_count; i++)
        for (int lane = 0; lane < vbd->groups[i].count; lane++, count++)
            groups[vbd->groups[i].vertices[lane]] = i + 1;
    assert_int_equal(count, 64);
    for (int edge = 0; edge < world->films->sheet.edge_count; edge++) {
        const dn_hinges *hinges = &world->films->bending.hinges[edge / DN_WIDE];
        for (int i = 0; i < 16; i++) {
            int a = hinges->vertices[i / 4][edge % DN_WIDE], b = hinges->vertices[i % 4][edge % DN_WIDE];
            assert_true(groups[a] > 0 && (a == b || groups[a] != groups[b]));
        }
    }
    dn_world_destroy(world);
}

static void a_sheet_falls_freely_and_reaches_its_terminal_speed(void **state)
{
    (void)state;
    for (int has_air = 0; has_air < 2; has_air++) {
        test_scene scene;
        scene_init(&scene);
        add_vbd_film(&scene, 0.1, 0.1, 3, 3, v3(0, 0, 0))->air_density *= has_air;
        dn_world *world = create_world(&scene);
        run_until(world, 0.4);
        double speed = has_air ? sqrt(2 * AREAL_MASS * GRAVITY / (1.204 * 1.28)) : 0.4 * GRAVITY;
        assert_within(object_of(world, 0).velocity[2], -speed, 0.002 * speed);
        dn_world_destroy(world);
    }
}

/* Peirce's overhang: the heavy elastica's chord dips 41.5 degrees at twice the bending length. */
static void a_strip_droops_as_the_heavy_elastica(void **state)
{
    (void)state;
    double length = 2 * 0.02126, cell = length / 12;
    test_scene scene;
    scene_init(&scene);
    dn_film_def *film = add_vbd_film(&scene, length + cell, 2 * cell, 13, 2, v3((length - cell) / 2, 0, 0));
    film->normal_drag = 100;
    add_pin(&scene, -1, 1.01 * cell - (length + cell) / 2);
    dn_world *world = create_world(&scene);
    run_until(world, 1);
    vec3 tip = vertex_of(world, 0, 27);
    print_message("chord %.2f degrees\n", atan2(-tip.z, tip.x) * 180 / DN_PI);
    assert_within(atan2(-tip.z, tip.x) * 180 / DN_PI, 41.5, 2);
    dn_world_destroy(world);
}

static void a_film_sticks_below_the_friction_angle_and_slides_above_it(void **state)
{
    (void)state;
    for (int slides = 0; slides < 2; slides++) {
        double angle = atan(0.4) + (slides ? 2 : -2) * DN_PI / 180;
        test_scene scene;
        scene_init(&scene);
        v3_store(scene.world.gravity, v3(GRAVITY * sin(angle), 0, -GRAVITY * cos(angle)));
        add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0))->friction = 0.4;
        dn_film_def *film = add_vbd_film(&scene, 0.05, 0.05, 2, 2, v3(0, 0, RADIUS));
        film->friction = 0.4;
        film->air_density = 0;
        dn_world *world = create_world(&scene);
        run_until(world, 0.2);
        double before = object_of(world, 1).velocity[0], gain = GRAVITY * (sin(angle) - 0.4 * cos(angle));
        run_until(world, 0.6);
        if (slides)
            assert_within((object_of(world, 1).velocity[0] - before) / 0.4, gain, 0.1 * gain);
        else
            assert_within(object_of(world, 1).velocity[0], 0, 1e-6);
        dn_world_destroy(world);
    }
}

static void a_label_too_stiff_for_the_iterations_still_slides_as_a_whole(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    v3_store(scene.world.gravity, v3(8, 0, -5));
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0))->friction = 0.4;
    dn_film_def *film = add_vbd_film(&scene, 0.01, 0.01, 4, 4, v3(0, 0, 4.4e-4));
    film->material = DN_FILM_PET;
    film->thickness = 8e-5;
    film->air_density = 0;
    dn_world *world = create_world(&scene);
    run_until(world, 0.1);
    assert_within(object_of(world, 1).velocity[0], 0.1 * (8 - 0.4 * 5), 0.02);
    dn_world_destroy(world);
}

static dn_world *hang(double mass)
{
    test_scene scene;
    scene_init(&scene);
    add_vbd_film(&scene, 0.1, 0.025, 6, 2, v3(0, 0, 0))->rotation[1] = 90;
    add_pin(&scene, -1, -0.05);
    dn_body_def *weight = add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, -0.08));
    weight->name = "weight";
    weight->mass = mass;
    weight->diameter = 0.05;
    add_pin(&scene, 0.05, 1)->to = "weight";
    dn_world *world = create_world(&scene);
    run_until(world, 1);
    return world;
}

static void a_light_weight_hangs_truly_and_a_heavy_one_is_flagged(void **state)
{
    (void)state;
    dn_world *world = hang(0.001);
    double weight = 0.001 * GRAVITY;
    assert_within(film_force_on(world, 1, 0).z, weight, 0.05 * weight);
    assert_within(film_of(world, 1).pin_force[2], AREAL_MASS * 0.1 * 0.025 * GRAVITY, 0.05 * weight);
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
    world = hang(0.05);
    assert_true(health_of(world).flags & DN_FLAG_UNCONVERGED);
    dn_world_destroy(world);
}

static void a_roller_passes_its_weight_through_a_film(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_body_def *roller = add_body(&scene, DN_SHAPE_CYLINDER, DN_MOTION_DYNAMIC, v3(0.002, 0.001, 0.028));
    roller->diameter = 0.05;
    roller->length = 0.07;
    roller->rotation[0] = 90;
    roller->mass = 2;
    add_vbd_film(&scene, 0.04, 0.04, 4, 4, v3(0, 0, 1e-4));
    dn_world *world = create_world(&scene);
    run_until(world, 0.3);
    assert_within(film_force_on(world, 2, 1).z, 2 * GRAVITY, 0.02 * 2 * GRAVITY);
    assert_within(film_force_on(world, 2, 0).z, -2 * GRAVITY, 0.02 * 2 * GRAVITY);
    assert_within(position_of(world, 1).z, 0.025 + 2 * RADIUS, 2e-5);
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
}

static void a_drape_falls_as_it_does_under_the_barrier_solver(void **state)
{
    (void)state;
    double heights[2];
    for (int solver = 0; solver < 2; solver++) {
        test_scene scene;
        scene_drape(&scene, DN_MOTION_STATIC)->solver = solver;
        dn_world *world = create_world(&scene);
        run_until(world, 0.12);
        heights[solver] = object_of(world, 2).centre_of_mass[2];
        assert_int_equal(health_of(world).flags_seen, 0);
        dn_world_destroy(world);
    }
    assert_true(heights[0] < 0.07);
    assert_within(heights[1], heights[0], 0.002);
}

/* Returns how far any point of the film's edges enters the skin, as a fraction of the radius, by brute force.
 */
static double deepest_entry(const dn_world *world)
{
    const dn_sheet *sheet = &world->films->sheet;
    mat3 axes = axes_of(world, 1);
    vec3 centre = position_of(world, 1), half = v3(0.03, 0.03, 0.04);
    double least = INFINITY;
    for (const dn_edge *edge = sheet->edges; edge < sheet->edges + sheet->edge_count; edge++) {
        vec3 ends[2];
        for (int k = 0; k < 2; k++)
            ends[k] = m3_mul_transposed(&axes, v3_sub(v3_of(world->films->positions[edge->ends[k]]), centre));
        for (int i = 0; i <= 40; i++)
            least = dn_min(least, dn_aabb_distance2((dn_aabb){v3_scale(half, -1), half},
                                                    v3_lerp(ends[0], ends[1], i / 40.0)));
    }
    return 1 - sqrt(least) / RADIUS;
}

/* A sheet is slapped over the cube, with one iteration and a tight cap, so that the projection does the work.
 */
static double slap(dn_motion motion, double entry, dn_health *health)
{
    test_scene scene;
    dn_film_def *film = scene_drape(&scene, motion);
    film->contact_skin_entry = entry;
    film->iterations = 1;
    film->strain_cap = 0.002;
    film->air_density = 0;
    film->velocity[2] = -2;
    scene.keyframes[0] = (dn_keyframe){.time = 0.06, .position = {0, 0, 0.06}, .rotation = {0, 0, 20}};
    if (motion == DN_MOTION_KINEMATIC) {
        scene.bodies[1].drive = scene.keyframes;
        scene.bodies[1].drive_count = 1;
    }
    dn_world *world = create_world(&scene);
    double deepest = 0;
    for (int step = 0; step < 30 && dn_world_step(world) != DN_HEALTH_INVALID; step++)
        deepest = dn_max(deepest, deepest_entry(world));
    *health = health_of(world);
    dn_world_destroy(world);
    return deepest;
}

static void the_limits_keep_edges_out_of_still_driven_and_free_bodies(void **state)
{
    (void)state;
    for (dn_motion motion = DN_MOTION_STATIC; motion <= DN_MOTION_DYNAMIC; motion++) {
        dn_health on, off;
        double limited = slap(motion, 0.002, &on), unlimited = slap(motion, 0, &off);
        print_message("%.3f of the radius deep, and %.3f without the limits; flags %x and %x\n", limited,
                      unlimited, on.flags_seen, off.flags_seen);
        /* The limit is a tenth for light contacts, and more for the corners, which bear the blow. */
        assert_true(limited < 0.3 && on.worst != DN_HEALTH_INVALID);
        assert_int_equal(on.flags_seen & (DN_FLAG_PEN_WARN | DN_FLAG_PEN_FAIL), 0);
        bool is_flagged = off.flags_seen & (DN_FLAG_PEN_WARN | DN_FLAG_PEN_FAIL);
        assert_true(is_flagged || (unlimited > 2 * limited && unlimited < 1));
    }
}

/* With no iterations, the step ends where the limit on entry left the vertices. */
static void a_vertex_enters_the_skin_by_its_share_and_only_once_for_two_boxes(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.step = 0.001;
    scene.world.gravity[2] = 0;
    for (int i = 0; i < 2; i++)
        v3_store(add_body(&scene, DN_SHAPE_BOX, DN_MOTION_STATIC, v3(0, 0, -0.05))->sides, v3(0.4, 0.4, 0.1));
    dn_film_def *film = add_vbd_film(&scene, 0.02, 0.02, 1, 1, v3(0.1, 0.03, RADIUS + 1e-4));
    film->velocity[2] = -1;
    film->air_density = 0;
    dn_world *world = create_world(&scene);
    dn_films_begin(world->films, 0, 0.001);
    world->vbd->iterations = 0;
    dn_vbd_solve(world->vbd, v3(0, 0, 0));
    for (int i = 0; i < 4; i++)
        assert_within(world->films->x_feasible[i][2], RADIUS * (1 - 0.002), 1e-9);
    dn_world_destroy(world);
}

static void a_restored_world_and_the_plain_kernels_give_the_same_bytes(void **state)
{
    (void)state;
    test_scene scene;
    scene_drape(&scene, DN_MOTION_DYNAMIC);
    dn_world *whole = create_world(&scene), *other = create_world(&scene);
    run_until(whole, 0.04);
    void *buffer = saved(whole);
    run_until(whole, 0.06);
    other->films->kernels = dn_film_kernels_plain();
    other->vbd->kernels = dn_vbd_kernels_plain();
    assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(whole), NULL), DN_OK);
    run_until(other, 0.06);
    assert_same_state(whole, other);
    dn_world_destroy(other);
    scene.films->solver = DN_FILM_BARRIER;
    other = create_world(&scene);
    assert_int_equal(dn_world_restore(other, buffer, dn_world_state_size(whole), NULL), DN_INVALID_INPUT);
    free(buffer);
    dn_world_destroy(whole);
    dn_world_destroy(other);
}

static void creation_survives_failed_allocations_and_refuses_mixed_solvers(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    add_vbd_film(&scene, 0.1, 0.1, 2, 2, v3(0, 0, 0));
    assert_survives_allocation_failures(create_and_destroy, &scene);
    add_film(&scene, 0.1, 0.1, 2, 2, v3(0, 0, 1));
    assert_refused(&scene, "solver");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_triangle_or_hinge_has_two_vertices_of_one_group),
        cmocka_unit_test(a_sheet_falls_freely_and_reaches_its_terminal_speed),
        cmocka_unit_test(a_strip_droops_as_the_heavy_elastica),
        cmocka_unit_test(a_film_sticks_below_the_friction_angle_and_slides_above_it),
        cmocka_unit_test(a_label_too_stiff_for_the_iterations_still_slides_as_a_whole),
        cmocka_unit_test(a_light_weight_hangs_truly_and_a_heavy_one_is_flagged),
        cmocka_unit_test(a_roller_passes_its_weight_through_a_film),
        cmocka_unit_test(a_drape_falls_as_it_does_under_the_barrier_solver),
        cmocka_unit_test(the_limits_keep_edges_out_of_still_driven_and_free_bodies),
        cmocka_unit_test(a_vertex_enters_the_skin_by_its_share_and_only_once_for_two_boxes),
        cmocka_unit_test(a_restored_world_and_the_plain_kernels_give_the_same_bytes),
        cmocka_unit_test(creation_survives_failed_allocations_and_refuses_mixed_solvers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
