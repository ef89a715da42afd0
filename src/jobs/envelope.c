/* dn_envelope_find: maps the wrench envelope of a scene's grasp, and writes it. */
#include "core/base/sized.h"
#include "formats/text/names.h"
#include "jobs/envelope_options.h"
#include "jobs/scene_job.h"
#include "report/envelope_files.h"
#include "report/envelope_plots.h"
#include "report/page.h"

#define JSON_FILE "envelope.json"
#define BOUNDARY_FILE "envelope.csv"
#define POLYTOPE_FILE "polytope.csv"
#define SLICES_FILE "slices.svg"
#define PATHS_FILE "paths.svg"

typedef struct mapping {
    dn_scene_job scene;
    const dn_envelope_def *def;
    dn_envelope_worlds worlds;
} mapping;

static void check_name(dn_context *context, const char *path, const char *kind, const char *name,
                       dn_texts known)
{
    if (known.count == 0)
        dn_fail(context, DN_INVALID_INPUT, "%s has no %s; an envelope is of a gripper that holds a carton",
                path, kind);
    if (name)
        dn_find_word(context, path, kind, name, known.items, known.count);
}

static void add_files(dn_context *context, dn_output *output, const char *path, const dn_envelope_map *map,
                      dn_writer *json)
{
    dn_figure slices = dn_slice_figure(context, map), paths = dn_path_figure(context, map);
    dn_page *page = dn_page_create(context, "envelope", dn_path_stem(context, path));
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
}

static void map_envelope(dn_context *context, void *argument)
{
    static const char *const names[] = {JSON_FILE,     PATHS_FILE,    SLICES_FILE,
                                        BOUNDARY_FILE, POLYTOPE_FILE, DN_PAGE_FILE};
    mapping *self = argument;
    dn_job *job = &self->scene.job;
    const char *path = self->scene.file.json.path;
    const dn_envelope_def *def = dn_option_def(context, &dn_envelope_options, self->def, "envelope");
    dn_envelope_def_check(context, def);
    dn_scene_job_load(context, &self->scene, def->changes, def->change_count);
    dn_scene scene = dn_scene_job_read(context, &self->scene);
    check_name(context, path, "gripper", def->gripper,
               dn_scene_names(context, &scene.world, DN_OBJECT_GRIPPER));
    check_name(context, path, "carton", def->carton, dn_scene_names(context, &scene.world, DN_OBJECT_CARTON));
    job->subject = path;
    dn_scene_job_open_output(context, &self->scene, names, sizeof names / sizeof *names);
    dn_output_approve(context, &job->output);

    dn_envelope_map *map = dn_map_envelope(context, &self->worlds, &scene.world, scene.steps, def);
    dn_texts of_file = dn_scene_file_warnings(context, &self->scene.file);
    for (int i = 0; i < of_file.count; i++)
        DN_PUSH(context, map->warnings, of_file.items[i]);
    dn_writer json = dn_writer_in_memory(context);
    dn_put_envelope_json(&json, map);
    job->envelope = map;
    job->report = dn_writer_text(&json);
    job->passed = map->polytope.count == 0 || map->polytope.is_verified;
    for (int i = 0; i < map->warnings.count; i++)
        dn_job_tell(context, job, !job->passed, path, "warning: %s", map->warnings.items[i]);
    if (job->has_output)
        add_files(context, &job->output, path, map, &json);
}

dn_status dn_envelope_find(const char *path, const char *json, const dn_envelope_def *def,
                           const dn_output_def *output, const dn_run_def *run, dn_job **job, dn_error *error)
{
    mapping self = {.def = def};
    dn_status status = dn_scene_job_perform((dn_job_call){"envelope", path, output, run, job, error}, json,
                                            &self.scene, map_envelope, &self);
    dn_envelope_worlds_destroy(&self.worlds);
    return status;
}

bool dn_job_get_boundary(const dn_job *job, size_t direction, dn_load_path path, dn_boundary_info *info)
{
    const dn_envelope_map *map = job ? job->envelope : NULL;
    if (!map || direction >= (size_t)map->rays.count || (unsigned)path >= DN_PATH_COUNT ||
        !dn_has_path(map, (int)path))
        return false;
    const dn_envelope_ray *ray = &map->rays.items[direction];
    const dn_boundary_point *point = &ray->points[path];
    dn_boundary_info own = {sizeof own, point->outcome, .load = point->load, .first_cup = point->first_cup};
    dn_wrench6 wrench = dn_boundary_wrench(map, ray, path);
    memcpy(own.wrench, wrench.at, sizeof own.wrench);
    dn_sized_copy(info, &own);
    return true;
}

bool dn_job_get_polytope(const dn_job *job, dn_polytope_info *info)
{
    if (!job || !job->envelope || job->envelope->polytope.count == 0)
        return false;
    const dn_wrench_polytope *polytope = &job->envelope->polytope;
    dn_sized_copy(info, &(dn_polytope_info){sizeof *info, (const double *)polytope->normals, polytope->bounds,
                                            (size_t)polytope->count, polytope->is_verified});
    return true;
}
