/* `dunnage calibrate`: fitting a scene's parameters to logs. */
#ifndef DN_CLI_CALIBRATE_H
#define DN_CLI_CALIBRATE_H

#include "cli/command.h"

extern const command calibrate_command;

#endif
