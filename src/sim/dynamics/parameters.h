/* The parameter tables of dn_world_def and dn_load_def. A row's name is its key in a scene file. */
#ifndef DN_SIM_DYNAMICS_PARAMETERS_H
#define DN_SIM_DYNAMICS_PARAMETERS_H

#include <dunnage/world.h>

#include "sim/model/parameters.h"

dn_table dn_world_table(void);
dn_table dn_load_table(void); /* all but `on` and `face` */

/* Returns "+x", "-x" and so on, or NULL past the last face. */
const char *dn_face_name(int face);

static inline const char *dn_health_state_name(dn_health_state state)
{
    return (const char *const[]){"OK", "DEGRADED", "INVALID"}[state];
}

#endif
