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

typedef DN_LIST(dn_camera_pose) dn_poses;

/* Rough cameras, the likeliest first and no two alike. `points` sample the figure's surface. */
dn_poses dn_guess_poses(dn_context *context, const dn_silhouette *silhouette, const vec3 *points, int count,
                        int most);

/* Moves the camera until the points fill the silhouette. Sets only a rough `error`. */
void dn_pose_fit_points(dn_context *context, const dn_silhouette *silhouette, const vec3 *points, int count,
                        dn_camera_pose *pose);

/* Moves the camera until the outlines meet, drawing the figure anew `rounds` times. Sets all scores. */
void dn_pose_fit_outline(dn_context *context, const dn_silhouette *silhouette, const dn_render_mesh *figure,
                         int rounds, dn_camera_pose *pose);

/* The best pose, then any that the image cannot tell from it. Never empty. */
dn_poses dn_find_poses(dn_context *context, const dn_silhouette *silhouette, const dn_render_mesh *figure);

bool dn_pose_matches(const dn_camera_pose *pose, const dn_silhouette *silhouette);

/* Of outline, shading and paint together; lower is better. */
double dn_pose_doubt(const dn_camera_pose *pose);

/* So close that no other reading of the image could do better. */
bool dn_pose_is_close(const dn_camera_pose *pose);

/* Keeps up to `most` in their order, dropping each that is turned under `angle` from an earlier one. */
void dn_poses_thin(dn_poses *poses, double angle, int most);
void dn_poses_sort(dn_poses *poses);

#endif
