/* Convex decomposition for a task: settings, interactions, a prompt and images. The fields are those of
 * task.json, in metres and in the mesh's coordinates once it is z up. In libdunnage-tools. */
#ifndef DUNNAGE_TASK_H
#define DUNNAGE_TASK_H

#include <dunnage/job.h>
#include <dunnage/mesh_file.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The unit of a mesh. */
typedef enum dn_unit {
    DN_UNIT_AUTO = 0, /* the file's or format's own, or metres */
    DN_UNIT_M = 1,
    DN_UNIT_CM = 2,
    DN_UNIT_MM = 3,
    DN_UNIT_IN = 4
} dn_unit;

typedef enum dn_region_kind {
    DN_REGION_NONE = 0,
    DN_REGION_PART = 1,
    DN_REGION_BOX = 2,
    DN_REGION_SPHERE = 3
} dn_region_kind;

/* A place on or round the mesh. */
typedef struct dn_region_def {
    size_t size;
    dn_region_kind kind;
    const char *part;   /* a name in which * matches anything: the file's, or else a found part's */
    double centre[3];   /* box and sphere, m */
    double sides[3];    /* box, m */
    double rotation[3]; /* box: roll, pitch and yaw about the fixed axes, degrees */
    double diameter;    /* sphere, m */
} dn_region_def;

typedef enum dn_task_shape_kind {
    DN_TASK_SHAPE_NONE = 0,
    DN_TASK_SHAPE_SPHERE = 1,
    DN_TASK_SHAPE_BOX = 2,
    DN_TASK_SHAPE_CYLINDER = 3,
    DN_TASK_SHAPE_CAPSULE = 4,
    DN_TASK_SHAPE_MESH = 5
} dn_task_shape_kind;

/* The shape of something that meets the object. */
typedef struct dn_task_shape_def {
    size_t size;
    dn_task_shape_kind kind;
    double diameter;    /* sphere, cylinder and capsule, m */
    double length;      /* cylinder and capsule, ends included, m */
    double sides[3];    /* box, m */
    double rotation[3]; /* degrees; with all three 0, a cylinder or a capsule lies along its travel */
    const char *file;   /* mesh */
    dn_unit units;
    dn_up_axis up;
} dn_task_shape_def;

/* Each names the fields that it uses. */
typedef enum dn_interaction_kind {
    DN_INTERACTION_REGION = 0,  /* region; tolerance, inward */
    DN_INTERACTION_GRASP = 1,   /* region; tolerance, inward, finger */
    DN_INTERACTION_INSERT = 2,  /* shape, and perhaps blocks; from, to, play */
    DN_INTERACTION_CONTAIN = 3, /* shape; at, tolerance */
    DN_INTERACTION_REST = 4,    /* direction, tolerance */
    DN_INTERACTION_ENVELOPE = 5 /* region, or none for the rest of the mesh; tolerance, inward */
} dn_interaction_kind;

/* One thing that the task needs of the collider. */
typedef struct dn_interaction_def {
    size_t size;
    dn_interaction_kind kind;
    const char *why; /* for people; may be NULL */
    const dn_region_def *region;
    const dn_task_shape_def *shape;
    const dn_task_shape_def *blocks; /* a shape that must not get through */
    double tolerance, inward;        /* m; default DN_AUTO */
    double finger;                   /* a finger's diameter, m; default 0.015 */
    double play;                     /* how far off its line the shape may be, m */
    double from[3], to[3], at[3];    /* of the shape's centre, m */
    double direction[3];             /* from the object toward the plane; default -z */
} dn_interaction_def;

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
    const char *file;              /* a task.json */
    const char *json;              /* if not NULL, stands for that file */
    const dn_collide_def *collide; /* without zones, for which there are interactions */
    dn_unit units;
    dn_up_axis up;
    double mass;                 /* kg; default 0: from the density */
    double density;              /* kg/m3; default 0: that of water */
    const char *const *settings; /* each NAME=VALUE as people type it, as in "tolerance=1.5%" */
    size_t setting_count;
    const dn_interaction_def *const *interactions;
    size_t interaction_count;
    const dn_image_def *const *images;
    size_t image_count;
    const char *prompt; /* what the robot does with the object, in English */
    const char *name;   /* of the model in the engines' files; default NULL: the path's stem */
    dn_unit hull_units; /* for dn_task_check; by default the hulls' own or the mesh's, whichever fits */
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

/* As written for the engines. */
typedef struct dn_inertia_info {
    size_t size;
    double mass;       /* kg */
    double centre[3];  /* of mass, m */
    double inertia[9]; /* about the centre, row-major, kg m2 */
} dn_inertia_info;

DN_API void dn_region_def_init(dn_region_def *def, size_t size);
DN_API void dn_task_shape_def_init(dn_task_shape_def *def, size_t size);
DN_API void dn_interaction_def_init(dn_interaction_def *def, size_t size);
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

/* The grade takes each envelope as solid. Only dn_task_collide finds an inertia. */
DN_API bool dn_job_get_grade(const dn_job *job, dn_grade *grade);
DN_API bool dn_job_get_interaction(const dn_job *job, size_t index, dn_interaction_info *info);
DN_API bool dn_job_get_inertia(const dn_job *job, dn_inertia_info *info);

#ifdef __cplusplus
}
#endif

#endif
