/* Finds the grasp margin of each world whose grippers follow trajectories, and its fastest speed. */
#ifndef DN_CLI_RUN_MARGIN_H
#define DN_CLI_RUN_MARGIN_H

#include "cli/scene_run.h"

void find_margins(dn_context *context, scene_run *self);
void put_margin(dn_json_out *json, const scene_run *self, const world_result *result);

/* Prints those of the world with the lowest margin. */
void print_margins(dn_context *context, const scene_run *self);

#endif
