/* Point-triangle, edge-edge and cylinder distances, and the time of impact by conservative advancement. */
#include "sim/film/feature_pair.h"

enum {
    MAX_ADVANCES = 40,
    MAX_CYLINDER_STEPS = 40
};

static double segment_parameter(vec3 point, vec3 a, vec3 b)
{
    vec3 line = v3_sub(b, a);
    return dn_clamp(v3_dot(v3_sub(point, a), line) / (v3_dot(line, line) + 1e-300), 0, 1);
}

/* Finds barycentric weights. Returns false if the point projects outside the triangle. */
static bool project_onto_triangle(vec3 point, const vec3 *face, double *weights)
{
    vec3 first = v3_sub(face[1], face[0]), second = v3_sub(face[2], face[0]),
         normal = v3_cross(first, second), offset = v3_cross(v3_sub(point, face[0]), normal);
    double inverse = 1 / (v3_dot(normal, normal) + 1e-300);
    weights[1] = -v3_dot(offset, second) * inverse;
    weights[2] = v3_dot(offset, first) * inverse;
    weights[0] = 1 - weights[1] - weights[2];
    return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 && inverse < 1e200;
}

static void closest_on_feature(vec3 point, const vec3 *face, int count, double *weights)
{
    if (count < 3) {
        double fraction = segment_parameter(point, face[0], face[count - 1]);
        weights[count - 1] = fraction;
        weights[0] = 1 - fraction;
        return;
    }
    if (project_onto_triangle(point, face, weights))
        return;
    double min_distance = INFINITY, best_fraction = 0;
    int best = 0;
    for (int k = 0; k < 3; k++) {
        vec3 next = face[k == 2 ? 0 : k + 1];
        double fraction = segment_parameter(point, face[k], next),
               distance2 = v3_distance2(point, v3_lerp(face[k], next, fraction));
        if (distance2 < min_distance) {
            min_distance = distance2;
            best = k;
            best_fraction = fraction;
        }
    }
    weights[best] = 1 - best_fraction;
    weights[(best + 1) % 3] = best_fraction;
    weights[(best + 2) % 3] = 0;
}

static void closest_between_segments(const vec3 *p, double *weights)
{
    vec3 first = v3_sub(p[1], p[0]), second = v3_sub(p[3], p[2]), across = v3_cross(first, second);
    double across2 = v3_dot(across, across),
           s = across2 > 1e-20 * v3_dot(first, first) * v3_dot(second, second)
                   ? dn_clamp(v3_dot(v3_cross(v3_sub(p[2], p[0]), second), across) / across2, 0, 1)
                   : 0.5;
    double t = segment_parameter(v3_mul_add(p[0], first, s), p[2], p[3]);
    if (t == 0 || t == 1)
        s = segment_parameter(p[t == 0 ? 2 : 3], p[0], p[1]);
    weights[0] = 1 - s;
    weights[1] = s;
    weights[2] = 1 - t;
    weights[3] = t;
}

typedef struct cylinder {
    vec3 middle, axis;
    double half, radius;
} cylinder;

static cylinder cylinder_of(const dn_feature_pair *pair, const vec3 *points)
{
    const vec3 *ends = points + pair->first_count;
    double length = v3_distance(ends[0], ends[1]);
    return (cylinder){v3_lerp(ends[0], ends[1], 0.5),
                      v3_scale(v3_sub(ends[1], ends[0]), 1 / (length + 1e-300)), length / 2, pair->radius};
}

/* The distance is negative inside, and so convex everywhere. */
static double cylinder_signed_distance(const cylinder *cyl, vec3 point, vec3 *normal)
{
    vec3 offset = v3_sub(point, cyl->middle);
    double height = v3_dot(offset, cyl->axis);
    vec3 out = v3_mul_add(offset, cyl->axis, -height), up = v3_scale(cyl->axis, copysign(1, height));
    double reach = v3_length(out), beside = reach - cyl->radius, above = fabs(height) - cyl->half;
    out = reach > 0 ? v3_scale(out, 1 / reach) : v3_perpendicular(cyl->axis);
    if (beside <= 0 || above <= 0) {
        *normal = beside > above ? out : up;
        return dn_max(beside, above);
    }
    double distance = sqrt(beside * beside + above * above);
    *normal = v3_mul_add(v3_scale(out, beside / distance), up, above / distance);
    return distance;
}

/* The first guess is exact if it is beside the cylinder. Otherwise the Illinois variant of regula falsi finds
 * where the slope is zero. */
static double cylinder_segment_distance(const cylinder *cyl, vec3 start, vec3 end, double *fraction,
                                        vec3 *normal)
{
    vec3 line = v3_sub(end, start), flat = v3_mul_add(line, cyl->axis, -v3_dot(line, cyl->axis));
    double bracket[2] = {0, 1}, slopes[2], distance = 0;
    for (int k = 0; k < 2; k++) {
        distance = cylinder_signed_distance(cyl, k == 0 ? start : end, normal);
        *fraction = k;
        slopes[k] = v3_dot(*normal, line);
        if (k == 0 ? slopes[k] >= 0 : slopes[k] <= 0)
            return distance;
    }
    *fraction = dn_clamp(v3_dot(v3_sub(cyl->middle, start), flat) / (v3_dot(flat, flat) + 1e-300), 0, 1);
    for (int step = 0, last = -1; step < MAX_CYLINDER_STEPS; step++) {
        distance = cylinder_signed_distance(cyl, v3_mul_add(start, line, *fraction), normal);
        double slope = v3_dot(*normal, line);
        if (fabs(slope) < 1e-8 || distance <= 0)
            break;
        int side = slope > 0;
        slopes[!side] /= side == last ? 2 : 1;
        bracket[side] = *fraction;
        slopes[side] = slope;
        last = side;
        *fraction = bracket[0] +
                    (bracket[1] - bracket[0]) * dn_clamp(slopes[0] / (slopes[0] - slopes[1]), 0.02, 0.98);
    }
    return distance;
}

static bool cylinder_triangle_distance(const cylinder *cyl, const vec3 *face, dn_closest_points *closest)
{
    vec3 normal = v3_normalize(dn_triangle_cross(face[0], face[1], face[2]));
    normal = v3_scale(normal, copysign(1, v3_dot(normal, v3_sub(face[0], cyl->middle))));
    double lean = v3_dot(normal, cyl->axis);
    vec3 out = v3_mul_add(normal, cyl->axis, -lean),
         top = v3_mul_add(cyl->middle, cyl->axis, copysign(cyl->half, lean));
    top = v3_mul_add(top, out, cyl->radius / dn_max(v3_length(out), 1e-9));
    closest->distance = v3_dot(normal, v3_sub(face[0], top));
    closest->normal = normal;
    return closest->distance > 0 && project_onto_triangle(top, face, closest->weights);
}

static void closest_to_cylinder(const dn_feature_pair *pair, const vec3 *points, dn_closest_points *closest)
{
    cylinder cyl = cylinder_of(pair, points);
    int count = pair->first_count;
    double *weights = closest->weights;
    closest->is_duplicate = false;
    if (count == 1) {
        closest->distance = cylinder_signed_distance(&cyl, points[0], &closest->normal);
        weights[0] = 1;
    } else if (count == 2 || !cylinder_triangle_distance(&cyl, points, closest)) {
        closest->distance = INFINITY;
        for (int k = 0; k < (count == 2 ? 1 : 3); k++) {
            vec3 normal;
            double fraction = 0, distance = cylinder_segment_distance(&cyl, points[k], points[(k + 1) % 3],
                                                                      &fraction, &normal);
            if (distance >= closest->distance)
                continue;
            closest->distance = distance;
            closest->normal = normal;
            closest->is_duplicate = count == 3 || fraction == 0 || fraction == 1;
            weights[k] = 1 - fraction;
            weights[(k + 1) % 3] = fraction;
            weights[(k + 2) % 3] = 0;
        }
    }
    vec3 point = v3(0, 0, 0);
    for (int k = 0; k < count; k++)
        point = v3_mul_add(point, points[k], weights[k]);
    double fraction = segment_parameter(point, points[count], points[count + 1]);
    weights[count] = fraction - 1;
    weights[count + 1] = -fraction;
}

void dn_pair_closest_points(const dn_feature_pair *pair, const vec3 *points, dn_closest_points *closest)
{
    double *weights = closest->weights;
    int first = pair->first_count;
    if (pair->is_cylinder) {
        closest_to_cylinder(pair, points, closest);
        return;
    }
    if (first == 1) {
        weights[0] = 1;
        closest_on_feature(points[0], points + 1, pair->count - 1, weights + 1);
    } else if (first == 3) {
        weights[3] = 1;
        closest_on_feature(points[3], points, 3, weights);
    } else
        closest_between_segments(points, weights);
    closest->is_duplicate = first == 2 && weights[0] * weights[1] * weights[2] * weights[3] == 0;
    vec3 between = v3(0, 0, 0);
    for (int k = 1; k < pair->count; k++) {
        weights[k] = k < first ? weights[k] : -weights[k];
        between = v3_mul_add(between, v3_sub(points[k], points[0]), weights[k]);
    }
    double length = v3_length(between);
    closest->distance = length - pair->radius;
    closest->normal = v3_scale(between, 1 / (length + 1e-300));
}

/* Returns how far the second feature extends past its points, along the normal. */
static double support_radius(const dn_feature_pair *pair, const vec3 *points, vec3 normal)
{
    return pair->is_cylinder ? pair->radius * v3_length(v3_cross(normal, cylinder_of(pair, points).axis))
                             : pair->radius;
}

double dn_pair_separation(const dn_feature_pair *pair, const vec3 *points, vec3 normal)
{
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < pair->first_count; k++)
        low = dn_min(low, v3_dot(normal, points[k]));
    for (int k = pair->first_count; k < pair->count; k++)
        high = dn_max(high, v3_dot(normal, points[k]));
    return low - high - support_radius(pair, points, normal);
}

/* Returns the fraction of the remaining motion for which this plane still separates them. */
static double separating_plane_step(const dn_feature_pair *pair, const vec3 *now, vec3 normal,
                                    double min_distance)
{
    double before = support_radius(pair, now, normal) + min_distance,
           after = support_radius(pair, pair->to, normal) + min_distance, fraction = 1;
    if (pair->is_cylinder)
        after +=
            pair->radius * v3_distance2(cylinder_of(pair, now).axis, cylinder_of(pair, pair->to).axis) / 2;
    for (int i = 0; i < pair->first_count; i++) {
        for (int k = pair->first_count; k < pair->count; k++) {
            double start = dn_max(v3_dot(normal, v3_sub(now[i], now[k])) - before, 0),
                   end = v3_dot(normal, v3_sub(pair->to[i], pair->to[k])) - after;
            if (end < 0)
                fraction = dn_min(fraction, start / (start - end));
        }
    }
    return fraction;
}

/* Returns whether a plane that rotates with the two edges, or with the triangle, separates them over that
 * fraction of the remaining motion. Their signed volume is a cubic in time, which its Bernstein coefficients
 * bound. */
static bool cubic_stays_separated(const dn_feature_pair *pair, const vec3 *now, double fraction,
                                  double min_distance)
{
    static const int spans[3][6] = {{2, 1, 3, 1, 0, 1}, {1, 0, 3, 2, 0, 2}, {1, 0, 2, 0, 3, 0}};
    const int *span = spans[pair->first_count - 1];
    vec3 v[3][2];
    for (int k = 0; k < 3; k++, span += 2) {
        v[k][0] = v3_sub(now[span[0]], now[span[1]]);
        v[k][1] = v3_lerp(v[k][0], v3_sub(pair->to[span[0]], pair->to[span[1]]), fraction);
    }
    const vec3 n[3] = {v3_cross(v[0][0], v[1][0]),
                       v3_lerp(v3_cross(v[0][0], v[1][1]), v3_cross(v[0][1], v[1][0]), 0.5),
                       v3_cross(v[0][1], v[1][1])};
    double first = v3_dot(n[0], v[2][0]), sign = copysign(1, first),
           second = (2 * v3_dot(n[1], v[2][0]) + v3_dot(n[0], v[2][1])) / 3,
           third = (2 * v3_dot(n[1], v[2][1]) + v3_dot(n[2], v[2][0])) / 3;
    double volume = dn_min(dn_min(sign * first, sign * second),
                           dn_min(sign * third, sign * v3_dot(n[2], v[2][1]))),
           area2 = dn_max(dn_max(v3_dot(n[0], n[0]), v3_dot(n[1], n[1])), v3_dot(n[2], n[2]));
    min_distance += pair->radius;
    return volume > 1e-22 && volume * volume >= min_distance * min_distance * area2;
}

/* This is conservative advancement (Mirtich 1996). */
double dn_pair_time_of_impact(const dn_feature_pair *pair, double min_distance, double stop_distance,
                              dn_closest_points *closest)
{
    vec3 now[DN_PAIR_POINTS];
    double time = 0;
    for (int k = 0; k < DN_PAIR_POINTS; k++)
        now[k] = pair->from[k < pair->count ? k : 0];
    for (int step = 0; step < MAX_ADVANCES && closest->distance > stop_distance; step++) {
        double fraction = separating_plane_step(pair, now, closest->normal, min_distance), longer = 1;
        while (!pair->is_cylinder && pair->count == 4 && longer > dn_max(fraction, 0.01) &&
               !cubic_stays_separated(pair, now, longer, min_distance))
            longer /= 3;
        fraction =
            !pair->is_cylinder && pair->count == 4 && longer > dn_max(fraction, 0.01) ? longer : fraction;
        if (fraction == 1)
            return 1;
        time += fraction * (1 - time);
        for (int k = 0; k < pair->count; k++)
            now[k] = v3_lerp(pair->from[k], pair->to[k], time);
        dn_pair_closest_points(pair, now, closest);
    }
    return dn_min(time, 1 - 1e-9);
}
