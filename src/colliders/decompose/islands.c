/* Finds the islands by sweep and prune over convex hulls, and decomposes each in a space of its own. */
#include "colliders/decompose/islands.h"

#include "colliders/verify/excess.h"
#include "colliders/verify/filling.h"
#include "core/base/sort.h"
#include "core/base/union_find.h"
#include "core/geometry/gjk.h"

#include <stdatomic.h>

enum {
    ISLANDS_PER_THREAD = 8 /* with fewer, the threads share each island instead */
};

#define SPECK 1e-6 /* m */

/* Components and their triangles, in the mesh's order. */
typedef struct island {
    dn_indices triangles;
    dn_aabb box;
    dn_points8 *corners;
    uint32_t component; /* the first */
    dn_pieces pieces;
} island;

typedef struct island_work {
    const dn_decomposition_input *input;
    dn_decompose_fn decompose;
    DN_LIST(island) islands;
    atomic_bool violated;
} island_work;

static void release_islands(dn_context *context, island_work *work)
{
    for (island *next = work->islands.items; work->islands.count > 0; work->islands.count--, next++) {
        dn_release(context, next->triangles.items);
        dn_release(context, next->corners);
        dn_pieces_release(context, &next->pieces);
    }
}

static void group_triangles(dn_context *context, island_work *work, uint32_t *parents)
{
    const dn_mesh *mesh = work->input->space->mesh;
    int *island_of = DN_NEW(context, int, mesh->component_count);
    release_islands(context, work);
    for (uint32_t i = 0; i < (uint32_t)mesh->component_count; i++) {
        uint32_t root = dn_union_find_root(parents, i);
        island_of[i] = root == i ? work->islands.count : island_of[root];
        if (root == i)
            DN_PUSH(context, work->islands, (island){.box = dn_aabb_empty(), .component = i});
    }
    for (int i = 0; i < mesh->triangle_count; i++) {
        island *owner = &work->islands.items[island_of[mesh->triangle_components[i]]];
        DN_PUSH(context, owner->triangles, i);
        for (int k = 0; k < 3; k++)
            owner->box = dn_aabb_with(owner->box, work->input->space->vertices[mesh->triangles[i][k]]);
    }
    dn_release(context, island_of);
}

static dn_cloud cloud_of(dn_context *context, const dn_space *space, island *self)
{
    int count = 3 * self->triangles.count;
    if (!self->corners) {
        self->corners = DN_NEW(context, dn_points8, dn_lane_groups(count));
        for (int i = 0; i < count; i++)
            dn_point_append(self->corners, (unsigned)i,
                            space->vertices[space->mesh->triangles[self->triangles.items[i / 3]][i % 3]]);
    }
    return (dn_cloud){self->corners, dn_lane_groups(count)};
}

static bool are_within(dn_context *context, const dn_space *space, island *a, island *b, double reach)
{
    for (int axis = 0; axis < 3; axis++)
        if (dn_max(a->box.low.at[axis] - b->box.high.at[axis], b->box.low.at[axis] - a->box.high.at[axis]) >
            reach)
            return false;
    dn_gjk_query query = {.cloud = cloud_of(context, space, a),
                          .other = cloud_of(context, space, b),
                          .min_distance = reach,
                          .accuracy = 1};
    return dn_gjk(space->bvh.kernels, &query, &(dn_simplex){0}).width < reach;
}

/* A hull that bridges a gap of twice the tolerance breaks it in the middle. Convex hulls are compared, and
 * not surfaces, so that whatever an island encloses belongs to it. Returns whether any were joined. */
static bool join_near_islands(dn_context *context, island_work *work, uint32_t *parents)
{
    const dn_space *space = work->input->space;
    double reach = 2 * work->input->field->coarsest * work->input->field->scale.outward;
    int count = work->islands.count, axis = v3_largest_axis(dn_aabb_sides(space->box));
    const double step = 1.0 / (1 << 20);
    uint64_t *keys = DN_NEW(context, uint64_t, count);
    for (int i = 0; i < count; i++)
        keys[i] = (uint64_t)((work->islands.items[i].box.low.at[axis] - space->box.low.at[axis]) / step)
                      << 32 |
                  (uint32_t)i;
    dn_sort_keys(keys, (size_t)count);
    bool joined = false;
    for (int i = 0; i < count; i++) {
        island *a = &work->islands.items[(uint32_t)keys[i]];
        dn_poll(context);
        for (int k = i + 1; k < count; k++) {
            island *b = &work->islands.items[(uint32_t)keys[k]];
            if (b->box.low.at[axis] > a->box.high.at[axis] + reach + step)
                break;
            if (dn_union_find_root(parents, a->component) != dn_union_find_root(parents, b->component) &&
                are_within(context, space, a, b, reach)) {
                dn_union_find_join(parents, a->component, b->component);
                joined = true;
            }
        }
    }
    dn_release(context, keys);
    return joined;
}

static void find_islands(dn_context *context, island_work *work)
{
    uint32_t *parents = dn_union_find_create(context, (size_t)work->input->space->mesh->component_count);
    do
        group_triangles(context, work, parents);
    while (join_near_islands(context, work, parents));
    dn_release(context, parents);
}

static dn_mesh *mesh_of_island(dn_context *context, const dn_mesh *mesh, const island *self)
{
    int count = 3 * self->triangles.count;
    vec3 *vertices = DN_NEW(context, vec3, count);
    uint32_t *corners = DN_NEW(context, uint32_t, count);
    for (int i = 0; i < count; i++) {
        vertices[i] = dn_mesh_corner(mesh, self->triangles.items[i / 3], i % 3);
        corners[i] = (uint32_t)i;
    }
    dn_mesh *alone = dn_mesh_build(context, &(dn_mesh_def){.size = sizeof(dn_mesh_def),
                                                           .vertices = (const double *)vertices,
                                                           .vertex_count = (size_t)count,
                                                           .triangles = corners,
                                                           .triangle_count = (size_t)self->triangles.count});
    alone->visited_points = mesh->visited_points;
    dn_release(context, vertices);
    dn_release(context, corners);
    return alone;
}

/* On its own, an island may be taken for solid where the whole mesh is not, so the whole has the last word.
 */
static bool breaks_tolerance(dn_context *context, const dn_decomposition_input *whole,
                             const dn_pieces *pieces)
{
    dn_point_list violations = {0};
    for (int i = 0; i < pieces->count && violations.count == 0; i++)
        dn_find_excess(context, whole, &pieces->items[i].hull, 1, &violations);
    dn_release(context, violations.items);
    return violations.count > 0;
}

static void decompose_island(dn_context *context, int index, void *argument)
{
    island_work *work = argument;
    const dn_space *whole = work->input->space;
    island *self = &work->islands.items[index];
    if (work->violated)
        return;
    dn_mesh *mesh = mesh_of_island(context, whole->mesh, self);
    dn_space space;
    dn_space_build(context, &space, mesh, whole->frame);
    space.subvoxel_gaps_are_open = whole->subvoxel_gaps_are_open;
    dn_share_hollows(&space, whole);
    if (whole->grid.bottlenecks)
        dn_flood_grid_find_bottlenecks(context, &space.grid);
    dn_decomposition_input input = *work->input;
    input.space = &space;
    input.required_triangles = 0;
    for (int i = 0; i < self->triangles.count; i++)
        input.required_triangles += self->triangles.items[i] < work->input->required_triangles;
    input.progress_span /= work->islands.count;
    input.progress_from += index * input.progress_span;
    if (input.required_triangles > 0)
        self->pieces = work->decompose(context, &input);
    if (breaks_tolerance(context, work->input, &self->pieces))
        work->violated = true;
    dn_space_release(context, &space);
    dn_mesh_release(context, mesh);
}

/* A speck may be too small to be a mesh. */
static bool has_speck(const island_work *work)
{
    for (int i = 0; i < work->islands.count; i++)
        if (dn_aabb_longest_side(work->islands.items[i].box) * work->input->space->frame.unit < SPECK)
            return true;
    return false;
}

dn_pieces dn_decompose_islands(dn_context *context, const dn_decomposition_input *input,
                               dn_decompose_fn decompose)
{
    island_work work = {.input = input, .decompose = decompose};
    if (input->space->mesh->component_count > 1)
        find_islands(context, &work);
    int count = work.islands.count > 1 && !has_speck(&work) ? work.islands.count : 0;
    if (count >= ISLANDS_PER_THREAD * dn_worker_count(context))
        dn_parallel_for(context, count, decompose_island, &work);
    else
        for (int i = 0; i < count; i++)
            decompose_island(context, i, &work);
    dn_pieces pieces = {0};
    for (int i = 0; i < count && !work.violated; i++)
        dn_pieces_move(context, &pieces, &work.islands.items[i].pieces);
    release_islands(context, &work);
    dn_release(context, work.islands.items);
    return pieces;
}
