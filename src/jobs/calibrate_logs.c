#include "jobs/calibrate_logs.h"

#include "formats/log/file.h"
#include "jobs/job.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_STEPS 2e6   /* of all the logs together */
#define MAX_CELLS 1.5e8 /* samples x (3 x unknowns + 8): the numbers that a fit holds at once */

enum {
    MAX_LOGS = 1000
};

static bool is_listed(dn_texts paths, const char *path)
{
    struct stat own, other;
    for (int i = 0; i < paths.count && stat(path, &own) == 0; i++)
        if (stat(paths.items[i], &other) == 0 && own.st_dev == other.st_dev && own.st_ino == other.st_ino)
            return true;
    return false;
}

/* A pattern that matches nothing stays as it is, for the reader to refuse. */
static dn_texts expand(dn_context *context, dn_texts patterns, glob_t *matches)
{
    dn_texts paths = {0};
    for (int i = 0; i < patterns.count; i++) {
        struct stat found;
        const char *pattern = patterns.items[i];
        errno = 0;
        bool has_matches = stat(pattern, &found) != 0 && glob(pattern, 0, NULL, matches) == 0;
        if (!has_matches && errno == ENOMEM)
            dn_fail(context, DN_OUT_OF_MEMORY, "out of memory");
        for (size_t k = 0; k < (has_matches ? matches->gl_pathc : 1); k++)
            DN_PUSH(context, paths, has_matches ? dn_format(context, "%s", matches->gl_pathv[k]) : pattern);
        globfree(matches);
        *matches = (glob_t){0};
    }
    return paths;
}

dn_texts dn_list_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def,
                      glob_t *matches)
{
    dn_texts logs = dn_adopt_texts(context, def->logs, def->log_count, "logs"), paths = {0};
    dn_texts held_out =
        expand(context, dn_adopt_texts(context, def->held_out, def->held_out_count, "held_out"), matches);
    if (logs.count + held_out.count == 0)
        dn_fail(context, DN_INVALID_INPUT, "a file is missing; give at least one log");
    if (logs.count + held_out.count > MAX_LOGS)
        dn_fail(context, DN_LIMIT_EXCEEDED, "there are %d logs; give at most %d", logs.count + held_out.count,
                MAX_LOGS);
    for (int i = 0; i < logs.count + held_out.count; i++) {
        bool is_held_out = i >= logs.count;
        const char *path = is_held_out ? held_out.items[i - logs.count] : logs.items[i];
        if (is_listed(paths, path))
            DN_PUSH(context, self->notes, dn_format(context, "%s is given twice, and counts once", path));
        else if (is_held_out || !is_listed(held_out, path))
            DN_PUSH(context, paths, path);
        self->fitted_count = is_held_out ? self->fitted_count : paths.count;
    }
    if (self->fitted_count == 0 && self->model->count > 0)
        dn_fail(context, DN_INVALID_INPUT, "every log is held out; leave one to fit, or add --fit none");
    return paths;
}

static int cup_count(const dn_world_def *world, const char *name)
{
    const dn_gripper_def *const *tool = world->grippers;
    while (strcmp((*tool)->name, name) != 0)
        tool++;
    return (*tool)->cup_positions ? (int)(*tool)->cup_position_count : (*tool)->cups[0] * (*tool)->cups[1];
}

static void check_log(dn_context *context, const dn_calibration *self, const dn_log *log, int cups)
{
    for (const dn_channel *channel = log->channels; channel < log->channels + log->channel_count; channel++)
        if (channel->kind == DN_CHANNEL_CUP && channel->index >= cups)
            dn_fail(
                context, DN_INVALID_INPUT,
                "%s has a pressure for cup %d, but %s in %s has cups 0 to %d; correct the scene, or map the "
                "columns with --column",
                log->name, channel->index, self->rig.gripper, self->path, cups - 1);
    if (log->carton_count > 0 && !self->rig.carton)
        dn_fail(context, DN_INVALID_INPUT, "%s has a carton's pose, but %s has no carton; add it", log->name,
                self->path);
}

void dn_read_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def, dn_texts paths,
                  const dn_world_def *world)
{
    dn_log_hints hints = {self->rig.gripper, self->rig.carton,
                          dn_adopt_texts(context, def->columns, def->column_count, "columns"), def->sensor,
                          def->atmosphere};
    self->log_count = paths.count;
    self->replays = DN_NEW(context, dn_replay, paths.count);
    dn_log *logs = DN_NEW(context, dn_log, paths.count);
    double steps = 0, cells = 0;
    for (int i = 0; i < paths.count; i++) {
        dn_progress(context, "reading logs", 0);
        logs[i] = dn_log_read(context, paths.items[i], &hints, &self->notes);
        check_log(context, self, &logs[i], cup_count(world, self->rig.gripper));
        self->replays[i] = dn_replay_plan(context, &logs[i], &self->rig, world->step);
        if (self->replays[i].signals.list.count == 0 && logs[i].channel_count + logs[i].carton_count > 0)
            DN_PUSH(context, self->notes,
                    dn_format(context,
                              "%s: only its outcome is compared, since no signal lies between --from and "
                              "--to, and before the loss",
                              logs[i].name));
        steps += self->replays[i].end / world->step;
        cells += self->replays[i].signals.times.count *
                 (i < self->fitted_count ? 3.0 * self->model->count + 8 : 3);
        if (steps > MAX_STEPS || cells > MAX_CELLS)
            dn_fail(
                context, DN_LIMIT_EXCEEDED,
                "with %s, which lasts %g s, the logs are %.3g steps and the fit holds %.3g numbers; the "
                "limits are %g and %g. Check the unit of its time, shorten the logs with --to, or use fewer",
                logs[i].name, self->replays[i].end, steps, cells, MAX_STEPS, MAX_CELLS);
    }
}

typedef struct placing {
    dn_calibration *calibration;
    dn_placing wanted;
} placing;

static void place_log(dn_context *context, int index, void *argument)
{
    const placing *call = argument;
    dn_calibration *self = call->calibration;
    dn_replay *replay = &self->replays[index];
    replay->takes_hold = dn_place_replay(context, self->model, replay, call->wanted);
}

static bool rests_on_valve_times(const dn_calibration *self, const dn_replay *replay)
{
    for (int i = 0; i < self->model->count; i++)
        if (strstr(self->model->unknowns[i].name, ".vacuum["))
            return false;
    return self->model->count > 0 && self->rig.window[0] == 0 && !replay->log->valve &&
           replay->placing != DN_PLACING_HELD && replay->signals.list.count > 0;
}

void dn_place_logs(dn_context *context, dn_calibration *self, const dn_calibration_def *def)
{
    static const char *const stories[] = {
        [DN_PLACING_RELATIVE] = "its motion is played from where the scene has the tool",
        [DN_PLACING_HELD] = "it is played after the scene's own drive, with the carton held",
        [DN_PLACING_SCENE] = "it has no tool pose, so the scene's own motion is played"};
    dn_parallel_for(context, self->log_count, place_log, &(placing){self, def->placing});
    for (const dn_replay *replay = self->replays; replay < self->replays + self->log_count; replay++) {
        if (!replay->takes_hold)
            dn_fail(
                context, DN_INVALID_INPUT,
                "%s: played in %s, the cups of %s never hold %s. Put the carton where the log's tool picks "
                "it, and give the scene a vacuum event if the log has no valve. For a log that begins with "
                "the carton held, end the scene's drive with it lifted",
                replay->log->name, self->path, self->rig.gripper, self->rig.carton);
        if (replay->cutoff > 0 && def->smoothing == DN_AUTO)
            DN_PUSH(
                context, self->notes,
                dn_format(
                    context,
                    "%s: the tool's poses are rough, so they are smoothed at %.3g Hz; --smoothing sets that",
                    replay->log->name, replay->cutoff));
        if (stories[replay->placing] && def->placing != replay->placing)
            DN_PUSH(context, self->notes,
                    dn_format(context, "%s: %s", replay->log->name, stories[replay->placing]));
        if (rests_on_valve_times(self, replay))
            DN_PUSH(context, self->notes,
                    dn_format(context,
                              "%s: it has no valve column, so the scene's vacuum events are played. Unless "
                              "their times are exact, fit them too, or leave out the pick with --from",
                              replay->log->name));
    }
}
