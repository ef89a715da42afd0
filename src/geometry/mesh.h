#ifndef DN_GEOMETRY_MESH_H
#define DN_GEOMETRY_MESH_H

#include <dunnage/mesh.h>

#include "base/context.h"
#include "math/vec3.h"

/* Triangles that hang together across edges, and are wound alike. */
typedef struct dn_shell {
    bool closed; /* no edge is open */
    bool cavity; /* closed, and bounds empty space inside another shell */
} dn_shell;

/* Vertices at equal places are one, and all are used. No triangle names a vertex twice. Every closed
 * shell is wound counter-clockwise seen from outside itself, cavities too. An open shell is wound so
 * that its winding number is mostly positive. */
struct dn_mesh {
    vec3 *vertices;
    int vertex_count;
    uint32_t (*triangles)[3];
    uint32_t *triangle_parts;
    uint32_t *triangle_shells;
    int triangle_count;
    dn_shell *shells;
    int shell_count;
    char **part_names;
    int part_count;
    dn_box box;
    size_t open_edges;
};

/* A mesh that lives in the context. `def` has our own size. */
dn_mesh *dn_mesh_build(dn_context *context, const dn_mesh_def *def);
void dn_mesh_release(dn_context *context, dn_mesh *mesh);

#endif
