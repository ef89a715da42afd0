/* A whole calibration: a scene and logs in, and a folder out. docs/calibration.md has the files. */
#ifndef DN_REPORT_CALIBRATION_H
#define DN_REPORT_CALIBRATION_H

#include "formats/log/file.h"
#include "formats/output/output.h"
#include "formats/scene/write.h"
#include "report/page.h"
#include "study/calibrate/fit.h"
#include "study/calibrate/score.h"

#include <glob.h>

#define DN_CALIBRATION_FILE "calibration.json"
#define DN_FITTED_SCENE_FILE "scene.json"
#define DN_PLOT_FOLDER "plots"

typedef struct dn_calibration_options {
    int starts;
    int placing; /* a dn_placing */
    double from, to, delay, smoothing;
    double tool_mass, tool_centre[3];
    bool tare;
} dn_calibration_options;

enum {
    DN_CALIBRATION_ROW_COUNT = 9
};

extern const dn_parameter dn_calibration_rows[DN_CALIBRATION_ROW_COUNT];

typedef struct dn_calibration {
    /* What is asked. */
    dn_scene_file file; /* with its path */
    dn_output output;   /* with its folder */
    dn_run_def run;
    dn_texts sets, logs;
    dn_texts held_out; /* paths, or patterns of them */
    dn_texts fits;     /* each NAME or NAME=LOW..HIGH, or several with commas between */
    dn_log_hints hints;
    dn_calibration_options options;
    /* Called when the files are in place, while the results still live. */
    void (*finish)(dn_context *context, const struct dn_calibration *self);
    void *user;

    /* What was found. */
    dn_scene_numbers numbers;
    dn_rig rig;
    dn_model model;
    dn_replay *replays; /* those that are fitted come first */
    int fitted_count, log_count;
    dn_fit fit;
    dn_score *scores;
    dn_texts notes, warnings;
    double cpu_seconds, wall_seconds;

    dn_scene_change *changes; /* the sets */
    dn_scene_copy copy;
    glob_t matches;
    bool has_matches;
} dn_calibration;

dn_status dn_calibrate_files(dn_calibration *self, dn_error *error);

/* calibration_unknowns.c */

/* Fills the model's unknowns from `fits`, or with the usual ones if there are none. */
void dn_choose_unknowns(dn_context *context, dn_calibration *self);

/* Once the logs are scored. */
void dn_gather_warnings(dn_context *context, dn_calibration *self);

/* calibration_files.c */

/* What goes into the scene, to six digits. */
double dn_fitted_value(const dn_calibration *self, int unknown);

/* Why an unknown is not identified or is in doubt, in a sentence; NULL if it is neither. */
const char *dn_estimate_remark(dn_context *context, const dn_calibration *self, int unknown);

const char *dn_plot_path(dn_context *context, const dn_calibration *self, int log);
void dn_put_calibration(dn_writer *out, const dn_calibration *self);

/* calibration_plot.c */

dn_figure dn_comparison_figure(dn_context *context, const dn_score *score);

/* Plays the first log once more, to film it. */
void dn_put_calibration_page(dn_writer *out, dn_calibration *self);

#endif
