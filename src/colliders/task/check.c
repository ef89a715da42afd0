/* Verifies each requirement of a compiled task, and grades the hulls against its tolerances. */
#include "colliders/task/check.h"

#include "colliders/task/extraction_path.h"
#include "colliders/task/samples.h"
#include "colliders/verify/error_bound.h"

typedef struct checker {
    const dn_decomposition *decomposition;
    const dn_space *visual; /* without the outer hulls */
    dn_frame frame;
    dn_polytope *hulls;
    int hull_count;
    vec3 *vertices;
    int vertex_count;
    dn_bvh faces;
    double extent;
} checker;

static const dn_check_result PASSED = {.passed = true};

static void index_hulls(dn_context *context, checker *self)
{
    dn_point_list vertices = {0};
    DN_LIST(uint32_t) corners = {0};
    for (int i = 0; i < self->hull_count; i++) {
        const dn_polytope *hull = &self->hulls[i];
        for (int k = 0; k < 3 * hull->triangle_count; k++)
            DN_PUSH(context, corners, (uint32_t)vertices.count + hull->triangles[k / 3][k % 3]);
        for (int k = 0; k < hull->vertex_count && hull->triangle_count > 0; k++) {
            DN_PUSH(context, vertices, hull->vertices[k]);
            self->extent = dn_max(self->extent, v3_length(hull->vertices[k]));
        }
    }
    self->vertices = vertices.items;
    self->vertex_count = vertices.count;
    dn_bvh_build(context, &self->faces, vertices.items, (const uint32_t(*)[3])corners.items, NULL,
                 corners.count / 3);
}

static bool is_in_a_hull(const checker *self, vec3 point)
{
    return dn_bvh_winding(&self->faces, point) > 0.5;
}

static dn_mesh_penetration intrusion_of(dn_context *context, const checker *self,
                                        const dn_rounded_hulls *solids)
{
    dn_mesh_penetration worst = dn_solids_intrusion(context, solids, &self->faces);
    for (int i = 0; i < solids->count && !worst.intersects; i++) {
        vec3 point = dn_point_at(solids->items[i].points, 0);
        if (is_in_a_hull(self, point))
            worst =
                (dn_mesh_penetration){true, dn_bvh_nearest(&self->faces, point, INFINITY).distance, point};
    }
    return worst;
}

static void probe(const checker *self, const dn_decomposition_input *input, vec3 point,
                  dn_error_bound *excess)
{
    dn_nearest nearest = dn_space_nearest(input->space, point);
    if (nearest.distance > excess->lower_bound && dn_is_measured(input, point) && is_in_a_hull(self, point)) {
        double error = dn_space_excess(input->space, point, &nearest);
        dn_error_bound_sample(excess, error, point);
        excess->violated |= error > input->field->finest;
    }
}

/* The error bound covers only the hulls' faces, and a hull may contain a small zone whole. */
static void probe_zone(dn_context *context, const checker *self, const dn_decomposition_input *input,
                       const dn_zone_def *zone, dn_error_bound *excess)
{
    dn_point_list points = dn_probe_zone(context, zone, input->space, input->required_triangles);
    for (int i = 0; i < points.count; i++)
        probe(self, input, points.items[i], excess);
    dn_release(context, points.items);
}

static dn_check_result check_zone(dn_context *context, const checker *self, const dn_requirement *requirement,
                                  const char *name)
{
    const dn_space *space =
        requirement->interaction->kind == DN_INTERACTION_ENVELOPE ? self->decomposition->space : self->visual;
    const dn_zone_def *zone = dn_required_zone(requirement);
    dn_zone_def surface;
    if (requirement->surface) {
        surface = *requirement->surface;
        surface.tolerance = self->frame.unit;
        zone = &surface;
    }
    dn_collide_def def = dn_zones_only_def(&self->decomposition->def, &zone, 1, self->frame);
    dn_tolerance_field field;
    dn_tolerance_field_build(context, &field, space, &def);
    dn_decomposition_input input = self->decomposition->input;
    input.space = space;
    input.field = &field;
    input.zones_only = true;
    dn_error_bound excess = dn_bound_excess(context, &input, self->hulls, self->hull_count);
    dn_error_bound missing = dn_bound_missing(context, &input, self->hulls, self->hull_count);
    probe_zone(context, self, &input, zone, &excess);
    dn_check_result result = PASSED;
    if (excess.violated)
        result = dn_check_failure(context, self->frame,
                                  dn_format(context,
                                            "a hull stands proud of the %s, past its tolerance of %.3g mm",
                                            name, 1e3 * zone->tolerance),
                                  excess.lower_bound - field.finest, excess.at);
    else if (missing.violated)
        result = dn_check_failure(
            context, self->frame,
            dn_format(context, "the %s sticks out of the hulls, past its inward tolerance", name),
            missing.lower_bound - dn_min_tolerance(&field, missing.at, 0).inward, missing.at);
    for (int i = 0; i < field.surfaces.count; i++)
        dn_bvh_release(context, &field.surfaces.items[i].bvh);
    return result;
}

static dn_check_result check_solids(dn_context *context, const checker *self,
                                    const dn_requirement *requirement, const char *what)
{
    dn_mesh_penetration intrusion = intrusion_of(context, self, &requirement->solids);
    return intrusion.intersects ? dn_check_failure(context, self->frame, what, intrusion.depth, intrusion.at)
                                : PASSED;
}

static dn_check_result check_insert(dn_context *context, const checker *self,
                                    const dn_requirement *requirement)
{
    dn_check_result result = check_solids(context, self, requirement, "a hull is in the shape's way");
    double clearance = result.passed && requirement->blocked.pieces.count > 0
                           ? dn_blocked_clearance(context, requirement, self->frame, &self->faces)
                           : 0;
    if (clearance > 0)
        return dn_check_failure(context, self->frame, "the \"blocks\" shape gets through, clear", clearance,
                                v3_lerp(requirement->start, requirement->end, 0.5));
    return result;
}

static dn_check_result check_contain(dn_context *context, const checker *self,
                                     const dn_requirement *requirement)
{
    /* A shape placed on the floor is not in the way of one that is within its tolerance. */
    double tolerance = requirement->def.tolerance / self->frame.unit,
           fall = v3_distance(requirement->start, requirement->end);
    vec3 down = v3_normalize(v3_sub(requirement->end, requirement->start)), start = requirement->start;
    dn_check_result result = check_solids(context, self, requirement, "a hull is in the shape's way");
    if (!result.passed && requirement->has_floor && fall < tolerance) {
        start = v3_mul_add(requirement->end, down, -tolerance);
        fall = tolerance;
    }
    if (!result.passed && !dn_plan_extraction_path(context, &requirement->swept_shape, start, &self->faces,
                                                   self->extent, &(dn_point_list){0}))
        return result;
    if (!requirement->has_floor)
        return PASSED;
    double lower =
        dn_shape_cast(context, &requirement->swept_shape, start, down, fall + 1, 1e-6, &self->faces) - fall;
    if (fabs(lower) > tolerance)
        return dn_check_failure(context, self->frame,
                                dn_format(context,
                                          "the shape comes to rest too %s, past the tolerance of %.3g mm",
                                          lower > 0 ? "low" : "high", 1e3 * requirement->def.tolerance),
                                fabs(lower) - tolerance, requirement->end);
    return requirement->zone ? check_zone(context, self, requirement, "floor") : PASSED;
}

static vec3 support_point(const vec3 *points, int count, vec3 direction)
{
    vec3 best = points[0];
    for (int i = 1; i < count; i++)
        if (v3_dot(v3_sub(points[i], best), direction) > 0)
            best = points[i];
    return best;
}

static dn_check_result check_rest(dn_context *context, const checker *self, const dn_requirement *requirement)
{
    const dn_space *space = self->visual;
    dn_check_result result = PASSED;
    double tolerance = requirement->def.tolerance / self->frame.unit, worst = tolerance;
    for (int index = 0; index <= DN_REST_TILTS && (index != 1 || result.passed); index++) {
        vec3 direction = dn_rest_direction(requirement, index);
        vec3 on_hulls = support_point(self->vertices, self->vertex_count, direction),
             on_visual = support_point(space->vertices, space->mesh->vertex_count, direction);
        double higher = v3_dot(v3_sub(on_hulls, on_visual), direction);
        if (fabs(higher) <= worst)
            continue;
        worst = fabs(higher);
        result = dn_check_failure(context, self->frame,
                                  dn_format(context, "%sit stands too %s, past the tolerance of %.3g mm",
                                            index > 0 ? "tipped 10 degrees, " : "",
                                            higher > 0 ? "high" : "low", 1e3 * requirement->def.tolerance),
                                  worst - tolerance, higher > 0 ? on_hulls : on_visual);
    }
    return result.passed && requirement->surface ? check_zone(context, self, requirement, "surface") : result;
}

static dn_check_result check_requirement(dn_context *context, const checker *self,
                                         const dn_requirement *requirement)
{
    if (!requirement->mesh_result.passed)
        return requirement->mesh_result;
    switch (requirement->interaction->kind) {
    case DN_INTERACTION_INSERT:
        return check_insert(context, self, requirement);
    case DN_INTERACTION_CONTAIN:
        return check_contain(context, self, requirement);
    case DN_INTERACTION_REST:
        return check_rest(context, self, requirement);
    case DN_INTERACTION_ENVELOPE:
        return requirement->zone ? check_zone(context, self, requirement, "envelope") : PASSED;
    default: {
        dn_check_result result = check_zone(context, self, requirement, "region");
        return result.passed ? check_solids(context, self, requirement, "a hull is in a finger's way")
                             : result;
    }
    }
}

/* The decomposition holds all of a grasp's region to its tolerance, but only what a finger can touch is
 * required. */
static dn_grade grade_required_zones(dn_context *context, const dn_compiled_task *compiled,
                                     const dn_collider *collider)
{
    const dn_decomposition *decomposition = compiled->decomposition;
    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, compiled->requirement_count);
    dn_collide_def def = decomposition->def;
    def.zones = zones;
    def.zone_count = 0;
    bool differs = false;
    for (int i = 0; i < compiled->requirement_count; i++) {
        differs |= compiled->requirements[i].touchable != NULL;
        if (compiled->requirements[i].zone)
            zones[def.zone_count++] = dn_required_zone(&compiled->requirements[i]);
    }
    dn_decomposition_input input = decomposition->input;
    dn_tolerance_field field;
    if (differs) {
        dn_tolerance_field_build(context, &field, decomposition->space, &def);
        field.scale = decomposition->field.scale;
        input.field = &field;
    }
    return dn_collider_grade(context, collider, &input);
}

static void judge_grade(dn_task_result *result, const dn_collide_def *stated, bool enforces_default)
{
    const dn_grade *grade = &result->grade;
    result->excess_is_required = stated->tolerance != DN_AUTO || (enforces_default && stated->max_hulls == 0);
    result->missing_is_required = result->excess_is_required || stated->inward != DN_AUTO;
    bool keeps_missing = !result->missing_is_required || grade->missing_bound <= grade->inward;
    result->passed = grade->passed || (!result->excess_is_required && keeps_missing);
}

dn_task_result dn_check_requirements(dn_context *context, const dn_compiled_task *compiled,
                                     const dn_collider *collider, const dn_collide_def *stated,
                                     bool enforces_default)
{
    const dn_decomposition *decomposition = compiled->decomposition;
    dn_task_result task_result = {.grade = grade_required_zones(context, compiled, collider),
                                  .results = DN_NEW(context, dn_check_result, compiled->requirement_count),
                                  .has_outer_hulls = compiled->has_outer_hulls};
    judge_grade(&task_result, stated, enforces_default);
    task_result.whole_grade = task_result.grade;
    if (compiled->has_outer_hulls) {
        dn_collide_def plain = decomposition->def;
        plain.zone_count = 0;
        plain.tolerance = decomposition->field.rest.outward * decomposition->space->frame.unit;
        bool subvoxel_gaps_are_open = compiled->subject->space->subvoxel_gaps_are_open;
        task_result.whole_grade = dn_collider_grade(
            context, collider, &dn_decomposition_prepare(context, compiled->subject->space, &plain)->input);
        compiled->subject->space->subvoxel_gaps_are_open = subvoxel_gaps_are_open;
    }
    if (compiled->requirement_count == 0)
        return task_result;
    checker self = {.decomposition = decomposition,
                    .visual = compiled->subject->space,
                    .frame = decomposition->space->frame,
                    .hull_count = collider->pieces.count};
    self.hulls = dn_collider_in_frame(context, collider, self.frame);
    index_hulls(context, &self);
    for (int i = 0; i < compiled->requirement_count; i++) {
        dn_progress(context, "checking the task", 0.97);
        task_result.results[i] = check_requirement(context, &self, &compiled->requirements[i]);
        task_result.passed &= task_result.results[i].passed;
    }
    return task_result;
}
