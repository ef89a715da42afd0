/* Pressure-sensitive adhesive: where it is, what has pressed it, and what it holds. docs/films.md has the
 * model. */
#ifndef DN_SIM_FILM_BONDS_H
#define DN_SIM_FILM_BONDS_H

#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"
#include "sim/film/films.h"
#include "sim/film/penetration.h"

/* Of one vertex. Part of a saved state, and of doubles only. */
typedef struct dn_bond_memory {
    double holder;       /* one more than the obstacle that it is bonded to; 0 if there is none */
    double face;         /* of a carton, that the anchor bends with; or -1 */
    vec3 anchor, normal; /* in the obstacle's frame */
    double max_opening;  /* opening so far, m */
    double dwell;        /* under enough pressure, s */
    double wet_out;
} dn_bond_memory;

/* Of one film; the same. Each is the mean over the world's step. */
typedef struct dn_label_state {
    double roller_load; /* N/m */
    double peel_force;  /* N */
} dn_label_state;

/* What one vertex lies on, and how it was pressed, in the step just taken. */
typedef struct dn_bearing {
    vec3 outward;           /* from the face that has the adhesive */
    dn_obstacle *substrate; /* NULL if that face is near none */
    int face;
    vec3 normal;                    /* of the substrate */
    double height;                  /* of the mid-surface over it, m */
    double weight;                  /* of the vertex in the touch that those are from */
    double front_force, back_force; /* on the adhesive, and on the other face, N */
    bool is_rolled;                 /* a rubber roller is over it, and sets its pressure */
    double dwell, dose;             /* the time under enough pressure, s, and its integral, Pa s */
} dn_bearing;

typedef struct dn_bonds {
    dn_adhesive_def *adhesives;  /* of each film, resolved; of size 0 where there is none */
    dn_cohesive_zone *cohesions; /* of each vertex, with no reach where there is no adhesive */
    int count;                   /* of the vertices that have some */
    dn_bearing *bearings;
    bool *are_holding; /* scratch, for each obstacle */

    /* In the state. */
    dn_bond_memory *memories;
    dn_label_state *labels;
} dn_bonds;

static inline bool dn_has_adhesive(const dn_bonds *bonds, int vertex)
{
    return bonds->cohesions[vertex].failure_opening > 0;
}

/* Returns the obstacle that the vertex is bonded to, or NULL. */
static inline dn_obstacle *dn_bond_substrate(const dn_films *films, int vertex)
{
    int holder = (int)films->bonds->memories[vertex].holder;
    return holder > 0 ? &films->obstacles[holder - 1] : NULL;
}

/* Returns NULL if no film has adhesive. */
dn_bonds *dn_bonds_build(dn_context *context, dn_pool *pool, const dn_films *films, const dn_films_def *def);

/* Bonds the films that start so, and replaces the touches. */
void dn_bonds_start(dn_context *context, dn_films *films, const char *const *prefixes);

/* Follows dn_films_commit: damages, breaks, wets and forms bonds. */
void dn_bonds_commit(dn_films *films, double weight);

/* Fills the fields that are of adhesive. */
void dn_bonds_describe(const dn_films *films, int film, dn_film_state *state);

#endif
