/* Scores, sorts and deduplicates camera poses. */
#include "colliders/image/camera_pose.h"

#include <stdlib.h>

#define MAX_ERROR 0.003 /* fraction of the object's size, beyond half a pixel */

bool dn_pose_matches(const dn_camera_pose *pose, const dn_silhouette *silhouette)
{
    return pose->outlier_fraction <= DN_MAX_OUTLIER_FRACTION &&
           pose->error <= 0.5 + MAX_ERROR * silhouette->size;
}

bool dn_pose_is_close(const dn_camera_pose *pose)
{
    return pose->outlier_fraction <= DN_MAX_OUTLIER_FRACTION / 12 && pose->error <= 0.5 &&
           pose->shading_error < 0.4;
}

/* The offsets stand for the error that pixels and real lighting leave even at the true pose. */
double dn_pose_cost(const dn_camera_pose *pose)
{
    return (pose->error + 0.4) * sqrt(pose->shading_error + 0.05) * (1 + pose->paint_outside / 2);
}

static int by_error(const void *one, const void *other)
{
    const dn_camera_pose *a = one, *b = other;
    if (a->error != b->error)
        return a->error < b->error ? -1 : 1;
    double first = a->camera.axes.axis[0].x, second = b->camera.axes.axis[0].x;
    return (first > second) - (first < second);
}

void dn_poses_sort(dn_camera_poses *poses)
{
    qsort(poses->items, (size_t)poses->count, sizeof *poses->items, by_error);
}

void dn_poses_deduplicate(dn_camera_poses *poses, double angle, int max_count)
{
    double alike = 1 + 2 * cos(angle);
    int kept = 0;
    for (int i = 0; i < poses->count && kept < max_count; i++) {
        bool is_new = true;
        for (int k = 0; k < kept && is_new; k++) {
            double trace = 0;
            for (int axis = 0; axis < 3; axis++)
                trace +=
                    v3_dot(poses->items[i].camera.axes.axis[axis], poses->items[k].camera.axes.axis[axis]);
            is_new = trace < alike;
        }
        if (is_new)
            poses->items[kept++] = poses->items[i];
    }
    poses->count = kept;
}
