/* Makes a command's call, and prints what came of it. */
#ifndef DN_CLI_MAIN_EXECUTE_H
#define DN_CLI_MAIN_EXECUTE_H

#include "cli/command.h"

typedef enum exit_status {
    EXIT_DONE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2
} exit_status;

exit_status execute(dn_context *context, const command *chosen, const invocation *call);

#endif
