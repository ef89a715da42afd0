/* Background subtraction with a robust quadratic colour model, and shadow removal. */
#include "colliders/image/background.h"

#include "core/math/least_squares.h"

#include <string.h>

enum {
    TERMS = 6, /* terms of a quadratic in column and row */
    FIT_ROUNDS = 5,
    FIT_GRID = 64,
    OPAQUE = 128,
    NEARLY_OPAQUE = 224,
    BLEED = 5, /* pixels */
    MIN_SPECK = 12
};

/* Colour distances, with channels from 0 to 255. */
#define MIN_CONTRAST 12.0
#define NOISE_MARGIN 3.2 /* times the median distance from the fit */
#define MIN_EDGE 7.0     /* across two pixels */

#define BLURRED_EDGE 0.35 /* a pixel under this fraction of the nearby contrast is outside */
#define BLED_EDGE 0.2
#define DARKEST_SHADOW 0.3
#define SPECK_FRACTION 0.02 /* of the largest piece: captions and dust */

typedef struct backdrop {
    double weights[3][TERMS];
    double noise;
} backdrop;

static void terms_at(const dn_image *image, int x, int y, double terms[TERMS])
{
    double u = 2.0 * x / image->width - 1, v = 2.0 * y / image->height - 1;
    memcpy(terms, (double[TERMS]){1, u, v, u * u, u * v, v * v}, sizeof(double[TERMS]));
}

static vec3 colour_of(const backdrop *self, const double terms[TERMS])
{
    vec3 colour = v3(0, 0, 0);
    for (int channel = 0; channel < 3; channel++)
        for (int i = 0; i < TERMS; i++)
            colour.at[channel] += self->weights[channel][i] * terms[i];
    return colour;
}

/* Starts from the border, and takes in more of the picture wherever that agrees with the fit so far. */
static backdrop fit_backdrop(const dn_image *image)
{
    backdrop self = {.noise = INFINITY};
    for (int round = 0; round <= FIT_ROUNDS; round++) {
        dn_least_squares fits[3] = {{.count = TERMS}, {.count = TERMS}, {.count = TERMS}};
        int residuals[256] = {0}, border_count = 0;
        for (int i = 0; i < FIT_GRID * FIT_GRID; i++) {
            int column = i % FIT_GRID, row = i / FIT_GRID;
            int x = column * (image->width - 1) / (FIT_GRID - 1),
                y = row * (image->height - 1) / (FIT_GRID - 1);
            bool on_border = column % (FIT_GRID - 1) == 0 || row % (FIT_GRID - 1) == 0;
            double terms[TERMS];
            terms_at(image, x, y, terms);
            vec3 colour = dn_image_colour(image, y * image->width + x);
            double residual = v3_distance(colour, colour_of(&self, terms));
            residuals[(int)dn_min(4 * residual, 255)] += on_border;
            border_count += on_border;
            if ((on_border || round > 2) && (round < 2 || residual < dn_max(NOISE_MARGIN * self.noise, 6)))
                for (int channel = 0; channel < 3; channel++)
                    dn_least_squares_add(&fits[channel], terms, colour.at[channel],
                                         round == 1 ? 1 / (1 + residual) : 1);
        }
        int median = 0;
        for (int passed = residuals[0]; 2 * passed < border_count;)
            passed += residuals[++median];
        self.noise = (median + 0.5) / 4;
        for (int channel = 0; channel < 3; channel++) {
            /* The border alone cannot tell a bowl-shaped fit from a level one. */
            for (int i = 3; i < TERMS; i++)
                fits[channel].products[i][i] += 0.05;
            dn_least_squares_solve(&fits[channel], 0, self.weights[channel]);
        }
    }
    return self;
}

/* Anti-aliasing and JPEG's ringing spread an edge outward. */
static void trim_blur(dn_context *context, dn_mask mask, const float *contrasts)
{
    int width = mask.width;
    dn_mask before = {width, mask.height, dn_duplicate(context, mask.at, (size_t)dn_mask_size(mask), 1)};
    for (int i = 2 * width + 2; i < dn_mask_size(mask) - 2 * width - 2; i++) {
        if (!before.at[i] || dn_mask_surrounds(before, i, 1))
            continue;
        double peak = 0;
        for (int k = 0; k < 25; k++)
            peak = dn_max(peak, contrasts[i + (k / 5 - 2) * width + k % 5 - 2]);
        mask.at[i] = contrasts[i] >= BLURRED_EDGE * peak;
    }
    dn_release(context, before.at);
}

/* JPEG bleeds the object's colour into its shadow. A pixel goes if it is much more like what is outside it
 * than the object nearby is. */
static void trim_bleed(dn_context *context, const dn_image *image, dn_mask mask)
{
    int width = mask.width, side = 2 * BLEED + 1, margin = BLEED * (width + 1);
    dn_mask before = dn_mask_create(context, width, mask.height);
    for (int pass = 0; pass < BLEED; pass++) {
        memcpy(before.at, mask.at, (size_t)dn_mask_size(mask));
        for (int i = margin; i < dn_mask_size(mask) - margin; i++) {
            if (!before.at[i] || dn_mask_surrounds(before, i, 1))
                continue;
            int step = !before.at[i - 1]       ? -1
                       : !before.at[i + 1]     ? 1
                       : !before.at[i - width] ? -width
                                               : width;
            vec3 outside = dn_image_colour(image, i + step);
            double peak = 0;
            for (int k = 0; k < side * side; k++)
                peak = dn_max(
                    peak,
                    v3_distance2(outside, dn_image_colour(image, i - margin + k / side * width + k % side)));
            mask.at[i] = v3_distance(outside, dn_image_colour(image, i)) >= BLED_EDGE * sqrt(peak);
        }
    }
    dn_release(context, before.at);
}

static void despeckle(dn_context *context, dn_mask mask)
{
    dn_mask_despeckle(context, mask, MIN_SPECK, SPECK_FRACTION);
    dn_mask gaps = dn_mask_inverse(context, mask);
    dn_mask_despeckle(context, gaps, MIN_SPECK / 2, 0);
    for (int i = 0; i < dn_mask_size(mask); i++)
        mask.at[i] = !gaps.at[i];
    dn_release(context, gaps.at);
}

/* Returns the magnitude of the colour gradient, by the Prewitt operator. */
static double edge_strength(const dn_image *image, int pixel)
{
    vec3 across = v3(0, 0, 0), down = v3(0, 0, 0);
    for (int k = -1, width = image->width; k <= 1; k++) {
        across = v3_add(across, v3_sub(dn_image_colour(image, pixel + k * width + 1),
                                       dn_image_colour(image, pixel + k * width - 1)));
        down = v3_add(down, v3_sub(dn_image_colour(image, pixel + width + k),
                                   dn_image_colour(image, pixel - width + k)));
    }
    return sqrt(v3_dot(across, across) + v3_dot(down, down)) / 3;
}

/* A shadow is the background darkened, and is reached from it without crossing an edge. */
static void remove_shadows(dn_context *context, const dn_image *image, dn_mask mask, dn_mask darkened,
                           double noise)
{
    int width = mask.width, size = dn_mask_size(mask);
    double edge = MIN_EDGE + 1.5 * noise;
    dn_mask smooth = dn_mask_create(context, width, mask.height);
    for (int i = width + 1; i < size - width - 1; i++)
        smooth.at[i] = !mask.at[i] || (darkened.at[i] && edge_strength(image, i) < 2 * edge);
    dn_mask_components components = dn_mask_label_components(context, smooth, false);
    int *lit = DN_NEW(context, int, components.list.count + 1);
    for (int i = 0; i < size; i++)
        lit[components.labels[i] + 1] += !mask.at[i];
    for (int i = 0; i < size; i++)
        smooth.at[i] = smooth.at[i] && mask.at[i] && lit[components.labels[i] + 1] >= MIN_SPECK;
    for (int i = width + 1; i < size - width - 1; i++) {
        mask.at[i] = mask.at[i] && !smooth.at[i];
        /* The pixel of shadow next to the object has the object's edge in its window. */
        const int beside[4] = {i - 1, i + 1, i - width, i + width};
        for (int k = 0; k < 4 && mask.at[i]; k++)
            if (smooth.at[beside[k]] &&
                v3_distance(dn_image_colour(image, i), dn_image_colour(image, beside[k])) < 2 * edge)
                mask.at[i] = false;
    }
    dn_release(context, lit);
    dn_release(context, smooth.at);
    dn_mask_components_release(context, &components);
}

/* Shadow that is seen through a gap in the object cannot be reached from the background. */
static void flag_shadow_colours(dn_foreground *found, dn_mask darkened, const float *contrasts)
{
    double deepest = 0;
    for (int i = 0; i < dn_mask_size(darkened); i++)
        if (darkened.at[i] && !found->unshadowed.at[i])
            deepest = dn_max(deepest, contrasts[i]);
    for (int i = 0; i < dn_mask_size(darkened); i++)
        found->maybe_shadow.at[i] = darkened.at[i] && contrasts[i] < 1.25 * deepest;
}

static void split_by_colour(dn_context *context, const dn_image *image, dn_foreground *found)
{
    backdrop self = fit_backdrop(image);
    double threshold = dn_max(MIN_CONTRAST, NOISE_MARGIN * self.noise);
    float *contrasts = DN_NEW(context, float, dn_mask_size(found->mask));
    dn_mask darkened = dn_mask_create(context, image->width, image->height);
    for (int y = 0, i = 0; y < image->height; y++) {
        for (int x = 0; x < image->width; x++, i++) {
            double terms[TERMS];
            terms_at(image, x, y, terms);
            vec3 behind = colour_of(&self, terms), colour = dn_image_colour(image, i);
            contrasts[i] = (float)v3_distance(colour, behind);
            found->mask.at[i] = found->unshadowed.at[i] = contrasts[i] > threshold;
            double light = v3_dot(colour, behind) / (v3_dot(behind, behind) + 1);
            darkened.at[i] = found->mask.at[i] && light > DARKEST_SHADOW && light < 1 &&
                             v3_distance(colour, v3_scale(behind, light)) < threshold;
        }
    }
    found->backdrop = v3(self.weights[0][0], self.weights[1][0], self.weights[2][0]);
    remove_shadows(context, image, found->unshadowed, darkened, self.noise);
    flag_shadow_colours(found, darkened, contrasts);
    trim_blur(context, found->mask, contrasts);
    trim_bleed(context, image, found->unshadowed);
    trim_blur(context, found->unshadowed, contrasts);
    dn_release(context, contrasts);
    dn_release(context, darkened.at);
}

/* Translucent paint beside the object is faint but has colour, and a shadow has none. */
static void split_by_alpha(const dn_image *image, dn_foreground *found)
{
    for (int i = 0; i < dn_mask_size(found->mask); i++) {
        vec3 colour = dn_image_colour(image, i);
        int alpha = image->pixels[i][3];
        double brightest = colour.at[v3_largest_axis(colour)];
        bool vivid = brightest - dn_min(colour.x, dn_min(colour.y, colour.z)) > 160;
        found->mask.at[i] = alpha >= (vivid ? OPAQUE / 2 : OPAQUE);
        found->unshadowed.at[i] = found->mask.at[i] && (alpha >= NEARLY_OPAQUE || brightest > 48);
    }
}

static bool is_transparent(const dn_image *image)
{
    int clear = 0, width = image->width, height = image->height;
    for (int x = 0; x < width; x++)
        clear += (image->pixels[x][3] < OPAQUE) + (image->pixels[(height - 1) * width + x][3] < OPAQUE);
    for (int y = 0; y < height; y++)
        clear += (image->pixels[y * width][3] < OPAQUE) + (image->pixels[y * width + width - 1][3] < OPAQUE);
    return 4 * clear > width + height;
}

dn_foreground dn_find_foreground(dn_context *context, const dn_image *image)
{
    dn_foreground found = {.mask = dn_mask_create(context, image->width, image->height),
                           .unshadowed = dn_mask_create(context, image->width, image->height),
                           .maybe_shadow = dn_mask_create(context, image->width, image->height)};
    if (is_transparent(image))
        split_by_alpha(image, &found);
    else
        split_by_colour(context, image, &found);
    despeckle(context, found.mask);
    despeckle(context, found.unshadowed);
    return found;
}

void dn_foreground_release(dn_context *context, dn_foreground *foreground)
{
    dn_release(context, foreground->mask.at);
    dn_release(context, foreground->maybe_shadow.at);
    dn_release(context, foreground->unshadowed.at);
}
