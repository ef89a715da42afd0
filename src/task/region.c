#include "task/region.h"

#include "geometry/mesh.h"

#include <float.h>
#include <stdio.h>

typedef struct shape_def {
    double centre[3], size[3], rotation[3], diameter;
} shape_def;

static const dn_parameter box_rows[] = {
    {DN_FIELD(shape_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .required = true, .meaning = "The middle of the box"},
    {DN_FIELD(shape_def, size, LENGTH), .components = 3, .unit = "m", .low = 1e-9, .high = DBL_MAX,
     .required = true, .meaning = "The whole length of each side"},
    {DN_FIELD(shape_def, rotation, NUMBER), .components = 3, .unit = "degrees", .low = -360, .high = 360,
     .meaning = "Roll, pitch and yaw about the fixed axes"},
};

static const dn_parameter sphere_rows[] = {
    {DN_FIELD(shape_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .required = true, .meaning = "The middle of the sphere"},
    {DN_FIELD(shape_def, diameter, LENGTH), .unit = "m", .low = 1e-9, .high = DBL_MAX, .required = true,
     .meaning = "The diameter of the sphere"},
};

const char *dn_region_name(dn_region_kind kind)
{
    static const char *const names[DN_REGION_KINDS] = {"part", "box", "sphere"};
    return names[kind];
}

dn_table dn_region_table(dn_region_kind kind)
{
    const dn_table tables[DN_REGION_KINDS] = {{NULL, 0}, DN_TABLE(box_rows), DN_TABLE(sphere_rows)};
    return tables[kind];
}

/* Going back to the last star alone is enough, and keeps the time quadratic at worst. */
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++, name++;
        } else if (after_star) {
            pattern = after_star;
            name = ++retry;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return *pattern == '\0';
}

static _Noreturn void fail_unmatched(dn_context *context, const char *pattern, const dn_mesh *mesh,
                                     const char *place)
{
    char names[500];
    size_t used = 0;
    for (int i = 0; i < mesh->part_count && used < sizeof names; i++)
        if (*mesh->part_names[i])
            used += (size_t)snprintf(names + used, sizeof names - used, "%s\"%s\"", used ? ", " : "",
                                     mesh->part_names[i]);
    if (used == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s asks for part \"%s\", but the mesh has no named parts; use a box or a sphere", place,
                pattern);
    const char *hint = "";
    for (const char *at = pattern; *at; at++)
        if ((unsigned char)*at >= 0x80)
            hint =
                "; letters that look alike may be encoded differently, so try * in place of an accented one";
    dn_fail(context, DN_INVALID_INPUT, "%s asks for part \"%s\", but the mesh's parts are %s%s%s", place,
            pattern, names, used >= sizeof names ? "..." : "", hint);
}

static void select_part(dn_context *context, const char *pattern, const dn_mesh *mesh, const char *place,
                        dn_zone_def *zone)
{
    bool *wanted = DN_NEW(context, bool, mesh->part_count);
    for (int i = 0; i < mesh->part_count; i++)
        wanted[i] = matches(pattern, mesh->part_names[i]);
    DN_LIST(uint32_t) triangles = {0};
    for (int i = 0; i < mesh->triangle_count; i++)
        if (wanted[mesh->triangle_parts[i]])
            DN_PUSH(context, triangles, (uint32_t)i);
    dn_release(context, wanted);
    if (triangles.count == 0)
        fail_unmatched(context, pattern, mesh, place);
    zone->kind = DN_ZONE_TRIANGLES;
    zone->triangles = triangles.items;
    zone->triangle_count = (size_t)triangles.count;
}

static void quaternion_from_degrees(const double angles[3], double quaternion[4])
{
    double c[3], s[3];
    for (int i = 0; i < 3; i++) {
        c[i] = cos(angles[i] * DN_PI / 360);
        s[i] = sin(angles[i] * DN_PI / 360);
    }
    quaternion[0] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    quaternion[1] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    quaternion[2] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    quaternion[3] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
}

dn_zone_def *dn_region_zone(dn_context *context, const dn_region *region, const dn_mesh *mesh,
                            const char *place)
{
    dn_zone_def *zone = DN_NEW(context, dn_zone_def, 1);
    dn_zone_def_init(zone, sizeof *zone);
    if (region->kind == DN_REGION_PART) {
        select_part(context, region->part, mesh, place, zone);
        return zone;
    }
    shape_def shape = {0};
    dn_table_apply(dn_region_table(region->kind), &region->shape, dn_box_longest_side(mesh->box), &shape);
    zone->kind = region->kind == DN_REGION_BOX ? DN_ZONE_BOX : DN_ZONE_SPHERE;
    v3_store(zone->centre, v3_load(shape.centre));
    v3_store(zone->sides, v3_load(shape.size));
    quaternion_from_degrees(shape.rotation, zone->rotation);
    zone->radius = shape.diameter / 2;
    return zone;
}
