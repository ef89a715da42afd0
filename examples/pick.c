/* Lowers 24 suction cups onto a 2 kg carton and lifts it, a step at a time, as a controller would.
 *
 *     cc pick.c $(pkg-config --cflags --libs dunnage) -o pick
 *     ./pick */
#include <dunnage/world.h>

#include <stdio.h>

static dn_status create_world(dn_world **world, dn_error *error)
{
    dn_body_def table;
    dn_body_def_init(&table, sizeof table);
    table.shape = DN_SHAPE_PLANE;

    dn_carton_def box;
    dn_carton_def_init(&box, sizeof box);
    box.name = "box";
    box.contents_mass = 2;
    box.position[2] = box.sides[2] / 2;

    dn_gripper_def tool;
    dn_gripper_def_init(&tool, sizeof tool);
    tool.name = "tool";
    tool.position[2] = 0.12;
    tool.rotation[2] = 90; /* the six cups of a row along the carton's long side */

    dn_world_def def;
    dn_world_def_init(&def, sizeof def);
    def.bodies = (const dn_body_def *[]){&table};
    def.cartons = (const dn_carton_def *[]){&box};
    def.grippers = (const dn_gripper_def *[]){&tool};
    def.body_count = def.carton_count = def.gripper_count = 1;
    return dn_world_create(&def, NULL, world, error);
}

/* Takes the tool to a height, from rest to rest. */
static void move_to(dn_world *world, int tool, double height, int steps)
{
    dn_object_state start = {.size = sizeof start};
    dn_world_get_object(world, tool, &start);
    for (int step = 1; step <= steps; step++) {
        double share = (double)step / steps;
        dn_pose pose = start.pose;
        pose.position[2] += (height - pose.position[2]) * share * share * (3 - 2 * share);
        dn_world_move(world, tool, &pose, NULL);
        dn_world_step(world);
    }
}

int main(void)
{
    dn_world *world;
    dn_error error;
    if (create_world(&world, &error) != DN_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    int tool = dn_world_find(world, "tool"), box = dn_world_find(world, "box");
    move_to(world, tool, 0.082, 100);
    dn_world_set_vacuum(world, tool, DN_VACUUM_ON, NULL);
    move_to(world, tool, 0.082, 250);
    move_to(world, tool, 0.4, 250);
    move_to(world, tool, 0.4, 150);

    dn_health health = {.size = sizeof health};
    dn_grasp_state grasp = {.size = sizeof grasp};
    dn_gripper_state cups = {.size = sizeof cups};
    dn_world_get_health(world, &health);
    dn_world_get_grasp(world, tool, box, &grasp);
    dn_world_get_gripper(world, tool, &cups);
    printf("%s by %zu cups at %.0f kPa, pulling %.1f N\n", grasp.held ? "held" : "not held",
           cups.holding_cups, cups.manifold_vacuum / 1000, -cups.force[2]);
    if (health.worst != DN_HEALTH_OK)
        fprintf(stderr, "%s\n", health.fix);
    dn_world_destroy(world);
    return health.worst == DN_HEALTH_INVALID;
}
