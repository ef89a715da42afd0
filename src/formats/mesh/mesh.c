/* dn_mesh_file: a file's objects become named parts, and its oddities become warnings. */
#include "core/base/sized.h"
#include "formats/mesh/reader.h"
#include "formats/mesh/unit_check.h"

#include <stdlib.h>

/* The longest side that draws no warning, m. A unit that the caller gave is doubted less. */
#define SHORTEST_PLAUSIBLE 0.002
#define LONGEST_PLAUSIBLE 5.0
#define CALLER_LEEWAY 4.0

struct dn_mesh_file {
    dn_mesh_file_info info;
    dn_mesh *mesh;
    char **warnings;
};

typedef struct read_call {
    const char *path;
    const dn_mesh_def *arrays;
    dn_read_def def;
    dn_read_handles handles;
    dn_mesh_file **file;
} read_call;

typedef struct named_run {
    const char *name;
    int object, first_triangle, end_triangle;
    int namesake; /* the first run with this name */
    int rank;     /* among those with this name */
} named_run;

static int compare_names(const void *left, const void *right)
{
    const named_run *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order != 0 ? order : a->object - b->object;
}

static named_run *find_runs(dn_reader *reader, int *count)
{
    named_run *runs = DN_NEW(reader->context, named_run, reader->objects.count);
    *count = 0;
    for (int i = 0; i < reader->objects.count; i++) {
        const dn_soup_object *object = &reader->objects.items[i];
        int end = i + 1 < reader->objects.count ? object[1].first_triangle : reader->triangles.count;
        if (end > object->first_triangle) {
            runs[*count] = (named_run){object->name, *count, object->first_triangle, end, *count, 0};
            ++*count;
        }
    }
    named_run *sorted = dn_duplicate(reader->context, runs, (size_t)*count, sizeof *runs);
    qsort(sorted, (size_t)*count, sizeof *sorted, compare_names);
    for (int i = 1; i < *count; i++) {
        if (strcmp(sorted[i].name, sorted[i - 1].name) == 0) {
            runs[sorted[i].object].namesake = runs[sorted[i - 1].object].namesake;
            runs[sorted[i].object].rank = runs[sorted[i - 1].object].rank + 1;
        }
    }
    dn_release(reader->context, sorted);
    return runs;
}

/* Objects that share a name become "wheel", "wheel_2" and so on. */
static const char *part_name(dn_reader *reader, const named_run *run, int run_count)
{
    const char *name = run->name[0] || run_count == 1 ? run->name : "part";
    if (run->rank == 0)
        return name;
    size_t room = strlen(name) + 16;
    char *numbered = DN_NEW(reader->context, char, room);
    snprintf(numbered, room, "%s_%d", name, run->rank + 1);
    return numbered;
}

static dn_mesh *build_mesh(dn_reader *reader)
{
    int run_count;
    named_run *runs = find_runs(reader, &run_count);
    uint32_t *parts = DN_NEW(reader->context, uint32_t, reader->triangles.count), part_count = 0;
    const char **names = DN_NEW(reader->context, const char *, run_count);
    for (int i = 0; i < run_count; i++) {
        bool resumed = reader->names_resume && runs[i].rank > 0;
        uint32_t part = resumed ? parts[runs[runs[i].namesake].first_triangle] : part_count++;
        if (!resumed)
            names[part] = part_name(reader, &runs[i], run_count);
        for (int t = runs[i].first_triangle; t < runs[i].end_triangle; t++)
            parts[t] = part;
    }
    dn_mesh_def def = {.size = sizeof def,
                       .vertices = (const double *)reader->vertices.items,
                       .vertex_count = (size_t)reader->vertices.count,
                       .triangles = (const uint32_t *)reader->triangles.items,
                       .triangle_count = (size_t)reader->triangles.count,
                       .triangle_parts = parts,
                       .part_names = names,
                       .part_count = part_count};
    return dn_mesh_build(reader->context, &def);
}

static void warn_of_size(dn_reader *reader, const dn_mesh *mesh)
{
    double length = dn_box_longest_side(mesh->box),
           leeway = reader->unit_source == DN_FRAME_CALLER ? CALLER_LEEWAY : 1;
    double in_file = length / reader->unit;
    double longest =
        reader->unit_source == DN_FRAME_ASSUMED ? DN_DOUBTFUL_LENGTH : LONGEST_PLAUSIBLE * leeway;
    if (length > longest || length < SHORTEST_PLAUSIBLE / leeway)
        dn_reader_warn(reader,
                       "the mesh is %.4g m long; if that is wrong, give the file's unit with --units "
                       "(m: %.4g m, cm: %.4g m, mm: %.4g m, in: %.4g m)",
                       length, in_file, in_file / 100, in_file / 1000, in_file * 0.0254);
}

static void warn_of_holes(dn_reader *reader, const dn_mesh *mesh)
{
    if (mesh->open_edges == 0)
        return;
    vec3 place = mesh->vertices[dn_side_start(mesh, mesh->rim_sides[0])];
    dn_reader_warn(
        reader,
        "the mesh is open: %zu edges have a face on one side only, one of them at (%.6g, %.6g, %.6g) m",
        mesh->open_edges, place.x, place.y, place.z);
}

static dn_mesh *mesh_from_file(dn_reader *reader, const dn_read_def *def)
{
    dn_read_soup(reader, def);
    if (reader->triangles.count == 0)
        DN_REFUSE(reader,
                  "a point cloud: %d vertices and no faces; reconstruct a surface first, or export it with "
                  "its faces",
                  reader->vertices.count);
    dn_progress(reader->context, "reading", 0.5);
    return build_mesh(reader);
}

static dn_mesh *mesh_from_arrays(dn_reader *reader, const dn_mesh_def *arrays, const dn_read_def *def)
{
    dn_mesh_def placed = {.size = sizeof placed};
    dn_sized_copy(&placed, arrays);
    dn_read_vertices(reader, &placed, def);
    placed.vertices = (const double *)reader->vertices.items;
    return dn_mesh_build(reader->context, &placed);
}

static void read_mesh_file(dn_context *context, void *argument)
{
    read_call *call = argument;
    dn_reader reader = {.context = context, .handles = &call->handles, .path = call->path};
    dn_mesh *mesh = call->arrays ? mesh_from_arrays(&reader, call->arrays, &call->def)
                                 : mesh_from_file(&reader, &call->def);
    warn_of_size(&reader, mesh);
    warn_of_holes(&reader, mesh);

    dn_mesh_file *file = DN_NEW(context, dn_mesh_file, 1);
    *file = (dn_mesh_file){.info = {.size = sizeof file->info,
                                    .mesh = mesh,
                                    .format = call->arrays ? "arrays" : dn_format_name(reader.format),
                                    .unit = reader.unit,
                                    .unit_source = reader.unit_source,
                                    .up = reader.up,
                                    .up_source = reader.up_source,
                                    .warnings = (const char *const *)reader.warnings.items,
                                    .warning_count = (size_t)reader.warnings.count},
                           .mesh = mesh,
                           .warnings = reader.warnings.items};
    for (int i = 0; i < reader.warnings.count; i++)
        dn_keep(context, file->warnings[i]);
    dn_keep(context, file->warnings);
    dn_mesh_keep(context, mesh);
    dn_keep(context, file);
    *call->file = file;
}

dn_status dn_mesh_file_read(const char *path, const dn_read_def *def, const dn_run_def *run,
                            dn_mesh_file **file, dn_error *error)
{
    return dn_mesh_file_open(path, NULL, def, run, file, error);
}

dn_status dn_mesh_file_open(const char *path, const dn_mesh_def *arrays, const dn_read_def *def,
                            const dn_run_def *run, dn_mesh_file **file, dn_error *error)
{
    if (file)
        *file = NULL;
    if (!path || !file)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_mesh_file_read needs `path` and `file`; one is NULL");
    read_call call = {.path = path, .arrays = arrays, .file = file};
    dn_read_def_init(&call.def, sizeof call.def);
    dn_sized_copy(&call.def, def);
    return dn_read_run(run, read_mesh_file, &call, &call.handles, path, error);
}

void dn_mesh_file_get_info(const dn_mesh_file *file, dn_mesh_file_info *info)
{
    dn_sized_copy(info, file ? &file->info : &(dn_mesh_file_info){.size = sizeof *info});
}

void dn_mesh_file_destroy(dn_mesh_file *file)
{
    if (!file)
        return;
    for (size_t i = 0; i < file->info.warning_count; i++)
        dn_release_kept(file->warnings[i]);
    dn_release_kept(file->warnings);
    dn_mesh_destroy(file->mesh);
    dn_release_kept(file);
}
