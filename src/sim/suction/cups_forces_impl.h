/* The SIMD kernels that solve the bellows and the lips' friction, and pass their forces and Hessian to the
 * solver. */
#include "sim/suction/cups_surface_impl.h"

enum {
    MAX_BELLOWS_ITERATIONS = 16,
    MAX_SUMS = DN_MAX_CUP_DOFS + DN_WIDE
};

static void displace(const dn_cups *cups, double key, const double *change, int count, double scale)
{
    DN_EACH_ROW (g, cups->groups) {
        dn_cup_work *w = dn_cup_work_of(cups, g);
        wide_mask mask = has_key(w->key.wide, key);
        if (!any_lane(mask))
            continue;
        const wide_slot *rows = dn_cup_jacobian(cups, g);
        wide heights[3] = {{0}}, shears[3] = {{0}};
        for (int i = 0; i < count; i++)
            for (int k = 0; k < 3; k++)
                heights[k] += rows[3 * i + k].wide * change[i];
        for (int i = 0; count > 0 && i < DN_RIGID_DOFS; i++)
            for (int k = 0; k < 3; k++)
                shears[k] += w->shear_jacobian[k][i].wide * change[i];
        for (int k = 0; k < 3; k++) {
            heights[k] = w->heights[k].wide + scale * heights[k];
            shears[k] = w->shears[k].wide + scale * shears[k];
        }
        for (int k = 0; k < 3; k++) {
            wide_put(mask, &w->trial_heights[k], heights[k]);
            wide_put(mask, &w->trial_shears[k], shears[k]);
        }
    }
}

/* Sums a value over the sectors, weighted by 1, cos and sin. Opposite sectors are taken together. */
static inline void ring_sums(const wide values[DN_SEAL_SECTORS], wide sums[3])
{
    wide odd[6], even = wide_all(0);
    for (int j = 0; j < 6; j++) {
        odd[j] = values[j] - values[j + 6];
        even += values[j] + values[j + 6];
    }
    sums[0] = even;
    sums[1] = odd[0] + DN_SECTOR_COSINE(1) * (odd[1] - odd[5]) + 0.5 * (odd[2] - odd[4]);
    sums[2] = odd[3] + DN_SECTOR_COSINE(1) * (odd[2] + odd[4]) + 0.5 * (odd[1] + odd[5]);
}

/* Fills the 3 x 3 stiffness matrix of springs at the sectors. */
static inline void ring_matrix(const wide values[DN_SEAL_SECTORS], wide matrix[6])
{
    wide sums[3], even[6];
    ring_sums(values, sums);
    for (int j = 0; j < 6; j++)
        even[j] = values[j] + values[j + 6];
    matrix[0] = sums[0];
    matrix[1] = sums[1];
    matrix[3] = sums[2];
    matrix[2] = even[0] + 0.75 * (even[1] + even[5]) + 0.25 * (even[2] + even[4]);
    matrix[4] = DN_SECTOR_COSINE(1) / 2 * ((even[1] + even[2]) - (even[4] + even[5]));
    matrix[5] = sums[0] - matrix[2];
}

static inline void ring_values(const wide heights[3], wide values[DN_SEAL_SECTORS])
{
    for (int j = 0; j < 6; j++) {
        wide tilt = heights[1] * DN_SECTOR_COSINE(j) + heights[2] * DN_SECTOR_SINE(j);
        values[j] = heights[0] + tilt;
        values[j + 6] = heights[0] - tilt;
    }
}

static inline void symmetric_mul(const wide m[6], const wide v[3], wide result[3])
{
    result[0] = m[0] * v[0] + m[1] * v[1] + m[3] * v[2];
    result[1] = m[1] * v[0] + m[2] * v[1] + m[4] * v[2];
    result[2] = m[3] * v[0] + m[4] * v[1] + m[5] * v[2];
}

static inline void symmetric_inverse(const wide m[6], wide inverse[6])
{
    wide c0 = m[2] * m[5] - m[4] * m[4], c1 = m[3] * m[4] - m[1] * m[5], c3 = m[1] * m[4] - m[2] * m[3];
    wide scale = 1 / (m[0] * c0 + m[1] * c1 + m[3] * c3);
    inverse[0] = c0 * scale;
    inverse[1] = c1 * scale;
    inverse[3] = c3 * scale;
    inverse[2] = (m[0] * m[5] - m[3] * m[3]) * scale;
    inverse[4] = (m[1] * m[3] - m[0] * m[4]) * scale;
    inverse[5] = (m[0] * m[2] - m[1] * m[1]) * scale;
}

/* The residual force on a bellows and its tangent stiffness, at one iterate. */
typedef struct bellows_system {
    wide force[3], stiffness[6];
    wide lip_force[3], lip_stiffness[6];
    wide vacuum, air_spring;
    wide slack; /* how far any sector may move before the active set changes */
} bellows_system;

static inline void add_limits(const dn_cups *cups, const wide z[3], bellows_system *b)
{
    const dn_gripper_def *def = &cups->def;
    wide tilt = wide_sqrt(z[1] * z[1] + z[2] * z[2]), zero = wide_all(0);
    double middle = (def->extension - def->stroke) / 2, half = (def->extension + def->stroke) / 2,
           each = def->limit_stiffness / DN_SEAL_SECTORS;
    wide room = half - wide_abs(z[0] - middle) - tilt;
    if (wide_any_less(room, zero)) {
        wide travels[DN_SEAL_SECTORS], forces[DN_SEAL_SECTORS], springs[DN_SEAL_SECTORS], sums[3], matrix[6];
        ring_values(z, travels);
        for (int j = 0; j < DN_SEAL_SECTORS; j++) {
            wide past = wide_abs(travels[j] - middle) - half;
            forces[j] = each * (wide_clamp(travels[j], -def->stroke, def->extension) - travels[j]);
            springs[j] = wide_where_less(zero, past, wide_all(each));
            b->slack = wide_min(b->slack, wide_abs(past));
        }
        ring_sums(forces, sums);
        ring_matrix(springs, matrix);
        for (int k = 0; k < 6; k++)
            b->stiffness[k] += matrix[k];
        for (int k = 0; k < 3; k++)
            b->force[k] += sums[k];
    } else {
        b->slack = wide_min(b->slack, room);
    }
    double limit = cups->tilt_limit, stiffness = def->limit_stiffness / 2;
    b->slack = wide_min(b->slack, wide_max(limit - tilt, wide_all(1e-6)));
    if (wide_any_less(wide_all(limit), tilt)) {
        wide per_tilt = 1 / (tilt + 1e-30),
             round = wide_where_less(wide_all(limit), tilt, stiffness * (1 - limit * per_tilt));
        wide radial =
            wide_where_less(wide_all(limit), tilt, stiffness * limit * per_tilt * per_tilt * per_tilt);
        b->force[1] -= round * z[1];
        b->force[2] -= round * z[2];
        b->stiffness[2] += round + radial * z[1] * z[1];
        b->stiffness[4] += radial * z[1] * z[2];

        b->stiffness[5] += round + radial * z[2] * z[2];
    }
}

/* Evaluates C z' + K z = pressure and lip loads, by backward Euler. The bellows is a ring of springs. */
static inline void evaluate_bellows(const dn_cups *cups, const dn_cup_work *w, const dn_cup_vars *state,
                                    const wide z[3], bellows_system *b)
{
    const dn_gripper_def *def = &cups->def;
    const wide zero = wide_all(0);
    wide overlap[3] = {z[0] - w->trial_heights[0].wide, z[1] - w->trial_heights[1].wide,
                       z[2] - w->trial_heights[2].wide};
    wide pressed[DN_SEAL_SECTORS], springs[DN_SEAL_SECTORS];
    ring_values(overlap, pressed);
    b->slack = wide_all(1);
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        wide depth = pressed[j] - w->offsets[j].wide;
        springs[j] = wide_where_less(zero, depth, w->lip_stiffness.wide);
        pressed[j] = springs[j] * depth;
        b->slack = wide_min(b->slack, wide_abs(depth));
    }
    ring_sums(pressed, b->lip_force);
    ring_matrix(springs, b->lip_stiffness);
    for (int k = 0; k < 6; k++)
        b->stiffness[k] = b->lip_stiffness[k];
    double damping = def->bellows_damping / cups->substep;
    for (int k = 0; k < 3; k++) {
        double fraction = k == 0 ? 1 : def->bellows_area / def->lip_area / 2;
        b->force[k] = -b->lip_force[k] -
                      fraction * (def->bellows_stiffness * z[k] + damping * (z[k] - state->bellows[k].wide));
        b->stiffness[k * (k + 3) / 2] += fraction * (def->bellows_stiffness + damping);
    }
    /* The air in the chamber is a spring too. If it lagged by a substep, it would feed any oscillation. */
    wide area = def->lip_area * w->covered.wide, ring = area - def->bellows_area;
    b->air_spring = masked((wide_mask)(w->key.wide == state->surface_key.wide), state->air_spring.wide);
    b->vacuum = state->vacuum.wide + b->air_spring * (def->bellows_area * (z[0] - state->bellows[0].wide) -
                                                      area * (overlap[0] + DN_OPEN_LIFT + state->lift.wide));
    b->force[0] += b->vacuum * ring;
    b->stiffness[0] += b->air_spring * ring * ring;
    add_limits(cups, z, b);
}

/* Uses Newton's method. The springs are piecewise linear, so a step that keeps the active set is exact. */
static inline void solve_bellows(const dn_cups *cups, dn_cup_work *w, const dn_cup_vars *state)
{
    bellows_system b;
    wide compliance[6], step[3], extra[3], bellows[3];
    wide_get(w->bellows, 3, bellows);
    for (int count = 1;; count++) {
        evaluate_bellows(cups, w, state, bellows, &b);
        symmetric_inverse(b.stiffness, compliance);
        symmetric_mul(compliance, b.force, step);
        bool is_exact =
            !wide_any_less(b.slack + 1e-9, wide_abs(step[0]) + wide_abs(step[1]) + wide_abs(step[2]));
        /* Damped steps break the cycles that Newton's method can fall into. */
        for (int k = 0; k < 3; k++)
            bellows[k] += step[k] *= is_exact || count < 4 ? 1 : 0.6;
        if (is_exact || count == MAX_BELLOWS_ITERATIONS)
            break;
    }
    const wide *lip = b.lip_stiffness;
    symmetric_mul(lip, step, extra);
    for (int k = 0; k < 3; k++) {
        w->bellows[k].wide = bellows[k];
        w->height_forces[k].wide = b.lip_force[k] + extra[k];
    }
    w->compression.wide = wide_max(w->height_forces[0].wide, wide_all(0));
    wide area = cups->def.lip_area * w->covered.wide, ring = area - cups->def.bellows_area;
    w->height_forces[0].wide -= (b.vacuum - b.air_spring * ring * step[0]) * area;

    /* Condense the bellows out: the lip and the air act in series with it. */
    const wide columns[3][3] = {{lip[0] + b.air_spring * area * ring, lip[1], lip[3]},
                                {lip[1], lip[2], lip[4]},
                                {lip[3], lip[4], lip[5]}};
    for (int i = 0, entry = 0; i < 3; i++) {
        symmetric_mul(compliance, columns[i], extra);
        for (int k = 0; k <= i; k++, entry++)
            w->height_stiffness[entry].wide =
                lip[entry] - (columns[k][0] * extra[0] + columns[k][1] * extra[1] + columns[k][2] * extra[2]);
    }
    w->height_stiffness[0].wide += b.air_spring * area * area;
}

/* Coulomb friction is a spring and a damper, in series with a slider. */
static inline void solve_friction(const dn_cups *cups, dn_cup_work *w, const dn_cup_vars *state)
{
    double damping = cups->def.lateral_damping / cups->substep,
           stiffness = cups->def.lateral_stiffness + damping;
    wide force[3];
    for (int k = 0; k < 3; k++)
        force[k] = damping * state->shears[k].wide - stiffness * w->trial_shears[k].wide;
    wide size = wide_sqrt(force[0] * force[0] + force[1] * force[1] + force[2] * force[2]),
         limit = cups->def.friction * w->compression.wide;
    wide fraction = wide_min(limit / (size + 1e-30), wide_all(1));
    for (int k = 0; k < 3; k++)
        w->shear_forces[k].wide = force[k] * fraction;
    w->shear_stiffness.wide = stiffness * fraction;
}

static void update_forces(const dn_cups *cups)
{
    DN_EACH_ROW (g, cups->groups)
        solve_bellows(cups, dn_cup_work_of(cups, g), dn_cup_vars_of(cups, g));
    DN_EACH_ROW (g, cups->groups)
        solve_friction(cups, dn_cup_work_of(cups, g), dn_cup_vars_of(cups, g));
}

static inline wide along_row(const wide_slot row[3], const wide forces[3])
{
    return row[0].wide * forces[0] + row[1].wide * forces[1] + row[2].wide * forces[2];
}

static inline wide along_shear_rows(const dn_cup_work *w, int coordinate, const wide forces[3])
{
    return w->shear_jacobian[0][coordinate].wide * forces[0] +
           w->shear_jacobian[1][coordinate].wide * forces[1] +
           w->shear_jacobian[2][coordinate].wide * forces[2];
}

/* Adds `scale` times the horizontal sum of each of `count` wides to its DOF. They are padded to whole
 * groups. */
static inline void add_sums(const wide *sums, int count, double scale, const int *dofs, double *targets)
{
    for (int first = 0; first < count; first += DN_WIDE) {
        wide totals = scale * wide_sums(sums[first], sums[first + 1], sums[first + 2], sums[first + 3]);
        DN_EACH (k, count - first < DN_WIDE ? count - first : DN_WIDE)
            targets[dofs[first + k]] += totals[k / DN_QUAD];
    }
}

static void gather_forces(const dn_cups *cups, double key, int count, double *forces)
{
    wide sums[MAX_SUMS];
    for (int i = 0; i < count + DN_WIDE - 1; i++)
        sums[i] = wide_all(0);
    DN_EACH_ROW (g, cups->groups) {
        const dn_cup_work *w = dn_cup_work_of(cups, g);
        wide_mask mask = has_key(w->key.wide, key);
        if (!any_lane(mask))
            continue;
        const wide_slot *rows = dn_cup_jacobian(cups, g);
        wide f[3], t[3];
        wide_get(w->height_forces, 3, f);
        wide_get(w->shear_forces, 3, t);
        for (int i = 0; i < count; i++) {
            wide sum = along_row(rows + 3 * i, f);
            if (i < DN_RIGID_DOFS)
                sum += along_shear_rows(w, i, t);
            sums[i] += masked(mask, sum);
        }
    }
    for (int first = 0; first < count; first += DN_WIDE) {
        wide totals = wide_sums(sums[first], sums[first + 1], sums[first + 2], sums[first + 3]);
        DN_EACH (k, DN_WIDE)
            forces[first + k] = totals[k / DN_QUAD];
    }
}

static void add_hessian(const dn_cups *cups, double key, int count, const int *dofs, double scale,
                        double **rows)
{
    for (int i = 0; i < count; i++) {
        wide sums[MAX_SUMS];
        for (int j = 0; j < i + DN_WIDE; j++)
            sums[j] = wide_all(0);
        DN_EACH_ROW (g, cups->groups) {
            const dn_cup_work *w = dn_cup_work_of(cups, g);
            wide_mask mask = has_key(w->key.wide, key) & (wide_mask)(w->height_stiffness[0].wide > 0);
            if (!any_lane(mask))
                continue;
            const wide_slot *row = dn_cup_jacobian(cups, g);
            wide stiffness[6], own[3], f[3];
            wide_get(w->height_stiffness, 6, stiffness);
            wide_get(row + 3 * i, 3, own);
            symmetric_mul(stiffness, own, f);
            for (int k = 0; k < 3; k++)
                f[k] = masked(mask, f[k]);
            for (int j = 0; j <= i; j++)
                sums[j] += along_row(row + 3 * j, f);
            if (i >= DN_RIGID_DOFS)
                continue;
            for (int k = 0; k < 3; k++)
                f[k] = masked(mask, w->shear_stiffness.wide * w->shear_jacobian[k][i].wide);
            for (int j = 0; j <= i; j++)
                sums[j] += along_shear_rows(w, j, f);
        }
        add_sums(sums, i + 1, scale, dofs, rows[dofs[i]]);
    }
}
