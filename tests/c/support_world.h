/* Builds small worlds, and reads them. */
#ifndef TESTS_SUPPORT_WORLD_H
#define TESTS_SUPPORT_WORLD_H

#include <dunnage/world.h>

#include "core/math/quat.h"

#define GRAVITY 9.81

enum {
    MAX_OF_A_KIND = 24
};

typedef struct test_scene {
    dn_world_def world;
    dn_body_def bodies[MAX_OF_A_KIND];
    dn_carton_def cartons[MAX_OF_A_KIND];
    dn_gripper_def grippers[2];
    dn_load_def loads[4];
    dn_film_def films[2];
    dn_pin_def pins[4];
    const dn_pin_def *pin_list[4];
    dn_keyframe keyframes[4];
    dn_vacuum_event events[2];
    dn_chirp_def chirp;
} test_scene;

void scene_init(test_scene *scene);
dn_body_def *add_body(test_scene *scene, dn_shape_kind shape, dn_motion motion, vec3 position);
dn_carton_def *add_carton(test_scene *scene, double contents, vec3 position);         /* the first is "box" */
dn_gripper_def *add_gripper(test_scene *scene, int columns, int rows, vec3 position); /* with its vacuum on */
dn_load_def *add_load(test_scene *scene, const char *on);
dn_film_def *add_film(test_scene *scene, double length, double width, int columns, int rows, vec3 position);
dn_pin_def *add_pin(test_scene *scene, double from, double to); /* along x, to the first film */

/* A carton of 2 kg that 4 x 6 cups lift off a table, and hold still from 1.5 s. */
void scene_pick(test_scene *scene);

enum {
    PICK_CARTON = 1,
    PICK_TOOL = 2
};

dn_status try_to_create(const test_scene *scene, const dn_run_def *run, dn_world **world, dn_error *error);
/* For assert_survives_allocation_failures; `scene` is a test_scene. */
dn_status create_and_destroy(const dn_run_def *run, void *scene);
dn_world *create_world(const test_scene *scene);
void run_until(dn_world *world, double time);

dn_object_state object_of(const dn_world *world, int object);
vec3 position_of(const dn_world *world, int object);
mat3 axes_of(const dn_world *world, int object);
dn_gripper_state gripper_of(const dn_world *world, int gripper);
dn_cup_state cup_of(const dn_world *world, int gripper, int cup);
dn_grasp_state grasp_of(const dn_world *world, int gripper, int object);
dn_film_state film_of(const dn_world *world, int film);
vec3 vertex_of(const dn_world *world, int object, int vertex);
vec3 film_force_on(const dn_world *world, int film, int object);
dn_health health_of(const dn_world *world);
double deflection_of(const dn_world *world, int carton, dn_face face, double u, double v);

void *saved(const dn_world *world); /* to be freed */
void assert_same_state(const dn_world *a, const dn_world *b);
void assert_refused(const test_scene *scene, const char *words);

#endif
