/* The defaults, ranges and board presets of a carton's parameters. */
#include "sim/carton/parameters.h"

#include "core/base/sized.h"
#include "core/base/text.h"

#include <math.h>

static const char *const solvers[] = {"modal", "rigid", "vbd", NULL};
static const char *const boards[] = {"E", "B", "C", "BC", NULL};
static const char *const supports[] = {"floor", "frame", NULL};

static const dn_parameter carton_rows[] = {
    {DN_KEY("size", dn_carton_def, sides, LENGTH), .components = 3, .unit = "m",
     .initial = {0.22, 0.3, 0.085}, .low = 0.01, .high = 5, .meaning = "The whole length of each side"},
    DN_POSE_ROWS(dn_carton_def, "Of the middle of the box"),
    DN_VELOCITY_ROWS(dn_carton_def),
    {DN_FIELD(dn_carton_def, fixed, SWITCH), .meaning = "Its edges are held still, and its faces bend"},
    {DN_FIELD(dn_carton_def, solver, CHOICE), .choices = solvers,
     .meaning = "A rigid carton has no modes; vbd is a full shell, and a slow reference"},
    {DN_FIELD(dn_carton_def, modes, INTEGER), .initial = {3}, .low = 1, .high = 9,
     .meaning = "Half waves along each side of a face: 3 gives 9 modes a face"},
    {DN_FIELD(dn_carton_def, friction, NUMBER), .initial = {0.5}, .high = 10,
     .meaning = "Against bodies and cartons (a guess)"},
    {DN_FIELD(dn_carton_def, crease_stiffness, NUMBER), .unit = "N m/m/rad", .initial = {10}, .high = 1e6,
     .meaning = "Against a change of the angle between two faces (a guess)"},
    {DN_FIELD(dn_carton_def, cell_size, LENGTH), .unit = "m", .initial = {0.02}, .low = 0.002, .high = 5,
     .meaning = "Of vbd: the longest that a cell's side may be"},
    {DN_FIELD(dn_carton_def, iterations, INTEGER), .initial = {10}, .low = 1, .high = 10000,
     .meaning = "Of vbd, in each substep"},
    {DN_FIELD(dn_carton_def, shell_step, NUMBER), .unit = "s", .initial = {2.5e-4}, .low = 1e-6, .high = 0.01,
     .meaning = "Of vbd: the longest substep that the world may take"},
};

#define PRESET(field, its_unit, minimum, text)                                                               \
    {                                                                                                        \
        DN_FIELD(dn_carton_def, field, NUMBER), .unit = its_unit, .initial = {DN_AUTO}, .low = minimum,      \
                                                .high = 1e5, .automatic = "the preset's", .meaning = text    \
    }

static const dn_parameter board_rows[] = {
    {DN_KEY("preset", dn_carton_def, board, CHOICE), .choices = boards, .initial = {DN_BOARD_B},
     .meaning = "The flute"},
    PRESET(d11, "N m", 1e-3, "Bending stiffness along MD"),
    PRESET(d22, "N m", 1e-3, "Bending stiffness along CD"),
    PRESET(d12, "N m", 0, "Coupling of the two"),
    PRESET(d66, "N m", 0, "Twisting stiffness"),
    PRESET(areal_mass, "kg/m2", 1e-3, "Mass of the board"),
    {DN_FIELD(dn_carton_def, stretching_stiffness, NUMBER), .unit = "N/m", .initial = {DN_AUTO}, .low = 1e3,
     .high = 1e9, .automatic = "the preset's", .meaning = "Of vbd: in the board's plane"},
    {DN_FIELD(dn_carton_def, transverse_shear, SWITCH), .initial = {1},
     .meaning = "Whether the flutes shear; with vbd they never do"},
    {DN_FIELD(dn_carton_def, shear_stiffness, NUMBER), .components = 2, .unit = "N/m", .initial = {5e3, 25e3},
     .low = 1, .high = 1e9, .meaning = "Transverse, along MD and CD (a guess)"},
    {DN_FIELD(dn_carton_def, damping, NUMBER), .initial = {0.03}, .high = 1,
     .meaning = "Of each mode, as a share of critical (a guess)"},
    {DN_FIELD(dn_carton_def, porosity, NUMBER), .unit = "m/(Pa s)", .initial = {7.1e-6}, .high = 0.01,
     .meaning = "Air through the liner; the default is 18 Gurley seconds (a guess)"},
};

static const dn_parameter contents_rows[] = {
    {DN_KEY("mass", dn_carton_def, contents_mass, NUMBER), .unit = "kg", .high = 1000,
     .meaning = "Besides the board's own"},
    {DN_KEY("centre", dn_carton_def, contents_centre, LENGTH), .components = 3, .unit = "m", .low = -2.5,
     .high = 2.5, .meaning = "From the middle of the box"},
    {DN_KEY("size", dn_carton_def, contents_sides, LENGTH), .components = 3, .unit = "m",
     .initial = {DN_AUTO, DN_AUTO, DN_AUTO}, .high = 5, .automatic = "as large as fits round that centre",
     .meaning = "Of the block that they fill"},
    {DN_KEY("support", dn_carton_def, contents_support, CHOICE), .choices = supports,
     .meaning = "Whether they move with the -z face, or are wedged and load no face"},
};

/* These come from laminate theory on light liners, and none is measured. The columns are d11, d22, d12, d66,
 * the areal mass, and the geometric mean of the stretching stiffnesses. */
static const double presets[][6] = {[DN_BOARD_E] = {1.0, 0.51, 0.19, 0.24, 0.41, 1.5e6},
                                    [DN_BOARD_B] = {3.9, 2.1, 0.76, 0.94, 0.42, 1.5e6},
                                    [DN_BOARD_C] = {7.6, 4.2, 1.5, 1.8, 0.44, 1.5e6},
                                    [DN_BOARD_BC] = {22.7, 14.5, 4.4, 5.4, 0.74, 2.4e6}};

dn_table dn_carton_table(void)
{
    return DN_TABLE(carton_rows);
}

dn_table dn_board_table(void)
{
    return DN_TABLE(board_rows);
}

dn_table dn_contents_table(void)
{
    return DN_TABLE(contents_rows);
}

void dn_carton_def_init(dn_carton_def *def, size_t size)
{
    dn_carton_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_carton_table(), &defaults);
    dn_table_set_defaults(dn_board_table(), &defaults);
    dn_table_set_defaults(dn_contents_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_carton_def_resolve(dn_context *context, dn_carton_def *def, const char *prefix)
{
    dn_require_valid(context, dn_carton_table(), def, prefix);
    dn_require_valid(context, dn_board_table(), def, dn_format(context, "%sboard.", prefix));
    dn_require_valid(context, dn_contents_table(), def, dn_format(context, "%scontents.", prefix));
    double *constants[] = {&def->d11, &def->d22,        &def->d12,
                           &def->d66, &def->areal_mass, &def->stretching_stiffness};
    for (int i = 0; i < 6; i++)
        *constants[i] = *constants[i] == DN_AUTO ? presets[def->board][i] : *constants[i];
    if (def->d12 * def->d12 > def->d11 * def->d22)
        dn_fail(context, DN_INVALID_INPUT,
                "%sboard.d12 is %g; it must be from 0 to %.4g N m, the root of d11 times d22", prefix,
                def->d12, sqrt(def->d11 * def->d22));
    for (int axis = 0; axis < 3; axis++) {
        double room = def->sides[axis] - 2 * fabs(def->contents_centre[axis]);
        if (room < 0)
            dn_fail(context, DN_INVALID_INPUT,
                    "%scontents.centre holds %g, which is outside the box; it must be from %g to %g m",
                    prefix, def->contents_centre[axis], -def->sides[axis] / 2, def->sides[axis] / 2);
        if (def->contents_sides[axis] > room * (1 + 1e-9))
            dn_fail(
                context, DN_INVALID_INPUT,
                "%scontents.size holds %g, which does not fit round that centre; it must be from 0 to %g m",
                prefix, def->contents_sides[axis], room);
        if (def->contents_sides[axis] == DN_AUTO)
            def->contents_sides[axis] = room;
    }
    if (def->solver != DN_CARTON_MODAL)
        def->modes = 0;
}

void dn_refuse_meshed_cartons(dn_context *context, const dn_carton_def *const *cartons, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (cartons[i]->solver == DN_CARTON_VBD)
            dn_fail(context, DN_INVALID_INPUT,
                    "cartons[%zu].solver is vbd, which is too slow for an envelope or a calibration; make it "
                    "modal",
                    i);
}
