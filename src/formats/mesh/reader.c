/* Runs the reader of a file's format, converts units and axes, and makes the objects into named parts. */
#include "formats/mesh/reader.h"

#include "core/base/sized.h"
#include "formats/mesh/3mf.h"
#include "formats/mesh/child.h"
#include "formats/mesh/dae.h"
#include "formats/mesh/fbx.h"
#include "formats/mesh/gltf.h"
#include "formats/mesh/limits.h"
#include "formats/mesh/obj.h"
#include "formats/mesh/ply.h"
#include "formats/mesh/stl.h"
#include "formats/mesh/unit_check.h"
#include "formats/mesh/zip.h"

#include <assimp/cimport.h>
#include <dirent.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

/* A longest side between these, in metres, draws no warning. The range is wider if the caller gave the
 * unit. */
#define MIN_PLAUSIBLE_LENGTH 0.002
#define MAX_PLAUSIBLE_LENGTH 5.0
#define CALLER_LEEWAY 4.0

dn_status dn_read_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                      void *argument, dn_read_handles *handles, const char *path, dn_error *error)
{
    dn_error cause;
    dn_status status = dn_run(run, body, argument, &cause);
    if (handles->stream)
        fclose(handles->stream);
    if (handles->folder)
        closedir(handles->folder);
    json_decref(handles->json);
    dn_end_xml(handles);
    dn_end_zip(handles);
    dn_end_child(handles);
    if (handles->scene)
        aiReleaseImport(handles->scene);
    if (status != DN_OK && error) {
        dn_error_set(error, status, "%.400s%s: %s", path, handles->member, cause.message);
        dn_blank_controls(error->message, strlen(error->message));
    }
    return status;
}

static void check_def(dn_reader *reader, const dn_read_def *def)
{
    if (def->unit != DN_AUTO && !(def->unit > 0 && isfinite(def->unit)))
        DN_REFUSE(reader, "the unit is %g; give the metres in one unit of the file, or DN_AUTO", def->unit);
    if ((unsigned)def->up > DN_UP_Z)
        DN_REFUSE(reader, "the up axis is %d; give one of dn_up_axis", (int)def->up);
}

void dn_move_to_metres(vec3 *points, size_t count, double unit, dn_up_axis up)
{
    /* 60 / 1000 is the double nearest to 0.06, and 60 * 0.001 need not be. */
    double divisor = round(1 / unit);
    bool divide = divisor > 1 && 1 / divisor == unit;
    for (size_t i = 0; i < count; i++) {
        vec3 p = points[i];
        p = divide ? v3(p.x / divisor, p.y / divisor, p.z / divisor) : v3_scale(p, unit);
        points[i] = up == DN_UP_Y ? v3(p.x, -p.z, p.y) : up == DN_UP_X ? v3(-p.y, -p.z, p.x) : p;
    }
}

static void apply_frame(dn_reader *reader, const dn_read_def *def)
{
    if (def->unit != DN_AUTO) {
        reader->unit = def->unit;
        reader->unit_source = DN_FRAME_CALLER;
    }
    if (def->up != DN_UP_AUTO) {
        reader->up = def->up;
        reader->up_source = DN_FRAME_CALLER;
    } else if (reader->upside_down) {
        dn_reader_warn(
            reader, "the file's up axis is a negative one, so the mesh is also turned 180 degrees about x");
    }
    bool is_flipped = reader->upside_down && def->up == DN_UP_AUTO;
    dn_move_to_metres(reader->vertices.items, (size_t)reader->vertices.count, reader->unit, reader->up);
    for (int i = 0; is_flipped && i < reader->vertices.count; i++) {
        vec3 p = reader->vertices.items[i];
        reader->vertices.items[i] = v3(p.x, -p.y, -p.z);
    }
}

void dn_read_soup(dn_reader *reader, const dn_read_def *def)
{
    check_def(reader, def);
    reader->unit = 1;
    reader->up = DN_UP_Z;
    dn_progress(reader->context, "reading", 0);
    dn_reader_load(reader);
    dn_reader_start_object(reader, &reader->objects, "", 0);
    if (reader->format == DN_FORMAT_OBJ)
        dn_read_obj(reader);
    else if (reader->format == DN_FORMAT_STL)
        dn_read_stl(reader);
    else if (reader->format == DN_FORMAT_PLY)
        dn_read_ply(reader);
    else if (reader->format == DN_FORMAT_DAE)
        dn_read_dae(reader);
    else if (reader->format == DN_FORMAT_3MF)
        dn_read_3mf(reader);
    else if (reader->format == DN_FORMAT_FBX)
        dn_read_fbx(reader);
    else
        dn_read_gltf(reader);
    dn_release(reader->context, reader->bytes);
    reader->bytes = NULL;
    dn_check_vertex_count(reader, reader->vertices.count);
    if (reader->vertices.count == 0)
        DN_REFUSE(
            reader,
            "empty file: it has no vertices and no faces; export the mesh again, with its objects selected");
    apply_frame(reader, def);
}

static void read_vertices(dn_reader *reader, const dn_mesh_def *mesh, const dn_read_def *def)
{
    check_def(reader, def);
    reader->unit = 1;
    reader->up = DN_UP_Z;
    size_t count = mesh->vertices ? mesh->vertex_count : 0;
    dn_check_triangle_count(reader, (double)mesh->triangle_count);
    dn_check_vertex_count(reader, (double)count);
    DN_RESERVE(reader->context, reader->vertices, count);
    for (size_t i = 0; i < count; i++)
        DN_PUSH(reader->context, reader->vertices, v3_load(mesh->vertices + 3 * i));
    apply_frame(reader, def);
}

void dn_read_def_init(dn_read_def *def, size_t size)
{
    dn_sized_init(def, size, &(dn_read_def){.size = sizeof *def, .unit = DN_AUTO, .up = DN_UP_AUTO});
}

dn_read_def dn_read_def_for(dn_source_def source)
{
    dn_read_def def;
    dn_read_def_init(&def, sizeof def);
    if (source.units > 0)
        def.unit = dn_length_in_metres(1, (dn_length_unit)(source.units - 1), 0);
    def.up = source.up;
    return def;
}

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
    int first_with_name; /* the first run with this name */
    int rank;            /* among those with this name */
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
            runs[sorted[i].object].first_with_name = runs[sorted[i - 1].object].first_with_name;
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
        bool resumed = reader->merges_same_names && runs[i].rank > 0;
        uint32_t part = resumed ? parts[runs[runs[i].first_with_name].first_triangle] : part_count++;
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
    double length = dn_aabb_longest_side(mesh->box),
           leeway = reader->unit_source == DN_FRAME_CALLER ? CALLER_LEEWAY : 1;
    double in_file = length / reader->unit;
    double max_length =
        reader->unit_source == DN_FRAME_ASSUMED ? DN_SUSPECT_MESH_LENGTH : MAX_PLAUSIBLE_LENGTH * leeway;
    if (length > max_length || length < MIN_PLAUSIBLE_LENGTH / leeway)
        dn_reader_warn(reader,
                       "the mesh is %.4g m long; if that is wrong, give the file's unit with --units "
                       "(m: %.4g m, cm: %.4g m, mm: %.4g m, in: %.4g m)",
                       length, in_file, in_file / 100, in_file / 1000, in_file * 0.0254);
}

static void warn_of_holes(dn_reader *reader, const dn_mesh *mesh)
{
    if (mesh->open_edges == 0)
        return;
    vec3 place = mesh->vertices[dn_halfedge_start(mesh, mesh->boundary_halfedges[0])];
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
    read_vertices(reader, &placed, def);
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
