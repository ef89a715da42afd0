/* Back-projection of painted pixels, and top-down splitting of their oriented bounding box (OBB). */
#include "colliders/image/annotation_surface.h"

#include "core/base/assert.h"

enum {
    MAX_POINTS = 3000, /* from one side of one annotation */
    MIN_SPLIT = 16
};

/* A part is thin if it is not much deeper than its paint is wide. Depths are in bounding radii of the
 * mesh. */
#define DEPTH_TO_WIDTH 1.6
#define MIN_DEPTH 0.12
#define MAX_DEPTH 0.45

#define WORTH_SPLITTING 0.7 /* the halves' volume over the whole's */

void dn_annotated_surface(dn_context *context, const dn_camera_view *view, dn_mask pixels,
                          dn_point_list *points)
{
    DN_ASSERT(pixels.width == view->raster.width && pixels.height == view->raster.height);
    const dn_raster *raster = &view->raster;
    dn_mask rest = dn_mask_create(context, pixels.width, pixels.height);
    for (int i = 0; i < dn_mask_size(rest); i++)
        rest.at[i] = !pixels.at[i] || raster->triangles[i] < 0;
    float *inward = dn_mask_distances(context, rest);
    double width = 0;
    for (int i = 0; i < dn_mask_size(rest); i++)
        width = dn_max(width, 2 * inward[i] / view->camera.scale);
    float *back_depths = dn_raster_back_depths(context, raster, view->model,
                                               dn_clamp(DEPTH_TO_WIDTH * width, MIN_DEPTH, MAX_DEPTH));
    int stride = 1 + (dn_mask_size(rest) - dn_mask_count(rest)) / MAX_POINTS, passed = 0;
    for (int i = 0; i < dn_mask_size(rest); i++) {
        if (rest.at[i] || passed++ % stride != 0)
            continue;
        int row = i / rest.width;
        for (int side = 0; side < 2; side++) {
            vec3 pixel = v3(i % rest.width, row, side == 0 ? raster->depths[i] : back_depths[i]);
            DN_PUSH(context, *points,
                    dn_frame_to_world(view->model->frame, dn_camera_unproject(&view->camera, pixel)));
        }
    }
    dn_release(context, back_depths);
    dn_release(context, inward);
    dn_release(context, rest.at);
}

static double volume_of(dn_oriented_box box)
{
    return box.size.x * box.size.y * box.size.z;
}

static dn_oriented_box box_along(const vec3 *points, int count, mat3 axes, double margin)
{
    dn_aabb box = dn_aabb_empty();
    for (int i = 0; i < count; i++)
        box = dn_aabb_with(box, m3_mul_transposed(&axes, points[i]));
    return (dn_oriented_box){m3_mul(&axes, dn_aabb_centre(box)),
                             v3_mul_add(dn_aabb_sides(box), v3(2, 2, 2), margin), axes};
}

/* The mesh's own axes are easier to read and edit, so they win a near tie. */
static dn_oriented_box bounding_box(const vec3 *points, int count, double margin)
{
    dn_oriented_box upright = box_along(points, count, m3_identity(), margin);
    dn_oriented_box rotated = box_along(points, count, dn_principal_axes(points, count), margin);
    return volume_of(rotated) < 0.85 * volume_of(upright) ? rotated : upright;
}

/* Moves the points below the plane to the front, and counts them. */
static int partition(vec3 *points, int count, dn_plane plane)
{
    int below = 0;
    for (int i = 0; i < count; i++) {
        if (dn_plane_distance(plane, points[i]) < 0) {
            vec3 point = points[i];
            points[i] = points[below];
            points[below++] = point;
        }
    }
    return below;
}

typedef struct cluster {
    vec3 *points;
    int count;
    dn_oriented_box box;
    dn_plane cut;
    double saving; /* of volume, by that cut */
} cluster;

static cluster cluster_of(vec3 *points, int count, double margin)
{
    cluster self = {points, count, .box = bounding_box(points, count, margin)};
    for (int i = 0; i < 9 && count >= MIN_SPLIT; i++) {
        vec3 axis = self.box.axes.axis[i % 3];
        int quarter = i / 3 - 1;
        dn_plane cut =
            dn_plane_through(v3_mul_add(self.box.centre, axis, quarter * self.box.size.at[i % 3] / 4), axis);
        int below = partition(points, count, cut);
        if (below == 0 || below == count)
            continue;
        double saving = volume_of(self.box) - volume_of(bounding_box(points, below, margin)) -
                        volume_of(bounding_box(points + below, count - below, margin));
        if (saving > self.saving) {
            self.saving = saving;
            self.cut = cut;
        }
    }
    return self;
}

dn_oriented_boxes dn_cover_with_boxes(dn_context *context, dn_point_list points, double margin, int max_count)
{
    DN_ASSERT(max_count >= 1);
    dn_oriented_boxes boxes = {0};
    if (points.count == 0)
        return boxes;
    cluster *clusters = DN_NEW(context, cluster, max_count);
    clusters[0] = cluster_of(points.items, points.count, margin);
    int count = 1;
    for (; count < max_count; count++) {
        double total = 0;
        cluster *best = clusters;
        for (cluster *one = clusters; one < clusters + count; one++) {
            total += volume_of(one->box);
            best = one->saving > best->saving ? one : best;
        }
        if (best->saving < (1 - WORTH_SPLITTING) * total / count)
            break;
        int below = partition(best->points, best->count, best->cut);
        clusters[count] = cluster_of(best->points + below, best->count - below, margin);
        *best = cluster_of(best->points, below, margin);
    }
    for (int i = 0; i < count; i++)
        DN_PUSH(context, boxes, clusters[i].box);
    dn_release(context, clusters);
    return boxes;
}

bool dn_boxes_contain(const dn_oriented_boxes *boxes, vec3 point, double margin)
{
    for (int i = 0; i < boxes->count; i++) {
        const dn_oriented_box *box = &boxes->items[i];
        vec3 local = m3_mul_transposed(&box->axes, v3_sub(point, box->centre));
        if (fabs(local.x) <= box->size.x / 2 + margin && fabs(local.y) <= box->size.y / 2 + margin &&
            fabs(local.z) <= box->size.z / 2 + margin)
            return true;
    }
    return false;
}
