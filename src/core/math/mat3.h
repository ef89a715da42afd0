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

/* The quaternion is w x y z, of any length but zero. */
mat3 m3_from_quaternion(const double quaternion[4]);

/* Roll, pitch and yaw about the fixed axes. */
void dn_quaternion_from_degrees(vec3 angles, double quaternion[4]);
mat3 m3_from_degrees(vec3 angles);
vec3 m3_to_degrees(const mat3 *rotation);

/* Returns some rotation that takes z to the direction. */
mat3 m3_with_z(vec3 direction);

/* Principal component analysis: the axes of the points' spread, the widest first. */
mat3 dn_principal_axes(const vec3 *points, int count);

#endif
