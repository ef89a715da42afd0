/* Two features that move in straight lines: where they are nearest, and how far they can go without meeting.
 */
#ifndef DN_SIM_FILM_FEATURE_PAIR_H
#define DN_SIM_FILM_FEATURE_PAIR_H

#include "core/math/vec3.h"

#include <stdbool.h>

enum {
    DN_PAIR_POINTS = 5
};

/* A point and a face or a line, either way round; two lines; or anything and a barrel's line. */
typedef struct dn_pair {
    vec3 from[DN_PAIR_POINTS], to[DN_PAIR_POINTS];
    int first_count, count; /* of the first feature's points, and of all */
    double radius;          /* of the second */
    bool is_barrel;
} dn_pair;

typedef struct dn_approach {
    double distance;
    vec3 normal;                    /* from the second to the first */
    double weights[DN_PAIR_POINTS]; /* of the nearest points; the second's are negative */
    bool is_shared;                 /* another pair, of an end or a side, is as near */
} dn_approach;

/* `points` stands in for the pair's. */
void dn_pair_nearest(const dn_pair *pair, const vec3 *points, dn_approach *nearest);

/* How far a plane with this normal parts them. */
double dn_pair_parting(const dn_pair *pair, const vec3 *points, vec3 normal);

/* The share of the move over which they stay `least` apart. If that is under 1, they have come to within
 * `enough`, and `nearest` is left at that share. It is given at the start. */
double dn_pair_advance(const dn_pair *pair, double least, double enough, dn_approach *nearest);

#endif
