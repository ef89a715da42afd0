#include "colliders/decompose/exact_cover.h"

#include "colliders/verify/missing.h"
#include "core/geometry/convex_parts.h"

enum {
    MAX_EXACT_PARTS = 48
};

dn_pieces dn_cover_whole(dn_context *context, const dn_decomposition_input *job)
{
    int count = job->space->mesh->vertex_count;
    dn_point_list points = {dn_duplicate(context, job->space->vertices, (size_t)count, sizeof(vec3)), count,
                            count};
    dn_pieces pieces = {0};
    dn_try_piece(context, job, &points, &pieces);
    dn_release(context, points.items);
    return pieces;
}

/* Releases the lists. */
static bool try_parts(dn_context *context, const dn_decomposition_input *job, dn_point_lists *parts,
                      dn_pieces *pieces)
{
    dn_pieces made = {0};
    bool kept = true;
    for (int i = 0; kept && i < parts->count; i++)
        kept = parts->items[i].count > 0 && dn_try_piece(context, job, &parts->items[i], &made);
    if (kept)
        dn_pieces_move(context, pieces, &made);
    dn_pieces_release(context, &made);
    dn_point_lists_release(context, parts);
    return kept;
}

static bool cover_shell(dn_context *context, const dn_decomposition_input *job, const dn_component *component,
                        const dn_triangle *triangles, int count, int most, bool exact, dn_pieces *pieces)
{
    dn_point_lists parts = {0};
    if (exact && dn_find_convex_parts(context, triangles, count, most, &parts) &&
        try_parts(context, job, &parts, pieces))
        return true;
    DN_PUSH(context, parts,
            (dn_point_list){dn_duplicate(context, triangles, (size_t)count, sizeof *triangles), 3 * count,
                            3 * count});
    if (try_parts(context, job, &parts, pieces))
        return true;
    return !component->closed && dn_find_flat_parts(context, triangles, count, most, &parts) &&
           try_parts(context, job, &parts, pieces);
}

static dn_box box_of(const dn_piece *piece)
{
    return dn_box_of(piece->hull.vertices, piece->hull.vertex_count);
}

static bool boxes_touch(dn_box a, dn_box b)
{
    vec3 gap = v3_sub(v3_max(a.low, b.low), v3_min(a.high, b.high));
    return gap.at[v3_largest_axis(gap)] <= DN_FLATNESS;
}

/* Whether the hull of both adds nothing to them: no more volume than they have, and no face off the mesh. */
static bool join_if_exact(dn_context *context, const dn_decomposition_input *job, dn_piece *first,
                          const dn_piece *second)
{
    dn_point_list points = {0};
    for (int i = 0; i < first->hull.vertex_count + second->hull.vertex_count; i++)
        DN_PUSH(context, points,
                i < first->hull.vertex_count ? first->hull.vertices[i]
                                             : second->hull.vertices[i - first->hull.vertex_count]);
    vec3 centre;
    dn_polytope both = dn_polytope_of(context, points.items, points.count);
    double added = dn_polytope_volume(&both, &centre) /
                   (dn_polytope_volume(&first->hull, &centre) + dn_polytope_volume(&second->hull, &centre));
    dn_polytope_release(context, &both);
    dn_field field = *job->field;
    field.scale.outward = dn_min(field.scale.outward, 10 * DN_FLATNESS / field.finest);
    dn_decomposition_input strict = *job;
    strict.field = &field;
    dn_pieces joined = {0};
    bool exact = added < 1.001 && dn_try_piece(context, &strict, &points, &joined);
    if (exact) {
        dn_polytope_release(context, &first->hull);
        first->hull = joined.items[0].hull;
    }
    dn_release(context, joined.items);
    dn_release(context, points.items);
    return exact;
}

/* Shells that abut or overlap may be one convex part between them. */
static void join_pieces(dn_context *context, const dn_decomposition_input *job, dn_pieces *pieces)
{
    for (int i = 0; i < pieces->count; i++) {
        for (int k = i + 1; k < pieces->count; k++) {
            dn_piece *other = &pieces->items[k];
            if (boxes_touch(box_of(&pieces->items[i]), box_of(other)) &&
                join_if_exact(context, job, &pieces->items[i], other)) {
                dn_polytope_release(context, &other->hull);
                *other = pieces->items[--pieces->count];
                k = i;
            }
        }
    }
}

static bool holds_points(const dn_polytope *hull, const dn_point_list *points)
{
    for (int i = 0; i < points->count; i++)
        if (!dn_polytope_holds(hull, points->items[i], DN_FLATNESS / 10))
            return false;
    return true;
}

/* Cuts off the end of a piece that lies wholly in another, if that leaves it no harder for an engine. */
static void trim(dn_context *context, const dn_decomposition_input *job, dn_piece *piece,
                 const dn_polytope *other)
{
    dn_point_list corners = {0};
    dn_pieces rest = {0};
    for (int i = 0; i < other->triangle_count && rest.count == 0; i++) {
        dn_triangle face = dn_polytope_triangle(other, i);
        dn_plane plane = dn_triangle_plane(&face);
        corners.count = 0;
        dn_polytope_clip(context, &piece->hull, (dn_plane){plane.normal, plane.offset - DN_FLATNESS},
                         &corners);
        if (corners.count == 0 || !holds_points(other, &corners))
            continue;
        corners.count = 0;
        dn_polytope_clip(context, &piece->hull, dn_plane_flipped(plane), &corners);
        dn_drop_needless_points(context, &corners, DN_FLATNESS / 10);
        if (corners.count >= 4 && corners.count <= job->max_vertices &&
            dn_try_piece(context, job, &corners, &rest) &&
            (rest.items[0].thickened > 0 || dn_is_oblong(&rest.items[0].hull) > dn_is_oblong(&piece->hull)))
            dn_pieces_release(context, &rest);
    }
    if (rest.count > 0) {
        dn_polytope_release(context, &piece->hull);
        piece->hull = rest.items[0].hull;
    }
    dn_release(context, rest.items);
    dn_release(context, corners.items);
}

/* Where hulls overlap, an engine makes each contact twice. */
static void trim_overlaps(dn_context *context, const dn_decomposition_input *job, dn_pieces *pieces)
{
    for (int i = pieces->count - 1; i >= 0; i--)
        for (int k = 0; k < pieces->count; k++)
            if (k != i && boxes_touch(box_of(&pieces->items[i]), box_of(&pieces->items[k])))
                trim(context, job, &pieces->items[i], &pieces->items[k].hull);
}

static bool holds_mesh(dn_context *context, const dn_decomposition_input *job, const dn_pieces *pieces)
{
    dn_polytope *hulls = dn_pieces_hulls(context, pieces);
    bool holds = !dn_measure_missing(context, job, hulls, pieces->count).broken;
    dn_release(context, hulls);
    return holds;
}

static dn_pieces cover_each_shell(dn_context *context, const dn_decomposition_input *job, int most,
                                  bool exact)
{
    const dn_mesh *mesh = job->space->mesh;
    int allowed =
        most > MAX_EXACT_PARTS ? most : (int)dn_min(most + mesh->component_count - 1, MAX_EXACT_PARTS);
    dn_pieces pieces = {0};
    DN_LIST(dn_triangle) triangles = {0};
    bool covered = mesh->component_count <= allowed + MAX_EXACT_PARTS;
    for (int component = 0; covered && component < mesh->component_count; component++) {
        if (mesh->components[component].cavity)
            continue;
        triangles.count = 0;
        for (int i = 0; i < mesh->triangle_count; i++)
            if (mesh->triangle_components[i] == (uint32_t)component)
                DN_PUSH(context, triangles, dn_bvh_triangle(&job->space->bvh, i));
        covered = pieces.count < allowed &&
                  cover_shell(context, job, &mesh->components[component], triangles.items, triangles.count,
                              (int)dn_min(allowed - pieces.count, MAX_EXACT_PARTS), exact, &pieces);
    }
    dn_release(context, triangles.items);
    if (covered && mesh->component_count > 1 && pieces.count <= MAX_EXACT_PARTS)
        join_pieces(context, job, &pieces);
    if (covered && pieces.count <= MAX_EXACT_PARTS)
        trim_overlaps(context, job, &pieces);
    if (!covered || pieces.count == 0 || pieces.count > most || !holds_mesh(context, job, &pieces))
        dn_pieces_release(context, &pieces);
    return pieces;
}

dn_pieces dn_cover_shells(dn_context *context, const dn_decomposition_input *job, int most)
{
    dn_pieces pieces = cover_each_shell(context, job, most, true);
    return pieces.count > 0 || job->space->mesh->component_count == 1
               ? pieces
               : cover_each_shell(context, job, most, false);
}
