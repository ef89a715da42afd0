/* Splits patches, and computes their outlines and bounding spheres. */
#include "colliders/decompose/patch.h"

#include <string.h>

enum {
    MAX_OUTLINE_POINTS = 256
};

/* Faces whose normals agree better than this are one wall, not a crease. */
#define CREASE_COSINE 0.9

dn_aabb dn_patch_box(const dn_patch *patch)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < patch->corner_count; i++)
        box = dn_aabb_with(box, dn_patch_vertex_at(&patch->corners[i]));
    return box;
}

static void append_polygon(dn_patch *patch, const dn_patch_vertex *polygon)
{
    memcpy(patch->corners + patch->corner_count, polygon, (size_t)polygon->sides * sizeof *polygon);
    patch->corner_count += polygon->sides;
}

/* Interpolates from the lower end, so that both polygons at an edge get the same point. */
static dn_patch_vertex crossing(const dn_patch_vertex *below, const dn_patch_vertex *above, double low,
                                double high)
{
    dn_patch_vertex corner = *below;
    double t = low / (low - high);
    for (int i = 0; i < 3; i++) {
        corner.at[i] = (float)(below->at[i] + t * (above->at[i] - below->at[i]));
        corner.offset[i] = (float)(below->offset[i] + t * (above->offset[i] - below->offset[i]));
    }
    return corner;
}

static void cut_polygon(const dn_patch_vertex *polygon, dn_plane plane, dn_patch halves[2])
{
    const int first[2] = {halves[0].corner_count, halves[1].corner_count};
    for (int i = 0; i < polygon->sides; i++) {
        const dn_patch_vertex *from = polygon + i, *to = polygon + (i + 1) % polygon->sides;
        double here = dn_plane_distance(plane, dn_patch_vertex_at(from)),
               next = dn_plane_distance(plane, dn_patch_vertex_at(to));
        dn_patch *side = &halves[here > 0];
        side->corners[side->corner_count++] = *from;
        if ((here > 0) != (next > 0)) {
            dn_patch_vertex corner =
                here > 0 ? crossing(to, from, next, here) : crossing(from, to, here, next);
            halves[0].corners[halves[0].corner_count++] = halves[1].corners[halves[1].corner_count++] =
                corner;
        }
    }
    for (int side = 0; side < 2; side++)
        halves[side].corners[first[side]].sides = halves[side].corner_count - first[side];
}

enum {
    BELOW,
    ABOVE,
    ACROSS
};

/* Partitions the polygons by `sides`, which has an entry at each polygon's first corner. */
static void partition(dn_context *context, const dn_patch *patch, const uint8_t *sides, dn_plane plane,
                      dn_patch halves[2])
{
    int counts[3] = {0};
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        counts[sides[i]] += patch->corners[i].sides;
    for (int side = 0; side < 2; side++)
        halves[side] =
            (dn_patch){.corners = DN_NEW(context, dn_patch_vertex, counts[side] + 2 * counts[ACROSS])};
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides) {
        if (sides[i] == ACROSS)
            cut_polygon(patch->corners + i, plane, halves);
        else
            append_polygon(&halves[sides[i]], patch->corners + i);
    }
}

void dn_patch_cut(dn_context *context, const dn_patch *patch, dn_plane plane, double uncut,
                  dn_patch halves[2])
{
    uint8_t *sides = DN_NEW(context, uint8_t, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides) {
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < patch->corners[i].sides; k++) {
            double height = dn_plane_distance(plane, dn_patch_vertex_at(&patch->corners[i + k]));
            low = dn_min(low, height);
            high = dn_max(high, height);
        }
        sides[i] = low < -1e-7 && high > 1e-7 && high - low > uncut ? ACROSS : low + high > 0 ? ABOVE : BELOW;
    }
    partition(context, patch, sides, plane, halves);
    dn_release(context, sides);
}

static int count_required(const dn_decomposition_input *input, const dn_patch *patch)
{
    int count = 0;
    for (int i = 0; i < patch->corner_count; i++)
        count += dn_patch_vertex_is_required(input, &patch->corners[i]);
    return count;
}

static bool is_tiny(const dn_patch *patch)
{
    return patch->bound.w < dn_max(patch->tolerance, DN_VOXEL_SIZE) / 2;
}

bool dn_patch_is_optional(const dn_decomposition_input *input, const dn_patch *patch)
{
    return dn_patch_is_interior(patch) || (is_tiny(patch) && count_required(input, patch) == 0);
}

void dn_patch_partition_required(dn_context *context, const dn_decomposition_input *input,
                                 const dn_patch *patch, dn_patch halves[2])
{
    uint8_t *sides = DN_NEW(context, uint8_t, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        sides[i] = dn_patch_vertex_is_required(input, &patch->corners[i]) ? BELOW : ABOVE;
    partition(context, patch, sides, (dn_plane){0}, halves);
    dn_release(context, sides);
}

static vec3 face_normal(const dn_decomposition_input *input, const dn_patch_vertex *polygon)
{
    dn_triangle t = dn_bvh_triangle(&input->space->bvh, polygon->triangle);
    return v3_normalize(dn_triangle_normal(&t));
}

static vec3 most_different_normal(const dn_decomposition_input *input, const dn_patch *patch, vec3 normal)
{
    vec3 best = normal;
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides) {
        vec3 other = face_normal(input, &patch->corners[i]);
        if (v3_dot(other, normal) < v3_dot(best, normal) && v3_dot(other, other) > 0)
            best = other;
    }
    return best;
}

static bool split_by_normal(dn_context *context, const dn_decomposition_input *input, const dn_patch *patch,
                            dn_patch halves[2])
{
    if (dn_patch_is_interior(patch))
        return false;
    vec3 first = most_different_normal(input, patch, face_normal(input, patch->corners));
    vec3 second = most_different_normal(input, patch, first);
    if (v3_dot(first, second) > CREASE_COSINE || v3_dot(first, first) == 0)
        return false;
    uint8_t *sides = DN_NEW(context, uint8_t, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        sides[i] = v3_dot(face_normal(input, &patch->corners[i]), v3_sub(first, second)) > 0 ? ABOVE : BELOW;
    partition(context, patch, sides, (dn_plane){0}, halves);
    dn_release(context, sides);
    return true;
}

bool dn_patch_split(dn_context *context, const dn_decomposition_input *input, const dn_patch *patch,
                    bool by_normal, dn_patch halves[2])
{
    dn_aabb box = dn_patch_box(patch);
    double side = dn_aabb_longest_side(box);
    int required = count_required(input, patch);
    if (is_tiny(patch) && required > 0 && required < patch->corner_count) {
        dn_patch_partition_required(context, input, patch, halves);
    } else if (side < 0.1 * patch->detail) {
        return false;
    } else if (!by_normal || !split_by_normal(context, input, patch, halves)) {
        vec3 normal = m3_identity().axis[v3_largest_axis(dn_aabb_sides(box))];
        dn_patch_cut(context, patch, dn_plane_through(dn_aabb_centre(box), normal), side / 8, halves);
    }
    dn_patch_outline(context, input, &halves[0]);
    dn_patch_outline(context, input, &halves[1]);
    return true;
}

/* Chooses an approximate hull: for each point over `slack` outside it, adds the support point in that
 * direction. */
static int choose_outline(const dn_kernels *kernels, dn_cloud all, int count, double slack,
                          dn_points8 *chosen)
{
    int chosen_count = 0;
    dn_point_append(chosen, chosen_count++, dn_cloud_support(kernels, all, v3(0.8, 0.5, 0.3)));
    for (int i = 0; i < count; i++) {
        dn_gjk_query query = {
            .centre = dn_point_at(all.points, (unsigned)i), .min_distance = slack, .accuracy = 0.5};
        for (dn_simplex simplex = {0}; chosen_count < MAX_OUTLINE_POINTS;) {
            query.cloud = (dn_cloud){chosen, dn_lane_groups(chosen_count)};
            dn_gjk_result gap = dn_gjk(kernels, &query, &simplex);
            if (gap.width < slack)
                break;
            dn_point_append(chosen, (unsigned)chosen_count++,
                            dn_cloud_support(kernels, all, gap.plane.normal));
        }
    }
    return chosen_count;
}

dn_patch dn_patch_distinct_corners(dn_context *context, const dn_patch *patch)
{
    dn_patch distinct = {.corners = DN_NEW(context, dn_patch_vertex, patch->corner_count)};
    uint64_t slots = 2 * (uint64_t)patch->corner_count;
    int *recent = DN_NEW(context, int, slots); /* a lossy hash table of indices, plus one */
    for (const dn_patch_vertex *corner = patch->corners; corner < patch->corners + patch->corner_count;
         corner++) {
        uint32_t bits[3];
        memcpy(bits, corner->at, sizeof bits);
        int *seen =
            &recent[(bits[0] * 0x9e3779b1U + bits[1] * 0x85ebca6bU + bits[2] * 0xc2b2ae35U) * slots >> 32];
        if (*seen > 0 &&
            v3_distance2(dn_patch_vertex_at(&distinct.corners[*seen - 1]), dn_patch_vertex_at(corner)) == 0 &&
            v3_distance2(dn_patch_vertex_inset(&distinct.corners[*seen - 1]),
                         dn_patch_vertex_inset(corner)) == 0)
            continue;
        distinct.corners[distinct.corner_count] = *corner;
        distinct.corners[distinct.corner_count].sides = 1;
        *seen = ++distinct.corner_count;
    }
    dn_release(context, recent);
    return distinct;
}

void dn_patch_outline(dn_context *context, const dn_decomposition_input *input, dn_patch *patch)
{
    dn_aabb box = dn_patch_box(patch);
    patch->tolerance =
        dn_min_tolerance(input->field, dn_aabb_centre(box), v3_length(dn_aabb_sides(box)) / 2).outward;
    double margin = dn_constraints_margin(&input->constraints, input->kernels, dn_aabb_centre(box),
                                          v3_length(dn_aabb_sides(box)) / 2 + patch->tolerance);
    patch->detail = dn_min(patch->tolerance, margin / (2 * DN_BUDGET_OUTLINE));
    dn_patch distinct = dn_patch_distinct_corners(context, patch);
    int count = distinct.corner_count;
    dn_points8 *all = DN_NEW(context, dn_points8, dn_lane_groups(count));
    for (int i = 0; i < count; i++)
        dn_point_append(all, (unsigned)i, dn_patch_vertex_inset(&distinct.corners[i]));
    dn_patch_release(context, &distinct);
    dn_points8 chosen[MAX_OUTLINE_POINTS / DN_LANES];
    const dn_points8 *outline = all;
    if (count > 2 * DN_LANES) {
        count = choose_outline(input->kernels, (dn_cloud){all, dn_lane_groups(count)}, count,
                               DN_BUDGET_OUTLINE * patch->detail, chosen);
        outline = chosen;
    }
    patch->outline_groups = dn_lane_groups(count);
    patch->outline = dn_duplicate(context, outline, (size_t)patch->outline_groups, sizeof *outline);
    dn_release(context, all);

    vec3 centre = v3(0, 0, 0);
    double radius2 = 0;
    for (int i = 0; i < count; i++)
        centre = v3_mul_add(centre, dn_point_at(patch->outline, (unsigned)i), 1.0 / count);
    for (int i = 0; i < count; i++)
        radius2 = dn_max(radius2, v3_distance2(centre, dn_point_at(patch->outline, (unsigned)i)));
    patch->bound = dn_quad_of(centre, sqrt(radius2) + 1e-6);
}

void dn_patch_release(dn_context *context, dn_patch *patch)
{
    dn_release(context, patch->corners);
    dn_release(context, patch->outline);
    *patch = (dn_patch){0};
}
