/* Builds, thickens and slices the convex pieces of a decomposition. */
#include "colliders/decompose/piece.h"

#include "colliders/decompose/seam.h"
#include "colliders/verify/excess.h"
#include "colliders/verify/missing.h"
#include "core/geometry/hull_simplify.h"

#define OBLONG_RATIO 100.0

/* In metres. A cube of this side has several times the least volume that MuJoCo accepts. */
#define MIN_SIDE 3e-5

enum {
    ROUGH_VERTICES = 12,
    MAX_SLICES = 256, /* of a hull that keeps its thickness */
    MAX_SLICING_LEVELS = 14
};

static void span_along(const dn_point_list *points, vec3 axis, double *low, double *high)
{
    *low = INFINITY;
    *high = -INFINITY;
    for (int i = 0; i < points->count; i++) {
        double along = v3_dot(points->items[i], axis);
        *low = dn_min(*low, along);
        *high = dn_max(*high, along);
    }
}

/* Spreads the points to `thickness` along each principal axis on which they span less than `trigger`. */
static bool spread(dn_context *context, dn_point_list *points, double trigger, double thickness)
{
    mat3 axes = dn_principal_axes(points->items, points->count);
    bool changed = false;
    for (int k = 0; k < 3; k++) {
        double low = 0, high = 0;
        span_along(points, axes.axis[k], &low, &high);
        if (high - low >= trigger)
            continue;
        double middle = (low + high) / 2;
        for (int i = 0, count = points->count; i < count; i++) {
            vec3 level =
                v3_mul_add(points->items[i], axes.axis[k], middle - v3_dot(points->items[i], axes.axis[k]));
            points->items[i] = v3_mul_add(level, axes.axis[k], -thickness / 2);
            DN_PUSH(context, *points, v3_mul_add(level, axes.axis[k], thickness / 2));
        }
        changed = true;
    }
    return changed;
}

double dn_thicken(dn_context *context, const dn_decomposition_input *input, double tolerance,
                  dn_point_list *points)
{
    double thickness =
        dn_max(dn_min(1e-3, 0.05 * tolerance), dn_min(MIN_SIDE / input->space->frame.unit, tolerance / 2));
    thickness = dn_min(thickness, dn_max_thickness_in_flats(&input->constraints.flats, points));
    thickness = dn_max(thickness, 8 * DN_SIMPLIFY_SLACK);
    return spread(context, points, thickness / 2, thickness) ? thickness : 0;
}

/* Returns the half side along `long_axis` of an inscribed box about the centre, `given` its half sides
 * across. If not `lengthwise`, returns its half side across, `given` the one along. */
static double inscribed_half_side(const dn_polytope *hull, vec3 centre, int long_axis, double given,
                                  bool lengthwise)
{
    double half_side = INFINITY;
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(hull, i);
        dn_plane plane = dn_triangle_plane(&face);
        const double *normal = plane.normal.at;
        double along = fabs(normal[long_axis]);
        double across = fabs(normal[(long_axis + 1) % 3]) + fabs(normal[(long_axis + 2) % 3]);
        double room = -dn_plane_distance(plane, centre) - given * (lengthwise ? across : along);
        double rate = lengthwise ? along : across;
        if (rate >= 1e-7)
            half_side = dn_min(half_side, room / rate);
    }
    return half_side;
}

/* Follows PhysX's ComputeInternalExtent. A cube in the inscribed sphere about the centre of mass grows
 * along the AABB's longest axis, and then along the other two. Returns its largest half side, in radii. */
static double aspect_ratio(const dn_polytope *hull)
{
    vec3 centre;
    if (dn_polytope_volume(hull, &centre) <= 0)
        return 0;
    double radius = dn_polytope_depth(hull, centre);
    int axis = v3_largest_axis(dn_aabb_sides(dn_aabb_of(hull->vertices, hull->vertex_count)));
    double length = inscribed_half_side(hull, centre, axis, radius / sqrt(3), true);
    return dn_max(length, inscribed_half_side(hull, centre, axis, length, false)) / radius;
}

/* PhysX computes in single precision, so a hull at the limit may fall on either side. */
bool dn_is_oblong(const dn_polytope *hull)
{
    return aspect_ratio(hull) >= (1 - 1e-4) * OBLONG_RATIO;
}

static double min_tolerance(const dn_decomposition_input *input, const dn_point_list *points)
{
    dn_aabb box = dn_aabb_of(points->items, points->count);
    return dn_min_tolerance(input->field, dn_aabb_centre(box), v3_length(dn_aabb_sides(box)) / 2).outward;
}

/* A coarse hull of a few of the points lies inside the full one, and is enough to reject most candidates. */
static bool fails_coarse_test(dn_context *context, const dn_decomposition_input *input,
                              const dn_point_list *points)
{
    dn_quickhull hull = {0};
    bool fails = false;
    if (points->count > ROUGH_VERTICES &&
        dn_quickhull_init(context, &hull, points->items, points->count, 1e-3)) {
        dn_quickhull_expand(context, &hull, ROUGH_VERTICES);
        for (int i = 0; i < hull.faces.count && !fails; i++) {
            const int *v = hull.faces.items[i].vertex;
            vec3 middle = dn_triangle_centre(hull.points.items[v[0]].at, hull.points.items[v[1]].at,
                                             hull.points.items[v[2]].at);
            dn_nearest nearest = dn_space_nearest(input->space, middle);
            fails =
                dn_space_excess(input->space, middle, &nearest) > dn_outward_tolerance(input->field, middle);
        }
    }
    dn_quickhull_release(context, &hull);
    return fails;
}

bool dn_try_piece(dn_context *context, const dn_decomposition_input *input, dn_point_list *points,
                  dn_pieces *pieces)
{
    if (fails_coarse_test(context, input, points))
        return false;
    double tolerance = min_tolerance(input, points);
    dn_piece piece = {.thickened = dn_thicken(context, input, tolerance, points)};
    dn_point_list vertices = {0}, violations = {0};
    dn_quads limits = dn_planes_over_flats(context, &input->constraints.flats, points);
    if (dn_simplify_hull(context, points, &(dn_simplify_limits){input->max_vertices, &limits, tolerance},
                         &vertices)) {
        piece.hull = dn_polytope_of(context, vertices.items, vertices.count);
        /* A hull that was not searched for may use all of the tolerance that rounding leaves. */
        dn_find_excess(context, input, &piece.hull, 0.997 - DN_SIMPLIFY_SLACK / tolerance, &violations);
    }
    bool kept = piece.hull.triangle_count > 0 && violations.count == 0 &&
                dn_constraints_admit_points(context, &input->constraints, vertices.items, vertices.count);
    if (kept)
        DN_PUSH(context, *pieces, piece);
    else
        dn_polytope_release(context, &piece.hull);
    dn_release(context, vertices.items);
    dn_release(context, violations.items);
    dn_release(context, limits.groups);
    return kept;
}

/* A sheet has no thickness to keep, and a foil would need thousands of slices. */
static bool is_too_thin_to_cut(const dn_piece *piece)
{
    const dn_polytope *hull = &piece->hull;
    dn_point_list points = {hull->vertices, hull->vertex_count, 0};
    mat3 axes = dn_principal_axes(points.items, points.count);
    double sides[3];
    for (int k = 0; k < 3; k++) {
        double low = 0, high = 0;
        span_along(&points, axes.axis[k], &low, &high);
        sides[k] = high - low;
    }
    double longest = 0.9 * OBLONG_RATIO * sides[2];
    return piece->thickened > 0 || ceil(sides[0] / longest) * ceil(sides[1] / longest) > MAX_SLICES;
}

/* Makes it as thick as the tolerance allows. */
static void fatten(dn_context *context, const dn_decomposition_input *input, dn_piece *piece)
{
    int count = piece->hull.vertex_count;
    dn_point_list points = {dn_duplicate(context, piece->hull.vertices, (size_t)count, sizeof(vec3)), count,
                            count};
    double length = dn_aabb_longest_side(dn_aabb_of(points.items, count));
    double thickness = dn_min(min_tolerance(input, &points), 1.05 * length / OBLONG_RATIO);
    dn_pieces thicker = {0};
    if (spread(context, &points, thickness / 2, thickness) &&
        dn_try_piece(context, input, &points, &thicker)) {
        dn_polytope_release(context, &piece->hull);
        piece->hull = thicker.items[0].hull;
        piece->thickened = thickness;
    }
    dn_release(context, thicker.items);
    dn_release(context, points.items);
}

static void slice(dn_context *context, const dn_decomposition_input *input, dn_piece piece, int level,
                  dn_pieces *slices)
{
    dn_pieces halves = {0};
    if (level < MAX_SLICING_LEVELS && dn_is_oblong(&piece.hull)) {
        double count = ceil(aspect_ratio(&piece.hull) / (0.9 * OBLONG_RATIO));
        vec3 axis = dn_principal_axes(piece.hull.vertices, piece.hull.vertex_count).axis[0];
        double low = 0, high = 0;
        span_along(&(dn_point_list){piece.hull.vertices, piece.hull.vertex_count, 0}, axis, &low, &high);
        double overlap = dn_min(dn_seam_overlap(input), 0.04 * (high - low) / count);
        dn_plane cut = {axis, low + (high - low) * floor(count / 2) / count};
        for (int side = 0; side < 2; side++, cut = dn_plane_flipped(cut)) {
            dn_point_list corners = {0};
            dn_polytope_clip(context, &piece.hull, (dn_plane){cut.normal, cut.offset + overlap}, &corners);
            dn_try_piece(context, input, &corners, &halves);
            dn_release(context, corners.items);
        }
    }
    if (halves.count < 2) {
        dn_pieces_release(context, &halves);
        DN_PUSH(context, *slices, piece);
        return;
    }
    for (int side = 0; side < 2; side++) {
        halves.items[side].thickened = dn_max(halves.items[side].thickened, piece.thickened);
        slice(context, input, halves.items[side], level + 1, slices);
    }
    dn_release(context, halves.items);
    dn_polytope_release(context, &piece.hull);
}

void dn_split_oblong(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    dn_pieces slices = {0};
    for (int i = 0; i < pieces->count; i++) {
        if (dn_is_oblong(&pieces->items[i].hull) && is_too_thin_to_cut(&pieces->items[i]))
            fatten(context, input, &pieces->items[i]);
        slice(context, input, pieces->items[i], 0, &slices);
    }
    dn_release(context, pieces->items);
    *pieces = slices;
}

void dn_pieces_move(dn_context *context, dn_pieces *target, dn_pieces *source)
{
    for (int i = 0; i < source->count; i++)
        DN_PUSH(context, *target, source->items[i]);
    dn_release(context, source->items);
    *source = (dn_pieces){0};
}

void dn_pieces_release(dn_context *context, dn_pieces *pieces)
{
    for (int i = 0; i < pieces->count; i++)
        dn_polytope_release(context, &pieces->items[i].hull);
    dn_release(context, pieces->items);
    *pieces = (dn_pieces){0};
}

dn_polytope *dn_pieces_hulls(dn_context *context, const dn_pieces *pieces)
{
    dn_polytope *hulls = DN_NEW(context, dn_polytope, pieces->count);
    for (int i = 0; i < pieces->count; i++)
        hulls[i] = pieces->items[i].hull;
    return hulls;
}

bool dn_pieces_cover_surface(dn_context *context, const dn_decomposition_input *input,
                             const dn_pieces *pieces)
{
    dn_polytope *hulls = dn_pieces_hulls(context, pieces);
    dn_decomposition_input asking = *input;
    asking.verdict_only = true;
    bool holds = !dn_bound_missing(context, &asking, hulls, pieces->count).violated;
    dn_release(context, hulls);
    return holds;
}
