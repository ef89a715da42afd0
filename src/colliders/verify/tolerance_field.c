/* Builds the tolerance field from zones and recesses, and evaluates it. */
#include "colliders/verify/tolerance_field.h"

#include "colliders/verify/recess.h"
#include "core/base/sized.h"
#include "core/geometry/packed.h"

/* Single precision leaves no room for the search's margins below this. */
#define MIN_TOLERANCE 2e-5

/* This replaces an inward tolerance of zero, which rounding alone would violate. */
#define MIN_INWARD 4e-6

/* Two surfaces whose distances differ by less than this are both nearest. */
#define TIE 5e-5

static dn_tolerance resolve(dn_context *context, double outward, double inward, double otherwise, double unit)
{
    dn_tolerance tolerance = {outward == DN_AUTO ? otherwise : outward / unit, inward / unit};
    if (tolerance.outward < MIN_TOLERANCE)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "a tolerance of %g mm is too fine for a mesh %g mm long; give at least %.3g mm, or check the "
                "units",
                outward * 1e3, unit * 1e3, 1.01 * MIN_TOLERANCE * unit * 1e3);
    if (inward == DN_AUTO)
        tolerance.inward = DN_DEFAULT_INWARD_FRACTION * tolerance.outward;
    tolerance.inward = dn_max(tolerance.inward, MIN_INWARD);
    return tolerance;
}

static dn_tolerance finer(dn_tolerance a, dn_tolerance b)
{
    return (dn_tolerance){dn_min(a.outward, b.outward), dn_min(a.inward, b.inward)};
}

static bool same(dn_tolerance a, dn_tolerance b)
{
    return a.outward == b.outward && a.inward == b.inward;
}

static const dn_tolerance NO_ZONE = {INFINITY, INFINITY};

static dn_volume_zone volume_zone(const dn_zone_def *zone, dn_frame frame, dn_tolerance tolerance)
{
    dn_volume_zone volume = {.centre = dn_frame_to_local(frame, v3_load(zone->centre)),
                             .rotation = m3_identity(),
                             .tolerance = tolerance};
    if (zone->kind == DN_ZONE_BOX) {
        volume.half_sides = v3_scale(v3_load(zone->sides), 0.5 / frame.unit);
        volume.rotation = m3_from_quaternion(zone->rotation);
    } else {
        volume.radius = zone->radius / frame.unit;
    }
    return volume;
}

static void apply_triangle_zone(dn_context *context, const dn_zone_def *zone, dn_tolerance tolerance,
                                dn_tolerance *per_triangle, int triangle_count)
{
    for (size_t i = 0; i < zone->triangle_count; i++) {
        uint32_t index = zone->triangles[i];
        if (index >= (uint32_t)triangle_count)
            dn_fail(context, DN_INVALID_INPUT,
                    "a zone names triangle %u, but the mesh has %d; number them as dn_mesh_get_info does",
                    index, triangle_count);
        per_triangle[index] = finer(per_triangle[index], tolerance);
    }
}

static void add_surface_zones(dn_context *context, dn_tolerance_field *field, const dn_space *space,
                              const dn_tolerance *per_triangle)
{
    int count = space->mesh->triangle_count;
    bool *done = DN_NEW(context, bool, count);
    dn_indices chosen = {0};
    for (int first = 0; first < count; first++) {
        if (done[first])
            continue;
        chosen.count = 0;
        for (int i = first; i < count; i++) {
            if (same(per_triangle[i], per_triangle[first])) {
                DN_PUSH(context, chosen, i);
                done[i] = true;
            }
        }
        dn_surface_zone zone = {.tolerance = per_triangle[first],
                                .is_rest = same(per_triangle[first], NO_ZONE)};
        if (zone.is_rest && chosen.count == count)
            break;
        dn_bvh_build(context, &zone.bvh, space->vertices, space->bvh.triangles, chosen.items, chosen.count);
        DN_PUSH(context, field->surfaces, zone);
    }
    dn_release(context, chosen.items);
    dn_release(context, done);
}

/* Tightens the tolerance on the floors of recesses. Only a zone that is coarser than the default waives
 * that. */
static void apply_recesses(dn_tolerance_field *field, const double *floors, double inward,
                           dn_tolerance *per_triangle, int triangle_count)
{
    for (int i = 0; i < triangle_count; i++) {
        if (floors[i] == 0 ||
            (per_triangle[i].outward > field->rest.outward && !same(per_triangle[i], NO_ZONE)))
            continue;
        double outward = floors[i];
        per_triangle[i] = finer(
            per_triangle[i], (dn_tolerance){outward, dn_min(DN_DEFAULT_INWARD_FRACTION * outward, inward)});
        field->finest = dn_min(field->finest, outward);
    }
}

void dn_tolerance_field_build(dn_context *context, dn_tolerance_field *field, const dn_space *space,
                              const dn_collide_def *def)
{
    double unit = space->frame.unit;
    dn_tolerance rest = resolve(context, def->tolerance, def->inward, DN_DEFAULT_TOLERANCE, unit);
    *field = (dn_tolerance_field){.rest = rest,
                                  .finest = rest.outward,
                                  .coarsest = rest.outward,
                                  .scale = {1, 1},
                                  .whole = &space->bvh};
    double *floors = def->tolerance == DN_AUTO && def->max_hulls == 0
                         ? dn_recess_tolerances(context, space, rest.outward)
                         : NULL;
    if (def->zone_count == 0 && !floors)
        return;
    int count = space->mesh->triangle_count;
    dn_tolerance *per_triangle = DN_NEW(context, dn_tolerance, count);
    for (int i = 0; i < count; i++)
        per_triangle[i] = NO_ZONE;
    for (size_t i = 0; i < def->zone_count; i++) {
        dn_zone_def zone;
        dn_zone_def_init(&zone, sizeof zone);
        dn_sized_copy(&zone, def->zones[i]);
        dn_tolerance tolerance = resolve(context, zone.tolerance, zone.inward, rest.outward, unit);
        field->finest = dn_min(field->finest, tolerance.outward);
        field->coarsest = dn_max(field->coarsest, tolerance.outward);
        if (zone.kind == DN_ZONE_TRIANGLES)
            apply_triangle_zone(context, &zone, tolerance, per_triangle, count);
        else
            DN_PUSH(context, field->volumes, volume_zone(&zone, space->frame, tolerance));
    }
    if (floors)
        apply_recesses(field, floors, rest.inward, per_triangle, count);
    add_surface_zones(context, field, space, per_triangle);
    dn_release(context, floors);
    dn_release(context, per_triangle);
}

static double signed_distance(const dn_volume_zone *zone, vec3 point)
{
    vec3 local = m3_mul_transposed(&zone->rotation, v3_sub(point, zone->centre));
    vec3 past = v3_sub(v3_max(local, v3_scale(local, -1)), zone->half_sides);
    double inside = dn_min(dn_max(dn_max(past.x, past.y), past.z), 0);
    return v3_length(v3_max(past, v3(0, 0, 0))) + inside - zone->radius;
}

dn_tolerance dn_min_tolerance(const dn_tolerance_field *field, vec3 point, double radius)
{
    dn_tolerance minimum = NO_ZONE;
    bool meets_rest = field->surfaces.count == 0;
    if (field->surfaces.count > 0) {
        /* Where two zones' triangles meet, both are nearest over a whole wedge of space. */
        double bound = dn_bvh_nearest(field->whole, point, INFINITY).distance + 2 * radius + TIE;
        for (int i = 0; i < field->surfaces.count; i++) {
            const dn_surface_zone *zone = &field->surfaces.items[i];
            if (dn_bvh_nearest(&zone->bvh, point, bound).triangle >= 0) {
                minimum = finer(minimum, zone->tolerance);
                meets_rest |= zone->is_rest;
            }
        }
        meets_rest |= same(minimum, NO_ZONE);
    }
    for (int i = 0; i < field->volumes.count; i++) {
        double distance = signed_distance(&field->volumes.items[i], point);
        if (distance <= radius)
            minimum = finer(minimum, field->volumes.items[i].tolerance);
        meets_rest &= distance > -radius;
    }
    if (meets_rest)
        minimum = finer(minimum, field->rest);
    return (dn_tolerance){minimum.outward * field->scale.outward,
                          dn_max(minimum.inward * field->scale.inward, MIN_INWARD)};
}
