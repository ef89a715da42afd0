/* dn_task_check: finds the frame of any tool's hulls, and grades them. */
#include "jobs/mesh_job.h"
#include "jobs/mesh_messages.h"

#include <unistd.h>

/* Misfits of bounding boxes, as shares of the mesh's longest side. */
static const double close_fit = 0.02;
static const double poor_fit = 0.25;

typedef struct checking {
    dn_mesh_job mesh;
    const char *hull_path;
    const dn_collider *hulls; /* if not NULL, stands for the file */
} checking;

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

static void move_hulls(dn_context *context, const dn_collider *hulls, const dn_read_def *frame,
                       dn_collider **moved)
{
    size_t count = (size_t)hulls->pieces.count, *sizes = DN_NEW(context, size_t, count);
    dn_point_list points = {0};
    for (size_t i = 0; i < count; i++) {
        const dn_polytope *hull = &hulls->pieces.items[i].hull;
        sizes[i] = (size_t)hull->vertex_count;
        for (int k = 0; k < hull->vertex_count; k++)
            DN_PUSH(context, points, hull->vertices[k]);
    }
    dn_move_to_metres(points.items, (size_t)points.count, frame->unit == DN_AUTO ? 1 : frame->unit,
                      frame->up);
    dn_error error;
    dn_require(
        context,
        dn_collider_create((const double *)points.items, sizes, count, dn_run_of(context), moved, &error),
        &error);
}

static double read_hulls(dn_context *context, checking *self, const dn_read_def *frame)
{
    dn_collider **collider = &self->mesh.job.collider;
    dn_collider_destroy(*collider);
    *collider = NULL;
    dn_error error;
    if (self->hulls)
        move_hulls(context, self->hulls, frame, collider);
    else
        dn_require(context, dn_collider_read(self->hull_path, frame, dn_run_of(context), collider, &error),
                   &error);
    return misfit(*collider, self->mesh.report->file.mesh);
}

/* Our hulls are in metres with z up, and most other tools' are in the mesh file's coordinates. Unless
 * told, take the hulls' own frame, and leave it only for one that fits twice as well. */
static dn_read_def read_fitting_hulls(dn_context *context, checking *self)
{
    const dn_task_def told = *self->mesh.def;
    const dn_read_def own = dn_read_def_for((dn_source_def){told.hull_units, told.hull_up});
    const dn_mesh_file_info *file = &self->mesh.report->file;
    const double units[] = {own.unit, file->unit};
    const dn_up_axis axes[] = {own.up, DN_UP_Z, file->up};
    int unit_count = told.hull_units || file->unit == 1 ? 1 : 2;
    int axis_count = told.hull_up ? 1 : file->up == DN_UP_Z ? 2 : 3;

    dn_read_def best = own, tried = own;
    double least = read_hulls(context, self, &own);
    for (int i = 1; i < unit_count * axis_count && least > close_fit; i++) {
        tried.unit = units[i % unit_count];
        tried.up = axes[i / unit_count];
        double gap = read_hulls(context, self, &tried);
        if (gap < least / 2) {
            least = gap;
            best = tried;
        }
    }
    if (best.unit != tried.unit || best.up != tried.up)
        read_hulls(context, self, &best);
    if (least > poor_fit)
        dn_report_warn(
            context, self->mesh.report,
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

static void check(dn_context *context, void *argument)
{
    checking *self = argument;
    dn_mesh_job *mesh = &self->mesh;
    dn_job *job = &mesh->job;
    const char *folder = job->output.folder;
    if (!self->hulls && !self->hull_path)
        dn_fail(context, DN_INVALID_INPUT, "check needs `hull_path` or `hulls`; both are NULL");
    if (folder && !job->output.force && access(dn_format(context, "%s/model.usda", folder), F_OK) == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s holds a collider, whose reports would be replaced; choose another output folder, or give "
                "--force (force=True)",
                folder);
    dn_mesh_job_start(context, mesh, &dn_check_options);
    if (!self->hulls) {
        dn_job_protect(context, job, &self->hull_path, 1);
        self->hull_path = hulls_path(context, self->hull_path);
    }
    if (job->has_output) {
        dn_output_open(context, &job->output);
        dn_job_approve_reports(context, job, "report.json");
    }
    dn_read_def *frame = DN_NEW(context, dn_read_def, 1);
    *frame = read_fitting_hulls(context, self);
    mesh->report->hull_frame = frame;
    dn_mesh_job_compile(context, mesh);
    dn_flood_grid_find_bottlenecks(context, &mesh->compiled.decomposition->space->grid);
    dn_flood_grid_find_bottlenecks(context, &mesh->subject.space->grid);
    dn_mesh_job_judge(context, mesh, mesh->task_file.path || mesh->task->interactions.count > 0);
    if (job->has_output)
        dn_output_open(context, &job->output);
    dn_mesh_job_finish(context, mesh);
}

dn_status dn_task_check(const char *path, const dn_mesh_def *mesh, const char *hull_path,
                        const dn_collider *hulls, const dn_task_def *def, const dn_output_def *output,
                        const dn_run_def *run, dn_job **job, dn_error *error)
{
    checking self = {{.path = path, .arrays = mesh, .def = def}, hull_path, hulls};
    return dn_mesh_job_perform((dn_job_call){"check", path, output, run, job, error}, &self.mesh, check,
                               &self);
}
