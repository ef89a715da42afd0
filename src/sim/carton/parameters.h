/* The parameter tables of dn_carton_def. A row's name is its key in a scene file. */
#ifndef DN_SIM_CARTON_PARAMETERS_H
#define DN_SIM_CARTON_PARAMETERS_H

#include <dunnage/carton.h>

#include "sim/model/parameters.h"

dn_table dn_carton_table(void);
dn_table dn_board_table(void);    /* under "board" */
dn_table dn_contents_table(void); /* under "contents" */

/* Validates the def, and replaces each DN_AUTO. */
void dn_carton_def_resolve(dn_context *context, dn_carton_def *def, const char *prefix);

/* Refuses meshed cartons, which are too slow for a study of thousands of runs. */
void dn_refuse_meshed_cartons(dn_context *context, const dn_carton_def *const *cartons, size_t count);

#endif
