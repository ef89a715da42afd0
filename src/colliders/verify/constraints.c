/* Tests hulls against keep-out volumes. */
#include "colliders/verify/constraints.h"

bool dn_constraints_admit(const dn_constraints *constraints, const dn_kernels *kernels, dn_cloud cloud,
                          double margins)
{
    for (int i = 0; i < constraints->keep_outs.count; i++) {
        const dn_keep_out *keep_out = &constraints->keep_outs.items[i];
        if (!dn_rounded_hull_clears(kernels, &keep_out->solid, cloud, margins * keep_out->margin))
            return false;
    }
    return true;
}

bool dn_constraints_admit_points(dn_context *context, const dn_constraints *constraints, const vec3 *points,
                                 int count)
{
    dn_points8 *packed = dn_points_pack(context, points, count);
    bool admitted =
        dn_constraints_admit(constraints, dn_kernels_best(), (dn_cloud){packed, dn_lane_groups(count)}, 0);
    dn_release(context, packed);
    return admitted;
}

double dn_constraints_margin(const dn_constraints *constraints, const dn_kernels *kernels, vec3 point,
                             double radius)
{
    dn_points8 packed;
    dn_point_append(&packed, 0, point);
    double min_margin = INFINITY;
    for (int i = 0; i < constraints->keep_outs.count; i++) {
        const dn_keep_out *keep_out = &constraints->keep_outs.items[i];
        if (keep_out->margin < min_margin &&
            !dn_rounded_hull_clears(kernels, &keep_out->solid, (dn_cloud){&packed, 1}, radius))
            min_margin = keep_out->margin;
    }
    return min_margin;
}

bool dn_keep_out_is_separated(const dn_keep_out *keep_out, const dn_kernels *kernels, const dn_quads *planes,
                              double gap)
{
    for (int i = 0; i < planes->count; i++) {
        dn_plane plane = dn_quad_plane(dn_quad_at(planes->groups, (unsigned)i));
        vec3 lowest =
            dn_cloud_support(kernels, dn_rounded_hull_core(&keep_out->solid), v3_scale(plane.normal, -1));
        if (dn_plane_distance(plane, lowest) >= keep_out->solid.radius + gap)
            return true;
    }
    return false;
}
