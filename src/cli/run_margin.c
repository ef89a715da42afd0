#include "cli/run_margin.h"

#include "cli/scene_run.h"

#include "cli/run_worlds.h"
#include "study/margin/grasp_failure.h"

#include <math.h>
#include <stdio.h>

static const char *const outcome_names[] = {"held", "lost", "missed", "invalid"};

typedef struct speeding {
    scene_run *run;
    int world;
    double *speeds; /* of each gripper as the scene has it; 0 with no trajectory */
    int gripper_count;
} speeding;

/* By the very changes that a user would make to check the result. */
static void create_faster(dn_context *context, double factor, dn_world **world, const void *argument)
{
    const speeding *call = argument;
    int count = call->run->sets->count;
    dn_scene_change *changes = dn_resize(context, world_changes(context, call->run, call->world),
                                         (size_t)count + (size_t)call->gripper_count, sizeof *changes);
    for (int i = 0; i < call->gripper_count; i++)
        if (call->speeds[i] > 0)
            changes[count++] =
                (dn_scene_change){.path = dn_format(context, "grippers[%d].trajectory.speed", i),
                                  .number = factor * call->speeds[i]};
    dn_scene_world created;
    dn_error error;
    if (dn_scene_create_world(&call->run->file, changes, count, &created, &error) != DN_OK)
        dn_fail(context, error.status, "at %g times the speed: %s", factor, error.message);
    *world = created.world;
    while (count > call->run->sets->count)
        dn_release(context, (void *)changes[--count].path);
    dn_release(context, changes);
}

static void find_margin(dn_context *context, int index, void *argument)
{
    scene_run *self = argument;
    world_result *result = &self->results[index];
    dn_scene_world *live = create_world(context, self, index);
    speeding call = {self, index, DN_NEW(context, double, self->first_film), 0};
    for (int i = 0; i < self->first_film; i++)
        if (self->objects[i].kind == DN_OBJECT_GRIPPER)
            call.speeds[call.gripper_count++] = dn_world_played_speed(live->world, i);
    dn_speed_search search = {create_faster, &call, self->trials, (double)live->steps * live->step,
                              self->options.fastest};
    result->played = dn_world_played_span(live->world);
    destroy_world(live);
    result->limit = dn_find_speed_limit(context, &search);
    dn_release(context, call.speeds);
}

void find_margins(dn_context *context, scene_run *self)
{
    if (self->options.worlds == 1)
        find_margin(context, 0, self);
    else
        dn_parallel_for(context, self->options.worlds, find_margin, self);
}

/* Accelerations go as the square of the speed. */
static double margin_at(const dn_speed_trial *trial)
{
    return trial ? trial->factor * trial->factor : 0;
}

/* Rounded down, so that it never promises more than was tried. */
static double printed_margin(const dn_speed_trial *trial)
{
    return floor(100 * margin_at(trial) + 1e-9) / 100;
}

/* Several trajectories keep their ratio, and the speed that is reported is the fastest one's. */
static double speed_of(const world_result *result, const dn_speed_trial *trial)
{
    return trial->factor * result->played.fastest;
}

static double duration_of(const world_result *result, const dn_speed_trial *trial)
{
    return (result->played.end - result->played.start) / trial->factor;
}

static void put_failure(dn_json_out *json, const scene_run *self, const world_result *result)
{
    const dn_speed_trial *trial = result->limit.failure;
    if (!trial) {
        dn_json_string(json, "failure", NULL);
        return;
    }
    dn_json_open(json, "failure", '{');
    dn_json_number(json, "speed", speed_of(result, trial));
    dn_json_string(json, "outcome", outcome_names[trial->outcome]);
    dn_json_number(json, "time", trial->time);
    dn_json_string(json, "gripper", trial->gripper < 0 ? NULL : self->objects[trial->gripper].name);
    dn_json_string(json, "object", trial->object < 0 ? NULL : self->objects[trial->object].name);
    dn_json_string(json, "kind", trial->kind);
    dn_json_number(json, "first_cup", trial->first_cup < 0 ? NAN : (double)trial->first_cup);
    dn_json_close(json, '}');
}

void put_margin(dn_json_out *json, const scene_run *self, const world_result *result)
{
    const dn_speed_limit *limit = &result->limit;
    if (limit->trials.count == 0) {
        dn_json_string(json, "trajectory", NULL);
        return;
    }
    const dn_speed_trial *fastest = limit->fastest;
    dn_json_open(json, "trajectory", '{');
    dn_json_bool(json, "holds", limit->holds);
    dn_json_number(json, "margin", margin_at(fastest));
    dn_json_number(json, "margin_without_sliding", limit->unslid ? margin_at(limit->unslid) : NAN);
    dn_json_number(json, "fastest_speed", fastest ? speed_of(result, fastest) : NAN);
    dn_json_number(json, "fastest_duration", fastest ? duration_of(result, fastest) : NAN);
    put_failure(json, self, result);
    dn_json_open(json, "trials", '[');
    for (const dn_speed_trial *trial = limit->trials.items; trial < limit->trials.items + limit->trials.count;
         trial++) {
        dn_json_open(json, NULL, '{');
        dn_json_number(json, "speed", speed_of(result, trial));
        dn_json_string(json, "outcome", outcome_names[trial->outcome]);
        dn_json_number(json, "slip", trial->slip);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

static const char *failure_story(dn_context *context, const scene_run *self, const dn_speed_trial *trial)
{
    if (trial->outcome == DN_SPEED_MISSED)
        return "a pick is missed";
    if (trial->outcome == DN_SPEED_INVALID)
        return dn_format(context, "the world is INVALID at %g s", trial->time);
    return dn_format(context, "%s loses %s at %g s%s", self->objects[trial->gripper].name,
                     self->objects[trial->object].name, trial->time,
                     trial->kind ? dn_format(context, ", by %s, cup %d first", trial->kind, trial->first_cup)
                                 : "");
}

static void print_sliding(FILE *out, const world_result *result)
{
    const dn_speed_trial *unslid = result->limit.unslid, *slowest = result->limit.trials.items;
    fprintf(out, "    that margin lets the carton slide; ");
    if (unslid)
        fprintf(out, "it stays within %g mm up to speed %g, a margin of %.2f\n", 1e3 * DN_SLIDE,
                speed_of(result, unslid), printed_margin(unslid));
    else
        fprintf(out, "it slides %.1f mm even at speed %g\n", 1e3 * slowest->slip, speed_of(result, slowest));
}

void print_margins(dn_context *context, const scene_run *self)
{
    const world_result *least = NULL;
    for (const world_result *result = self->results; result < self->results + self->options.worlds; result++)
        if (result->limit.trials.count > 0 &&
            (!least || margin_at(result->limit.fastest) < margin_at(least->limit.fastest)))
            least = result;
    if (!least)
        return;
    const dn_speed_limit *limit = &least->limit;
    if (self->options.worlds > 1)
        fprintf(self->screen->out, "  the least margin is in %s\n",
                world_title(context, self, (int)(least - self->results)));
    fprintf(self->screen->out,
            "  along the trajectory the grasp %s, with a margin of %s%.2f on its accelerations\n",
            limit->holds ? "holds" : "fails", limit->failure ? "" : "at least ",
            printed_margin(limit->fastest));
    if (limit->fastest)
        fprintf(self->screen->out,
                "    it holds up to speed %g%s, which takes %.4g s and slides the lips %.1f mm\n",
                speed_of(least, limit->fastest), limit->failure ? "" : ", the most that was tried",
                duration_of(least, limit->fastest), 1e3 * limit->fastest->slip);
    if (limit->failure)
        fprintf(self->screen->out, "    %s speed %g, %s\n", limit->fastest ? "at" : "even at",
                speed_of(least, limit->failure), failure_story(context, self, limit->failure));
    if (limit->unslid != limit->fastest)
        print_sliding(self->screen->out, least);
}
