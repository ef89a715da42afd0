/* Fills single-triangle holes, and appends triangles to a mesh. */
#include "core/geometry/mesh_repair.h"

#include <string.h>

enum {
    MAX_LOOPS_AT_VERTEX = 16
};

/* A hole continues a face that it meets at less than 30 degrees. */
#define CONTINUES_COSINE 0.866

/* The smallest hole to fill, as a fraction of the mesh's longest side. Nothing that matters passes a
 * narrower one. */
#define MIN_INRADIUS 1e-3

static vec3 face_normal(const dn_mesh *mesh, uint32_t halfedge)
{
    int t = (int)(halfedge / 3);
    return v3_normalize(dn_mesh_area_normal(mesh, t));
}

static bool is_missing_triangle(const dn_mesh *mesh, const uint32_t halfedges[3])
{
    vec3 p[3];
    for (int i = 0; i < 3; i++)
        p[i] = mesh->vertices[dn_halfedge_start(mesh, halfedges[i])];
    vec3 normal = dn_triangle_cross(p[2], p[1], p[0]);
    double perimeter = v3_distance(p[0], p[1]) + v3_distance(p[1], p[2]) + v3_distance(p[2], p[0]);
    bool continues = false;
    for (int i = 0; i < 3; i++)
        continues |= v3_dot(face_normal(mesh, halfedges[i]), v3_normalize(normal)) > CONTINUES_COSINE;
    return continues && v3_length(normal) > MIN_INRADIUS * perimeter * dn_aabb_longest_side(mesh->box);
}

/* The boundary half-edges that start at each vertex, as linked lists of 1 + an index into the mesh's. */
typedef struct boundary_lists {
    int *first, *next;
} boundary_lists;

/* Completes a boundary loop of three half-edges. Each is found once, from its lowest vertex. */
static bool find_triangular_hole(const dn_mesh *mesh, boundary_lists outgoing, uint32_t halfedges[3])
{
    uint32_t a = dn_halfedge_start(mesh, halfedges[0]), b = dn_halfedge_end(mesh, halfedges[0]);
    int tries = MAX_LOOPS_AT_VERTEX * MAX_LOOPS_AT_VERTEX;
    for (int i = outgoing.first[b]; a < b && i > 0 && tries-- > 0; i = outgoing.next[i - 1]) {
        halfedges[1] = mesh->boundary_halfedges[i - 1];
        uint32_t c = dn_halfedge_end(mesh, halfedges[1]);
        for (int k = outgoing.first[c]; a < c && k > 0 && tries-- > 0; k = outgoing.next[k - 1]) {
            halfedges[2] = mesh->boundary_halfedges[k - 1];
            if (dn_halfedge_end(mesh, halfedges[2]) == a && is_missing_triangle(mesh, halfedges))
                return true;
        }
    }
    return false;
}

const dn_mesh *dn_mesh_repaired(dn_context *context, const dn_mesh *mesh)
{
    if (mesh->boundary_halfedge_count == 0)
        return mesh;
    boundary_lists outgoing = {DN_NEW(context, int, mesh->vertex_count),
                               DN_NEW(context, int, mesh->boundary_halfedge_count)};
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t start = dn_halfedge_start(mesh, mesh->boundary_halfedges[i]);
        outgoing.next[i] = outgoing.first[start];
        outgoing.first[start] = i + 1;
    }
    dn_mesh_additions added = {0};
    for (int i = 0; i < mesh->boundary_halfedge_count; i++) {
        uint32_t halfedges[3] = {mesh->boundary_halfedges[i]};
        if (!find_triangular_hole(mesh, outgoing, halfedges))
            continue;
        dn_mesh_addition triangle = {.part = mesh->triangle_parts[halfedges[0] / 3]};
        for (int k = 0; k < 3; k++)
            triangle.corner[k] = mesh->vertices[dn_halfedge_start(mesh, halfedges[2 - k])];
        DN_PUSH(context, added, triangle);
    }
    const dn_mesh *repaired = added.count > 0 ? dn_mesh_extended(context, mesh, &added) : mesh;
    dn_release(context, added.items);
    dn_release(context, outgoing.first);
    dn_release(context, outgoing.next);
    return repaired;
}

dn_mesh *dn_mesh_extended(dn_context *context, const dn_mesh *mesh, const dn_mesh_additions *added)
{
    size_t old_vertices = (size_t)mesh->vertex_count, old_triangles = (size_t)mesh->triangle_count;
    size_t vertex_count = old_vertices + 3 * (size_t)added->count,
           count = old_triangles + (size_t)added->count;
    vec3 *vertices = memcpy(DN_NEW(context, vec3, vertex_count), mesh->vertices, old_vertices * sizeof(vec3));
    uint32_t *corners = memcpy(DN_NEW(context, uint32_t, 3 * count), mesh->triangles,
                               old_triangles * sizeof *mesh->triangles);
    uint32_t *parts =
        memcpy(DN_NEW(context, uint32_t, count), mesh->triangle_parts, old_triangles * sizeof(uint32_t));
    for (size_t i = 0; i < 3 * (size_t)added->count; i++) {
        vertices[old_vertices + i] = added->items[i / 3].corner[i % 3];
        corners[3 * old_triangles + i] = (uint32_t)(old_vertices + i);
        parts[old_triangles + i / 3] = added->items[i / 3].part;
    }
    dn_mesh *extended = dn_mesh_build(
        context, &(dn_mesh_def){sizeof(dn_mesh_def), (const double *)vertices, vertex_count, corners, count,
                                parts, (const char *const *)mesh->part_names, (size_t)mesh->part_count});
    extended->visited_points = mesh->visited_points;
    dn_release(context, vertices);
    dn_release(context, corners);
    dn_release(context, parts);
    return extended;
}
