/* Resamples a log's channels into signals, and estimates their noise and scale. */
#include "study/calibrate/signal.h"

#include "core/base/sort.h"
#include "core/base/text.h"

/* No kind is taken to be smaller than this, so that a log of nothing but noise is not fitted closely. */
static const double min_scales[DN_SIGNAL_KINDS] = {1, 0.05, 1000, 1000, 0.02, 0.2};

/* A force usually acts this far from the tool's origin, m. */
#define USUAL_ARM 0.05

const char *dn_signal_name(dn_context *context, const dn_signal *signal)
{
    static const char *const stems[DN_SIGNAL_KINDS] = {"f", "t", NULL, NULL, "carton_", "carton_r"};
    if (signal->kind == DN_SIGNAL_MANIFOLD)
        return "manifold";
    return signal->kind == DN_SIGNAL_CUP
               ? dn_format(context, "cup%d", signal->index)
               : dn_format(context, "%s%c", stems[signal->kind], 'x' + signal->index);
}

const char *dn_signal_unit(dn_signal_kind kind)
{
    static const char *const units[DN_SIGNAL_KINDS] = {"N", "N m", "Pa", "Pa", "m", "rad"};
    return units[kind];
}

vec3 dn_relative_rotation_since(quat tool, quat carton, quat start)
{
    return q_difference(q_mul(tool, start), carton);
}

double dn_robust_deviation(double *values, int count)
{
    if (count == 0)
        return 0;
    for (int i = 0; i < count; i++)
        values[i] = fabs(values[i]);
    dn_sort_numbers(values, (size_t)count);
    return 1.4826 * values[count / 2];
}

/* Estimates the noise from how far each sample lies from the line through its neighbours (Gasser, Sroka and
 * Jennen-Steinmetz 1986). */
static double noise_of(dn_context *context, const double *times, const double *values, int count)
{
    if (count < 3)
        return 0;
    double *misses = DN_NEW(context, double, count - 2);
    for (int i = 1; i + 1 < count; i++) {
        double after = (times[i] - times[i - 1]) / (times[i + 1] - times[i - 1]), before = 1 - after;
        misses[i - 1] = (before * values[i - 1] + after * values[i + 1] - values[i]) /
                        sqrt(1 + before * before + after * after);
    }
    double noise = dn_robust_deviation(misses, count - 2);
    dn_release(context, misses);
    return noise;
}

typedef struct gathering {
    dn_context *context;
    dn_signals all;
    double from, to, step;
} gathering;

static void add_signal(gathering *self, dn_signal signal, const double *times, const double *values, int rows)
{
    dn_signals *all = &self->all;
    signal.first = all->times.count;
    double opened = -INFINITY;
    for (int row = 0, merged = 0; row < rows; row++) {
        if (isnan(values[row]) || times[row] < self->from || times[row] > self->to)
            continue;
        if (merged == 0 || times[row] - opened > 0.9 * self->step) {
            DN_PUSH(self->context, all->times, 0);
            DN_PUSH(self->context, all->values, 0);
            opened = times[row];
            merged = 0;
        }
        double *time = &all->times.items[all->times.count - 1],
               *value = &all->values.items[all->values.count - 1];
        merged++;
        *time += (times[row] - *time) / merged;
        *value += (values[row] - *value) / merged;
    }
    signal.count = all->times.count - signal.first;
    if (signal.count == 0)
        return;
    signal.noise = noise_of(self->context, all->times.items + signal.first, all->values.items + signal.first,
                            signal.count);
    DN_PUSH(self->context, all->list, signal);
}

/* `next` is a guess at the first sample that is later, and moves only forward. */
static dn_placement tool_at(const dn_log *log, double time, int *next)
{
    if (log->tool_count == 0)
        return (dn_placement){.rotation.w = 1};
    while (*next < log->tool_count && log->tool[*next].time <= time)
        ++*next;
    const dn_pose_sample *from = &log->tool[*next - (*next > 0)],
                         *to = &log->tool[*next - (*next == log->tool_count)];
    double fraction = to > from ? (time - from->time) / (to->time - from->time) : 0;
    dn_placement a = dn_placement_of_pose(&from->pose), b = dn_placement_of_pose(&to->pose);
    return (dn_placement){v3_lerp(a.position, b.position, fraction), q_mix(a.rotation, b.rotation, fraction)};
}

static void add_carton_signals(gathering *self, const dn_log *log)
{
    size_t rows = (size_t)log->carton_count;
    double *times = DN_NEW(self->context, double, rows), *values = DN_NEW(self->context, double, 6 * rows);
    quat start = {.w = 1};
    int next = 0;
    for (size_t row = 0; row < rows; row++) {
        times[row] = log->carton[row].time;
        dn_placement tool = tool_at(log, times[row], &next),
                     carton = dn_placement_of_pose(&log->carton[row].pose);
        start = row == 0 ? dn_relative_orientation(tool.rotation, carton.rotation) : start;
        vec3 shift = v3_sub(carton.position, tool.position),
             turn = dn_relative_rotation_since(tool.rotation, carton.rotation, start);
        for (size_t axis = 0; axis < 3; axis++) {
            values[axis * rows + row] = shift.at[axis];
            values[(3 + axis) * rows + row] = turn.at[axis];
        }
    }
    for (int i = 0; i < (log->has_carton_turn ? 6 : 3); i++)
        add_signal(self,
                   (dn_signal){.kind = i < 3 ? DN_SIGNAL_TRANSLATION : DN_SIGNAL_ROTATION, .index = i % 3},
                   times, values + (size_t)i * rows, (int)rows);
    dn_release(self->context, times);
    dn_release(self->context, values);
}

/* Each kind has one scale, so that an axis that hardly moves is not magnified. */
static void set_scales(dn_signals *all)
{
    double scales[DN_SIGNAL_KINDS] = {0};
    for (const dn_signal *signal = all->list.items; signal < all->list.items + all->list.count; signal++) {
        double squares = 0;
        for (int i = signal->first; i < signal->first + signal->count && signal->kind < DN_SIGNAL_TRANSLATION;
             i++)
            squares += all->values.items[i] * all->values.items[i];
        scales[signal->kind] = dn_max(scales[signal->kind], sqrt(squares / signal->count));
    }
    scales[DN_SIGNAL_TORQUE] = dn_max(scales[DN_SIGNAL_TORQUE], USUAL_ARM * scales[DN_SIGNAL_FORCE]);
    for (dn_signal *signal = all->list.items; signal < all->list.items + all->list.count; signal++)
        signal->scale = dn_max(scales[signal->kind], min_scales[signal->kind]);
}

dn_signals dn_signals_of(dn_context *context, const dn_log *log, double from, double to, double step)
{
    gathering self = {.context = context, .from = from, .to = to, .step = step};
    for (const dn_channel *channel = log->channels; channel < log->channels + log->channel_count; channel++)
        add_signal(&self, (dn_signal){.kind = (dn_signal_kind)channel->kind, .index = channel->index},
                   log->times, channel->values, log->row_count);
    if (log->carton_count > 0)
        add_carton_signals(&self, log);
    set_scales(&self.all);
    return self.all;
}
