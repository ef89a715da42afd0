/* Steepest ascent of the distance to a surface. Coordinates are of about unit size. */
#ifndef DN_CORE_GEOMETRY_ASCENT_H
#define DN_CORE_GEOMETRY_ASCENT_H

#include "core/geometry/bvh.h"

/* An empty ball that touches the surface. */
typedef struct dn_ball {
    vec3 centre;
    dn_nearest nearest; /* its distance is the radius */
} dn_ball;

static inline dn_ball dn_ball_at(const dn_bvh *bvh, vec3 centre)
{
    return (dn_ball){centre, dn_bvh_nearest(bvh, centre, INFINITY)};
}

/* Moves the ball by less than its radius to where it is larger. Returns false if it is stuck between
 * opposing walls, as in a bore, a slot or a hollow. It rolls out of an ordinary corner. */
bool dn_ball_grow(const dn_bvh *bvh, dn_ball *ball);

/* Grows the ball, and returns whether it gets stuck at a radius under `limit`. */
bool dn_ball_sticks(const dn_bvh *bvh, dn_ball *ball, double limit);

/* Moves a stuck ball to the middle between its walls, to about 1% of its radius. */
void dn_ball_centre(const dn_bvh *bvh, dn_ball *ball);

#endif
