/* Finds the camera from which a figure looks as a silhouette does. */
#ifndef DN_COLLIDERS_IMAGE_CAMERA_POSE_H
#define DN_COLLIDERS_IMAGE_CAMERA_POSE_H

#include "colliders/image/silhouette.h"
#include "colliders/parts/raster.h"

typedef struct dn_camera_pose {
    dn_camera camera;
    double error;    /* the mean distance between the outlines, pixels */
    double stray;    /* the share of one outline that is far from the other */
    double mismatch; /* the share of the image's shading that the surface's normals do not explain */
    double adrift;   /* the share of the paint that is beside the figure */
} dn_camera_pose;

#define DN_MAX_OUTLIER_FRACTION 0.12 /* of a pose that matches */

typedef DN_LIST(dn_camera_pose) dn_poses;

bool dn_pose_matches(const dn_camera_pose *pose, const dn_silhouette *silhouette);

/* Of outline, shading and paint together; lower is better. */
double dn_pose_doubt(const dn_camera_pose *pose);

/* So close that no other reading of the image could do better. */
bool dn_pose_is_close(const dn_camera_pose *pose);

/* Keeps up to `most` in their order, dropping each that is turned under `angle` from an earlier one. */
void dn_poses_thin(dn_poses *poses, double angle, int most);
void dn_poses_sort(dn_poses *poses);

#endif
