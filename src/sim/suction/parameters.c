/* The defaults, ranges and checks of a gripper's parameters. */
#include "sim/suction/parameters.h"

#include "core/base/sized.h"
#include "core/base/text.h"
#include "core/math/vec3.h"

enum {
    DEFAULT_EJECTORS = 8,
    MAX_PUMP_POINTS = 256,
    MAX_EVENTS = 1000000
};

#define ROW(field, kind, its_unit, value, minimum, maximum, text)                                            \
    {                                                                                                        \
        DN_FIELD(dn_gripper_def, field, kind), .unit = its_unit, .initial = {value}, .low = minimum,         \
                                               .high = maximum, .meaning = text                              \
    }

static const dn_parameter gripper_rows[] = {
    DN_POSE_ROWS(dn_gripper_def, "Of the centre of its unloaded lip plane; the cups face -z"),
    {DN_FIELD(dn_gripper_def, cups, INTEGER), .components = 2, .initial = {6, 4}, .low = 1, .high = 256,
     .meaning = "Along x and y"},
    {DN_FIELD(dn_gripper_def, pitch, LENGTH), .components = 2, .unit = "m", .initial = {0.045, 0.048},
     .low = 1e-4, .high = 10, .meaning = "Between cups, along x and y"},
    ROW(friction, NUMBER, NULL, 0.6, 0, 10, "Of a lip on anything (a guess)"),
};

static const dn_parameter cup_rows[] = {
    ROW(bellows_area, NUMBER, "m2", 345e-6, 1e-7, 1, "The vacuum shortens the bellows over this"),
    ROW(lip_area, NUMBER, "m2", 510e-6, 1e-7, 1, "The vacuum holds the surface over this"),
    ROW(volume, NUMBER, "m3", 10e-6, 1e-9, 1, "At rest, with its hose"),
    ROW(stroke, LENGTH, "m", 0.013, 0, 0.2, "How far the bellows can shorten"),
    ROW(extension, LENGTH, "m", 0.001, 0, 0.2, "How far it can lengthen (a guess)"),
    ROW(tilt_limit, NUMBER, "degrees", 25, 0, 60, "How far the lip can tilt (a guess)"),
    ROW(bellows_stiffness, NUMBER, "N/m", 500, 1, 1e7, "Within those limits (a guess)"),
    ROW(bellows_damping, NUMBER, "N s/m", 10, 0.1, 1e4, "Of the bellows (a guess)"),
    ROW(limit_stiffness, NUMBER, "N/m", 7000, 1, 1e7, "Added past a limit (a guess)"),
    ROW(lip_stiffness, NUMBER, "N/m", 30000, 1, 1e7, "Of the whole lip, pressed flat (a guess)"),
    ROW(lateral_stiffness, NUMBER, "N/m", 3000, 1, 1e7, "Sideways, while the lip sticks (a guess)"),
    ROW(lateral_damping, NUMBER, "N s/m", 3, 0, 1e4, "Sideways (a guess)"),
    ROW(conformity, LENGTH, "m", 0.0015, 0, 0.05, "How far the lip follows a curved surface (a guess)"),
};

static const dn_parameter seal_rows[] = {
    ROW(land, LENGTH, "m", 0.002, 1e-5, 0.1, "The width of the band that seals (a guess)"),
    ROW(roughness, LENGTH, "m", 5e-6, 0, 1e-3, "The gap under a closed seal (a guess)"),
    ROW(opening_gap, LENGTH, "m", 1e-4, 1e-6, 0.01, "At which a sector is wholly open (a guess)"),
    ROW(opening_time, NUMBER, "s", 0.005, 1e-6, 100, "The time constant of opening (a guess)"),
    ROW(sealing_time, NUMBER, "s", 0.02, 1e-6, 100, "The time constant of sealing (a guess)"),
    ROW(slip_life, LENGTH, "m", 0.03, 1e-5, 1e9, "The slip that wears 63% of a seal (a guess)"),
    ROW(flex_life, LENGTH, "m", 1, 1e-5, 1e9, "The travel of the bellows that does (a guess)"),
    ROW(healing_time, NUMBER, "s", 20, 1e-3, 1e9, "The time constant with which wear fades (a guess)"),
};

static const dn_parameter air_rows[] = {
    {DN_FIELD(dn_gripper_def, ejectors, NUMBER), .initial = {DN_AUTO}, .high = 1e4,
     .automatic = "1 with a pump_curve, or else 8 (a guess)", .meaning = "Multiplies the pump curve's flow"},
    ROW(manifold_volume, NUMBER, "m3", 3e-4, 1e-9, 10, "Shared by the cups (a guess)"),
    ROW(restrictor_diameter, LENGTH, "m", 0.0013, 0, 0.1, "Between the manifold and each cup (a guess)"),
    ROW(vent_diameter, LENGTH, "m", 0.006, 0, 0.1, "Of the valve that lets air in, or blows off (a guess)"),
    ROW(blow_off_pressure, NUMBER, "Pa", 5e4, 0, 1e6, "Over the atmosphere's (a guess)"),
};

dn_table dn_gripper_table(void)
{
    return DN_TABLE(gripper_rows);
}

dn_table dn_cup_table(void)
{
    return DN_TABLE(cup_rows);
}

dn_table dn_seal_table(void)
{
    return DN_TABLE(seal_rows);
}

dn_table dn_air_table(void)
{
    return DN_TABLE(air_rows);
}

void dn_gripper_def_init(dn_gripper_def *def, size_t size)
{
    dn_gripper_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_gripper_table(), &defaults);
    dn_table_set_defaults(dn_cup_table(), &defaults);
    dn_table_set_defaults(dn_seal_table(), &defaults);
    dn_table_set_defaults(dn_air_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

double dn_gripper_ejectors(const dn_gripper_def *def)
{
    return def->ejectors != DN_AUTO ? def->ejectors : def->pump_curve ? 1 : DEFAULT_EJECTORS;
}

static void check_cups(dn_context *context, const dn_gripper_def *def, const char *prefix)
{
    size_t count = def->cup_positions ? def->cup_position_count : (size_t)def->cups[0] * (size_t)def->cups[1];
    if (count < 1 || count > DN_MAX_CUPS)
        dn_fail(context, count < 1 ? DN_INVALID_INPUT : DN_LIMIT_EXCEEDED,
                "%scups makes %zu cups; there must be from 1 to %d", prefix, count, DN_MAX_CUPS);
    for (size_t i = 0; def->cup_positions && i < 3 * count; i++)
        if (!(fabs(def->cup_positions[i]) <= 10))
            dn_fail(context, DN_INVALID_INPUT, "%scups[%zu] holds %g; it must be from -10 to 10 m", prefix,
                    i / 3, def->cup_positions[i]);
    if (def->bellows_area > def->lip_area)
        dn_fail(context, DN_INVALID_INPUT, "%scup.bellows_area is %g; it must be at most lip_area, %g m2",
                prefix, def->bellows_area, def->lip_area);
    if (def->volume <= def->bellows_area * def->stroke)
        dn_fail(context, DN_INVALID_INPUT,
                "%scup.volume is %g; it must be over what the stroke sweeps, %g m3", prefix, def->volume,
                def->bellows_area * def->stroke);
}

static void check_pump(dn_context *context, const dn_gripper_def *def, const char *prefix)
{
    size_t count = def->pump_point_count;
    if (count < 2 || count > MAX_PUMP_POINTS)
        dn_fail(context, DN_INVALID_INPUT, "%sair.pump_curve has %zu points; it must have from 2 to %d",
                prefix, count, MAX_PUMP_POINTS);
    for (size_t i = 0; i < count; i++) {
        const double *point = def->pump_curve + 2 * i;
        bool rises = i == 0 ? point[0] == 0 : point[0] > point[-2] && point[0] < 101325;
        bool falls = (i == 0 ? point[1] <= 10 : point[1] <= point[-1]) &&
                     (i == count - 1 ? point[1] == 0 : point[1] > 0);
        if (!rises || !falls)
            dn_fail(context, DN_INVALID_INPUT,
                    "%sair.pump_curve[%zu] is [%g, %g]; the vacuum must rise from 0 to under 101325 Pa, and "
                    "the flow fall from at most 10 m3/s to 0",
                    prefix, i, point[0], point[1]);
    }
}

void dn_gripper_def_check(dn_context *context, const dn_gripper_def *def, const char *prefix)
{
    dn_require_valid(context, dn_gripper_table(), def, prefix);
    dn_require_valid(context, dn_cup_table(), def, dn_format(context, "%scup.", prefix));
    dn_require_valid(context, dn_seal_table(), def, dn_format(context, "%sseal.", prefix));
    dn_require_valid(context, dn_air_table(), def, dn_format(context, "%sair.", prefix));
    check_cups(context, def, prefix);
    if (def->pump_curve)
        check_pump(context, def, prefix);
    if (def->vacuum_count > MAX_EVENTS || (def->vacuum_count > 0 && !def->vacuum))
        dn_fail(context, DN_INVALID_INPUT, "%svacuum has %zu events%s; give up to %d", prefix,
                def->vacuum_count, def->vacuum ? "" : " but is NULL", MAX_EVENTS);
    for (size_t i = 0; i < def->vacuum_count; i++) {
        double earliest = i > 0 ? def->vacuum[i - 1].time : 0;
        if (!(def->vacuum[i].time >= earliest && def->vacuum[i].time <= 1e9))
            dn_fail(context, DN_INVALID_INPUT, "%svacuum[%zu].time is %g; it must be from %g to 1e+09 s",
                    prefix, i, def->vacuum[i].time, earliest);
        if ((unsigned)def->vacuum[i].vacuum > DN_VACUUM_BLOW_OFF)
            dn_fail(context, DN_INVALID_INPUT, "%svacuum[%zu].vacuum is %d; it must be a dn_vacuum", prefix,
                    i, (int)def->vacuum[i].vacuum);
    }
}
