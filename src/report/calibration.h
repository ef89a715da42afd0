/* The inputs and the results of a calibration. docs/calibration.md has its files. */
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

#endif
