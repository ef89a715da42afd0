#include "colliders/verify/filling.h"

#include "colliders/verify/tolerance_field.h"
#include "core/geometry/gap_plugs.h"
#include "core/geometry/hollows.h"

/* Fractions of the tolerance. */
#define BRIDGED_RADIUS 0.95
#define NECK_MARGIN 1.036 /* see dn_space_may_leave_hollow */
#define PLUG_SLACK 0.25

static double tolerance_of(const dn_space *space, const dn_collide_def *def)
{
    return def->tolerance == DN_AUTO ? DN_DEFAULT_TOLERANCE : def->tolerance / space->frame.unit;
}

void dn_fill_hollows(dn_context *context, dn_space *space, const dn_collide_def *def,
                     const dn_rounded_hulls *reserved)
{
    double bridged = BRIDGED_RADIUS * tolerance_of(space, def),
           least_gap = def->min_gap / 2 / space->frame.unit;
    space->filled = dn_find_hollows(context, space, bridged, dn_max(bridged, least_gap), reserved);
    space->filled_excess = space->filled && bridged > least_gap ? NECK_MARGIN * bridged : 0;
}

dn_space *dn_plugged_space(dn_context *context, dn_space *space, const dn_collide_def *def,
                           const dn_rounded_hulls *reserved)
{
    double radius = def->min_gap / 2 / space->frame.unit, tolerance = tolerance_of(space, def);
    if (radius <= BRIDGED_RADIUS * tolerance)
        return space;
    dn_mesh_additions plugs = dn_plug_gaps(context, space, radius, PLUG_SLACK * tolerance, reserved);
    if (plugs.count == 0)
        return space;
    dn_space *plugged = DN_NEW(context, dn_space, 1);
    dn_space_build(context, plugged, dn_mesh_extended(context, space->mesh, &plugs), space->frame);
    plugged->own_triangles = space->own_triangles;
    plugged->filled = space->filled;
    plugged->subvoxel_gaps_are_open = true;
    dn_release(context, plugs.items);
    return plugged;
}

void dn_share_hollows(dn_space *part, const dn_space *whole)
{
    for (int i = 0; whole->filled && i < whole->filled->hollows.count; i++)
        if (dn_aabb_distance2(part->box, whole->filled->hollows.items[i].widest.centre) == 0)
            part->filled = whole->filled;
}

dn_space *dn_filled_space(dn_context *context, dn_space *space, const dn_collide_def *def)
{
    dn_fill_hollows(context, space, def, &(dn_rounded_hulls){0});
    return dn_plugged_space(context, space, def, &(dn_rounded_hulls){0});
}
