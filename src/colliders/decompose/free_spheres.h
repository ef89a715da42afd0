/* The space that no hull may enter, as a union of balls.
 *
 * A ball that touches the mesh without crossing it, shrunk by the tolerance, is forbidden as a whole.
 * The largest such balls sit on the medial axis, and a few of them fill most of that space. */
#ifndef DN_COLLIDERS_DECOMPOSE_FREE_SPHERES_H
#define DN_COLLIDERS_DECOMPOSE_FREE_SPHERES_H

#include "colliders/decompose/patch.h"

typedef struct dn_free_sphere {
    vec3 centre;
    double clearance; /* from the centre to the mesh */
    double tolerance;
} dn_free_sphere;

typedef DN_LIST(dn_free_sphere) dn_ball_list;

typedef struct dn_balls {
    dn_ball_list all;
    dn_quads spheres; /* the same, shrunk by DN_SHARE_BALLS */
    double tightness; /* multiplies every share; 1, or less to get hulls tighter than they need be */
    dn_quads outer;   /* planes round the whole mesh, past which no hull has cause to go */
} dn_balls;

static inline double dn_ball_radius(const dn_free_sphere *ball, double share)
{
    return ball->clearance - share * ball->tolerance;
}

void dn_balls_init(dn_context *context, dn_balls *balls, const dn_decomposition_input *job);
void dn_balls_add(dn_context *context, dn_balls *balls, dn_free_sphere ball);
void dn_balls_set_tightness(dn_balls *balls, double tightness);
void dn_balls_release(dn_context *context, dn_balls *balls);

/* Adds balls for the forbidden space next to the patches that is in none yet. */
void dn_balls_probe(dn_context *context, dn_balls *balls, const dn_decomposition_input *job,
                    const dn_patch *patches, int count);

/* Appends the balls that shut out an open point, and the tip of the crevice that it may be in. */
void dn_balls_around(dn_context *context, const dn_decomposition_input *job, vec3 point, dn_ball_list *found);

/* Whether the patch keeps out of every ball shrunk by `share`, which is less than DN_SHARE_BALLS. */
bool dn_balls_admit(const dn_balls *balls, const dn_decomposition_input *job, const dn_patch *patch,
                    double share);

#endif
