/* Compares the GPU with the CPU. The CPU runs each world along its scene, and keeps snapshots. Both
 * processors then step those a little further, as a rule too little to magnify rounding errors. */
#include "sim/gpu/check.h"

#include "core/base/text.h"
#include "core/math/random.h"
#include "sim/dynamics/create.h"
#include "sim/gpu/image.h"

enum {
    CHECKED_WORLDS = 3,
    CHECKED_STEPS = 2,
    FIRST_STOP = 16, /* steps; each later stop is four times as far */
    LAST_STOP = 1024,
    PICK_STEPS = 64,
    PERTURBATION_TRIALS = 16,
    SMALL_WORLD_BYTES = 1 << 18 /* a larger one stops sooner, since its steps take longer */
};

/* Rounding causes a far smaller relative difference than this, and a fault a far larger one. */
#define RELATIVE_TOLERANCE 1e-3

#define PERTURBATION 1e-11 /* m/s */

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
    int object;
    const char *difference; /* the first that was found */
} comparison;

/* `tolerance` is absolute, and is added to the relative one. */
static void compare(comparison *c, const char *what, vec3 ours, vec3 theirs, double tolerance)
{
    if (!c->difference && !(v3_distance(ours, theirs) <= tolerance + RELATIVE_TOLERANCE * v3_length(theirs)))
        c->difference = dn_format(c->context, "the %s of object %d is [%g, %g, %g] against [%g, %g, %g]",
                                  what, c->object, ours.x, ours.y, ours.z, theirs.x, theirs.y, theirs.z);
}

static void compare_objects(comparison *c, const dn_object *ours, const dn_object *theirs)
{
    const dn_object_vars *a = ours->state, *b = theirs->state;
    compare(c, "error of position", v3_sub(a->place.position, b->place.position), v3(0, 0, 0), 1e-6);
    compare(c, "error of orientation", q_difference(a->place.rotation, b->place.rotation), v3(0, 0, 0), 1e-5);
    compare(c, "velocity", a->velocity, b->velocity, 1e-4);
    compare(c, "deflection", v3(a->deflection, 0, 0), v3(b->deflection, 0, 0), 1e-6);
    compare(c, "contact force", a->contact_force, b->contact_force, 0.01 * (1 + theirs->mass.mass));
    if (!theirs->gripper)
        return;
    const dn_gripper_vars *tool_a = ours->gripper->state, *tool_b = theirs->gripper->state;
    compare(c, "force", tool_a->force, tool_b->force, 0.01);
    compare(c, "torque", tool_a->torque, tool_b->torque, 0.001);
    compare(c, "vacuum", v3(tool_a->manifold_vacuum, 0, 0), v3(tool_b->manifold_vacuum, 0, 0), 1);
}

/* Describes the first difference, or returns NULL if there is none. */
static const char *difference_between(dn_context *context, const dn_world *ours, const dn_world *theirs)
{
    const dn_world_state *a = ours->state, *b = theirs->state;
    if (a->steps != b->steps || a->level != b->level)
        return dn_format(context, "its health is %g against %g, after %g steps against %g", a->level,
                         b->level, a->steps, b->steps);
    comparison c = {context, 0, NULL};
    for (; c.object < theirs->object_count; c.object++)
        compare_objects(&c, &ours->objects[c.object], &theirs->objects[c.object]);
    return c.difference;
}

/* With a seed other than 0, each dynamic object's velocity is first perturbed by about a rounding error. */
static dn_world *stepped_on_cpu(dn_context *context, const dn_world *sample, uint64_t seed)
{
    dn_world *world = dn_world_copy(context, sample);
    for (int i = 0; seed != 0 && i < 3 * world->solid_count; i++)
        if (world->objects[i / 3].motion == DN_MOTION_DYNAMIC)
            world->objects[i / 3].state->velocity.at[i % 3] +=
                dn_hash(seed << 32 | (uint64_t)i) & 1 ? PERTURBATION : -PERTURBATION;
    for (int step = 0; step < CHECKED_STEPS; step++)
        dn_world_step(world);
    return world;
}

/* Returns whether tiny perturbations make the CPU disagree with itself, as where rounding decides which face
 * of a hull is hit. */
static bool is_ill_conditioned(dn_context *context, const dn_world *sample, const dn_world *on_cpu)
{
    for (uint64_t seed = 1; seed <= PERTURBATION_TRIALS; seed++)
        if (difference_between(context, stepped_on_cpu(context, sample, seed), on_cpu))
            return true;
    return false;
}

void dn_check_against_cpu(dn_context *context, dn_gpu *gpu, dn_world *const *worlds, size_t count,
                          dn_gpu_batch **trial)
{
    samples s = {0};
    add_pick(context, &s);
    for (size_t i = 0, checked = count < CHECKED_WORLDS ? count : CHECKED_WORLDS; i < checked; i++) {
        size_t index = checked > 1 ? i * (count - 1) / (checked - 1) : 0;
        double fraction = dn_min((double)SMALL_WORLD_BYTES / (double)dn_image_size(worlds[index]), 1);
        add_samples(context, &s, worlds[index],
                    LAST_STOP * fraction * fraction * dn_min(4.0 / worlds[index]->substeps, 1),
                    dn_format(context, "world %zu", index));
    }
    dn_batch_build(context, gpu, s.worlds.items, (size_t)s.worlds.count, trial);
    dn_batch_launch(context, *trial, gpu->step_kernel, &(int){CHECKED_STEPS}, NULL);
    for (int i = 0; i < s.worlds.count; i++) {
        const dn_world *sample = s.worlds.items[i], *on_cpu = stepped_on_cpu(context, sample, 0);
        const char *difference =
            difference_between(context, dn_batch_download(context, *trial, (size_t)i, NULL), on_cpu);
        if (difference && !is_ill_conditioned(context, sample, on_cpu))
            dn_fail(context, DN_DEVICE_ERROR,
                    "the %s and the CPU disagree on %s at %g s: %s; use the CPU, and report this with the "
                    "driver's version",
                    gpu->name, s.names.items[i], dn_world_time(on_cpu), difference);
    }
}
