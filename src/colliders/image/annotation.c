/* Splits the paint into connected components, and fills those that are rings. */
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

static vec3 offset_of(const dn_annotation *annotation, int pixel)
{
    int row = pixel / annotation->paint.width;
    return v3_sub(v3(pixel % annotation->paint.width, row, 0), annotation->middle);
}

/* Adds what the paint surrounds, as seen from its middle. */
static void fill_open_ring(dn_annotation *annotation)
{
    double inner[SECTORS], farthest = 0;
    int sectors = 0;
    for (int i = 0; i < SECTORS; i++)
        inner[i] = INFINITY;
    for (int i = 0; i < dn_mask_size(annotation->paint); i++) {
        if (!annotation->paint.at[i])
            continue;
        vec3 offset = offset_of(annotation, i);
        double *min_radius = &inner[sector_of(offset)];
        sectors += isinf(*min_radius) != 0;
        *min_radius = dn_min(*min_radius, v3_length(offset));
    }
    double last = 0;
    for (int i = 0; i < 2 * SECTORS; i++) {
        last = isinf(inner[i % SECTORS]) ? last : inner[i % SECTORS];
        if (i >= SECTORS)
            inner[i - SECTORS] = last;
        farthest = dn_max(farthest, last);
    }
    for (int i = 0; sectors >= MIN_RING_SECTORS && i < dn_mask_size(annotation->area); i++) {
        vec3 offset = offset_of(annotation, i);
        if (!annotation->area.at[i] && v3_length(offset) < farthest)
            annotation->area.at[i] = v3_length(offset) < inner[sector_of(offset)];
    }
}

static dn_annotation annotation_of(dn_context *context, dn_mask paint, const dn_mask_components *components,
                                   int component)
{
    dn_annotation annotation = {.paint = dn_mask_create(context, paint.width, paint.height),
                                .paint_count = components->list.items[component].area};
    vec3 sum = v3(0, 0, 0);
    for (int i = 0; i < dn_mask_size(paint); i++) {
        annotation.paint.at[i] = components->labels[i] == component;
        if (annotation.paint.at[i])
            sum = v3_add(sum, offset_of(&annotation, i));
    }
    annotation.middle = v3_scale(sum, 1.0 / annotation.paint_count);
    annotation.area = dn_mask_inverse(context, annotation.paint);
    dn_mask_components gaps = dn_mask_label_components(context, annotation.area, false);
    for (int i = 0; i < dn_mask_size(paint); i++)
        annotation.area.at[i] = annotation.paint.at[i] || !gaps.list.items[gaps.labels[i]].meets_border;
    dn_mask_components_release(context, &gaps);
    fill_open_ring(&annotation);
    annotation.area_count = dn_mask_count(annotation.area);
    annotation.is_ring = annotation.area_count > (1 + MIN_RINGED) * annotation.paint_count;
    return annotation;
}

dn_annotations dn_find_annotations(dn_context *context, dn_mask paint, int max_count, int *total)
{
    dn_mask_components components = dn_mask_label_components(context, paint, true);
    dn_annotations annotations = {0};
    *total = components.list.count;
    while (annotations.count < max_count && annotations.count < components.list.count) {
        int largest = 0;
        for (int i = 1; i < components.list.count; i++)
            largest = components.list.items[i].area > components.list.items[largest].area ? i : largest;
        dn_annotation annotation = annotation_of(context, paint, &components, largest);
        DN_PUSH(context, annotations, annotation);
        components.list.items[largest].area = 0;
    }
    dn_mask_components_release(context, &components);
    return annotations;
}
