/* Creates a world: validates its def, builds its objects, and allocates all that stepping needs. */
#include "sim/dynamics/create.h"

#include "core/base/text.h"
#include "sim/carton/parameters.h"
#include "sim/dynamics/film_create.h"
#include "sim/dynamics/meshed_carton_create.h"
#include "sim/dynamics/parameters.h"
#include "sim/dynamics/size.h"
#include "sim/dynamics/state.h"
#include "sim/dynamics/world.h"
#include "sim/suction/parameters.h"

#include <string.h>

enum {
    MAX_SUBSTEPS = 100000,
    CONTACTS_PER_FACE = 4, /* besides one for each mode */
    CONTACTS_PER_PIECE = 24,
    ENTRIES_PER_CONTACT = 300 /* in the Hessian, where a dense one would be too large */
};

/* An object's initial conditions, kept here until the state vector exists. */
typedef struct start {
    dn_placement place;
    vec3 velocity, rate;
} start;

typedef struct builder {
    dn_world_def def;
    dn_world *world;
    start *starts;
    dn_carton_def *cartons;
    dn_film_def *films;
    const char **film_prefixes;
    int meshed_vertices;
} builder;

/* Returns the prefix for a field's name in messages about the object. */
static const char *add_object(dn_context *context, builder *b, dn_object_kind kind, const char *list,
                              size_t index, const char *name, dn_object **added)
{
    dn_world *world = b->world;
    dn_poll(context);
    if (name && *name && dn_world_find(world, name) >= 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%s[%zu].name is \"%s\", which another object has; give each its own", list, index, name);
    name = name ? name : "";
    *added = &world->objects[world->object_count++];
    **added = (dn_object){.name = DN_POOL_COPY(context, &world->pool, name, strlen(name) + 1),
                          .kind = kind,
                          .impedance_faces = ~0U};
    return *name ? dn_format(context, "%s.", name) : dn_format(context, "%s[%zu].", list, index);
}

static void set_start(builder *b, const dn_object *object, dn_keyframe pose, const double velocity[3],
                      const double rate[3])
{
    b->starts[dn_object_index(b->world, object)] = (start){
        {v3_load(pose.position), q_from_degrees(v3_load(pose.rotation))}, v3_load(velocity), v3_load(rate)};
}

static void refuse_stray_motion(dn_context *context, const char *prefix, bool is_free,
                                const double velocity[3], const double rate[3], const char *remedy)
{
    if (!is_free && v3_length(v3_load(velocity)) + v3_length(v3_load(rate)) > 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%svelocity or angular_velocity is given, but forces do not move it; %s", prefix, remedy);
}

static void add_body(dn_context *context, builder *b, size_t index)
{
    dn_body_def def;
    dn_body_def_init(&def, sizeof def);
    dn_adopt_def(context, &def, b->def.bodies[index], dn_format(context, "bodies[%zu]: the ", index), "body");
    dn_object *body = NULL;
    const char *prefix = add_object(context, b, DN_OBJECT_BODY, "bodies", index, def.name, &body);
    dn_require_valid(context, dn_body_table(), &def, prefix);
    if (!dn_body_shape_name(def.shape))
        dn_fail(context, DN_INVALID_INPUT, "%sshape is %d; it must be a dn_shape_kind", prefix, def.shape);
    dn_require_valid(context, dn_body_shape_table((dn_shape_kind)def.shape), &def,
                     dn_format(context, "%sshape.%s.", prefix, dn_body_shape_name(def.shape)));
    if (def.shape == DN_SHAPE_PLANE && def.motion == DN_MOTION_DYNAMIC)
        dn_fail(context, DN_INVALID_INPUT,
                "%smotion is dynamic, but a plane has no mass; it must be static or kinematic", prefix);
    if ((def.drive_count > 0 || def.chirp) && def.motion != DN_MOTION_KINEMATIC)
        dn_fail(context, DN_INVALID_INPUT, "%sdrive or chirp is given, so its motion must be kinematic",
                prefix);
    refuse_stray_motion(context, prefix, def.motion == DN_MOTION_DYNAMIC, def.velocity, def.angular_velocity,
                        "make its motion dynamic, or give it a drive");
    body->motion = (dn_motion)def.motion;
    body->friction = def.friction;
    if (def.rubber_modulus != DN_AUTO && def.shape != DN_SHAPE_CYLINDER && def.shape != DN_SHAPE_CAPSULE)
        dn_fail(context, DN_INVALID_INPUT,
                "%srubber_modulus is given, but only a cylinder or a capsule is a roller; leave it out",
                prefix);
    body->rubber_modulus = def.rubber_modulus == DN_AUTO ? 0 : def.rubber_modulus;
    body->shape = dn_body_shape_build(context, &b->world->pool, &def, prefix);
    if (body->motion == DN_MOTION_DYNAMIC)
        body->mass = dn_body_mass(context, &body->shape, &def, prefix);
    if (body->motion == DN_MOTION_KINEMATIC)
        body->drive =
            dn_drive_build(context, &b->world->pool, prefix, dn_keyframe_at(def.position, def.rotation),
                           def.drive, def.drive_count, def.chirp);
    set_start(b, body, dn_keyframe_at(def.position, def.rotation), def.velocity, def.angular_velocity);
}

/* A meshed carton shortens the substep, which everything else is built for, so cartons are read first. */
static void adopt_cartons(dn_context *context, builder *b)
{
    b->cartons = DN_NEW(context, dn_carton_def, b->def.carton_count);
    for (size_t i = 0; i < b->def.carton_count; i++) {
        dn_carton_def *def = &b->cartons[i];
        dn_carton_def_init(def, sizeof *def);
        dn_adopt_def(context, def, b->def.cartons[i], dn_format(context, "cartons[%zu]: the ", i), "carton");
        if (def->solver == DN_CARTON_VBD && def->shell_step >= b->def.step / MAX_SUBSTEPS)
            b->def.substep = dn_min(b->def.substep, def->shell_step);
    }
}

static void add_meshed_carton(dn_context *context, builder *b, dn_object *carton, const dn_carton_def *def,
                              const char *prefix)
{
    dn_world *world = b->world;
    if (b->def.film_count > 0)
        dn_fail(context, DN_INVALID_INPUT,
                "%ssolver is vbd, which cannot share a world with films; make it modal, or leave them out",
                prefix);
    if (def->shell_step < b->def.step / MAX_SUBSTEPS)
        dn_fail(context, DN_LIMIT_EXCEEDED,
                "%sshell_step is %g; it must be at least %g s, a %dth of the step", prefix, def->shell_step,
                b->def.step / MAX_SUBSTEPS, MAX_SUBSTEPS);
    if (!world->meshed_cartons)
        world->meshed_cartons = DN_POOL_NEW(context, &world->pool, dn_meshed_carton, b->def.carton_count);
    carton->meshed = &world->meshed_cartons[world->meshed_count];
    *carton->meshed = (dn_meshed_carton){.object = carton, .def = *def};
    carton->meshed->def.name = NULL;
    carton->inverse_inertia = m3_inverse(&carton->mass.inertia);
    b->film_prefixes[world->meshed_count] = prefix;
    b->films[world->meshed_count++] =
        dn_meshed_carton_plan(context, carton->meshed, prefix, &b->meshed_vertices);
}

static void add_carton(dn_context *context, builder *b, size_t index)
{
    dn_world *world = b->world;
    dn_carton_def *def = &b->cartons[index];
    dn_object *carton = NULL;
    const char *prefix = add_object(context, b, DN_OBJECT_CARTON, "cartons", index, def->name, &carton);
    dn_carton_def_resolve(context, def, prefix);
    refuse_stray_motion(context, prefix, !def->fixed, def->velocity, def->angular_velocity,
                        "set fixed to false");
    carton->motion = def->fixed ? DN_MOTION_STATIC : DN_MOTION_DYNAMIC;
    carton->friction = def->friction;
    carton->porosity = def->porosity;
    dn_body_def box = {.shape = DN_SHAPE_BOX, .sides = {def->sides[0], def->sides[1], def->sides[2]}};
    carton->shape = dn_body_shape_build(context, &world->pool, &box, prefix);
    carton->modes = dn_modes_outline(def, &carton->mass);
    carton->residual_flexibility =
        DN_POOL_NEW(context, &world->pool, double, DN_FACES * b->def.gripper_count);
    carton->loads = DN_POOL_NEW(context, &world->pool, double, 4 * carton->modes.count);
    carton->q = carton->loads + carton->modes.count;
    carton->q_rates = carton->q + carton->modes.count;
    carton->scratch = carton->q_rates + carton->modes.count;
    world->max_face_modes = (int)dn_max(world->max_face_modes, carton->modes.per_face);
    if (def->solver == DN_CARTON_VBD)
        add_meshed_carton(context, b, carton, def, prefix);
    set_start(b, carton, dn_keyframe_at(def->position, def->rotation), def->velocity, def->angular_velocity);
}

static void add_gripper(dn_context *context, builder *b, size_t index)
{
    dn_world *world = b->world;
    dn_gripper_def def;
    dn_gripper_def_init(&def, sizeof def);
    dn_adopt_def(context, &def, b->def.grippers[index], dn_format(context, "grippers[%zu]: the ", index),
                 "gripper");
    dn_object *tool = NULL;
    const char *prefix = add_object(context, b, DN_OBJECT_GRIPPER, "grippers", index, def.name, &tool);
    dn_gripper_def_check(context, &def, prefix);
    def.ejectors = dn_gripper_ejectors(&def);
    tool->motion = DN_MOTION_KINEMATIC;
    tool->drive = dn_drive_build(context, &world->pool, prefix, dn_keyframe_at(def.position, def.rotation),
                                 def.drive, def.drive_count, def.chirp);
    if (def.trajectory)
        dn_drive_follow(context, &world->pool, prefix, &tool->drive, def.trajectory);
    tool->gripper = DN_POOL_NEW(context, &world->pool, dn_gripper, 1);
    *tool->gripper =
        dn_gripper_build(context, &world->pool, &def, prefix, world->max_face_modes, world->substep);
}

/* The eigenproblem is slow, so it waits until the rest of the input has been checked. */
static void build_modal_basis(dn_context *context, builder *b, size_t index)
{
    dn_world *world = b->world;
    const dn_carton_def *def = &b->cartons[index];
    dn_object *carton = &world->objects[b->def.body_count + index];
    carton->modes = dn_modes_build(context, &world->pool, def, world->substep, &(dn_mass){0});
    for (size_t i = 0; i < b->def.gripper_count; i++) {
        const dn_object *tool = &world->objects[(size_t)world->solid_count + i];
        double radius = tool->gripper->cups.radius,
               *residual_flexibility = carton->residual_flexibility + DN_FACES * i;
        bool same_radius = i > 0 && tool[-1].gripper->cups.radius == radius; /* saves a long sum */
        for (int face = 0; face < DN_FACES; face += 2)
            residual_flexibility[face] = residual_flexibility[face + 1] =
                same_radius ? residual_flexibility[face - DN_FACES]
                            : dn_residual_flexibility(def, face, radius);
        dn_poll(context);
    }
}

static void add_film(dn_context *context, builder *b, size_t index)
{
    dn_film_def *def = &b->films[index];
    dn_film_def_init(def, sizeof *def);
    dn_adopt_def(context, def, b->def.films[index], dn_format(context, "films[%zu]: the ", index), "film");
    dn_object *film = NULL;
    b->film_prefixes[index] = add_object(context, b, DN_OBJECT_FILM, "films", index, def->name, &film);
    dn_film_def_resolve(context, def, b->film_prefixes[index]);
}

static void add_load(dn_context *context, builder *b, size_t index)
{
    dn_load *load = &b->world->loads[b->world->load_count++];
    const dn_load_def *def = &load->def;
    const char *prefix = dn_format(context, "loads[%zu].", index);
    dn_poll(context);
    dn_load_def_init(&load->def, sizeof load->def);
    dn_adopt_def(context, &load->def, b->def.loads[index], dn_format(context, "loads[%zu]: the ", index),
                 "load");
    dn_require_valid(context, dn_load_table(), def, prefix);
    int target = dn_world_find(b->world, def->on);
    load->object = target >= 0 ? &b->world->objects[target] : NULL;
    if (!load->object ||
        !(load->object->kind == DN_OBJECT_CARTON || load->object->motion == DN_MOTION_DYNAMIC))
        dn_fail(context, DN_INVALID_INPUT,
                "%son is \"%s\"; it must be the name of a carton or a dynamic body", prefix,
                def->on ? def->on : "");
    if (def->face != -1 && (!dn_face_name(def->face) || load->object->kind != DN_OBJECT_CARTON))
        dn_fail(context, DN_INVALID_INPUT,
                "%sface must be one of the six of a carton; leave it out for a body", prefix);
    if (def->face == -1 && def->pressure != 0)
        dn_fail(context, DN_INVALID_INPUT, "%spressure is %g, but there is no face; give one, such as \"+z\"",
                prefix, def->pressure);
    for (int which = 0; def->face >= 0 && which < 2; which++) {
        int axis = dn_face_axis(def->face, which);
        double half = load->object->modes.sides.at[axis] / 2;
        if (fabs(def->point[axis]) > half * (1 + 1e-9))
            dn_fail(context, DN_INVALID_INPUT,
                    "%spoint holds %g, which is off the face; it must be from %g to %g m", prefix,
                    def->point[axis], -half, half);
    }
    if (def->end != DN_AUTO && def->end < def->start)
        dn_fail(context, DN_INVALID_INPUT, "%send is %g; it must be from the start, %g s, on", prefix,
                def->end, def->start);
    load->def.on = NULL;
}

static void allocate_solver(dn_context *context, builder *b)
{
    dn_world *world = b->world;
    dn_solver *solver = &world->solver;
    size_t size = 0, largest = 0, contacts = 0, cups = 0, static_pieces = 0;
    for (dn_object *object = world->objects; object < world->objects + world->object_count; object++) {
        size_t own = DN_RIGID_DOFS + (size_t)object->modes.count;
        cups += object->gripper ? (size_t)object->gripper->cups.count : 0;
        if (!dn_object_responds(object)) {
            static_pieces += (size_t)object->shape.count;
            continue;
        }
        size += own;
        largest = own > largest ? own : largest;
        contacts += object->kind == DN_OBJECT_CARTON
                        ? DN_FACES * (size_t)(CONTACTS_PER_FACE + object->modes.per_face)
                        : CONTACTS_PER_PIECE * (size_t)(object->shape.count + 1);
        object->impedance = DN_POOL_NEW(context, &world->pool, double, own *own);
        object->inverse_inertia = m3_inverse(&object->mass.inertia);
    }
    contacts += contacts > 0 ? (CONTACTS_PER_PIECE / 2) * static_pieces : 0;
    world->contact_capacity =
        b->def.max_contacts > 0 ? b->def.max_contacts : (int)dn_min((double)contacts, 1e6);
    world->contacts = DN_POOL_NEW(context, &world->pool, dn_contact, world->contact_capacity);
    world->modal_jacobians =
        DN_POOL_NEW(context, &world->pool, double, 2 * world->contact_capacity * world->max_face_modes);
    world->cup_contacts = DN_POOL_NEW(context, &world->pool, dn_cup_contact, cups);
    size_t whole = size * (size + 1) / 2,
           banded = 4 * largest * largest + ENTRIES_PER_CONTACT * (size_t)world->contact_capacity;
    solver->capacity = whole < banded ? whole : banded;
    /* A skyline row's pointer stands before its first entry, so the array has room in front. */
    solver->entries = DN_POOL_NEW(context, &world->pool, double, size + solver->capacity) + size;
    solver->order = DN_POOL_NEW(context, &world->pool, dn_object *, world->solid_count);
    solver->hessian = (dn_skyline){0, DN_POOL_NEW(context, &world->pool, int, size),
                                   DN_POOL_NEW(context, &world->pool, double *, size)};
    solver->delta_v = DN_POOL_NEW(context, &world->pool, double, (6 + DN_MAX_SLIDERS) * size);
    solver->free_delta_v = solver->delta_v + size;
    solver->gradient = solver->free_delta_v + size;
    solver->direction = solver->gradient + size;
    solver->start = solver->direction + size;
    solver->difference = solver->start + size;
    solver->responses = solver->difference + size;
    solver->cup_dofs = DN_POOL_NEW(context, &world->pool, int, DN_MAX_CUP_DOFS);
    solver->cup_values = DN_POOL_NEW(context, &world->pool, double, DN_MAX_CUP_DOFS);
}

/* Returns the initial pose of each rigid object, at its centre of mass. */
static dn_placement *initial_poses(dn_context *context, const builder *b)
{
    dn_placement *poses = DN_NEW(context, dn_placement, b->world->rigid_count);
    for (int i = 0; i < b->world->rigid_count; i++) {
        const dn_object *object = &b->world->objects[i];
        poses[i] =
            object->motion == DN_MOTION_KINEMATIC ? dn_drive_at(&object->drive, 0) : b->starts[i].place;
        poses[i].position = v3_add(poses[i].position, q_rotate(poses[i].rotation, object->mass.centre));
    }
    return poses;
}

static void set_initial_state(const builder *b, const dn_placement *poses)
{
    dn_world *world = b->world;
    for (int i = 0; i < world->rigid_count; i++) {
        const dn_object *object = &world->objects[i];
        const start *s = &b->starts[i];
        dn_placement place = object->state->place = poses[i];
        object->state->velocity = s->velocity;
        object->state->momentum = q_rotate(
            place.rotation, m3_mul(&object->mass.inertia, q_rotate(q_inverse(place.rotation), s->rate)));
    }
    memcpy(world->initial_state, world->state_vector, world->fixed_state_count * sizeof(double));
    dn_world_reset(world);
}

static double longest_substep(const dn_world_def *def)
{
    return def->film_count > 0 ? dn_min(def->substep, def->film_step) : def->substep;
}

static void check_def(dn_context *context, const dn_world_def *def)
{
    dn_require_valid(context, dn_world_table(), def, "");
    if ((def->body_count && !def->bodies) || (def->carton_count && !def->cartons) ||
        (def->gripper_count && !def->grippers) || (def->load_count && !def->loads) ||
        (def->film_count && !def->films))
        dn_fail(context, DN_INVALID_INPUT, "a list of the world's def is NULL, but its count is not 0");
    dn_world_check_size(context, def);
    if (def->step / longest_substep(def) > MAX_SUBSTEPS)
        dn_fail(context, DN_LIMIT_EXCEEDED, "%s is %g; it must be at least %g s, a %dth of the step",
                longest_substep(def) < def->substep ? "film_step" : "substep", longest_substep(def),
                def->step / MAX_SUBSTEPS, MAX_SUBSTEPS);
}

dn_world *dn_world_build(dn_context *context, const dn_world_def *def)
{
    builder b = {0};
    dn_world_def_init(&b.def, sizeof b.def);
    dn_adopt_def(context, &b.def, def, "the world's ", "world");
    check_def(context, &b.def);
    adopt_cartons(context, &b);
    size_t objects = b.def.body_count + b.def.carton_count + b.def.gripper_count + b.def.film_count;
    dn_world *world = b.world = DN_NEW(context, dn_world, 1);
    dn_pool_adopt(context, &world->pool, world);
    world->dense = dn_dense_best();
    world->step = b.def.step;
    world->substeps = (int)dn_max(ceil(b.def.step / longest_substep(&b.def) - 1e-6), 1);
    world->substep = world->step / world->substeps;
    world->film_substeps = (int)dn_clamp(floor(b.def.film_step / world->substep + 1e-6), 1, world->substeps);
    world->film_iterations = b.def.film_iterations;
    world->gravity = v3_load(b.def.gravity);
    world->objects = DN_POOL_NEW(context, &world->pool, dn_object, objects);
    world->loads = DN_POOL_NEW(context, &world->pool, dn_load, b.def.load_count);
    b.starts = DN_NEW(context, start, objects);
    b.films = DN_NEW(context, dn_film_def, b.def.film_count + b.def.carton_count);
    b.film_prefixes = DN_NEW(context, const char *, b.def.film_count + b.def.carton_count);
    for (size_t i = 0; i < b.def.body_count; i++)
        add_body(context, &b, i);
    for (size_t i = 0; i < b.def.carton_count; i++)
        add_carton(context, &b, i);
    world->solid_count = world->object_count;
    for (size_t i = 0; i < b.def.gripper_count; i++)
        add_gripper(context, &b, i);
    world->rigid_count = world->object_count;
    for (size_t i = 0; i < b.def.film_count; i++)
        add_film(context, &b, i);
    for (size_t i = 0; i < b.def.load_count; i++)
        add_load(context, &b, i);
    dn_sheet_check_size(context, b.films, b.film_prefixes, (int)b.def.film_count);
    for (size_t i = 0; i < b.def.carton_count; i++)
        build_modal_basis(context, &b, i);
    allocate_solver(context, &b);
    dn_placement *poses = initial_poses(context, &b);
    if (b.def.film_count > 0 || world->meshed_count > 0)
        dn_films_add(context, world, b.films, b.film_prefixes, poses, b.def.max_film_contacts);
    dn_state_lay_out(context, world);
    if (world->films)
        dn_films_start(context, world, b.film_prefixes);
    set_initial_state(&b, poses);
    return world;
}

typedef struct create_call {
    const dn_world_def *def;
    dn_world *world;
} create_call;

static void create(dn_context *context, void *argument)
{
    create_call *call = argument;
    call->world = dn_world_build(context, call->def);
    dn_pool_keep(context, &call->world->pool);
}

dn_status dn_world_create(const dn_world_def *def, const dn_run_def *run, dn_world **world, dn_error *error)
{
    if (!world)
        return dn_error_set(error, DN_INVALID_INPUT, "dn_world_create needs a place for the result");
    create_call call = {def, NULL};
    dn_status status = dn_run(run, create, &call, error);
    *world = call.world;
    return status;
}

void dn_world_destroy(dn_world *world)
{
    if (world)
        dn_pool_release_kept(world->pool);
}
