/* What the two Hausdorff error bounds share. Both use branch and bound over whole triangles, so neither
 * rests on sampling: a triangle is bisected until a bound holds for all of it. Coordinates are those of a
 * dn_space. */
#ifndef DN_COLLIDERS_VERIFY_BRANCH_AND_BOUND_H
#define DN_COLLIDERS_VERIFY_BRANCH_AND_BOUND_H

#include "colliders/verify/input.h"
#include "core/geometry/polytope.h"

typedef struct dn_error_bound {
    double lower_bound; /* the largest error at any point evaluated */
    vec3 at;
    double upper_bound; /* certified: no error is larger */
    bool violated;      /* somewhere the error is over the tolerance, or too near it to tell */
} dn_error_bound;

/* Triangles are bisected until the upper bound is within the first fraction of the lower bound, or under
 * the second fraction of the tolerance. */
#define DN_BOUND_RELATIVE_GAP 0.03
#define DN_BOUND_FLOOR 0.2

/* A triangle whose radius is under this fraction of the tolerance is judged by its centroid. */
#define DN_BOUND_MIN_RADIUS 0.002

enum {
    DN_BOUND_STACK = 128,
    DN_SAMPLES_PER_TASK = 64
};

static inline void dn_error_bound_sample(dn_error_bound *result, double error, vec3 at)
{
    if (error > result->lower_bound) {
        result->lower_bound = error;
        result->at = at;
    }
}

static inline void dn_error_bound_merge(dn_error_bound *total, const dn_error_bound *part)
{
    dn_error_bound_sample(total, part->lower_bound, part->at);
    total->upper_bound = dn_max(dn_max(total->upper_bound, part->upper_bound), total->lower_bound);
    total->violated |= part->violated;
}

static inline bool dn_is_measured(const dn_decomposition_input *input, vec3 point)
{
    return !input->zones_only || dn_outward_tolerance(input->field, point) < input->field->rest.outward;
}

/* Returns the upper bound at which a triangle is pruned instead of bisected. */
static inline double dn_prune_threshold(const dn_decomposition_input *input, const dn_error_bound *result,
                                        double tolerance)
{
    if (input->verdict_only && result->violated)
        return INFINITY;
    if ((input->verdict_only || input->zones_only) && !result->violated)
        return tolerance;
    double threshold = dn_max((1 + DN_BOUND_RELATIVE_GAP) * result->lower_bound, DN_BOUND_FLOOR * tolerance);
    return result->violated ? threshold : dn_min(threshold, tolerance);
}

#endif
