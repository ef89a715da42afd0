/* A passage shows in a view as background that the body rings. */
#include "colliders/parts/through_holes.h"

#include "colliders/parts/opening_measure.h"

#include <stdlib.h>

enum {
    LEVELS = 24,
    MAX_HANDLES_A_VIEW = 6
};

#define THIN_RIM 0.9   /* of the opening's width: thinner material can be hooked */
#define LOOP_SHARE 0.4 /* of the rim must be that thin */

typedef struct passage {
    const dn_body *body;
    const dn_view *view;
    const dn_indices *blob;
    const float *inset; /* distances to the outside */
    dn_outline outline;
    double low, high;  /* the heights between which it is walled all round */
    double thin_share; /* of its rim */
    double thickness;  /* of that share, pixels */
    vec3 rim_axis;     /* of the plane that fits its thin rim; zero if there is none */
} passage;

static dn_ring ring_at(const passage *p, double height)
{
    vec3 axis = p->view->axes.axis[2];
    return dn_ring_around(p->body, v3_mul_add(p->outline.middle, axis, height), axis,
                          p->outline.length + p->outline.radius);
}

static int compare_floats(const void *a, const void *b)
{
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

/* Returns the height of the middle of the rim where it is shallowest, which a loop's plane goes through. */
static double survey_rim(dn_context *context, passage *p)
{
    const dn_view *view = p->view;
    DN_LIST(float) thin = {0};
    dn_point_list middles = {0};
    double shallowest = INFINITY, height = 0;
    int rim = 0, steps[4] = {-1, 1, -view->grid.columns, view->grid.columns};
    for (int i = 0; i < p->blob->count; i++)
        for (int k = 0; k < 4; k++) {
            int at = p->blob->items[i] + steps[k];
            if (!view->solid[at])
                continue;
            rim++;
            if (p->inset[at] * view->pixel < THIN_RIM * 2 * p->outline.radius)
                DN_PUSH(context, thin, p->inset[at]);
            /* The very edge of a bore may show only one end of its wall. */
            at += view->solid[at + steps[k]] ? steps[k] : 0;
            double span = view->top[at] - view->bottom[at];
            if (span < 3 * p->outline.radius)
                DN_PUSH(context, middles, dn_view_point(view, at, view->bottom[at] + span / 2));
            if (span < shallowest) {
                shallowest = span;
                height = view->bottom[at] + span / 2;
            }
            p->low = dn_min(p->low, view->bottom[at]);
            p->high = dn_max(p->high, view->top[at]);
        }
    p->thin_share = thin.count / dn_max(rim, 1);
    if (thin.count > 0) {
        qsort(thin.items, (size_t)thin.count, sizeof(float), compare_floats);
        p->thickness = thin.items[thin.count / 2];
    }
    if (middles.count > 16 && p->thin_share > LOOP_SHARE)
        p->rim_axis = dn_principal_axes(middles.items, middles.count).axis[2];
    dn_release(context, middles.items);
    dn_release(context, thin.items);
    return height;
}

static double end_of_walls(const passage *p, double walled, double step)
{
    for (int i = 0; i < 2 * LEVELS && ring_at(p, walled + step).misses == 0; i++)
        walled += step;
    for (int i = 0; i < 10; i++) {
        step /= 2;
        walled += ring_at(p, walled + step).misses == 0 ? step : 0;
    }
    return walled;
}

/* False for things at different depths that only seem to close a ring. */
static bool find_walls(passage *p, double guess)
{
    double step = dn_max(p->high - p->low, p->view->pixel) / LEVELS;
    for (int i = 0; ring_at(p, guess).misses > 0; i++) {
        if (i == LEVELS)
            return false;
        guess = p->low + (i + 0.5) * step;
    }
    p->low = end_of_walls(p, guess, -step);
    p->high = end_of_walls(p, guess, step);
    return true;
}

/* The pixels of the body that a disc of this radius cannot cover from within. */
static bool *thin_pixels(dn_context *context, const dn_view *view, double radius)
{
    int size = dn_grid_size(view->grid);
    float *room = dn_grid_distances(context, view->grid, view->solid, false);
    bool *mask = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        mask[i] = room[i] > radius;
    float *to_core = dn_grid_distances(context, view->grid, mask, true);
    for (int i = 0; i < size; i++)
        mask[i] = view->solid[i] && to_core[i] > radius + 1;
    dn_release(context, room);
    dn_release(context, to_core);
    return mask;
}

/* The thin material that borders the loop. What runs on far from it, such as a blade, is left out. */
static bool *handle_pixels(dn_context *context, const passage *p)
{
    const dn_view *view = p->view;
    int size = dn_grid_size(view->grid);
    bool *thin = thin_pixels(context, view, 1.1 * p->thickness + 1), *mask = DN_NEW(context, bool, size);
    for (int i = 0; i < p->blob->count; i++)
        mask[p->blob->items[i]] = true;
    float *to_loop = dn_grid_distances(context, view->grid, mask, true);
    dn_indices strands = {0};
    for (int i = 0; i < size; i++) {
        mask[i] = false;
        if (thin[i] && to_loop[i] < 1.5)
            dn_grid_take_blob(context, view->grid, thin, i, &strands);
    }
    double near = 2 * p->thickness + 1;
    int far_count = 0;
    for (int i = 0; i < strands.count; i++)
        far_count += to_loop[strands.items[i]] > near;
    for (int i = 0; i < strands.count; i++)
        mask[strands.items[i]] = 3 * far_count < strands.count || to_loop[strands.items[i]] <= near;
    dn_release(context, strands.items);
    dn_release(context, thin);
    dn_release(context, to_loop);
    return mask;
}

static dn_indices handle_triangles(dn_context *context, const passage *p)
{
    bool *mask = handle_pixels(context, p);
    float *away = dn_grid_distances(context, p->view->grid, mask, true);
    dn_indices triangles = {0};
    for (int i = 0; i < p->body->mesh->triangle_count; i++) {
        dn_triangle t = dn_body_triangle(p->body, i);
        bool inside = away[dn_view_pixel(p->view, dn_triangle_middle(&t))] < 1.1;
        for (int k = 0; k < 3 && inside; k++) {
            double height = v3_dot(t.corner[k], p->view->axes.axis[2]);
            inside = away[dn_view_pixel(p->view, t.corner[k])] < 1.5 * p->thickness + 2 &&
                     dn_max(height - p->high, p->low - height) < 2 * p->outline.radius;
        }
        if (inside)
            DN_PUSH(context, triangles, i);
    }
    dn_body_drop_scraps(context, p->body, &triangles);
    dn_release(context, mask);
    dn_release(context, away);
    return triangles;
}

static void add_loop(dn_context *context, const passage *p, dn_part part, dn_findings *found)
{
    part.kind = DN_PART_LOOP;
    if (dn_opening_is_known(found, &part))
        return;
    part.triangles = handle_triangles(context, p);
    double rank = part.opening.width * part.opening.length;
    if (part.triangles.count > 0) {
        /* It keeps the opening until it has been weighed against the other handles. */
        dn_part handle = {.kind = DN_PART_HANDLE, .direction = part.opening.along, .opening = part.opening};
        dn_indices_copy(context, &handle.triangles, &part.triangles);
        DN_PUSH(context, *found, (dn_finding){handle, rank});
    } else {
        dn_line_opening(context, p->body, &part, p->outline.length);
    }
    DN_PUSH(context, *found, (dn_finding){part, rank});
}

static bool has_straight_walls(const passage *p)
{
    dn_ring lower = ring_at(p, 0.8 * p->low + 0.2 * p->high), middle = ring_at(p, (p->low + p->high) / 2);
    return dn_ring_is_round(&lower) && fabs(lower.least - middle.least) < 0.005 * middle.least;
}

static void measure(dn_context *context, passage *p, int *loops_left, dn_findings *found)
{
    if (!find_walls(p, survey_rim(context, p)))
        return;
    vec3 axis = p->view->axes.axis[2];
    double level = (p->low + p->high) / 2, depth = p->high - p->low;
    dn_ring ring = ring_at(p, level);
    bool round = dn_ring_is_round(&ring) && p->outline.length < 2.6 * p->outline.radius + 2 * p->view->pixel;
    vec3 middle = v3_mul_add(p->outline.middle, axis, level);
    middle = round && v3_distance(ring.centre, middle) < 3 * p->view->pixel
                 ? ring.centre
                 : dn_centre_between_walls(p->body, middle, axis, p->view->pixel / 2);
    vec3 mouth = v3_mul_add(middle, axis, depth / 2);
    double width = 2 * DN_BALL_SHARE *
                   dn_body_clearance(p->body, mouth, v3_mul_add(mouth, axis, -depth),
                                     p->outline.radius + 2 * p->view->pixel);
    if (width < p->view->pixel)
        return;
    double length = round ? width : dn_max(width, p->outline.length);
    dn_part part = {.direction = axis, .opening = {mouth, p->outline.along, width, length, depth, true}};
    if (m3_mul(&p->body->axes, axis).z < 0) {
        /* Either end is a mouth. The one that is uppermost in the file is the likelier way in. */
        part.direction = v3_scale(axis, -1);
        part.opening.mouth = v3_mul_add(mouth, axis, -depth);
    }
    bool bore = round && has_straight_walls(p);
    bool loop = depth < 1.5 * width && p->thin_share > (bore ? 0.6 : LOOP_SHARE) &&
                (!bore || p->thickness * p->view->pixel < 0.6 * width);
    if (loop && (*loops_left)-- > 0)
        add_loop(context, p, part, found);
    part.kind = length < 1.45 * width + 2 * p->view->pixel ? DN_PART_HOLE : DN_PART_SLOT;
    if ((loop && !bore) || dn_opening_is_known(found, &part))
        return;
    dn_line_opening(context, p->body, &part, p->outline.length + p->outline.radius);
    DN_PUSH(context, *found, (dn_finding){part, width * length});
}

typedef struct gap {
    int first, count;
} gap;

static int larger_first(const void *a, const void *b)
{
    const gap *x = a, *y = b;
    return x->count != y->count ? y->count - x->count : x->first - y->first;
}

void dn_find_passages(dn_context *context, const dn_body *body, const dn_view *view, dn_findings *found,
                      dn_point_list *better_views)
{
    int size = dn_grid_size(view->grid), loops_left = MAX_HANDLES_A_VIEW;
    bool *ringed = DN_NEW(context, bool, size);
    for (int i = 0; i < size; i++)
        ringed[i] = !view->solid[i] && !view->outside[i];
    dn_indices pixels = {0};
    DN_LIST(gap) gaps = {0};
    for (int i = 0; i < size; i++)
        if (ringed[i]) {
            int first = pixels.count;
            dn_grid_take_blob(context, view->grid, ringed, i, &pixels);
            DN_PUSH(context, gaps, (gap){first, pixels.count - first});
        }
    if (gaps.count > 0) {
        qsort(gaps.items, (size_t)gaps.count, sizeof(gap), larger_first);
        float *room = dn_grid_distances(context, view->grid, view->solid, true);
        float *inset = dn_grid_distances(context, view->grid, view->outside, true);
        for (int i = 0; i < gaps.count && i < DN_MAX_OPENINGS_A_VIEW && gaps.items[i].count > 1; i++) {
            dn_poll(context);
            dn_indices blob = {&pixels.items[gaps.items[i].first], gaps.items[i].count, 0};
            passage p = {body,
                         view,
                         &blob,
                         inset,
                         dn_view_outline(context, view, &blob, room),
                         .low = INFINITY,
                         .high = -INFINITY};
            measure(context, &p, &loops_left, found);
            if (i < 2 && fabs(v3_dot(p.rim_axis, view->axes.axis[2])) > 0.4)
                DN_PUSH(context, *better_views, p.rim_axis);
        }
        dn_release(context, room);
        dn_release(context, inset);
    }
    dn_release(context, ringed);
    dn_release(context, pixels.items);
    dn_release(context, gaps.items);
}
