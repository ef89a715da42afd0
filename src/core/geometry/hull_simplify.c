/* Simplifies a hull by greedy edge collapses. A linear program places each new vertex. */
#include "core/geometry/hull_simplify.h"

#include "core/geometry/gjk.h"
#include "core/geometry/polytope.h"
#include "core/math/linear_program.h"

enum {
    MAX_PLANES = 64, /* round one edge */
    MAX_ROUNDS = 12
};

/* Lifts a new vertex clear of the faces that it replaces. */
#define LIFT 2e-9

typedef struct collapse {
    double cost; /* infinite if the collapse is infeasible */
    vec3 point;
    int from, to;
    int face_count_when_planned; /* shows whether the plan is stale */
} collapse;

typedef struct simplifier {
    dn_quickhull hull;
    const dn_simplify_limits *limits;
    const dn_kernels *kernels;
    dn_cloud original;
    DN_LIST(collapse) collapses;
    dn_indices seen;
} simplifier;

/* Appends the flipped planes of the vertex's one-ring, which a point must be above to replace the vertex.
 * Returns false if there are too many. */
static bool add_ring(const dn_quickhull *hull, int vertex, int shared, dn_plane *planes, int *count,
                     vec3 *area_normal)
{
    int first = hull->points.items[vertex].face, face = first;
    do {
        const dn_quickhull_face *f = &hull->faces.items[face];
        if (f->vertex[0] != shared && f->vertex[1] != shared && f->vertex[2] != shared) {
            if (*count == MAX_PLANES)
                return false;
            planes[(*count)++] = dn_plane_flipped((dn_plane){f->plane.normal, f->plane.offset + LIFT});
            *area_normal = v3_mul_add(*area_normal, f->plane.normal, f->area);
        }
        face = dn_quickhull_next_face(hull, face, vertex);
    } while (face != first);
    return true;
}

static double added_volume(dn_context *context, simplifier *state, int first_face, vec3 point)
{
    dn_quickhull *hull = &state->hull;
    double volume = 0;
    hull->faces.items[first_face].visit = ++hull->visit;
    state->seen.count = 0;
    DN_PUSH(context, state->seen, first_face);
    while (state->seen.count > 0) {
        const dn_quickhull_face *face = &hull->faces.items[state->seen.items[--state->seen.count]];
        double height = dn_plane_distance(face->plane, point);
        if (height <= 0)
            continue;
        volume += face->area * height / 3;
        for (int i = 0; i < 3; i++) {
            if (hull->faces.items[face->neighbour[i]].visit != hull->visit) {
                hull->faces.items[face->neighbour[i]].visit = hull->visit;
                DN_PUSH(context, state->seen, face->neighbour[i]);
            }
        }
    }
    return volume;
}

static void consider(dn_context *context, simplifier *state, collapse *c, vec3 point)
{
    double volume = added_volume(context, state, state->hull.points.items[c->from].face, point);
    if (volume >= c->cost)
        return;
    double protrusion = dn_cloud_distance(state->kernels, state->original, point) / state->limits->protrusion;
    double squared = protrusion * protrusion;
    double cost = (volume + squared * squared * pow(state->limits->protrusion, 3)) * (1 + 8 * squared);
    if (cost < c->cost) {
        c->cost = cost;
        c->point = point;
    }
}

static bool is_within_limits(const simplifier *state, vec3 point)
{
    const dn_quads *limit_planes = state->limits->limit_planes;
    return state->kernels->height(limit_planes->groups, dn_lane_groups(limit_planes->count),
                                  dn_quad_of(point, 0)) <= 3e-7;
}

/* Minimises the added volume by the cutting-plane method: a limit plane is added once it is violated. */
static bool solve_with_cutting_planes(const simplifier *state, dn_plane *planes, int count, vec3 cost,
                                      dn_aabb box, vec3 *point)
{
    const dn_quads *limit_planes = state->limits->limit_planes;
    while (dn_minimise_linear(cost, planes, count, box, point)) {
        if (is_within_limits(state, *point))
            return true;
        if (count == MAX_PLANES)
            break;
        double highest = -INFINITY;
        for (int i = 0; i < limit_planes->count; i++) {
            dn_plane plane = dn_quad_plane(dn_quad_at(limit_planes->groups, (unsigned)i));
            if (dn_plane_distance(plane, *point) > highest) {
                highest = dn_plane_distance(plane, *point);
                planes[count] = plane;
            }
        }
        count++;
    }
    return false;
}

static collapse plan_collapse(dn_context *context, simplifier *state, int from, int to)
{
    const dn_quickhull *hull = &state->hull;
    collapse c = {.cost = INFINITY, .from = from, .to = to, .face_count_when_planned = hull->faces.count};
    dn_plane planes[MAX_PLANES];
    int count = 0;
    vec3 area_normal = v3(0, 0, 0);
    if (!add_ring(hull, from, -1, planes, &count, &area_normal) ||
        !add_ring(hull, to, from, planes, &count, &area_normal))
        return c;
    vec3 a = hull->points.items[from].at, b = hull->points.items[to].at, middle = v3_lerp(a, b, 0.5), point;
    double reach = 2 * state->limits->protrusion + 0.25 * v3_distance(a, b);
    dn_aabb box = {v3_mul_add(v3_min(a, b), v3(1, 1, 1), -reach),
                   v3_mul_add(v3_max(a, b), v3(1, 1, 1), reach)};
    if (!solve_with_cutting_planes(state, planes, count, area_normal, box, &point))
        return c;
    consider(context, state, &c, point);

    /* Where the faces are nearly coplanar that optimum drifts, and a point along the normal does better. */
    vec3 up = v3_normalize(area_normal);
    double rise = 0;
    for (int i = 0; i < count && rise < reach; i++) {
        double slope = -v3_dot(planes[i].normal, up);
        rise = slope > 0.5 ? dn_max(rise, dn_plane_distance(planes[i], middle) / slope) : INFINITY;
    }
    if (rise < reach && is_within_limits(state, v3_mul_add(middle, up, rise)))
        consider(context, state, &c, v3_mul_add(middle, up, rise));
    return c;
}

/* Plans a collapse for each edge between two faces from `first_face` on. */
static void plan_new_edges(dn_context *context, simplifier *state, int first_face)
{
    for (int i = first_face; i < state->hull.faces.count; i++) {
        const dn_quickhull_face *face = &state->hull.faces.items[i];
        for (int side = 0; face->alive && side < 3; side++)
            if (face->neighbour[side] > i)
                DN_PUSH(context, state->collapses,
                        plan_collapse(context, state, face->vertex[side], face->vertex[(side + 1) % 3]));
    }
}

static bool ring_is_older_than(const dn_quickhull *hull, int vertex, int face_count)
{
    int first = hull->points.items[vertex].face, face = first;
    do {
        if (face >= face_count)
            return false;
        face = dn_quickhull_next_face(hull, face, vertex);
    } while (face != first);
    return true;
}

static bool is_current(const simplifier *state, const collapse *c)
{
    return ring_is_older_than(&state->hull, c->from, c->face_count_when_planned) &&
           ring_is_older_than(&state->hull, c->to, c->face_count_when_planned);
}

/* Evaluation is lazy: a stale plan is redone only when it is the cheapest, or when none is left. */
static collapse *cheapest_collapse(dn_context *context, simplifier *state)
{
    const dn_quickhull_point *points = state->hull.points.items;
    for (int i = state->collapses.count - 1; i >= 0; i--)
        if (points[state->collapses.items[i].from].face < 0 || points[state->collapses.items[i].to].face < 0)
            state->collapses.items[i] = state->collapses.items[--state->collapses.count];
    for (bool renewed_all = false;;) {
        collapse *best = state->collapses.items;
        for (collapse *c = best; c < state->collapses.items + state->collapses.count; c++)
            if (c->cost < best->cost)
                best = c;
        if (state->collapses.count > 0 && best->cost < INFINITY) {
            if (is_current(state, best))
                return best;
            *best = plan_collapse(context, state, best->from, best->to);
            continue;
        }
        if (renewed_all)
            return NULL;
        state->collapses.count = 0;
        plan_new_edges(context, state, 0);
        renewed_all = true;
    }
}

static bool collapse_to_limit(dn_context *context, simplifier *state)
{
    state->collapses.count = 0;
    for (int steps = 2 * state->hull.vertex_count; state->hull.vertex_count > state->limits->max_vertices;
         steps--) {
        collapse *c = cheapest_collapse(context, state);
        if (!c || steps == 0)
            return false;
        int first_new = state->hull.faces.count;
        c->cost = INFINITY;
        dn_quickhull_insert(context, &state->hull, c->point, state->hull.points.items[c->from].face);
        plan_new_edges(context, state, first_new);
    }
    return true;
}

bool dn_simplify_hull(dn_context *context, const dn_point_list *points, const dn_simplify_limits *limits,
                      dn_point_list *vertices)
{
    simplifier state = {.limits = limits, .kernels = dn_kernels_best()};
    dn_points8 *original = NULL;
    bool simplified = false;
    if (dn_quickhull_init(context, &state.hull, points->items, points->count, DN_SIMPLIFY_SLACK)) {
        /* Points beyond this limit stay in the outside sets, and the growing hull absorbs most of them. */
        simplified = dn_quickhull_expand(context, &state.hull, 3 * limits->max_vertices);
        dn_quickhull_vertices(context, &state.hull, vertices);
        original = dn_points_pack(context, vertices->items, vertices->count);
        state.original = (dn_cloud){original, dn_lane_groups(vertices->count)};
        for (int round = 0;; round++) {
            bool collapsed = round < MAX_ROUNDS && collapse_to_limit(context, &state);
            if (!collapsed || simplified) {
                simplified = collapsed;
                break;
            }
            simplified = dn_quickhull_expand(context, &state.hull, 2 * limits->max_vertices);
        }
        dn_quickhull_vertices(context, &state.hull, vertices);
    }
    if (simplified)
        dn_drop_redundant_points(context, vertices, DN_SIMPLIFY_SLACK);
    dn_release(context, original);
    dn_release(context, state.collapses.items);
    dn_release(context, state.seen.items);
    dn_quickhull_release(context, &state.hull);
    return simplified;
}
