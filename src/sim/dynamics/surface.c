/* Triangulates each object's surface, for pictures and measurements. */
#include "core/base/sized.h"
#include "sim/carton/deflection.h"
#include "sim/dynamics/film_query.h"
#include "sim/dynamics/world.h"

enum {
    ROUND_SIDES = 32,
    END_RINGS = 8
};

typedef struct mesh_builder {
    dn_transform frame;
    double *vertices;
    uint32_t *triangles;
    dn_surface_info info;
} mesh_builder;

static void add_vertex(mesh_builder *d, vec3 local)
{
    if (d->vertices)
        v3_store(d->vertices + 3 * d->info.vertex_count, dn_to_world(&d->frame, local));
    d->info.vertex_count++;
}

static void add_triangle(mesh_builder *d, size_t a, size_t b, size_t c)
{
    uint32_t *corners = d->triangles ? d->triangles + 3 * d->info.triangle_count : NULL;
    if (corners) {
        corners[0] = (uint32_t)a;
        corners[1] = (uint32_t)b;
        corners[2] = (uint32_t)c;
    }
    d->info.triangle_count++;
}

static void draw_polytope(mesh_builder *d, const dn_convex *piece)
{
    size_t first = d->info.vertex_count;
    for (int i = 0; i < piece->vertex_count; i++)
        add_vertex(d, piece->vertices[i]);
    for (int i = 0; i < piece->face_count; i++) {
        const dn_convex_face *face = &piece->faces[i];
        const int *corners = piece->corners + face->first;
        for (int k = 2; k < face->count; k++)
            add_triangle(d, first + (size_t)corners[0], first + (size_t)corners[k - 1],
                         first + (size_t)corners[k]);
    }
}

/* Joins the last `rings` rings of `sides` vertices, from the bottom up, and caps both ends. */
static void join_rings(mesh_builder *d, size_t rings, size_t sides)
{
    size_t first = d->info.vertex_count - rings * sides, top = first + (rings - 1) * sides;
    for (size_t i = 0; i < (rings - 1) * sides; i++) {
        size_t here = first + i, next = here - i % sides + (i + 1) % sides;
        add_triangle(d, here, next, next + sides);
        add_triangle(d, here, next + sides, here + sides);
    }
    for (size_t k = 2; k < sides; k++) {
        add_triangle(d, first, first + k, first + k - 1);
        add_triangle(d, top, top + k - 1, top + k);
    }
}

static void draw_rod(mesh_builder *d, const dn_convex *piece)
{
    int each_end = piece->kind == DN_CONVEX_ROUND ? END_RINGS : 1, rings = 0;
    for (int ring = 0; ring < 2 * each_end; ring++) {
        if (ring == each_end && piece->half.z == 0)
            continue;
        double side = ring < each_end ? -1 : 1,
               rise =
                   DN_PI / 2 * (ring < each_end ? each_end - 1 - ring : ring - each_end) / (each_end - 0.8);
        for (int k = 0; k < ROUND_SIDES; k++) {
            double turn = 2 * DN_PI * k / ROUND_SIDES, across = piece->radius * cos(rise);
            add_vertex(d, v3(across * cos(turn), across * sin(turn),
                             side * (piece->half.z + piece->radius * sin(rise))));
        }
        rings++;
    }
    join_rings(d, (size_t)rings, ROUND_SIDES);
}

static void draw_face(mesh_builder *d, const dn_world *world, const dn_object *carton, int face)
{
    const dn_modes *modes = &carton->modes;
    size_t cells = modes->waves > 0 ? DN_CELLS_PER_WAVE * (size_t)modes->waves : 2,
           first = d->info.vertex_count;
    double q[DN_MAX_FACE_MODES];
    if (modes->count > 0)
        dn_face_coordinates(modes, world->dense, carton->amplitudes, face, q);
    bool is_mirrored = (face / 2 == 1) != (face % 2 == 1);
    for (size_t row = 0; row <= cells; row++) {
        for (size_t column = 0; column <= cells; column++) {
            vec3 point = dn_face_point(modes->sides, face, (double)column / (double)cells,
                                       (double)row / (double)cells),
                 gradient;
            bool is_edge = row % cells == 0 || column % cells == 0;
            add_vertex(d, v3_mul_add(point, dn_face_normal(face),
                                     is_edge ? 0 : dn_face_sample(modes, face, q, point, &gradient)));
            size_t here = first + row * (cells + 1) + column, along = is_mirrored ? cells + 1 : 1;
            if (row < cells && column < cells) {
                add_triangle(d, here, here + along, here + cells + 2);
                add_triangle(d, here, here + cells + 2, here + cells + 2 - along);
            }
        }
    }
}

/* Adds a cone from the lip's current position to the tool. */
static void draw_cup(mesh_builder *d, const dn_cups *cups, int cup)
{
    const wide_slot *bellows = cups->state[cup / DN_WIDE].bellows;
    const wide3_slot *place = &cups->work[cup / DN_WIDE].place;
    int lane = cup % DN_WIDE;
    for (int i = 0; i < 2 * DN_SEAL_SECTORS; i++) {
        double cosine = DN_SECTOR_COSINE(i % DN_SEAL_SECTORS), sine = DN_SECTOR_SINE(i % DN_SEAL_SECTORS);
        bool is_lip = i < DN_SEAL_SECTORS;
        double radius = is_lip ? cups->radius : sqrt(cups->def.bellows_area / DN_PI);
        double height =
            is_lip ? -(bellows[0].at[lane] + bellows[1].at[lane] * cosine + bellows[2].at[lane] * sine)
                   : cups->def.stroke + cups->radius;
        add_vertex(d, v3(place->x.at[lane] + radius * cosine, place->y.at[lane] + radius * sine,
                         place->z.at[lane] + height));
    }
    join_rings(d, 2, DN_SEAL_SECTORS);
}

bool dn_world_get_surface(const dn_world *world, int object, dn_surface_info *info, double *vertices,
                          uint32_t *triangles)
{
    const dn_object *found = dn_object_at(world, object);
    if (!found)
        return false;
    mesh_builder d = {dn_transform_of(dn_object_placement(found, world->dense)),
                      vertices,
                      triangles,
                      {.size = sizeof d.info}};
    if (found->kind == DN_OBJECT_FILM || found->meshed)
        dn_film_triangulate(world, object, &d.info, vertices, triangles);
    for (int face = 0; found->kind == DN_OBJECT_CARTON && !found->meshed && face < DN_FACES; face++)
        draw_face(&d, world, found, face);
    for (int cup = 0; found->gripper && cup < found->gripper->cups.count; cup++)
        draw_cup(&d, &found->gripper->cups, cup);
    for (int i = 0; found->kind == DN_OBJECT_BODY && i < found->shape.count; i++) {
        if (found->shape.pieces[i].radius > 0)
            draw_rod(&d, &found->shape.pieces[i]);
        else
            draw_polytope(&d, &found->shape.pieces[i]);
    }
    dn_sized_copy(info, &d.info);
    return true;
}
