/* The SIMD kernels that find the surface under each cup, and its Jacobian over the object's DOFs. */
#include "sim/suction/cups.h"

static inline wide3 wide3_all(vec3 v)
{
    return (wide3){wide_all(v.x), wide_all(v.y), wide_all(v.z)};
}

static inline wide wide3_along(wide3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline wide3 wide3_from(vec3 origin, const mat3 *axes, wide3 local)
{
    wide3 point = wide3_step(wide3_all(origin), wide3_all(axes->axis[0]), local.x);
    return wide3_step(wide3_step(point, wide3_all(axes->axis[1]), local.y), wide3_all(axes->axis[2]),
                      local.z);
}

/* Returns a mask that is zero where the keys differ. */
static inline wide_mask has_key(wide keys, double key)
{
    return (wide_mask)(keys == key);
}

static inline bool any_lane(wide_mask mask)
{
    return wide_any_less(wide_all(0), (wide)(mask & (wide_mask)wide_all(1)));
}

static inline wide masked(wide_mask mask, wide value)
{
    return (wide)(mask & (wide_mask)value);
}

/* Returns a face's own axes: its two sides, and its normal. */
static inline mat3 face_axes(int face)
{
    return (mat3){{m3_identity().axis[dn_face_axis(face, 0)], m3_identity().axis[dn_face_axis(face, 1)],
                   dn_face_normal(face)}};
}

static inline dn_tool_view in_face(const dn_tool_view *tool, const mat3 *axes)
{
    dn_tool_view seen = {.origin = m3_mul_transposed(axes, v3_sub(tool->origin, tool->middle))};
    for (int k = 0; k < 3; k++)
        seen.axes.axis[k] = m3_mul_transposed(axes, tool->axes.axis[k]);
    return seen;
}

static void raycast_face(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face, double key)
{
    mat3 axes = face_axes(face->face);
    dn_tool_view seen = in_face(tool, &axes);
    vec3 up = seen.axes.axis[2], half = v3_scale(m3_mul_transposed(&axes, face->modes->sides), 0.5);
    double reach = cups->def.extension + cups->radius + 2 * face->deflection + 0.01;
    if (up.z <= DN_MIN_FACING)
        return;
    DN_EACH_ROW (g, cups->groups) {
        dn_cup_work *w = dn_cup_work_of(cups, g);
        wide3 centre = wide3_from(seen.origin, &seen.axes, wide3_get(&w->place));
        wide height = (centre.z - fabs(half.z)) * (1 / up.z);
        wide outside = wide_max(wide_abs(centre.x - height * up.x) - half.x,
                                wide_abs(centre.y - height * up.y) - half.y);
        wide_mask meets = (wide_mask)(outside < cups->radius) &
                          (wide_mask)(height < wide_min(w->nearest.wide, wide_all(reach))) &
                          (wide_mask)(w->is_real.wide > 0) &
                          ((wide_mask)(height > -(cups->def.stroke + face->deflection + DN_SIDE_ENTRY)) |
                           has_key(dn_cup_vars_of(cups, g)->surface_key.wide, key));
        wide_put(meets, &w->key, wide_all(key));
        wide_put(meets, &w->nearest, height);
    }
}

/* Fills the rigid part of the Jacobian. The surface is the zero set of a function with the gradient `normal`,
 * so it moves along the axis by that function's change over its slope. Returns one over that slope. */
static inline wide linearize_plane(const dn_cups *cups, const dn_tool_view *tool, int group, wide_mask mask,
                                   wide3 normal, wide3 spokes[2])
{
    dn_cup_work *w = dn_cup_work_of(cups, group);
    dn_cup_vars *state = dn_cup_vars_of(cups, group);
    wide_slot *rows = dn_cup_jacobian(cups, group);
    wide3 axis = wide3_all(v3_scale(tool->axes.axis[2], -1)),
          across[2] = {wide3_all(tool->axes.axis[0]), wide3_all(tool->axes.axis[1])};
    wide per_slope = 1 / wide_min(wide3_dot(normal, axis), wide_all(-0.1));
    wide3 push = {normal.x * per_slope, normal.y * per_slope, normal.z * per_slope};
    wide3 hit = wide3_get(&w->hit);
    for (int k = 0; k < 3; k++) {
        wide3 lever = hit;
        if (k > 0) {
            wide rise = -cups->radius * wide3_dot(push, across[k - 1]);
            wide_put(mask, &w->heights[k], rise);
            lever = spokes[k - 1] =
                wide3_step(wide3_all(v3_scale(tool->axes.axis[k - 1], cups->radius)), axis, rise);
        }
        wide3 shift = k == 0 ? push : wide3_all(v3(0, 0, 0)), turn = wide3_cross(lever, push);
        wide_put(mask, &rows[k], shift.x);
        wide_put(mask, &rows[3 + k], shift.y);

        wide_put(mask, &rows[6 + k], shift.z);
        wide_put(mask, &rows[9 + k], turn.x);
        wide_put(mask, &rows[12 + k], turn.y);

        wide_put(mask, &rows[15 + k], turn.z);
    }

    wide_mask is_new = mask & ((wide_mask)(state->surface_key.wide != w->key.wide) |
                               (wide_mask)(state->compression.wide <= 0));
    if (any_lane(is_new)) {
        wide3_put(is_new, &state->anchor, hit);
        wide3_put(is_new, &state->anchor_direction, across[0]);
        for (int k = 0; k < 3; k++)
            wide_put(is_new, &state->shears[k], wide_all(0));
    }
    wide3 anchor = wide3_get(&state->anchor), stretch = wide3_sub(anchor, hit);
    wide3 anchor_direction = wide3_scale(wide3_get(&state->anchor_direction), wide_all(cups->radius));
    for (int k = 0; k < 3; k++) {
        wide3 along = across[k > 0], turn = wide3_cross(k < 2 ? anchor : anchor_direction, along);
        wide3 shift = k < 2 ? along : wide3_all(v3(0, 0, 0));
        wide_slot *row = w->shear_jacobian[k];
        wide_put(mask, &w->shears[k], wide3_dot(k < 2 ? stretch : anchor_direction, along));
        wide_put(mask, &row[0], shift.x);
        wide_put(mask, &row[1], shift.y);
        wide_put(mask, &row[2], shift.z);
        wide_put(mask, &row[3], turn.x);
        wide_put(mask, &row[4], turn.y);
        wide_put(mask, &row[5], turn.z);
    }
    wide3_put(mask, &w->axis, axis);
    wide3_put(mask, &w->across[0], across[0]);

    wide3_put(mask, &w->across[1], across[1]);
    return per_slope;
}

static void linearize_solid(const dn_cups *cups, const dn_tool_view *tool, int group, wide3 normals,
                            double key)
{
    wide3 spokes[2];
    linearize_plane(cups, tool, group, has_key(dn_cup_work_of(cups, group)->key.wide, key), normals, spokes);
}

/* The sines and their slopes per metre, along one side of a face. */
typedef struct wide_waves {
    wide sine[DN_MAX_WAVES], slope[DN_MAX_WAVES];
} wide_waves;

static inline void waves_at(wide from_middle, double side, int count, wide_waves *waves)
{
    wide x = wide_clamp(from_middle * (1 / side), -0.5, 0.5), x2 = x * x;
    wide first_sine = DN_COSINE_PI(x2), first_cosine = -DN_SINE_PI(x, x2), sine = first_sine,
         cosine = first_cosine;
    for (int k = 0; k < count; k++) {
        waves->sine[k] = sine;
        waves->slope[k] = cosine * ((k + 1) * DN_PI / side);
        wide next = sine * first_cosine + cosine * first_sine;
        cosine = cosine * first_cosine - sine * first_sine;
        sine = next;
    }
}

static inline void find_overhang(const dn_cups *cups, dn_cup_work *w, wide_mask mask, wide3 hit,
                                 const wide3 spokes[2], const mat3 *axes, vec3 half)
{
    wide outside = wide_max(wide_abs(hit.x) - half.x, wide_abs(hit.y) - half.y), covered = wide_all(1);
    bool is_near_edge = wide_any_less(wide_all(-3 * cups->radius), masked(mask, outside + 9) - 9);
    wide x[2] = {wide3_along(spokes[0], axes->axis[0]), wide3_along(spokes[1], axes->axis[0])};
    wide y[2] = {wide3_along(spokes[0], axes->axis[1]), wide3_along(spokes[1], axes->axis[1])};
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        wide is_off = wide_all(0);
        if (is_near_edge) {
            outside =
                wide_max(wide_abs(hit.x + x[0] * DN_SECTOR_COSINE(j) + x[1] * DN_SECTOR_SINE(j)) - half.x,
                         wide_abs(hit.y + y[0] * DN_SECTOR_COSINE(j) + y[1] * DN_SECTOR_SINE(j)) - half.y);
            is_off = wide_where_less(wide_all(0), outside, wide_all(1));
            covered -= is_off * (1.0 / DN_SEAL_SECTORS);
        }
        wide_put(mask, &w->offsets[j], is_off * DN_NO_SURFACE);
    }
    wide_put(mask, &w->covered, covered);
}

static void linearize_face(const dn_cups *cups, const dn_tool_view *tool, const dn_face_view *face,
                           double key)
{
    mat3 axes = face_axes(face->face);
    dn_tool_view seen = in_face(tool, &axes);
    vec3 up = seen.axes.axis[2], sides = m3_mul_transposed(&axes, face->modes->sides);
    int waves = face->modes->waves;
    double lip_stiffness = 1 / (1 / cups->def.lip_stiffness + face->compliance) / DN_SEAL_SECTORS;
    DN_EACH_ROW (g, cups->groups) {
        dn_cup_work *w = dn_cup_work_of(cups, g);
        wide_mask mask = has_key(w->key.wide, key);
        if (!any_lane(mask))
            continue;
        wide3 hit = wide3_step(wide3_from(seen.origin, &seen.axes, wide3_get(&w->place)), wide3_all(up),
                               masked(mask, -w->nearest.wide));
        wide_waves u, v;
        waves_at(hit.x, sides.x, waves, &u);
        waves_at(hit.y, sides.y, waves, &v);
        wide deflection = wide_all(0);
        wide3 normal = wide3_all(v3(0, 0, 1)), spokes[2];
        for (int m = 0; m < waves; m++) {
            wide row = wide_all(0), row_slope = row;
            for (int n = 0; n < waves; n++) {
                row += face->q[m * waves + n] * v.sine[n];
                row_slope += face->q[m * waves + n] * v.slope[n];
            }
            deflection += u.sine[m] * row;
            normal.x -= u.slope[m] * row;
            normal.y -= u.sine[m] * row_slope;
        }
        wide rise = deflection / wide_max(wide3_along(normal, up), wide_all(0.1));
        hit = wide3_step(hit, wide3_all(up), rise);
        wide_put(mask, &w->heights[0], w->nearest.wide - rise);
        wide3_put(mask, &w->hit, wide3_from(tool->middle, &axes, hit));
        wide per_slope = linearize_plane(cups, tool, g, mask, wide3_from(v3(0, 0, 0), &axes, normal), spokes);

        wide_slot *rows = dn_cup_jacobian(cups, g) + 3 * DN_RIGID_DOFS;
        wide x[2] = {wide3_along(spokes[0], axes.axis[0]), wide3_along(spokes[1], axes.axis[0])};
        wide y[2] = {wide3_along(spokes[0], axes.axis[1]), wide3_along(spokes[1], axes.axis[1])};
        for (int m = 0; m < waves; m++) {
            wide sine = u.sine[m] * per_slope, slope = u.slope[m] * per_slope;
            for (int n = 0; n < waves; n++, rows += 3) {
                wide du = slope * v.sine[n], dv = sine * v.slope[n];
                wide_put(mask, &rows[0], sine * v.sine[n]);
                wide_put(mask, &rows[1], du * x[0] + dv * y[0]);

                wide_put(mask, &rows[2], du * x[1] + dv * y[1]);
            }
        }
        find_overhang(cups, w, mask, hit, spokes, &axes, v3_scale(sides, 0.5));
        wide_put(mask, &w->lip_stiffness, wide_all(lip_stiffness));
        wide_put(mask, &w->porosity, wide_all(face->porosity));
    }
}
