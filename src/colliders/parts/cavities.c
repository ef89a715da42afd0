/* A hollow is where rain would stand if a view's side were up (Barnes, Lehman and Mulla 2014,
 * Priority-Flood). Passages count as plugged, so that a pot with a drain still holds. */
#include "colliders/parts/cavities.h"

#include "colliders/parts/opening_measure.h"

enum {
    STEPS = 4096 /* of height, from -1 to 1 */
};

#define MIN_DEPTH 0.008
#define NARROWEST_NECK 0.03  /* of a container; less may be a flaw in the mesh */
#define CONTAINER_SHARE 0.12 /* of the volume that the body and its pools fill in the view */

typedef struct terrain {
    const dn_view *view;
    int side;
    int *ground, *water; /* in steps */
    double volume;       /* in pixels by height */
} terrain;

static double height_of(int step)
{
    return 2.0 * step / STEPS - 1;
}

static void flood(dn_context *context, terrain *land)
{
    const dn_view *view = land->view;
    int size = dn_grid_size(view->grid), columns = view->grid.columns;
    int *next = DN_NEW(context, int, size), *waiting = DN_NEW(context, int, STEPS); /* pixel 0 ends a list */
    for (int i = 0; i < size; i++) {
        double height = land->side > 0 ? view->top[i] : -view->bottom[i];
        land->ground[i] = view->solid[i] ? (int)dn_clamp((height + 1) * STEPS / 2, 1, STEPS - 1) : 0;
        land->water[i] = view->outside[i] ? 0 : -1;
    }
    for (int i = columns; i < size - columns; i++)
        if (!view->outside[i] && (view->outside[i - 1] || view->outside[i + 1] ||
                                  view->outside[i - columns] || view->outside[i + columns])) {
            int level = land->water[i] = land->ground[i];
            next[i] = waiting[level];
            waiting[level] = i;
        }
    for (int level = 0; level < STEPS; level++)
        while (waiting[level] != 0) {
            int at = waiting[level], around[4] = {at - 1, at + 1, at - columns, at + columns};
            waiting[level] = next[at];
            if (view->solid[at])
                land->volume += height_of(level) - (land->side > 0 ? view->bottom[at] : -view->top[at]);
            for (int k = 0; k < 4; k++) {
                int i = around[k];
                if (land->water[i] >= 0)
                    continue;
                land->water[i] = land->ground[i] > level ? land->ground[i] : level;
                next[i] = waiting[land->water[i]];
                waiting[land->water[i]] = i;
            }
        }
    dn_release(context, next);
    dn_release(context, waiting);
}

typedef struct pool {
    double level, depth, volume;
    int drains; /* pixels with no floor */
} pool;

static pool survey(const terrain *land, const dn_indices *blob)
{
    pool p = {.level = height_of(land->water[blob->items[0]])};
    for (int i = 0; i < blob->count; i++) {
        int at = blob->items[i];
        double depth = land->view->solid[at] ? p.level - height_of(land->ground[at]) : 0;
        p.drains += !land->view->solid[at];
        p.depth = dn_max(p.depth, depth);
        p.volume += depth;
    }
    return p;
}

/* A bottle shows little of its inside, which is wider than the way in. */
static bool has_belly(const dn_body *body, const dn_part *part)
{
    dn_ring ring =
        dn_ring_around(body, v3_mul_add(part->opening.mouth, part->direction, -0.7 * part->opening.depth),
                       part->direction, DN_CLEAR_OF_BODY);
    return ring.misses == 0 && ring.least > 0.7 * part->opening.length && ring.least > 0.07 &&
           part->opening.depth > 0.2;
}

static void measure(dn_context *context, const dn_body *body, const terrain *land, pool p, dn_outline outline,
                    dn_findings *found)
{
    double pixel = land->view->pixel, share = p.volume / dn_max(land->volume, 1e-9);
    bool large = share > CONTAINER_SHARE && outline.radius > 0.06;
    if (p.depth < (large ? 0.08 : 0.6) * outline.radius || outline.radius < 2 * pixel)
        return;
    vec3 up = v3_scale(land->view->axes.axis[2], land->side);
    dn_part part = {
        .direction = up,
        .opening = {v3_mul_add(outline.middle, up, p.level), outline.along, .length = outline.length}};
    vec3 inside = v3_mul_add(part.opening.mouth, up, -0.4 * p.depth);
    dn_ring ring = dn_ring_around(body, inside, up, DN_CLEAR_OF_BODY);
    if (ring.misses > (large ? DN_RING_RAYS / 4 : 0))
        return;
    bool round = dn_ring_is_round(&ring) && v3_distance(ring.centre, inside) < 0.2 * outline.radius + pixel;
    inside = round ? ring.centre : large ? inside : dn_centre_between_walls(body, inside, up, pixel / 2);
    part.opening.mouth = v3_mul_add(inside, up, 0.4 * p.depth);
    if (!dn_sound_opening(body, &part, outline.radius + pixel, large ? 0.03 * p.depth : 0.4 * outline.radius))
        return;
    if (part.opening.depth < 0.4 * p.depth || (!large && part.opening.depth < 0.3 * part.opening.width))
        return;
    if (part.opening.width > NARROWEST_NECK && (large || has_belly(body, &part)))
        part.kind = DN_PART_CONTAINER;
    else if (large)
        return;
    else if (round && part.opening.width > 1.7 * ring.least) {
        part.kind = DN_PART_HOLE;
        part.opening.length = part.opening.width;
    } else if (ring.most < outline.length && part.opening.width > 1.5 * outline.radius)
        part.kind = outline.length < 1.45 * part.opening.width ? DN_PART_HOLE : DN_PART_SLOT;
    else
        return;
    if (dn_opening_is_known(found, &part))
        return;
    dn_line_opening(context, body, &part, part.kind == DN_PART_CONTAINER ? DN_CLEAR_OF_BODY : outline.length);
    double rank = part.opening.width * part.opening.length *
                  (part.kind == DN_PART_CONTAINER ? part.opening.depth : 0.5);
    /* A slanting view may slip a larger ball past a bail, but it does not tell which way is up. */
    bool slants = part.kind == DN_PART_CONTAINER && fabs(up.at[v3_largest_axis(up)]) < 0.999;
    DN_PUSH(context, *found, (dn_finding){part, slants ? rank / 2 : rank});
}

void dn_find_hollows(dn_context *context, const dn_body *body, const dn_view *view, int side,
                     dn_findings *found)
{
    int size = dn_grid_size(view->grid), left = DN_MAX_OPENINGS_A_VIEW;
    terrain land = {view, side, DN_NEW(context, int, size), DN_NEW(context, int, size), 0};
    flood(context, &land);
    bool *wet = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        wet[i] = land.water[i] > land.ground[i] + 2;
    bool *unvisited = dn_duplicate(context, wet, (size_t)size, sizeof(bool));
    float *room = NULL;
    dn_indices blob = {0};
    for (int i = 0; i < size; i++) {
        if (!unvisited[i])
            continue;
        blob.count = 0;
        dn_grid_take_blob(context, view->grid, unvisited, i, &blob);
        pool p = survey(&land, &blob);
        if (blob.count < 9 || p.depth < MIN_DEPTH || 3 * p.drains > blob.count)
            continue;
        if (left-- <= 0 && p.volume < CONTAINER_SHARE * land.volume)
            continue;
        dn_poll(context);
        room = room ? room : dn_grid_distances(context, view->grid, wet, false);
        measure(context, body, &land, p, dn_view_outline(context, view, &blob, room), found);
    }
    dn_release(context, land.ground);
    dn_release(context, land.water);
    dn_release(context, wet);
    dn_release(context, unvisited);
    dn_release(context, room);
    dn_release(context, blob.items);
}
