/* The results of a calibration. */
#ifndef DN_REPORT_CALIBRATION_H
#define DN_REPORT_CALIBRATION_H

#include "report/movie.h"
#include "study/calibrate/fit.h"
#include "study/calibrate/score.h"

#define DN_CALIBRATION_FILE "calibration.json"
#define DN_FITTED_SCENE_FILE "scene.json"
#define DN_PLOT_FOLDER "plots"

typedef struct dn_calibration {
    const char *path; /* of the scene */
    dn_texts sets;
    dn_rig rig;
    dn_model *model;
    dn_replay *replays; /* those that are fitted come first */
    int fitted_count, log_count;
    dn_fit fit;
    dn_score *scores;
    dn_movie *movie;     /* of the first log's replay, if a page is wanted */
    double movie_origin; /* the world's time when the log's is 0, s */
    dn_texts notes, warnings;
    double cpu_seconds, wall_seconds;
} dn_calibration;

#endif
