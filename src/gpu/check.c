/* The CPU takes each world along its scene, and keeps copies on the way. Both processors then step those a
 * little further: too little for a tumbling box to magnify their rounding. */
#include "gpu/check.h"

#include "base/text.h"
#include "world/image.h"

enum {
    CHECKED_WORLDS = 3,
    CHECKED_STEPS = 2,
    FIRST_STOP = 16, /* steps; each later stop is four times as far */
    LAST_STOP = 1024,
    PICK_STEPS = 64,
    SMALL_WORLD_BYTES = 1 << 18 /* a larger one stops sooner, since its steps take longer */
};

/* Rounding differs by far less than this share, and a fault by far more. */
#define AGREEMENT 1e-3

typedef struct samples {
    DN_LIST(dn_world *) worlds;
    DN_LIST(const char *) names;
} samples;

static void add_samples(dn_context *context, samples *s, const dn_world *original, double last_stop,
                        const char *name)
{
    dn_world *world = dn_world_copy(context, original);
    for (int stop = 0, step = 0; stop <= last_stop; stop = stop == 0 ? FIRST_STOP : 4 * stop) {
        for (; step < stop; step++) {
            dn_poll(context);
            if (dn_world_step(world) == DN_HEALTH_INVALID)
                return;
        }
        dn_world *copy = dn_world_copy(context, world);
        DN_PUSH(context, s->worlds, copy);
        DN_PUSH(context, s->names, name);
    }
}

/* The caller's worlds may do nothing until they are driven. Here cups seal on a carton, and drag it off a
 * table. */
static void add_pick(dn_context *context, samples *s)
{
    dn_body_def table;
    dn_body_def_init(&table, sizeof table);
    table.shape = DN_SHAPE_PLANE;
    dn_carton_def box;
    dn_carton_def_init(&box, sizeof box);
    box.contents_mass = 2;
    box.position[2] = box.sides[2] / 2;
    dn_gripper_def tool;
    dn_gripper_def_init(&tool, sizeof tool);
    tool.position[2] = box.sides[2] - 0.002;
    tool.drive = &(dn_keyframe){0.5, {0.1, 0, 0.15}, {5, 10, 20}};
    tool.vacuum = &(dn_vacuum_event){0, DN_VACUUM_ON};
    tool.drive_count = tool.vacuum_count = 1;
    dn_world_def def;
    dn_world_def_init(&def, sizeof def);
    def.bodies = (const dn_body_def *[]){&table};
    def.cartons = (const dn_carton_def *[]){&box};
    def.grippers = (const dn_gripper_def *[]){&tool};
    def.body_count = def.carton_count = def.gripper_count = 1;
    add_samples(context, s, dn_world_build(context, &def), PICK_STEPS, "a pick");
}

typedef struct comparison {
    dn_context *context;
    const dn_gpu *gpu;
    const char *name;
    double time;
    int object;
} comparison;

/* `least` is a difference that does not matter, however small the values. */
static void compare(const comparison *c, const char *what, vec3 on_gpu, vec3 on_cpu, double least)
{
    if (!(v3_distance(on_gpu, on_cpu) <= least + AGREEMENT * v3_length(on_cpu)))
        dn_fail(c->context, DN_DEVICE_ERROR,
                "the %s and the CPU disagree on %s at %g s: the %s of object %d is [%g, %g, %g] against [%g, "
                "%g, %g]; use the CPU, and report this with the driver's version",
                c->gpu->name, c->name, c->time, what, c->object, on_gpu.x, on_gpu.y, on_gpu.z, on_cpu.x,
                on_cpu.y, on_cpu.z);
}

static void compare_objects(const comparison *c, const dn_object *on_gpu, const dn_object *on_cpu)
{
    const dn_object_memory *a = on_gpu->memory, *b = on_cpu->memory;
    double mass = on_cpu->mass.mass;
    compare(c, "error of position", v3_sub(a->place.position, b->place.position), v3(0, 0, 0), 1e-6);
    compare(c, "error of orientation", q_difference(a->place.turn, b->place.turn), v3(0, 0, 0), 1e-5);
    compare(c, "velocity", a->velocity, b->velocity, 1e-4);
    compare(c, "deflection", v3(a->deflection, 0, 0), v3(b->deflection, 0, 0), 1e-6);
    compare(c, "contact force", a->contact_force, b->contact_force, 0.01 * (1 + mass));
    if (!on_cpu->gripper)
        return;
    const dn_gripper_memory *tool_a = on_gpu->gripper->memory, *tool_b = on_cpu->gripper->memory;
    compare(c, "force", tool_a->force, tool_b->force, 0.01);
    compare(c, "torque", tool_a->torque, tool_b->torque, 0.001);
    compare(c, "vacuum", v3(tool_a->manifold_vacuum, 0, 0), v3(tool_b->manifold_vacuum, 0, 0), 1);
}

static void compare_worlds(comparison c, const dn_world *on_gpu, const dn_world *on_cpu)
{
    const dn_world_memory *a = on_gpu->memory, *b = on_cpu->memory;
    if (a->steps != b->steps || a->level != b->level)
        dn_fail(c.context, DN_DEVICE_ERROR,
                "the %s and the CPU disagree on %s at %g s: its health is %g against %g, after %g steps "
                "against %g; use the CPU, and report this with the driver's version",
                c.gpu->name, c.name, c.time, a->level, b->level, a->steps, b->steps);
    for (c.object = 0; c.object < on_cpu->object_count; c.object++)
        compare_objects(&c, &on_gpu->objects[c.object], &on_cpu->objects[c.object]);
}

void dn_check_against_cpu(dn_context *context, dn_gpu *gpu, dn_world *const *worlds, size_t count,
                          dn_gpu_batch **trial)
{
    samples s = {0};
    add_pick(context, &s);
    for (size_t i = 0, checked = count < CHECKED_WORLDS ? count : CHECKED_WORLDS; i < checked; i++) {
        size_t index = checked > 1 ? i * (count - 1) / (checked - 1) : 0;
        double share = dn_min((double)SMALL_WORLD_BYTES / (double)dn_image_size(worlds[index]), 1);
        add_samples(context, &s, worlds[index],
                    LAST_STOP * share * share * dn_min(4.0 / worlds[index]->substeps, 1),
                    dn_format(context, "world %zu", index));
    }
    dn_batch_build(context, gpu, s.worlds.items, (size_t)s.worlds.count, trial);
    dn_batch_launch(context, *trial, gpu->step_kernel, &(int){CHECKED_STEPS}, NULL);
    for (int i = 0; i < s.worlds.count; i++) {
        dn_world *on_cpu = s.worlds.items[i];
        for (int step = 0; step < CHECKED_STEPS; step++)
            dn_world_step(on_cpu);
        compare_worlds((comparison){context, gpu, s.names.items[i], dn_world_time(on_cpu), 0},
                       dn_batch_fetch(context, *trial, (size_t)i, NULL), on_cpu);
    }
}
