/* Mass properties of a mesh: volume, centre of mass and inertia tensor. They are exact sums over signed
 * tetrahedra, corrected for overlaps, plus the thin sheets. */
#include "core/base/sized.h"
#include "core/geometry/mass_overlap.h"
#include "core/geometry/mass_solid.h"

/* The least variance along any direction, as a fraction of the trace. It keeps the principal moments
 * positive, and within the triangle inequality, when they are printed with nine digits. */
#define MIN_VARIANCE 1e-8

typedef struct mass_call {
    const dn_mesh *mesh;
    double sheet_thickness;
    dn_mass_properties properties;
} mass_call;

static dn_moments solid_moments(dn_context *context, dn_surface_view surface)
{
    dn_moments moments = {0};
    for (int t = 0; t < surface.triangle_count; t++) {
        const uint32_t *triangle = surface.triangles[t];
        vec3 corners[4] = {surface.vertices[triangle[0]], surface.vertices[triangle[1]],
                           surface.vertices[triangle[2]], v3(0, 0, 0)};
        double volume = v3_dot(corners[0], dn_triangle_cross(corners[0], corners[1], corners[2])) / 6;
        dn_moments_add_simplex(&moments, corners, 4, volume);
    }
    if (surface.triangle_count > 0) {
        dn_moments correction = dn_overlap_correction(context, surface, moments.volume);
        dn_moments_add(&moments, &correction, 1);
    }
    return moments;
}

static void count_crossing(int point, int triangle, int sign, void *windings)
{
    (void)triangle;
    ((int *)windings)[point] += sign;
}

/* Returns the area vector. */
static vec3 load_corners(const dn_mesh *mesh, const dn_mass_solid *solid, int t, vec3 corners[3])
{
    for (int i = 0; i < 3; i++)
        corners[i] = solid->surface.vertices[mesh->triangles[t][i]];
    return v3_scale(dn_triangle_cross(corners[0], corners[1], corners[2]), 0.5);
}

/* Returns two winding numbers for each triangle, one on each side of it. */
static int *windings_beside(dn_context *context, const dn_mesh *mesh, const dn_mass_solid *solid,
                            const int *triangles, int count)
{
    int *windings = DN_NEW(context, int, 2 * (size_t)count);
    if (solid->surface.triangle_count == 0)
        return windings;
    vec3 *probes = DN_NEW(context, vec3, 2 * (size_t)count);
    double step = 1e-6 * dn_aabb_longest_side(mesh->box);
    for (int i = 0; i < 2 * count; i++) {
        vec3 corners[3], normal = v3_normalize(load_corners(mesh, solid, triangles[i / 2], corners));
        probes[i] =
            v3_mul_add(dn_triangle_centre(corners[0], corners[1], corners[2]), normal, i % 2 ? step : -step);
    }
    dn_visit_crossings(context, solid->surface, probes, 2 * count, count_crossing, windings);
    dn_release(context, probes);
    return windings;
}

/* A sheet in or on a solid, such as a label, adds nothing. Returns whether any other sheet exists. */
static bool add_sheets(dn_context *context, const dn_mesh *mesh, const dn_mass_solid *solid, double thickness,
                       dn_moments *moments)
{
    DN_LIST(int) triangles = {0};
    for (int t = 0; t < mesh->triangle_count; t++)
        if (solid->is_sheet[mesh->components[mesh->triangle_components[t]].body])
            DN_PUSH(context, triangles, t);
    int *windings = windings_beside(context, mesh, solid, triangles.items, triangles.count);
    bool any = false;
    for (size_t i = 0; i < (size_t)triangles.count; i++) {
        if (windings[2 * i] > 0 || windings[2 * i + 1] > 0)
            continue;
        int t = triangles.items[i];
        vec3 corners[3], area = load_corners(mesh, solid, t, corners);
        bool has_two_sides = mesh->components[mesh->triangle_components[t]].closed;
        double volume = v3_length(area) * thickness / (has_two_sides ? 2 : 1);
        dn_moments_add_simplex(moments, corners, 3, volume);
        dn_moments_add_square(moments, v3_normalize(area), volume * thickness * thickness / 12);
        any = true;
    }
    return any;
}

/* Tests whether all eigenvalues exceed `min_eigenvalue`, by the pivots of a Cholesky factorisation. */
static bool eigenvalues_exceed(const vec3 matrix[3], double min_eigenvalue)
{
    vec3 rows[3] = {matrix[0], matrix[1], matrix[2]};
    for (int i = 0; i < 3; i++) {
        rows[i].at[i] -= min_eigenvalue;
        if (!(rows[i].at[i] > 0))
            return false;
        for (int below = i + 1; below < 3; below++)
            rows[below] = v3_mul_add(rows[below], rows[i], -rows[below].at[i] / rows[i].at[i]);
    }
    return true;
}

static double trace(const vec3 matrix[3])
{
    return matrix[0].x + matrix[1].y + matrix[2].z;
}

static void fill_properties(dn_moments moments, const dn_mesh *mesh, dn_mass_properties *properties)
{
    vec3 centre = v3_scale(moments.first, 1 / moments.volume);
    dn_moments_add_square(&moments, centre, -moments.volume);
    double size = dn_aabb_longest_side(mesh->box);
    double min_eigenvalue =
        MIN_VARIANCE * dn_max(trace(moments.second), MIN_VARIANCE * moments.volume * size * size);
    for (int round = 0; round < 100 && !eigenvalues_exceed(moments.second, min_eigenvalue); round++)
        for (int axis = 0; axis < 3; axis++)
            moments.second[axis].at[axis] += ldexp(min_eigenvalue, round);

    properties->volume = moments.volume;
    v3_store(properties->centre, v3_add(centre, dn_aabb_centre(mesh->box)));
    for (int row = 0; row < 3; row++) {
        int next = (row + 1) % 3, last = (row + 2) % 3;
        properties->inertia[3 * row + row] = moments.second[next].at[next] + moments.second[last].at[last];
        properties->inertia[3 * row + next] = properties->inertia[3 * next + row] =
            -moments.second[row].at[next];
    }
}

static void measure_mass(dn_context *context, void *argument)
{
    mass_call *call = argument;
    dn_mass_solid solid = dn_mass_solid_build(context, call->mesh);
    dn_moments moments = solid_moments(context, solid.surface);
    if (!(moments.volume > 0)) { /* sampling has lost a sliver of a solid */
        moments = (dn_moments){0};
        solid.surface.triangle_count = 0;
        for (int component = 0; component < call->mesh->component_count; component++)
            solid.is_sheet[component] = true;
    }
    call->properties.has_sheets = add_sheets(context, call->mesh, &solid, call->sheet_thickness, &moments);
    if (!(moments.volume > 0))
        dn_fail(context, DN_INVALID_INPUT, "the mesh encloses no volume; give a sheet thickness above 0");
    fill_properties(moments, call->mesh, &call->properties);
}

dn_status dn_mesh_mass_properties(const dn_mesh *mesh, double sheet_thickness, const dn_run_def *run,
                                  dn_mass_properties *properties, dn_error *error)
{
    if (!mesh || !properties)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_mesh_mass_properties needs `mesh` and `properties`; one is NULL");
    if (!(sheet_thickness >= 0 && sheet_thickness <= DN_MAX_COORDINATE))
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the sheet thickness is %g; give a length of 0 m or more", sheet_thickness);
    mass_call call = {mesh, sheet_thickness, {.size = sizeof call.properties}};
    dn_status status = dn_run(run, measure_mass, &call, error);
    if (status == DN_OK)
        dn_sized_copy(properties, &call.properties);
    return status;
}
