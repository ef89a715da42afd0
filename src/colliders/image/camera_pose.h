/* A camera pose, and the scores of its fit to a silhouette. */
#ifndef DN_COLLIDERS_IMAGE_CAMERA_POSE_H
#define DN_COLLIDERS_IMAGE_CAMERA_POSE_H

#include "colliders/image/silhouette.h"
#include "colliders/parts/raster.h"

typedef struct dn_camera_pose {
    dn_camera camera;
    double error;            /* the mean distance between the outlines, pixels */
    double outlier_fraction; /* how much of one outline is far from the other */
    double shading_error;    /* fraction of the shading's variance that the normals do not explain */
    double paint_outside;    /* fraction of the paint that is beside the mesh */
} dn_camera_pose;

#define DN_MAX_OUTLIER_FRACTION 0.12 /* of a pose that matches */

typedef DN_LIST(dn_camera_pose) dn_camera_poses;

bool dn_pose_matches(const dn_camera_pose *pose, const dn_silhouette *silhouette);

/* Combines the errors of outline, shading and paint. Lower is better. */
double dn_pose_cost(const dn_camera_pose *pose);

/* Tests whether the fit is so close that no other segmentation of the image could do better. */
bool dn_pose_is_close(const dn_camera_pose *pose);

/* Keeps up to `max_count` poses in order, and drops each that is within `angle` radians of an earlier one. */
void dn_poses_deduplicate(dn_camera_poses *poses, double angle, int max_count);
void dn_poses_sort(dn_camera_poses *poses);

#endif
