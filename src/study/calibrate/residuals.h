/* The least-squares problem of calibration: the weighted residuals between the replays and their logs, as a
 * function of the parameters. */
#ifndef DN_STUDY_CALIBRATE_RESIDUALS_H
#define DN_STUDY_CALIBRATE_RESIDUALS_H

#include "core/base/threads.h"
#include "study/calibrate/replay.h"

enum {
    DN_MAX_FITTED = 24
};

/* A parameter to fit. Its search coordinate is logarithmic where it can be, so that steps are relative. */
typedef struct dn_fit_parameter {
    const char *name;
    const char *unit; /* NULL for none */
    double start, low, high;
    bool has_given_bounds;
    bool is_delay; /* the sensors' delay, which is no part of the scene */
} dn_fit_parameter;

typedef struct dn_range {
    double low, high;
} dn_range;

typedef struct dn_point {
    double at[DN_MAX_FITTED];
} dn_point;

/* Stages the replay in the scene with these values. Fails with DN_INVALID_INPUT if they make no scene. */
typedef dn_status (*dn_stage_fn)(dn_context *context, const double *values, const dn_replay *replay,
                                 dn_fidelity fidelity, dn_stage *stage, void *user, dn_error *error);

/* It must live outside dn_run, and be given to dn_model_close after it. */
typedef struct dn_model {
    dn_fit_parameter unknowns[DN_MAX_FITTED];
    int count;
    double delay; /* the sensors' delay, unless it is fitted, s */
    dn_stage_fn stage;
    void *user;
    dn_stage live[DN_MAX_THREADS];
} dn_model;

/* The replays at one point. Each has a row for each of its samples, and then one for its outcome. */
typedef struct dn_trial {
    dn_point point;
    bool may_be_invalid; /* values that make no scene then fit badly, and are no failure */
    double *predicted;
    dn_replay_result *outcomes;
    dn_watcher watcher;
} dn_trial;

typedef struct dn_fit_problem {
    dn_context *context;
    dn_model *model;
    const dn_replay *replays;
    int replay_count;
    int *first_rows; /* one a replay, and then the count of them all */
    int row_count;   /* includes one for each parameter: a weak prior at its start */
    double *weights; /* one a row */
    dn_fidelity fidelity;
    double guard; /* no derivative is taken this long before a simulated loss, s */
    int runs;     /* replays so far */
} dn_fit_problem;

/* The starting value has the coordinate 0. */
double dn_fit_coordinate(const dn_fit_parameter *unknown, double value);
double dn_fit_value(const dn_fit_parameter *unknown, double coordinate); /* within its bounds */

static inline dn_range dn_fit_range(const dn_fit_parameter *unknown)
{
    return (dn_range){dn_fit_coordinate(unknown, unknown->low), dn_fit_coordinate(unknown, unknown->high)};
}

/* Runs one replay at the trial's point. */
dn_replay_result dn_model_replay(dn_context *context, dn_model *model, const dn_replay *replay,
                                 const dn_trial *trial, dn_fidelity fidelity, double *predicted);
void dn_model_close(dn_model *model);

/* The weights begin loose, for a search from afar. */
dn_fit_problem dn_fit_problem_create(dn_context *context, dn_model *model, const dn_replay *replays,
                                     int count);

dn_trial dn_trial_create(const dn_fit_problem *misfit);
void dn_trial_release(const dn_fit_problem *misfit, dn_trial *trial);

/* Fills the trials from their points, on all threads. */
void dn_run_trials(dn_fit_problem *misfit, dn_trial *trials, int count);

/* Weighs each signal by how well this trial fits it, and drops what comes after it loses the grasp. */
void dn_reweight_residuals(dn_fit_problem *misfit, const dn_trial *trial);

/* Raises each row's `nonlinearity` to how far the trials on either side are from a line through the middle
 * one. */
void dn_measure_nonlinearity(const dn_fit_problem *misfit, const dn_trial *middle, const dn_trial sides[2],
                             double *nonlinearity);

/* Adds the nonlinearity to each row's allowed error. A failing grasp diverges, and there a small error of the
 * model would outweigh all the rest of a log. */
void dn_downweight_nonlinear(dn_fit_problem *misfit, const double *nonlinearity);

/* Fills the residuals, in standard deviations and under a robust loss. Returns their sum of squares. */
double dn_find_residuals(const dn_fit_problem *misfit, const dn_trial *trial, double *residuals);

/* Fills the finite difference between two trials that are `distance` apart. It is NaN across the jump where a
 * grasp is lost. */
void dn_residual_derivative(const dn_fit_problem *misfit, const dn_trial *from, const double *from_residuals,
                            const dn_trial *to, double distance, double *slope);

/* Returns the bias of a signal's predictions over its values, where a bias is ignored; else 0. */
double dn_signal_offset(const dn_replay *replay, const dn_signal *signal, const double *predicted,
                        const dn_replay_result *outcome);

#endif
