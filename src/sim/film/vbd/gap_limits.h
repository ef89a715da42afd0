/* Lower bounds on the contacts' gaps, which `contact_skin_entry` sets. */
#ifndef DN_SIM_FILM_VBD_GAP_LIMITS_H
#define DN_SIM_FILM_VBD_GAP_LIMITS_H

#include "sim/film/vbd/vbd.h"

/* Sets the bounds for an iteration. If `is_first`, they follow the gaps at the start of the step. */
void dn_vbd_limit_entry(const dn_vbd *vbd, bool is_first);

/* Sets the bounds that hold after strain limiting. */
void dn_vbd_limit_projection(const dn_vbd *vbd);

/* Moves vertices back out until each gap is at its bound or over it. */
void dn_vbd_enforce_gap_limits(const dn_vbd *vbd);

#endif
