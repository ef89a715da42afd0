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
typedef struct dn_feature_pair {
    vec3 from[DN_PAIR_POINTS], to[DN_PAIR_POINTS];
    int first_count, count; /* of the first feature's points, and of all */
    double radius;          /* of the second */
    bool is_cylinder;
} dn_feature_pair;

typedef struct dn_closest_points {
    double distance;
    vec3 normal;                    /* from the second to the first */
    double weights[DN_PAIR_POINTS]; /* of the nearest points; the second's are negative */
    bool is_duplicate;              /* another pair, of an end or a side, is as near */
} dn_closest_points;

/* `points` stands in for the pair's. */
void dn_pair_closest_points(const dn_feature_pair *pair, const vec3 *points, dn_closest_points *closest);

/* How far a plane with this normal parts them. */
double dn_pair_separation(const dn_feature_pair *pair, const vec3 *points, vec3 normal);

/* The share of the move over which they stay `min_distance` apart. If that is under 1, they have come to
 * within `stop_distance`, and `closest` is left at that share. It is given at the start. */
double dn_pair_time_of_impact(const dn_feature_pair *pair, double min_distance, double stop_distance,
                              dn_closest_points *closest);

#endif
