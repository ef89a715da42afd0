#include "cli/run_summary.h"

#include "cli/run_films.h"
#include "cli/run_margin.h"
#include "cli/run_worlds.h"
#include "cli/scene_run.h"
#include "formats/text/names.h"
#include "sim/dynamics/parameters.h"

#include <math.h>
#include <stdio.h>

enum {
    SUMMARY_VERSION = 1,
    MAX_PAGE_WORLDS = 200,
    MAX_LINES = 8 /* of one kind; the rest are in the file */
};

static dn_texts flag_names(dn_context *context, uint32_t flags)
{
    dn_texts names = {0};
    for (uint32_t flag = 1; dn_health_flag_name(flag); flag <<= 1)
        if (flags & flag)
            DN_PUSH(context, names, dn_health_flag_name(flag));
    return names;
}

static void put_health(dn_json_out *json, const scene_run *self, const world_result *result)
{
    const dn_health *health = &result->health;
    dn_texts flags = flag_names(json->writer->context, health->flags_seen);
    double first = health->first_bad_step < 0 ? NAN : (double)health->first_bad_step;
    dn_json_open(json, "health", '{');
    dn_json_string(json, "state", dn_health_state_name(health->worst));
    dn_json_strings(json, "flags", flags.items, flags.count);
    dn_json_number(json, "first_bad_step", first);
    dn_json_number(json, "first_bad_time", first * result->step);
    dn_json_string(json, "object", health->object < 0 ? NULL : self->objects[health->object].name);
    dn_json_string(json, "fix", *health->fix ? health->fix : NULL);
    dn_json_number(json, "peak_depth", health->peak_depth);
    dn_json_close(json, '}');
}

static void put_grasp(dn_json_out *json, const scene_run *self, const grasp_result *grasp)
{
    const dn_object_state *object = &self->objects[grasp->object];
    dn_json_open(json, NULL, '{');
    dn_json_string(json, "gripper", self->objects[grasp->gripper].name);
    dn_json_string(json, object->kind == DN_OBJECT_CARTON ? "carton" : "body", object->name);
    dn_json_bool(json, "held", grasp->state.held);
    dn_json_number(json, "held_at", grasp->state.held_at);
    dn_json_number(json, "lost_at", grasp->state.lost_at);
    dn_json_number(json, "released_at", grasp->state.released_at);
    dn_json_close(json, '}');
}

static void put_world(dn_json_out *json, const scene_run *self, int index)
{
    dn_context *context = json->writer->context;
    const world_result *result = &self->results[index];
    dn_json_open(json, NULL, '{');
    dn_json_open(json, "values", '{');
    for (int i = 0; i < self->spreads.count; i++) {
        const spread *range = &self->spreads.items[i];
        dn_json_number(json, dn_escape_string(context, self->changes[range->change].path),
                       spread_value(context, self, range, index));
    }
    dn_json_close(json, '}');
    dn_json_number(json, "time", result->time);
    put_health(json, self, result);
    dn_json_open(json, "grasps", '[');
    for (int i = 0; i < result->grasp_count; i++)
        put_grasp(json, self, &result->grasps[i]);
    dn_json_close(json, ']');
    put_margin(json, self, result);
    put_films(json, self, result->films);
    dn_json_close(json, '}');
}

static int count_worlds(const scene_run *self, dn_health_state worst)
{
    int count = 0;
    for (int i = 0; i < self->options.worlds; i++)
        count += self->results[i].health.worst == worst;
    return count;
}

static void put_summary(dn_writer *out, const scene_run *self, int worlds)
{
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, SUMMARY_VERSION);
    dn_json_string(&json, "scene", self->file.json.path);
    dn_json_strings(&json, "set", self->sets->items, self->sets->count);
    dn_json_strings(&json, "warnings", self->warnings.items, self->warnings.count);
    dn_json_number(&json, "steps", (double)self->steps);
    dn_json_number(&json, "frames", (double)self->frame_count);
    dn_json_number(&json, "cpu_seconds", round(self->cpu_seconds * 1e6) / 1e6);
    dn_json_number(&json, "wall_seconds", round(self->wall_seconds * 1e6) / 1e6);
    dn_json_open(&json, "step_time_us", '{');
    dn_json_number(&json, "median", round(self->median_step * 1e8) / 100);
    dn_json_number(&json, "p99", round(self->slow_step * 1e8) / 100);
    dn_json_close(&json, '}');
    dn_json_open(&json, "worlds", '[');
    for (int i = 0; i < worlds; i++)
        put_world(&json, self, i);
    dn_json_close(&json, ']');
    dn_json_close(&json, '}');
}

void put_run_summary(dn_writer *out, const scene_run *self)
{
    put_summary(out, self, self->options.worlds);
}

void put_run_page(dn_writer *out, const scene_run *self)
{
    dn_page *page = dn_page_create(out->context, "run", self->title);
    dn_writer summary = dn_writer_in_memory(out->context);
    page->is_cut = self->options.worlds > MAX_PAGE_WORLDS;
    put_summary(&summary, self, page->is_cut ? MAX_PAGE_WORLDS : self->options.worlds);
    dn_page_json(page, "report", &summary);
    dn_json_open(&page->json, "states", '{');
    for (dn_health_state state = DN_HEALTH_OK; state <= DN_HEALTH_INVALID; state++)
        dn_json_number(&page->json, dn_health_state_name(state), count_worlds(self, state));
    dn_json_close(&page->json, '}');
    dn_page_history(page, self->history);
    dn_page_movie(page, self->movie, 0);
    dn_put_page(out, page);
}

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

static const char *tally_story(dn_context *context, const scene_run *self, const grasp_result *pair)
{
    int held = 0, lost = 0, released = 0, first_lost = -1;
    for (int world = 0; world < self->options.worlds; world++) {
        const world_result *result = &self->results[world];
        for (const grasp_result *grasp = result->grasps; grasp < result->grasps + result->grasp_count;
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
                     released, self->options.worlds - held - lost - released,
                     lost ? "\n    first lost in " : "", lost ? world_title(context, self, first_lost) : "");
}

typedef struct pair_list {
    const grasp_result *items[MAX_LINES];
    int count;
    bool is_cut;
} pair_list;

static void add_pair(pair_list *list, const grasp_result *pair)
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
static void print_grasps(dn_context *context, const scene_run *self)
{
    pair_list held = {0}, all = {0};
    for (int world = 0; world < self->options.worlds; world++) {
        const world_result *result = &self->results[world];
        for (int i = 0; i < result->grasp_count; i++) {
            add_pair(&all, &result->grasps[i]);
            if (!isnan(result->grasps[i].state.held_at))
                add_pair(&held, &result->grasps[i]);
        }
    }
    const pair_list *shown = all.is_cut ? &held : &all;
    for (int i = 0; i < shown->count; i++) {
        const grasp_result *pair = shown->items[i];
        fprintf(self->screen->out, "  %s on %s: %s\n", self->objects[pair->gripper].name,
                self->objects[pair->object].name,
                self->options.worlds == 1 ? grasp_story(context, &pair->state)
                                          : tally_story(context, self, pair));
    }
    if (held.is_cut)
        fprintf(self->screen->out, "  more was held; see " DN_SUMMARY_FILE "\n");
    else if (all.is_cut)
        fprintf(self->screen->out, "  nothing%s was held\n", held.count > 0 ? " else" : "");
}

static void print_for_a_person(dn_context *context, const scene_run *self)
{
    const world_result *first = &self->results[0];
    int worlds = self->options.worlds;
    if (worlds == 1)
        fprintf(self->screen->out, "%s: %g s simulated, health %s\n", self->title, first->time,
                dn_health_state_name(first->health.worst));
    else
        fprintf(self->screen->out, "%s: %d worlds, %d OK, %d DEGRADED, %d INVALID\n", self->title, worlds,
                count_worlds(self, DN_HEALTH_OK), count_worlds(self, DN_HEALTH_DEGRADED),
                count_worlds(self, DN_HEALTH_INVALID));
    print_grasps(context, self);
    print_margins(context, self);
    print_films(self);
    fprintf(
        self->screen->out, "  %llu steps: median %.1f us, 99th percentile %.1f us; %.2f s of CPU in all\n",
        (unsigned long long)self->steps, 1e6 * self->median_step, 1e6 * self->slow_step, self->cpu_seconds);
    fprintf(self->screen->out,
            "  wrote " DN_PAGE_FILE ", " DN_TRACE_FILE "%s%s and " DN_SUMMARY_FILE " in %s\n",
            self->options.trajectory > 0 ? ", " DN_TRAJECTORY_FILE : "",
            self->frame_count ? dn_format(context, ", %zu frames", self->frame_count) : "",
            dn_name_as_line(context, self->output.folder));
}

/* An INVALID world is frozen, so its last step's flags and its time are those of the failure. */
static const char *health_story(dn_context *context, const scene_run *self, int index)
{
    const world_result *result = &self->results[index];
    const dn_health *health = &result->health;
    bool is_invalid = health->worst == DN_HEALTH_INVALID;
    dn_texts flags = flag_names(context, is_invalid ? health->flags : health->flags_seen);
    dn_writer text = dn_writer_in_memory(context);
    dn_put_format(&text, "%s%s is %s at %g s",
                  is_invalid ? "" : "warning: ", world_title(context, self, index),
                  dn_health_state_name(health->worst),
                  is_invalid ? result->time : (double)health->first_bad_step * result->step);
    for (int i = 0; i < flags.count; i++)
        dn_put_format(&text, "%s%s", i == 0 ? ": " : ", ", flags.items[i]);
    if (health->object >= 0)
        dn_put_format(&text, " on %s", self->objects[health->object].name);
    dn_put_format(&text, ". %s", health->fix);
    return dn_writer_text(&text);
}

static void print_health(dn_context *context, const scene_run *self, dn_health_state state)
{
    int count = 0;
    for (int i = 0; i < self->options.worlds; i++)
        if (self->results[i].health.worst == state && count++ < MAX_LINES)
            print_problem(self->screen, NULL,
                          dn_format(context, "%s: %s", self->file.json.path, health_story(context, self, i)));
    if (count > MAX_LINES)
        print_problem(self->screen, NULL,
                      dn_format(context, "%d more worlds are %s; see " DN_SUMMARY_FILE, count - MAX_LINES,
                                dn_health_state_name(state)));
}

void print_run(dn_context *context, const scene_run *self)
{
    if (self->common->json) {
        dn_writer text = dn_writer_in_memory(context);
        put_run_summary(&text, self);
        fputs(dn_writer_text(&text), self->screen->out);
    } else if (!self->common->quiet) {
        print_for_a_person(context, self);
    }
    for (int i = 0; i < self->warnings.count && !self->common->quiet; i++)
        print_problem(self->screen, NULL,
                      dn_format(context, "%s: warning: %s", self->file.json.path, self->warnings.items[i]));
    if (!self->common->quiet)
        print_health(context, self, DN_HEALTH_DEGRADED);
    print_health(context, self, DN_HEALTH_INVALID);
}
