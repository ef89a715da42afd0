/* Prints a mesh's report for people. */
#ifndef DN_CLI_MESH_COMMAND_SUMMARY_H
#define DN_CLI_MESH_COMMAND_SUMMARY_H

#include "cli/mesh_command.h"

/* Prints the report as the options ask, with its warnings and failed checks. */
void print_job(dn_context *context, mesh_job *job);

#endif
