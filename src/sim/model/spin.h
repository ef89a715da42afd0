/* Integrates the torque-free rotation of a rigid body. */
#ifndef DN_SIM_MODEL_SPIN_H
#define DN_SIM_MODEL_SPIN_H

#include "core/math/quat.h"

/* Takes one step of the implicit midpoint rule, which conserves energy. `momentum` is angular, in the world's
 * axes. */
static inline quat dn_integrate_rotation(quat turn, vec3 momentum, const mat3 *inverse_inertia, double step)
{
    vec3 before = q_rotate(q_inverse(turn), momentum), rate = m3_mul(inverse_inertia, before);
    for (int i = 0; i < 30; i++) {
        vec3 after = q_rotate(q_cayley(v3_scale(rate, -step)), before), last = rate;
        rate = m3_mul(inverse_inertia, v3_lerp(before, after, 0.5));
        if (v3_distance2(rate, last) * step * step < 1e-26)
            break;
    }
    return q_normalize(q_mul(turn, q_cayley(v3_scale(rate, step))));
}

#endif
