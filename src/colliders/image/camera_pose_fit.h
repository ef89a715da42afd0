/* Refines a camera pose against a silhouette. */
#ifndef DN_COLLIDERS_IMAGE_CAMERA_POSE_FIT_H
#define DN_COLLIDERS_IMAGE_CAMERA_POSE_FIT_H

#include "colliders/image/camera_pose.h"

/* Moves the camera until the points fill the silhouette. Sets only a rough `error`. */
void dn_pose_fit_points(dn_context *context, const dn_silhouette *silhouette, const vec3 *points, int count,
                        dn_camera_pose *pose);

/* Moves the camera until the outlines meet, rendering the mesh anew `rounds` times. Sets all scores. */
void dn_pose_fit_outline(dn_context *context, const dn_silhouette *silhouette, const dn_render_mesh *model,
                         int rounds, dn_camera_pose *pose);

#endif
