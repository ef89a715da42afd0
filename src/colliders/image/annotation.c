#include "colliders/image/annotation.h"

enum {
    SECTORS = 36,
    MIN_RING_SECTORS = 31 /* a ring drawn by hand need not close */
};

#define MIN_RINGED 0.25 /* of the paint's own area */

static int sector_of(vec3 offset)
{
    return (int)((atan2(offset.y, offset.x) / (2 * DN_PI) + 1) * SECTORS) % SECTORS;
}

static vec3 offset_of(const dn_annotation *mark, int pixel)
{
    int row = pixel / mark->paint.width;
    return v3_sub(v3(pixel % mark->paint.width, row, 0), mark->middle);
}

/* Adds what the paint surrounds, as seen from its middle. */
static void fill_open_ring(dn_annotation *mark)
{
    double inner[SECTORS], farthest = 0;
    int sectors = 0;
    for (int i = 0; i < SECTORS; i++)
        inner[i] = INFINITY;
    for (int i = 0; i < dn_mask_size(mark->paint); i++) {
        if (!mark->paint.at[i])
            continue;
        vec3 offset = offset_of(mark, i);
        double *least = &inner[sector_of(offset)];
        sectors += isinf(*least) != 0;
        *least = dn_min(*least, v3_length(offset));
    }
    double last = 0;
    for (int i = 0; i < 2 * SECTORS; i++) {
        last = isinf(inner[i % SECTORS]) ? last : inner[i % SECTORS];
        if (i >= SECTORS)
            inner[i - SECTORS] = last;
        farthest = dn_max(farthest, last);
    }
    for (int i = 0; sectors >= MIN_RING_SECTORS && i < dn_mask_size(mark->area); i++) {
        vec3 offset = offset_of(mark, i);
        if (!mark->area.at[i] && v3_length(offset) < farthest)
            mark->area.at[i] = v3_length(offset) < inner[sector_of(offset)];
    }
}

static dn_annotation mark_of(dn_context *context, dn_mask paint, const dn_islands *islands, int island)
{
    dn_annotation mark = {.paint = dn_mask_create(context, paint.width, paint.height),
                          .paint_count = islands->list.items[island].area};
    vec3 sum = v3(0, 0, 0);
    for (int i = 0; i < dn_mask_size(paint); i++) {
        mark.paint.at[i] = islands->of_pixel[i] == island;
        if (mark.paint.at[i])
            sum = v3_add(sum, offset_of(&mark, i));
    }
    mark.middle = v3_scale(sum, 1.0 / mark.paint_count);
    mark.area = dn_mask_inverse(context, mark.paint);
    dn_islands gaps = dn_mask_islands(context, mark.area, false);
    for (int i = 0; i < dn_mask_size(paint); i++)
        mark.area.at[i] = mark.paint.at[i] || !gaps.list.items[gaps.of_pixel[i]].meets_border;
    dn_islands_release(context, &gaps);
    fill_open_ring(&mark);
    mark.area_count = dn_mask_count(mark.area);
    mark.is_ring = mark.area_count > (1 + MIN_RINGED) * mark.paint_count;
    return mark;
}

dn_marks dn_find_marks(dn_context *context, dn_mask paint, int most, int *total)
{
    dn_islands islands = dn_mask_islands(context, paint, true);
    dn_marks marks = {0};
    *total = islands.list.count;
    while (marks.count < most && marks.count < islands.list.count) {
        int largest = 0;
        for (int i = 1; i < islands.list.count; i++)
            largest = islands.list.items[i].area > islands.list.items[largest].area ? i : largest;
        dn_annotation mark = mark_of(context, paint, &islands, largest);
        DN_PUSH(context, marks, mark);
        islands.list.items[largest].area = 0;
    }
    dn_islands_release(context, &islands);
    return marks;
}
