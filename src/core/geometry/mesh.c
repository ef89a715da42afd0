/* Builds a mesh from a triangle soup: validates it, welds vertices, drops duplicate and degenerate
 * triangles, labels the connected components, and orients them. */
#include "core/geometry/mesh.h"

#include "core/base/sized.h"
#include "core/geometry/mesh_boundary.h"
#include "core/geometry/mesh_components.h"
#include "core/geometry/mesh_duplicates.h"
#include "core/geometry/mesh_orient.h"
#include "core/geometry/mesh_weld.h"

#define MIN_MESH_SIZE 1e-9 /* m */

/* A triangle whose height is under this fraction of its longest edge is degenerate in single precision. */
#define DEGENERATE_HEIGHT 1e-6

static void check_counts(dn_context *context, const dn_mesh_def *def)
{
    if (def->triangle_count == 0)
        dn_fail(context, DN_INVALID_INPUT, "the mesh has no triangles; give a surface, not points or lines");
    if (def->triangle_count > DN_MAX_TRIANGLES || def->vertex_count > DN_MAX_VERTICES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the mesh has %zu triangles and %zu vertices; decimate it to at most %d and %d",
                def->triangle_count, def->vertex_count, DN_MAX_TRIANGLES, DN_MAX_VERTICES);
    if (!def->vertices || !def->triangles)
        dn_fail(context, DN_INVALID_INPUT, "the mesh's `vertices` or `triangles` is NULL; give both arrays");
    if (def->triangle_parts &&
        (!def->part_names || def->part_count == 0 || def->part_count > DN_MAX_TRIANGLES))
        dn_fail(context, DN_INVALID_INPUT,
                "`triangle_parts` needs `part_names`, and a `part_count` of 1 to %d", DN_MAX_TRIANGLES);
}

static void check_triangle(dn_context *context, const dn_mesh_def *def, size_t t)
{
    if (def->triangle_parts && def->triangle_parts[t] >= def->part_count)
        dn_fail(context, DN_INVALID_INPUT,
                "triangle %zu names part %u, but there are %zu; parts count from 0", t,
                def->triangle_parts[t], def->part_count);
    for (int corner = 0; corner < 3; corner++) {
        uint32_t vertex = def->triangles[3 * t + corner];
        if (vertex >= def->vertex_count)
            dn_fail(
                context, DN_INVALID_INPUT,
                "index out of range: triangle %zu names vertex %u, but there are %zu; vertices count from 0",
                t, vertex, def->vertex_count);
        for (int axis = 0; axis < 3; axis++) {
            double value = def->vertices[3 * (size_t)vertex + axis];
            if (!isfinite(value))
                dn_fail(context, DN_INVALID_INPUT,
                        "non-finite coordinate in vertex %u; repair or delete that vertex", vertex);
            if (fabs(value) > DN_MAX_COORDINATE)
                dn_fail(context, DN_INVALID_INPUT,
                        "vertex %u has a coordinate of %g m, beyond the limit of %g m; check the unit, or "
                        "delete stray vertices",
                        vertex, value, DN_MAX_COORDINATE);
        }
    }
}

static void copy_part_names(dn_context *context, dn_mesh *mesh, const dn_mesh_def *def)
{
    mesh->part_count = def->triangle_parts ? (int)def->part_count : 1;
    mesh->part_names = DN_NEW(context, char *, mesh->part_count);
    for (int part = 0; part < mesh->part_count; part++) {
        const char *name = def->triangle_parts && def->part_names[part] ? def->part_names[part] : "";
        mesh->part_names[part] = dn_duplicate(context, name, strlen(name) + 1, 1);
    }
}

/* Keeps the vertices that triangles use, in their order. */
static void gather_vertices(dn_context *context, dn_mesh *mesh, const double *points, size_t point_count)
{
    uint32_t *remap = DN_NEW(context, uint32_t, point_count);
    size_t used = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        for (int corner = 0; corner < 3; corner++) {
            used += !remap[mesh->triangles[t][corner]];
            remap[mesh->triangles[t][corner]] = 1;
        }
    }
    mesh->vertices = DN_NEW(context, vec3, used);
    mesh->vertex_count = 0;
    for (size_t i = 0; i < point_count; i++) {
        if (remap[i]) {
            remap[i] = (uint32_t)mesh->vertex_count;
            mesh->vertices[mesh->vertex_count++] = v3_add(v3_load(points + 3 * i), v3(0, 0, 0)); /* no -0 */
        }
    }
    for (int t = 0; t < mesh->triangle_count; t++)
        for (int corner = 0; corner < 3; corner++)
            mesh->triangles[t][corner] = remap[mesh->triangles[t][corner]];
    mesh->box = dn_aabb_of(mesh->vertices, mesh->vertex_count);
    dn_release(context, remap);
}

static void weld(dn_context *context, dn_mesh *mesh, const dn_mesh_def *def)
{
    uint32_t *firsts = dn_weld_points(context, def->vertices, def->vertex_count);
    mesh->triangles = dn_allocate(context, def->triangle_count, sizeof *mesh->triangles);
    mesh->triangle_parts = DN_NEW(context, uint32_t, def->triangle_count);
    for (size_t t = 0; t < def->triangle_count; t++) {
        uint32_t *corners = mesh->triangles[mesh->triangle_count];
        for (int corner = 0; corner < 3; corner++)
            corners[corner] = firsts[def->triangles[3 * t + corner]];
        if (corners[0] != corners[1] && corners[1] != corners[2] && corners[2] != corners[0])
            mesh->triangle_parts[mesh->triangle_count++] = def->triangle_parts ? def->triangle_parts[t] : 0;
    }
    dn_release(context, firsts);
    gather_vertices(context, mesh, def->vertices, def->vertex_count);
}

static void drop_triangles(dn_context *context, dn_mesh *mesh, bool *dropped)
{
    int kept = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (!dropped[t]) {
            memmove(mesh->triangles[kept], mesh->triangles[t], sizeof *mesh->triangles);
            mesh->triangle_parts[kept++] = mesh->triangle_parts[t];
        }
    }
    mesh->triangle_count = kept;
    dn_release(context, dropped);
}

static bool is_degenerate(const dn_mesh *mesh, int t)
{
    vec3 a = dn_mesh_corner(mesh, t, 0), b = dn_mesh_corner(mesh, t, 1), c = dn_mesh_corner(mesh, t, 2);
    double longest2 = dn_max(v3_distance2(a, b), dn_max(v3_distance2(b, c), v3_distance2(c, a)));
    return v3_length(dn_triangle_cross(a, b, c)) <= DEGENERATE_HEIGHT * longest2;
}

/* Marks the triangles of components that have no area. Returns NULL if there are none. */
static bool *find_degenerate_components(dn_context *context, const dn_mesh *mesh)
{
    bool *has_area = DN_NEW(context, bool, mesh->component_count), *dropped = NULL;
    int components_with_area = 0;
    for (int t = 0; t < mesh->triangle_count; t++) {
        if (!has_area[mesh->triangle_components[t]] && !is_degenerate(mesh, t)) {
            has_area[mesh->triangle_components[t]] = true;
            components_with_area++;
        }
    }
    if (components_with_area == 0)
        dn_fail(
            context, DN_INVALID_INPUT,
            "no triangle has any area: each is a point or a line; export the mesh with its faces, and with "
            "enough digits");
    if (components_with_area < mesh->component_count) {
        dropped = DN_NEW(context, bool, mesh->triangle_count);
        for (int t = 0; t < mesh->triangle_count; t++)
            dropped[t] = !has_area[mesh->triangle_components[t]];
    }
    dn_release(context, has_area);
    return dropped;
}

/* Runs dn_mesh_find_components, leaving out the components that have no area. */
static bool *find_components_with_area(dn_context *context, dn_mesh *mesh)
{
    bool *flipped = dn_mesh_find_components(context, mesh),
         *dropped = find_degenerate_components(context, mesh);
    if (!dropped)
        return flipped;
    drop_triangles(context, mesh, dropped);
    vec3 *vertices = mesh->vertices;
    gather_vertices(context, mesh, (const double *)vertices, (size_t)mesh->vertex_count);
    void *stale[] = {vertices, flipped, mesh->components, mesh->triangle_components,
                     mesh->boundary_halfedges};
    for (size_t i = 0; i < sizeof stale / sizeof *stale; i++)
        dn_release(context, stale[i]);
    return dn_mesh_find_components(context, mesh);
}

dn_mesh *dn_mesh_build(dn_context *context, const dn_mesh_def *def)
{
    check_counts(context, def);
    for (size_t t = 0; t < def->triangle_count; t++)
        check_triangle(context, def, t);

    dn_mesh *mesh = DN_NEW(context, dn_mesh, 1);
    copy_part_names(context, mesh, def);
    weld(context, mesh, def);
    dn_poll(context);
    bool *duplicates = dn_mesh_find_duplicates(context, mesh);
    if (duplicates)
        drop_triangles(context, mesh, duplicates);
    bool *flipped = find_components_with_area(context, mesh);
    if (dn_aabb_longest_side(mesh->box) < MIN_MESH_SIZE)
        dn_fail(context, DN_INVALID_INPUT, "the mesh is %g m long, below the limit of %g m; check the unit",
                dn_aabb_longest_side(mesh->box), MIN_MESH_SIZE);
    dn_poll(context);
    dn_mesh_find_bodies(context, mesh);
    dn_mesh_orient_components(context, mesh, flipped);
    dn_release(context, flipped);
    return mesh;
}

static void for_each_block(dn_context *context, dn_mesh *mesh,
                           void (*action)(dn_context *context, void *block))
{
    for (int part = 0; part < mesh->part_count; part++)
        action(context, mesh->part_names[part]);
    void *blocks[] = {mesh->vertices,   mesh->triangles,  mesh->triangle_parts,     mesh->triangle_components,
                      mesh->components, mesh->part_names, mesh->boundary_halfedges, mesh};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        action(context, blocks[i]);
}

void dn_mesh_release(dn_context *context, dn_mesh *mesh)
{
    for_each_block(context, mesh, dn_release);
}

void dn_mesh_keep(dn_context *context, dn_mesh *mesh)
{
    for_each_block(context, mesh, dn_keep);
}

static void release_kept(dn_context *context, void *block)
{
    (void)context;
    dn_release_kept(block);
}

void dn_mesh_destroy(dn_mesh *mesh)
{
    if (mesh)
        for_each_block(NULL, mesh, release_kept);
}

void dn_mesh_def_init(dn_mesh_def *def, size_t size)
{
    dn_sized_init(def, size, NULL);
}

typedef struct create_call {
    dn_mesh_def def;
    dn_mesh **mesh;
} create_call;

static void create_mesh(dn_context *context, void *argument)
{
    create_call *call = argument;
    *call->mesh = dn_mesh_build(context, &call->def);
    dn_mesh_keep(context, *call->mesh);
}

dn_status dn_mesh_create(const dn_mesh_def *def, const dn_run_def *run, dn_mesh **mesh, dn_error *error)
{
    if (mesh)
        *mesh = NULL;
    if (!def || !mesh)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_mesh_create needs `def` and `mesh`; one is NULL");
    create_call call = {.def.size = sizeof call.def, .mesh = mesh};
    dn_sized_copy(&call.def, def);
    return dn_run(run, create_mesh, &call, error);
}

void dn_mesh_get_info(const dn_mesh *mesh, dn_mesh_info *info)
{
    dn_mesh_info ours = {.size = sizeof ours};
    if (mesh) {
        ours.vertices = (const double *)mesh->vertices;
        ours.vertex_count = (size_t)mesh->vertex_count;
        ours.triangles = (const uint32_t *)mesh->triangles;
        ours.triangle_count = (size_t)mesh->triangle_count;
        ours.triangle_parts = mesh->triangle_parts;
        ours.part_names = (const char *const *)mesh->part_names;
        ours.part_count = (size_t)mesh->part_count;
        ours.open_edges = mesh->open_edges;
        v3_store(ours.low, mesh->box.low);
        v3_store(ours.high, mesh->box.high);
    }
    dn_sized_copy(info, &ours);
}
