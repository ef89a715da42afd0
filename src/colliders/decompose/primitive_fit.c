/* Verifies primitives, and fits boxes to hulls. */
#include "colliders/decompose/primitive_fit.h"

#include "colliders/verify/excess.h"
#include "core/geometry/hull_simplify.h"

enum {
    BOX_FACES = 4 /* how many of a hull's triangles are tried as a box's face */
};

#define MAX_BOX_GROWTH 1.25 /* in volume */

/* Where a hull lies on the mesh, a box may stand this fraction of the tolerance above it. It may be higher
 * over a fraction of the hull's area, such as that of a chamfer. */
#define MAX_LIFT 0.05
#define MAX_LIFTED_AREA 0.1

bool dn_hull_is_admitted(dn_context *context, const dn_decomposition_input *input, const dn_polytope *hull)
{
    /* Most that fail do so at one of these points, which cost far less than the proof. */
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(hull, i);
        if (dn_exceeds_tolerance(input, dn_triangle_centroid(&face), DN_BUDGET_VERIFIED))
            return false;
    }
    if (hull->triangle_count == 0 ||
        !dn_constraints_admit_points(context, &input->constraints, hull->vertices, hull->vertex_count))
        return false;
    dn_point_list violations = {0};
    dn_find_excess(context, input, hull, DN_BUDGET_VERIFIED, &violations);
    dn_release(context, violations.items);
    return violations.count == 0;
}

bool dn_try_primitive(dn_context *context, const dn_decomposition_input *input, dn_primitive primitive,
                      dn_tolerance tolerance, dn_pieces *pieces)
{
    /* A cylinder's mesh is cheap to refine, and a sphere's is not. */
    double sag = dn_clamp(tolerance.inward / 2, tolerance.outward / 32, tolerance.outward / 8);
    sag /= primitive.kind == DN_HULL_CYLINDER ? 4 : 1;
    dn_polytope inner = dn_primitive_mesh(context, &primitive, sag);
    double growth = primitive.half.x * (dn_primitive_swell(&primitive, &inner) - 1);
    if (growth > 0.9 * tolerance.inward) {
        primitive.half =
            v3_add(primitive.half, v3(growth, growth, primitive.kind == DN_HULL_CYLINDER ? 0 : growth));
        dn_polytope_release(context, &inner);
        inner = dn_primitive_mesh(context, &primitive, sag);
    }
    dn_polytope outer = inner;
    outer.vertices = dn_duplicate(context, inner.vertices, (size_t)inner.vertex_count, sizeof(vec3));
    dn_primitive_circumscribe(&primitive, &outer);
    bool admitted =
        !(input->split_oblong && dn_is_oblong(&inner)) && dn_hull_is_admitted(context, input, &outer);
    dn_release(context, outer.vertices);
    if (admitted)
        DN_PUSH(context, *pieces, (dn_piece){.hull = inner, .primitive = primitive});
    else
        dn_polytope_release(context, &inner);
    return admitted;
}

static dn_aabb extent_along(const dn_polytope *hull, const mat3 *axes)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < hull->vertex_count; i++)
        box = dn_aabb_with(box, m3_mul_transposed(axes, hull->vertices[i]));
    return box;
}

static double volume_of(dn_aabb box)
{
    vec3 sides = dn_aabb_sides(box);
    return sides.x * sides.y * sides.z;
}

/* Returns the largest triangle that is smaller than `*area`, which it updates; or a zero normal. */
static vec3 next_normal(const dn_polytope *hull, double *area)
{
    vec3 best = v3(0, 0, 0);
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(hull, i);
        vec3 normal = dn_triangle_normal(&face);
        if (v3_length(normal) < 0.999 * *area && v3_length(normal) > v3_length(best))
            best = normal;
    }
    *area = v3_length(best);
    return v3_normalize(best);
}

/* The least box that lies on a face has a side along an edge of the hull's shadow on that face. The mesh's
 * own axes win a tie, so that a box on them is written without a rotation. */
static dn_primitive bounding_box(const dn_polytope *hull)
{
    mat3 best = m3_identity();
    double least = 0.9999 * volume_of(extent_along(hull, &best)), area = INFINITY;
    for (int face = 0; face < BOX_FACES; face++) {
        vec3 z = next_normal(hull, &area);
        for (int i = 0; i < 3 * hull->triangle_count; i++) {
            uint32_t from = hull->triangles[i / 3][i % 3], to = hull->triangles[i / 3][(i + 1) % 3];
            vec3 y = v3_cross(z, v3_sub(hull->vertices[to], hull->vertices[from]));
            if (from > to || v3_length(y) < DN_SIMPLIFY_SLACK)
                continue;
            y = v3_normalize(y);
            mat3 axes = {{v3_cross(y, z), y, z}};
            double volume = volume_of(extent_along(hull, &axes));
            if (volume < least) {
                least = volume;
                best = axes;
            }
        }
    }
    dn_aabb box = extent_along(hull, &best);
    return (dn_primitive){DN_HULL_BOX,
                          v3_scale(dn_aabb_sides(box), 0.5),
                          {m3_mul(&best, dn_aabb_centre(box)), q_from_axes(&best)}};
}

static bool fits_as_well(const dn_decomposition_input *input, const dn_polytope *hull,
                         const dn_primitive *box)
{
    vec3 centre;
    if (8 * box->half.x * box->half.y * box->half.z > MAX_BOX_GROWTH * dn_polytope_volume(hull, &centre))
        return false;
    double total = 0, lifted = 0;
    for (int i = 0; i < hull->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(hull, i);
        vec3 middle = dn_triangle_centroid(&face);
        double area = v3_length(dn_triangle_normal(&face)), lift = -dn_primitive_height(box, middle);
        total += area;
        if (lift > DN_SIMPLIFY_SLACK && lift > MAX_LIFT * dn_outward_tolerance(input->field, middle) &&
            lift > dn_space_nearest(input->space, middle).distance)
            lifted += area;
    }
    return lifted <= MAX_LIFTED_AREA * total;
}

typedef struct box_work {
    const dn_decomposition_input *input;
    dn_pieces *pieces;
} box_work;

static void replace_by_box(dn_context *context, int index, void *argument)
{
    const box_work *work = argument;
    dn_piece *piece = &work->pieces->items[index];
    if (piece->is_round)
        return;
    dn_primitive box = bounding_box(&piece->hull);
    if (!fits_as_well(work->input, &piece->hull, &box))
        return;
    dn_polytope mesh = dn_primitive_mesh(context, &box, 0);
    bool is_same = mesh.triangle_count > 0; /* and so verified already */
    for (int i = 0; i < mesh.vertex_count && is_same; i++)
        is_same = dn_polytope_contains(&piece->hull, mesh.vertices[i], DN_SIMPLIFY_SLACK / 10);
    if (is_same && piece->hull.vertex_count == 8) {
        piece->primitive = box;
    } else if (!(work->input->split_oblong && dn_is_oblong(&mesh)) &&
               dn_hull_is_admitted(context, work->input, &mesh)) {
        dn_polytope hull = piece->hull;
        piece->hull = mesh;
        piece->primitive = box;
        mesh = hull;
    }
    dn_polytope_release(context, &mesh);
}

void dn_replace_by_boxes(dn_context *context, const dn_decomposition_input *input, dn_pieces *pieces)
{
    dn_parallel_for(context, pieces->count, replace_by_box, &(box_work){input, pieces});
}

bool dn_pieces_contain_mesh(dn_context *context, const dn_decomposition_input *input, const dn_pieces *pieces)
{
    for (int i = 0; i < input->constraints.anchors.count; i++) {
        vec3 anchor = input->constraints.anchors.items[i];
        /* A part's input has the anchors of all parts. */
        bool is_held = dn_space_nearest(input->space, anchor).distance > 10 * DN_SIMPLIFY_SLACK;
        for (const dn_piece *piece = pieces->items; !is_held && piece < pieces->items + pieces->count;
             piece++)
            is_held = dn_polytope_contains(&piece->hull, anchor,
                                           piece->is_round ? dn_min_tolerance(input->field, anchor, 0).inward
                                                           : 10 * DN_SIMPLIFY_SLACK);
        if (!is_held)
            return false;
    }
    return dn_pieces_cover_surface(context, input, pieces);
}
