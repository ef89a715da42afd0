/* Builds outer hulls, and splits or trims those that intrude on reserved space. */
#include "colliders/task/outer_hull.h"

#include "core/base/union_find.h"

#include <stdlib.h>

enum {
    MAX_RETREATS = 12,
    MAX_HULLS = 24,
    MAX_TRIES = 400,
    MAX_WITNESSES = 16
};

#define RETREAT_FRACTION 0.25 /* of the area, left out at each retreat */

typedef struct builder {
    const dn_space *space;
    const dn_zone_def *zone;
    const dn_reserved_spaces *reservations;
    double tolerance;
    int tries;
    dn_outer_hulls outer;
} builder;

static dn_polytope hull_of(dn_context *context, const builder *self, const dn_facet *facets, int count)
{
    dn_point_list points = {0};
    for (int i = 0; i < count; i++) {
        dn_polygon polygon;
        dn_facet_polygon(self->zone, self->space, facets[i].triangle, &polygon);
        for (int k = 0; k < polygon.count; k++)
            DN_PUSH(context, points, polygon.corner[k]);
    }
    dn_polytope hull = dn_polytope_of(context, points.items, points.count);
    dn_release(context, points.items);
    return hull;
}

/* Returns the reserved solids that the hull may not meet, but does. They borrow their points. */
static dn_rounded_hulls find_conflicts(dn_context *context, const builder *self, const dn_polytope *hull,
                                       bool allows_overlap)
{
    dn_points8 *packed = dn_points_pack(context, hull->vertices, hull->vertex_count);
    dn_rounded_hulls met = {0};
    for (int i = 0; i < self->reservations->count; i++) {
        const dn_reserved_space *reserved = &self->reservations->items[i];
        int before = met.count;
        for (int k = 0; k < reserved->solids.count; k++)
            if (!dn_rounded_hull_clears(self->space->bvh.kernels, &reserved->solids.items[k],
                                        (dn_cloud){packed, dn_lane_groups(hull->vertex_count)}, 0))
                DN_PUSH(context, met, reserved->solids.items[k]);
        if (met.count - before <= (allows_overlap ? reserved->allowed_fraction : 0) * reserved->solids.count)
            met.count = before;
    }
    dn_release(context, packed);
    return met;
}

static bool hides_something(const builder *self, const dn_polytope *hull)
{
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        dn_nearest nearest = dn_space_nearest(self->space, dn_triangle_centroid(&t));
        if (dn_space_excess(self->space, dn_triangle_centroid(&t), &nearest) > self->tolerance)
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
static int retreat(const builder *self, const dn_rounded_hulls *met, ranked *ranks, dn_facet *facets,
                   int count)
{
    double area = 0;
    for (int i = 0; i < count; i++) {
        dn_triangle t = dn_bvh_triangle(&self->space->bvh, facets[i].triangle);
        ranks[i] = (ranked){-INFINITY, facets[i]};
        for (int k = 0; k < met->count; k += 1 + met->count / MAX_WITNESSES)
            ranks[i].key = dn_max(ranks[i].key, met->items[k].radius -
                                                    dn_cloud_distance(self->space->bvh.kernels,
                                                                      dn_rounded_hull_core(&met->items[k]),
                                                                      dn_triangle_centroid(&t)));
        area += facets[i].area;
    }
    sort_by_keys(ranks, facets, count);
    for (double dropped = 0; count > 0 && dropped <= RETREAT_FRACTION * area;)
        dropped += facets[--count].area;
    return count;
}

/* Sorts the facets by connected component, which becomes their key. */
static void group_by_component(dn_context *context, const builder *self, ranked *ranks, dn_facet *facets,
                               int count)
{
    const dn_mesh *mesh = self->space->mesh;
    uint32_t *sets = dn_union_find_create(context, mesh->vertex_count);
    for (int i = 0; i < 2 * count; i++)
        dn_union_find_join(sets, mesh->triangles[facets[i / 2].triangle][2],
                           mesh->triangles[facets[i / 2].triangle][i % 2]);
    for (int i = 0; i < count; i++)
        ranks[i] = (ranked){dn_union_find_root(sets, mesh->triangles[facets[i].triangle][0]), facets[i]};
    sort_by_keys(ranks, facets, count);
    dn_release(context, sets);
}

static void build_hulls(dn_context *context, builder *self, dn_facet *facets, int count, int retreats)
{
    if (count == 0 || self->outer.hulls.count == MAX_HULLS || ++self->tries > MAX_TRIES)
        return;
    dn_poll(context);
    dn_polytope hull = hull_of(context, self, facets, count);
    dn_rounded_hulls met = find_conflicts(context, self, &hull, retreats == 0);
    if (met.count == 0 && hull.triangle_count > 0 && (retreats == 0 || hides_something(self, &hull))) {
        DN_PUSH(context, self->outer.hulls, hull);
        for (int i = 0; i < count; i++)
            DN_PUSH(context, self->outer.triangles, facets[i].triangle);
    } else {
        dn_polytope_release(context, &hull);
    }
    self->outer.was_reduced |= met.count > 0;
    if (met.count > 0 && retreats < MAX_RETREATS) {
        ranked *ranks = DN_NEW(context, ranked, count);
        group_by_component(context, self, ranks, facets, count);
        if (ranks[0].key == ranks[count - 1].key) {
            count = retreat(self, &met, ranks, facets, count);
            group_by_component(context, self, ranks, facets, count);
        }
        for (int first = 0, end = 0; first < count; first = end) {
            while (end < count && ranks[end].key == ranks[first].key)
                end++;
            build_hulls(context, self, facets + first, end - first, retreats + 1);
        }
        dn_release(context, ranks);
    }
    dn_release(context, met.items);
}

dn_outer_hulls dn_build_outer_hulls(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                                    dn_facets facets, const dn_reserved_spaces *reservations,
                                    double tolerance)
{
    builder self = {.space = space, .zone = zone, .reservations = reservations, .tolerance = tolerance};
    build_hulls(context, &self, facets.items, facets.count, 0);
    return self.outer;
}
