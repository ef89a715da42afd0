/* Builds and validates the films' rest mesh: vertices, lumped areas, edges and adjacency. */
#include "sim/film/sheet.h"

#include "core/geometry/mesh_edges.h"

/* A triangle whose height is under this fraction of its longest side is a sliver, with no reliable stiffness.
 */
#define MIN_HEIGHT 1e-4
#define MIN_SIDE 1e-6 /* m */

/* A cell cannot show wrinkles finer than itself, so it is made soft in compression instead, the more so the
 * sooner it would buckle. The factor is a guess that keeps bending free of locking. */
#define SOFTEST_COMPRESSION 1e-3
#define COMPRESSION_FACTOR 30.0

/* A shell of radius R buckles later, at a strain of 0.6 t / R. This factor exceeds that by as much as
 * COMPRESSION_FACTOR exceeds a flat cell's buckling strain. */
#define CURVED_FACTOR 5.0

static void count_mesh(dn_context *context, dn_sheet *sheet, dn_film *film, const char *prefix)
{
    const dn_film_def *def = &film->def;
    double vertices =
               def->vertices ? (double)def->vertex_count : (def->cells[0] + 1.0) * (def->cells[1] + 1.0),
           triangles = def->vertices ? (double)def->triangle_count : 2.0 * def->cells[0] * def->cells[1];
    if (def->vertices ? !def->triangles || triangles == 0 : def->triangles != NULL)
        dn_fail(context, DN_INVALID_INPUT, "%smesh lacks its vertices or its triangles; give both", prefix);
    if (sheet->vertex_count + vertices > DN_MAX_FILM_VERTICES ||
        sheet->triangle_count + triangles > 3 * DN_MAX_FILM_VERTICES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%s%s gives %.0f vertices and %.0f triangles; a world's films may have %d and %d in all, so "
                "use fewer",
                prefix, def->vertices ? "mesh" : "cells", vertices, triangles, DN_MAX_FILM_VERTICES,
                3 * DN_MAX_FILM_VERTICES);
    film->first_vertex = sheet->vertex_count;
    film->vertex_count = (int)vertices;
    film->first_triangle = sheet->triangle_count;
    film->triangle_count = (int)triangles;
    sheet->vertex_count += film->vertex_count;
    sheet->triangle_count += film->triangle_count;
}

void dn_sheet_check_size(dn_context *context, const dn_film_def *defs, const char *const *prefixes, int count)
{
    dn_sheet sheet = {0};
    for (int i = 0; i < count; i++)
        count_mesh(context, &sheet, &(dn_film){.def = defs[i]}, prefixes[i]);
}

/* The diagonals all lean one way, since bending is then equally stiff in every direction. */
static void build_grid(const dn_sheet *sheet, const dn_film *film)
{
    int columns = film->def.cells[0], rows = film->def.cells[1],
        (*triangle)[3] = sheet->triangles + film->first_triangle;
    for (int row = 0, here = film->first_vertex; row <= rows; row++) {
        for (int column = 0; column <= columns; column++, here++) {
            sheet->rest[here] = v3(film->def.sides[0] * (column - columns / 2.0) / columns,
                                   film->def.sides[1] * (row - rows / 2.0) / rows, 0);
            for (int half = 0; row < rows && column < columns && half < 2; half++, triangle++) {
                (*triangle)[0] = here;
                (*triangle)[1] = half == 0 ? here + 1 : here + columns + 2;
                (*triangle)[2] = here + columns + 2 - half;
            }
        }
    }
}

static void copy_mesh(dn_context *context, const dn_sheet *sheet, const dn_film *film, const char *prefix)
{
    for (int i = 0; i < film->vertex_count; i++) {
        sheet->rest[film->first_vertex + i] = v3_load(film->def.vertices + 3 * (size_t)i);
        if (!(v3_length(sheet->rest[film->first_vertex + i]) <= DN_MAX_POSITION))
            dn_fail(context, DN_INVALID_INPUT, "%smesh: vertex %d is not usable; it must be within %g m",
                    prefix, i, DN_MAX_POSITION);
    }
    for (int i = 0; i < 3 * film->triangle_count; i++) {
        if (film->def.triangles[i] >= (uint32_t)film->vertex_count)
            dn_fail(context, DN_INVALID_INPUT, "%smesh: triangle %d names vertex %u; it must be from 0 to %d",
                    prefix, i / 3, film->def.triangles[i], film->vertex_count - 1);
        sheet->triangles[film->first_triangle + i / 3][i % 3] =
            film->first_vertex + (int)film->def.triangles[i];
    }
}

static void lump_areas(dn_context *context, const dn_sheet *sheet, dn_film *film, const char *prefix)
{
    for (int i = 0; i < film->triangle_count; i++) {
        const int *corners = sheet->triangles[film->first_triangle + i];
        double area = dn_rest_area(sheet, film->first_triangle + i), longest = 0;
        for (int k = 0; k < 3; k++) {
            longest =
                dn_max(longest, v3_distance(sheet->rest[corners[k]], sheet->rest[corners[(k + 1) % 3]]));
            sheet->areas[corners[k]] += area / 3;
        }
        if (!(2 * area > longest * dn_max(MIN_HEIGHT * longest, MIN_SIDE)))
            dn_fail(context, DN_INVALID_INPUT,
                    "%s%s: triangle %d is a sliver, %.3g m long and %.3g m high; remesh it more evenly",
                    prefix, film->def.vertices ? "mesh" : "cells", i, longest,
                    longest > 0 ? 2 * area / longest : 0);
        film->area += area;
        film->min_height = dn_min(i == 0 ? INFINITY : film->min_height, 2 * area / longest);
    }
    for (int i = 0; i < film->vertex_count; i++) {
        sheet->film_of[film->first_vertex + i] = (int)(film - sheet->films);
        if (sheet->areas[film->first_vertex + i] == 0)
            dn_fail(context, DN_INVALID_INPUT, "%smesh: vertex %d is in no triangle; leave it out", prefix,
                    i);
    }
}

static void set_constants(const dn_sheet *sheet, dn_film *film)
{
    dn_film_def *def = &film->def;
    double square = def->thickness * def->thickness;
    film->mass = film->area * def->thickness * def->density;
    film->span = dn_aabb_longest_side(dn_aabb_of(sheet->rest + film->first_vertex, film->vertex_count));
    film->stretching = def->youngs_modulus * def->thickness;
    film->bending = film->stretching * square / (12 * (1 - def->poisson_ratio * def->poisson_ratio));
    film->is_compression_given = def->compression != DN_AUTO;
    if (!film->is_compression_given)
        def->compression = dn_clamp(COMPRESSION_FACTOR * square * film->triangle_count / (2 * film->area),
                                    SOFTEST_COMPRESSION, 1);
    def->name = NULL;
    def->vertices = NULL;
    def->triangles = NULL;
    def->pins = NULL;
    def->adhesive = NULL;
}

/* Returns an angle from 0, for coplanar triangles, to pi. */
static double dihedral_angle(const dn_sheet *sheet, const int ends[2], int first, int second)
{
    vec3 a = sheet->rest[ends[0]], b = sheet->rest[ends[1]],
         left = dn_triangle_cross(a, b, sheet->rest[sheet->triangles[first / 3][first % 3]]),
         right = dn_triangle_cross(b, a, sheet->rest[sheet->triangles[second / 3][second % 3]]);
    return atan2(v3_length(v3_cross(left, right)), v3_dot(left, right));
}

double dn_sheet_compression(const dn_sheet *sheet, int triangle)
{
    const dn_film *film = dn_film_of(sheet, sheet->triangles[triangle][0]);
    double curvature = 0;
    for (int k = 0; !film->is_compression_given && k < 3; k++) {
        const dn_edge *edge = &sheet->edges[sheet->sides[triangle][k]];
        if (edge->sides[1] >= 0)
            curvature = dn_max(curvature, dihedral_angle(sheet, edge->ends, edge->sides[0], edge->sides[1]) *
                                              dn_rest_length(sheet, sheet->sides[triangle][k]) /
                                              (dn_rest_area(sheet, edge->sides[0] / 3) +
                                               dn_rest_area(sheet, edge->sides[1] / 3)));
    }
    return dn_clamp(CURVED_FACTOR * film->def.thickness * curvature, film->def.compression, 1);
}

/* Where three triangles share an edge, as at a seam, the two that are most nearly coplanar form the hinge.
 * The third swings freely. */
static void add_side(const dn_sheet *sheet, dn_edge *edge, int side)
{
    int *sides = edge->sides;
    if (sides[1] < 0) {
        sides[sides[0] >= 0] = side;
        return;
    }
    double folds[2] = {dihedral_angle(sheet, edge->ends, side, sides[1]),
                       dihedral_angle(sheet, edge->ends, sides[0], side)};
    int replaced = folds[1] < folds[0];
    if (folds[replaced] < dihedral_angle(sheet, edge->ends, sides[0], sides[1]))
        sides[replaced] = side;
}

static void find_edges(dn_context *context, dn_pool *pool, dn_sheet *sheet)
{
    dn_mesh mesh = {.vertex_count = sheet->vertex_count,
                    .triangles = (uint32_t(*)[3])sheet->triangles,
                    .triangle_count = sheet->triangle_count};
    dn_edge_table table = dn_edge_table_build(context, &mesh, NULL);
    sheet->edge_count = table.edge_count;
    sheet->edges = DN_POOL_NEW(context, pool, dn_edge, table.edge_count);
    for (int i = 0; i < table.edge_count; i++) {
        int a = (int)dn_halfedge_start(&mesh, table.halfedges[table.starts[i]]),
            b = (int)dn_halfedge_end(&mesh, table.halfedges[table.starts[i]]);
        sheet->edges[i] = (dn_edge){{a < b ? a : b, a < b ? b : a}, {-1, -1}};
        for (uint32_t k = 0; k < table.starts[i + 1] - table.starts[i]; k++) {
            int side = (int)table.halfedges[table.starts[i] + k], triangle = side / 3,
                facing = (side + 2) % 3;
            sheet->sides[triangle][facing] = i;
            add_side(sheet, &sheet->edges[i], 3 * triangle + facing);
        }
        dn_film *film = &sheet->films[sheet->film_of[a]];
        film->first_edge = film->edge_count++ == 0 ? i : film->first_edge;
    }
    dn_edge_table_release(context, &table);
}

static void find_fans(dn_context *context, dn_pool *pool, dn_sheet *sheet)
{
    sheet->first_fans = DN_POOL_NEW(context, pool, int, sheet->vertex_count + 1);
    sheet->fans = DN_POOL_NEW(context, pool, int, 3 * sheet->triangle_count);
    for (int i = 0; i < 3 * sheet->triangle_count; i++)
        sheet->first_fans[sheet->triangles[i / 3][i % 3]]++;
    for (int i = 0; i < sheet->vertex_count; i++)
        sheet->first_fans[i + 1] += sheet->first_fans[i];
    for (int i = 0; i < 3 * sheet->triangle_count; i++)
        sheet->fans[--sheet->first_fans[sheet->triangles[i / 3][i % 3]]] = i / 3;
}

dn_sheet dn_sheet_build(dn_context *context, dn_pool *pool, const dn_film_def *defs,
                        const char *const *prefixes, int count)
{
    dn_sheet sheet = {.films = DN_POOL_NEW(context, pool, dn_film, count), .film_count = count};
    for (int i = 0; i < count; i++) {
        sheet.films[i].def = defs[i];
        count_mesh(context, &sheet, &sheet.films[i], prefixes[i]);
    }
    sheet.rest = DN_POOL_NEW(context, pool, vec3, sheet.vertex_count);
    sheet.film_of = DN_POOL_NEW(context, pool, int, sheet.vertex_count);
    sheet.areas = DN_POOL_NEW(context, pool, double, sheet.vertex_count);
    sheet.triangles = (int(*)[3])DN_POOL_NEW(context, pool, int, 3 * sheet.triangle_count);
    sheet.sides = (int(*)[3])DN_POOL_NEW(context, pool, int, 3 * sheet.triangle_count);
    for (int i = 0; i < count; i++) {
        if (defs[i].vertices)
            copy_mesh(context, &sheet, &sheet.films[i], prefixes[i]);
        else
            build_grid(&sheet, &sheet.films[i]);
        lump_areas(context, &sheet, &sheet.films[i], prefixes[i]);
        set_constants(&sheet, &sheet.films[i]);
    }
    find_edges(context, pool, &sheet);
    find_fans(context, pool, &sheet);
    return sheet;
}
