/* Covers a mesh by its convex hull or its components' convex parts, then merges and trims the pieces. */
#include "colliders/decompose/exact_cover.h"

#include "colliders/decompose/round_cover.h"
#include "core/geometry/convex_parts.h"

enum {
    MAX_EXACT_PARTS = 48
};

dn_pieces dn_cover_whole(dn_context *context, const dn_decomposition_input *input)
{
    dn_pieces pieces = dn_cover_round(context, input);
    if (pieces.count > 0)
        return pieces;
    int count = input->space->mesh->vertex_count;
    dn_point_list points = {dn_duplicate(context, input->space->vertices, (size_t)count, sizeof(vec3)), count,
                            count};
    dn_try_piece(context, input, &points, &pieces);
    dn_release(context, points.items);
    return pieces;
}

/* Makes a piece of every part, or of none. Releases the lists. */
static bool try_parts(dn_context *context, const dn_decomposition_input *input, dn_point_lists *parts,
                      dn_pieces *pieces)
{
    dn_pieces made = {0};
    bool kept = true;
    for (int i = 0; kept && i < parts->count; i++)
        kept = parts->items[i].count > 0 && dn_try_piece(context, input, &parts->items[i], &made);
    if (kept)
        dn_pieces_move(context, pieces, &made);
    dn_pieces_release(context, &made);
    dn_point_lists_release(context, parts);
    return kept;
}

static bool cover_component(dn_context *context, const dn_decomposition_input *input,
                            const dn_component *component, const dn_triangle *triangles, int count,
                            int max_hulls, bool exact, dn_pieces *pieces)
{
    if (exact && input->space->mesh->component_count > 1) {
        dn_pieces round = dn_cover_round_component(context, input, triangles, count, max_hulls);
        bool is_round = round.count > 0;
        dn_pieces_move(context, pieces, &round);
        if (is_round)
            return true;
    }
    dn_point_lists parts = {0};
    if (exact && dn_find_convex_parts(context, triangles, count, max_hulls, &parts) &&
        try_parts(context, input, &parts, pieces))
        return true;
    DN_PUSH(context, parts,
            (dn_point_list){dn_duplicate(context, triangles, (size_t)count, sizeof *triangles), 3 * count,
                            3 * count});
    if (try_parts(context, input, &parts, pieces))
        return true;
    return !component->closed && dn_find_flat_parts(context, triangles, count, max_hulls, &parts) &&
           try_parts(context, input, &parts, pieces);
}

static dn_aabb box_of(const dn_piece *piece)
{
    return dn_aabb_of(piece->hull.vertices, piece->hull.vertex_count);
}

static bool aabbs_overlap(dn_aabb a, dn_aabb b)
{
    vec3 gap = v3_sub(v3_max(a.low, b.low), v3_min(a.high, b.high));
    return dn_max(gap.x, dn_max(gap.y, gap.z)) <= DN_FLATNESS;
}

/* Merges two pieces if their joint hull adds nothing: no more volume than they have, and no face off the
 * mesh. */
static bool merge_if_exact(dn_context *context, const dn_decomposition_input *input, dn_piece *first,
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
    dn_tolerance_field field = *input->field;
    field.scale.outward = dn_min(field.scale.outward, 10 * DN_FLATNESS / field.finest);
    dn_decomposition_input strict = *input;
    strict.field = &field;
    dn_pieces merged = {0};
    bool exact = added < 1.001 && dn_try_piece(context, &strict, &points, &merged);
    if (exact) {
        dn_polytope_release(context, &first->hull);
        first->hull = merged.items[0].hull;
    }
    dn_release(context, merged.items);
    dn_release(context, points.items);
    return exact;
}

/* Components that abut or overlap may form one convex part together. */
static void merge_pieces(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    for (int i = 0; i < pieces->count; i++) {
        for (int k = i + 1; k < pieces->count; k++) {
            dn_piece *other = &pieces->items[k];
            if (!pieces->items[i].is_round && !other->is_round &&
                aabbs_overlap(box_of(&pieces->items[i]), box_of(other)) &&
                merge_if_exact(context, input, &pieces->items[i], other)) {
                dn_polytope_release(context, &other->hull);
                *other = pieces->items[--pieces->count];
                k = i;
            }
        }
    }
}

static bool contains_points(const dn_polytope *hull, const dn_point_list *points)
{
    for (int i = 0; i < points->count; i++)
        if (!dn_polytope_contains(hull, points->items[i], DN_FLATNESS / 10))
            return false;
    return true;
}

/* Cuts off the end of a piece that lies wholly in another, unless that makes it flat or oblong. */
static void trim(dn_context *context, const dn_decomposition_input *input, dn_piece *piece,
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
        if (corners.count == 0 || !contains_points(other, &corners))
            continue;
        corners.count = 0;
        dn_polytope_clip(context, &piece->hull, dn_plane_flipped(plane), &corners);
        dn_drop_redundant_points(context, &corners, DN_FLATNESS / 10);
        if (corners.count >= 4 && corners.count <= input->max_vertices &&
            dn_try_piece(context, input, &corners, &rest) &&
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

/* Where hulls overlap, a physics engine generates each contact twice. */
static void trim_overlaps(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    for (int i = pieces->count - 1; i >= 0; i--)
        for (int k = 0; k < pieces->count; k++)
            if (k != i && !pieces->items[i].is_round && !pieces->items[k].is_round &&
                aabbs_overlap(box_of(&pieces->items[i]), box_of(&pieces->items[k])))
                trim(context, input, &pieces->items[i], &pieces->items[k].hull);
}

static dn_pieces cover_each_component(dn_context *context, const dn_decomposition_input *input, int max_hulls,
                                      bool exact)
{
    const dn_mesh *mesh = input->space->mesh;
    int allowed = max_hulls > MAX_EXACT_PARTS
                      ? max_hulls
                      : (int)dn_min(max_hulls + mesh->component_count - 1, MAX_EXACT_PARTS);
    dn_pieces pieces = {0};
    DN_LIST(dn_triangle) triangles = {0};
    bool covered = mesh->component_count <= allowed + MAX_EXACT_PARTS;
    for (int component = 0; covered && component < mesh->component_count; component++) {
        if (mesh->components[component].cavity)
            continue;
        triangles.count = 0;
        for (int i = 0; i < mesh->triangle_count; i++)
            if (mesh->triangle_components[i] == (uint32_t)component)
                DN_PUSH(context, triangles, dn_bvh_triangle(&input->space->bvh, i));
        covered =
            pieces.count < allowed &&
            cover_component(context, input, &mesh->components[component], triangles.items, triangles.count,
                            (int)dn_min(allowed - pieces.count, MAX_EXACT_PARTS), exact, &pieces);
    }
    dn_release(context, triangles.items);
    if (covered && mesh->component_count > 1 && pieces.count <= MAX_EXACT_PARTS)
        merge_pieces(context, input, &pieces);
    if (covered && pieces.count <= MAX_EXACT_PARTS)
        trim_overlaps(context, input, &pieces);
    if (!covered || pieces.count == 0 || pieces.count > max_hulls ||
        !dn_pieces_cover_surface(context, input, &pieces))
        dn_pieces_release(context, &pieces);
    return pieces;
}

dn_pieces dn_cover_components(dn_context *context, const dn_decomposition_input *input, int max_hulls)
{
    dn_pieces pieces = cover_each_component(context, input, max_hulls, true);
    return pieces.count > 0 || input->space->mesh->component_count == 1
               ? pieces
               : cover_each_component(context, input, max_hulls, false);
}
