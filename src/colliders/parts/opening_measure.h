/* Openings are spotted in views of the body, then measured on its triangles. */
#ifndef DN_COLLIDERS_PARTS_OPENING_MEASURE_H
#define DN_COLLIDERS_PARTS_OPENING_MEASURE_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/candidate.h"

enum {
    DN_RING_RAYS = 24,
    DN_MAX_OPENINGS_A_VIEW = 64
};

#define DN_CLEAR_OF_BODY 2.0 /* a distance that leads out of the body from anywhere in it */
#define DN_BALL_SHARE 0.9995 /* of the measured room, so that the ball stated does not touch */

/* The walls round a point, in the plane at right angles to an axis. */
typedef struct dn_ring {
    int misses;         /* rays that met nothing; the rest holds only if there are none */
    vec3 centre;        /* of the circle that fits best */
    double least, most; /* distances from that centre */
} dn_ring;

dn_ring dn_ring_around(const dn_body *body, vec3 point, vec3 axis, double reach);

/* Circles and regular polygons from the hexagon up. */
static inline bool dn_ring_is_round(const dn_ring *ring)
{
    return ring->misses == 0 && ring->most < 1.2 * ring->least;
}

/* Moves the point across the axis, by about `step`, to where it has the most room. */
vec3 dn_centre_between_walls(const dn_body *body, vec3 point, vec3 axis, double step);

/* Sets the width and depth of a blind opening from its mouth, its direction, and the radius of the mouth.
 * The ball may stop `slack` short of the floor. False if there is no floor, or no room. */
bool dn_sound_opening(const dn_body *body, dn_part *part, double radius, double slack);

/* Lists the triangles that line an opening. */
void dn_line_opening(dn_context *context, const dn_body *body, dn_part *part, double reach);

/* Whether an opening of this kind, and about as wide or wider, is known there. */
bool dn_opening_is_known(const dn_findings *found, const dn_part *part);

#endif
