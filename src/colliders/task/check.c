#include "colliders/task/check.h"

#include "colliders/task/extraction_path.h"
#include "colliders/task/samples.h"
#include "colliders/verify/error_bound.h"

typedef struct judging {
    const dn_decomposition *site;
    const dn_space *visual; /* without the envelopes */
    dn_frame frame;
    dn_polytope *hulls;
    int hull_count;
    vec3 *vertices;
    int vertex_count;
    dn_bvh faces;
    double extent;
} judging;

static const dn_check_result PASSED = {.passed = true};

static void index_hulls(dn_context *context, judging *j)
{
    dn_point_list vertices = {0};
    DN_LIST(uint32_t) corners = {0};
    for (int i = 0; i < j->hull_count; i++) {
        const dn_polytope *hull = &j->hulls[i];
        for (int k = 0; k < 3 * hull->triangle_count; k++)
            DN_PUSH(context, corners, (uint32_t)vertices.count + hull->triangles[k / 3][k % 3]);
        for (int k = 0; k < hull->vertex_count && hull->triangle_count > 0; k++) {
            DN_PUSH(context, vertices, hull->vertices[k]);
            j->extent = dn_max(j->extent, v3_length(hull->vertices[k]));
        }
    }
    j->vertices = vertices.items;
    j->vertex_count = vertices.count;
    dn_bvh_build(context, &j->faces, vertices.items, (const uint32_t(*)[3])corners.items, NULL,
                 corners.count / 3);
}

static bool is_in_a_hull(const judging *j, vec3 point)
{
    return dn_bvh_winding(&j->faces, point) > 0.5;
}

static dn_intrusion intrusion_of(dn_context *context, const judging *j, const dn_solids *solids)
{
    dn_intrusion worst = dn_solids_intrusion(context, solids, &j->faces);
    for (int i = 0; i < solids->count && !worst.meets; i++) {
        vec3 point = dn_point_at(solids->items[i].points, 0);
        if (is_in_a_hull(j, point))
            worst = (dn_intrusion){true, dn_bvh_nearest(&j->faces, point, INFINITY).distance, point};
    }
    return worst;
}

static void probe(const judging *j, const dn_decomposition_input *job, vec3 point, dn_measure *excess)
{
    dn_nearest nearest = dn_space_nearest(job->space, point);
    if (nearest.distance > excess->found && dn_is_measured(job, point) && is_in_a_hull(j, point)) {
        double error = dn_space_excess(job->space, point, &nearest);
        dn_measure_note(excess, error, point);
        excess->broken |= error > job->field->finest;
    }
}

/* The proof looks at the hulls' faces, and a hull may hold a small zone whole. */
static void probe_zone(dn_context *context, const judging *j, const dn_decomposition_input *job,
                       const dn_zone_def *zone, dn_measure *excess)
{
    dn_point_list points = dn_probe_zone(context, zone, job->space, job->required_triangles);
    for (int i = 0; i < points.count; i++)
        probe(j, job, points.items[i], excess);
    dn_release(context, points.items);
}

static dn_check_result judge_zone(dn_context *context, const judging *j, const dn_requirement *promise,
                                  const char *name)
{
    const dn_space *space =
        promise->interaction->kind == DN_INTERACTION_ENVELOPE ? j->site->space : j->visual;
    const dn_zone_def *zone = dn_promised_zone(promise);
    dn_collide_def def = dn_zones_only_def(&j->site->def, &zone, 1, j->frame);
    dn_field field;
    dn_field_build(context, &field, space, &def);
    dn_decomposition_input job = j->site->job;
    job.space = space;
    job.field = &field;
    job.zones_only = true;
    dn_measure excess = dn_measure_excess(context, &job, j->hulls, j->hull_count);
    dn_measure missing = dn_measure_missing(context, &job, j->hulls, j->hull_count);
    probe_zone(context, j, &job, zone, &excess);
    dn_check_result verdict = PASSED;
    if (excess.broken)
        verdict = dn_verdict_broken(context, j->frame,
                                    dn_format(context,
                                              "a hull stands proud of the %s, past its tolerance of %.3g mm",
                                              name, 1e3 * zone->tolerance),
                                    excess.found - field.finest, excess.at);
    else if (missing.broken)
        verdict = dn_verdict_broken(
            context, j->frame,
            dn_format(context, "the %s sticks out of the hulls, past its inward tolerance", name),
            missing.found - dn_field_least(&field, missing.at, 0).inward, missing.at);
    for (int i = 0; i < field.surfaces.count; i++)
        dn_bvh_release(context, &field.surfaces.items[i].bvh);
    return verdict;
}

static dn_check_result judge_solids(dn_context *context, const judging *j, const dn_requirement *promise,
                                    const char *what)
{
    dn_intrusion intrusion = intrusion_of(context, j, &promise->solids);
    return intrusion.meets ? dn_verdict_broken(context, j->frame, what, intrusion.depth, intrusion.at)
                           : PASSED;
}

static dn_check_result judge_insert(dn_context *context, const judging *j, const dn_requirement *promise)
{
    dn_check_result verdict = judge_solids(context, j, promise, "a hull is in the shape's way");
    double clearance = verdict.passed && promise->blocked.pieces.count > 0
                           ? dn_blocked_clearance(context, promise, j->frame, &j->faces)
                           : 0;
    if (clearance > 0)
        return dn_verdict_broken(context, j->frame, "the \"blocks\" shape gets through, clear", clearance,
                                 v3_mix(promise->start, promise->end, 0.5));
    return verdict;
}

static dn_check_result judge_contain(dn_context *context, const judging *j, const dn_requirement *promise)
{
    /* A shape placed on the floor is not in the way of one that is within its tolerance. */
    double tolerance = promise->def.tolerance / j->frame.unit,
           fall = v3_distance(promise->start, promise->end);
    vec3 down = v3_unit(v3_sub(promise->end, promise->start)), start = promise->start;
    dn_check_result verdict = judge_solids(context, j, promise, "a hull is in the shape's way");
    if (!verdict.passed && promise->has_floor && fall < tolerance) {
        start = v3_mul_add(promise->end, down, -tolerance);
        fall = tolerance;
    }
    if (!verdict.passed &&
        !dn_plan_extraction_path(context, &promise->mover, start, &j->faces, j->extent, &(dn_point_list){0}))
        return verdict;
    if (!promise->has_floor)
        return PASSED;
    double lower =
        dn_mover_free_travel(context, &promise->mover, start, down, fall + 1, 1e-6, &j->faces) - fall;
    if (fabs(lower) > tolerance)
        return dn_verdict_broken(context, j->frame,
                                 dn_format(context,
                                           "the shape comes to rest too %s, past the tolerance of %.3g mm",
                                           lower > 0 ? "low" : "high", 1e3 * promise->def.tolerance),
                                 fabs(lower) - tolerance, promise->end);
    return promise->zone ? judge_zone(context, j, promise, "floor") : PASSED;
}

static vec3 farthest_along(const vec3 *points, int count, vec3 direction)
{
    vec3 best = points[0];
    for (int i = 1; i < count; i++)
        if (v3_dot(v3_sub(points[i], best), direction) > 0)
            best = points[i];
    return best;
}

static dn_check_result judge_rest(dn_context *context, const judging *j, const dn_requirement *promise)
{
    const dn_space *space = j->visual;
    dn_check_result verdict = PASSED;
    double tolerance = promise->def.tolerance / j->frame.unit, worst = tolerance;
    for (int index = 0; index <= DN_REST_TILTS && (index != 1 || verdict.passed); index++) {
        vec3 direction = dn_rest_direction(promise, index);
        vec3 ours = farthest_along(j->vertices, j->vertex_count, direction),
             its = farthest_along(space->vertices, space->mesh->vertex_count, direction);
        double higher = v3_dot(v3_sub(ours, its), direction);
        if (fabs(higher) <= worst)
            continue;
        worst = fabs(higher);
        verdict = dn_verdict_broken(context, j->frame,
                                    dn_format(context, "%sit stands too %s, past the tolerance of %.3g mm",
                                              index > 0 ? "tipped 10 degrees, " : "",
                                              higher > 0 ? "high" : "low", 1e3 * promise->def.tolerance),
                                    worst - tolerance, higher > 0 ? ours : its);
    }
    return verdict;
}

static dn_check_result judge_promise(dn_context *context, const judging *j, const dn_requirement *promise)
{
    if (!promise->on_mesh.passed)
        return promise->on_mesh;
    switch (promise->interaction->kind) {
    case DN_INTERACTION_INSERT:
        return judge_insert(context, j, promise);
    case DN_INTERACTION_CONTAIN:
        return judge_contain(context, j, promise);
    case DN_INTERACTION_REST:
        return judge_rest(context, j, promise);
    case DN_INTERACTION_ENVELOPE:
        return promise->zone ? judge_zone(context, j, promise, "envelope") : PASSED;
    default: {
        dn_check_result verdict = judge_zone(context, j, promise, "region");
        return verdict.passed ? judge_solids(context, j, promise, "a hull is in a finger's way") : verdict;
    }
    }
}

/* The search holds all of a grasp's region to its tolerance, but only what a finger can touch is promised. */
static dn_grade grade_as_promised(dn_context *context, const dn_compiled_task *contract,
                                  const dn_collider *collider)
{
    const dn_decomposition *site = contract->site;
    const dn_zone_def **zones = DN_NEW(context, const dn_zone_def *, contract->promise_count);
    dn_collide_def def = site->def;
    def.zones = zones;
    def.zone_count = 0;
    bool differs = false;
    for (int i = 0; i < contract->promise_count; i++) {
        differs |= contract->promises[i].touchable != NULL;
        if (contract->promises[i].zone)
            zones[def.zone_count++] = dn_promised_zone(&contract->promises[i]);
    }
    dn_decomposition_input job = site->job;
    dn_field field;
    if (differs) {
        dn_field_build(context, &field, site->space, &def);
        field.scale = site->field.scale;
        job.field = &field;
    }
    return dn_collider_grade(context, collider, &job);
}

dn_task_result dn_task_check(dn_context *context, const dn_compiled_task *contract,
                             const dn_collider *collider)
{
    const dn_decomposition *site = contract->site;
    dn_task_result judgement = {.grade = grade_as_promised(context, contract, collider),
                                .verdicts = DN_NEW(context, dn_check_result, contract->promise_count)};
    judgement.whole_grade = judgement.grade;
    if (contract->has_envelopes) {
        dn_collide_def plain = site->def;
        plain.zone_count = 0;
        plain.tolerance = site->field.rest.outward * site->space->frame.unit;
        bool narrow_ways_count = contract->subject->space->narrow_ways_count;
        judgement.whole_grade = dn_collider_grade(
            context, collider, &dn_decomposition_prepare(context, contract->subject->space, &plain)->job);
        contract->subject->space->narrow_ways_count = narrow_ways_count;
    }
    if (contract->promise_count == 0)
        return judgement;
    judging j = {.site = site,
                 .visual = contract->subject->space,
                 .frame = site->space->frame,
                 .hull_count = collider->pieces.count};
    j.hulls = dn_collider_in_frame(context, collider, j.frame);
    index_hulls(context, &j);
    for (int i = 0; i < contract->promise_count; i++) {
        dn_progress(context, "checking the task", 0.97);
        judgement.verdicts[i] = judge_promise(context, &j, &contract->promises[i]);
    }
    return judgement;
}
