/* The parameter tables of dn_collide_def and dn_zone_def. */
#include "colliders/verify/parameters.h"

#include "core/base/sized.h"

#include <float.h>
#include <stdio.h>

static const char *const on_or_off[] = {"on", "off", NULL};

static const dn_parameter collide_rows[] = {
    {DN_FIELD(dn_collide_def, tolerance, LENGTH), .unit = "m", .initial = {DN_AUTO}, .low = 1e-9,
     .high = DBL_MAX, .automatic = "2% of the longest side",
     .meaning = "How far the hulls may stand proud of the mesh"},
    {DN_FIELD(dn_collide_def, inward, LENGTH), .unit = "m", .initial = {DN_AUTO}, .high = DBL_MAX,
     .automatic = "a quarter of the tolerance", .meaning = "How far the mesh may stick out of the hulls"},
    {DN_FIELD(dn_collide_def, max_hulls, INTEGER), .low = 1, .high = 100000, .automatic = "no limit",
     .meaning = "The most hulls; with no tolerance, the best cover of this size"},
    {DN_FIELD(dn_collide_def, max_vertices, INTEGER), .initial = {DN_USUAL_VERTICES}, .low = 8, .high = 255,
     .meaning = "The most vertices in one hull"},
    {DN_FIELD(dn_collide_def, effort, NUMBER), .initial = {1}, .high = 100,
     .meaning = "Scales the length of the search for fewer hulls"},
    {DN_FIELD(dn_collide_def, keep_parts, SWITCH), .meaning = "Keep each hull within one named part"},
    {DN_FIELD(dn_collide_def, split_oblong, SWITCH), .meaning = "Split hulls too oblong for PhysX on a GPU"},
    {DN_FIELD(dn_collide_def, primitives, CHOICE), .choices = on_or_off,
     .meaning = "Let boxes, spheres, capsules and cylinders stand for hulls"},
    {DN_FIELD(dn_collide_def, min_gap, LENGTH), .unit = "m", .high = DBL_MAX,
     .meaning = "The smallest thing that the object meets; a hollow that it cannot reach is filled"},
    {DN_FIELD(dn_collide_def, round_vertices, INTEGER), .initial = {255}, .low = 8, .high = 255,
     .meaning = "The most vertices in a hull of a round body, unless max_vertices is stated"},
};

static const dn_parameter zone_rows[] = {
    {DN_FIELD(dn_zone_def, tolerance, LENGTH), .unit = "m", .initial = {DN_AUTO}, .low = 1e-9,
     .high = DBL_MAX, .automatic = "that of the rest", .meaning = "How far the hulls may stand proud here"},
    {DN_FIELD(dn_zone_def, inward, LENGTH), .unit = "m", .initial = {DN_AUTO}, .high = DBL_MAX,
     .automatic = "a quarter of this tolerance", .meaning = "How far the mesh may stick out here"},
};

static const dn_parameter box_rows[] = {
    {DN_FIELD(dn_zone_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .meaning = "The middle of the box"},
    {DN_FIELD(dn_zone_def, sides, LENGTH), .components = 3, .unit = "m", .low = 1e-9, .high = DBL_MAX,
     .meaning = "The whole length of each side"},
    {DN_FIELD(dn_zone_def, rotation, NUMBER), .components = 4, .initial = {1}, .low = -DBL_MAX,
     .high = DBL_MAX, .meaning = "A quaternion, w x y z"},
};

static const dn_parameter sphere_rows[] = {
    {DN_FIELD(dn_zone_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .meaning = "The middle of the sphere"},
    {DN_FIELD(dn_zone_def, radius, LENGTH), .unit = "m", .low = 1e-10, .high = DBL_MAX,
     .meaning = "The radius of the sphere"},
};

dn_table dn_collide_table(void)
{
    return DN_TABLE(collide_rows);
}

void dn_collide_def_init(dn_collide_def *def, size_t size)
{
    dn_collide_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(dn_collide_table(), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_zone_def_init(dn_zone_def *def, size_t size)
{
    dn_zone_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(DN_TABLE(zone_rows), &defaults);
    dn_table_set_defaults(DN_TABLE(box_rows), &defaults);
    dn_sized_init(def, size, &defaults);
}

static dn_status validate_zone_shape(const dn_zone_def *zone, const char *prefix, dn_error *error)
{
    const double *q = zone->rotation;
    switch (zone->kind) {
    case DN_ZONE_BOX:
        if (q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] == 0)
            return dn_error_set(error, DN_INVALID_INPUT, "%srotation is zero; no rotation is 1 0 0 0",
                                prefix);
        return dn_table_validate(DN_TABLE(box_rows), zone, prefix, error);
    case DN_ZONE_SPHERE:
        return dn_table_validate(DN_TABLE(sphere_rows), zone, prefix, error);
    case DN_ZONE_TRIANGLES:
        if (!zone->triangles || zone->triangle_count == 0)
            return dn_error_set(error, DN_INVALID_INPUT, "%striangles is empty; list at least one", prefix);
        return DN_OK;
    }
    return dn_error_set(error, DN_INVALID_INPUT, "%skind is %d; it must be a dn_zone_kind", prefix,
                        (int)zone->kind);
}

static dn_status validate_zone(const dn_zone_def *given, size_t index, dn_error *error)
{
    if (!given || given->size <= sizeof given->size)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "zones[%zu] is not set up; fill it with dn_zone_def_init", index);
    dn_zone_def zone;
    dn_zone_def_init(&zone, sizeof zone);
    dn_sized_copy(&zone, given);
    char prefix[40];
    snprintf(prefix, sizeof prefix, "zones[%zu].", index);
    dn_status status = dn_table_validate(DN_TABLE(zone_rows), &zone, prefix, error);
    return status != DN_OK ? status : validate_zone_shape(&zone, prefix, error);
}

dn_status dn_collide_def_validate(const dn_collide_def *def, dn_error *error)
{
    if (def->zone_count > 0 && !def->zones)
        return dn_error_set(error, DN_INVALID_INPUT, "zone_count is %zu, but zones is NULL", def->zone_count);
    dn_status status = dn_table_validate(dn_collide_table(), def, "", error);
    for (size_t i = 0; status == DN_OK && i < def->zone_count; i++)
        status = validate_zone(def->zones[i], i, error);
    return status;
}

dn_status dn_collide_def_adopt(dn_collide_def *ours, const dn_collide_def *theirs, dn_error *error)
{
    dn_collide_def_init(ours, sizeof *ours);
    if (theirs && theirs->size <= sizeof theirs->size)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "the def is not set up; fill it with dn_collide_def_init");
    dn_sized_copy(ours, theirs);
    return dn_collide_def_validate(ours, error);
}
