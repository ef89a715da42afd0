/* Extracts a silhouette from an image, with its contour and signed distance field. */
#include "colliders/image/silhouette.h"

#include "colliders/image/paint.h"

enum {
    FIRST_SIDE = 900,    /* pixels; of the image, when the object is first looked for */
    LONGEST_SIDE = 1800, /* of the image, ever */
    OBJECT_SIDE = 520,   /* at most */
    MIN_SIDE = 24,
    MIN_OUTLINE = 40
};

#define MARGIN 0.1           /* round the object, as a fraction of its size */
#define SHADOW_FRACTION 0.01 /* of the foreground; less makes no second silhouette */

static int divide_up(int value, int divisor)
{
    return (value + divisor - 1) / divisor;
}

/* Downsamples with a box filter, weighted by opacity. */
static dn_image downsample(dn_context *context, const dn_image *image, int factor)
{
    dn_image small = {divide_up(image->width, factor), divide_up(image->height, factor), NULL};
    small.pixels = dn_allocate(context, (size_t)small.width * small.height, sizeof *small.pixels);
    for (int i = 0; i < small.width * small.height; i++) {
        int left = i % small.width * factor, top = i / small.width * factor;
        uint32_t sums[4] = {0}, count = 0;
        for (int y = top; y < top + factor && y < image->height; y++) {
            for (int x = left; x < left + factor && x < image->width; x++, count++) {
                const uint8_t *pixel = image->pixels[(size_t)y * image->width + x];
                for (int channel = 0; channel < 3; channel++)
                    sums[channel] += (uint32_t)pixel[channel] * pixel[3];
                sums[3] += pixel[3];
            }
        }
        for (int channel = 0; channel < 4 && sums[3] > 0 && count > 0; channel++)
            small.pixels[i][channel] = (uint8_t)(sums[channel] / (channel < 3 ? sums[3] : count));
    }
    return small;
}

static dn_aabb bounds_of(dn_mask mask)
{
    dn_aabb box = dn_aabb_empty();
    for (int y = 0; y < mask.height; y++)
        for (int x = 0; x < mask.width; x++)
            if (mask.at[y * mask.width + x])
                box = dn_aabb_with(box, v3(x, y, 0));
    return box.low.x <= box.high.x ? box : (dn_aabb){0};
}

static void measure_distances(dn_context *context, dn_silhouette *self)
{
    dn_mask other = dn_mask_inverse(context, self->bare);
    float *inward = dn_mask_distances(context, other);
    for (int i = 0; i < dn_mask_size(other); i++)
        other.at[i] = self->bare.at[i] || self->paint.at[i];
    self->distances = dn_mask_distances(context, other);
    for (int i = 0; i < dn_mask_size(other); i++)
        self->distances[i] = self->paint.at[i]  ? 0
                             : self->bare.at[i] ? 0.5F - inward[i]
                                                : self->distances[i] - 0.5F;
    dn_release(context, inward);
    dn_release(context, other.at);
}

static void trace_outline(dn_context *context, dn_silhouette *self)
{
    int width = self->bare.width;
    for (int i = 2 * width + 2; i < dn_mask_size(self->bare) - 2 * width - 2; i++) {
        const float *here = self->distances + i;
        if (!self->bare.at[i] || (here[-1] <= 0 && here[1] <= 0 && here[-width] <= 0 && here[width] <= 0))
            continue;
        vec3 outward = v3(0, 0, 0);
        for (int y = -2; y <= 2; y++)
            for (int x = -2; x <= 2; x++)
                outward = v3_mul_add(outward, v3_normalize(v3(x, y, 0)), here[y * width + x] > 0);
        int row = i / width;
        DN_PUSH(context, self->outline, (dn_outline_point){v3(i % width, row, 0), v3_normalize(outward)});
    }
}

/* The mesh's outline is free to run through possible shadow, and beside it within the object. */
static void ignore_shadow(dn_silhouette *self, dn_mask maybe_shadow, int left, int top)
{
    for (int y = 0, i = 0; y < self->bare.height; y++) {
        for (int x = 0; x < self->bare.width; x++, i++) {
            int column = x + left, row = y + top;
            if (column < 2 || row < 2 || column >= maybe_shadow.width - 2 || row >= maybe_shadow.height - 2)
                continue;
            const bool *here = maybe_shadow.at + row * maybe_shadow.width + column;
            bool is_beside =
                here[-2] || here[2] || here[-2 * maybe_shadow.width] || here[2 * maybe_shadow.width];
            if (*here || (self->bare.at[i] && is_beside))
                self->distances[i] = 0;
        }
    }
}

/* Returns false if there is too little outline to fit. */
static bool read_one(dn_context *context, const dn_image *image, const dn_foreground *found, bool has_shadow,
                     dn_silhouette *self)
{
    dn_mask foreground = has_shadow ? found->unshadowed : found->mask;
    dn_aabb box = bounds_of(foreground);
    *self = (dn_silhouette){.size = dn_aabb_longest_side(box) + 1};
    if (self->size < MIN_SIDE)
        return false;
    int margin = 4 + (int)(MARGIN * self->size), left = (int)box.low.x - margin,
        top = (int)box.low.y - margin;
    int width = (int)box.high.x + margin + 1 - left, height = (int)box.high.y + margin + 1 - top;
    dn_image crop = {width, height, dn_allocate(context, (size_t)width * height, sizeof *crop.pixels)};
    self->bare = dn_mask_create(context, width, height);
    self->brightness = DN_NEW(context, uint8_t, dn_mask_size(self->bare));
    for (int y = margin; y < height - margin; y++) {
        for (int x = margin; x < width - margin; x++) {
            int from = (y + top) * image->width + x + left, to = y * width + x;
            const uint8_t *pixel = image->pixels[from];
            for (int channel = 0; channel < 4; channel++)
                crop.pixels[to][channel] = pixel[channel];
            self->bare.at[to] = foreground.at[from];
            self->brightness[to] = (uint8_t)((pixel[0] + 2 * pixel[1] + pixel[2]) / 4);
        }
    }
    self->principal[0] = (image->width - 1) / 2.0 - left;
    self->principal[1] = (image->height - 1) / 2.0 - top;
    self->paint = dn_find_paint(context, &crop, self->bare, found->backdrop);
    dn_release(context, crop.pixels);
    for (int i = 0; i < width * height; i++)
        self->bare.at[i] = self->bare.at[i] && !self->paint.at[i];
    measure_distances(context, self);
    trace_outline(context, self);
    if (has_shadow)
        ignore_shadow(self, found->maybe_shadow, left, top);
    return self->outline.count >= MIN_OUTLINE;
}

int dn_read_silhouettes(dn_context *context, const dn_image *image,
                        dn_silhouette silhouettes[DN_MAX_SILHOUETTES])
{
    int side = image->width > image->height ? image->width : image->height;
    int factor = divide_up(side, FIRST_SIDE);
    dn_image small = downsample(context, image, factor);
    dn_foreground found = dn_find_foreground(context, &small);
    int object_side = factor * (int)dn_aabb_longest_side(bounds_of(found.mask));
    int better = (int)dn_max(divide_up(object_side, OBJECT_SIDE), divide_up(side, LONGEST_SIDE));
    if (better != factor) {
        dn_release(context, small.pixels);
        dn_foreground_release(context, &found);
        small = downsample(context, image, better);
        found = dn_find_foreground(context, &small);
    }
    int count = read_one(context, &small, &found, false, silhouettes);
    if (dn_mask_count(found.unshadowed) < (1 - SHADOW_FRACTION) * dn_mask_count(found.mask))
        count += read_one(context, &small, &found, true, silhouettes + count);
    dn_release(context, small.pixels);
    dn_foreground_release(context, &found);
    return count;
}

double dn_silhouette_distance(const dn_silhouette *silhouette, vec3 at, vec3 *gradient)
{
    int width = silhouette->bare.width;
    vec3 inside = v3(dn_clamp(at.x, 0, width - 1.001), dn_clamp(at.y, 0, silhouette->bare.height - 1.001), 0);
    int x = (int)inside.x, y = (int)inside.y;
    const float *corner = silhouette->distances + y * width + x;
    double u = inside.x - x, v = inside.y - y;
    double upper = corner[0] + u * (corner[1] - corner[0]);
    double lower = corner[width] + u * (corner[width + 1] - corner[width]);
    *gradient =
        v3((1 - v) * (corner[1] - corner[0]) + v * (corner[width + 1] - corner[width]), lower - upper, 0);
    return upper + v * (lower - upper) + fabs(at.x - inside.x) + fabs(at.y - inside.y);
}
