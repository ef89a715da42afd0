/* One constraint on a film (a contact, a pin, a bond or a support), and the law of its force. */
#ifndef DN_SIM_FILM_CONSTRAINT_H
#define DN_SIM_FILM_CONSTRAINT_H

#include "sim/film/cohesive_zone.h"
#include "sim/film/obstacle.h"
#include "sim/film/sheet.h"

typedef enum dn_film_constraint_kind {
    DN_CONSTRAINT_CONTACT, /* a barrier, with friction */
    DN_CONSTRAINT_PIN,     /* a stiff spring */
    DN_CONSTRAINT_BOND,    /* adhesive, which softens and breaks */
    DN_CONSTRAINT_SUPPORT  /* a contact between two obstacles, whose force their prediction already has */
} dn_film_constraint_kind;

/* A constraint's dual variables. Those of contacts are part of the saved state, and warm-start the next step.
 */
typedef struct dn_constraint_force {
    double key;
    double normal_force; /* N */
    vec3 friction;
} dn_constraint_force;

/* What is kept of one pair of features from one CCD pass to the next. */
typedef struct dn_constraint_cache {
    dn_constraint_force now;
    vec3 anchor;   /* the friction force at the start of the step */
    int last_seen; /* the last CCD pass that met it */
    int slot;      /* in the hash table */
} dn_constraint_cache;

/* The force is on the first side, and its opposite on the second. */
typedef struct dn_film_constraint {
    wide force, stiffness[3];
    dn_film_constraint_kind kind;
    int vertices[4], first_count, count;
    double weights[4]; /* the second side's are negative */
    dn_attachment attachments[2];
    dn_constraint_cache *cache;
    vec3 point, normal; /* the normal is from the second to the first */
    double gap;         /* between the faces */
    vec3 slip;          /* relative motion in this step; for a pin or a bond, the offset from its anchor */
    vec3 known_force;   /* a support's force in the prediction */
    double friction;
    double skin, offset;  /* the offset is from the mid-surfaces to the faces */
    double barrier_force; /* the force that halves the gap from `skin`, N */
    double compliance;    /* the film's own, across its thickness, m/N */
    bool is_sliding, has_curvature_stiffness;
    double curvature_stiffness[3]; /* each edge's spring per normal force, 1/m */
    double spring;                 /* a pin's or a support's stiffness, or a contact's minimum penalty, N/m */
    const dn_cohesive_zone *cohesion; /* a bond's law */
} dn_film_constraint;

/* Returns the barrier's gap under a normal force. It nears zero as the force grows, as a logarithmic
 * barrier's does. */
static inline double dn_barrier_gap(const dn_film_constraint *constraint, double normal_force)
{
    return constraint->skin * constraint->barrier_force / (constraint->barrier_force + normal_force) -
           constraint->compliance * normal_force;
}

static inline bool dn_attachment_has_dofs(const dn_attachment *attachment)
{
    return attachment->obstacle && attachment->obstacle->count > 0;
}

static inline wide dn_constraint_add_obstacle_move(const dn_film_constraint *constraint, wide move)
{
    for (int side = 0; side < 2; side++)
        if (dn_attachment_has_dofs(&constraint->attachments[side]))
            move += wide_of(dn_attachment_move(&constraint->attachments[side])) * (side == 0 ? 1.0 : -1.0);
    return move;
}

/* Returns the Jacobian times the moves: how the first side moves on the second. Call dn_obstacle_spread
 * first. */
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
        if (dn_attachment_has_dofs(&constraint->attachments[side]))
            dn_attachment_apply_force(&constraint->attachments[side], v3_of(side == 0 ? force : -force));
}

static inline void dn_constraint_apply_force(const dn_film_constraint *constraint, wide force, wide *forces)
{
    for (int k = 0; k < constraint->count; k++)
        forces[constraint->vertices[k]] += force * constraint->weights[k];
    dn_constraint_apply_to_obstacles(constraint, force);
}

/* Returns the force that the last iteration left it with. */
vec3 dn_constraint_total_force(const dn_film_constraint *constraint);

/* Sets the force and the stiffness, which is its Hessian block. `loads` has the largest normal force on each
 * vertex, N. */
void dn_constraint_linearize(dn_film_constraint *constraint, const double *loads, double step);

/* Updates the dual variables by `length` of the way to the forces that the move predicts. Returns by how much
 * those violated the law, N. */
double dn_constraint_update_force(const dn_film_constraint *constraint, wide move, double length);

#endif
