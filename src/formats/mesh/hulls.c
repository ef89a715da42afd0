#include "formats/mesh/hulls.h"

#include "core/base/sized.h"
#include "core/base/sort.h"
#include "formats/mesh/reader.h"
#include "formats/mesh/text.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

typedef struct hulls_call {
    const char *path;
    dn_read_def def;
    dn_read_handles handles;
    DN_LIST(vec3) points;
    DN_LIST(size_t) point_counts;
    int hull_start; /* in `points` */
} hulls_call;

static void add_point(dn_reader *reader, hulls_call *call, vec3 point)
{
    if (!dn_is_finite_point(point))
        DN_REFUSE(reader, "hull %d: non-finite coordinate; repair or delete that vertex",
                  call->point_counts.count + 1);
    DN_PUSH(reader->context, call->points, point);
}

static void end_hull(dn_reader *reader, hulls_call *call)
{
    if (call->points.count > call->hull_start)
        DN_PUSH(reader->context, call->point_counts, (size_t)(call->points.count - call->hull_start));
    call->hull_start = call->points.count;
}

/* An object is the vertices of its faces or, with no faces, those of its own that no face uses. */
static void add_objects(dn_reader *reader, hulls_call *call, bool as_one_hull)
{
    int *last_users = DN_NEW(reader->context, int, reader->vertices.count); /* an object plus one, or -1 */
    for (int t = 0; t < reader->triangles.count; t++)
        for (int corner = 0; corner < 3; corner++)
            last_users[reader->triangles.items[t].corners[corner]] = -1;
    for (int i = 0; i < reader->objects.count; i++) {
        dn_soup_object object = reader->objects.items[i],
                       next = {NULL, reader->vertices.count, reader->triangles.count};
        if (i + 1 < reader->objects.count)
            next = reader->objects.items[i + 1];
        for (int t = object.first_triangle; t < next.first_triangle; t++) {
            for (int corner = 0; corner < 3; corner++) {
                uint32_t vertex = reader->triangles.items[t].corners[corner];
                if (last_users[vertex] != i + 1)
                    add_point(reader, call, reader->vertices.items[vertex]);
                last_users[vertex] = i + 1;
            }
        }
        bool is_points =
            object.first_triangle == next.first_triangle && (object.name[0] || reader->triangles.count == 0);
        for (int vertex = object.first_vertex; is_points && vertex < next.first_vertex; vertex++)
            if (last_users[vertex] == 0)
                add_point(reader, call, reader->vertices.items[vertex]);
        if (!as_one_hull)
            end_hull(reader, call);
    }
    end_hull(reader, call);
    dn_release(reader->context, last_users);
}

/* Connected components tell apart hulls that touch, where shared vertices would not. */
static void add_components(dn_reader *reader, hulls_call *call)
{
    dn_mesh_def def = {.size = sizeof def,
                       .vertices = (const double *)reader->vertices.items,
                       .vertex_count = (size_t)reader->vertices.count,
                       .triangles = (const uint32_t *)reader->triangles.items,
                       .triangle_count = (size_t)reader->triangles.count};
    const dn_mesh *mesh = dn_mesh_build(reader->context, &def);
    uint32_t count = 3 * (uint32_t)mesh->triangle_count;
    uint64_t *keys = DN_NEW(reader->context, uint64_t, count);
    for (uint32_t side = 0; side < count; side++)
        keys[side] = (uint64_t)mesh->components[mesh->triangle_components[side / 3]].body << 32 |
                     dn_halfedge_start(mesh, side);
    dn_sort_keys(keys, count);
    for (uint32_t i = 0; i < count; i++) {
        if (i == 0 || keys[i] != keys[i - 1])
            add_point(reader, call, mesh->vertices[(uint32_t)keys[i]]);
        if (i + 1 == count || keys[i + 1] >> 32 != keys[i] >> 32)
            end_hull(reader, call);
    }
}

static void read_file(dn_context *context, hulls_call *call, const char *path, bool as_one_hull)
{
    dn_reader reader = {.context = context, .handles = &call->handles, .path = path};
    dn_read_soup(&reader, &call->def);
    add_objects(&reader, call, as_one_hull);
    if (!as_one_hull && call->point_counts.count == 1 && reader.triangles.count > 0) {
        call->points.count = call->point_counts.count = call->hull_start = 0;
        add_components(&reader, call);
    }
    dn_reader_release(&reader);
}

/* Puts hull_2 before hull_10. */
static int compare_names(const void *left, const void *right)
{
    const char *a = *(char *const *)left, *b = *(char *const *)right;
    for (; *a && *b; a++, b++) {
        size_t digits_a = strspn(a, "0123456789"), digits_b = strspn(b, "0123456789");
        if (digits_a && digits_b && digits_a != digits_b)
            return digits_a < digits_b ? -1 : 1;
        if (*a != *b)
            break;
    }
    return (unsigned char)*a - (unsigned char)*b;
}

dn_texts dn_list_hull_files(dn_context *context, dn_read_handles *handles, const char *folder)
{
    dn_texts paths = {0};
    handles->folder = opendir(folder);
    if (!handles->folder && errno == ENOMEM)
        dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
    if (!handles->folder)
        return paths;
    for (const struct dirent *entry; (entry = readdir(handles->folder));)
        if (entry->d_name[0] != '.' && dn_format_of_extension(entry->d_name) != DN_FORMAT_UNKNOWN)
            DN_PUSH(context, paths, dn_format(context, "%s/%s", folder, entry->d_name));
    if (paths.count == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "the folder has no mesh files; name one that has a file for each hull");
    qsort(paths.items, (size_t)paths.count, sizeof *paths.items, compare_names);
    return paths;
}

static void read_hulls(dn_context *context, void *argument)
{
    hulls_call *call = argument;
    dn_texts paths = dn_list_hull_files(context, &call->handles, call->path);
    for (int i = 0; i < paths.count; i++) {
        snprintf(call->handles.member, sizeof call->handles.member, "%s",
                 paths.items[i] + strlen(call->path));
        read_file(context, call, paths.items[i], true);
    }
    if (paths.count == 0)
        read_file(context, call, call->path, false);
    dn_keep(context, call->points.items);
    dn_keep(context, call->point_counts.items);
}

dn_status dn_collider_read(const char *path, const dn_read_def *def, const dn_run_def *run,
                           dn_collider **collider, dn_error *error)
{
    if (collider)
        *collider = NULL;
    if (!path || !collider)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_collider_read needs `path` and `collider`; one is NULL");
    hulls_call call = {.path = path};
    dn_read_def_init(&call.def, sizeof call.def);
    dn_sized_copy(&call.def, def);
    dn_status status = dn_read_run(run, read_hulls, &call, &call.handles, path, error);
    if (status != DN_OK)
        return status;
    dn_error cause;
    status = dn_collider_create((const double *)call.points.items, call.point_counts.items,
                                (size_t)call.point_counts.count, run, collider, &cause);
    dn_release_kept(call.points.items);
    dn_release_kept(call.point_counts.items);
    return status == DN_OK ? DN_OK : dn_error_set(error, status, "%s: %s", path, cause.message);
}
