/* What a meshed carton adds to a step of Vertex Block Descent: its contents, its loads, and a rigid coarse
 * correction.
 *
 * A box is so stiff that one vertex can hardly move, so Gauss-Seidel sweeps alone would barely pass a force
 * on to the whole. The extra block is its rigid motion, which causes no strain. That conserves momentum at
 * any iteration count, and does not change the solution. */
#include "sim/dynamics/meshed_carton_step.h"

#include "sim/dynamics/world.h"

#include <string.h>

/* A face has converged when its residual force is within this fraction of the load on the carton. */
#define RESIDUAL_TOLERANCE 0.05
#define MIN_LOAD 0.1 /* N */

static wide along(const dn_meshed_carton *carton, wide vector)
{
    wide up = wide_of(carton->object->frame.axes.axis[2]);
    return up * wide_sum(up * vector);
}

/* Returns the part of the contents' motion or force that the corners take. */
static wide corner_part(const dn_meshed_carton *carton, wide vector)
{
    if (carton->def.contents_support == DN_CONTENTS_ON_FLOOR)
        vector -= along(carton, vector);
    return vector;
}

static vec3 lever_of(const dn_meshed_carton *carton, int vertex)
{
    return v3_sub(v3_of(carton->films->positions[vertex]), carton->origin);
}

/* Projects a stiffness between two points onto rigid motion. `first` and `second` are their lever arms. */
static void add_stiffness(double matrix[DN_RIGID_DOFS][DN_RIGID_DOFS], const wide block[3], vec3 first,
                          vec3 second)
{
    for (int k = 0; k < DN_RIGID_DOFS; k++) {
        wide move = k < 3 ? wide_all(0) : wide_of(v3_cross(m3_identity().axis[k - 3], second));
        vec3 force = v3_of(k < 3 ? block[k] : dn_block_apply(block, &move)), torque = v3_cross(first, force);
        for (int i = 0; i < 3; i++) {
            matrix[i][k] += force.at[i];
            matrix[3 + i][k] += torque.at[i];
        }
    }
}

/* The cups' forces are explicit. Adding a quarter of their stiffness on the change of motion keeps them
 * stable. */
static void load_vertex(dn_meshed_carton *carton, const dn_vbd *vbd, int own)
{
    int vertex = carton->first_vertex + own;
    double step = vbd->films->step, spring = carton->springs[own] / 4, column = carton->contents_masses[own];
    wide velocity = vbd->films->velocities[vertex];
    vbd->inertial_forces[vertex] += carton->forces[own] + velocity * (spring * step) +
                                    along(carton, wide_of(carton->gravity) + velocity * (1 / step)) * column;
    vbd->inertial_forces[vertex] += carton->centripetal * column;
    for (int k = 0; k < 3 && spring + column > 0; k++) {
        wide axis = wide_of(m3_identity().axis[k]);
        vbd->inertias[vertex][k] += axis * spring + along(carton, axis) * (column / (step * step));
    }
    carton->load += v3_length(v3_of(carton->forces[own]));
}

/* Lumps a corner's row of the contents' mass matrix into its own block. */
static void attach_contents(dn_meshed_carton *carton, const dn_vbd *vbd, int corner)
{
    int vertex = carton->corners[corner];
    double rate = 1 / vbd->films->step;
    for (int other = 0; other < DN_CORNERS; other++) {
        double mass = carton->contents[corner][other];
        wide block[3];
        for (int k = 0; k < 3; k++) {
            block[k] = corner_part(carton, wide_of(m3_identity().axis[k])) * (mass * rate * rate);
            vbd->inertias[vertex][k] += block[k];
        }
        add_stiffness(carton->inertia, block, lever_of(carton, vertex),
                      lever_of(carton, carton->corners[other]));
        vbd->inertial_forces[vertex] +=
            corner_part(carton,
                        wide_of(carton->gravity) + vbd->films->velocities[carton->corners[other]] * rate) *
            mass;
    }
    carton->corner_forces[corner] = vbd->inertial_forces[vertex];
}

/* Corrects each corner's force for the lumping, from how the other corners have moved. */
static void update_corner_forces(const dn_meshed_carton *carton, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    wide moves[DN_CORNERS];
    for (int k = 0; k < DN_CORNERS; k++)
        moves[k] = films->x_iterate[carton->corners[k]] - films->positions[carton->corners[k]];
    for (int corner = 0; corner < DN_CORNERS; corner++) {
        wide lead = wide_all(0);
        for (int other = 0; other < DN_CORNERS; other++)
            lead += (moves[corner] - moves[other]) * carton->contents[corner][other];
        vbd->inertial_forces[carton->corners[corner]] =
            carton->corner_forces[corner] + corner_part(carton, lead) / (films->step * films->step);
    }
}

static void begin(dn_meshed_carton *carton, const dn_vbd *vbd, vec3 gravity)
{
    carton->gravity = gravity;
    carton->origin = carton->object->centre;
    carton->load = MIN_LOAD + carton->object->mass.mass * v3_length(gravity);
    vec3 up = carton->object->frame.axes.axis[2], tilting = v3_cross(carton->object->angular_velocity, up);
    carton->centripetal =
        wide_of(up) * (v3_dot(tilting, tilting) * (carton->def.contents_centre[2] + carton->inner.z / 2));
    memset(carton->inertia, 0, sizeof carton->inertia);
    for (int own = 0, vertex = carton->first_vertex; own < carton->vertex_count; own++, vertex++) {
        load_vertex(carton, vbd, own);
        if (!carton->def.fixed)
            add_stiffness(carton->inertia, vbd->inertias[vertex], lever_of(carton, vertex),
                          lever_of(carton, vertex));
    }
    for (int corner = 0; corner < DN_CORNERS; corner++)
        attach_contents(carton, vbd, corner);
    dn_meshed_carton_clear_loads(carton);
}

static void add_force(double sums[DN_RIGID_DOFS], vec3 force, vec3 lever)
{
    v3_store(sums, v3_add(v3_load(sums), force));
    v3_store(sums + 3, v3_add(v3_load(sums + 3), v3_cross(lever, force)));
}

static bool owns(const dn_meshed_carton *carton, int vertex)
{
    return vertex >= carton->first_vertex && vertex < carton->first_vertex + carton->vertex_count;
}

static void add_constraints(const dn_meshed_carton *carton, const dn_vbd *vbd,
                            double matrix[DN_RIGID_DOFS][DN_RIGID_DOFS], double forces[DN_RIGID_DOFS])
{
    for (int i = 0; i < vbd->films->constraints.count; i++) {
        const dn_film_constraint *constraint = &vbd->films->constraints.items[i];
        double side = 0;
        vec3 lever = v3(0, 0, 0);
        for (int k = 0; !vbd->are_inactive[i] && k < constraint->count; k++)
            if (owns(carton, constraint->vertices[k])) {
                side += constraint->weights[k];

                lever = v3_mul_add(lever, lever_of(carton, constraint->vertices[k]), constraint->weights[k]);
            }
        if (side == 0)
            continue;
        lever = v3_scale(lever, 1 / side);
        add_stiffness(matrix, constraint->stiffness, lever, lever);
        add_force(
            forces,
            v3_of((constraint->force - dn_block_apply(constraint->stiffness, &vbd->displacements[i])) * side),
            lever);
    }
}

static void move_rigidly(const dn_meshed_carton *carton, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    int end = carton->first_vertex + carton->vertex_count, firsts[DN_RIGID_DOFS] = {0};
    double matrix[DN_RIGID_DOFS][DN_RIGID_DOFS], *rows[DN_RIGID_DOFS], sums[DN_RIGID_DOFS] = {0};
    memcpy(matrix, carton->inertia, sizeof matrix);
    update_corner_forces(carton, vbd);
    for (int i = carton->first_vertex; i < end; i++) {
        wide move = films->x_iterate[i] - films->positions[i];
        add_force(sums, v3_of(vbd->inertial_forces[i] - dn_block_apply(vbd->inertias[i], &move)),
                  lever_of(carton, i));
    }
    add_constraints(carton, vbd, matrix, sums);
    for (int k = 0; k < DN_RIGID_DOFS; k++)
        rows[k] = matrix[k];
    dn_skyline factor = {DN_RIGID_DOFS, firsts, rows};
    if (!films->dense->factor(&factor))
        return;
    films->dense->solve(&factor, sums);
    for (int i = carton->first_vertex; i < end; i++)
        dn_vbd_move_vertex(vbd, i,
                           wide_of(v3_add(v3_load(sums), v3_cross(v3_load(sums + 3), lever_of(carton, i)))));
    update_corner_forces(carton, vbd);
}

/* Estimates a vertex's residual force as its last move times its Hessian block. */
static bool has_converged(const dn_meshed_carton *carton, const dn_vbd *vbd)
{
    const dn_films *films = vbd->films;
    double load = carton->load;
    for (const dn_film_constraint *t = films->constraints.items;
         t < films->constraints.items + films->constraints.count; t++)
        if (t->kind == DN_CONSTRAINT_CONTACT &&
            (owns(carton, t->vertices[0]) || owns(carton, t->vertices[t->count - 1])))
            load += t->cache->now.normal_force;
    for (int face = 0; face < DN_FACES; face++) {
        wide normal = wide_of(carton->object->frame.axes.axis[face / 2]), force = wide_all(0);
        for (int row = 1; row < dn_meshed_carton_cells(carton, face, 1); row++) {
            for (int column = 1; column < dn_meshed_carton_cells(carton, face, 0); column++) {
                int vertex = dn_meshed_carton_vertex(carton, face, column, row);
                wide move = films->x_iterate[vertex] - carton->previous[vertex - carton->first_vertex];
                force += dn_block_apply(vbd->blocks[vertex], &move);
            }
        }
        if (fabs(wide_sum(normal * force)) > RESIDUAL_TOLERANCE * load)
            return false;
    }
    return true;
}

void dn_meshed_cartons_join(void *user, const dn_vbd *vbd, int sweeps, vec3 gravity)
{
    const dn_world *world = user;
    for (dn_meshed_carton *carton = world->meshed_cartons;
         carton < world->meshed_cartons + world->meshed_count; carton++) {
        if (sweeps == 0)
            begin(carton, vbd, gravity);
        if (sweeps == vbd->iterations)
            carton->is_converged = has_converged(carton, vbd);
        if (!carton->def.fixed)
            move_rigidly(carton, vbd);
        if (sweeps == vbd->iterations - 1)
            memcpy(carton->previous, vbd->films->x_iterate + carton->first_vertex,
                   (size_t)carton->vertex_count * sizeof(wide));
    }
}
