/* Couples suction cups to the surfaces under them.
 *
 * A cup's forces are evaluated at the surface's mean position over the substeps before and after, as in
 * Newmark's method with beta = 1/4. That is second-order accurate, and adds no numerical damping. */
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
    return (dn_face_view){&carton->modes,
                          face,
                          NULL,
                          carton->state->deflection,
                          carton->residual_flexibility[gripper * DN_FACES + face],
                          carton->porosity};
}

static bool is_within_reach(const dn_object *tool, const dn_object *object)
{
    const dn_cups *cups = &tool->gripper->cups;
    double reach = cups->def.extension + cups->radius + 0.01;
    if (!dn_object_is_plane(object))
        return dn_aabb_distance2(object->aabb, tool->frame.position) <
               (tool->gripper->extent + reach) * (tool->gripper->extent + reach);
    vec3 up = m3_mul_transposed(&tool->frame.axes, object->frame.axes.axis[2]);
    double lowest = dn_to_local(&object->frame, tool->frame.position).z -
                    tool->gripper->extent * sqrt(up.x * up.x + up.y * up.y) - tool->gripper->depth;
    return up.z > DN_MIN_FACING && lowest < reach;
}

static void raycast_object(dn_world *world, const dn_object *tool, const dn_object *object)
{
    const dn_gripper *gripper = tool->gripper;
    dn_tool_view view = view_from(object, tool);
    double key = 1 + DN_KEYS_PER_OBJECT * dn_object_index(world, object);
    if (object->kind == DN_OBJECT_BODY)
        dn_gripper_raycast_solid(gripper, &view, &object->shape, key);
    for (int face = 0; object->kind == DN_OBJECT_CARTON && face < DN_FACES; face++) {
        if (v3_dot(dn_face_normal(face), view.axes.axis[2]) <= DN_MIN_FACING)
            continue;
        dn_face_view seen = face_view(world, object, tool, face);
        dn_kernels_of(gripper)->raycast_face(&gripper->cups, &view, &seen, key + face);
    }
}

static void add_cup_contact(dn_world *world, dn_object *tool, double key)
{
    const dn_gripper *gripper = tool->gripper;
    dn_object *object = &world->objects[((int)key - 1) / DN_KEYS_PER_OBJECT];
    int face = ((int)key - 1) % DN_KEYS_PER_OBJECT;
    dn_tool_view view = view_from(object, tool);
    if (object->kind == DN_OBJECT_BODY) {
        dn_gripper_linearize_solid(gripper, &view, &object->shape, key);
    } else {
        dn_face_view seen = face_view(world, object, tool, face);
        seen.q = dn_object_q(object, dn_dense_of(world), face);
        dn_kernels_of(gripper)->linearize_face(&gripper->cups, &view, &seen, key);
        if (object->meshed)
            dn_meshed_carton_linearize_cups(object->meshed, gripper, &view, face, key);
    }
    world->cup_contacts[world->cup_contact_count++] = (dn_cup_contact){
        .tool = tool, .object = object, .face = object->modes.count > 0 ? face : -1, .key = key};
    object->is_coupled |= dn_object_responds(object);
    object->active_faces |= (unsigned)(object->modes.count > 0) << face;
}

static bool needs_cup_contact(const dn_world *world, int first_contact, double key)
{
    for (int contact = world->cup_contact_count - 1; contact >= first_contact; contact--)
        if (world->cup_contacts[contact].key == key)
            return false;
    return key != 0;
}

/* Returns the first cup, from `cup` on, whose surface has no contact from `first_contact` on. Returns the cup
 * count if there is none. */
static int next_cup_without_contact(const dn_world *world, const dn_cups *cups, int first_contact, int cup)
{
    for (; cup < cups->count; cup += DN_WARP) {
        int own = cup + dn_warp_lane();
        unsigned found = dn_warp_vote(
            own < cups->count &&
            needs_cup_contact(world, first_contact, cups->work[own / DN_WIDE].key.at[own % DN_WIDE]));
        if (found)
            return cup + __builtin_ctz(found);
    }
    return cups->count;
}

void dn_find_cup_contacts(dn_world *world)
{
    world->cup_contact_count = 0;
    for (dn_object *tool = world->objects + world->solid_count; tool < world->objects + world->rigid_count;
         tool++) {
        const dn_cups *cups = &tool->gripper->cups;
        dn_gripper_clear(tool->gripper);
        /* Cartons are last in the list and first here, because they are cheap and may hide a body from a
         * cup. */
        for (int i = world->solid_count - 1; i >= 0; i--)
            if (is_within_reach(tool, &world->objects[i]))
                raycast_object(world, tool, &world->objects[i]);
        int first = world->cup_contact_count;
        for (int cup = 0; (cup = next_cup_without_contact(world, cups, first, cup)) < cups->count; cup++)
            add_cup_contact(world, tool, cups->work[cup / DN_WIDE].key.at[cup % DN_WIDE]);
    }
}

/* Lists the solver's index of each of the contact's DOFs, and returns how many there are. */
static int list_dofs(const dn_cup_contact *contact, int *dofs)
{
    if (!contact->object->is_coupled)
        return 0;
    int count = DN_RIGID_DOFS + contact->object->modes.per_face, rigid = contact->object->offset;
    int face = contact->face >= 0 ? dn_face_offset(contact->object, contact->face) : 0;
    DN_EACH (i, count)
        dofs[i] = i < DN_RIGID_DOFS ? rigid + i : face + i - DN_RIGID_DOFS;
    return count;
}

void dn_cup_contacts_add_gradient(dn_world *world)
{
    int *dofs = world->solver.cup_dofs;
    double *values = world->solver.cup_values;
    for (const dn_cup_contact *contact = world->cup_contacts;
         contact < world->cup_contacts + world->cup_contact_count; contact++) {
        int count = list_dofs(contact, dofs);
        DN_EACH (i, count)
            values[i] = world->solver.delta_v[dofs[i]];
        dn_kernels_of(contact->tool->gripper)
            ->displace(&contact->tool->gripper->cups, contact->key, values, count,
                       AVERAGING * world->substep);
    }
    for (const dn_object *tool = world->objects + world->solid_count;
         tool < world->objects + world->rigid_count; tool++)
        dn_kernels_of(tool->gripper)->update_forces(&tool->gripper->cups);
    for (dn_cup_contact *contact = world->cup_contacts;
         contact < world->cup_contacts + world->cup_contact_count; contact++) {
        int count = list_dofs(contact, dofs);
        dn_kernels_of(contact->tool->gripper)
            ->gather_forces(&contact->tool->gripper->cups, contact->key, count > 0 ? count : DN_RIGID_DOFS,
                            values);
        DN_EACH (i, count)
            world->solver.gradient[dofs[i]] -= world->substep * values[i];
        dn_warp_copy(contact->forces, values, DN_RIGID_DOFS);
    }
}

void dn_cup_contacts_add_hessian(const dn_world *world)
{
    int *dofs = world->solver.cup_dofs;
    for (const dn_cup_contact *contact = world->cup_contacts;
         contact < world->cup_contacts + world->cup_contact_count; contact++)
        dn_kernels_of(contact->tool->gripper)
            ->add_hessian(&contact->tool->gripper->cups, contact->key, list_dofs(contact, dofs), dofs,
                          AVERAGING * world->substep * world->substep, world->solver.hessian.rows);
}

void dn_cup_contacts_commit(dn_world *world)
{
    for (const dn_cup_contact *contact = world->cup_contacts;
         contact < world->cup_contacts + world->cup_contact_count; contact++) {
        const dn_transform *tool = &contact->tool->frame;
        dn_gripper_vars *state = contact->tool->gripper->state;
        vec3 force = m3_mul(&contact->object->frame.axes, v3_load(contact->forces));
        vec3 torque = v3_add(m3_mul(&contact->object->frame.axes, v3_load(contact->forces + 3)),
                             v3_cross(v3_sub(contact->object->centre, tool->position), force));
        state->force =
            v3_mul_add(state->force, m3_mul_transposed(&tool->axes, force), -1.0 / world->substeps);
        state->torque =
            v3_mul_add(state->torque, m3_mul_transposed(&tool->axes, torque), -1.0 / world->substeps);
        if (contact->object->meshed)
            dn_meshed_carton_add_cup_loads(contact->object->meshed, &contact->tool->gripper->cups,
                                           ((int)contact->key - 1) % DN_KEYS_PER_OBJECT, contact->key);
    }
    for (const dn_object *tool = world->objects + world->solid_count;
         tool < world->objects + world->rigid_count; tool++)
        dn_gripper_commit(tool->gripper);
}
