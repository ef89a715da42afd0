/* Low-pass filters recorded poses, whose noise an interpolating spline would turn into acceleration. */
#ifndef DN_STUDY_MARGIN_SMOOTHING_H
#define DN_STUDY_MARGIN_SMOOTHING_H

#include <dunnage/body.h>

#include "core/base/context.h"

typedef struct dn_smoothed {
    dn_pose_sample *samples; /* in the context; they span the same times */
    int count;
    double cutoff;        /* the frequency that is halved, Hz; 0 if the poses are as they were */
    double moved, turned; /* the most by which it misses a recorded pose, m and rad */
    int outliers;         /* poses that were left out */
    double first_outlier; /* s since the first pose */
} dn_smoothed;

/* `cutoff` is in Hz, 0 for no smoothing, or DN_AUTO to choose it from the noise. The times must rise, and the
 * quaternions be of unit length. `name` is the recording's in a failure's message. */
dn_smoothed dn_smooth_poses(dn_context *context, const char *name, const dn_pose_sample *samples, int count,
                            double cutoff);

#endif
