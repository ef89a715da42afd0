/* Prints the results of a calibration for a person. */
#ifndef DN_CLI_MAIN_PRINT_CALIBRATION_H
#define DN_CLI_MAIN_PRINT_CALIBRATION_H

#include "report/calibration.h"

void print_calibration(dn_context *context, const dn_calibration *self, const char *title,
                       const char *folder);

#endif
