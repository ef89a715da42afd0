/* Chooses the planar regions that something can lie on, and the planes that the object can stand on. */
#include "colliders/verify/flat_choice.h"

#include "colliders/verify/headroom.h"
#include "colliders/verify/planar_regions.h"
#include "core/geometry/convex_parts.h"
#include "core/math/mat3.h"
#include "core/math/random.h"

enum {
    MAX_FLATS = 96,
    MAX_WALL_ROOMS = 2,
    SEEDS = 192,
    RING_POINTS = 8,
    STANCE_FLATS = 3 /* the object may stand parallel to this many of its largest flats */
};

/* In metres. */
#define FLAT_TOLERANCE 5e-4
#define SOLID_GAP 5e-5
#define SHEET_GAP 3e-4 /* leaves a sheet's hull some thickness */
#define CUBE_RADIUS 7.5e-3
#define STRAIGHT_WALL_DISTANCE 1e-3
#define ROUND_WALL_DISTANCE 3e-3

/* In squares of the longest side. The pose of a mesh may be arbitrary, so large regions count in any. */
#define MIN_STANCE_AREA 0.005
#define MIN_AREA 0.02

#define LEVEL_COSINE 0.985
#define WHOLE_FRACTION 0.8 /* of its convex hull, for a region that one hull may be able to contain */

typedef struct chooser {
    const dn_space *space;
    const dn_tolerance_field *field;
    dn_constraints *constraints;
    dn_headroom sizes;
    double roughness;
} chooser;

static double gap_of(const dn_space *space, bool is_sheet)
{
    return dn_max((is_sheet ? SHEET_GAP : SOLID_GAP) / space->frame.unit, DN_FLATNESS);
}

bool dn_support_flat(dn_context *context, const dn_space *space, vec3 direction, double depth, dn_flat *flat)
{
    *flat = (dn_flat){.plane = {direction, -INFINITY}, .depth = depth, .gap = gap_of(space, false)};
    for (int i = 0; i < space->mesh->vertex_count; i++)
        flat->plane.offset = dn_max(flat->plane.offset, v3_dot(space->vertices[i], direction));
    dn_point_list contacts = {0};
    for (int i = 0; i < space->mesh->vertex_count; i++)
        if (dn_plane_distance(flat->plane, space->vertices[i]) >= -depth)
            DN_PUSH(context, contacts, space->vertices[i]);
    bool has_area = dn_flat_set_outline(context, flat, &contacts);
    dn_release(context, contacts.items);
    double area = 0;
    for (int i = 0; i < space->mesh->triangle_count && has_area; i++) {
        dn_triangle t = dn_bvh_triangle(&space->bvh, i);
        if (dn_flat_contains_all(flat, t.corner, 3))
            area += dn_max(v3_dot(dn_triangle_normal(&t), direction), 0) / 2;
    }
    flat->is_whole = area > WHOLE_FRACTION * flat->outline_area;
    return has_area;
}

static dn_flat flat_of(dn_context *context, const dn_space *space, const dn_planar_region *region)
{
    dn_flat flat = {.plane = {region->plane.normal, region->plane.offset + region->high},
                    .depth = region->high - region->low};
    dn_point_list corners = {0};
    for (int i = 0; i < 3 * region->triangles.count; i++)
        DN_PUSH(context, corners,
                space->vertices[space->mesh->triangles[region->triangles.items[i / 3]][i % 3]]);
    dn_flat_set_outline(context, &flat, &corners);
    flat.is_whole = region->area > WHOLE_FRACTION * flat.outline_area;
    dn_release(context, corners.items);
    return flat;
}

/* A mesh may be y-up without saying so. */
static bool is_level(vec3 normal)
{
    return dn_max(fabs(normal.z), fabs(normal.y)) > LEVEL_COSINE;
}

/* What faces along x is a wall whether y or z is up. */
static bool is_wall(vec3 normal)
{
    return fabs(normal.x) > LEVEL_COSINE;
}

static bool is_worth_keeping(const dn_planar_regions *regions, const dn_planar_region *region)
{
    vec3 normal = region->plane.normal;
    return (is_level(normal) || region->area > MIN_AREA ||
            fabs(v3_dot(normal, regions->items[0].plane.normal)) > DN_PARALLEL_COSINE) &&
           !region->is_facet;
}

/* Samples the region by area, where that side is free and no zone asks for less. */
static dn_point_list sample_seeds(dn_context *context, const chooser *c, const dn_planar_region *region,
                                  int side)
{
    dn_point_list seeds = {0};
    uint64_t random = 0;
    double due = 0.5;
    int drawn = 0;
    for (int i = 0; i < region->triangles.count; i++) {
        dn_triangle t = dn_bvh_triangle(&c->space->bvh, region->triangles.items[i]);
        due += SEEDS * v3_length(dn_triangle_normal(&t)) / 2 / region->area;
        for (; drawn < (int)due; drawn++) {
            vec3 on_edge = v3_lerp(t.corner[1], t.corner[2], dn_random_uniform(&random));
            vec3 point = v3_lerp(t.corner[0], on_edge, sqrt(dn_random_uniform(&random)));
            vec3 above = v3_mul_add(point, region->plane.normal, side * c->sizes.height);
            dn_nearest nearest = dn_space_nearest(c->space, above);
            if (dn_outward_tolerance(c->field, point) <= c->field->rest.outward &&
                nearest.distance > DN_FLOOD_RADIUS && dn_space_is_open(c->space, above, &nearest))
                DN_PUSH(context, seeds, point);
        }
    }
    return seeds;
}

static bool fits_cube(const chooser *c, const dn_flat *flat, const dn_point_list *seeds)
{
    mat3 axes = m3_with_z(flat->plane.normal);
    for (int i = 0; i < seeds->count; i++) {
        int held = 0;
        for (; held < RING_POINTS; held++) {
            double angle = 2 * DN_PI * held / RING_POINTS;
            vec3 point =
                v3_mul_add(seeds->items[i], m3_mul(&axes, v3(cos(angle), sin(angle), 0)), c->sizes.radius);
            if (!dn_flat_contains(flat, dn_plane_projection(flat->plane, point)) ||
                dn_bvh_nearest(&c->space->bvh, point, flat->depth + c->roughness / 4).triangle < 0)
                break;
        }
        if (held == RING_POINTS)
            return true;
    }
    return false;
}

/* The keep-outs from `first` on are the flat's. */
static void add_flat(dn_context *context, const chooser *c, dn_flat flat, int first)
{
    flat.headroom = c->sizes.height;
    flat.first_keep_out = first;
    flat.keep_out_count = c->constraints->keep_outs.count - first;
    DN_PUSH(context, c->constraints->flats, flat);
}

static void add_region(dn_context *context, const chooser *c, dn_planar_region region, bool may_be_floor)
{
    dn_point_list front = sample_seeds(context, c, &region, 1), back = {0};
    if (!dn_space_component(c->space, region.triangles.items[0])->closed)
        back = sample_seeds(context, c, &region, -1);
    dn_flat flat = flat_of(context, c->space, &region);
    flat.is_sheet = back.count > 0;
    flat.gap = gap_of(c->space, flat.is_sheet);
    if (flat.outline_area > 0 && (fits_cube(c, &flat, &front) || fits_cube(c, &flat, &back))) {
        int first = c->constraints->keep_outs.count;
        dn_keep_headroom(context, c->space, &flat, 1, &front, &c->sizes, c->constraints);
        if (flat.is_sheet)
            dn_keep_headroom(context, c->space, &flat, -1, &back, &c->sizes, c->constraints);
        /* To follow a wall between all that stands out of it would take many hulls, for nothing. */
        if (may_be_floor || c->constraints->keep_outs.count - first <= MAX_WALL_ROOMS)
            add_flat(context, c, flat, first);
        else
            c->constraints->keep_outs.count = first;
    }
    dn_release(context, front.items);
    dn_release(context, back.items);
}

/* Returns the largest flat that lies on the stance, or NULL. */
static const dn_flat *sole_of(const chooser *c, const dn_flat *stance)
{
    const dn_flats *flats = &c->constraints->flats;
    for (const dn_flat *flat = flats->items; flat < flats->items + flats->count; flat++) {
        double cosine = v3_dot(flat->plane.normal, stance->plane.normal);
        if (!flat->is_pinned && (flat->is_sheet ? fabs(cosine) : cosine) > DN_PARALLEL_COSINE &&
            fabs(cosine * flat->plane.offset - stance->plane.offset) < 2 * c->roughness)
            return flat;
    }
    return NULL;
}

/* Keeps the hulls off the ground, and on the feet, which may be too small to be regions. */
static void add_stance(dn_context *context, const chooser *c, vec3 down)
{
    dn_flat stance;
    if (!dn_support_flat(context, c->space, down, c->roughness / 2, &stance) ||
        stance.outline_area < MIN_STANCE_AREA)
        return;
    const dn_flat *sole = sole_of(c, &stance);
    if (sole) {
        stance.gap = sole->gap;
        stance.is_sheet = sole->is_sheet;
        stance.is_whole = false;
    }
    dn_keep_off_ground(context, &stance, &c->sizes, c->constraints);
    add_flat(context, c, stance, c->constraints->keep_outs.count - 1);
}

/* A tilted mesh may stand on either side of its largest flats. */
static void add_stances(dn_context *context, const chooser *c, int first)
{
    int end = (int)dn_min(c->constraints->flats.count, first + STANCE_FLATS);
    add_stance(context, c, v3(0, 0, -1));
    add_stance(context, c, v3(0, -1, 0));
    for (int i = 2 * first; i < 2 * end; i++) {
        vec3 down = v3_scale(c->constraints->flats.items[i / 2].plane.normal, i % 2 ? 1 : -1);
        bool is_new = dn_max(fabs(down.y), fabs(down.z)) < DN_PARALLEL_COSINE;
        for (int k = first; k < i / 2; k++)
            is_new &= fabs(v3_dot(down, c->constraints->flats.items[k].plane.normal)) < DN_PARALLEL_COSINE;
        if (is_new)
            add_stance(context, c, down);
    }
}

void dn_choose_flats(dn_context *context, dn_decomposition *decomposition)
{
    const dn_space *space = decomposition->space;
    double unit = space->frame.unit, tolerance = decomposition->field.rest.outward;
    if (decomposition->def.tolerance != DN_AUTO || decomposition->def.max_hulls > 0 ||
        tolerance * unit <= FLAT_TOLERANCE)
        return;
    /* A sheet must then be made thicker than a flat allows. */
    if (decomposition->def.split_oblong && space->mesh->open_edges > 0)
        return;
    double straight = dn_max(dn_min(STRAIGHT_WALL_DISTANCE / unit, tolerance / 2), 10 * DN_FLATNESS);
    double round = dn_clamp(ROUND_WALL_DISTANCE / unit, tolerance / 4, 0.75 * tolerance);
    chooser c = {space,
                 &decomposition->field,
                 &decomposition->input.constraints,
                 {1.05 * tolerance, CUBE_RADIUS / unit, straight, round},
                 dn_planar_roughness(space)};
    int count = (int)dn_min(space->mesh->triangle_count, decomposition->input.required_triangles);
    int first = c.constraints->flats.count;
    dn_planar_regions regions = dn_find_planar_regions(context, space, count);
    for (int i = 0; i < regions.count; i++) {
        if (c.constraints->flats.count < MAX_FLATS && is_worth_keeping(&regions, &regions.items[i]))
            add_region(context, &c, regions.items[i],
                       !is_wall(regions.items[i].plane.normal) || is_wall(regions.items[0].plane.normal));
    }
    dn_planar_regions_release(context, &regions);
    add_stances(context, &c, first);
}
