/* Converts between a carton's modal amplitudes and the deflection of its faces. */
#ifndef DN_SIM_CARTON_DEFLECTION_H
#define DN_SIM_CARTON_DEFLECTION_H

#include "sim/carton/modal_basis.h"

/* Finds the amplitudes that give all the faces these coordinates. Overwrites `q`. */
void dn_modes_fit(const dn_modes *modes, const dn_dense_kernels *dense, double *q, double *amplitudes);

/* Returns the deflection at a point of a face, and its gradient. */
double dn_face_sample(const dn_modes *modes, int face, const double *q, vec3 point, vec3 *gradient);

/* Fills the value of each of the face's shape functions at a point, times `scale`. */
void dn_face_shape_values(const dn_modes *modes, int face, vec3 point, double scale, double *values);

/* Returns the largest absolute deflection on a grid with two cells to each half wave. */
double dn_face_peak(const dn_modes *modes, const double *q);

#endif
