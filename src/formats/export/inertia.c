#include "formats/export/inertia.h"

#include <string.h>

static const double default_sheet_thickness = 0.001; /* m */
static const double max_sheet_fraction = 0.01;       /* of the longest side */

enum {
    JACOBI_SWEEPS = 12
};

/* One Jacobi rotation zeroes the product of inertia across the two other axes. It is accumulated in the
 * quaternion `q`. */
static void jacobi_rotate(double tensor[3][3], double q[4], int axis)
{
    int a = (axis + 1) % 3, b = (axis + 2) % 3;
    if (fabs(tensor[a][b]) <= 1e-14 * (tensor[a][a] + tensor[b][b]))
        return;
    double gap = tensor[a][a] - tensor[b][b];
    double angle = atan2(gap < 0 ? -2 * tensor[a][b] : 2 * tensor[a][b], fabs(gap)) / 2;
    double c = cos(angle), s = sin(angle);
    for (int i = 0; i < 3; i++) {
        double along_a = tensor[i][a], along_b = tensor[i][b];
        tensor[i][a] = c * along_a + s * along_b;
        tensor[i][b] = c * along_b - s * along_a;
    }
    for (int i = 0; i < 3; i++) {
        double along_a = tensor[a][i], along_b = tensor[b][i];
        tensor[a][i] = c * along_a + s * along_b;
        tensor[b][i] = c * along_b - s * along_a;
    }
    c = cos(angle / 2);
    s = sin(angle / 2);
    double w = q[0], along = q[1 + axis], along_a = q[1 + a], along_b = q[1 + b];
    q[0] = c * w - s * along;
    q[1 + axis] = c * along + s * w;
    q[1 + a] = c * along_a + s * along_b;
    q[1 + b] = c * along_b - s * along_a;
}

static void find_principal_axes(dn_inertia *inertia)
{
    double tensor[3][3], *moments = inertia->moments;
    memcpy(tensor, inertia->tensor, sizeof tensor);
    inertia->axes[0] = 1;
    for (int step = 0; step < 3 * JACOBI_SWEEPS; step++)
        jacobi_rotate(tensor, inertia->axes, step % 3);
    double trace = tensor[0][0] + tensor[1][1] + tensor[2][2];
    for (int i = 0; i < 3; i++)
        moments[i] = dn_max(tensor[i][i], 1e-12 * trace);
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
