/* Rotations as unit quaternions, and rigid frames. */
#ifndef DN_CORE_MATH_QUAT_H
#define DN_CORE_MATH_QUAT_H

#include "core/math/mat3.h"

typedef struct quat {
    double w;
    vec3 v;
} quat;

typedef struct dn_placement {
    vec3 position;
    quat rotation;
} dn_placement;

/* The same transform, with its rotation as a matrix. */
typedef struct dn_transform {
    vec3 position;
    mat3 axes;
} dn_transform;

static inline quat q_normalize(quat q)
{
    double inverse = 1 / sqrt(q.w * q.w + v3_dot(q.v, q.v));
    return (quat){q.w * inverse, v3_scale(q.v, inverse)};
}

/* The Hamilton product rotates by `b`, and then by `a`. */
static inline quat q_mul(quat a, quat b)
{
    return (quat){a.w * b.w - v3_dot(a.v, b.v),
                  v3_mul_add(v3_mul_add(v3_cross(a.v, b.v), b.v, a.w), a.v, b.w)};
}

static inline quat q_inverse(quat q)
{
    return (quat){q.w, v3_scale(q.v, -1)};
}

static inline vec3 q_rotate(quat q, vec3 v)
{
    vec3 twice = v3_scale(v3_cross(q.v, v), 2);
    return v3_add(v3_mul_add(v, twice, q.w), v3_cross(q.v, twice));
}

/* The Cayley map approximates the exponential of a rotation vector to second order, with no trigonometry. */
static inline quat q_cayley(vec3 turn)
{
    return q_normalize((quat){1, v3_scale(turn, 0.5)});
}

/* The short way from `a` to `b`, in the world's axes, as Cayley's map has it up to a quarter turn. */
static inline vec3 q_difference(quat a, quat b)
{
    quat between = q_mul(b, q_inverse(a));
    return v3_scale(between.v, copysign(2, between.w) / dn_max(fabs(between.w), 0.7));
}

/* Returns the angle of the shortest rotation, rad. */
static inline double q_angle_between(quat a, quat b)
{
    quat between = q_mul(b, q_inverse(a));
    return 2 * atan2(v3_length(between.v), fabs(between.w));
}

static inline mat3 q_axes(quat q)
{
    double w = q.w, x = q.v.x, y = q.v.y, z = q.v.z;
    return (mat3){{v3(1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)),
                   v3(2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)),
                   v3(2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y))}};
}

/* The inverse of q_axes. Each case is scaled by a component of at least a half, so none loses digits. */
static inline quat q_from_axes(const mat3 *m)
{
    vec3 x = m->axis[0], y = m->axis[1], z = m->axis[2];
    if (z.z >= 0)
        return q_normalize(x.x >= -y.y ? (quat){1 + x.x + y.y + z.z, v3(y.z - z.y, z.x - x.z, x.y - y.x)}
                                       : (quat){x.y - y.x, v3(z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z)});
    return q_normalize(x.x >= y.y ? (quat){y.z - z.y, v3(1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z)}
                                  : (quat){z.x - x.z, v3(x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y)});
}

static inline quat q_from_degrees(vec3 angles)
{
    double q[4];
    dn_quaternion_from_degrees(angles, q);
    return (quat){q[0], v3_load(q + 1)};
}

/* Spherical linear interpolation (slerp), along the shortest arc. */
static inline quat q_mix(quat a, quat b, double share)
{
    quat between = q_mul(b, q_inverse(a));
    double sine = v3_length(between.v), half = share * atan2(sine, fabs(between.w));
    if (sine == 0)
        return a;
    return q_normalize(
        q_mul((quat){cos(half), v3_scale(between.v, copysign(1, between.w) * sin(half) / sine)}, a));
}

static inline dn_transform dn_transform_of(dn_placement placement)
{
    return (dn_transform){placement.position, q_axes(placement.rotation)};
}

static inline vec3 dn_to_world(const dn_transform *frame, vec3 point)
{
    return v3_add(frame->position, m3_mul(&frame->axes, point));
}

static inline vec3 dn_to_local(const dn_transform *frame, vec3 point)
{
    return m3_mul_transposed(&frame->axes, v3_sub(point, frame->position));
}

#endif
