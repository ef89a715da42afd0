/* The rest shape of all of a world's films, as one triangle mesh. A point or a force is one wide. */
#ifndef DN_SIM_FILM_SHEET_H
#define DN_SIM_FILM_SHEET_H

#include "core/base/pool.h"
#include "core/math/quat.h"
#include "core/math/wide.h"
#include "sim/film/parameters.h"

typedef struct dn_film {
    dn_film_def def; /* resolved; its pointers are not kept */
    int first_vertex, vertex_count, first_triangle, triangle_count, first_edge, edge_count;
    double mass, area;
    double span;       /* the longest side of its box */
    double min_height; /* the smallest altitude of a triangle, m */
    double stretching; /* membrane stiffness E t, N/m */
    double bending;    /* flexural rigidity D, N m */
    bool is_compression_given;
} dn_film;

typedef struct dn_edge {
    int ends[2];  /* the lower first */
    int sides[2]; /* 3 triangle + the corner that faces it; the second is -1 at a rim */
} dn_edge;

typedef struct dn_sheet {
    dn_film *films;
    int film_count;
    int vertex_count, triangle_count, edge_count;
    vec3 *rest;    /* in its film's frame */
    int *film_of;  /* each vertex's film */
    double *areas; /* each vertex's lumped area, m2 */
    int (*triangles)[3];
    int (*sides)[3]; /* the edge that faces each corner */
    dn_edge *edges;
    int *first_fans, *fans; /* the triangles round vertex i are fans[first_fans[i]] up to the next's */
} dn_sheet;

/* A symmetric matrix over the vertices, in 3 x 3 blocks stored by column. An edge's block has the rows of its
 * first end. */
typedef struct dn_hessian_blocks {
    wide (*of_vertices)[3];
    wide (*of_edges)[3];
} dn_hessian_blocks;

static inline wide dn_block_apply(const wide block[3], const wide *vector)
{
    return block[0] * (*vector)[0] + block[1] * (*vector)[1] + block[2] * (*vector)[2];
}

/* The defs are resolved. A prefix goes before a field's name in a failure's message. */
dn_sheet dn_sheet_build(dn_context *context, dn_pool *pool, const dn_film_def *defs,
                        const char *const *prefixes, int count);

static inline const dn_film *dn_film_of(const dn_sheet *sheet, int vertex)
{
    return &sheet->films[sheet->film_of[vertex]];
}

static inline double dn_vertex_mass(const dn_sheet *sheet, int vertex)
{
    const dn_film_def *def = &dn_film_of(sheet, vertex)->def;
    return sheet->areas[vertex] * def->density * def->thickness;
}

static inline double dn_rest_area(const dn_sheet *sheet, int triangle)
{
    const int *corners = sheet->triangles[triangle];
    return v3_length(
               dn_triangle_cross(sheet->rest[corners[0]], sheet->rest[corners[1]], sheet->rest[corners[2]])) /
           2;
}

/* Returns a triangle's stiffness in compression, as a fraction of that in tension. */
double dn_sheet_compression(const dn_sheet *sheet, int triangle);

static inline double dn_rest_length(const dn_sheet *sheet, int edge)
{
    return v3_distance(sheet->rest[sheet->edges[edge].ends[0]], sheet->rest[sheet->edges[edge].ends[1]]);
}

/* Fails as building would, if these films have too many cells in all. */
void dn_sheet_check_size(dn_context *context, const dn_film_def *defs, const char *const *prefixes,
                         int count);

#endif
