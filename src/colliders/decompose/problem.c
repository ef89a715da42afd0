/* Builds the set cover problem: samples free spheres and adaptively refines the patches against them. */
#include "colliders/decompose/problem.h"

#include "colliders/decompose/tiling.h"
#include "core/base/sort.h"

enum {
    PATCHES_PER_TASK = 32,
    MAX_PATCHES = 400000,
    PATCHES_PER_EFFORT = 40000, /* about a minute on one core */
    PILOT_AT = 6000,            /* patches that still need splitting */
    PILOTS = 2,                 /* one alone could hit a small zone that is very fine */
    PILOT_STRIDE = 101
};

/* A sample meets fewer spheres than the whole does, and so is split less. This was measured on two meshes. */
#define PILOT_BIAS 1.2

typedef struct refine_work {
    const dn_cover_problem *problem;
    const dn_patches *patches;
    bool by_normal;
    dn_patch (*halves)[2]; /* empty where the patch stays */
} refine_work;

static void refine_patches(dn_context *context, int task, void *argument)
{
    const refine_work *work = argument;
    const dn_decomposition_input *input = work->problem->input;
    for (int i = task * PATCHES_PER_TASK; i < (task + 1) * PATCHES_PER_TASK && i < work->patches->count;
         i++) {
        dn_patch *patch = &work->patches->items[i];
        /* A small patch cannot curve by much, so the inset must have put it near the sphere. */
        double fraction = patch->bound.w < patch->tolerance / 2 ? 0.8 : 0.4;
        if (dn_free_spheres_admit(&work->problem->spheres, input, patch, fraction) &&
            dn_constraints_admit(&input->constraints, input->kernels, dn_patch_cloud(patch), 1.5))
            continue;
        if (dn_patch_is_optional(input, patch))
            dn_patch_release(context, patch);
        else
            dn_patch_split(context, input, patch, work->by_normal, work->halves[i]);
    }
}

static int patch_limit(const dn_cover_problem *problem)
{
    return (int)dn_clamp(problem->input->effort * PATCHES_PER_EFFORT, PATCHES_PER_EFFORT, MAX_PATCHES);
}

static void check_size(dn_context *context, int count, int limit)
{
    if (count > limit)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "the tolerance is too fine for this mesh: its surface would need over %d patches, and many "
                "minutes; raise the tolerance, or keep the fine one for a small region. Each unit of effort "
                "allows %d patches, up to %d",
                limit, PATCHES_PER_EFFORT, MAX_PATCHES);
}

/* Moves the patches that leave a hull room to the problem, and replaces the rest by their halves. Interior
 * patches that intersect a sphere are dropped: in a leaky mesh, inside and outside overlap. So are the
 * fragments of an outer hull that lie in a region. */
static void refine(dn_context *context, dn_cover_problem *problem, dn_patches *open, bool by_normal)
{
    refine_work work = {problem, open, by_normal,
                        dn_allocate(context, (size_t)open->count, sizeof *work.halves)};
    dn_parallel_for(context, (open->count + PATCHES_PER_TASK - 1) / PATCHES_PER_TASK, refine_patches, &work);
    dn_patches next = {0};
    for (int i = 0; i < open->count; i++) {
        if (work.halves[i][0].corner_count == 0) {
            if (open->items[i].corner_count > 0)
                DN_PUSH(context, problem->patches, open->items[i]);
            continue;
        }
        dn_patch_release(context, &open->items[i]);
        DN_PUSH(context, next, work.halves[i][0]);
        DN_PUSH(context, next, work.halves[i][1]);
    }
    dn_release(context, work.halves);
    dn_release(context, open->items);
    *open = next;
}

static void probe_and_refine(dn_context *context, dn_cover_problem *problem, dn_patches *open, int round)
{
    dn_free_spheres_sample(context, &problem->spheres, problem->input, open->items, open->count);
    refine(context, problem, open, round % 2 == 0);
}

/* Refines a sample of the patches ahead of the rest, to estimate the final count. It stops once the
 * estimate passes the limit. */
static int run_pilot(dn_context *context, dn_cover_problem *problem, dn_patches *open, int round, int first)
{
    dn_patches sample = {0};
    int kept = 0, before = problem->patches.count;
    for (int i = 0; i < open->count; i++) {
        if (i % PILOT_STRIDE == first)
            DN_PUSH(context, sample, open->items[i]);
        else
            open->items[kept++] = open->items[i];
    }
    open->count = kept;
    int estimate = 0;
    for (; sample.count > 0 && estimate <= patch_limit(problem); round++) {
        probe_and_refine(context, problem, &sample, round);
        estimate =
            before + (int)(PILOT_BIAS * PILOT_STRIDE * (problem->patches.count - before + sample.count));
    }
    for (int i = 0; i < sample.count; i++)
        DN_PUSH(context, *open, sample.items[i]);
    dn_release(context, sample.items);
    return estimate;
}

static uint32_t morton_code(vec3 point)
{
    uint32_t code = 0;
    for (int axis = 0; axis < 3; axis++) {
        /* This maps all of space into the range, and the mesh's own AABB into half of it. */
        uint32_t bits = (uint32_t)(511.5 * (1 + point.at[axis] / (0.5 + fabs(point.at[axis]))));
        bits = (bits | bits << 16) & 0x030000ffU;
        bits = (bits | bits << 8) & 0x0300f00fU;
        bits = (bits | bits << 4) & 0x030c30c3U;
        code |= ((bits | bits << 2) & 0x09249249U) << axis;
    }
    return code;
}

/* Sorts the spheres in Morton order, so that the neighbours in one SIMD group are culled together. */
static void sort_spheres(dn_context *context, dn_free_spheres *spheres)
{
    int count = spheres->all.count;
    uint64_t *keys = DN_NEW(context, uint64_t, count);
    dn_free_sphere *unsorted = dn_duplicate(context, spheres->all.items, (size_t)count, sizeof *unsorted);
    for (int i = 0; i < count; i++)
        keys[i] = (uint64_t)morton_code(unsorted[i].centre) << 32 | (uint32_t)i;
    dn_sort_keys(keys, (size_t)count);
    for (int i = 0; i < count; i++)
        spheres->all.items[i] = unsorted[(uint32_t)keys[i]];
    dn_free_spheres_set_tightness(spheres, spheres->tightness);
    dn_release(context, unsorted);
    dn_release(context, keys);
}

void dn_cover_problem_build(dn_context *context, dn_cover_problem *problem,
                            const dn_decomposition_input *input)
{
    *problem = (dn_cover_problem){.input = input};
    dn_patches open = dn_tile_mesh(context, input);
    dn_free_spheres_init(context, &problem->spheres, input);
    for (int round = 0, limit = patch_limit(problem), pilots = 0; open.count > 0; round++) {
        check_size(context, problem->patches.count + open.count, limit);
        if (pilots == 0 && open.count > PILOT_AT) {
            int estimate = limit + 1;
            for (; pilots < PILOTS && estimate > limit; pilots++)
                estimate = run_pilot(context, problem, &open, round, pilots * PILOT_STRIDE / PILOTS);
            check_size(context, estimate, limit);
        }
        probe_and_refine(context, problem, &open, round);
    }
    sort_spheres(context, &problem->spheres);
    for (int i = 0; i < problem->patches.count; i++)
        dn_quads_append(context, &problem->bounds, problem->patches.items[i].bound, DN_NO_SPHERE);
}

void dn_cover_problem_release(dn_context *context, dn_cover_problem *problem)
{
    for (int i = 0; i < problem->patches.count; i++)
        dn_patch_release(context, &problem->patches.items[i]);
    dn_release(context, problem->patches.items);
    dn_release(context, problem->bounds.groups);
    dn_free_spheres_release(context, &problem->spheres);
}

bool dn_cover_problem_split(dn_context *context, dn_cover_problem *problem, int patch, bool by_normal)
{
    dn_patch halves[2];
    if (!dn_patch_split(context, problem->input, &problem->patches.items[patch], by_normal, halves))
        return false;
    check_size(context, problem->patches.count, MAX_PATCHES);
    dn_patch_release(context, &problem->patches.items[patch]);
    problem->patches.items[patch] = halves[0];
    dn_quad_set(problem->bounds.groups, (unsigned)patch, halves[0].bound);
    DN_PUSH(context, problem->patches, halves[1]);
    dn_quads_append(context, &problem->bounds, halves[1].bound, DN_NO_SPHERE);
    return true;
}
