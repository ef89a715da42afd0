/* A shell as a carton: the frame of its corners, its faces' deflections, and loads on them. */
#include "sim/dynamics/meshed_carton.h"

enum {
    FITTING_PASSES = 3
};

static const dn_film *film_of(const dn_carton_shell *shell)
{
    return dn_film_of(&shell->films->sheet, shell->first_vertex);
}

static dn_transform frame_of(const dn_carton_shell *shell)
{
    return dn_transform_of(dn_object_placement(shell->object, shell->films->dense));
}

dn_shell_spot dn_shell_spot_at(const dn_carton_shell *shell, int face, vec3 local)
{
    int cell[2];
    double part[2];
    for (int which = 0; which < 2; which++) {
        int axis = dn_face_axis(face, which), cells = shell->cells[axis];
        double at = dn_min(dn_max(local.at[axis] / shell->inner.at[axis] + 0.5, 0), 1) * cells;
        cell[which] = at >= 1 ? (int)dn_min(at, cells - 1) : 0;
        part[which] = at - cell[which];
    }
    int above = part[1] > part[0];
    return (dn_shell_spot){{dn_shell_vertex(shell, face, cell[0], cell[1]),
                            dn_shell_vertex(shell, face, cell[0] + !above, cell[1] + above),
                            dn_shell_vertex(shell, face, cell[0] + 1, cell[1] + 1)},
                           {1 - part[above], part[above] - part[!above], part[!above]}};
}

double dn_shell_deflection(const dn_carton_shell *shell, const dn_transform *frame, int face,
                           const dn_shell_spot *spot)
{
    wide point = wide_all(0);
    for (int k = 0; k < 3; k++)
        point += shell->films->positions[spot->vertices[k]] * spot->weights[k];
    return dn_face_sign(face) * v3_dot(frame->axes.axis[face / 2], v3_sub(v3_of(point), frame->position)) -
           shell->inner.at[face / 2] / 2;
}

double dn_shell_face_peak(const dn_carton_shell *shell, int face)
{
    dn_transform frame = frame_of(shell);
    double peak = 0;
    for (int row = 0; row <= dn_shell_cells(shell, face, 1); row++) {
        for (int column = 0; column <= dn_shell_cells(shell, face, 0); column++) {
            dn_shell_spot spot = {{dn_shell_vertex(shell, face, column, row)}, {1}};
            peak = dn_max(peak, fabs(dn_shell_deflection(shell, &frame, face, &spot)));
        }
    }
    return peak;
}

static void push_vertex(dn_carton_shell *shell, int vertex, vec3 force)
{
    shell->forces[vertex - shell->first_vertex] += wide_of(force);
}

void dn_shell_push(dn_carton_shell *shell, vec3 force, vec3 local, int face)
{
    if (face >= 0) {
        dn_shell_spot spot = dn_shell_spot_at(shell, face, local);
        for (int k = 0; k < 3; k++)
            push_vertex(shell, spot.vertices[k], v3_scale(force, spot.weights[k]));
        return;
    }
    for (int k = 0; k < DN_CORNERS; k++)
        push_vertex(shell, shell->corners[k], v3_scale(force, 1.0 / DN_CORNERS));
    dn_shell_twist(shell, v3_cross(m3_mul(&shell->object->frame.axes, local), force));
}

/* The least forces on the corners that make it. */
void dn_shell_twist(dn_carton_shell *shell, vec3 torque)
{
    const mat3 *axes = &shell->object->frame.axes;
    vec3 turn = m3_mul_transposed(axes, torque);
    for (int k = 0; k < 3; k++)
        turn.at[k] /= 2 * (v3_dot(shell->inner, shell->inner) - shell->inner.at[k] * shell->inner.at[k]);
    for (int k = 0; k < DN_CORNERS; k++)
        push_vertex(shell, shell->corners[k],
                    m3_mul(axes, v3_cross(turn, shell->films->sheet.rest[shell->corners[k]])));
}

void dn_shell_press(dn_carton_shell *shell, int face, double pressure)
{
    int columns = dn_shell_cells(shell, face, 0), rows = dn_shell_cells(shell, face, 1);
    double area = shell->def.sides[dn_face_axis(face, 0)] * shell->def.sides[dn_face_axis(face, 1)];
    vec3 force = v3_scale(shell->object->frame.axes.axis[face / 2],
                          -dn_face_sign(face) * pressure * area / (columns * rows));
    for (int row = 0; row <= rows; row++)
        for (int column = 0; column <= columns; column++)
            push_vertex(shell, dn_shell_vertex(shell, face, column, row),
                        v3_scale(force, (row % rows ? 1 : 0.5) * (column % columns ? 1 : 0.5)));
}

void dn_shell_unload(const dn_carton_shell *shell)
{
    for (int i = 0; i < shell->vertex_count; i++) {
        shell->forces[i] = wide_all(0);
        shell->springs[i] = 0;
    }
}

/* The turn that best fits the corners (Mueller, Bender, Chentanez and Macklin 2016). */
static dn_placement fit_corners(const dn_carton_shell *shell, quat turn)
{
    vec3 middle = v3(0, 0, 0), sides[3] = {0};
    for (int corner = 0; corner < DN_CORNERS; corner++) {
        vec3 point = v3_of(shell->films->positions[shell->corners[corner]]);
        middle = v3_mul_add(middle, point, 1.0 / DN_CORNERS);
        for (int k = 0; k < 3; k++)
            sides[k] = v3_mul_add(sides[k], point, corner >> k & 1 ? 1 : -1);
    }
    for (int pass = 0; pass < FITTING_PASSES; pass++) {
        mat3 axes = q_axes(turn);
        vec3 error = v3(0, 0, 0);
        for (int k = 0; k < 3; k++)
            error = v3_mul_add(error, v3_cross(axes.axis[k], v3_unit(sides[k])), 0.5);
        turn = q_unit(q_times(q_cayley(error), turn));
    }
    return (dn_placement){v3_add(middle, q_apply(turn, shell->object->mass.centre)), turn};
}

void dn_shell_move_frame(const dn_carton_shell *shell)
{
    const dn_films *films = shell->films;
    dn_object_memory *memory = shell->object->memory;
    if (shell->def.fixed)
        return;
    memory->place = fit_corners(shell, memory->place.turn);
    vec3 up = q_axes(memory->place.turn).axis[2], whole = v3(0, 0, 0);
    memory->momentum = v3(0, 0, 0);
    for (int i = 0; i < shell->vertex_count + DN_CORNERS; i++) {
        int corner = i - shell->vertex_count,
            vertex = corner < 0 ? shell->first_vertex + i : shell->corners[corner];
        vec3 velocity = v3_of(films->velocities[vertex]), momentum = v3(0, 0, 0);
        if (corner < 0)
            momentum = v3_mul_add(v3_scale(velocity, dn_vertex_mass(&films->sheet, vertex)), up,
                                  shell->columns[i] * v3_dot(up, velocity));
        for (int k = 0; corner >= 0 && k < DN_CORNERS; k++)
            momentum =
                v3_mul_add(momentum, v3_of(films->velocities[shell->corners[k]]), shell->contents[corner][k]);
        if (corner >= 0 && shell->def.contents_support == DN_CONTENTS_ON_FLOOR)
            momentum = v3_mul_add(momentum, up, -v3_dot(up, momentum));
        whole = v3_add(whole, momentum);
        memory->momentum =
            v3_add(memory->momentum,
                   v3_cross(v3_sub(v3_of(films->positions[vertex]), memory->place.position), momentum));
    }
    memory->velocity = v3_scale(whole, 1 / shell->object->mass.mass);
}

double dn_shell_energy(const dn_carton_shell *shell)
{
    const dn_films *films = shell->films;
    int first = film_of(shell)->first_triangle, end = first + film_of(shell)->triangle_count;
    return dn_membrane_energy(&films->membrane, films->positions, first, end) +
           dn_bending_energy(&films->bending, films->positions, first, end);
}

void dn_shell_inflate(const dn_carton_shell *shell, double *vertices)
{
    dn_transform frame = frame_of(shell);
    for (int i = 0; i < shell->vertex_count; i++, vertices += 3) {
        vec3 out = shell->films->sheet.rest[shell->first_vertex + i];
        for (int k = 0; k < 3; k++)
            out.at[k] *= shell->def.sides[k] / shell->inner.at[k] - 1;
        v3_store(vertices, v3_add(v3_load(vertices), m3_mul(&frame.axes, out)));
    }
}
