/* What a task can need of a collider, and the parts, regions and shapes that it names. Lengths are in metres,
 * in the mesh's coordinates once it is z up. task.h has the calls. */
#ifndef DUNNAGE_INTERACTION_H
#define DUNNAGE_INTERACTION_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dn_part_kind {
    DN_PART_HANDLE = 0,    /* what a hand holds: a grip, a bar, a knob, or the material of a loop handle */
    DN_PART_LOOP = 1,      /* a ring of thin material round an opening, for a hook or a finger */
    DN_PART_CONTAINER = 2, /* a hollow with a mouth and a floor */
    DN_PART_HOLE = 3,      /* a round bore, through or blind */
    DN_PART_SLOT = 4,      /* a long or open-ended gap between two facing walls */
    DN_PART_CLUSTER = 5,   /* wires, tines or teeth side by side */
    DN_PART_FACE = 6       /* a side that the object can stand on */
} dn_part_kind;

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
    const char *file;   /* mesh; from the working folder */
    dn_mesh_unit units;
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

DN_API void dn_region_def_init(dn_region_def *def, size_t size);
DN_API void dn_task_shape_def_init(dn_task_shape_def *def, size_t size);
DN_API void dn_interaction_def_init(dn_interaction_def *def, size_t size);

#ifdef __cplusplus
}
#endif

#endif
