/* Measures a film's penetration depth on whole triangles. It uses none of the solver's distances or contacts,
 * so that it can catch their faults. */
#include "sim/film/penetration.h"

#include "core/geometry/triangle.h"
#include "sim/carton/deflection.h"

enum {
    MAX_CORNERS = 64,
    BISECTIONS = 24
};

typedef struct polygon {
    vec3 corners[MAX_CORNERS];
    int count;
} polygon;

/* Clips the polygon to what is at least `depth` under the plane (Sutherland-Hodgman). */
static void clip(polygon *shape, dn_plane plane, double depth)
{
    vec3 kept[MAX_CORNERS + 2];
    int count = 0;
    for (int i = 0; i < shape->count && count < MAX_CORNERS; i++) {
        vec3 here = shape->corners[i], next = shape->corners[(i + 1) % shape->count];
        double a = dn_plane_distance(plane, here) + depth, b = dn_plane_distance(plane, next) + depth;
        if (a <= 0)
            kept[count++] = here;
        if ((a < 0 && b > 0) || (a > 0 && b < 0))
            kept[count++] = v3_lerp(here, next, a / (a - b));
    }
    for (int i = 0; count < MAX_CORNERS && i < count; i++)
        shape->corners[i] = kept[i];
    shape->count = count < MAX_CORNERS ? count : shape->count;
}

/* Returns the distance from `origin`, with z scaled by `height`. A height of 0 measures from the z axis. */
static double distance_of(const polygon *shape, vec3 origin, double height)
{
    double min_distance = INFINITY;
    vec3 p[MAX_CORNERS];
    for (int i = 0; i < shape->count; i++) {
        p[i] = v3_sub(shape->corners[i], origin);
        p[i].z *= height;
    }
    for (int i = 0; i < shape->count; i++)
        min_distance =
            dn_min(min_distance, v3_length(dn_triangle_closest(p[0], p[i], p[(i + 1) % shape->count]).point));
    return min_distance;
}

static bool penetrates(const dn_convex *piece, const dn_triangle *t, double depth)
{
    polygon shape;
    shape.count = 3;
    for (int k = 0; k < 3; k++)
        shape.corners[k] = t->corner[k];
    for (int i = 0; i < piece->face_count && shape.count > 0; i++)
        clip(&shape, piece->faces[i].plane, depth);
    if (piece->radius == 0)
        return shape.count > 0;
    for (int end = -1; piece->kind == DN_CONVEX_ROUND && end <= 1; end += 2)
        if (distance_of(&shape, v3_scale(piece->half, end), 1) < piece->radius - depth)
            return true;
    for (int end = -1; end <= 1; end += 2)
        clip(&shape, (dn_plane){v3(0, 0, end), piece->half.z}, piece->kind == DN_CONVEX_ROUND ? 0 : depth);
    return distance_of(&shape, v3(0, 0, 0), 0) < piece->radius - depth;
}

/* Returns the triangle's depth, by bisection, or `known` if that is more. */
static double depth_in_piece(const dn_convex *piece, const dn_triangle *t, double known)
{
    if (!penetrates(piece, t, known))
        return known;
    double high = piece->bound;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (known + high) / 2;
        *(penetrates(piece, t, middle) ? &known : &high) = middle;
    }
    return high;
}

static bool is_near(dn_aabb box, vec3 centre, double radius)
{
    return dn_aabb_distance2(box, centre) <= radius * radius;
}

static double depth_in_body(const dn_films *films, const dn_film *film, dn_aabb bounds,
                            const dn_obstacle *body)
{
    double depth = 0;
    for (const dn_convex *piece = body->shape->pieces; piece < body->shape->pieces + body->shape->count;
         piece++) {
        vec3 centre = dn_to_world(&body->frame, piece->centre);
        for (int i = 0; i < film->triangle_count && is_near(bounds, centre, piece->bound); i++) {
            dn_triangle t;
            for (int k = 0; k < 3; k++)
                t.corner[k] = v3_of(films->positions[films->sheet.triangles[film->first_triangle + i][k]]);
            if (!is_near(dn_aabb_of(t.corner, 3), centre, piece->bound))
                continue;
            for (int k = 0; k < 3; k++)
                t.corner[k] = dn_to_local(&body->frame, t.corner[k]);
            depth = depth_in_piece(piece, &t, depth);
        }
    }
    return depth;
}

/* Returns the depth under the deflected faces, less an allowance for their triangles' chord error. */
static double depth_in_carton(const dn_obstacle *carton, vec3 local)
{
    const dn_modes *modes = carton->modes;
    double depth = INFINITY;
    for (int face = 0; face < DN_FACES && depth > 0; face++) {
        const double *q = carton->q + face * modes->per_face;
        double allowance = 0, cell = DN_PI / (DN_CELLS_PER_WAVE * modes->waves);
        for (int i = 0; i < modes->per_face; i++) {
            int waves = i / modes->waves + i % modes->waves + 2;
            allowance += fabs(q[i]) * waves * waves * cell * cell / 8;
        }
        vec3 gradient;
        depth = dn_min(depth, modes->sides.at[face / 2] / 2 - dn_face_sign(face) * local.at[face / 2] -
                                  allowance + dn_face_sample(modes, face, q, local, &gradient));
    }
    return depth;
}

static double depth_of_vertices(const dn_films *films, const dn_film *film, const dn_obstacle *obstacle)
{
    double depth = 0, reach = 2 * obstacle->shape->pieces->bound;
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        vec3 local = dn_to_local(&obstacle->frame, v3_of(films->positions[i]));
        if (dn_obstacle_is_plane(obstacle))
            depth = dn_max(depth, -local.z);
        else if (v3_dot(local, local) < reach * reach)
            depth = dn_max(depth, depth_in_carton(obstacle, local));
    }
    return depth;
}

/* For each edge of `a` that pierces `b`, takes its nearer end's distance from b's plane. Returns the largest.
 */
static double edge_penetration(const dn_triangle *a, const dn_triangle *b)
{
    dn_plane plane = dn_plane_through(b->corner[0], v3_normalize(dn_triangle_normal(b)));
    double depth = 0;
    for (int k = 0; k < 3; k++) {
        double here = dn_plane_distance(plane, a->corner[k]),
               next = dn_plane_distance(plane, a->corner[(k + 1) % 3]);
        if (here * next < 0 && dn_min(fabs(here), fabs(next)) > 1e-12 &&
            dn_triangle_closest_to(b, v3_lerp(a->corner[k], a->corner[(k + 1) % 3], here / (here - next)))
                    .used == 7)
            depth = dn_max(depth, dn_min(fabs(here), fabs(next)));
    }
    return depth;
}

typedef struct intersection_query {
    const wide *points;
    double depth;
} intersection_query;

static void intersect_triangles(const dn_broad_phase_query *query, int first, int second)
{
    intersection_query *found = query->user;
    dn_triangle a, b;
    for (int k = 0; k < 3; k++) {
        a.corner[k] = v3_of(found->points[query->surfaces->parts.items[first].points[k]]);
        b.corner[k] = v3_of(found->points[query->surfaces->parts.items[second].points[k]]);
    }
    found->depth = dn_max(found->depth, dn_max(edge_penetration(&a, &b), edge_penetration(&b, &a)));
}

static double depth_in_surface(const dn_films *films, int film, const dn_surface *other)
{
    intersection_query found = {films->x_iterate, 0};
    if (other != &films->surfaces.all.items[film])
        films->kernels->refit(&films->surfaces, other, films->x_iterate, films->x_iterate);
    films->kernels->broad_phase(&(dn_broad_phase_query){&films->surfaces, &films->surfaces.all.items[film],
                                                        other, 0, 0.01, true, intersect_triangles, &found});
    return found.depth;
}

static void keep_deeper(double depth, int index, double *deepest, int *other)
{
    if (depth > *deepest) {
        *deepest = depth;
        *other = index;
    }
}

double dn_film_penetration(dn_films *films, int index, int *other)
{
    const dn_film *film = &films->sheet.films[index];
    const dn_surface *all = films->surfaces.all.items;
    dn_aabb bounds = dn_aabb_empty();
    double depth = 0;
    for (int i = 0; i < films->sheet.vertex_count; i++)
        films->x_iterate[i] = films->positions[i];
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
        bounds = dn_aabb_with(bounds, v3_of(films->positions[i]));
    for (int i = 0; i < films->obstacle_count; i++) {
        const dn_obstacle *o = &films->obstacles[i];
        keep_deeper(dn_obstacle_is_plane(o) || o->modes->count > 0 ? depth_of_vertices(films, film, o)
                                                                   : depth_in_body(films, film, bounds, o),
                    i, &depth, other);
    }
    films->kernels->refit(&films->surfaces, &all[index], films->x_iterate, films->x_iterate);
    for (int i = 0; i < films->surfaces.all.count; i++) {
        bool is_film = i < films->sheet.film_count;
        if (is_film ? i != index || film->def.self_contact : films->obstacles[all[i].owner].modes->count > 0)
            keep_deeper(depth_in_surface(films, index, &all[i]),
                        is_film ? films->obstacle_count + i : all[i].owner, &depth, other);
    }
    return depth;
}

double dn_film_stretch(const dn_films *films, int index)
{
    const dn_film *film = &films->sheet.films[index];
    double max_ratio2 = 1;
    for (int i = film->first_edge; i < film->first_edge + film->edge_count; i++) {
        const int *ends = films->sheet.edges[i].ends;
        wide edge = films->positions[ends[0]] - films->positions[ends[1]];
        max_ratio2 = dn_max(max_ratio2, wide_sum(edge * edge) / v3_distance2(films->sheet.rest[ends[0]],
                                                                             films->sheet.rest[ends[1]]));
    }
    return sqrt(max_ratio2) - 1;
}
