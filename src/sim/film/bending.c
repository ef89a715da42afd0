/* Builds the hinges and the bending elements, with their clamps and creases, and sums their energy. */
#include "sim/film/bending.h"

#define CRUSHED_AREA_RATIO 0.3 /* a wing with less of its rest area counts as crushed */
#define CREASE_ANGLE 0.5       /* rad */

static int corner_at(const dn_sheet *sheet, int side)
{
    return sheet->triangles[side / 3][side % 3];
}

static void set_hinge(dn_hinges *h, int lane, const dn_sheet *sheet, const dn_edge *edge)
{
    for (int k = 0; k < 2; k++) {
        int side = edge->sides[edge->sides[k] < 0 ? 0 : k];
        double min_area = CRUSHED_AREA_RATIO * 2 * dn_rest_area(sheet, side / 3);
        h->vertices[k][lane] = edge->ends[k];
        h->vertices[2 + k][lane] = corner_at(sheet, side);
        h->min_areas[k][lane] = min_area * min_area;
    }
    h->damping[lane] = dn_film_of(sheet, edge->ends[0])->def.damping;
}

static bool is_clamp(const dn_sheet *sheet, const int *pin_numbers, int triangle)
{
    const int *corners = sheet->triangles[triangle];
    return pin_numbers && pin_numbers[corners[0]] != 0 &&
           pin_numbers[corners[0]] == pin_numbers[corners[1]] &&
           pin_numbers[corners[0]] == pin_numbers[corners[2]];
}

/* Returns the fraction of an edge's angle that bends this triangle, signed by the triangle's winding. It is 0
 * where the edge is free to rotate. */
static double angle_weight(const dn_sheet *sheet, const int *pin_numbers, int triangle, int corner)
{
    const dn_edge *edge = &sheet->edges[sheet->sides[triangle][corner]];
    int wing = edge->sides[1] == 3 * triangle + corner;
    if (edge->sides[1] < 0 || edge->sides[wing] != 3 * triangle + corner)
        return 0;
    int other = edge->sides[!wing] / 3;
    double area = dn_rest_area(sheet, triangle),
           weight = is_clamp(sheet, pin_numbers, other) ? 1 : area / (area + dn_rest_area(sheet, other));
    return (sheet->triangles[triangle][(corner + 1) % 3] == edge->ends[wing]) ? weight : -weight;
}

static void set_plate(dn_plates *p, int lane, const dn_sheet *sheet, const int *pin_numbers, int triangle)
{
    const int *corners = sheet->triangles[triangle];
    double scale = dn_film_of(sheet, corners[0])->bending / dn_rest_area(sheet, triangle), weights[3],
           k[3][3];
    vec3 sides[3];
    for (int i = 0; i < 3; i++) {
        sides[i] = v3_sub(sheet->rest[corners[(i + 2) % 3]], sheet->rest[corners[(i + 1) % 3]]);
        weights[i] =
            is_clamp(sheet, pin_numbers, triangle) ? 0 : angle_weight(sheet, pin_numbers, triangle, i);
        p->edges[i][lane] = sheet->sides[triangle][i];
    }
    for (int i = 0; i < 9; i++) {
        double dot = v3_dot(sides[i / 3], sides[i % 3]);
        k[i / 3][i % 3] = scale * dot * dot / (v3_length(sides[i / 3]) * v3_length(sides[i % 3]));
    }
    /* Static condensation removes each free edge, which rotates until it carries no moment. */
    for (int loose = 0; loose < 3; loose++)
        for (int i = 0; weights[loose] == 0 &&
                        k[loose][loose] > 1e-12 * scale * v3_dot(sides[loose], sides[loose]) && i < 9;
             i++)
            if (i / 3 != loose && i % 3 != loose)
                k[i / 3][i % 3] -= k[i / 3][loose] * k[loose][i % 3] / k[loose][loose];
    for (int i = 0; i < 9; i++)
        p->stiffness[i / 3][i % 3][lane] = weights[i / 3] * weights[i % 3] * k[i / 3][i % 3];
}

/* A crease's spring is divided between its two triangles as its angle is, and is in series with each. */
void dn_bending_set_law(const dn_bending *bending, const dn_sheet *sheet, int triangle,
                        const dn_plate_law *law)
{
    const int *corners = sheet->triangles[triangle];
    double weights[3], k[3][3];
    vec3 curvatures[3]; /* xx, yy and twice xy, per angle, times the area */
    for (int i = 0; i < 3; i++) {
        vec3 side = v3_sub(sheet->rest[corners[(i + 2) % 3]], sheet->rest[corners[(i + 1) % 3]]);
        double x = v3_dot(side, law->axes[0]), y = v3_dot(side, law->axes[1]);
        curvatures[i] = v3_scale(v3(y * y, x * x, -2 * x * y), 1 / v3_length(side));
        weights[i] = angle_weight(sheet, NULL, triangle, i);
    }
    for (int i = 0; i < 9; i++) {
        vec3 a = curvatures[i / 3], b = curvatures[i % 3];
        k[i / 3][i % 3] = (law->d11 * a.x * b.x + law->d22 * a.y * b.y + law->d12 * (a.x * b.y + a.y * b.x) +
                           law->d66 * a.z * b.z) /
                          dn_rest_area(sheet, triangle);
    }
    for (int fold = 0; fold < 3; fold++) {
        int edge = sheet->sides[triangle][fold];
        vec3 row = v3_load(k[fold]);
        double whole = row.at[fold] + law->crease * dn_rest_length(sheet, edge) / fabs(weights[fold]);
        if (fabs(bending->hinges[edge / DN_WIDE].rest_angle[edge % DN_WIDE]) > CREASE_ANGLE && whole > 1e-12)
            for (int i = 0; i < 9; i++)
                k[i / 3][i % 3] -= row.at[i / 3] * row.at[i % 3] / whole;
    }
    for (int i = 0; i < 9; i++)
        bending->plates[triangle / DN_WIDE].stiffness[i / 3][i % 3][triangle % DN_WIDE] =
            weights[i / 3] * weights[i % 3] * k[i / 3][i % 3];
}

void dn_bending_set_clamps(const dn_bending *bending, const dn_sheet *sheet, const int *pin_numbers)
{
    for (int i = 0; i < sheet->triangle_count; i++)
        set_plate(&bending->plates[i / DN_WIDE], i % DN_WIDE, sheet, pin_numbers, i);
}

dn_bending dn_bending_build(dn_context *context, dn_pool *pool, const dn_sheet *sheet, const int *pin_numbers)
{
    int hinges = dn_wide_groups(sheet->edge_count), plates = dn_wide_groups(sheet->triangle_count);
    dn_bending bending = {DN_POOL_NEW(context, pool, dn_hinges, hinges),
                          DN_POOL_NEW(context, pool, dn_plates, plates),
                          hinges,
                          plates,
                          DN_POOL_NEW(context, pool, wide, hinges),
                          DN_POOL_NEW(context, pool, wide, hinges)};
    wide *rest = DN_NEW(context, wide, sheet->vertex_count);
    for (int i = 0; i < sheet->vertex_count; i++)
        rest[i] = wide_of(sheet->rest[i]);
    for (int i = 0; i < DN_WIDE * hinges; i++)
        set_hinge(&bending.hinges[i / DN_WIDE], i % DN_WIDE, sheet,
                  &sheet->edges[i < sheet->edge_count ? i : 0]);
    for (dn_hinges *h = bending.hinges; h < bending.hinges + hinges; h++)
        h->rest_angle = dn_hinge_angles(h, rest, NULL);
    dn_bending_set_clamps(&bending, sheet, pin_numbers);
    dn_release(context, rest);
    return bending;
}

double dn_bending_energy(const dn_bending *bending, const wide *points, int first, int end)
{
    for (int i = 0; i < bending->hinge_groups; i++)
        bending->angles[i] =
            dn_hinge_angles(&bending->hinges[i], points, NULL) - bending->hinges[i].rest_angle;
    const double *angles = (const double *)bending->angles;
    double energy = 0;
    for (int triangle = first; triangle < end; triangle++) {
        const dn_plates *p = &bending->plates[triangle / DN_WIDE];
        for (int i = 0, lane = triangle % DN_WIDE; i < 9; i++)
            energy += p->stiffness[i / 3][i % 3][lane] * angles[p->edges[i / 3][lane]] *
                      angles[p->edges[i % 3][lane]] / 2;
    }
    return energy;
}
