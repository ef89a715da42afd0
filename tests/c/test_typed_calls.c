/* The typed call of each job, with its inputs and its results in memory. */
#include <dunnage/calibration.h>
#include <dunnage/envelope.h>
#include <dunnage/options.h>
#include <dunnage/parts.h>
#include <dunnage/scene_run.h>
#include <dunnage/task.h>

#include "formats/task/image_file.h"
#include "support_allocator.h"
#include "support_check.h"
#include "support_jobs.h"
#include "support_soup.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define INIT(type, name)                                                                                     \
    type name;                                                                                               \
    type##_init(&(name), sizeof(name))

/* A channel of 100 x 60 x 40 mm, with walls of 10 mm and so a slot 40 mm wide. */
static dn_mesh *channel(dn_mesh_def *def)
{
    soup boxes = {0};
    soup_add_box(&boxes, v3(0, 0, 0), v3(0.1, 0.06, 0.01));
    soup_add_box(&boxes, v3(0, 0, 0.005), v3(0.1, 0.01, 0.04));
    soup_add_box(&boxes, v3(0, 0.05, 0.005), v3(0.1, 0.06, 0.04));
    dn_mesh *mesh = soup_finish(&boxes);
    dn_mesh_info info = {.size = sizeof info};
    dn_mesh_get_info(mesh, &info);
    *def = (dn_mesh_def){sizeof *def, info.vertices, info.vertex_count, .triangles = info.triangles,
                         .triangle_count = info.triangle_count};
    return mesh;
}

static dn_job_info info_of(const dn_job *job)
{
    dn_job_info info = {.size = sizeof info};
    dn_job_get_info(job, &info);
    return info;
}

static dn_file_info file_of(const dn_job *job, const char *name)
{
    dn_file_info file = {.size = sizeof file};
    for (size_t i = 0; dn_job_get_file(job, i, &file); i++)
        if (strcmp(file.name, name) == 0)
            return file;
    return (dn_file_info){0};
}

static void a_typed_task_keeps_a_slot_open_and_fails_one_hull(void **state)
{
    (void)state;
    dn_mesh_def arrays;
    dn_mesh *mesh = channel(&arrays);
    INIT(dn_task_shape_def, ball);
    ball.kind = DN_TASK_SHAPE_SPHERE;
    ball.diameter = 0.02;
    INIT(dn_interaction_def, insert);
    insert.kind = DN_INTERACTION_INSERT;
    insert.shape = &ball;
    v3_store(insert.from, v3(0.05, 0.03, 0.08));
    v3_store(insert.to, v3(0.05, 0.03, 0.022));
    INIT(dn_task_def, task);
    task.settings = JOB("tolerance=50%");
    task.setting_count = 1;
    task.mass = 2;
    uint64_t before = digest_of_folder(".");

    dn_job *loose, *kept, *checked;
    assert_int_equal(dn_task_collide("channel", &arrays, &task, NULL, NULL, &loose, NULL), DN_OK);
    assert_int_equal(dn_collider_hull_count(info_of(loose).collider), 1);
    task.interactions = (const dn_interaction_def *[]){&insert};
    task.interaction_count = 1;
    assert_int_equal(dn_task_collide("channel", &arrays, &task, NULL, NULL, &kept, NULL), DN_OK);
    assert_int_equal(
        dn_task_check("channel", &arrays, NULL, info_of(loose).collider, &task, NULL, NULL, &checked, NULL),
        DN_OK);
    dn_mesh_destroy(mesh);
    assert_true(digest_of_folder(".") == before);

    dn_interaction_info result = {.size = sizeof result};
    assert_true(info_of(kept).passed && dn_job_get_interaction(kept, 0, &result) && result.passed);
    assert_true(dn_collider_hull_count(info_of(kept).collider) > 1);
    assert_false(dn_job_get_interaction(kept, 1, &result) || dn_job_get_file(kept, 0, NULL));
    assert_true(dn_job_get_interaction(checked, 0, &result));
    assert_false(info_of(checked).passed || result.passed || result.mesh_at_fault);
    assert_non_null(strstr(info_of(checked).messages, result.message));

    dn_grade grade = {.size = sizeof grade};
    assert_true(dn_job_get_grade(loose, &grade));
    assert_within(grade.tolerance, 0.05, 1e-12);
    assert_within(grade.excess, 0.02, 0.001); /* half of the slot */
    dn_closed_info closed = {.size = sizeof closed};
    assert_true(dn_job_get_closed(loose, 0, &closed) && strstr(closed.why, "tolerance"));
    assert_within(closed.width, 0.04, 0.001);
    assert_false(dn_job_get_closed(loose, 1, &closed) || dn_job_get_closed(kept, 0, &closed));
    dn_inertia_info inertia = {.size = sizeof inertia};
    assert_true(dn_job_get_inertia(kept, &inertia) && inertia.mass == 2);
    assert_within(inertia.centre[2], (0.005 + 0.025) / 2, 1e-4); /* the floor and the walls weigh the same */
    assert_false(dn_job_get_inertia(checked, &inertia) || dn_job_get_part(kept, 0, NULL));
    dn_job_destroy(loose);
    dn_job_destroy(kept);
    dn_job_destroy(checked);
}

static void expect_refusal(const dn_task_def *task, const char *words)
{
    dn_job *job;
    dn_error error;
    assert_int_equal(dn_task_collide("corner.obj", NULL, task, NULL, NULL, &job, &error), DN_INVALID_INPUT);
    assert_null(job);
    assert_non_null(strstr(error.message, words));
}

static void a_bad_field_is_named(void **state)
{
    (void)state;
    INIT(dn_region_def, region);
    INIT(dn_interaction_def, grasp);
    grasp.kind = DN_INTERACTION_GRASP;
    dn_task_def task = {sizeof task, .interactions = (const dn_interaction_def *[]){&grasp},
                        .interaction_count = 1};
    expect_refusal(&task, "interactions[0].region is NULL");
    grasp.region = &region;
    expect_refusal(&task, "interactions[0].region.kind is 0");
    region.kind = DN_REGION_SPHERE;
    expect_refusal(&task, "interactions[0].region.diameter is 0");
    region.kind = DN_REGION_BOX;
    expect_refusal(&task, "interactions[0].region.sides holds 0");
    region.kind = DN_REGION_PART;
    expect_refusal(&task, "interactions[0].region.part is NULL");
    grasp.finger = NAN;
    expect_refusal(&task, "interactions[0].finger is nan");
    expect_refusal(&(dn_task_def){sizeof task, .mass = 1, .density = 1000}, "both given");
    expect_refusal(&(dn_task_def){sizeof task, .units = (dn_mesh_unit)5}, "units is 5");
    expect_refusal(&(dn_task_def){sizeof task, .settings = JOB("tolerence=1mm"), .setting_count = 1},
                   "tolerance");
    expect_refusal(&(dn_task_def){sizeof task, .setting_count = 1}, "settings[0] is NULL");
    expect_refusal(&(dn_task_def){sizeof task, .image_count = 1}, "images[0]");
    expect_refusal(&(dn_task_def){0}, "dn_task_def_init");
    expect_refusal(&(dn_task_def){sizeof task, .collide = &(dn_collide_def){.tolerance = 1}},
                   "dn_collide_def_init");
    dn_job *job;
    assert_int_equal(dn_parts_find("peg.obj", NULL, NULL, NULL, &(dn_run_def){.threads = 2}, &job, NULL),
                     DN_INVALID_INPUT);
}

static void settings_override_fields_which_override_the_file(void **state)
{
    (void)state;
    INIT(dn_collide_def, collide);
    collide.max_vertices = 20;
    collide.effort = 0.5;
    dn_task_def task = {sizeof task,
                        .json = "{\"inward\": \"1mm\", \"max_vertices\": 9, \"effort\": 2, \"mass\": 3}",
                        .collide = &collide,
                        .density = 1000,
                        .settings = JOB("effort=0"),
                        .setting_count = 1};
    dn_job *job;
    assert_int_equal(dn_task_collide("peg.obj", NULL, &task, NULL, NULL, &job, NULL), DN_OK);
    for (const char *const *line =
             JOB("\"inward\": \"1mm\"", "\"max_vertices\": 20", "\"effort\": 0,", "\"density\": 1000");
         *line; line++)
        assert_non_null(strstr(info_of(job).task, *line));
    dn_job_destroy(job);
}

static void plan_from_file_and_pixels(dn_context *context, void *argument)
{
    dn_job **jobs = argument;
    dn_image picture = dn_image_read(context, "corner.png");
    dn_image_def image = {sizeof image, .name = "corner.png"};
    dn_task_def task = {sizeof task,        .settings = JOB("effort=0"),
                        .setting_count = 1, .images = (const dn_image_def *[]){&image},
                        .image_count = 1,   .prompt = "set it down"};
    assert_int_equal(dn_task_collide("corner.obj", NULL, &task, NULL, NULL, &jobs[0], NULL), DN_OK);
    image = (dn_image_def){sizeof image, "corner.png", picture.pixels[0], picture.width, picture.height};
    assert_int_equal(rename("corner.png", "elsewhere.png"), 0);
    assert_int_equal(dn_task_collide("corner.obj", NULL, &task, NULL, NULL, &jobs[1], NULL), DN_OK);
    image.height = 0;
    expect_refusal(&task, "by 0 pixels");
}

static void pixels_mean_what_their_file_does(void **state)
{
    (void)state;
    dn_job *jobs[2] = {0};
    assert_int_equal(dn_run(NULL, plan_from_file_and_pixels, (void *)jobs, NULL), DN_OK);
    assert_string_equal(info_of(jobs[0]).task, info_of(jobs[1]).task);
    assert_non_null(strstr(info_of(jobs[1]).task, "corner.png"));
    assert_non_null(strstr(info_of(jobs[1]).task, "\"kind\": \"rest\""));
    dn_job_destroy(jobs[0]);
    dn_job_destroy(jobs[1]);
}

static void a_slot_is_found_and_its_pictures_stay_in_memory(void **state)
{
    (void)state;
    dn_mesh_def arrays;
    dn_mesh *mesh = channel(&arrays);
    INIT(dn_output_def, memory);
    uint64_t before = digest_of_folder(".");
    dn_job *job;
    assert_int_equal(dn_parts_find("channel", &arrays, NULL, &memory, NULL, &job, NULL), DN_OK);
    dn_mesh_destroy(mesh);
    assert_true(digest_of_folder(".") == before);
    dn_part_info part = {.size = sizeof part};
    for (size_t i = 0; dn_job_get_part(job, i, &part) && part.kind != DN_PART_SLOT;)
        i++;
    assert_string_equal(part.region, "slot");
    assert_within(part.width, 0.04, 0.001);
    assert_within(part.mouth[1], 0.03, 0.001);
    dn_file_info listing = file_of(job, "parts.json");
    assert_int_equal(listing.byte_count, strlen(info_of(job).report));
    assert_memory_equal(listing.bytes, info_of(job).report, listing.byte_count);
    assert_memory_equal(file_of(job, "views/top.png").bytes, "\x89PNG", 4);
    dn_job_destroy(job);
}

/* One cup bears 0.3 kg and not 30. */
static void a_sweep_holds_the_light_carton_alone(void **state)
{
    (void)state;
    INIT(dn_scene_run_def, def);
    def.changes = JOB("box.contents.mass=0.3..30");
    def.change_count = 1;
    def.worlds = 2;
    uint64_t before = digest_of_folder(".");
    dn_job *job;
    assert_int_equal(dn_scene_run("pick.json", NULL, &def, NULL, NULL, &job, NULL), DN_OK);
    assert_true(digest_of_folder(".") == before);
    dn_grasp_state grasp = {.size = sizeof grasp};
    assert_true(dn_job_get_grasp(job, 0, "tool", "box", &grasp) && grasp.held);
    assert_true(dn_job_get_grasp(job, 1, "tool", "box", &grasp) && !grasp.held);
    assert_false(dn_job_get_grasp(job, 2, "tool", "box", &grasp) ||
                 dn_job_get_grasp(job, 0, "tool", "bag", &grasp));
    dn_health health = {.size = sizeof health};
    assert_true(dn_job_get_health(job, 0, &health) && health.worst != DN_HEALTH_INVALID);
    assert_false(dn_job_get_margin(job, 0, NULL) || dn_job_get_film(job, 0, "box", NULL));
    dn_job_destroy(job);

    assert_int_equal(dn_scene_run("kinds.json", NULL, NULL, NULL, NULL, &job, NULL), DN_OK);
    dn_film_state label = {.size = sizeof label};
    assert_true(dn_job_get_film(job, 0, "label", &label));
    assert_within(label.adhesive_area, 0.04 * 0.04, 1e-9);
    dn_job_destroy(job);
}

static void a_margin_and_a_mass_are_found_from_a_recorded_pick(void **state)
{
    (void)state;
    assert_int_equal(run_words(JOB("run", "pick.json", "-o", "made", "--trajectory", "200", "--set",
                                   "box.contents.mass=0.5"),
                               NULL, NULL),
                     DN_OK);
    INIT(dn_scene_run_def, played);
    played.changes = JOB("tool.drive=[]", "tool.vacuum=[]", "tool.trajectory=made/trajectory.csv");
    played.change_count = 3;
    dn_job *job;
    assert_int_equal(dn_scene_run("pick.json", NULL, &played, NULL, NULL, &job, NULL), DN_OK);
    dn_margin_info margin = {.size = sizeof margin};
    assert_true(dn_job_get_margin(job, 0, &margin) && margin.holds && margin.margin >= 1);
    assert_within(margin.margin, margin.fastest_speed * margin.fastest_speed, 1e-9);
    assert_within(margin.fastest_duration * margin.fastest_speed, 0.3, 0.01);
    dn_job_destroy(job);

    INIT(dn_calibration_def, def);
    assert_int_equal(dn_calibrate("pick.json", NULL, &def, NULL, NULL, &job, NULL), DN_INVALID_INPUT);
    def.logs = JOB("made/trace.csv");
    def.fits = JOB("box.contents.mass");
    def.log_count = def.fit_count = 1;
    def.starts = 1;
    INIT(dn_output_def, memory);
    assert_int_equal(dn_calibrate("pick.json", NULL, &def, &memory, NULL, &job, NULL), DN_OK);
    dn_estimate_info mass = {.size = sizeof mass};
    assert_true(dn_job_get_estimate(job, 0, &mass) && mass.identifiable &&
                !dn_job_get_estimate(job, 1, NULL));
    assert_string_equal(mass.path, "box.contents.mass");
    assert_within(mass.value, 0.5, 0.005);
    assert_true(file_of(job, "scene.json").byte_count > 0);
    dn_job_destroy(job);
}

static void a_polytope_lies_inside_the_boundary(void **state)
{
    (void)state;
    INIT(dn_envelope_def, def);
    def.own_directions = (double[]){0, 0, -1, 0, 0, 0};
    def.own_direction_count = 1;
    def.paths = 1U << DN_PATH_RAMP;
    def.rows = 12;
    dn_job *job;
    assert_int_equal(dn_envelope_find("pick.json", NULL, &def, NULL, NULL, &job, NULL), DN_OK);
    dn_boundary_info pull = {.size = sizeof pull};
    assert_true(dn_job_get_boundary(job, 0, DN_PATH_RAMP, &pull) &&
                !dn_job_get_boundary(job, 0, DN_PATH_CHIRP, NULL));
    assert_true(pull.outcome <= DN_PROBE_PULL_OFF && pull.wrench[2] == -pull.load && pull.load > 0.3 * 9.81);
    dn_polytope_info polytope = {.size = sizeof polytope};
    assert_true(dn_job_get_polytope(job, &polytope) && polytope.verified);
    double most = 0;
    for (size_t row = 0; row < polytope.row_count; row++)
        most = fmax(most, polytope.a[6 * row + 2] * pull.wrench[2] / polytope.b[row]);
    assert_true(most > 1);
    dn_job_destroy(job);

    dn_error error;
    def.slices = (int[]){0, 6};
    def.slice_count = 1;
    assert_int_equal(dn_envelope_find("pick.json", NULL, &def, NULL, NULL, &job, &error), DN_INVALID_INPUT);
    assert_non_null(strstr(error.message, "slices[0]"));
}

static void options_fill_a_def_and_a_refusal_changes_nothing(void **state)
{
    (void)state;
    dn_options *options;
    dn_error error;
    assert_int_equal(dn_options_create("envelop", &options, &error), DN_INVALID_INPUT);
    assert_int_equal(dn_options_create("envelope", &options, NULL), DN_OK);
    assert_int_equal(dn_options_set(options, "slip", "2mm", NULL), DN_OK);
    for (int i = 0; i < 9; i++) {
        assert_int_equal(dn_options_set(options, "direction", i == 8 ? "-fz" : "fx", NULL), DN_OK);
        assert_int_equal(dn_options_set(options, "direction", "fw", NULL), DN_INVALID_INPUT);
    }
    assert_int_equal(dn_options_set(options, "slip", "1%", NULL), DN_INVALID_INPUT);
    assert_int_equal(dn_options_set(options, "slipp", "2mm", &error), DN_INVALID_INPUT);
    assert_non_null(strstr(error.message, "\"slip\""));
    const dn_envelope_def *def = dn_options_def(options);
    assert_true(def->slip == 0.002 && def->rows == 64 && def->own_direction_count == 9);
    assert_true(def->own_directions[0] == 1 && def->own_directions[6 * 8 + 2] == -1);
    dn_options_destroy(options);
}

static dn_status collide_in_memory(const dn_run_def *run, void *task)
{
    INIT(dn_output_def, memory);
    dn_job *job;
    dn_status status = dn_task_collide("peg.obj", NULL, task, &memory, run, &job, NULL);
    dn_job_destroy(job);
    return status;
}

static void a_job_gives_back_all_that_it_kept(void **state)
{
    (void)state;
    assert_survives_allocation_failures(
        collide_in_memory,
        &(dn_task_def){sizeof(dn_task_def), .settings = JOB("effort=0"), .setting_count = 1});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_typed_task_keeps_a_slot_open_and_fails_one_hull),
        cmocka_unit_test(a_bad_field_is_named),
        cmocka_unit_test(settings_override_fields_which_override_the_file),
        cmocka_unit_test(pixels_mean_what_their_file_does),
        cmocka_unit_test(a_slot_is_found_and_its_pictures_stay_in_memory),
        cmocka_unit_test(a_sweep_holds_the_light_carton_alone),
        cmocka_unit_test(a_margin_and_a_mass_are_found_from_a_recorded_pick),
        cmocka_unit_test(a_polytope_lies_inside_the_boundary),
        cmocka_unit_test(options_fill_a_def_and_a_refusal_changes_nothing),
        cmocka_unit_test(a_job_gives_back_all_that_it_kept),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
