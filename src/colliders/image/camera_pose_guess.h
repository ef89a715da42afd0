/* Initial guesses for camera pose estimation. */
#ifndef DN_COLLIDERS_IMAGE_CAMERA_POSE_GUESS_H
#define DN_COLLIDERS_IMAGE_CAMERA_POSE_GUESS_H

#include "colliders/image/camera_pose.h"

/* Returns rough poses, the likeliest first and no two alike. `points` sample the mesh's surface. */
dn_camera_poses dn_guess_poses(dn_context *context, const dn_silhouette *silhouette, const vec3 *points,
                               int count, int max_count);

#endif
