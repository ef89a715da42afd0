/* A wrench as a vector of six numbers: a force, N, and then a torque, N m. */
#ifndef DN_STUDY_ENVELOPE_WRENCH_H
#define DN_STUDY_ENVELOPE_WRENCH_H

#include "core/math/quat.h"
#include "core/math/random.h"

enum {
    DN_WRENCH_AXES = 6
};

typedef struct dn_wrench6 {
    double at[DN_WRENCH_AXES];
} dn_wrench6;

static inline dn_wrench6 dn_wrench_mul_add(dn_wrench6 from, dn_wrench6 along, double scale)
{
    for (int k = 0; k < DN_WRENCH_AXES; k++)
        from.at[k] += scale * along.at[k];
    return from;
}

static inline dn_wrench6 dn_wrench_scale(dn_wrench6 wrench, double scale)
{
    return dn_wrench_mul_add((dn_wrench6){{0}}, wrench, scale);
}

static inline double dn_wrench_dot(dn_wrench6 a, dn_wrench6 b)
{
    return v3_dot(v3_load(a.at), v3_load(b.at)) + v3_dot(v3_load(a.at + 3), v3_load(b.at + 3));
}

static inline dn_wrench6 dn_wrench_from(vec3 force, vec3 torque)
{
    return (dn_wrench6){{force.x, force.y, force.z, torque.x, torque.y, torque.z}};
}

static inline dn_wrench6 dn_wrench_at(const double *numbers, size_t index)
{
    numbers += DN_WRENCH_AXES * index;
    return dn_wrench_from(v3_load(numbers), v3_load(numbers + 3));
}

static inline double dn_wrench_load(dn_wrench6 wrench, double lever)
{
    return hypot(v3_length(v3_load(wrench.at)), v3_length(v3_load(wrench.at + 3)) / lever);
}

/* Returns a unit vector that is uniform over the sphere, by rejection sampling. */
static inline dn_wrench6 dn_random_unit_wrench(uint64_t *state)
{
    for (;;) {
        vec3 first = dn_random_vector(state);
        dn_wrench6 point = dn_wrench_from(first, dn_random_vector(state));
        double length = sqrt(dn_wrench_dot(point, point));
        if (length > 0.1 && length <= 1)
            return dn_wrench_scale(point, 1 / length);
    }
}

#endif
