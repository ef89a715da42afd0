/* Template matching against views from a Fibonacci sphere. Each silhouette's descriptor is a polar grid about
 * its centroid, in units of its spread, which removes translation and scale and makes roll a shift of the
 * sectors. */
#include "colliders/image/camera_pose_guess.h"

enum {
    DIRECTIONS = 700,
    SIDE = 56, /* pixels in a view */
    RINGS = 8,
    SECTORS = 48,
    ROLLS_KEPT = 2,
    TARGETS = 2 /* with the paint taken as object, and as background */
};

#define OUTER_RING 2.2 /* in spreads */
#define GUESSED_PERSPECTIVE 0.2
#define DISTINCT_ANGLE 0.3
#define GOLDEN_ANGLE 2.399963229728653

typedef struct descriptor {
    vec3 centroid;
    double spread; /* the root mean square distance from the centroid, pixels */
    float cells[SECTORS][RINGS];
} descriptor;

typedef struct guessing {
    const dn_silhouette *silhouette;
    const vec3 *points;
    int point_count, target_count;
    descriptor targets[TARGETS];
    vec3 spokes[2 * SECTORS];
    dn_camera_pose *poses;
} guessing;

static void compute_descriptor(const guessing *self, dn_mask mask, descriptor *result)
{
    vec3 sum = v3(0, 0, 0);
    double squares = 0, count = 1e-9;
    for (int y = 0; y < mask.height; y++)
        for (int x = 0; x < mask.width; x++)
            if (mask.at[y * mask.width + x]) {
                sum = v3_add(sum, v3(x, y, 0));
                squares += x * x + y * y;
                count++;
            }
    vec3 centroid = v3_scale(sum, 1 / count);
    *result = (descriptor){.centroid = centroid,
                           .spread = sqrt(dn_max(squares / count - v3_dot(centroid, centroid), 1))};
    for (int spoke = 0; spoke < 2 * SECTORS; spoke++) {
        for (int step = 0; step < 3 * RINGS; step++) {
            vec3 at = v3_mul_add(v3_add(centroid, v3(0.5, 0.5, 0)), self->spokes[spoke],
                                 (step + 0.5) * OUTER_RING * result->spread / (3 * RINGS));
            if (at.x >= 0 && at.y >= 0 && at.x < mask.width && at.y < mask.height)
                result->cells[spoke / 2][step / 3] += mask.at[(int)at.y * mask.width + (int)at.x];
        }
    }
}

static double difference(const descriptor *view, const descriptor *target, int roll)
{
    float sums[RINGS] = {0};
    for (int sector = 0; sector < SECTORS; sector++) {
        const float *seen = view->cells[sector], *wanted = target->cells[(sector + roll) % SECTORS];
        for (int ring = 0; ring < RINGS; ring++)
            sums[ring] += (seen[ring] - wanted[ring]) * (seen[ring] - wanted[ring]);
    }
    double total = 0;
    for (int ring = 0; ring < RINGS; ring++)
        total += sums[ring] * (ring + 1.0);
    return total;
}

/* Returns the view's camera, rolled, scaled and shifted on to the target. */
static dn_camera align_camera(const guessing *self, dn_camera camera, const descriptor *view,
                              const descriptor *target, int roll)
{
    vec3 middle = dn_camera_unproject(&camera, view->centroid);
    dn_camera_orbit(&camera, v3_scale(camera.axes.axis[2], -2 * DN_PI * roll / SECTORS));
    camera.scale *= target->spread / view->spread;
    for (int i = 0; i < 2; i++) {
        camera.principal[i] = self->silhouette->principal[i];
        camera.shift[i] = (target->centroid.at[i] - camera.principal[i]) / camera.scale -
                          v3_dot(middle, camera.axes.axis[i]);
    }
    /* Off the optical axis, the object is seen from a little to the side. */
    vec3 slant = v3_scale(v3(camera.shift[1], -camera.shift[0], 0), camera.perspective);
    dn_camera_orbit(&camera, m3_mul(&camera.axes, v3_scale(v3_normalize(slant), atan(v3_length(slant)))));
    return camera;
}

static void try_direction(dn_context *context, int index, void *argument)
{
    (void)context;
    const guessing *self = argument;
    double z = 1 - (2 * index + 1.0) / DIRECTIONS, across = sqrt(1 - z * z), azimuth = GOLDEN_ANGLE * index;
    dn_camera camera = {.axes = m3_with_z(v3(across * cos(azimuth), across * sin(azimuth), z)),
                        .scale = 0.48 * SIDE,
                        .perspective = GUESSED_PERSPECTIVE,
                        .principal = {(SIDE - 1) / 2.0, (SIDE - 1) / 2.0}};
    bool pixels[SIDE * SIDE] = {0};
    for (int i = 0; i < self->point_count; i++) {
        vec3 at = dn_camera_project(&camera, self->points[i]);
        pixels[(int)dn_clamp(at.y + 0.5, 0, SIDE - 1) * SIDE + (int)dn_clamp(at.x + 0.5, 0, SIDE - 1)] = true;
    }
    descriptor view;
    compute_descriptor(self, (dn_mask){SIDE, SIDE, pixels}, &view);
    for (int target = 0; target < self->target_count; target++) {
        double differences[SECTORS];
        for (int roll = 0; roll < SECTORS; roll++)
            differences[roll] = difference(&view, &self->targets[target], roll);
        for (int kept = 0; kept < ROLLS_KEPT; kept++) {
            int best = 0;
            for (int roll = 1; roll < SECTORS; roll++)
                best = differences[roll] < differences[best] ? roll : best;
            self->poses[(target * DIRECTIONS + index) * ROLLS_KEPT + kept] =
                (dn_camera_pose){.camera = align_camera(self, camera, &view, &self->targets[target], best),
                                 .error = differences[best]};
            for (int near = -SECTORS / 12; near <= SECTORS / 12; near++)
                differences[(best + near + SECTORS) % SECTORS] = INFINITY;
        }
    }
}

dn_camera_poses dn_guess_poses(dn_context *context, const dn_silhouette *silhouette, const vec3 *points,
                               int count, int max_count)
{
    guessing self = {.silhouette = silhouette, .points = points, .point_count = count};
    self.target_count =
        dn_mask_count(silhouette->paint) > 0.03 * dn_mask_count(silhouette->bare) ? TARGETS : 1;
    for (int i = 0; i < 2 * SECTORS; i++)
        self.spokes[i] = v3(cos(DN_PI * i / SECTORS), sin(DN_PI * i / SECTORS), 0);
    /* The targets are dilated to match the views, in which a point sets a whole pixel. */
    for (int target = 0; target < self.target_count; target++) {
        dn_mask mask = dn_mask_create(context, silhouette->bare.width, silhouette->bare.height);
        for (int i = 0; i < dn_mask_size(mask); i++)
            mask.at[i] = silhouette->bare.at[i] || (target == 0 && silhouette->paint.at[i]);
        float *distances = dn_mask_distances(context, mask);
        for (int i = 0; i < dn_mask_size(mask); i++)
            mask.at[i] = distances[i] <= 0.4 * silhouette->size / SIDE;
        compute_descriptor(&self, mask, &self.targets[target]);
        dn_release(context, distances);
        dn_release(context, mask.at);
    }
    int each = DIRECTIONS * ROLLS_KEPT;
    self.poses = DN_NEW(context, dn_camera_pose, self.target_count * each);
    dn_parallel_for(context, DIRECTIONS, try_direction, &self);

    dn_camera_poses guesses = {0};
    for (int target = 0; target < self.target_count; target++) {
        dn_camera_poses some = {self.poses + target * each, each, each};
        dn_poses_sort(&some);
        dn_poses_deduplicate(&some, DISTINCT_ANGLE, max_count);
        for (int i = 0; i < some.count; i++)
            DN_PUSH(context, guesses, some.items[i]);
    }
    dn_release(context, self.poses);
    return guesses;
}
