/* All of a world's films, their obstacles and their constraints. The barrier solver and Vertex Block Descent
 * both work on this. */
#ifndef DN_SIM_FILM_FILMS_H
#define DN_SIM_FILM_FILMS_H

#include "sim/film/constraint.h"
#include "sim/film/kernels.h"
#include "sim/model/drive.h"

/* What one film reports of a step. It is part of the saved state, so it holds only doubles. */
typedef struct dn_film_stats {
    double stretch, depth, contact_count;
    vec3 pin_force;
} dn_film_stats;

/* The wrench of one film on an obstacle or a film, averaged over the world's step. It is saved too. */
typedef struct dn_wrench {
    vec3 force, torque;
} dn_wrench;

/* What all the films report together. It is saved too. */
typedef struct dn_films_stats {
    double contact_count, iterations;
} dn_films_stats;

typedef struct dn_pin {
    int vertex;
    dn_obstacle *obstacle; /* or NULL */
    const dn_drive *drive; /* used if there is no obstacle */
    vec3 local;            /* in the frame of either */
    int face;              /* the carton's face that it bends with, or -1 */
    int number;            /* the number of its def, from 1 */
    double release, spring;
    vec3 start, goal; /* its position at the start of the step, and a driven pin's at the end */
    bool holds;
} dn_pin;

/* A contact between two obstacles, at the end of their predicted motion. */
typedef struct dn_support {
    dn_obstacle *obstacles[2];
    int faces[2];
    vec3 point, normal, force; /* the normal points to the first obstacle, and the force acts on it */
    vec3 velocity;             /* the first's sliding velocity on the second */
    double gap, stiffness, friction;
} dn_support;

typedef struct dn_constraint_set {
    dn_film_constraint *items; /* contacts, then pins and bonds, then supports */
    int count, capacity;       /* the capacity limits the contacts only */
    double *modal_jacobian;
    int max_face_modes;
    bool has_overflowed;
    dn_constraint_cache *caches; /* pins, supports and bonds come first */
    int cache_count, cache_capacity, fixed_count;
    int *slots, slot_mask; /* a hash table of the caches, by key */
    int ccd_count;         /* CCD passes so far in this step */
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
    const dn_pin **pins_of; /* each vertex's pin, or NULL */
    struct dn_bonds *bonds; /* NULL if no film has adhesive */
    dn_support *supports;
    int support_count, support_capacity;

    /* These point into the saved state. */
    dn_films_stats *stats;
    dn_film_stats *film_stats;
    dn_wrench *wrenches; /* for each film, one an obstacle and then one a film */
    wide *positions, *velocities;
    dn_plane_tensor *tensions;
    dn_constraint_force *contact_forces;

    /* During a step there are two configurations, each of the vertices and then the obstacles' points.
     * `x_feasible` is reached from the start with no intersection. `x_iterate` is the solver's iterate, which
     * may intersect. */
    int point_count;
    wide *x_feasible, *x_iterate;
    double *dofs; /* the obstacles' degrees of freedom (DOFs) at the iterate */
    double step;
    double extra_margin; /* if over 0, CCD also keeps the pairs this far beyond its usual margin, m */
    dn_constraint_set constraints;
} dn_films;

/* What continuous collision detection found on the way from `x_feasible` to `x_iterate`. */
typedef struct dn_ccd_result {
    double time_of_impact; /* as a fraction of the way; 1 if it is all clear */
    double distance_ratio; /* the smallest distance at the iterate, over that at which the faces meet */
    int film, other;       /* that pair; `other` is an obstacle, or a film numbered after those */
} dn_ccd_result;

typedef enum dn_film_status {
    DN_FILM_CONVERGED,
    DN_FILM_UNCONVERGED,
    DN_FILM_BLOCKED, /* an obstacle could not get to its place without crossing a film */
    DN_FILM_NONFINITE
} dn_film_status;

typedef struct dn_film_result {
    dn_film_status status;
    int iterations;
    dn_ccd_result ccd; /* from the last CCD pass */
} dn_film_result;

typedef struct dn_films_def {
    const dn_film_def *films; /* resolved */
    const char *const *prefixes;
    int film_count;
    dn_obstacle *obstacles; /* in the pool, with their constant fields and their start set */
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

/* Calls dn_obstacle_spread on each obstacle that is involved. */
static inline void dn_films_spread(const dn_films *films, const double *dofs)
{
    for (const dn_obstacle *o = films->obstacles; o < films->obstacles + films->obstacle_count; o++)
        if (o->is_involved)
            dn_obstacle_spread(o, films->dense, dofs);
}

/* Leaves the films' starting positions in `x_feasible`, and their velocities in `x_iterate`. */
dn_films *dn_films_build(dn_context *context, dn_pool *pool, const dn_films_def *def);

/* Returns the fastest rate at which an edge rotates or stretches, 1/s. */
double dn_films_max_edge_rate(const dn_films *films);

/* Returns a box round the films' positions now and after a step at their present velocities. */
dn_aabb dn_films_swept_aabb(const dn_films *films, double step);

/* Puts the feasible points at the start, and the obstacles' iterates at their predicted poses. */
void dn_films_begin(dn_films *films, double time, double step);
void dn_films_place_obstacles(dn_films *films);

/* Sets each vertex's inertial Hessian block, with air drag, N/m, and the constant force of its weight and
 * momentum, N. Its iterate starts at constant velocity, or follows its pin. */
void dn_films_find_inertia(const dn_films *films, vec3 gravity, wide (*inertias)[3], wide *inertial_forces);

/* These find the generalized forces on the obstacles' DOFs. Apply the constraints' forces between the two
 * calls. */
void dn_films_begin_obstacle_forces(const dn_films *films, double *forces);
void dn_films_end_obstacle_forces(const dn_films *films, double *forces);

/* Saves the constraints' forces for warm starting, and adds them to the reports. This solve covers the
 * fraction `weight` of the world's step. */
void dn_films_commit(dn_films *films, double weight);

#endif
