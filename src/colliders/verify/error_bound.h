/* Grades a collider: certifies the two-sided Hausdorff error bound of its hulls against a mesh. */
#ifndef DN_COLLIDERS_VERIFY_ERROR_BOUND_H
#define DN_COLLIDERS_VERIFY_ERROR_BOUND_H

#include "colliders/verify/excess.h"
#include "colliders/verify/missing.h"
#include "core/geometry/hull_set.h"

/* Grades the hulls as they are stored. */
dn_grade dn_collider_grade(dn_context *context, const dn_collider *collider,
                           const dn_decomposition_input *input);

/* Returns copies of the hulls in `frame`, which share their triangles with the collider. */
dn_polytope *dn_collider_in_frame(dn_context *context, const dn_collider *collider, dn_frame frame);

/* An error and its tolerance at each of some points, m. */
typedef struct dn_error_samples {
    double *errors, *limits;
} dn_error_samples;

/* Samples the missing at points of the mesh, given the hulls in the input's frame, or else the excess at
 * points of the hulls. The points are in metres. */
dn_error_samples dn_sample_errors(dn_context *context, const dn_decomposition_input *input,
                                  const dn_polytope *hulls, int hull_count, const vec3 *points, int count);

#endif
