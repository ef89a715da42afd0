/* Packs a world into one block, and relocates its pointers. */
#include "sim/gpu/image.h"

#include "core/base/assert.h"
#include "core/base/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct relocation {
    const dn_extent *extents; /* sorted by their starts */
    int count;
    char *image;
    uintptr_t address;
} relocation;

/* Sets a pointer of the image for the new address. Returns where its target is in the image. */
static void *relocate(const relocation *r, void *field)
{
    uintptr_t pointer = 0;
    memcpy(&pointer, field, sizeof pointer);
    if (pointer == 0)
        return NULL;
    int low = 0, high = r->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(r->extents[middle].start <= pointer ? &low : &high) = middle;
    }
    size_t offset = r->extents[low].offset + (pointer - r->extents[low].start);
    pointer = r->address + offset;
    memcpy(field, &pointer, sizeof pointer);
    return r->image + offset;
}

static void relocate_list(const relocation *r, void *const *fields)
{
    for (; *fields; fields++)
        relocate(r, *fields);
}

#define RELOCATE(r, ...) relocate_list(r, (void *const[]){__VA_ARGS__, NULL})

static void relocate_object(const relocation *r, dn_object *object)
{
    dn_modes *modes = &object->modes;
    RELOCATE(r, &object->name, &object->residual_flexibility, &object->drive.waypoints,
             &object->drive.playback.path.knots, &object->state, &object->amplitudes, &object->rates,
             &object->loads, &object->q, &object->q_rates, &object->scratch, &object->impedance);
    RELOCATE(r, &modes->shapes, &modes->inertia_derivatives, &modes->gravity_loads, &modes->eigenvalues,
             &modes->damping, &modes->modal_masses, &modes->inverse_effective_mass, &modes->grid_sines);
    dn_convex *pieces = relocate(r, &object->shape.pieces);
    for (int i = 0; i < object->shape.count; i++)
        RELOCATE(r, &pieces[i].vertices, &pieces[i].faces, &pieces[i].corners, &pieces[i].rod);
    dn_gripper *gripper = relocate(r, &object->gripper);
    if (gripper) {
        RELOCATE(r, &gripper->state, &gripper->events, &gripper->pump, &gripper->cups.state,
                 &gripper->cups.work, &gripper->cups.jacobian);
        gripper->kernels = r->address == (uintptr_t)r->image ? dn_cup_kernels_best() : NULL;
    }
}

/* The pointers within contacts, cup contacts and the solver's lists are skipped, because a substep sets each
 * before it reads it. */
static void relocate_world(const relocation *r)
{
    dn_world *world = (dn_world *)r->image;
    dn_solver *solver = &world->solver;
    world->pool = (dn_pool){0};
    world->dense = r->address == (uintptr_t)r->image ? dn_dense_best() : NULL;
    RELOCATE(r, &world->state_vector, &world->initial_state, &world->good_state, &world->state,
             &world->grasps, &world->contact_caches, &world->contacts, &world->modal_jacobians,
             &world->cup_contacts);
    RELOCATE(r, &solver->order, &solver->hessian.first, &solver->hessian.rows, &solver->entries,
             &solver->delta_v, &solver->free_delta_v, &solver->gradient, &solver->direction, &solver->start,
             &solver->difference, &solver->responses, &solver->cup_dofs, &solver->cup_values);
    dn_object *objects = relocate(r, &world->objects);
    for (int i = 0; i < world->object_count; i++)
        relocate_object(r, &objects[i]);
    dn_load *loads = relocate(r, &world->loads);
    for (int i = 0; i < world->load_count; i++)
        relocate(r, &loads[i].object);
}

static size_t aligned_size(const void *block)
{
    return (dn_heap_block_size(block) + sizeof(wide_slot) - 1) / sizeof(wide_slot) * sizeof(wide_slot);
}

size_t dn_image_size(const dn_world *world)
{
    size_t size = 0;
    for (int i = 0; i < world->pool.count; i++)
        size += world->pool.items[i] ? aligned_size(world->pool.items[i]) : 0;
    return size;
}

static int compare_extents(const void *a, const void *b)
{
    uintptr_t first = ((const dn_extent *)a)->start, second = ((const dn_extent *)b)->start;
    return (first > second) - (first < second);
}

void dn_image_write(const dn_world *world, void *image, uintptr_t address, dn_extent *extents)
{
    DN_ASSERT(!world->films);
    int count = 0;
    size_t offset = 0;
    for (int i = 0; i < world->pool.count; i++) {
        const void *block = world->pool.items[i];
        if (!block)
            continue;
        memcpy((char *)image + offset, block, dn_heap_block_size(block));
        extents[count++] = (dn_extent){(uintptr_t)block, offset};
        offset += aligned_size(block);
    }
    qsort(extents, (size_t)count, sizeof *extents, compare_extents);
    relocate_world(&(relocation){extents, count, image, address});
}

static dn_world *own_block(dn_context *context, dn_world *world)
{
    dn_pool_adopt(context, &world->pool, world);
    return world;
}

dn_world *dn_image_open(dn_context *context, void *block, uintptr_t address)
{
    relocate_world(&(relocation){&(dn_extent){address, 0}, 1, block, (uintptr_t)block});
    return own_block(context, block);
}

dn_world *dn_world_copy(dn_context *context, const dn_world *world)
{
    void *block = dn_allocate(context, dn_image_size(world), 1);
    dn_extent *extents = DN_NEW(context, dn_extent, world->pool.count);
    dn_image_write(world, block, (uintptr_t)block, extents);
    dn_release(context, extents);
    return own_block(context, block);
}
