/* The parameter table of each kind of interaction. */
#include "colliders/task/interaction.h"

#include "core/base/sized.h"

#define POINT(field, text)                                                                                   \
    {                                                                                                        \
        DN_FIELD(dn_interaction_def, field, LENGTH), .components = 3, .unit = "m",                           \
                                                     .low = -DN_MAX_COORDINATE, .high = DN_MAX_COORDINATE,   \
                                                     .required = true, .meaning = text                       \
    }

#define TOLERANCE(otherwise, text)                                                                           \
    {                                                                                                        \
        DN_FIELD(dn_interaction_def, tolerance, LENGTH), .unit = "m", .initial = {DN_AUTO}, .low = 1e-9,     \
                                                         .high = DN_MAX_COORDINATE, .automatic = otherwise,  \
                                                         .meaning = text                                     \
    }

#define INWARD                                                                                               \
    {                                                                                                        \
        DN_FIELD(dn_interaction_def, inward, LENGTH),                                                        \
            .unit = "m", .initial = {DN_AUTO}, .high = DN_MAX_COORDINATE,                                    \
            .automatic = "a quarter of this tolerance", .meaning = "How far the mesh may stick out here"     \
    }

#define CLOSE "0.5 mm, kept from 0.1% of the longest side to the tolerance of the rest"

static const dn_parameter region_rows[] = {
    TOLERANCE("that of the rest", "How far the hulls may stand proud here"), INWARD};

static const dn_parameter grasp_rows[] = {
    TOLERANCE(CLOSE, "How far the hulls may stand proud here"),
    INWARD,
    {DN_FIELD(dn_interaction_def, finger, LENGTH), .unit = "m", .initial = {0.015}, .low = 1e-9,
     .high = DN_MAX_COORDINATE, .meaning = "The diameter of a finger"},
};

static const dn_parameter insert_rows[] = {
    POINT(from, "Where the shape's centre starts"),
    POINT(to, "Where it ends"),
    {DN_FIELD(dn_interaction_def, play, LENGTH), .unit = "m", .high = DN_MAX_COORDINATE,
     .meaning = "How far off that line it may be"},
};

static const dn_parameter contain_rows[] = {
    POINT(at, "Where the shape's centre must get to"),
    TOLERANCE(CLOSE, "How far the floor under it may be from the mesh's"),
};

static const dn_parameter rest_rows[] = {
    {DN_FIELD(dn_interaction_def, direction, NUMBER), .components = 3, .initial = {0, 0, -1},
     .low = -DN_MAX_COORDINATE, .high = DN_MAX_COORDINATE, .meaning = "From the object toward the plane"},
    TOLERANCE(CLOSE, "How far the plane may be from where it meets the mesh"),
};

static const dn_parameter envelope_rows[] = {TOLERANCE("that of the rest, or what one hull needs",
                                                       "How far the hulls may stand proud of the outer hull"),
                                             INWARD};

const char *dn_interaction_name(dn_interaction_kind kind)
{
    static const char *const names[DN_INTERACTION_KINDS] = {"region",  "grasp", "insert",
                                                            "contain", "rest",  "envelope"};
    return names[kind];
}

dn_table dn_interaction_table(dn_interaction_kind kind)
{
    const dn_table tables[DN_INTERACTION_KINDS] = {DN_TABLE(region_rows), DN_TABLE(grasp_rows),
                                                   DN_TABLE(insert_rows), DN_TABLE(contain_rows),
                                                   DN_TABLE(rest_rows),   DN_TABLE(envelope_rows)};
    return tables[kind];
}

bool dn_interaction_has_region(dn_interaction_kind kind)
{
    return kind == DN_INTERACTION_REGION || kind == DN_INTERACTION_GRASP || kind == DN_INTERACTION_ENVELOPE;
}

bool dn_interaction_has_shape(dn_interaction_kind kind)
{
    return kind == DN_INTERACTION_INSERT || kind == DN_INTERACTION_CONTAIN;
}

dn_interaction_def dn_interaction_resolve(const dn_interaction *interaction, double reference)
{
    dn_interaction_def def = {.tolerance = DN_AUTO, .inward = DN_AUTO};
    dn_table_set_defaults(dn_interaction_table(interaction->kind), &def);
    dn_table_apply(dn_interaction_table(interaction->kind), &interaction->settings, reference, &def);
    return def;
}

void dn_interaction_def_init(dn_interaction_def *def, size_t size)
{
    dn_interaction_def defaults = {.size = sizeof defaults};
    for (int kind = 0; kind < DN_INTERACTION_KINDS; kind++)
        dn_table_set_defaults(dn_interaction_table((dn_interaction_kind)kind), &defaults);
    dn_sized_init(def, size, &defaults);
}
