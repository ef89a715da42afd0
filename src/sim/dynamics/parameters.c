/* The defaults, ranges and descriptions of a world's and a load's parameters. */
#include "sim/dynamics/parameters.h"

#include "core/base/sized.h"

static const dn_parameter world_rows[] = {
    {DN_FIELD(dn_world_def, step, NUMBER), .unit = "s", .initial = {0.004}, .low = 1e-6, .high = 1,
     .meaning = "The control period"},
    {DN_FIELD(dn_world_def, substep, NUMBER), .unit = "s", .initial = {0.001}, .low = 1e-6, .high = 0.01,
     .meaning = "The longest; a step is a whole number of them"},
    {DN_FIELD(dn_world_def, gravity, NUMBER), .components = 3, .unit = "m/s2", .initial = {0, 0, -9.81},
     .low = -1000, .high = 1000, .meaning = "Its acceleration"},
    {DN_FIELD(dn_world_def, max_contacts, INTEGER), .low = 1, .high = 1e6, .automatic = "from the objects",
     .meaning = "The contact points that there is room for"},
    {DN_FIELD(dn_world_def, film_step, NUMBER), .unit = "s", .initial = {0.01}, .low = 1e-6, .high = 0.05,
     .meaning = "The longest that films take; a whole number of substeps"},
    {DN_FIELD(dn_world_def, film_iterations, INTEGER), .initial = {30}, .low = 1, .high = 1000,
     .meaning = "Of Newton's method in a film's step, which is then halved, down to one substep"},
    {DN_FIELD(dn_world_def, max_film_contacts, INTEGER), .low = 1, .high = 2e6,
     .automatic = "from the vertices", .meaning = "The contact points of films that there is room for"},
};

static const dn_parameter load_rows[] = {
    {DN_FIELD(dn_load_def, start, NUMBER), .unit = "s", .high = 1e9, .meaning = "When it begins"},
    {DN_FIELD(dn_load_def, ramp, NUMBER), .unit = "s", .high = 1e9, .meaning = "How long it takes to rise"},
    {DN_FIELD(dn_load_def, end, NUMBER), .unit = "s", .initial = {DN_AUTO}, .high = 1e9, .automatic = "never",
     .meaning = "When it stops"},
    {DN_FIELD(dn_load_def, force, NUMBER), .components = 3, .unit = "N", .low = -1e9, .high = 1e9,
     .meaning = "In the world's axes"},
    {DN_FIELD(dn_load_def, torque, NUMBER), .components = 3, .unit = "N m", .low = -1e9, .high = 1e9,
     .meaning = "In the world's axes"},
    {DN_FIELD(dn_load_def, point, LENGTH), .components = 3, .unit = "m", .low = -1000, .high = 1000,
     .meaning = "Where the force acts, in the object's frame"},
    {DN_FIELD(dn_load_def, pressure, NUMBER), .unit = "Pa", .low = -1e9, .high = 1e9,
     .meaning = "On the face, pushing it in"},
};

dn_table dn_world_table(void)
{
    return DN_TABLE(world_rows);
}

dn_table dn_load_table(void)
{
    return DN_TABLE(load_rows);
}

const char *dn_face_name(int face)
{
    static const char *const names[] = {"+x", "-x", "+y", "-y", "+z", "-z"};
    return face >= 0 && face <= DN_FACE_MINUS_Z ? names[face] : NULL;
}

void dn_world_def_init(dn_world_def *def, size_t size)
{
    dn_world_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_world_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_load_def_init(dn_load_def *def, size_t size)
{
    dn_load_def defaults = {.size = sizeof defaults, .face = -1};
    dn_table_set_defaults(dn_load_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}
