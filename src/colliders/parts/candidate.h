/* The types that the part detectors share: scored candidates, which may overlap. */
#ifndef DN_COLLIDERS_PARTS_CANDIDATE_H
#define DN_COLLIDERS_PARTS_CANDIDATE_H

#include "colliders/parts/parts.h"

/* A part in the aligned frame, without its name or box. The highest score of a kind is its main part. */
typedef struct dn_part_candidate {
    dn_part part;
    double score;
} dn_part_candidate;

typedef DN_LIST(dn_part_candidate) dn_part_candidates;

#define DN_STICK_SCORE 10.0 /* stick handles score from here up, loop handles and knobs below */

/* Returns the fraction of `some` that is also in `others`. Both must be sorted. */
double dn_overlap_fraction(const dn_indices *some, const dn_indices *others);

#endif
