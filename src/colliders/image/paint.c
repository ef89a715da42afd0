/* Colour segmentation by a hue histogram. Paint, opaque or translucent, adds the same chroma to light and
 * shade, whereas an object's own chroma follows its shading. */
#include "colliders/image/paint.h"

enum {
    HUES = 36,
    HUE_REACH = 2, /* of a group, to each side */
    MAX_GROUPS = 6,
    MIN_CHROMA = 24, /* of 255; less is grey */
    MARKER_CHROMA = 56,
    MIN_ANNOTATION = 12 /* pixels */
};

#define MIN_SATURATION 0.2
#define PURE_SATURATION 0.8
#define EVEN_SPREAD 0.12    /* interquartile range of chroma, over its median */
#define SMALL_FRACTION 0.35 /* of the foreground */
#define MIN_BARE 0.08       /* of the foreground; the object must show somewhere */

typedef struct hsv {
    int hue; /* -1 for grey */
    int chroma, value;
} hsv;

typedef struct hue_group {
    int hue, count, chroma;
    double value, spread;
    bool is_paint;
} hue_group;

static hsv hsv_of(vec3 colour)
{
    int top = v3_largest_axis(colour);
    double value = colour.at[top], chroma = value - dn_min(colour.x, dn_min(colour.y, colour.z));
    if (chroma < MIN_CHROMA || chroma < MIN_SATURATION * value)
        return (hsv){-1, (int)chroma, (int)value};
    double sixths = 2 * top + (colour.at[(top + 1) % 3] - colour.at[(top + 2) % 3]) / chroma;
    return (hsv){(int)((sixths + 6) * HUES / 6 + 0.5) % HUES, (int)chroma, (int)value};
}

static bool is_near(int hue, int other)
{
    return hue >= 0 && other >= 0 && (hue - other + HUES + HUE_REACH) % HUES <= 2 * HUE_REACH;
}

static int quantile(const int counts[256], int total, double fraction)
{
    int value = 0;
    for (int passed = counts[0]; passed < fraction * total && value < 255;)
        passed += counts[++value];
    return value;
}

typedef struct hue_histogram {
    int counts[HUES], chromas[HUES][256];
    double values[HUES];
    int total; /* grey pixels too */
} hue_histogram;

/* Takes the commonest hue that is left, and its neighbours. */
static hue_group take_group(hue_histogram *histogram, int index, int owners[HUES])
{
    hue_group group = {0};
    for (int hue = 0; hue < HUES; hue++)
        if (histogram->counts[hue] > histogram->counts[group.hue])
            group.hue = hue;
    if (histogram->counts[group.hue] == 0)
        return group;
    int chromas[256] = {0};
    for (int hue = 0; hue < HUES; hue++) {
        if (owners[hue] >= 0 || !is_near(hue, group.hue))
            continue;
        owners[hue] = index;
        group.count += histogram->counts[hue];
        group.value += histogram->values[hue];
        histogram->counts[hue] = 0;
        for (int i = 0; i < 256; i++)
            chromas[i] += histogram->chromas[hue][i];
    }
    group.value /= group.count;
    group.chroma = quantile(chromas, group.count, 0.5);
    group.spread =
        (double)(quantile(chromas, group.count, 0.75) - quantile(chromas, group.count, 0.25)) / group.chroma;
    return group;
}

static bool may_be_paint(const hue_group *group, int total, hsv behind)
{
    bool is_pure = group->chroma > PURE_SATURATION * group->value;
    bool is_wood_or_brass = group->hue >= 2 && group->hue <= 5 && group->chroma < 180;
    bool is_backdrop = is_near(group->hue, behind.hue) && group->chroma < behind.chroma + MARKER_CHROMA;
    return group->count >= MIN_ANNOTATION && group->chroma >= MARKER_CHROMA && !is_wood_or_brass &&
           !is_backdrop && (group->count < SMALL_FRACTION * total || group->spread < EVEN_SPREAD || is_pure);
}

/* If nothing else shows, the most shaded of the large groups is the object. */
static void leave_object_bare(hue_group groups[MAX_GROUPS], int total)
{
    int bare = total;
    hue_group *object = NULL;
    for (hue_group *group = groups; group < groups + MAX_GROUPS; group++) {
        if (!group->is_paint)
            continue;
        bare -= group->count;
        if (!object || (group->count > 2 * MIN_BARE * total && object->spread < EVEN_SPREAD / 2 &&
                        group->spread > EVEN_SPREAD))
            object = group;
    }
    if (object && bare < MIN_BARE * total)
        object->is_paint = false;
}

/* The edge of a stroke is a blend, which would pass for a sliver of the object. */
static void take_fringe(dn_context *context, dn_mask paint, dn_mask foreground)
{
    float *distances = dn_mask_distances(context, paint);
    for (int i = 0; i < dn_mask_size(paint); i++)
        paint.at[i] = foreground.at[i] &&
                      (distances[i] <= 1 || (distances[i] <= 3 && !dn_mask_surrounds(foreground, i, 2)));
    dn_release(context, distances);
}

dn_mask dn_find_paint(dn_context *context, const dn_image *image, dn_mask foreground, vec3 backdrop)
{
    hue_histogram *histogram = DN_NEW(context, hue_histogram, 1);
    for (int i = 0; i < dn_mask_size(foreground); i++) {
        if (!dn_mask_surrounds(foreground, i, 1))
            continue;
        hsv seen = hsv_of(dn_image_colour(image, i));
        histogram->total++;
        if (seen.hue >= 0) {
            histogram->counts[seen.hue]++;
            histogram->chromas[seen.hue][seen.chroma]++;
            histogram->values[seen.hue] += seen.value;
        }
    }
    hue_group groups[MAX_GROUPS];
    int owners[HUES];
    for (int hue = 0; hue < HUES; hue++)
        owners[hue] = -1;
    for (int i = 0; i < MAX_GROUPS; i++) {
        groups[i] = take_group(histogram, i, owners);
        groups[i].is_paint = may_be_paint(&groups[i], histogram->total, hsv_of(backdrop));
    }
    leave_object_bare(groups, histogram->total);
    dn_release(context, histogram);

    dn_mask paint = dn_mask_create(context, image->width, image->height);
    for (int i = 0; i < dn_mask_size(paint); i++) {
        hsv seen = foreground.at[i] ? hsv_of(dn_image_colour(image, i)) : (hsv){.hue = -1};
        const hue_group *group = seen.hue >= 0 && owners[seen.hue] >= 0 ? &groups[owners[seen.hue]] : NULL;
        paint.at[i] = group && group->is_paint && seen.chroma > 0.4 * group->chroma;
    }
    dn_mask_despeckle(context, paint, MIN_ANNOTATION + dn_mask_count(foreground) / 2000, 0.01);
    take_fringe(context, paint, foreground);
    return paint;
}
