/* The types that the part detectors share: scored candidates, which may overlap. */
#ifndef DN_COLLIDERS_PARTS_CANDIDATE_H
#define DN_COLLIDERS_PARTS_CANDIDATE_H

#include "colliders/parts/parts.h"

/* A part in the body's coordinates, without its name or box. Within a kind, the highest rank is the main. */
typedef struct dn_finding {
    dn_part part;
    double rank;
} dn_finding;

typedef DN_LIST(dn_finding) dn_findings;

#define DN_STICK_RANK 10.0 /* stick handles rank from here up, loop handles and knobs below */

/* How many of `some` are also in `others`, as a share. Both ascend. */
double dn_shared_triangles(const dn_indices *some, const dn_indices *others);

#endif
