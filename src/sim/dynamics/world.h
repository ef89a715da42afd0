#ifndef DN_SIM_DYNAMICS_WORLD_H
#define DN_SIM_DYNAMICS_WORLD_H

#include "sim/dynamics/meshed_carton.h"
#include "sim/film/barrier/barrier.h"
#include "sim/film/vbd/vbd.h"

/* m/s. A carton that is dropped with no floor takes five minutes to get there. */
#define DN_FAILING_SPEED 3000.0

enum {
    DN_MAX_OBJECTS = 2000,
    DN_MAX_SLIDERS = 4,
    DN_KEYS_PER_OBJECT = 8 /* of the surfaces that a cup can be on */
};

/* These three are parts of a saved state, and hold doubles only. */
typedef struct dn_world_state {
    double steps;
    double flags, flags_seen, level, worst_level, worst_flag, worst_object, first_bad_step;
    double depth, peak_depth, deep_time, very_deep_steps;
    double contact_count;
} dn_world_state;

typedef struct dn_grasp_record {
    double held, held_at, lost_at, released_at; /* a time is negative until it happens */
    double slipped_at;                          /* when the last cup let go, while that may yet be mended */
} dn_grasp_record;

typedef struct dn_contact_cache {
    double key; /* of the two pieces */
    vec3 point; /* in the second object's frame */
    vec3 shear; /* of the spring that makes it stick */
} dn_contact_cache;

/* One end of a contact. Its rows say how the second object parts from the first and slides on it. */
typedef struct dn_contact_side {
    dn_object *object; /* NULL if it does not respond */
    int face;          /* -1 unless the contact bends one */
    double rows[3][DN_RIGID];
    double *shares;    /* the normal's row, for the face's modes */
    double speed;      /* the part of the normal's that is the face's, before the substep */
    double drag;       /* on that, N s/m */
    double drag_force; /* at the solver's present guess */
} dn_contact_side;

typedef struct dn_contact {
    dn_object *objects[2];
    dn_contact_side sides[2];
    mat3 axes; /* the normal, and two tangents */
    double gap, friction;
    double stiffness, shear_stiffness;
    vec3 speeds, shear; /* along the axes, before the substep */
    dn_contact_cache memory;
    vec3 now_speeds, force;
    double limit, slid_share; /* of friction; and the share of the sticking force that it allows */
} dn_contact;

/* The cups of one gripper that are on one face or body. */
typedef struct dn_cup_contact {
    dn_object *tool, *object;
    int face; /* -1 unless it bends */
    double key;
    double forces[DN_RIGID];
} dn_cup_contact;

typedef struct dn_load {
    dn_load_def def;
    dn_object *object;
} dn_load;

typedef struct dn_solver {
    dn_object **order;
    int object_count, size;
    dn_skyline matrix;
    double *entries;
    size_t capacity; /* of the entries */
    double *change, *free_change, *gradient, *direction, *start, *difference;
    double *responses; /* one a slider */
    double effort;     /* twice the energy of the present impulses by themselves */
    int iterations;    /* in the last step */
    int *seat_places;  /* where the coordinates of one seat are among all */
    double *seat_values;
} dn_solver;

/* What the substeps of one step found. */
typedef struct dn_findings {
    uint32_t flags;
    int objects[32];           /* for each flag, the first object */
    double depth, depth_share; /* the deepest overlap, and the worst as a share of what is allowed */
    int deepest;
} dn_findings;

struct dn_world {
    dn_pool pool;
    const dn_dense_kernels *dense;
    double step, substep;
    int substeps;
    vec3 gravity;
    dn_object *objects;
    int solid_count, rigid_count, object_count; /* with the grippers, and then with the films */
    dn_load *loads;
    int load_count;

    /* One block: all of the memories, with that of the contacts last. */
    double *state, *initial_state, *good_state, *retry_state;
    size_t state_count, fixed_state_count;
    uint64_t layout; /* a hash of the counts that the state's shape depends on */
    dn_world_state *memory;
    dn_grasp_record *grasps; /* for each gripper, one a solid */
    dn_contact_cache *contact_memories;

    dn_contact *contacts;
    double *contact_shares;
    int contact_count, contact_capacity, most_face_modes;
    dn_cup_contact *seats;
    int seat_count;
    dn_solver solver;
    dn_findings findings;

    dn_films *films;     /* NULL if there are none; obstacle i is object i */
    dn_barrier *barrier; /* one of the two */
    dn_vbd *vbd;
    dn_carton_shell *shells; /* if there are any, they are the only films */
    int shell_count;
    int film_substeps, film_iterations;
    bool do_films_start_pressed;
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
    return &world
                ->grasps[(size_t)(gripper - world->solid_count) * (size_t)world->solid_count + (size_t)solid];
}

static inline size_t dn_used_state_count(const dn_world *world)
{
    return world->fixed_state_count +
           (size_t)world->memory->contact_count * (sizeof(dn_contact_cache) / sizeof(double));
}

static inline int dn_object_of_film(const dn_world *world, int film)
{
    return world->shell_count > 0 ? dn_object_index(world, world->shells[film].object)
                                  : world->rigid_count + film;
}

/* The object that a film's wrench or clearance names. */
static inline int dn_film_partner(const dn_world *world, int other)
{
    return other < world->solid_count ? other : dn_object_of_film(world, other - world->solid_count);
}

/* create.c: the world belongs to the context until its pool is kept. */
dn_world *dn_world_build(dn_context *context, const dn_world_def *def);

/* step.c: of all but the films. */
void dn_take_substeps(dn_world *world, int first, int count);

/* step.c: what callers give. */
bool dn_are_within(const double *values, int count, double most);
bool dn_is_usable_pose(const dn_pose *pose);

/* film_create.c: the first is before the state is laid out, and the second after. `starts` are the solids'
 * places. */
void dn_films_add(dn_context *context, dn_world *world, const dn_film_def *defs, const char *const *prefixes,
                  const dn_placement *starts, int touch_capacity);
void dn_films_start(dn_context *context, dn_world *world, const char *const *prefixes);

/* film_step.c */
void dn_films_load(const dn_world *world);
void dn_films_step(dn_world *world);

/* carton_shell_step.c: the `join` of vbd, for a world. */
void dn_shells_join(void *user, const dn_vbd *vbd, int sweeps, vec3 gravity);

/* film_query.c */
void dn_film_describe(const dn_world *world, int object, dn_object_state *state);
void dn_film_draw(const dn_world *world, int object, dn_surface_info *info, double *vertices,
                  uint32_t *triangles);

/* state.c: allocates the state, and points each memory into it. */
void dn_state_lay_out(dn_context *context, dn_world *world);

/* One of the two is the state itself. Leaves out the room for contacts that `from` does not use. */
void dn_state_copy(const dn_world *world, double *to, const double *from);

/* collide.c */
void dn_find_contacts(dn_world *world);

/* contacts.c */
void dn_contacts_add_gradient(dn_world *world, double limit_share);
void dn_contacts_add_hessian(const dn_world *world);
void dn_contacts_correct_direction(const dn_world *world);
void dn_contacts_commit(dn_world *world);

/* seats.c */
void dn_find_cup_contacts(dn_world *world);
void dn_cup_contacts_add_gradient(dn_world *world);
void dn_cup_contacts_add_hessian(const dn_world *world);
void dn_cup_contacts_commit(dn_world *world);
void dn_follow_grasps(dn_world *world);
int dn_object_under_cup(const dn_gripper *gripper, int cup, bool *is_held); /* -1 for none */

/* solver.c: gives every object its velocities for the substep. */
void dn_solve(dn_world *world);

/* health.c */
void dn_raise_flag(dn_world *world, dn_health_flag flag, const dn_object *object);
void dn_note_depth(dn_world *world, double depth, double thickness, const dn_object *object);
void dn_begin_step(dn_world *world); /* keeps the state that an INVALID step goes back to */
void dn_judge_step(dn_world *world);

/* Freezes the world with NONFINITE, for an input to that object which there is no caller to refuse to. */
void dn_invalidate(dn_world *world, const dn_object *object);

#endif
