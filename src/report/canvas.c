#include "report/canvas.h"

#include <stdio.h>

enum {
    DIGIT_WIDTH = 5,
    DIGIT_HEIGHT = 7,
    DOT = 2 /* pixels */
};

/* One byte a row, from the top; the leftmost dot is bit 4. */
static const uint8_t digits[10][DIGIT_HEIGHT] = {{14, 17, 17, 17, 17, 17, 14}, {4, 12, 4, 4, 4, 4, 14},
                                                 {14, 17, 1, 2, 4, 8, 31},     {30, 1, 1, 14, 1, 1, 30},
                                                 {2, 6, 10, 18, 31, 2, 2},     {31, 16, 30, 1, 1, 17, 14},
                                                 {6, 8, 16, 30, 17, 17, 14},   {31, 1, 2, 4, 8, 8, 8},
                                                 {14, 17, 17, 14, 17, 17, 14}, {14, 17, 17, 15, 1, 2, 12}};

static void blend(dn_image *image, int x, int y, vec3 colour, double cover)
{
    if (x < 0 || y < 0 || x >= image->width || y >= image->height || cover <= 0)
        return;
    uint8_t *pixel = image->pixels[y * image->width + x];
    for (int i = 0; i < 3; i++)
        pixel[i] = (uint8_t)lround(pixel[i] + dn_min(cover, 1) * (colour.at[i] - pixel[i]));
}

static void draw_disc(dn_image *image, vec3 at, double radius, vec3 colour)
{
    for (int y = (int)(at.y - radius - 1); y <= at.y + radius + 1; y++)
        for (int x = (int)(at.x - radius - 1); x <= at.x + radius + 1; x++)
            blend(image, x, y, colour, radius + 0.5 - v3_length(v3(x - at.x, y - at.y, 0)));
}

void dn_draw_line(dn_image *image, vec3 from, vec3 to)
{
    int steps = 1 + (int)v3_distance(from, to);
    for (int i = 0; i <= steps; i++)
        draw_disc(image, v3_lerp(from, to, (double)i / steps), i == steps ? 3 : 0.8, v3(0, 0, 0));
}

void dn_draw_badge(dn_image *image, vec3 at, int number, vec3 colour)
{
    char text[16];
    int length = snprintf(text, sizeof text, "%u", (unsigned)number), pitch = DOT * (DIGIT_WIDTH + 1);
    double radius = dn_max(DN_BADGE_RADIUS, 0.5 * length * pitch + 4);
    draw_disc(image, at, radius + 1, v3(0, 0, 0));
    draw_disc(image, at, radius, v3_lerp(colour, v3(255, 255, 255), 0.45));
    int left = (int)at.x - (length * pitch - DOT) / 2 + 1, top = (int)at.y - DOT * DIGIT_HEIGHT / 2 + 1;
    for (int i = 0; i < length; i++)
        for (int y = 0; y < DOT * DIGIT_HEIGHT; y++)
            for (int x = 0; x < DOT * DIGIT_WIDTH; x++)
                blend(image, left + i * pitch + x, top + y, v3(0, 0, 0),
                      digits[text[i] - '0'][y / DOT] >> (DIGIT_WIDTH - 1 - x / DOT) & 1);
}
