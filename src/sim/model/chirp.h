/* A sine sweep that starts and ends at rest, and keeps within its stated acceleration. */
#ifndef DN_SIM_MODEL_CHIRP_H
#define DN_SIM_MODEL_CHIRP_H

#include <dunnage/body.h>

/* Returns the displacement in m, or in rad for a rotation, before the factors of `mix`. */
double dn_chirp_offset(const dn_chirp_def *chirp, double time);

#endif
