#include "formats/export/inertia.h"

#include "core/math/dense.h"
#include "core/math/quat.h"

#include <string.h>

static const double default_sheet_thickness = 0.001; /* m */
static const double max_sheet_fraction = 0.01;       /* of the longest side */

static void find_principal_axes(dn_inertia *inertia)
{
    double tensor[9], vectors[9], *moments = inertia->moments;
    memcpy(tensor, inertia->tensor, sizeof tensor);
    dn_symmetric_eigen(tensor, 3, vectors);
    quat rotation = q_from_axes(&(mat3){{v3_load(vectors), v3_load(vectors + 3), v3_load(vectors + 6)}});
    inertia->axes[0] = rotation.w;
    v3_store(inertia->axes + 1, rotation.v);
    double trace = tensor[0] + tensor[4] + tensor[8];
    for (int i = 0; i < 3; i++)
        moments[i] = dn_max(tensor[4 * i], 1e-12 * trace);
    /* A foil's largest moment is the sum of the others, and engines refuse one that rounding tips over. */
    for (int i = 0; i < 3; i++)
        moments[i] = dn_min(moments[i], (1 - 1e-12) * (moments[(i + 1) % 3] + moments[(i + 2) % 3]));
}

dn_inertia dn_inertia_of(dn_context *context, const dn_mesh *mesh, dn_mass_def mass, const dn_run_def *run)
{
    double thickness = dn_min(default_sheet_thickness, max_sheet_fraction * dn_aabb_longest_side(mesh->box));
    dn_mass_properties solid = {.size = sizeof solid};
    dn_error error;
    if (dn_mesh_mass_properties(mesh, thickness, run, &solid, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    if (!(solid.volume > 0))
        dn_fail(context, DN_INVALID_INPUT, "the mesh has neither volume nor area, and so no mass");

    bool by_density = mass.mass == DN_AUTO;
    dn_inertia inertia = {.mass = by_density ? mass.density * solid.volume : mass.mass,
                          .density = by_density ? mass.density : mass.mass / solid.volume,
                          .volume = solid.volume,
                          .centre = v3_load(solid.centre),
                          .sheet_thickness = solid.has_sheets ? thickness : 0};
    for (int i = 0; i < 9; i++)
        inertia.tensor[i / 3][i % 3] = inertia.density * solid.inertia[i];
    find_principal_axes(&inertia);
    return inertia;
}
