/* The record of one contact of a film, and the law of its force. */
#ifndef DN_SIM_FILM_CONSTRAINT_H
#define DN_SIM_FILM_CONSTRAINT_H

#include "sim/film/cohesive_zone.h"
#include "sim/film/obstacle.h"
#include "sim/film/sheet.h"

typedef enum dn_film_constraint_kind {
    DN_TOUCH_SKIN,      /* a barrier, with friction */
    DN_CONSTRAINT_PIN,  /* a stiff spring */
    DN_CONSTRAINT_BOND, /* adhesive, which softens and breaks */
    DN_TOUCH_SUPPORT    /* a contact between two obstacles, whose force the guess already has */
} dn_film_constraint_kind;

/* Part of a saved state. */
typedef struct dn_constraint_force {
    double key;
    double pressure; /* the normal force, N */
    vec3 friction;
} dn_constraint_force;

/* What is known of one pair of features during a step. */
typedef struct dn_constraint_cache {
    dn_constraint_force now;
    vec3 anchor;   /* the friction at the start */
    int last_seen; /* the last search that met it */
    int slot;      /* in the hash table */
} dn_constraint_cache;

/* The force is on the first side, and its opposite on the second. */
typedef struct dn_film_constraint {
    wide force, stiffness[3];
    dn_film_constraint_kind kind;
    int vertices[4], first_count, count;
    double weights[4]; /* the second side's are negative */
    dn_attachment grips[2];
    dn_constraint_cache *trial;
    vec3 point, normal; /* the normal is from the second to the first */
    double gap;         /* between the faces */
    vec3 slip; /* of the first side on the second, in this step; for a pin or a bond, how far off it is */
    vec3 known_force; /* of a support */
    double friction;
    double skin, offset;  /* the offset is from the mid-surfaces to the faces */
    double barrier_force; /* the force that halves the skin, N */
    double compliance;    /* of the film itself, across its thickness, m/N */
    bool is_sliding, has_curvature_stiffness;
    double curvature_stiffness[3]; /* on something round: per normal force, a spring from each vertex to the
                                      next, 1/m */
    double spring;                 /* N/m: of a pin or a support, and the least that a solver gives a skin */
    const dn_cohesive_zone *cohesion; /* of a bond */
} dn_film_constraint;

/* The gap that a skin has under a force. It nears zero as the force grows, as a logarithmic barrier's does.
 */
static inline double dn_touch_rest_gap(const dn_film_constraint *constraint, double pressure)
{
    return constraint->skin * constraint->barrier_force / (constraint->barrier_force + pressure) -
           constraint->compliance * pressure;
}

static inline bool dn_attachment_has_dofs(const dn_attachment *attachment)
{
    return attachment->obstacle && attachment->obstacle->count > 0;
}

static inline wide dn_constraint_add_obstacle_move(const dn_film_constraint *constraint, wide move)
{
    for (int side = 0; side < 2; side++)
        if (dn_attachment_has_dofs(&constraint->grips[side]))
            move += wide_of(dn_attachment_move(&constraint->grips[side])) * (side == 0 ? 1.0 : -1.0);
    return move;
}

/* How the first side moves on the second. The obstacles' moves have been spread. */
static inline wide dn_constraint_relative_move(const dn_film_constraint *constraint, const wide *moves)
{
    wide move = wide_all(0);
    for (int k = 0; k < constraint->count; k++)
        move += moves[constraint->vertices[k]] * constraint->weights[k];
    return dn_constraint_add_obstacle_move(constraint, move);
}

static inline void dn_constraint_apply_to_obstacles(const dn_film_constraint *constraint, wide force)
{
    for (int side = 0; side < 2; side++)
        if (dn_attachment_has_dofs(&constraint->grips[side]))
            dn_attachment_apply_force(&constraint->grips[side], v3_of(side == 0 ? force : -force));
}

static inline void dn_constraint_apply_force(const dn_film_constraint *constraint, wide force, wide *forces)
{
    for (int k = 0; k < constraint->count; k++)
        forces[constraint->vertices[k]] += force * constraint->weights[k];
    dn_constraint_apply_to_obstacles(constraint, force);
}

/* The force that the last iteration left it with. */
vec3 dn_touch_force(const dn_film_constraint *constraint);

/* Sets the force and the stiffness. `loads` has the largest force of a touch on each vertex, N. */
void dn_constraint_linearize(dn_film_constraint *constraint, const double *loads, double step);

/* Takes `length` of the way to the forces that a move would leave. Returns how much of them the law does
 * not allow, N. */
double dn_constraint_update_force(const dn_film_constraint *constraint, wide move, double length);

#endif
