/* Coarse-to-fine pose estimation: many guesses are fitted as points, the best as outlines, and shading breaks
 * the ties. */
#include "colliders/image/camera_pose_search.h"

#include "colliders/image/camera_pose_fit.h"
#include "colliders/image/camera_pose_guess.h"
#include "core/base/assert.h"

enum {
    GUESS_POINTS = 5000,
    FIT_POINTS = 2000,
    GUESSES = 48,
    DRAWN = 16,
    POLISHED = 6,
    PRODUCTS = 8,
    REVOLUTION_STEPS = 20 /* tried round an axis of revolution */
};

#define SAME_ANGLE 0.12

typedef struct search {
    const dn_silhouette *silhouette;
    const dn_render_mesh *model;
    const vec3 *points;
    dn_camera_pose *poses;
    int rounds;
} search;

static void fit_points(dn_context *context, int index, void *argument)
{
    const search *self = argument;
    dn_pose_fit_points(context, self->silhouette, self->points, FIT_POINTS, &self->poses[index]);
}

static void fit_outline(dn_context *context, int index, void *argument)
{
    const search *self = argument;
    dn_pose_fit_outline(context, self->silhouette, self->model, self->rounds, &self->poses[index]);
}

static void fit_outlines(dn_context *context, search *self, dn_camera_pose *poses, int count, int rounds)
{
    self->poses = poses;
    self->rounds = rounds;
    dn_parallel_for(context, count, fit_outline, self);
}

static bool is_tied(const dn_camera_pose *pose, const dn_camera_pose *best)
{
    return dn_pose_cost(pose) <= 1.15 * dn_pose_cost(best);
}

static void rank(dn_camera_poses *poses, int max_count)
{
    for (int i = 1; i < poses->count; i++) {
        dn_camera_pose pose = poses->items[i];
        int slot = i;
        for (; slot > 0 && dn_pose_cost(&pose) < dn_pose_cost(&poses->items[slot - 1]); slot--)
            poses->items[slot] = poses->items[slot - 1];
        poses->items[slot] = pose;
    }
    dn_poses_deduplicate(poses, SAME_ANGLE, max_count);
}

static dn_camera_pose rotated(dn_camera_pose pose, vec3 axis, double angle)
{
    dn_camera_orbit(&pose.camera, v3_scale(axis, angle));
    return pose;
}

/* A mesh with a mirror plane shows nearly the same outline when its depth is reversed. */
static dn_camera_pose reversed(dn_camera_pose pose, vec3 mirror)
{
    for (int i = 0; i < 3; i++) {
        vec3 axis = pose.camera.axes.axis[i];
        pose.camera.axes.axis[i] =
            v3_scale(v3_mul_add(axis, mirror, -2 * v3_dot(axis, mirror)), i == 2 ? -1 : 1);
    }
    return pose;
}

/* Tries the poses that a symmetry about the principal axes would make look like the best. */
static void add_symmetric_poses(dn_context *context, search *self, const mat3 *axes, dn_camera_poses *poses)
{
    int first = poses->count;
    dn_camera_pose best = poses->items[0];
    for (int i = 0; i < 3; i++) {
        DN_PUSH(context, *poses, rotated(best, axes->axis[i], DN_PI));
        DN_PUSH(context, *poses, reversed(best, axes->axis[i]));
    }
    fit_outlines(context, self, poses->items + first, poses->count - first, 3);
}

/* Two symmetries, one after the other, make a third that the search may have missed. */
static void add_products(dn_context *context, search *self, dn_camera_poses *ties)
{
    int count = ties->count;
    for (int i = count; i < count * count; i++) {
        if (i % count == 0)
            continue;
        dn_camera_pose pose = ties->items[i / count];
        for (vec3 *axis = pose.camera.axes.axis; axis < pose.camera.axes.axis + 3; axis++)
            *axis = m3_mul(&ties->items[i % count].camera.axes,
                           m3_mul_transposed(&ties->items[0].camera.axes, *axis));
        DN_PUSH(context, *ties, pose);
    }
    dn_poses_deduplicate(ties, SAME_ANGLE, count + PRODUCTS);
    fit_outlines(context, self, ties->items + count, ties->count - count, 1);
}

static void keep_ties(dn_camera_poses *poses)
{
    DN_ASSERT(poses->count > 0);
    rank(poses, poses->count);
    while (!is_tied(&poses->items[poses->count - 1], &poses->items[0]))
        poses->count--;
}

/* Tests whether poses tie that differ from the best only by a rotation about the axis. */
static bool revolves(dn_context *context, search *self, const dn_camera_poses *ties, vec3 axis)
{
    const dn_camera_pose *best = &ties->items[0];
    int count = 0;
    for (int i = 0; i < ties->count; i++)
        count += v3_distance(m3_mul_transposed(&best->camera.axes, axis),
                             m3_mul_transposed(&ties->items[i].camera.axes, axis)) < SAME_ANGLE;
    if (count > 2)
        return true;
    dn_camera_pose probe = rotated(*best, axis, DN_PI / 2);
    fit_outlines(context, self, &probe, 1, 2);
    return is_tied(&probe, best);
}

/* Teeth and facets make most rotations fit a little worse than the best, so these need only fit well. */
static void add_revolutions(dn_context *context, search *self, const mat3 *axes, dn_camera_poses *ties)
{
    dn_camera_pose best = ties->items[0], rotations[REVOLUTION_STEPS - 1];
    for (int i = 0; i < 3; i++) {
        if (!revolves(context, self, ties, axes->axis[i]))
            continue;
        for (int k = 0; k < REVOLUTION_STEPS - 1; k++)
            rotations[k] = rotated(best, axes->axis[i], 2 * DN_PI * (k + 1) / REVOLUTION_STEPS);
        fit_outlines(context, self, rotations, REVOLUTION_STEPS - 1, 1);
        for (int k = 0; k < REVOLUTION_STEPS - 1; k++)
            if (dn_pose_matches(&rotations[k], self->silhouette) &&
                rotations[k].outlier_fraction < best.outlier_fraction + DN_MAX_OUTLIER_FRACTION / 3 &&
                rotations[k].paint_outside < best.paint_outside + 0.15)
                DN_PUSH(context, *ties, rotations[k]);
        break;
    }
    dn_poses_deduplicate(ties, SAME_ANGLE, ties->count);
}

dn_camera_poses dn_estimate_poses(dn_context *context, const dn_silhouette *silhouette,
                                  const dn_render_mesh *model)
{
    vec3 *many = dn_render_mesh_sample(context, model, GUESS_POINTS);
    vec3 *few = dn_render_mesh_sample(context, model, FIT_POINTS);
    mat3 axes = dn_principal_axes(many, GUESS_POINTS);
    dn_camera_poses poses = dn_guess_poses(context, silhouette, many, GUESS_POINTS, GUESSES);
    search self = {.silhouette = silhouette, .model = model, .points = few, .poses = poses.items};
    dn_parallel_for(context, poses.count, fit_points, &self);
    dn_release(context, many);
    dn_release(context, few);
    dn_poses_sort(&poses);
    dn_poses_deduplicate(&poses, 2 * SAME_ANGLE, DRAWN);

    fit_outlines(context, &self, poses.items, poses.count, 2);
    rank(&poses, POLISHED);
    fit_outlines(context, &self, poses.items, poses.count, 3);
    rank(&poses, POLISHED);
    add_symmetric_poses(context, &self, &axes, &poses);
    keep_ties(&poses);
    add_products(context, &self, &poses);
    keep_ties(&poses);
    if (dn_pose_matches(&poses.items[0], silhouette))
        add_revolutions(context, &self, &axes, &poses);
    return poses;
}
