/* Bodies, cartons, grippers and films that are stepped together. SI units, z up.
 *
 * An object is named by its index: the bodies come first, then the cartons, the grippers and the films, each
 * in the order of its def. Only dn_world_create and dn_worlds_step allocate. One thread at a time may use a
 * world.
 */
#ifndef DUNNAGE_WORLD_H
#define DUNNAGE_WORLD_H

#include <dunnage/carton.h>
#include <dunnage/film.h>
#include <dunnage/gripper.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_world dn_world;

/* Acts on a dynamic body or a carton from `start` to `end`, and rises linearly over the first `ramp`. */
typedef struct dn_load_def {
    size_t size;
    const char *on;   /* the object's name */
    double start;     /* s */
    double ramp;      /* s */
    double end;       /* s, or DN_AUTO: never */
    double force[3];  /* in the world's axes, N */
    double torque[3]; /* in the world's axes, N m */
    double point[3];  /* where the force acts, in the object's frame, m */
    int face;         /* a carton's dn_face, which the force then bends, or -1 */
    double pressure;  /* on that face, pushing it in, Pa */
} dn_load_def;

/* The defs and all that they point to are copied. */
typedef struct dn_world_def {
    size_t size;
    double step;       /* s */
    double substep;    /* the longest, s; a step is a whole number of them */
    double gravity[3]; /* m/s2 */
    int max_contacts;  /* 0: from the objects */
    const dn_body_def *const *bodies;
    size_t body_count;
    const dn_carton_def *const *cartons;
    size_t carton_count;
    const dn_gripper_def *const *grippers;
    size_t gripper_count;
    const dn_load_def *const *loads;
    size_t load_count;
    const dn_film_def *const *films;
    size_t film_count;
    double film_step;      /* the longest, s; a whole number of substeps */
    int film_iterations;   /* Newton iterations in a film step, before it is halved */
    int max_film_contacts; /* 0: from the vertices */
} dn_world_def;

typedef enum dn_health_state {
    DN_HEALTH_OK = 0,
    DN_HEALTH_DEGRADED = 1, /* still running, less accurate */
    DN_HEALTH_INVALID = 2   /* frozen at its last good state until it is reset or restored */
} dn_health_state;

typedef enum dn_health_flag {
    DN_FLAG_NONFINITE = 1 << 0,
    DN_FLAG_START_PEN = 1 << 1,
    DN_FLAG_PEN_WARN = 1 << 2,
    DN_FLAG_PEN_FAIL = 1 << 3,
    DN_FLAG_UNCONVERGED = 1 << 4,
    DN_FLAG_CONTACT_OVERFLOW = 1 << 5,
    DN_FLAG_BEND_WARN = 1 << 6,
    DN_FLAG_BEND_FAIL = 1 << 7,
    DN_FLAG_SPIN = 1 << 8,
    DN_FLAG_SPEED_FAIL = 1 << 9,
    DN_FLAG_STRETCH_WARN = 1 << 10,
    DN_FLAG_STRETCH_FAIL = 1 << 11
} dn_health_flag;

typedef struct dn_health {
    size_t size;
    dn_health_state state;  /* now */
    dn_health_state worst;  /* since the start or the last reset */
    uint32_t flags;         /* dn_health_flag bits, of the last step */
    uint32_t flags_seen;    /* since the start or the last reset */
    int64_t first_bad_step; /* counted from 0; -1 if there is none */
    int object;             /* that the worst flag was first raised for, or -1 */
    const char *fix;        /* for that flag; "" if there is none */
    double depth;           /* the deepest penetration now, m */
    double peak_depth;
} dn_health;

typedef enum dn_object_kind {
    DN_OBJECT_BODY = 0,
    DN_OBJECT_CARTON = 1,
    DN_OBJECT_GRIPPER = 2,
    DN_OBJECT_FILM = 3
} dn_object_kind;

typedef struct dn_object_state {
    size_t size;
    const char *name; /* lives as long as the world */
    dn_object_kind kind;
    dn_motion motion;
    dn_pose pose;               /* a film's is its centre of mass, and is never turned */
    double centre_of_mass[3];   /* m; the position of what has no mass */
    double velocity[3];         /* of that point, m/s */
    double angular_velocity[3]; /* in the world's axes, rad/s */
    double angular_momentum[3]; /* about the centre of mass, kg m2/s */
    double mass;                /* kg; 0 unless forces move or bend it */
    double energy;              /* kinetic and elastic, J */
    double deflection;          /* a carton's largest, m */
    double contact_force[3];    /* from other bodies, cartons and films, the mean over the last step, N */
} dn_object_state;

/* The grasp between one gripper and one body or carton. A time is NaN until it happens. */
typedef struct dn_grasp_state {
    size_t size;
    bool held;          /* now */
    double held_at;     /* when a cup first held it with the pump on, s */
    double lost_at;     /* when the last cup first let go with the vacuum on, s */
    double released_at; /* when the last cup last let go with the vacuum off, s */
} dn_grasp_state;

typedef struct dn_surface_info {
    size_t size;
    size_t vertex_count; /* 0 for a plane */
    size_t triangle_count;
} dn_surface_info;

DN_API void dn_load_def_init(dn_load_def *def, size_t size);
DN_API void dn_world_def_init(dn_world_def *def, size_t size);
DN_API dn_status dn_world_create(const dn_world_def *def, const dn_run_def *run, dn_world **world,
                                 dn_error *error);
DN_API void dn_world_destroy(dn_world *world);

/* Returns the bytes that the world holds, which stepping never changes. */
DN_API size_t dn_world_memory_size(const dn_world *world);

/* Advances one step, unless the world is INVALID. */
DN_API dn_health_state dn_world_step(dn_world *world);

/* Advances each world by `steps`, spread over the threads of `run`. No world may be listed twice. */
DN_API dn_status dn_worlds_step(dn_world *const *worlds, size_t count, size_t steps, const dn_run_def *run,
                                dn_error *error);

/* Moves a gripper or a kinematic body evenly to `pose` over the next step. It then stays there, and its
 * drive is not used again until a reset. */
DN_API dn_status dn_world_move(dn_world *world, int object, const dn_pose *pose, dn_error *error);

/* Works as dn_world_move, with the orientation that the object has, or was last told to take. */
DN_API dn_status dn_world_move_position(dn_world *world, int object, const double position[3],
                                        dn_error *error);

/* The setting holds until the next call, or the next event of the gripper's def. */
DN_API dn_status dn_world_set_vacuum(dn_world *world, int gripper, dn_vacuum vacuum, dn_error *error);

/* Applies a wrench to a dynamic body or a carton until the next call, in the world's axes and at its centre
 * of mass. */
DN_API dn_status dn_world_set_wrench(dn_world *world, int object, const double force[3],
                                     const double torque[3], dn_error *error);

DN_API double dn_world_time(const dn_world *world);
DN_API size_t dn_world_object_count(const dn_world *world);

/* Returns -1 if no object has that name. */
DN_API int dn_world_find(const dn_world *world, const char *name);

DN_API void dn_world_get_health(const dn_world *world, dn_health *health);

/* These return a flag's name, such as "PEN_WARN", and what to do about it. A bit that is no flag gives
 * NULL. */
DN_API const char *dn_health_flag_name(uint32_t flag);
DN_API const char *dn_health_flag_fix(uint32_t flag);

/* Each returns false, and fills nothing, if an index names nothing of that kind. */
DN_API bool dn_world_get_object(const dn_world *world, int object, dn_object_state *state);
DN_API bool dn_world_get_gripper(const dn_world *world, int gripper, dn_gripper_state *state);
DN_API bool dn_world_get_cup(const dn_world *world, int gripper, size_t cup, dn_cup_state *state);
DN_API bool dn_world_get_grasp(const dn_world *world, int gripper, int object, dn_grasp_state *state);
DN_API bool dn_world_get_film(const dn_world *world, int film, dn_film_state *state);

/* Fills one number for each of the film's vertices, in the order of dn_world_get_surface: its bond's wet-out,
 * up to 1, or 0 if it has no bond. */
DN_API bool dn_world_get_wet_out(const dn_world *world, int film, double *wet_outs);

/* Fills the wrench of a film on a body, a carton or another film, through contacts, pins and bonds. It is the
 * mean over the last step, in the world's axes and about that object's centre of mass. Either array may be
 * NULL. */
DN_API bool dn_world_get_film_wrench(const dn_world *world, int film, int object, double force[3],
                                     double torque[3]);

/* Fills a face's outward deflection at (u, v), in m. They run from 0 to 1 along its axes in x, y, z order. */
DN_API bool dn_world_get_deflection(const dn_world *world, int carton, dn_face face, double u, double v,
                                    double *deflection);

/* Fills up to `most` of a carton's natural frequencies, in Hz and the lowest first. Returns how many it
 * has. */
DN_API size_t dn_world_get_frequencies(const dn_world *world, int carton, double *frequencies, size_t most);

/* Fills the triangulated surface, in world coordinates. Its counts and order never change. Either array may
 * be NULL; otherwise it has room for three numbers a vertex or a triangle. */
DN_API bool dn_world_get_surface(const dn_world *world, int object, dn_surface_info *info, double *vertices,
                                 uint32_t *triangles);

/* A saved state is all that changes as the world steps, in one flat buffer. It restores into any world with
 * the same objects, cups, counts of modes and films' meshes, and goes on bit for bit if their parameters are
 * the same too. A refused buffer changes nothing. */
DN_API size_t dn_world_state_size(const dn_world *world);
DN_API dn_status dn_world_save(const dn_world *world, void *buffer, size_t size, dn_error *error);
DN_API dn_status dn_world_restore(dn_world *world, const void *buffer, size_t size, dn_error *error);
DN_API void dn_world_reset(dn_world *world);

#ifdef __cplusplus
}
#endif

#endif
