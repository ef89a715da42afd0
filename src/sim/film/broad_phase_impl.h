/* The broad phase of collision detection: BVH refitting and traversal, compiled once for each instruction
 * set.
 *
 * Two sets stay apart if one axis separates them the same way at both ends of the motion. So parts that move
 * together cost no more than parts at rest. */
#include "sim/film/surfaces.h"

/* The margin grows by this fraction of the largest coordinate, to cover rounding in single precision. */
#define ROUNDING 1e-6F

static inline lanes project_on_axes(wide point, wide origin)
{
    const float d = 0.57735F, e = 0.7071F;
    const lanes x = {1, 0, 0, d, d, d, -d, e}, y = {0, 1, 0, d, d, -d, d, -e}, z = {0, 0, 1, d, -d, d, d, 0};
    point -= origin;
    return x * (float)point[0] + y * (float)point[1] + z * (float)point[2];
}

static inline dn_swept_kdop bounds_of(lanes (*projections)[2], const int *points, int count)
{
    dn_swept_kdop sweep;
    for (int end = 0; end < 2; end++) {
        sweep.low[end] = sweep.high[end] = projections[points[0]][end];
        for (int k = 1; k < count; k++) {
            sweep.low[end] = lanes_min(sweep.low[end], projections[points[k]][end]);
            sweep.high[end] = lanes_max(sweep.high[end], projections[points[k]][end]);
        }
    }
    return sweep;
}

static inline lanes side_of(const wide *points, int from, int to)
{
    typedef float half_lanes __attribute__((vector_size(16)));
    half_lanes side = __builtin_convertvector(points[to] - points[from], half_lanes);
    return (lanes){side[0], side[1], side[2], side[3], side[0], side[1], side[2], side[3]};
}

static void bound_gradients(const dn_surfaces *surfaces, const dn_surface *film, const wide *from,
                            const wide *to)
{
    for (int i = film->node_count - 1; i >= 0; i--) {
        int right = surfaces->nodes.items[film->root + i].right;
        dn_gradient_bounds *bounds = &film->gradients[i];
        if (right >= 0) {
            *bounds =
                (dn_gradient_bounds){lanes_min(bounds[1].low, film->gradients[right - film->root].low),
                                     lanes_max(bounds[1].high, film->gradients[right - film->root].high)};
            continue;
        }
        const int *p = surfaces->parts.items[surfaces->leaves.items[~right].face].points;
        const lanes *weights = film->weights[~right - film->first_leaf];
        lanes start = weights[0] * side_of(from, p[0], p[1]) + weights[1] * side_of(from, p[0], p[2]),
              end = weights[0] * side_of(to, p[0], p[1]) + weights[1] * side_of(to, p[0], p[2]);
        *bounds = (dn_gradient_bounds){lanes_min(start, end), lanes_max(start, end)};
    }
}

/* Returns whether every deformation gradient within the bounds keeps this ratio of each length, measured
 * along the axes of the middle gradient. */
static bool keeps_lengths(const dn_gradient_bounds *bounds, double ratio)
{
    lanes middle = (bounds->low + bounds->high) / 2, spread = bounds->high - middle;
    vec3 axes[2], spreads[2];
    for (int k = 0; k < 2; k++) {
        axes[k] = v3(middle[4 * k], middle[4 * k + 1], middle[4 * k + 2]);
        spreads[k] = v3(spread[4 * k], spread[4 * k + 1], spread[4 * k + 2]);
    }
    double along = INFINITY, across = 0;
    for (int k = 0; k < 2; k++) {
        vec3 unit = v3_normalize(axes[k]), sizes = v3(fabs(unit.x), fabs(unit.y), fabs(unit.z));
        along = dn_min(along, v3_dot(unit, axes[k]) - v3_dot(sizes, spreads[k]));
        across += (fabs(v3_dot(unit, axes[!k])) + v3_dot(sizes, spreads[!k])) / 2;
    }
    return along - across > ratio * sqrt(1 + fabs(v3_dot(v3_normalize(axes[0]), v3_normalize(axes[1]))));
}

static void refit(const dn_surfaces *surfaces, const dn_surface *surface, const wide *from, const wide *to)
{
    wide origin = wide_of(surfaces->origin);
    for (int i = surface->first_point; i < surface->first_point + surface->point_count; i++) {
        surfaces->projections[i][0] = project_on_axes(from[i], origin);
        surfaces->projections[i][1] = project_on_axes(to[i], origin);
    }
    if (surface->gradients)
        bound_gradients(surfaces, surface, from, to);
    for (int i = surface->root + surface->node_count - 1; i >= surface->root; i--) {
        int right = surfaces->nodes.items[i].right;
        dn_swept_kdop *sweep = &surfaces->bounds[i];
        if (right < 0) {
            *sweep = bounds_of(surfaces->projections,
                               surfaces->parts.items[surfaces->leaves.items[~right].face].points, 3);
            continue;
        }
        for (int end = 0; end < 2; end++) {
            sweep->low[end] = lanes_min(sweep[1].low[end], surfaces->bounds[right].low[end]);
            sweep->high[end] = lanes_max(sweep[1].high[end], surfaces->bounds[right].high[end]);
        }
    }
}

typedef struct traversal {
    lanes margin;
    const dn_broad_phase_query *query;
    const dn_surface_node *nodes;
    const dn_swept_kdop *bounds;
    const dn_surface_leaf *leaves;
    const dn_mesh_feature *parts;
    lanes (*projections)[2];
} traversal;

static inline bool bounds_overlap(const traversal *s, const dn_swept_kdop *a, const dn_swept_kdop *b)
{
    lanes below = lanes_min(b->low[0] - a->high[0], b->low[1] - a->high[1]),
          above = lanes_min(a->low[0] - b->high[0], a->low[1] - b->high[1]);
    return lanes_less(s->margin, lanes_max(below, above)) == 0;
}

static inline void test_points(const traversal *s, const dn_surface_leaf *leaf, int face,
                               const dn_swept_kdop *bounds, bool is_point_first)
{
    for (int i = 0; i < leaf->point_count; i++) {
        dn_swept_kdop own = bounds_of(s->projections, &leaf->points[i], 1);
        if (bounds_overlap(s, &own, bounds) && !dn_mesh_feature_has(&s->parts[face], leaf->points[i]))
            s->query->visit(s->query, is_point_first ? leaf->points[i] : face,
                            is_point_first ? face : leaf->points[i]);
    }
}

static void test_leaves(const traversal *s, int first, int second)
{
    const dn_broad_phase_query *query = s->query;
    const dn_surface_leaf *a = &s->leaves[~s->nodes[first].right], *b = &s->leaves[~s->nodes[second].right];
    const dn_mesh_feature *face = &s->parts[b->face];
    if (query->wants_faces) {
        const int *points = s->parts[a->face].points;
        if (!(dn_mesh_feature_has(face, points[0]) || dn_mesh_feature_has(face, points[1]) ||
              dn_mesh_feature_has(face, points[2])))
            query->visit(query, a->face, b->face);
        return;
    }
    if (query->other->kind != DN_SURFACE_WIRES)
        test_points(s, a, b->face, &s->bounds[second], true);
    if (query->other->kind == DN_SURFACE_CYLINDER)
        query->visit(query, a->face, b->face);
    else
        test_points(s, b, a->face, &s->bounds[first], false);
    for (int i = 0; i < a->edge_count; i++) {
        const int *ends = s->parts[a->edges[i]].points;
        dn_swept_kdop own = bounds_of(s->projections, ends, 2);
        for (int k = 0; k < b->edge_count; k++) {
            const dn_mesh_feature *edge = &s->parts[b->edges[k]];
            dn_swept_kdop other = bounds_of(s->projections, edge->points, 2);
            if (bounds_overlap(s, &own, &other) &&
                !(dn_mesh_feature_has(edge, ends[0]) || dn_mesh_feature_has(edge, ends[1])))
                query->visit(query, a->edges[i], b->edges[k]);
        }
    }
}

static void traverse_pair(const traversal *s, int first, int second)
{
    while (bounds_overlap(s, &s->bounds[first], &s->bounds[second])) {
        dn_surface_node a = s->nodes[first], b = s->nodes[second];
        if (a.right < 0 && b.right < 0) {
            test_leaves(s, first, second);
            return;
        }
        if (b.right < 0 || (a.right >= 0 && a.size > b.size)) {
            traverse_pair(s, first + 1, second);
            first = a.right;
        } else {
            traverse_pair(s, first, second + 1);
            second = b.right;
        }
    }
}

static void traverse_self(const traversal *s, int index)
{
    const dn_surface *film = s->query->film;
    const dn_surface_node *node = &s->nodes[index];
    if (node->right < 0 || (node->is_rectangle &&
                            keeps_lengths(&film->gradients[index - film->root], s->query->min_length_ratio)))
        return;
    traverse_pair(s, index + 1, node->right);
    traverse_self(s, index + 1);
    traverse_self(s, node->right);
}

static void broad_phase(const dn_broad_phase_query *query)
{
    const dn_surfaces *surfaces = query->surfaces;
    const dn_swept_kdop *film = &surfaces->bounds[query->film->root],
                        *other = &surfaces->bounds[query->other->root];
    lanes extent = lanes_all(0);
    for (int end = 0; end < 2; end++)
        extent = lanes_max(lanes_max(extent, lanes_max(film->high[end], -film->low[end])),
                           lanes_max(other->high[end], -other->low[end]));
    traversal s = {lanes_all((float)(query->margin + query->other->radius) - ROUNDING * lanes_least(-extent)),
                   query,
                   surfaces->nodes.items,
                   surfaces->bounds,
                   surfaces->leaves.items,
                   surfaces->parts.items,
                   surfaces->projections};
    if (query->film == query->other)
        traverse_self(&s, query->film->root);
    else
        traverse_pair(&s, query->film->root, query->other->root);
}
