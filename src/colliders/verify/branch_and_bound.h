/* The two errors of a set of hulls, by branch and bound over whole triangles. Nothing is sampled: a
 * triangle is halved until a bound holds for all of it. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_VERIFY_BRANCH_AND_BOUND_H
#define DN_COLLIDERS_VERIFY_BRANCH_AND_BOUND_H

#include "colliders/verify/input.h"
#include "core/geometry/polytope.h"

typedef struct dn_measure {
    double found; /* the largest error at any point looked at */
    vec3 at;
    double bound; /* none is larger */
    bool broken;  /* somewhere it is over the tolerance, or too near it to tell */
} dn_measure;

/* Triangles are halved until `bound` is within this share of `found`, or under this share of the tolerance.
 */
#define DN_MEASURE_PRECISION 0.03
#define DN_MEASURE_FLOOR 0.2

/* A triangle this small, as a share of the tolerance, is judged by its centre. */
#define DN_MEASURE_SMALLEST 0.002

enum {
    DN_MEASURE_STACK = 128
};

static inline void dn_measure_note(dn_measure *measure, double error, vec3 at)
{
    if (error > measure->found) {
        measure->found = error;
        measure->at = at;
    }
}

static inline void dn_measure_merge(dn_measure *total, const dn_measure *part)
{
    dn_measure_note(total, part->found, part->at);
    total->bound = dn_max(dn_max(total->bound, part->bound), total->found);
    total->broken |= part->broken;
}

static inline bool dn_is_measured(const dn_decomposition_input *job, vec3 point)
{
    return !job->zones_only || dn_field_outward(job->field, point) < job->field->rest.outward;
}

/* The bound that ends the halving of a triangle. */
static inline double dn_measure_goal(const dn_decomposition_input *job, const dn_measure *measure,
                                     double tolerance)
{
    if (job->zones_only && !measure->broken)
        return tolerance;
    double goal = dn_max((1 + DN_MEASURE_PRECISION) * measure->found, DN_MEASURE_FLOOR * tolerance);
    return measure->broken ? goal : dn_min(goal, tolerance);
}

#endif
