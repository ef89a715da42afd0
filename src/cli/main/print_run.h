/* Prints the results of a run for a person. */
#ifndef DN_CLI_MAIN_PRINT_RUN_H
#define DN_CLI_MAIN_PRINT_RUN_H

#include "report/run_result.h"

void print_run(dn_context *context, const dn_run_result *self, const char *title, const char *folder);

#endif
