/* What every stage of making a collider reads. */
#ifndef DN_COLLIDERS_VERIFY_INPUT_H
#define DN_COLLIDERS_VERIFY_INPUT_H

#include "colliders/verify/constraints.h"
#include "colliders/verify/tolerance_field.h"

typedef struct dn_decomposition_input {
    const dn_kernels *kernels;
    const dn_space *space;
    const dn_field *field;
    dn_constraints constraints;
    int required_triangles; /* the later ones only mark space that hulls may fill */
    const struct dn_decomposition_input
        *regions;            /* NULL, or zones that are measured from the required triangles alone */
    dn_point_list witnesses; /* forbidden points, which a hull could hold with none of its faces at fault */
    bool zones_only;         /* asks only whether the zones are kept, and if not by how much */
    int max_vertices;
    double effort;
    bool split_oblong;
    double progress_from, progress_span; /* this job's share of the whole call */
} dn_decomposition_input;

/* How the outward tolerance is spent, in shares of it. The search keeps its hulls within the first; each
 * later stage may use the room up to the next. */
#define DN_SHARE_SEARCH 0.93   /* then the error of the patches' outlines */
#define DN_SHARE_BALLS 0.955   /* then the gaps between the balls */
#define DN_SHARE_VERIFIED 0.99 /* then rounding, and the proof's own slack */
#define DN_SHARE_OUTLINE 0.015

static inline void dn_decomposition_progress(dn_context *context, const dn_decomposition_input *job,
                                             const char *stage, double fraction)
{
    dn_progress(context, stage, job->progress_from + job->progress_span * fraction);
}

/* A job and all that it points to. */
typedef struct dn_decomposition {
    dn_collide_def def;
    dn_space *space;
    dn_field field;
    dn_decomposition_input job;
    struct dn_decomposition *regions; /* NULL, or the one whose job is `job.regions` */
} dn_decomposition;

/* The space round a mesh as colliders take it: mended, and in the frame of its box. */
dn_space *dn_decomposition_space(dn_context *context, const dn_mesh *mesh);

/* `def` has been validated. */
dn_decomposition *dn_decomposition_prepare(dn_context *context, dn_space *space, const dn_collide_def *def);

#endif
