/* What a carton adds to a step of Vertex Block Descent: its contents, its loads, and one more block.
 *
 * A box is so stiff that a vertex by itself can hardly move, and so sweeps alone would barely pass a force on
 * to the whole. The extra block is its rigid motion, which strains nothing. That keeps its momentum true at
 * any count of iterations, and does not change the answer that they tend to. */
#include "sim/dynamics/meshed_carton_step.h"

#include "sim/dynamics/world.h"

#include <string.h>

/* Of the forces on the carton: what a face may leave unbalanced. */
#define UNBALANCED_SHARE 0.05
#define MIN_LOAD 0.1 /* N */

static wide along(const dn_carton_shell *shell, wide vector)
{
    wide up = wide_of(shell->object->frame.axes.axis[2]);
    return up * wide_sum(up * vector);
}

/* The part of a motion or a force of the contents that the corners take. */
static wide cornered(const dn_carton_shell *shell, wide vector)
{
    if (shell->def.contents_support == DN_CONTENTS_ON_FLOOR)
        vector -= along(shell, vector);
    return vector;
}

static vec3 lever_of(const dn_carton_shell *shell, int vertex)
{
    return v3_sub(v3_of(shell->films->positions[vertex]), shell->origin);
}

/* A stiffness between two points, each of which moves by the shift plus the turn times its lever. */
static void add_stiffness(double matrix[DN_RIGID][DN_RIGID], const wide block[3], vec3 first, vec3 second)
{
    for (int k = 0; k < DN_RIGID; k++) {
        wide move = k < 3 ? wide_all(0) : wide_of(v3_cross(m3_identity().axis[k - 3], second));
        vec3 force = v3_of(k < 3 ? block[k] : dn_block_apply(block, &move)), torque = v3_cross(first, force);
        for (int i = 0; i < 3; i++) {
            matrix[i][k] += force.at[i];
            matrix[3 + i][k] += torque.at[i];
        }
    }
}

/* The cups' forces are those of the start of the substep. A quarter of their stiffness on the change of
 * motion keeps that stable. */
static void load_vertex(dn_carton_shell *shell, const dn_vbd *vbd, int own)
{
    int vertex = shell->first_vertex + own;
    double step = vbd->films->step, spring = shell->springs[own] / 4, column = shell->columns[own];
    wide velocity = vbd->films->velocities[vertex];
    vbd->pulls[vertex] += shell->forces[own] + velocity * (spring * step) +
                          along(shell, wide_of(shell->gravity) + velocity * (1 / step)) * column;
    vbd->pulls[vertex] += shell->whirl * column;
    for (int k = 0; k < 3 && spring + column > 0; k++) {
        wide axis = wide_of(m3_identity().axis[k]);
        vbd->inertias[vertex][k] += axis * spring + along(shell, axis) * (column / (step * step));
    }
    shell->load += v3_length(v3_of(shell->forces[own]));
}

/* A corner's own block has the whole of its row of the contents' masses. */
static void hang_contents(dn_carton_shell *shell, const dn_vbd *vbd, int corner)
{
    int vertex = shell->corners[corner];
    double rate = 1 / vbd->films->step;
    for (int other = 0; other < DN_CORNERS; other++) {
        double mass = shell->contents[corner][other];
        wide block[3];
        for (int k = 0; k < 3; k++) {
            block[k] = cornered(shell, wide_of(m3_identity().axis[k])) * (mass * rate * rate);
            vbd->inertias[vertex][k] += block[k];
        }
        add_stiffness(shell->inertia, block, lever_of(shell, vertex), lever_of(shell, shell->corners[other]));
        vbd->pulls[vertex] +=
            cornered(shell, wide_of(shell->gravity) + vbd->films->velocities[shell->corners[other]] * rate) *
            mass;
    }
    shell->corner_pulls[corner] = vbd->pulls[vertex];
}

/* And its pull makes up for how the others have moved. */
static void follow_corners(const dn_carton_shell *shell, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    wide moves[DN_CORNERS];
    for (int k = 0; k < DN_CORNERS; k++)
        moves[k] = films->target[shell->corners[k]] - films->positions[shell->corners[k]];
    for (int corner = 0; corner < DN_CORNERS; corner++) {
        wide lead = wide_all(0);
        for (int other = 0; other < DN_CORNERS; other++)
            lead += (moves[corner] - moves[other]) * shell->contents[corner][other];
        vbd->pulls[shell->corners[corner]] =
            shell->corner_pulls[corner] + cornered(shell, lead) / (films->step * films->step);
    }
}

static void begin(dn_carton_shell *shell, const dn_vbd *vbd, vec3 gravity)
{
    shell->gravity = gravity;
    shell->origin = shell->object->centre;
    shell->load = MIN_LOAD + shell->object->mass.mass * v3_length(gravity);
    vec3 up = shell->object->frame.axes.axis[2], tilting = v3_cross(shell->object->rate, up);
    shell->whirl =
        wide_of(up) * (v3_dot(tilting, tilting) * (shell->def.contents_centre[2] + shell->inner.z / 2));
    memset(shell->inertia, 0, sizeof shell->inertia);
    for (int own = 0, vertex = shell->first_vertex; own < shell->vertex_count; own++, vertex++) {
        load_vertex(shell, vbd, own);
        if (!shell->def.fixed)
            add_stiffness(shell->inertia, vbd->inertias[vertex], lever_of(shell, vertex),
                          lever_of(shell, vertex));
    }
    for (int corner = 0; corner < DN_CORNERS; corner++)
        hang_contents(shell, vbd, corner);
    dn_shell_unload(shell);
}

static void add_force(double sums[DN_RIGID], vec3 force, vec3 lever)
{
    v3_store(sums, v3_add(v3_load(sums), force));
    v3_store(sums + 3, v3_add(v3_load(sums + 3), v3_cross(lever, force)));
}

static bool owns(const dn_carton_shell *shell, int vertex)
{
    return vertex >= shell->first_vertex && vertex < shell->first_vertex + shell->vertex_count;
}

static void add_touches(const dn_carton_shell *shell, const dn_vbd *vbd, double matrix[DN_RIGID][DN_RIGID],
                        double forces[DN_RIGID])
{
    for (int i = 0; i < vbd->films->touches.count; i++) {
        const dn_film_constraint *touch = &vbd->films->touches.items[i];
        double side = 0;
        vec3 lever = v3(0, 0, 0);
        for (int k = 0; !vbd->are_idle[i] && k < touch->count; k++)
            if (owns(shell, touch->vertices[k])) {
                side += touch->weights[k];

                lever = v3_mul_add(lever, lever_of(shell, touch->vertices[k]), touch->weights[k]);
            }
        if (side == 0)
            continue;
        lever = v3_scale(lever, 1 / side);
        add_stiffness(matrix, touch->stiffness, lever, lever);
        add_force(forces, v3_of((touch->force - dn_block_apply(touch->stiffness, &vbd->shifts[i])) * side),
                  lever);
    }
}

static void move_rigidly(const dn_carton_shell *shell, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    int end = shell->first_vertex + shell->vertex_count, firsts[DN_RIGID] = {0};
    double matrix[DN_RIGID][DN_RIGID], *rows[DN_RIGID], sums[DN_RIGID] = {0};
    memcpy(matrix, shell->inertia, sizeof matrix);
    follow_corners(shell, vbd);
    for (int i = shell->first_vertex; i < end; i++) {
        wide move = films->target[i] - films->positions[i];
        add_force(sums, v3_of(vbd->pulls[i] - dn_block_apply(vbd->inertias[i], &move)), lever_of(shell, i));
    }
    add_touches(shell, vbd, matrix, sums);
    for (int k = 0; k < DN_RIGID; k++)
        rows[k] = matrix[k];
    dn_skyline factor = {DN_RIGID, firsts, rows};
    if (!films->dense->factor(&factor))
        return;
    films->dense->solve(&factor, sums);
    for (int i = shell->first_vertex; i < end; i++)
        dn_vbd_move_vertex(vbd, i,
                           wide_of(v3_add(v3_load(sums), v3_cross(v3_load(sums + 3), lever_of(shell, i)))));
    follow_corners(shell, vbd);
}

/* A vertex's last move, times its stiffness, is the force that was still unbalanced on it. */
static bool is_balanced(const dn_carton_shell *shell, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    double load = shell->load;
    for (const dn_film_constraint *t = films->touches.items; t < films->touches.items + films->touches.count;
         t++)
        if (t->kind == DN_TOUCH_SKIN &&
            (owns(shell, t->vertices[0]) || owns(shell, t->vertices[t->count - 1])))
            load += t->trial->now.pressure;
    for (int face = 0; face < DN_FACES; face++) {
        wide normal = wide_of(shell->object->frame.axes.axis[face / 2]), force = wide_all(0);
        for (int row = 1; row < dn_shell_cells(shell, face, 1); row++) {
            for (int column = 1; column < dn_shell_cells(shell, face, 0); column++) {
                int vertex = dn_shell_vertex(shell, face, column, row);
                wide move = films->target[vertex] - shell->earlier[vertex - shell->first_vertex];
                force += dn_block_apply(vbd->blocks[vertex], &move);
            }
        }
        if (fabs(wide_sum(normal * force)) > UNBALANCED_SHARE * load)
            return false;
    }
    return true;
}

void dn_shells_join(void *user, const dn_vbd *vbd, int sweeps, vec3 gravity)
{
    const dn_world *world = user;
    for (dn_carton_shell *shell = world->shells; shell < world->shells + world->shell_count; shell++) {
        if (sweeps == 0)
            begin(shell, vbd, gravity);
        if (sweeps == vbd->iterations)
            shell->is_converged = is_balanced(shell, vbd);
        if (!shell->def.fixed)
            move_rigidly(shell, vbd);
        if (sweeps == vbd->iterations - 1)
            memcpy(shell->earlier, vbd->films->target + shell->first_vertex,
                   (size_t)shell->vertex_count * sizeof(wide));
    }
}
