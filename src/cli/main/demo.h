#ifndef DN_CLI_MAIN_DEMO_H
#define DN_CLI_MAIN_DEMO_H

#include "cli/command.h"

extern const command demo_command;

#endif
