#include "jobs/parts.h"

#include "colliders/task/rows.h"
#include "core/base/sized.h"
#include "jobs/mesh_job.h"
#include "report/mesh_pages.h"
#include "report/parts_file.h"
#include "report/png.h"

typedef struct finding {
    dn_job job;
    const char *path;
    const dn_mesh_def *arrays;
    const dn_parts_def *def;
} finding;

static dn_table parts_table(void)
{
    static const dn_parameter rows[] = {DN_SOURCE_ROWS(dn_parts_def)};
    return DN_TABLE(rows);
}

const dn_option_set dn_parts_options = {"parts", sizeof(dn_parts_def), .table = parts_table};

void dn_parts_def_init(dn_parts_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_parts_def){.size = sizeof *def});
}

static dn_aabb *box_named_parts(dn_context *context, const dn_mesh *mesh)
{
    dn_aabb *boxes = DN_NEW(context, dn_aabb, mesh->part_count);
    for (int i = 0; i < mesh->part_count; i++)
        boxes[i] = dn_aabb_empty();
    for (int i = 0; i < 3 * mesh->triangle_count; i++) {
        dn_aabb *box = &boxes[mesh->triangle_parts[i / 3]];
        *box = dn_aabb_with(*box, dn_mesh_corner(mesh, i / 3, i % 3));
    }
    return boxes;
}

static void add_files(dn_context *context, dn_job *job, const dn_subject *subject, dn_writer *text)
{
    dn_output *output = &job->output;
    dn_output_open(context, output);
    dn_put(dn_output_add(context, output, "parts.json"), job->report);
    dn_put_parts_page(dn_output_add(context, output, DN_PAGE_FILE), job->parts->path, subject, text);
    for (int i = 0; i < job->parts->catalogue.view_count; i++) {
        const dn_part_view *view = &job->parts->catalogue.views[i];
        dn_output_add_png(context, output, dn_view_file(context, view->name), &view->image);
    }
}

static void find_parts(dn_context *context, void *argument)
{
    finding *self = argument;
    dn_job *job = &self->job;
    const dn_parts_def *def = dn_option_def(context, &dn_parts_options, self->def, "parts");
    dn_job_open_mesh(context, job, self->path, self->arrays, (dn_source_def){def->units, def->up});
    if (job->has_output) {
        dn_output_open(context, &job->output);
        for (int i = 0; i < DN_PART_VIEWS; i++)
            dn_output_check(context, &job->output, dn_view_file(context, dn_part_view_name(i)));
        dn_job_approve_reports(context, job, "parts.json");
    }

    dn_part_listing *listing = DN_NEW(context, dn_part_listing, 1);
    *listing = (dn_part_listing){.path = self->path, .file.size = sizeof listing->file};
    dn_mesh_file_get_info(job->mesh_file, &listing->file);
    dn_subject subject = {.mesh = listing->file.mesh};
    listing->catalogue =
        dn_catalogue_parts(context, subject.mesh, dn_subject_parts(context, &subject), job->has_output);
    listing->named_boxes = box_named_parts(context, subject.mesh);
    dn_writer text = dn_writer_in_memory(context);
    dn_put_part_listing(&text, listing);
    job->parts = listing;
    job->report = dn_writer_text(&text);
    job->passed = true;
    if (job->has_output)
        add_files(context, job, &subject, &text);
    for (size_t i = 0; i < listing->file.warning_count; i++)
        dn_job_tell(context, job, false, self->path, "warning: %s", listing->file.warnings[i]);
}

dn_status dn_parts_find(const char *path, const dn_mesh_def *mesh, const dn_parts_def *def,
                        const dn_output_def *output, const dn_run_def *run, dn_job **job, dn_error *error)
{
    finding self = {.path = path, .arrays = mesh, .def = def};
    return dn_job_perform((dn_job_call){"parts", path, output, run, job, error}, &self.job, find_parts,
                          &self);
}

bool dn_job_get_part(const dn_job *job, size_t index, dn_part_info *info)
{
    if (!job || !job->parts || index >= (size_t)job->parts->catalogue.parts.count)
        return false;
    const dn_numbered_part *numbered = &job->parts->catalogue.parts.items[index];
    const dn_part *part = numbered->part;
    const dn_opening *opening = &part->opening;
    dn_part_info own = {sizeof own,
                        part->kind,
                        numbered->region,
                        .width = opening->width,
                        .length = opening->length,
                        .depth = opening->depth,
                        .through = opening->through};
    v3_store(own.centre, part->centre);
    v3_store(own.sides, part->size);
    for (int i = 0; i < 3; i++)
        v3_store(own.axes + 3 * i, part->axes.axis[i]);
    v3_store(own.direction, part->direction);
    v3_store(own.mouth, opening->mouth);
    dn_sized_copy(info, &own);
    return true;
}
