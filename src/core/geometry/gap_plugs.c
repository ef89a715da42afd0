/* A plug is the convex hull of a gap's walls. One that would be in the ball's way is halved. */
#include "core/geometry/gap_plugs.h"

#include "core/geometry/gaps.h"
#include "core/geometry/polytope.h"

enum {
    DIRECTIONS = 96,
    MAX_PLUGS = 4096
};

/* A plug is shrunk by this fraction, so that it shares no vertex with the mesh or another plug. */
#define INSET 1e-5
#define MIN_THICKNESS 1e-4

typedef struct plugger {
    dn_context *context;
    const dn_space *space;
    double radius, slack;
    const dn_rounded_hulls *reserved;
    dn_mesh_additions added;
    int count;
} plugger;

/* Adds the walls nearest to points `reach` radii from its centre, and those corners of their triangles that
 * face a wall too. */
static void add_walls(const plugger *p, const dn_ball *ball, double reach, dn_point_list *points)
{
    double radius = ball->nearest.distance;
    for (int i = 0; i < DIRECTIONS; i++) {
        vec3 direction = dn_spiral_direction(i, DIRECTIONS);
        dn_nearest wall = dn_space_nearest(p->space, v3_mul_add(ball->centre, direction, reach * radius));
        DN_PUSH(p->context, *points, wall.point);
        if (i % 16 == 0)
            DN_PUSH(p->context, *points, v3_mul_add(ball->centre, direction, MIN_THICKNESS));
        dn_triangle t = dn_bvh_triangle(&p->space->bvh, wall.triangle);
        vec3 span = v3_scale(v3_sub(ball->centre, wall.point), 2);
        for (int k = 0; k < 3; k++)
            if (dn_bvh_nearest(&p->space->bvh, v3_add(t.corner[k], span), radius / 3).triangle >= 0 &&
                dn_bvh_nearest(&p->space->bvh, v3_mul_add(t.corner[k], span, 0.5), radius / 2).triangle < 0)
                DN_PUSH(p->context, *points, t.corner[k]);
    }
}

/* Tests whether the triangle stands over a place where the ball can touch the mesh. */
static bool is_in_the_way(const plugger *p, const dn_triangle *t)
{
    vec3 centre = dn_triangle_centroid(t);
    double size = dn_triangle_radius(t, centre);
    dn_nearest nearest = dn_space_nearest(p->space, centre);
    if (nearest.distance > p->slack && dn_space_is_open(p->space, centre, &nearest)) {
        vec3 resting = v3_lerp(nearest.point, centre, dn_max(p->radius / nearest.distance, 1));
        if (dn_bvh_nearest(&p->space->bvh, resting, 0.999 * p->radius).triangle < 0)
            return true;
    }
    if (size < dn_max(dn_max(p->slack, nearest.distance / 4), DN_VOXEL_SIZE))
        return false;
    dn_triangle halves[2];
    dn_triangle_bisect(t, halves);
    return is_in_the_way(p, &halves[0]) || is_in_the_way(p, &halves[1]);
}

static bool is_allowed(const plugger *p, const dn_polytope *hull)
{
    dn_points8 *packed = dn_points_pack(p->context, hull->vertices, hull->vertex_count);
    dn_cloud cloud = {packed, dn_lane_groups(hull->vertex_count)};
    bool allowed = hull->triangle_count > 0;
    for (int i = 0; i < p->reserved->count && allowed; i++)
        allowed = dn_rounded_hull_clears(p->space->bvh.kernels, &p->reserved->items[i], cloud, 0);
    dn_release(p->context, packed);
    for (int i = 0; i < hull->triangle_count && allowed; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        allowed = !is_in_the_way(p, &t);
    }
    return allowed;
}

static void add_plug(plugger *p, const dn_polytope *hull, uint32_t part)
{
    vec3 centre;
    dn_polytope_volume(hull, &centre);
    double inset = INSET * (1 + (double)++p->count / MAX_PLUGS);
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        dn_mesh_addition triangle = {.part = part};
        for (int k = 0; k < 3; k++)
            triangle.corner[k] = dn_frame_to_world(p->space->frame, v3_lerp(t.corner[k], centre, inset));
        DN_PUSH(p->context, p->added, triangle);
    }
}

/* Moves the balls below the middle of their longest extent to the front, and returns how many they are. */
static int halve(dn_ball *balls, int count)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, balls[i].centre);
    int axis = v3_largest_axis(dn_aabb_sides(box)), below = 0;
    for (int i = 0; i < count; i++) {
        dn_ball ball = balls[i];
        if (ball.centre.at[axis] < dn_aabb_centre(box).at[axis]) {
            balls[i] = balls[below];
            balls[below++] = ball;
        }
    }
    return below;
}

static bool try_plug(plugger *p, const dn_ball *balls, int count, double reach)
{
    dn_poll(p->context);
    dn_point_list points = {0};
    for (int i = 0; i < count; i++)
        add_walls(p, &balls[i], reach, &points);
    dn_polytope hull = dn_polytope_of(p->context, points.items, points.count);
    dn_release(p->context, points.items);
    bool allowed = is_allowed(p, &hull);
    if (allowed)
        add_plug(p, &hull, p->space->mesh->triangle_parts[balls[0].nearest.triangle]);
    dn_polytope_release(p->context, &hull);
    return allowed;
}

static void plug(plugger *p, dn_ball *balls, int count)
{
    static const double reaches[] = {0.95, 0.6, 0.3}; /* a shorter plug leaves a rounded lip free */
    for (size_t i = 0; i < sizeof reaches / sizeof *reaches; i++)
        if (p->count == MAX_PLUGS || try_plug(p, balls, count, reaches[i]))
            return;
    int below = halve(balls, count);
    if (below > 0) {
        plug(p, balls, below);
        plug(p, balls + below, count - below);
    }
}

dn_mesh_additions dn_plug_gaps(dn_context *context, const dn_space *space, double radius, double slack,
                               const dn_rounded_hulls *reserved)
{
    dn_space exact = *space;
    exact.subvoxel_gaps_are_open = true;
    plugger p = {context, &exact, radius, slack, .reserved = reserved};
    dn_balls balls = dn_find_narrow_gaps(context, &exact, radius);
    int count = 0;
    for (int i = 0; i < balls.count; i++) {
        dn_ball_centre(&space->bvh, &balls.items[i]);
        if (balls.items[i].nearest.distance < radius && balls.items[i].nearest.distance > slack)
            balls.items[count++] = balls.items[i];
    }
    balls.count = count;
    dn_gaps gaps = dn_group_gaps(context, &space->bvh, balls);
    for (int i = 0; i < gaps.count; i++) {
        plug(&p, gaps.items[i].items, gaps.items[i].count);
        dn_release(context, gaps.items[i].items);
    }
    dn_release(context, gaps.items);
    dn_release(context, balls.items);
    return p.added;
}
