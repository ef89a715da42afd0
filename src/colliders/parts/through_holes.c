/* A through hole shows in a height map as background that the mesh encloses. */
#include "colliders/parts/through_holes.h"

#include "colliders/parts/opening_measure.h"

#include <stdlib.h>

enum {
    LEVELS = 24,
    MAX_HANDLES_PER_MAP = 6
};

#define THIN_RIM 0.9      /* of the opening's width: thinner material can be hooked */
#define LOOP_FRACTION 0.4 /* of the rim must be that thin */

typedef struct through_hole {
    const dn_aligned_mesh *aligned;
    const dn_height_map *map;
    const dn_indices *blob;
    const float *inset; /* distances to the outside */
    dn_blob_shape shape;
    double low, high;     /* the heights between which it is walled all round */
    double thin_fraction; /* fraction of its rim that is thin */
    double thickness;     /* median of the thin rim, pixels */
    vec3 rim_axis;        /* normal of the plane that fits its thin rim; zero if there is none */
} through_hole;

static dn_circle_fit circle_at(const through_hole *p, double height)
{
    vec3 axis = p->map->axes.axis[2];
    return dn_fit_circle_to_walls(p->aligned, v3_mul_add(p->shape.middle, axis, height), axis,
                                  p->shape.length + p->shape.radius);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Returns the height of the middle of the rim where it is shallowest, which a loop's plane goes through. */
static double measure_rim(dn_context *context, through_hole *p)
{
    const dn_height_map *map = p->map;
    DN_LIST(float) thin = {0};
    dn_point_list middles = {0};
    double shallowest = INFINITY, height = 0;
    int rim = 0, steps[4] = {-1, 1, -map->grid.columns, map->grid.columns};
    for (int i = 0; i < p->blob->count; i++)
        for (int k = 0; k < 4; k++) {
            int at = p->blob->items[i] + steps[k];
            if (!map->solid[at])
                continue;
            rim++;
            if (p->inset[at] * map->pixel < THIN_RIM * 2 * p->shape.radius)
                DN_PUSH(context, thin, p->inset[at]);
            /* The very edge of a bore may show only one end of its wall. */
            at += map->solid[at + steps[k]] ? steps[k] : 0;
            double span = map->top[at] - map->bottom[at];
            if (span < 3 * p->shape.radius)
                DN_PUSH(context, middles, dn_height_map_point(map, at, map->bottom[at] + span / 2));
            if (span < shallowest) {
                shallowest = span;
                height = map->bottom[at] + span / 2;
            }
            p->low = dn_min(p->low, map->bottom[at]);
            p->high = dn_max(p->high, map->top[at]);
        }
    p->thin_fraction = thin.count / dn_max(rim, 1);
    if (thin.count > 0) {
        qsort(thin.items, (size_t)thin.count, sizeof(float), compare_floats);
        p->thickness = thin.items[thin.count / 2];
    }
    if (middles.count > 16 && p->thin_fraction > LOOP_FRACTION)
        p->rim_axis = dn_principal_axes(middles.items, middles.count).axis[2];
    dn_release(context, middles.items);
    dn_release(context, thin.items);
    return height;
}

static double end_of_walls(const through_hole *p, double walled, double step)
{
    for (int i = 0; i < 2 * LEVELS && circle_at(p, walled + step).misses == 0; i++)
        walled += step;
    for (int i = 0; i < 10; i++) {
        step /= 2;
        walled += circle_at(p, walled + step).misses == 0 ? step : 0;
    }
    return walled;
}

/* Returns false for things at different depths that only seem to close a ring. */
static bool find_walls(through_hole *p, double guess)
{
    double step = dn_max(p->high - p->low, p->map->pixel) / LEVELS;
    for (int i = 0; circle_at(p, guess).misses > 0; i++) {
        if (i == LEVELS)
            return false;
        guess = p->low + (i + 0.5) * step;
    }
    p->low = end_of_walls(p, guess, -step);
    p->high = end_of_walls(p, guess, step);
    return true;
}

/* Returns the pixels that a morphological opening by a disc of this radius removes. */
static bool *thin_pixels(dn_context *context, const dn_height_map *map, double radius)
{
    int size = dn_grid_size(map->grid);
    float *clearance = dn_grid_distances(context, map->grid, map->solid, false);
    bool *mask = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        mask[i] = clearance[i] > radius;
    float *to_core = dn_grid_distances(context, map->grid, mask, true);
    for (int i = 0; i < size; i++)
        mask[i] = map->solid[i] && to_core[i] > radius + 1;
    dn_release(context, clearance);
    dn_release(context, to_core);
    return mask;
}

/* Returns the thin material that borders the loop. What runs on far from it, such as a blade, is left out. */
static bool *handle_pixels(dn_context *context, const through_hole *p)
{
    const dn_height_map *map = p->map;
    int size = dn_grid_size(map->grid);
    bool *thin = thin_pixels(context, map, 1.1 * p->thickness + 1), *mask = DN_NEW(context, bool, size);
    for (int i = 0; i < p->blob->count; i++)
        mask[p->blob->items[i]] = true;
    float *to_loop = dn_grid_distances(context, map->grid, mask, true);
    dn_indices strands = {0};
    for (int i = 0; i < size; i++) {
        mask[i] = false;
        if (thin[i] && to_loop[i] < 1.5)
            dn_grid_flood_fill(context, map->grid, thin, i, &strands);
    }
    double near = 2 * p->thickness + 1;
    int far_count = 0;
    for (int i = 0; i < strands.count; i++)
        far_count += to_loop[strands.items[i]] > near;
    for (int i = 0; i < strands.count; i++)
        mask[strands.items[i]] = 3 * far_count < strands.count || to_loop[strands.items[i]] <= near;
    dn_release(context, strands.items);
    dn_release(context, thin);
    dn_release(context, to_loop);
    return mask;
}

static dn_indices handle_triangles(dn_context *context, const through_hole *p)
{
    bool *mask = handle_pixels(context, p);
    float *away = dn_grid_distances(context, p->map->grid, mask, true);
    dn_indices triangles = {0};
    for (int i = 0; i < p->aligned->mesh->triangle_count; i++) {
        dn_triangle t = dn_aligned_triangle(p->aligned, i);
        bool inside = away[dn_height_map_pixel(p->map, dn_triangle_centroid(&t))] < 1.1;
        for (int k = 0; k < 3 && inside; k++) {
            double height = v3_dot(t.corner[k], p->map->axes.axis[2]);
            inside = away[dn_height_map_pixel(p->map, t.corner[k])] < 1.5 * p->thickness + 2 &&
                     dn_max(height - p->high, p->low - height) < 2 * p->shape.radius;
        }
        if (inside)
            DN_PUSH(context, triangles, i);
    }
    dn_drop_fragments(context, p->aligned, &triangles);
    dn_release(context, mask);
    dn_release(context, away);
    return triangles;
}

static void add_loop(dn_context *context, const through_hole *p, dn_part part, dn_part_candidates *candidates)
{
    part.kind = DN_PART_LOOP;
    if (dn_opening_is_known(candidates, &part))
        return;
    part.triangles = handle_triangles(context, p);
    double score = part.opening.width * part.opening.length;
    if (part.triangles.count > 0) {
        /* It keeps the opening until it has been weighed against the other handles. */
        dn_part handle = {.kind = DN_PART_HANDLE, .direction = part.opening.along, .opening = part.opening};
        dn_indices_copy(context, &handle.triangles, &part.triangles);
        DN_PUSH(context, *candidates, (dn_part_candidate){handle, score});
    } else {
        dn_collect_opening_walls(context, p->aligned, &part, p->shape.length);
    }
    DN_PUSH(context, *candidates, (dn_part_candidate){part, score});
}

static bool has_straight_walls(const through_hole *p)
{
    dn_circle_fit lower = circle_at(p, 0.8 * p->low + 0.2 * p->high),
                  middle = circle_at(p, (p->low + p->high) / 2);
    return dn_circle_fit_is_round(&lower) &&
           fabs(lower.min_radius - middle.min_radius) < 0.005 * middle.min_radius;
}

static void classify_hole(dn_context *context, through_hole *p, int *loops_left,
                          dn_part_candidates *candidates)
{
    if (!find_walls(p, measure_rim(context, p)))
        return;
    vec3 axis = p->map->axes.axis[2];
    double level = (p->low + p->high) / 2, depth = p->high - p->low;
    dn_circle_fit circle = circle_at(p, level);
    bool round =
        dn_circle_fit_is_round(&circle) && p->shape.length < 2.6 * p->shape.radius + 2 * p->map->pixel;
    vec3 middle = v3_mul_add(p->shape.middle, axis, level);
    middle = round && v3_distance(circle.centre, middle) < 3 * p->map->pixel
                 ? circle.centre
                 : dn_centre_between_walls(p->aligned, middle, axis, p->map->pixel / 2);
    vec3 mouth = v3_mul_add(middle, axis, depth / 2);
    double width = 2 * DN_BALL_FRACTION *
                   dn_aligned_clearance(p->aligned, mouth, v3_mul_add(mouth, axis, -depth),
                                        p->shape.radius + 2 * p->map->pixel);
    if (width < p->map->pixel)
        return;
    double length = round ? width : dn_max(width, p->shape.length);
    dn_part part = {.direction = axis, .opening = {mouth, p->shape.along, width, length, depth, true}};
    if (m3_mul(&p->aligned->axes, axis).z < 0) {
        /* Either end is a mouth. The one that is uppermost in the file is the likelier way in. */
        part.direction = v3_scale(axis, -1);
        part.opening.mouth = v3_mul_add(mouth, axis, -depth);
    }
    bool bore = round && has_straight_walls(p);
    bool loop = depth < 1.5 * width && p->thin_fraction > (bore ? 0.6 : LOOP_FRACTION) &&
                (!bore || p->thickness * p->map->pixel < 0.6 * width);
    if (loop && (*loops_left)-- > 0)
        add_loop(context, p, part, candidates);
    part.kind = length < 1.45 * width + 2 * p->map->pixel ? DN_PART_HOLE : DN_PART_SLOT;
    if ((loop && !bore) || dn_opening_is_known(candidates, &part))
        return;
    dn_collect_opening_walls(context, p->aligned, &part, p->shape.length + p->shape.radius);
    DN_PUSH(context, *candidates, (dn_part_candidate){part, width * length});
}

typedef struct gap {
    int first, count;
} gap;

static int larger_first(const void *a, const void *b)
{
    const gap *x = a, *y = b;
    return x->count != y->count ? y->count - x->count : x->first - y->first;
}

void dn_find_through_holes(dn_context *context, const dn_aligned_mesh *aligned, const dn_height_map *map,
                           dn_part_candidates *candidates, dn_point_list *extra_directions)
{
    int size = dn_grid_size(map->grid), loops_left = MAX_HANDLES_PER_MAP;
    bool *enclosed = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        enclosed[i] = !map->solid[i] && !map->outside[i];
    dn_indices pixels = {0};
    DN_LIST(gap) gaps = {0};
    for (int i = 0; i < size; i++)
        if (enclosed[i]) {
            int first = pixels.count;
            dn_grid_flood_fill(context, map->grid, enclosed, i, &pixels);
            DN_PUSH(context, gaps, (gap){first, pixels.count - first});
        }
    if (gaps.count > 0) {
        qsort(gaps.items, (size_t)gaps.count, sizeof(gap), larger_first);
        float *clearance = dn_grid_distances(context, map->grid, map->solid, true);
        float *inset = dn_grid_distances(context, map->grid, map->outside, true);
        for (int i = 0; i < gaps.count && i < DN_MAX_OPENINGS_PER_MAP && gaps.items[i].count > 1; i++) {
            dn_poll(context);
            dn_indices blob = {&pixels.items[gaps.items[i].first], gaps.items[i].count, 0};
            through_hole p = {aligned,
                              map,
                              &blob,
                              inset,
                              dn_measure_blob(context, map, &blob, clearance),
                              .low = INFINITY,
                              .high = -INFINITY};
            classify_hole(context, &p, &loops_left, candidates);
            if (i < 2 && fabs(v3_dot(p.rim_axis, map->axes.axis[2])) > 0.4)
                DN_PUSH(context, *extra_directions, p.rim_axis);
        }
        dn_release(context, clearance);
        dn_release(context, inset);
    }
    dn_release(context, enclosed);
    dn_release(context, pixels.items);
    dn_release(context, gaps.items);
}
