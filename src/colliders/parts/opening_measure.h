/* Measures on the triangles an opening that was detected in a height map. */
#ifndef DN_COLLIDERS_PARTS_OPENING_MEASURE_H
#define DN_COLLIDERS_PARTS_OPENING_MEASURE_H

#include "colliders/parts/aligned_mesh.h"
#include "colliders/parts/candidate.h"

enum {
    DN_CIRCLE_RAYS = 24,
    DN_MAX_OPENINGS_PER_MAP = 64
};

#define DN_BEYOND_MESH 2.0      /* a distance that leaves the mesh's AABB from anywhere in it */
#define DN_BALL_FRACTION 0.9995 /* of the measured clearance, so that the stated ball does not touch */

/* A circle fitted to the walls round a point, in the plane at right angles to an axis. */
typedef struct dn_circle_fit {
    int misses;                    /* rays that met nothing; the rest holds only if there are none */
    vec3 centre;                   /* centre of the best fit */
    double min_radius, max_radius; /* distances of the walls from that centre */
} dn_circle_fit;

dn_circle_fit dn_fit_circle_to_walls(const dn_aligned_mesh *aligned, vec3 point, vec3 axis, double reach);

/* Circles count as round, and so do regular polygons from the hexagon up. */
static inline bool dn_circle_fit_is_round(const dn_circle_fit *circle)
{
    return circle->misses == 0 && circle->max_radius < 1.2 * circle->min_radius;
}

/* Moves the point across the axis, by about `step`, to maximize its clearance (pattern search). */
vec3 dn_centre_between_walls(const dn_aligned_mesh *aligned, vec3 point, vec3 axis, double step);

/* Sets the width and depth of a blind opening from its mouth, its direction, and the radius of the mouth. The
 * ball may stop `slack` short of the floor. Returns false if there is no floor, or no room. */
bool dn_measure_blind_opening(const dn_aligned_mesh *aligned, dn_part *part, double radius, double slack);

/* Lists the triangles that line an opening. */
void dn_collect_opening_walls(dn_context *context, const dn_aligned_mesh *aligned, dn_part *part,
                              double reach);

/* Tests whether an opening of this kind, about as wide or wider, is already a candidate there. */
bool dn_opening_is_known(const dn_part_candidates *candidates, const dn_part *part);

#endif
