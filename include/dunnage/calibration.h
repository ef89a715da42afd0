/* Parameter identification: fits a scene's numbers to logs of a real gripper. In libdunnage-tools. */
#ifndef DUNNAGE_CALIBRATION_H
#define DUNNAGE_CALIBRATION_H

#include <dunnage/job.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where a log's tool motion lies in the scene. */
typedef enum dn_placing {
    DN_PLACING_AUTO = 0,
    DN_PLACING_ABSOLUTE = 1, /* in the scene's coordinates, from before the pick */
    DN_PLACING_RELATIVE = 2, /* from before the pick, and from wherever the scene has the tool */
    DN_PLACING_HELD = 3,     /* from where the scene's own drive ends, with the carton held */
    DN_PLACING_SCENE = 4     /* found, never asked for: the log has no motion, so the scene's is played */
} dn_placing;

/* Text is as `dunnage calibrate --help` describes it. */
typedef struct dn_calibration_def {
    size_t size;
    const char *const *logs; /* paths */
    size_t log_count;
    const char *const *held_out; /* paths, or patterns of them, to score but not fit */
    size_t held_out_count;
    const char *const *changes; /* to the scene, each PATH=VALUE */
    size_t change_count;
    const char *const *fits; /* each PATH or PATH=LOW..HIGH; none for the usual ones, or "none" alone */
    size_t fit_count;
    const char *const *columns; /* each CHANNEL=HEADING */
    size_t column_count;
    const char *sensor;     /* the force sensor's pose in the tool's frame, as X,Y,Z[,R,P,Y] */
    const char *atmosphere; /* for absolute pressures, as in "1013hPa" */
    const char *gripper;    /* the one in the logs, if the scene has several */
    const char *carton;
    int starts; /* places to search from; default 3 */
    dn_placing placing;
    double from, to;       /* the part of each log that is compared, s; default 0 and DN_AUTO: its end */
    double delay;          /* by which the sensors lag the tool's pose, s */
    double smoothing;      /* the cutoff for the tool's poses, Hz; 0 for none; default DN_AUTO */
    double tool_mass;      /* between the force sensor and the cups, if its weight is in the logs, kg */
    double tool_centre[3]; /* of that mass, in the tool's frame, m */
    bool tare;             /* ignore a constant offset on each force and torque */
} dn_calibration_def;

/* One fitted parameter. The pointers live as long as the job. */
typedef struct dn_estimate_info {
    size_t size;
    const char *path;
    const char *unit; /* NULL for none */
    bool identifiable;
    double value;     /* as the fitted scene has it */
    double low, high; /* the 95% confidence interval or, if it is not identifiable, what fits as well */
    bool at_bound;    /* the truth may lie past it */
} dn_estimate_info;

DN_API void dn_calibration_def_init(dn_calibration_def *def, size_t size);

/* `dunnage calibrate`. `json` may be NULL. */
DN_API dn_status dn_calibrate(const char *path, const char *json, const dn_calibration_def *def,
                              const dn_output_def *output, const dn_run_def *run, dn_job **job,
                              dn_error *error);
DN_API bool dn_job_get_estimate(const dn_job *job, size_t index, dn_estimate_info *info);

#ifdef __cplusplus
}
#endif

#endif
