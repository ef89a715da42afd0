/* Prints the report of `collide` or `check` for a person. */
#ifndef DN_CLI_MAIN_PRINT_COLLIDER_H
#define DN_CLI_MAIN_PRINT_COLLIDER_H

#include "formats/task/report_file.h"

void print_collider(dn_context *context, const dn_report *report, const char *folder);

#endif
