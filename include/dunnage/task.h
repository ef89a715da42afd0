/* Convex decomposition for a task: settings, interactions, a prompt and images. In libdunnage-tools. */
#ifndef DUNNAGE_TASK_H
#define DUNNAGE_TASK_H

#include <dunnage/interaction.h>
#include <dunnage/job.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A picture of the object, painted over where detail matters. */
typedef struct dn_image_def {
    size_t size;
    const char *name;      /* of a PNG or JPEG file, which is read if there are no pixels */
    const uint8_t *pixels; /* red, green, blue and alpha, row by row from the top */
    int width, height;
} dn_image_def;

/* A task is its file, if it has one. The fields that differ from their defaults override it, and `settings`
 * override those. The interactions, and those that the images and the prompt mean, follow the file's. */
typedef struct dn_task_def {
    size_t size;
    const char *file;              /* a task.json, whose own paths start from its folder */
    const char *json;              /* if not NULL, stands for that file */
    const dn_collide_def *collide; /* without zones, for which there are interactions */
    dn_mesh_unit units;
    dn_up_axis up;
    double mass;                 /* kg; default 0: from the density */
    double density;              /* kg/m3; default 0: that of water */
    const char *const *settings; /* each NAME=VALUE as people type it, as in "tolerance=1.5%" */
    size_t setting_count;
    const dn_interaction_def *const *interactions;
    size_t interaction_count;
    const dn_image_def *const *images;
    size_t image_count;
    const char *prompt;      /* what the robot does with the object, in English */
    const char *name;        /* of the model in the engines' files; default NULL: the path's stem */
    dn_mesh_unit hull_units; /* for dn_task_check; by default the hulls' own or the mesh's, whichever fits */
    dn_up_axis hull_up;
} dn_task_def;

/* The pointers live as long as the job. */
typedef struct dn_interaction_info {
    size_t size;
    dn_interaction_kind kind;
    const char *why; /* may be NULL */
    bool passed;
    bool mesh_at_fault;  /* the visual mesh itself fails it */
    const char *message; /* NULL if it passed */
    double at[3];        /* where it fails, m; NaN if there is no one place */
    double by;           /* by how much, m; NaN if there is no measure */
} dn_interaction_info;

/* An opening or a hollow of the mesh that the collider closes. The pointer lives as long as the job. */
typedef struct dn_closed_info {
    size_t size;
    double at[3];    /* a point in it, m */
    double width;    /* of the ball that fits there, m */
    const char *why; /* what it is and why it is closed, for people */
} dn_closed_info;

/* As written for the engines. */
typedef struct dn_inertia_info {
    size_t size;
    double mass;       /* kg */
    double centre[3];  /* of mass, m */
    double inertia[9]; /* about the centre, row-major, kg m2 */
} dn_inertia_info;

DN_API void dn_image_def_init(dn_image_def *def, size_t size);
DN_API void dn_task_def_init(dn_task_def *def, size_t size);

/* `dunnage collide`: the fewest convex hulls that do the task. `mesh` and `def` may be NULL. */
DN_API dn_status dn_task_collide(const char *path, const dn_mesh_def *mesh, const dn_task_def *def,
                                 const dn_output_def *output, const dn_run_def *run, dn_job **job,
                                 dn_error *error);

/* `dunnage check`: grades any tool's hulls, which are `hulls` or else are read from `hull_path`. With no
 * tolerance, file or interaction, the errors are only measured. */
DN_API dn_status dn_task_check(const char *path, const dn_mesh_def *mesh, const char *hull_path,
                               const dn_collider *hulls, const dn_task_def *def, const dn_output_def *output,
                               const dn_run_def *run, dn_job **job, dn_error *error);

/* Returns the collider of each partner mesh that is inserted, in order, and then NULL. It clears the job's
 * own along the way in, and lives as long as the job. */
DN_API const dn_collider *dn_job_partner(const dn_job *job, size_t index);

/* The grade takes each envelope as solid. Its `passed` is against both tolerances, even where the job only
 * measures the errors. Only dn_task_collide finds an inertia. */
DN_API bool dn_job_get_grade(const dn_job *job, dn_grade *grade);
DN_API bool dn_job_get_interaction(const dn_job *job, size_t index, dn_interaction_info *info);
DN_API bool dn_job_get_closed(const dn_job *job, size_t index, dn_closed_info *info); /* the widest first */
DN_API bool dn_job_get_inertia(const dn_job *job, dn_inertia_info *info);

#ifdef __cplusplus
}
#endif

#endif
