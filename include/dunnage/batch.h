/* The calls of world.h, for one object in each of `count` worlds. Every array has an item a world.
 *
 * Set `size` in the first struct of an array that is filled; it is the stride, and is copied to the others.
 * A call stops at the first world that refuses it, and those before that one have taken it. */
#ifndef DUNNAGE_BATCH_H
#define DUNNAGE_BATCH_H

#include <dunnage/world.h>

#ifdef __cplusplus
extern "C" {
#endif

DN_API dn_status dn_worlds_move(dn_world *const *worlds, size_t count, int object, const dn_pose *poses,
                                dn_error *error);
DN_API dn_status dn_worlds_move_position(dn_world *const *worlds, size_t count, int object,
                                         const double *positions, dn_error *error);
DN_API dn_status dn_worlds_set_vacuum(dn_world *const *worlds, size_t count, int gripper,
                                      const dn_vacuum *vacuums, dn_error *error);

/* Each array has three numbers for each world. */
DN_API dn_status dn_worlds_set_wrench(dn_world *const *worlds, size_t count, int object, const double *forces,
                                      const double *torques, dn_error *error);

DN_API void dn_worlds_get_time(dn_world *const *worlds, size_t count, double *times);
DN_API void dn_worlds_get_health(dn_world *const *worlds, size_t count, dn_health *healths);
DN_API bool dn_worlds_get_object(dn_world *const *worlds, size_t count, int object, dn_object_state *states);
DN_API bool dn_worlds_get_gripper(dn_world *const *worlds, size_t count, int gripper,
                                  dn_gripper_state *states);
DN_API bool dn_worlds_get_grasp(dn_world *const *worlds, size_t count, int gripper, int object,
                                dn_grasp_state *states);
DN_API bool dn_worlds_get_film(dn_world *const *worlds, size_t count, int film, dn_film_state *states);

/* Fills the first `cup_count` cups of each world, world after world. */
DN_API bool dn_worlds_get_cups(dn_world *const *worlds, size_t count, int gripper, size_t cup_count,
                               dn_cup_state *states);

#ifdef __cplusplus
}
#endif

#endif
