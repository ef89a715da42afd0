#include "jobs/calibrate_warnings.h"

#include "report/calibration.h"
#include "report/calibration_files.h"

#define LARGE_MISS 0.1           /* of a signal's size */
#define LARGE_MISPLACEMENT 0.005 /* m */
#define MIN_MOVE 0.01            /* of a pose's scale */

/* A trace has the carton's true middle, where another log has a marker. */
static double misplacement(const dn_score *score)
{
    const dn_signals *all = &score->replay->signals;
    double distance = 0;
    for (int i = 0; i < all->list.count && score->replay->log->is_trace; i++)
        if (all->list.items[i].kind == DN_SIGNAL_TRANSLATION)
            distance = hypot(distance, score->signals[i].offset);
    return distance;
}

static void check_grasp(dn_context *context, dn_calibration *self, const dn_score *score)
{
    const dn_replay *replay = score->replay;
    if (replay->has_outcome && !dn_outcome_agrees(replay, &score->outcome))
        DN_PUSH(context, self->warnings,
                dn_format(context,
                          "%s: the grasp %s, and the model's does not, so the values may be wrong. Fit more "
                          "parameters, such as %s.friction",
                          replay->log->name, replay->lost_at == INFINITY ? "holds" : "fails",
                          self->rig.gripper));
    if (misplacement(score) > LARGE_MISPLACEMENT)
        DN_PUSH(
            context, self->warnings,
            dn_format(context,
                      "%s: its carton lies %.2g m from the model's, against the tool, so the values may be "
                      "wrong. Correct %s.position, or try another --placing",
                      replay->log->name, misplacement(score), self->rig.carton));
}

/* A carton that holds moves far less than its pose's scale, so a fit that rests on the pose alone is judged
 * by how far it does move. */
static double size_of(const dn_score *score, const dn_signal *signal)
{
    const dn_signals *all = &score->replay->signals;
    double spread = 0;
    for (int i = 0; i < all->list.count; i++) {
        if (all->list.items[i].kind < DN_SIGNAL_TRANSLATION)
            return signal->scale;
        if (all->list.items[i].kind == signal->kind)
            spread = dn_max(spread, score->signals[i].spread);
    }
    return dn_clamp(spread, MIN_MOVE * signal->scale, signal->scale);
}

void dn_gather_warnings(dn_context *context, dn_calibration *self)
{
    for (int i = 0; i < self->model->count; i++)
        if (self->fit.estimates[i].is_at_bound)
            DN_PUSH(context, self->warnings,
                    dn_format(context, "%s: %s", self->model->unknowns[i].name,
                              dn_estimate_remark(context, self, i)));
    for (const dn_score *score = self->scores; score < self->scores + self->log_count; score++) {
        const dn_replay *replay = score->replay;
        if (score->outcome.health == DN_HEALTH_INVALID && score->outcome.lost_at == INFINITY)
            DN_PUSH(context, self->warnings,
                    dn_format(context, "%s: its world becomes INVALID, so only its start is compared",
                              replay->log->name));
        if (!score->is_held_out)
            check_grasp(context, self, score);
        for (int i = 0; i < replay->signals.list.count && !score->is_held_out; i++) {
            const dn_signal *signal = &replay->signals.list.items[i];
            if (!(score->signals[i].residual > 3 * signal->noise + LARGE_MISS * size_of(score, signal)))
                continue;
            DN_PUSH(
                context, self->warnings,
                dn_format(context,
                          "%s: the model misses %s by %.3g %s, where its noise is %.2g, so the values may be "
                          "wrong. Look at %s; check its unit, sign and frame, or fit more parameters",
                          replay->log->name, dn_signal_name(context, signal), score->signals[i].residual,
                          dn_signal_unit(signal->kind), signal->noise,
                          dn_plot_path(context, self, (int)(score - self->scores))));
            break;
        }
    }
}
