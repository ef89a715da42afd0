/* Logs, as a calibration takes them. */
#include "formats/log/file.h"
#include "formats/mesh/text.h"
#include "formats/trace/file.h"
#include "target.h"

#include <math.h>

static const char *last_value(dn_context *context, const fuzz_case *input, const char *flag)
{
    dn_texts values = fuzz_flag_values(context, input, flag);
    return values.count > 0 ? values.items[values.count - 1] : NULL;
}

static void check_poses(const dn_pose_sample *samples, int count, const char *path)
{
    for (int i = 0; i < count; i++) {
        const double *q = samples[i].pose.orientation;
        fuzz_check(i == 0 || samples[i].time > samples[i - 1].time, "the poses' times rise", path);
        fuzz_check(dn_is_finite_point(v3_load(samples[i].pose.position)), "a position is finite", path);
        fuzz_check(fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-6,
                   "a quaternion has length 1", path);
    }
}

void fuzz_log(dn_context *context, fuzz_case *input)
{
    dn_log_hints hints = {"tool", "box", fuzz_flag_values(context, input, "--column"),
                          last_value(context, input, "--sensor"), last_value(context, input, "--atmosphere")};
    dn_log log = dn_log_read(context, input->path, &hints, &(dn_texts){0});
    for (int row = 0; row < log.row_count; row++) {
        fuzz_check(isfinite(log.times[row]) && (row == 0 || log.times[row] > log.times[row - 1]),
                   "the times rise", input->path);
        for (int i = 0; i < log.channel_count; i++)
            fuzz_check(!isinf(log.channels[i].values[row]), "no value is infinite", input->path);
        double valve = log.valve ? log.valve[row] : 0;
        fuzz_check(isnan(valve) || valve == 0 || valve == 1 || valve == 2, "a valve is 0, 1 or 2",
                   input->path);
    }
    check_poses(log.tool, log.tool_count, input->path);
    check_poses(log.carton, log.carton_count, input->path);
}

void fuzz_trace_seeds(fuzz_bench *bench, fuzz_inputs *seeds)
{
    dn_world *world = fuzz_world(bench, 0);
    dn_writer out = dn_writer_in_memory(bench->context);
    dn_put_trace_header(&out, world);
    for (int row = 0; row < 4; row++) {
        dn_world_step(world);
        dn_put_trace_row(&out, world, dn_world_time(world));
    }
    const char *text = dn_writer_text(&out);
    DN_PUSH(bench->context, *seeds, (fuzz_bytes){text, out.length});
}
