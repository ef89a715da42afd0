/* The input that every stage of convex decomposition and verification reads. */
#ifndef DN_COLLIDERS_VERIFY_INPUT_H
#define DN_COLLIDERS_VERIFY_INPUT_H

#include "colliders/verify/constraints.h"
#include "colliders/verify/tolerance_field.h"

typedef struct dn_decomposition_input {
    const dn_kernels *kernels;
    const dn_space *space;
    const dn_tolerance_field *field;
    dn_constraints constraints;
    int required_triangles; /* the later ones only mark space that hulls may fill */
    /* NULL, or the input for zones that are measured from the required triangles alone. */
    const struct dn_decomposition_input *regions;
    dn_point_list witnesses; /* forbidden points, which a hull could contain with no face in violation */
    bool zones_only;         /* asks only whether the zones' tolerances hold, and if not by how much */
    bool verdict_only;       /* asks only whether the tolerances hold, so no bound is sharpened */
    int max_vertices;
    int round_vertices; /* the limit for a hull that a body rolls on */
    int max_hulls;
    bool primitives;
    bool rounds_rims; /* a default, like the flats: a stated tolerance asks for no more than itself */
    double effort;
    bool split_oblong;
    double progress_from, progress_span; /* this input's range of the call's progress */
} dn_decomposition_input;

/* The error budget, in fractions of the outward tolerance. The search keeps its hulls within the first.
 * Each later stage may use the room up to the next. */
#define DN_BUDGET_SEARCH 0.93   /* then the error of the patches' outlines */
#define DN_BUDGET_SPHERES 0.955 /* then the gaps between the free spheres */
#define DN_BUDGET_VERIFIED 0.99 /* then rounding, and the proof's own slack */
#define DN_BUDGET_OUTLINE 0.015

static inline void dn_decomposition_progress(dn_context *context, const dn_decomposition_input *input,
                                             const char *stage, double fraction)
{
    dn_progress(context, stage, input->progress_from + input->progress_span * fraction);
}

/* Owns a decomposition's input and all that the input points to. */
typedef struct dn_decomposition {
    dn_collide_def def;
    dn_space *space;
    dn_tolerance_field field;
    dn_decomposition_input input;
    struct dn_decomposition *regions; /* NULL, or the owner of `input.regions` */
} dn_decomposition;

/* Builds the space round the repaired mesh, in the normalised frame of its AABB. */
dn_space *dn_decomposition_space(dn_context *context, const dn_mesh *mesh);

/* `def` has been validated. */
dn_decomposition *dn_decomposition_prepare(dn_context *context, dn_space *space, const dn_collide_def *def);

#endif
