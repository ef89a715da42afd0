/* Adds the films to a world that has its other objects, and refuses a film that starts in penetration. */
#include "sim/dynamics/film_create.h"

#include "core/base/text.h"
#include "sim/dynamics/meshed_carton_create.h"
#include "sim/dynamics/meshed_carton_step.h"
#include "sim/dynamics/world.h"
#include "sim/film/bonds.h"
#include "sim/film/ccd.h"
#include "sim/film/constraint_set.h"
#include "sim/film/penetration.h"

#include <string.h>

enum {
    MAX_SUPPORTS = 20000
};

/* A film that starts nearer than this fraction of its contact distance counts as penetrating. */
#define MIN_INITIAL_SEPARATION 0.5

#define MAX_VBD_STEP 0.00125 /* s */

static int find_solid(const void *user, const char *name)
{
    const dn_world *world = user;
    int index = dn_world_find(world, name);
    return index < world->solid_count ? index : -1;
}

void dn_films_add(dn_context *context, dn_world *world, const dn_film_def *defs, const char *const *prefixes,
                  const dn_placement *starts, int constraint_capacity)
{
    dn_obstacle *obstacles = DN_POOL_NEW(context, &world->pool, dn_obstacle, world->solid_count);
    for (int i = 0; i < world->solid_count; i++) {
        const dn_object *object = &world->objects[i];
        obstacles[i] = (dn_obstacle){.shape = &object->shape,
                                     .modes = &object->modes,
                                     .mass = &object->mass,
                                     .friction = object->friction,
                                     .rubber_modulus = object->rubber_modulus,
                                     .motion = object->motion,
                                     .start.place = starts[i]};
        /* A meshed carton is no obstacle, but keeps its index in the list. */
        if (object->meshed) {
            dn_body_shape none = {.pieces = object->shape.pieces};
            obstacles[i].shape = DN_POOL_COPY(context, &world->pool, &none, 1);
            obstacles[i].motion = DN_MOTION_STATIC;
        }
    }
    dn_films_def def = {defs,
                        prefixes,
                        world->object_count - world->rigid_count + world->meshed_count,
                        obstacles,
                        world->solid_count,
                        find_solid,
                        world,
                        constraint_capacity,
                        (int)dn_min(world->contact_capacity, MAX_SUPPORTS)};
    world->films = dn_films_build(context, &world->pool, &def);
    for (int i = 1; i < def.film_count; i++)
        if (defs[i].solver != defs[0].solver)
            dn_fail(context, DN_INVALID_INPUT,
                    "%ssolver is not the same as %ssolver; give all of a world's films one", prefixes[i],
                    prefixes[0]);
    for (int i = 0; i < world->meshed_count; i++)
        dn_meshed_carton_build(context, &world->pool, &world->meshed_cartons[i], world->films, i);
    if (world->meshed_count > 0) {
        world->vbd = dn_vbd_build(context, &world->pool, world->films);
        world->vbd->join = dn_meshed_cartons_join;
        world->vbd->user = world;
        world->film_substeps = 1;
    } else if (defs[0].solver == DN_FILM_VBD) {
        world->vbd = dn_vbd_build(context, &world->pool, world->films);
        world->film_substeps =
            (int)dn_clamp(floor(MAX_VBD_STEP / world->substep + 1e-6), 1, world->film_substeps);
    } else {
        world->barrier =
            dn_barrier_build(context, &world->pool, world->films, world->film_substeps * world->substep);
    }
}

static void refuse_self_contact(dn_context *context, const dn_world *world, const char *const *prefixes,
                                int film, int other)
{
    if (dn_film_partner(world, other) == world->rigid_count + film)
        dn_fail(context, DN_INVALID_INPUT,
                "%smesh touches or crosses itself, as at a vertex in the middle of another triangle's edge; "
                "split the triangles there, part its layers by the thickness, or turn self_contact off",
                prefixes[film]);
}

static const char *name_of(dn_context *context, const dn_world *world, int other)
{
    int index = dn_film_partner(world, other);
    return *world->objects[index].name ? dn_format(context, "\"%s\"", world->objects[index].name)
                                       : dn_format(context, "object %d", index);
}

static void refuse_meshed_carton(dn_context *context, const dn_world *world, const char *prefix, int other)
{
    if (world->meshed_count > 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%sposition puts the carton inside %s; move it clear, as a vbd carton is never let out",
                prefix, name_of(context, world, other));
}

void dn_films_start(dn_context *context, dn_world *world, const char *const *prefixes)
{
    dn_films *films = world->films;
    size_t bytes = (size_t)films->sheet.vertex_count * sizeof(wide);
    memcpy(films->positions, films->x_feasible, bytes);
    memcpy(films->velocities, films->x_iterate, bytes);
    for (int film = 0, other = 0; film < films->sheet.film_count; film++) {
        double depth = dn_film_penetration(films, film, &other);
        if (depth > 1e-9)
            refuse_meshed_carton(context, world, prefixes[film], other);
        if (depth > 1e-9)
            refuse_self_contact(context, world, prefixes, film, other);
        if (depth > 1e-9)
            dn_fail(context, DN_INVALID_INPUT,
                    "%sposition puts the film %.3g mm inside %s; move it clear, as a film is never let out",
                    prefixes[film], 1e3 * depth, name_of(context, world, other));
    }
    films->step = world->step;
    dn_constraint_set_warm_start(films);
    dn_ccd_result clearance = dn_films_ccd(films);
    if (clearance.distance_ratio < MIN_INITIAL_SEPARATION)
        refuse_meshed_carton(context, world, prefixes[clearance.film], clearance.other);
    if (clearance.distance_ratio < MIN_INITIAL_SEPARATION)
        refuse_self_contact(context, world, prefixes, clearance.film, clearance.other);
    if (clearance.distance_ratio < MIN_INITIAL_SEPARATION)
        dn_fail(
            context, DN_INVALID_INPUT,
            "%sposition puts the film's face inside %s; it is that of the mid-surface, so move it clear by "
            "half the thickness, %g m, or more",
            prefixes[clearance.film], name_of(context, world, clearance.other),
            films->sheet.films[clearance.film].def.thickness / 2);
    world->films_start_in_contact = films->constraints.count > films->pin_count;
    if (films->bonds)
        dn_bonds_start(context, films, prefixes);
}
