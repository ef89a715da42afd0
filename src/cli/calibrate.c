#include "cli/command.h"

const command calibrate_command = {.name = "calibrate"};
