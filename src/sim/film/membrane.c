/* Builds the membrane's elements, and sums their energy. */
#include "sim/film/membrane.h"

#include "sim/film/membrane_strain.h"

void dn_membrane_set_element(dn_membrane_elements *p, int lane, const dn_sheet *sheet, int triangle,
                             const int corners[3])
{
    for (int k = 0; k < 3; k++)
        p->corners[k][lane] = corners[k];
    const dn_film *film = dn_film_of(sheet, corners[0]);
    vec3 first = v3_sub(sheet->rest[corners[1]], sheet->rest[corners[0]]),
         second = v3_sub(sheet->rest[corners[2]], sheet->rest[corners[0]]);
    double length = v3_length(first), area = dn_rest_area(sheet, triangle), height = 2 * area / length;
    p->along[lane] = 1 / length;
    p->across[lane] = 1 / height;
    p->lean[lane] = -v3_dot(first, second) / (length * length * height);
    p->area[lane] = area;
    p->bulk[lane] = film->stretching / (1 - film->def.poisson_ratio);
    p->shear_modulus[lane] = film->stretching / (1 + film->def.poisson_ratio);
    p->compression[lane] = dn_sheet_compression(sheet, triangle);
    p->damping[lane] = film->def.damping;
    p->areal_mass[lane] = film->mass / film->area;
    p->span[lane] = film->span;
}

static void set_lane(dn_membrane_elements *p, int lane, const dn_sheet *sheet, int triangle)
{
    const int *given = sheet->triangles[triangle];
    int corners[3] = {0};
    for (int k = 0; k < 3; k++) {
        int place = (given[k] > given[(k + 1) % 3]) + (given[k] > given[(k + 2) % 3]);
        corners[place] = given[k];
        p->edges[2 - place][lane] = sheet->sides[triangle][k];
    }
    dn_membrane_set_element(p, lane, sheet, triangle, corners);
}

dn_membrane dn_membrane_build(dn_context *context, dn_pool *pool, const dn_sheet *sheet)
{
    int count = dn_wide_groups(sheet->triangle_count);
    dn_membrane membrane = {DN_POOL_NEW(context, pool, dn_membrane_elements, count), count};
    for (int i = 0; i < DN_WIDE * count; i++) {
        bool is_spare = i >= sheet->triangle_count;
        set_lane(&membrane.groups[i / DN_WIDE], i % DN_WIDE, sheet, is_spare ? sheet->triangle_count - 1 : i);
        if (is_spare)
            membrane.groups[i / DN_WIDE].area[i % DN_WIDE] = 0;
    }
    return membrane;
}

double dn_membrane_energy(const dn_membrane *membrane, const wide *points, int first, int end)
{
    double energy = 0;
    for (int group = first / DN_WIDE; group < dn_wide_groups(end); group++) {
        const dn_membrane_elements *p = &membrane->groups[group];
        wide3 axes[2];
        dn_deformation_gradient(p, points, axes);
        dn_plane_tensor e = dn_green_strain(axes), tension = dn_tension_field(p, e);
        wide both_ways = p->bulk * e.mean * e.mean + p->shear_modulus * (e.skew * e.skew + e.shear * e.shear),
             pulled = tension.mean * e.mean + tension.skew * e.skew + tension.shear * e.shear;
        wide energies = p->area * (p->compression * both_ways + (1 - p->compression) * pulled);
        for (int lane = 0, i = group * DN_WIDE; lane < DN_WIDE; lane++, i++)
            energy += i >= first && i < end ? energies[lane] : 0;
    }
    return energy;
}
