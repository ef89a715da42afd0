/* Flags and their help, both drawn from parameter tables. */
#ifndef DN_CLI_FLAGS_H
#define DN_CLI_FLAGS_H

#include "cli/command.h"
#include "formats/text/json_in.h"

#include <stdio.h>

/* Reads the words after the command's name, and the task file if one is named. */
invocation parse_arguments(dn_context *context, const command *chosen, int count, const char *const *words,
                           dn_json_file *task_file);

void print_command_help(dn_context *context, FILE *out, const command *chosen);

#endif
