/* Plays a log's motion and valve in a scene, and reads what the log's sensors would have. */
#ifndef DN_STUDY_CALIBRATE_REPLAY_H
#define DN_STUDY_CALIBRATE_REPLAY_H

#include <dunnage/calibration.h>
#include <dunnage/world.h>

#include "study/calibrate/signal.h"

typedef enum dn_fidelity {
    DN_AS_IN_SCENE,
    DN_COARSER, /* longer substeps */
    DN_FINER    /* shorter substeps, and more modes */
} dn_fidelity;

/* The test bench that all logs came from. */
typedef struct dn_rig {
    const char *gripper, *carton; /* their names; the carton may be NULL */
    double tool_mass;             /* between the sensor and the cups, kg */
    double tool_centre[3];        /* that mass's centre, in the tool's frame, m */
    double window[2];             /* the part of each log that is compared, s */
    double smoothing;             /* the cutoff for the tool's poses, as dn_smooth_poses takes it */
    bool tare;                    /* a constant on each wrench channel does not count */
} dn_rig;

typedef struct dn_replay {
    const dn_log *log;
    const dn_rig *rig;
    dn_placing placing;
    dn_signals signals;
    DN_LIST(dn_pose_sample) motion;
    DN_LIST(dn_vacuum_event) valve; /* in the log's time */
    double cutoff;                  /* the motion's smoothing cutoff, Hz; 0 if there was none */
    double end;                     /* the end of what is compared, in the log's time */
    double lost_at;                 /* as in dn_log, but within the window */
    bool has_outcome;
    bool takes_hold; /* as it is placed */
    bool ends_once_held;
} dn_replay;

/* A world that is ready to play a log. */
typedef struct dn_stage {
    dn_world *world;
    double step;
    double origin; /* the world's time when the log's is 0 */
    vec3 gravity;
} dn_stage;

/* `see` is called before a replay's first step, with 0, and after each. */
typedef struct dn_watcher {
    void (*see)(dn_context *context, const dn_stage *stage, size_t step, void *user); /* may be NULL */
    void *user;
} dn_watcher;

typedef struct dn_replay_result {
    bool was_held;     /* at some time within the log */
    double lost_at;    /* in the log's time; INFINITY if it was not lost */
    double least_seal; /* the cups' mean seal at its lowest, as a fraction of its highest */
    dn_health_state health;
} dn_replay_result;

/* `step` is the scene's. Fails if the log has nothing to compare. */
dn_replay dn_replay_plan(dn_context *context, const dn_log *log, const dn_rig *rig, double step);

typedef enum dn_beginning {
    DN_BEGINNING_UNKNOWN,
    DN_BEGINS_FREE,
    DN_BEGINS_HELD
} dn_beginning;

/* Tells from the cups' first pressures whether the log begins with the carton held. */
dn_beginning dn_replay_beginning(const dn_replay *replay);

/* The caller destroys the stage's world. */
void dn_replay_stage(dn_context *context, const dn_replay *replay, const dn_world_def *scene,
                     dn_fidelity fidelity, dn_stage *stage);

/* Fills one prediction a sample, or NaN past where the world failed. The sensors lag by `delay`, s. */
dn_replay_result dn_replay_run(dn_context *context, const dn_replay *replay, const dn_stage *stage,
                               double delay, dn_watcher watcher, double *predicted);

#endif
