/* An open-ended slot shows in a height map as a convexity defect, or bay: background inside the silhouette's
 * convex hull, between walls that face each other. */
#include "colliders/parts/notches.h"

#include "colliders/parts/opening_measure.h"

#define MIN_WIDTH 0.008
#define PARALLEL_WALLS 0.94 /* the cosine of 20 degrees */

/* Returns the vertices of the silhouette's convex hull, in order, by the monotone chain (Andrew 1979). */
static dn_indices outline_hull(dn_context *context, const dn_height_map *map)
{
    dn_indices hull = {0};
    int columns = map->grid.columns, size = dn_grid_size(map->grid);
    for (int pass = 0; pass < 2; pass++) {
        int start = hull.count;
        for (int n = 0; n < size; n++) {
            int i = pass == 0 ? n : size - 1 - n;
            if (!map->solid[i] || (map->solid[i - 1] && map->solid[i + 1]))
                continue;
            for (; hull.count >= start + 2; hull.count--) {
                int a = hull.items[hull.count - 2], b = hull.items[hull.count - 1];
                if ((b % columns - a % columns) * (i / columns - a / columns) >
                    (b / columns - a / columns) * (i % columns - a % columns))
                    break;
            }
            DN_PUSH(context, hull, i);
        }
    }
    return hull;
}

/* Returns the background that lies more than a pixel inside the hull. */
static bool *bay_pixels(dn_context *context, const dn_height_map *map)
{
    dn_indices hull = outline_hull(context, map);
    int columns = map->grid.columns;
    bool *bays = DN_NEW(context, bool, dn_grid_size(map->grid));
    for (int row = 0; row < map->grid.rows; row++) {
        double left = columns, right = 0;
        for (int k = 0; k + 1 < hull.count; k++) {
            int a = hull.items[k], b = hull.items[k + 1], a_row = a / columns, b_row = b / columns;
            if (a_row == b_row || (row - a_row) * (row - b_row) > 0)
                continue;
            double x = a % columns + (double)(b % columns - a % columns) * (row - a_row) / (b_row - a_row);
            left = dn_min(left, x);
            right = dn_max(right, x);
        }
        for (int column = (int)left + 2; column < right - 1; column++)
            bays[row * columns + column] = map->outside[row * columns + column];
    }
    dn_release(context, hull.items);
    return bays;
}

static double wall_distance(const dn_aligned_mesh *aligned, vec3 point, vec3 direction, double reach,
                            vec3 *normal)
{
    double distance = dn_aligned_raycast(aligned, point, direction, reach);
    if (distance >= reach)
        return INFINITY;
    int index = dn_bvh_nearest(&aligned->bvh, v3_mul_add(point, direction, distance), INFINITY).triangle;
    dn_triangle t = dn_aligned_triangle(aligned, index);
    *normal = v3_normalize(dn_triangle_normal(&t));
    *normal = v3_scale(*normal, v3_dot(*normal, direction) < 0 ? -1 : 1);
    return distance;
}

typedef struct facing_walls {
    vec3 middle, across;
    double width;
} facing_walls;

/* Finds the shortest chord through the point that meets two facing walls squarely. */
static facing_walls find_facing_walls(const dn_aligned_mesh *aligned, const dn_height_map *map, vec3 point,
                                      double reach)
{
    facing_walls best = {.width = INFINITY};
    for (int i = 0; i < DN_CIRCLE_RAYS; i++) {
        double angle = DN_PI * i / DN_CIRCLE_RAYS;
        vec3 direction = m3_mul(&map->axes, v3(cos(angle), sin(angle), 0)), ahead = {0}, behind = {0};
        double a = wall_distance(aligned, point, direction, reach, &ahead);
        double b = wall_distance(aligned, point, v3_scale(direction, -1), reach, &behind);
        if (a + b < best.width && -v3_dot(ahead, behind) > PARALLEL_WALLS &&
            v3_dot(ahead, direction) > PARALLEL_WALLS) {
            vec3 across = v3_sub(ahead, behind), axis = map->axes.axis[2];
            best = (facing_walls){v3_mul_add(point, direction, (a - b) / 2),
                                  v3_normalize(v3_mul_add(across, axis, -v3_dot(across, axis))), a + b};
        }
    }
    return best;
}

/* Returns how far the point can move with a wall on each side. */
static double walled_run(const dn_aligned_mesh *aligned, facing_walls j, vec3 direction)
{
    double run = 0, step = dn_max(j.width / 4, 0.004), reach = 0.8 * j.width;
    for (int halvings = 0; halvings < 8 && run < DN_BEYOND_MESH;) {
        vec3 point = v3_mul_add(j.middle, direction, run + step);
        if (dn_aligned_raycast(aligned, point, j.across, reach) < reach &&
            dn_aligned_raycast(aligned, point, v3_scale(j.across, -1), reach) < reach)
            run += step;
        else {
            step /= 2;
            halvings++;
        }
    }
    return run;
}

static void classify_bay(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map,
                         dn_blob_shape shape, const float *clearance, dn_part_candidates *candidates)
{
    vec3 axis = map->axes.axis[2];
    double reach = 1.5 * shape.radius + 2 * map->pixel;
    int wall = dn_height_map_pixel(map, shape.middle),
        steps[4] = {-1, 1, -map->grid.columns, map->grid.columns};
    double height = 0;
    int walls = 0;
    for (int k = 0; k < 4; k++) {
        int at = wall;
        while (clearance[at] > 0)
            at += steps[k];
        if (map->solid[at] && map->solid[at + steps[k]]) {
            height += (map->top[at + steps[k]] + map->bottom[at + steps[k]]) / 2;
            walls++;
        }
    }
    if (walls < 2)
        return;
    facing_walls j =
        find_facing_walls(aligned, map, v3_mul_add(shape.middle, axis, height / walls), 2 * reach);
    if (j.width > 2 * reach)
        return;
    vec3 out = v3_cross(j.across, axis);
    if (dn_aligned_raycast(aligned, j.middle, out, DN_BEYOND_MESH) < DN_BEYOND_MESH)
        out = v3_scale(out, -1);
    if (dn_aligned_raycast(aligned, j.middle, out, DN_BEYOND_MESH) < DN_BEYOND_MESH)
        return;
    double up = walled_run(aligned, j, axis), down = walled_run(aligned, j, v3_scale(axis, -1));
    j.middle = v3_mul_add(j.middle, axis, (up - down) / 2);
    dn_part part = {
        .kind = DN_PART_SLOT,
        .direction = out,
        .opening = {v3_mul_add(j.middle, out, walled_run(aligned, j, out)), axis, .length = up + down}};
    if (!dn_measure_blind_opening(aligned, &part, j.width / 2, 0.25 * j.width) ||
        part.opening.width < 0.7 * j.width || part.opening.depth < 0.5 * part.opening.width ||
        dn_opening_is_known(candidates, &part))
        return;
    dn_collect_opening_walls(context, aligned, &part, 0.6 * hypot(j.width, up + down) + 0.2 * j.width);
    DN_PUSH(context, *candidates, (dn_part_candidate){part, part.opening.width * part.opening.depth});
}

void dn_find_notches(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map,
                     dn_part_candidates *candidates)
{
    bool *bays = bay_pixels(context, map);
    float *clearance = dn_grid_distances(context, map->grid, bays, false);
    dn_indices blob = {0};
    for (int i = 0, left = DN_MAX_OPENINGS_PER_MAP; i < dn_grid_size(map->grid) && left > 0; i++) {
        if (!bays[i] || 2 * clearance[i] * map->pixel < MIN_WIDTH)
            continue;
        dn_poll(context);
        blob.count = 0;
        left--;
        dn_grid_flood_fill(context, map->grid, bays, i, &blob);
        classify_bay(context, aligned, map, dn_measure_blob(context, map, &blob, clearance), clearance,
                     candidates);
    }
    dn_release(context, bays);
    dn_release(context, clearance);
    dn_release(context, blob.items);
}
