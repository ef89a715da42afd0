/* Resting, sliding, tipping, landing and stacking, against mechanics. */
#include "core/math/random.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

enum {
    JUMBLES = 6
};

static void slope(test_scene *scene, double degrees, double friction)
{
    scene_init(scene);
    v3_store(scene->world.gravity,
             v3(GRAVITY * sin(degrees * DN_PI / 180), 0, -GRAVITY * cos(degrees * DN_PI / 180)));
    add_body(scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0))->friction = friction;
}

static double speed_gain(dn_world *world, double from, double to)
{
    run_until(world, from);
    double before = object_of(world, 1).velocity[0];
    run_until(world, to);
    return (object_of(world, 1).velocity[0] - before) / (to - from);
}

static void a_carton_sticks_below_the_friction_angle_and_slides_above_it(void **state)
{
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        double degrees = atan(0.5) * 180 / DN_PI + side, angle = degrees * DN_PI / 180;
        test_scene scene;
        slope(&scene, degrees, 0.5);
        add_carton(&scene, 2, v3(0, 0, 0.0425))->rotation[2] = 25;
        dn_world *world = create_world(&scene);
        run_until(world, 1);
        vec3 before = position_of(world, 1);
        double gain = speed_gain(world, 1, 5), expected = GRAVITY * (sin(angle) - 0.5 * cos(angle));
        if (side < 0)
            assert_within(v3_distance(position_of(world, 1), before), 0, 5e-7);
        else
            assert_within(gain, expected, 0.01 * expected);
        dn_world_destroy(world);
    }
}

static void a_tall_carton_tips_when_its_weight_passes_its_edge(void **state)
{
    (void)state;
    for (int side = -1; side <= 1; side += 2) {
        test_scene scene;
        slope(&scene, atan(0.1 / 0.3) * 180 / DN_PI + 0.5 * side, 2);
        dn_carton_def *box = add_carton(&scene, 1, v3(0, 0, 0.15));
        v3_store(box->sides, v3(0.1, 0.2, 0.3));
        box->contents_support = DN_CONTENTS_ON_FRAME;
        dn_world *world = create_world(&scene);
        run_until(world, 3);
        assert_within(axes_of(world, 1).axis[2].z, side < 0 ? 1 : 0, 1e-3);
        dn_world_destroy(world);
    }
}

static void round_bodies_roll_as_their_inertia_says(void **state)
{
    (void)state;
    const dn_shape_kind shapes[] = {DN_SHAPE_SPHERE, DN_SHAPE_CYLINDER, DN_SHAPE_CAPSULE};
    const double shares[] = {5.0 / 7, 2.0 / 3, 1 / (1 + (0.5 * 2 + 0.4 * 4 / 3) / (2 + 4.0 / 3))};
    for (int i = 0; i < 6; i++) {
        test_scene scene;
        slope(&scene, 10, 0.5);
        if (i >= 3) {
            scene.bodies[0].shape = DN_SHAPE_BOX;
            scene.bodies[0].position[2] = -0.05;
            scene.bodies[0].sides[0] = scene.bodies[0].sides[1] = 4;
        }
        dn_body_def *body = add_body(&scene, shapes[i % 3], DN_MOTION_DYNAMIC, v3(0, 0, 0.05));
        body->length = 0.2;
        body->rotation[0] = 90;
        dn_world *world = create_world(&scene);
        double expected = shares[i % 3] * GRAVITY * sin(10 * DN_PI / 180);
        assert_within(speed_gain(world, 0.2, 1), expected, 0.005 * expected);
        dn_world_destroy(world);
    }
}

static void a_stack_passes_its_weight_down_and_stays(void **state)
{
    (void)state;
    test_scene scene;
    slope(&scene, 0, 0.5);
    for (int i = 0; i < 6; i++) {
        dn_carton_def *box = add_carton(&scene, 1, v3(0.01 * (i % 2), 0, 0.0425 + 0.086 * i));
        box->rotation[2] = i < 3 ? 0 : 35 * i;
        box->solver = i == 4 ? DN_CARTON_RIGID : DN_CARTON_MODAL;
    }
    dn_world *world = create_world(&scene);
    run_until(world, 3);
    vec3 top = position_of(world, 6);
    run_until(world, 4);
    assert_true(v3_distance(position_of(world, 6), top) < 1e-6);
    assert_within(top.z, 5.5 * 0.085, 0.003);
    assert_within(object_of(world, 0).contact_force[2], -6 * object_of(world, 1).mass * GRAVITY, 0.05);
    assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
    dn_world_destroy(world);
}

static void a_ball_dents_a_face_as_a_point_load_does(void **state)
{
    (void)state;
    double dents[2];
    for (int is_ball = 0; is_ball < 2; is_ball++) {
        test_scene scene;
        slope(&scene, 0, 0.5);
        dn_carton_def *box = add_carton(&scene, 0, v3(0, 0, 0.0425));
        box->damping = 1;
        if (is_ball) {
            add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, 0.135))->mass = 1;
        } else {
            dn_load_def *load = add_load(&scene, "box");
            load->face = DN_FACE_PLUS_Z;
            load->force[2] = -GRAVITY;
        }
        dn_world *world = create_world(&scene);
        run_until(world, 2);
        dents[is_ball] = deflection_of(world, 1 + is_ball, DN_FACE_PLUS_Z, 0.5, 0.5);
        if (is_ball)
            assert_within(position_of(world, 1).z, 0.135 + dents[1], 5e-5);
        dn_world_destroy(world);
    }
    assert_true(dents[0] < -1e-3);
    assert_within(dents[1], dents[0], -0.01 * dents[0]);
}

static void a_ball_on_a_face_rings_down_at_the_boards_damping(void **state)
{
    (void)state;
    test_scene scene;
    slope(&scene, 0, 0.5);
    add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, 0.135))->mass = 2;
    dn_carton_def *box = add_carton(&scene, 0, v3(0, 0, 0.0425));
    box->fixed = true;
    box->modes = 1;
    box->crease_stiffness = 0;
    dn_world *world = create_world(&scene);
    double swings[2] = {0}, times[2] = {0};
    run_until(world, 5);
    double rest = position_of(world, 1).z, rate = sqrt(GRAVITY / (0.135 - rest));
    for (dn_world_reset(world); dn_world_time(world) < 1.2; dn_world_step(world)) {
        int late = dn_world_time(world) > 0.9;
        double swing = dn_world_time(world) > 0.2 ? fabs(position_of(world, 1).z - rest) : 0;
        if (swing > swings[late]) {
            swings[late] = swing;
            times[late] = dn_world_time(world);
        }
    }
    assert_within(log(swings[0] / swings[1]) / (rate * (times[1] - times[0])), 0.03, 0.004);
    dn_world_destroy(world);
}

static void a_driven_punch_bends_a_face_and_feels_its_stiffness(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.gravity[2] = 0;
    dn_body_def *punch = add_body(&scene, DN_SHAPE_CAPSULE, DN_MOTION_KINEMATIC, v3(0, 0, 0.095));
    punch->diameter = 0.01;
    scene.keyframes[0] = (dn_keyframe){.time = 0.5, .position = {0, 0, 0.0925 - 0.008}};
    punch->drive = scene.keyframes;
    punch->drive_count = 1;
    dn_carton_def *box = add_carton(&scene, 0, v3(0, 0, 0));
    box->fixed = true;
    box->crease_stiffness = 0;
    box->transverse_shear = false;
    box->modes = 7;
    box->d11 = 4;
    box->d22 = 2.1;
    box->d12 = 0.77;
    box->d66 = 0.96;
    dn_world *world = create_world(&scene);
    run_until(world, 0.7);
    /* Navier's series gives 0.229 mm a newton. */
    assert_within(object_of(world, 0).contact_force[2], 8 / 0.229, 0.02 * 8 / 0.229);
    assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
    dn_world_destroy(world);
}

static void cartons_that_collide_keep_their_momentum_and_lose_energy(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    scene.world.gravity[2] = 0;
    add_carton(&scene, 2, v3(0, 0, 0))->angular_velocity[2] = 3;
    dn_carton_def *other = add_carton(&scene, 0.5, v3(0.04, 0.05, 0.3));
    other->velocity[2] = -1.5;
    other->rotation[0] = 35;
    other->rotation[1] = 20;
    dn_world *world = create_world(&scene);
    vec3 momenta[2] = {0}, spins[2] = {0};
    double energies[2] = {0};
    for (int when = 0; when < 2; when++) {
        run_until(world, when);
        for (int i = 0; i < 2; i++) {
            dn_object_state box = object_of(world, i);
            vec3 momentum = v3_scale(v3_load(box.velocity), box.mass);
            momenta[when] = v3_add(momenta[when], momentum);
            spins[when] = v3_add(spins[when], v3_add(v3_load(box.angular_momentum),
                                                     v3_cross(v3_load(box.centre_of_mass), momentum)));
            energies[when] += box.energy;
        }
    }
    assert_true(object_of(world, 0).velocity[2] < -0.1 && energies[1] < 0.95 * energies[0]);
    assert_true(v3_distance(momenta[0], momenta[1]) < 1e-9);
    assert_true(v3_distance(spins[0], spins[1]) < 1e-6 * v3_length(spins[0]));
    dn_world_destroy(world);
}

static void a_carton_slides_over_the_seam_between_two_tables(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    for (int i = 0; i < 2; i++)
        v3_store(add_body(&scene, DN_SHAPE_BOX, DN_MOTION_STATIC, v3(i, 0, -0.05))->sides, v3(1, 1, 0.1));
    add_carton(&scene, 2, v3(0.2, 0, 0.0425))->velocity[0] = 2.5;
    dn_world *world = create_world(&scene);
    run_until(world, 1);
    assert_within(position_of(world, 2).x, 0.2 + 2.5 * 2.5 / (2 * 0.5 * GRAVITY), 0.005);
    dn_world_destroy(world);
}

static void a_driven_table_carries_a_carton_along(void **state)
{
    (void)state;
    test_scene scene;
    scene_init(&scene);
    dn_body_def *table = add_body(&scene, DN_SHAPE_CYLINDER, DN_MOTION_KINEMATIC, v3(0, 0, -0.05));
    table->diameter = 1;
    scene.keyframes[0] = (dn_keyframe){.time = 4, .position = {0.5, 0, 0.05}, .rotation = {0, 0, 270}};
    table->drive = scene.keyframes;
    table->drive_count = 1;
    add_carton(&scene, 2, v3(0.2, 0, 0.0425));
    dn_world *world = create_world(&scene);
    run_until(world, 2);
    assert_within(position_of(world, 1).y, 0.2 * sin(135 * DN_PI / 180), 5e-4);
    run_until(world, 4.2);
    assert_within(v3_distance(position_of(world, 1), v3(0.5, -0.2, 0.1425)), 0, 5e-4);
    dn_world_destroy(world);
}

/* A tray of five hulls, as a collider would have it. */
static dn_collider *tray(void)
{
    const double boxes[5][6] = {{-0.4, -0.4, -0.02, 0.4, 0.4, 0},
                                {-0.42, -0.4, 0, -0.4, 0.4, 2},
                                {0.4, -0.4, 0, 0.42, 0.4, 2},
                                {-0.4, -0.42, 0, 0.4, -0.4, 2},
                                {-0.4, 0.4, 0, 0.4, 0.42, 2}};
    double points[5 * 24];
    for (int i = 0; i < 5 * 24; i++)
        points[i] = boxes[i / 24][i % 3 + 3 * (i / 3 % 8 >> i % 3 & 1)];
    dn_collider *collider = NULL;
    assert_int_equal(dn_collider_create(points, (const size_t[]){8, 8, 8, 8, 8}, 5, NULL, &collider, NULL),
                     DN_OK);
    return collider;
}

static double total_energy(const dn_world *world)
{
    double energy = 0;
    for (int i = 1; i < (int)dn_world_object_count(world); i++) {
        dn_object_state object = object_of(world, i);
        energy += object.energy + object.mass * GRAVITY * object.centre_of_mass[2];
    }
    return energy;
}

static void a_jumble_lands_in_a_tray_of_hulls_without_sinking_or_gaining_energy(void **state)
{
    (void)state;
    uint64_t random = 1;
    double rock_points[36];
    for (size_t i = 0; i < 12; i++)
        v3_store(rock_points + 3 * i, v3_scale(dn_random_vector(&random), 0.06));
    dn_collider *hulls = tray(), *rock = NULL;
    assert_int_equal(dn_collider_create(rock_points, &(size_t){12}, 1, NULL, &rock, NULL), DN_OK);
    for (int trial = 0; trial < JUMBLES; trial++) {
        test_scene scene;
        scene_init(&scene);
        add_body(&scene, DN_SHAPE_HULLS, DN_MOTION_STATIC, v3(0, 0, 0))->hulls = hulls;
        for (int i = 0; i < 8; i++) {
            vec3 at = v3_mul_add(v3(i % 2 * 0.4 - 0.2, 0, 0.2 + 0.1 * i), dn_random_vector(&random), 0.005),
                 turn = v3_scale(dn_random_vector(&random), 180);
            at.y = 0.12 * (i % 4 < 2 ? 1 : -1);
            if (i % 3 == 0) {
                dn_carton_def *box = add_carton(&scene, 0.3 * dn_random_uniform(&random), at);
                v3_store(box->sides, v3(0.2, 0.15, 0.1));
                v3_store(box->rotation, turn);
            } else {
                dn_body_def *body =
                    add_body(&scene, (dn_shape_kind)scene.world.body_count, DN_MOTION_DYNAMIC, at);
                body->hulls = rock;
                body->diameter = 0.08;
                body->length = 0.15;

                body->mass = 0.1 + 0.3 * dn_random_uniform(&random);
                v3_store(body->rotation, turn);
                v3_store(body->velocity, v3(-3 * at.x, -3 * at.y, 0));
            }
        }
        dn_world *world = create_world(&scene);
        double start = total_energy(world), least = start;
        while (dn_world_time(world) < 2) {
            run_until(world, dn_world_time(world) + 0.004);
            least = dn_min(least, total_energy(world));
            assert_true(total_energy(world) < least + 0.005 * start);
        }
        assert_int_equal(health_of(world).flags_seen, 0);
        for (int i = 1; i <= 8; i++)
            assert_within(position_of(world, i).z, 0.16, 0.15);
        dn_world_destroy(world);
    }
    dn_collider_destroy(hulls);
    dn_collider_destroy(rock);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_carton_sticks_below_the_friction_angle_and_slides_above_it),
        cmocka_unit_test(a_tall_carton_tips_when_its_weight_passes_its_edge),
        cmocka_unit_test(round_bodies_roll_as_their_inertia_says),
        cmocka_unit_test(a_stack_passes_its_weight_down_and_stays),
        cmocka_unit_test(a_ball_dents_a_face_as_a_point_load_does),
        cmocka_unit_test(a_ball_on_a_face_rings_down_at_the_boards_damping),
        cmocka_unit_test(a_driven_punch_bends_a_face_and_feels_its_stiffness),
        cmocka_unit_test(cartons_that_collide_keep_their_momentum_and_lose_energy),
        cmocka_unit_test(a_carton_slides_over_the_seam_between_two_tables),
        cmocka_unit_test(a_driven_table_carries_a_carton_along),
        cmocka_unit_test(a_jumble_lands_in_a_tray_of_hulls_without_sinking_or_gaining_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
