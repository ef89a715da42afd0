/* Finds recesses in a height map of each broad side of the mesh. A recess is what would hold water. */
#include "colliders/verify/recess.h"

#include "colliders/verify/planar_regions.h"
#include "core/base/assert.h"
#include "core/base/union_find.h"
#include "core/math/mat3.h"

enum {
    FLOOR_CELLS = 3 /* the side of the smallest floor */
};

#define CELL 0.01                  /* fraction of the longest side */
#define MIN_DEPTH 0.002            /* fraction of the longest side */
#define MIN_DEPTH_M 0.001          /* m */
#define MIN_AREA_FRACTION 0.35     /* of the silhouette, for a side's recesses; a foot ring takes less */
#define MIN_THICKNESS_FRACTION 0.2 /* of the thickness at the rim; shallower is surface detail */
#define MAX_DEPTH 0.2              /* fraction of the longest side, and of a dish's width */
#define DEPTH_FRACTION 0.25        /* of its depth, is the tolerance of a floor */
#define GENTLE_COSINE 0.985        /* things lie still on a slope of up to 10 degrees */
#define GENTLE_TOLERANCE_M 7e-4    /* m */

typedef struct column {
    double top, bottom;
    double rims[2];      /* the lower of the highest points on each side, along x and along y */
    double depth;        /* under the rim; 0 outside the recesses */
    double recess_depth; /* the depth of its whole recess, if that is kept */
    bool is_dish;        /* that recess is shallow for its own width */
} column;

typedef struct height_map {
    vec3 *vertices; /* x and y in cells, and z up */
    int width, count;
    column *cells;
    double *found; /* for each triangle; NULL while the map is drawn */
    bool *in_dish; /* likewise */
} height_map;

/* Returns the principal axes of the area-weighted normals, with the dominant one last. */
static mat3 facing_axes(dn_context *context, const dn_space *space)
{
    size_t count = (size_t)space->mesh->triangle_count;
    vec3 *normals = DN_NEW(context, vec3, 2 * count);
    for (size_t i = 0; i < count; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, (int)i);
        vec3 normal = dn_triangle_normal(&t);
        normals[2 * i] = v3_scale(v3_normalize(normal), sqrt(v3_length(normal)));
        normals[2 * i + 1] = v3_scale(normals[2 * i], -1);
    }
    mat3 axes = dn_principal_axes(normals, (int)(2 * count));
    dn_release(context, normals);
    return (mat3){{axes.axis[1], axes.axis[2], axes.axis[0]}};
}

static height_map empty_map(dn_context *context, const dn_space *space)
{
    int count = space->mesh->vertex_count;
    mat3 axes = facing_axes(context, space);
    height_map map = {.vertices = DN_NEW(context, vec3, count)};
    for (int i = 0; i < count; i++)
        map.vertices[i] = m3_mul_transposed(&axes, space->vertices[i]);
    dn_aabb box = dn_aabb_of(map.vertices, count);
    for (int i = 0; i < count; i++)
        for (int axis = 0; axis < 2; axis++)
            map.vertices[i].at[axis] = (map.vertices[i].at[axis] - box.low.at[axis]) / CELL + 0.25;
    map.width = (int)(dn_aabb_sides(box).x / CELL) + 2;
    map.count = map.width * ((int)(dn_aabb_sides(box).y / CELL) + 2);
    map.cells = DN_NEW(context, column, map.count);
    for (int i = 0; i < map.count; i++)
        map.cells[i] = (column){.top = -INFINITY, .bottom = INFINITY};
    return map;
}

/* Rasterises a point of the triangle, or marks the triangle if the point is on a floor. */
static void visit_point(height_map *map, vec3 point, int triangle)
{
    column *cell = &map->cells[(int)point.y * map->width + (int)point.x];
    DN_ASSERT(cell >= map->cells && cell < map->cells + map->count);
    if (!map->found) {
        cell->top = dn_max(cell->top, point.z);
        cell->bottom = dn_min(cell->bottom, point.z);
    } else if (cell->recess_depth > 0 && cell->top - point.z < cell->recess_depth / 8) {
        map->found[triangle] = cell->recess_depth;
        map->in_dish[triangle] = cell->is_dish;
    }
}

static void visit_segment(height_map *map, vec3 from, vec3 to, int triangle)
{
    int steps = (int)dn_max(fabs(to.x - from.x), fabs(to.y - from.y)) + 1;
    for (int i = 0; i <= steps; i++)
        visit_point(map, v3_lerp(from, to, (double)i / steps), triangle);
}

/* Visits the edges, which catch a wall thinner than a cell, and a scanline through the middle of each row. */
static void visit_triangle(height_map *map, const uint32_t corners[3], int triangle)
{
    const vec3 p[3] = {map->vertices[corners[0]], map->vertices[corners[1]], map->vertices[corners[2]]};
    for (int k = 0; k < 3; k++)
        visit_segment(map, p[k], p[(k + 1) % 3], triangle);
    dn_aabb box = dn_aabb_of(p, 3);
    for (int row = (int)box.low.y; row <= (int)box.high.y; row++) {
        vec3 ends[3];
        int count = 0;
        for (int k = 0; k < 3; k++) {
            double from = p[k].y - (row + 0.5), to = p[(k + 1) % 3].y - (row + 0.5);
            if ((from < 0) != (to < 0))
                ends[count++] = v3_lerp(p[k], p[(k + 1) % 3], from / (from - to));
        }
        if (count == 2)
            visit_segment(map, ends[0], ends[1], triangle);
    }
}

static void visit_mesh(dn_context *context, height_map *map, const dn_mesh *mesh)
{
    for (int i = 0; i < mesh->triangle_count; i++) {
        if (i % 1024 == 0)
            dn_poll(context);
        visit_triangle(map, mesh->triangles[i], i);
    }
}

static void find_rims(column *first, int count, int stride, int axis)
{
    double highest = -INFINITY;
    for (int i = 0; i < count; i++)
        first[i * stride].rims[axis] = highest = dn_max(highest, first[i * stride].top);
    highest = -INFINITY;
    for (int i = count - 1; i >= 0; i--) {
        highest = dn_max(highest, first[i * stride].top);
        first[i * stride].rims[axis] = dn_min(first[i * stride].rims[axis], highest);
    }
}

/* Water stands at the lower rim, so handles do not count. A channel has only one rim. Returns whether the
 * recesses take enough of the silhouette. */
static bool measure_depths(height_map *map, double min_depth)
{
    for (int first = 0; first < map->count; first += map->width)
        find_rims(map->cells + first, map->width, 1, 0);
    for (int first = 0; first < map->width; first++)
        find_rims(map->cells + first, map->count / map->width, map->width, 1);
    int outline = 0, sunken = 0;
    for (column *cell = map->cells; cell < map->cells + map->count; cell++) {
        cell->depth = cell->recess_depth = 0;
        if (cell->top == -INFINITY)
            continue;
        double lower = dn_min(cell->rims[0], cell->rims[1]);
        double rim = lower - cell->top > min_depth ? lower : dn_max(cell->rims[0], cell->rims[1]);
        if (rim - cell->top > dn_max(min_depth, MIN_THICKNESS_FRACTION * (rim - cell->bottom)))
            cell->depth = rim - cell->top;
        outline++;
        sunken += cell->depth > 0;
    }
    return sunken > MIN_AREA_FRACTION * outline;
}

/* Returns the least depth in the square of floor that starts at the cell. */
static double floor_depth(const height_map *map, int cell)
{
    if (cell % map->width > map->width - FLOOR_CELLS ||
        cell / map->width > map->count / map->width - FLOOR_CELLS)
        return 0;
    double depth = INFINITY;
    for (int i = 0; i < FLOOR_CELLS * FLOOR_CELLS; i++)
        depth = dn_min(depth, map->cells[cell + i / FLOOR_CELLS * map->width + i % FLOOR_CELLS].depth);
    return depth;
}

/* Returns whether any recess is wide and shallow. */
static bool choose_recesses(dn_context *context, height_map *map)
{
    uint32_t *recesses = dn_union_find_create(context, map->count);
    double *depths = DN_NEW(context, double, map->count), *areas = DN_NEW(context, double, map->count);
    for (int cell = map->width; cell < map->count; cell++)
        for (int step = 1; step <= map->width; step += map->width - 1)
            if (map->cells[cell].depth > 0 && map->cells[cell - step].depth > 0)
                dn_union_find_join(recesses, (uint32_t)cell, (uint32_t)(cell - step));
    for (int cell = 0; cell < map->count; cell++) {
        double *depth = &depths[dn_union_find_root(recesses, cell)];
        *depth = dn_max(*depth, floor_depth(map, cell));
        areas[depth - depths] += CELL * CELL;
    }
    bool any = false;
    for (int cell = 0; cell < map->count; cell++) {
        double depth = depths[dn_union_find_root(recesses, cell)];
        if (depth > 0 && depth < MAX_DEPTH && map->cells[cell].depth > depth / 2) {
            double width = 2 * sqrt(areas[dn_union_find_root(recesses, cell)] / DN_PI);
            map->cells[cell].recess_depth = depth;
            map->cells[cell].is_dish = depth < MAX_DEPTH * width;
            any = true;
        }
    }
    dn_release(context, areas);
    dn_release(context, depths);
    dn_release(context, recesses);
    return any;
}

/* Turns the map into that of the other side. */
static void flip_map(height_map *map, int vertex_count)
{
    for (int i = 0; i < vertex_count; i++)
        map->vertices[i].z *= -1;
    for (column *cell = map->cells; cell < map->cells + map->count; cell++)
        *cell = (column){.top = -cell->bottom, .bottom = -cell->top};
}

/* Returns the triangle's area, in cells, if it is in the floor of a dish and nearly level; else 0. */
static double gentle_area(const height_map *map, const dn_mesh *mesh, int triangle)
{
    const uint32_t *corners = mesh->triangles[triangle];
    vec3 normal =
        dn_triangle_cross(map->vertices[corners[0]], map->vertices[corners[1]], map->vertices[corners[2]]);
    double area = fabs(normal.z) / 2;
    normal.z *= CELL;
    return map->in_dish[triangle] && fabs(normal.z) > GENTLE_COSINE * v3_length(normal) ? area : 0;
}

/* A planar floor becomes a flat, which takes fewer hulls than a fine tolerance does. */
static bool has_curved_floor(dn_context *context, const dn_space *space, const height_map *map)
{
    double curved = 0;
    for (int i = 0; i < space->mesh->triangle_count; i++)
        curved += gentle_area(map, space->mesh, i);
    double total = curved;
    dn_planar_regions regions = dn_find_planar_regions(context, space, space->mesh->triangle_count);
    for (int i = 0; i < regions.count; i++)
        for (int k = 0; k < regions.items[i].triangles.count && !regions.items[i].is_facet; k++)
            curved -= gentle_area(map, space->mesh, regions.items[i].triangles.items[k]);
    dn_planar_regions_release(context, &regions);
    return curved > total / 2;
}

/* Turns the depths that were found into tolerances. Returns whether any is finer than `tolerance`. */
static bool set_tolerances(dn_context *context, const dn_space *space, height_map *map, double tolerance)
{
    double gentle = has_curved_floor(context, space, map)
                        ? dn_max(GENTLE_TOLERANCE_M / space->frame.unit, tolerance / 16)
                        : INFINITY;
    bool any = false;
    for (int i = 0; i < space->mesh->triangle_count; i++) {
        double own =
            dn_min(DEPTH_FRACTION * map->found[i], gentle_area(map, space->mesh, i) > 0 ? gentle : 1);
        map->found[i] = own < tolerance ? own : 0;
        any |= map->found[i] > 0;
    }
    return any;
}

double *dn_recess_tolerances(dn_context *context, const dn_space *space, double tolerance)
{
    height_map map = empty_map(context, space);
    visit_mesh(context, &map, space->mesh);
    for (int side = 0; side < 2; side++) {
        if (side == 1)
            flip_map(&map, space->mesh->vertex_count);
        if (!measure_depths(&map, dn_max(MIN_DEPTH, MIN_DEPTH_M / space->frame.unit)) ||
            !choose_recesses(context, &map))
            continue;
        if (!map.found) {
            map.found = DN_NEW(context, double, space->mesh->triangle_count);
            map.in_dish = DN_NEW(context, bool, space->mesh->triangle_count);
        }
        visit_mesh(context, &map, space->mesh);
    }
    if (map.found && !set_tolerances(context, space, &map, tolerance)) {
        dn_release(context, map.found);
        map.found = NULL;
    }
    dn_release(context, map.in_dish);
    dn_release(context, map.cells);
    dn_release(context, map.vertices);
    return map.found;
}
