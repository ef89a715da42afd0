/* Binary images: the Euclidean distance transform and connected-component labelling. */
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

/* The exact distance transform's row pass, as a lower envelope of parabolas (Meijster, Roerdink and Hesselink
 * 2000). */
static void transform_row(float *row, int width, int *owners, int *starts, double *squares)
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
        transform_row(distances + y * width, width, columns, columns + width, squares);
    dn_release(context, columns);
    dn_release(context, squares);
    return distances;
}

dn_mask_components dn_mask_label_components(dn_context *context, dn_mask mask, bool is_8_connected)
{
    static const int steps[8][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {1, -1}, {-1, 1}, {-1, -1}};
    int size = dn_mask_size(mask), *stack = DN_NEW(context, int, size);
    dn_mask_components components = {.labels = DN_NEW(context, int, size)};
    for (int i = 0; i < size; i++)
        components.labels[i] = -1;
    for (int seed = 0; seed < size; seed++) {
        if (!mask.at[seed] || components.labels[seed] >= 0)
            continue;
        dn_mask_component component = {0};
        stack[0] = seed;
        components.labels[seed] = components.list.count;
        for (int count = 1; count > 0; component.area++) {
            int pixel = stack[--count], column = pixel % mask.width, row = pixel / mask.width;
            for (int i = 0; i < (is_8_connected ? 8 : 4); i++) {
                int x = column + steps[i][0], y = row + steps[i][1], next = y * mask.width + x;
                if (x < 0 || y < 0 || x >= mask.width || y >= mask.height) {
                    component.meets_border = true;
                } else if (mask.at[next] && components.labels[next] < 0) {
                    components.labels[next] = components.list.count;
                    stack[count++] = next;
                }
            }
        }
        DN_PUSH(context, components.list, component);
    }
    dn_release(context, stack);
    return components;
}

void dn_mask_components_release(dn_context *context, dn_mask_components *components)
{
    dn_release(context, components->labels);
    dn_release(context, components->list.items);
}

void dn_mask_despeckle(dn_context *context, dn_mask mask, int min_area, double min_fraction)
{
    dn_mask_components components = dn_mask_label_components(context, mask, true);
    double threshold = min_area;
    for (int i = 0; i < components.list.count; i++)
        threshold = dn_max(threshold, min_fraction * components.list.items[i].area);
    for (int i = 0; components.list.count > 0 && i < dn_mask_size(mask); i++)
        mask.at[i] = mask.at[i] && components.list.items[components.labels[i]].area >= threshold;
    dn_mask_components_release(context, &components);
}
