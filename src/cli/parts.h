/* `dunnage parts`: the parts that tasks can name. */
#ifndef DN_CLI_PARTS_H
#define DN_CLI_PARTS_H

#include "cli/command.h"

extern const command parts_command;

#endif
