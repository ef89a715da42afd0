#include "jobs/envelope.h"

#include "formats/output/output.h"
#include "formats/scene/file.h"
#include "formats/text/names.h"
#include "formats/text/setting_text.h"
#include "report/envelope_files.h"
#include "report/envelope_plots.h"
#include "report/page.h"

#include <string.h>

#define JSON_FILE "envelope.json"
#define BOUNDARY_FILE "envelope.csv"
#define POLYTOPE_FILE "polytope.csv"
#define SLICES_FILE "slices.svg"
#define PATHS_FILE "paths.svg"

/* Lives outside dn_run. */
typedef struct running {
    const dn_envelope_job *job;
    const dn_run_def *run;
    dn_envelope_report *report;
    dn_envelope_def def;
    dn_scene_file file;
    const dn_scene *scene;
    dn_envelope_worlds worlds;
    dn_output output;
} running;

static dn_texts split_at_commas(dn_context *context, const char *text)
{
    dn_texts parts = {0};
    for (bool has_more = true; has_more; text++) {
        text += strspn(text, " ");
        size_t length = strcspn(text, ",");
        DN_PUSH(context, parts, dn_format(context, "%.*s", (int)length, text));
        text += length;
        has_more = *text == ',';
    }
    return parts;
}

static int find_word(dn_context *context, const char *flag, const char *kind, const char *word,
                     const char *const *known, int count)
{
    for (int i = 0; i < count; i++)
        if (strcmp(word, known[i]) == 0)
            return i;
    dn_fail(context, DN_INVALID_INPUT, "%s: there is no %s \"%.60s\"; %s", flag, kind,
            dn_name_as_label(context, word), dn_suggest(context, word, known, count));
}

static int read_axis(dn_context *context, const char *flag, const char *word)
{
    return find_word(context, flag, "axis", word, dn_wrench_axis_names, DN_WRENCH_AXES);
}

static dn_wrench6 read_wrench(dn_context *context, const char *flag, const char *text)
{
    static const dn_parameter number = {.type = DN_PARAMETER_NUMBER, .low = -1e9, .high = 1e9};
    dn_texts parts = split_at_commas(context, text);
    if (parts.count != DN_WRENCH_AXES)
        dn_fail(context, DN_INVALID_INPUT, "%s %.60s: give six numbers, fx,fy,fz in N and tx,ty,tz in N m",
                flag, dn_name_as_label(context, text));
    dn_wrench6 wrench;
    for (int k = 0; k < DN_WRENCH_AXES; k++) {
        dn_setting setting = {0};
        const char *fault = dn_setting_from_text(context, &number, parts.items[k], 0, &setting);
        if (fault)
            dn_fail(context, DN_INVALID_INPUT, "%s, %s: %s", flag, dn_wrench_axis_names[k], fault);
        wrench.at[k] = setting.numbers[0];
    }
    return wrench;
}

static dn_wrench6 read_direction(dn_context *context, const char *text)
{
    dn_wrench6 direction = {{0}};
    if (strchr(text, ','))
        direction = read_wrench(context, "--direction", text);
    else
        direction.at[read_axis(context, "--direction", text + (*text == '-' || *text == '+'))] =
            *text == '-' ? -1 : 1;
    if (dn_wrench_load(direction, 1) < 1e-100)
        dn_fail(context, DN_INVALID_INPUT, "--direction %.60s points nowhere; give one that is not zero",
                text);
    return direction;
}

static void read_slice(dn_context *context, const char *text, int axes[2])
{
    dn_texts parts = split_at_commas(context, text);
    if (parts.count != 2 || strcmp(parts.items[0], parts.items[1]) == 0)
        dn_fail(context, DN_INVALID_INPUT, "--slice %.60s: give two different axes, as in fx,fz",
                dn_name_as_label(context, text));
    for (int k = 0; k < 2; k++)
        axes[k] = read_axis(context, "--slice", parts.items[k]);
}

static const char *only_word(dn_context *context, const char *flag, dn_texts words)
{
    if (words.count > 1)
        dn_fail(context, DN_INVALID_INPUT, "%s is given %d times; keep one", flag, words.count);
    return words.count > 0 ? words.items[0] : NULL;
}

static dn_envelope_def read_words(dn_context *context, const dn_envelope_job *job)
{
    const dn_texts *words = job->words;
    dn_envelope_def def = job->def;
    def.gripper = only_word(context, "--gripper", words[DN_ENVELOPE_GRIPPER]);
    def.carton = only_word(context, "--carton", words[DN_ENVELOPE_CARTON]);
    def.own_direction_count = words[DN_ENVELOPE_DIRECTION].count;
    dn_wrench6 *directions = DN_NEW(context, dn_wrench6, def.own_direction_count);
    for (int i = 0; i < def.own_direction_count; i++)
        directions[i] = read_direction(context, words[DN_ENVELOPE_DIRECTION].items[i]);
    def.own_directions = directions;
    def.slice_count = words[DN_ENVELOPE_SLICE].count;
    int(*slices)[2] = dn_allocate(context, (size_t)def.slice_count, sizeof *slices);
    for (int i = 0; i < def.slice_count; i++)
        read_slice(context, words[DN_ENVELOPE_SLICE].items[i], slices[i]);
    def.slices = (const void *)slices;
    for (int i = 0; i < words[DN_ENVELOPE_PATH].count; i++) {
        dn_texts names = split_at_commas(context, words[DN_ENVELOPE_PATH].items[i]);
        for (int k = 0; k < names.count; k++)
            def.paths |=
                1U << find_word(context, "--path", "path", names.items[k], dn_load_path_names, DN_PATH_COUNT);
    }
    const char *preload = only_word(context, "--preload", words[DN_ENVELOPE_PRELOAD]);
    if (preload) {
        dn_wrench6 wrench = read_wrench(context, "--preload", preload);
        def.preload = dn_duplicate(context, &wrench, 1, sizeof wrench);
        def.paths |= def.paths ? 1U << DN_PATH_PRELOAD : 0;
    }
    if (def.directions == 0 && def.own_direction_count + def.slice_count == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "--directions 0 leaves nothing to try; add --direction or --slice");
    return def;
}

static void check_name(dn_context *context, const char *path, const char *kind, const char *name,
                       dn_texts known)
{
    if (known.count == 0)
        dn_fail(context, DN_INVALID_INPUT, "%s has no %s; an envelope is of a gripper that holds a carton",
                path, kind);
    if (name)
        find_word(context, path, kind, name, known.items, known.count);
}

static void check_names(dn_context *context, const running *self)
{
    const dn_world_def *world = &self->scene->world;
    dn_texts grippers = {0}, cartons = {0};
    for (size_t i = 0; i < world->gripper_count; i++)
        DN_PUSH(context, grippers, world->grippers[i]->name);
    for (size_t i = 0; i < world->carton_count; i++)
        DN_PUSH(context, cartons, world->cartons[i]->name);
    check_name(context, self->job->scene, "gripper", self->def.gripper, grippers);
    check_name(context, self->job->scene, "carton", self->def.carton, cartons);
}

static void write_files(dn_context *context, running *self, const dn_envelope_map *map, dn_writer *json)
{
    dn_output *output = &self->output;
    dn_figure slices = dn_slice_figure(context, map), paths = dn_path_figure(context, map);
    dn_page *page = dn_page_create(context, "envelope", dn_path_stem(context, self->job->scene));
    dn_page_json(page, "report", json);
    dn_page_figure(page, "slices", &slices);
    dn_page_figure(page, "paths", &paths);
    dn_put_page(dn_output_add(context, output, DN_PAGE_FILE), page);
    dn_put(dn_output_add(context, output, JSON_FILE), dn_writer_text(json));
    dn_output_add_figure(context, output, PATHS_FILE, &paths);
    if (map->slice_count > 0)
        dn_output_add_figure(context, output, SLICES_FILE, &slices);
    dn_put_boundary_csv(dn_output_add(context, output, BOUNDARY_FILE), map);
    if (map->polytope.count > 0)
        dn_put_polytope_csv(dn_output_add(context, output, POLYTOPE_FILE), map);
    dn_output_commit(context, output);
}

static void map_and_write(dn_context *context, void *argument)
{
    running *self = argument;
    static const char *const names[] = {JSON_FILE,     PATHS_FILE,    SLICES_FILE,
                                        BOUNDARY_FILE, POLYTOPE_FILE, DN_PAGE_FILE};
    dn_texts inputs = dn_scene_file_inputs(context, &self->file);
    self->output.inputs = inputs.items;
    self->output.input_count = inputs.count;
    dn_output_open(context, &self->output);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        dn_output_check(context, &self->output, names[i]);
    dn_output_approve(context, &self->output);
    dn_envelope_map *map =
        dn_map_envelope(context, &self->worlds, &self->scene->world, self->scene->steps, &self->def);
    dn_texts of_file = dn_scene_file_warnings(context, &self->file);
    for (int i = 0; i < of_file.count; i++)
        DN_PUSH(context, map->warnings, of_file.items[i]);
    dn_writer json = dn_writer_in_memory(context), summary = json, warnings = json;
    dn_put_envelope_json(&json, map);
    dn_put_envelope_summary(&summary, map);
    for (int i = 0; i < map->warnings.count; i++)
        dn_put_format(&warnings, "%s\n", map->warnings.items[i]);
    dn_envelope_report report = {dn_writer_text(&json), dn_writer_text(&summary), dn_writer_text(&warnings),
                                 map->polytope.count == 0 || map->polytope.is_verified};
    write_files(context, self, map, &json);
    dn_keep(context, report.json);
    dn_keep(context, report.summary);
    dn_keep(context, report.warnings);
    *self->report = report;
}

/* A scene is read in a frame with one thread and no progress, so the work gets one of its own. */
static void use_scene(dn_context *context, const dn_scene *scene, void *argument)
{
    running *self = argument;
    self->scene = scene;
    check_names(context, self);
    dn_error error;
    if (dn_run(self->run, map_and_write, self, &error) != DN_OK)
        dn_fail(context, error.status, "%s: %s", self->job->scene, error.message);
}

static void read_and_run(dn_context *context, void *argument)
{
    running *self = argument;
    const dn_texts *sets = &self->job->sets;
    self->def = read_words(context, self->job);
    dn_scene_file_load(context, &self->file);
    dn_scene_change *changes = DN_NEW(context, dn_scene_change, sets->count);
    for (int i = 0; i < sets->count; i++)
        changes[i] = dn_scene_parse_change(context, &self->file, sets->items[i]);
    dn_error error;
    if (dn_scene_read(&self->file, changes, sets->count, use_scene, self, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
}

dn_status dn_run_envelope_job(const dn_envelope_job *job, const dn_run_def *run, dn_envelope_report *report,
                              dn_error *error)
{
    *report = (dn_envelope_report){0};
    running self = {.job = job,
                    .run = run,
                    .report = report,
                    .file = {.json = dn_json_file_or_text(job->scene, job->scene_text), .run = run},
                    .output = {.folder = job->folder, .command = "envelope", .force = job->force}};
    dn_run_def reading = dn_inner_run(run);
    dn_status status = dn_run(&reading, read_and_run, &self, error);
    dn_output_close(&self.output);
    dn_envelope_worlds_destroy(&self.worlds);
    dn_scene_file_close(&self.file);
    return status;
}

void dn_envelope_report_release(dn_envelope_report *report)
{
    dn_release_kept(report->json);
    dn_release_kept(report->summary);
    dn_release_kept(report->warnings);
    *report = (dn_envelope_report){0};
}
