/* The library's own sources, as one unit for a device. Each function is made internal, so that the compiler
 * keeps just those that a step or a query reaches. */
#ifndef DN_SIM_GPU_DEVICE_LIBRARY_H
#define DN_SIM_GPU_DEVICE_LIBRARY_H

#pragma clang diagnostic ignored "-Wundefined-internal"
#pragma clang diagnostic ignored "-Wunused-function"
#pragma clang attribute push(__attribute__((internal_linkage)), apply_to = function)

#include "core/base/error.h"

/* A device has no use for error messages. */
#define dn_error_set(error, status, ...) ((void)(error), (status))

#include "core/geometry/gjk.c"
#include "core/math/dense.c"
#include "core/math/mat3.c"
#include "sim/carton/deflection.c"
#include "sim/collision/contact_manifold.c"
#include "sim/collision/convex.c"
#include "sim/coupling/episode.c"
#include "sim/dynamics/contact_search.c"
#include "sim/dynamics/contacts.c"
#include "sim/dynamics/cup_contacts.c"
#include "sim/dynamics/grasps.c"
#include "sim/dynamics/health.c"
#include "sim/dynamics/object.c"
#include "sim/dynamics/query.c"
#include "sim/dynamics/solver.c"
#include "sim/dynamics/state.c"
#include "sim/dynamics/step.c"
#include "sim/dynamics/substep.c"
#include "sim/model/chirp.c"
#include "sim/model/drive.c"
#include "sim/model/spline.c"
#include "sim/suction/cups.c"
#include "sim/suction/gripper.c"
#include "sim/suction/on_solids.c"

/* Worlds with films or meshed cartons are refused, so the branches that lead to these are dropped. */
#define dn_unreached(result, name, ...)                                                                      \
    result name(__VA_ARGS__)                                                                                 \
    {                                                                                                        \
        __builtin_unreachable();                                                                             \
    }
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wunused-parameter"
/* clang-format off */
dn_unreached(void, dn_films_step, dn_world *world)
dn_unreached(void, dn_film_describe, const dn_world *world, int object,
             dn_object_state *state)
dn_unreached(double, dn_meshed_carton_energy, const dn_meshed_carton *carton)
dn_unreached(double, dn_meshed_carton_face_peak, const dn_meshed_carton *carton, int face)
dn_unreached(void, dn_meshed_carton_add_pressure, dn_meshed_carton *carton, int face, double pressure)
dn_unreached(void, dn_meshed_carton_add_force, dn_meshed_carton *carton, vec3 force, vec3 point,
             int face)
dn_unreached(void, dn_meshed_carton_add_torque, dn_meshed_carton *carton, vec3 torque)
dn_unreached(void, dn_meshed_carton_add_cup_loads, dn_meshed_carton *carton, const dn_cups *cups,
             int face, double key)
dn_unreached(void, dn_meshed_carton_linearize_cups, const dn_meshed_carton *carton,
             const dn_gripper *gripper, const dn_tool_view *tool, int face, double key)
/* clang-format on */
#pragma clang diagnostic pop

#pragma clang attribute pop

#endif
