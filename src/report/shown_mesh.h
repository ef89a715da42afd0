/* Triangles as a page shows them: fewer than a large mesh has, or more, to carry colours. */
#ifndef DN_REPORT_SHOWN_MESH_H
#define DN_REPORT_SHOWN_MESH_H

#include "core/geometry/mesh.h"
#include "report/page.h"

typedef struct dn_shown_mesh {
    const vec3 *vertices;
    int vertex_count;
    const uint32_t *corners; /* three a triangle */
    int triangle_count;
    /* What each was in the first mesh; NULL if it is the same. Vertices have none once they are added to. */
    const int *vertex_sources, *triangle_sources;
} dn_shown_mesh;

static inline dn_shown_mesh dn_shown_mesh_of(const dn_mesh *mesh)
{
    return (dn_shown_mesh){.vertices = mesh->vertices,
                           .vertex_count = mesh->vertex_count,
                           .corners = (const uint32_t *)mesh->triangles,
                           .triangle_count = mesh->triangle_count};
}

static inline int dn_source_of(const int *sources, int index)
{
    return sources ? sources[index] : index;
}

/* With at most `most` triangles and as many vertices, by keeping one vertex in each cell of a grid (Rossignac
 * and Borrel 1993). */
dn_shown_mesh dn_thin_mesh(dn_context *context, dn_shown_mesh mesh, int most);

/* The shortest edge, from `finest` up, down to which the meshes can be cut with `most` more triangles. */
double dn_affordable_edge(const dn_shown_mesh *meshes, int count, double finest, int most);

/* Halves each edge that is longer than `edge`, on both of its sides. */
dn_shown_mesh dn_subdivide_mesh(dn_context *context, dn_shown_mesh mesh, double edge);

/* At most, with a few numbers a vertex. */
size_t dn_shown_mesh_bytes(const dn_shown_mesh *mesh);

/* Adds "vertices" and "triangles" to the open object. */
void dn_page_mesh(dn_page *page, const dn_shown_mesh *mesh, dn_page_precision precision);

/* The triangles whose sources are marked, as the indices at which runs of them start and end. */
void dn_page_region(dn_page *page, const char *key, const dn_shown_mesh *mesh, const bool *marks);

#endif
