#include "colliders/task/requirement.h"

#include "colliders/task/extraction_path.h"
#include "colliders/task/fingers.h"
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
#define FARTHEST_PLACE 100.0

/* Of its clearance from the mesh, a shape keeps this share from the hulls. */
#define KEPT_CLEARANCE 0.2

dn_check_result dn_verdict_broken(dn_context *context, dn_frame frame, const char *what, double by, vec3 at)
{
    dn_check_result verdict = {.at = dn_frame_leave(frame, at), .by = by * frame.unit};
    vec3 mm = v3_scale(verdict.at, 1e3);
    verdict.message = dn_format(context, "%s by %.3f mm at (%.2f, %.2f, %.2f) mm", what, 1e3 * verdict.by,
                                mm.x, mm.y, mm.z);
    return verdict;
}

static void blame_mesh(dn_requirement *promise, dn_check_result verdict)
{
    promise->on_mesh = verdict;
    promise->on_mesh.mesh_at_fault = true;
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

static void keep_out(dn_context *context, const dn_task_scene *ground, dn_solid solid, double clearance,
                     double share, bool is_passage)
{
    solid.radius += share * clearance;
    DN_PUSH(context, ground->constraints->keep_outs, (dn_keep_out){solid, share * clearance / 2, is_passage});
}

static void keep_out_of_solids(dn_context *context, const dn_task_scene *ground, const dn_solids *solids)
{
    for (int i = 0; i < solids->count; i++) {
        double clearance = dn_solid_gap(&solids->items[i], &ground->space->bvh,
                                        ground->tolerance / ground->space->frame.unit);
        keep_out(context, ground, solids->items[i], dn_max(clearance, 0), KEPT_CLEARANCE, true);
    }
}

/* The triangles of the region, and the walls that face it across a gap. */
static dn_indices widen_to_walls(dn_context *context, const dn_space *space, const dn_zone_def *zone,
                                 const dn_samples *samples, double radius)
{
    dn_indices triangles = {0};
    for (size_t i = 0; i < zone->triangle_count; i++)
        DN_PUSH(context, triangles, (int)zone->triangles[i]);
    dn_find_facing_walls(context, space, samples, radius, &triangles);
    return triangles;
}

/* Leaves out of the promise what is hard by other parts, whose hulls have their own tolerance. */
static void leave_out_tight_places(dn_context *context, const dn_space *space, const dn_indices *triangles,
                                   double radius, dn_requirement *promise)
{
    bool *is_grasped = DN_NEW(context, bool, space->mesh->triangle_count);
    dn_indices rest = {0};
    for (int i = 0; i < triangles->count; i++)
        is_grasped[triangles->items[i]] = true;
    for (int i = 0; i < space->mesh->triangle_count; i++)
        if (!is_grasped[i])
            DN_PUSH(context, rest, i);
    dn_bvh others = {0};
    dn_solids clear = {0};
    if (rest.count > 0)
        dn_bvh_build(context, &others, space->vertices, space->bvh.triangles, rest.items, rest.count);
    for (int i = 0; i < promise->fingers.count && rest.count > 0; i++)
        if (dn_is_finger_clear(&others, dn_point_at(promise->fingers.items[i].points, 0), radius))
            DN_PUSH(context, clear, promise->fingers.items[i]);
    if (clear.count > 0) {
        promise->solids = clear;
        dn_indices touchable = dn_find_touchable(context, space, &others, triangles, radius);
        if (touchable.count > 0 && touchable.count < triangles->count)
            promise->touchable =
                dn_triangle_zone(context, &touchable, promise->def.tolerance, promise->def.inward);
    }
    dn_bvh_release(context, &others);
    dn_release(context, rest.items);
    dn_release(context, is_grasped);
}

static double finger_clearance(const dn_task_scene *ground, const dn_requirement *promise)
{
    return dn_min(promise->def.tolerance, 0.45 * promise->def.finger) / ground->space->frame.unit;
}

void dn_promise_grasp(dn_context *context, const dn_task_scene *ground, dn_requirement *promise)
{
    const dn_space *space = ground->space;
    double radius = promise->def.finger / 2 / space->frame.unit;
    dn_samples samples =
        dn_sample_zone(context, promise->zone, space, ground->triangle_count, GRASP_SAMPLES, radius);
    promise->solids = promise->fingers = dn_find_fingers(context, space, &samples, radius);
    if (promise->fingers.count == 0) {
        const char *message = dn_format(
            context,
            "no finger %.3g mm across can reach the region; state a smaller \"finger\", or another region",
            1e3 * promise->def.finger);
        blame_mesh(promise, (dn_check_result){.message = message, .at = v3(NAN, NAN, NAN), .by = NAN});
    }
    for (int i = 0; i < promise->fingers.count; i++)
        promise->fingers.items[i].radius -= finger_clearance(ground, promise);
    if (promise->zone->kind != DN_ZONE_TRIANGLES)
        return;
    dn_indices triangles = widen_to_walls(context, space, promise->zone, &samples, radius);
    promise->zone = dn_triangle_zone(context, &triangles, promise->def.tolerance, promise->def.inward);
    leave_out_tight_places(context, space, &triangles, radius, promise);
}

void dn_keep_out_of_fingers(dn_context *context, const dn_task_scene *ground, const dn_requirement *promise)
{
    double clearance = finger_clearance(ground, promise);
    for (int i = 0, promised = 0; i < promise->fingers.count; i++) {
        const dn_solid *finger = &promise->fingers.items[i];
        bool is_promised =
            promised < promise->solids.count && promise->solids.items[promised].points == finger->points;
        promised += is_promised;
        if (is_promised || dn_solid_gap(finger, &ground->space->bvh, clearance) > 0.9 * clearance)
            keep_out(context, ground, *finger, clearance, 0.04, false);
    }
}

static vec3 enter(dn_context *context, const dn_task_scene *ground, const dn_requirement *promise,
                  const char *key, const double metres[3])
{
    vec3 point = dn_frame_enter(ground->space->frame, v3_load(metres));
    if (v3_length(point) > FARTHEST_PLACE)
        dn_fail(context, DN_INVALID_INPUT,
                "%s.%s is over %g times the mesh's size away from it; a bare number is in metres, so write "
                "\"30mm\"",
                promise->place, key, FARTHEST_PLACE);
    return point;
}

static bool is_in_solid(const dn_space *space, const dn_solid *solid)
{
    vec3 point = dn_point_at(solid->points, 0);
    dn_nearest nearest = dn_space_nearest(space, point);
    return !dn_space_is_open(space, point, &nearest);
}

/* A partner's pieces may be all that is in the way, and then finer ones are worth a try. */
static bool might_fit_finer(const dn_requirement *promise, dn_intrusion intrusion, int level)
{
    return intrusion.meets && intrusion.depth < promise->mover.roughness && level < PARTNER_LEVELS - 1;
}

double dn_blocked_clearance(dn_context *context, const dn_requirement *promise, dn_frame frame,
                            const dn_bvh *bvh)
{
    mat3 axes = m3_with_z(v3_sub(promise->end, promise->start));
    double widest = 0;
    for (int i = 0; i < (promise->def.play > 0 ? BLOCKED_STARTS : 1); i++) {
        double turn = 2 * DN_PI * i / (BLOCKED_STARTS - 1), gap = 1;
        vec3 offset =
            v3_scale(m3_mul(&axes, v3(cos(turn), sin(turn), 0)), i > 0 ? promise->def.play / frame.unit : 0);
        dn_solids swept = {0};
        dn_mover_sweep(context, &promise->blocked, v3_add(promise->start, offset),
                       v3_add(promise->end, offset), &swept);
        for (int k = 0; k < swept.count; k++)
            gap = dn_solid_gap(&swept.items[k], bvh, gap);
        dn_solids_release(context, &swept);
        widest = dn_max(widest, gap);
    }
    return widest;
}

/* The points of the mesh that first stop a shape, spread round it, so that the hulls stop it there too. */
static void anchor_contacts(dn_context *context, const dn_task_scene *ground, const dn_swept_shape *mover,
                            vec3 from, vec3 to, int most)
{
    const dn_bvh *bvh = &ground->space->bvh;
    dn_solids swept = {0};
    dn_point_list contacts = {0}, *anchors = &ground->constraints->anchors;
    dn_mover_sweep(context, mover, from, to, &swept);
    for (int i = 0; i < swept.count; i++) {
        dn_indices touching = {0};
        dn_solid_touching(context, &swept.items[i], bvh, 0, &touching);
        for (int k = 0; k < touching.count; k += 1 + touching.count / 256) {
            dn_triangle t = dn_bvh_triangle(bvh, touching.items[k]);
            DN_PUSH(context, contacts, dn_solid_nearest_on(bvh->kernels, &swept.items[i], &t));
        }
        dn_release(context, touching.items);
    }
    for (int first = anchors->count; contacts.count > 0 && anchors->count - first < most;) {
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
    dn_solids_release(context, &swept);
}

static void promise_to_block(dn_context *context, const dn_task_scene *ground, dn_requirement *promise)
{
    const dn_space *space = ground->space;
    vec3 travel = v3_sub(promise->end, promise->start), direction = v3_unit(travel);
    promise->blocked = dn_mover_of(context, &promise->interaction->blocks, space->frame, travel, 2);
    double clearance = dn_blocked_clearance(context, promise, space->frame, &space->bvh);
    if (clearance > 0) {
        blame_mesh(promise,
                   dn_verdict_broken(context, space->frame, "the \"blocks\" shape gets through, clear",
                                     clearance, v3_mix(promise->start, promise->end, 0.5)));
        return;
    }
    double free = dn_mover_free_travel(context, &promise->blocked, promise->start, direction,
                                       v3_length(travel), 1e-5, &space->bvh);
    vec3 stop = v3_mul_add(promise->start, direction, free);
    anchor_contacts(context, ground, &promise->blocked, stop,
                    v3_mul_add(stop, direction, dn_min(2e-3, v3_length(travel) - free)), 4);
}

void dn_promise_insert(dn_context *context, const dn_task_scene *ground, dn_requirement *promise)
{
    const dn_space *space = ground->space;
    promise->start = enter(context, ground, promise, "from", promise->def.from);
    promise->end = enter(context, ground, promise, "to", promise->def.to);
    vec3 travel = v3_sub(promise->end, promise->start);
    if (v3_length(travel) == 0 || promise->def.play > FARTHEST_PLACE * space->frame.unit)
        dn_fail(context, DN_INVALID_INPUT,
                v3_length(travel) == 0
                    ? "%s has the same \"from\" and \"to\"; give both ends of the travel"
                    : "%s.play is far larger than the mesh; a bare number is in metres, so write \"1mm\"",
                promise->place);
    dn_intrusion intrusion = {0};
    for (int level = 0; level == 0 || might_fit_finer(promise, intrusion, level - 1); level++) {
        dn_solids_release(context, &promise->solids);
        promise->mover = dn_mover_of(context, &promise->interaction->shape, space->frame, travel, level);
        dn_mover_widen(context, &promise->mover, travel, promise->def.play / space->frame.unit);
        dn_mover_sweep(context, &promise->mover, promise->start, promise->end, &promise->solids);
        intrusion = dn_solids_intrusion(context, &promise->solids, &space->bvh);
    }
    if (!intrusion.meets && is_in_solid(space, &promise->solids.items[0]))
        intrusion = (dn_intrusion){true, dn_space_nearest(space, promise->start).distance, promise->start};
    if (intrusion.meets) {
        blame_mesh(promise, dn_verdict_broken(context, space->frame, "it is in the shape's way",
                                              intrusion.depth, intrusion.at));
        dn_solids_release(context, &promise->solids);
        return;
    }
    keep_out_of_solids(context, ground, &promise->solids);
    if (promise->interaction->blocks.kind != DN_TASK_SHAPE_NONE)
        promise_to_block(context, ground, promise);
}

/* Of the points within `depth` of the lowest, with z down. */
static dn_box box_of_underside(const dn_swept_shape *mover, const mat3 *axes, double depth)
{
    double lowest = -INFINITY;
    dn_box box = dn_box_empty();
    for (int pass = 0; pass < 2; pass++) {
        for (int i = 0; i < mover->pieces.count; i++) {
            for (int k = 0; k < mover->pieces.items[i].count; k++) {
                vec3 point = m3_mul_transposed(axes, mover->pieces.items[i].items[k]);
                lowest = dn_max(lowest, point.z);
                if (pass == 1 && point.z >= lowest - depth)
                    box = dn_box_with(box, point);
            }
        }
    }
    return box;
}

/* The least box round where the shape lies on its floor. */
static dn_zone_def *footprint(dn_context *context, const dn_requirement *promise, dn_frame frame, vec3 down)
{
    const dn_swept_shape *mover = &promise->mover;
    double depth = 2 * promise->def.tolerance / frame.unit, least = INFINITY;
    double round = sqrt(mover->radius * dn_min(depth, mover->radius)) + depth;
    dn_zone_def *zone = DN_NEW(context, dn_zone_def, 1);
    dn_zone_def_init(zone, sizeof *zone);
    zone->tolerance = zone->inward = promise->def.tolerance;
    mat3 upright = m3_with_z(down);
    for (int degrees = 0; degrees < 90; degrees++) {
        mat3 turn = m3_from_degrees(v3(0, 0, degrees));
        mat3 axes = {{m3_mul(&upright, turn.axis[0]), m3_mul(&upright, turn.axis[1]), down}};
        dn_box box = box_of_underside(mover, &axes, depth);
        vec3 sides = dn_box_sides(box), centre = dn_box_centre(box);
        if (sides.x + sides.y > least - 1e-9)
            continue;
        least = sides.x + sides.y;
        centre.z = box.high.z + mover->radius;
        sides = v3(dn_max(sides.x - 2 * depth, 0), dn_max(sides.y - 2 * depth, 0), 0);
        v3_store(zone->centre, dn_frame_leave(frame, v3_add(promise->end, m3_mul(&axes, centre))));
        v3_store(zone->sides, v3_scale(v3_add(sides, v3(round, round, 2 * depth)), frame.unit));
        dn_quaternion_from_degrees(m3_to_degrees(&axes), zone->rotation);
    }
    return zone;
}

/* The floor is the nearer of what lies straight below, and what lies farther along the way in. */
static void promise_floor(dn_context *context, const dn_task_scene *ground, dn_requirement *promise,
                          vec3 way_in)
{
    const dn_space *space = ground->space;
    double tolerance = promise->def.tolerance / space->frame.unit,
           most = v3_length(promise->start) + MESH_EXTENT + promise->mover.reach;
    double fall =
        dn_mover_free_travel(context, &promise->mover, promise->start, v3(0, 0, -1), most, 1e-6, &space->bvh);
    double onward =
        dn_mover_free_travel(context, &promise->mover, promise->start, way_in, most, 1e-6, &space->bvh);
    vec3 down = onward < fall - DN_TOUCH ? way_in : v3(0, 0, -1);
    fall = onward < fall - DN_TOUCH ? onward : fall;
    promise->has_floor = fall < most;
    if (!promise->has_floor)
        return;
    promise->end = v3_mul_add(promise->start, down, dn_max(fall, 1e-9));
    dn_solids swept = {0};
    if (fall > tolerance / 2)
        dn_mover_sweep(context, &promise->mover, promise->start,
                       v3_mul_add(promise->end, down, -tolerance / 2), &swept);
    keep_out_of_solids(context, ground, &swept);
    anchor_contacts(context, ground, &promise->mover, promise->end,
                    v3_mul_add(promise->end, down, tolerance / 8), 4);

    promise->zone = footprint(context, promise, space->frame, down);
}

/* A tilted container may be entered from above by a hair, but users will come along its own axis. */
static void keep_way_off_floor(dn_context *context, const dn_space *space, dn_requirement *promise,
                               vec3 way_out)
{
    dn_triangle floor = dn_bvh_triangle(&space->bvh, dn_space_nearest(space, promise->start).triangle);
    dn_plane plane = dn_triangle_plane(&floor);
    vec3 up = dn_plane_height(plane, promise->start) > 0 ? plane.normal : v3_scale(plane.normal, -1);
    vec3 outside =
        v3_mul_add(promise->start, up, v3_length(promise->start) + MESH_EXTENT + promise->mover.reach);
    if (v3_dot(up, way_out) < 0.9999 &&
        dn_mover_passes(context, &promise->mover, promise->start, outside, &space->bvh))
        dn_mover_sweep(context, &promise->mover, promise->start, outside, &promise->solids);
}

void dn_promise_contain(dn_context *context, const dn_task_scene *ground, dn_requirement *promise)
{
    const dn_space *space = ground->space;
    promise->start = promise->end = enter(context, ground, promise, "at", promise->def.at);
    dn_point_list way = {0};
    dn_intrusion intrusion = {0};
    for (int level = 0; level == 0 || might_fit_finer(promise, intrusion, level - 1); level++) {
        dn_solids_release(context, &promise->solids);
        way.count = 0;
        promise->mover = dn_mover_of(context, &promise->interaction->shape, space->frame, v3(0, 0, 0), level);
        dn_plan_extraction_path(context, &promise->mover, promise->start, &space->bvh, MESH_EXTENT, &way);
        for (int i = 1; i < way.count; i++)
            dn_mover_sweep(context, &promise->mover, way.items[i - 1], way.items[i], &promise->solids);
        intrusion = dn_solids_intrusion(context, &promise->solids, &space->bvh);
    }
    if (intrusion.meets) {
        bool fits = v3_distance(way.items[0], way.items[1]) > 0;
        blame_mesh(promise, dn_verdict_broken(context, space->frame,
                                              fits ? "no way in was found, and the best is too narrow"
                                                   : "it overlaps the shape",
                                              intrusion.depth, intrusion.at));
        dn_solids_release(context, &promise->solids);
        return;
    }
    vec3 way_out = v3_unit(v3_sub(way.items[1], way.items[0]));
    keep_way_off_floor(context, space, promise, way_out);
    keep_out_of_solids(context, ground, &promise->solids);
    promise_floor(context, ground, promise, v3_scale(way_out, -1));
}

vec3 dn_rest_direction(const dn_requirement *promise, int index)
{
    mat3 axes = m3_with_z(v3_load(promise->def.direction));
    double tilt = index == 0 ? 0 : REST_TILT, turn = 2 * DN_PI * index / DN_REST_TILTS;
    return m3_mul(&axes, v3(sin(tilt) * cos(turn), sin(tilt) * sin(turn), cos(tilt)));
}

/* Each plane that the mesh stands or tips on is a keep-out, and the point that it meets an anchor. */
void dn_promise_rest(dn_context *context, const dn_task_scene *ground, dn_requirement *promise)
{
    const dn_space *space = ground->space;
    if (v3_length(v3_load(promise->def.direction)) < 1e-100)
        dn_fail(context, DN_INVALID_INPUT,
                "%s.direction is zero; give [0, 0, -1] for an object that stands upright", promise->place);
    for (int index = 0; index <= DN_REST_TILTS; index++) {
        mat3 axes = m3_with_z(dn_rest_direction(promise, index));
        vec3 lowest = space->vertices[0], corners[8];
        for (int i = 1; i < space->mesh->vertex_count; i++)
            if (v3_dot(v3_sub(space->vertices[i], lowest), axes.axis[2]) > 0)
                lowest = space->vertices[i];
        DN_PUSH(context, ground->constraints->anchors, lowest);
        /* The plane itself is held far closer than asked, so that a flat foot stays flat. */
        double tolerance = dn_min(promise->def.tolerance / space->frame.unit, 1),
               clearance = index == 0 ? dn_max(tolerance / 20, dn_min(tolerance, 1e-4)) : tolerance;
        for (int i = 0; i < 8; i++)
            corners[i] = m3_mul(&axes, v3(i & 1 ? 2 : -2, i & 2 ? 2 : -2,
                                          v3_dot(lowest, axes.axis[2]) + clearance + (i >> 2)));
        keep_out(context, ground, dn_solid_of(context, corners, 8, 0), clearance, 0.1, false);
    }
}
