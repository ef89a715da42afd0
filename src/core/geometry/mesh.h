/* The welded, oriented triangle mesh, with its connected components and boundary half-edges. */
#ifndef DN_CORE_GEOMETRY_MESH_H
#define DN_CORE_GEOMETRY_MESH_H

#include <dunnage/mesh.h>

#include "core/base/context.h"
#include "core/geometry/packed.h"

/* A connected component: triangles that are joined across edges, with consistent winding order. */
typedef struct dn_component {
    bool closed; /* watertight: it has no boundary edge */
    bool cavity; /* closed, and bounds empty space inside another component */
    int body;    /* the first of the open components whose boundaries meet this one's; else itself */
} dn_component;

/* An opening that is taken for a face that was left out of a solid. */
typedef struct dn_hidden_face {
    vec3 centre, normal; /* the normal points out of the solid */
    double width;
    dn_indices halfedges; /* round it, before it was capped */
} dn_hidden_face;

typedef DN_LIST(dn_hidden_face) dn_hidden_faces;

/* Coincident vertices are welded, and all are used. No triangle names a vertex twice. Every closed
 * component is wound counter-clockwise seen from outside itself, cavities too. The open components of one
 * body are wound so that, together, their winding number is mostly positive. */
struct dn_mesh {
    vec3 *vertices;
    int vertex_count;
    uint32_t (*triangles)[3];
    uint32_t *triangle_parts;
    uint32_t *triangle_components;
    int triangle_count;
    dn_component *components;
    int component_count;
    char **part_names;
    int part_count;
    dn_aabb box;
    size_t open_edges;
    uint32_t *boundary_halfedges; /* those with no twin in their component */
    int boundary_halfedge_count;
    dn_point_list visited_points; /* where a task takes a shape; no open body is solid there */
    dn_hidden_faces hidden_faces; /* those that dn_mesh_capped closed */
    int cap_triangles;            /* its last triangles, which close them */
};

enum {
    DN_MAX_TRIANGLES = 10000000,
    DN_MAX_VERTICES = 3 * DN_MAX_TRIANGLES
};

#define DN_MAX_COORDINATE 1e9 /* m */

static inline vec3 dn_mesh_corner(const dn_mesh *mesh, int triangle, int corner)
{
    return mesh->vertices[mesh->triangles[triangle][corner]];
}

/* The triangle's normal, whose length is twice its area. */
static inline vec3 dn_mesh_area_normal(const dn_mesh *mesh, int t)
{
    return dn_triangle_cross(dn_mesh_corner(mesh, t, 0), dn_mesh_corner(mesh, t, 1),
                             dn_mesh_corner(mesh, t, 2));
}

/* Half-edge 3 t + c runs from corner c of triangle t to the next corner. */
static inline uint32_t dn_halfedge_start(const dn_mesh *mesh, uint32_t halfedge)
{
    return mesh->triangles[halfedge / 3][halfedge % 3];
}

static inline uint32_t dn_halfedge_end(const dn_mesh *mesh, uint32_t halfedge)
{
    return mesh->triangles[halfedge / 3][(halfedge + 1) % 3];
}

/* Builds a mesh that the context owns. `def` has this version's size. */
dn_mesh *dn_mesh_build(dn_context *context, const dn_mesh_def *def);
void dn_mesh_release(dn_context *context, dn_mesh *mesh);

/* Makes the mesh outlive the call, until dn_mesh_destroy. */
void dn_mesh_keep(dn_context *context, dn_mesh *mesh);

#endif
