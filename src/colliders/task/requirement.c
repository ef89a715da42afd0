/* Compiles grasp, insert, contain and rest into keep-out volumes, anchor points and tolerance zones. */
#include "colliders/task/requirement.h"

#include "colliders/task/extraction_path.h"
#include "colliders/task/fingers.h"
#include "colliders/verify/flat_choice.h"
#include "core/base/assert.h"
#include "core/base/text.h"
#include "core/geometry/polytope.h"
#include "core/math/mat3.h"

enum {
    GRASP_SAMPLES = 384,
    PARTNER_LEVELS = 4,
    BLOCKED_STARTS = 9
};

#define REST_TILT (10 * DN_PI / 180)
#define MESH_EXTENT 0.87 /* half the diagonal of its box, at most */
#define MAX_POINT_DISTANCE 100.0

/* A shape keeps this fraction of its clearance from the mesh as clearance from the hulls. */
#define KEPT_CLEARANCE 0.2

dn_check_result dn_check_failure(dn_context *context, dn_frame frame, const char *what, double by, vec3 at)
{
    dn_check_result result = {.at = dn_frame_to_world(frame, at), .by = by * frame.unit};
    vec3 mm = v3_scale(result.at, 1e3);
    result.message =
        dn_format(context, "%s by %.3f mm at (%.2f, %.2f, %.2f) mm", what, 1e3 * result.by, mm.x, mm.y, mm.z);
    return result;
}

static void fail_on_mesh(dn_requirement *requirement, dn_check_result result)
{
    requirement->mesh_result = result;
    requirement->mesh_result.mesh_at_fault = true;
}

dn_zone_def *dn_triangle_zone(dn_context *context, const dn_indices *triangles, double tolerance,
                              double inward)
{
    dn_zone_def *zone = DN_NEW(context, dn_zone_def, 1);
    dn_zone_def_init(zone, sizeof *zone);
    zone->kind = DN_ZONE_TRIANGLES;
    zone->triangles = (const uint32_t *)triangles->items;
    zone->triangle_count = (size_t)triangles->count;
    zone->tolerance = tolerance;
    zone->inward = inward;
    return zone;
}

static void keep_out(dn_context *context, const dn_task_scene *scene, dn_rounded_hull solid, double clearance,
                     double fraction, bool is_passage)
{
    solid.radius += fraction * clearance;
    DN_PUSH(context, scene->constraints->keep_outs,
            (dn_keep_out){solid, fraction * clearance / 2, is_passage});
}

static void keep_out_of_solids(dn_context *context, const dn_task_scene *scene,
                               const dn_rounded_hulls *solids)
{
    for (int i = 0; i < solids->count; i++) {
        double clearance = dn_rounded_hull_distance(&solids->items[i], &scene->space->bvh,
                                                    scene->tolerance / scene->space->frame.unit);
        keep_out(context, scene, solids->items[i], dn_max(clearance, 0), KEPT_CLEARANCE, true);
    }
}

/* Returns the triangles of the region, and the walls that face it across a gap. */
static dn_indices widen_to_walls(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                                 const dn_samples *samples, double radius)
{
    dn_indices triangles = {0};
    for (size_t i = 0; i < zone->triangle_count; i++)
        DN_PUSH(context, triangles, (int)zone->triangles[i]);
    dn_find_facing_walls(context, space, samples, radius, &triangles);
    return triangles;
}

/* Excludes from the requirement what is close to other parts, whose hulls have their own tolerance. */
static void exclude_unreachable(dn_context *context, const dn_space *space, const dn_indices *triangles,
                                double radius, dn_requirement *requirement)
{
    bool *is_grasped = DN_NEW(context, bool, space->mesh->triangle_count);
    dn_indices rest = {0};
    for (int i = 0; i < triangles->count; i++)
        is_grasped[triangles->items[i]] = true;
    for (int i = 0; i < space->mesh->triangle_count; i++)
        if (!is_grasped[i])
            DN_PUSH(context, rest, i);
    dn_bvh others = {0};
    dn_rounded_hulls clear = {0};
    if (rest.count > 0)
        dn_bvh_build(context, &others, space->vertices, space->bvh.triangles, rest.items, rest.count);
    for (int i = 0; i < requirement->fingers.count && rest.count > 0; i++)
        if (dn_is_finger_clear(&others, dn_point_at(requirement->fingers.items[i].points, 0), radius))
            DN_PUSH(context, clear, requirement->fingers.items[i]);
    if (clear.count > 0) {
        requirement->solids = clear;
        dn_indices touchable = dn_find_touchable(context, space, &others, triangles, radius);
        if (touchable.count > 0 && touchable.count < triangles->count)
            requirement->touchable =
                dn_triangle_zone(context, &touchable, requirement->def.tolerance, requirement->def.inward);
    }
    dn_bvh_release(context, &others);
    dn_release(context, rest.items);
    dn_release(context, is_grasped);
}

static double finger_clearance(const dn_task_scene *scene, const dn_requirement *requirement)
{
    return dn_min(requirement->def.tolerance, 0.45 * requirement->def.finger) / scene->space->frame.unit;
}

void dn_compile_grasp(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement)
{
    const dn_space *space = scene->space;
    double radius = requirement->def.finger / 2 / space->frame.unit;
    dn_samples samples =
        dn_sample_zone(context, requirement->zone, space, scene->triangle_count, GRASP_SAMPLES, radius);
    requirement->solids = requirement->fingers = dn_find_fingers(context, space, &samples, radius);
    if (requirement->fingers.count == 0) {
        const char *message = dn_format(
            context,
            "no finger %.3g mm across can reach the region; state a smaller \"finger\", or another region",
            1e3 * requirement->def.finger);
        fail_on_mesh(requirement, (dn_check_result){.message = message, .at = v3(NAN, NAN, NAN), .by = NAN});
    }
    for (int i = 0; i < requirement->fingers.count; i++)
        requirement->fingers.items[i].radius -= finger_clearance(scene, requirement);
    if (requirement->zone->kind != DN_ZONE_TRIANGLES)
        return;
    dn_indices triangles = widen_to_walls(context, space, requirement->zone, &samples, radius);
    requirement->zone =
        dn_triangle_zone(context, &triangles, requirement->def.tolerance, requirement->def.inward);
    exclude_unreachable(context, space, &triangles, radius, requirement);
}

void dn_keep_out_of_fingers(dn_context *context, const dn_task_scene *scene,
                            const dn_requirement *requirement)
{
    double clearance = finger_clearance(scene, requirement);
    for (int i = 0, required = 0; i < requirement->fingers.count; i++) {
        const dn_rounded_hull *finger = &requirement->fingers.items[i];
        bool is_required = required < requirement->solids.count &&
                           requirement->solids.items[required].points == finger->points;
        required += is_required;
        if (is_required || dn_rounded_hull_distance(finger, &scene->space->bvh, clearance) > 0.9 * clearance)
            keep_out(context, scene, *finger, clearance, 0.04, false);
    }
}

static vec3 point_in_frame(dn_context *context, const dn_task_scene *scene, const dn_requirement *requirement,
                           const char *key, const double metres[3])
{
    vec3 point = dn_frame_to_local(scene->space->frame, v3_load(metres));
    if (v3_length(point) > MAX_POINT_DISTANCE)
        dn_fail(context, DN_INVALID_INPUT,
                "%s.%s is over %g times the mesh's size away from it; a bare number is in metres, so write "
                "\"30mm\"",
                requirement->place, key, MAX_POINT_DISTANCE);
    return point;
}

static bool is_in_solid(const dn_space *space, const dn_rounded_hull *solid)
{
    vec3 point = dn_point_at(solid->points, 0);
    dn_nearest nearest = dn_space_nearest(space, point);
    return !dn_space_is_open(space, point, &nearest);
}

/* A partner's pieces may be all that is in the way, and then finer ones are worth a try. */
static bool might_fit_finer(const dn_requirement *requirement, dn_mesh_penetration intrusion, int level)
{
    return intrusion.intersects && intrusion.depth < requirement->swept_shape.approximation_error &&
           level < PARTNER_LEVELS - 1;
}

double dn_blocked_clearance(dn_context *context, const dn_requirement *requirement, dn_frame frame,
                            const dn_bvh *bvh)
{
    mat3 axes = m3_with_z(v3_sub(requirement->end, requirement->start));
    double widest = 0;
    for (int i = 0; i < (requirement->def.play > 0 ? BLOCKED_STARTS : 1); i++) {
        double azimuth = 2 * DN_PI * i / (BLOCKED_STARTS - 1), gap = 1;
        vec3 offset = v3_scale(m3_mul(&axes, v3(cos(azimuth), sin(azimuth), 0)),
                               i > 0 ? requirement->def.play / frame.unit : 0);
        dn_rounded_hulls swept = {0};
        dn_shape_sweep(context, &requirement->blocked, v3_add(requirement->start, offset),
                       v3_add(requirement->end, offset), &swept);
        for (int k = 0; k < swept.count; k++)
            gap = dn_rounded_hull_distance(&swept.items[k], bvh, gap);
        dn_rounded_hulls_release(context, &swept);
        widest = dn_max(widest, gap);
    }
    return widest;
}

/* Anchors the first contacts of a shape, by farthest-point sampling, so that the hulls stop it there too. */
static void anchor_contacts(dn_context *context, const dn_task_scene *scene,
                            const dn_swept_shape *swept_shape, vec3 from, vec3 to, int max_count)
{
    const dn_bvh *bvh = &scene->space->bvh;
    dn_rounded_hulls swept = {0};
    dn_point_list contacts = {0}, *anchors = &scene->constraints->anchors;
    dn_shape_sweep(context, swept_shape, from, to, &swept);
    for (int i = 0; i < swept.count; i++) {
        dn_indices touching = {0};
        dn_rounded_hull_query(context, &swept.items[i], bvh, 0, &touching);
        for (int k = 0; k < touching.count; k += 1 + touching.count / 256) {
            dn_triangle t = dn_bvh_triangle(bvh, touching.items[k]);
            DN_PUSH(context, contacts, dn_rounded_hull_nearest_on(bvh->kernels, &swept.items[i], &t));
        }
        dn_release(context, touching.items);
    }
    for (int first = anchors->count; contacts.count > 0 && anchors->count - first < max_count;) {
        int best = 0;
        double farthest = -1;
        for (int i = 0; i < contacts.count; i++) {
            double apart = INFINITY;
            for (int k = first; k < anchors->count; k++)
                apart = dn_min(apart, v3_distance2(contacts.items[i], anchors->items[k]));
            if (apart > farthest) {
                farthest = apart;
                best = i;
            }
        }
        DN_PUSH(context, *anchors, contacts.items[best]);
        contacts.items[best] = contacts.items[--contacts.count];
    }
    dn_release(context, contacts.items);
    dn_rounded_hulls_release(context, &swept);
}

static void compile_blocking(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement)
{
    const dn_space *space = scene->space;
    vec3 travel = v3_sub(requirement->end, requirement->start), direction = v3_normalize(travel);
    requirement->blocked =
        dn_swept_shape_of(context, &requirement->interaction->blocks, space->frame, travel, 2);
    double clearance = dn_blocked_clearance(context, requirement, space->frame, &space->bvh);
    if (clearance > 0) {
        fail_on_mesh(requirement,
                     dn_check_failure(context, space->frame, "the \"blocks\" shape gets through, clear",
                                      clearance, v3_lerp(requirement->start, requirement->end, 0.5)));
        return;
    }
    double free = dn_shape_cast(context, &requirement->blocked, requirement->start, direction,
                                v3_length(travel), 1e-5, &space->bvh);
    vec3 stop = v3_mul_add(requirement->start, direction, free);
    anchor_contacts(context, scene, &requirement->blocked, stop,
                    v3_mul_add(stop, direction, dn_min(2e-3, v3_length(travel) - free)), 4);
}

void dn_compile_insert(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement)
{
    const dn_space *space = scene->space;
    requirement->start = point_in_frame(context, scene, requirement, "from", requirement->def.from);
    requirement->end = point_in_frame(context, scene, requirement, "to", requirement->def.to);
    vec3 travel = v3_sub(requirement->end, requirement->start);
    if (v3_length(travel) == 0 || requirement->def.play > MAX_POINT_DISTANCE * space->frame.unit)
        dn_fail(context, DN_INVALID_INPUT,
                v3_length(travel) == 0
                    ? "%s has the same \"from\" and \"to\"; give both ends of the travel"
                    : "%s.play is far larger than the mesh; a bare number is in metres, so write \"1mm\"",
                requirement->place);
    dn_mesh_penetration intrusion = {0};
    for (int level = 0; level == 0 || might_fit_finer(requirement, intrusion, level - 1); level++) {
        dn_rounded_hulls_release(context, &requirement->solids);
        requirement->swept_shape =
            dn_swept_shape_of(context, &requirement->interaction->shape, space->frame, travel, level);
        dn_swept_shape_widen(context, &requirement->swept_shape, travel,
                             requirement->def.play / space->frame.unit);
        dn_shape_sweep(context, &requirement->swept_shape, requirement->start, requirement->end,
                       &requirement->solids);
        intrusion = dn_solids_intrusion(context, &requirement->solids, &space->bvh);
    }
    if (!intrusion.intersects && is_in_solid(space, &requirement->solids.items[0]))
        intrusion = (dn_mesh_penetration){true, dn_space_nearest(space, requirement->start).distance,
                                          requirement->start};
    if (intrusion.intersects) {
        fail_on_mesh(requirement, dn_check_failure(context, space->frame, "it is in the shape's way",
                                                   intrusion.depth, intrusion.at));
        dn_rounded_hulls_release(context, &requirement->solids);
        return;
    }
    keep_out_of_solids(context, scene, &requirement->solids);
    if (requirement->interaction->blocks.kind != DN_TASK_SHAPE_NONE)
        compile_blocking(context, scene, requirement);
}

/* Returns the AABB of the points within `depth` of the lowest, with z down. */
static dn_aabb box_of_underside(const dn_swept_shape *swept_shape, const mat3 *axes, double depth)
{
    double lowest = -INFINITY;
    dn_aabb box = dn_aabb_empty();
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < swept_shape->pieces.count; i++) {
            for (int k = 0; k < swept_shape->pieces.items[i].count; k++) {
                vec3 point = m3_mul_transposed(axes, swept_shape->pieces.items[i].items[k]);
                lowest = dn_max(lowest, point.z);
                if (pass == 1 && point.z >= lowest - depth)
                    box = dn_aabb_with(box, point);
            }
        }
    }
    return box;
}

/* Returns the smallest oriented box round the shape's contact patch on its floor. */
static dn_zone_def *footprint(dn_context *context, const dn_requirement *requirement, dn_frame frame,
                              vec3 down)
{
    const dn_swept_shape *swept_shape = &requirement->swept_shape;
    double depth = 2 * requirement->def.tolerance / frame.unit, min_perimeter = INFINITY;
    double round = sqrt(swept_shape->radius * dn_min(depth, swept_shape->radius)) + depth;
    dn_zone_def *zone = DN_NEW(context, dn_zone_def, 1);
    dn_zone_def_init(zone, sizeof *zone);
    zone->tolerance = zone->inward = requirement->def.tolerance;
    mat3 upright = m3_with_z(down);
    for (int degrees = 0; degrees < 90; degrees++) {
        mat3 rotation = m3_from_degrees(v3(0, 0, degrees));
        mat3 axes = {{m3_mul(&upright, rotation.axis[0]), m3_mul(&upright, rotation.axis[1]), down}};
        dn_aabb box = box_of_underside(swept_shape, &axes, depth);
        vec3 sides = dn_aabb_sides(box), centre = dn_aabb_centre(box);
        if (sides.x + sides.y > min_perimeter - 1e-9)
            continue;
        min_perimeter = sides.x + sides.y;
        centre.z = box.high.z + swept_shape->radius;
        sides = v3(dn_max(sides.x - 2 * depth, 0), dn_max(sides.y - 2 * depth, 0), 0);
        v3_store(zone->centre, dn_frame_to_world(frame, v3_add(requirement->end, m3_mul(&axes, centre))));
        v3_store(zone->sides, v3_scale(v3_add(sides, v3(round, round, 2 * depth)), frame.unit));
        dn_quaternion_from_degrees(m3_to_degrees(&axes), zone->rotation);
    }
    return zone;
}

/* The floor is the nearer of what lies straight below, and what lies farther along the entry direction. */
static void compile_floor(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement,
                          vec3 entry_direction)
{
    const dn_space *space = scene->space;
    double tolerance = requirement->def.tolerance / space->frame.unit,
           max_distance = v3_length(requirement->start) + MESH_EXTENT + requirement->swept_shape.reach;
    double fall = dn_shape_cast(context, &requirement->swept_shape, requirement->start, v3(0, 0, -1),
                                max_distance, 1e-6, &space->bvh);
    double onward = dn_shape_cast(context, &requirement->swept_shape, requirement->start, entry_direction,
                                  max_distance, 1e-6, &space->bvh);
    vec3 down = onward < fall - DN_CONTACT_MARGIN ? entry_direction : v3(0, 0, -1);
    fall = onward < fall - DN_CONTACT_MARGIN ? onward : fall;
    requirement->has_floor = fall < max_distance;
    if (!requirement->has_floor)
        return;
    requirement->end = v3_mul_add(requirement->start, down, dn_max(fall, 1e-9));
    dn_rounded_hulls swept = {0};
    if (fall > tolerance / 2)
        dn_shape_sweep(context, &requirement->swept_shape, requirement->start,
                       v3_mul_add(requirement->end, down, -tolerance / 2), &swept);
    keep_out_of_solids(context, scene, &swept);
    anchor_contacts(context, scene, &requirement->swept_shape, requirement->end,
                    v3_mul_add(requirement->end, down, tolerance / 8), 4);

    requirement->zone = footprint(context, requirement, space->frame, down);
}

/* A tilted container may be entered from above by a hair, but users will come along its own axis. */
static void sweep_along_floor_normal(dn_context *context, const dn_space *space, dn_requirement *requirement,
                                     vec3 exit_direction)
{
    dn_triangle floor = dn_bvh_triangle(&space->bvh, dn_space_nearest(space, requirement->start).triangle);
    dn_plane plane = dn_triangle_plane(&floor);
    vec3 up = dn_plane_distance(plane, requirement->start) > 0 ? plane.normal : v3_scale(plane.normal, -1);
    vec3 outside = v3_mul_add(requirement->start, up,
                              v3_length(requirement->start) + MESH_EXTENT + requirement->swept_shape.reach);
    if (v3_dot(up, exit_direction) < 0.9999 &&
        dn_shape_path_is_clear(context, &requirement->swept_shape, requirement->start, outside, &space->bvh))
        dn_shape_sweep(context, &requirement->swept_shape, requirement->start, outside, &requirement->solids);
}

void dn_compile_contain(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement)
{
    const dn_space *space = scene->space;
    requirement->start = requirement->end =
        point_in_frame(context, scene, requirement, "at", requirement->def.at);
    dn_point_list path = {0};
    dn_mesh_penetration intrusion = {0};
    for (int level = 0; level == 0 || might_fit_finer(requirement, intrusion, level - 1); level++) {
        dn_rounded_hulls_release(context, &requirement->solids);
        path.count = 0;
        requirement->swept_shape =
            dn_swept_shape_of(context, &requirement->interaction->shape, space->frame, v3(0, 0, 0), level);
        dn_plan_extraction_path(context, &requirement->swept_shape, requirement->start, &space->bvh,
                                MESH_EXTENT, &path);
        for (int i = 1; i < path.count; i++)
            dn_shape_sweep(context, &requirement->swept_shape, path.items[i - 1], path.items[i],
                           &requirement->solids);
        intrusion = dn_solids_intrusion(context, &requirement->solids, &space->bvh);
    }
    if (intrusion.intersects) {
        bool fits = v3_distance(path.items[0], path.items[1]) > 0;
        fail_on_mesh(requirement, dn_check_failure(context, space->frame,
                                                   fits ? "no way in was found, and the best is too narrow"
                                                        : "it overlaps the shape",
                                                   intrusion.depth, intrusion.at));
        dn_rounded_hulls_release(context, &requirement->solids);
        return;
    }
    DN_ASSERT(path.count >= 2);
    vec3 exit_direction = v3_normalize(v3_sub(path.items[1], path.items[0]));
    sweep_along_floor_normal(context, space, requirement, exit_direction);
    keep_out_of_solids(context, scene, &requirement->solids);
    compile_floor(context, scene, requirement, v3_scale(exit_direction, -1));
}

vec3 dn_rest_direction(const dn_requirement *requirement, int index)
{
    DN_ASSERT(index >= 0 && index <= DN_REST_TILTS);
    mat3 axes = m3_with_z(v3_load(requirement->def.direction));
    double tilt = index == 0 ? 0 : REST_TILT, azimuth = 2 * DN_PI * index / DN_REST_TILTS;
    return m3_mul(&axes, v3(sin(tilt) * cos(azimuth), sin(tilt) * sin(azimuth), cos(tilt)));
}

static void keep_rest_surface(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement,
                              double tolerance, double clearance)
{
    dn_flat flat;
    if (!dn_support_flat(context, scene->space, dn_rest_direction(requirement, 0), tolerance / 2, &flat))
        return;
    flat.gap = 0.8 * clearance;
    flat.is_pinned = true;
    DN_PUSH(context, scene->constraints->flats, flat);
    dn_indices triangles = {0};
    for (int i = 0; i < scene->triangle_count; i++) {
        dn_triangle t = dn_bvh_triangle(&scene->space->bvh, i);
        if (dn_flat_contains_all(&flat, t.corner, 3))
            DN_PUSH(context, triangles, i);
    }
    if (triangles.count > 0)
        requirement->surface = dn_triangle_zone(context, &triangles, DN_AUTO, requirement->def.tolerance);
}

/* Each plane that the mesh stands or tips on is a keep-out, and the point that it meets an anchor. */
void dn_compile_rest(dn_context *context, const dn_task_scene *scene, dn_requirement *requirement)
{
    const dn_space *space = scene->space;
    if (v3_length(v3_load(requirement->def.direction)) < 1e-100)
        dn_fail(context, DN_INVALID_INPUT,
                "%s.direction is zero; give [0, 0, -1] for an object that stands upright",
                requirement->place);
    for (int index = 0; index <= DN_REST_TILTS; index++) {
        mat3 axes = m3_with_z(dn_rest_direction(requirement, index));
        vec3 lowest = space->vertices[0], corners[8];
        for (int i = 1; i < space->mesh->vertex_count; i++)
            if (v3_dot(v3_sub(space->vertices[i], lowest), axes.axis[2]) > 0)
                lowest = space->vertices[i];
        DN_PUSH(context, scene->constraints->anchors, lowest);
        /* The plane itself is held far closer than asked, so that a flat foot stays flat. */
        double tolerance = dn_min(requirement->def.tolerance / space->frame.unit, 1),
               clearance = index == 0 ? dn_max(tolerance / 20, dn_min(tolerance, 1e-4)) : tolerance;
        for (int i = 0; i < 8; i++)
            corners[i] = m3_mul(&axes, v3(i & 1 ? 2 : -2, i & 2 ? 2 : -2,
                                          v3_dot(lowest, axes.axis[2]) + clearance + (i >> 2)));
        keep_out(context, scene, dn_rounded_hull_of(context, corners, 8, 0), clearance, 0.1, false);
        if (index == 0)
            keep_rest_surface(context, scene, requirement, tolerance, clearance);
    }
}
