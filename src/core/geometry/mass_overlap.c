/* Integrates the overlap along a lattice of parallel rays. Each ray is exact in depth, and only the
 * overlap is sampled, so the rest of the solid adds no error. The spacing follows the area of the
 * triangles and not their AABB, so thin wires get as many rays as a compact solid does. */
#include "core/geometry/mass_overlap.h"

#include <stdlib.h>

#define INITIAL_HITS 30000
#define MAX_HITS 2000000

/* These are fractions of the volume. Two lattices must agree to the first. An overlap below the second is
 * rounding. */
#define CONVERGENCE 1e-4
#define NO_OVERLAP 1e-9

#define MAX_RAYS_ACROSS 1e9

enum {
    BAND_COUNT = 16, /* fixed, so that the sums do not depend on the number of threads */
    DIGIT_BITS = 11
};

typedef struct hit {
    uint64_t ray : 63;
    uint64_t entering : 1;
    double depth;
} hit;

typedef DN_LIST(hit) hit_list;

/* Ray (column, row) passes through box.low + spacing (column, row). */
typedef struct lattice {
    dn_surface_view surface; /* in the rays' frame */
    dn_ray_frame frame;
    dn_aabb box;
    double spacing;
    int64_t columns, rows_per_band;
    int (*row_ranges)[2];
    dn_moments bands[BAND_COUNT];
} lattice;

/* Returns the first column (axis 0) or row (axis 1) at or beyond `value`. */
static int64_t first_line(const lattice *l, int axis, double value)
{
    double place = (value - l->box.low.at[axis]) / l->spacing;
    int64_t line = (int64_t)place;
    return line + ((double)line < place);
}

static double line_place(const lattice *l, int axis, int64_t line)
{
    return l->box.low.at[axis] + (double)line * l->spacing;
}

static dn_scan_triangle scan_triangle(const lattice *l, int t)
{
    const uint32_t *corners = l->surface.triangles[t];
    return dn_scan_triangle_of(l->surface.vertices[corners[0]], l->surface.vertices[corners[1]],
                               l->surface.vertices[corners[2]]);
}

static void scan_row(dn_context *context, const lattice *l, const dn_scan_triangle *triangle, int64_t row,
                     hit_list *hits)
{
    double y = line_place(l, 1, row);
    if (y < triangle->low.y || y >= triangle->high.y)
        return;
    vec3 left, right;
    bool entering = dn_scan_span(triangle, y, &left, &right) < 0;
    int64_t first = first_line(l, 0, left.x), end = first_line(l, 0, right.x);
    if (first >= end)
        return;
    double slope = (right.z - left.z) / (right.x - left.x);
    uint64_t row_start = (uint64_t)(row % l->rows_per_band * l->columns);
    for (int64_t column = first; column < end; column++)
        DN_PUSH(context, *hits,
                (hit){row_start + (uint64_t)column, entering,
                      left.z + slope * (line_place(l, 0, column) - left.x)});
}

/* Sorts by radix, and returns whichever of the two arrays holds the result. */
static hit *sort_by_ray(hit *hits, hit *spare, int count, uint64_t ray_count)
{
    const unsigned mask = (1u << DIGIT_BITS) - 1;
    for (int shift = 0; shift < 64 && ray_count >> shift != 0; shift += DIGIT_BITS) {
        int starts[(1 << DIGIT_BITS) + 1] = {0};
        for (int i = 0; i < count; i++)
            starts[((uint64_t)hits[i].ray >> shift & mask) + 1]++;
        for (unsigned digit = 0; digit < mask; digit++)
            starts[digit + 1] += starts[digit];
        for (int i = 0; i < count; i++)
            spare[starts[(uint64_t)hits[i].ray >> shift & mask]++] = hits[i];
        hit *sorted = spare;
        spare = hits;
        hits = sorted;
    }
    return hits;
}

static int compare_depths(const void *left, const void *right)
{
    const hit *a = left, *b = right;
    return a->depth != b->depth ? (a->depth < b->depth ? -1 : 1) : (int)a->entering - (int)b->entering;
}

static void sort_by_depth(hit *hits, int count)
{
    if (count > 32) {
        qsort(hits, (size_t)count, sizeof *hits, compare_depths);
        return;
    }
    for (int i = 1; i < count; i++) {
        hit moved = hits[i];
        int place = i;
        for (; place > 0 && hits[place - 1].depth > moved.depth; place--)
            hits[place] = hits[place - 1];
        hits[place] = moved;
    }
}

static void integrate_ray(const lattice *l, int band, const hit *hits, int count, dn_moments *sum)
{
    int winding = 0;
    for (int i = 0; i + 1 < count; i++) {
        winding += hits[i].entering ? 1 : -1;
        if (winding == 0 || winding == 1)
            continue;
        int64_t ray = (int64_t)hits[i].ray;
        vec3 foot =
            v3_mul_add(v3_scale(l->frame.axes[0], line_place(l, 0, ray % l->columns)), l->frame.axes[1],
                       line_place(l, 1, band * l->rows_per_band + ray / l->columns));
        vec3 ends[2] = {v3_mul_add(foot, l->frame.axes[2], hits[i].depth),
                        v3_mul_add(foot, l->frame.axes[2], hits[i + 1].depth)};
        double volume = (hits[i + 1].depth - hits[i].depth) * l->spacing * l->spacing;
        dn_moments_add_simplex(sum, ends, 2, ((winding > 0) - winding) * volume);
    }
}

static void integrate_band(dn_context *context, int band, void *argument)
{
    lattice *l = argument;
    int64_t first_row = band * l->rows_per_band, end_row = first_row + l->rows_per_band;
    hit_list found = {0};
    for (int t = 0; t < l->surface.triangle_count; t++) {
        int64_t first = l->row_ranges[t][0] > first_row ? l->row_ranges[t][0] : first_row;
        int64_t end = l->row_ranges[t][1] < end_row ? l->row_ranges[t][1] : end_row;
        if (first >= end)
            continue;
        dn_scan_triangle triangle = scan_triangle(l, t);
        for (int64_t row = first; row < end; row++)
            scan_row(context, l, &triangle, row, &found);
    }
    hit *spare = DN_NEW(context, hit, found.count);
    hit *hits = sort_by_ray(found.items, spare, found.count, (uint64_t)(l->rows_per_band * l->columns));
    dn_moments sum = {0};
    for (int first = 0, end = 0; first < found.count; first = end) {
        while (end < found.count && hits[end].ray == hits[first].ray)
            end++;
        sort_by_depth(hits + first, end - first);
        integrate_ray(l, band, hits + first, end - first, &sum);
    }
    l->bands[band] = sum;
    dn_release(context, spare);
    dn_release(context, found.items);
}

static dn_moments integrate_lattice(dn_context *context, lattice *l)
{
    l->columns = first_line(l, 0, l->box.high.x) + 2;
    l->rows_per_band = first_line(l, 1, l->box.high.y) / BAND_COUNT + 1;
    for (int t = 0; t < l->surface.triangle_count; t++) {
        dn_scan_triangle triangle = scan_triangle(l, t);
        double slack = 1e-4 * l->spacing; /* scan_row decides the rows that rounding leaves in doubt */
        l->row_ranges[t][0] = (int)first_line(l, 1, triangle.low.y - slack);
        l->row_ranges[t][1] = (int)first_line(l, 1, triangle.high.y + slack);
    }
    dn_parallel_for(context, BAND_COUNT, integrate_band, l);
    dn_moments sum = {0};
    for (int band = 0; band < BAND_COUNT; band++)
        dn_moments_add(&sum, &l->bands[band], 1);
    return sum;
}

static double second_moment_gap(const dn_moments *a, const dn_moments *b)
{
    double gap = 0;
    for (int axis = 0; axis < 3; axis++)
        gap += fabs(a->second[axis].at[axis] - b->second[axis].at[axis]);
    return gap;
}

dn_moments dn_overlap_correction(dn_context *context, dn_surface_view surface, double volume)
{
    lattice l = {.surface = surface, .frame = dn_skew_frame()};
    vec3 *vertices = DN_NEW(context, vec3, surface.vertex_count);
    for (int i = 0; i < surface.vertex_count; i++)
        vertices[i] = dn_into_frame(&l.frame, surface.vertices[i]);
    l.surface.vertices = vertices;
    l.box = dn_aabb_of(vertices, surface.vertex_count);
    l.row_ranges = dn_allocate(context, (size_t)surface.triangle_count, sizeof *l.row_ranges);
    double size = dn_aabb_longest_side(l.box), area = 0, height = 0;
    for (int t = 0; t < surface.triangle_count; t++) {
        dn_scan_triangle triangle = scan_triangle(&l, t);
        area += fabs(dn_triangle_cross(triangle.low, triangle.middle, triangle.high).z) / 2;
        height += triangle.high.y - triangle.low.y;
    }

    dn_moments correction = {0};
    for (int hits = INITIAL_HITS; hits <= MAX_HITS; hits *= 4) {
        /* Slivers cost a span a row even where they meet no ray. */
        l.spacing = dn_max(dn_max(sqrt(area / hits), height / (4.0 * (hits + surface.triangle_count))),
                           size / MAX_RAYS_ACROSS);
        dn_moments coarser = correction;
        correction = integrate_lattice(context, &l);
        if (fabs(correction.volume) <= NO_OVERLAP * volume) {
            correction = (dn_moments){0};
            break;
        }
        double allowed = CONVERGENCE * fabs(volume + correction.volume);
        if (fabs(correction.volume - coarser.volume) <= allowed &&
            second_moment_gap(&correction, &coarser) <= allowed * size * size / 4)
            break;
    }
    dn_release(context, l.row_ranges);
    dn_release(context, vertices);
    return correction;
}
