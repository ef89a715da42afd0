/* A sine sweep that starts and ends at rest, and keeps within its stated acceleration. */
#ifndef DN_SIM_MODEL_CHIRP_H
#define DN_SIM_MODEL_CHIRP_H

#include <dunnage/body.h>

/* In m, or in rad for a turn, before the factors of `mix`. */
double dn_chirp_offset(const dn_chirp_def *chirp, double time);

#endif
