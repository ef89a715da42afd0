#ifndef DN_CLI_DEMO_H
#define DN_CLI_DEMO_H

#include "command/command.h"

extern const command demo_command;

#endif
