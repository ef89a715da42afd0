/* The simulation loop of a run. Each thread takes one world at a time from its start to its end, so memory
 * does not grow with the count of worlds. */
#ifndef DN_CLI_RUN_WORLDS_H
#define DN_CLI_RUN_WORLDS_H

#include "cli/scene_run.h"

double spread_value(dn_context *context, const scene_run *self, const spread *range, int world);

/* One a set, with this world's values of the ranges. */
dn_scene_change *world_changes(dn_context *context, const scene_run *self, int world);

/* Creates one of the run's worlds in this thread's place in `live`. */
dn_scene_world *create_world(dn_context *context, scene_run *self, int world);
void destroy_world(dn_scene_world *live);

/* Steps every world to its end, and records the first. */
void run_worlds(dn_context *context, scene_run *self);

/* "world 3 (box.contents.mass=5)" */
const char *world_title(dn_context *context, const scene_run *self, int index);

#endif
