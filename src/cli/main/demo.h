/* `dunnage demo`, which runs the other commands on built-in examples. */
#ifndef DN_CLI_MAIN_DEMO_H
#define DN_CLI_MAIN_DEMO_H

#include "cli/main/execute.h"

extern const command demo_command;

/* `program` is the command as it was typed. */
exit_status run_demo(dn_context *context, const invocation *call, const char *program);

#endif
