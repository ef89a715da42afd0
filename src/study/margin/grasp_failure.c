/* Classifies the failure mode of a suction grasp from its cups' slip and loads. */
#include "study/margin/grasp_failure.h"

#include "sim/dynamics/world.h"

#include <string.h>

#define OFF_CENTRE 0.1 /* the pull's offset over the cups' spread, from which it is a peel */

dn_grasp_failure_monitor dn_grasp_monitor_start(dn_context *context, const dn_world *world, int gripper)
{
    size_t count = (size_t)world->objects[gripper].gripper->cups.count;
    return (dn_grasp_failure_monitor){
        .gripper = gripper, .cups = DN_NEW(context, dn_last_hold, count), .cup_count = count};
}

void dn_grasp_monitor_update(dn_grasp_failure_monitor *watch, const dn_world *world)
{
    dn_gripper_state tool = {.size = sizeof tool};
    dn_world_get_gripper(world, watch->gripper, &tool);
    if (watch->holding == 0 && tool.holding_cups > 0) {
        memset(watch->cups, 0, watch->cup_count * sizeof *watch->cups);
        watch->most_holding = 0;
    }
    watch->holding = tool.holding_cups;
    watch->most_holding = watch->holding > watch->most_holding ? watch->holding : watch->most_holding;
    double holding = (double)watch->holding, slip = 0, squares = 0;
    vec3 centre = v3(0, 0, 0);
    for (size_t i = 0; i < watch->cup_count && holding > 0; i++) {
        dn_cup_state cup = {.size = sizeof cup};
        dn_world_get_cup(world, watch->gripper, i, &cup);
        if (!cup.holding)
            continue;
        watch->cups[i] = (dn_last_hold){dn_world_time(world), cup.compression};
        vec3 place = v3_load(cup.position);
        centre = v3_mul_add(centre, place, 1 / holding);
        squares += v3_dot(place, place) / holding;
        slip += cup.slip / holding;
    }
    if (holding <= DN_FIRM_FRACTION * (double)watch->most_holding)
        return;
    double lip = world->objects[watch->gripper].gripper->cups.radius,
           spread = sqrt(squares - v3_dot(centre, centre) + lip * lip);
    vec3 moment = v3_sub(v3_load(tool.torque), v3_cross(centre, v3_load(tool.force)));
    watch->kind = slip > DN_SLIDE                                                         ? "slide"
                  : hypot(moment.x, moment.y) > OFF_CENTRE * spread * fabs(tool.force[2]) ? "peel"
                                                                                          : "pull-off";
}

int dn_first_cup_off(const dn_last_hold *cups, size_t count, double time)
{
    const dn_last_hold *first = NULL;
    for (const dn_last_hold *cup = cups; cup < cups + count; cup++)
        if (cup->time > 0 && cup->time < time &&
            (!first || cup->time < first->time ||
             (cup->time == first->time && cup->compression < first->compression)))
            first = cup;
    return first ? (int)(first - cups) : -1;
}
