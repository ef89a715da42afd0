/* The collider object and its public functions, of which dn_collide runs the convex decomposition. */
#include "colliders/decompose/collider.h"

#include "colliders/verify/error_bound.h"
#include "colliders/verify/filling.h"
#include "colliders/verify/parameters.h"
#include "core/base/sized.h"

enum {
    MAX_POINTS = 50000000
};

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
        const dn_primitive *primitive = &piece->primitive;
        vec3 centre;
        ours =
            (dn_hull_info){.size = sizeof ours,
                           .vertices = (const double *)piece->hull.vertices,
                           .vertex_count = (size_t)piece->hull.vertex_count,
                           .triangles = (const uint32_t *)piece->hull.triangles,
                           .triangle_count = (size_t)piece->hull.triangle_count,
                           .part = piece->part,
                           .volume = dn_polytope_volume(&piece->hull, &centre),
                           .thickened = piece->thickened,
                           .oblong = primitive->kind == DN_HULL_MESH && dn_is_oblong(&piece->hull),
                           .kind = primitive->kind,
                           .orientation = {primitive->kind == DN_HULL_MESH ? 1 : primitive->pose.rotation.w}};
        v3_store(ours.sides, v3_scale(primitive->half, 2));
        v3_store(ours.position, primitive->pose.position);
        v3_store(ours.orientation + 1, primitive->pose.rotation.v);
    }
    dn_sized_copy(info, &ours);
}

typedef struct create_call {
    const double *points;
    const size_t *point_counts;
    size_t hull_count;
    dn_collider *collider;
} create_call;

static void create_collider(dn_context *context, void *argument)
{
    create_call *call = argument;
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
                (dn_piece){.hull = dn_polytope_of(context, points.items, points.count), .part = -1});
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
    create_call call = {points, point_counts, hull_count, NULL};
    dn_status status = dn_run(run, create_collider, &call, error);
    *collider = call.collider;
    return status;
}

typedef struct collide_call {
    const dn_mesh *mesh;
    dn_collide_def def;
    dn_grade *grade;
    dn_collider *collider;
} collide_call;

static void collide(dn_context *context, void *argument)
{
    collide_call *call = argument;
    dn_space *space = dn_filled_space(context, dn_decomposition_space(context, call->mesh), &call->def);
    dn_decomposition *decomposition = dn_decomposition_prepare(context, space, &call->def);
    dn_collider *collider = dn_decomposition_run(context, decomposition);
    dn_grade grade = dn_collider_grade(context, collider, &decomposition->input);
    dn_progress(context, "verifying", 1);
    dn_collider_keep(context, collider);
    dn_sized_copy(call->grade, &grade);
    call->collider = collider;
}

dn_status dn_collide(const dn_mesh *mesh, const dn_collide_def *def, const dn_run_def *run,
                     dn_collider **collider, dn_grade *grade, dn_error *error)
{
    if (collider)
        *collider = NULL;
    if (!mesh || !collider)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_collide needs a mesh, and a place for the result");
    collide_call call = {.mesh = mesh, .grade = grade};
    dn_status status = dn_collide_def_adopt(&call.def, def, error);
    if (status == DN_OK)
        status = dn_run(run, collide, &call, error);
    *collider = call.collider;
    return status;
}
