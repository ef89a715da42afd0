/* The axis of a solid of revolution is a principal axis of both its surface and its normals. Either may be
 * isotropic, so both are tried, and the support function tells which outline is round. */
#include "colliders/decompose/profile.h"

#include "core/geometry/gjk.h"
#include "core/math/dense.h"

#include <string.h>

enum {
    MIN_TRIANGLES = 28, /* those of a cone of 16 sides */
    DIRECTIONS = 31,    /* a prime, so that they do not fall in step with a polygon's sides */
    SCAN_CORNERS = 20,  /* an outline with so many is a scan, which may be twice as rough */
    BINS = 512
};

#define LEVEL 2e-6 /* heights or radii that differ by less are equal */

typedef struct outline {
    dn_transform frame;
    double radius;
    double error; /* the range of its radius, as a fraction */
    int corners;  /* how many the directions met */
} outline;

static void add_moment(mat3 *moments, vec3 v, double weight)
{
    for (int k = 0; k < 3; k++)
        moments->axis[k] = v3_mul_add(moments->axis[k], v, weight * v.at[k]);
}

/* The axes are in no order. `moments` is left diagonal. */
static mat3 eigenvectors(mat3 *moments)
{
    double matrix[9], vectors[9];
    memcpy(matrix, moments, sizeof matrix);
    dn_symmetric_eigen(matrix, 3, vectors);
    memcpy(moments, matrix, sizeof matrix);
    return (mat3){{v3_load(vectors), v3_load(vectors + 3), v3_load(vectors + 6)}};
}

/* The first harmonic of the support function is the centre. */
static outline outline_about(dn_cloud cloud, vec3 centroid, vec3 axis)
{
    int largest = v3_largest_axis(axis);
    axis = fabs(axis.at[largest]) > 1 - 1e-11 ? m3_identity().axis[largest]
                                              : v3_scale(axis, copysign(1, axis.at[largest]));
    vec3 x = v3_normalize(v3_cross(m3_identity().axis[(largest + 2) % 3], axis));
    outline found = {{centroid, {{x, v3_cross(axis, x), axis}}}, 0, INFINITY, 0};
    vec3 directions[DIRECTIONS], last = centroid, shift = v3(0, 0, 0);
    double reach[DIRECTIONS];
    for (int k = 0; k < DIRECTIONS; k++) {
        double angle = 2 * DN_PI * k / DIRECTIONS;
        directions[k] = m3_mul(&found.frame.axes, v3(cos(angle), sin(angle), 0));
        vec3 corner = dn_cloud_support(dn_kernels_best(), cloud, directions[k]);
        found.corners += v3_length(v3_cross(v3_sub(corner, last), axis)) > 100 * LEVEL;
        last = corner;
        reach[k] = v3_dot(directions[k], v3_sub(corner, centroid));
        shift = v3_mul_add(shift, directions[k], 2 * reach[k] / DIRECTIONS);
    }
    double least = INFINITY;
    for (int k = 0; k < DIRECTIONS; k++) {
        least = dn_min(least, reach[k] - v3_dot(shift, directions[k]));
        found.radius = dn_max(found.radius, reach[k] - v3_dot(shift, directions[k]));
    }
    found.frame.position = v3_add(centroid, shift);
    if (found.radius > 0)
        found.error = 1 - least / found.radius;
    return found;
}

/* A tab or a label tilts the principal axes a little. The normals of the tread alone are not tilted. */
static vec3 tread_axis(const outline *rough, const dn_triangle *triangles, int count)
{
    mat3 moments = {0};
    for (int i = 0; i < count; i++) {
        vec3 local = dn_to_local(&rough->frame, dn_triangle_centroid(&triangles[i])),
             area = dn_triangle_normal(&triangles[i]), normal = v3_normalize(area);
        if (hypot(local.x, local.y) > 0.9 * rough->radius &&
            fabs(v3_dot(normal, rough->frame.axes.axis[2])) < 0.1)
            add_moment(&moments, normal, v3_length(area));
    }
    mat3 axes = eigenvectors(&moments);
    vec3 spreads = v3(moments.axis[0].x, moments.axis[1].y, moments.axis[2].z);
    return axes.axis[spreads.x < dn_min(spreads.y, spreads.z) ? 0 : spreads.y < spreads.z ? 1 : 2];
}

static double greatest_radius(const dn_triangle *triangles, int count, vec3 centre, vec3 axis)
{
    double radius = 0;
    for (int i = 0; i < 3 * count; i++)
        radius = dn_max(radius, v3_length(v3_cross(v3_sub(triangles[i / 3].corner[i % 3], centre), axis)));
    return radius;
}

static outline roundest_outline(dn_context *context, const dn_triangle *triangles, int count)
{
    vec3 centroid = v3(0, 0, 0);
    mat3 moments[2] = {0};
    double total = 0;
    for (int i = 0; i < count; i++) {
        const vec3 *corner = triangles[i].corner;
        vec3 normal = dn_triangle_normal(&triangles[i]);
        double area = v3_length(normal);
        total += area;
        centroid = v3_mul_add(centroid, dn_triangle_centroid(&triangles[i]), area);
        add_moment(&moments[0], v3_normalize(normal), area);
        for (int k = 0; k < 3; k++)
            add_moment(&moments[1], v3_lerp(corner[k], corner[(k + 1) % 3], 0.5), area / 3);
    }
    outline best = {.error = INFINITY};
    if (total == 0)
        return best;
    centroid = v3_scale(centroid, 1 / total);
    add_moment(&moments[1], centroid, -total);
    dn_points8 *packed = dn_points_pack(context, (const vec3 *)triangles, 3 * count);
    dn_cloud cloud = {packed, dn_lane_groups(3 * count)};
    mat3 axes[2] = {eigenvectors(&moments[0]), eigenvectors(&moments[1])};
    for (int i = 0; i < 7; i++) {
        if (i == 6 && best.error > 4 * DN_ROUNDNESS)
            break;
        outline next = outline_about(cloud, centroid,
                                     i < 6 ? axes[i / 3].axis[i % 3] : tread_axis(&best, triangles, count));
        if (next.error < (i < 6 ? 0.9 * best.error : 1.2 * best.error))
            best = next;
    }
    dn_release(context, packed);
    /* A symmetric mesh's centroid is exact, where the harmonic is aliased by its facets. */
    vec3 axis = best.frame.axes.axis[2];
    if (best.error < 2 * DN_ROUNDNESS && greatest_radius(triangles, count, centroid, axis) <=
                                             greatest_radius(triangles, count, best.frame.position, axis))
        best.frame.position = centroid;
    return best;
}

/* A slice of the axis. It has the surface's radii at its lower border, and its widest points above that. */
typedef struct bin {
    dn_station border, low, high;
} bin;

static void add_to_border(bin *slice, double radius)
{
    slice->border.outer = dn_max(slice->border.outer, radius);
    slice->border.inner = dn_min(slice->border.inner, radius);
}

static void add_vertex(bin *bins, double spacing, vec3 point)
{
    double place = (point.z - bins[0].border.z) / spacing;
    bin *nearest = &bins[(int)(place + 0.5)], *slice = &bins[(int)place];
    if (fabs(point.z - nearest->border.z) < LEVEL) {
        add_to_border(nearest, point.x);
        return;
    }
    dn_station station = {point.z, point.x, dn_min(slice->low.inner, point.x)};
    if (point.x > slice->low.outer + LEVEL)
        slice->low = slice->high = station;
    else if (point.x > slice->low.outer - LEVEL && (point.z < slice->low.z || point.z > slice->high.z))
        *(point.z < slice->low.z ? &slice->low : &slice->high) = station;
    slice->low.inner = slice->high.inner = station.inner;
}

/* The radius is convex along an edge, so interpolating it errs outward. */
static void add_edge(bin *bins, double spacing, vec3 from, vec3 to)
{
    if (to.z - from.z < LEVEL)
        return;
    double slope = (to.x - from.x) / (to.z - from.z);
    for (int k = (int)ceil((from.z - bins[0].border.z) / spacing); k <= BINS && bins[k].border.z <= to.z; k++)
        add_to_border(&bins[k], from.x + slope * (bins[k].border.z - from.z));
}

/* `points` has the radius as x, three to a triangle. */
static void find_stations(dn_context *context, dn_profile *profile, const vec3 *points, int count)
{
    dn_aabb box = dn_aabb_of(points, count);
    profile->radius = box.high.x;
    profile->spacing = (box.high.z - box.low.z) / BINS;
    if (profile->spacing < LEVEL)
        return;
    bin *bins = DN_NEW(context, bin, BINS + 1);
    for (int k = 0; k <= BINS; k++) {
        dn_station none = {box.low.z + k * profile->spacing, -1, INFINITY};
        bins[k] = (bin){none, none, none};
    }
    for (int i = 0; i < count; i++) {
        vec3 next = points[i - i % 3 + (i + 1) % 3];
        add_vertex(bins, profile->spacing, points[i]);
        add_edge(bins, profile->spacing, next.z < points[i].z ? next : points[i],
                 next.z < points[i].z ? points[i] : next);
    }
    for (bin *slice = bins; slice <= bins + BINS; slice++) {
        if (slice->border.outer < 0) { /* the body falls apart here */
            profile->stations.count = 0;
            break;
        }
        DN_PUSH(context, profile->stations, slice->border);
        if (slice->low.outer < 0 || slice == bins + BINS)
            continue;
        /* The slice's only vertices may be those of a hollow. */
        slice->low.outer = slice->high.outer =
            dn_max(slice->low.outer, dn_min(slice[0].border.outer, slice[1].border.outer));
        DN_PUSH(context, profile->stations, slice->low);
        if (slice->high.z > slice->low.z + LEVEL)
            DN_PUSH(context, profile->stations, slice->high);
    }
    dn_release(context, bins);
}

dn_profile dn_profile_of(dn_context *context, const dn_triangle *triangles, int count)
{
    if (count < MIN_TRIANGLES)
        return (dn_profile){0};
    outline best = roundest_outline(context, triangles, count);
    dn_profile profile = {.frame = best.frame, .roughness = best.error};
    if (best.error > (best.corners >= SCAN_CORNERS ? 2 : 1) * DN_ROUNDNESS)
        return profile;
    vec3 *points = DN_NEW(context, vec3, 3 * count);
    for (int i = 0; i < 3 * count; i++) {
        vec3 local = dn_to_local(&profile.frame, triangles[i / 3].corner[i % 3]);
        points[i] = v3(sqrt(local.x * local.x + local.y * local.y), 0, local.z);
    }
    find_stations(context, &profile, points, 3 * count);
    dn_release(context, points);
    return profile;
}

dn_profile dn_profile_of_space(dn_context *context, const dn_space *space)
{
    int count = space->mesh->triangle_count;
    dn_triangle *triangles = DN_NEW(context, dn_triangle, count);
    for (int i = 0; i < count; i++)
        triangles[i] = dn_bvh_triangle(&space->bvh, i);
    dn_profile profile = dn_profile_of(context, triangles, count);
    dn_release(context, triangles);
    return profile;
}

bool dn_profile_tread(const dn_profile *profile, int *first, int *last)
{
    double least = (1 - dn_max(DN_ROUNDNESS / 2, profile->roughness)) * profile->radius;
    while (*first <= *last && profile->stations.items[*first].outer < least)
        ++*first;
    while (*first <= *last && profile->stations.items[*last].outer < least)
        --*last;
    return *first <= *last;
}

bool dn_profile_rolls(const dn_profile *profile)
{
    int first = 0, last = profile->stations.count - 1;
    return dn_profile_tread(profile, &first, &last) && profile->stations.items[first].z < 0 &&
           profile->stations.items[last].z > 0;
}
