/* Iterative closest point (ICP) in the image plane, with Gauss-Newton steps and a Cauchy loss. The mesh's
 * points are pulled into the silhouette, and the silhouette's outline pulls the nearest of them. */
#include "colliders/image/camera_pose_fit.h"

#include "core/geometry/packed.h"
#include "core/math/least_squares.h"

#include <string.h>

enum {
    UNKNOWNS = 7, /* rotation, shift, scale and perspective */
    GRID = 40,
    POINT_STEPS = 12,
    POINT_ANCHORS = 160,
    OUTLINE_STEPS = 4,
    OUTLINE_ANCHORS = 600,
    MAX_RIM_POINTS = 1500,
    NORMAL_BINS = 9,
    SHADING_STRIDE = 2
};

#define MAX_PERSPECTIVE 0.7
#define MAX_STEP 0.25
#define OUTLIER_DISTANCE 0.008 /* of the object's size, beyond a pixel and a half */
#define FAR_DISTANCE 0.05      /* of the object's size; farther counts no worse */

typedef struct fitting {
    const dn_silhouette *silhouette;
    const vec3 *points;
    int count, anchor_count;
    bool is_rim; /* the points belong on the outline, and not merely inside it */
    vec3 *projected;
    int *next, heads[GRID * GRID];
    double cell;
} fitting;

static int cell_of(const fitting *self, double coordinate)
{
    return (int)dn_clamp(coordinate / self->cell, 0, GRID - 1);
}

static void project_all(fitting *self, const dn_camera *camera)
{
    self->cell = dn_max(self->silhouette->bare.width, self->silhouette->bare.height) / GRID;
    memset(self->heads, -1, sizeof self->heads);
    for (int i = 0; i < self->count; i++) {
        vec3 at = dn_camera_project(camera, self->points[i]);
        int *head = &self->heads[cell_of(self, at.y) * GRID + cell_of(self, at.x)];
        self->projected[i] = v3(at.x, at.y, 0);
        self->next[i] = *head;
        *head = i;
    }
}

/* Returns the nearest projected point, or -1 if none is near. */
static int nearest_to(const fitting *self, vec3 at)
{
    int nearest = -1;
    double nearest2 = INFINITY;
    for (int half_cells = 1; half_cells < GRID / 2; half_cells *= 2) {
        double reach = half_cells * self->cell / 2;
        for (int y = cell_of(self, at.y - reach), bottom = cell_of(self, at.y + reach); y <= bottom; y++) {
            for (int x = cell_of(self, at.x - reach), right = cell_of(self, at.x + reach); x <= right; x++) {
                for (int i = self->heads[y * GRID + x]; i >= 0; i = self->next[i]) {
                    double distance2 = v3_distance2(self->projected[i], at);
                    if (distance2 < nearest2) {
                        nearest2 = distance2;
                        nearest = i;
                    }
                }
            }
        }
        if (nearest2 <= reach * reach)
            break;
    }
    return nearest;
}

/* Adds the Jacobian row that moves a point back by `residual` pixels along a direction in the image. */
static void add_residual(dn_least_squares *fit, const dn_camera *camera, vec3 point, vec3 along,
                         double residual, double weight)
{
    vec3 seen = m3_mul_transposed(&camera->axes, point);
    double shrink = 1 / (1 + camera->perspective * seen.z);
    double out = (along.x * (seen.x + camera->shift[0]) + along.y * (seen.y + camera->shift[1])) * shrink;
    double out_from_origin = (along.x * seen.x + along.y * seen.y) * shrink;
    vec3 slope = v3_scale(v3(along.x, along.y, -camera->perspective * out), shrink);
    vec3 by_rotation = v3_cross(slope, seen);
    double jacobian[UNKNOWNS] = {by_rotation.x, by_rotation.y,   by_rotation.z,         slope.x,
                                 slope.y,       out_from_origin, -out * shrink * seen.z};
    dn_least_squares_add(fit, jacobian, -residual / camera->scale, weight);
}

static void gauss_newton_step(dn_camera *camera, dn_least_squares fit, double damping)
{
    double step[UNKNOWNS], longest = MAX_STEP;
    dn_least_squares pinned = fit;
    dn_least_squares_solve(&fit, damping, step);
    if (camera->perspective + step[6] < 0 && camera->perspective < 0.02) {
        pinned.count = UNKNOWNS - 1;
        dn_least_squares_solve(&pinned, damping, step);
    }
    for (int i = 0; i < UNKNOWNS; i++)
        longest = dn_max(longest, i < UNKNOWNS - 1 ? fabs(step[i]) : step[i]);
    for (int i = 0; i < UNKNOWNS; i++)
        step[i] *= MAX_STEP / longest;
    dn_camera_orbit(camera, m3_mul(&camera->axes, v3_load(step)));
    camera->scale *= 1 + step[5];
    for (int i = 0; i < 2; i++)
        camera->shift[i] = (camera->shift[i] + step[3 + i]) / (1 + step[5]);
    camera->perspective = dn_clamp(camera->perspective + step[6], 0, MAX_PERSPECTIVE);
}

static double cauchy_weight(double residual, double loss_scale)
{
    return 1 / (1 + residual * residual / (loss_scale * loss_scale));
}

/* Scores the pose, and returns its normal equations. Residuals beyond `loss_scale` pixels weigh less. */
static dn_least_squares linearize(fitting *self, dn_camera_pose *pose, double loss_scale)
{
    const dn_silhouette *silhouette = self->silhouette;
    const dn_camera *camera = &pose->camera;
    dn_least_squares fit = {.count = UNKNOWNS};
    double outlier_distance = 1.5 + OUTLIER_DISTANCE * silhouette->size,
           far = FAR_DISTANCE * silhouette->size + 2;
    double errors[2] = {0}, outliers[2] = {0};
    /* Few of a surface's points lie near its outline, so each counts for more. */
    double point_weight = (self->is_rim ? 1.0 : 4.0) / self->count;
    project_all(self, camera);
    for (int i = 0; i < self->count; i++) {
        vec3 gradient;
        double residual = dn_silhouette_distance(silhouette, self->projected[i], &gradient);
        if (self->is_rim ? residual == 0 : residual <= 0)
            continue;
        residual +=
            self->is_rim && residual < 0 ? dn_min(-residual, 0.5) : 0; /* a rim pixel's middle is inside */
        add_residual(&fit, camera, self->points[i], gradient, residual,
                     point_weight * cauchy_weight(residual, loss_scale));
        errors[0] += point_weight * dn_min(fabs(residual), far);
        outliers[0] += point_weight * (fabs(residual) > outlier_distance);
    }
    int anchors = (int)dn_min(self->anchor_count, silhouette->outline.count);
    for (int i = 0; i < anchors; i++) {
        const dn_outline_point *anchor =
            &silhouette->outline.items[(int64_t)i * silhouette->outline.count / anchors];
        int nearest = nearest_to(self, anchor->at);
        double distance = far;
        if (nearest >= 0) {
            vec3 offset = v3_sub(self->projected[nearest], anchor->at);
            distance = v3_length(offset);
            vec3 along = distance > 2 * outlier_distance ? v3_normalize(offset) : anchor->outward;
            double residual = v3_dot(offset, along);
            add_residual(&fit, camera, self->points[nearest], along, residual,
                         cauchy_weight(distance, loss_scale) / anchors);
            distance = distance > outlier_distance ? distance : fabs(residual);
        }
        errors[1] += dn_min(distance, far) / anchors;
        outliers[1] += (double)(distance > outlier_distance) / anchors;
    }
    pose->error = (errors[0] + errors[1]) / 2;
    pose->outlier_fraction = dn_max(outliers[0], outliers[1]);
    return fit;
}

void dn_pose_fit_points(dn_context *context, const dn_silhouette *silhouette, const vec3 *points, int count,
                        dn_camera_pose *pose)
{
    fitting self = {silhouette,
                    points,
                    count,
                    POINT_ANCHORS,
                    .projected = DN_NEW(context, vec3, count),
                    .next = DN_NEW(context, int, count)};
    for (int i = 0; i < POINT_STEPS; i++)
        gauss_newton_step(&pose->camera,
                          linearize(&self, pose, silhouette->size * (i < POINT_STEPS / 2 ? 0.08 : 0.03)),
                          3e-4);
    linearize(&self, pose, 1);
    dn_release(context, self.projected);
    dn_release(context, self.next);
}

/* Back-projects the contour of the rendered mesh. */
static void trace_rim(dn_context *context, const dn_raster *raster, const dn_camera *camera,
                      dn_point_list *rim)
{
    int width = raster->width;
    rim->count = 0;
    for (int y = 0; y < raster->height; y++) {
        const int *row = raster->triangles + y * width;
        for (int x = 0; x < width; x++)
            if (row[x] >= 0 && (x == 0 || y == 0 || x == width - 1 || y == raster->height - 1 ||
                                (row[x - 1] | row[x + 1] | row[x - width] | row[x + width]) < 0))
                DN_PUSH(context, *rim, dn_camera_unproject(camera, v3(x, y, raster->depths[y * width + x])));
    }
    if (rim->count <= MAX_RIM_POINTS)
        return;
    /* Only a mesh that is nearly all outline is thinned much. */
    int stride = 1 + rim->count / (4 * MAX_RIM_POINTS);
    for (int i = 0; i * stride < rim->count; i++)
        rim->items[i] = rim->items[i * stride];
    rim->count /= stride;
}

/* Under any distant lights, surfaces that face one way are equally bright. */
static double shading_residual(const dn_silhouette *silhouette, const dn_render_mesh *model,
                               const dn_raster *raster, const dn_camera *camera)
{
    enum {
        ALL = NORMAL_BINS * NORMAL_BINS
    };
    double counts[ALL + 1] = {0}, sums[ALL + 1] = {0}, squares = 0;
    for (int y = 0; y < raster->height; y += SHADING_STRIDE) {
        for (int x = 0; x < raster->width; x += SHADING_STRIDE) {
            int pixel = y * raster->width + x;
            if (raster->triangles[pixel] < 0 || !dn_mask_surrounds(silhouette->bare, pixel, 1))
                continue;
            vec3 normal =
                m3_mul_transposed(&camera->axes, dn_render_mesh_normal(model, raster->triangles[pixel]));
            double slant = camera->perspective / camera->scale;
            vec3 ray = v3((x - camera->principal[0]) * slant, (y - camera->principal[1]) * slant, 1);
            normal = v3_scale(normal, v3_dot(normal, ray) > 0 ? -0.499 : 0.499);
            int bin =
                (int)((normal.y + 0.5) * NORMAL_BINS) * NORMAL_BINS + (int)((normal.x + 0.5) * NORMAL_BINS);
            double brightness = silhouette->brightness[pixel];
            counts[bin]++;
            sums[bin] += brightness;
            counts[ALL]++;
            sums[ALL] += brightness;
            squares += brightness * brightness;
        }
    }
    if (counts[ALL] == 0)
        return 1;
    double unexplained = squares, grain = 16 * counts[ALL]; /* keeps an unshaded image from deciding */
    for (int bin = 0; bin < ALL; bin++)
        unexplained -= counts[bin] > 0 ? sums[bin] * sums[bin] / counts[bin] : 0;
    return (unexplained + grain) / (squares - sums[ALL] * sums[ALL] / counts[ALL] + grain);
}

/* Paint between two drawn pixels of a row may be on an opening, so it does not count as outside. */
static double paint_outside_fraction(dn_mask paint, const dn_raster *raster)
{
    int paint_outside = 0;
    for (int row = 0; row < paint.height; row++) {
        int left = row * paint.width, right = left + paint.width - 1;
        for (; left <= right && raster->triangles[left] < 0; left++)
            paint_outside += paint.at[left];
        for (; right > left && raster->triangles[right] < 0; right--)
            paint_outside += paint.at[right];
    }
    return paint_outside / (dn_mask_count(paint) + 1.0);
}

void dn_pose_fit_outline(dn_context *context, const dn_silhouette *silhouette, const dn_render_mesh *model,
                         int rounds, dn_camera_pose *pose)
{
    dn_raster raster = dn_raster_create(context, model, silhouette->bare.width, silhouette->bare.height);
    dn_point_list rim = {0};
    fitting self = {.silhouette = silhouette, .anchor_count = OUTLINE_ANCHORS, .is_rim = true};
    for (int round = 0; round <= rounds; round++) {
        dn_raster_draw(&raster, model, &pose->camera);
        trace_rim(context, &raster, &pose->camera, &rim);
        if (rim.count == 0) {
            pose->error = silhouette->size;
            pose->outlier_fraction = 1;
            break;
        }
        self.points = rim.items;
        self.count = rim.count;
        self.projected = DN_NEW(context, vec3, rim.count);
        self.next = DN_NEW(context, int, rim.count);
        for (int i = 0; i < OUTLINE_STEPS && round < rounds; i++)
            gauss_newton_step(&pose->camera, linearize(&self, pose, 1 + 0.01 * silhouette->size), 1e-4);
        if (round == rounds)
            linearize(&self, pose, 1);
        dn_release(context, self.projected);
        dn_release(context, self.next);
    }
    pose->shading_error = shading_residual(silhouette, model, &raster, &pose->camera);
    pose->paint_outside = paint_outside_fraction(silhouette->paint, &raster);
    dn_release(context, rim.items);
    dn_raster_release(context, &raster);
}
