/* Goodness of fit: each replay's residuals, in its log's own units. */
#ifndef DN_STUDY_CALIBRATE_SCORE_H
#define DN_STUDY_CALIBRATE_SCORE_H

#include "study/calibrate/residuals.h"

typedef struct dn_signal_score {
    double residual;       /* root mean square */
    double start_residual; /* the same, with the values that the fit began from */
    double spread;         /* the standard deviation of what was measured */
    double offset;         /* taken off the predictions */
} dn_signal_score;

typedef struct dn_score {
    const dn_replay *replay;
    bool is_held_out;
    const double *predicted;
    dn_replay_result outcome, start_outcome;
    dn_signal_score *signals;
} dn_score;

typedef struct dn_tally {
    int outcomes, right, right_at_start;
    double residual,
        start_residual; /* relative to the signals' scales, each kind alike; NaN with no signals */
} dn_tally;

dn_tally dn_tally_scores(const dn_score *scores, int count);

/* Plays each log at the start and at `point`, on all threads. */
dn_score *dn_score_logs(dn_context *context, dn_model *model, const dn_replay *replays, int count,
                        dn_point point);

/* Returns whether the replay held or lost the grasp as the log did. */
bool dn_outcome_agrees(const dn_replay *replay, const dn_replay_result *outcome);

/* Chooses the replay's placing: the first in which the cups hold the carton, unless the log fits better as
 * held. Returns false if there is none. `wanted` may be DN_PLACING_AUTO. */
bool dn_place_replay(dn_context *context, dn_model *model, dn_replay *replay, dn_placing wanted);

#endif
