/* The wrench envelope of a grasp: its failure boundary in wrench space, or limit surface. In
 * libdunnage-tools.
 *
 * A wrench is six numbers: the force, N, and the torque, N m, that the carton puts on the tool, weight and
 * all, in the tool's frame and about its origin. Its load, N, is its length once the torque is divided by the
 * lips' root mean square distance from the tool's z axis. */
#ifndef DUNNAGE_ENVELOPE_H
#define DUNNAGE_ENVELOPE_H

#include <dunnage/job.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dn_load_path {
    DN_PATH_RAMP = 0,
    DN_PATH_CHIRP = 1,
    DN_PATH_PRELOAD = 2,
    DN_PATH_CYCLES = 3,
    DN_PATH_RIGID = 4 /* the ramp, on a carton that does not bend */
} dn_load_path;

typedef enum dn_probe_outcome {
    DN_PROBE_SLIDE = 0,
    DN_PROBE_PEEL = 1,
    DN_PROBE_PULL_OFF = 2,
    DN_PROBE_HOLDS = 3,    /* to the end of the probe */
    DN_PROBE_UNHEALTHY = 4 /* the model gave out while the grasp still held */
} dn_probe_outcome;

/* `dunnage envelope --help` has the defaults and the ranges. */
typedef struct dn_envelope_def {
    size_t size;
    const char *const *changes; /* to the scene, each PATH=VALUE */
    size_t change_count;
    const char *gripper; /* NULL for the first to hold a carton */
    const char *carton;
    int directions;               /* to spread evenly; -1 for 24, or none beside your own or slices */
    const double *own_directions; /* a wrench each */
    size_t own_direction_count;
    const int *slices; /* two axes each, from 0 for fx to 5 for tz */
    size_t slice_count;
    int slice_points;      /* directions round each slice */
    uint32_t paths;        /* bit 1 << dn_load_path for each to run beside the ramp; 0 for all */
    const double *preload; /* a wrench; NULL for a pull of half what the grasp bears */
    int rows;              /* the most of the polytope; 0 for no polytope */
    double margin;         /* the fraction by which the verified polytope is shrunk */
    double slip;           /* the cups' mean slip that ends a secure grasp, m */
    double most_load;      /* N; 0 for twice the suction force */
    double ramp_rate;      /* 1/s */
    double chirp_from;     /* Hz */
    double chirp_to;
    double chirp_time; /* s */
    int cycles;
    double cycle_frequency; /* Hz */
} dn_envelope_def;

/* Where one direction meets the boundary on one path. */
typedef struct dn_boundary_info {
    size_t size;
    dn_probe_outcome outcome;
    double wrench[6]; /* with any preload; unless the grasp failed, it bears at least this */
    double load;      /* on top of any preload, N */
    int first_cup;    /* the first to detach, or -1 */
} dn_boundary_info;

/* The wrenches w with A w <= b. The pointers live as long as the job. */
typedef struct dn_polytope_info {
    size_t size;
    const double *a; /* six numbers a row */
    const double *b;
    size_t row_count;
    bool verified;
} dn_polytope_info;

DN_API void dn_envelope_def_init(dn_envelope_def *def, size_t size);

/* `dunnage envelope`. `json` and `def` may be NULL. The job passes unless its polytope is not verified. */
DN_API dn_status dn_envelope_find(const char *path, const char *json, const dn_envelope_def *def,
                                  const dn_output_def *output, const dn_run_def *run, dn_job **job,
                                  dn_error *error);

/* Your own directions come first. Both return false for what was not asked for. */
DN_API bool dn_job_get_boundary(const dn_job *job, size_t direction, dn_load_path path,
                                dn_boundary_info *info);
DN_API bool dn_job_get_polytope(const dn_job *job, dn_polytope_info *info);

#ifdef __cplusplus
}
#endif

#endif
