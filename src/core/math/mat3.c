#include "core/math/mat3.h"

mat3 m3_from_quaternion(const double quaternion[4])
{
    vec3 imaginary = v3_load(quaternion + 1);
    double real = quaternion[0], scale = 2 / (real * real + v3_dot(imaginary, imaginary));
    mat3 rotation = m3_identity();
    for (int i = 0; i < 3; i++) {
        vec3 turn = v3_scale(v3_cross(imaginary, rotation.axis[i]), scale);
        rotation.axis[i] = v3_add(v3_mul_add(rotation.axis[i], turn, real), v3_cross(imaginary, turn));
    }
    return rotation;
}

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

mat3 m3_from_degrees(vec3 angles)
{
    double quaternion[4];
    dn_quaternion_from_degrees(angles, quaternion);
    return m3_from_quaternion(quaternion);
}

vec3 m3_to_degrees(const mat3 *rotation)
{
    vec3 x = rotation->axis[0], y = rotation->axis[1], z = rotation->axis[2];
    double level = hypot(x.x, x.y), pitch = atan2(-x.z, level);
    vec3 angles = level > 1e-7 ? v3(atan2(y.z, z.z), pitch, atan2(x.y, x.x)) : v3(0, pitch, atan2(-y.x, y.y));
    return v3_scale(angles, 180 / DN_PI);
}

mat3 m3_with_z(vec3 direction)
{
    vec3 z = v3_normalize(direction), x = v3_normalize(v3_perpendicular(z));
    return (mat3){{x, v3_cross(z, x), z}};
}
