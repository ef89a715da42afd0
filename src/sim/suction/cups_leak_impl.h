/* The leak model: seals that open, close and wear, and the air flow through them. Each sector leaks as a
 * viscous slit or as an orifice, whichever passes less. This file also has the table of all the cup kernels,
 * and is compiled once for each instruction set. */
#include "sim/suction/cups_forces_impl.h"

#define AIR_VISCOSITY 1.81e-5 /* Pa s */

/* Below this vacuum, in Pa, a sliding cup is only settling, and does not wear. */
#define WEARING_VACUUM 500.0

/* Moves the friction anchor by the slip, and returns the slip's length. */
static inline wide slide(const dn_cups *cups, const dn_cup_work *w, dn_cup_vars *state)
{
    double damping = cups->def.lateral_damping / cups->substep,
           inverse = 1 / (cups->def.lateral_stiffness + damping);
    wide slid[3];
    for (int k = 0; k < 3; k++) {
        state->shears[k].wide = (damping * state->shears[k].wide - w->shear_forces[k].wide) * inverse;
        slid[k] = state->shears[k].wide - w->trial_shears[k].wide;
    }
    wide3 across[2] = {wide3_get(&w->across[0]), wide3_get(&w->across[1])};
    wide3 anchor = wide3_step(wide3_get(&w->hit), across[0], w->shears[0].wide + slid[0]);
    wide3_set(&state->anchor, wide3_step(anchor, across[1], w->shears[1].wide + slid[1]));
    wide3_set(&state->anchor_direction,
              wide3_step(across[0], across[1], (w->shears[2].wide + slid[2]) * (1 / cups->radius)));
    return wide_sqrt(slid[0] * slid[0] + slid[1] * slid[1] + slid[2] * slid[2]);
}

/* Advances each sector's seal and wear, and returns the leak conductance of the whole rim, in m3/s. */
static inline wide update_seals(const dn_cups *cups, const dn_cup_work *w, dn_cup_vars *state, wide slid)
{
    const dn_gripper_def *def = &cups->def;
    wide lifts[3], moves[3], gaps[DN_SEAL_SECTORS], flexes[DN_SEAL_SECTORS], zero = wide_all(0), rim = zero;
    for (int k = 0; k < 3; k++) {
        lifts[k] = w->trial_heights[k].wide - w->bellows[k].wide;

        moves[k] = w->bellows[k].wide - state->bellows[k].wide;
    }
    ring_values(lifts, gaps);
    ring_values(moves, flexes);
    wide rubbed = slid * (1 / def->slip_life),
         per_flex =
             wide_where_less(wide_all(WEARING_VACUUM), state->vacuum.wide, wide_all(1 / def->flex_life));
    wide healing = wide_if_less(wide_all(WEARING_VACUUM), state->vacuum.wide + 1e9 * w->compression.wide,
                                wide_all(cups->healing), wide_all(cups->sealing));
    double width = 2 * DN_PI * cups->radius / DN_SEAL_SECTORS, per_gap = 1 / def->opening_gap;
    wide film = (2 * DN_ATMOSPHERE - state->vacuum.wide) * (1 / (24 * AIR_VISCOSITY * def->land)),
         orifice = dn_orifice_conductance(zero, state->vacuum.wide);
    for (int j = 0; j < DN_SEAL_SECTORS; j++) {
        wide gap = wide_min(gaps[j] + w->offsets[j].wide, wide_all(cups->radius / 2)),
             wear = state->wear[j].wide, seal = state->seals[j].wide;
        wear += (1 - wear) * wide_min(rubbed + wide_abs(flexes[j]) * per_flex, wide_all(1)) - wear * healing;
        wide open = wide_clamp(gap * per_gap, 0, 1), wanted = (1 - wear) * (1 - open * open * (3 - 2 * open));
        seal +=
            (wanted - seal) * wide_if_less(wanted, seal, wide_all(cups->opening), wide_all(cups->sealing));
        /* Flush to zero before the decay reaches denormal numbers, which are slow. */
        state->wear[j].wide = wide_where_less(wide_all(1e-30), wear, wear);

        state->seals[j].wide = wide_where_less(wide_all(1e-30), seal, seal);
        wide height = def->roughness + (1 - seal) * wide_max(gap, wide_all(def->opening_gap));
        rim += height * wide_min(height * height * film / wide_max(seal, wide_all(0.1)), orifice);
    }
    return width * rim;
}

static inline wide chamber_volume(const dn_gripper_def *def, wide extension, wide lift)
{
    double smallest = (def->volume - def->bellows_area * def->stroke) / 4;
    return wide_max(def->volume + def->bellows_area * extension + def->lip_area * lift, wide_all(smallest));
}

static inline wide flush_denormal(wide value)
{
    return wide_where_less(wide_all(1e-30), wide_abs(value), value);
}

/* The air in a chamber is isothermal, and its flows are integrated by backward Euler. */
static void commit(const dn_cups *cups, double manifold_vacuum, dn_air_balance *manifold)
{
    const dn_gripper_def *def = &cups->def;
    wide conductance = wide_all(0), inflow = conductance;
    DN_EACH_ROW (g, cups->groups) {
        dn_cup_work *w = dn_cup_work_of(cups, g);
        dn_cup_vars *state = dn_cup_vars_of(cups, g);
        wide slid = wide_where_less(wide_all(WEARING_VACUUM), state->vacuum.wide,
                                    wide_where_less(wide_all(0), w->compression.wide, slide(cups, w, state)));
        wide touches_down = wide_where_less(state->compression.wide +
                                                wide_max(state->seals[0].wide, state->seals[6].wide) * 1e9,
                                            wide_min(w->compression.wide, wide_all(1e-3)), wide_all(1));
        state->slip.wide = (1 - touches_down) * state->slip.wide + slid;
        wide leak = update_seals(cups, w, state, slid) + w->porosity.wide * w->covered.wide * def->lip_area *
                                                             (DN_ATMOSPHERE - state->vacuum.wide / 2);
        wide restrictor = w->is_real.wide *
                          (DN_PI / 4 * def->restrictor_diameter * def->restrictor_diameter) *
                          dn_orifice_conductance(state->vacuum.wide, wide_all(manifold_vacuum));
        wide lift = wide_min(w->trial_heights[0].wide - w->bellows[0].wide - DN_OPEN_LIFT, wide_all(0));
        wide before = chamber_volume(def, state->bellows[0].wide, state->lift.wide) * (1 / cups->substep),
             after = chamber_volume(def, w->bellows[0].wide, lift) * (1 / cups->substep);
        wide inverse = 1 / (after + leak + restrictor);
        w->vacuum_offset.wide =
            flush_denormal((DN_ATMOSPHERE * (after - before) + state->vacuum.wide * before) * inverse);
        w->vacuum_gain.wide = restrictor * inverse;
        conductance += restrictor * (1 - w->vacuum_gain.wide);
        inflow += restrictor * w->vacuum_offset.wide;
        for (int k = 0; k < 3; k++) {
            state->bellows[k].wide = flush_denormal(w->bellows[k].wide);

            state->shears[k].wide = flush_denormal(state->shears[k].wide);
        }
        state->lift.wide = lift;
        state->air_spring.wide = wide_where_less(
            lift, wide_all(0), (DN_ATMOSPHERE - state->vacuum.wide) * inverse * (1 / cups->substep));
        state->compression.wide = w->compression.wide;
        state->surface_key.wide = w->key.wide;
    }
    manifold->conductance += wide_sum(conductance);
    manifold->inflow += wide_sum(inflow);
}

static const dn_cup_kernels cup_kernels = {raycast_face,  linearize_face, linearize_solid, displace,
                                           update_forces, gather_forces,  add_hessian,     commit};
