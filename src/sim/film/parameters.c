/* The parameter tables, presets and defaults of films, pins and adhesives. */
#include "sim/film/parameters.h"

#include "core/base/sized.h"
#include "core/base/text.h"

#include <math.h>

static const char *const solvers[] = {"barrier", "vbd", NULL};
static const char *const materials[] = {"film_ldpe", "film_pet", "paper", NULL};

static const dn_parameter film_rows[] = {
    {DN_KEY("size", dn_film_def, sides, LENGTH), .components = 2, .unit = "m", .initial = {0.3, 0.3},
     .low = 1e-3, .high = 100, .meaning = "Of the grid, along x and y"},
    {DN_FIELD(dn_film_def, cells, INTEGER), .components = 2, .initial = {20, 20}, .low = 1, .high = 10000,
     .meaning = "Of the grid, along x and y"},
    DN_POSE_ROWS(dn_film_def, "Of the middle of the grid, or the origin of the mesh"),
    DN_VELOCITY_ROWS(dn_film_def),
    {DN_FIELD(dn_film_def, thickness, LENGTH), .unit = "m", .initial = {5e-5}, .low = 1e-5, .high = 1e-3,
     .meaning = "From face to face"},
    {DN_FIELD(dn_film_def, friction, NUMBER), .initial = {DN_AUTO}, .high = 10, .automatic = "the material's",
     .meaning = "Against bodies, cartons, films and itself"},
    {DN_FIELD(dn_film_def, skin, LENGTH), .unit = "m", .initial = {4e-4}, .low = 1e-5, .high = 0.01,
     .meaning = "The gap from which its faces are pushed; a thinner one is slower"},
    {DN_FIELD(dn_film_def, self_contact, SWITCH), .initial = {1}, .meaning = "Whether it can touch itself"},
    {DN_FIELD(dn_film_def, solver, CHOICE), .choices = solvers, .meaning = "How it is stepped"},
    {DN_FIELD(dn_film_def, iterations, INTEGER), .initial = {10}, .low = 1, .high = 10000,
     .meaning = "Of vbd, in each of its steps"},
    {DN_FIELD(dn_film_def, strain_cap, NUMBER), .initial = {DN_AUTO}, .low = 1e-4, .high = 1,
     .automatic = "1%, or half the yield strain", .meaning = "To which vbd projects its edges"},
    {DN_FIELD(dn_film_def, contact_skin_entry, NUMBER), .initial = {0.002}, .high = 1,
     .meaning = "The share of the contact radius that vbd lets a vertex enter in an iteration; 0 turns both "
                "limits off"},
};

#define PRESET(def, field, its_unit, minimum, maximum, text)                                                 \
    {                                                                                                        \
        DN_FIELD(def, field, NUMBER), .unit = its_unit, .initial = {DN_AUTO}, .low = minimum,                \
                                      .high = maximum, .automatic = "the preset's", .meaning = text          \
    }

static const dn_parameter material_rows[] = {
    {DN_KEY("preset", dn_film_def, material, CHOICE), .choices = materials, .meaning = "What it is made of"},
    PRESET(dn_film_def, youngs_modulus, "Pa", 1e5, 3e11, "Stiffness in tension"),
    PRESET(dn_film_def, poisson_ratio, NULL, 0, 0.5, "Narrowing under tension"),
    PRESET(dn_film_def, density, "kg/m3", 10, 2e4, "Mass of the material"),
    PRESET(dn_film_def, yield_strain, NULL, 1e-4, 1, "The stretch beyond which the world is DEGRADED"),
    {DN_FIELD(dn_film_def, compression, NUMBER), .initial = {DN_AUTO}, .low = 1e-4, .high = 1,
     .automatic = "from the cells' size",
     .meaning = "Stiffness in compression, as a share of that in tension"},
    {DN_FIELD(dn_film_def, damping, NUMBER), .unit = "s", .initial = {1e-3}, .high = 1,
     .meaning = "The time by which stress leads strain (a guess)"},
};

static const dn_parameter air_rows[] = {
    {DN_KEY("density", dn_film_def, air_density, NUMBER), .unit = "kg/m3", .initial = {1.204}, .high = 2000,
     .meaning = "Of still air; 0 for none"},
    {DN_FIELD(dn_film_def, normal_drag, NUMBER), .initial = {1.28}, .high = 100,
     .meaning = "The coefficient of a flat plate, face on"},
    {DN_FIELD(dn_film_def, tangential_drag, NUMBER), .initial = {0.027}, .high = 100,
     .meaning = "The same edge on, for both faces together"},
};

#define CORNER(def, field, sign, text)                                                                       \
    {                                                                                                        \
        DN_FIELD(def, field, LENGTH),                                                                        \
            .components = 3, .unit = "m",                                                                    \
            .initial = {sign DN_MAX_POSITION, sign DN_MAX_POSITION, sign DN_MAX_POSITION},                   \
            .low = -DN_MAX_POSITION, .high = DN_MAX_POSITION, .meaning = text                                \
    }

static const dn_parameter pin_rows[] = {
    CORNER(dn_pin_def, low, -,
           "The lower corner of the box that it takes vertices from, in the film's frame"),
    CORNER(dn_pin_def, high, +, "The upper corner"),
    {DN_FIELD(dn_pin_def, release, NUMBER), .unit = "s", .initial = {DN_AUTO}, .high = 1e9,
     .automatic = "never", .meaning = "When it lets go"},
};

static const char *const adhesives[] = {"acrylic", NULL};
static const char *const faces[] = {"lower", "upper", NULL};

static const dn_parameter adhesive_rows[] = {
    {DN_FIELD(dn_adhesive_def, preset, CHOICE), .choices = adhesives,
     .meaning = "What it is; its values are estimates"},
    {DN_FIELD(dn_adhesive_def, face, CHOICE), .choices = faces,
     .meaning = "That it coats; from the upper, a triangle's vertices run anticlockwise"},
    CORNER(dn_adhesive_def, low, -,
           "The lower corner of the box whose vertices it coats, in the film's frame"),
    CORNER(dn_adhesive_def, high, +, "The upper corner"),
    {DN_FIELD(dn_adhesive_def, wet_out, NUMBER), .high = 1,
     .meaning = "At the start; over 0, it starts bonded to what is within two skins"},
    PRESET(dn_adhesive_def, peel_energy, "J/m2", 1e-3, 1e5, "The work to peel it when it is wholly wet"),
    PRESET(dn_adhesive_def, bond_pressure, "Pa", 1, 1e9, "The least that bonds or wets it"),
    PRESET(dn_adhesive_def, bond_time, "s", 0, 1e6, "How long that must last for a bond"),
    PRESET(dn_adhesive_def, wetting_dose, "Pa s", 1e-3, 1e12,
           "The pressure times time that wets 63% of what is dry"),
};

/* Each row has the peel energy, bond pressure, bond time and wetting dose; all are estimates. With this dose,
 * two passes of ASTM D3330's roller at 10 mm/s wet 90%. */
static const double adhesive_presets[][4] = {[DN_ADHESIVE_ACRYLIC] = {380, 1e5, 0.05, 36600}};

/* Each row has Young's modulus, Poisson's ratio, density, yield strain and friction. The plastics' first
 * three are from makers' data sheets; the rest are guesses. */
static const double presets[][5] = {[DN_FILM_LDPE] = {340e6, 0.439, 931, 0.047, 0.7},
                                    [DN_FILM_PET] = {4e9, 0.38, 1390, 0.025, 0.4},
                                    [DN_FILM_PAPER] = {3e9, 0.25, 800, 0.01, 0.5}};

dn_table dn_film_table(void)
{
    return DN_TABLE(film_rows);
}

dn_table dn_film_material_table(void)
{
    return DN_TABLE(material_rows);
}

dn_table dn_film_air_table(void)
{
    return DN_TABLE(air_rows);
}

dn_table dn_pin_table(void)
{
    return DN_TABLE(pin_rows);
}

dn_table dn_adhesive_table(void)
{
    return DN_TABLE(adhesive_rows);
}

void dn_adhesive_def_init(dn_adhesive_def *def, size_t size)
{
    dn_adhesive_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_adhesive_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

dn_adhesive_def dn_adhesive_def_resolve(dn_context *context, const dn_adhesive_def *theirs,
                                        const char *prefix)
{
    dn_adhesive_def def;
    dn_adhesive_def_init(&def, sizeof def);
    dn_adopt_def(context, &def, theirs, dn_format(context, "%sadhesive: the ", prefix), "adhesive");
    dn_require_valid(context, dn_adhesive_table(), &def, dn_format(context, "%sadhesive.", prefix));
    double *constants[] = {&def.peel_energy, &def.bond_pressure, &def.bond_time, &def.wetting_dose};
    for (int i = 0; i < 4; i++)
        *constants[i] = *constants[i] == DN_AUTO ? adhesive_presets[def.preset][i] : *constants[i];
    return def;
}

void dn_film_def_init(dn_film_def *def, size_t size)
{
    dn_film_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_film_table(), &defaults);
    dn_table_set_defaults(dn_film_material_table(), &defaults);
    dn_table_set_defaults(dn_film_air_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_pin_def_init(dn_pin_def *def, size_t size)
{
    dn_pin_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_pin_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_film_def_resolve(dn_context *context, dn_film_def *def, const char *prefix)
{
    dn_require_valid(context, dn_film_table(), def, prefix);
    dn_require_valid(context, dn_film_material_table(), def, dn_format(context, "%smaterial.", prefix));
    dn_require_valid(context, dn_film_air_table(), def, dn_format(context, "%sair.", prefix));
    double *constants[] = {&def->youngs_modulus, &def->poisson_ratio, &def->density, &def->yield_strain,
                           &def->friction};
    for (int i = 0; i < 5; i++)
        *constants[i] = *constants[i] == DN_AUTO ? presets[def->material][i] : *constants[i];
    if (def->strain_cap == DN_AUTO)
        def->strain_cap = fmax(fmin(0.01, def->yield_strain / 2), 1e-4);
}
