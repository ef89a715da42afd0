/* Projects what stands on a flat into its plane, and grows convex polygons between those obstacles. The
 * nearest obstacle cuts first, as in IRIS (Deits and Tedrake 2015). */
#include "colliders/verify/headroom.h"

#include "core/base/sort.h"
#include "core/geometry/convex_parts.h"
#include "core/geometry/polygon.h"

enum {
    MAX_ROOMS = 12
};

/* An edge follows a round wall if it is shorter than this, and turns by less at one of its ends. */
#define ROUND_LENGTH 0.2
#define ROUND_COSINE 0.75

typedef DN_LIST(dn_triangle) triangle_list;

typedef struct floor_plan {
    dn_plane plane;
    const dn_headroom *sizes;
    dn_polygon outline;
    triangle_list obstacles;
} floor_plan;

/* A convex polygon, with the outward plane of the edge that starts at each corner. */
typedef struct room {
    dn_polygon polygon;
    dn_plane edges[DN_POLYGON_CORNERS];
} room;

/* Clips, and then drops the corners that matter least, so that there is always space for one more. */
static void cut(dn_polygon *polygon, dn_plane plane)
{
    dn_polygon_clip(polygon, plane, 0);
    while (polygon->count > 0) {
        vec3 *p = polygon->corner;
        int count = polygon->count, least = 0;
        double min_area = INFINITY;
        for (int i = 0; i < count; i++) {
            double area = v3_length(dn_triangle_cross(p[(i + count - 1) % count], p[i], p[(i + 1) % count]));
            least = area < min_area ? i : least;
            min_area = dn_min(min_area, area);
        }
        if (count < DN_POLYGON_CORNERS && min_area > DN_FLATNESS * DN_FLATNESS)
            return;
        for (polygon->count--; least < polygon->count; least++)
            p[least] = p[least + 1];
    }
}

static room room_of(const floor_plan *plan, const dn_polygon *polygon)
{
    room r = {.polygon = *polygon};
    for (int i = 0; i < polygon->count; i++) {
        vec3 edge = v3_sub(polygon->corner[(i + 1) % polygon->count], polygon->corner[i]);
        r.edges[i] = dn_plane_through(polygon->corner[i], v3_normalize(v3_cross(edge, plan->plane.normal)));
    }
    return r;
}

static double least_height(dn_plane plane, const dn_triangle *t)
{
    return dn_min(dn_min(dn_plane_distance(plane, t->corner[0]), dn_plane_distance(plane, t->corner[1])),
                  dn_plane_distance(plane, t->corner[2]));
}

static bool is_outside(const room *r, const dn_triangle *t, double gap)
{
    for (int i = 0; i < r->polygon.count; i++)
        if (least_height(r->edges[i], t) >= gap)
            return true;
    return r->polygon.count == 0;
}

static void list_obstacles(dn_context *context, const dn_space *space, double from, floor_plan *plan)
{
    room all = room_of(plan, &plan->outline);
    for (int i = 0; i < space->mesh->triangle_count; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, i);
        dn_polygon part;
        dn_polygon_from_triangle(&part, &t);
        if (!dn_polygon_clip(&part, dn_plane_flipped(plan->plane), -from) ||
            !dn_polygon_clip(&part, plan->plane, plan->sizes->height + plan->sizes->round))
            continue;
        for (int k = 0; k < part.count; k++)
            part.corner[k] = dn_plane_projection(plan->plane, part.corner[k]);
        for (int k = 2; k < part.count; k++) {
            t = (dn_triangle){{part.corner[0], part.corner[k - 1], part.corner[k]}};
            if (!is_outside(&all, &t, plan->sizes->round))
                DN_PUSH(context, plan->obstacles, t);
        }
    }
}

static bool is_near_obstacle(const floor_plan *plan, vec3 point, double distance)
{
    for (int i = 0; i < plan->obstacles.count; i++)
        if (dn_triangle_distance(&plan->obstacles.items[i], point) < distance)
            return true;
    return false;
}

/* Cuts along whichever leaves most: a side of the room or of the obstacle, or across the way to it. */
static room cut_off(const floor_plan *plan, const room *r, vec3 seed, const dn_triangle *obstacle)
{
    vec3 normals[DN_POLYGON_CORNERS + 4] = {v3_normalize(dn_triangle_closest_to(obstacle, seed).point)};
    int count = 1;
    for (int k = 0; k < 3; k++) {
        vec3 edge = v3_sub(obstacle->corner[(k + 1) % 3], obstacle->corner[k]);
        vec3 normal = v3_normalize(v3_cross(edge, plan->plane.normal));
        if (v3_length(edge) > DN_FLATNESS)
            normals[count++] = v3_scale(normal, v3_dot(normal, normals[0]) < 0 ? -1 : 1);
    }
    for (int i = 0; i < r->polygon.count; i++)
        normals[count++] = r->edges[i].normal;
    dn_polygon best = {0};
    for (int i = 0; i < count; i++) {
        dn_plane plane = {normals[i],
                          least_height((dn_plane){normals[i], 0}, obstacle) - plan->sizes->straight};
        if (dn_plane_distance(plane, seed) >= 0)
            continue;
        dn_polygon trial = r->polygon;
        cut(&trial, plane);
        if (dn_polygon_area(&trial) > dn_polygon_area(&best))
            best = trial;
    }
    return room_of(plan, &best);
}

static room grow_room(dn_context *context, const floor_plan *plan, vec3 seed)
{
    int count = plan->obstacles.count;
    uint64_t *order = DN_NEW(context, uint64_t, count);
    for (int i = 0; i < count; i++)
        order[i] =
            (uint64_t)(1e8 * dn_triangle_distance(&plan->obstacles.items[i], seed)) << 32 | (uint32_t)i;
    dn_sort_keys(order, (size_t)count);
    room r = room_of(plan, &plan->outline);
    for (int i = 0; i < count; i++) {
        const dn_triangle *obstacle = &plan->obstacles.items[(uint32_t)order[i]];
        if (!is_outside(&r, obstacle, plan->sizes->straight / 2))
            r = cut_off(plan, &r, seed, obstacle);
    }
    dn_release(context, order);
    return r;
}

/* A few flat hulls can follow a round wall only if they may cut across it. */
static dn_polygon back_off_round_walls(const floor_plan *plan, const room *r)
{
    dn_polygon rest = r->polygon;
    for (int i = 0, count = r->polygon.count; i < count; i++) {
        vec3 from = r->polygon.corner[i], to = r->polygon.corner[(i + 1) % count],
             normal = r->edges[i].normal;
        double cosine = dn_max(v3_dot(normal, r->edges[(i + 1) % count].normal),
                               v3_dot(normal, r->edges[(i + count - 1) % count].normal));
        if (cosine > ROUND_COSINE && v3_distance(from, to) < ROUND_LENGTH &&
            is_near_obstacle(plan, v3_lerp(from, to, 0.5), plan->sizes->round + plan->sizes->straight))
            cut(&rest, (dn_plane){normal, r->edges[i].offset + plan->sizes->straight - plan->sizes->round});
    }
    return rest;
}

static void add_prism(dn_context *context, const floor_plan *plan, const dn_polygon *base, double gap,
                      dn_constraints *constraints)
{
    vec3 corners[2 * DN_POLYGON_CORNERS];
    for (int i = 0; i < 2 * base->count; i++)
        corners[i] = v3_mul_add(base->corner[i / 2], plan->plane.normal, i % 2 ? plan->sizes->height : gap);
    if (base->count > 0)
        DN_PUSH(context, constraints->keep_outs,
                (dn_keep_out){dn_rounded_hull_of(context, corners, 2 * base->count, 0), gap / 4, false});
}

void dn_keep_headroom(dn_context *context, const dn_space *space, const dn_flat *flat, int side,
                      const dn_point_list *seeds, const dn_headroom *sizes, dn_constraints *constraints)
{
    floor_plan plan = {.plane = flat->plane, .sizes = sizes};
    dn_polygon_from_plane(&plan.outline, flat->plane, 2);
    for (int i = 0; i < flat->outline.count; i++)
        cut(&plan.outline, dn_quad_plane(dn_quad_at(flat->outline.groups, (unsigned)i)));
    if (side < 0) {
        dn_polygon front = plan.outline;
        plan.plane = dn_plane_flipped((dn_plane){flat->plane.normal, flat->plane.offset - flat->depth});
        for (int i = 0; i < front.count; i++)
            plan.outline.corner[i] = dn_plane_projection(plan.plane, front.corner[front.count - 1 - i]);
    }
    list_obstacles(context, space, flat->gap / 2, &plan);
    DN_LIST(room) rooms = {0};
    for (int i = 0; i < seeds->count && rooms.count < MAX_ROOMS; i++) {
        vec3 seed = dn_plane_projection(plan.plane, seeds->items[i]);
        bool is_new = true;
        for (int k = 0; k < rooms.count; k++)
            is_new &= is_outside(&rooms.items[k], &(dn_triangle){{seed, seed, seed}}, sizes->straight);
        if (!is_new || is_near_obstacle(&plan, seed, dn_max(sizes->radius, 1.5 * sizes->round)))
            continue;
        dn_poll(context);
        room r = grow_room(context, &plan, seed);
        DN_PUSH(context, rooms, r);
        dn_polygon base = back_off_round_walls(&plan, &r);
        add_prism(context, &plan, &base, flat->gap, constraints);
    }
    dn_release(context, rooms.items);
    dn_release(context, plan.obstacles.items);
}

void dn_keep_off_ground(dn_context *context, const dn_flat *flat, const dn_headroom *sizes,
                        dn_constraints *constraints)
{
    floor_plan plan = {.plane = flat->plane, .sizes = sizes};
    dn_polygon_from_plane(&plan.outline, flat->plane, 1);
    add_prism(context, &plan, &plan.outline, flat->gap, constraints);
}
