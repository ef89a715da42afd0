#include "cli/parts.h"

#include "cli/mesh_command.h"
#include "formats/text/json_out.h"
#include "formats/text/names.h"
#include "report/canvas.h"
#include "report/mesh_pages.h"
#include "report/page.h"
#include "report/part_views.h"
#include "report/png.h"

#include <stddef.h>
#include <stdio.h>

enum {
    PARTS_VERSION = 1,
    MAX_NAMES_PRINTED = 30
};

static const char *const unit_names[] = {"auto", "m", "cm", "mm", "in", NULL};
static const char *const axis_names[] = {"auto", "x", "y", "z", NULL};

static const dn_parameter source_rows[] = {
    {DN_FIELD(dn_source_def, units, CHOICE), .choices = unit_names, .automatic = "the format's own, or m",
     .meaning = "The unit of the mesh file"},
    {DN_FIELD(dn_source_def, up, CHOICE), .choices = axis_names, .automatic = "the format's own, or z",
     .meaning = "The file's axis to turn to z"},
};

typedef struct listing {
    const char *path;
    dn_mesh_file_info file;
    dn_part_catalogue catalogue;
    dn_aabb *named_boxes; /* round each of the file's parts */
} listing;

static const char *view_file(dn_context *context, const char *name)
{
    return dn_format(context, "views/%s.png", name);
}

/* To six decimals, which for a length is a micrometre. */
static void put_vector(dn_json_out *json, const char *key, vec3 value)
{
    for (int i = 0; i < 3; i++)
        value.at[i] = round(value.at[i] * 1e6) / 1e6;
    dn_json_numbers(json, key, value.at, 3);
}

static void put_opening(dn_json_out *json, const dn_opening *opening)
{
    dn_json_open(json, "opening", '{');
    put_vector(json, "mouth", opening->mouth);
    put_vector(json, "along", opening->along);
    dn_json_number(json, "width", round(opening->width * 1e6) / 1e6);
    dn_json_number(json, "length", round(opening->length * 1e6) / 1e6);
    dn_json_number(json, "depth", round(opening->depth * 1e6) / 1e6);
    dn_json_bool(json, "through", opening->through);
    dn_json_close(json, '}');
}

static void put_part(dn_context *context, dn_json_out *json, const dn_numbered_part *numbered)
{
    const dn_part *part = numbered->part;
    vec3 colour = numbered->colour;
    dn_json_open(json, NULL, '{');
    dn_json_number(json, "number", numbered->number);
    dn_json_string(json, "name", part->name);
    dn_json_string(json, "kind", dn_part_kind_name(part->kind));
    dn_json_string(json, "region", numbered->region);
    dn_json_string(json, "colour",
                   dn_format(context, "#%02x%02x%02x", (int)colour.x, (int)colour.y, (int)colour.z));
    dn_json_number(json, "triangles", part->triangles.count);
    put_vector(json, "centre", part->centre);
    put_vector(json, "size", part->size);
    dn_json_open(json, "axes", '[');
    for (int i = 0; i < 3; i++)
        put_vector(json, NULL, part->axes.axis[i]);
    dn_json_close(json, ']');
    put_vector(json, "direction", part->direction);
    if (part->opening.width > 0)
        put_opening(json, &part->opening);
    dn_json_close(json, '}');
}

static void put_view(dn_context *context, dn_json_out *json, const dn_part_view *view)
{
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "file", view_file(context, view->name));
    put_vector(json, "from", view->from);
    dn_json_open(json, "labels", '[');
    for (int i = 0; i < view->labels.count; i++) {
        const dn_view_label *label = &view->labels.items[i];
        dn_json_open(json, NULL, '{');
        dn_json_number(json, "number", label->number);
        dn_json_numbers(json, "pixel", (double[2]){label->x, label->y}, 2);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

static bool is_named(const listing *self, int part)
{
    return *self->file.mesh->part_names[part] &&
           self->named_boxes[part].low.x <= self->named_boxes[part].high.x;
}

static void put_listing(dn_context *context, dn_writer *writer, const listing *self)
{
    const dn_mesh *mesh = self->file.mesh;
    dn_json_out json = {.writer = writer};
    dn_json_open_file(&json, PARTS_VERSION);
    dn_json_open(&json, "mesh", '{');
    dn_json_string(&json, "path", self->path);
    dn_json_number(&json, "metres_per_unit", self->file.unit);
    dn_json_number(&json, "triangles", mesh->triangle_count);
    put_vector(&json, "low", mesh->box.low);
    put_vector(&json, "high", mesh->box.high);
    dn_json_close(&json, '}');
    dn_json_open(&json, "parts", '[');
    for (int i = 0; i < self->catalogue.parts.count; i++)
        put_part(context, &json, &self->catalogue.parts.items[i]);
    dn_json_close(&json, ']');
    dn_json_open(&json, "file_parts", '[');
    for (int i = 0; i < mesh->part_count; i++) {
        if (!is_named(self, i))
            continue;
        dn_json_open(&json, NULL, '{');
        dn_json_string(&json, "name", mesh->part_names[i]);
        put_vector(&json, "low", self->named_boxes[i].low);
        put_vector(&json, "high", self->named_boxes[i].high);
        dn_json_close(&json, '}');
    }
    dn_json_close(&json, ']');
    dn_json_open(&json, "views", '[');
    for (int i = 0; i < self->catalogue.view_count; i++)
        put_view(context, &json, &self->catalogue.views[i]);
    dn_json_close(&json, ']');
    dn_json_strings(&json, "warnings", self->file.warnings, (int)self->file.warning_count);
    dn_json_close(&json, '}');
}

static const char *size_text(dn_context *context, vec3 size)
{
    return dn_format(context, "%.1f x %.1f x %.1f", 1e3 * size.x, 1e3 * size.y, 1e3 * size.z);
}

static const char *place_text(dn_context *context, vec3 place)
{
    for (int i = 0; i < 3; i++)
        place.at[i] = round(1e3 * place.at[i]) + 0.0;
    return dn_format(context, "(%.0f, %.0f, %.0f)", place.x, place.y, place.z);
}

static void print_part(dn_context *context, FILE *out, const dn_numbered_part *numbered)
{
    const dn_part *part = numbered->part;
    const dn_opening *opening = &part->opening;
    fprintf(out, "%3d  %-16s %-23s ", numbered->number, numbered->region, size_text(context, part->size));
    if (opening->width > 0)
        fprintf(out, "%-19s %.1f x %.1f, %.1f deep%s\n", place_text(context, part->centre),
                1e3 * opening->width, 1e3 * opening->length, 1e3 * opening->depth,
                opening->through ? ", through" : "");
    else
        fprintf(out, "%s\n", place_text(context, part->centre));
}

static void print_listing(dn_context *context, FILE *out, const listing *self, const char *folder)
{
    const dn_mesh *mesh = self->file.mesh;
    int found = self->catalogue.parts.count, named = 0;
    fprintf(out, "%s: %s mm, %d part%s found\n", dn_name_as_label(context, self->path),
            size_text(context, dn_aabb_sides(mesh->box)), found, found == 1 ? "" : "s");
    if (found > 0)
        fprintf(out, "\n%3s  %-16s %-23s %-19s %s\n", "", "part", "size, mm", "centre, mm", "opening, mm");
    for (int i = 0; i < found; i++)
        print_part(context, out, &self->catalogue.parts.items[i]);
    for (int i = 0; i < mesh->part_count; i++)
        if (is_named(self, i) && named++ < MAX_NAMES_PRINTED)
            fprintf(out, "%s     %-16s %-23s %s\n", named == 1 ? "\nNamed in the file:\n" : "",
                    dn_name_as_label(context, mesh->part_names[i]),
                    size_text(context, dn_aabb_sides(self->named_boxes[i])),
                    place_text(context, dn_aabb_centre(self->named_boxes[i])));
    if (named > MAX_NAMES_PRINTED)
        fprintf(out, "     and %d more, which --json lists\n", named - MAX_NAMES_PRINTED);
    if (found + named > 0)
        fprintf(out, "\nIn a task file: \"region\": {\"part\": \"%s\"}. A * matches any letters.\n",
                found > 0 ? self->catalogue.parts.items[0].region : "NAME");
    if (folder)
        fprintf(out, "Wrote report.html, parts.json and %d numbered pictures, in views/, to %s\n",
                self->catalogue.view_count, dn_name_as_line(context, folder));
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

static void write_listing(dn_context *context, mesh_job *job, const listing *self)
{
    dn_output *output = &job->output;
    set_writing(job->screen, true);
    dn_output_open(context, output);
    dn_writer text = dn_writer_in_memory(context);
    put_listing(context, &text, self);
    dn_put(dn_output_add(context, output, "parts.json"), dn_writer_text(&text));
    dn_put_parts_page(dn_output_add(context, output, DN_PAGE_FILE), self->path, &job->subject, &text);
    for (int i = 0; i < self->catalogue.view_count; i++) {
        const dn_part_view *view = &self->catalogue.views[i];
        dn_output_add_png(context, output, view_file(context, view->name), &view->image);
    }
    dn_output_commit(context, output);
    dn_output_close(output);
}

static void list_parts(dn_context *context, void *argument)
{
    mesh_job *job = argument;
    const invocation *call = job->call;
    dn_source_def source = {0};
    dn_table_apply(DN_TABLE(source_rows), &call->own_settings, 0, &source);
    open_job_mesh(context, job, source);
    if (call->output_folder) {
        set_writing(job->screen, true);
        dn_output_open(context, &job->output);
        for (int i = 0; i < DN_PART_VIEWS; i++)
            dn_output_check(context, &job->output, view_file(context, dn_part_view_name(i)));
        approve_output(context, job, "parts.json");
    }

    listing self = {.path = job->mesh_path, .file.size = sizeof self.file};
    dn_mesh_file_get_info(job->file, &self.file);
    job->subject = (dn_subject){.mesh = self.file.mesh};
    self.catalogue = dn_catalogue_parts(context, &job->subject, call->output_folder != NULL);
    self.named_boxes = box_named_parts(context, self.file.mesh);
    if (call->output_folder)
        write_listing(context, job, &self);

    erase_progress(job->screen);
    for (size_t i = 0; !call->common.quiet && i < self.file.warning_count; i++)
        print_problem(job->screen, job->mesh_path, dn_format(context, "warning: %s", self.file.warnings[i]));
    if (call->common.json) {
        dn_writer text = dn_writer_in_memory(context);
        put_listing(context, &text, &self);
        fputs(dn_writer_text(&text), job->screen->out);
    } else if (!call->common.quiet) {
        print_listing(context, job->screen->out, &self, call->output_folder);
    }
    job->passed = true;
}

static exit_status run_parts(dn_context *context, const invocation *call)
{
    mesh_job job = {.call = call,
                    .mesh_path = call->operands.items[0],
                    .output = {.folder = call->output_folder,
                               .command = "parts",
                               .inputs = call->operands.items,
                               .input_count = 1,
                               .force = call->common.force}};
    return run_job(context, &job, list_parts);
}

const command parts_command = {
    .name = "parts",
    .operands = "MESH [-o DIR]",
    .summary = "List a mesh's handles, loops, containers, holes, slots, clusters and resting faces",
    .details = "Parts are found from the geometry alone. Their names serve as regions in a task file.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Also write report.html, parts.json, and pictures with the parts numbered",
    .own_table = {source_rows, sizeof source_rows / sizeof source_rows[0]},
    .run = run_parts,
};
