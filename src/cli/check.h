/* `dunnage check`: the error bounds of any tool's hulls. */
#ifndef DN_CLI_CHECK_H
#define DN_CLI_CHECK_H

#include "cli/command.h"

extern const command check_command;

#endif
