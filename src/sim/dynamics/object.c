/* Integrates a rigid body, or a modal carton in its floating frame, and maps forces onto its DOFs. */
#include "sim/dynamics/object.h"

#include "sim/carton/deflection.h"
#include "sim/model/spin.h"

/* A tiny inverse mass keeps the mobility of a fixed frame invertible. */
#define FIXED_INVERSE_MASS 1e-18

/* Below this spin, in rad/s, the centrifugal load on the faces needs no iteration. */
#define FAST_SPIN 0.5

static dn_placement bent_placement(const dn_object *object, const dn_dense_kernels *dense)
{
    return object->motion == DN_MOTION_DYNAMIC
               ? dn_frame_from_mean_axes(&object->modes, dense, object->state->place, object->amplitudes)
               : object->state->place;
}

dn_placement dn_object_placement(const dn_object *object, const dn_dense_kernels *dense)
{
    dn_placement place = bent_placement(object, dense);
    place.position = v3_sub(place.position, q_rotate(place.rotation, object->mass.centre));
    return place;
}

static mat3 inertia_at(const dn_object *object, const dn_dense_kernels *dense, const double *amplitudes)
{
    mat3 inertia = object->mass.inertia;
    double inertia_derivatives[6];
    dense->multiply(object->modes.inertia_derivatives, 6, object->modes.count, amplitudes,
                    inertia_derivatives);
    for (int k = 0; k < 3; k++) {
        inertia.axis[k].at[k] += inertia_derivatives[k];
        inertia.axis[(k + 1) % 3].at[(k + 2) % 3] += inertia_derivatives[3 + k];
        inertia.axis[(k + 2) % 3].at[(k + 1) % 3] += inertia_derivatives[3 + k];
    }
    return inertia;
}

mat3 dn_object_inertia(const dn_object *object, const dn_dense_kernels *dense, double substep)
{
    if (object->modes.count == 0)
        return object->mass.inertia;
    double *halfway = object->scratch;
    DN_EACH (i, object->modes.count)
        halfway[i] = object->amplitudes[i] - substep / 2 * object->rates[i];
    return inertia_at(object, dense, halfway);
}

static mat3 inverse_bent_inertia(const dn_object *object, const dn_dense_kernels *dense, double substep)
{
    if (object->modes.count == 0)
        return object->inverse_inertia;
    mat3 inertia = dn_object_inertia(object, dense, substep);
    return m3_inverse(&inertia);
}

static void update_aabb(dn_object *object, double substep)
{
    const dn_aabb *box = &object->shape.box;
    vec3 half = v3_scale(dn_aabb_sides(*box), 0.5),
         middle = dn_to_world(&object->frame, dn_aabb_centre(*box));
    double lever = v3_length(half) + v3_distance(middle, object->centre);
    double margin = 2 * (substep + DN_CONTACT_DAMPING_TIME) *
                        (v3_length(object->velocity) + lever * v3_length(object->angular_velocity)) +
                    1.5 * object->state->deflection + 5e-4;
    vec3 reach = v3(margin, margin, margin);
    object->margin = margin;
    for (int k = 0; k < 3; k++) {
        vec3 axis = object->frame.axes.axis[k];
        reach = v3_mul_add(reach, v3_max(axis, v3_scale(axis, -1)), half.at[k]);
    }
    object->aabb = (dn_aabb){v3_sub(middle, reach), v3_add(middle, reach)};
}

void dn_object_begin(dn_object *object, const dn_dense_kernels *dense, double substep)
{
    const dn_object_vars *state = object->state;
    dn_placement place = bent_placement(object, dense);
    object->frame.axes = q_axes(place.rotation);
    object->frame.position = v3_sub(place.position, m3_mul(&object->frame.axes, object->mass.centre));
    object->centre = place.position;
    object->velocity = object->angular_velocity = v3(0, 0, 0);
    if (object->motion == DN_MOTION_KINEMATIC) {
        object->velocity = v3_scale(v3_sub(object->next.position, place.position), 1 / substep);
        object->angular_velocity = v3_scale(q_difference(place.rotation, object->next.rotation), 1 / substep);
    } else if (object->motion == DN_MOTION_DYNAMIC) {
        double frame_motion[DN_RIGID_DOFS] = {0};
        if (object->modes.count > 0)
            dense->multiply(object->modes.shapes, DN_RIGID_DOFS, object->modes.count, object->rates,
                            frame_motion);
        object->inverse_bent_inertia = inverse_bent_inertia(object, dense, substep);
        vec3 rate = m3_mul(&object->inverse_bent_inertia,
                           q_rotate(q_inverse(state->place.rotation), state->momentum));
        object->velocity = v3_add(state->velocity, m3_mul(&object->frame.axes, v3_load(frame_motion)));
        object->angular_velocity = m3_mul(&object->frame.axes, v3_add(rate, v3_load(frame_motion + 3)));
    }
    if (object->shape.count > 0 && !dn_object_is_plane(object))
        update_aabb(object, substep);
    object->force = object->link_force;
    object->torque = object->link_torque;
    dn_warp_zero(object->loads, object->modes.count);
    object->cached_q_faces = object->cached_rate_faces = object->active_faces = 0;
    object->is_coupled = false;
    if (v3_dot(state->force, state->force) + v3_dot(state->torque, state->torque) > 0) {
        dn_object_add_force(object, dense, state->force, state->place.position, -1);
        dn_object_add_torque(object, dense, state->torque);
    }
}

const double *dn_object_q(dn_object *object, const dn_dense_kernels *dense, int face)
{
    if (object->modes.count == 0)
        return NULL;
    double *q = object->q + face * object->modes.per_face;
    if (!(object->cached_q_faces >> face & 1))
        dn_face_coordinates(&object->modes, dense, object->amplitudes, face, q);
    object->cached_q_faces |= 1U << face;
    return q;
}

const double *dn_object_q_rates(dn_object *object, const dn_dense_kernels *dense, int face)
{
    double *rates = object->q_rates + face * object->modes.per_face;
    if (!(object->cached_rate_faces >> face & 1))
        dn_face_coordinates(&object->modes, dense, object->rates, face, rates);
    object->cached_rate_faces |= 1U << face;
    return rates;
}

void dn_object_add_force(dn_object *object, const dn_dense_kernels *dense, vec3 force, vec3 point, int face)
{
    const dn_modes *modes = &object->modes;
    object->force = v3_add(object->force, force);
    object->torque = v3_add(object->torque, v3_cross(v3_sub(point, object->state->place.position), force));
    if (modes->count == 0)
        return;
    double rigid[DN_RIGID_DOFS], modal_forces[DN_MAX_FACE_MODES];
    vec3 own = m3_mul_transposed(&object->frame.axes, force), local = dn_to_local(&object->frame, point);
    v3_store(rigid, own);
    v3_store(rigid + 3, v3_cross(v3_sub(local, object->mass.centre), own));
    dense->add_transposed(modes->shapes, DN_RIGID_DOFS, modes->count, rigid, object->loads);
    if (face < 0)
        return;
    dn_face_shape_values(modes, face, local, v3_dot(own, dn_face_normal(face)), modal_forces);
    dense->add_transposed(dn_face_shapes(modes, face), modes->per_face, modes->count, modal_forces,
                          object->loads);
}

void dn_object_add_torque(dn_object *object, const dn_dense_kernels *dense, vec3 torque)
{
    const dn_modes *modes = &object->modes;
    object->torque = v3_add(object->torque, torque);
    if (modes->count > 0)
        dense->add_transposed(modes->shapes + 3 * (size_t)modes->count, 3, modes->count,
                              m3_mul_transposed(&object->frame.axes, torque).at, object->loads);
}

void dn_object_add_pressure(dn_object *object, const dn_dense_kernels *dense, int face, double pressure)
{
    const dn_modes *modes = &object->modes;
    double force =
               -pressure * modes->sides.at[dn_face_axis(face, 0)] * modes->sides.at[dn_face_axis(face, 1)],
           modal_forces[DN_MAX_FACE_MODES];
    dn_object_add_force(object, dense, m3_mul(&object->frame.axes, v3_scale(dn_face_normal(face), force)),
                        dn_to_world(&object->frame, dn_face_point(modes->sides, face, 0.5, 0.5)), -1);
    for (int i = 0; i < modes->per_face; i++) {
        int m = i / modes->waves + 1, n = i % modes->waves + 1;
        modal_forces[i] = m % 2 && n % 2 ? 4 * force / (DN_PI * DN_PI * m * n) : 0;
    }
    if (modes->count > 0)
        dense->add_transposed(dn_face_shapes(modes, face), modes->per_face, modes->count, modal_forces,
                              object->loads);
}

/* Adds the centrifugal modal forces as a discrete gradient. Their work equals the change of rotational energy
 * as bending takes the angular velocity from `before` to `after`. */
static void add_centrifugal_loads(const dn_object *object, const dn_dense_kernels *dense, vec3 before,
                                  vec3 after, double *loads)
{
    double products[6];
    for (int k = 0; k < 3; k++) {
        int next = (k + 1) % 3, last = (k + 2) % 3;
        products[k] = before.at[k] * after.at[k] / 2;
        products[3 + k] = (before.at[next] * after.at[last] + before.at[last] * after.at[next]) / 2;
    }
    dense->add_transposed(object->modes.inertia_derivatives, 6, object->modes.count, products, loads);
}

static void predict_modal_rates(dn_object *object, const dn_dense_kernels *dense, double substep)
{
    const dn_modes *modes = &object->modes;
    double *loads = object->loads;
    const double *amplitudes = object->amplitudes, *rates = object->rates;
    DN_EACH (i, modes->count)
        loads[i] -= modes->eigenvalues[i] * amplitudes[i] + modes->damping[i] * rates[i];
    if (object->motion == DN_MOTION_DYNAMIC) {
        vec3 momentum = q_rotate(q_inverse(object->state->place.rotation), object->state->momentum);
        vec3 before = m3_mul(&object->inverse_bent_inertia, momentum), after = before;
        for (int pass = 0; pass < 2 && v3_length(before) > FAST_SPIN; pass++) {
            double *halfway = object->scratch;
            dn_warp_copy(halfway, loads, modes->count);
            add_centrifugal_loads(object, dense, before, after, halfway);
            DN_EACH (i, modes->count)
                halfway[i] =
                    amplitudes[i] +
                    substep / 2 * (rates[i] + substep * modes->inverse_effective_mass[i] * halfway[i]);
            mat3 inertia = inertia_at(object, dense, halfway), inverse = m3_inverse(&inertia);
            after = m3_mul(&inverse, momentum);
        }
        add_centrifugal_loads(object, dense, before, after, loads);
    }
    DN_EACH (i, modes->count)
        loads[i] *= substep * modes->inverse_effective_mass[i];
}

/* Maps modal values to the object's DOFs in the solver: the rigid ones, and then each active face's. */
static void map_from_modes(const dn_object *object, const dn_dense_kernels *dense, const double *values,
                           double *coordinates)
{
    const dn_modes *modes = &object->modes;
    dense->multiply(modes->shapes, DN_RIGID_DOFS, modes->count, values, coordinates);
    for (int face = 0; face < DN_FACES; face++)
        if (object->active_faces >> face & 1)
            dn_face_coordinates(modes, dense, values, face,
                                coordinates + dn_face_offset(object, face) - object->offset);
}

static void map_to_modes(const dn_object *object, const dn_dense_kernels *dense, const double *forces,
                         double *values)
{
    const dn_modes *modes = &object->modes;
    dn_warp_zero(values, modes->count);
    dense->add_transposed(modes->shapes, DN_RIGID_DOFS, modes->count, forces, values);
    for (int face = 0; face < DN_FACES; face++)
        if (object->active_faces >> face & 1)
            dense->add_transposed(dn_face_shapes(modes, face), modes->per_face, modes->count,
                                  forces + dn_face_offset(object, face) - object->offset, values);
}

void dn_object_predict_velocity(dn_object *object, const dn_dense_kernels *dense, double substep,
                                double *delta_v)
{
    if (object->modes.count > 0) {
        predict_modal_rates(object, dense, substep);
        DN_EACH (i, object->modes.count)
            object->rates[i] += object->loads[i];
    }
    if (object->is_coupled && object->modes.count > 0)
        map_from_modes(object, dense, object->loads, delta_v);
    else if (object->is_coupled)
        dn_warp_zero(delta_v, DN_RIGID_DOFS);
    if (object->motion != DN_MOTION_DYNAMIC)
        return;
    vec3 delta_velocity = v3_scale(object->force, substep / object->mass.mass),
         delta_momentum = v3_scale(object->torque, substep);
    object->state->velocity = v3_add(object->state->velocity, delta_velocity);
    object->state->momentum = v3_add(object->state->momentum, delta_momentum);
    if (object->is_coupled) {
        v3_store(delta_v, v3_add(v3_load(delta_v), m3_mul_transposed(&object->frame.axes, delta_velocity)));
        v3_store(delta_v + 3, v3_add(v3_load(delta_v + 3),
                                     m3_mul(&object->inverse_inertia,
                                            m3_mul_transposed(&object->frame.axes, delta_momentum))));
    }
}

void dn_object_update_impedance(dn_object *object, const dn_dense_kernels *dense, dn_skyline scratch)
{
    if (object->impedance_faces == object->active_faces)
        return;
    object->impedance_faces = object->active_faces;
    int size = object->size;
    bool is_free = object->motion == DN_MOTION_DYNAMIC;
    for (int i = 0; i < size; i++) {
        double *row = object->impedance + (size_t)i * (size_t)size, *values = object->scratch;
        dn_warp_zero(row, size);
        if (object->modes.count > 0) {
            row[i] = 1;
            map_to_modes(object, dense, row, values);
            DN_EACH (k, object->modes.count)
                values[k] *= object->modes.inverse_effective_mass[k];
            map_from_modes(object, dense, values, row);
        }
        if (i < DN_RIGID_DOFS && !is_free)
            row[i] += FIXED_INVERSE_MASS;
        else if (i < 3)
            row[i] += 1 / object->mass.mass;
        else if (i < DN_RIGID_DOFS)
            v3_store(row + 3, v3_add(v3_load(row + 3), object->inverse_inertia.axis[i - 3]));
        dn_warp_copy(scratch.rows[i], row, i + 1);
    }
    dense->factor(&scratch);
    for (int i = 0; i < size; i++) {
        double *row = object->impedance + (size_t)i * (size_t)size;
        dn_warp_zero(row, size);
        row[i] = 1;
        dense->solve(&scratch, row);
    }
}

void dn_object_apply_impulse(dn_object *object, const dn_dense_kernels *dense, const double *impulse)
{
    if (object->modes.count > 0) {
        map_to_modes(object, dense, impulse, object->loads);
        DN_EACH (i, object->modes.count)
            object->rates[i] += object->modes.inverse_effective_mass[i] * object->loads[i];
    }
    if (object->motion != DN_MOTION_DYNAMIC)
        return;
    dn_object_vars *state = object->state;
    vec3 linear = m3_mul(&object->frame.axes, v3_load(impulse)),
         angular = m3_mul(&object->frame.axes, v3_load(impulse + 3));
    state->velocity = v3_mul_add(state->velocity, linear, 1 / object->mass.mass);
    state->momentum = v3_add(
        state->momentum, v3_add(angular, v3_cross(v3_sub(object->centre, state->place.position), linear)));
}

void dn_object_integrate(dn_object *object, const dn_dense_kernels *dense, double substep)
{
    dn_object_vars *state = object->state;
    DN_EACH (i, object->modes.count) {
        /* Flush to zero before the decay reaches denormal numbers, which are slow. */
        double amplitude = object->amplitudes[i] + substep * object->rates[i];
        object->amplitudes[i] = fabs(amplitude) < 1e-100 ? 0 : amplitude;
        object->rates[i] = fabs(object->rates[i]) < 1e-100 ? 0 : object->rates[i];
    }
    if (object->motion == DN_MOTION_KINEMATIC) {
        state->place = object->next;
        state->velocity = object->velocity;
        state->momentum = object->angular_velocity;
    } else if (object->motion == DN_MOTION_DYNAMIC) {
        mat3 inverse = inverse_bent_inertia(object, dense, substep);
        state->place.position = v3_mul_add(state->place.position, state->velocity, substep);
        state->place.rotation =
            dn_integrate_rotation(state->place.rotation, state->momentum, &inverse, substep);
    }
}
