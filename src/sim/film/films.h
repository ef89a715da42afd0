/* All of a world's films, what they touch, and the records of where they do. No solver is named here. */
#ifndef DN_SIM_FILM_FILMS_H
#define DN_SIM_FILM_FILMS_H

#include "sim/film/constraint.h"
#include "sim/film/kernels.h"
#include "sim/model/drive.h"

/* Part of a saved state, and of doubles only. */
typedef struct dn_film_memory {
    double stretch, depth, touch_count;
    vec3 pin_force;
} dn_film_memory;

/* The same. Of one film on an obstacle or a film, the mean over the world's step. */
typedef struct dn_wrench {
    vec3 force, torque;
} dn_wrench;

/* The same. */
typedef struct dn_films_stats {
    double touch_count, iterations;
} dn_films_stats;

typedef struct dn_pin {
    int vertex;
    dn_obstacle *obstacle; /* or NULL */
    const dn_drive *drive; /* if there is no obstacle */
    vec3 local;            /* in the frame of either */
    int face;              /* of a carton, that it bends with; or -1 */
    int number;            /* of the def that took it, from 1 */
    double release, spring;
    vec3 start, goal; /* where it is at the start of the step, and a driven one at the end */
    bool holds;
} dn_pin;

/* Where two obstacles touched at the end of the guess. */
typedef struct dn_support {
    dn_obstacle *obstacles[2];
    int faces[2];
    vec3 point, normal, force; /* toward the first, and on it */
    vec3 velocity;             /* of the first on the second, if they slide */
    double gap, stiffness, friction;
} dn_support;

typedef struct dn_constraint_set {
    dn_film_constraint *items; /* the skins, then the pins and the bonds, then the supports */
    int count, capacity;       /* the capacity is for skins */
    double *modal_jacobian;
    int max_face_modes;
    bool has_overflowed;
    dn_constraint_cache *caches; /* those of the pins, the supports and the bonds are first */
    int cache_count, cache_capacity, fixed_count;
    int *slots, slot_mask; /* a hash table of the trials, by key */
    int ccd_count;         /* counts the searches of a step */
} dn_constraint_set;

typedef struct dn_films {
    const dn_film_kernels *kernels;
    const dn_dense_kernels *dense;
    dn_sheet sheet;
    dn_membrane membrane;
    dn_bending bending;
    dn_surfaces surfaces;
    dn_obstacle *obstacles;
    int obstacle_count, dof_count;
    dn_pin *pins;
    int pin_count;
    int *pin_numbers;       /* for each vertex, the number of the pin that holds it now, or 0 */
    const dn_pin **pins_of; /* each vertex; NULL if it has none */
    struct dn_bonds *bonds; /* NULL if no film has adhesive */
    dn_support *supports;
    int support_count, support_capacity;

    /* In the state. */
    dn_films_stats *memory;
    dn_film_memory *film_memories;
    dn_wrench *wrenches; /* for each film, one an obstacle and then one a film */
    wide *positions, *velocities;
    dn_plane_tensor *tensions;
    dn_constraint_force *touch_memories;

    /* During a step: the vertices, and then the obstacles' points. Nothing crosses on the way from the start
     * to `safe`. `target` is where the solver would have them. */
    int point_count;
    wide *safe, *target;
    double *unknowns; /* of the obstacles, at the target */
    double step;
    double extra_margin; /* if over 0, a search keeps all that is this far beyond its usual reach, m */
    dn_constraint_set touches;
} dn_films;

/* What a search found on the way from `safe` to `target`. */
typedef struct dn_clearance {
    double time_of_impact; /* of the way that is clear */
    double nearness;       /* the least distance at the target, as a share of that at which faces touch */
    int film, other;       /* of that pair; the other is an obstacle, or a film after those */
} dn_clearance;

typedef enum dn_film_status {
    DN_FILM_CONVERGED,
    DN_FILM_UNCONVERGED,
    DN_FILM_BLOCKED, /* an obstacle could not get to its place without crossing a film */
    DN_FILM_NONFINITE
} dn_film_status;

typedef struct dn_film_result {
    dn_film_status end;
    int iterations;
    dn_clearance clearance; /* of the last search */
} dn_film_result;

typedef struct dn_films_def {
    const dn_film_def *films; /* resolved */
    const char *const *prefixes;
    int film_count;
    dn_obstacle *obstacles; /* in the pool, with what the world sets once, and their start */
    int obstacle_count;
    int (*find_obstacle)(const void *user, const char *name); /* -1 if there is none */
    const void *user;
    int contact_capacity; /* 0: from the vertices */
    int support_capacity;
} dn_films_def;

static inline dn_wrench *dn_wrench_of(const dn_films *films, int film, int other)
{
    return &films->wrenches[(size_t)film * (size_t)(films->obstacle_count + films->sheet.film_count) +
                            (size_t)other];
}

/* films.c. The films' starting points are left in `safe`, and their velocities in `target`. */
dn_films *dn_films_build(dn_context *context, dn_pool *pool, const dn_films_def *def);

/* The fastest that an edge turns or stretches, 1/s. */
double dn_films_turning(const dn_films *films);

/* Round where the films are, and where they would be after a step. */
dn_box dn_films_reach(const dn_films *films, double step);

/* Puts everything at the start, and the obstacles' targets at their guess. */
void dn_films_begin(dn_films *films, double time, double step);
void dn_films_place_obstacles(dn_films *films);

/* Sets each vertex's resistance to a move, with the air's, N/m, and the pull of its weight and momentum, N.
 * Its target goes on as it was going, or with its pin. */
void dn_films_find_inertia(const dn_films *films, vec3 gravity, wide (*inertias)[3], wide *pulls);

/* The forces on the obstacles' unknowns. Touches push on their grips between the two. */
void dn_films_begin_obstacle_forces(const dn_films *films, double *forces);
void dn_films_end_obstacle_forces(const dn_films *films, double *forces);

/* Keeps the forces of the touches, which count for `weight` of the world's step. */
void dn_films_commit(dn_films *films, double weight);

#endif
