#ifndef DN_CORE_MATH_LINEAR_PROGRAM_H
#define DN_CORE_MATH_LINEAR_PROGRAM_H

#include "core/math/vec3.h"

#include <stdbool.h>

/* Solves a linear program in three unknowns: finds the point of the box, behind every plane to within 1e-10,
 * with the least dot(cost, point). Returns false if there is none, or rounding hides it. */
bool dn_minimise_linear(vec3 cost, const dn_plane *planes, int count, dn_aabb box, vec3 *point);

#endif
