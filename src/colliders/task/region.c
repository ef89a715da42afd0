/* Resolves a region to a tolerance zone: a box, a sphere, or the triangles of the parts that match a
 * pattern. */
#include "colliders/task/region.h"

#include "colliders/task/rows.h"
#include "core/base/assert.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static const dn_parameter box_rows[] = {
    {DN_FIELD(dn_region_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .required = true, .meaning = "The middle of the box"},
    {DN_KEY("size", dn_region_def, sides, LENGTH), .components = 3, .unit = "m", .low = 1e-9, .high = DBL_MAX,
     .required = true, .meaning = "The whole length of each side"},
    DN_ROTATION_ROW(dn_region_def),
};

static const dn_parameter sphere_rows[] = {
    {DN_FIELD(dn_region_def, centre, LENGTH), .components = 3, .unit = "m", .low = -DBL_MAX, .high = DBL_MAX,
     .required = true, .meaning = "The middle of the sphere"},
    {DN_FIELD(dn_region_def, diameter, LENGTH), .unit = "m", .low = 1e-9, .high = DBL_MAX, .required = true,
     .meaning = "The diameter of the sphere"},
};

const char *dn_region_name(dn_region_kind kind)
{
    static const char *const names[DN_REGION_KINDS] = {"", "part", "box", "sphere"};
    return names[kind];
}

dn_table dn_region_table(dn_region_kind kind)
{
    const dn_table tables[DN_REGION_KINDS] = {
        {NULL, 0}, {NULL, 0}, DN_TABLE(box_rows), DN_TABLE(sphere_rows)};
    return tables[kind];
}

/* Backtracking to the last star alone is enough, and keeps the time quadratic at worst. */
static bool glob_matches(const char *pattern, const char *name)
{
    const char *after_star = NULL, *retry = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = name;
        } else if (*pattern == *name) {
            pattern++;
            name++;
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

static bool has_named_part(const dn_mesh *mesh, const char *name)
{
    for (int i = 0; i < mesh->part_count; i++)
        if (strcmp(mesh->part_names[i], name) == 0)
            return true;
    return false;
}

static _Noreturn void fail_unmatched(dn_context *context, const char *pattern, dn_subject *subject,
                                     const char *place)
{
    const dn_mesh *mesh = subject->mesh;
    const dn_parts *found = dn_subject_parts(context, subject);
    char names[500];
    size_t used = 0;
    for (int i = 0; i < mesh->part_count + found->count && used < sizeof names; i++) {
        bool is_found = i >= mesh->part_count;
        const char *name = is_found ? found->items[i - mesh->part_count].name : mesh->part_names[i];
        if (*name && !(is_found && has_named_part(mesh, name)))
            used += (size_t)snprintf(names + used, sizeof names - used, "%s\"%s\"", used ? ", " : "", name);
    }
    if (used == 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s asks for part \"%s\", but the mesh has no named parts; use a box or a sphere", place,
                pattern);
    const char *hint = "; use one of those, a box or a sphere";
    for (const char *at = pattern; *at; at++)
        if ((unsigned char)*at >= 0x80)
            hint =
                "; letters that look alike may be encoded differently, so try * in place of an accented one";
    dn_fail(context, DN_INVALID_INPUT, "%s asks for part \"%s\", but the mesh's parts are %s%s%s", place,
            pattern, names, used >= sizeof names ? "..." : "", hint);
}

static bool select_file_parts(dn_context *context, const char *pattern, const dn_mesh *mesh, bool *selected)
{
    bool *wanted = DN_NEW(context, bool, mesh->part_count), any = false;
    for (int i = 0; i < mesh->part_count; i++)
        wanted[i] = glob_matches(pattern, mesh->part_names[i]);
    for (int i = 0; i < mesh->triangle_count; i++)
        any |= selected[i] = wanted[mesh->triangle_parts[i]];
    dn_release(context, wanted);
    return any;
}

static void select_detected_parts(const char *pattern, const dn_parts *parts, bool *selected)
{
    for (const dn_part *part = parts->items; part && part < parts->items + parts->count; part++)
        for (int i = 0, count = glob_matches(pattern, part->name) ? part->triangles.count : 0; i < count; i++)
            selected[part->triangles.items[i]] = true;
}

static void select_part(dn_context *context, const char *pattern, dn_subject *subject, const char *place,
                        dn_zone_def *zone)
{
    const dn_mesh *mesh = subject->mesh;
    bool *selected = DN_NEW(context, bool, mesh->triangle_count);
    size_t prefix = strlen(DN_FOUND_PREFIX);
    if (!select_file_parts(context, pattern, mesh, selected))
        select_detected_parts(pattern + (strncmp(pattern, DN_FOUND_PREFIX, prefix) == 0 ? prefix : 0),
                              dn_subject_parts(context, subject), selected);
    DN_LIST(uint32_t) triangles = {0};
    for (int i = 0; i < mesh->triangle_count; i++)
        if (selected[i])
            DN_PUSH(context, triangles, (uint32_t)i);
    dn_release(context, selected);
    if (triangles.count == 0)
        fail_unmatched(context, pattern, subject, place);
    zone->kind = DN_ZONE_TRIANGLES;
    zone->triangles = triangles.items;
    zone->triangle_count = (size_t)triangles.count;
}

dn_zone_def *dn_region_zone(dn_context *context, const dn_region *region, dn_subject *subject,
                            const char *place)
{
    DN_ASSERT(region->kind != DN_REGION_NONE);
    dn_zone_def *zone = DN_NEW(context, dn_zone_def, 1);
    dn_zone_def_init(zone, sizeof *zone);
    if (region->kind == DN_REGION_PART) {
        select_part(context, region->part, subject, place, zone);
        return zone;
    }
    dn_region_def shape = {0};
    dn_table_apply(dn_region_table(region->kind), &region->shape, dn_aabb_longest_side(subject->mesh->box),
                   &shape);
    zone->kind = region->kind == DN_REGION_BOX ? DN_ZONE_BOX : DN_ZONE_SPHERE;
    v3_store(zone->centre, v3_load(shape.centre));
    v3_store(zone->sides, v3_load(shape.sides));
    dn_quaternion_from_degrees(v3_load(shape.rotation), zone->rotation);
    zone->radius = shape.diameter / 2;
    return zone;
}
