/* Converts between a carton's modal amplitudes and the deflection of its faces. */
#ifndef DN_SIM_CARTON_DEFLECTION_H
#define DN_SIM_CARTON_DEFLECTION_H

#include "sim/carton/modal_basis.h"

/* The amplitudes that give all the faces these q. Uses up `q`. */
void dn_modes_fit(const dn_modes *modes, const dn_dense_kernels *dense, double *q, double *amplitudes);

/* Returns the deflection at a point of a face, and its gradient. */
double dn_face_sample(const dn_modes *modes, int face, const double *q, vec3 point, vec3 *gradient);

/* How much each of the face's modes stands out at a point of it, times `scale`. */
void dn_face_shares(const dn_modes *modes, int face, vec3 point, double scale, double *values);

/* The largest size of the deflection on a grid of twice the waves. */
double dn_face_peak(const dn_modes *modes, const double *q);

#endif
