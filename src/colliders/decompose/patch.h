/* A patch is a small piece of the surface, or of the solid under it. Patches are the elements of the set
 * cover: each must lie whole in one hull. */
#ifndef DN_COLLIDERS_DECOMPOSE_PATCH_H
#define DN_COLLIDERS_DECOMPOSE_PATCH_H

#include "colliders/verify/input.h"
#include "core/geometry/gjk.h"
#include "core/geometry/packed.h"

typedef struct dn_patch_vertex {
    float at[3];
    float offset[3]; /* see inset.h */
    int sides;       /* on a polygon's first corner, how many it has */
    int triangle;    /* the source triangle, or -1 inside the solid */
} dn_patch_vertex;

typedef struct dn_patch {
    dn_patch_vertex *corners; /* convex polygons, one after another */
    int corner_count;
    int outline_groups;
    dn_points8 *outline; /* a few inset corners whose hull is within DN_BUDGET_OUTLINE of all */
    dn_quad bound;       /* the outline's bounding sphere, centred inside its hull */
    double tolerance;    /* the least outward tolerance on it */
    double detail;       /* the same, or less near a keep-out */
} dn_patch;

typedef DN_LIST(dn_patch) dn_patches;

static inline vec3 dn_patch_vertex_at(const dn_patch_vertex *corner)
{
    return v3(corner->at[0], corner->at[1], corner->at[2]);
}

static inline vec3 dn_patch_vertex_inset(const dn_patch_vertex *corner)
{
    return v3(corner->at[0] + corner->offset[0], corner->at[1] + corner->offset[1],
              corner->at[2] + corner->offset[2]);
}

/* A vertex is required if it is on the mesh itself, and not in the solid or on an outer hull. */
static inline bool dn_patch_vertex_is_required(const dn_decomposition_input *input,
                                               const dn_patch_vertex *corner)
{
    return corner->triangle >= 0 && corner->triangle < input->required_triangles;
}

static inline dn_cloud dn_patch_cloud(const dn_patch *patch)
{
    return (dn_cloud){patch->outline, patch->outline_groups};
}

/* An interior patch is inside the solid, where neither error needs a hull. It keeps colliders from being
 * hollow. */
static inline bool dn_patch_is_interior(const dn_patch *patch)
{
    return patch->corners[0].triangle < 0;
}

/* An optional patch may be dropped if it is in the way. It is interior, or tiny with no required polygon. */
bool dn_patch_is_optional(const dn_decomposition_input *input, const dn_patch *patch);

/* Partitions a patch into its required polygons and the others, without outlines. Either may be empty. */
void dn_patch_partition_required(dn_context *context, const dn_decomposition_input *input,
                                 const dn_patch *patch, dn_patch halves[2]);

dn_aabb dn_patch_box(const dn_patch *patch);

/* Neighbouring polygons share corners. Returns each once, or nearly so, as a polygon of its own. */
dn_patch dn_patch_distinct_corners(dn_context *context, const dn_patch *patch);

/* Cuts a patch into the halves below and above the plane, without outlines. Either may be empty. A polygon
 * that is thinner across the plane than `uncut` goes whole to one side. */
void dn_patch_cut(dn_context *context, const dn_patch *patch, dn_plane plane, double uncut,
                  dn_patch halves[2]);

/* Splits a patch into two halves with outlines: the walls of a crease if `by_normal` and there is one, or
 * else the two ends. Returns false if the patch is too small to split. */
bool dn_patch_split(dn_context *context, const dn_decomposition_input *input, const dn_patch *patch,
                    bool by_normal, dn_patch halves[2]);

/* Sets the outline, the bound and the tolerance. */
void dn_patch_outline(dn_context *context, const dn_decomposition_input *input, dn_patch *patch);

void dn_patch_release(dn_context *context, dn_patch *patch);

#endif
