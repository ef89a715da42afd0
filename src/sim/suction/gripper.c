/* Builds a gripper, and solves the pneumatics of its pump, manifold and vent. */
#include "sim/suction/gripper.h"

#include "core/base/assert.h"

/* The lip and the bottomed bellows give this much, in m, besides what the vacuum draws, before the cup counts
 * as crushed. */
#define SQUEEZE 0.01

/* This is the curve of one Piab COAX Si08-3 ejector at 0.6 MPa, from its data sheet. */
static const double default_pump[][2] = {{0, 1.34e-3},    {10e3, 0.73e-3}, {20e3, 0.55e-3},
                                         {30e3, 0.35e-3}, {40e3, 0.23e-3}, {50e3, 0.17e-3},
                                         {60e3, 0.13e-3}, {70e3, 0.08e-3}, {75e3, 0}};

static vec3 cup_place(const dn_gripper_def *def, int cup)
{
    if (def->cup_positions)
        return v3_load(def->cup_positions + 3 * (size_t)cup);
    int column = cup % def->cups[0], row = cup / def->cups[0];
    return v3((column - (def->cups[0] - 1) / 2.0) * def->pitch[0],
              (row - (def->cups[1] - 1) / 2.0) * def->pitch[1], 0);
}

static dn_gripper_def without_pointers(dn_gripper_def def)
{
    def.name = NULL;
    def.cup_positions = NULL;
    def.drive = NULL;
    def.chirp = NULL;
    def.vacuum = NULL;
    def.pump_curve = NULL;
    def.trajectory = NULL;
    return def;
}

dn_gripper dn_gripper_build(dn_context *context, dn_pool *pool, const dn_gripper_def *def, const char *prefix,
                            int max_face_modes, double substep)
{
    DN_ASSERT(max_face_modes <= DN_MAX_FACE_MODES);
    int count = def->cup_positions ? (int)def->cup_position_count : def->cups[0] * def->cups[1],
        groups = dn_wide_groups(count);
    double radius = sqrt(def->lip_area / DN_PI);
    const double(*pump)[2] = def->pump_curve ? (const void *)def->pump_curve : default_pump;
    size_t pump_points = def->pump_curve ? def->pump_point_count : sizeof default_pump / sizeof *default_pump;
    dn_gripper gripper = {.cups = {.def = without_pointers(*def),
                                   .count = count,
                                   .groups = groups,
                                   .radius = radius,
                                   .substep = substep,
                                   .tilt_limit = radius * tan(def->tilt_limit * DN_PI / 180),
                                   .opening = -expm1(-substep / def->opening_time),
                                   .sealing = -expm1(-substep / def->sealing_time),
                                   .healing = -expm1(-substep / def->healing_time),
                                   .work = DN_POOL_NEW(context, pool, dn_cup_work, groups),
                                   .max_dofs = DN_RIGID_DOFS + max_face_modes,
                                   .jacobian = DN_POOL_NEW(context, pool, wide_slot,
                                                           3 * groups * (DN_RIGID_DOFS + max_face_modes))},
                          .kernels = dn_cup_kernels_best(),
                          .events = DN_POOL_COPY(context, pool, def->vacuum, def->vacuum_count),
                          .event_count = (int)def->vacuum_count,
                          .pump = DN_POOL_COPY(context, pool, pump, pump_points),
                          .pump_points = (int)pump_points};
    for (int cup = 0; cup < count; cup++) {
        dn_cup_work *w = &gripper.cups.work[cup / DN_WIDE];
        vec3 place = cup_place(def, cup);
        for (int other = 0; other < cup; other++)
            if (v3_distance(place, cup_place(def, other)) < 1.99 * radius)
                dn_fail(context, DN_INVALID_INPUT,
                        "%s%s puts two cups %g m apart, so that they overlap; it must be at least the lip's "
                        "diameter, %.4g m",
                        prefix, def->cup_positions ? "cups" : "pitch",
                        v3_distance(place, cup_place(def, other)), 2 * radius);
        int lane = cup % DN_WIDE;
        wide3_set_at(&w->place, lane, place);
        w->is_real.at[lane] = 1;
        gripper.depth = dn_max(gripper.depth, fabs(place.z));
        gripper.extent = dn_max(gripper.extent, v3_length(place) + radius);
    }
    return gripper;
}

int dn_gripper_events_until(const dn_gripper *gripper, double time)
{
    int low = 0, high = gripper->event_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (gripper->events[middle].time <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void dn_gripper_apply_events(const dn_gripper *gripper, double from, double to)
{
    int count = dn_gripper_events_until(gripper, to);
    if (count > 0 && gripper->events[count - 1].time > from)
        gripper->state->mode = gripper->events[count - 1].vacuum;
}

void dn_gripper_clear(const dn_gripper *gripper)
{
    const dn_cups *cups = &gripper->cups;
    const wide zero = wide_all(0);
    DN_EACH_ROW (g, cups->groups) {
        dn_cup_work *w = dn_cup_work_of(cups, g);
        w->key.wide = w->covered.wide = w->lip_stiffness.wide = w->porosity.wide = zero;
        w->nearest.wide = wide_all(DN_NO_SURFACE);
        wide3_set(&w->hit, (wide3){zero, zero, zero});
        for (int k = 0; k < 2; k++)
            wide3_set(&w->across[k], (wide3){zero, zero, zero});
        for (int k = 0; k < 3; k++) {
            w->heights[k].wide = w->trial_heights[k].wide = k == 0 ? w->nearest.wide : zero;
            w->shears[k].wide = w->trial_shears[k].wide = zero;
            w->bellows[k].wide = dn_cup_vars_of(cups, g)->bellows[k].wide;
        }
        for (int j = 0; j < DN_SEAL_SECTORS; j++)
            w->offsets[j].wide = zero;
    }
}

/* The pump's curve is piecewise linear, so the flow balance is solved one segment at a time. */
static double pumped_vacuum(const dn_gripper *gripper, dn_air_balance balance)
{
    double scale = DN_ATMOSPHERE * gripper->cups.def.ejectors;
    for (int i = 1; i < gripper->pump_points; i++) {
        const double *from = gripper->pump[i - 1], *to = gripper->pump[i];
        double slope = scale * (to[1] - from[1]) / (to[0] - from[0]);
        double vacuum = (balance.inflow + scale * from[1] - slope * from[0]) / (balance.conductance - slope);
        if (vacuum <= to[0])
            return vacuum;
    }
    return balance.inflow / balance.conductance;
}

void dn_gripper_commit(const dn_gripper *gripper)
{
    const dn_cups *cups = &gripper->cups;
    double before = gripper->state->manifold_vacuum, storage = cups->def.manifold_volume / cups->substep,
           after = 0;
    dn_air_balance balance = {storage, storage * before};
    dn_kernels_of(gripper)->commit(cups, before, &balance);
    if (gripper->state->mode == DN_VACUUM_ON) {
        after = pumped_vacuum(gripper, balance);
    } else {
        double source = gripper->state->mode == DN_VACUUM_BLOW_OFF ? -cups->def.blow_off_pressure : 0;
        double vent = DN_PI / 4 * cups->def.vent_diameter * cups->def.vent_diameter *
                      dn_orifice_conductance(wide_all(source), wide_all(before))[0];
        after = (balance.inflow + vent * source) / (balance.conductance + vent);
    }
    gripper->state->manifold_vacuum = after = fabs(after) > 1e-30 ? after : 0;
    DN_EACH_ROW (g, cups->groups) {
        const dn_cup_work *w = dn_cup_work_of(cups, g);
        dn_cup_vars_of(cups, g)->vacuum.wide = w->vacuum_offset.wide + w->vacuum_gain.wide * after;
    }
}

double dn_gripper_crush(const dn_gripper *gripper)
{
    double crush = 0;
    DN_EACH (cup, gripper->cups.count) {
        const dn_cup_work *w = &gripper->cups.work[cup / DN_WIDE];
        const dn_gripper_def *def = &gripper->cups.def;
        double drawn = dn_max(gripper->cups.state[cup / DN_WIDE].vacuum.at[cup % DN_WIDE], 0) *
                       def->lip_area * (1 / def->limit_stiffness + 1 / def->lip_stiffness);
        if (w->compression.at[cup % DN_WIDE] > 0)
            crush = dn_max(crush, -w->trial_heights[0].at[cup % DN_WIDE] - def->stroke - drawn - SQUEEZE);
    }
    return dn_warp_max(crush);
}
