#include "support_world.h"

#include "support_check.h"

#include <stdlib.h>
#include <string.h>

void scene_init(test_scene *scene)
{
    dn_world_def_init(&scene->world, sizeof scene->world);
    dn_chirp_def_init(&scene->chirp, sizeof scene->chirp);
    scene->events[0] = (dn_vacuum_event){0, DN_VACUUM_ON};
}

dn_body_def *add_body(test_scene *scene, dn_shape_kind shape, dn_motion motion, vec3 position)
{
    dn_body_def *def = &scene->bodies[scene->world.body_count++];
    dn_body_def_init(def, sizeof *def);
    def->shape = (int)shape;
    def->motion = (int)motion;
    v3_store(def->position, position);
    return def;
}

dn_carton_def *add_carton(test_scene *scene, double contents, vec3 position)
{
    dn_carton_def *def = &scene->cartons[scene->world.carton_count++];
    dn_carton_def_init(def, sizeof *def);
    def->name = def == scene->cartons ? "box" : NULL;
    def->contents_mass = contents;
    v3_store(def->position, position);
    return def;
}

dn_gripper_def *add_gripper(test_scene *scene, int columns, int rows, vec3 position)
{
    dn_gripper_def *def = &scene->grippers[scene->world.gripper_count++];
    dn_gripper_def_init(def, sizeof *def);
    def->cups[0] = columns;
    def->cups[1] = rows;
    def->pitch[0] = 0.048;
    def->pitch[1] = 0.045;
    def->vacuum = scene->events;
    def->vacuum_count = 1;
    v3_store(def->position, position);
    return def;
}

dn_load_def *add_load(test_scene *scene, const char *on)
{
    dn_load_def *def = &scene->loads[scene->world.load_count++];
    dn_load_def_init(def, sizeof *def);
    def->on = on;
    return def;
}

dn_film_def *add_film(test_scene *scene, double length, double width, int columns, int rows, vec3 position)
{
    dn_film_def *def = &scene->films[scene->world.film_count++];
    dn_film_def_init(def, sizeof *def);
    def->name = def == scene->films ? "sheet" : NULL;
    def->sides[0] = length;
    def->sides[1] = width;
    def->cells[0] = columns;
    def->cells[1] = rows;
    v3_store(def->position, position);
    return def;
}

dn_pin_def *add_pin(test_scene *scene, double from, double to)
{
    dn_film_def *film = scene->films;
    dn_pin_def *def = &scene->pins[film->pin_count];
    dn_pin_def_init(def, sizeof *def);
    def->low[0] = from;
    def->high[0] = to;
    scene->pin_list[film->pin_count++] = def;
    film->pins = scene->pin_list;
    return def;
}

void scene_pick(test_scene *scene)
{
    scene_init(scene);
    add_body(scene, DN_SHAPE_PLANE, DN_MOTION_STATIC, v3(0, 0, 0));
    add_carton(scene, 2, v3(0, 0, 0.0425));
    dn_gripper_def *tool = add_gripper(scene, 4, 6, v3(0, 0, 0.09));
    scene->events[0].time = 0.2;
    scene->keyframes[0] = (dn_keyframe){.time = 0.2, .position = {0, 0, 0.082}};
    scene->keyframes[1] = (dn_keyframe){.time = 0.7, .position = {0, 0, 0.082}};
    scene->keyframes[2] = (dn_keyframe){.time = 1.5, .position = {0, 0, 0.3}};
    tool->drive = scene->keyframes;
    tool->drive_count = 3;
}

dn_status try_to_create(const test_scene *scene, const dn_run_def *run, dn_world **world, dn_error *error)
{
    const dn_body_def *bodies[MAX_OF_A_KIND];
    const dn_carton_def *cartons[MAX_OF_A_KIND];
    const dn_gripper_def *grippers[] = {scene->grippers, scene->grippers + 1};
    const dn_load_def *loads[] = {scene->loads, scene->loads + 1, scene->loads + 2, scene->loads + 3};
    for (int i = 0; i < MAX_OF_A_KIND; i++) {
        bodies[i] = scene->bodies + i;
        cartons[i] = scene->cartons + i;
    }
    const dn_film_def *films[] = {scene->films, scene->films + 1};
    dn_world_def def = scene->world;
    def.films = films;
    def.bodies = bodies;
    def.cartons = cartons;
    def.grippers = grippers;
    def.loads = loads;
    return dn_world_create(&def, run, world, error);
}

dn_status create_and_destroy(const dn_run_def *run, void *scene)
{
    dn_world *world = NULL;
    dn_status status = try_to_create(scene, run, &world, NULL);
    dn_world_destroy(world);
    return status;
}

dn_world *create_world(const test_scene *scene)
{
    dn_world *world = NULL;
    dn_error error;
    if (try_to_create(scene, NULL, &world, &error) != DN_OK)
        fail_msg("%s", error.message);
    return world;
}

void run_until(dn_world *world, double time)
{
    while (dn_world_time(world) < time - 1e-9)
        if (dn_world_step(world) == DN_HEALTH_INVALID)
            fail_msg("at %g s: %s", dn_world_time(world), health_of(world).fix);
}

dn_object_state object_of(const dn_world *world, int object)
{
    dn_object_state state = {.size = sizeof state};
    assert_true(dn_world_get_object(world, object, &state));
    return state;
}

vec3 position_of(const dn_world *world, int object)
{
    dn_object_state state = object_of(world, object);
    return v3_load(state.pose.position);
}

mat3 axes_of(const dn_world *world, int object)
{
    dn_object_state state = object_of(world, object);
    return m3_from_quaternion(state.pose.orientation);
}

dn_gripper_state gripper_of(const dn_world *world, int gripper)
{
    dn_gripper_state state = {.size = sizeof state};
    assert_true(dn_world_get_gripper(world, gripper, &state));
    return state;
}

dn_cup_state cup_of(const dn_world *world, int gripper, int cup)
{
    dn_cup_state state = {.size = sizeof state};
    assert_true(dn_world_get_cup(world, gripper, (size_t)cup, &state));
    return state;
}

dn_grasp_state grasp_of(const dn_world *world, int gripper, int object)
{
    dn_grasp_state state = {.size = sizeof state};
    assert_true(dn_world_get_grasp(world, gripper, object, &state));
    return state;
}

dn_film_state film_of(const dn_world *world, int film)
{
    dn_film_state state = {.size = sizeof state};
    assert_true(dn_world_get_film(world, film, &state));
    return state;
}

vec3 vertex_of(const dn_world *world, int object, int vertex)
{
    dn_surface_info info = {.size = sizeof info};
    assert_true(dn_world_get_surface(world, object, &info, NULL, NULL));
    double *vertices = test_calloc(3 * info.vertex_count, sizeof *vertices);
    dn_world_get_surface(world, object, &info, vertices, NULL);
    vec3 found = v3_load(vertices + 3 * (size_t)vertex);
    test_free(vertices);
    return found;
}

vec3 film_force_on(const dn_world *world, int film, int object)
{
    vec3 force = v3(0, 0, 0);
    assert_true(dn_world_get_film_wrench(world, film, object, force.at, NULL));
    return force;
}

dn_health health_of(const dn_world *world)
{
    dn_health health = {.size = sizeof health};
    dn_world_get_health(world, &health);
    return health;
}

double deflection_of(const dn_world *world, int carton, dn_face face, double u, double v)
{
    double deflection = 0;
    assert_true(dn_world_get_deflection(world, carton, face, u, v, &deflection));
    return deflection;
}

void *saved(const dn_world *world)
{
    void *buffer = malloc(dn_world_state_size(world));
    assert_int_equal(dn_world_save(world, buffer, dn_world_state_size(world), NULL), DN_OK);
    return buffer;
}

void assert_same_state(const dn_world *a, const dn_world *b)
{
    void *first = saved(a), *second = saved(b);
    assert_memory_equal(first, second, dn_world_state_size(a));
    free(first);
    free(second);
}

void assert_refused(const test_scene *scene, const char *words)
{
    dn_world *world = NULL;
    dn_error error;
    assert_int_not_equal(try_to_create(scene, NULL, &world, &error), DN_OK);
    if (world || !strstr(error.message, words))
        fail_msg("%s", error.message);
}
