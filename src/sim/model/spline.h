/* A smooth path through timed poses: a cubic spline of the position and of the quaternion. */
#ifndef DN_SIM_MODEL_SPLINE_H
#define DN_SIM_MODEL_SPLINE_H

#include <dunnage/body.h>

#include "core/base/pool.h"
#include "core/math/quat.h"

#define DN_POSE_LEVER 0.2        /* m; a rotation counts as the movement of a point this far out */
#define DN_LOGGED_INTERVAL 0.051 /* s; poses this close are a log's, and sparser ones may be waypoints */

enum {
    DN_MAX_SAMPLES = 5000000,
    DN_SPLINE_VALUES = 7
};

typedef struct dn_knot {
    double time; /* since the first, s */
    double values[DN_SPLINE_VALUES], slopes[DN_SPLINE_VALUES];
} dn_knot;

typedef struct dn_spline {
    dn_knot *knots;
    int count;
} dn_spline;

/* Converts a pose whose quaternion is already normalised, such as one from a world. */
static inline dn_placement dn_placement_of_unit_pose(const dn_pose *pose)
{
    return (dn_placement){v3_load(pose->position), {pose->orientation[0], v3_load(pose->orientation + 1)}};
}

static inline dn_placement dn_placement_of_pose(const dn_pose *pose)
{
    dn_placement place = dn_placement_of_unit_pose(pose);
    place.rotation = q_normalize(place.rotation);
    return place;
}

/* `name` names the samples in a failure's message. */
dn_spline dn_spline_build(dn_context *context, dn_pool *pool, const char *name, const dn_pose_sample *samples,
                          size_t count);

/* Times outside the spline give the nearer end. */
dn_placement dn_spline_at(const dn_spline *spline, double time);

static inline double dn_spline_duration(const dn_spline *spline)
{
    return spline->knots[spline->count - 1].time;
}

#endif
