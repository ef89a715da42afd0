/* Couples cups to what is under them.
 *
 * A cup's forces are taken where the surface is on average over the substeps before and after, which is a
 * quarter of the way along its change of motion. That is of second order, and adds no damping. */
#include "sim/dynamics/cup_contacts.h"

#include "sim/dynamics/meshed_carton_cups.h"
#include "sim/dynamics/world.h"
#include "sim/suction/on_solids.h"

#define AVERAGING 0.25

static dn_tool_view view_from(const dn_object *object, const dn_object *tool)
{
    dn_tool_view view = {
        .origin = m3_mul_transposed(&object->frame.axes, v3_sub(tool->frame.position, object->centre)),
        .middle = v3_scale(object->mass.centre, -1)};
    for (int k = 0; k < 3; k++)
        view.axes.axis[k] = m3_mul_transposed(&object->frame.axes, tool->frame.axes.axis[k]);
    return view;
}

static dn_face_view face_view(const dn_world *world, const dn_object *carton, const dn_object *tool, int face)
{
    int gripper = dn_object_index(world, tool) - world->solid_count;
    return (dn_face_view){
        &carton->modes,  face, NULL, carton->memory->deflection, carton->dimples[gripper * DN_FACES + face],
        carton->porosity};
}

static bool is_within_reach(const dn_object *tool, const dn_object *object)
{
    const dn_cups *cups = &tool->gripper->cups;
    double reach = cups->def.extension + cups->radius + 0.01;
    if (!dn_object_is_plane(object))
        return dn_box_distance2(object->bounds, tool->frame.position) <
               (tool->gripper->extent + reach) * (tool->gripper->extent + reach);
    vec3 up = m3_mul_transposed(&tool->frame.axes, object->frame.axes.axis[2]);
    double lowest = dn_to_local(&object->frame, tool->frame.position).z -
                    tool->gripper->extent * sqrt(up.x * up.x + up.y * up.y) - tool->gripper->depth;
    return up.z > DN_MIN_FACING && lowest < reach;
}

static void seek(dn_world *world, const dn_object *tool, const dn_object *object)
{
    const dn_gripper *gripper = tool->gripper;
    dn_tool_view view = view_from(object, tool);
    double key = 1 + DN_KEYS_PER_OBJECT * dn_object_index(world, object);
    if (object->kind == DN_OBJECT_BODY)
        dn_gripper_seek_solid(gripper, &view, &object->shape, key);
    for (int face = 0; object->kind == DN_OBJECT_CARTON && face < DN_FACES; face++) {
        if (v3_dot(dn_face_normal(face), view.axes.axis[2]) <= DN_MIN_FACING)
            continue;
        dn_face_view seen = face_view(world, object, tool, face);
        dn_kernels_of(gripper)->seek_face(&gripper->cups, &view, &seen, key + face);
    }
}

static void add_seat(dn_world *world, dn_object *tool, double key)
{
    const dn_gripper *gripper = tool->gripper;
    dn_object *object = &world->objects[((int)key - 1) / DN_KEYS_PER_OBJECT];
    int face = ((int)key - 1) % DN_KEYS_PER_OBJECT;
    dn_tool_view view = view_from(object, tool);
    if (object->kind == DN_OBJECT_BODY) {
        dn_gripper_meet_solid(gripper, &view, &object->shape, key);
    } else {
        dn_face_view seen = face_view(world, object, tool, face);
        seen.q = dn_object_q(object, dn_dense_of(world), face);
        dn_kernels_of(gripper)->meet_face(&gripper->cups, &view, &seen, key);
        if (object->shell)
            dn_shell_meet_cups(object->shell, gripper, &view, face, key);
    }
    world->seats[world->seat_count++] = (dn_cup_contact){
        .tool = tool, .object = object, .face = object->modes.count > 0 ? face : -1, .key = key};
    object->is_coupled |= dn_object_responds(object);
    object->faces |= (unsigned)(object->modes.count > 0) << face;
}

static bool is_unseated(const dn_world *world, int first_seat, double key)
{
    for (int seat = world->seat_count - 1; seat >= first_seat; seat--)
        if (world->seats[seat].key == key)
            return false;
    return key != 0;
}

/* The first cup from `cup` on whose surface is in none of the seats from `first_seat` on, or the count. */
static int next_unseated(const dn_world *world, const dn_cups *cups, int first_seat, int cup)
{
    for (; cup < cups->count; cup += DN_WARP) {
        int own = cup + dn_warp_lane();
        unsigned found =
            dn_warp_vote(own < cups->count &&
                         is_unseated(world, first_seat, cups->work[own / DN_WIDE].key.at[own % DN_WIDE]));
        if (found)
            return cup + __builtin_ctz(found);
    }
    return cups->count;
}

void dn_find_cup_contacts(dn_world *world)
{
    world->seat_count = 0;
    for (dn_object *tool = world->objects + world->solid_count; tool < world->objects + world->rigid_count;
         tool++) {
        const dn_cups *cups = &tool->gripper->cups;
        dn_gripper_clear(tool->gripper);
        /* Cartons come last in the list and first here: they are cheap, and may hide a body from a cup. */
        for (int i = world->solid_count - 1; i >= 0; i--)
            if (is_within_reach(tool, &world->objects[i]))
                seek(world, tool, &world->objects[i]);
        int first = world->seat_count;
        for (int cup = 0; (cup = next_unseated(world, cups, first, cup)) < cups->count; cup++)
            add_seat(world, tool, cups->work[cup / DN_WIDE].key.at[cup % DN_WIDE]);
    }
}

/* Where the seat's coordinates are among the solver's. Returns how many it has. */
static int list_places(const dn_cup_contact *seat, int *places)
{
    if (!seat->object->is_coupled)
        return 0;
    int count = DN_RIGID + seat->object->modes.each, rigid = seat->object->offset;
    int face = seat->face >= 0 ? dn_face_offset(seat->object, seat->face) : 0;
    DN_EACH (i, count)
        places[i] = i < DN_RIGID ? rigid + i : face + i - DN_RIGID;
    return count;
}

void dn_cup_contacts_add_gradient(dn_world *world)
{
    int *places = world->solver.seat_places;
    double *values = world->solver.seat_values;
    for (const dn_cup_contact *seat = world->seats; seat < world->seats + world->seat_count; seat++) {
        int count = list_places(seat, places);
        DN_EACH (i, count)
            values[i] = world->solver.change[places[i]];
        dn_kernels_of(seat->tool->gripper)
            ->displace(&seat->tool->gripper->cups, seat->key, values, count, AVERAGING * world->substep);
    }
    for (const dn_object *tool = world->objects + world->solid_count;
         tool < world->objects + world->rigid_count; tool++)
        dn_kernels_of(tool->gripper)->respond(&tool->gripper->cups);
    for (dn_cup_contact *seat = world->seats; seat < world->seats + world->seat_count; seat++) {
        int count = list_places(seat, places);
        dn_kernels_of(seat->tool->gripper)
            ->gather_forces(&seat->tool->gripper->cups, seat->key, count > 0 ? count : DN_RIGID, values);
        DN_EACH (i, count)
            world->solver.gradient[places[i]] -= world->substep * values[i];
        dn_warp_copy(seat->forces, values, DN_RIGID);
    }
}

void dn_cup_contacts_add_hessian(const dn_world *world)
{
    int *places = world->solver.seat_places;
    for (const dn_cup_contact *seat = world->seats; seat < world->seats + world->seat_count; seat++)
        dn_kernels_of(seat->tool->gripper)
            ->add_stiffness(&seat->tool->gripper->cups, seat->key, list_places(seat, places), places,
                            AVERAGING * world->substep * world->substep, world->solver.matrix.rows);
}

void dn_cup_contacts_commit(dn_world *world)
{
    for (const dn_cup_contact *seat = world->seats; seat < world->seats + world->seat_count; seat++) {
        const dn_transform *tool = &seat->tool->frame;
        dn_gripper_memory *memory = seat->tool->gripper->memory;
        vec3 force = m3_mul(&seat->object->frame.axes, v3_load(seat->forces));
        vec3 torque = v3_add(m3_mul(&seat->object->frame.axes, v3_load(seat->forces + 3)),
                             v3_cross(v3_sub(seat->object->centre, tool->position), force));
        memory->force =
            v3_mul_add(memory->force, m3_mul_transposed(&tool->axes, force), -1.0 / world->substeps);
        memory->torque =
            v3_mul_add(memory->torque, m3_mul_transposed(&tool->axes, torque), -1.0 / world->substeps);
        if (seat->object->shell)
            dn_shell_take_cups(seat->object->shell, &seat->tool->gripper->cups,
                               ((int)seat->key - 1) % DN_KEYS_PER_OBJECT, seat->key);
    }
    for (const dn_object *tool = world->objects + world->solid_count;
         tool < world->objects + world->rigid_count; tool++)
        dn_gripper_commit(tool->gripper);
}
