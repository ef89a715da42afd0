/* Measures and meshes primitives. */
#include "core/geometry/primitive.h"

enum {
    MIN_SIDES = 16,
    MAX_CYLINDER_SIDES = 512,
    MAX_SPHERE_SIDES = 96 /* some 3000 vertices */
};

const char *const dn_hull_kind_names[DN_HULL_KINDS] = {"hull", "box", "sphere", "capsule", "cylinder"};

/* Returns the nearest point of a round primitive's axis. Both are in its own frame. */
static vec3 on_axis(const dn_primitive *primitive, vec3 point)
{
    double core = dn_primitive_core(primitive);
    return v3(0, 0, primitive->kind == DN_HULL_CYLINDER ? point.z : dn_clamp(point.z, -core, core));
}

double dn_primitive_height(const dn_primitive *primitive, vec3 point)
{
    vec3 local = q_rotate(q_inverse(primitive->pose.rotation), v3_sub(point, primitive->pose.position));
    vec3 past = v3_sub(v3_max(local, v3_scale(local, -1)), primitive->half);
    if (primitive->kind == DN_HULL_BOX)
        return dn_max(past.x, dn_max(past.y, past.z));
    return dn_max(v3_distance(local, on_axis(primitive, local)) - primitive->half.x, past.z);
}

/* A multiple of four, so that the mesh has the primitive's bounding box. */
static int sides_for(double radius, double sag, int most)
{
    return 4 * (int)ceil(dn_clamp(DN_PI * sqrt(radius / (2 * sag)), MIN_SIDES, most) / 4);
}

static void add_circles(dn_context *context, int sides, double radius, double height, dn_point_list *points)
{
    for (int k = 0; k < sides; k++) {
        vec3 point = v3(radius * cos(2 * DN_PI * k / sides), radius * sin(2 * DN_PI * k / sides), height);
        DN_PUSH(context, *points, point);
        if (height > 0)
            DN_PUSH(context, *points, v3(point.x, point.y, -height));
    }
}

dn_polytope dn_primitive_mesh(dn_context *context, const dn_primitive *primitive, double sag)
{
    dn_point_list points = {0};
    vec3 half = primitive->half;
    if (primitive->kind == DN_HULL_BOX) {
        for (int i = 0; i < 8; i++)
            DN_PUSH(context, points,
                    v3(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z));
    } else if (primitive->kind == DN_HULL_CYLINDER) {
        add_circles(context, sides_for(half.x, sag, MAX_CYLINDER_SIDES), half.x, half.z, &points);
    } else {
        /* A facet sags both along its parallel and along its meridian. */
        int sides = sides_for(half.x, sag / 2, MAX_SPHERE_SIDES), parallels = sides / 4;
        for (int k = 0; k < parallels; k++) {
            double latitude = DN_PI / 2 * k / parallels;
            add_circles(context, (int)ceil(sides * cos(latitude)), half.x * cos(latitude),
                        dn_primitive_core(primitive) + half.x * sin(latitude), &points);
        }
        add_circles(context, 1, 0, half.z, &points);
    }
    dn_transform frame = dn_transform_of(primitive->pose);
    for (int i = 0; i < points.count; i++)
        points.items[i] = dn_to_world(&frame, points.items[i]);
    dn_polytope mesh = dn_polytope_of(context, points.items, points.count);
    dn_release(context, points.items);
    return mesh;
}

double dn_primitive_swell(const dn_primitive *primitive, const dn_polytope *mesh)
{
    dn_transform frame = dn_transform_of(primitive->pose);
    double swell = 1;
    for (int i = 0; dn_primitive_is_round(primitive) && i < mesh->triangle_count; i++) {
        dn_triangle face = dn_polytope_triangle(mesh, i);
        dn_plane plane = dn_triangle_plane(&face);
        double along = fabs(v3_dot(plane.normal, frame.axes.axis[2]));
        if (primitive->kind == DN_HULL_CYLINDER && along > 0.5)
            continue;
        double room = -dn_plane_distance(plane, frame.position) - along * dn_primitive_core(primitive);
        if (room > 0)
            swell = dn_max(swell, primitive->half.x / room);
    }
    return swell;
}

void dn_primitive_circumscribe(const dn_primitive *primitive, dn_polytope *mesh)
{
    if (!dn_primitive_is_round(primitive))
        return;
    dn_transform frame = dn_transform_of(primitive->pose);
    double swell = dn_primitive_swell(primitive, mesh);
    for (int i = 0; i < mesh->vertex_count; i++) {
        vec3 local = dn_to_local(&frame, mesh->vertices[i]);
        mesh->vertices[i] = dn_to_world(&frame, v3_lerp(on_axis(primitive, local), local, swell));
    }
}
