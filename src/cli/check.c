#include "cli/check.h"

#include "cli/mesh_command.h"
#include "cli/mesh_command_summary.h"
#include "cli/mesh_command_task.h"

#include <stddef.h>
#include <unistd.h>

/* Misfits of bounding boxes, as shares of the mesh's longest side. */
static const double close_fit = 0.02;
static const double poor_fit = 0.25;

static const char *const unit_names[] = {"auto", "m", "cm", "mm", "in", NULL};
static const char *const axis_names[] = {"auto", "x", "y", "z", NULL};

typedef struct hull_source {
    int hull_units, hull_up;
} hull_source;

static const dn_parameter hull_rows[] = {
    {DN_FIELD(hull_source, hull_units, CHOICE), .choices = unit_names,
     .automatic = "their own or the mesh's, whichever fits", .meaning = "The unit of the hulls"},
    {DN_FIELD(hull_source, hull_up, CHOICE), .choices = axis_names,
     .automatic = "their own or the mesh's, whichever fits", .meaning = "The hulls' axis to turn to z"},
};

static double misfit(const dn_collider *collider, const dn_mesh *mesh)
{
    dn_aabb box = dn_aabb_empty();
    for (size_t i = 0; i < dn_collider_hull_count(collider); i++) {
        dn_hull_info hull = {.size = sizeof hull};
        dn_collider_get_hull(collider, i, &hull);
        for (size_t j = 0; j < hull.vertex_count; j++)
            box = dn_aabb_with(box, v3_load(hull.vertices + 3 * j));
    }
    return dn_max(v3_distance(box.low, mesh->box.low), v3_distance(box.high, mesh->box.high)) /
           dn_aabb_longest_side(mesh->box);
}

static double read_hulls(dn_context *context, mesh_job *job, const char *path, const dn_read_def *frame)
{
    dn_collider_destroy(job->collider);
    job->collider = NULL;
    dn_error error;
    require(context, dn_collider_read(path, frame, &job->run, &job->collider, &error), &error);
    return misfit(job->collider, job->report.file.mesh);
}

/* Our hulls are in metres with z up, and most other tools' are in the mesh file's coordinates. Unless
 * told, take the hulls' own frame, and leave it only for one that fits twice as well. */
static dn_read_def read_fitting_hulls(dn_context *context, mesh_job *job, const char *path)
{
    hull_source told = {0};
    dn_table_apply(DN_TABLE(hull_rows), &job->call->own_settings, 0, &told);
    const dn_read_def own = dn_read_def_for((dn_source_def){told.hull_units, told.hull_up});
    const dn_mesh_file_info *file = &job->report.file;
    const double units[] = {own.unit, file->unit};
    const dn_up_axis axes[] = {own.up, DN_UP_Z, file->up};
    int unit_count = told.hull_units || file->unit == 1 ? 1 : 2;
    int axis_count = told.hull_up ? 1 : file->up == DN_UP_Z ? 2 : 3;

    dn_read_def best = own, tried = own;
    double least = read_hulls(context, job, path, &own);
    for (int i = 1; i < unit_count * axis_count && least > close_fit; i++) {
        tried.unit = units[i % unit_count];
        tried.up = axes[i / unit_count];
        double gap = read_hulls(context, job, path, &tried);
        if (gap < least / 2) {
            least = gap;
            best = tried;
        }
    }
    if (best.unit != tried.unit || best.up != tried.up)
        read_hulls(context, job, path, &best);
    if (least > poor_fit)
        add_warning(
            context, &job->report,
            "The hulls' bounding box is far from the mesh's. If their frames differ, give --units and "
            "--up for the mesh, or --hull-units and --hull-up.");
    return best;
}

/* In a folder that collide wrote, visual.obj is not a hull. */
static const char *hulls_path(dn_context *context, const char *path)
{
    const char *inside = dn_format(context, "%s/hulls.obj", path);
    return access(inside, F_OK) == 0 ? inside : path;
}

static void check_one(dn_context *context, void *argument)
{
    mesh_job *job = argument;
    dn_report *report = &job->report;
    read_job_mesh(context, job);
    if (job->output.folder) {
        set_writing(job->screen, true);
        dn_output_open(context, &job->output);
        approve_output(context, job, "report.json");
    }
    dn_read_def *frame = DN_NEW(context, dn_read_def, 1);
    *frame = read_fitting_hulls(context, job, hulls_path(context, job->call->operands.items[1]));
    report->hull_frame = frame;
    assemble_task(context, job);
    dn_flood_grid_find_bottlenecks(context, &job->compiled.decomposition->space->grid);
    dn_flood_grid_find_bottlenecks(context, &job->subject.space->grid);
    conclude_job(context, job, job->call->task_path != NULL);
    stop_clocks(job);
    if (job->output.folder) {
        set_writing(job->screen, true);
        dn_output_open(context, &job->output);
        write_reports(context, job);
    }
    print_job(context, job);
}

static exit_status run_check(dn_context *context, const invocation *call)
{
    const char *folder = call->output_folder;
    if (folder && !call->common.force && access(dn_format(context, "%s/model.usda", folder), F_OK) == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s holds a collider, whose reports would be replaced; choose another output folder, or give "
                "--force (force=True)",
                folder);
    mesh_job job = {.call = call,
                    .mesh_path = call->operands.items[0],
                    .output = {.folder = folder,
                               .command = "check",
                               .inputs = call->operands.items,
                               .input_count = 2,
                               .force = call->common.force}};
    return run_job(context, &job, check_one);
}

static const char *const task_flags[] = {"tolerance", "inward", "units", "up", NULL};

const command check_command = {
    .name = "check",
    .operands = "MESH HULLS [-o DIR]",
    .summary = "Grade any tool's convex hulls against their mesh",
    .details = "HULLS is a file with one object a hull, or a folder with one file a hull.\n"
               "Without --tolerance, --inward or --task, the errors are only measured.",
    .min_operands = 2,
    .max_operands = 2,
    .output_help = "Also write report.html and report.json",
    .takes_task = true,
    .task_flags = task_flags,
    .own_table = {hull_rows, sizeof hull_rows / sizeof hull_rows[0]},
    .run = run_check,
};
