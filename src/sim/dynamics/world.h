/* The world, which all the modules of the dynamics share, and lookups in it. */
#ifndef DN_SIM_DYNAMICS_WORLD_H
#define DN_SIM_DYNAMICS_WORLD_H

#include "core/base/assert.h"
#include "sim/dynamics/contacts.h"
#include "sim/dynamics/cup_contacts.h"
#include "sim/dynamics/grasps.h"
#include "sim/dynamics/health.h"
#include "sim/dynamics/meshed_carton.h"
#include "sim/dynamics/solver.h"
#include "sim/film/barrier/barrier.h"
#include "sim/film/vbd/vbd.h"

enum {
    DN_MAX_OBJECTS = 2000,
    DN_KEYS_PER_OBJECT = 8 /* surface keys, which name what a cup is on */
};

/* The world's own part of the saved state: the step count and the health. It holds doubles only. */
typedef struct dn_world_state {
    double steps;
    double flags, flags_seen, level, worst_level, worst_flag, worst_object, first_bad_step;
    double depth, peak_depth, deep_time, very_deep_steps;
    double contact_count;
} dn_world_state;

typedef struct dn_load {
    dn_load_def def;
    dn_object *object;
} dn_load;

struct dn_world {
    dn_pool pool;
    const dn_dense_kernels *dense;
    double step, substep;
    int substeps;
    vec3 gravity;
    dn_object *objects;
    int solid_count, rigid_count, object_count; /* solids come first, then grippers, then films */
    dn_load *loads;
    int load_count;

    /* The state vector, and its copies for reset, rollback and retry. The contact caches come last in it. */
    double *state_vector, *initial_state, *good_state, *retry_state;
    size_t state_count, fixed_state_count;
    uint64_t layout; /* a hash of the counts that the state's shape depends on */
    dn_world_state *state;
    dn_grasp_record *grasps; /* one for each gripper and solid */
    dn_contact_cache *contact_caches;

    dn_contact *contacts;
    double *modal_jacobians;
    int contact_count, contact_capacity, max_face_modes;
    dn_cup_contact *cup_contacts;
    int cup_contact_count;
    dn_solver solver;
    dn_step_diagnostics diagnostics;

    dn_films *films;     /* NULL if there are none; obstacle i is object i */
    dn_barrier *barrier; /* exactly one of the two film solvers is set */
    dn_vbd *vbd;
    dn_meshed_carton *meshed_cartons; /* a world that has any has no other films */
    int meshed_count;
    int film_substeps, film_iterations;
    bool films_start_in_contact;
};

/* A GPU has only one set of kernels, and calls it directly. */
static inline const dn_dense_kernels *dn_dense_of(const dn_world *world)
{
    return DN_WARP > 1 ? dn_dense_plain() : world->dense;
}

static inline int dn_object_index(const dn_world *world, const dn_object *object)
{
    return (int)(object - world->objects);
}

static inline dn_object *dn_object_at(const dn_world *world, int index)
{
    return world && index >= 0 && index < world->object_count ? &world->objects[index] : NULL;
}

static inline dn_grasp_record *dn_grasp_of(const dn_world *world, int gripper, int solid)
{
    DN_ASSERT(gripper >= world->solid_count && gripper < world->rigid_count && solid >= 0 &&
              solid < world->solid_count);
    return &world
                ->grasps[(size_t)(gripper - world->solid_count) * (size_t)world->solid_count + (size_t)solid];
}

static inline size_t dn_used_state_count(const dn_world *world)
{
    return world->fixed_state_count +
           (size_t)world->state->contact_count * (sizeof(dn_contact_cache) / sizeof(double));
}

static inline int dn_object_of_film(const dn_world *world, int film)
{
    return world->meshed_count > 0 ? dn_object_index(world, world->meshed_cartons[film].object)
                                   : world->rigid_count + film;
}

/* Returns the object that a film's wrench or clearance names. */
static inline int dn_film_partner(const dn_world *world, int other)
{
    return other < world->solid_count ? other : dn_object_of_film(world, other - world->solid_count);
}

#endif
