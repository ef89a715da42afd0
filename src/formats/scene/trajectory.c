#include "formats/scene/trajectory.h"

#include "formats/log/file.h"
#include "formats/scene/keys.h"
#include "formats/scene/value.h"
#include "sim/model/drive.h"
#include "sim/model/parameters.h"
#include "study/margin/smoothing.h"

#include <jansson.h>
#include <string.h>

#define SETTLING_TIME 0.5  /* after a trajectory, in which the carton may still swing off, s */
#define MAX_REST_SPEED 0.1 /* at either end of a recording, m/s */

enum {
    MAX_COLUMNS = 1000
};

typedef struct dn_scene_recording {
    struct dn_scene_recording *next;
    char *path, *key; /* the key holds all else that the reading depends on */
    dn_pose_sample *samples;
    int sample_count;
    DN_LIST(dn_vacuum_event) events; /* in time since the first pose, which may be negative */
    bool is_trace;
    dn_texts notes;
} dn_scene_recording;

static void gather_events(dn_context *context, const dn_log *log, dn_scene_recording *recording)
{
    double state = NAN;
    for (int row = 0; log->valve && row < log->row_count; row++) {
        if (isnan(log->valve[row]) || log->valve[row] == state)
            continue;
        state = log->valve[row];
        /* A trace's row describes the step that ends at it. */
        double time = !recording->is_trace ? log->times[row] : row > 0 ? log->times[row - 1] : 0;
        DN_PUSH(context, recording->events, (dn_vacuum_event){time - log->tool[0].time, (dn_vacuum)state});
    }
}

static void note_moving_ends(dn_context *context, dn_scene_recording *recording)
{
    for (int end = 0; end < 2 && recording->sample_count > 3; end++) {
        const dn_pose_sample *from = recording->samples + end * (recording->sample_count - 2), *to = from + 1;
        double speed =
            v3_distance(v3_load(from->pose.position), v3_load(to->pose.position)) / (to->time - from->time);
        if (speed > MAX_REST_SPEED)
            DN_PUSH(context, recording->notes,
                    dn_format(context,
                              "%s %s at %.2g m/s, so the tool %s with a jolt; record from rest to rest",
                              recording->path, end ? "ends" : "begins", speed, end ? "stops" : "starts"));
    }
}

/* The reader of logs words its remedies as flags. Returns a copy. */
static char *with_scene_remedy(dn_context *context, const char *message)
{
    return dn_format(context, "%s%s", message,
                     strstr(message, "--column")
                         ? " (in a scene, each --column is an item of the trajectory's \"columns\")"
                         : "");
}

static void keep_recording(dn_context *context, dn_scene_recording *recording)
{
    for (int i = 0; i < recording->notes.count; i++)
        dn_keep(context, (void *)recording->notes.items[i]);
    void *blocks[] = {recording->notes.items, recording->events.items, recording->samples,
                      recording->key,         recording->path,         recording};
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        dn_keep(context, blocks[i]);
}

typedef struct loading {
    const char *path, *key;
    dn_log_hints hints;
    double smoothing;
    dn_scene_recording *result;
} loading;

static void read_file(dn_context *context, void *argument)
{
    loading *call = argument;
    dn_scene_recording *recording = DN_NEW(context, dn_scene_recording, 1);
    dn_texts notes = {0};
    dn_log log = dn_log_read(context, call->path, &call->hints, &notes);
    if (log.tool_count < 2)
        dn_fail(context, DN_INVALID_INPUT,
                "%s has %d poses of the tool; give at least 2, in columns named time, x, y and z, or name "
                "yours in \"columns\"",
                call->path, log.tool_count);
    dn_smoothed smoothed = dn_smooth_poses(context, call->path, log.tool, log.tool_count, call->smoothing);
    *recording = (dn_scene_recording){.path = dn_format(context, "%s", call->path),
                                      .key = dn_format(context, "%s", call->key),
                                      .samples = smoothed.samples,
                                      .sample_count = smoothed.count,
                                      .is_trace = log.is_trace && log.times[0] > 0};
    for (int i = 0; i < notes.count; i++)
        DN_PUSH(context, recording->notes, with_scene_remedy(context, notes.items[i]));
    if (smoothed.outliers > 0)
        DN_PUSH(context, recording->notes,
                dn_format(context,
                          "%s: poses far off the path of those round them are left out: %d, the first %.4g s "
                          "after the start",
                          call->path, smoothed.outliers, smoothed.first_outlier));
    if (smoothed.cutoff > 0 && call->smoothing == DN_AUTO)
        DN_PUSH(context, recording->notes,
                dn_format(
                    context,
                    "%s is rough, so it was smoothed at %.3g Hz, which moved its poses by up to %.2g mm and "
                    "%.2g degrees; set the trajectory's smoothing to choose, or to 0 for none",
                    call->path, smoothed.cutoff, 1e3 * smoothed.moved, 180 / DN_PI * smoothed.turned));
    note_moving_ends(context, recording);
    gather_events(context, &log, recording);
    keep_recording(context, recording);
    call->result = recording;
}

static const dn_scene_recording *load(dn_scene_file *file, dn_json_node node, dn_log_hints hints,
                                      double smoothing)
{
    if (json_string_length(node.value) == 0)
        dn_scene_refuse(node, "the path of a CSV file");
    loading call = {dn_scene_read_path(file, node),
                    dn_format(node.context, "%a %s", smoothing, hints.gripper), hints, smoothing, NULL};
    for (int i = 0; i < hints.columns.count; i++)
        call.key = dn_format(node.context, "%s\n%s", call.key, hints.columns.items[i]);
    for (const dn_scene_recording *known = file->recordings; known; known = known->next)
        if (strcmp(known->path, call.path) == 0 && strcmp(known->key, call.key) == 0)
            return known;
    dn_error error;
    if (dn_run(file->run, read_file, &call, &error) != DN_OK)
        dn_json_fail_as(node, error.status, with_scene_remedy(node.context, error.message));
    call.result->next = file->recordings;
    file->recordings = call.result;
    return call.result;
}

static double end_of_drive(const dn_gripper_def *gripper)
{
    return dn_max(gripper->drive_count > 0 ? gripper->drive[gripper->drive_count - 1].time : 0,
                  gripper->chirp ? gripper->chirp->start + gripper->chirp->duration : 0);
}

/* Events keep their places along the path, whatever its speed. */
static void time_events(dn_context *context, const dn_scene_recording *recording, dn_gripper_def *gripper)
{
    const dn_trajectory_def *def = gripper->trajectory;
    bool is_recorded = gripper->vacuum_count == 0;
    size_t count = is_recorded ? (size_t)recording->events.count : gripper->vacuum_count;
    dn_vacuum_event *events =
        dn_duplicate(context, is_recorded ? recording->events.items : gripper->vacuum, count, sizeof *events);
    for (size_t i = 0; i < count; i++) {
        double since = is_recorded ? events[i].time : events[i].time - def->start;
        if (is_recorded || since > 0)
            events[i].time = dn_max(def->start + since / def->speed, 0);
    }
    gripper->vacuum = events;
    gripper->vacuum_count = count;
}

void dn_scene_read_trajectory(dn_scene_file *file, dn_json_node node, dn_gripper_def *gripper)
{
    if (!node.value)
        return;
    dn_context *context = node.context;
    dn_trajectory_def *def = DN_NEW(context, dn_trajectory_def, 1);
    dn_trajectory_def_init(def, sizeof *def);
    dn_trajectory_options chosen;
    dn_table_set_defaults(dn_scene_trajectory_table(), &chosen);
    dn_log_hints hints = {.gripper = gripper->name};
    if (!json_is_string(node.value)) {
        if (!json_is_object(node.value))
            dn_scene_refuse(node, "the path of a CSV file, or {\"file\": ...}");
        dn_scene_read_table(node, dn_trajectory_table(), DN_EXTRA_KEYS("file", "columns", "smoothing"), def);
        dn_scene_read_value(dn_json_member(node, "smoothing"), dn_scene_trajectory_table().rows, &chosen);
        dn_json_node columns = dn_json_member(node, "columns");
        for (int i = 0; i < dn_scene_length(columns, MAX_COLUMNS); i++)
            DN_PUSH(context, hints.columns, dn_json_text(dn_json_element(columns, i)));
        node = dn_json_member(node, "file");
    }
    const dn_scene_recording *recording = load(file, node, hints, chosen.smoothing);
    def->samples = recording->samples;
    def->sample_count = (size_t)recording->sample_count;
    if (def->start == DN_AUTO)
        def->start = recording->is_trace && !def->relative ? def->samples[0].time : end_of_drive(gripper);
    gripper->trajectory = def;
    time_events(context, recording, gripper);
}

double dn_scene_trajectories_end(const dn_world_def *world)
{
    double end = 0;
    for (size_t i = 0; i < world->gripper_count; i++) {
        const dn_trajectory_def *def = world->grippers[i]->trajectory;
        if (def)
            end = dn_max(end,
                         def->start + SETTLING_TIME +
                             (def->samples[def->sample_count - 1].time - def->samples[0].time) / def->speed);
    }
    return end;
}

void dn_scene_add_recording_warnings(dn_context *context, const dn_scene_file *file, dn_texts *notes)
{
    for (const dn_scene_recording *recording = file->recordings; recording; recording = recording->next)
        for (int i = 0; i < recording->notes.count; i++)
            DN_PUSH(context, *notes, dn_format(context, "%s", recording->notes.items[i]));
}

void dn_scene_add_recording_paths(dn_context *context, const dn_scene_file *file, dn_texts *paths)
{
    for (const dn_scene_recording *recording = file->recordings; recording; recording = recording->next)
        DN_PUSH(context, *paths, recording->path);
}

void dn_scene_pack_recordings(dn_writer *out, const dn_scene_file *file)
{
    for (const dn_scene_recording *recording = file->recordings; recording; recording = recording->next) {
        dn_pack_text(out, recording->path);
        dn_pack_text(out, recording->key);
        dn_pack_count(out, recording->is_trace);
        dn_pack(out, recording->samples, (size_t)recording->sample_count, sizeof(dn_pose_sample));
        dn_pack_count(out, (size_t)recording->events.count);
        for (int i = 0; i < recording->events.count; i++) {
            dn_pack(out, &recording->events.items[i].time, 1, sizeof(double));
            dn_pack_count(out, recording->events.items[i].vacuum);
        }
        dn_pack_texts(out, recording->notes.items, recording->notes.count);
    }
    dn_pack_text(out, "");
}

void dn_scene_unpack_recordings(dn_packed_bytes *in, dn_scene_file *file)
{
    for (char *path; *(path = dn_unpack_text(in));) {
        dn_scene_recording *recording = DN_NEW(in->context, dn_scene_recording, 1);
        recording->path = path;
        recording->key = dn_unpack_text(in);
        recording->is_trace = dn_unpack_count(in);
        recording->samples = dn_unpack(in, &recording->sample_count, sizeof(dn_pose_sample));
        dn_unpack_require(in, recording->sample_count > 0);
        for (int left = dn_unpack_count(in); left > 0; left--) {
            dn_vacuum_event event;
            dn_unpack_into(in, &event.time, 1, sizeof(double));
            event.vacuum = (dn_vacuum)dn_unpack_count(in);
            DN_PUSH(in->context, recording->events, event);
        }
        recording->notes = dn_unpack_texts(in);
        keep_recording(in->context, recording);
        recording->next = file->recordings;
        file->recordings = recording;
    }
}

void dn_scene_release_recordings(dn_scene_file *file)
{
    while (file->recordings) {
        dn_scene_recording *recording = file->recordings;
        file->recordings = recording->next;
        for (int i = 0; i < recording->notes.count; i++)
            dn_release_kept((void *)recording->notes.items[i]);
        dn_release_kept(recording->notes.items);
        dn_release_kept(recording->events.items);
        dn_release_kept(recording->samples);
        dn_release_kept(recording->key);
        dn_release_kept(recording->path);
        dn_release_kept(recording);
    }
}
