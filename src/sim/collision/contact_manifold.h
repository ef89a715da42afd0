/* Where two convex pieces touch or are about to, in the world's coordinates.
 *
 * GJK between slightly shrunken shapes proposes a normal. The features that face each other along it are
 * overlapped in projection, and each corner of the overlap is a contact point. */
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
    bool is_outline; /* the points go round the overlap of the features, in order */
} dn_manifold;

/* False if they are over `margin` apart. Only the first may be a plane. `approach` is how far the second
 * moves in a substep, seen from the first. */
bool dn_find_manifold(dn_posed_convex first, dn_posed_convex second, vec3 approach, double margin,
                      dn_manifold *manifold);

/* Whether the line through the point along the normal meets a feature that is a face, and how far on. */
bool dn_feature_raycast(const dn_feature *feature, vec3 normal, vec3 point, double *distance);

#endif
