#include "core/math/mat3.h"

#include "core/math/dense.h"

#include <string.h>

static mat3 scatter_of(const vec3 *points, int count)
{
    vec3 mean = v3(0, 0, 0);
    for (int i = 0; i < count; i++)
        mean = v3_mul_add(mean, points[i], 1.0 / count);
    mat3 scatter = {0};
    for (int i = 0; i < count; i++) {
        vec3 offset = v3_sub(points[i], mean);
        for (int k = 0; k < 3; k++)
            scatter.axis[k] = v3_mul_add(scatter.axis[k], offset, offset.at[k]);
    }
    return scatter;
}

mat3 dn_principal_axes(const vec3 *points, int count)
{
    mat3 scatter = scatter_of(points, count);
    double matrix[9], vectors[9];
    memcpy(matrix, &scatter, sizeof matrix);
    dn_symmetric_eigen(matrix, 3, vectors);
    mat3 axes = {{v3_load(vectors), v3_load(vectors + 3), v3_load(vectors + 6)}};
    vec3 spreads = v3(matrix[0], matrix[4], matrix[8]);
    for (int i = 0; i < 2; i++) {
        for (int k = i + 1; k < 3; k++) {
            if (spreads.at[k] <= spreads.at[i])
                continue;
            /* A quarter turn swaps two axes, and keeps the frame right-handed. */
            vec3 narrower = axes.axis[i], unsorted = spreads;
            axes.axis[i] = axes.axis[k];
            axes.axis[k] = v3_scale(narrower, -1);
            spreads.at[i] = unsorted.at[k];
            spreads.at[k] = unsorted.at[i];
        }
    }
    return axes;
}

void dn_quaternion_from_degrees(vec3 angles, double quaternion[4])
{
    double c[3], s[3];
    for (int i = 0; i < 3; i++) {
        c[i] = cos(angles.at[i] * DN_PI / 360);
        s[i] = sin(angles.at[i] * DN_PI / 360);
    }
    quaternion[0] = c[0] * c[1] * c[2] + s[0] * s[1] * s[2];
    quaternion[1] = s[0] * c[1] * c[2] - c[0] * s[1] * s[2];
    quaternion[2] = c[0] * s[1] * c[2] + s[0] * c[1] * s[2];
    quaternion[3] = c[0] * c[1] * s[2] - s[0] * s[1] * c[2];
}
