#include "colliders/task/compile.h"

#include "colliders/task/outer_hull.h"
#include "colliders/verify/error_bound.h"
#include "core/geometry/mesh_repair.h"

enum {
    CLAIM_SAMPLES = 192,
    TRAVEL_SAMPLES = 8
};

#define CLOSE_TOLERANCE 5e-4 /* m */
#define ONE_HULL_SHARE 0.04  /* of its longest side: 32 vertices hold even a sphere within that */

/* An envelope's hull is made this much smaller, so that it shares no vertex with the mesh or another. */
#define ENVELOPE_INSET 1e-5

static bool is_kind(const dn_requirement *promise, dn_interaction_kind kind)
{
    return promise->interaction->kind == kind;
}

static void start_promise(dn_context *context, dn_compiled_task *contract, const dn_task_scene *ground,
                          dn_requirement *promise)
{
    const dn_interaction *interaction = promise->interaction;
    double side = ground->space->frame.unit;
    promise->on_mesh.passed = true;
    promise->def = dn_interaction_resolve(interaction, side);
    if (promise->def.tolerance == DN_AUTO && !is_kind(promise, DN_INTERACTION_ENVELOPE))
        promise->def.tolerance = is_kind(promise, DN_INTERACTION_REGION)
                                     ? ground->tolerance
                                     : dn_min(dn_max(CLOSE_TOLERANCE, 1e-3 * side), ground->tolerance);
    if (interaction->region.kind != DN_REGION_NONE) {
        promise->zone = dn_region_zone(context, &interaction->region, contract->subject, promise->place);
        promise->zone->tolerance = promise->def.tolerance;
        promise->zone->inward = promise->def.inward;
        dn_facets facets = dn_zone_facets(context, promise->zone, ground->space, ground->triangle_count);
        if (facets.count == 0)
            DN_PUSH(context, contract->warnings,
                    dn_format(context,
                              "The region of %s holds none of the surface. Its coordinates are those of the "
                              "output: metres, z up.",
                              promise->place));
        dn_release(context, facets.items);
    }
    if (is_kind(promise, DN_INTERACTION_GRASP))
        dn_promise_grasp(context, ground, promise);
    else if (is_kind(promise, DN_INTERACTION_INSERT))
        dn_promise_insert(context, ground, promise);
    else if (is_kind(promise, DN_INTERACTION_CONTAIN))
        dn_promise_contain(context, ground, promise);
    else if (is_kind(promise, DN_INTERACTION_REST))
        dn_promise_rest(context, ground, promise);
}

/* A shape needs all of its way, and a region most of the space just above it. */
static dn_claims list_claims(dn_context *context, const dn_compiled_task *contract,
                             const dn_task_scene *ground)
{
    dn_claims claims = {0};
    for (int i = 0; i < contract->promise_count; i++) {
        const dn_requirement *promise = &contract->promises[i];
        dn_claim way = {0}, above = {.spare_share = is_kind(promise, DN_INTERACTION_GRASP) ? 0.02 : 0.2};
        for (int k = 0; k < promise->solids.count && !is_kind(promise, DN_INTERACTION_GRASP); k++) {
            dn_solid solid = promise->solids.items[k];
            solid.radius += 0.9 * dn_solid_gap(&solid, &ground->space->bvh,
                                               ground->tolerance / ground->space->frame.unit);
            DN_PUSH(context, way.solids, solid);
        }
        DN_PUSH(context, claims, way);
        if (!promise->zone || is_kind(promise, DN_INTERACTION_ENVELOPE))
            continue;
        double height =
            (is_kind(promise, DN_INTERACTION_GRASP) ? promise->def.finger / 2 : promise->def.tolerance) /
            ground->space->frame.unit;
        dn_samples samples = dn_sample_zone(context, dn_promised_zone(promise), ground->space,
                                            ground->triangle_count, CLAIM_SAMPLES, height);
        for (int k = 0; k < samples.count; k++) {
            vec3 centre = v3_mul_add(samples.items[k].at, samples.items[k].normal, height);
            DN_PUSH(context, above.solids, dn_solid_of(context, &centre, 1, height / 2));
        }
        DN_PUSH(context, claims, above);
    }
    return claims;
}

/* The triangles that an envelope leaves to the other interactions: those mostly in their regions. */
static bool *mark_named(dn_context *context, const dn_compiled_task *contract, const dn_task_scene *ground,
                        bool with_envelopes)
{
    bool *named = DN_NEW(context, bool, ground->triangle_count);
    for (int i = 0; i < contract->promise_count; i++) {
        const dn_requirement *promise = &contract->promises[i];
        if (promise->interaction->region.kind == DN_REGION_NONE ||
            (is_kind(promise, DN_INTERACTION_ENVELOPE) && !with_envelopes))
            continue;
        dn_facets facets = dn_zone_facets(context, promise->zone, ground->space, ground->triangle_count);
        for (int k = 0; k < facets.count; k++) {
            dn_triangle t = dn_bvh_triangle(&ground->space->bvh, facets.items[k].triangle);
            named[facets.items[k].triangle] |= facets.items[k].area >= v3_length(dn_triangle_normal(&t)) / 4;
        }
        dn_release(context, facets.items);
    }
    return named;
}

static void add_hull(dn_context *context, const dn_polytope *hull, dn_frame frame, uint32_t part,
                     double inset, dn_mesh_additions *added)
{
    vec3 centre;
    dn_polytope_volume(hull, &centre);
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle t = dn_polytope_triangle(hull, i);
        dn_mesh_addition triangle = {.part = part};
        for (int k = 0; k < 3; k++)
            triangle.corner[k] = dn_frame_leave(frame, v3_mix(t.corner[k], centre, inset));
        DN_PUSH(context, *added, triangle);
    }
}

/* Makes the promise's zone that of its hulls, which it appends to `added`. */
static dn_zone_def *wrap_region(dn_context *context, dn_compiled_task *contract, const dn_task_scene *ground,
                                const dn_claims *claims, dn_requirement *promise, bool is_stated,
                                dn_mesh_additions *added)
{
    const dn_space *space = ground->space;
    bool *named = mark_named(context, contract, ground, !promise->zone);
    dn_facets all = dn_zone_facets(context, promise->zone, space, ground->triangle_count), facets = {0};
    for (int i = 0; i < all.count; i++)
        if (!named[all.items[i].triangle])
            DN_PUSH(context, facets, all.items[i]);
    dn_envelope envelope =
        dn_wrap_facets(context, space, promise->zone, facets, claims, ground->tolerance / space->frame.unit);
    if (envelope.gave_way && promise->zone)
        DN_PUSH(
            context, contract->warnings,
            dn_format(context, "The envelope of %s is in the way of another interaction, so %s.",
                      promise->place,
                      envelope.hulls.count > 0 ? "only some of its region is wrapped" : "it is not used"));
    if (envelope.hulls.count == 0)
        return NULL;
    int first = space->mesh->triangle_count + added->count;
    double tolerance = ground->tolerance,
           inset = ENVELOPE_INSET * (1 + (double)(promise - contract->promises) / contract->promise_count);
    for (int i = 0; i < envelope.hulls.count; i++) {
        const dn_polytope *hull = &envelope.hulls.items[i];
        add_hull(context, hull, space->frame, space->mesh->triangle_parts[envelope.triangles.items[0]], inset,
                 added);
        if (!is_stated)
            tolerance =
                dn_max(tolerance, ONE_HULL_SHARE * space->frame.unit *
                                      dn_box_longest_side(dn_box_of(hull->vertices, hull->vertex_count)));
    }
    /* A triangle that a box or sphere cuts keeps the tolerance of its other half. */
    int whole = 0;
    for (int i = 0; i < envelope.triangles.count; i++) {
        dn_polygon inside;
        dn_triangle t = dn_bvh_triangle(&space->bvh, envelope.triangles.items[i]);
        dn_facet_polygon(promise->zone, space, envelope.triangles.items[i], &inside);
        if (dn_polygon_area(&inside) >= 0.499 * v3_length(dn_triangle_normal(&t)))
            envelope.triangles.items[whole++] = envelope.triangles.items[i];
    }
    envelope.triangles.count = whole;
    for (int i = first; i < space->mesh->triangle_count + added->count; i++)
        DN_PUSH(context, envelope.triangles, i);
    if (promise->def.tolerance == DN_AUTO)
        promise->def.tolerance = tolerance;
    return dn_triangle_zone(context, &envelope.triangles, promise->def.tolerance, promise->def.inward);
}

/* The space in which each envelope is solid. */
static dn_space *wrap_envelopes(dn_context *context, dn_compiled_task *contract, const dn_task_scene *ground,
                                bool is_stated)
{
    dn_claims claims = {0};
    dn_mesh_additions added = {0};
    dn_zone_def **zones = DN_NEW(context, dn_zone_def *, contract->promise_count);
    for (int i = 0; i < contract->promise_count; i++) {
        if (!is_kind(&contract->promises[i], DN_INTERACTION_ENVELOPE))
            continue;
        if (claims.count == 0)
            claims = list_claims(context, contract, ground);
        zones[i] = wrap_region(context, contract, ground, &claims, &contract->promises[i], is_stated, &added);
    }
    for (int i = 0; i < contract->promise_count; i++)
        if (is_kind(&contract->promises[i], DN_INTERACTION_ENVELOPE))
            contract->promises[i].zone = zones[i];
    contract->has_envelopes = added.count > 0;
    if (!contract->has_envelopes)
        return dn_subject_space(context, contract->subject);
    dn_space *space = DN_NEW(context, dn_space, 1);
    dn_space_build(context, space, dn_mesh_extended(context, ground->space->mesh, &added),
                   ground->space->frame);
    space->narrow_ways_count = true;
    if (space->mesh->triangle_count != ground->space->mesh->triangle_count + added.count)
        dn_fail(context, DN_INVALID_INPUT, "an envelope is too small to be told from the mesh; remove it");
    return space;
}

dn_collide_def dn_zones_only_def(const dn_collide_def *def, const dn_zone_def *const *zones, size_t count,
                                 dn_frame frame)
{
    dn_collide_def only = *def;
    only.tolerance = only.inward = 1e6 * frame.unit;
    only.zones = zones;
    only.zone_count = count;
    return only;
}

/* A region is measured from the visual mesh, whatever envelopes lie near it or over it. */
static void guard_regions(dn_context *context, dn_compiled_task *contract)
{
    dn_decomposition *site = contract->site;
    dn_space *visual = contract->subject->space;
    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, contract->promise_count);
    size_t count = 0;
    for (int i = 0; i < contract->promise_count; i++)
        if (contract->promises[i].zone && !is_kind(&contract->promises[i], DN_INTERACTION_ENVELOPE))
            zones[count++] = dn_promised_zone(&contract->promises[i]);
    dn_decomposition_input *guard = &site->job;
    if (contract->has_envelopes && count > 0) {
        dn_collide_def def = dn_zones_only_def(&site->def, zones, count, visual->frame);
        site->regions = dn_decomposition_prepare(context, visual, &def);
        site->job.regions = guard = &site->regions->job;
        guard->zones_only = true;
    }
    for (size_t i = 0; i < count; i++) {
        dn_poll(context);
        dn_point_list probes = dn_probe_zone(context, zones[i], visual, visual->mesh->triangle_count);
        for (int k = 0; k < probes.count; k++)
            if (dn_exceeds_tolerance(guard, probes.items[k], DN_SHARE_VERIFIED))
                DN_PUSH(context, guard->witnesses, probes.items[k]);
        dn_release(context, probes.items);
    }
}

/* Where a shape goes, an open surface is a vessel and not a solid with a face left out. */
static void open_what_is_reached(dn_context *context, const dn_task *task, dn_subject *subject)
{
    dn_mesh mesh = *subject->mesh;
    for (int i = 0; i < task->interactions.count && mesh.open_edges > 0; i++) {
        const dn_interaction *interaction = &task->interactions.items[i];
        dn_interaction_def def = dn_interaction_resolve(interaction, dn_box_longest_side(mesh.box));
        if (interaction->kind == DN_INTERACTION_CONTAIN)
            DN_PUSH(context, mesh.reached, v3_load(def.at));
        for (int k = 0; interaction->kind == DN_INTERACTION_INSERT && k <= TRAVEL_SAMPLES; k++)
            DN_PUSH(context, mesh.reached,
                    v3_mix(v3_load(def.from), v3_load(def.to), 1.0 * k / TRAVEL_SAMPLES));
    }
    if (mesh.reached.count == 0)
        return;
    if (subject->space)
        dn_space_release(context, subject->space);
    subject->space = NULL;
    subject->mesh = dn_duplicate(context, &mesh, 1, sizeof mesh);
}

dn_compiled_task dn_task_compile(dn_context *context, const dn_task *task, dn_subject *subject)
{
    open_what_is_reached(context, task, subject);
    dn_collide_def def = dn_task_collide_def(task, subject->mesh);
    dn_space *space = dn_subject_space(context, subject);
    dn_constraints constraints = {0};
    dn_task_scene ground = {
        space, subject->mesh->triangle_count,
        def.tolerance == DN_AUTO ? DN_DEFAULT_TOLERANCE * space->frame.unit : def.tolerance, &constraints};
    dn_compiled_task contract = {.subject = subject,
                                 .promises = DN_NEW(context, dn_requirement, task->interactions.count),
                                 .promise_count = task->interactions.count};
    space->narrow_ways_count = true;
    for (int i = 0; i < contract.promise_count; i++) {
        dn_progress(context, "working out the task", 0.01);
        contract.promises[i].interaction = &task->interactions.items[i];
        contract.promises[i].place = dn_format(context, "the task's interactions[%d]", i);
        start_promise(context, &contract, &ground, &contract.promises[i]);
    }
    ground.space = space = wrap_envelopes(context, &contract, &ground, def.tolerance != DN_AUTO);

    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, contract.promise_count);
    for (int i = 0; i < contract.promise_count; i++) {
        dn_keep_out_of_fingers(context, &ground, &contract.promises[i]);
        if (contract.promises[i].zone)
            zones[def.zone_count++] = contract.promises[i].zone;
    }
    def.zones = zones;
    dn_error error;
    if (dn_collide_def_validate(&def, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    contract.site = dn_decomposition_prepare(context, space, &def);
    contract.site->job.constraints = constraints;
    contract.site->job.required_triangles = subject->space->mesh->triangle_count;
    guard_regions(context, &contract);
    return contract;
}
