/* A cracked surface falls into open shells whose rims meet. They make one body, which has an inside
 * that no single one of them shows. */
#include "geometry/mesh_sets.h"
#include "geometry/mesh_steps.h"
#include "geometry/mesh_weld.h"

/* Rim vertices in one cell of this share of the mesh's size count as one. */
#define CRACK_WIDTH 1e-4

/* Keeps the cells' walls away from round coordinates. */
#define CELL_OFFSET 0.381966

uint32_t *dn_mesh_find_rims(dn_context *context, const dn_mesh *mesh)
{
    size_t end_count = 2 * (size_t)mesh->rim_side_count;
    double cells_per_metre = 1 / (CRACK_WIDTH * dn_box_longest_side(mesh->box));
    double *cells = DN_NEW(context, double, 3 * end_count);
    for (size_t end = 0; end < end_count; end++) {
        uint32_t side = mesh->rim_sides[end / 2];
        vec3 point = mesh->vertices[end % 2 ? dn_side_end(mesh, side) : dn_side_start(mesh, side)];
        for (int axis = 0; axis < 3; axis++)
            cells[3 * end + axis] =
                floor((point.at[axis] - mesh->box.low.at[axis]) * cells_per_metre + CELL_OFFSET);
    }
    uint32_t *firsts = dn_first_equal_points(context, cells, end_count);
    uint32_t *rims = dn_sets_create(context, mesh->rim_side_count);
    for (size_t end = 0; end < end_count; end++)
        dn_sets_join(rims, (uint32_t)(end / 2), firsts[end] / 2);
    for (int i = 0; i < mesh->rim_side_count; i++)
        rims[i] = dn_sets_find(rims, i);
    dn_release(context, firsts);
    dn_release(context, cells);
    return rims;
}

void dn_mesh_find_bodies(dn_context *context, dn_mesh *mesh)
{
    uint32_t *rims = dn_mesh_find_rims(context, mesh), *bodies = dn_sets_create(context, mesh->shell_count);
    for (int i = 0; i < mesh->rim_side_count; i++)
        dn_sets_join(bodies, mesh->triangle_shells[mesh->rim_sides[i] / 3],
                     mesh->triangle_shells[mesh->rim_sides[rims[i]] / 3]);
    for (int shell = 0; shell < mesh->shell_count; shell++)
        mesh->shells[shell].body = (int)dn_sets_find(bodies, shell);
    dn_release(context, bodies);
    dn_release(context, rims);
}
