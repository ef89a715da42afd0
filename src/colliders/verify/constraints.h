/* What hulls must do besides keeping the tolerances. Coordinates are a dn_space's. */
#ifndef DN_COLLIDERS_VERIFY_CONSTRAINTS_H
#define DN_COLLIDERS_VERIFY_CONSTRAINTS_H

#include "core/geometry/rounded_hull.h"

/* No hull enters the solid. The search stays `margin` clear of it, and the mesh several times that. */
typedef struct dn_keep_out {
    dn_solid solid;
    double margin;
    bool is_passage; /* the mesh closes in on it from several sides */
} dn_keep_out;

typedef struct dn_constraints {
    DN_LIST(dn_keep_out) keep_outs;
    dn_point_list anchors; /* points of the mesh that a hull holds, whatever the inward tolerance */
} dn_constraints;

/* Whether the points' hull stays this many margins clear of every keep-out. */
bool dn_constraints_admit(const dn_constraints *constraints, const dn_kernels *kernels, dn_cloud cloud,
                          double margins);
bool dn_constraints_admit_points(dn_context *context, const dn_constraints *constraints, const vec3 *points,
                                 int count);

/* The least margin of the keep-outs within `radius` of a point; infinite if there is none. */
double dn_constraints_margin(const dn_constraints *constraints, const dn_kernels *kernels, vec3 point,
                             double radius);

/* Whether one of the planes has the whole keep-out, and `gap` more, above it. */
bool dn_keep_out_is_shut_out(const dn_keep_out *keep_out, const dn_kernels *kernels, const dn_quads *planes,
                             double gap);

#endif
