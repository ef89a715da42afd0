#include "colliders/task/outer_hull.h"

#include "core/base/union_find.h"

#include <stdlib.h>

enum {
    MAX_RETREATS = 12,
    MAX_HULLS = 24,
    MAX_TRIES = 400,
    MAX_WITNESSES = 16
};

#define RETREAT_SHARE 0.25 /* of the area, left out at each retreat */

typedef struct wrapping {
    const dn_space *space;
    const dn_zone_def *zone;
    const dn_claims *claims;
    double tolerance;
    int tries;
    dn_envelope envelope;
} wrapping;

static dn_polytope hull_of(dn_context *context, const wrapping *w, const dn_facet *facets, int count)
{
    dn_point_list points = {0};
    for (int i = 0; i < count; i++) {
        dn_polygon polygon;
        dn_facet_polygon(w->zone, w->space, facets[i].triangle, &polygon);
        for (int k = 0; k < polygon.count; k++)
            DN_PUSH(context, points, polygon.corner[k]);
    }
    dn_polytope hull = dn_polytope_of(context, points.items, points.count);
    dn_release(context, points.items);
    return hull;
}

/* The solids that the hull meets, of the claims that cannot spare them. They share their points. */
static dn_solids find_conflicts(dn_context *context, const wrapping *w, const dn_polytope *hull, bool spares)
{
    dn_points8 *packed = dn_points_pack(context, hull->vertices, hull->vertex_count);
    dn_solids met = {0};
    for (int i = 0; i < w->claims->count; i++) {
        const dn_claim *claim = &w->claims->items[i];
        int before = met.count;
        for (int k = 0; k < claim->solids.count; k++)
            if (!dn_solid_clears(w->space->bvh.kernels, &claim->solids.items[k],
                                 (dn_cloud){packed, dn_lane_groups(hull->vertex_count)}, 0))
                DN_PUSH(context, met, claim->solids.items[k]);
        if (met.count - before <= (spares ? claim->spare_share : 0) * claim->solids.count)
            met.count = before;
    }
    dn_release(context, packed);
    return met;
}

static bool hides_something(const wrapping *w, const dn_polytope *hull)
{
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        dn_nearest nearest = dn_space_nearest(w->space, dn_triangle_middle(&t));
        if (dn_space_excess(w->space, dn_triangle_middle(&t), &nearest) > w->tolerance)
            return true;
    }
    return false;
}

typedef struct ranked {
    double key;
    dn_facet facet;
} ranked;

static int lower_key_first(const void *a, const void *b)
{
    const ranked *first = a, *second = b;
    return first->key != second->key ? (first->key > second->key) - (first->key < second->key)
                                     : first->facet.triangle - second->facet.triangle;
}

static void sort_by_keys(ranked *ranks, dn_facet *facets, int count)
{
    qsort(ranks, (size_t)count, sizeof *ranks, lower_key_first);
    for (int i = 0; i < count; i++)
        facets[i] = ranks[i].facet;
}

/* Sorts the facets, the farthest from the solids first, and returns how many to keep. */
static int retreat(const wrapping *w, const dn_solids *met, ranked *ranks, dn_facet *facets, int count)
{
    double area = 0;
    for (int i = 0; i < count; i++) {
        dn_triangle t = dn_bvh_triangle(&w->space->bvh, facets[i].triangle);
        ranks[i] = (ranked){-INFINITY, facets[i]};
        for (int k = 0; k < met->count; k += 1 + met->count / MAX_WITNESSES)
            ranks[i].key =
                dn_max(ranks[i].key, met->items[k].radius - dn_cloud_distance(w->space->bvh.kernels,
                                                                              dn_solid_core(&met->items[k]),
                                                                              dn_triangle_middle(&t)));
        area += facets[i].area;
    }
    sort_by_keys(ranks, facets, count);
    for (double dropped = 0; count > 0 && dropped <= RETREAT_SHARE * area;)
        dropped += facets[--count].area;
    return count;
}

/* Sorts the facets so that those which hang together are next to each other, and share a key. */
static void group(dn_context *context, const wrapping *w, ranked *ranks, dn_facet *facets, int count)
{
    const dn_mesh *mesh = w->space->mesh;
    uint32_t *sets = dn_union_find_create(context, mesh->vertex_count);
    for (int i = 0; i < 2 * count; i++)
        dn_union_find_join(sets, mesh->triangles[facets[i / 2].triangle][2],
                           mesh->triangles[facets[i / 2].triangle][i % 2]);
    for (int i = 0; i < count; i++)
        ranks[i] = (ranked){dn_union_find_root(sets, mesh->triangles[facets[i].triangle][0]), facets[i]};
    sort_by_keys(ranks, facets, count);
    dn_release(context, sets);
}

static void wrap(dn_context *context, wrapping *w, dn_facet *facets, int count, int retreats)
{
    if (count == 0 || w->envelope.hulls.count == MAX_HULLS || ++w->tries > MAX_TRIES)
        return;
    dn_poll(context);
    dn_polytope hull = hull_of(context, w, facets, count);
    dn_solids met = find_conflicts(context, w, &hull, retreats == 0);
    if (met.count == 0 && hull.triangle_count > 0 && (retreats == 0 || hides_something(w, &hull))) {
        DN_PUSH(context, w->envelope.hulls, hull);
        for (int i = 0; i < count; i++)
            DN_PUSH(context, w->envelope.triangles, facets[i].triangle);
    } else {
        dn_polytope_release(context, &hull);
    }
    w->envelope.gave_way |= met.count > 0;
    if (met.count > 0 && retreats < MAX_RETREATS) {
        ranked *ranks = DN_NEW(context, ranked, count);
        group(context, w, ranks, facets, count);
        if (ranks[0].key == ranks[count - 1].key) {
            count = retreat(w, &met, ranks, facets, count);
            group(context, w, ranks, facets, count);
        }
        for (int first = 0, end = 0; first < count; first = end) {
            while (end < count && ranks[end].key == ranks[first].key)
                end++;
            wrap(context, w, facets + first, end - first, retreats + 1);
        }
        dn_release(context, ranks);
    }
    dn_release(context, met.items);
}

dn_envelope dn_wrap_facets(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                           dn_facets facets, const dn_claims *claims, double tolerance)
{
    wrapping w = {.space = space, .zone = zone, .claims = claims, .tolerance = tolerance};
    wrap(context, &w, facets.items, facets.count, 0);
    return w.envelope;
}
