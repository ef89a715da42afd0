/* Runs both error bounds on a collider, and reports them in metres. */
#include "colliders/verify/error_bound.h"

#include "colliders/verify/filling.h"
#include "colliders/verify/parameters.h"
#include "core/base/sized.h"

/* The limit in multiples of the mesh's size. Farther out, single precision can measure nothing. */
#define MAX_HULL_DISTANCE 1e4

dn_polytope *dn_collider_in_frame(dn_context *context, const dn_collider *collider, dn_frame frame)
{
    int count = collider->pieces.count;
    dn_polytope *hulls = DN_NEW(context, dn_polytope, count);
    for (int i = 0; i < count; i++) {
        const dn_polytope *stored = &collider->pieces.items[i].hull;
        hulls[i] = *stored;
        hulls[i].vertices = DN_NEW(context, vec3, stored->vertex_count);
        for (int k = 0; k < stored->vertex_count; k++) {
            hulls[i].vertices[k] = dn_frame_to_local(frame, stored->vertices[k]);
            if (v3_length(hulls[i].vertices[k]) > MAX_HULL_DISTANCE)
                dn_fail(context, DN_INVALID_INPUT,
                        "hull %d lies over %g times the mesh's size away from it; give both in the same unit "
                        "and frame",
                        i, MAX_HULL_DISTANCE);
        }
    }
    return hulls;
}

/* A round primitive lies outside its mesh, so its excess is bounded on a mesh round it. Spoils `hulls`. */
static void bound_round_primitives(dn_context *context, const dn_collider *collider,
                                   const dn_decomposition_input *input, dn_polytope *hulls,
                                   dn_error_bound *excess)
{
    dn_frame frame = input->space->frame;
    for (int i = 0; i < collider->pieces.count; i++) {
        dn_primitive primitive = collider->pieces.items[i].primitive;
        primitive.half = v3_scale(primitive.half, 1 / frame.unit);
        primitive.pose.position = dn_frame_to_local(frame, primitive.pose.position);
        dn_primitive_circumscribe(&primitive, &hulls[i]);
        if (!dn_primitive_is_round(&primitive))
            hulls[i].triangle_count = 0;
    }
    dn_error_bound outer = dn_bound_excess(context, input, hulls, collider->pieces.count);
    excess->upper_bound = dn_max(excess->upper_bound, outer.upper_bound);
    excess->violated |= outer.violated;
}

dn_grade dn_collider_grade(dn_context *context, const dn_collider *collider,
                           const dn_decomposition_input *input)
{
    dn_frame frame = input->space->frame;
    int count = collider->pieces.count;
    dn_polytope *hulls = dn_collider_in_frame(context, collider, frame);
    dn_error_bound missing = dn_bound_missing(context, input, hulls, count);
    dn_error_bound excess = dn_bound_excess(context, input, hulls, count);
    bound_round_primitives(context, collider, input, hulls, &excess);
    for (int i = 0; i < count; i++)
        dn_release(context, hulls[i].vertices);
    dn_release(context, hulls);

    dn_grade grade = {.size = sizeof grade,
                      .passed = !excess.violated && !missing.violated,
                      .tolerance = input->field->rest.outward * input->field->scale.outward * frame.unit,
                      .inward = input->field->rest.inward * input->field->scale.inward * frame.unit,
                      .excess = excess.lower_bound * frame.unit,
                      .excess_bound = dn_max(excess.upper_bound, input->space->filled_excess) * frame.unit,
                      .missing = missing.lower_bound * frame.unit,
                      .missing_bound = missing.upper_bound * frame.unit};
    v3_store(grade.excess_at, dn_frame_to_world(frame, excess.at));
    v3_store(grade.missing_at, dn_frame_to_world(frame, missing.at));
    return grade;
}

typedef struct check_call {
    const dn_collider *collider;
    const dn_mesh *mesh;
    dn_collide_def def;
    dn_grade *grade;
} check_call;

static void check(dn_context *context, void *argument)
{
    check_call *call = argument;
    dn_space *space = dn_filled_space(context, dn_decomposition_space(context, call->mesh), &call->def);
    dn_decomposition *decomposition = dn_decomposition_prepare(context, space, &call->def);
    dn_flood_grid_find_bottlenecks(context, &decomposition->space->grid);
    dn_progress(context, "verifying", 0.3);
    dn_grade grade = dn_collider_grade(context, call->collider, &decomposition->input);
    dn_sized_copy(call->grade, &grade);
}

dn_status dn_collider_check(const dn_collider *collider, const dn_mesh *mesh, const dn_collide_def *def,
                            const dn_run_def *run, dn_grade *grade, dn_error *error)
{
    if (!collider || !mesh || !grade)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_collider_check needs a collider, a mesh and a place for the grade");
    check_call call = {.collider = collider, .mesh = mesh, .grade = grade};
    dn_status status = dn_collide_def_adopt(&call.def, def, error);
    return status == DN_OK ? dn_run(run, check, &call, error) : status;
}

typedef struct sample_work {
    const dn_decomposition_input *input;
    const vec3 *points;
    int count;
    bool on_mesh;
    dn_error_samples samples;
} sample_work;

static void sample_points(dn_context *context, int task, void *argument)
{
    (void)context;
    const sample_work *work = argument;
    const dn_space *space = work->input->space;
    for (int i = task * DN_SAMPLES_PER_TASK; i < (task + 1) * DN_SAMPLES_PER_TASK && i < work->count; i++) {
        if (!work->on_mesh) {
            dn_nearest nearest = dn_space_nearest(space, work->points[i]);
            work->samples.errors[i] = dn_space_excess(space, work->points[i], &nearest);
        }
        dn_tolerance tolerance = dn_min_tolerance(work->input->field, work->points[i], 0);
        work->samples.errors[i] *= space->frame.unit;
        work->samples.limits[i] = (work->on_mesh ? tolerance.inward : tolerance.outward) * space->frame.unit;
    }
}

dn_error_samples dn_sample_errors(dn_context *context, const dn_decomposition_input *input,
                                  const dn_polytope *hulls, int hull_count, const vec3 *points, int count)
{
    dn_error_samples samples = {DN_NEW(context, double, count), DN_NEW(context, double, count)};
    vec3 *local = DN_NEW(context, vec3, count);
    for (int i = 0; i < count; i++)
        local[i] = dn_frame_to_local(input->space->frame, points[i]);
    if (hulls)
        dn_sample_missing(context, input, hulls, hull_count, local, count, samples.errors);
    dn_parallel_for(context, (count + DN_SAMPLES_PER_TASK - 1) / DN_SAMPLES_PER_TASK, sample_points,
                    &(sample_work){input, local, count, hulls != NULL, samples});
    dn_release(context, local);
    return samples;
}
