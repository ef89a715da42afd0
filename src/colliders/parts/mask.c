#include "colliders/parts/mask.h"

#include "core/math/vec3.h"

dn_mask dn_mask_create(dn_context *context, int width, int height)
{
    return (dn_mask){width, height, dn_allocate(context, (size_t)width * height, sizeof(bool))};
}

dn_mask dn_mask_inverse(dn_context *context, dn_mask mask)
{
    dn_mask inverse = dn_mask_create(context, mask.width, mask.height);
    for (int i = 0; i < dn_mask_size(mask); i++)
        inverse.at[i] = !mask.at[i];
    return inverse;
}

int dn_mask_count(dn_mask mask)
{
    int count = 0;
    for (int i = 0; i < dn_mask_size(mask); i++)
        count += mask.at[i];
    return count;
}

bool dn_mask_surrounds(dn_mask mask, int pixel, int reach)
{
    if (!mask.at[pixel])
        return false;
    int x = pixel % mask.width, y = pixel / mask.width;
    return x >= reach && y >= reach && x + reach < mask.width && y + reach < mask.height &&
           mask.at[pixel - reach] && mask.at[pixel + reach] && mask.at[pixel - reach * mask.width] &&
           mask.at[pixel + reach * mask.width];
}

/* Meijster, Roerdink and Hesselink 2000: the lower envelope of one parabola a column. */
static void finish_row(float *row, int width, int *owners, int *starts, double *squares)
{
    int top = 0;
    owners[0] = starts[0] = 0;
    for (int x = 0; x < width; x++)
        squares[x] = (double)row[x] * row[x];
    for (int x = 1; x < width; x++) {
        double crossing = -1;
        for (; top >= 0; top--) {
            double owner = owners[top];
            crossing =
                ((double)x * x - owner * owner + squares[x] - squares[owners[top]]) / (2 * (x - owner));
            if (crossing >= starts[top])
                break;
        }
        if (top < 0 || crossing + 1 < width) {
            top++;
            owners[top] = x;
            starts[top] = top == 0 ? 0 : (int)crossing + 1;
        }
    }
    for (int x = width - 1; x >= 0; x--) {
        double across = x - owners[top];
        row[x] = sqrtf((float)(across * across + squares[owners[top]]));
        top -= x == starts[top];
    }
}

float *dn_mask_distances_to(dn_context *context, dn_mask mask, bool target)
{
    int width = mask.width, size = dn_mask_size(mask);
    float *distances = DN_NEW(context, float, size);
    for (int i = 0; i < size; i++)
        distances[i] = mask.at[i] == target ? 0
                       : i < width          ? (float)(width + mask.height)
                                            : distances[i - width] + 1;
    for (int i = size - width - 1; i >= 0; i--)
        if (distances[i + width] + 1 < distances[i])
            distances[i] = distances[i + width] + 1;
    int *columns = DN_NEW(context, int, 2 * width);
    double *squares = DN_NEW(context, double, width);
    for (int y = 0; y < mask.height; y++)
        finish_row(distances + y * width, width, columns, columns + width, squares);
    dn_release(context, columns);
    dn_release(context, squares);
    return distances;
}

dn_islands dn_mask_islands(dn_context *context, dn_mask mask, bool by_corners)
{
    static const int steps[8][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    int size = dn_mask_size(mask), *waiting = DN_NEW(context, int, size);
    dn_islands islands = {.of_pixel = DN_NEW(context, int, size)};
    for (int i = 0; i < size; i++)
        islands.of_pixel[i] = -1;
    for (int seed = 0; seed < size; seed++) {
        if (!mask.at[seed] || islands.of_pixel[seed] >= 0)
            continue;
        dn_island island = {0};
        waiting[0] = seed;
        islands.of_pixel[seed] = islands.list.count;
        for (int count = 1; count > 0; island.area++) {
            int pixel = waiting[--count], column = pixel % mask.width, row = pixel / mask.width;
            for (int i = 0; i < (by_corners ? 8 : 4); i++) {
                int x = column + steps[i][0], y = row + steps[i][1], next = y * mask.width + x;
                if (x < 0 || y < 0 || x >= mask.width || y >= mask.height) {
                    island.meets_border = true;
                } else if (mask.at[next] && islands.of_pixel[next] < 0) {
                    islands.of_pixel[next] = islands.list.count;
                    waiting[count++] = next;
                }
            }
        }
        DN_PUSH(context, islands.list, island);
    }
    dn_release(context, waiting);
    return islands;
}

void dn_islands_release(dn_context *context, dn_islands *islands)
{
    dn_release(context, islands->of_pixel);
    dn_release(context, islands->list.items);
}

void dn_mask_drop_specks(dn_context *context, dn_mask mask, int least, double share)
{
    dn_islands islands = dn_mask_islands(context, mask, true);
    double bar = least;
    for (int i = 0; i < islands.list.count; i++)
        bar = dn_max(bar, share * islands.list.items[i].area);
    for (int i = 0; islands.list.count > 0 && i < dn_mask_size(mask); i++)
        mask.at[i] = mask.at[i] && islands.list.items[islands.of_pixel[i]].area >= bar;
    dn_islands_release(context, &islands);
}
