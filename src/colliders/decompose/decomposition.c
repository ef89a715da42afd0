/* dn_collide: parts, the limit on hulls, and the way back to metres. */
#include "colliders/decompose/decomposition.h"

#include "colliders/decompose/pipeline.h"

enum {
    MAX_SCALE_TRIES = 8
};

/* Necks narrower than the tolerance are looked for only where the reach grid can tell them. */
#define PASSAGE_TOLERANCE (5 * DN_REACH_PITCH)

/* NULL if the part has no triangle with an area. */
static dn_mesh *mesh_of_part(dn_context *context, const dn_mesh *mesh, uint32_t part)
{
    DN_LIST(uint32_t) corners = {0};
    bool has_area = false;
    for (int i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *t = mesh->triangles[i];
        if (mesh->triangle_parts[i] != part)
            continue;
        has_area |= v3_length(dn_triangle_cross(mesh->vertices[t[0]], mesh->vertices[t[1]],
                                                mesh->vertices[t[2]])) > 0;
        for (int k = 0; k < 3; k++)
            DN_PUSH(context, corners, t[k]);
    }
    dn_mesh_def def = {.size = sizeof def,
                       .vertices = (const double *)mesh->vertices,
                       .vertex_count = (size_t)mesh->vertex_count,
                       .triangles = corners.items,
                       .triangle_count = (size_t)corners.count / 3};
    dn_mesh *alone = has_area ? dn_mesh_build(context, &def) : NULL;
    if (alone)
        alone->reached = mesh->reached;
    dn_release(context, corners.items);
    return alone;
}

static void append_pieces(dn_context *context, const dn_decomposition_input *job, int part, dn_pieces *pieces)
{
    dn_pieces found = dn_decompose(context, job);
    for (int i = 0; i < found.count; i++)
        found.items[i].part = part;
    dn_pieces_move(context, pieces, &found);
}

static dn_pieces decompose_parts(dn_context *context, dn_decomposition *site, dn_decomposition_input job)
{
    dn_pieces pieces = {0};
    site->space->narrow_ways_count = site->field.finest * site->field.scale.outward < DN_REACH_SURE_RADIUS;
    if (!site->def.keep_parts || site->space->mesh->part_count == 1) {
        if (site->field.finest * site->field.scale.outward > PASSAGE_TOLERANCE)
            dn_reach_measure_passages(context, &site->space->reach);
        append_pieces(context, &job, site->def.keep_parts ? 0 : -1, &pieces);
        return pieces;
    }
    job.progress_span /= site->space->mesh->part_count;
    for (int part = 0; part < site->space->mesh->part_count; part++, job.progress_from += job.progress_span) {
        dn_mesh *mesh = mesh_of_part(context, site->space->mesh, (uint32_t)part);
        if (!mesh)
            continue;
        dn_space space;
        dn_space_build(context, &space, mesh, site->space->frame);
        space.narrow_ways_count = site->space->narrow_ways_count;
        job.space = &space;
        job.required_triangles = 0;
        for (int i = 0; i < site->space->mesh->triangle_count && i < site->job.required_triangles; i++)
            job.required_triangles += site->space->mesh->triangle_parts[i] == (uint32_t)part;
        append_pieces(context, &job, part, &pieces);
        dn_space_release(context, &space);
        dn_mesh_release(context, mesh);
    }
    return pieces;
}

static void set_scale(dn_decomposition *site, double scale)
{
    /* An inward tolerance that the caller gave holds at any scale. */
    site->field.scale = (dn_tolerance){scale, site->def.inward == DN_AUTO ? scale : dn_min(scale, 1)};
    if (site->regions)
        site->regions->field.scale = site->field.scale;
}

/* Whether the hulls already keep the tolerances at this scale, as exact ones do at any. */
static bool keeps_scale(dn_context *context, dn_decomposition *site, const dn_pieces *pieces, double scale)
{
    dn_polytope *hulls = dn_pieces_hulls(context, pieces);
    set_scale(site, scale);
    bool keeps = !dn_measure_excess(context, &site->job, hulls, pieces->count).broken &&
                 !dn_measure_missing(context, &site->job, hulls, pieces->count).broken;
    dn_release(context, hulls);
    return keeps;
}

static dn_pieces decompose_at_scale(dn_context *context, dn_decomposition *site, double scale, int try)
{
    set_scale(site, scale);
    dn_decomposition_input job = site->job;
    job.progress_from += job.progress_span * (1 - pow(0.7, try));
    job.progress_span *= 0.3 * pow(0.7, try);
    return decompose_parts(context, site, job);
}

/* The least multiple of the tolerances at which the hulls are few enough. Their count falls about as the
 * scale rises, which guides the search until it has a bracket to halve. */
static dn_pieces decompose_within_limit(dn_context *context, dn_decomposition *site)
{
    const int most = site->def.max_hulls;
    double scale = 1, too_fine = 0, enough = INFINITY, finest = 2e-4 / site->field.finest;
    dn_pieces best = {0};
    for (int try = 0; try < MAX_SCALE_TRIES || best.count == 0; try++) {
        dn_pieces pieces = decompose_at_scale(context, site, scale, try);
        double ratio = (double)pieces.count / most;
        if (pieces.count <= most) {
            dn_pieces_release(context, &best);
            best = pieces;
            enough = scale;
            if ((try == 0 && site->def.tolerance != DN_AUTO) || scale <= finest ||
                keeps_scale(context, site, &best, finest))
                break;
        } else if (scale * site->field.coarsest > 4 && site->job.constraints.keep_outs.count > 0) {
            /* No cover this small keeps them, which the caller's check of the best one will show. */
            dn_pieces_release(context, &pieces);
            site->job.constraints.keep_outs.count = 0;
            return decompose_within_limit(context, site);
        } else if (scale * site->field.finest > 4) {
            dn_fail(context, DN_INVALID_INPUT, "max_hulls is %d, but %s need %d hulls; raise it", most,
                    site->def.keep_parts ? "the parts kept" : "the other limits", pieces.count);
        } else {
            dn_pieces_release(context, &pieces);
            too_fine = scale;
        }
        if (enough < 1.06 * too_fine)
            break;
        if (too_fine > 0 && enough < INFINITY)
            scale = sqrt(too_fine * enough);
        else
            scale =
                dn_max(scale * (ratio > 1 ? dn_clamp(1.1 * ratio, 1.3, 4) : dn_clamp(0.9 * ratio, 0.25, 0.7)),
                       finest);
    }
    site->field.scale = (dn_tolerance){1, 1};
    if (site->def.tolerance == DN_AUTO && enough > 1)
        site->field.scale = (dn_tolerance){enough, site->def.inward == DN_AUTO ? enough : 1};
    return best;
}

/* A power of ten. Rounding to its inverse moves a vertex by less than single precision did, and leaves
 * at most 15 digits, so that the text of a file is the very hull that was verified. */
static double steps_per_metre(const dn_mesh *mesh)
{
    double side = dn_box_longest_side(mesh->box);
    double farthest = dn_max(v3_length(mesh->box.low), v3_length(mesh->box.high)) + 4 * side, steps = 1;
    while (steps * side < 2e6 && steps * farthest < 1e14 && steps < 1e22)
        steps *= 10;
    return steps;
}

static void leave_frame(dn_context *context, dn_piece *piece, dn_frame frame, double steps)
{
    dn_polytope old = piece->hull;
    for (int i = 0; i < old.vertex_count; i++) {
        old.vertices[i] = dn_frame_leave(frame, old.vertices[i]);
        for (int axis = 0; axis < 3; axis++)
            old.vertices[i].at[axis] = round(old.vertices[i].at[axis] * steps) / steps + 0.0;
    }
    piece->hull = dn_polytope_of(context, old.vertices, old.vertex_count);
    piece->thickened *= frame.unit;
    dn_polytope_release(context, &old);
}

dn_collider *dn_decomposition_run(dn_context *context, dn_decomposition *site)
{
    dn_collider *collider = DN_NEW(context, dn_collider, 1);
    collider->pieces = site->def.max_hulls > 0 ? decompose_within_limit(context, site)
                                               : decompose_parts(context, site, site->job);
    for (int i = 0; i < collider->pieces.count; i++)
        leave_frame(context, &collider->pieces.items[i], site->space->frame,
                    steps_per_metre(site->space->mesh));
    dn_progress(context, "verifying", 0.95);
    return collider;
}
