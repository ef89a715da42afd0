#include "formats/scene/mesh.h"

#include "colliders/task/rows.h"
#include "core/geometry/mesh_weld.h"
#include "formats/mesh/reader.h"
#include "formats/mesh/unit_check.h"
#include "formats/scene/value.h"
#include "sim/film/parameters.h"

#include <jansson.h>
#include <string.h>

typedef struct soup {
    vec3 *vertices;
    dn_soup_triangle *triangles;
    size_t vertex_count, triangle_count;
} soup;

typedef struct dn_scene_mesh {
    struct dn_scene_mesh *next;
    bool is_read;
    dn_source_def source;
    soup shape;
    bool has_numbers; /* the format's vertices come to us in an order that a user can see */
    char **warnings;
    int warning_count;
    char path[];
} dn_scene_mesh;

typedef struct loading {
    dn_scene_mesh *mesh;
    dn_read_handles handles;
} loading;

static dn_scene_mesh *add_mesh(dn_context *context, dn_scene_file *file, const char *path)
{
    dn_scene_mesh *mesh = dn_allocate(context, 1, sizeof *mesh + strlen(path) + 1);
    memcpy(mesh->path, path, strlen(path) + 1);
    dn_keep(context, mesh);
    mesh->next = file->meshes;
    file->meshes = mesh;
    return mesh;
}

static void keep_contents(dn_context *context, const dn_scene_mesh *mesh)
{
    for (int i = 0; i < mesh->warning_count; i++)
        dn_keep(context, mesh->warnings[i]);
    dn_keep(context, mesh->warnings);
    dn_keep(context, mesh->shape.vertices);
    dn_keep(context, mesh->shape.triangles);
}

static void read_file(dn_context *context, void *argument)
{
    loading *call = argument;
    dn_scene_mesh *mesh = call->mesh;
    dn_reader reader = {.context = context, .handles = &call->handles, .path = mesh->path};
    dn_read_def def = dn_read_def_for(mesh->source);
    dn_read_soup(&reader, &def);
    if (reader.triangles.count == 0)
        DN_REFUSE(&reader, "it has %d vertices and no faces; export it with its faces",
                  reader.vertices.count);
    double length = dn_aabb_longest_side(dn_aabb_of(reader.vertices.items, reader.vertices.count));
    if (reader.unit_source == DN_FRAME_ASSUMED)
        dn_check_unitless_length(context, "the mesh", length, "\"units\": ");
    if (length > DN_SUSPECT_MESH_LENGTH && reader.unit_source != DN_FRAME_CALLER)
        dn_reader_warn(&reader,
                       "the mesh is %.4g m long; if that is wrong, give its unit, as in \"mesh\": {\"file\": "
                       "..., \"units\": \"mm\"}",
                       length);
    mesh->shape = (soup){reader.vertices.items, reader.triangles.items, (size_t)reader.vertices.count,
                         (size_t)reader.triangles.count};
    mesh->has_numbers = reader.format == DN_FORMAT_OBJ || reader.format == DN_FORMAT_PLY;
    mesh->warnings = reader.warnings.items;
    mesh->warning_count = reader.warnings.count;
    keep_contents(context, mesh);
}

static const dn_scene_mesh *load(dn_scene_file *file, dn_json_node node, dn_source_def source)
{
    if (json_string_length(node.value) == 0)
        dn_scene_refuse(node, "the path of a mesh file");
    const char *path = dn_scene_read_path(file, node);
    for (const dn_scene_mesh *known = file->meshes; known; known = known->next)
        if (known->is_read && strcmp(known->path, path) == 0 && known->source.units == source.units &&
            known->source.up == source.up)
            return known;
    dn_scene_mesh *mesh = add_mesh(node.context, file, path);
    mesh->source = source;
    loading call = {.mesh = mesh};
    dn_error error;
    if (dn_read_run(file->run, read_file, &call, &call.handles, path, &error) != DN_OK)
        dn_json_fail_as(node, error.status, error.message);
    mesh->is_read = true;
    return mesh;
}

uint32_t dn_scene_read_vertex_number(dn_json_node node, double vertex_count)
{
    double number = json_is_number(node.value) ? json_number_value(node.value) : -1;
    if (number < 0 || number >= vertex_count || number != floor(number))
        dn_scene_refuse(node, dn_format(node.context, "a vertex's number, from 0 to %.0f", vertex_count - 1));
    return (uint32_t)number;
}

static int inline_length(dn_json_node list, const char *wanted)
{
    int length = dn_scene_length(list, 3 * DN_MAX_FILM_VERTICES);
    if (length == 0)
        dn_json_fail(list, "%s; give a list of %s", list.value ? "empty" : "missing", wanted);
    for (int i = 0; i < length; i++)
        if (json_array_size(json_array_get(list.value, (size_t)i)) != 3)
            dn_scene_refuse(dn_json_element(list, i), wanted);
    return length;
}

static soup read_inline(dn_json_node node)
{
    static const dn_parameter place = {.type = DN_PARAMETER_LENGTH,
                                       .components = 3,
                                       .unit = "m",
                                       .low = -DN_MAX_POSITION,
                                       .high = DN_MAX_POSITION};
    dn_json_node vertices = dn_json_member(node, "vertices"), triangles = dn_json_member(node, "triangles");
    soup shape = {0};
    shape.vertex_count = (size_t)inline_length(vertices, "[x, y, z]");
    shape.triangle_count = (size_t)inline_length(triangles, "three vertices' numbers, as in [0, 1, 2]");
    shape.vertices = DN_NEW(node.context, vec3, shape.vertex_count);
    shape.triangles = DN_NEW(node.context, dn_soup_triangle, shape.triangle_count);
    for (size_t i = 0; i < shape.vertex_count; i++)
        dn_scene_read_value(dn_json_element(vertices, (int)i), &place, shape.vertices[i].at);
    for (size_t i = 0; i < shape.triangle_count; i++) {
        dn_json_node triangle = dn_json_element(triangles, (int)i);
        for (int k = 0; k < 3; k++)
            shape.triangles[i].corners[k] =
                dn_scene_read_vertex_number(dn_json_element(triangle, k), (double)shape.vertex_count);
    }
    return shape;
}

/* Drops degenerate triangles and duplicates, such as the back of a two-sided export. */
static uint32_t *weld_triangles(dn_context *context, const soup *shape, const uint32_t *firsts, size_t *count)
{
    vec3 *sorted = DN_NEW(context, vec3, shape->triangle_count);
    for (size_t i = 0; i < shape->triangle_count; i++) {
        const uint32_t *corners = shape->triangles[i].corners;
        double a = firsts[corners[0]], b = firsts[corners[1]], c = firsts[corners[2]];
        double low = dn_min(a, dn_min(b, c)), high = dn_max(a, dn_max(b, c));
        sorted[i] = v3(low, a + b + c - low - high, high);
    }
    const uint32_t *originals = dn_weld_points(context, (const double *)sorted, shape->triangle_count);
    uint32_t *triangles = DN_NEW(context, uint32_t, 3 * shape->triangle_count);
    *count = 0;
    for (size_t i = 0; i < shape->triangle_count; i++) {
        if (originals[i] != i || sorted[i].x == sorted[i].y || sorted[i].y == sorted[i].z)
            continue;
        for (size_t k = 0; k < 3; k++)
            triangles[3 * *count + k] = firsts[shape->triangles[i].corners[k]];
        ++*count;
    }
    return triangles;
}

/* Coincident vertices are welded to the first of them, and those that are used keep their order. */
static dn_vertex_remap weld(dn_json_node node, const soup *shape, dn_film_def *def)
{
    dn_context *context = node.context;
    const uint32_t *firsts = dn_weld_points(context, (const double *)shape->vertices, shape->vertex_count);
    uint32_t *triangles = weld_triangles(context, shape, firsts, &def->triangle_count);
    if (def->triangle_count == 0)
        dn_json_fail(node, "no triangle has three different corners; give a surface");
    bool *is_used = DN_NEW(context, bool, shape->vertex_count);
    for (size_t i = 0; i < 3 * def->triangle_count; i++)
        is_used[triangles[i]] = true;
    uint32_t *new_index = DN_NEW(context, uint32_t, shape->vertex_count);
    vec3 *vertices = DN_NEW(context, vec3, shape->vertex_count);
    for (size_t i = 0; i < shape->vertex_count; i++) {
        new_index[i] = is_used[i]      ? (uint32_t)def->vertex_count
                       : firsts[i] < i ? new_index[firsts[i]]
                                       : DN_UNUSED_VERTEX;
        if (is_used[i])
            vertices[def->vertex_count++] = shape->vertices[i];
    }
    for (size_t i = 0; i < 3 * def->triangle_count; i++)
        triangles[i] = new_index[triangles[i]];
    def->vertices = (const double *)vertices;
    def->triangles = triangles;
    return (dn_vertex_remap){new_index, shape->vertex_count};
}

dn_vertex_remap dn_scene_read_mesh(dn_scene_file *file, dn_json_node node, dn_film_def *def)
{
    static const dn_parameter source_rows[] = {DN_SOURCE_ROWS(dn_source_def)};
    dn_source_def source = {0};
    if (!json_is_string(node.value)) {
        if (!json_is_object(node.value))
            dn_scene_refuse(node, "a path, {\"file\": ...} or {\"vertices\": ..., \"triangles\": ...}");
        dn_scene_read_table(node, DN_TABLE(source_rows), DN_EXTRA_KEYS("file", "vertices", "triangles"),
                            &source);
        bool is_inline = dn_json_member(node, "vertices").value || dn_json_member(node, "triangles").value;
        if (is_inline && (dn_json_member(node, "file").value || source.units || source.up))
            dn_json_fail(node, "vertices and triangles take no file, units or up; keep one kind of mesh");
        if (is_inline) {
            soup shape = read_inline(node);
            return weld(node, &shape, def);
        }
        node = dn_json_member(node, "file");
    }
    const dn_scene_mesh *mesh = load(file, node, source);
    dn_vertex_remap remap = weld(node, &mesh->shape, def);
    return mesh->has_numbers ? remap : (dn_vertex_remap){0};
}

void dn_scene_add_mesh_warnings(dn_context *context, const dn_scene_file *file, dn_texts *warnings)
{
    for (const dn_scene_mesh *mesh = file->meshes; mesh; mesh = mesh->next)
        for (int i = 0; i < mesh->warning_count; i++)
            DN_PUSH(context, *warnings, dn_format(context, "%s: %s", mesh->path, mesh->warnings[i]));
}

void dn_scene_add_mesh_paths(dn_context *context, const dn_scene_file *file, dn_texts *paths)
{
    for (const dn_scene_mesh *mesh = file->meshes; mesh; mesh = mesh->next)
        DN_PUSH(context, *paths, mesh->path);
}

void dn_scene_pack_meshes(dn_writer *out, const dn_scene_file *file)
{
    for (const dn_scene_mesh *mesh = file->meshes; mesh; mesh = mesh->next) {
        if (!mesh->is_read)
            continue;
        dn_pack_text(out, mesh->path);
        dn_pack(out, (const int32_t[]){mesh->source.units, mesh->source.up, mesh->has_numbers}, 3,
                sizeof(int32_t));
        dn_pack(out, mesh->shape.vertices, mesh->shape.vertex_count, sizeof(vec3));
        dn_pack(out, mesh->shape.triangles, mesh->shape.triangle_count, sizeof(dn_soup_triangle));
        dn_pack_texts(out, (const char *const *)mesh->warnings, mesh->warning_count);
    }
    dn_pack_text(out, "");
}

void dn_scene_unpack_meshes(dn_packed_bytes *in, dn_scene_file *file)
{
    for (const char *path; *(path = dn_unpack_text(in));) {
        int32_t settings[3];
        dn_unpack_into(in, settings, 3, sizeof *settings);
        int vertex_count, triangle_count;
        vec3 *vertices = dn_unpack(in, &vertex_count, sizeof *vertices);
        dn_soup_triangle *triangles = dn_unpack(in, &triangle_count, sizeof *triangles);
        for (int i = 0; i < triangle_count; i++)
            for (int k = 0; k < 3; k++)
                dn_unpack_require(in, triangles[i].corners[k] < (uint32_t)vertex_count);
        dn_texts warnings = dn_unpack_texts(in);
        dn_scene_mesh *mesh = add_mesh(in->context, file, path);
        mesh->source = (dn_source_def){settings[0], settings[1]};
        mesh->has_numbers = settings[2];
        mesh->shape = (soup){vertices, triangles, (size_t)vertex_count, (size_t)triangle_count};
        mesh->warnings = (char **)warnings.items;
        mesh->warning_count = warnings.count;
        keep_contents(in->context, mesh);
        mesh->is_read = true;
    }
}

void dn_scene_release_meshes(dn_scene_file *file)
{
    while (file->meshes) {
        dn_scene_mesh *mesh = file->meshes;
        file->meshes = mesh->next;
        for (int i = 0; i < mesh->warning_count; i++)
            dn_release_kept(mesh->warnings[i]);
        dn_release_kept(mesh->warnings);
        dn_release_kept(mesh->shape.vertices);
        dn_release_kept(mesh->shape.triangles);
        dn_release_kept(mesh);
    }
}
