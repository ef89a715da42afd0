/* Swept volumes of convex pieces, and shape casts by bisection. */
#include "colliders/task/swept_shape.h"

#include "colliders/decompose/collider.h"

enum {
    MAX_CIRCLE_SIDES = 256,
    PLAY_SIDES = 24
};

/* In longest sides of the mesh. Single precision is too coarse for anything larger. */
#define LARGEST_SHAPE 100.0

static double shrunk(double half)
{
    return dn_max(half - DN_CONTACT_MARGIN, half / 2);
}

/* Returns a vertex of the circumscribed polygon, which has sides at right angles to the axes. */
static vec3 circle_corner(const mat3 *axes, double radius, int index, int sides)
{
    double angle = 2 * DN_PI * (index + 0.5) / sides, far = radius / cos(DN_PI / sides);
    return m3_mul(axes, v3(far * cos(angle), far * sin(angle), 0));
}

static dn_point_list cylinder_points(dn_context *context, const mat3 *axes, double radius, double half)
{
    dn_point_list points = {0};
    int sides =
        4 * (int)dn_clamp(DN_PI / 4 * sqrt(radius / DN_CONTACT_MARGIN) + 1, 4, MAX_CIRCLE_SIDES / 4.0);
    for (int i = 0; i < 2 * sides; i++)
        DN_PUSH(context, points,
                v3_mul_add(circle_corner(axes, radius, i / 2, sides), axes->axis[2], i % 2 ? half : -half));
    return points;
}

/* `margin` is in metres. */
static void add_hull(dn_context *context, dn_swept_shape *swept_shape, const vec3 *vertices, int count,
                     vec3 centre, const mat3 *axes, double unit, double margin)
{
    vec3 middle = dn_aabb_centre(dn_aabb_of(vertices, count));
    dn_point_list points = {0};
    for (int i = 0; i < count; i++) {
        vec3 point = v3_mul_add(vertices[i], v3_normalize(v3_sub(middle, vertices[i])), margin);
        DN_PUSH(context, points, m3_mul(axes, v3_scale(v3_sub(point, centre), 1 / unit)));
    }
    DN_PUSH(context, swept_shape->pieces, points);
}

static void add_partner(dn_context *context, dn_swept_shape *swept_shape, const dn_mesh *mesh,
                        const mat3 *axes, double unit, int level)
{
    double side = dn_aabb_longest_side(mesh->box), margin = 2 * DN_CONTACT_MARGIN * unit;
    if (level == 0) {
        dn_polytope hull = dn_polytope_of(context, mesh->vertices, mesh->vertex_count);
        add_hull(context, swept_shape, hull.vertices, hull.vertex_count, dn_aabb_centre(mesh->box), axes,
                 unit, margin);
        swept_shape->approximation_error = side / unit;
        return;
    }
    dn_collide_def def;
    dn_collide_def_init(&def, sizeof def);
    def.tolerance = 0.08 * side / (1 << 2 * level);
    def.inward = 0;
    def.max_vertices = 128;
    def.effort = 0.1;
    def.primitives = DN_PRIMITIVES_OFF;
    dn_decomposition *decomposition =
        dn_decomposition_prepare(context, dn_decomposition_space(context, mesh), &def);
    decomposition->input.progress_span = 0;
    const dn_collider *collider = dn_decomposition_run(context, decomposition);
    for (const dn_piece *piece = collider->pieces.items;
         piece < collider->pieces.items + collider->pieces.count; piece++)
        add_hull(context, swept_shape, piece->hull.vertices, piece->hull.vertex_count,
                 dn_aabb_centre(mesh->box), axes, unit, margin);
    swept_shape->approximation_error = def.tolerance / unit;
}

static dn_point_list primitive_points(dn_context *context, dn_task_shape_kind kind,
                                      const dn_task_shape_def *def, const mat3 *axes, double unit)
{
    double radius = def->diameter / 2 / unit, half = def->length / 2 / unit;
    if (kind == DN_TASK_SHAPE_CYLINDER)
        return cylinder_points(context, axes, shrunk(radius), shrunk(half));
    dn_point_list points = {0};
    for (int i = 0; kind == DN_TASK_SHAPE_BOX && i < 8; i++) {
        vec3 corner;
        for (int axis = 0; axis < 3; axis++)
            corner.at[axis] = (i >> axis & 1 ? 1 : -1) * shrunk(def->sides[axis] / 2 / unit);
        DN_PUSH(context, points, m3_mul(axes, corner));
    }
    for (int end = -1; kind != DN_TASK_SHAPE_BOX && end <= 1; end += 2)
        DN_PUSH(context, points, v3_scale(axes->axis[2], end * dn_max(half - radius, 0)));
    return points;
}

dn_swept_shape dn_swept_shape_of(dn_context *context, const dn_task_shape *shape, dn_frame frame, vec3 travel,
                                 int level)
{
    dn_task_shape_def def = dn_task_shape_resolve(shape, frame.unit);
    double largest = shape->mesh ? dn_aabb_longest_side(shape->mesh->box)
                                 : dn_max(dn_max(def.diameter, def.length), v3_length(v3_load(def.sides)));
    if (largest > LARGEST_SHAPE * frame.unit)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "a %s of the task is %g m across, over %g times the mesh; a bare number is in metres, so "
                "write \"10mm\" or give the units",
                dn_task_shape_name(shape->kind), largest, LARGEST_SHAPE);
    bool is_rod = shape->kind == DN_TASK_SHAPE_CYLINDER || shape->kind == DN_TASK_SHAPE_CAPSULE;
    bool lies_along = is_rod && v3_length(travel) > 0 &&
                      !shape->settings.at[dn_table_find(dn_task_shape_table(shape->kind), "rotation")].stated;
    mat3 axes = lies_along ? m3_with_z(travel) : m3_from_degrees(v3_load(def.rotation));
    dn_swept_shape swept_shape = {0};
    /* Hulls that touch were cleared with their own mesh's margin, so later levels shrink them by a few of
     * those. */
    double margin = DN_CONTACT_MARGIN * (shape->hull_unit + frame.unit);
    for (const dn_point_list *hull = shape->hulls.items; hull < shape->hulls.items + shape->hulls.count;
         hull++) {
        add_hull(context, &swept_shape, hull->items, hull->count, v3(0, 0, 0), &axes, frame.unit,
                 level * level * margin / 2);
        swept_shape.approximation_error = 4 * margin / frame.unit;
    }
    if (shape->mesh)
        add_partner(context, &swept_shape, shape->mesh, &axes, frame.unit, level);
    else if (shape->hulls.count == 0)
        DN_PUSH(context, swept_shape.pieces, primitive_points(context, shape->kind, &def, &axes, frame.unit));
    if (shape->kind == DN_TASK_SHAPE_SPHERE || shape->kind == DN_TASK_SHAPE_CAPSULE)
        swept_shape.radius = shrunk(def.diameter / 2 / frame.unit);
    for (int i = 0; i < swept_shape.pieces.count; i++)
        for (int k = 0; k < swept_shape.pieces.items[i].count; k++)
            swept_shape.reach = dn_max(swept_shape.reach,
                                       v3_length(swept_shape.pieces.items[i].items[k]) + swept_shape.radius);
    return swept_shape;
}

void dn_swept_shape_widen(dn_context *context, dn_swept_shape *swept_shape, vec3 travel, double play)
{
    mat3 axes = m3_with_z(travel);
    for (int i = 0; play > 0 && i < swept_shape->pieces.count; i++) {
        dn_point_list *piece = &swept_shape->pieces.items[i], sums = {0};
        for (int k = 0; k < PLAY_SIDES * piece->count; k++)
            DN_PUSH(
                context, sums,
                v3_add(piece->items[k / PLAY_SIDES], circle_corner(&axes, play, k % PLAY_SIDES, PLAY_SIDES)));
        dn_polytope hull = dn_polytope_of(context, sums.items, sums.count);
        dn_release(context, sums.items);
        dn_release(context, piece->items);
        *piece = (dn_point_list){hull.vertices, hull.vertex_count, hull.vertex_count};
    }
    swept_shape->reach += play;
}

void dn_shape_sweep(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 to,
                    dn_rounded_hulls *solids)
{
    for (int i = 0; i < swept_shape->pieces.count; i++) {
        const dn_point_list *piece = &swept_shape->pieces.items[i];
        dn_rounded_hull solid = {DN_NEW(context, dn_points8, dn_lane_groups(2 * piece->count)),
                                 2 * piece->count, swept_shape->radius};
        for (int k = 0; k < solid.count; k++)
            dn_point_append(solid.points, (unsigned)k, v3_add(piece->items[k / 2], k % 2 ? to : from));
        DN_PUSH(context, *solids, solid);
    }
}

bool dn_shape_path_is_clear(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 to,
                            const dn_bvh *bvh)
{
    dn_rounded_hulls swept = {0};
    dn_poll(context);
    dn_shape_sweep(context, swept_shape, from, to, &swept);
    bool passes = true;
    for (int i = 0; passes && i < swept.count; i++)
        passes = dn_rounded_hull_clears_bvh(&swept.items[i], bvh);
    dn_rounded_hulls_release(context, &swept);
    return passes;
}

double dn_shape_cast(dn_context *context, const dn_swept_shape *swept_shape, vec3 from, vec3 direction,
                     double max_distance, double precision, const dn_bvh *bvh)
{
    if (dn_shape_path_is_clear(context, swept_shape, from, v3_mul_add(from, direction, max_distance), bvh))
        return max_distance;
    double travel = 0;
    while (max_distance - travel > precision) {
        double middle = (travel + max_distance) / 2;
        if (dn_shape_path_is_clear(context, swept_shape, v3_mul_add(from, direction, travel),
                                   v3_mul_add(from, direction, middle), bvh))
            travel = middle;
        else
            max_distance = middle;
    }
    return travel;
}

dn_mesh_penetration dn_solids_intrusion(dn_context *context, const dn_rounded_hulls *solids,
                                        const dn_bvh *bvh)
{
    dn_mesh_penetration worst = {0};
    for (int i = 0; i < solids->count; i++) {
        dn_mesh_penetration one = dn_rounded_hull_penetration(context, &solids->items[i], bvh);
        if (one.intersects && (!worst.intersects || one.depth > worst.depth))
            worst = one;
    }
    return worst;
}
