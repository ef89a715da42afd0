/* The narrow phase for two features in linear motion: their closest points, and their time of impact. */
#ifndef DN_SIM_FILM_FEATURE_PAIR_H
#define DN_SIM_FILM_FEATURE_PAIR_H

#include "core/math/vec3.h"

#include <stdbool.h>

enum {
    DN_PAIR_POINTS = 5
};

/* The pair is a point and a triangle or a segment, in either order; two segments; or any feature and a
 * cylinder's axis. */
typedef struct dn_feature_pair {
    vec3 from[DN_PAIR_POINTS], to[DN_PAIR_POINTS];
    int first_count, count; /* points in the first feature, and in both */
    double radius;          /* the second feature's */
    bool is_cylinder;
} dn_feature_pair;

typedef struct dn_closest_points {
    double distance;
    vec3 normal;                    /* from the second to the first */
    double weights[DN_PAIR_POINTS]; /* barycentric; the second feature's are negative */
    bool is_duplicate;              /* a pair with one of their ends or sides is just as close */
} dn_closest_points;

/* Finds the closest points with the features at `points`. */
void dn_pair_closest_points(const dn_feature_pair *pair, const vec3 *points, dn_closest_points *closest);

/* Returns their separation along this normal, which is a lower bound on their distance. */
double dn_pair_separation(const dn_feature_pair *pair, const vec3 *points, vec3 normal);

/* Returns the fraction of the motion over which they stay `min_distance` apart. If it is under 1, they have
 * come within `stop_distance`. `closest` is given for the start, and is left as it is at that time. */
double dn_pair_time_of_impact(const dn_feature_pair *pair, double min_distance, double stop_distance,
                              dn_closest_points *closest);

#endif
