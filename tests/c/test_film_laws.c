/* Films against closed forms: bending, stretching, air, friction and reactions. */
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#define MODULUS 340e6
#define POISSON 0.439
#define THICKNESS 5e-5
#define AREAL_MASS (931 * THICKNESS)
#define DEGREE (DN_PI / 180)

static void film_scene(test_scene *scene)
{
    scene_init(scene);
    scene->world.step = 0.01;
}

static void end_healthy(dn_world *world)
{
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
}

/* The chord's dip for theta'' = -load (1 - s) cos(theta), by shooting from the free end. */
static double elastica_chord(double load)
{
    double low = 0, high = DN_PI / 2, reach = 0, drop = 0, h = 1e-3;
    for (int shot = 0; shot < 40; shot++) {
        double angle = (low + high) / 2, curvature = 0;
        reach = drop = 0;
        for (int i = 0; i < 1000 && angle > -1; i++) {
            reach += h * cos(angle);
            drop += h * sin(angle);
            curvature += h * load * (i + 0.5) * h * cos(angle);
            angle -= h * curvature;
        }
        *(angle > 0 ? &high : &low) = (low + high) / 2;
    }
    return atan2(drop, reach);
}

enum {
    ALONG = 32,
    ACROSS = 6,
    CLAMPED = 2,
    STRIP_VERTICES = (ALONG + CLAMPED + 1) * (ACROSS + 1)
};

/* A strip cut from a square grid at 45 degrees, as a mesh: every other row is shifted by half a cell, and so
 * the long sides of its triangles run either across the strip or along it. */
static void cut_on_the_bias(double cell, bool are_long_sides_across, double *vertices, uint32_t *triangles)
{
    int rows = are_long_sides_across ? ALONG + CLAMPED : ACROSS, each = STRIP_VERTICES / (rows + 1);
    for (int i = 0; i < STRIP_VERTICES; i++) {
        int row = i / each, place = i % each;
        double along_row =
            place + (row % 2 && (are_long_sides_across || (place > CLAMPED && place < each - 1)) ? 0.5 : 0);
        v3_store(vertices + 3 * i, are_long_sides_across
                                       ? v3((row - CLAMPED) * cell, 2 * along_row * cell, 0)
                                       : v3((along_row - CLAMPED) * cell, row * cell / 2, 0));
        if (row == rows || place == each - 1)
            continue;
        uint32_t a = (uint32_t)i, b = a + 1, c = a + (uint32_t)each, d = c + 1;
        const uint32_t pair[2][6] = {{a, b, c, b, d, c}, {a, b, d, a, d, c}};
        for (int k = 0; k < 6; k++)
            *triangles++ = pair[row % 2][k];
    }
}

static double cantilever_chord(double length, int layout)
{
    double cell = length / ALONG, vertices[3 * STRIP_VERTICES];
    uint32_t triangles[6 * (ALONG + CLAMPED) * ACROSS];
    test_scene scene;
    film_scene(&scene);
    dn_film_def *film =
        add_film(&scene, (ALONG + CLAMPED) * cell, ACROSS * cell, ALONG + CLAMPED, ACROSS, v3(0, 0, 0));
    double root = layout == 0 ? (CLAMPED - ALONG) * cell / 2 : 0;
    int tip = ACROSS / 2 * (ALONG + CLAMPED + 1) + ALONG + CLAMPED;
    if (layout > 0) {
        cut_on_the_bias(cell, layout == 1, vertices, triangles);
        film->vertices = vertices;
        film->vertex_count = STRIP_VERTICES;
        film->triangles = triangles;
        film->triangle_count = sizeof triangles / sizeof *triangles / 3;
        tip = layout == 1 ? STRIP_VERTICES - 1 - ACROSS / 2 : tip;
    }
    film->damping = 0.03;
    add_pin(&scene, -1, root);
    dn_world *world = create_world(&scene);
    run_until(world, 1.5);
    vec3 end = vertex_of(world, 0, tip);
    end_healthy(world);
    return atan2(-end.z, end.x - root);
}

static void a_strip_droops_as_the_heavy_elastica_however_it_is_meshed(void **state)
{
    (void)state;
    double bending = MODULUS * pow(THICKNESS, 3) / (12 * (1 - POISSON * POISSON)),
           length = cbrt(bending / (AREAL_MASS * GRAVITY));
    assert_within(elastica_chord(8) / DEGREE, 41.5, 0.1); /* as ASTM D1388 has it */
    for (int layout = 0; layout < 3; layout++)
        for (int ratio = 1; ratio <= 3; ratio++) {
            double found = cantilever_chord(ratio * length, layout) / DEGREE,
                   expected = elastica_chord(ratio * ratio * ratio) / DEGREE;
            print_message("layout %d, L/c %d: %.2f degrees against %.2f\n", layout, ratio, found, expected);
            assert_within(found, expected, 2);
        }
}

/* A strip that hangs from pins, with a weight pinned under it. */
static void scene_hang(test_scene *scene, double mass, double step)
{
    film_scene(scene);
    scene->world.step = step;
    dn_film_def *film = add_film(scene, 0.2, 0.025, 16, 2, v3(0, 0, 0));
    film->rotation[1] = 90;
    add_pin(scene, -1, -0.1);
    if (mass == 0)
        return;
    dn_body_def *weight = add_body(scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, -0.13));
    weight->name = "weight";
    weight->mass = mass;
    weight->diameter = 0.05;
    add_pin(scene, 0.1, 1)->to = "weight";
}

static void a_strip_carries_a_weight_and_stretches_as_hooke_says(void **state)
{
    (void)state;
    const double cases[][2] = {{0.5, 0.01}, {0.5, 0.004}, {0.05, 0.01}, {0.005, 0.004}, {0.005, 0.001}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_scene scene;
        scene_hang(&scene, cases[i][0], cases[i][1]);
        scene.films->damping = 0.01;
        dn_world *world = create_world(&scene);
        run_until(world, 0.6);
        double weight = cases[i][0] * GRAVITY, own = AREAL_MASS * 0.2 * 0.025 * GRAVITY,
               strain = (weight + own / 2) / (MODULUS * THICKNESS * 0.025);
        assert_within(film_force_on(world, 1, 0).z, weight, 0.002 * weight);
        assert_within(film_of(world, 1).pin_force[2], own, 0.002 * weight);
        /* The pinned ends cannot narrow, which stiffens it a little. */
        assert_within((-0.13 - position_of(world, 0).z) / 0.2, 0.97 * strain, 0.03 * strain);
        end_healthy(world);
    }
}

static void a_hanging_strip_comes_to_rest_at_any_step(void **state)
{
    (void)state;
    const double steps[] = {0.01, 0.005, 0.002};
    for (int i = 0; i < 3; i++) {
        test_scene scene;
        scene_hang(&scene, 0, steps[i]);
        dn_world *world = create_world(&scene);
        double weight = AREAL_MASS * 0.2 * 0.025 * GRAVITY;
        for (run_until(world, 0.6); dn_world_time(world) < 1; dn_world_step(world))
            assert_within(film_of(world, 0).pin_force[2], weight, 0.002 * weight);
        end_healthy(world);
    }
}

static void a_flat_sheet_falls_at_its_terminal_speed_and_does_not_drift(void **state)
{
    (void)state;
    for (int has_air = 0; has_air < 2; has_air++) {
        test_scene scene;
        film_scene(&scene);
        dn_film_def *film = add_film(&scene, 0.3, 0.2, 9, 6, v3(0, 0, 0));
        film->air_density *= has_air;
        film->rotation[2] = 25;
        dn_world *world = create_world(&scene);
        run_until(world, 1);
        double speed = has_air ? sqrt(2 * AREAL_MASS * GRAVITY / (1.204 * 1.28)) : GRAVITY;
        dn_object_state sheet = object_of(world, 0);
        assert_within(sheet.velocity[2], -speed, 1e-3 * speed);
        assert_within(hypot(sheet.centre_of_mass[0], sheet.centre_of_mass[1]), 0, 1e-7);
        end_healthy(world);
    }
}

static void a_film_sticks_below_the_friction_angle_and_slides_above_it(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++) {
        double friction = i < 2 ? 0.4 : 0.7, angle = atan(friction) + (i % 2 ? 0.5 : -0.5) * DEGREE;
        test_scene scene;
        film_scene(&scene);
        v3_store(scene.world.gravity, v3(GRAVITY * sin(angle), 0, -GRAVITY * cos(angle)));
        add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0))->friction = friction;
        dn_film_def *film = add_film(&scene, 0.1, 0.1, 5, 5, v3(0, 0, 1e-4));
        film->friction = friction;
        film->air_density = 0;
        film->rotation[2] = 20;
        dn_world *world = create_world(&scene);
        run_until(world, 1);
        dn_object_state before = object_of(world, 1);
        run_until(world, 3);
        dn_object_state after = object_of(world, 1);
        double gain = GRAVITY * (sin(angle) - friction * cos(angle));
        if (i % 2)
            assert_within((after.velocity[0] - before.velocity[0]) / 2, gain, 0.01 * gain);
        else
            assert_within(after.centre_of_mass[0], before.centre_of_mass[0], 1e-7);
        end_healthy(world);
    }
}

enum {
    ARC_CELLS = 16,
    LEG_CELLS = 12,
    BAND_ROWS = ARC_CELLS + 2 * LEG_CELLS + 1
};

/* A band over half of a cylinder, with a weight on one end. The other is drawn slowly down or up. */
static double capstan_ratio(double friction, double travel)
{
    double vertices[3 * 2 * BAND_ROWS], radius = 0.03, cell = DN_PI * radius / ARC_CELLS;
    uint32_t triangles[6 * (BAND_ROWS - 1)], ends[2][2] = {{0, 1}, {2 * BAND_ROWS - 2, 2 * BAND_ROWS - 1}};
    for (int i = 0; i < 2 * BAND_ROWS; i++) {
        int row = i / 2 - LEG_CELLS;
        double arc = dn_clamp(row, 0, ARC_CELLS), angle = DN_PI * arc / ARC_CELLS;
        v3_store(vertices + 3 * i, v3(-radius * cos(angle), i % 2 ? 0.01 : -0.01,
                                      radius * sin(angle) - cell * fabs(row - arc)));
    }
    for (uint32_t i = 0; i < 6 * (BAND_ROWS - 1); i++)
        triangles[i] = 2 * (i / 6) + (const uint32_t[]){0, 2, 3, 0, 3, 1}[i % 6];
    test_scene scene;
    film_scene(&scene);
    dn_body_def *drum = add_body(&scene, DN_SHAPE_CYLINDER, DN_MOTION_STATIC, v3(0, 0, 0));
    drum->diameter = 2 * (radius - 5e-4);
    drum->length = 0.1;
    drum->rotation[0] = 90;

    drum->friction = friction;
    dn_body_def *weight =
        add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(-radius, 0, -LEG_CELLS * cell - 0.02));
    weight->name = "weight";
    weight->mass = 0.02;
    weight->diameter = 0.02;
    dn_film_def *film = add_film(&scene, 1, 1, 1, 1, v3(0, 0, 0));
    film->vertices = vertices;
    film->vertex_count = 2 * BAND_ROWS;
    film->friction = friction;
    film->triangles = triangles;
    film->triangle_count = 2 * (BAND_ROWS - 1);
    film->damping = 0.01;
    dn_pin_def *hung = add_pin(&scene, 0, 0), *drawn = add_pin(&scene, 0, 0);
    hung->vertices = ends[0];
    hung->vertex_count = 2;
    hung->to = "weight";
    scene.keyframes[0] = (dn_keyframe){.time = 2, .position = {0, 0, travel}};
    drawn->vertices = ends[1];
    drawn->vertex_count = 2;
    drawn->drive = scene.keyframes;

    drawn->drive_count = 1;
    dn_world *world = create_world(&scene);
    double pull = 0, load = 0;
    for (run_until(world, 0.8); dn_world_time(world) < 1.2; dn_world_step(world)) {
        load += film_force_on(world, 2, 1).z;
        pull -= film_of(world, 2).pin_force[2] + film_force_on(world, 2, 1).z;
    }
    end_healthy(world);
    return travel < 0 ? pull / load : load / pull;
}

static void a_band_on_a_cylinder_follows_the_capstan_law(void **state)
{
    (void)state;
    const double cases[][2] = {{0.4, -0.04}, {0.4, 0.04}, {0.7, -0.04}};
    for (int i = 0; i < 3; i++) {
        double expected = exp(cases[i][0] * DN_PI), found = capstan_ratio(cases[i][0], cases[i][1]);
        print_message("friction %g: %.3f against %.3f\n", cases[i][0], found, expected);
        assert_within(found, expected, 0.05 * expected);
    }
}

static void a_drape_at_rest_loads_each_body_with_its_share_of_the_weight(void **state)
{
    (void)state;
    test_scene scene;
    film_scene(&scene);
    add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_body_def *box = add_body(&scene, DN_SHAPE_BOX, DN_MOTION_DYNAMIC, v3(0, 0, 0.025));
    v3_store(box->sides, v3(0.1, 0.1, 0.05));
    box->mass = 0.02;
    add_film(&scene, 0.3, 0.3, 12, 12, v3(0.02, 0, 0.052));
    dn_world *world = create_world(&scene);
    run_until(world, 1.5);
    double weight = AREAL_MASS * 0.09 * GRAVITY;
    vec3 on_floor = film_force_on(world, 2, 0), on_box = film_force_on(world, 2, 1);
    assert_true(on_floor.z < -0.1 * weight && on_box.z < -0.1 * weight);
    assert_within(v3_distance(v3_add(on_floor, on_box), v3(0, 0, -weight)), 0, 0.01 * weight);
    assert_within(object_of(world, 0).contact_force[2], -weight - 0.02 * GRAVITY, 0.01 * weight);
    assert_within(object_of(world, 2).contact_force[2], weight, 0.01 * weight);
    end_healthy(world);
}

static void a_heavy_body_passes_its_weight_through_a_film(void **state)
{
    (void)state;
    for (int shape = DN_SHAPE_BOX; shape <= DN_SHAPE_CYLINDER; shape++) {
        test_scene scene;
        film_scene(&scene);
        add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
        dn_body_def *body = add_body(&scene, (dn_shape_kind)shape, DN_MOTION_DYNAMIC, v3(0.002, 0.001, 0.03));
        v3_store(body->sides, v3(0.05, 0.05, 0.05));
        body->diameter = 0.05;
        body->length = 0.07;
        body->rotation[0] = 90;
        body->mass = 2;
        add_film(&scene, 0.12, 0.12, 8, 8, v3(0, 0, 1e-4));
        dn_world *world = create_world(&scene);
        run_until(world, 0.3);
        assert_within(film_force_on(world, 2, 1).z, 2 * GRAVITY, 0.02 * GRAVITY);
        assert_within(film_force_on(world, 2, 0).z, -2 * GRAVITY, 0.02 * GRAVITY);
        /* Later the capsule starts to roll over the film's vertices, and its force chatters. */
        double means[2] = {0};
        for (int step = 0; step < 30; step++) {
            dn_world_step(world);
            for (int object = 0; object < 2; object++)
                means[object] += film_force_on(world, 2, object).z / 30;
        }
        assert_within(means[1], 2 * GRAVITY, 0.02 * GRAVITY);
        assert_within(means[0], -2 * GRAVITY, 0.02 * GRAVITY);
        assert_within(position_of(world, 1).z, 0.0255, 5e-4);
        end_healthy(world);
    }
}

/* Two pads close on a strip and lift it. Returns the slip over the last second, and their squeeze. */
static double pinch_slip(double mass, double *squeeze)
{
    test_scene scene;
    film_scene(&scene);
    for (int k = 0; k < 2; k++) {
        double x = (k ? 1 : -1) * (0.005 + 3.5e-4);
        dn_body_def *pad = add_body(&scene, DN_SHAPE_BOX, DN_MOTION_KINEMATIC, v3(x, 0, 0.021));
        v3_store(pad->sides, v3(0.01, 0.04, 0.02));
        scene.keyframes[k] = (dn_keyframe){.time = 1, .position = {x, 0, 0.121}};
        pad->drive = scene.keyframes + k;
        pad->drive_count = 1;
        pad->friction = 0.5;
    }
    dn_body_def *weight = add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0, 0, -0.08));
    weight->name = "weight";
    weight->mass = mass;
    weight->diameter = 0.04;
    dn_film_def *film = add_film(&scene, 0.1, 0.03, 10, 3, v3(0, 0, 0));
    film->rotation[1] = 90;
    film->friction = 0.5;
    add_pin(&scene, 0.05, 1)->to = "weight";
    dn_world *world = create_world(&scene);
    run_until(world, 0.05);
    *squeeze = film_force_on(world, 3, 1).x;
    run_until(world, 1.5);
    double before = vertex_of(world, 3, 3).z;
    run_until(world, 2.5);
    double slip = before - vertex_of(world, 3, 3).z;
    dn_world_destroy(world);
    return before < 0.119 ? INFINITY : slip;
}

static void a_pinch_at_half_its_limit_does_not_creep_and_one_past_it_slips(void **state)
{
    (void)state;
    double squeeze = 0, again = 0;
    pinch_slip(1e-3, &squeeze);
    double limit = 2 * 0.5 * squeeze / GRAVITY, slip = pinch_slip(0.5 * limit, &again);
    print_message("squeezed by %.3g N, it creeps %.2g m/s\n", squeeze, slip);
    assert_within(slip, 0, 1e-6);
    assert_true(pinch_slip(1.15 * limit, &again) > 1e-3);
}

static void a_ball_and_a_free_sheet_keep_their_momentum(void **state)
{
    (void)state;
    test_scene scene;
    film_scene(&scene);
    v3_store(scene.world.gravity, v3(0, 0, 0));
    dn_body_def *ball = add_body(&scene, DN_SHAPE_SPHERE, DN_MOTION_DYNAMIC, v3(0.03, 0.01, 0.03));
    ball->diameter = 0.04;
    ball->mass = 0.002;
    v3_store(ball->velocity, v3(0.2, 0, -1));
    add_film(&scene, 0.2, 0.2, 10, 10, v3(0, 0, 0))->air_density = 0;
    dn_world *world = create_world(&scene);
    run_until(world, 0.4);
    dn_object_state a = object_of(world, 0), b = object_of(world, 1);
    vec3 momentum = v3_mul_add(v3_scale(v3_load(a.velocity), a.mass), v3_load(b.velocity), b.mass);
    assert_true(b.velocity[2] < -0.2 && a.energy + b.energy < 0.002 * 1.04 / 2);
    assert_within(v3_distance(momentum, v3(4e-4, 0, -0.002)), 0, 0.01 * 0.002);
    end_healthy(world);
}

static void a_swing_halves_its_error_with_its_step(void **state)
{
    (void)state;
    vec3 tips[4];
    for (int i = 0; i < 4; i++) {
        test_scene scene;
        film_scene(&scene);
        scene.world.step = 0.008 / (1 << i);
        add_film(&scene, 0.06, 0.02, 9, 3, v3(0, 0, 0));
        add_pin(&scene, -1, -0.02);
        dn_world *world = create_world(&scene);
        run_until(world, 0.12);
        tips[i] = vertex_of(world, 0, 9);
        end_healthy(world);
    }
    for (int i = 0; i < 2; i++)
        assert_true(v3_distance(tips[i], tips[i + 1]) > 1.7 * v3_distance(tips[i + 1], tips[i + 2]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_strip_droops_as_the_heavy_elastica_however_it_is_meshed),
        cmocka_unit_test(a_strip_carries_a_weight_and_stretches_as_hooke_says),
        cmocka_unit_test(a_hanging_strip_comes_to_rest_at_any_step),
        cmocka_unit_test(a_flat_sheet_falls_at_its_terminal_speed_and_does_not_drift),
        cmocka_unit_test(a_film_sticks_below_the_friction_angle_and_slides_above_it),
        cmocka_unit_test(a_band_on_a_cylinder_follows_the_capstan_law),
        cmocka_unit_test(a_drape_at_rest_loads_each_body_with_its_share_of_the_weight),
        cmocka_unit_test(a_heavy_body_passes_its_weight_through_a_film),
        cmocka_unit_test(a_pinch_at_half_its_limit_does_not_creep_and_one_past_it_slips),
        cmocka_unit_test(a_ball_and_a_free_sheet_keep_their_momentum),
        cmocka_unit_test(a_swing_halves_its_error_with_its_step),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
