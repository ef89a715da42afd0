/* Turns a stretch of a profile into the points of a convex hull. */
#ifndef DN_COLLIDERS_DECOMPOSE_REVOLVE_H
#define DN_COLLIDERS_DECOMPOSE_REVOLVE_H

#include "colliders/decompose/profile.h"
#include "colliders/verify/input.h"

/* The sides of a rim that is made of several hulls. */
enum {
    DN_RIM_SIDES = 360
};

typedef struct dn_slab {
    const dn_profile *profile;
    int first, last; /* stations */
} dn_slab;

/* What the hull is to a body that rolls. */
typedef enum dn_rolling {
    DN_ROLLING_APART,    /* it is far from the ground */
    DN_ROLLING_SHIELDED, /* it stays just inside a cylinder that the body rolls on */
    DN_ROLLING_ON_IT     /* the circles that it lies on get all the vertices that are left */
} dn_rolling;

/* Returns the vertices of the slab's convex outline, in rising z, less those within `slack` of the rest. */
dn_stations dn_slab_outline(dn_context *context, dn_slab slab, double slack);

/* Returns the least tolerances on a circle of the surface. */
dn_tolerance dn_circle_tolerance(const dn_decomposition_input *input, const dn_profile *profile, double z,
                                 double radius);
dn_tolerance dn_slab_tolerance(const dn_decomposition_input *input, dn_slab slab);

/* Appends the points of one of `sectors` equal sectors. If there are several, they leave the bore open. */
void dn_revolve(dn_context *context, const dn_decomposition_input *input, dn_slab slab, dn_rolling rolling,
                int sector, int sectors, dn_point_list *points);

#endif
