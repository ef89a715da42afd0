#include "report/run_files.h"

#include "formats/text/json_out.h"
#include "formats/text/names.h"
#include "sim/dynamics/parameters.h"

enum {
    SUMMARY_VERSION = 1,
    MAX_PAGE_WORLDS = 200
};

static const char *const outcome_names[] = {"held", "lost", "missed", "invalid"};

const char *dn_world_title(dn_context *context, const dn_run_result *self, int index)
{
    dn_writer text = dn_writer_in_memory(context);
    dn_put_format(&text, "world %d", index);
    for (int i = 0; i < self->spread_paths.count; i++)
        dn_put_format(&text, "%s%s=%g%s", i == 0 ? " (" : ", ", self->spread_paths.items[i],
                      self->worlds[index].values[i], i + 1 == self->spread_paths.count ? ")" : "");
    return dn_writer_text(&text);
}

dn_texts dn_health_flag_names(dn_context *context, uint32_t flags)
{
    dn_texts names = {0};
    for (uint32_t flag = 1; dn_health_flag_name(flag); flag <<= 1)
        if (flags & flag)
            DN_PUSH(context, names, dn_health_flag_name(flag));
    return names;
}

static void put_health(dn_json_out *json, const dn_run_result *self, const dn_world_result *result)
{
    const dn_health *health = &result->health;
    dn_texts flags = dn_health_flag_names(json->writer->context, health->flags_seen);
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

static void put_grasp(dn_json_out *json, const dn_run_result *self, const dn_grasp_result *grasp)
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

static void put_failure(dn_json_out *json, const dn_run_result *self, const dn_world_result *result)
{
    const dn_speed_trial *trial = result->limit.failure;
    if (!trial) {
        dn_json_string(json, "failure", NULL);
        return;
    }
    dn_json_open(json, "failure", '{');
    dn_json_number(json, "speed", dn_trial_speed(result, trial));
    dn_json_string(json, "outcome", outcome_names[trial->outcome]);
    dn_json_number(json, "time", trial->time);
    dn_json_string(json, "gripper", trial->gripper < 0 ? NULL : self->objects[trial->gripper].name);
    dn_json_string(json, "object", trial->object < 0 ? NULL : self->objects[trial->object].name);
    dn_json_string(json, "kind", trial->kind);
    dn_json_number(json, "first_cup", trial->first_cup < 0 ? NAN : (double)trial->first_cup);
    dn_json_close(json, '}');
}

static void put_margin(dn_json_out *json, const dn_run_result *self, const dn_world_result *result)
{
    const dn_speed_limit *limit = &result->limit;
    if (limit->trials.count == 0) {
        dn_json_string(json, "trajectory", NULL);
        return;
    }
    const dn_speed_trial *fastest = limit->fastest;
    dn_json_open(json, "trajectory", '{');
    dn_json_bool(json, "holds", limit->holds);
    dn_json_number(json, "margin", dn_trial_margin(fastest));
    dn_json_number(json, "margin_without_sliding", limit->unslid ? dn_trial_margin(limit->unslid) : NAN);
    dn_json_number(json, "fastest_speed", dn_trial_speed(result, fastest));
    dn_json_number(json, "fastest_duration", dn_trial_duration(result, fastest));
    put_failure(json, self, result);
    dn_json_open(json, "trials", '[');
    for (const dn_speed_trial *trial = limit->trials.items; trial < limit->trials.items + limit->trials.count;
         trial++) {
        dn_json_open(json, NULL, '{');
        dn_json_number(json, "speed", dn_trial_speed(result, trial));
        dn_json_string(json, "outcome", outcome_names[trial->outcome]);
        dn_json_number(json, "slip", trial->slip);
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
    dn_json_close(json, '}');
}

static void put_adhesive(dn_json_out *json, const dn_film_summary *film)
{
    dn_json_open(json, "adhesive", '{');
    dn_json_number(json, "area", film->last.adhesive_area);
    dn_json_number(json, "bonded_area", film->last.bonded_area);
    dn_json_number(json, "wet_out", film->last.wet_out);
    dn_json_number(json, "peak_roller_load", film->peak_roller_load);
    dn_json_number(json, "peak_peel_force", film->peak_peel_force);
    dn_json_close(json, '}');
}

static void put_films(dn_json_out *json, const dn_run_result *self, const dn_film_summary *films)
{
    dn_json_open(json, "films", '[');
    for (int i = 0; i < self->film_count; i++) {
        const dn_film_summary *film = &films[i];
        dn_json_open(json, NULL, '{');
        dn_json_string(json, "name", self->objects[self->first_film + i].name);
        dn_json_number(json, "peak_stretch", film->peak_stretch);
        dn_json_number(json, "peak_depth", film->peak_depth);
        dn_json_number(json, "mean_iterations", film->iterations / fmax(film->steps, 1));
        dn_json_number(json, "most_iterations", film->max_iterations);
        if (film->last.adhesive_area > 0)
            put_adhesive(json, film);
        dn_json_open(json, "touched", '[');
        for (int other = 0; other < self->first_film + self->film_count; other++) {
            if (film->touched[other].until == 0)
                continue;
            dn_json_open(json, NULL, '{');
            dn_json_string(json, "object", self->objects[other].name);
            dn_json_numbers(json, "force", film->touched[other].force, 3);
            dn_json_number(json, "last_touched_at", film->touched[other].until);
            dn_json_close(json, '}');
        }
        dn_json_close(json, ']');
        dn_json_close(json, '}');
    }
    dn_json_close(json, ']');
}

static void put_world(dn_json_out *json, const dn_run_result *self, int index)
{
    dn_context *context = json->writer->context;
    const dn_world_result *result = &self->worlds[index];
    dn_json_open(json, NULL, '{');
    dn_json_open(json, "values", '{');
    for (int i = 0; i < self->spread_paths.count; i++)
        dn_json_number(json, dn_escape_string(context, self->spread_paths.items[i]), result->values[i]);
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

int dn_count_worlds(const dn_run_result *self, dn_health_state worst)
{
    int count = 0;
    for (int i = 0; i < self->world_count; i++)
        count += self->worlds[i].health.worst == worst;
    return count;
}

static void put_summary(dn_writer *out, const dn_run_result *self, int worlds)
{
    dn_json_out json = {.writer = out};
    dn_json_open_file(&json, SUMMARY_VERSION);
    dn_json_string(&json, "scene", self->path);
    dn_json_strings(&json, "set", self->sets.items, self->sets.count);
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

void dn_put_run_summary(dn_writer *out, const dn_run_result *self)
{
    put_summary(out, self, self->world_count);
}

void dn_put_run_page(dn_writer *out, const dn_run_result *self)
{
    dn_page *page = dn_page_create(out->context, "run",
                                   dn_name_as_label(out->context, dn_path_stem(out->context, self->path)));
    dn_writer summary = dn_writer_in_memory(out->context);
    page->is_cut = self->world_count > MAX_PAGE_WORLDS;
    put_summary(&summary, self, page->is_cut ? MAX_PAGE_WORLDS : self->world_count);
    dn_page_json(page, "report", &summary);
    dn_json_open(&page->json, "states", '{');
    for (dn_health_state state = DN_HEALTH_OK; state <= DN_HEALTH_INVALID; state++)
        dn_json_number(&page->json, dn_health_state_name(state), dn_count_worlds(self, state));
    dn_json_close(&page->json, '}');
    dn_page_history(page, self->history);
    dn_page_movie(page, self->movie, 0);
    dn_put_page(out, page);
}
