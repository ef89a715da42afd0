/* Samples the surface of a rigid body under a cup, by a ray cast through each sector. */
#include "sim/suction/on_solids.h"

typedef struct cup_rays {
    const dn_body_shape *shape;
    vec3 centre, axis, spokes[2]; /* in the shape's frame */
    double nearest, farthest;     /* the range of heights that count */
    double radius;
} cup_rays;

static cup_rays rays_of(const dn_cups *cups, const dn_tool_view *tool, const dn_body_shape *shape, int cup,
                        double key)
{
    const wide3_slot *place = &cups->work[cup / DN_WIDE].place;
    int lane = cup % DN_WIDE;
    bool was_on = cups->state[cup / DN_WIDE].surface_key.at[lane] == key;
    return (cup_rays){
        shape,
        v3_add(v3_sub(tool->origin, tool->middle), m3_mul(&tool->axes, wide3_at(place, lane))),
        v3_scale(tool->axes.axis[2], -1),
        {v3_scale(tool->axes.axis[0], cups->radius), v3_scale(tool->axes.axis[1], cups->radius)},
        -(cups->def.stroke + (was_on ? 0.05 : DN_SIDE_ENTRY)),
        cups->def.extension + cups->radius + 0.01,
        cups->radius};
}

static vec3 sector_place(const cup_rays *s, int sector)
{
    return v3_mul_add(v3_mul_add(s->centre, s->spokes[0], DN_SECTOR_COSINE(sector)), s->spokes[1],
                      DN_SECTOR_SINE(sector));
}

static bool may_hit(const cup_rays *s, const dn_convex *piece)
{
    vec3 offset = v3_sub(piece->centre, s->centre);
    double along = v3_dot(offset, s->axis);
    return v3_distance(offset, v3_scale(s->axis, dn_clamp(along, s->nearest, s->farthest))) <
           piece->bound + s->radius;
}

/* Fills the hit heights of the centre ray and then of each sector's. A miss is infinite. Returns the first
 * ray that hits, or -1. */
static int cast_rays(const cup_rays *s, int lines, double heights[1 + DN_SEAL_SECTORS],
                     vec3 normals[1 + DN_SEAL_SECTORS])
{
    int first = lines;
    for (int i = 0; i < lines; i++)
        heights[i] = INFINITY;
    for (const dn_convex *piece = s->shape->pieces; piece < s->shape->pieces + s->shape->count; piece++) {
        for (int i = may_hit(s, piece) ? 0 : lines; i < lines; i++) {
            vec3 normal;
            double height =
                dn_convex_raycast(piece, i == 0 ? s->centre : sector_place(s, i - 1), s->axis, &normal);
            if (height > s->nearest && height < dn_min(heights[i], s->farthest) &&
                v3_dot(normal, s->axis) < -DN_MIN_FACING) {
                heights[i] = height;
                normals[i] = normal;
                first = i < first ? i : first;
            }
        }
    }
    return first < lines ? first : -1;
}

void dn_gripper_raycast_solid(const dn_gripper *gripper, const dn_tool_view *tool, const dn_body_shape *shape,
                              double key)
{
    DN_EACH (cup, gripper->cups.count) {
        dn_cup_work *w = &gripper->cups.work[cup / DN_WIDE];
        cup_rays s = rays_of(&gripper->cups, tool, shape, cup, key);
        double heights[1 + DN_SEAL_SECTORS];
        vec3 normals[1 + DN_SEAL_SECTORS];
        int first = cast_rays(&s, 1, heights, normals);
        if (first < 0 && w->key.at[cup % DN_WIDE] == 0)
            first = cast_rays(&s, 1 + DN_SEAL_SECTORS, heights, normals);
        /* A hit by the rim alone ranks behind any hit by the centre ray. */
        double height = first > 0 ? s.farthest + heights[first] - s.nearest : heights[0];
        if (first >= 0 && height < w->nearest.at[cup % DN_WIDE]) {
            w->nearest.at[cup % DN_WIDE] = height;
            w->key.at[cup % DN_WIDE] = key;
        }
    }
}

/* Takes the tangent plane at the first ray that hits. The lip follows the rest of the shape, up to its
 * conformity. */
static vec3 fit_cup_plane(const dn_cups *cups, const dn_tool_view *tool, const cup_rays *s, dn_cup_work *w,
                          int lane)
{
    double heights[1 + DN_SEAL_SECTORS], offsets[DN_SEAL_SECTORS], mean = 0;
    vec3 normals[1 + DN_SEAL_SECTORS];
    int first = cast_rays(s, 1 + DN_SEAL_SECTORS, heights, normals), covered = 0;
    if (first < 0)
        return v3_scale(s->axis, -1);
    vec3 normal = normals[first],
         point = v3_mul_add(first == 0 ? s->centre : sector_place(s, first - 1), s->axis, heights[first]);
    double per_slope = 1 / v3_dot(normal, s->axis),
           height = v3_dot(normal, v3_sub(point, s->centre)) * per_slope;
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        offsets[j] = heights[1 + j] - v3_dot(normal, v3_sub(point, sector_place(s, j))) * per_slope;
        if (offsets[j] < INFINITY)
            mean += (offsets[j] - mean) / ++covered;
    }
    for (int j = 0; j < DN_SEAL_SECTORS; j++)
        w->offsets[j].at[lane] =
            dn_min(offsets[j] - dn_clamp(offsets[j] - mean, -cups->def.conformity, cups->def.conformity),
                   DN_NO_SURFACE);
    vec3 hit = v3_add(tool->middle, v3_mul_add(s->centre, s->axis, height));
    wide3_set_at(&w->hit, lane, hit);
    w->heights[0].at[lane] = height;
    w->covered.at[lane] = (double)covered / DN_SEAL_SECTORS;
    w->lip_stiffness.at[lane] = cups->def.lip_stiffness / DN_SEAL_SECTORS;
    w->porosity.at[lane] = first == 0 ? 0 : 1; /* A hole under the middle lets the air in. */
    return normal;
}

void dn_gripper_linearize_solid(const dn_gripper *gripper, const dn_tool_view *tool,
                                const dn_body_shape *shape, double key)
{
    const dn_cups *cups = &gripper->cups;
    DN_EACH_ROW (g, cups->groups) {
        wide3 normals = {wide_all(0), wide_all(0), wide_all(0)};
        DN_EACH_COLUMN (lane, DN_WIDE) {
            if (cups->work[g].key.at[lane] != key)
                continue;
            cup_rays s = rays_of(cups, tool, shape, g * DN_WIDE + lane, key);
            vec3 normal = fit_cup_plane(cups, tool, &s, &cups->work[g], lane);
            int own = lane / DN_QUAD;
            normals.x[own] = normal.x;
            normals.y[own] = normal.y;
            normals.z[own] = normal.z;
        }
        dn_kernels_of(gripper)->linearize_solid(cups, tool, g, normals, key);
    }
}
