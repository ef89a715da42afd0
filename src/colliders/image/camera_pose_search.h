/* Camera pose estimation from one silhouette. */
#ifndef DN_COLLIDERS_IMAGE_CAMERA_POSE_SEARCH_H
#define DN_COLLIDERS_IMAGE_CAMERA_POSE_SEARCH_H

#include "colliders/image/camera_pose.h"

/* Returns the best pose, then any that the image cannot tell from it. The list is never empty. */
dn_camera_poses dn_estimate_poses(dn_context *context, const dn_silhouette *silhouette,
                                  const dn_render_mesh *model);

#endif
