#include "colliders/decompose/patch.h"

#include <string.h>

enum {
    MAX_OUTLINE_POINTS = 256
};

/* Faces that differ by less are one wall, not a crease. */
#define CREASE_COSINE 0.9

dn_box dn_patch_box(const dn_patch *patch)
{
    dn_box box = dn_box_empty();
    for (int i = 0; i < patch->corner_count; i++)
        box = dn_box_with(box, dn_corner_at(&patch->corners[i]));
    return box;
}

static void append_polygon(dn_patch *patch, const dn_corner *polygon)
{
    memcpy(patch->corners + patch->corner_count, polygon, (size_t)polygon->sides * sizeof *polygon);
    patch->corner_count += polygon->sides;
}

/* Computed from the lower end, so that both polygons at an edge get the same point. */
static dn_corner crossing(const dn_corner *below, const dn_corner *above, double low, double high)
{
    dn_corner corner = *below;
    double t = low / (low - high);
    for (int i = 0; i < 3; i++) {
        corner.at[i] = (float)(below->at[i] + t * (above->at[i] - below->at[i]));
        corner.shift[i] = (float)(below->shift[i] + t * (above->shift[i] - below->shift[i]));
    }
    return corner;
}

static void cut_polygon(const dn_corner *polygon, dn_plane plane, dn_patch halves[2])
{
    const int first[2] = {halves[0].corner_count, halves[1].corner_count};
    for (int i = 0; i < polygon->sides; i++) {
        const dn_corner *from = polygon + i, *to = polygon + (i + 1) % polygon->sides;
        double here = dn_plane_height(plane, dn_corner_at(from)),
               next = dn_plane_height(plane, dn_corner_at(to));
        dn_patch *side = &halves[here > 0];
        side->corners[side->corner_count++] = *from;
        if ((here > 0) != (next > 0)) {
            dn_corner corner = here > 0 ? crossing(to, from, next, here) : crossing(from, to, here, next);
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

/* Deals the polygons out by `sides`, which has an entry at each first corner. */
static void deal(dn_context *context, const dn_patch *patch, const uint8_t *sides, dn_plane plane,
                 dn_patch halves[2])
{
    int counts[3] = {0};
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        counts[sides[i]] += patch->corners[i].sides;
    for (int side = 0; side < 2; side++)
        halves[side] = (dn_patch){.corners = DN_NEW(context, dn_corner, counts[side] + 2 * counts[ACROSS])};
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
            double height = dn_plane_height(plane, dn_corner_at(&patch->corners[i + k]));
            low = dn_min(low, height);
            high = dn_max(high, height);
        }
        sides[i] = low < -1e-7 && high > 1e-7 && high - low > uncut ? ACROSS : low + high > 0 ? ABOVE : BELOW;
    }
    deal(context, patch, sides, plane, halves);
    dn_release(context, sides);
}

static int count_required(const dn_decomposition_input *job, const dn_patch *patch)
{
    int count = 0;
    for (int i = 0; i < patch->corner_count; i++)
        count += dn_corner_is_required(job, &patch->corners[i]);
    return count;
}

static bool is_scrap(const dn_patch *patch)
{
    return patch->bound.w < dn_max(patch->tolerance, DN_REACH_PITCH) / 2;
}

bool dn_patch_is_dispensable(const dn_decomposition_input *job, const dn_patch *patch)
{
    return dn_patch_is_filling(patch) || (is_scrap(patch) && count_required(job, patch) == 0);
}

void dn_patch_part_required(dn_context *context, const dn_decomposition_input *job, const dn_patch *patch,
                            dn_patch halves[2])
{
    uint8_t *sides = DN_NEW(context, uint8_t, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        sides[i] = dn_corner_is_required(job, &patch->corners[i]) ? BELOW : ABOVE;
    deal(context, patch, sides, (dn_plane){0}, halves);
    dn_release(context, sides);
}

static vec3 facing(const dn_decomposition_input *job, const dn_corner *polygon)
{
    dn_triangle t = dn_bvh_triangle(&job->space->bvh, polygon->triangle);
    return v3_unit(dn_triangle_normal(&t));
}

static vec3 most_unlike_facing(const dn_decomposition_input *job, const dn_patch *patch, vec3 normal)
{
    vec3 best = normal;
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides) {
        vec3 other = facing(job, &patch->corners[i]);
        if (v3_dot(other, normal) < v3_dot(best, normal) && v3_dot(other, other) > 0)
            best = other;
    }
    return best;
}

static bool divide_by_facing(dn_context *context, const dn_decomposition_input *job, const dn_patch *patch,
                             dn_patch halves[2])
{
    if (dn_patch_is_filling(patch))
        return false;
    vec3 first = most_unlike_facing(job, patch, facing(job, patch->corners));
    vec3 second = most_unlike_facing(job, patch, first);
    if (v3_dot(first, second) > CREASE_COSINE || v3_dot(first, first) == 0)
        return false;
    uint8_t *sides = DN_NEW(context, uint8_t, patch->corner_count);
    for (int i = 0; i < patch->corner_count; i += patch->corners[i].sides)
        sides[i] = v3_dot(facing(job, &patch->corners[i]), v3_sub(first, second)) > 0 ? ABOVE : BELOW;
    deal(context, patch, sides, (dn_plane){0}, halves);
    dn_release(context, sides);
    return true;
}

bool dn_patch_divide(dn_context *context, const dn_decomposition_input *job, const dn_patch *patch,
                     bool by_facing, dn_patch halves[2])
{
    dn_box box = dn_patch_box(patch);
    double side = dn_box_longest_side(box);
    int required = count_required(job, patch);
    if (is_scrap(patch) && required > 0 && required < patch->corner_count) {
        dn_patch_part_required(context, job, patch, halves);
    } else if (side < 0.1 * patch->detail) {
        return false;
    } else if (!by_facing || !divide_by_facing(context, job, patch, halves)) {
        vec3 normal = m3_identity().axis[v3_largest_axis(dn_box_sides(box))];
        dn_patch_cut(context, patch, dn_plane_through(dn_box_centre(box), normal), side / 8, halves);
    }
    dn_patch_outline(context, job, &halves[0]);
    dn_patch_outline(context, job, &halves[1]);
    return true;
}

/* Adds, for each corner that lies too far out, the corner that is farthest its way. */
static int choose_outline(const dn_kernels *kernels, dn_cloud all, int count, double slack,
                          dn_points8 *chosen)
{
    int chosen_count = 0;
    dn_point_append(chosen, chosen_count++, dn_cloud_support(kernels, all, v3(0.8, 0.5, 0.3)));
    for (int i = 0; i < count; i++) {
        dn_gap_query query = {
            .centre = dn_point_at(all.points, (unsigned)i), .needed = slack, .accuracy = 0.5};
        for (dn_simplex simplex = {0}; chosen_count < MAX_OUTLINE_POINTS;) {
            query.cloud = (dn_cloud){chosen, dn_lane_groups(chosen_count)};
            dn_gap gap = dn_gjk(kernels, &query, &simplex);
            if (gap.width < slack)
                break;
            dn_point_append(chosen, (unsigned)chosen_count++,
                            dn_cloud_support(kernels, all, gap.plane.normal));
        }
    }
    return chosen_count;
}

/* Neighbouring polygons share corners. Packs each once, or nearly so, and returns how many. */
static int pack_distinct_corners(const dn_patch *patch, dn_points8 *packed)
{
    const dn_corner *recent[256] = {0};
    int count = 0;
    for (int i = 0; i < patch->corner_count; i++) {
        const dn_corner *corner = &patch->corners[i];
        uint32_t bits[3];
        memcpy(bits, corner->at, sizeof bits);
        const dn_corner **seen =
            &recent[(bits[0] * 0x9e3779b1U + bits[1] * 0x85ebca6bU + bits[2] * 0xc2b2ae35U) >> 24];
        if (!*seen || v3_distance2(dn_corner_shifted(*seen), dn_corner_shifted(corner)) > 0)
            dn_point_append(packed, (unsigned)count++, dn_corner_shifted(corner));
        *seen = corner;
    }
    return count;
}

void dn_patch_outline(dn_context *context, const dn_decomposition_input *job, dn_patch *patch)
{
    dn_box box = dn_patch_box(patch);
    patch->tolerance =
        dn_field_least(job->field, dn_box_centre(box), v3_length(dn_box_sides(box)) / 2).outward;
    double margin = dn_constraints_margin(&job->constraints, job->kernels, dn_box_centre(box),
                                          v3_length(dn_box_sides(box)) / 2 + patch->tolerance);
    patch->detail = dn_min(patch->tolerance, margin / (2 * DN_SHARE_OUTLINE));
    dn_points8 *all = DN_NEW(context, dn_points8, dn_lane_groups(patch->corner_count));
    int count = pack_distinct_corners(patch, all);
    dn_points8 chosen[MAX_OUTLINE_POINTS / DN_LANES];
    const dn_points8 *outline = all;
    if (count > 2 * DN_LANES) {
        count = choose_outline(job->kernels, (dn_cloud){all, dn_lane_groups(count)}, count,
                               DN_SHARE_OUTLINE * patch->detail, chosen);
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
