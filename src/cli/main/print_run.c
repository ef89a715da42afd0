#include "cli/main/print_run.h"

#include "formats/trace/file.h"
#include "report/run_files.h"
#include "sim/dynamics/parameters.h"
#include "study/margin/grasp_failure.h"

#include <stdio.h>

enum {
    MAX_LINES = 8 /* of one kind; the rest are in the file */
};

static const char *grasp_story(dn_context *context, const dn_grasp_state *grasp)
{
    if (isnan(grasp->held_at))
        return "never held";
    const char *held = dn_format(context, "held from %g s", grasp->held_at);
    if (!isnan(grasp->lost_at))
        return dn_format(context, "%s, lost at %g s%s", held, grasp->lost_at,
                         grasp->held ? ", and held again" : "");
    return grasp->held ? dn_format(context, "%s to the end", held)
                       : dn_format(context, "%s, released at %g s", held, grasp->released_at);
}

static const char *tally_story(dn_context *context, const dn_run_result *self, const dn_grasp_result *pair)
{
    int held = 0, lost = 0, released = 0, first_lost = -1;
    for (int world = 0; world < self->world_count; world++) {
        const dn_world_result *result = &self->worlds[world];
        for (const dn_grasp_result *grasp = result->grasps; grasp < result->grasps + result->grasp_count;
             grasp++) {
            if (grasp->gripper != pair->gripper || grasp->object != pair->object ||
                isnan(grasp->state.held_at))
                continue;
            bool is_lost = !isnan(grasp->state.lost_at);
            first_lost = is_lost && lost == 0 ? world : first_lost;
            *(is_lost ? &lost : grasp->state.held ? &held : &released) += 1;
        }
    }
    return dn_format(context, "held in %d, lost in %d, released in %d, never held in %d%s%s", held, lost,
                     released, self->world_count - held - lost - released, lost ? "\n    first lost in " : "",
                     lost ? dn_world_title(context, self, first_lost) : "");
}

typedef struct pair_list {
    const dn_grasp_result *items[MAX_LINES];
    int count;
    bool is_cut;
} pair_list;

static void add_pair(pair_list *list, const dn_grasp_result *pair)
{
    for (int i = 0; i < list->count; i++)
        if (list->items[i]->gripper == pair->gripper && list->items[i]->object == pair->object)
            return;
    if (list->count < MAX_LINES)
        list->items[list->count++] = pair;
    else
        list->is_cut = true;
}

/* The pairs that held in any world, and the rest if they all fit. */
static void print_grasps(dn_context *context, const dn_run_result *self)
{
    pair_list held = {0}, all = {0};
    for (int world = 0; world < self->world_count; world++) {
        const dn_world_result *result = &self->worlds[world];
        for (int i = 0; i < result->grasp_count; i++) {
            add_pair(&all, &result->grasps[i]);
            if (!isnan(result->grasps[i].state.held_at))
                add_pair(&held, &result->grasps[i]);
        }
    }
    const pair_list *shown = all.is_cut ? &held : &all;
    for (int i = 0; i < shown->count; i++) {
        const dn_grasp_result *pair = shown->items[i];
        printf("  %s on %s: %s\n", self->objects[pair->gripper].name, self->objects[pair->object].name,
               self->world_count == 1 ? grasp_story(context, &pair->state)
                                      : tally_story(context, self, pair));
    }
    if (held.is_cut)
        printf("  more was held; see " DN_SUMMARY_FILE "\n");
    else if (all.is_cut)
        printf("  nothing%s was held\n", held.count > 0 ? " else" : "");
}

/* Rounded down, so that it never promises more than was tried. */
static double printed_margin(const dn_speed_trial *trial)
{
    return floor(100 * dn_trial_margin(trial) + 1e-9) / 100;
}

static const char *failure_story(dn_context *context, const dn_run_result *self, const dn_speed_trial *trial)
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

static void print_sliding(const dn_world_result *result)
{
    const dn_speed_trial *unslid = result->limit.unslid, *slowest = result->limit.trials.items;
    printf("    that margin lets the carton slide; ");
    if (unslid)
        printf("it stays within %g mm up to speed %g, a margin of %.2f\n", 1e3 * DN_SLIDE,
               dn_trial_speed(result, unslid), printed_margin(unslid));
    else
        printf("it slides %.1f mm even at speed %g\n", 1e3 * slowest->slip, dn_trial_speed(result, slowest));
}

static void print_margins(dn_context *context, const dn_run_result *self)
{
    const dn_world_result *least = NULL;
    for (const dn_world_result *result = self->worlds; result < self->worlds + self->world_count; result++)
        if (result->limit.trials.count > 0 &&
            (!least || dn_trial_margin(result->limit.fastest) < dn_trial_margin(least->limit.fastest)))
            least = result;
    if (!least)
        return;
    const dn_speed_limit *limit = &least->limit;
    if (self->world_count > 1)
        printf("  the least margin is in %s\n", dn_world_title(context, self, (int)(least - self->worlds)));
    printf("  along the trajectory the grasp %s, with a margin of %s%.2f on its accelerations\n",
           limit->holds ? "holds" : "fails", limit->failure ? "" : "at least ",
           printed_margin(limit->fastest));
    if (limit->fastest)
        printf("    it holds up to speed %g%s, which takes %.4g s and slides the lips %.1f mm\n",
               dn_trial_speed(least, limit->fastest), limit->failure ? "" : ", the most that was tried",
               dn_trial_duration(least, limit->fastest), 1e3 * limit->fastest->slip);
    if (limit->failure)
        printf("    %s speed %g, %s\n", limit->fastest ? "at" : "even at",
               dn_trial_speed(least, limit->failure), failure_story(context, self, limit->failure));
    if (limit->unslid != limit->fastest)
        print_sliding(least);
}

/* Of the world in which the least is bonded. */
static void print_adhesive(const dn_run_result *self, int index)
{
    const dn_film_summary *film = &self->worlds[0].films[index];
    for (int world = 1; world < self->world_count; world++)
        if (self->worlds[world].films[index].last.bonded_area < film->last.bonded_area)
            film = &self->worlds[world].films[index];
    if (film->last.adhesive_area > 0)
        printf("    %.0f%% bonded%s, wet-out %.2f; peak roller load %.0f N/m, peak peel force %.3g N\n",
               100 * film->last.bonded_area / film->last.adhesive_area,
               self->world_count > 1 ? " at the least" : "", film->last.wet_out, film->peak_roller_load,
               film->peak_peel_force);
}

static void print_films(const dn_run_result *self)
{
    for (int i = 0; i < self->film_count && i < MAX_LINES; i++) {
        dn_film_summary all = {0};
        for (int world = 0; world < self->world_count; world++) {
            const dn_film_summary *film = &self->worlds[world].films[i];
            all.peak_stretch = fmax(all.peak_stretch, film->peak_stretch);
            all.peak_depth = fmax(all.peak_depth, film->peak_depth);
            all.max_iterations = fmax(all.max_iterations, film->max_iterations);
            all.iterations += film->iterations;
            all.steps += film->steps;
        }
        printf("  %s: peak stretch %.2g%%, peak depth %.2g mm; %.1f iterations a step, %.0f at most\n",
               self->objects[self->first_film + i].name, 100 * all.peak_stretch, 1e3 * all.peak_depth,
               all.iterations / fmax(all.steps, 1), all.max_iterations);
        print_adhesive(self, i);
    }
    if (self->film_count > MAX_LINES)
        printf("  %d more films; see " DN_SUMMARY_FILE "\n", self->film_count - MAX_LINES);
}

void print_run(dn_context *context, const dn_run_result *self, const char *title, const char *folder)
{
    const dn_world_result *first = &self->worlds[0];
    int worlds = self->world_count;
    if (worlds == 1)
        printf("%s: %g s simulated, health %s\n", title, first->time,
               dn_health_state_name(first->health.worst));
    else
        printf("%s: %d worlds, %d OK, %d DEGRADED, %d INVALID\n", title, worlds,
               dn_count_worlds(self, DN_HEALTH_OK), dn_count_worlds(self, DN_HEALTH_DEGRADED),
               dn_count_worlds(self, DN_HEALTH_INVALID));
    print_grasps(context, self);
    print_margins(context, self);
    print_films(self);
    printf("  %llu steps: median %.1f us, 99th percentile %.1f us; %.2f s of CPU in all\n",
           (unsigned long long)self->steps, 1e6 * self->median_step, 1e6 * self->slow_step,
           self->cpu_seconds);
    printf("  wrote " DN_PAGE_FILE ", " DN_TRACE_FILE "%s%s and " DN_SUMMARY_FILE " in %s\n",
           self->has_trajectory_file ? ", " DN_TRAJECTORY_FILE : "",
           self->frame_count ? dn_format(context, ", %zu frames", self->frame_count) : "", folder);
}
