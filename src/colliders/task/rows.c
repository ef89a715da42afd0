/* The choices of the shared parameter rows. */
#include "colliders/task/rows.h"

const char *const dn_unit_choices[] = {"auto", "m", "cm", "mm", "in", NULL};
const char *const dn_up_choices[] = {"auto", "x", "y", "z", NULL};
