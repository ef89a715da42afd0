/* Part segmentation: an object's functional parts, found from its geometry alone. In libdunnage-tools. */
#ifndef DUNNAGE_PARTS_H
#define DUNNAGE_PARTS_H

#include <dunnage/interaction.h>
#include <dunnage/job.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_parts_def {
    size_t size;
    dn_mesh_unit units;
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
    double length;       /* of its entrance, at least the width, m */
    double depth;        /* from the mouth to the floor or the far side, m */
    bool through;        /* it has no floor */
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
