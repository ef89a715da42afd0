/* Prints the parts of a mesh for a person. */
#ifndef DN_CLI_MAIN_PRINT_PARTS_H
#define DN_CLI_MAIN_PRINT_PARTS_H

#include "report/parts_file.h"

void print_parts(dn_context *context, const dn_part_listing *self, const char *folder);

#endif
