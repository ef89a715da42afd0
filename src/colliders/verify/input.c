/* Prepares the mesh, the tolerances and the input of a decomposition or a check. */
#include "colliders/verify/input.h"

#include "colliders/verify/parameters.h"
#include "core/geometry/mesh_caps.h"
#include "core/geometry/mesh_repair.h"

#include <limits.h>

dn_space *dn_decomposition_space(dn_context *context, const dn_mesh *mesh)
{
    dn_progress(context, "indexing the mesh", 0);
    dn_space *space = DN_NEW(context, dn_space, 1);
    dn_space_build(context, space, dn_mesh_capped(context, dn_mesh_repaired(context, mesh)),
                   dn_frame_of(mesh->box));
    return space;
}

dn_decomposition *dn_decomposition_prepare(dn_context *context, dn_space *space, const dn_collide_def *def)
{
    dn_decomposition *decomposition = DN_NEW(context, dn_decomposition, 1);
    decomposition->def = *def;
    decomposition->space = space;
    dn_tolerance_field_build(context, &decomposition->field, space, def);
    space->subvoxel_gaps_are_open = decomposition->field.finest < DN_FLOOD_RADIUS;
    int round_vertices = def->max_vertices == DN_USUAL_VERTICES && def->round_vertices > def->max_vertices
                             ? def->round_vertices
                             : def->max_vertices;
    decomposition->input = (dn_decomposition_input){.kernels = dn_kernels_best(),
                                                    .space = space,
                                                    .field = &decomposition->field,
                                                    .required_triangles = space->own_triangles,
                                                    .max_vertices = def->max_vertices,
                                                    .round_vertices = round_vertices,
                                                    .rounds_rims = def->tolerance == DN_AUTO &&
                                                                   round_vertices > def->max_vertices,
                                                    .max_hulls = def->max_hulls ? def->max_hulls : INT_MAX,
                                                    .primitives = def->primitives == DN_PRIMITIVES_ON,
                                                    .effort = def->effort,
                                                    .split_oblong = def->split_oblong,
                                                    .progress_from = 0.02,
                                                    .progress_span = 0.93};
    return decomposition;
}
