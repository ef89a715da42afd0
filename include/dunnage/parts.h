/* Part segmentation: an object's functional parts, found from its geometry alone. In libdunnage-tools. */
#ifndef DUNNAGE_PARTS_H
#define DUNNAGE_PARTS_H

#include <dunnage/task.h>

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

typedef struct dn_parts_def {
    size_t size;
    dn_unit units;
    dn_up_axis up;
} dn_parts_def;

/* The pointers live as long as the job. */
typedef struct dn_part_info {
    size_t size;
    dn_part_kind kind;
    const char *region;  /* what a dn_region_def's `part` must say to mean it */
    double centre[3];    /* of its oriented bounding box, m */
    double sides[3];     /* of that box, the longest first, m */
    double axes[9];      /* of that box, one after another */
    double direction[3]; /* out of a mouth or a face, or along a handle or a cluster */
    double mouth[3];     /* the centre of its opening's entrance, m */
    double width;        /* of the opening, m; 0 if it has none */
    double length, depth;
    bool through;
} dn_part_info;

DN_API void dn_parts_def_init(dn_parts_def *def, size_t size);

/* `dunnage parts`. `mesh` and `def` may be NULL. */
DN_API dn_status dn_parts_find(const char *path, const dn_mesh_def *mesh, const dn_parts_def *def,
                               const dn_output_def *output, const dn_run_def *run, dn_job **job,
                               dn_error *error);
DN_API bool dn_job_get_part(const dn_job *job, size_t index, dn_part_info *info);

#ifdef __cplusplus
}
#endif

#endif
