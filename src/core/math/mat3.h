#ifndef DN_CORE_MATH_MAT3_H
#define DN_CORE_MATH_MAT3_H

#include "core/math/vec3.h"

/* A 3 x 3 matrix by columns. Those of a rotation are the rotated x, y and z axes. */
typedef struct mat3 {
    vec3 axis[3];
} mat3;

static inline mat3 m3_identity(void)
{
    return (mat3){{v3(1, 0, 0), v3(0, 1, 0), v3(0, 0, 1)}};
}

static inline vec3 m3_mul(const mat3 *m, vec3 v)
{
    return v3_mul_add(v3_mul_add(v3_scale(m->axis[0], v.x), m->axis[1], v.y), m->axis[2], v.z);
}

/* The transpose of a rotation is its inverse. */
static inline vec3 m3_mul_transposed(const mat3 *m, vec3 v)
{
    return v3(v3_dot(m->axis[0], v), v3_dot(m->axis[1], v), v3_dot(m->axis[2], v));
}

static inline mat3 m3_inverse(const mat3 *m)
{
    vec3 rows[3] = {v3_cross(m->axis[1], m->axis[2]), v3_cross(m->axis[2], m->axis[0]),
                    v3_cross(m->axis[0], m->axis[1])};
    double scale = 1 / v3_dot(m->axis[0], rows[0]);
    mat3 inverse;
    for (int k = 0; k < 3; k++)
        inverse.axis[k] = v3_scale(v3(rows[0].at[k], rows[1].at[k], rows[2].at[k]), scale);
    return inverse;
}

/* The quaternion is w x y z, of any length but zero. */
static inline mat3 m3_from_quaternion(const double quaternion[4])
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

/* Roll, pitch and yaw about the fixed axes. */
void dn_quaternion_from_degrees(vec3 angles, double quaternion[4]);

static inline mat3 m3_from_degrees(vec3 angles)
{
    double quaternion[4];
    dn_quaternion_from_degrees(angles, quaternion);
    return m3_from_quaternion(quaternion);
}

static inline vec3 m3_to_degrees(const mat3 *rotation)
{
    vec3 x = rotation->axis[0], y = rotation->axis[1], z = rotation->axis[2];
    double level = hypot(x.x, x.y), pitch = atan2(-x.z, level);
    vec3 angles = level > 1e-7 ? v3(atan2(y.z, z.z), pitch, atan2(x.y, x.x)) : v3(0, pitch, atan2(-y.x, y.y));
    return v3_scale(angles, 180 / DN_PI);
}

/* Returns some rotation that takes z to the direction. */
static inline mat3 m3_with_z(vec3 direction)
{
    vec3 z = v3_normalize(direction), x = v3_normalize(v3_perpendicular(z));
    return (mat3){{x, v3_cross(z, x), z}};
}

/* Principal component analysis: the axes of the points' spread, the widest first. */
mat3 dn_principal_axes(const vec3 *points, int count);

#endif
