/* The speed margin: how much faster a world's trajectories could be played before a grasp fails.
 * docs/cartons.md has the rule. */
#ifndef DN_STUDY_MARGIN_SPEED_LIMIT_H
#define DN_STUDY_MARGIN_SPEED_LIMIT_H

#include <dunnage/world.h>

#include "core/base/context.h"

typedef enum dn_speed_outcome {
    DN_SPEED_HELD,
    DN_SPEED_LOST,
    DN_SPEED_MISSED, /* something was never picked up */
    DN_SPEED_INVALID
} dn_speed_outcome;

typedef struct dn_speed_trial {
    double factor; /* on the speed of every trajectory */
    dn_speed_outcome outcome;
    double slip; /* the largest slip of any lip, m */

    /* These describe a failure. They are NaN, -1 or NULL where they do not apply. */
    double time; /* s */
    int gripper, object, first_cup;
    const char *kind; /* slide, peel or pull-off */
} dn_speed_trial;

typedef struct dn_speed_search {
    /* Creates the world with its trajectories faster by the factor. Threads call it at once. */
    void (*create)(dn_context *context, double factor, dn_world **world, const void *argument);
    const void *argument;
    dn_world **live; /* one a thread; the caller destroys what a failure leaves in them */
    double duration; /* the run's duration at a factor of 1, s */
    bool is_thorough;
} dn_speed_search;

typedef struct dn_speed_limit {
    DN_LIST(dn_speed_trial) trials; /* by rising factor; none if no trajectory begins within the duration */
    const dn_speed_trial *fastest;  /* that holds, as do all slower ones; NULL if none does */
    const dn_speed_trial *failure;  /* the next; NULL if the search ended with none */
    const dn_speed_trial *unslid;   /* as `fastest`, but with no lip past DN_SLIDE */
    bool holds;                     /* at a factor of 1 */
} dn_speed_limit;

typedef struct dn_played_span {
    double start, end; /* the first trajectory's start and the last's end, s; infinite if there is none */
    double slowest, fastest; /* their speed factors */
} dn_played_span;

dn_played_span dn_world_played_span(const dn_world *world);

/* Returns 0 unless the object follows a trajectory. */
double dn_world_played_speed(const dn_world *world, int object);

dn_speed_limit dn_find_speed_limit(dn_context *context, const dn_speed_search *search);

#endif
