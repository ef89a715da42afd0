/* Hard constraints on the hulls, besides the tolerances. Coordinates are those of a dn_space. */
#ifndef DN_COLLIDERS_VERIFY_CONSTRAINTS_H
#define DN_COLLIDERS_VERIFY_CONSTRAINTS_H

#include "colliders/verify/flat.h"
#include "core/geometry/rounded_hull.h"

/* A volume that no hull enters. The search stays `margin` clear of it, and the mesh several times that. */
typedef struct dn_keep_out {
    dn_rounded_hull solid;
    double margin;
    bool is_passage; /* the mesh closes in on it from several sides */
} dn_keep_out;

typedef struct dn_constraints {
    DN_LIST(dn_keep_out) keep_outs;
    dn_point_list anchors; /* points of the mesh that a hull must contain, whatever the inward tolerance */
    dn_flats flats;
} dn_constraints;

/* Returns whether the cloud's hull stays this many margins clear of every keep-out. */
bool dn_constraints_admit(const dn_constraints *constraints, const dn_kernels *kernels, dn_cloud cloud,
                          double margins);
bool dn_constraints_admit_points(dn_context *context, const dn_constraints *constraints, const vec3 *points,
                                 int count);

/* Returns the least margin of the keep-outs within `radius` of a point, or infinity if there is none. */
double dn_constraints_margin(const dn_constraints *constraints, const dn_kernels *kernels, vec3 point,
                             double radius);

/* Returns whether one of the planes has the whole keep-out at least `gap` above it. */
bool dn_keep_out_is_separated(const dn_keep_out *keep_out, const dn_kernels *kernels, const dn_quads *planes,
                              double gap);

#endif
