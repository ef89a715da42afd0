/* An annotation selects an opening if it covers most of the mouth, or lies mostly within it. The mouths are
 * those of the detected parts, and failing them any gap that the camera sees through. */
#include "colliders/image/annotation_opening.h"

#include "core/geometry/rounded_hull.h"

enum {
    MAX_GAPS = 4, /* paint over more is paint on a cluster of wires */
    MIN_PIXELS = 6
};

#define COVERED 0.6
#define WITHIN 0.7
#define MIN_FRACTION 0.03 /* of the annotation's area */
#define OFF_MIDDLE 0.6    /* how far an annotation may be from a mouth's centre, in half widths */
#define BALL_FRACTION 0.9 /* of the largest ball that passes */
#define GRAZING 0.15      /* a cosine */

static bool is_selected(const dn_annotation *annotation, int shared, int opening_area)
{
    return shared >= MIN_PIXELS && shared >= MIN_FRACTION * annotation->area_count &&
           (shared >= COVERED * opening_area || shared >= WITHIN * annotation->area_count);
}

/* Returns the radius, up to `max_radius`, of the largest ball that can go from one point to the other. */
static double clearance(dn_context *context, const dn_camera_view *view, vec3 from, vec3 to,
                        double max_radius)
{
    const dn_space *space = dn_subject_space(context, view->subject);
    vec3 ends[2] = {dn_frame_to_local(space->frame, from), dn_frame_to_local(space->frame, to)};
    dn_rounded_hull capsule = dn_rounded_hull_of(context, ends, 2, 0);
    double gap = dn_rounded_hull_distance(&capsule, &space->bvh, max_radius / space->frame.unit);
    dn_release(context, capsule.points);
    return dn_min(gap * space->frame.unit, max_radius);
}

static void add_path(dn_context *context, dn_sphere_paths *paths, dn_sphere_path path)
{
    for (int i = 0; i < paths->count; i++) {
        const dn_sphere_path *other = &paths->items[i];
        if (v3_distance(v3_lerp(other->from, other->to, 0.5), v3_lerp(path.from, path.to, 0.5)) <
                dn_min(other->diameter, path.diameter) / 2 &&
            path.diameter < 1.25 * other->diameter)
            return;
    }
    DN_PUSH(context, *paths, path);
}

/* Returns where a pixel's ray meets the mouth: 0 in the middle, 1 at the edge, and infinity where the mouth
 * is occluded. */
static double radius_in_mouth(const dn_camera_view *view, const dn_part *part, vec3 mouth, vec3 pixel)
{
    const dn_frame frame = view->model->frame;
    vec3 origin = dn_camera_unproject(&view->camera, pixel),
         ray = dn_camera_ray(&view->camera, pixel.x, pixel.y);
    vec3 middle = dn_frame_to_local(frame, mouth);
    double facing = v3_dot(ray, part->direction);
    if (fabs(facing) < GRAZING)
        return INFINITY;
    vec3 hit = v3_mul_add(origin, ray, v3_dot(v3_sub(middle, origin), part->direction) / facing);
    vec3 offset = v3_scale(v3_sub(hit, middle), frame.unit);
    const dn_opening *opening = &part->opening;
    double along = v3_dot(offset, opening->along) / opening->length;
    double across = v3_dot(offset, v3_cross(opening->along, part->direction)) / opening->width;
    double radial = 2 * sqrt(along * along + across * across);
    int at = dn_raster_pixel(&view->raster, pixel);
    if (!(radial <= 1) || at < 0)
        return INFINITY;
    return dn_camera_project(&view->camera, hit).z < view->raster.depths[at] + 0.01 ? radial : INFINITY;
}

/* Fills `pixels` with the visible part of the mouth. */
static bool selects_mouth(const dn_camera_view *view, const dn_annotation *annotation, const dn_part *part,
                          vec3 mouth, dn_mask pixels)
{
    vec3 middle = dn_camera_project(&view->camera, dn_frame_to_local(view->model->frame, mouth));
    double reach = view->camera.scale * part->opening.length / view->model->frame.unit;
    int area = 0, shared = 0;
    double nearest = INFINITY;
    for (int y = 0, i = 0; y < pixels.height; y++) {
        for (int x = 0; x < pixels.width; x++, i++) {
            double radial = fabs(x - middle.x) < reach && fabs(y - middle.y) < reach
                                ? radius_in_mouth(view, part, mouth, v3(x, y, 0))
                                : INFINITY;
            pixels.at[i] = radial <= 1;
            area += pixels.at[i];
            if (pixels.at[i] && annotation->area.at[i]) {
                shared++;
                nearest = dn_min(nearest, radial);
            }
        }
    }
    return nearest < OFF_MIDDLE && is_selected(annotation, shared, area);
}

static bool path_of_part(dn_context *context, const dn_camera_view *view, const dn_part *part,
                         dn_sphere_path *path)
{
    const dn_opening *opening = &part->opening;
    double radius = opening->width / 2;
    /* Something may stand close before or behind the opening; then the ball starts at the mouth. */
    for (int tight = 0; tight < 2; tight++) {
        double beyond = tight ? 0.01 * radius : radius;
        vec3 to = v3_mul_add(opening->mouth, part->direction,
                             -opening->depth + (opening->through ? -beyond : radius));
        vec3 from = v3_mul_add(opening->mouth, part->direction,
                               beyond + dn_max(radius - opening->depth, 0) * !opening->through);
        double clear = clearance(context, view, from, to, radius);
        *path = (dn_sphere_path){from, to, 2 * BALL_FRACTION * clear, part->name,
                                 part->kind == DN_PART_CONTAINER && !opening->through && !tight};
        if (clear > (tight ? 0.3 : 0.8) * radius)
            return true;
    }
    return false;
}

static int open_parts(dn_context *context, const dn_camera_view *view, const dn_annotation *annotation,
                      dn_mask taken, dn_sphere_paths *paths)
{
    const dn_parts *parts = dn_subject_parts(context, view->subject);
    dn_mask pixels = dn_mask_create(context, taken.width, taken.height);
    int count = 0;
    for (int i = 0; i < parts->count; i++) {
        const dn_part *part = &parts->items[i];
        if (!(part->opening.width > 0))
            continue;
        vec3 mouth = part->opening.mouth;
        vec3 seen = dn_camera_project(&view->camera, dn_frame_to_local(view->model->frame, mouth));
        if (v3_dot(dn_camera_ray(&view->camera, seen.x, seen.y), part->direction) > 0) {
            if (!part->opening.through)
                continue;
            mouth = v3_mul_add(mouth, part->direction, -part->opening.depth);
        }
        dn_sphere_path path;
        if (!selects_mouth(view, annotation, part, mouth, pixels) ||
            !path_of_part(context, view, part, &path))
            continue;
        add_path(context, paths, path);
        count++;
        for (int k = 0; k < dn_mask_size(taken); k++)
            taken.at[k] |= pixels.at[k];
    }
    dn_release(context, pixels.at);
    return count;
}

/* Adds a path along the pixel's ray, past all of the mesh that is drawn within a few radii of it. */
static bool open_along_ray(dn_context *context, const dn_camera_view *view, int pixel, double pixel_radius,
                           dn_sphere_paths *paths)
{
    const dn_raster *raster = &view->raster;
    int row = pixel / raster->width, column = pixel % raster->width;
    double near = INFINITY, far = -INFINITY, reach = 1.5 * pixel_radius + 3;
    float *back_depths = dn_raster_back_depths(context, raster, view->model, INFINITY);
    for (int y = 0, i = 0; y < raster->height; y++)
        for (int x = 0; x < raster->width; x++, i++)
            if (raster->triangles[i] >= 0 && v3_length(v3(x - column, y - row, 0)) < reach) {
                near = dn_min(near, raster->depths[i]);
                far = dn_max(far, back_depths[i]);
            }
    dn_release(context, back_depths);
    if (near > far)
        return false;
    dn_frame frame = view->model->frame;
    double radius = frame.unit * pixel_radius / view->camera.scale;
    vec3 ray = dn_camera_ray(&view->camera, column, row);
    vec3 from = v3_mul_add(
        dn_frame_to_world(frame, dn_camera_unproject(&view->camera, v3(column, row, near))), ray, -radius);
    vec3 to = v3_mul_add(dn_frame_to_world(frame, dn_camera_unproject(&view->camera, v3(column, row, far))),
                         ray, radius);
    double clear = clearance(context, view, from, to, 2 * radius);
    if (clear < 0.3 * radius)
        return false;
    add_path(context, paths, (dn_sphere_path){from, to, .diameter = 2 * BALL_FRACTION * clear});
    return true;
}

/* Tests whether the mesh is drawn on two opposite sides of the pixel, within `reach`. */
static bool is_flanked(const dn_raster *raster, vec3 pixel, double reach)
{
    for (int angle = 0; angle < 8; angle++) {
        vec3 step = v3(cos(DN_PI * angle / 8), sin(DN_PI * angle / 8), 0);
        int sides = 0;
        for (int sign = -1; sign <= 1; sign += 2) {
            bool meets = false;
            for (int i = 1; i < reach && !meets; i++) {
                int at = dn_raster_pixel(raster, v3_mul_add(pixel, step, sign * i));
                meets = at >= 0 && raster->triangles[at] >= 0;
            }
            sides += meets;
        }
        if (sides == 2)
            return true;
    }
    return false;
}

typedef struct gap {
    int shared, widest; /* annotated pixels; the pixel farthest from the mesh */
    bool is_selected;
} gap;

static int open_gaps(dn_context *context, const dn_camera_view *view, const dn_annotation *annotation,
                     dn_mask taken, dn_sphere_paths *paths)
{
    dn_mask drawn = dn_mask_create(context, taken.width, taken.height);
    for (int i = 0; i < dn_mask_size(drawn); i++)
        drawn.at[i] = view->raster.triangles[i] >= 0;
    dn_mask clear = dn_mask_inverse(context, drawn);
    float *distances = dn_mask_distances(context, drawn);
    dn_mask_components components = dn_mask_label_components(context, clear, false);
    gap *gaps = DN_NEW(context, gap, components.list.count + 1);
    for (int i = 0; i < dn_mask_size(clear); i++) {
        if (!clear.at[i] || !annotation->area.at[i])
            continue;
        gap *one = &gaps[components.labels[i]];
        if (one->shared++ == 0 || distances[i] > distances[one->widest])
            one->widest = i;
    }
    int selected = 0, count = 0, middle = dn_raster_pixel(&view->raster, annotation->middle);
    for (int i = 0; i < components.list.count; i++) {
        const dn_mask_component *component = &components.list.items[i];
        if (!component->meets_border) {
            gaps[i].is_selected = is_selected(annotation, gaps[i].shared, component->area);
        } else if (middle >= 0 && components.labels[middle] == i && annotation->area.at[middle]) {
            /* This gap is open at one end, like a spanner's jaw. */
            gaps[i].widest = middle;
            gaps[i].is_selected = 2 * gaps[i].shared > annotation->area_count && distances[middle] >= 2 &&
                                  is_flanked(&view->raster, annotation->middle, 3 * distances[middle]);
        }
        selected += gaps[i].is_selected;
    }
    for (int i = 0; i < components.list.count && selected <= MAX_GAPS; i++) {
        if (!gaps[i].is_selected ||
            !open_along_ray(context, view, gaps[i].widest, distances[gaps[i].widest], paths))
            continue;
        count++;
        for (int k = 0; k < dn_mask_size(taken); k++)
            taken.at[k] |= components.labels[k] == i;
    }
    dn_release(context, gaps);
    dn_mask_components_release(context, &components);
    dn_release(context, distances);
    dn_release(context, clear.at);
    dn_release(context, drawn.at);
    return count;
}

int dn_annotated_openings(dn_context *context, const dn_camera_view *view, const dn_annotation *annotation,
                          dn_mask taken, dn_sphere_paths *paths)
{
    int count = open_parts(context, view, annotation, taken, paths);
    return count > 0 ? count : open_gaps(context, view, annotation, taken, paths);
}
