/* Health checks, which flag a step that is inaccurate and roll back one that is invalid. */
#ifndef DN_SIM_DYNAMICS_HEALTH_H
#define DN_SIM_DYNAMICS_HEALTH_H

#include "sim/dynamics/object.h"

/* The speed limit, in m/s. A carton that is dropped with no floor takes five minutes to reach it. */
#define DN_MAX_SPEED 3000.0

/* What the substeps of one step found. */
typedef struct dn_step_diagnostics {
    uint32_t flags;
    int objects[32];           /* for each flag, the first object that raised it */
    double depth, depth_ratio; /* the deepest penetration in m, and the worst ratio to the limit */
    int deepest;
} dn_step_diagnostics;

void dn_raise_flag(dn_world *world, dn_health_flag flag, const dn_object *object);
void dn_record_penetration(dn_world *world, double depth, double thickness, const dn_object *object);
/* Keeps the state that an INVALID step rolls back to. */
void dn_begin_step(dn_world *world);
void dn_check_step_health(dn_world *world);
/* Freezes the world with NONFINITE. It is for bad input on a GPU or in a batch, where no error can be
 * returned. */
void dn_invalidate(dn_world *world, const dn_object *object);

#endif
