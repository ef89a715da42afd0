/* `dunnage run`: simulation of a scene. */
#ifndef DN_CLI_RUN_H
#define DN_CLI_RUN_H

#include "cli/command.h"

extern const command run_command;

#endif
