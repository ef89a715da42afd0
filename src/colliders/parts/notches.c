/* An open-ended slot shows in a view as a bay: background inside the outline's convex hull, between walls
 * that face each other. */
#include "colliders/parts/notches.h"

#include "colliders/parts/opening_measure.h"

#define MIN_WIDTH 0.008
#define PARALLEL_WALLS 0.94 /* the cosine of 20 degrees */

/* The pixels at the corners of the outline's hull, in order (Andrew 1979). */
static dn_indices outline_hull(dn_context *context, const dn_view *view)
{
    dn_indices hull = {0};
    int columns = view->grid.columns, size = dn_grid_size(view->grid);
    for (int pass = 0; pass < 2; pass++) {
        int start = hull.count;
        for (int n = 0; n < size; n++) {
            int i = pass == 0 ? n : size - 1 - n;
            if (!view->solid[i] || (view->solid[i - 1] && view->solid[i + 1]))
                continue;
            for (; hull.count >= start + 2; hull.count--) {
                int a = hull.items[hull.count - 2], b = hull.items[hull.count - 1];
                if ((b % columns - a % columns) * (i / columns - a / columns) >
                    (b / columns - a / columns) * (i % columns - a % columns))
                    break;
            }
            DN_PUSH(context, hull, i);
        }
    }
    return hull;
}

/* The background that lies more than a pixel inside the hull. */
static bool *bay_pixels(dn_context *context, const dn_view *view)
{
    dn_indices hull = outline_hull(context, view);
    int columns = view->grid.columns;
    bool *bays = DN_NEW(context, bool, dn_grid_size(view->grid));
    for (int row = 0; row < view->grid.rows; row++) {
        double left = columns, right = 0;
        for (int k = 0; k + 1 < hull.count; k++) {
            int a = hull.items[k], b = hull.items[k + 1], a_row = a / columns, b_row = b / columns;
            if (a_row == b_row || (row - a_row) * (row - b_row) > 0)
                continue;
            double x = a % columns + (double)(b % columns - a % columns) * (row - a_row) / (b_row - a_row);
            left = dn_min(left, x);
            right = dn_max(right, x);
        }
        for (int column = (int)left + 2; column < right - 1; column++)
            bays[row * columns + column] = view->outside[row * columns + column];
    }
    dn_release(context, hull.items);
    return bays;
}

static double wall_distance(const dn_body *body, vec3 point, vec3 way, double reach, vec3 *normal)
{
    double distance = dn_body_ray(body, point, way, reach);
    if (distance >= reach)
        return INFINITY;
    int index = dn_bvh_nearest(&body->bvh, v3_mul_add(point, way, distance), INFINITY).triangle;
    dn_triangle t = dn_body_triangle(body, index);
    *normal = v3_unit(dn_triangle_normal(&t));
    *normal = v3_scale(*normal, v3_dot(*normal, way) < 0 ? -1 : 1);
    return distance;
}

typedef struct jaws {
    vec3 middle, across;
    double width;
} jaws;

/* The shortest chord through the point that meets two facing walls squarely. */
static jaws find_jaws(const dn_body *body, const dn_view *view, vec3 point, double reach)
{
    jaws best = {.width = INFINITY};
    for (int i = 0; i < DN_RING_RAYS; i++) {
        double angle = DN_PI * i / DN_RING_RAYS;
        vec3 way = m3_mul(&view->axes, v3(cos(angle), sin(angle), 0)), ahead = {0}, behind = {0};
        double a = wall_distance(body, point, way, reach, &ahead);
        double b = wall_distance(body, point, v3_scale(way, -1), reach, &behind);
        if (a + b < best.width && -v3_dot(ahead, behind) > PARALLEL_WALLS &&
            v3_dot(ahead, way) > PARALLEL_WALLS) {
            vec3 across = v3_sub(ahead, behind), axis = view->axes.axis[2];
            best = (jaws){v3_mul_add(point, way, (a - b) / 2),
                          v3_unit(v3_mul_add(across, axis, -v3_dot(across, axis))), a + b};
        }
    }
    return best;
}

/* How far the point can move with a wall on each side. */
static double walled_run(const dn_body *body, jaws j, vec3 way)
{
    double run = 0, step = dn_max(j.width / 4, 0.004), reach = 0.8 * j.width;
    for (int halvings = 0; halvings < 8 && run < DN_CLEAR_OF_BODY;) {
        vec3 point = v3_mul_add(j.middle, way, run + step);
        if (dn_body_ray(body, point, j.across, reach) < reach &&
            dn_body_ray(body, point, v3_scale(j.across, -1), reach) < reach)
            run += step;
        else {
            step /= 2;
            halvings++;
        }
    }
    return run;
}

static void measure(dn_context *context, const dn_body *body, const dn_view *view, dn_outline outline,
                    const float *room, dn_findings *found)
{
    vec3 axis = view->axes.axis[2];
    double reach = 1.5 * outline.radius + 2 * view->pixel;
    int wall = dn_view_pixel(view, outline.middle),
        steps[4] = {-1, 1, -view->grid.columns, view->grid.columns};
    double height = 0;
    int walls = 0;
    for (int k = 0; k < 4; k++) {
        int at = wall;
        while (room[at] > 0)
            at += steps[k];
        if (view->solid[at] && view->solid[at + steps[k]]) {
            height += (view->top[at + steps[k]] + view->bottom[at + steps[k]]) / 2;
            walls++;
        }
    }
    if (walls < 2)
        return;
    jaws j = find_jaws(body, view, v3_mul_add(outline.middle, axis, height / walls), 2 * reach);
    if (j.width > 2 * reach)
        return;
    vec3 out = v3_cross(j.across, axis);
    if (dn_body_ray(body, j.middle, out, DN_CLEAR_OF_BODY) < DN_CLEAR_OF_BODY)
        out = v3_scale(out, -1);
    if (dn_body_ray(body, j.middle, out, DN_CLEAR_OF_BODY) < DN_CLEAR_OF_BODY)
        return;
    double up = walled_run(body, j, axis), down = walled_run(body, j, v3_scale(axis, -1));
    j.middle = v3_mul_add(j.middle, axis, (up - down) / 2);
    dn_part part = {
        .kind = DN_PART_SLOT,
        .direction = out,
        .opening = {v3_mul_add(j.middle, out, walled_run(body, j, out)), axis, .length = up + down}};
    if (!dn_sound_opening(body, &part, j.width / 2, 0.25 * j.width) || part.opening.width < 0.7 * j.width ||
        part.opening.depth < 0.5 * part.opening.width || dn_opening_is_known(found, &part))
        return;
    dn_line_opening(context, body, &part, 0.6 * hypot(j.width, up + down) + 0.2 * j.width);
    DN_PUSH(context, *found, (dn_finding){part, part.opening.width * part.opening.depth});
}

void dn_find_notches(dn_context *context, const dn_body *body, const dn_view *view, dn_findings *found)
{
    bool *bays = bay_pixels(context, view);
    float *room = dn_grid_distances(context, view->grid, bays, false);
    dn_indices blob = {0};
    for (int i = 0, left = DN_MAX_OPENINGS_A_VIEW; i < dn_grid_size(view->grid) && left > 0; i++) {
        if (!bays[i] || 2 * room[i] * view->pixel < MIN_WIDTH)
            continue;
        dn_poll(context);
        blob.count = 0;
        left--;
        dn_grid_take_blob(context, view->grid, bays, i, &blob);
        measure(context, body, view, dn_view_outline(context, view, &blob, room), room, found);
    }
    dn_release(context, bays);
    dn_release(context, room);
    dn_release(context, blob.items);
}
