/* Slices a mesh, and measures each cross-section: its caliper widths, connected components and gear teeth. */
#include "colliders/parts/sections.h"

#include "colliders/parts/grid.h"
#include "core/base/assert.h"

enum {
    SIDE = 112, /* pixels across a section */
    CALIPERS = 8,
    MAX_PIECES = 128,
    AZIMUTHS = 360,
    MIN_TEETH = 8
};

/* Appends to each level's list the segments of its cross-section, as pairs of points. */
static void slice(dn_context *context, const dn_aligned_mesh *aligned, const mat3 *axes, const dn_sections *s,
                  dn_point_list *cuts)
{
    for (int i = 0; i < aligned->mesh->triangle_count; i++) {
        dn_triangle t = dn_aligned_triangle(aligned, i);
        vec3 *p = t.corner;
        for (int k = 0; k < 3; k++) {
            p[k] = m3_mul_transposed(axes, p[k]);
            p[k].z = (p[k].z - s->low) / s->step - 0.5;
        }
        dn_aabb box = dn_aabb_of(p, 3);
        for (int level = (int)(box.low.z + 1); level <= box.high.z && level < DN_SECTIONS; level++)
            for (int k = 0; k < 3; k++) {
                vec3 a = p[k], b = p[(k + 1) % 3];
                if ((a.z < level) != (b.z < level))
                    DN_PUSH(context, cuts[level], v3_lerp(a, b, (level - a.z) / (b.z - a.z)));
            }
    }
}

static void caliper(const dn_point_list *cut, dn_section *section)
{
    section->thickness = INFINITY;
    for (int k = 0; k < CALIPERS; k++) {
        vec3 direction = v3(cos(DN_PI * k / CALIPERS), sin(DN_PI * k / CALIPERS), 0);
        double low = INFINITY, high = -INFINITY;
        for (int i = 0; i < cut->count; i++) {
            low = dn_min(low, v3_dot(cut->items[i], direction));
            high = dn_max(high, v3_dot(cut->items[i], direction));
        }
        section->width = dn_max(section->width, high - low);
        section->thickness = dn_min(section->thickness, high - low);
    }
}

static double mean_spacing(const vec3 *centres, int count)
{
    double sum = 0;
    for (int i = 0; i < count && count > 1; i++) {
        double nearest = INFINITY;
        for (int k = 0; k < count; k++)
            nearest = k == i ? nearest : dn_min(nearest, v3_distance2(centres[i], centres[k]));
        sum += sqrt(nearest) / count;
    }
    return sum;
}

static void count_pieces(dn_context *context, const dn_point_list *cut, dn_aabb box, dn_section *section,
                         dn_indices *blob)
{
    vec3 sides = dn_aabb_sides(box), centres[MAX_PIECES];
    double pixel = dn_max(dn_max(sides.x, sides.y), 1e-6) / (SIDE - 5);
    dn_grid grid = {(int)(sides.x / pixel) + 4, (int)(sides.y / pixel) + 4};
    DN_ASSERT(dn_grid_size(grid) <= SIDE * SIDE);
    bool mask[SIDE * SIDE], drawn[SIDE * SIDE] = {0};
    for (int i = 0; i + 1 < cut->count; i += 2) {
        vec3 a = v3_scale(v3_sub(cut->items[i], box.low), 1 / pixel);
        vec3 b = v3_scale(v3_sub(cut->items[i + 1], box.low), 1 / pixel);
        int steps = 1 + (int)dn_max(fabs(b.x - a.x), fabs(b.y - a.y));
        for (int k = 0; k <= steps; k++) {
            /* The line is two pixels wide, so that it is 4-connected even where it slants. */
            vec3 p = v3_lerp(a, b, (double)k / steps);
            int at = (int)(p.y + 1.01) * grid.columns + (int)(p.x + 1.01);
            drawn[at] = drawn[at + 1] = true;
        }
    }
    for (int i = 0; i < dn_grid_size(grid); i++)
        mask[i] = !drawn[i];
    blob->count = 0;
    dn_grid_flood_fill(context, grid, mask, 0, blob);
    for (int i = 0; i < dn_grid_size(grid); i++)
        mask[i] = mask[i] || drawn[i];
    for (int i = 0; i < dn_grid_size(grid) && section->pieces < MAX_PIECES; i++) {
        if (!mask[i])
            continue;
        blob->count = 0;
        dn_grid_flood_fill(context, grid, mask, i, blob);
        dn_aabb piece = dn_aabb_empty();
        for (int k = 0; k < blob->count; k++) {
            int row = blob->items[k] / grid.columns;
            piece = dn_aabb_with(piece, v3((blob->items[k] - row * grid.columns) * pixel, row * pixel, 0));
        }
        section->piece_width = dn_max(section->piece_width, dn_aabb_longest_side(piece));
        centres[section->pieces++] = dn_aabb_centre(piece);
    }
    section->spacing = mean_spacing(centres, section->pieces);
}

/* Teeth show as an outline that swings in and out many times, at an even pace. */
static double tooth_root_radius(const dn_point_list *cut, vec3 centre, double width)
{
    double radii[AZIMUTHS] = {0}, min_radius = INFINITY, max_radius = 0;
    for (int i = 0; i + 1 < cut->count; i += 2) {
        int steps = 1 + (int)(v3_distance(cut->items[i], cut->items[i + 1]) / width * AZIMUTHS / 2);
        for (int k = 0; k < steps; k++) {
            vec3 p = v3_sub(v3_lerp(cut->items[i], cut->items[i + 1], (k + 0.5) / steps), centre);
            int azimuth = (int)((atan2(p.y, p.x) / (2 * DN_PI) + 1) * AZIMUTHS) % AZIMUTHS;
            radii[azimuth] = dn_max(radii[azimuth], sqrt(p.x * p.x + p.y * p.y));
        }
    }
    for (int i = 0; i < AZIMUTHS; i++) {
        min_radius = dn_min(min_radius, radii[i]);
        max_radius = dn_max(max_radius, radii[i]);
    }
    if (min_radius < 0.5 * max_radius || min_radius > 0.96 * max_radius)
        return 0;
    int teeth = 0, last = 0, longest = 0;
    bool out = true;
    for (int i = 0; i < 2 * AZIMUTHS; i++) {
        double fraction = (radii[i % AZIMUTHS] - min_radius) / (max_radius - min_radius);
        if (!out && fraction > 0.65) {
            teeth += i >= AZIMUTHS;
            longest = i >= AZIMUTHS && i - last > longest ? i - last : longest;
            last = i;
        }
        out = fraction > (out ? 0.35 : 0.65);
    }
    /* The flats of a polygon dip by less than a fifth of its side. */
    bool deep = (max_radius - min_radius) * teeth > 0.2 * 2 * DN_PI * max_radius;
    return teeth >= MIN_TEETH && deep && longest * teeth < 1.6 * AZIMUTHS ? min_radius : 0;
}

void dn_sections_cut(dn_context *context, const dn_aligned_mesh *aligned, vec3 axis, dn_sections *sections)
{
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < aligned->mesh->vertex_count; i++) {
        low = dn_min(low, v3_dot(aligned->vertices[i], axis));
        high = dn_max(high, v3_dot(aligned->vertices[i], axis));
    }
    *sections = (dn_sections){.axis = axis, .low = low, .step = dn_max(high - low, 1e-6) / DN_SECTIONS};
    mat3 axes = m3_with_z(axis);
    dn_point_list cuts[DN_SECTIONS] = {0};
    dn_indices blob = {0};
    slice(context, aligned, &axes, sections, cuts);
    for (int i = 0; i < DN_SECTIONS; i++) {
        dn_poll(context);
        dn_section *section = &sections->at[i];
        if (cuts[i].count > 0) {
            dn_aabb box = dn_aabb_of(cuts[i].items, cuts[i].count);
            vec3 centre = dn_aabb_centre(box);
            section->centre = m3_mul(&axes, v3(centre.x, centre.y, low + (i + 0.5) * sections->step));
            caliper(&cuts[i], section);
            count_pieces(context, &cuts[i], box, section, &blob);
            if (section->pieces == 1 && section->thickness > 0.9 * section->width)
                section->root_radius = tooth_root_radius(&cuts[i], centre, section->width);
        }
        dn_release(context, cuts[i].items);
    }
    dn_release(context, blob.items);
}
