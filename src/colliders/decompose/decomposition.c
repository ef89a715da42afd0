/* The outer loops of the approximate convex decomposition: over named parts, and over the tolerance under
 * a limit on hulls. It converts the result to metres. */
#include "colliders/decompose/decomposition.h"

#include "colliders/decompose/pipeline.h"
#include "colliders/decompose/primitive_fit.h"
#include "colliders/decompose/rim.h"
#include "colliders/decompose/round_cover.h"
#include "colliders/decompose/wide_face.h"
#include "colliders/verify/filling.h"
#include "colliders/verify/flat_choice.h"

enum {
    MAX_SCALE_TRIES = 8
};

/* Necks narrower than the tolerance are looked for only where the voxel grid can resolve them. */
#define BOTTLENECK_TOLERANCE (5 * DN_VOXEL_SIZE)

/* Returns NULL if the part has no triangle with an area. */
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
        alone->visited_points = mesh->visited_points;
    dn_release(context, corners.items);
    return alone;
}

static void append_pieces(dn_context *context, const dn_decomposition_input *input, int part,
                          dn_pieces *pieces)
{
    dn_pieces found = dn_decompose(context, input);
    dn_round_rim(context, input, &found);
    if (input->primitives)
        dn_replace_by_boxes(context, input, &found);
    dn_bevel_wide_faces(context, input, &found);
    for (int i = 0; i < found.count; i++)
        found.items[i].part = part;
    dn_pieces_move(context, pieces, &found);
}

static dn_pieces decompose_parts(dn_context *context, dn_decomposition *decomposition,
                                 dn_decomposition_input input)
{
    dn_pieces pieces = {0};
    decomposition->space->subvoxel_gaps_are_open =
        decomposition->field.finest * decomposition->field.scale.outward < DN_FLOOD_RADIUS;
    if (!decomposition->def.keep_parts || decomposition->space->mesh->part_count == 1) {
        if (decomposition->field.finest * decomposition->field.scale.outward > BOTTLENECK_TOLERANCE)
            dn_flood_grid_find_bottlenecks(context, &decomposition->space->grid);
        append_pieces(context, &input, decomposition->def.keep_parts ? 0 : -1, &pieces);
        return pieces;
    }
    input.progress_span /= decomposition->space->mesh->part_count;
    for (int part = 0; part < decomposition->space->mesh->part_count;
         part++, input.progress_from += input.progress_span) {
        dn_mesh *mesh = mesh_of_part(context, decomposition->space->mesh, (uint32_t)part);
        if (!mesh)
            continue;
        dn_space space;
        dn_space_build(context, &space, mesh, decomposition->space->frame);
        space.subvoxel_gaps_are_open = decomposition->space->subvoxel_gaps_are_open;
        dn_share_hollows(&space, decomposition->space);
        input.space = &space;
        input.required_triangles = 0;
        for (int i = 0;
             i < decomposition->space->mesh->triangle_count && i < decomposition->input.required_triangles;
             i++)
            input.required_triangles += decomposition->space->mesh->triangle_parts[i] == (uint32_t)part;
        append_pieces(context, &input, part, &pieces);
        dn_space_release(context, &space);
        dn_mesh_release(context, mesh);
    }
    return pieces;
}

static void set_scale(dn_decomposition *decomposition, double scale)
{
    /* An inward tolerance that the caller gave holds at any scale. */
    decomposition->field.scale =
        (dn_tolerance){scale, decomposition->def.inward == DN_AUTO ? scale : dn_min(scale, 1)};
    if (decomposition->regions)
        decomposition->regions->field.scale = decomposition->field.scale;
}

/* Returns whether the hulls are already within the tolerances at this scale, as exact ones are at any. */
static bool is_within_scale(dn_context *context, dn_decomposition *decomposition, const dn_pieces *pieces,
                            double scale)
{
    dn_polytope *hulls = dn_pieces_hulls(context, pieces);
    set_scale(decomposition, scale);
    bool within = !dn_bound_excess(context, &decomposition->input, hulls, pieces->count).violated &&
                  !dn_bound_missing(context, &decomposition->input, hulls, pieces->count).violated;
    dn_release(context, hulls);
    return within;
}

static dn_pieces decompose_at_scale(dn_context *context, dn_decomposition *decomposition, double scale,
                                    int try)
{
    set_scale(decomposition, scale);
    dn_decomposition_input input = decomposition->input;
    input.progress_from += input.progress_span * (1 - pow(0.7, try));
    input.progress_span *= 0.3 * pow(0.7, try);
    return decompose_parts(context, decomposition, input);
}

/* Searches for the least multiple of the tolerances at which the hulls are few enough. Their count is
 * about inversely proportional to the scale, which guides the search until it has a bracket to bisect. */
static dn_pieces decompose_within_limit(dn_context *context, dn_decomposition *decomposition)
{
    const int max_hulls = decomposition->def.max_hulls;
    double scale = 1, too_fine = 0, enough = INFINITY, finest = 2e-4 / decomposition->field.finest;
    dn_pieces best = {0};
    for (int try = 0; try < MAX_SCALE_TRIES || best.count == 0; try++) {
        dn_pieces pieces = decompose_at_scale(context, decomposition, scale, try);
        double ratio = (double)pieces.count / max_hulls;
        if (pieces.count <= max_hulls) {
            dn_pieces_release(context, &best);
            best = pieces;
            enough = scale;
            if ((try == 0 && decomposition->def.tolerance != DN_AUTO) || scale <= finest ||
                is_within_scale(context, decomposition, &best, finest))
                break;
        } else if (scale * decomposition->field.coarsest > 4 &&
                   decomposition->input.constraints.keep_outs.count > 0) {
            /* No cover this small respects the keep-outs. The caller's check of the best one will show
             * that. */
            dn_pieces_release(context, &pieces);
            decomposition->input.constraints.keep_outs.count = 0;
            return decompose_within_limit(context, decomposition);
        } else if (scale * decomposition->field.finest > 4) {
            dn_fail(context, DN_INVALID_INPUT, "max_hulls is %d, but %s need %d hulls; raise it", max_hulls,
                    decomposition->def.keep_parts ? "the parts kept" : "the other limits", pieces.count);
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
    decomposition->field.scale = (dn_tolerance){1, 1};
    if (decomposition->def.tolerance == DN_AUTO && enough > 1)
        decomposition->field.scale =
            (dn_tolerance){enough, decomposition->def.inward == DN_AUTO ? enough : 1};
    return best;
}

/* Returns the quantisation of the vertices, a power of ten. Rounding to its inverse moves a vertex by less
 * than single precision did, and leaves at most 15 digits. A text file thus holds exactly the verified
 * hull. */
static double steps_per_metre(const dn_mesh *mesh)
{
    double side = dn_aabb_longest_side(mesh->box);
    double farthest = dn_max(v3_length(mesh->box.low), v3_length(mesh->box.high)) + 4 * side, steps = 1;
    while (steps * side < 2e6 && steps * farthest < 1e14 && steps < 1e22)
        steps *= 10;
    return steps;
}

static vec3 quantised(vec3 point, double steps)
{
    for (int axis = 0; axis < 3; axis++)
        point.at[axis] = round(point.at[axis] * steps) / steps + 0.0;
    return point;
}

static void convert_to_metres(dn_context *context, dn_piece *piece, dn_frame frame, double steps)
{
    dn_polytope old = piece->hull;
    for (int i = 0; i < old.vertex_count; i++)
        old.vertices[i] = quantised(dn_frame_to_world(frame, old.vertices[i]), steps);
    dn_primitive *primitive = &piece->primitive;
    if (primitive->kind != DN_HULL_MESH) {
        primitive->half = quantised(v3_scale(primitive->half, frame.unit), 2 * steps);
        primitive->pose.position = quantised(dn_frame_to_world(frame, primitive->pose.position), 2 * steps);
    }
    piece->hull = dn_polytope_of(context, old.vertices, old.vertex_count);
    piece->thickened *= frame.unit;
    dn_polytope_release(context, &old);
}

static dn_pieces decompose(dn_context *context, dn_decomposition *decomposition)
{
    const dn_collide_def *def = &decomposition->def;
    /* By default, that a can rolls matters more than the floor of its recessed end. */
    if (def->tolerance == DN_AUTO && def->max_hulls == 0 && !def->keep_parts && !def->split_oblong) {
        dn_pieces pieces = dn_cover_roller(context, &decomposition->input);
        dn_bevel_wide_faces(context, &decomposition->input, &pieces);
        for (int i = 0; i < pieces.count; i++)
            pieces.items[i].part = -1;
        if (pieces.count > 0)
            return pieces;
    }
    dn_choose_flats(context, decomposition);
    if (def->max_hulls > 0)
        return decompose_within_limit(context, decomposition);
    return decompose_parts(context, decomposition, decomposition->input);
}

dn_collider *dn_decomposition_run(dn_context *context, dn_decomposition *decomposition)
{
    dn_collider *collider = DN_NEW(context, dn_collider, 1);
    collider->pieces = decompose(context, decomposition);
    for (int i = 0; i < collider->pieces.count; i++)
        convert_to_metres(context, &collider->pieces.items[i], decomposition->space->frame,
                          steps_per_metre(decomposition->space->mesh));
    dn_progress(context, "verifying", 0.95);
    return collider;
}
