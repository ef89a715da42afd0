/* Clips the surface at the skirt of each whole flat. */
#include "colliders/decompose/flat_patch.h"

#include "core/geometry/polygon.h"

#define SKIRT_DEPTH 1e-3 /* m */
#define SKIRT_WIDTH 5.0  /* in depths; it takes in the start of a rounded edge */
#define UNDERSIDE_COSINE 0.985

static void append_polygons(dn_context *context, dn_polygon_list *list, const dn_patch *patch)
{
    for (int i = 0; i < patch->corner_count; i++)
        DN_PUSH(context, *list, patch->corners[i]);
}

static double skirt_depth(const dn_decomposition_input *input, const dn_flat *flat)
{
    return flat->depth + dn_min(SKIRT_DEPTH / input->space->frame.unit, input->field->rest.outward / 4);
}

/* Returns whether the triangle reaches into the layer just under the flat, and does so only near it. */
static bool is_in_skirt(const dn_flat *flat, const dn_triangle *t, double depth)
{
    double high = -INFINITY;
    for (int k = 0; k < 3; k++)
        high = dn_max(high, dn_plane_distance(flat->plane, t->corner[k]));
    if (high > flat->gap / 2 || high <= -depth)
        return false;
    dn_polygon part;
    dn_polygon_from_triangle(&part, t);
    dn_polygon_clip(&part, dn_plane_flipped(flat->plane), depth);
    for (int k = 0; k < part.count; k++)
        if (dn_flat_overhang(flat, part.corner[k]) > SKIRT_WIDTH * depth)
            return false;
    return true;
}

void dn_assign_to_flats(dn_context *context, const dn_decomposition_input *input, const dn_triangle *t,
                        dn_patch patch, dn_polygon_list *groups)
{
    const dn_flats *flats = &input->constraints.flats;
    for (int i = 0; i < flats->count; i++) {
        if (flats->items[i].is_whole && dn_flat_contains_all(&flats->items[i], t->corner, 3)) {
            append_polygons(context, &groups[i], &patch);
            return;
        }
    }
    dn_patch rest = {0};
    for (int i = 0; i < flats->count && patch.corner_count > 0; i++) {
        const dn_flat *flat = &flats->items[i];
        if (!flat->is_whole || flat->is_sheet || !is_in_skirt(flat, t, skirt_depth(input, flat)))
            continue;
        dn_patch halves[2];
        dn_patch_cut(context, &patch,
                     (dn_plane){flat->plane.normal, flat->plane.offset - skirt_depth(input, flat)}, 0,
                     halves);
        append_polygons(context, &groups[i], &halves[1]);
        dn_patch_release(context, &halves[1]);
        dn_patch_release(context, &rest);
        patch = rest = halves[0];
    }
    append_polygons(context, &groups[flats->count], &patch);
    dn_patch_release(context, &rest);
}

static double area_in_flat(const dn_flat *flat, const dn_patch *patch)
{
    double area = 0;
    for (const dn_patch_vertex *first = patch->corners; first < patch->corners + patch->corner_count;
         first += first->sides) {
        for (int k = 2; k < first->sides; k++) {
            dn_triangle t = {{dn_patch_vertex_at(first), dn_patch_vertex_at(first + k - 1),
                              dn_patch_vertex_at(first + k)}};
            if (dn_flat_contains_all(flat, t.corner, 3))
                area += v3_length(dn_triangle_normal(&t)) / 2;
        }
    }
    return area;
}

bool dn_cut_under_flat(const dn_decomposition_input *input, const dn_patch *patch, dn_plane *cut)
{
    const dn_flats *flats = &input->constraints.flats;
    for (const dn_flat *flat = flats->items; flat < flats->items + flats->count; flat++) {
        if (!flat->is_whole || flat->is_sheet || flat->plane.normal.z < -UNDERSIDE_COSINE ||
            area_in_flat(flat, patch) < flat->outline_area / 2)
            continue;
        dn_plane plane = {flat->plane.normal, flat->plane.offset - skirt_depth(input, flat)};
        for (int i = 0; i < patch->corner_count; i++) {
            if (dn_plane_distance(plane, dn_patch_vertex_at(&patch->corners[i])) <
                -skirt_depth(input, flat)) {
                *cut = plane;
                return true;
            }
        }
    }
    return false;
}
