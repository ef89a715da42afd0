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
    double cost; /* infinite if there is none */
    vec3 point;
    int from, to;
    int known_faces; /* the hull's face count when this was worked out */
} collapse;

typedef struct capping {
    dn_hull hull;
    const dn_cap_limits *limits;
    const dn_kernels *kernels;
    dn_cloud original;
    DN_LIST(collapse) collapses;
    dn_indices seen;
} capping;

/* Lists the planes that a point must be above to swallow the vertex, flipped. False if too many. */
static bool add_ring(const dn_hull *hull, int vertex, int shared, dn_plane *planes, int *count,
                     vec3 *area_normal)
{
    int first = hull->points.items[vertex].face, face = first;
    do {
        const dn_hull_face *f = &hull->faces.items[face];
        if (f->vertex[0] != shared && f->vertex[1] != shared && f->vertex[2] != shared) {
            if (*count == MAX_PLANES)
                return false;
            planes[(*count)++] = dn_plane_flipped((dn_plane){f->plane.normal, f->plane.offset + LIFT});
            *area_normal = v3_mul_add(*area_normal, f->plane.normal, f->area);
        }
        face = dn_hull_next_face(hull, face, vertex);
    } while (face != first);
    return true;
}

static double added_volume(dn_context *context, capping *cap, int first_face, vec3 point)
{
    dn_hull *hull = &cap->hull;
    double volume = 0;
    hull->faces.items[first_face].visit = ++hull->visit;
    cap->seen.count = 0;
    DN_PUSH(context, cap->seen, first_face);
    while (cap->seen.count > 0) {
        const dn_hull_face *face = &hull->faces.items[cap->seen.items[--cap->seen.count]];
        double height = dn_plane_height(face->plane, point);
        if (height <= 0)
            continue;
        volume += face->area * height / 3;
        for (int i = 0; i < 3; i++) {
            if (hull->faces.items[face->neighbour[i]].visit != hull->visit) {
                hull->faces.items[face->neighbour[i]].visit = hull->visit;
                DN_PUSH(context, cap->seen, face->neighbour[i]);
            }
        }
    }
    return volume;
}

static void consider(dn_context *context, capping *cap, collapse *c, vec3 point)
{
    double volume = added_volume(context, cap, cap->hull.points.items[c->from].face, point);
    if (volume >= c->cost)
        return;
    double protrusion = dn_cloud_distance(cap->kernels, cap->original, point) / cap->limits->protrusion;
    double squared = protrusion * protrusion;
    double cost = (volume + squared * squared * pow(cap->limits->protrusion, 3)) * (1 + 8 * squared);
    if (cost < c->cost) {
        c->cost = cost;
        c->point = point;
    }
}

static bool is_fenced(const capping *cap, vec3 point)
{
    const dn_quads *fence = cap->limits->fence;
    return cap->kernels->height(fence->groups, dn_lane_groups(fence->count), dn_quad_of(point, 0)) <= 3e-7;
}

/* The least volume, with the fence's planes brought in as they are crossed. */
static bool solve_fenced(const capping *cap, dn_plane *planes, int count, vec3 cost, dn_box box, vec3 *point)
{
    const dn_quads *fence = cap->limits->fence;
    while (dn_minimise_linear(cost, planes, count, box, point)) {
        if (is_fenced(cap, *point))
            return true;
        if (count == MAX_PLANES)
            break;
        double highest = -INFINITY;
        for (int i = 0; i < fence->count; i++) {
            dn_plane plane = dn_quad_plane(dn_quad_at(fence->groups, (unsigned)i));
            if (dn_plane_height(plane, *point) > highest) {
                highest = dn_plane_height(plane, *point);
                planes[count] = plane;
            }
        }
        count++;
    }
    return false;
}

static collapse plan_collapse(dn_context *context, capping *cap, int from, int to)
{
    const dn_hull *hull = &cap->hull;
    collapse c = {.cost = INFINITY, .from = from, .to = to, .known_faces = hull->faces.count};
    dn_plane planes[MAX_PLANES];
    int count = 0;
    vec3 area_normal = v3(0, 0, 0);
    if (!add_ring(hull, from, -1, planes, &count, &area_normal) ||
        !add_ring(hull, to, from, planes, &count, &area_normal))
        return c;
    vec3 a = hull->points.items[from].at, b = hull->points.items[to].at, middle = v3_mix(a, b, 0.5), point;
    double reach = 2 * cap->limits->protrusion + 0.25 * v3_distance(a, b);
    dn_box box = {v3_mul_add(v3_min(a, b), v3(1, 1, 1), -reach),
                  v3_mul_add(v3_max(a, b), v3(1, 1, 1), reach)};
    if (!solve_fenced(cap, planes, count, area_normal, box, &point))
        return c;
    consider(context, cap, &c, point);

    /* Where the faces are nearly one plane that optimum wanders off, and straight up does better. */
    vec3 up = v3_unit(area_normal);
    double rise = 0;
    for (int i = 0; i < count && rise < reach; i++) {
        double slope = -v3_dot(planes[i].normal, up);
        rise = slope > 0.5 ? dn_max(rise, dn_plane_height(planes[i], middle) / slope) : INFINITY;
    }
    if (rise < reach && is_fenced(cap, v3_mul_add(middle, up, rise)))
        consider(context, cap, &c, v3_mul_add(middle, up, rise));
    return c;
}

/* Each edge of the faces from `first_face` on that is not on an older face too. */
static void plan_new_edges(dn_context *context, capping *cap, int first_face)
{
    for (int i = first_face; i < cap->hull.faces.count; i++) {
        const dn_hull_face *face = &cap->hull.faces.items[i];
        for (int side = 0; face->alive && side < 3; side++)
            if (face->neighbour[side] > i)
                DN_PUSH(context, cap->collapses,
                        plan_collapse(context, cap, face->vertex[side], face->vertex[(side + 1) % 3]));
    }
}

static bool ring_is_older_than(const dn_hull *hull, int vertex, int face_count)
{
    int first = hull->points.items[vertex].face, face = first;
    do {
        if (face >= face_count)
            return false;
        face = dn_hull_next_face(hull, face, vertex);
    } while (face != first);
    return true;
}

static bool is_current(const capping *cap, const collapse *c)
{
    return ring_is_older_than(&cap->hull, c->from, c->known_faces) &&
           ring_is_older_than(&cap->hull, c->to, c->known_faces);
}

/* A plan is worked out again only when it is the cheapest, or when none is left. */
static collapse *cheapest_collapse(dn_context *context, capping *cap)
{
    const dn_hull_point *points = cap->hull.points.items;
    for (int i = cap->collapses.count - 1; i >= 0; i--)
        if (points[cap->collapses.items[i].from].face < 0 || points[cap->collapses.items[i].to].face < 0)
            cap->collapses.items[i] = cap->collapses.items[--cap->collapses.count];
    for (bool renewed_all = false;;) {
        collapse *best = cap->collapses.items;
        for (collapse *c = best; c < cap->collapses.items + cap->collapses.count; c++)
            if (c->cost < best->cost)
                best = c;
        if (cap->collapses.count > 0 && best->cost < INFINITY) {
            if (is_current(cap, best))
                return best;
            *best = plan_collapse(context, cap, best->from, best->to);
            continue;
        }
        if (renewed_all)
            return NULL;
        cap->collapses.count = 0;
        plan_new_edges(context, cap, 0);
        renewed_all = true;
    }
}

static bool collapse_to_limit(dn_context *context, capping *cap)
{
    cap->collapses.count = 0;
    for (int steps = 2 * cap->hull.vertex_count; cap->hull.vertex_count > cap->limits->most_vertices;
         steps--) {
        collapse *c = cheapest_collapse(context, cap);
        if (!c || steps == 0)
            return false;
        int first_new = cap->hull.faces.count;
        c->cost = INFINITY;
        dn_hull_insert(context, &cap->hull, c->point, cap->hull.points.items[c->from].face);
        plan_new_edges(context, cap, first_new);
    }
    return true;
}

bool dn_cap_hull(dn_context *context, const dn_point_list *points, const dn_cap_limits *limits,
                 dn_point_list *vertices)
{
    capping cap = {.limits = limits, .kernels = dn_kernels_best()};
    dn_points8 *original = NULL;
    bool capped = false;
    if (dn_hull_start(context, &cap.hull, points->items, points->count, DN_CAP_SLACK)) {
        /* The points that do not fit go on waiting above the hull, and most are swallowed as it grows. */
        capped = dn_hull_expand(context, &cap.hull, 3 * limits->most_vertices);
        dn_hull_vertices(context, &cap.hull, vertices);
        original = dn_points_pack(context, vertices->items, vertices->count);
        cap.original = (dn_cloud){original, dn_lane_groups(vertices->count)};
        for (int round = 0;; round++) {
            bool collapsed = round < MAX_ROUNDS && collapse_to_limit(context, &cap);
            if (!collapsed || capped) {
                capped = collapsed;
                break;
            }
            capped = dn_hull_expand(context, &cap.hull, 2 * limits->most_vertices);
        }
        dn_hull_vertices(context, &cap.hull, vertices);
    }
    if (capped)
        dn_drop_needless_points(context, vertices, DN_CAP_SLACK);
    dn_release(context, original);
    dn_release(context, cap.collapses.items);
    dn_release(context, cap.seen.items);
    dn_hull_release(context, &cap.hull);
    return capped;
}
