/* Meshes a carton as a film, with its board's stiffness, its creases and its contents. */
#include "sim/dynamics/meshed_carton_create.h"

#include "sim/dynamics/meshed_carton.h"

/* For contact, the carton is a film of this thickness in this skin, in m. The mid-surface is inset so that
 * the skin begins at the carton's faces. */
#define CONTACT_THICKNESS 2e-4
#define SKIN 2e-4
#define INSET (CONTACT_THICKNESS / 2 + SKIN)

#define POISSON_RATIO 0.28 /* the geometric mean of a liner's two */

static double area_of(vec3 sides)
{
    return 2 * (sides.x * sides.y + sides.y * sides.z + sides.z * sides.x);
}

/* The counts are even, so that each face has a vertex in its middle. */
static void count_cells(dn_context *context, dn_meshed_carton *carton, const char *prefix, int *vertex_count)
{
    vec3 cells;
    for (int k = 0; k < 3; k++)
        cells.at[k] = carton->cells[k] =
            2 * (int)ceil(carton->def.sides[k] / (2 * carton->def.cell_size) - 1e-9);
    if (*vertex_count + area_of(cells) + 2 > DN_MAX_FILM_VERTICES)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%scell_size gives %.0f vertices; a world's shells may have %d in all, so raise it", prefix,
                area_of(cells) + 2, DN_MAX_FILM_VERTICES);
    carton->vertex_count = (int)area_of(cells) + 2;
    *vertex_count += carton->vertex_count;
}

/* Triangulates face by face, wound outward. The diagonals lean as a film's do. */
static void build_mesh(dn_context *context, const dn_meshed_carton *carton, dn_film_def *film)
{
    double *vertices = DN_NEW(context, double, 3 * carton->vertex_count);
    uint32_t *triangles = DN_NEW(context, uint32_t, 6 * carton->vertex_count), *corner = triangles;
    for (int face = 0; face < DN_FACES; face++) {
        int columns = dn_meshed_carton_cells(carton, face, 0), rows = dn_meshed_carton_cells(carton, face, 1),
            mirrored = (face / 2 == 1) != (face % 2 == 1);
        for (int i = 0; i < (columns + 1) * (rows + 1); i++) {
            int column = i % (columns + 1), row = i / (columns + 1);
            v3_store(vertices + 3 * (size_t)dn_meshed_carton_vertex(carton, face, column, row),
                     dn_face_point(carton->inner, face, (double)column / columns, (double)row / rows));
            const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
            for (int k = 0; column < columns && row < rows && k < 6; k++)
                *corner++ = (uint32_t)dn_meshed_carton_vertex(carton, face, column + steps[k][mirrored],
                                                              row + steps[k][!mirrored]);
        }
    }
    film->vertices = vertices;
    film->vertex_count = (size_t)carton->vertex_count;
    film->triangles = triangles;
    film->triangle_count = (size_t)(corner - triangles) / 3;
}

static void pin_edges(dn_context *context, const dn_meshed_carton *carton, dn_film_def *film)
{
    DN_LIST(uint32_t) held = {0};
    for (uint32_t i = 0; i < film->vertex_count; i++) {
        int faces = 0;
        for (int k = 0; k < 3; k++)
            faces += fabs(film->vertices[3 * i + (uint32_t)k]) == carton->inner.at[k] / 2;
        if (faces > 1)
            DN_PUSH(context, held, i);
    }
    dn_pin_def *pin = DN_NEW(context, dn_pin_def, 1);
    dn_pin_def_init(pin, sizeof *pin);
    pin->vertices = held.items;
    pin->vertex_count = (size_t)held.count;
    film->pins = dn_duplicate(context, (const void *)&pin, 1, sizeof(void *));
    film->pin_count = 1;
}

/* Returns the lowest natural frequency of any face as a simply supported plate, in rad/s. */
static double lowest_frequency(const dn_carton_def *def)
{
    double smallest = INFINITY;
    for (int face = 0; face < DN_FACES; face += 2) {
        double a = pow(DN_PI / def->sides[dn_face_axis(face, 0)], 2),
               b = pow(DN_PI / def->sides[dn_face_axis(face, 1)], 2);
        smallest =
            dn_min(smallest, def->d11 * a * a + 2 * (def->d12 + 2 * def->d66) * a * b + def->d22 * b * b);
    }
    return sqrt(smallest / def->areal_mass);
}

dn_film_def dn_meshed_carton_plan(dn_context *context, dn_meshed_carton *carton, const char *prefix,
                                  int *vertex_count)
{
    const dn_carton_def *def = &carton->def;
    carton->inner = v3_sub(v3_load(def->sides), v3(2 * INSET, 2 * INSET, 2 * INSET));
    count_cells(context, carton, prefix, vertex_count);
    dn_film_def film;
    dn_film_def_init(&film, sizeof film);
    build_mesh(context, carton, &film);
    if (def->fixed)
        pin_edges(context, carton, &film);
    vec3 rate = v3_load(def->angular_velocity),
         centre = q_rotate(q_from_degrees(v3_load(def->rotation)), carton->object->mass.centre);
    v3_store(film.position, v3_load(def->position));
    v3_store(film.rotation, v3_load(def->rotation));
    v3_store(film.velocity, v3_sub(v3_load(def->velocity), v3_cross(rate, centre)));
    v3_store(film.angular_velocity, rate);
    film.thickness = CONTACT_THICKNESS;
    film.skin = SKIN;
    film.friction = def->friction;
    film.youngs_modulus = def->stretching_stiffness / CONTACT_THICKNESS;
    film.poisson_ratio = POISSON_RATIO;
    film.density =
        def->areal_mass / CONTACT_THICKNESS * area_of(v3_load(def->sides)) / area_of(carton->inner);
    film.damping = 2 * def->damping / lowest_frequency(def);
    film.solver = DN_FILM_VBD;
    film.iterations = def->iterations;
    film.compression = film.strain_cap = film.yield_strain = 1;
    film.self_contact = false;
    film.air_density = 0;
    film.contact_skin_entry = 0; /* The limits would lift single vertices out of a stiff face. */
    return film;
}

static void set_board(const dn_meshed_carton *carton, const dn_film *film)
{
    const dn_carton_def *def = &carton->def;
    for (int face = 0, triangle = film->first_triangle; face < DN_FACES; face++) {
        dn_plate_law law = {
            {m3_identity().axis[dn_face_axis(face, 0)], m3_identity().axis[dn_face_axis(face, 1)]},
            def->d11,
            def->d22,
            def->d12,
            def->d66,
            def->crease_stiffness};
        for (int i = 0;
             i < 2 * dn_meshed_carton_cells(carton, face, 0) * dn_meshed_carton_cells(carton, face, 1); i++)
            dn_bending_set_law(&carton->films->bending, &carton->films->sheet, triangle++, &law);
    }
}

/* Integrates the contents' mass matrix by eight Gauss points, which have a uniform block's mass, centre and
 * inertia. */
static void attach_contents(dn_meshed_carton *carton)
{
    const dn_carton_def *def = &carton->def;
    for (int point = 0; point < DN_CORNERS; point++) {
        vec3 local = v3_load(def->contents_centre);
        for (int k = 0; k < 3; k++)
            local.at[k] += (point >> k & 1 ? 1 : -1) * def->contents_sides[k] / sqrt(12);
        for (int i = 0; i < DN_CORNERS * DN_CORNERS; i++)
            carton->contents[i / DN_CORNERS][i % DN_CORNERS] +=
                def->contents_mass / DN_CORNERS * dn_corner_weight(carton, i / DN_CORNERS, local) *
                dn_corner_weight(carton, i % DN_CORNERS, local);
        carton->corners[point] =
            dn_meshed_carton_vertex(carton, point & 4 ? DN_FACE_PLUS_Z : DN_FACE_MINUS_Z,
                                    point & 1 ? carton->cells[0] : 0, point & 2 ? carton->cells[1] : 0);
    }
}

/* Returns the fraction of the contents that one line of the floor's vertices bears, by the midpoint rule. */
static double line_weight(const dn_meshed_carton *carton, int axis, int line)
{
    int cells = carton->cells[axis], points = 8 * cells;
    double weight = 0;
    for (int i = 0; i < points; i++) {
        double at =
            carton->def.contents_centre[axis] + ((i + 0.5) / points - 0.5) * carton->def.contents_sides[axis];
        weight +=
            dn_max(1 - fabs(dn_clamp(at / carton->inner.at[axis] + 0.5, 0, 1) * cells - line), 0) / points;
    }
    return weight;
}

void dn_meshed_carton_build(dn_context *context, dn_pool *pool, dn_meshed_carton *carton, dn_films *films,
                            int film)
{
    carton->films = films;
    carton->first_vertex = films->sheet.films[film].first_vertex;
    carton->contents_masses = DN_POOL_NEW(context, pool, double, carton->vertex_count);
    carton->springs = DN_POOL_NEW(context, pool, double, carton->vertex_count);
    carton->forces = DN_POOL_NEW(context, pool, wide, carton->vertex_count);
    carton->previous = DN_POOL_NEW(context, pool, wide, carton->vertex_count);
    set_board(carton, &films->sheet.films[film]);
    attach_contents(carton);
    for (int row = 0; carton->def.contents_support == DN_CONTENTS_ON_FLOOR && row <= carton->cells[1];
         row++) {
        double mass = carton->def.contents_mass * line_weight(carton, 1, row);
        for (int column = 0; column <= carton->cells[0]; column++)
            carton->contents_masses[dn_face_lattice_index(carton->cells, DN_FACE_MINUS_Z, column, row)] =
                mass * line_weight(carton, 0, column);
    }
}
