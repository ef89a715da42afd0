/* The narrow phase for two convex pieces: their contact manifold, in world coordinates.
 *
 * GJK between slightly shrunken shapes proposes a normal, and a separating-axis test compares it with face
 * normals. The features that face each other are clipped in projection, and each corner of the overlap is a
 * contact point. */
#ifndef DN_SIM_COLLISION_CONTACT_MANIFOLD_H
#define DN_SIM_COLLISION_CONTACT_MANIFOLD_H

#include "core/math/quat.h"
#include "sim/collision/convex.h"

enum {
    DN_MANIFOLD_POINTS = 2 * DN_FEATURE_CORNERS
};

typedef struct dn_posed_convex {
    const dn_convex *convex;
    const dn_transform *frame;
} dn_posed_convex;

typedef struct dn_manifold {
    vec3 normal;                     /* from the first shape to the second */
    dn_feature features[2];          /* a plane's has no corners */
    vec3 points[DN_MANIFOLD_POINTS]; /* on the second shape */
    double gaps[DN_MANIFOLD_POINTS];
    int count;
    bool is_outline; /* whether the points go round the features' overlap in order */
} dn_manifold;

/* Returns false if they are over `margin` apart. Only the first may be a plane. `approach` is how far the
 * second moves in a substep, relative to the first. */
bool dn_find_manifold(dn_posed_convex first, dn_posed_convex second, vec3 approach, double margin,
                      dn_manifold *manifold);

/* Casts a line through the point along the normal. Returns whether it hits the face, and fills the
 * distance. */
bool dn_feature_raycast(const dn_feature *feature, vec3 normal, vec3 point, double *distance);

#endif
