/* The gripper against vendors' tables, statics and step refinement. */
#include "support_check.h"
#include "support_soup.h"
#include "support_world.h"

#define CARTON_MASS (2 + 0.42 * 2 * (0.22 * 0.3 + 0.22 * 0.085 + 0.3 * 0.085))
#define PULL_RATE 100.0 /* N/s */

static const double pump_to_60_kpa[] = {0, 1e-3, 60e3, 0};

static void the_ejector_empties_a_litre_as_its_table_says(void **state)
{
    (void)state;
    const double seconds[] = {0.10, 0.25, 0.48, 0.80, 1.30, 2.00, 2.90};
    test_scene scene;
    scene_init(&scene);
    scene.world.step = 0.001;
    dn_gripper_def *tool = add_gripper(&scene, 1, 1, v3(0, 0, 0));
    tool->ejectors = 1;
    tool->manifold_volume = 1e-3;
    tool->restrictor_diameter = 0;
    dn_world *world = create_world(&scene);
    for (int i = 0; i < 7; i++) {
        while (gripper_of(world, 0).manifold_vacuum < 1e4 * (i + 1) && dn_world_time(world) < 5)
            dn_world_step(world);
        assert_within(dn_world_time(world), seconds[i], 0.05 * seconds[i]);
    }
    dn_world_destroy(world);
}

/* Returns the peak force on the tool as one cup is drawn slowly off a fixed body, or along it. */
static double peak_force(dn_shape_kind shape, vec3 pull)
{
    test_scene scene;
    scene_init(&scene);
    add_body(&scene, shape, DN_MOTION_STATIC, v3(0, 0, shape == DN_SHAPE_PLANE ? 0 : -0.05));
    dn_gripper_def *tool = add_gripper(&scene, 1, 1, v3(0, 0, -0.001));
    tool->pump_curve = pump_to_60_kpa;
    tool->pump_point_count = 2;
    tool->friction = 0.5;
    scene.keyframes[0] = (dn_keyframe){.time = 0.5, .position = {0, 0, -0.001}};
    scene.keyframes[1] = (dn_keyframe){.time = 2.5, .position = {pull.x, pull.y, pull.z - 0.001}};
    tool->drive = scene.keyframes;
    tool->drive_count = 2;
    dn_world *world = create_world(&scene);
    double peak = 0;
    for (run_until(world, 0.5); dn_world_time(world) < 2.5; dn_world_step(world)) {
        dn_gripper_state now = gripper_of(world, 1);
        peak = dn_max(peak, -v3_dot(v3_load(now.force), v3_normalize(pull)));
    }
    assert_true(pull.z == 0 || grasp_of(world, 1, 0).lost_at > 0.5);
    dn_world_destroy(world);
    return peak;
}

/* Schmalz SPB1 30 at 60 kPa, whose areas are the defaults. */
static void one_cup_pulls_off_as_the_vendors_does(void **state)
{
    (void)state;
    assert_within(peak_force(DN_SHAPE_PLANE, v3(0, 0, 0.012)), 30.6, 0.05 * 30.6);
    assert_within(peak_force(DN_SHAPE_BOX, v3(0, 0, 0.012)), 30.6, 0.05 * 30.6);
}

static void a_lip_slides_at_its_friction_limit(void **state)
{
    (void)state;
    /* The bellows is 1 mm short, and so the lip carries the vacuum between the two areas and half a newton.
     */
    double compression = 60e3 * (510e-6 - 345e-6) + 0.5 - 500 * (60e3 * 165e-6 + 0.5) / 30000;
    assert_within(peak_force(DN_SHAPE_PLANE, v3(0.004, 0.003, 0)), 0.5 * compression, 0.03 * compression);
}

static void at_rest_the_tool_reads_the_weight_and_its_moment(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    scene.cartons[0].contents_centre[1] = 0.03;
    dn_world *world = create_world(&scene);
    run_until(world, 5);
    dn_gripper_state tool = gripper_of(world, PICK_TOOL);
    dn_object_state box = object_of(world, PICK_CARTON);
    assert_within(tool.force[2], -CARTON_MASS * GRAVITY, 0.002 * CARTON_MASS * GRAVITY);
    assert_within(tool.torque[0], -CARTON_MASS * GRAVITY * box.centre_of_mass[1], 0.005);
    assert_int_equal(tool.holding_cups, 24);
    assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
    dn_world_destroy(world);
}

static void a_hold_at_half_the_friction_limit_does_not_creep(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene);
    run_until(world, 4);
    double compression = 0;
    for (int cup = 0; cup < 24; cup++)
        compression += cup_of(world, PICK_TOOL, cup).compression;
    dn_world_destroy(world);

    dn_load_def *shear = add_load(&scene, "box");
    shear->force[0] = 0.5 * 0.6 * compression;
    shear->point[2] = 0.0425;
    shear->start = 2;
    shear->ramp = 1;
    world = create_world(&scene);
    run_until(world, 8);
    vec3 before = position_of(world, PICK_CARTON);
    run_until(world, 68);
    assert_true(shear->force[0] > 80 && before.x > 1e-3);
    assert_within(v3_distance(position_of(world, PICK_CARTON), before), 0, 1e-5);
    assert_within(position_of(world, PICK_CARTON).x, before.x, 1e-7);
    dn_world_destroy(world);
}

static dn_world *pulled_off_centre(int modes, double substep)
{
    test_scene scene;
    scene_pick(&scene);
    scene.world.substep = substep;
    scene.cartons[0].modes = modes > 0 ? modes : 1;

    scene.cartons[0].solver = modes > 0 ? DN_CARTON_MODAL : DN_CARTON_RIGID;
    dn_load_def *pull = add_load(&scene, "box");
    pull->force[2] = -3 * PULL_RATE;
    pull->start = 1.5;
    pull->ramp = 3;
    pull->point[0] = 0.02;

    pull->point[1] = 0.08;
    return create_world(&scene);
}

static double drop_load(int modes, double substep)
{
    dn_world *world = pulled_off_centre(modes, substep);
    while (dn_world_time(world) < 4.5 && !(grasp_of(world, PICK_TOOL, PICK_CARTON).lost_at > 0))
        run_until(world, dn_world_time(world) + 0.004);
    double load = PULL_RATE * (grasp_of(world, PICK_TOOL, PICK_CARTON).lost_at - 1.5);
    dn_world_destroy(world);
    return load;
}

static void the_drop_load_is_converged_and_below_a_rigid_cartons(void **state)
{
    (void)state;
    double load = drop_load(3, 0.001);
    assert_within(drop_load(3, 0.001 / 8), load, 0.03 * load);
    assert_within(drop_load(7, 0.001), load, 0.05 * load);
    assert_true(drop_load(0, 0.001) > 1.2 * load);
}

static void sectors_open_one_by_one_and_the_vacuum_decays_before_the_drop(void **state)
{
    (void)state;
    dn_world *world = pulled_off_centre(3, 0.001);
    run_until(world, 2);
    double held_vacuum = cup_of(world, PICK_TOOL, 23).vacuum, half_gone_at = 0;
    unsigned counts_seen = 0;
    while (grasp_of(world, PICK_TOOL, PICK_CARTON).held) {
        dn_world_step(world);
        dn_cup_state corner = cup_of(world, PICK_TOOL, 23);
        int open = 0;
        for (int j = 0; j < DN_SEAL_SECTORS; j++)
            open += corner.sectors[j] < 0.8;
        counts_seen |= 1U << open;
        if (half_gone_at == 0 && corner.vacuum < held_vacuum / 2) {
            half_gone_at = dn_world_time(world);
            assert_true(gripper_of(world, PICK_TOOL).holding_cups > 18);
        }
    }
    assert_true(__builtin_popcount(counts_seen) >= 5);
    assert_true(half_gone_at > 0 && dn_world_time(world) - half_gone_at > 0.03);
    dn_world_destroy(world);
}

/* Returns when the grasp is lost, or NaN. */
static double shaken(double acceleration, double seconds, double *early_wear)
{
    test_scene scene;
    scene_pick(&scene);
    scene.chirp = (dn_chirp_def){sizeof scene.chirp,
                                 2,
                                 seconds,
                                 DN_AXIS_X,
                                 .frequency = {4, 4},
                                 .acceleration = {acceleration, acceleration}};
    scene.grippers[0].chirp = &scene.chirp;
    dn_world *world = create_world(&scene);
    run_until(world, 2 + 3);
    *early_wear = cup_of(world, PICK_TOOL, 0).wear;
    while (dn_world_time(world) < 2 + seconds && grasp_of(world, PICK_TOOL, PICK_CARTON).held)
        dn_world_step(world);
    double lost = grasp_of(world, PICK_TOOL, PICK_CARTON).lost_at - 2;
    dn_world_destroy(world);
    return lost;
}

static void shaking_wears_the_grip_away_unless_it_is_gentle(void **state)
{
    (void)state;
    double wear[3], hard = shaken(50, 60, wear), less_hard = shaken(38, 60, wear + 1);
    assert_true(hard > 3 && less_hard > 1.3 * hard);
    assert_true(isnan(shaken(10, 120, wear + 2)));
    assert_true(wear[0] > wear[1] && wear[1] > wear[2]);
}

static void cups_that_overhang_or_miss_leak_and_the_rest_hold(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    /* One column of cups is half over the edge, and one is clear of it. */
    scene.cartons[0].position[0] = 0.11 - 0.024;
    scene.cartons[0].contents_mass = 0.2;
    dn_world *world = create_world(&scene);
    run_until(world, 0.28);
    dn_cup_state clear = cup_of(world, PICK_TOOL, 8), over = cup_of(world, PICK_TOOL, 9),
                 on = cup_of(world, PICK_TOOL, 10);
    assert_int_equal(clear.object, -1);
    assert_true(over.object == PICK_CARTON && over.compression > 0 && over.sectors[6] == 0 && !over.holding);
    assert_true(on.holding && on.vacuum > 1e4 && clear.vacuum < 10);
    run_until(world, 2.5);
    assert_int_equal(gripper_of(world, PICK_TOOL).holding_cups, 12);
    assert_true(position_of(world, PICK_CARTON).z > 0.2);
    dn_world_destroy(world);
}

static void cups_hold_any_face(void **state)
{
    (void)state;
    const double rotations[6][3] = {{0, 90, 0}, {0, -90, 0}, {-90, 0, 0},
                                    {90, 0, 0}, {0, 0, 30},  {180, 0, 0}};
    for (int face = 0; face < 6; face++) {
        test_scene scene;
        scene_init(&scene);
        mat3 axes = m3_from_degrees(v3_load(rotations[face]));
        v3_store(add_body(&scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3_scale(axes.axis[2], -0.1))->rotation,
                 v3_load(rotations[face]));
        v3_store(add_carton(&scene, 0.3, v3(0, 0, 0))->sides, v3(0.2, 0.2, 0.2));
        dn_gripper_def *def = add_gripper(&scene, 3, 3, v3_scale(axes.axis[2], 0.096));
        v3_store(def->rotation, v3_load(rotations[face]));
        def->manifold_volume = 2e-5;
        double weight = (0.3 + 0.42 * 0.24) * GRAVITY;
        dn_load_def *prop = add_load(&scene, "box");
        prop->force[2] = weight;
        prop->end = 0.3;
        dn_world *world = create_world(&scene);
        run_until(world, 4);
        dn_gripper_state tool = gripper_of(world, PICK_TOOL);
        assert_int_equal(tool.holding_cups, 9);
        assert_within(m3_mul(&axes, v3_load(tool.force)).z, -weight, 0.02 * weight);
        dn_world_destroy(world);
    }
}

static void a_cup_lifts_a_ball_or_a_drum_but_not_a_thin_rod(void **state)
{
    (void)state;
    const struct {
        dn_shape_kind shape;
        double diameter;
        bool is_lifted;
    } cases[] = {
        {DN_SHAPE_SPHERE, 0.08, true}, {DN_SHAPE_CYLINDER, 0.1, true}, {DN_SHAPE_CAPSULE, 0.028, false}};
    for (int i = 0; i < 3; i++) {
        test_scene scene;
        scene_pick(&scene);
        scene.world.carton_count = 0;
        scene.bodies[0].position[2] = 0.086 - cases[i].diameter;
        dn_body_def *body =
            add_body(&scene, cases[i].shape, DN_MOTION_DYNAMIC, v3(0, 0, 0.086 - cases[i].diameter / 2));
        body->diameter = cases[i].diameter;
        body->rotation[0] = 90;
        body->mass = 0.3;
        scene.grippers[0].cups[0] = scene.grippers[0].cups[1] = 1;
        dn_world *world = create_world(&scene);
        run_until(world, 2);
        assert_int_equal(position_of(world, 1).z > 0.2, cases[i].is_lifted);
        assert_int_equal(grasp_of(world, 2, 1).held, cases[i].is_lifted);
        dn_world_destroy(world);
    }
}

/* The chamber's air is stiffer here than a bellows' damper can hide over one substep. */
static void a_large_or_lightly_damped_cup_holds_still(void **state)
{
    (void)state;
    for (int is_large = 0; is_large < 2; is_large++) {
        test_scene scene;
        scene_pick(&scene);
        dn_gripper_def *tool = scene.grippers;
        tool->bellows_damping = is_large ? 10 : 0.1;
        if (is_large) {
            tool->cups[0] = 2;
            tool->cups[1] = 3;
            tool->pitch[0] = tool->pitch[1] = 0.08;
            tool->lip_area = 1960e-6;
            tool->bellows_area = 1300e-6;
            tool->volume = 25e-6;
        }
        dn_world *world = create_world(&scene);
        run_until(world, 6);
        while (dn_world_time(world) < 6.2) {
            dn_world_step(world);
            assert_within(gripper_of(world, PICK_TOOL).force[2], -CARTON_MASS * GRAVITY,
                          0.05 * CARTON_MASS * GRAVITY);
        }
        assert_int_equal(health_of(world).worst, DN_HEALTH_OK);
        dn_world_destroy(world);
    }
}

static void without_a_pump_nothing_is_ever_held(void **state)
{
    (void)state;
    test_scene scene;
    scene_pick(&scene);
    scene.grippers[0].ejectors = 0;
    dn_world *world = create_world(&scene);
    run_until(world, 1.5);
    assert_true(isnan(grasp_of(world, PICK_TOOL, PICK_CARTON).held_at));
    assert_within(position_of(world, PICK_CARTON).z, 0.0425, 1e-4);
    dn_world_destroy(world);
}

static double release_time(dn_vacuum how)
{
    test_scene scene;
    scene_pick(&scene);
    dn_world *world = create_world(&scene);
    run_until(world, 2);
    assert_int_equal(dn_world_set_vacuum(world, PICK_TOOL, how, NULL), DN_OK);
    run_until(world, 3);
    dn_grasp_state grasp = grasp_of(world, PICK_TOOL, PICK_CARTON);
    assert_true(!grasp.held && isnan(grasp.lost_at));
    assert_within(position_of(world, PICK_CARTON).z, 0.0425, 1e-4);
    dn_world_destroy(world);
    return grasp.released_at - 2;
}

static void blowing_off_lets_go_sooner_than_venting(void **state)
{
    (void)state;
    assert_true(release_time(DN_VACUUM_BLOW_OFF) < 0.8 * release_time(DN_VACUUM_OFF));
}

static void airtight_board_reaches_the_pumps_limit(void **state)
{
    (void)state;
    for (int is_porous = 0; is_porous < 2; is_porous++) {
        test_scene scene;
        scene_pick(&scene);
        scene.cartons[0].porosity *= is_porous;
        scene.grippers[0].flex_life = 1e9;

        scene.grippers[0].roughness = 0;
        dn_world *world = create_world(&scene);
        run_until(world, 4);
        /* What comes through the board is what the eight ejectors draw at the manifold's vacuum. */
        double cup = cup_of(world, PICK_TOOL, 9).vacuum,
               manifold = gripper_of(world, PICK_TOOL).manifold_vacuum;
        double through_board = 24 * 7.1e-6 * 510e-6 * cup * (1 - cup / 2 / 101325);
        if (is_porous)
            assert_within(8 * (0.35e-3 - 0.12e-3 * (manifold - 30e3) / 1e4), through_board,
                          0.01 * through_board);
        else
            assert_within(cup, 75e3, 100);
        dn_world_destroy(world);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ejector_empties_a_litre_as_its_table_says),
        cmocka_unit_test(one_cup_pulls_off_as_the_vendors_does),
        cmocka_unit_test(a_lip_slides_at_its_friction_limit),
        cmocka_unit_test(at_rest_the_tool_reads_the_weight_and_its_moment),
        cmocka_unit_test(a_hold_at_half_the_friction_limit_does_not_creep),
        cmocka_unit_test(the_drop_load_is_converged_and_below_a_rigid_cartons),
        cmocka_unit_test(sectors_open_one_by_one_and_the_vacuum_decays_before_the_drop),
        cmocka_unit_test(shaking_wears_the_grip_away_unless_it_is_gentle),
        cmocka_unit_test(cups_that_overhang_or_miss_leak_and_the_rest_hold),
        cmocka_unit_test(cups_hold_any_face),
        cmocka_unit_test(a_cup_lifts_a_ball_or_a_drum_but_not_a_thin_rod),
        cmocka_unit_test(a_large_or_lightly_damped_cup_holds_still),
        cmocka_unit_test(without_a_pump_nothing_is_ever_held),
        cmocka_unit_test(blowing_off_lets_go_sooner_than_venting),
        cmocka_unit_test(airtight_board_reaches_the_pumps_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
