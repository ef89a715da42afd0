/* A mark means an opening if it covers most of the mouth, or lies mostly within it. The mouths are those of
 * the found parts, and failing them any gap that the camera sees through. */
#include "colliders/image/annotation_opening.h"

#include "core/geometry/rounded_hull.h"

enum {
    MAX_GAPS = 4, /* paint over more is paint on a cluster of wires */
    MIN_PIXELS = 6
};

#define COVERED 0.6
#define WITHIN 0.7
#define MIN_SHARE 0.03 /* of the mark */
#define OFF_MIDDLE 0.6 /* how far a mark within a mouth may be from its middle, in half widths */
#define BALL_SHARE 0.9 /* of the largest ball that passes */
#define GRAZING 0.15   /* a cosine */

static bool is_meant(const dn_annotation *mark, int shared, int opening_area)
{
    return shared >= MIN_PIXELS && shared >= MIN_SHARE * mark->area_count &&
           (shared >= COVERED * opening_area || shared >= WITHIN * mark->area_count);
}

/* The radius, up to `most`, of the largest ball that can go from one point to the other. */
static double clearance(dn_context *context, const dn_sight *sight, vec3 from, vec3 to, double most)
{
    const dn_space *space = dn_subject_space(context, sight->subject);
    vec3 ends[2] = {dn_frame_enter(space->frame, from), dn_frame_enter(space->frame, to)};
    dn_solid way = dn_solid_of(context, ends, 2, 0);
    double gap = dn_solid_gap(&way, &space->bvh, most / space->frame.unit);
    dn_release(context, way.points);
    return dn_min(gap * space->frame.unit, most);
}

static void add_passage(dn_context *context, dn_passages *passages, dn_passage passage)
{
    for (int i = 0; i < passages->count; i++) {
        const dn_passage *other = &passages->items[i];
        if (v3_distance(v3_mix(other->from, other->to, 0.5), v3_mix(passage.from, passage.to, 0.5)) <
                dn_min(other->diameter, passage.diameter) / 2 &&
            passage.diameter < 1.25 * other->diameter)
            return;
    }
    DN_PUSH(context, *passages, passage);
}

/* How far out in the mouth the sight through a pixel meets it: 0 in the middle, 1 at the edge, and infinite
 * where the mouth is hidden. */
static double place_in_mouth(const dn_sight *sight, const dn_part *part, vec3 mouth, vec3 pixel)
{
    const dn_frame frame = sight->figure->frame;
    vec3 origin = dn_camera_lift(&sight->camera, pixel),
         ray = dn_camera_ray(&sight->camera, pixel.x, pixel.y);
    vec3 middle = dn_frame_enter(frame, mouth);
    double facing = v3_dot(ray, part->direction);
    if (fabs(facing) < GRAZING)
        return INFINITY;
    vec3 hit = v3_mul_add(origin, ray, v3_dot(v3_sub(middle, origin), part->direction) / facing);
    vec3 offset = v3_scale(v3_sub(hit, middle), frame.unit);
    const dn_opening *opening = &part->opening;
    double along = v3_dot(offset, opening->along) / opening->length;
    double across = v3_dot(offset, v3_cross(opening->along, part->direction)) / opening->width;
    double place = 2 * sqrt(along * along + across * across);
    int at = dn_raster_pixel(&sight->raster, pixel);
    if (!(place <= 1) || at < 0)
        return INFINITY;
    return dn_camera_project(&sight->camera, hit).z < sight->raster.depths[at] + 0.01 ? place : INFINITY;
}

/* Fills `pixels` with the visible part of the mouth. */
static bool means_mouth(const dn_sight *sight, const dn_annotation *mark, const dn_part *part, vec3 mouth,
                        dn_mask pixels)
{
    vec3 middle = dn_camera_project(&sight->camera, dn_frame_enter(sight->figure->frame, mouth));
    double reach = sight->camera.scale * part->opening.length / sight->figure->frame.unit;
    int area = 0, shared = 0;
    double nearest = INFINITY;
    for (int y = 0, i = 0; y < pixels.height; y++) {
        for (int x = 0; x < pixels.width; x++, i++) {
            double place = fabs(x - middle.x) < reach && fabs(y - middle.y) < reach
                               ? place_in_mouth(sight, part, mouth, v3(x, y, 0))
                               : INFINITY;
            pixels.at[i] = place <= 1;
            area += pixels.at[i];
            if (pixels.at[i] && mark->area.at[i]) {
                shared++;
                nearest = dn_min(nearest, place);
            }
        }
    }
    return nearest < OFF_MIDDLE && is_meant(mark, shared, area);
}

static bool passage_of_part(dn_context *context, const dn_sight *sight, const dn_part *part,
                            dn_passage *passage)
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
        double clear = clearance(context, sight, from, to, radius);
        *passage = (dn_passage){from, to, 2 * BALL_SHARE * clear, part->name,
                                part->kind == DN_PART_CONTAINER && !opening->through && !tight};
        if (clear > (tight ? 0.3 : 0.8) * radius)
            return true;
    }
    return false;
}

static int open_parts(dn_context *context, const dn_sight *sight, const dn_annotation *mark, dn_mask taken,
                      dn_passages *passages)
{
    const dn_parts *parts = dn_subject_parts(context, sight->subject);
    dn_mask pixels = dn_mask_create(context, taken.width, taken.height);
    int count = 0;
    for (int i = 0; i < parts->count; i++) {
        const dn_part *part = &parts->items[i];
        if (!(part->opening.width > 0))
            continue;
        vec3 mouth = part->opening.mouth;
        vec3 seen = dn_camera_project(&sight->camera, dn_frame_enter(sight->figure->frame, mouth));
        if (v3_dot(dn_camera_ray(&sight->camera, seen.x, seen.y), part->direction) > 0) {
            if (!part->opening.through)
                continue;
            mouth = v3_mul_add(mouth, part->direction, -part->opening.depth);
        }
        dn_passage passage;
        if (!means_mouth(sight, mark, part, mouth, pixels) ||
            !passage_of_part(context, sight, part, &passage))
            continue;
        add_passage(context, passages, passage);
        count++;
        for (int k = 0; k < dn_mask_size(taken); k++)
            taken.at[k] |= pixels.at[k];
    }
    dn_release(context, pixels.at);
    return count;
}

/* Along the line of sight, past all of the mesh that is drawn within a few radii of it. */
static bool open_along_sight(dn_context *context, const dn_sight *sight, int pixel, double pixel_radius,
                             dn_passages *passages)
{
    const dn_raster *raster = &sight->raster;
    int row = pixel / raster->width, column = pixel % raster->width;
    double near = INFINITY, far = -INFINITY, reach = 1.5 * pixel_radius + 3;
    float *backs = dn_raster_backs(context, raster, sight->figure, INFINITY);
    for (int y = 0, i = 0; y < raster->height; y++)
        for (int x = 0; x < raster->width; x++, i++)
            if (raster->triangles[i] >= 0 && v3_length(v3(x - column, y - row, 0)) < reach) {
                near = dn_min(near, raster->depths[i]);
                far = dn_max(far, backs[i]);
            }
    dn_release(context, backs);
    if (near > far)
        return false;
    dn_frame frame = sight->figure->frame;
    double radius = frame.unit * pixel_radius / sight->camera.scale;
    vec3 ray = dn_camera_ray(&sight->camera, column, row);
    vec3 from = v3_mul_add(dn_frame_leave(frame, dn_camera_lift(&sight->camera, v3(column, row, near))), ray,
                           -radius);
    vec3 to =
        v3_mul_add(dn_frame_leave(frame, dn_camera_lift(&sight->camera, v3(column, row, far))), ray, radius);
    double clear = clearance(context, sight, from, to, 2 * radius);
    if (clear < 0.3 * radius)
        return false;
    add_passage(context, passages, (dn_passage){from, to, .diameter = 2 * BALL_SHARE * clear});
    return true;
}

/* Whether the mesh is drawn on two opposite sides of the pixel, within `reach`. */
static bool is_flanked(const dn_raster *raster, vec3 pixel, double reach)
{
    for (int turn = 0; turn < 8; turn++) {
        vec3 step = v3(cos(DN_PI * turn / 8), sin(DN_PI * turn / 8), 0);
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
    int shared, widest; /* pixels in the mark; the pixel farthest from the mesh */
    bool is_meant;
} gap;

static int open_gaps(dn_context *context, const dn_sight *sight, const dn_annotation *mark, dn_mask taken,
                     dn_passages *passages)
{
    dn_mask drawn = dn_mask_create(context, taken.width, taken.height);
    for (int i = 0; i < dn_mask_size(drawn); i++)
        drawn.at[i] = sight->raster.triangles[i] >= 0;
    dn_mask clear = dn_mask_inverse(context, drawn);
    float *distances = dn_mask_distances(context, drawn);
    dn_islands islands = dn_mask_islands(context, clear, false);
    gap *gaps = DN_NEW(context, gap, islands.list.count + 1);
    for (int i = 0; i < dn_mask_size(clear); i++) {
        if (!clear.at[i] || !mark->area.at[i])
            continue;
        gap *one = &gaps[islands.of_pixel[i]];
        if (one->shared++ == 0 || distances[i] > distances[one->widest])
            one->widest = i;
    }
    int meant = 0, count = 0, middle = dn_raster_pixel(&sight->raster, mark->middle);
    for (int i = 0; i < islands.list.count; i++) {
        const dn_island *island = &islands.list.items[i];
        if (!island->meets_border) {
            gaps[i].is_meant = is_meant(mark, gaps[i].shared, island->area);
        } else if (middle >= 0 && islands.of_pixel[middle] == i && mark->area.at[middle]) {
            /* A gap that is open at one end, such as a spanner's jaw. */
            gaps[i].widest = middle;
            gaps[i].is_meant = 2 * gaps[i].shared > mark->area_count && distances[middle] >= 2 &&
                               is_flanked(&sight->raster, mark->middle, 3 * distances[middle]);
        }
        meant += gaps[i].is_meant;
    }
    for (int i = 0; i < islands.list.count && meant <= MAX_GAPS; i++) {
        if (!gaps[i].is_meant ||
            !open_along_sight(context, sight, gaps[i].widest, distances[gaps[i].widest], passages))
            continue;
        count++;
        for (int k = 0; k < dn_mask_size(taken); k++)
            taken.at[k] |= islands.of_pixel[k] == i;
    }
    dn_release(context, gaps);
    dn_islands_release(context, &islands);
    dn_release(context, distances);
    dn_release(context, clear.at);
    dn_release(context, drawn.at);
    return count;
}

int dn_mark_openings(dn_context *context, const dn_sight *sight, const dn_annotation *mark, dn_mask taken,
                     dn_passages *passages)
{
    int count = open_parts(context, sight, mark, taken, passages);
    return count > 0 ? count : open_gaps(context, sight, mark, taken, passages);
}
