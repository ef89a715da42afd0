/* `dunnage envelope`: the wrenches that a grasp holds. */
#ifndef DN_CLI_ENVELOPE_H
#define DN_CLI_ENVELOPE_H

#include "cli/command.h"

extern const command envelope_command;

#endif
