/* A height map of each broad side of the mesh, in which a recess is what would hold water. */
#include "collider/recess.h"

#include "geometry/mesh_sets.h"
#include "math/mat3.h"

enum {
    CELLS = 88,     /* a side, which spans the mesh in any pose */
    FLOOR_CELLS = 4 /* the side of the least floor: 8% of the mesh's longest side */
};

#define CELL 0.02
#define SHALLOWEST 0.002    /* of the longest side */
#define SHALLOWEST_M 0.001  /* m */
#define OUTLINE_SHARE 0.35  /* that the recesses of a side take; a foot ring takes less */
#define THICKNESS_SHARE 0.2 /* of the thickness at its rim; a shallower one is a detail of the surface */

typedef struct height_map {
    mat3 axes; /* the last is up */
    vec3 origin;
    double top[CELLS * CELLS], bottom[CELLS * CELLS];
    double depth[CELLS * CELLS];        /* under the rim; 0 outside the recesses */
    double recess_depth[CELLS * CELLS]; /* the greatest of the cell's recess, if that is to be kept */
    double *found;                      /* a triangle; NULL while the map is drawn */
} height_map;

/* The directions that most of the area faces, the chief one last. */
static mat3 facing_axes(dn_context *context, const dn_space *space)
{
    size_t count = (size_t)space->mesh->triangle_count;
    vec3 *normals = DN_NEW(context, vec3, 2 * count);
    for (size_t i = 0; i < count; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, (int)i);
        vec3 normal = dn_triangle_normal(&t);
        normals[2 * i] = v3_scale(v3_unit(normal), sqrt(v3_length(normal)));
        normals[2 * i + 1] = v3_scale(normals[2 * i], -1);
    }
    mat3 axes = dn_principal_axes(normals, (int)(2 * count));
    dn_release(context, normals);
    return (mat3){{axes.axis[1], axes.axis[2], axes.axis[0]}};
}

static int cell_index(double along)
{
    return (int)dn_clamp(along / CELL + CELLS / 2.0, 0, CELLS - 1);
}

/* Draws the triangle, or marks it if it is part of a floor. */
static void visit(height_map *map, const dn_triangle *t, int triangle)
{
    vec3 middle = dn_triangle_middle(t);
    if (dn_triangle_radius(t, middle) > CELL / 2) {
        dn_triangle halves[2];
        dn_triangle_bisect(t, halves);
        visit(map, &halves[0], triangle);
        visit(map, &halves[1], triangle);
        return;
    }
    for (int k = 0; k < 3; k++) {
        vec3 point = t->corner[k];
        int cell = cell_index(point.y) * CELLS + cell_index(point.x);
        if (!map->found) {
            map->top[cell] = dn_max(map->top[cell], point.z);
            map->bottom[cell] = dn_min(map->bottom[cell], point.z);
        } else if (map->recess_depth[cell] > 0 && map->top[cell] - point.z < map->recess_depth[cell] / 8) {
            map->found[triangle] = map->recess_depth[cell];
        }
    }
}

static void visit_all(dn_context *context, height_map *map, const dn_space *space)
{
    for (int i = 0; i < space->mesh->triangle_count; i++) {
        if (i % 1024 == 0)
            dn_poll(context);
        dn_triangle t = dn_bvh_triangle(&space->bvh, i);
        for (int k = 0; k < 3; k++)
            t.corner[k] = m3_unapply(&map->axes, v3_sub(t.corner[k], map->origin));
        visit(map, &t, i);
    }
}

/* The lower of the highest points on each side of a cell, along a row or a column. */
static double rim_height(const height_map *map, int cell, int place, int stride)
{
    double highest[2] = {-INFINITY, -INFINITY};
    for (int i = 0; i < CELLS; i++)
        highest[i > place] = dn_max(highest[i > place], map->top[cell + (i - place) * stride]);
    return dn_min(highest[0], highest[1]);
}

/* Water stands at the lower rim, so handles do not count. A channel has only one. */
static void measure_depths(height_map *map, double least)
{
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        double floor = map->top[cell];
        map->depth[cell] = map->recess_depth[cell] = 0;
        if (floor == -INFINITY)
            continue;
        double along = rim_height(map, cell, cell % CELLS, 1),
               across = rim_height(map, cell, cell / CELLS, CELLS);
        double rim = dn_min(along, across) - floor > least ? dn_min(along, across) : dn_max(along, across);
        if (rim - floor > dn_max(least, THICKNESS_SHARE * (rim - map->bottom[cell])))
            map->depth[cell] = rim - floor;
    }
}

/* The least depth in the square of floor that starts at the cell. */
static double floor_depth(const height_map *map, int cell)
{
    if (cell % CELLS > CELLS - FLOOR_CELLS || cell / CELLS > CELLS - FLOOR_CELLS)
        return 0;
    double depth = INFINITY;
    for (int i = 0; i < FLOOR_CELLS * FLOOR_CELLS; i++)
        depth = dn_min(depth, map->depth[cell + i / FLOOR_CELLS * CELLS + i % FLOOR_CELLS]);
    return depth;
}

/* Returns whether any recess is wide, and no deeper than `deepest`. */
static bool choose_recesses(dn_context *context, height_map *map, double deepest)
{
    uint32_t *recesses = dn_sets_create(context, CELLS * CELLS);
    double *depths = DN_NEW(context, double, CELLS *CELLS);
    for (uint32_t cell = CELLS; cell < CELLS * CELLS; cell++)
        for (uint32_t step = 1; step <= CELLS; step += CELLS - 1)
            if (map->depth[cell] > 0 && map->depth[cell - step] > 0)
                dn_sets_join(recesses, cell, cell - step);
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        double *depth = &depths[dn_sets_find(recesses, cell)];
        *depth = dn_max(*depth, floor_depth(map, cell));
    }
    int outline = 0, sunken = 0;
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        outline += map->top[cell] > -INFINITY;
        sunken += depths[dn_sets_find(recesses, cell)] > 0;
    }
    bool any = false;
    for (int cell = 0; cell < CELLS * CELLS && sunken > OUTLINE_SHARE * outline; cell++) {
        double depth = depths[dn_sets_find(recesses, cell)];
        if (depth > 0 && depth < deepest && map->depth[cell] > depth / 2)
            map->recess_depth[cell] = depth, any = true;
    }
    dn_release(context, depths);
    dn_release(context, recesses);
    return any;
}

/* The map from the other side. */
static void turn_over(height_map *map)
{
    map->axes.axis[2] = v3_scale(map->axes.axis[2], -1);
    for (int cell = 0; cell < CELLS * CELLS; cell++) {
        double top = map->top[cell];
        map->top[cell] = -map->bottom[cell];
        map->bottom[cell] = -top;
    }
}

double *dn_find_recess_depths(dn_context *context, const dn_space *space, double deepest)
{
    height_map *map = DN_NEW(context, height_map, 1);
    map->axes = facing_axes(context, space);
    map->origin = dn_box_centre(space->box);
    for (int cell = 0; cell < CELLS * CELLS; cell++)
        map->top[cell] = -INFINITY, map->bottom[cell] = INFINITY;
    visit_all(context, map, space);
    for (int side = 0; side < 2; side++, turn_over(map)) {
        measure_depths(map, dn_max(SHALLOWEST, SHALLOWEST_M / space->frame.unit));
        if (!choose_recesses(context, map, deepest))
            continue;
        if (!map->found)
            map->found = DN_NEW(context, double, space->mesh->triangle_count);
        visit_all(context, map, space);
    }
    double *found = map->found;
    dn_release(context, map);
    return found;
}
