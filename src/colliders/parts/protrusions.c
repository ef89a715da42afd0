/* Stick handles, knobs and clusters, found from how the cross-sections change along an axis. */
#include "colliders/parts/protrusions.h"

#include "colliders/parts/sections.h"

#include <stdlib.h>

#define MIN_BARS 7           /* in a frame; fewer are the walls of slots */
#define MAX_STICK_WIDTH 0.22 /* fraction of the object's length */
#define MIN_STICK_LENGTH 0.2
#define MIN_SLENDERNESS 2.4

/* A run of sections, from `first` to `last`. */
typedef struct run {
    int first, last;
    double score;
} run;

static double run_length(const dn_sections *s, run r)
{
    return (r.last - r.first + 1) * s->step;
}

/* A skin with holes in it falls into pieces too, but one of them spans most of the section. */
static bool is_strands(const dn_section *section)
{
    return section->pieces >= 3 && section->piece_width < 0.6 * section->width;
}

static double ratio(double a, double b)
{
    return dn_max(a, b) / dn_max(dn_min(a, b), 1e-9);
}

/* Returns the triangles that lie mostly between the two sections next to the run. */
static dn_indices run_triangles(dn_context *context, const dn_aligned_mesh *aligned, const dn_sections *s,
                                run r)
{
    double from = s->low + (r.first - 0.5) * s->step, to = s->low + (r.last + 1.5) * s->step;
    dn_indices triangles = {0};
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, i);
        double low = INFINITY, high = -INFINITY;
        for (int k = 0; k < 3; k++) {
            low = dn_min(low, v3_dot(t.corner[k], s->axis));
            high = dn_max(high, v3_dot(t.corner[k], s->axis));
        }
        if (dn_min(high, to) - dn_max(low, from) >= 0.6 * (high - low))
            DN_PUSH(context, triangles, i);
    }
    return triangles;
}

/* Leaves out the face of the head or panel that a handle ends on, which is wider than the handle. */
static void add_handle(dn_context *context, const dn_aligned_mesh *aligned, const dn_sections *s, run r,
                       dn_part_candidates *candidates)
{
    dn_part part = {.kind = DN_PART_HANDLE, .triangles = run_triangles(context, aligned, s, r)};
    int kept = 0;
    for (int i = 0; i < part.triangles.count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, part.triangles.items[i]);
        bool near = true;
        for (int k = 0; k < 3; k++) {
            const dn_section *section =
                &s->at[(int)dn_clamp((v3_dot(t.corner[k], s->axis) - s->low) / s->step, r.first, r.last)];
            vec3 offset = v3_sub(t.corner[k], section->centre);
            near = near && v3_length(v3_cross(offset, s->axis)) < 0.8 * section->width + 2 * s->step;
        }
        if (near)
            part.triangles.items[kept++] = part.triangles.items[i];
    }
    part.triangles.count = kept;
    dn_drop_fragments(context, aligned, &part.triangles);
    part.direction = r.last - r.first > 8
                         ? v3_normalize(v3_sub(s->at[r.last - 2].centre, s->at[r.first + 2].centre))
                         : s->axis;
    if (r.first + r.last < DN_SECTIONS)
        part.direction = v3_scale(part.direction, -1);
    DN_PUSH(context, *candidates, (dn_part_candidate){part, r.score});
}

/* Returns the last section, stepping by `sign`, that is still like the seed and comes with no sudden step. */
static int stick_end(const dn_sections *s, int seed, int sign)
{
    int at = seed;
    for (; at + sign >= 0 && at + sign < DN_SECTIONS; at += sign) {
        const dn_section *next = &s->at[at + sign];
        if (next->pieces == 0 || is_strands(next) || ratio(next->width, s->at[seed].width) > 1.5 ||
            ratio(next->thickness, s->at[seed].thickness) > 2 || ratio(next->width, s->at[at].width) > 1.3)
            break;
    }
    return at;
}

/* A short butt or hanging ring belongs to the stick, unless it is as wide as a head. */
static int with_butt(const dn_sections *s, int end, int sign, double width)
{
    int tip = sign > 0 ? DN_SECTIONS - 1 : 0;
    if ((tip - end) * sign > DN_SECTIONS / 6)
        return end;
    for (int i = end; i != tip + sign; i += sign)
        if (s->at[i].width > 1.8 * width || (is_strands(&s->at[i]) && s->at[i].width > width))
            return end;
    return tip;
}

/* Of several sticks in a row, a hand takes the stout one: a screwdriver's grip, not its shaft. */
static run best_stick(const dn_sections *s)
{
    run best = {0};
    double length = s->step * DN_SECTIONS, width = 0;
    for (int seed = 0; seed < DN_SECTIONS; seed++) {
        const dn_section *section = &s->at[seed];
        if (section->pieces == 0 || section->piece_width < 0.6 * section->width ||
            section->width > MAX_STICK_WIDTH * length)
            continue;
        run r = {stick_end(s, seed, -1), stick_end(s, seed, 1), 0};
        double mean_width = 0;
        for (int i = r.first; i <= r.last; i++) {
            mean_width += s->at[i].width / (r.last - r.first + 1);
            r.score += dn_min(s->at[i].thickness, section->thickness) * s->step;
        }
        bool typical = ratio(mean_width, section->width) < 1.15; /* a seed on a flare would let in too much */
        if (typical && mean_width < MAX_STICK_WIDTH * length &&
            run_length(s, r) > dn_max(MIN_STICK_LENGTH, MIN_SLENDERNESS * mean_width) &&
            r.score > best.score) {
            best = r;
            width = mean_width;
        }
    }
    if (best.score == 0)
        return best;
    run whole = {with_butt(s, best.first, -1, width), with_butt(s, best.last, 1, width),
                 DN_STICK_SCORE + best.score};
    return run_length(s, whole) > 0.93 * length ? (run){0} : whole; /* a plain rod has no handle */
}

/* A knob is a small head on a neck, or a short straight peg, at one end of a much wider object. */
static run knob_at(const dn_sections *s, int tip, int sign)
{
    double head = 0, neck = INFINITY, widest = 0;
    for (int i = 0; i < DN_SECTIONS; i++)
        widest = dn_max(widest, s->at[i].piece_width);
    int at = tip;
    for (; at + sign >= 0 && at + sign < DN_SECTIONS; at += sign) {
        const dn_section *section = &s->at[at];
        bool past_neck = neck < 0.8 * head;
        if (section->pieces == 0 || is_strands(section) ||
            section->piece_width > (past_neck ? 1.2 * head : 0.4 * widest))
            break;
        neck = section->piece_width > head && !past_neck ? INFINITY : dn_min(neck, section->piece_width);
        head = past_neck ? head : dn_max(head, section->piece_width);
    }
    run r = sign > 0 ? (run){tip, at - 1, 0} : (run){at + 1, tip, 0};
    double length = run_length(s, r);
    bool on_panel = s->at[at].piece_width > 6 * head && s->at[at].thickness > 2.5 * head;
    bool peg = on_panel && length > 0.7 * head && s->at[tip].pieces <= 2 &&
               s->at[tip + sign].piece_width > 0.9 * head;
    if ((neck < 0.8 * head || peg) && head > 0.02 && length > 0.15 * head && length < 2.5 * head &&
        s->at[at].piece_width > head)
        r.score = 0.1 * head * length;
    return r;
}

/* Strands run side by side for several times their width. The webs between rows of holes do not. */
static bool has_slender_strands(const dn_sections *s, run r)
{
    double length = run_length(s, r);
    int slender = 0, longest = 0;
    for (int i = r.first, steady = 0; i <= r.last; i++) {
        const dn_section *section = &s->at[i];
        slender +=
            is_strands(section) && section->piece_width < 0.4 * length && section->spacing < 0.7 * length;
        steady = i > r.first && is_strands(section) && ratio(section->pieces, section[-1].pieces) < 1.3
                     ? steady + 1
                     : 0;
        longest = steady > longest ? steady : longest;
    }
    return length > 0.05 && slender > 0.6 * (r.last - r.first + 1) && longest * s->step > 0.2 * length;
}

/* Strands end freely, or meet at the tip as a whisk's do. Bars in a frame do neither. */
static bool reaches_tip(const dn_sections *s, run r, int end, int tip)
{
    double widest = 0;
    for (int i = r.first; i <= r.last; i++)
        widest = dn_max(widest, s->at[i].width);
    return abs(tip - end) <= 1 || (abs(tip - end) < DN_SECTIONS / 8 && s->at[tip].width < 0.6 * widest);
}

static void add_strands(dn_context *context, const dn_aligned_mesh *aligned, const dn_sections *s,
                        dn_part_candidates *candidates)
{
    for (int first = 0; first < DN_SECTIONS; first++) {
        if (!is_strands(&s->at[first]))
            continue;
        run r = {first, first, 0};
        for (int i = first; i < DN_SECTIONS && i <= r.last + 4; i++) /* a crossbar does not end it */
            if (is_strands(&s->at[i])) {
                r.last = i;
                r.score += s->at[i].pieces * s->step;
            }
        first = r.last;
        bool at_start = reaches_tip(s, r, r.first, 0), at_end = reaches_tip(s, r, r.last, DN_SECTIONS - 1);
        if (!has_slender_strands(s, r) || (!at_start && !at_end && r.score < MIN_BARS * run_length(s, r)))
            continue;
        r.first = at_start ? 0 : r.first;
        r.last = at_end ? DN_SECTIONS - 1 : r.last;
        dn_part part = {.kind = DN_PART_CLUSTER,
                        .triangles = run_triangles(context, aligned, s, r),
                        .direction = v3_scale(s->axis, r.first + r.last < DN_SECTIONS ? -1 : 1)};
        DN_PUSH(context, *candidates, (dn_part_candidate){part, r.score});
    }
}

static void add_teeth(dn_context *context, const dn_aligned_mesh *aligned, const dn_sections *s,
                      dn_part_candidates *candidates)
{
    run r = {DN_SECTIONS, -1, 0};
    for (int i = 0; i < DN_SECTIONS; i++)
        if (s->at[i].root_radius > 0)
            r = (run){r.first < i ? r.first : i, i, r.score + 1};
    if (r.score < 4)
        return;
    dn_part part = {.kind = DN_PART_CLUSTER, .direction = s->axis};
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, i);
        vec3 middle = dn_triangle_centroid(&t);
        double level = (v3_dot(middle, s->axis) - s->low) / s->step;
        const dn_section *section = &s->at[(int)dn_clamp(level, r.first, r.last)];
        if (level > r.first - 2 && level < r.last + 3 && section->root_radius > 0 &&
            v3_length(v3_cross(v3_sub(middle, section->centre), s->axis)) > 0.97 * section->root_radius)
            DN_PUSH(context, part.triangles, i);
    }
    DN_PUSH(context, *candidates, (dn_part_candidate){part, r.score * s->step});
}

void dn_find_protrusions(dn_context *context, const dn_aligned_mesh *aligned, dn_part_candidates *candidates)
{
    vec3 axes[4] = {v3(1, 0, 0), v3(0, 1, 0), v3(0, 0, 1), aligned->principal_axis};
    int count = fabs(axes[3].at[v3_largest_axis(axes[3])]) < 0.98 ? 4 : 3;
    dn_sections *s = DN_NEW(context, dn_sections, 1);
    for (int i = 0; i < count; i++) {
        dn_sections_cut(context, aligned, axes[i], s);
        if (s->step * DN_SECTIONS < 1e-3)
            continue;
        run handles[3] = {s->step * DN_SECTIONS > 0.8 ? best_stick(s) : (run){0}};
        if (i < 3 && handles[0].score == 0) {
            handles[1] = knob_at(s, 0, 1);
            handles[2] = knob_at(s, DN_SECTIONS - 1, -1);
        }
        for (int k = 0; k < 3; k++)
            if (handles[k].score > 0)
                add_handle(context, aligned, s, handles[k], candidates);
        if (i < 3)
            add_strands(context, aligned, s, candidates);
        add_teeth(context, aligned, s, candidates);
    }
    dn_release(context, s);
}
