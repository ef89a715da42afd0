/* Edge adjacency: the half-edges of each undirected edge of a mesh. */
#ifndef DN_CORE_GEOMETRY_MESH_EDGES_H
#define DN_CORE_GEOMETRY_MESH_EDGES_H

#include "core/geometry/mesh.h"

/* Edge e has halfedges[starts[e]] to halfedges[starts[e + 1] - 1], in ascending order. */
typedef struct dn_edge_table {
    uint32_t *halfedges;
    uint32_t *starts;
    int edge_count;
} dn_edge_table;

/* Leaves out the triangles marked in `skipped`, which may be NULL. */
dn_edge_table dn_edge_table_build(dn_context *context, const dn_mesh *mesh, const bool *skipped);
void dn_edge_table_release(dn_context *context, dn_edge_table *table);

#endif
