/* The collider object, and its grading. */
#include "colliders/decompose/collider.h"

#include "colliders/verify/error_bound.h"
#include "colliders/verify/parameters.h"
#include "core/base/sized.h"
#include "core/geometry/mesh_repair.h"

#include <limits.h>

enum {
    MAX_POINTS = 50000000
};

/* Sides of the mesh. Farther out, single precision can measure nothing. */
#define FARTHEST_HULL 1e4

void dn_collider_keep(dn_context *context, dn_collider *collider)
{
    for (int i = 0; i < collider->pieces.count; i++) {
        dn_keep(context, collider->pieces.items[i].hull.vertices);
        dn_keep(context, collider->pieces.items[i].hull.triangles);
    }
    dn_keep(context, collider->pieces.items);
    dn_keep(context, collider);
}

void dn_collider_destroy(dn_collider *collider)
{
    if (!collider)
        return;
    for (int i = 0; i < collider->pieces.count; i++) {
        dn_release_kept(collider->pieces.items[i].hull.vertices);
        dn_release_kept(collider->pieces.items[i].hull.triangles);
    }
    dn_release_kept(collider->pieces.items);
    dn_release_kept(collider);
}

size_t dn_collider_hull_count(const dn_collider *collider)
{
    return collider ? (size_t)collider->pieces.count : 0;
}

void dn_collider_get_hull(const dn_collider *collider, size_t index, dn_hull_info *info)
{
    dn_hull_info ours = {.size = sizeof ours, .part = -1};
    if (index < dn_collider_hull_count(collider)) {
        const dn_piece *piece = &collider->pieces.items[index];
        vec3 centre;
        ours = (dn_hull_info){.size = sizeof ours,
                              .vertices = (const double *)piece->hull.vertices,
                              .vertex_count = (size_t)piece->hull.vertex_count,
                              .triangles = (const uint32_t *)piece->hull.triangles,
                              .triangle_count = (size_t)piece->hull.triangle_count,
                              .part = piece->part,
                              .volume = dn_polytope_volume(&piece->hull, &centre),
                              .thickened = piece->thickened,
                              .oblong = dn_is_oblong(&piece->hull)};
    }
    dn_sized_copy(info, &ours);
}

typedef struct wrapping {
    const double *points;
    const size_t *point_counts;
    size_t hull_count;
    dn_collider *collider;
} wrapping;

static void wrap(dn_context *context, void *argument)
{
    wrapping *call = argument;
    dn_collider *collider = DN_NEW(context, dn_collider, 1);
    const double *next = call->points;
    dn_point_list points = {0};
    for (size_t hull = 0; hull < call->hull_count; hull++) {
        if (call->point_counts[hull] > MAX_POINTS)
            dn_fail(context, DN_LIMIT_EXCEEDED, "hull %zu has %zu points; the limit is %d, so decimate it",
                    hull, call->point_counts[hull], MAX_POINTS);
        points.count = 0;
        for (size_t i = 0; i < call->point_counts[hull]; i++, next += 3) {
            if (!(v3_length(v3_load(next)) < 1e30))
                dn_fail(context, DN_INVALID_INPUT, "point %zu of hull %zu is not finite; repair or remove it",
                        i, hull);
            DN_PUSH(context, points, v3_load(next));
        }
        DN_PUSH(context, collider->pieces,
                (dn_piece){dn_polytope_of(context, points.items, points.count), 0, -1});
        dn_poll(context);
    }
    dn_collider_keep(context, collider);
    call->collider = collider;
}

dn_status dn_collider_create(const double *points, const size_t *point_counts, size_t hull_count,
                             const dn_run_def *run, dn_collider **collider, dn_error *error)
{
    if (collider)
        *collider = NULL;
    if (!points || !point_counts || hull_count == 0 || !collider)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_collider_create needs at least one hull, and a place for the result");
    wrapping call = {points, point_counts, hull_count, NULL};
    dn_status status = dn_run(run, wrap, &call, error);
    *collider = call.collider;
    return status;
}

dn_status dn_collide_def_adopt(dn_collide_def *ours, const dn_collide_def *theirs, dn_error *error)
{
    dn_collide_def_init(ours, sizeof *ours);
    dn_sized_copy(ours, theirs);
    return dn_collide_def_validate(ours, error);
}

dn_space *dn_decomposition_space(dn_context *context, const dn_mesh *mesh)
{
    dn_progress(context, "indexing the mesh", 0);
    dn_space *space = DN_NEW(context, dn_space, 1);
    dn_space_build(context, space, dn_mesh_mended(context, mesh), dn_frame_of(mesh->box));
    return space;
}

dn_decomposition *dn_decomposition_prepare(dn_context *context, dn_space *space, const dn_collide_def *def)
{
    dn_decomposition *site = DN_NEW(context, dn_decomposition, 1);
    site->def = *def;
    site->space = space;
    dn_field_build(context, &site->field, space, def);
    space->narrow_ways_count = site->field.finest < DN_REACH_SURE_RADIUS;
    site->job = (dn_decomposition_input){.kernels = dn_kernels_best(),
                                         .space = space,
                                         .field = &site->field,
                                         .required_triangles = INT_MAX,
                                         .max_vertices = def->max_vertices,
                                         .effort = def->effort,
                                         .split_oblong = def->split_oblong,
                                         .progress_from = 0.02,
                                         .progress_span = 0.93};
    return site;
}

dn_polytope *dn_collider_in_frame(dn_context *context, const dn_collider *collider, dn_frame frame)
{
    int count = collider->pieces.count;
    dn_polytope *hulls = DN_NEW(context, dn_polytope, count);
    for (int i = 0; i < count; i++) {
        const dn_polytope *stored = &collider->pieces.items[i].hull;
        hulls[i] = *stored;
        hulls[i].vertices = DN_NEW(context, vec3, stored->vertex_count);
        for (int k = 0; k < stored->vertex_count; k++) {
            hulls[i].vertices[k] = dn_frame_enter(frame, stored->vertices[k]);
            if (v3_length(hulls[i].vertices[k]) > FARTHEST_HULL)
                dn_fail(context, DN_INVALID_INPUT,
                        "hull %d lies over %g times the mesh's size away from it; give both in the same unit "
                        "and frame",
                        i, FARTHEST_HULL);
        }
    }
    return hulls;
}

dn_grade dn_collider_grade(dn_context *context, const dn_collider *collider,
                           const dn_decomposition_input *job)
{
    dn_frame frame = job->space->frame;
    int count = collider->pieces.count;
    dn_polytope *hulls = dn_collider_in_frame(context, collider, frame);
    dn_measure missing = dn_measure_missing(context, job, hulls, count);
    dn_measure excess = dn_measure_excess(context, job, hulls, count);
    for (int i = 0; i < count; i++)
        dn_release(context, hulls[i].vertices);
    dn_release(context, hulls);

    dn_grade grade = {.size = sizeof grade,
                      .passed = !excess.broken && !missing.broken,
                      .tolerance = job->field->rest.outward * job->field->scale.outward * frame.unit,
                      .inward = job->field->rest.inward * job->field->scale.inward * frame.unit,
                      .excess = excess.found * frame.unit,
                      .excess_bound = excess.bound * frame.unit,
                      .missing = missing.found * frame.unit,
                      .missing_bound = missing.bound * frame.unit};
    v3_store(grade.excess_at, dn_frame_leave(frame, excess.at));
    v3_store(grade.missing_at, dn_frame_leave(frame, missing.at));
    return grade;
}

typedef struct checking {
    const dn_collider *collider;
    const dn_mesh *mesh;
    dn_collide_def def;
    dn_grade *grade;
} checking;

static void check(dn_context *context, void *argument)
{
    checking *call = argument;
    dn_decomposition *site =
        dn_decomposition_prepare(context, dn_decomposition_space(context, call->mesh), &call->def);
    dn_reach_measure_passages(context, &site->space->reach);
    dn_progress(context, "verifying", 0.3);
    dn_grade grade = dn_collider_grade(context, call->collider, &site->job);
    dn_sized_copy(call->grade, &grade);
}

dn_status dn_collider_check(const dn_collider *collider, const dn_mesh *mesh, const dn_collide_def *def,
                            const dn_run_def *run, dn_grade *grade, dn_error *error)
{
    if (!collider || !mesh || !grade)
        return dn_error_set(error, DN_INVALID_INPUT,
                            "dn_collider_check needs a collider, a mesh and a place for the grade");
    checking call = {.collider = collider, .mesh = mesh, .grade = grade};
    dn_status status = dn_collide_def_adopt(&call.def, def, error);
    return status == DN_OK ? dn_run(run, check, &call, error) : status;
}
