/* Each piece is the convex hull of a patch of the surface and of a core, a few vertices that span the hull.
 * It holds the cone from any point of the core to its patch, and those cones fill the hull. So no vertex is
 * new, and no piece is thinner than the core. */
#include "formats/export/physx.h"

#include "core/geometry/polytope.h"

/* PhysX's limits for a GPU, which Omniverse applies on a CPU too, are 64 faces, 31 vertices a face and 32
 * faces a vertex. */
enum {
    MAX_FOR_64_FACES = 34,
    MAX_ON_A_FACE = 31,
    MAX_AT_A_VERTEX = 32,
    PIECE_VERTICES = 32, /* so many always fit */
    CORE_VERTICES = 8
};

/* Cooking may merge faces that are coplanar within this fraction of the longest side. */
static const double coplanar_fraction = 0.002;

static const double default_unit = 0.001; /* m */

/* These are thicknesses as fractions of the size, which to PhysX is half the sum of the sides. Cooking keeps
 * a shape of the first, which is still oblong; one of the second is not. So stretching leaves PhysX's verdict
 * as reported. */
static const double min_fraction = 0.005, non_oblong_fraction = 0.05;

static bool fits(const dn_asset_shape *hull)
{
    if (hull->vertex_count <= PIECE_VERTICES || hull->vertex_count > MAX_FOR_64_FACES)
        return hull->vertex_count <= PIECE_VERTICES;
    double slack =
        coplanar_fraction * dn_aabb_longest_side(dn_aabb_of(hull->vertices, (int)hull->vertex_count));
    int faces_at[MAX_FOR_64_FACES] = {0};
    for (size_t face = 0; face < hull->triangle_count; face++) {
        const uint32_t *corners = hull->triangles + 3 * face;
        dn_triangle triangle;
        for (int k = 0; k < 3; k++) {
            triangle.corner[k] = hull->vertices[corners[k]];
            if (++faces_at[corners[k]] > MAX_AT_A_VERTEX)
                return false;
        }
        dn_plane plane = dn_triangle_plane(&triangle);
        int coplanar = 0;
        for (size_t i = 0; i < hull->vertex_count; i++)
            coplanar += dn_plane_distance(plane, hull->vertices[i]) > -slack;
        if (coplanar > MAX_ON_A_FACE)
            return false;
    }
    return true;
}

static vec3 *points_in_frame(dn_context *context, const dn_asset_shape *shape, vec3 origin, const mat3 *axes)
{
    vec3 *points = DN_NEW(context, vec3, shape->vertex_count);
    for (size_t i = 0; i < shape->vertex_count; i++)
        points[i] = m3_mul_transposed(axes, v3_sub(shape->vertices[i], origin));
    return points;
}

/* The vertices are first scaled to a unit cube along their principal axes, so that the core of a flat or a
 * long hull spans its thickness too. */
static bool *choose_core(dn_context *context, const dn_asset_shape *hull)
{
    int count = (int)hull->vertex_count;
    mat3 axes = dn_principal_axes(hull->vertices, count);
    vec3 *points = points_in_frame(context, hull, hull->vertices[0], &axes);
    vec3 sides = dn_aabb_sides(dn_aabb_of(points, count));
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            points[i].at[k] /= dn_max(sides.at[k], 1e-100);
    bool *in_core = DN_NEW(context, bool, count);
    dn_quickhull core = {0};
    if (dn_quickhull_init(context, &core, points, count, 0)) {
        dn_quickhull_expand(context, &core, CORE_VERTICES);
        for (int i = 0; i < count; i++)
            in_core[i] = core.points.items[i].face >= 0;
    }
    dn_quickhull_release(context, &core);
    dn_release(context, points);
    return in_core;
}

static int count_absent(const uint32_t *corners, const bool *taken)
{
    return !taken[corners[0]] + !taken[corners[1]] + !taken[corners[2]];
}

/* Marks the faces that the taken vertices span. Returns the face that needs the fewest more, and of those the
 * one whose new vertices are nearest to `seed`; or NULL if all are covered. */
static const uint32_t *next_face(const dn_asset_shape *hull, const bool *taken, bool *covered, vec3 seed)
{
    const uint32_t *best = NULL;
    int fewest = 4;
    double nearest = INFINITY;
    for (size_t face = 0; face < hull->triangle_count; face++) {
        const uint32_t *corners = hull->triangles + 3 * face;
        int absent = count_absent(corners, taken);
        covered[face] = covered[face] || absent == 0;
        if (covered[face] || absent > fewest)
            continue;
        double distance = 0;
        for (int k = 0; k < 3; k++)
            distance += taken[corners[k]] ? 0 : v3_distance2(hull->vertices[corners[k]], seed);
        if (absent < fewest || distance < nearest) {
            best = corners;
            fewest = absent;
            nearest = distance;
        }
    }
    return best;
}

/* Cooking drops any vertex that is within 0.0007 of the size, or of the points' unit, of a face. So the unit
 * is a millimetre, and less across a shape so thin that it would lose its rim. Its allowance for rounding
 * holds only near the points' origin, so that is their middle. */
static dn_physx_piece frame_piece(dn_context *context, dn_asset_shape shape, bool is_oblong)
{
    int count = (int)shape.vertex_count;
    dn_aabb box = dn_aabb_of(shape.vertices, count);
    dn_physx_piece piece = {shape, dn_aabb_centre(box), m3_identity(),
                            v3(default_unit, default_unit, default_unit), false};
    mat3 axes = dn_principal_axes(shape.vertices, count);
    axes.axis[2] = v3_cross(axes.axis[0], axes.axis[1]);
    vec3 *points = points_in_frame(context, &shape, piece.middle, &axes);
    vec3 sides = dn_aabb_sides(dn_aabb_of(points, count));
    dn_release(context, points);
    double size = (sides.x + sides.y + sides.z) / 2;
    piece.is_rotated = dn_min(sides.x, dn_min(sides.y, sides.z)) < min_fraction * size;
    if (piece.is_rotated) {
        piece.axes = axes;
        for (int k = 0; k < 3; k++)
            piece.units.at[k] *=
                dn_min(1, sides.at[k] / (size * (is_oblong ? min_fraction : non_oblong_fraction)));
    }
    points = points_in_frame(context, &shape, piece.middle, &piece.axes);
    for (int i = 0; i < count; i++)
        for (int k = 0; k < 3; k++)
            points[i].at[k] /= piece.units.at[k];
    piece.shape.vertices = points;
    return piece;
}

dn_physx_pieces dn_pieces_for_physx(dn_context *context, const dn_asset_shape *hull)
{
    dn_physx_pieces pieces = {0};
    if (fits(hull)) {
        DN_PUSH(context, pieces, frame_piece(context, *hull, hull->is_oblong));
        return pieces;
    }
    bool *in_core = choose_core(context, hull);
    bool *covered = DN_NEW(context, bool, hull->triangle_count);
    for (const uint32_t *face = next_face(hull, in_core, covered, hull->vertices[0]); face;
         face = next_face(hull, in_core, covered, hull->vertices[0])) {
        bool *taken = dn_duplicate(context, in_core, hull->vertex_count, sizeof *taken);
        vec3 points[PIECE_VERTICES], seed = hull->vertices[face[taken[face[0]] ? 1 + taken[face[1]] : 0]];
        int count = 0;
        for (size_t i = 0; i < hull->vertex_count; i++)
            if (taken[i])
                points[count++] = hull->vertices[i];
        for (; face && count + count_absent(face, taken) <= PIECE_VERTICES;
             face = next_face(hull, taken, covered, seed)) {
            for (int k = 0; k < 3; k++) {
                if (!taken[face[k]])
                    points[count++] = hull->vertices[face[k]];
                taken[face[k]] = true;
            }
        }
        dn_polytope piece = dn_polytope_of(context, points, count);
        dn_asset_shape shape = {.vertices = piece.vertices,
                                .vertex_count = (size_t)piece.vertex_count,
                                .triangles = (const uint32_t *)piece.triangles,
                                .triangle_count = (size_t)piece.triangle_count};
        DN_PUSH(context, pieces, frame_piece(context, shape, hull->is_oblong));
        dn_release(context, taken);
        dn_poll(context);
    }
    dn_release(context, covered);
    dn_release(context, in_core);
    return pieces;
}
