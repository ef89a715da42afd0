#include "sim/film/feature_pair.h"

enum {
    MAX_ADVANCES = 40,
    MAX_BARREL_STEPS = 40
};

static double along_line(vec3 point, vec3 a, vec3 b)
{
    vec3 line = v3_sub(b, a);
    return dn_clamp(v3_dot(v3_sub(point, a), line) / (v3_dot(line, line) + 1e-300), 0, 1);
}

/* False if the point is beside the face. */
static bool weigh_over_face(vec3 point, const vec3 *face, double *weights)
{
    vec3 first = v3_sub(face[1], face[0]), second = v3_sub(face[2], face[0]),
         normal = v3_cross(first, second), offset = v3_cross(v3_sub(point, face[0]), normal);
    double inverse = 1 / (v3_dot(normal, normal) + 1e-300);
    weights[1] = -v3_dot(offset, second) * inverse;
    weights[2] = v3_dot(offset, first) * inverse;
    weights[0] = 1 - weights[1] - weights[2];
    return weights[0] >= 0 && weights[1] >= 0 && weights[2] >= 0 && inverse < 1e200;
}

static void weigh_face(vec3 point, const vec3 *face, int count, double *weights)
{
    if (count < 3) {
        double share = along_line(point, face[0], face[count - 1]);
        weights[count - 1] = share;
        weights[0] = 1 - share;
        return;
    }
    if (weigh_over_face(point, face, weights))
        return;
    double least = INFINITY, best_share = 0;
    int best = 0;
    for (int k = 0; k < 3; k++) {
        vec3 next = face[k == 2 ? 0 : k + 1];
        double share = along_line(point, face[k], next),
               distance2 = v3_distance2(point, v3_mix(face[k], next, share));
        if (distance2 < least) {
            least = distance2;
            best = k;
            best_share = share;
        }
    }
    weights[best] = 1 - best_share;
    weights[(best + 1) % 3] = best_share;
    weights[(best + 2) % 3] = 0;
}

static void weigh_lines(const vec3 *p, double *weights)
{
    vec3 first = v3_sub(p[1], p[0]), second = v3_sub(p[3], p[2]), across = v3_cross(first, second);
    double across2 = v3_dot(across, across),
           s = across2 > 1e-20 * v3_dot(first, first) * v3_dot(second, second)
                   ? dn_clamp(v3_dot(v3_cross(v3_sub(p[2], p[0]), second), across) / across2, 0, 1)
                   : 0.5;
    double t = along_line(v3_mul_add(p[0], first, s), p[2], p[3]);
    if (t == 0 || t == 1)
        s = along_line(p[t == 0 ? 2 : 3], p[0], p[1]);
    weights[0] = 1 - s;
    weights[1] = s;
    weights[2] = 1 - t;
    weights[3] = t;
}

typedef struct barrel {
    vec3 middle, axis;
    double half, radius;
} barrel;

static barrel barrel_of(const dn_pair *pair, const vec3 *points)
{
    const vec3 *ends = points + pair->first_count;
    double length = v3_distance(ends[0], ends[1]);
    return (barrel){v3_mix(ends[0], ends[1], 0.5), v3_scale(v3_sub(ends[1], ends[0]), 1 / (length + 1e-300)),
                    length / 2, pair->radius};
}

/* Negative inside, and so convex everywhere. */
static double barrel_distance(const barrel *b, vec3 point, vec3 *normal)
{
    vec3 offset = v3_sub(point, b->middle);
    double height = v3_dot(offset, b->axis);
    vec3 out = v3_mul_add(offset, b->axis, -height), up = v3_scale(b->axis, copysign(1, height));
    double reach = v3_length(out), beside = reach - b->radius, above = fabs(height) - b->half;
    out = reach > 0 ? v3_scale(out, 1 / reach) : v3_perpendicular(b->axis);
    if (beside <= 0 || above <= 0) {
        *normal = beside > above ? out : up;
        return dn_max(beside, above);
    }
    double distance = sqrt(beside * beside + above * above);
    *normal = v3_mul_add(v3_scale(out, beside / distance), up, above / distance);
    return distance;
}

/* The first try is the answer if that is beside the barrel. Then false position, with Illinois's rule. */
static double barrel_to_line(const barrel *b, vec3 start, vec3 end, double *share, vec3 *normal)
{
    vec3 line = v3_sub(end, start), flat = v3_mul_add(line, b->axis, -v3_dot(line, b->axis));
    double shares[2] = {0, 1}, slopes[2], distance = 0;
    for (int k = 0; k < 2; k++) {
        distance = barrel_distance(b, k == 0 ? start : end, normal);
        *share = k;
        slopes[k] = v3_dot(*normal, line);
        if (k == 0 ? slopes[k] >= 0 : slopes[k] <= 0)
            return distance;
    }
    *share = dn_clamp(v3_dot(v3_sub(b->middle, start), flat) / (v3_dot(flat, flat) + 1e-300), 0, 1);
    for (int step = 0, last = -1; step < MAX_BARREL_STEPS; step++) {
        distance = barrel_distance(b, v3_mul_add(start, line, *share), normal);
        double slope = v3_dot(*normal, line);
        if (fabs(slope) < 1e-8 || distance <= 0)
            break;
        int side = slope > 0;
        slopes[!side] /= side == last ? 2 : 1;
        shares[side] = *share;
        slopes[side] = slope;
        last = side;
        *share =
            shares[0] + (shares[1] - shares[0]) * dn_clamp(slopes[0] / (slopes[0] - slopes[1]), 0.02, 0.98);
    }
    return distance;
}

static bool barrel_under_face(const barrel *b, const vec3 *face, dn_approach *nearest)
{
    vec3 normal = v3_unit(dn_triangle_cross(face[0], face[1], face[2]));
    normal = v3_scale(normal, copysign(1, v3_dot(normal, v3_sub(face[0], b->middle))));
    double lean = v3_dot(normal, b->axis);
    vec3 out = v3_mul_add(normal, b->axis, -lean),
         top = v3_mul_add(b->middle, b->axis, copysign(b->half, lean));
    top = v3_mul_add(top, out, b->radius / dn_max(v3_length(out), 1e-9));
    nearest->distance = v3_dot(normal, v3_sub(face[0], top));
    nearest->normal = normal;
    return nearest->distance > 0 && weigh_over_face(top, face, nearest->weights);
}

static void nearest_to_barrel(const dn_pair *pair, const vec3 *points, dn_approach *nearest)
{
    barrel b = barrel_of(pair, points);
    int count = pair->first_count;
    double *weights = nearest->weights;
    nearest->is_shared = false;
    if (count == 1) {
        nearest->distance = barrel_distance(&b, points[0], &nearest->normal);
        weights[0] = 1;
    } else if (count == 2 || !barrel_under_face(&b, points, nearest)) {
        nearest->distance = INFINITY;
        for (int k = 0; k < (count == 2 ? 1 : 3); k++) {
            vec3 normal;
            double share = 0, distance = barrel_to_line(&b, points[k], points[(k + 1) % 3], &share, &normal);
            if (distance >= nearest->distance)
                continue;
            nearest->distance = distance;
            nearest->normal = normal;
            nearest->is_shared = count == 3 || share == 0 || share == 1;
            weights[k] = 1 - share;
            weights[(k + 1) % 3] = share;
            weights[(k + 2) % 3] = 0;
        }
    }
    vec3 point = v3(0, 0, 0);
    for (int k = 0; k < count; k++)
        point = v3_mul_add(point, points[k], weights[k]);
    double share = along_line(point, points[count], points[count + 1]);
    weights[count] = share - 1;
    weights[count + 1] = -share;
}

void dn_pair_nearest(const dn_pair *pair, const vec3 *points, dn_approach *nearest)
{
    double *weights = nearest->weights;
    int first = pair->first_count;
    if (pair->is_barrel) {
        nearest_to_barrel(pair, points, nearest);
        return;
    }
    if (first == 1) {
        weights[0] = 1;
        weigh_face(points[0], points + 1, pair->count - 1, weights + 1);
    } else if (first == 3) {
        weights[3] = 1;
        weigh_face(points[3], points, 3, weights);
    } else
        weigh_lines(points, weights);
    nearest->is_shared = first == 2 && weights[0] * weights[1] * weights[2] * weights[3] == 0;
    vec3 between = v3(0, 0, 0);
    for (int k = 1; k < pair->count; k++) {
        weights[k] = k < first ? weights[k] : -weights[k];
        between = v3_mul_add(between, v3_sub(points[k], points[0]), weights[k]);
    }
    double length = v3_length(between);
    nearest->distance = length - pair->radius;
    nearest->normal = v3_scale(between, 1 / (length + 1e-300));
}

/* How far the second feature reaches along the normal, past its points. */
static double overhang(const dn_pair *pair, const vec3 *points, vec3 normal)
{
    return pair->is_barrel ? pair->radius * v3_length(v3_cross(normal, barrel_of(pair, points).axis))
                           : pair->radius;
}

double dn_pair_parting(const dn_pair *pair, const vec3 *points, vec3 normal)
{
    double low = INFINITY, high = -INFINITY;
    for (int k = 0; k < pair->first_count; k++)
        low = dn_min(low, v3_dot(normal, points[k]));
    for (int k = pair->first_count; k < pair->count; k++)
        high = dn_max(high, v3_dot(normal, points[k]));
    return low - high - overhang(pair, points, normal);
}

/* The share of the rest of the move for which the plane goes on parting them. */
static double advance_by_plane(const dn_pair *pair, const vec3 *now, vec3 normal, double least)
{
    double before = overhang(pair, now, normal) + least, after = overhang(pair, pair->to, normal) + least,
           share = 1;
    if (pair->is_barrel)
        after += pair->radius * v3_distance2(barrel_of(pair, now).axis, barrel_of(pair, pair->to).axis) / 2;
    for (int i = 0; i < pair->first_count; i++) {
        for (int k = pair->first_count; k < pair->count; k++) {
            double start = dn_max(v3_dot(normal, v3_sub(now[i], now[k])) - before, 0),
                   end = v3_dot(normal, v3_sub(pair->to[i], pair->to[k])) - after;
            if (end < 0)
                share = dn_min(share, start / (start - end));
        }
    }
    return share;
}

/* Whether a plane that turns with the two lines, or with the face, parts them over that share of the rest of
 * the move. The volume between them is a cubic, which Bernstein's coefficients bound. */
static bool stay_apart(const dn_pair *pair, const vec3 *now, double share, double least)
{
    static const int spans[3][6] = {{2, 1, 3, 1, 0, 1}, {1, 0, 3, 2, 0, 2}, {1, 0, 2, 0, 3, 0}};
    const int *span = spans[pair->first_count - 1];
    vec3 v[3][2];
    for (int k = 0; k < 3; k++, span += 2) {
        v[k][0] = v3_sub(now[span[0]], now[span[1]]);
        v[k][1] = v3_mix(v[k][0], v3_sub(pair->to[span[0]], pair->to[span[1]]), share);
    }
    const vec3 n[3] = {v3_cross(v[0][0], v[1][0]),
                       v3_mix(v3_cross(v[0][0], v[1][1]), v3_cross(v[0][1], v[1][0]), 0.5),
                       v3_cross(v[0][1], v[1][1])};
    double first = v3_dot(n[0], v[2][0]), sign = copysign(1, first),
           second = (2 * v3_dot(n[1], v[2][0]) + v3_dot(n[0], v[2][1])) / 3,
           third = (2 * v3_dot(n[1], v[2][1]) + v3_dot(n[2], v[2][0])) / 3;
    double volume = dn_min(dn_min(sign * first, sign * second),
                           dn_min(sign * third, sign * v3_dot(n[2], v[2][1]))),
           area2 = dn_max(dn_max(v3_dot(n[0], n[0]), v3_dot(n[1], n[1])), v3_dot(n[2], n[2]));
    least += pair->radius;
    return volume > 1e-22 && volume * volume >= least * least * area2;
}

/* Conservative advancement (Mirtich 1996). */
double dn_pair_advance(const dn_pair *pair, double least, double enough, dn_approach *nearest)
{
    vec3 now[DN_PAIR_POINTS];
    double done = 0;
    for (int k = 0; k < DN_PAIR_POINTS; k++)
        now[k] = pair->from[k < pair->count ? k : 0];
    for (int step = 0; step < MAX_ADVANCES && nearest->distance > enough; step++) {
        double share = advance_by_plane(pair, now, nearest->normal, least), longer = 1;
        while (!pair->is_barrel && pair->count == 4 && longer > dn_max(share, 0.01) &&
               !stay_apart(pair, now, longer, least))
            longer /= 3;
        share = !pair->is_barrel && pair->count == 4 && longer > dn_max(share, 0.01) ? longer : share;
        if (share == 1)
            return 1;
        done += share * (1 - done);
        for (int k = 0; k < pair->count; k++)
            now[k] = v3_mix(pair->from[k], pair->to[k], done);
        dn_pair_nearest(pair, now, nearest);
    }
    return dn_min(done, 1 - 1e-9);
}
