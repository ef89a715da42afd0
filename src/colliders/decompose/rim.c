/* The hulls are cut back to a coarse prism just inside the tread. Unless a cylinder fits there, each point of
 * a fine polygon on either end of the tread then joins the hull that is nearest to it. */
#include "colliders/decompose/rim.h"

#include "colliders/decompose/primitive_fit.h"
#include "colliders/verify/excess.h"
#include "core/geometry/gjk.h"

enum {
    MAX_PRISM_SIDES = 128
};

/* The prism's corners and sides lie these fractions of the inward tolerance inside the tread. */
#define CORNER_DEPTH 0.15
#define SIDE_DEPTH 0.8

#define MIN_TREAD 0.1 /* the length of a cylinder that only carries the body, in radii */

static bool is_plugged(const dn_decomposition_input *input, const dn_profile *profile, int station)
{
    return !dn_exceeds_tolerance(input, dn_profile_point(profile, profile->stations.items[station].z, 0, 0),
                                 0.1);
}

bool dn_try_tread(dn_context *context, const dn_decomposition_input *input, dn_slab *tread, bool is_hollow,
                  dn_pieces *pieces)
{
    const dn_profile *profile = tread->profile;
    while (is_hollow && tread->first < tread->last && !is_plugged(input, profile, tread->first))
        tread->first++;
    while (is_hollow && tread->first < tread->last && !is_plugged(input, profile, tread->last))
        tread->last--;
    double low = profile->stations.items[tread->first].z, high = profile->stations.items[tread->last].z;
    return input->primitives && high - low > MIN_TREAD * profile->radius &&
           dn_try_primitive(context, input,
                            dn_profile_rod(profile, DN_HULL_CYLINDER, profile->radius, low, high),
                            dn_slab_tolerance(input, *tread), pieces);
}

typedef struct rim_work {
    const dn_decomposition_input *input;
    const dn_pieces *pieces;
    dn_profile profile;
    double inward;
    dn_point_list *arcs; /* one for each piece */
    dn_pieces rounded;
} rim_work;

/* Returns false if the tread has a gap that no hull may span, as a gear has. */
static bool share_arcs(dn_context *context, rim_work *work, double z)
{
    int count = work->pieces->count;
    vec3 points[DN_RIM_SIDES];
    for (int k = 0; k < DN_RIM_SIDES; k++) {
        points[k] = dn_profile_point(&work->profile, z, work->profile.radius, 2 * DN_PI * k / DN_RIM_SIDES);
        if (dn_exceeds_tolerance(work->input, points[k], DN_BUDGET_SEARCH))
            return false;
    }
    int owners[DN_RIM_SIDES] = {0};
    double gaps[DN_RIM_SIDES];
    for (int i = 0; i < count; i++) {
        const dn_polytope *hull = &work->pieces->items[i].hull;
        dn_points8 *packed = dn_points_pack(context, hull->vertices, hull->vertex_count);
        for (int k = 0; k < DN_RIM_SIDES; k++) {
            double gap = dn_cloud_distance(work->input->kernels,
                                           (dn_cloud){packed, dn_lane_groups(hull->vertex_count)}, points[k]);
            if (i == 0 || gap < gaps[k]) {
                gaps[k] = gap;
                owners[k] = i;
            }
        }
        dn_release(context, packed);
    }
    for (int k = 0, next = 1; k < DN_RIM_SIDES; k++, next = (k + 1) % DN_RIM_SIDES) {
        DN_PUSH(context, work->arcs[owners[k]], points[k]);
        if (owners[next] != owners[k])
            DN_PUSH(context, work->arcs[owners[k]], points[next]);
    }
    return true;
}

/* The rims lie a little way in, since on an end's own face they would give it too many corners. */
static bool share_rims(dn_context *context, rim_work *work, dn_slab tread)
{
    dn_tolerance tolerance = dn_slab_tolerance(work->input, tread);
    double low = work->profile.stations.items[tread.first].z,
           high = work->profile.stations.items[tread.last].z,
           margin = dn_min((high - low) / 8, tolerance.outward);
    return share_arcs(context, work, low + margin) && share_arcs(context, work, high - margin);
}

/* A cylinder rolls better than arcs, but is one more piece. It must lie under the centroid. */
static bool try_carrier(dn_context *context, const rim_work *work, dn_slab tread, dn_pieces *carrier)
{
    const dn_station *stations = work->profile.stations.items;
    if (work->pieces->count == DN_FEW_PIECES || work->pieces->count >= work->input->max_hulls ||
        !dn_try_tread(context, work->input, &tread, true, carrier))
        return false;
    carrier->items[0].is_round = true;
    if (stations[tread.first].z > 0 || stations[tread.last].z < 0)
        dn_pieces_release(context, carrier);
    return carrier->count > 0;
}

static dn_polytope cut_back(dn_context *context, const rim_work *work, const dn_polytope *hull)
{
    const dn_profile *profile = &work->profile;
    double side = profile->radius - SIDE_DEPTH * work->inward,
           corner = profile->radius - CORNER_DEPTH * work->inward;
    int sides = (int)ceil(dn_clamp(DN_PI / acos(dn_max(side / corner, 0)), 8, MAX_PRISM_SIDES));
    dn_polytope rest = dn_polytope_of(context, hull->vertices, hull->vertex_count);
    dn_point_list points = {0};
    for (int k = 0; k < sides && rest.triangle_count > 0; k++) {
        vec3 point = dn_profile_point(profile, 0, side, 2 * DN_PI * k / sides);
        dn_plane plane = dn_plane_through(point, v3_normalize(v3_sub(point, profile->frame.position)));
        bool is_cut = false;
        for (int i = 0; i < rest.vertex_count; i++)
            is_cut |= dn_plane_distance(plane, rest.vertices[i]) > 0;
        if (!is_cut)
            continue;
        points.count = 0;
        dn_polytope_clip(context, &rest, plane, &points);
        dn_drop_redundant_points(context, &points, 1e-6);
        dn_polytope_release(context, &rest);
        rest = dn_polytope_of(context, points.items, points.count);
    }
    dn_release(context, points.items);
    return rest;
}

/* Arcs are thinned to the limit on vertices. A hull that still cannot take them goes without. */
static void round_piece(dn_context *context, int index, void *argument)
{
    rim_work *work = argument;
    dn_piece *piece = &work->rounded.items[index];
    *piece = work->pieces->items[index];
    if (piece->is_round) { /* it is inside the tread, and may be a primitive */
        piece->hull = dn_polytope_of(context, piece->hull.vertices, piece->hull.vertex_count);
        return;
    }
    piece->hull = cut_back(context, work, &piece->hull);
    dn_point_list *points = &work->arcs[index];
    if (points->count == 0)
        return;
    int stride =
            1 + points->count / (int)dn_max(work->input->round_vertices - piece->hull.vertex_count - 4, 1),
        count = points->count;
    points->count = 0;
    for (int i = 0; i < count; i++)
        if (i % stride == 0 || i + 1 == count)
            points->items[points->count++] = points->items[i];
    for (int i = 0; i < piece->hull.vertex_count; i++)
        DN_PUSH(context, *points, piece->hull.vertices[i]);
    dn_polytope hull = dn_polytope_of(context, points->items, points->count);
    piece->is_round =
        hull.vertex_count <= work->input->round_vertices && dn_hull_is_admitted(context, work->input, &hull);
    dn_polytope_release(context, piece->is_round ? &piece->hull : &hull);
    if (piece->is_round)
        piece->hull = hull;
}

static bool are_valid(dn_context *context, const rim_work *work)
{
    for (const dn_piece *piece = work->rounded.items; piece < work->rounded.items + work->rounded.count;
         piece++)
        if (piece->hull.triangle_count == 0 ||
            (piece->primitive.kind == DN_HULL_MESH && piece->hull.vertex_count > work->input->round_vertices))
            return false;
    return dn_pieces_contain_mesh(context, work->input, &work->rounded);
}

void dn_round_rim(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    int count = pieces->count;
    if (!input->rounds_rims || input->split_oblong)
        return;
    rim_work work = {input, pieces, .profile = dn_profile_of_space(context, input->space)};
    dn_slab tread = {&work.profile, 0, work.profile.stations.count - 1};
    bool rolls =
        dn_profile_rolls(&work.profile) && dn_profile_tread(&work.profile, &tread.first, &tread.last);
    for (int i = 0; rolls && i < count; i++) /* a round piece may carry it already */
        for (int k = 0; pieces->items[i].is_round && k < pieces->items[i].hull.vertex_count; k++) {
            vec3 local = dn_to_local(&work.profile.frame, pieces->items[i].hull.vertices[k]);
            rolls &= hypot(local.x, local.y) < (1 - DN_ROUNDNESS) * work.profile.radius;
        }
    work.arcs = DN_NEW(context, dn_point_list, count);
    dn_pieces carrier = {0};
    if (rolls && (try_carrier(context, &work, tread, &carrier) || share_rims(context, &work, tread))) {
        work.inward = dn_slab_tolerance(input, tread).inward;
        work.rounded = (dn_pieces){DN_NEW(context, dn_piece, count), count, count};
        dn_parallel_for(context, count, round_piece, &work);
        dn_pieces_move(context, &work.rounded, &carrier);
        if (are_valid(context, &work)) {
            dn_pieces_release(context, pieces);
            dn_pieces_move(context, pieces, &work.rounded);
        }
    }
    dn_pieces_release(context, &work.rounded);
    for (int i = 0; i < count; i++)
        dn_release(context, work.arcs[i].items);
    dn_release(context, work.arcs);
    dn_release(context, work.profile.stations.items);
}
