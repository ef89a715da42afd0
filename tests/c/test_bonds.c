/* Adhesive: the cohesive zone model, a Hertzian roller, other pressers, and Kendall's peel. */
#include "sim/film/cohesive_zone.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#include <stdlib.h>

#define STEP 0.01
#define THICKNESS 8e-5
#define REST (THICKNESS / 2 + 4e-4) /* the mid-surface's height over its substrate */
#define ENERGY 380.0
#define DOSE 36600.0

/* ASTM D3330's roller. A slice of it, as wide as the label, has the same line load on fewer vertices. */
#define RADIUS 0.047625
#define LINE_LOAD (2.04 * GRAVITY / 0.04445)
#define SIDE 0.01
#define TUBE 0.025
#define START 0.011 /* from the roller to the label's middle, along the substrate */

enum {
    SUBSTRATE,
    PRESSER,
    FIRST_GUIDE,
    GUIDES = 4,
    ROLLED_LABEL = FIRST_GUIDE + GUIDES,
    MAX_VERTICES = 100
};

typedef struct rig {
    test_scene scene;
    dn_adhesive_def adhesive;
    double vertices[3 * MAX_VERTICES];
    uint32_t triangles[6 * MAX_VERTICES];
    bool is_on_tube;
} rig;

static dn_film_def *begin_rig(rig *r, double length, double width, int columns, int rows)
{
    scene_init(&r->scene);
    r->scene.world.step = STEP;
    r->is_on_tube = false;
    add_body(&r->scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    dn_film_def *film = add_film(&r->scene, length, width, columns, rows, v3(0, 0, REST));
    dn_adhesive_def_init(&r->adhesive, sizeof r->adhesive);
    film->material = DN_FILM_PET;
    film->thickness = THICKNESS;
    film->adhesive = &r->adhesive;
    return film;
}

static void move_to(dn_world *world, int object, vec3 place)
{
    assert_int_equal(
        dn_world_move(world, object, &(dn_pose){{place.x, place.y, place.z}, {1, 0, 0, 0}}, NULL), DN_OK);
}

static void end_healthy(dn_world *world)
{
    assert_int_equal(health_of(world).flags_seen, 0);
    dn_world_destroy(world);
}

static void a_bond_takes_its_work_in_every_direction(void **state)
{
    (void)state;
    const vec3 up = v3(0, 0, 1), directions[] = {up, v3(1, 0, 0), v3_normalize(v3(1, -2, 1))};
    for (int i = 0; i < 3; i++) {
        dn_cohesive_zone cohesion = {3, 0.01, 0};
        double work = 0, h = 1.1 * cohesion.failure_opening / 1100;
        for (int k = 0; k < 1100; k++)
            work -=
                h * v3_dot(directions[i],
                           dn_cohesive_force(&cohesion, v3_scale(directions[i], (k + 0.5) * h), up, NULL));
        assert_within(work, 3, 1e-9);
    }
    assert_within(v3_length(dn_cohesive_force(&(dn_cohesive_zone){3, 0.01, 0}, v3(0, 0, -1e-3), up, NULL)), 0,
                  0);
    double most = dn_cohesive_force(&(dn_cohesive_zone){3, 0.01, 0}, v3(0, 0, 6e-3), up, NULL).z;
    assert_within(dn_cohesive_force(&(dn_cohesive_zone){3, 0.01, 6e-3}, v3(0, 0, 3e-3), up, NULL).z, most / 2,
                  1e-9);
}

static void wrap_label(rig *r, int cells)
{
    dn_body_def *tube = &r->scene.bodies[SUBSTRATE];
    tube->shape = DN_SHAPE_CYLINDER;
    tube->diameter = 2 * TUBE;
    tube->length = 0.06;
    tube->position[2] = -TUBE;
    tube->rotation[0] = 90;
    double radius = TUBE + REST + pow(SIDE / cells, 2) / (8 * TUBE);
    uint32_t *corner = r->triangles, side = (uint32_t)cells + 1;
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        double angle = SIDE * ((double)column / cells - 0.5) / TUBE;
        v3_store(r->vertices + 3 * (size_t)i, v3(radius * sin(angle), SIDE * ((double)row / cells - 0.5),
                                                 radius * cos(angle) - TUBE - REST));
        const uint32_t pair[] = {i, i + 1, i + side + 1, i, i + side + 1, i + side};
        for (int k = 0; row + 1 < side && column + 1 < side && k < 6; k++)
            *corner++ = pair[k];
    }
    dn_film_def *film = r->scene.films;
    film->vertices = r->vertices;
    film->vertex_count = (size_t)side * side;
    film->triangles = r->triangles;
    film->triangle_count = (size_t)(corner - r->triangles) / 3;
    r->is_on_tube = true;
}

static double roller_x(const rig *r, double way)
{
    return r->is_on_tube ? (RADIUS + TUBE) * sin(way / TUBE) : way;
}

static vec3 guide_place(const rig *r, int guide, double way)
{
    double sign = guide % 2 ? 1 : -1;
    return v3(roller_x(r, way) + (guide < 2 ? sign * (RADIUS + 0.02) : 0),
              guide < 2 ? 0 : sign * (r->scene.bodies[PRESSER].length / 2 + 0.02), RADIUS);
}

static dn_body_def *add_roller(rig *r, double length, double mass)
{
    double z = r->is_on_tube ? (RADIUS + TUBE) * cos(START / TUBE) - TUBE
                             : REST + sqrt(pow(RADIUS + REST, 2) - pow(START - SIDE / 2, 2));
    dn_body_def *roller =
        add_body(&r->scene, DN_SHAPE_CYLINDER, DN_MOTION_DYNAMIC, v3(roller_x(r, -START), 0, z));
    roller->diameter = 2 * RADIUS;
    roller->length = length;
    roller->rotation[0] = 90;
    roller->mass = mass;
    roller->friction = 0;
    roller->rubber_modulus = 9.35e6;
    for (int i = 0; i < GUIDES; i++) {
        dn_body_def *guide =
            add_body(&r->scene, DN_SHAPE_BOX, DN_MOTION_KINEMATIC, guide_place(r, i, -START));
        guide->sides[0] = guide->sides[1] = guide->sides[2] = 0.04;
        guide->friction = 0;
    }
    return roller;
}

/* Returns the mean line load while the roller is over the label. */
static double roll(const rig *r, dn_world *world, double from, double to, double speed)
{
    double sum = 0;
    int steps = (int)lround(fabs(to - from) / (speed * STEP)), count = 0;
    for (int step = 1; step <= steps; step++) {
        double way = from + (to - from) * step / steps;
        for (int i = 0; i < GUIDES; i++)
            move_to(world, FIRST_GUIDE + i, guide_place(r, i, way));
        assert_int_equal(dn_world_step(world), DN_HEALTH_OK);
        if (fabs(way) <= SIDE / 2) {
            sum += film_of(world, ROLLED_LABEL).roller_load;
            count++;
        }
    }
    return sum / count;
}

static void check_roller_law(dn_film_solver solver, int cells, bool is_on_tube)
{
    rig r;
    begin_rig(&r, SIDE, SIDE, cells, cells)->solver = (int)solver;
    if (is_on_tube)
        wrap_label(&r, cells);
    add_roller(&r, SIDE, LINE_LOAD * SIDE / GRAVITY);
    dn_world *world = create_world(&r.scene);
    assert_within(roll(&r, world, -START, 0.007, 0.02), 450, 0.05 * 450);
    double hertz = is_on_tube ? 0.455 : 0.438, wet_outs[MAX_VERTICES];
    assert_within(film_of(world, ROLLED_LABEL).wet_out, hertz,
                  (solver == DN_FILM_VBD ? 0.05 : 0.025) * hertz);
    assert_true(dn_world_get_wet_out(world, ROLLED_LABEL, wet_outs));
    for (int i = 0; i < (cells + 1) * (cells + 1); i++)
        assert_within(wet_outs[i], hertz, (solver == DN_FILM_VBD ? 0.15 : 0.025) * hertz);
    end_healthy(world);
}

static void a_roller_wets_a_label_as_hertz_has_it(void **state)
{
    (void)state;
    for (int i = 0; i < 4; i++)
        check_roller_law(DN_FILM_BARRIER, i % 2 ? 8 : 4, i < 2);
}

static void vbd_reads_a_roller_with_its_skin_limits_on(void **state)
{
    (void)state;
    check_roller_law(DN_FILM_VBD, 4, true);
    check_roller_law(DN_FILM_VBD, 8, true);
    check_roller_law(DN_FILM_VBD, 4, false);
}

static void a_narrow_label_takes_the_whole_of_a_wide_roller(void **state)
{
    (void)state;
    rig r;
    begin_rig(&r, SIDE, SIDE, 4, 4);
    add_roller(&r, 0.04445, 2.04);
    dn_world *world = create_world(&r.scene);
    assert_within(roll(&r, world, -START, 0.007, 0.02), 2.04 * GRAVITY / SIDE, 20);
    end_healthy(world);
}

static void two_slow_passes_wet_nine_tenths_and_a_state_keeps_the_bonds(void **state)
{
    (void)state;
    rig r;
    begin_rig(&r, SIDE, SIDE, 4, 4);
    add_roller(&r, SIDE, LINE_LOAD * SIDE / GRAVITY);
    dn_world *world = create_world(&r.scene), *twin = create_world(&r.scene);
    roll(&r, world, -START, 0.007, 0.01);
    void *bytes = saved(world);
    assert_int_equal(dn_world_restore(twin, bytes, dn_world_state_size(world), NULL), DN_OK);
    roll(&r, world, 0.007, -0.007, 0.01);
    roll(&r, twin, 0.007, -0.007, 0.01);
    assert_within(film_of(world, ROLLED_LABEL).wet_out, 0.9, 0.003);
    assert_same_state(world, twin);
    dn_world_reset(twin);
    assert_within(film_of(twin, ROLLED_LABEL).bonded_area, 0, 0);
    r.scene.films[0].adhesive = NULL;
    dn_world *plain = create_world(&r.scene);
    assert_int_equal(dn_world_restore(plain, bytes, dn_world_state_size(world), NULL), DN_INVALID_INPUT);
    free(bytes);
    end_healthy(world);
    end_healthy(twin);
    end_healthy(plain);
}

static void nothing_bonds_without_pressure_and_time(void **state)
{
    (void)state;
    enum {
        HOVERING,
        LIGHT, /* the peak pressure is 87 kPa */
        QUICK, /* the dwell is 42 ms */
        CASES
    };
    for (int which = 0; which < CASES; which++) {
        rig r;
        begin_rig(&r, SIDE, SIDE, 4, 4);
        double line_load = (which == LIGHT ? 0.2 : 1) * LINE_LOAD;
        dn_body_def *roller = add_roller(&r, SIDE, line_load * SIDE / GRAVITY);
        if (which == HOVERING) {
            roller->position[2] = RADIUS + 2 * REST + 1e-4;
            r.scene.world.gravity[2] = line_load = 0;
        }
        dn_world *world = create_world(&r.scene);
        assert_within(roll(&r, world, -START, 0.007, which == QUICK ? 0.06 : 0.02), line_load,
                      0.05 * line_load);
        assert_within(film_of(world, ROLLED_LABEL).bonded_area, 0, 0);
        end_healthy(world);
    }
}

/* The weight is the label's area times the pressure. */
static dn_world *press(rig *r, dn_shape_kind shape, double pressure)
{
    begin_rig(r, SIDE, SIDE, 4, 4);
    dn_body_def *pad = add_body(&r->scene, shape, DN_MOTION_DYNAMIC, v3(0, 0, 2 * REST + 0.01));
    pad->sides[0] = pad->sides[1] = pad->sides[2] = pad->diameter = 0.02;
    pad->mass = pressure * SIDE * SIDE / GRAVITY;
    dn_world *world = create_world(&r->scene);
    run_until(world, 0.2);
    return world;
}

static void a_pad_and_a_ball_bond_by_their_pressure(void **state)
{
    (void)state;
    rig r;
    dn_world *world = press(&r, DN_SHAPE_BOX, 1.5e5);
    assert_within(film_of(world, 2).bonded_area, SIDE * SIDE, 1e-12);
    assert_within(film_of(world, 2).wet_out, 1 - exp(-1.5e5 * 0.2 / DOSE), 0.02);
    end_healthy(world);
    world = press(&r, DN_SHAPE_BOX, 0.8e5);
    assert_within(film_of(world, 2).bonded_area, 0, 0);
    end_healthy(world);
    world = press(&r, DN_SHAPE_SPHERE, 0.2e5);
    double wet_outs[25];
    assert_true(dn_world_get_wet_out(world, 2, wet_outs));
    assert_true(wet_outs[12] > 0.5 && wet_outs[0] == 0);
    assert_true(film_of(world, 2).bonded_area * 1e5 <= 0.2e5 * SIDE * SIDE);
    end_healthy(world);
}

/* A grip swings the strip's tail up and draws it. It slides aside to keep the angle, as a tester's does. */
static double peel_force(double cell, double angle, double wet_out)
{
    double tail = 16 * cell, sum = 0;
    rig r;
    begin_rig(&r, 3 * tail, cell, 48, 1)->position[0] = tail / 2;
    r.adhesive.wet_out = wet_out;
    r.adhesive.low[0] = -tail / 2;
    add_body(&r.scene, DN_SHAPE_SPHERE, DN_MOTION_KINEMATIC, v3(-tail, 1, 0))->name = "grip";
    add_pin(&r.scene, -1, -1.5 * tail)->to = "grip";
    dn_world *world = create_world(&r.scene);
    vec3 place, across = v3(sin(angle), 0, cos(angle));
    for (int step = 0; step <= 40; step++) {
        double share = step / 40.0, turn = share * angle;
        place = v3(-(1 - 0.2 * share) * tail * cos(turn), 1, 0.8 * tail * sin(turn) + cell * turn / 2);
        move_to(world, 1, place);
        dn_world_step(world);
    }
    int count = 0;
    for (dn_film_state film = film_of(world, 2); film.bonded_area > 0.4 * film.adhesive_area;
         film = film_of(world, 2)) {
        if (film.bonded_area < 0.8 * film.adhesive_area) {
            sum += film.peel_force;
            count++;
        }
        place = v3_mul_add(place, across,
                           -v3_dot(v3_load(film.pin_force), across) / (wet_out * ENERGY * cell) * tail / 20);
        place = v3_mul_add(place, v3(1 - cos(angle), 0, sin(angle)), cell / 7.3);
        move_to(world, 1, place);
        assert_true(dn_world_step(world) == DN_HEALTH_OK && dn_world_time(world) < 5);
    }
    assert_within(film_of(world, 2).peel_force, v3_length(v3_load(film_of(world, 2).pin_force)),
                  0.1 * sum / count);
    end_healthy(world);
    return sum / count / cell;
}

static void peels_take_kendalls_force(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++) {
        double angle = i % 2 ? DN_PI : DN_PI / 2, wet_out = i < 4 ? 1 : 0.3, stretching = 4e9 * THICKNESS,
               lever = 1 - cos(angle),
               kendall = stretching * (sqrt(lever * lever + 2 * wet_out * ENERGY / stretching) - lever);
        assert_within(peel_force(i < 2 ? 0.0025 : 0.00125, angle, wet_out), kendall, 0.05 * kendall);
    }
}

static void a_bonded_label_rests_at_its_skin_and_carries_a_body(void **state)
{
    (void)state;
    for (int solver = DN_FILM_BARRIER; solver <= DN_FILM_VBD; solver++) {
        rig r;
        dn_film_def *film = begin_rig(&r, 0.02, 0.02, 4, 4);
        film->solver = solver;
        r.adhesive.wet_out = 1;
        film->position[2] = REST - 2e-4;
        dn_world *world = create_world(&r.scene);
        run_until(world, 0.1);
        assert_within(vertex_of(world, 1, 12).z, REST, 2e-6);
        assert_within(film_of(world, 1).peel_force, 0, 1e-3);
        end_healthy(world);

        dn_body_def *box = &r.scene.bodies[SUBSTRATE];
        box->shape = DN_SHAPE_BOX;
        box->motion = DN_MOTION_DYNAMIC;
        box->mass = 0.1;
        box->position[2] = -0.05;
        film->position[2] = REST;
        add_pin(&r.scene, -1, 1);
        world = create_world(&r.scene);
        run_until(world, 1);
        assert_within(film_force_on(world, 1, 0).z, 0.1 * GRAVITY, 0.05);
        assert_within(position_of(world, 0).z, -0.05, 1e-3);
        end_healthy(world);
    }
}

static void bad_adhesive_is_refused(void **state)
{
    (void)state;
    rig r;
    begin_rig(&r, SIDE, SIDE, 2, 2);
    r.adhesive.wet_out = 1;
    assert_survives_allocation_failures(create_and_destroy, &r.scene);
    r.adhesive.face = DN_ADHESIVE_UPPER;
    assert_refused(&r.scene, "sheet.adhesive.wet_out is 1, but the adhesive starts on no body");
    r.adhesive.low[0] = 1;
    assert_refused(&r.scene, "sheet.adhesive.low and high take in no vertex");
    r.adhesive.peel_energy = 0;
    assert_refused(&r.scene, "sheet.adhesive.peel_energy");
    r.adhesive.size = 0;
    assert_refused(&r.scene, "dn_adhesive_def_init");
    r.scene.bodies[SUBSTRATE].rubber_modulus = 1e6;
    assert_refused(&r.scene, "only a cylinder or a capsule is a roller");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bond_takes_its_work_in_every_direction),
        cmocka_unit_test(a_roller_wets_a_label_as_hertz_has_it),
        cmocka_unit_test(vbd_reads_a_roller_with_its_skin_limits_on),
        cmocka_unit_test(a_narrow_label_takes_the_whole_of_a_wide_roller),
        cmocka_unit_test(two_slow_passes_wet_nine_tenths_and_a_state_keeps_the_bonds),
        cmocka_unit_test(nothing_bonds_without_pressure_and_time),
        cmocka_unit_test(a_pad_and_a_ball_bond_by_their_pressure),
        cmocka_unit_test(peels_take_kendalls_force),
        cmocka_unit_test(a_bonded_label_rests_at_its_skin_and_carries_a_body),
        cmocka_unit_test(bad_adhesive_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
