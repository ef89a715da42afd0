/* Pressure-sensitive adhesive: its coating, its wet-out, and its cohesive zone bonds. docs/films.md has the
 * model. */
#ifndef DN_SIM_FILM_BONDS_H
#define DN_SIM_FILM_BONDS_H

#include "sim/film/films.h"

/* One vertex's bond. It is part of the saved state, so it holds only doubles. */
typedef struct dn_bond_state {
    double bonded_to;    /* one more than the obstacle that it is bonded to; 0 if there is none */
    double face;         /* the carton's face that the anchor bends with, or -1 */
    vec3 anchor, normal; /* in the obstacle's frame */
    double max_opening;  /* so far, which sets the damage, m */
    double dwell;        /* time under enough pressure, s */
    double wet_out;
} dn_bond_state;

/* One film's adhesive loads, averaged over the world's step. They are saved too. */
typedef struct dn_label_state {
    double roller_load; /* N/m */
    double peel_force;  /* N */
} dn_label_state;

/* What one vertex lies on, and how it was pressed, in the step just taken. */
typedef struct dn_bearing {
    vec3 outward;           /* the normal of the face that has the adhesive */
    dn_obstacle *substrate; /* NULL if that face is near none */
    int face;
    vec3 normal;                    /* the substrate's normal */
    double height;                  /* the mid-surface's height over the substrate, m */
    double weight;                  /* the vertex's weight in the contact that gave those */
    double front_force, back_force; /* on the adhesive, and on the other face, N */
    bool is_rolled;                 /* a rubber roller is over it, and sets its pressure */
    double dwell, dose;             /* the time under enough pressure, s, and its integral, Pa s */
} dn_bearing;

typedef struct dn_bonds {
    dn_adhesive_def *adhesives;  /* one a film, resolved; `size` is 0 where there is none */
    dn_cohesive_zone *cohesions; /* one a vertex; `failure_opening` is 0 where there is no adhesive */
    int count;                   /* vertices that have adhesive */
    dn_bearing *bearings;
    bool *are_holding; /* scratch, for each obstacle */

    /* These point into the saved state. */
    dn_bond_state *states;
    dn_label_state *labels;
} dn_bonds;

static inline bool dn_has_adhesive(const dn_bonds *bonds, int vertex)
{
    return bonds->cohesions[vertex].failure_opening > 0;
}

/* Returns the obstacle that the vertex is bonded to, or NULL. */
static inline dn_obstacle *dn_bond_substrate(const dn_films *films, int vertex)
{
    int bonded_to = (int)films->bonds->states[vertex].bonded_to;
    return bonded_to > 0 ? &films->obstacles[bonded_to - 1] : NULL;
}

/* Returns NULL if no film has adhesive. */
dn_bonds *dn_bonds_build(dn_context *context, dn_pool *pool, const dn_films *films, const dn_films_def *def);

/* Bonds the films whose adhesive starts wet. It rebuilds the constraint set. */
void dn_bonds_start(dn_context *context, dn_films *films, const char *const *prefixes);

/* Damages, breaks, wets and forms bonds. Call it after dn_films_commit. */
void dn_bonds_commit(dn_films *films, double weight);

/* Fills the fields of the state that concern adhesive. */
void dn_bonds_describe(const dn_films *films, int film, dn_film_state *state);

#endif
