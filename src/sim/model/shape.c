/* Builds a body's convex pieces, and integrates its mass, centre of mass and inertia. */
#include "sim/model/shape.h"

#include "core/base/sized.h"
#include "core/geometry/hull_set.h"

enum {
    MAX_HULL_VERTICES = 4096
};

static void add_hulls(dn_context *context, dn_pool *pool, dn_body_shape *shape, const dn_collider *collider,
                      const char *prefix)
{
    if (!collider || collider->pieces.count > DN_MAX_PIECES)
        dn_fail(context, DN_INVALID_INPUT, "%shulls has %d hulls; give from 1 to %d", prefix,
                collider ? collider->pieces.count : 0, DN_MAX_PIECES);
    shape->pieces = DN_POOL_NEW(context, pool, dn_convex, collider->pieces.count);
    for (int i = 0; i < collider->pieces.count; i++) {
        const dn_polytope *hull = &collider->pieces.items[i].hull;
        if (hull->triangle_count == 0 || hull->vertex_count > MAX_HULL_VERTICES)
            dn_fail(context, DN_INVALID_INPUT,
                    "%shulls: hull %d is flat or has over %d vertices; make them with dunnage collide",
                    prefix, i, MAX_HULL_VERTICES);
        dn_poll(context);
        shape->pieces[shape->count++] = dn_convex_of_piece(context, pool, &collider->pieces.items[i]);
    }
}

dn_body_shape dn_body_shape_build(dn_context *context, dn_pool *pool, const dn_body_def *def,
                                  const char *prefix)
{
    dn_body_shape shape = {.box = dn_aabb_empty()};
    if (def->shape == DN_SHAPE_HULLS) {
        add_hulls(context, pool, &shape, def->hulls, prefix);
    } else {
        dn_convex piece = {.kind = DN_CONVEX_PLANE, .bound = INFINITY, .thickness = INFINITY};
        if (def->shape == DN_SHAPE_BOX)
            piece = dn_convex_box(context, pool, v3_load(def->sides));
        else if (def->shape != DN_SHAPE_PLANE)
            piece = dn_convex_rod(def->shape == DN_SHAPE_CYLINDER ? DN_CONVEX_CYLINDER : DN_CONVEX_ROUND,
                                  def->diameter, def->shape == DN_SHAPE_SPHERE ? 0 : def->length);
        shape.pieces = DN_POOL_COPY(context, pool, &piece, 1);
        shape.count = 1;
    }
    for (int i = 0; def->shape != DN_SHAPE_PLANE && i < 6 * shape.count; i++)
        shape.box = dn_aabb_with(
            shape.box,
            dn_convex_support(&shape.pieces[i / 6], v3_scale(m3_identity().axis[i % 3], i % 2 ? 1 : -1), 0));
    return shape;
}

/* A tetrahedron has the second moments of four fifths of its mass at its centroid, and a twentieth at each
 * corner. */
static void add_polytope(dn_mass *solid, const dn_convex *piece)
{
    for (const dn_convex_face *face = piece->faces; face < piece->faces + piece->face_count; face++) {
        const int *corners = piece->corners + face->first;
        for (int k = 2; k < face->count; k++) {
            const vec3 p[4] = {piece->vertices[corners[0]], piece->vertices[corners[k - 1]],
                               piece->vertices[corners[k]], piece->centre};
            double volume = v3_dot(dn_triangle_cross(p[0], p[1], p[2]), v3_sub(p[0], p[3])) / 6;
            vec3 middle = v3_lerp(dn_triangle_centre(p[0], p[1], p[2]), p[3], 0.25);
            solid->mass += volume;
            solid->centre = v3_mul_add(solid->centre, middle, volume);
            dn_inertia_add(&solid->inertia, 0.8 * volume, middle);
            for (int i = 0; i < 4; i++)
                dn_inertia_add(&solid->inertia, volume / 20, p[i]);
        }
    }
}

static dn_mass rod_solid(const dn_convex *rod)
{
    double r2 = rod->radius * rod->radius, half = rod->half.z;
    double tube = 2 * DN_PI * r2 * half,
           ball = rod->kind == DN_CONVEX_ROUND ? 4 * DN_PI / 3 * r2 * rod->radius : 0;
    double across =
        tube * (r2 / 4 + half * half / 3) + ball * (0.4 * r2 + half * half + 0.75 * half * rod->radius);
    return (dn_mass){tube + ball,
                     v3(0, 0, 0),
                     {{v3(across, 0, 0), v3(0, across, 0), v3(0, 0, (0.5 * tube + 0.4 * ball) * r2)}}};
}

/* Returns the mass properties at a density of 1 kg/m3. */
static dn_mass solid_of(const dn_body_shape *shape)
{
    if (shape->pieces[0].radius > 0)
        return rod_solid(shape->pieces);
    dn_mass solid = {0};
    for (int i = 0; i < shape->count; i++)
        add_polytope(&solid, &shape->pieces[i]);
    solid.centre = v3_scale(solid.centre, 1 / solid.mass);
    dn_inertia_add(&solid.inertia, -solid.mass, solid.centre);
    return solid;
}

dn_mass dn_body_mass(dn_context *context, const dn_body_shape *shape, const dn_body_def *def,
                     const char *prefix)
{
    dn_mass solid = solid_of(shape);
    if (def->mass_properties) {
        dn_mass_properties given = {.size = sizeof given};
        dn_sized_copy(&given, def->mass_properties);
        solid = (dn_mass){given.volume,
                          v3_load(given.centre),
                          {{v3_load(given.inertia), v3_load(given.inertia + 3), v3_load(given.inertia + 6)}}};
    }
    const vec3 *rows = solid.inertia.axis;
    double determinant = v3_dot(rows[0], v3_cross(rows[1], rows[2]));
    if (!(solid.mass > 0 && rows[0].x > 0 && v3_cross(rows[0], rows[1]).z > 0 && determinant > 0 &&
          isfinite(solid.mass + determinant + v3_length(solid.centre))))
        dn_fail(context, DN_INVALID_INPUT,
                "%smass_properties are not those of a solid; take them from dn_mesh_mass_properties", prefix);
    double density = def->mass == DN_AUTO ? def->density : def->mass / solid.mass;
    solid.mass *= density;
    for (int k = 0; k < 3; k++)
        solid.inertia.axis[k] = v3_scale(solid.inertia.axis[k], density);
    return solid;
}
