#include "formats/scene/hulls.h"

#include <dunnage/mesh_file.h>

#include "colliders/decompose/collider.h"
#include "core/math/vec3.h"
#include "formats/scene/value.h"
#include "formats/task/report_file.h"
#include "formats/text/names.h"
#include "sim/model/parameters.h"
#include "sim/model/shape.h"

#include <float.h>
#include <jansson.h>
#include <string.h>
#include <unistd.h>

typedef struct dn_scene_hulls {
    struct dn_scene_hulls *next;
    bool is_read;
    dn_collider *collider;
    dn_json_file report; /* only while it is read */
    double mass;         /* kg; 0 if there is no report */
    dn_mass_properties properties;
    vec3 *points; /* of hulls that the scene lists, which have no path */
    size_t *counts, hull_count;
    char path[];
} dn_scene_hulls;

static void read_reported(dn_json_node node, int components, double low, double *values)
{
    if (!node.value)
        dn_json_fail(node, "missing; run dunnage collide again");
    dn_parameter number = {
        .type = DN_PARAMETER_NUMBER, .components = components, .low = low, .high = DBL_MAX};
    dn_scene_read_value(node, &number, values);
}

/* Hulls that were edited since the report was written are no longer its primitives. */
static bool is_inscribed(const dn_polytope *hull, const dn_primitive *primitive)
{
    for (int i = 0; i < hull->vertex_count; i++)
        if (!(fabs(dn_primitive_height(primitive, hull->vertices[i])) < 1e-3 * primitive->half.x))
            return false;
    return hull->triangle_count > 0 && dn_primitive_swell(primitive, hull) < 1.1;
}

/* A box's mesh is exact, so only round shapes are read. */
static void read_shape(dn_json_node shape, dn_piece *piece)
{
    dn_primitive primitive = {.kind = (dn_hull_kind)dn_json_choose(dn_json_member(shape, "kind"),
                                                                   dn_hull_kind_names, DN_HULL_KINDS)};
    if (!dn_primitive_is_round(&primitive))
        return;
    double diameter, length, turn[4];
    read_reported(dn_json_member(shape, "diameter"), 0, DBL_MIN, &diameter);
    read_reported(dn_json_member(shape, primitive.kind == DN_HULL_SPHERE ? "diameter" : "length"), 0,
                  primitive.kind == DN_HULL_CAPSULE ? diameter : DBL_MIN, &length);
    read_reported(dn_json_member(shape, "position"), 3, -DBL_MAX, primitive.pose.position.at);
    read_reported(dn_json_member(shape, "orientation"), 4, -DBL_MAX, turn);
    primitive.half = v3(diameter / 2, diameter / 2, length / 2);
    primitive.pose.rotation = q_normalize((quat){turn[0], v3_load(turn + 1)});
    if (is_inscribed(&piece->hull, &primitive))
        piece->primitive = primitive;
}

static void read_report(dn_context *context, dn_scene_hulls *hulls, const char *path)
{
    hulls->report.path = path;
    dn_json_node root = dn_json_load(context, &hulls->report);
    dn_json_check_version(root, DN_REPORT_VERSION);
    dn_mass_properties *solid = &hulls->properties;
    solid->size = sizeof *solid;
    read_reported(dn_json_member(root, "mass"), 0, DBL_MIN, &hulls->mass);
    read_reported(dn_json_member(root, "volume"), 0, DBL_MIN, &solid->volume);
    read_reported(dn_json_member(root, "centre_of_mass"), 3, -DBL_MAX, solid->centre);
    for (int row = 0; row < 3; row++)
        read_reported(dn_json_element(dn_json_member(root, "inertia"), row), 3, -DBL_MAX,
                      solid->inertia + 3 * row);
    for (int i = 0; i < 9; i++)
        solid->inertia[i] *= solid->volume / hulls->mass;
    dn_json_node shapes = dn_json_member(root, "shapes");
    for (int i = 0; i < dn_json_length(shapes) && i < hulls->collider->pieces.count; i++)
        read_shape(dn_json_element(shapes, i), &hulls->collider->pieces.items[i]);
    dn_json_unload(&hulls->report);
}

dn_hulls_paths dn_scene_find_hulls(dn_context *context, const char *path)
{
    const char *inside = dn_format(context, "%s/hulls.obj", path);
    const char *hulls = access(inside, F_OK) == 0 ? inside : path, *name = hulls + dn_folder_length(hulls);
    const char *report = dn_format(context, "%.*sreport.json", (int)(name - hulls), hulls);
    /* Other tools' hulls have no report, and a report that lies beside them is not theirs. */
    bool is_ours = strcmp(name, "hulls.obj") == 0 || strcmp(name, "hulls") == 0;
    return (dn_hulls_paths){hulls, is_ours && access(report, F_OK) == 0 ? report : NULL};
}

char *dn_scene_read_hulls_path(const dn_scene_file *file, dn_json_node node)
{
    char *path = dn_scene_read_path(file, node);
    for (size_t end = strlen(path); end > 1 && path[end - 1] == '/'; end--)
        path[end - 1] = '\0';
    return path;
}

static dn_scene_hulls *add_hulls(dn_context *context, dn_scene_file *file, const char *path)
{
    dn_scene_hulls *hulls = dn_allocate(context, 1, sizeof *hulls + strlen(path) + 1);
    memcpy(hulls->path, path, strlen(path) + 1);
    dn_keep(context, hulls);
    hulls->next = file->hulls;
    file->hulls = hulls;
    return hulls;
}

static const dn_collider *read_listed(dn_scene_file *file, dn_json_node list)
{
    static const dn_parameter place = {.type = DN_PARAMETER_LENGTH,
                                       .components = 3,
                                       .unit = "m",
                                       .low = -DN_MAX_POSITION,
                                       .high = DN_MAX_POSITION};
    size_t count = (size_t)dn_scene_length(list, DN_MAX_PIECES), total = 0,
           *counts = DN_NEW(list.context, size_t, count);
    for (size_t i = 0; i < count; i++) {
        dn_json_node hull = dn_json_element(list, (int)i);
        if (json_array_size(hull.value) < 4)
            dn_scene_refuse(hull, "a list of four or more points, each [x, y, z]");
        total += counts[i] = (size_t)dn_scene_length(hull, DN_MAX_LIST_ITEMS);
    }
    vec3 *points = DN_NEW(list.context, vec3, total), *next = points;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < counts[i]; k++) {
            dn_json_node point = dn_json_element(dn_json_element(list, (int)i), (int)k);
            if (json_array_size(point.value) != 3)
                dn_scene_refuse(point, "a point, as [x, y, z]");
            dn_scene_read_value(point, &place, next++->at);
        }
    }
    for (const dn_scene_hulls *known = file->hulls; known; known = known->next)
        if (known->hull_count == count && memcmp(known->counts, counts, count * sizeof *counts) == 0 &&
            memcmp((const void *)known->points, points, total * sizeof *points) == 0)
            return known->collider;
    dn_scene_hulls *hulls = add_hulls(list.context, file, "");
    dn_error error;
    if (dn_collider_create((const double *)points, counts, count, file->run, &hulls->collider, &error) !=
        DN_OK)
        dn_json_fail_as(list, error.status, error.message);
    dn_keep(list.context, points);
    dn_keep(list.context, counts);
    hulls->points = points;
    hulls->counts = counts;
    hulls->hull_count = count;
    return hulls->collider;
}

static const dn_scene_hulls *load(dn_scene_file *file, dn_json_node node, const char *path)
{
    dn_context *context = node.context;
    for (const dn_scene_hulls *known = file->hulls; known; known = known->next)
        if (known->is_read && strcmp(known->path, path) == 0)
            return known;
    dn_scene_hulls *hulls = add_hulls(context, file, path);
    dn_hulls_paths found = dn_scene_find_hulls(context, path);
    dn_error error;
    if (dn_collider_read(found.hulls, NULL, file->run, &hulls->collider, &error) != DN_OK)
        dn_json_fail_as(node, error.status, error.message);
    if (found.report)
        read_report(context, hulls, found.report);
    hulls->is_read = true;
    return hulls;
}

void dn_scene_read_hulls(dn_scene_file *file, dn_json_node node, bool takes_mass, dn_body_def *def)
{
    if (json_array_size(node.value) > 0) {
        def->hulls = read_listed(file, node);
        return;
    }
    if (json_string_length(node.value) == 0)
        dn_scene_refuse(node,
                        "the path of a folder that dunnage collide wrote, or of its hulls.obj, or a list of "
                        "points for each hull");
    const dn_scene_hulls *hulls = load(file, node, dn_scene_read_hulls_path(file, node));
    def->hulls = hulls->collider;
    if (hulls->mass > 0)
        def->mass_properties = &hulls->properties;
    if (hulls->mass > 0 && takes_mass && def->motion == DN_MOTION_DYNAMIC)
        def->mass = hulls->mass;
    if (hulls->mass == 0 && takes_mass && def->motion == DN_MOTION_DYNAMIC)
        dn_scene_warn(node.context, file,
                      dn_format(node.context,
                                "the hulls of %s have no report.json beside them, so it weighs what they do, "
                                "overlaps and all; give it a \"mass\"",
                                def->name));
}

void dn_scene_pack_hulls(dn_writer *out, const dn_scene_file *file)
{
    for (const dn_scene_hulls *hulls = file->hulls; hulls; hulls = hulls->next) {
        if (!hulls->is_read)
            continue;
        dn_pack_text(out, hulls->path);
        dn_pack(out, &hulls->mass, 1, sizeof(double));
        dn_pack(out, &hulls->properties.volume, 1, sizeof(double));
        dn_pack(out, hulls->properties.centre, 3, sizeof(double));
        dn_pack(out, hulls->properties.inertia, 9, sizeof(double));
        dn_pack_count(out, dn_collider_hull_count(hulls->collider));
        for (int i = 0; i < hulls->collider->pieces.count; i++) {
            const dn_polytope *hull = &hulls->collider->pieces.items[i].hull;
            dn_pack(out, hull->vertices, (size_t)hull->vertex_count, sizeof *hull->vertices);
            dn_pack(out, hull->triangles, (size_t)hull->triangle_count, sizeof *hull->triangles);
        }
    }
    dn_pack_text(out, "");
}

/* The triangles are kept too, since wrapping the vertices again might order them otherwise. */
static dn_collider *unpack_collider(dn_packed_bytes *in)
{
    dn_collider *collider = DN_NEW(in->context, dn_collider, 1);
    for (int left = dn_unpack_count(in); left > 0; left--) {
        dn_polytope hull = {0};
        hull.vertices = dn_unpack(in, &hull.vertex_count, sizeof *hull.vertices);
        hull.triangles = dn_unpack(in, &hull.triangle_count, sizeof *hull.triangles);
        for (int i = 0; i < hull.triangle_count; i++)
            for (int k = 0; k < 3; k++)
                dn_unpack_require(in, hull.triangles[i][k] < (uint32_t)hull.vertex_count);
        DN_PUSH(in->context, collider->pieces, (dn_piece){.hull = hull, .part = -1});
    }
    dn_collider_keep(in->context, collider);
    return collider;
}

void dn_scene_unpack_hulls(dn_packed_bytes *in, dn_scene_file *file)
{
    for (const char *path; *(path = dn_unpack_text(in));) {
        dn_scene_hulls *hulls = add_hulls(in->context, file, path);
        hulls->properties.size = sizeof hulls->properties;
        dn_unpack_into(in, &hulls->mass, 1, sizeof(double));
        dn_unpack_into(in, &hulls->properties.volume, 1, sizeof(double));
        dn_unpack_into(in, hulls->properties.centre, 3, sizeof(double));
        dn_unpack_into(in, hulls->properties.inertia, 9, sizeof(double));
        hulls->collider = unpack_collider(in);
        hulls->is_read = true;
    }
}

void dn_scene_pack_primitives(dn_writer *out, const dn_scene_file *file)
{
    for (const dn_scene_hulls *hulls = file->hulls; hulls; hulls = hulls->next) {
        for (int i = 0; hulls->is_read && i < hulls->collider->pieces.count; i++) {
            const dn_primitive *primitive = &hulls->collider->pieces.items[i].primitive;
            if (primitive->kind == DN_HULL_MESH)
                continue;
            dn_pack_text(out, hulls->path);
            dn_pack_count(out, (size_t)i);
            dn_pack_count(out, primitive->kind);
            dn_pack(out, &primitive->half, 1, sizeof primitive->half);
            dn_pack(out, &primitive->pose, 1, sizeof primitive->pose);
        }
    }
}

void dn_scene_unpack_primitives(dn_packed_bytes *in, dn_scene_file *file)
{
    while (in->next < in->end) {
        const char *path = dn_unpack_text(in);
        int index = dn_unpack_count(in), kind = dn_unpack_count(in);
        dn_primitive primitive = {.kind = (dn_hull_kind)kind};
        dn_unpack_into(in, &primitive.half, 1, sizeof primitive.half);
        dn_unpack_into(in, &primitive.pose, 1, sizeof primitive.pose);
        dn_scene_hulls *hulls = file->hulls;
        while (hulls && strcmp(hulls->path, path) != 0)
            hulls = hulls->next;
        dn_piece *piece =
            hulls && index < hulls->collider->pieces.count ? &hulls->collider->pieces.items[index] : NULL;
        dn_unpack_require(in, piece && kind < DN_HULL_KINDS && is_inscribed(&piece->hull, &primitive));
        if (piece)
            piece->primitive = primitive;
    }
}

void dn_scene_release_hulls(dn_scene_file *file)
{
    while (file->hulls) {
        dn_scene_hulls *hulls = file->hulls;
        file->hulls = hulls->next;
        dn_collider_destroy(hulls->collider);
        dn_json_unload(&hulls->report);
        dn_release_kept(hulls->points);
        dn_release_kept(hulls->counts);
        dn_release_kept(hulls);
    }
}
