/* The bodies of the SIMD geometry kernels, compiled once for each instruction set. */
#include "core/base/assert.h"
#include "core/geometry/bvh.h"
#include "core/geometry/gjk_impl.h"

static inline lanes dot_quads(const dn_quads8 *q, dn_quad d)
{
    return q->x * d.x + q->y * d.y + q->z * d.z;
}

static inline lanes distance2_quads(const dn_quads8 *q, dn_quad p)
{
    lanes x = q->x - p.x, y = q->y - p.y, z = q->z - p.z;
    return x * x + y * y + z * z;
}

static float height(const dn_quads8 *planes, int groups, dn_quad point)
{
    lanes depth = lanes_all(1e30F);
    for (int i = 0; i < groups; i++)
        depth = lanes_min(depth, planes[i].w - dot_quads(planes + i, point));
    return -lanes_least(depth);
}

static int highest_plane(const dn_quads8 *planes, int groups, dn_quad point)
{
    float minimum = -1e-6F;
    int highest = -1;
    for (int i = 0; i < groups; i++) {
        lanes depth = planes[i].w - dot_quads(planes + i, point);
        if (lanes_less(depth, lanes_all(minimum))) {
            minimum = lanes_least(depth);
            highest = i * DN_LANES + lanes_find_least(depth, minimum);
        }
    }
    return highest;
}

static int crossed_plane(const dn_quads8 *planes, int groups, const dn_points8 *points, int point_groups,
                         dn_quad bound)
{
    for (int i = 0; i < groups; i++) {
        unsigned near = lanes_less(planes[i].w, dot_quads(planes + i, bound) + bound.w);
        for (; near; near &= near - 1) {
            int index = i * DN_LANES + __builtin_ctz(near);
            dn_quad plane = dn_quad_at(planes, (unsigned)index);
            lanes top = dot_points(points, plane);
            for (int k = 1; k < point_groups; k++)
                top = lanes_max(top, dot_points(points + k, plane));
            if (lanes_less(lanes_all(plane.w), top))
                return index;
        }
    }
    return -1;
}

static float max_height_above(const dn_points8 *points, const int *starts, const dn_quads8 *spheres, int runs,
                              dn_quad plane, int *index)
{
    float top = plane.w;
    for (int first = 0; first < runs; first += DN_LANES, spheres++) {
        unsigned near = lanes_less(lanes_all(top), dot_quads(spheres, plane) + spheres->w);
        for (near &= runs - first < DN_LANES ? (1U << (runs - first)) - 1 : ~0U; near; near &= near - 1) {
            const int *start = starts + first + __builtin_ctz(near);
            for (int group = start[0]; group < start[1]; group++) {
                lanes along = dot_points(points + group, plane);
                if (lanes_less(lanes_all(top), along)) {
                    top = -lanes_least(-along);
                    *index = group * DN_LANES + lanes_find_least(-along, -top);
                }
            }
        }
    }
    return top - plane.w;
}

static int cull(const dn_quads8 *spheres, dn_lane_set *sets, int set_count, dn_quad plane, float radius_scale)
{
    int kept = 0;
    for (int i = 0; i < set_count; i++) {
        dn_lane_set set = sets[i];
        const dn_quads8 *group = spheres + set.group;
        set.bits &= lanes_less(dot_quads(group, plane) - group->w * radius_scale, lanes_all(plane.w));
        sets[kept] = set;
        kept += set.bits != 0;
    }
    return kept;
}

static int nearest_sphere(const dn_quads8 *spheres, const dn_lane_set *sets, int set_count, dn_quad point)
{
    float minimum = INFINITY;
    int nearest = -1;
    for (int i = 0; i < set_count; i++) {
        const dn_quads8 *group = spheres + sets[i].group;
        lanes gap = lanes_sqrt(distance2_quads(group, point)) - group->w;
        for (unsigned bits = sets[i].bits & lanes_less(gap, lanes_all(minimum)); bits; bits &= bits - 1) {
            int lane = __builtin_ctz(bits);
            if (gap[lane] < minimum) {
                minimum = gap[lane];
                nearest = sets[i].group * DN_LANES + lane;
            }
        }
    }
    return nearest;
}

static int overlapping(const dn_quads8 *spheres, int groups, dn_quad probe, dn_lane_set *sets, int max_sets)
{
    int count = 0;
    for (int i = 0; i < groups && count < max_sets; i++) {
        lanes reach = lanes_max(spheres[i].w + probe.w, lanes_all(0));
        unsigned bits = lanes_less(distance2_quads(spheres + i, probe), reach * reach);
        if (bits)
            sets[count++] = (dn_lane_set){i, bits};
    }
    return count;
}

/* Returns the squared 2D distance from (x, y) to the segment from the origin to (end_x, end_y). */
static inline lanes segment_distance2(lanes x, lanes y, lanes end_x, lanes end_y, lanes inverse_length2)
{
    lanes t = lanes_min(lanes_max((x * end_x + y * end_y) * inverse_length2, lanes_all(0)), lanes_all(1));
    x -= t * end_x;
    y -= t * end_y;
    return x * x + y * y;
}

static inline lanes leaf_distance2(const dn_bvh_leaf *leaf, dn_quad p)
{
    const lanes zero = lanes_all(0);
    lanes dx = p.x - leaf->origin.x, dy = p.y - leaf->origin.y, dz = p.z - leaf->origin.z;
    lanes x = dx * leaf->along.x + dy * leaf->along.y + dz * leaf->along.z;
    lanes y = dx * leaf->across.x + dy * leaf->across.y + dz * leaf->across.z;
    lanes z = dx * leaf->normal.x + dy * leaf->normal.y + dz * leaf->normal.z;
    lanes back_x = leaf->base - x, back_apex = leaf->base - leaf->apex_x;
    lanes between_ends = lanes_min(x, back_x), past_end = lanes_min(between_ends, zero);
    lanes edge_distance2 =
        lanes_min(segment_distance2(x, y, leaf->apex_x, leaf->apex_y, leaf->inverse_left2),
                  segment_distance2(back_x, y, back_apex, leaf->apex_y, leaf->inverse_right2));
    edge_distance2 = lanes_min(edge_distance2, past_end * past_end + y * y);
    lanes under_sides = lanes_min(x * leaf->apex_y - y * leaf->apex_x, back_x * leaf->apex_y - y * back_apex);
    lanes inside = lanes_min(lanes_min(y, between_ends), under_sides);
    return lanes_if_less(zero, inside, zero, edge_distance2) + z * z;
}

static inline lanes box_distance2(const dn_bvh_node *node, dn_quad p)
{
    const lanes zero = lanes_all(0);
    lanes x = lanes_max(lanes_max(node->low.x - p.x, p.x - node->high.x), zero);
    lanes y = lanes_max(lanes_max(node->low.y - p.y, p.y - node->high.y), zero);
    lanes z = lanes_max(lanes_max(node->low.z - p.z, p.z - node->high.z), zero);
    return x * x + y * y + z * z;
}

static int nearest_triangle(const dn_bvh *bvh, dn_quad point)
{
    struct {
        int child;
        float distance2;
    } stack[DN_BVH_STACK];
    int depth = 0, child = 0, slot = -1;
    float best = point.w * point.w;
    for (;;) {
        if (child < 0) {
            lanes distance2 = leaf_distance2(bvh->leaves + ~child, point);
            float minimum = lanes_least(distance2);
            if (minimum < best) {
                best = minimum;
                slot = ~child * DN_LANES + lanes_find_least(distance2, minimum);
            }
        } else {
            const dn_bvh_node *node = bvh->nodes + child;
            lanes distance2 = box_distance2(node, point);
            unsigned near = lanes_less(distance2, lanes_all(best));
            if (near) {
                int first = lanes_find_least(distance2, lanes_least(distance2));
                for (near &= ~(1U << first); near; near &= near - 1) {
                    int lane = __builtin_ctz(near);
                    stack[depth].child = node->children[lane];
                    stack[depth++].distance2 = distance2[lane];
                }
                child = node->children[first];
                continue;
            }
        }
        while (depth > 0 && stack[depth - 1].distance2 >= best)
            depth--;
        if (depth == 0)
            return slot;
        child = stack[--depth].child;
    }
}

/* Approximates atan2 by Abramowitz and Stegun 4.4.47, on the smaller ratio. It is 0 where `rise` is. */
static inline lanes arc_tangent(lanes rise, lanes run)
{
    const lanes zero = lanes_all(0);
    lanes y = lanes_max(rise, -rise), x = lanes_max(run, -run);
    lanes t = lanes_min(x, y) / (lanes_max(x, y) + 1e-37F), t2 = t * t;
    lanes angle =
        t * (0.999866F + t2 * (-0.3302995F + t2 * (0.180141F + t2 * (-0.085133F + t2 * 0.0208351F))));
    angle = lanes_if_less(x, y, (float)(DN_PI / 2) - angle, angle);
    angle = lanes_if_less(run, zero, (float)DN_PI - angle, angle);
    return lanes_if_less(rise, zero, -angle, lanes_if_less(zero, rise, angle, zero));
}

/* Uses the formula of Van Oosterom and Strackee 1983, in each triangle's local frame. */
static inline lanes solid_angles(const dn_bvh *bvh, int index, dn_quad p)
{
    const dn_bvh_leaf *leaf = bvh->leaves + index;
    lanes dx = leaf->origin.x - p.x, dy = leaf->origin.y - p.y, dz = leaf->origin.z - p.z;
    lanes x = dx * leaf->along.x + dy * leaf->along.y + dz * leaf->along.z;
    lanes y = dx * leaf->across.x + dy * leaf->across.y + dz * leaf->across.z;
    lanes z = dx * leaf->normal.x + dy * leaf->normal.y + dz * leaf->normal.z;
    lanes bx = x + leaf->base, cx = x + leaf->apex_x, cy = y + leaf->apex_y, yy = y * y + z * z,
          yc = y * cy + z * z;
    lanes a = lanes_sqrt(x * x + yy), b = lanes_sqrt(bx * bx + yy), c = lanes_sqrt(cx * cx + cy * cy + z * z);
    lanes run = a * b * c + (x * bx + yy) * c + (bx * cx + yc) * a + (cx * x + yc) * b;
    return lanes_if_less((lanes){0, 1, 2, 3, 4, 5, 6, 7},
                         lanes_all((float)(bvh->slot_count - index * DN_LANES)),
                         2 * arc_tangent(z * leaf->base * leaf->apex_y, run), lanes_all(0));
}

/* Barnes-Hut traversal. Each lane has a sum of its own. */
static double winding(const dn_bvh *bvh, dn_quad point, float beta)
{
    int stack[DN_BVH_STACK];
    stack[0] = 0;
    lanes angles = lanes_all(0);
    for (int depth = 1; depth > 0;) {
        DN_ASSERT(depth <= DN_BVH_STACK);
        int node = stack[--depth];
        const dn_bvh_dipoles *dipoles = bvh->dipoles + node;
        const int *children = bvh->nodes[node].children;
        lanes x = dipoles->spheres.x - point.x, y = dipoles->spheres.y - point.y,
              z = dipoles->spheres.z - point.z;
        lanes distance = lanes_sqrt(x * x + y * y + z * z) + 1e-10F, reach = beta * dipoles->spheres.w;
        lanes flux = x * dipoles->areas.x + y * dipoles->areas.y + z * dipoles->areas.z;
        angles += lanes_if_less(distance, reach, lanes_all(0), flux / (distance * distance * distance));
        for (unsigned near = lanes_less(distance, reach); near; near &= near - 1) {
            int child = children[__builtin_ctz(near)];
            if (child < 0)
                angles += solid_angles(bvh, ~child, point);
            else
                stack[depth++] = child;
        }
    }
    double angle = 0;
    for (int lane = 0; lane < DN_LANES; lane++)
        angle += angles[lane];
    return angle / (4 * DN_PI);
}

static const dn_kernels kernels = {
    support,       height,           crossed_plane, cull, nearest_sphere, overlapping, nearest_triangle,
    highest_plane, max_height_above, winding,       gjk};
