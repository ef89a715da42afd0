/* Queries on a world's films. */
#include "sim/dynamics/film_query.h"

#include "core/base/sized.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"

static const dn_film *film_at(const dn_world *world, int object)
{
    return dn_object_at(world, object) && object >= world->rigid_count
               ? &world->films->sheet.films[object - world->rigid_count]
               : NULL;
}

static vec3 mean_of(const dn_sheet *sheet, const dn_film *film, const wide *values)
{
    wide sum = wide_all(0);
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++)
        sum += values[i] * sheet->areas[i];
    return v3_of(sum / film->area);
}

void dn_film_describe(const dn_world *world, int object, dn_object_state *state)
{
    const dn_films *films = world->films;
    const dn_film *film = film_at(world, object);
    int first = film->first_triangle, end = first + film->triangle_count;
    vec3 centre = mean_of(&films->sheet, film, films->positions), momentum = v3(0, 0, 0);
    mat3 inertia = {0};
    state->energy = dn_membrane_energy(&films->membrane, films->positions, first, end) +
                    dn_bending_energy(&films->bending, films->positions, first, end);
    for (int i = film->first_vertex; i < film->first_vertex + film->vertex_count; i++) {
        double mass = dn_vertex_mass(&films->sheet, i);
        vec3 lever = v3_sub(v3_of(films->positions[i]), centre), velocity = v3_of(films->velocities[i]);
        momentum = v3_mul_add(momentum, v3_cross(lever, velocity), mass);
        state->energy += mass * v3_dot(velocity, velocity) / 2;
        dn_inertia_add(&inertia, mass, lever);
    }
    mat3 inverse = m3_inverse(&inertia);
    state->motion = DN_MOTION_DYNAMIC;
    state->mass = film->mass;
    state->pose = (dn_pose){{centre.x, centre.y, centre.z}, {1, 0, 0, 0}};
    v3_store(state->centre_of_mass, centre);
    v3_store(state->velocity, mean_of(&films->sheet, film, films->velocities));
    v3_store(state->angular_momentum, momentum);
    v3_store(state->angular_velocity, m3_mul(&inverse, momentum));
}

void dn_film_triangulate(const dn_world *world, int object, dn_surface_info *info, double *vertices,
                         uint32_t *triangles)
{
    const dn_meshed_carton *carton = world->objects[object].meshed;
    const dn_film *film =
        carton ? dn_film_of(&world->films->sheet, carton->first_vertex) : film_at(world, object);
    info->vertex_count = (size_t)film->vertex_count;
    info->triangle_count = (size_t)film->triangle_count;
    for (int i = 0; vertices && i < film->vertex_count; i++)
        v3_store(vertices + 3 * (size_t)i, v3_of(world->films->positions[film->first_vertex + i]));
    if (carton && vertices)
        dn_meshed_carton_inflate(carton, vertices);
    for (int i = 0; triangles && i < 3 * film->triangle_count; i++)
        triangles[i] = (uint32_t)(world->films->sheet.triangles[film->first_triangle + i / 3][i % 3] -
                                  film->first_vertex);
}

bool dn_world_get_film(const dn_world *world, int film, dn_film_state *state)
{
    if (!film_at(world, film))
        return false;
    const dn_film_stats *vars = &world->films->film_stats[film - world->rigid_count];
    dn_film_state ours = {sizeof ours,
                          vars->stretch,
                          vars->depth,
                          (size_t)vars->contact_count,
                          (size_t)world->films->stats->iterations,
                          .pin_force = {0}};
    if (world->films->bonds)
        dn_bonds_describe(world->films, film - world->rigid_count, &ours);
    v3_store(ours.pin_force, vars->pin_force);
    dn_sized_copy(state, &ours);
    return true;
}

bool dn_world_get_wet_out(const dn_world *world, int film, double *wet_outs)
{
    const dn_film *own = film_at(world, film);
    for (int i = 0; own && wet_outs && i < own->vertex_count; i++) {
        const dn_bond_state *bond =
            world->films->bonds ? &world->films->bonds->states[own->first_vertex + i] : NULL;
        wet_outs[i] = bond && bond->bonded_to > 0 ? bond->wet_out : 0;
    }
    return own != NULL;
}

bool dn_world_get_film_wrench(const dn_world *world, int film, int object, double force[3], double torque[3])
{
    const dn_film *other = film_at(world, object);
    if (!film_at(world, film) || !(other || (object >= 0 && object < world->solid_count)))
        return false;
    dn_wrench wrench = *dn_wrench_of(world->films, film - world->rigid_count,
                                     other ? object - world->rigid_count + world->solid_count : object);
    /* The wrench on a film is stored about the origin. */
    if (other)
        wrench.torque =
            v3_sub(wrench.torque,
                   v3_cross(mean_of(&world->films->sheet, other, world->films->positions), wrench.force));
    if (force)
        v3_store(force, wrench.force);
    if (torque)
        v3_store(torque, wrench.torque);
    return true;
}
