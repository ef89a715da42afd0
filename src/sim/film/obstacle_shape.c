/* Builds an obstacle's collision mesh from its convex pieces, or from a carton's faces. */
#include "sim/film/obstacle_shape.h"

/* A cylinder is exact by itself. Wires inside its rims only keep a film that lies on its end from rocking. */
enum {
    RIM_POINTS = 24
};

typedef DN_LIST(vec3) point_list;

typedef struct face_list {
    DN_LIST(dn_mesh_feature) spans;
    DN_LIST(unsigned char) flat_sides;
} face_list;

static int carton_cells(const dn_obstacle *obstacle)
{
    return DN_CELLS_PER_WAVE * obstacle->modes->waves;
}

static int face_index(int cells, int face, int column, int row)
{
    return dn_face_lattice_index((const int[]){cells, cells, cells}, face, column, row);
}

static void build_carton_points(dn_context *context, dn_pool *pool, dn_obstacle *obstacle)
{
    int cells = carton_cells(obstacle), side = cells + 1;
    obstacle->point_count = DN_FACES * cells * cells + 2;
    obstacle->locals = DN_POOL_NEW(context, pool, vec3, obstacle->point_count);
    obstacle->faces = DN_POOL_NEW(context, pool, int, obstacle->point_count);
    for (int i = 0; i < DN_FACES * side * side; i++) {
        int face = i / (side * side), row = i / side % side, column = i % side,
            index = face_index(cells, face, column, row);
        obstacle->locals[index] =
            dn_face_point(obstacle->modes->sides, face, (double)column / cells, (double)row / cells);
        obstacle->faces[index] = row % cells == 0 || column % cells == 0 ? -1 : face;
    }
}

void dn_obstacle_build_points(dn_context *context, dn_pool *pool, dn_obstacle *obstacle)
{
    const dn_convex *piece = obstacle->shape->pieces;
    point_list points = {0};
    if (obstacle->modes->count > 0) {
        build_carton_points(context, pool, obstacle);
        return;
    }
    if (!piece->vertices) {
        DN_PUSH(context, points, v3(0, 0, -piece->half.z));
        DN_PUSH(context, points, v3(0, 0, piece->kind == DN_CONVEX_PLANE ? 1 : piece->half.z));
    }
    for (int i = 0; piece->kind == DN_CONVEX_CYLINDER && i < 2 * RIM_POINTS; i++) {
        double angle = 2 * DN_PI * i / RIM_POINTS;
        DN_PUSH(context, points,
                v3(piece->radius * cos(angle), piece->radius * sin(angle),
                   i < RIM_POINTS ? -piece->half.z : piece->half.z));
    }
    for (; piece < obstacle->shape->pieces + obstacle->shape->count; piece++)
        for (int i = 0; piece->vertices && i < piece->vertex_count; i++)
            DN_PUSH(context, points, piece->vertices[i]);
    obstacle->locals = dn_pool_adopt(context, pool, points.items);
    obstacle->point_count = points.count;
}

static void add_face(dn_context *context, face_list *faces, dn_mesh_feature span, unsigned flat_sides)
{
    DN_PUSH(context, faces->spans, span);
    DN_PUSH(context, faces->flat_sides, (unsigned char)flat_sides);
}

static void list_carton(dn_context *context, const dn_obstacle *obstacle, face_list *faces)
{
    int cells = carton_cells(obstacle);
    for (int i = 0; i < DN_FACES * cells * cells; i++) {
        int face = i / (cells * cells), row = i / cells % cells, column = i % cells,
            here = face_index(cells, face, column, row),
            across = face_index(cells, face, column + 1, row + 1);
        add_face(context, faces,
                 (dn_mesh_feature){{here, face_index(cells, face, column + 1, row), across}, 3}, 0);
        add_face(context, faces,
                 (dn_mesh_feature){{here, across, face_index(cells, face, column, row + 1)}, 3}, 0);
    }
}

static void list_polytopes(dn_context *context, const dn_body_shape *shape, face_list *faces)
{
    int first = 0;
    for (const dn_convex *piece = shape->pieces; piece < shape->pieces + shape->count; piece++) {
        for (const dn_convex_face *face = piece->faces; face < piece->faces + piece->face_count; face++) {
            const int *corners = piece->corners + face->first;
            for (int k = 2; k < face->count; k++)
                add_face(
                    context, faces,
                    (dn_mesh_feature){{first + corners[0], first + corners[k - 1], first + corners[k]}, 3},
                    (k > 2 ? 1U : 0) | (k + 1 < face->count ? 4U : 0));
        }
        first += piece->vertex_count;
    }
}

void dn_obstacle_add_surfaces(dn_context *context, dn_surfaces *surfaces, const dn_obstacle *obstacle,
                              int index)
{
    const dn_convex *piece = obstacle->shape->pieces;
    dn_surface_def def = {
        {.owner = index, .first_point = obstacle->first_point, .point_count = obstacle->point_count},
        obstacle->locals,
        &(dn_mesh_feature){{0, 1, 1}, 2},
        NULL,
        1};
    if (piece->radius > 0) {
        dn_surface_def rod = def;
        rod.surface.kind = piece->kind == DN_CONVEX_CYLINDER ? DN_SURFACE_CYLINDER : DN_SURFACE_FACES;
        rod.surface.radius = piece->radius;
        rod.surface.point_count = 2;
        if (piece->half.z == 0)
            rod.surface.kind = DN_SURFACE_WIRES;
        rod.faces = piece->half.z == 0 ? &(dn_mesh_feature){{0, 0, 0}, 1} : def.faces;
        dn_surfaces_add(context, surfaces, &rod);
    }
    face_list faces = {0};
    for (int i = 0; piece->kind == DN_CONVEX_CYLINDER && i < 2 * RIM_POINTS; i++) {
        int next = 2 + i - i % RIM_POINTS + (i + 1) % RIM_POINTS;
        add_face(context, &faces, (dn_mesh_feature){{2 + i, next, next}, 2}, 0);
        def.surface.kind = DN_SURFACE_WIRES;
    }
    if (obstacle->modes->count > 0)
        list_carton(context, obstacle, &faces);
    else if (piece->vertices)
        list_polytopes(context, obstacle->shape, &faces);
    def.faces = faces.spans.items;
    def.flat_sides = faces.flat_sides.items;

    def.face_count = faces.spans.count;
    if (def.face_count > 0)
        dn_surfaces_add(context, surfaces, &def);
    dn_release(context, faces.spans.items);
    dn_release(context, faces.flat_sides.items);
}
