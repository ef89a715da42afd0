/* Detects outliers in a tool's logged pose, such as a row that a logger filled with zeros. If it were taken
 * for noise, one such jump would have all of the motion smoothed away. */
#ifndef DN_FORMATS_LOG_JUMPS_H
#define DN_FORMATS_LOG_JUMPS_H

#include <dunnage/body.h>

typedef struct dn_pose_jump {
    int pose;        /* that it ends at; 0 if there is none */
    double distance; /* m */
} dn_pose_jump;

/* The times rise, and the quaternions are of unit length. */
dn_pose_jump dn_first_pose_jump(const dn_pose_sample *samples, int count);

#endif
