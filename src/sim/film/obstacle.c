/* The kinematics of an obstacle, and the Jacobians between its degrees of freedom and points on it. */
#include "sim/film/obstacle.h"

#include <string.h>

#include "sim/carton/deflection.h"

int dn_obstacle_face_under(const dn_obstacle *obstacle, vec3 local)
{
    int face = -1, outside = 0;
    for (int axis = 0; obstacle->modes->count > 0 && axis < 3; axis++)
        if (fabs(local.at[axis]) >= obstacle->modes->sides.at[axis] / 2) {
            face = 2 * axis + (local.at[axis] < 0);
            outside++;
        }
    return outside == 1 ? face : -1;
}

vec3 dn_obstacle_bend(const dn_obstacle *obstacle, const double *q, int face, vec3 local)
{
    const dn_modes *modes = obstacle->modes;
    vec3 gradient;
    if (face >= 0)
        local.at[face / 2] +=
            dn_face_sign(face) * dn_face_sample(modes, face, q + face * modes->per_face, local, &gradient);
    return local;
}

void dn_obstacle_place(dn_obstacle *obstacle, const dn_dense_kernels *dense, dn_obstacle_pose from,
                       const double *dofs, wide *points)
{
    const dn_modes *modes = obstacle->modes;
    const double *own = dofs && obstacle->count > 0 ? dofs + obstacle->offset : NULL;
    dn_placement *place = &obstacle->pose.place;
    *place = from.place;
    if (own && obstacle->motion == DN_MOTION_DYNAMIC)
        *place = (dn_placement){v3_add(place->position, v3_load(own)),
                                q_normalize(q_mul(q_cayley(v3_load(own + 3)), place->rotation))};
    for (int i = 0; i < modes->count; i++)
        obstacle->pose.amplitudes[i] = from.amplitudes[i] + (own ? own[DN_RIGID_DOFS + i] : 0);
    dn_placement frame = obstacle->motion == DN_MOTION_DYNAMIC
                             ? dn_frame_from_mean_axes(modes, dense, *place, obstacle->pose.amplitudes)
                             : *place;
    frame.position = v3_sub(frame.position, q_rotate(frame.rotation, obstacle->mass->centre));
    obstacle->frame = dn_transform_of(frame);
    if (modes->count > 0)
        dense->multiply(dn_face_shapes(modes, 0), modes->count, modes->count, obstacle->pose.amplitudes,
                        obstacle->q);
    for (int i = 0; i < obstacle->point_count; i++) {
        vec3 local = dn_obstacle_bend(obstacle, obstacle->q, obstacle->faces ? obstacle->faces[i] : -1,
                                      obstacle->locals[i]);
        points[obstacle->first_point + i] = wide_of(dn_to_world(&obstacle->frame, local));
    }
}

dn_attachment dn_attachment_at(dn_obstacle *obstacle, vec3 point, int face, double *modal_jacobian)
{
    if (face >= 0)
        dn_face_shape_values(obstacle->modes, face, dn_to_local(&obstacle->frame, point), 1, modal_jacobian);
    return (dn_attachment){obstacle, v3_sub(point, obstacle->pose.place.position), face, modal_jacobian};
}

static vec3 face_normal(const dn_attachment *attachment)
{
    return v3_scale(attachment->obstacle->frame.axes.axis[attachment->face / 2],
                    dn_face_sign(attachment->face));
}

vec3 dn_attachment_deflection(const dn_attachment *attachment)
{
    double out = 0;
    for (int i = 0, each = attachment->obstacle->modes->per_face; i < each; i++)
        out += attachment->modal_jacobian[i] * (attachment->obstacle->q[attachment->face * each + i] -
                                                attachment->obstacle->start_q[attachment->face * each + i]);
    return v3_scale(face_normal(attachment), out);
}

vec3 dn_attachment_move(const dn_attachment *attachment)
{
    const double *moves = attachment->obstacle->moves;
    vec3 move = v3_add(v3_load(moves), v3_cross(v3_load(moves + 3), attachment->lever));
    if (attachment->face < 0)
        return move;
    int each = attachment->obstacle->modes->per_face;
    double out = 0;
    for (int i = 0; i < each; i++)
        out += attachment->modal_jacobian[i] * moves[DN_RIGID_DOFS + attachment->face * each + i];
    return v3_mul_add(move, face_normal(attachment), out);
}

void dn_attachment_apply_force(const dn_attachment *attachment, vec3 force)
{
    double *generalized_forces = attachment->obstacle->generalized_forces;
    v3_store(generalized_forces, v3_add(v3_load(generalized_forces), force));
    v3_store(generalized_forces + 3,
             v3_add(v3_load(generalized_forces + 3), v3_cross(attachment->lever, force)));
    if (attachment->face < 0)
        return;
    int each = attachment->obstacle->modes->per_face;
    double out = v3_dot(face_normal(attachment), force);
    for (int i = 0; i < each; i++)
        generalized_forces[DN_RIGID_DOFS + attachment->face * each + i] +=
            attachment->modal_jacobian[i] * out;
}

void dn_obstacle_spread(const dn_obstacle *obstacle, const dn_dense_kernels *dense, const double *dofs)
{
    const dn_modes *modes = obstacle->modes;
    const double *own = dofs + obstacle->offset;
    double *moves = obstacle->moves;
    memset(moves, 0, DN_RIGID_DOFS * sizeof *moves);
    memset(obstacle->generalized_forces, 0, (size_t)obstacle->count * sizeof *moves);
    if (modes->count > 0)
        dense->multiply(modes->shapes, obstacle->count, modes->count, own + DN_RIGID_DOFS, moves);
    for (int k = 0; k < DN_RIGID_DOFS; k += 3)
        v3_store(moves + k, obstacle->motion == DN_MOTION_DYNAMIC
                                ? v3_add(v3_load(own + k), m3_mul(&obstacle->frame.axes, v3_load(moves + k)))
                                : v3(0, 0, 0));
}

void dn_obstacle_gather(const dn_obstacle *obstacle, const dn_dense_kernels *dense, double *own)
{
    double *generalized_forces = obstacle->generalized_forces;
    for (int k = 0; k < DN_RIGID_DOFS; k += 3) {
        vec3 push = obstacle->motion == DN_MOTION_DYNAMIC ? v3_load(generalized_forces + k) : v3(0, 0, 0);
        v3_store(own + k, v3_add(v3_load(own + k), push));
        v3_store(generalized_forces + k, m3_mul_transposed(&obstacle->frame.axes, push));
    }
    if (obstacle->modes->count > 0)
        dense->add_transposed(obstacle->modes->shapes, obstacle->count, obstacle->modes->count,
                              generalized_forces, own + DN_RIGID_DOFS);
}

void dn_obstacle_add_hessian_product(const dn_obstacle *obstacle, double step, const double *dofs,
                                     double *forces)
{
    const dn_modes *modes = obstacle->modes;
    const double *own = dofs + obstacle->offset;
    double *sums = forces + obstacle->offset, rate2 = 1 / (step * step);
    v3_store(sums, v3_mul_add(v3_load(sums), v3_load(own), rate2 * obstacle->mass->mass));
    v3_store(sums + 3, v3_mul_add(v3_load(sums + 3), m3_mul(&obstacle->inertia, v3_load(own + 3)), rate2));
    for (int i = 0; i < modes->count; i++)
        sums[DN_RIGID_DOFS + i] +=
            (rate2 + modes->damping[i] / step + modes->eigenvalues[i]) * own[DN_RIGID_DOFS + i];
}
