/* Cavity detection by depression filling (Barnes, Lehman and Mulla 2014, Priority-Flood): a cavity is where
 * rain would stand on the height map. Through holes count as plugged, so that a pot with a drain still
 * holds. */
#include "colliders/parts/cavities.h"

#include "colliders/parts/opening_measure.h"
#include "core/base/assert.h"

enum {
    STEPS = 4096 /* height levels from -1 to 1 */
};

#define MIN_DEPTH 0.008
#define NARROWEST_NECK 0.03     /* of a container; less may be a flaw in the mesh */
#define CONTAINER_FRACTION 0.12 /* of the volume that the mesh and its pools fill in the height map */

typedef struct terrain {
    const dn_height_map *map;
    int side;
    int *elevation, *water; /* height levels */
    double volume;          /* pixels x height */
} terrain;

static double height_of(int step)
{
    return 2.0 * step / STEPS - 1;
}

static void priority_flood(dn_context *context, terrain *flooded)
{
    const dn_height_map *map = flooded->map;
    int size = dn_grid_size(map->grid), columns = map->grid.columns;
    int *next = DN_NEW(context, int, size), *buckets = DN_NEW(context, int, STEPS); /* pixel 0 ends a list */
    for (int i = 0; i < size; i++) {
        double height = flooded->side > 0 ? map->top[i] : -map->bottom[i];
        flooded->elevation[i] = map->solid[i] ? (int)dn_clamp((height + 1) * STEPS / 2, 1, STEPS - 1) : 0;
        flooded->water[i] = map->outside[i] ? 0 : -1;
    }
    for (int i = columns; i < size - columns; i++)
        if (!map->outside[i] && (map->outside[i - 1] || map->outside[i + 1] || map->outside[i - columns] ||
                                 map->outside[i + columns])) {
            int level = flooded->water[i] = flooded->elevation[i];
            next[i] = buckets[level];
            buckets[level] = i;
        }
    for (int level = 0; level < STEPS; level++)
        while (buckets[level] != 0) {
            int at = buckets[level], around[4] = {at - 1, at + 1, at - columns, at + columns};
            buckets[level] = next[at];
            if (map->solid[at])
                flooded->volume += height_of(level) - (flooded->side > 0 ? map->bottom[at] : -map->top[at]);
            for (int k = 0; k < 4; k++) {
                int i = around[k];
                if (flooded->water[i] >= 0)
                    continue;
                flooded->water[i] = flooded->elevation[i] > level ? flooded->elevation[i] : level;
                next[i] = buckets[flooded->water[i]];
                buckets[flooded->water[i]] = i;
            }
        }
    dn_release(context, next);
    dn_release(context, buckets);
}

typedef struct pool {
    double level, depth, volume;
    int drains; /* pixels with no floor */
} pool;

static pool measure_pool(const terrain *flooded, const dn_indices *blob)
{
    pool p = {.level = height_of(flooded->water[blob->items[0]])};
    for (int i = 0; i < blob->count; i++) {
        int at = blob->items[i];
        double depth = flooded->map->solid[at] ? p.level - height_of(flooded->elevation[at]) : 0;
        p.drains += !flooded->map->solid[at];
        p.depth = dn_max(p.depth, depth);
        p.volume += depth;
    }
    return p;
}

/* A bottle shows little of its inside, which is wider than its mouth. */
static bool widens_inside(const dn_aligned_mesh *aligned, const dn_part *part)
{
    dn_circle_fit circle = dn_fit_circle_to_walls(
        aligned, v3_mul_add(part->opening.mouth, part->direction, -0.7 * part->opening.depth),
        part->direction, DN_BEYOND_MESH);
    return circle.misses == 0 && circle.min_radius > 0.7 * part->opening.length && circle.min_radius > 0.07 &&
           part->opening.depth > 0.2;
}

static void classify_pool(dn_context *context, const dn_aligned_mesh *aligned, const terrain *flooded, pool p,
                          dn_blob_shape shape, dn_part_candidates *candidates)
{
    double pixel = flooded->map->pixel, fraction = p.volume / dn_max(flooded->volume, 1e-9);
    bool large = fraction > CONTAINER_FRACTION && shape.radius > 0.06;
    if (p.depth < (large ? 0.08 : 0.6) * shape.radius || shape.radius < 2 * pixel)
        return;
    vec3 up = v3_scale(flooded->map->axes.axis[2], flooded->side);
    dn_part part = {.direction = up,
                    .opening = {v3_mul_add(shape.middle, up, p.level), shape.along, .length = shape.length}};
    vec3 inside = v3_mul_add(part.opening.mouth, up, -0.4 * p.depth);
    dn_circle_fit circle = dn_fit_circle_to_walls(aligned, inside, up, DN_BEYOND_MESH);
    if (circle.misses > (large ? DN_CIRCLE_RAYS / 4 : 0))
        return;
    bool round =
        dn_circle_fit_is_round(&circle) && v3_distance(circle.centre, inside) < 0.2 * shape.radius + pixel;
    inside = round ? circle.centre : large ? inside : dn_centre_between_walls(aligned, inside, up, pixel / 2);
    part.opening.mouth = v3_mul_add(inside, up, 0.4 * p.depth);
    if (!dn_measure_blind_opening(aligned, &part, shape.radius + pixel,
                                  large ? 0.03 * p.depth : 0.4 * shape.radius))
        return;
    if (part.opening.depth < 0.4 * p.depth || (!large && part.opening.depth < 0.3 * part.opening.width))
        return;
    if (part.opening.width > NARROWEST_NECK && (large || widens_inside(aligned, &part)))
        part.kind = DN_PART_CONTAINER;
    else if (large)
        return;
    else if (round && part.opening.width > 1.7 * circle.min_radius) {
        part.kind = DN_PART_HOLE;
        part.opening.length = part.opening.width;
    } else if (circle.max_radius < shape.length && part.opening.width > 1.5 * shape.radius)
        part.kind = shape.length < 1.45 * part.opening.width ? DN_PART_HOLE : DN_PART_SLOT;
    else
        return;
    if (dn_opening_is_known(candidates, &part))
        return;
    dn_collect_opening_walls(context, aligned, &part,
                             part.kind == DN_PART_CONTAINER ? DN_BEYOND_MESH : shape.length);
    double score = part.opening.width * part.opening.length *
                   (part.kind == DN_PART_CONTAINER ? part.opening.depth : 0.5);
    /* A slanting view may slip a larger ball past a bail, but it does not tell which way is up. */
    bool slants = part.kind == DN_PART_CONTAINER && fabs(up.at[v3_largest_axis(up)]) < 0.999;
    DN_PUSH(context, *candidates, (dn_part_candidate){part, slants ? score / 2 : score});
}

void dn_find_cavities(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map, int side,
                      dn_part_candidates *candidates)
{
    DN_ASSERT(side == 1 || side == -1);
    int size = dn_grid_size(map->grid), remaining = DN_MAX_OPENINGS_PER_MAP;
    terrain flooded = {map, side, DN_NEW(context, int, size), DN_NEW(context, int, size), 0};
    priority_flood(context, &flooded);
    bool *wet = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        wet[i] = flooded.water[i] > flooded.elevation[i] + 2;
    bool *unvisited = dn_duplicate(context, wet, (size_t)size, sizeof(bool));
    float *clearance = NULL;
    dn_indices blob = {0};
    for (int i = 0; i < size; i++) {
        if (!unvisited[i])
            continue;
        blob.count = 0;
        dn_grid_flood_fill(context, map->grid, unvisited, i, &blob);
        pool p = measure_pool(&flooded, &blob);
        if (blob.count < 9 || p.depth < MIN_DEPTH || 3 * p.drains > blob.count)
            continue;
        if (remaining-- <= 0 && p.volume < CONTAINER_FRACTION * flooded.volume)
            continue;
        dn_poll(context);
        clearance = clearance ? clearance : dn_grid_distances(context, map->grid, wet, false);
        classify_pool(context, aligned, &flooded, p, dn_measure_blob(context, map, &blob, clearance),
                      candidates);
    }
    dn_release(context, flooded.elevation);
    dn_release(context, flooded.water);
    dn_release(context, wet);
    dn_release(context, unvisited);
    dn_release(context, clearance);
    dn_release(context, blob.items);
}
