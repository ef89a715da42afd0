/* Compiles a task into tolerance zones, keep-out volumes and outer hulls for the convex decomposition. */
#include "colliders/task/compile.h"

#include "colliders/task/outer_hull.h"
#include "colliders/task/reached.h"
#include "colliders/verify/error_bound.h"
#include "colliders/verify/filling.h"
#include "core/geometry/mesh_repair.h"

enum {
    RESERVED_SAMPLES = 192,
    TRAVEL_SAMPLES = 8
};

#define CLOSE_TOLERANCE 5e-4   /* m */
#define ONE_HULL_FRACTION 0.04 /* of its longest side: 32 vertices hold even a sphere within that */

/* An outer hull is shrunk by this fraction, so that it shares no vertex with the mesh or another hull. */
#define OUTER_HULL_INSET 1e-5

static bool is_kind(const dn_requirement *requirement, dn_interaction_kind kind)
{
    return requirement->interaction->kind == kind;
}

static void compile_requirement(dn_context *context, dn_compiled_task *compiled, const dn_task_scene *scene,
                                dn_requirement *requirement)
{
    const dn_interaction *interaction = requirement->interaction;
    double side = scene->space->frame.unit;
    requirement->mesh_result.passed = true;
    requirement->def = dn_interaction_resolve(interaction, side);
    if (requirement->def.tolerance == DN_AUTO && !is_kind(requirement, DN_INTERACTION_ENVELOPE))
        requirement->def.tolerance = is_kind(requirement, DN_INTERACTION_REGION)
                                         ? scene->tolerance
                                         : dn_min(dn_max(CLOSE_TOLERANCE, 1e-3 * side), scene->tolerance);
    if (interaction->region.kind != DN_REGION_NONE) {
        requirement->zone =
            dn_region_zone(context, &interaction->region, compiled->subject, requirement->place);
        requirement->zone->tolerance = requirement->def.tolerance;
        requirement->zone->inward = requirement->def.inward;
        dn_facets facets = dn_zone_facets(context, requirement->zone, scene->space, scene->triangle_count);
        if (facets.count == 0)
            DN_PUSH(context, compiled->warnings,
                    dn_format(context,
                              "The region of %s holds none of the surface. Its coordinates are those of the "
                              "output: metres, z up.",
                              requirement->place));
        dn_release(context, facets.items);
    }
    if (is_kind(requirement, DN_INTERACTION_GRASP))
        dn_compile_grasp(context, scene, requirement);
    else if (is_kind(requirement, DN_INTERACTION_INSERT))
        dn_compile_insert(context, scene, requirement);
    else if (is_kind(requirement, DN_INTERACTION_CONTAIN))
        dn_compile_contain(context, scene, requirement);
    else if (is_kind(requirement, DN_INTERACTION_REST))
        dn_compile_rest(context, scene, requirement);
}

/* A shape needs all of its swept volume, and a region most of the space just above it. */
static dn_reserved_spaces list_reservations(dn_context *context, const dn_compiled_task *compiled,
                                            const dn_task_scene *scene)
{
    dn_reserved_spaces reservations = {0};
    for (int i = 0; i < compiled->requirement_count; i++) {
        const dn_requirement *requirement = &compiled->requirements[i];
        dn_reserved_space path = {0}, above = {.allowed_fraction =
                                                   is_kind(requirement, DN_INTERACTION_GRASP) ? 0.02 : 0.2};
        for (int k = 0; k < requirement->solids.count && !is_kind(requirement, DN_INTERACTION_GRASP); k++) {
            dn_rounded_hull solid = requirement->solids.items[k];
            solid.radius += 0.9 * dn_rounded_hull_distance(&solid, &scene->space->bvh,
                                                           scene->tolerance / scene->space->frame.unit);
            DN_PUSH(context, path.solids, solid);
        }
        DN_PUSH(context, reservations, path);
        if (!requirement->zone || is_kind(requirement, DN_INTERACTION_ENVELOPE))
            continue;
        double height = (is_kind(requirement, DN_INTERACTION_GRASP) ? requirement->def.finger / 2
                                                                    : requirement->def.tolerance) /
                        scene->space->frame.unit;
        dn_samples samples = dn_sample_zone(context, dn_required_zone(requirement), scene->space,
                                            scene->triangle_count, RESERVED_SAMPLES, height);
        for (int k = 0; k < samples.count; k++) {
            vec3 centre = v3_mul_add(samples.items[k].at, samples.items[k].normal, height);
            DN_PUSH(context, above.solids, dn_rounded_hull_of(context, &centre, 1, height / 2));
        }
        DN_PUSH(context, reservations, above);
    }
    return reservations;
}

/* Selects the triangles that an outer hull leaves to the other interactions: those mostly in their
 * regions. */
static bool *select_named_triangles(dn_context *context, const dn_compiled_task *compiled,
                                    const dn_task_scene *scene, bool with_outer_hulls)
{
    bool *named = DN_NEW(context, bool, scene->triangle_count);
    for (int i = 0; i < compiled->requirement_count; i++) {
        const dn_requirement *requirement = &compiled->requirements[i];
        if (requirement->interaction->region.kind == DN_REGION_NONE ||
            (is_kind(requirement, DN_INTERACTION_ENVELOPE) && !with_outer_hulls))
            continue;
        dn_facets facets = dn_zone_facets(context, requirement->zone, scene->space, scene->triangle_count);
        for (int k = 0; k < facets.count; k++) {
            dn_triangle t = dn_bvh_triangle(&scene->space->bvh, facets.items[k].triangle);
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
            triangle.corner[k] = dn_frame_to_world(frame, v3_lerp(t.corner[k], centre, inset));
        DN_PUSH(context, *added, triangle);
    }
}

/* Appends the outer hulls of an "envelope" to `added`, and returns their zone, or NULL if there are none. */
static dn_zone_def *add_outer_hulls(dn_context *context, dn_compiled_task *compiled,
                                    const dn_task_scene *scene, const dn_reserved_spaces *reservations,
                                    dn_requirement *requirement, bool is_stated, dn_mesh_additions *added)
{
    const dn_space *space = scene->space;
    bool *named = select_named_triangles(context, compiled, scene, !requirement->zone);
    dn_facets all = dn_zone_facets(context, requirement->zone, space, scene->triangle_count), facets = {0};
    for (int i = 0; i < all.count; i++)
        if (!named[all.items[i].triangle])
            DN_PUSH(context, facets, all.items[i]);
    dn_outer_hulls outer = dn_build_outer_hulls(context, space, requirement->zone, facets, reservations,
                                                scene->tolerance / space->frame.unit);
    if (outer.was_reduced && requirement->zone)
        DN_PUSH(context, compiled->warnings,
                dn_format(context, "The envelope of %s is in the way of another interaction, so %s.",
                          requirement->place,
                          outer.hulls.count > 0 ? "only some of its region is wrapped" : "it is not used"));
    if (outer.hulls.count == 0)
        return NULL;
    int first = space->mesh->triangle_count + added->count;
    double tolerance = scene->tolerance,
           inset = OUTER_HULL_INSET *
                   (1 + (double)(requirement - compiled->requirements) / compiled->requirement_count);
    for (int i = 0; i < outer.hulls.count; i++) {
        const dn_polytope *hull = &outer.hulls.items[i];
        add_hull(context, hull, space->frame, space->mesh->triangle_parts[outer.triangles.items[0]], inset,
                 added);
        if (!is_stated)
            tolerance =
                dn_max(tolerance, ONE_HULL_FRACTION * space->frame.unit *
                                      dn_aabb_longest_side(dn_aabb_of(hull->vertices, hull->vertex_count)));
    }
    /* A triangle that a box or sphere cuts keeps the tolerance of its other half. */
    int whole = 0;
    for (int i = 0; i < outer.triangles.count; i++) {
        dn_polygon inside;
        dn_triangle t = dn_bvh_triangle(&space->bvh, outer.triangles.items[i]);
        dn_facet_polygon(requirement->zone, space, outer.triangles.items[i], &inside);
        if (dn_polygon_area(&inside) >= 0.499 * v3_length(dn_triangle_normal(&t)))
            outer.triangles.items[whole++] = outer.triangles.items[i];
    }
    outer.triangles.count = whole;
    for (int i = first; i < space->mesh->triangle_count + added->count; i++)
        DN_PUSH(context, outer.triangles, i);
    if (requirement->def.tolerance == DN_AUTO)
        requirement->def.tolerance = tolerance;
    return dn_triangle_zone(context, &outer.triangles, requirement->def.tolerance, requirement->def.inward);
}

/* Returns the space in which each outer hull is solid. */
static dn_space *space_with_outer_hulls(dn_context *context, dn_compiled_task *compiled,
                                        const dn_task_scene *scene, bool is_stated)
{
    dn_reserved_spaces reservations = {0};
    dn_mesh_additions added = {0};
    dn_zone_def **zones = DN_NEW(context, dn_zone_def *, compiled->requirement_count);
    for (int i = 0; i < compiled->requirement_count; i++) {
        if (!is_kind(&compiled->requirements[i], DN_INTERACTION_ENVELOPE))
            continue;
        if (reservations.count == 0)
            reservations = list_reservations(context, compiled, scene);
        zones[i] = add_outer_hulls(context, compiled, scene, &reservations, &compiled->requirements[i],
                                   is_stated, &added);
    }
    for (int i = 0; i < compiled->requirement_count; i++)
        if (is_kind(&compiled->requirements[i], DN_INTERACTION_ENVELOPE))
            compiled->requirements[i].zone = zones[i];
    compiled->has_outer_hulls = added.count > 0;
    if (!compiled->has_outer_hulls)
        return dn_subject_space(context, compiled->subject);
    dn_space *space = DN_NEW(context, dn_space, 1);
    dn_space_build(context, space, dn_mesh_extended(context, scene->space->mesh, &added),
                   scene->space->frame);
    space->filled = scene->space->filled;
    space->filled_excess = scene->space->filled_excess;
    space->subvoxel_gaps_are_open = true;
    if (space->mesh->triangle_count != scene->space->mesh->triangle_count + added.count)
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

/* A region is measured from the visual mesh, whatever outer hulls lie near it or over it. */
static void guard_regions(dn_context *context, dn_compiled_task *compiled)
{
    dn_decomposition *decomposition = compiled->decomposition;
    dn_space *visual = compiled->subject->space;
    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, compiled->requirement_count);
    size_t count = 0;
    for (int i = 0; i < compiled->requirement_count; i++)
        if (compiled->requirements[i].zone && !is_kind(&compiled->requirements[i], DN_INTERACTION_ENVELOPE))
            zones[count++] = dn_required_zone(&compiled->requirements[i]);
    dn_decomposition_input *guard = &decomposition->input;
    if (decomposition->space != visual && count > 0) {
        dn_collide_def def = dn_zones_only_def(&decomposition->def, zones, count, visual->frame);
        decomposition->regions = dn_decomposition_prepare(context, visual, &def);
        decomposition->input.regions = guard = &decomposition->regions->input;
        guard->zones_only = true;
    }
    for (size_t i = 0; i < count; i++) {
        dn_poll(context);
        dn_point_list probes = dn_probe_zone(context, zones[i], visual, visual->mesh->triangle_count);
        for (int k = 0; k < probes.count; k++)
            if (dn_exceeds_tolerance(guard, probes.items[k], DN_BUDGET_VERIFIED))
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
        dn_interaction_def def = dn_interaction_resolve(interaction, dn_aabb_longest_side(mesh.box));
        if (interaction->kind == DN_INTERACTION_CONTAIN)
            DN_PUSH(context, mesh.visited_points, v3_load(def.at));
        for (int k = 0; interaction->kind == DN_INTERACTION_INSERT && k <= TRAVEL_SAMPLES; k++)
            DN_PUSH(context, mesh.visited_points,
                    v3_lerp(v3_load(def.from), v3_load(def.to), 1.0 * k / TRAVEL_SAMPLES));
    }
    if (mesh.visited_points.count == 0)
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
    dn_task_scene scene = {
        space, subject->mesh->triangle_count,
        def.tolerance == DN_AUTO ? DN_DEFAULT_TOLERANCE * space->frame.unit : def.tolerance, &constraints};
    dn_compiled_task compiled = {.subject = subject,
                                 .requirements = DN_NEW(context, dn_requirement, task->interactions.count),
                                 .requirement_count = task->interactions.count};
    space->subvoxel_gaps_are_open = true;
    for (int i = 0; i < compiled.requirement_count; i++) {
        dn_progress(context, "working out the task", 0.01);
        compiled.requirements[i].interaction = &task->interactions.items[i];
        compiled.requirements[i].place = dn_format(context, "the task's interactions[%d]", i);
        compile_requirement(context, &compiled, &scene, &compiled.requirements[i]);
    }
    dn_rounded_hulls reached =
        dn_list_reached(context, &scene, compiled.requirements, compiled.requirement_count);
    dn_fill_hollows(context, space, &def, &reached);
    space = space_with_outer_hulls(context, &compiled, &scene, def.tolerance != DN_AUTO);
    scene.space = space = dn_plugged_space(context, space, &def, &reached);

    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, compiled.requirement_count);
    for (int i = 0; i < compiled.requirement_count; i++) {
        dn_keep_out_of_fingers(context, &scene, &compiled.requirements[i]);
        if (compiled.requirements[i].zone)
            zones[def.zone_count++] = compiled.requirements[i].zone;
        const dn_zone_def *surface = compiled.requirements[i].surface;
        if (surface && surface->inward < (def.inward == DN_AUTO ? DN_DEFAULT_INWARD_FRACTION * scene.tolerance
                                                                : def.inward))
            zones[def.zone_count++] = surface;
    }
    def.zones = zones;
    dn_error error;
    if (dn_collide_def_validate(&def, &error) != DN_OK)
        dn_fail(context, error.status, "%s", error.message);
    compiled.decomposition = dn_decomposition_prepare(context, space, &def);
    compiled.decomposition->input.constraints = constraints;
    compiled.decomposition->input.required_triangles = subject->space->own_triangles;
    guard_regions(context, &compiled);
    return compiled;
}
