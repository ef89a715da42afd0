#include "cli/command.h"

const command envelope_command = {.name = "envelope"};
