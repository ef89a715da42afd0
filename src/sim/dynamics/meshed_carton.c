/* What makes a film a meshed carton: the frame of its corners, the deflection of its faces, and loads on
 * them. */
#include "sim/dynamics/meshed_carton.h"

enum {
    FITTING_PASSES = 3
};

static const dn_film *film_of(const dn_meshed_carton *carton)
{
    return dn_film_of(&carton->films->sheet, carton->first_vertex);
}

static dn_transform frame_of(const dn_meshed_carton *carton)
{
    return dn_transform_of(dn_object_placement(carton->object, carton->films->dense));
}

dn_carton_mesh_point dn_meshed_carton_point_at(const dn_meshed_carton *carton, int face, vec3 local)
{
    int cell[2];
    double part[2];
    for (int which = 0; which < 2; which++) {
        int axis = dn_face_axis(face, which), cells = carton->cells[axis];
        double at = dn_min(dn_max(local.at[axis] / carton->inner.at[axis] + 0.5, 0), 1) * cells;
        cell[which] = at >= 1 ? (int)dn_min(at, cells - 1) : 0;
        part[which] = at - cell[which];
    }
    int above = part[1] > part[0];
    return (dn_carton_mesh_point){{dn_meshed_carton_vertex(carton, face, cell[0], cell[1]),
                                   dn_meshed_carton_vertex(carton, face, cell[0] + !above, cell[1] + above),
                                   dn_meshed_carton_vertex(carton, face, cell[0] + 1, cell[1] + 1)},
                                  {1 - part[above], part[above] - part[!above], part[!above]}};
}

double dn_meshed_carton_deflection(const dn_meshed_carton *carton, const dn_transform *frame, int face,
                                   const dn_carton_mesh_point *location)
{
    wide point = wide_all(0);
    for (int k = 0; k < 3; k++)
        point += carton->films->positions[location->vertices[k]] * location->weights[k];
    return dn_face_sign(face) * v3_dot(frame->axes.axis[face / 2], v3_sub(v3_of(point), frame->position)) -
           carton->inner.at[face / 2] / 2;
}

double dn_meshed_carton_face_peak(const dn_meshed_carton *carton, int face)
{
    dn_transform frame = frame_of(carton);
    double peak = 0;
    for (int row = 0; row <= dn_meshed_carton_cells(carton, face, 1); row++) {
        for (int column = 0; column <= dn_meshed_carton_cells(carton, face, 0); column++) {
            dn_carton_mesh_point location = {{dn_meshed_carton_vertex(carton, face, column, row)}, {1}};
            peak = dn_max(peak, fabs(dn_meshed_carton_deflection(carton, &frame, face, &location)));
        }
    }
    return peak;
}

static void add_vertex_force(dn_meshed_carton *carton, int vertex, vec3 force)
{
    carton->forces[vertex - carton->first_vertex] += wide_of(force);
}

void dn_meshed_carton_add_force(dn_meshed_carton *carton, vec3 force, vec3 local, int face)
{
    if (face >= 0) {
        dn_carton_mesh_point location = dn_meshed_carton_point_at(carton, face, local);
        for (int k = 0; k < 3; k++)
            add_vertex_force(carton, location.vertices[k], v3_scale(force, location.weights[k]));
        return;
    }
    for (int k = 0; k < DN_CORNERS; k++)
        add_vertex_force(carton, carton->corners[k], v3_scale(force, 1.0 / DN_CORNERS));
    dn_meshed_carton_add_torque(carton, v3_cross(m3_mul(&carton->object->frame.axes, local), force));
}

/* Applies the torque as the minimum-norm set of forces on the corners. */
void dn_meshed_carton_add_torque(dn_meshed_carton *carton, vec3 torque)
{
    const mat3 *axes = &carton->object->frame.axes;
    vec3 turn = m3_mul_transposed(axes, torque);
    for (int k = 0; k < 3; k++)
        turn.at[k] /= 2 * (v3_dot(carton->inner, carton->inner) - carton->inner.at[k] * carton->inner.at[k]);
    for (int k = 0; k < DN_CORNERS; k++)
        add_vertex_force(carton, carton->corners[k],
                         m3_mul(axes, v3_cross(turn, carton->films->sheet.rest[carton->corners[k]])));
}

void dn_meshed_carton_add_pressure(dn_meshed_carton *carton, int face, double pressure)
{
    int columns = dn_meshed_carton_cells(carton, face, 0), rows = dn_meshed_carton_cells(carton, face, 1);
    double area = carton->def.sides[dn_face_axis(face, 0)] * carton->def.sides[dn_face_axis(face, 1)];
    vec3 force = v3_scale(carton->object->frame.axes.axis[face / 2],
                          -dn_face_sign(face) * pressure * area / (columns * rows));
    for (int row = 0; row <= rows; row++)
        for (int column = 0; column <= columns; column++)
            add_vertex_force(carton, dn_meshed_carton_vertex(carton, face, column, row),
                             v3_scale(force, (row % rows ? 1 : 0.5) * (column % columns ? 1 : 0.5)));
}

void dn_meshed_carton_clear_loads(const dn_meshed_carton *carton)
{
    for (int i = 0; i < carton->vertex_count; i++) {
        carton->forces[i] = wide_all(0);
        carton->springs[i] = 0;
    }
}

/* Extracts the rotation that best fits the corners (Mueller, Bender, Chentanez and Macklin 2016). */
static dn_placement fit_corners(const dn_meshed_carton *carton, quat turn)
{
    vec3 middle = v3(0, 0, 0), sides[3] = {0};
    for (int corner = 0; corner < DN_CORNERS; corner++) {
        vec3 point = v3_of(carton->films->positions[carton->corners[corner]]);
        middle = v3_mul_add(middle, point, 1.0 / DN_CORNERS);
        for (int k = 0; k < 3; k++)
            sides[k] = v3_mul_add(sides[k], point, corner >> k & 1 ? 1 : -1);
    }
    for (int pass = 0; pass < FITTING_PASSES; pass++) {
        mat3 axes = q_axes(turn);
        vec3 error = v3(0, 0, 0);
        for (int k = 0; k < 3; k++)
            error = v3_mul_add(error, v3_cross(axes.axis[k], v3_normalize(sides[k])), 0.5);
        turn = q_normalize(q_mul(q_cayley(error), turn));
    }
    return (dn_placement){v3_add(middle, q_rotate(turn, carton->object->mass.centre)), turn};
}

void dn_meshed_carton_fit_frame(const dn_meshed_carton *carton)
{
    const dn_films *films = carton->films;
    dn_object_vars *state = carton->object->state;
    if (carton->def.fixed)
        return;
    state->place = fit_corners(carton, state->place.rotation);
    vec3 up = q_axes(state->place.rotation).axis[2], whole = v3(0, 0, 0);
    state->momentum = v3(0, 0, 0);
    for (int i = 0; i < carton->vertex_count + DN_CORNERS; i++) {
        int corner = i - carton->vertex_count,
            vertex = corner < 0 ? carton->first_vertex + i : carton->corners[corner];
        vec3 velocity = v3_of(films->velocities[vertex]), momentum = v3(0, 0, 0);
        if (corner < 0)
            momentum = v3_mul_add(v3_scale(velocity, dn_vertex_mass(&films->sheet, vertex)), up,
                                  carton->contents_masses[i] * v3_dot(up, velocity));
        for (int k = 0; corner >= 0 && k < DN_CORNERS; k++)
            momentum = v3_mul_add(momentum, v3_of(films->velocities[carton->corners[k]]),
                                  carton->contents[corner][k]);
        if (corner >= 0 && carton->def.contents_support == DN_CONTENTS_ON_FLOOR)
            momentum = v3_mul_add(momentum, up, -v3_dot(up, momentum));
        whole = v3_add(whole, momentum);
        state->momentum =
            v3_add(state->momentum,
                   v3_cross(v3_sub(v3_of(films->positions[vertex]), state->place.position), momentum));
    }
    state->velocity = v3_scale(whole, 1 / carton->object->mass.mass);
}

double dn_meshed_carton_energy(const dn_meshed_carton *carton)
{
    const dn_films *films = carton->films;
    int first = film_of(carton)->first_triangle, end = first + film_of(carton)->triangle_count;
    return dn_membrane_energy(&films->membrane, films->positions, first, end) +
           dn_bending_energy(&films->bending, films->positions, first, end);
}

void dn_meshed_carton_inflate(const dn_meshed_carton *carton, double *vertices)
{
    dn_transform frame = frame_of(carton);
    for (int i = 0; i < carton->vertex_count; i++, vertices += 3) {
        vec3 out = carton->films->sheet.rest[carton->first_vertex + i];
        for (int k = 0; k < 3; k++)
            out.at[k] *= carton->def.sides[k] / carton->inner.at[k] - 1;
        v3_store(vertices, v3_add(v3_load(vertices), m3_mul(&frame.axes, out)));
    }
}
