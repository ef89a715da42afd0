/* Flags and their help, both drawn from a job's options. */
#ifndef DN_CLI_FLAGS_H
#define DN_CLI_FLAGS_H

#include "cli/command.h"

#include <stdio.h>

/* Reads the words after the command's name. */
invocation parse_arguments(dn_context *context, const command *chosen, int count, const char *const *words);

void print_command_help(dn_context *context, FILE *out, const command *chosen);

#endif
