/* Tiles the surface by k-d splits, and the interior by a grid of cubes. */
#include "colliders/decompose/tiling.h"

#include "colliders/decompose/flat_patch.h"
#include "colliders/decompose/inset.h"

enum {
    TILES = 2200,
    PARALLEL_LEVELS = 6 /* levels of cuts before each piece is a task of its own */
};

typedef struct tiling {
    const dn_decomposition_input *input;
    double size;
    dn_patches *pieces; /* a binary tree in an array, from index 1; each list is one task's */
    int level_start;
} tiling;

static dn_patch_vertex vertex_of(vec3 at, vec3 offset, int sides, int triangle)
{
    return (dn_patch_vertex){{(float)at.x, (float)at.y, (float)at.z},
                             {(float)offset.x, (float)offset.y, (float)offset.z},
                             sides,
                             triangle};
}

/* Makes one tile of each whole flat, and returns the rest of the surface. */
static dn_patch separate_flats(dn_context *context, const dn_decomposition_input *input, double *area,
                               dn_patches *tiles)
{
    const dn_space *space = input->space;
    int count = input->constraints.flats.count;
    vec3 *offsets = dn_inset_offsets(context, input);
    dn_polygon_list *groups = DN_NEW(context, dn_polygon_list, count + 1);
    for (int i = 0; i < space->mesh->triangle_count; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, i);
        *area += v3_length(dn_triangle_normal(&t)) / 2;
        dn_patch_vertex corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = vertex_of(t.corner[k], offsets[space->mesh->triangles[i][k]], 3, i);
        dn_assign_to_flats(context, input, &t, (dn_patch){.corners = corners, .corner_count = 3}, groups);
    }
    dn_patch patch = {0};
    for (int i = 0; i <= count; i++) {
        patch = (dn_patch){.corners = groups[i].items, .corner_count = groups[i].count};
        if (i == count || patch.corner_count == 0)
            continue;
        dn_patch_outline(context, input, &patch);
        DN_PUSH(context, *tiles, patch);
    }
    dn_release(context, groups);
    dn_release(context, offsets);
    return patch;
}

/* Cuts at a whole number of tiles, and releases the patch, unless it is one tile already. */
static bool cut_between_tiles(dn_context *context, dn_patch *patch, double size, dn_patch halves[2])
{
    dn_aabb box = dn_patch_box(patch);
    int axis = v3_largest_axis(dn_aabb_sides(box));
    double side = dn_aabb_longest_side(box), tiles = floor(side / size + 0.7);
    if (tiles < 2)
        return false;
    dn_plane plane = {m3_identity().axis[axis], box.low.at[axis] + side * floor(tiles / 2) / tiles};
    dn_patch_cut(context, patch, plane, size / 4, halves);
    dn_patch_release(context, patch);
    return true;
}

static void cut_once(dn_context *context, int index, void *argument)
{
    const tiling *work = argument;
    size_t node = (size_t)work->level_start + (size_t)index;
    if (work->pieces[node].count == 0)
        return;
    dn_patch *patch = work->pieces[node].items, halves[2] = {*patch, {0}};
    cut_between_tiles(context, patch, work->size, halves);
    for (size_t side = 0; side < 2; side++)
        if (halves[side].corner_count > 0)
            DN_PUSH(context, work->pieces[2 * node + side], halves[side]);
}

static void cut_fully(dn_context *context, const tiling *work, dn_patch patch, dn_patches *tiles)
{
    dn_patch halves[2];
    if (cut_between_tiles(context, &patch, work->size, halves)) {
        cut_fully(context, work, halves[0], tiles);
        cut_fully(context, work, halves[1], tiles);
    } else {
        dn_patch_outline(context, work->input, &patch);
        DN_PUSH(context, *tiles, patch);
    }
}

static void finish_piece(dn_context *context, int index, void *argument)
{
    const tiling *work = argument;
    dn_patches *piece = &work->pieces[work->level_start + index];
    if (piece->count > 0)
        cut_fully(context, work, piece->items[--piece->count], piece);
}

/* A cube is represented by its six faces, since a hull that contains them contains it. */
static dn_patch cube(dn_context *context, const dn_decomposition_input *input, vec3 centre, double half)
{
    dn_patch patch = {.corners = DN_NEW(context, dn_patch_vertex, 24)};
    for (int face = 0; face < 6; face++) {
        for (int k = 0; k < 4; k++) {
            vec3 at = centre;
            at.at[face % 3] += face < 3 ? half : -half;
            at.at[(face + 1) % 3] += k < 2 ? half : -half;
            at.at[(face + 2) % 3] += k == 0 || k == 3 ? half : -half;
            patch.corners[patch.corner_count++] = vertex_of(at, v3(0, 0, 0), 4, -1);
        }
    }
    dn_patch_outline(context, input, &patch);
    return patch;
}

static void fill_solid(dn_context *context, const dn_decomposition_input *input, double size,
                       dn_patches *tiles)
{
    const dn_space *space = input->space;
    vec3 sides = dn_aabb_sides(space->box);
    int counts[3] = {(int)(sides.x / size) + 1, (int)(sides.y / size) + 1, (int)(sides.z / size) + 1};
    for (int cell = 0; cell < counts[0] * counts[1] * counts[2]; cell++) {
        vec3 centre = dn_aabb_centre(space->box);
        for (int axis = 0, rest = cell; axis < 3; rest /= counts[axis++])
            centre.at[axis] += size * (rest % counts[axis] - (counts[axis] - 1) / 2.0);
        if (dn_flood_grid_label(&space->grid, centre, DN_VOXEL_SIZE / 2) == DN_NODE_OUTSIDE)
            continue;
        dn_nearest nearest = dn_space_nearest(space, centre);
        double half =
            dn_min(size / 2, (nearest.distance - dn_min_tolerance(input->field, centre, 0).inward) / sqrt(3));
        if (half > size / 20 && !dn_space_is_open(space, centre, &nearest))
            DN_PUSH(context, *tiles, cube(context, input, centre, half));
    }
}

static void add_anchors(dn_context *context, const dn_decomposition_input *input, dn_patches *tiles)
{
    for (int i = 0; i < input->constraints.anchors.count; i++) {
        /* Under keep_parts the anchor may belong to another part. */
        dn_nearest nearest = dn_bvh_nearest(&input->space->bvh, input->constraints.anchors.items[i], 1e-5);
        if (nearest.triangle < 0)
            continue;
        dn_patch patch = {.corners = DN_NEW(context, dn_patch_vertex, 1), .corner_count = 1};
        patch.corners[0] = vertex_of(nearest.point, v3(0, 0, 0), 1, nearest.triangle);
        dn_patch_outline(context, input, &patch);
        DN_PUSH(context, *tiles, patch);
    }
}

dn_patches dn_tile_mesh(dn_context *context, const dn_decomposition_input *input)
{
    double area = 0;
    dn_patches pieces[2 << PARALLEL_LEVELS] = {0}, tiles = {0};
    dn_patch rest = separate_flats(context, input, &area, &tiles);
    if (rest.corner_count > 0)
        DN_PUSH(context, pieces[1], rest);
    tiling work = {input, dn_clamp(sqrt(area / TILES), 0.017, 0.08), pieces, 1};
    for (; work.level_start < 1 << PARALLEL_LEVELS; work.level_start *= 2)
        dn_parallel_for(context, work.level_start, cut_once, &work);
    dn_parallel_for(context, work.level_start, finish_piece, &work);
    for (int node = 1; node < 2 << PARALLEL_LEVELS; node++) {
        for (int i = 0; node >= work.level_start && i < pieces[node].count; i++)
            DN_PUSH(context, tiles, pieces[node].items[i]);
        dn_release(context, pieces[node].items);
    }
    add_anchors(context, input, &tiles);
    fill_solid(context, input, dn_max(2 * work.size, 0.05), &tiles);
    return tiles;
}
