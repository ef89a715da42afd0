/* `dunnage collide`: convex decomposition of meshes, with files for each engine. */
#ifndef DN_CLI_COLLIDE_H
#define DN_CLI_COLLIDE_H

#include "cli/command.h"

extern const command collide_command;

#endif
