#include "core/math/mat3.h"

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

/* A Jacobi rotation: rotates two axes in their plane until the matrix does not couple them, the wider first.
 */
static void decouple(const mat3 *scatter, vec3 *first, vec3 *second)
{
    vec3 image = m3_mul(scatter, *first);
    double coupling = v3_dot(image, *second);
    double half_gap = (v3_dot(image, *first) - v3_dot(m3_mul(scatter, *second), *second)) / 2;
    double root = sqrt(half_gap * half_gap + coupling * coupling);
    vec3 turn =
        v3_normalize(half_gap >= 0 ? v3(half_gap + root, coupling, 0) : v3(coupling, root - half_gap, 0));
    if (turn.x == 0 && turn.y == 0)
        return;
    vec3 turned = v3_mul_add(v3_scale(*first, turn.x), *second, turn.y);
    *second = v3_mul_add(v3_scale(*second, turn.x), *first, -turn.y);
    *first = turned;
}

mat3 dn_principal_axes(const vec3 *points, int count)
{
    mat3 scatter = scatter_of(points, count), axes = m3_identity();
    for (int sweep = 0; sweep < 6; sweep++) {
        decouple(&scatter, &axes.axis[0], &axes.axis[1]);
        decouple(&scatter, &axes.axis[0], &axes.axis[2]);
        decouple(&scatter, &axes.axis[1], &axes.axis[2]);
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
