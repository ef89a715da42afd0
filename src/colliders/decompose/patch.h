/* A small piece of the surface, or of the solid under it. Every patch must lie whole in one hull. */
#ifndef DN_COLLIDERS_DECOMPOSE_PATCH_H
#define DN_COLLIDERS_DECOMPOSE_PATCH_H

#include "colliders/verify/input.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

typedef struct dn_corner {
    float at[3];
    float shift[3]; /* see shift.h */
    int sides;      /* on a polygon's first corner, how many it has */
    int triangle;   /* that it was cut from, or -1 inside the solid */
} dn_corner;

typedef struct dn_patch {
    dn_corner *corners; /* convex polygons, one after another */
    int corner_count;
    int outline_groups;
    dn_points8 *outline; /* the few shifted corners that span all but DN_SHARE_OUTLINE of it */
    dn_quad bound;       /* a sphere round the outline, with its centre inside */
    double tolerance;    /* the least outward one */
    double detail;       /* the same, or less near a keep-out */
} dn_patch;

typedef DN_LIST(dn_patch) dn_patches;

static inline vec3 dn_corner_at(const dn_corner *corner)
{
    return v3(corner->at[0], corner->at[1], corner->at[2]);
}

static inline vec3 dn_corner_shifted(const dn_corner *corner)
{
    return v3(corner->at[0] + corner->shift[0], corner->at[1] + corner->shift[1],
              corner->at[2] + corner->shift[2]);
}

/* On the mesh itself, and not in the solid or on an envelope. */
static inline bool dn_corner_is_required(const dn_decomposition_input *job, const dn_corner *corner)
{
    return corner->triangle >= 0 && corner->triangle < job->required_triangles;
}

static inline dn_cloud dn_patch_cloud(const dn_patch *patch)
{
    return (dn_cloud){patch->outline, patch->outline_groups};
}

/* Inside the solid, where no measure needs a hull. It is there so that colliders are not hollow. */
static inline bool dn_patch_is_filling(const dn_patch *patch)
{
    return patch->corners[0].triangle < 0;
}

/* Whether it may be left out if it is in the way: filling, or a scrap of the triangles that are not required.
 */
bool dn_patch_is_dispensable(const dn_decomposition_input *job, const dn_patch *patch);

/* The required polygons and the others, without outlines. Either may be empty. */
void dn_patch_part_required(dn_context *context, const dn_decomposition_input *job, const dn_patch *patch,
                            dn_patch halves[2]);

dn_box dn_patch_box(const dn_patch *patch);

/* The halves below and above the plane, without outlines. Either may be empty. A polygon that is
 * thinner across the plane than `uncut` goes whole to one side. */
void dn_patch_cut(dn_context *context, const dn_patch *patch, dn_plane plane, double uncut,
                  dn_patch halves[2]);

/* Two halves with outlines: the walls of a crease if `by_facing` and there is one, or else the two ends.
 * False if the patch is too small to divide. */
bool dn_patch_divide(dn_context *context, const dn_decomposition_input *job, const dn_patch *patch,
                     bool by_facing, dn_patch halves[2]);

/* Sets the outline, the bound and the tolerance. */
void dn_patch_outline(dn_context *context, const dn_decomposition_input *job, dn_patch *patch);

void dn_patch_release(dn_context *context, dn_patch *patch);

#endif
