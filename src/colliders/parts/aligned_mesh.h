/* A mesh in its canonical frame: rotated to its own axes, centred, and scaled to a longest side of 1. The
 * part detectors work in this frame, which makes them invariant to pose and scale. */
#ifndef DN_COLLIDERS_PARTS_ALIGNED_MESH_H
#define DN_COLLIDERS_PARTS_ALIGNED_MESH_H

#include "core/geometry/free_space.h"
#include "core/geometry/mesh.h"
#include "core/geometry/packed.h"
#include "core/math/mat3.h"

typedef struct dn_aligned_mesh {
    const dn_mesh *mesh;
    mat3 axes;      /* in the mesh's coordinates */
    dn_frame frame; /* applied after the rotation */
    vec3 *vertices;
    dn_bvh bvh;
    vec3 centre_of_mass, principal_axis;
    double area;
    dn_point_list flat_normals; /* the normals of its large flat areas, the largest first */
    dn_point_list bore_axes;    /* the directions that its gently concave edges share */
} dn_aligned_mesh;

/* Returns false if the mesh has no area. */
bool dn_aligned_mesh_build(dn_context *context, dn_aligned_mesh *aligned, const dn_mesh *mesh);
void dn_aligned_mesh_release(dn_context *context, dn_aligned_mesh *aligned);

static inline dn_triangle dn_aligned_triangle(const dn_aligned_mesh *aligned, int index)
{
    return dn_bvh_triangle(&aligned->bvh, index);
}

/* Returns the distance to the first triangle along a unit direction, or `max_distance`. */
double dn_aligned_raycast(const dn_aligned_mesh *aligned, vec3 from, vec3 direction, double max_distance);

/* Tests whether a sphere swept from one centre to the other misses the mesh. */
bool dn_aligned_sweep_is_clear(const dn_aligned_mesh *aligned, vec3 from, vec3 to, double radius);

/* Returns the radius of the largest sphere that does, up to `max_distance`. */
double dn_aligned_clearance(const dn_aligned_mesh *aligned, vec3 from, vec3 to, double max_distance);

/* Drops the small fragments that a selection cut off other parts, such as the roots of wires in a grip. */
void dn_drop_fragments(dn_context *context, const dn_aligned_mesh *aligned, dn_indices *triangles);

/* Mode seeking on the unit sphere: finds the directions that carry the most weight, to about two degrees, the
 * heaviest first. A vote's length is its weight. Unless `is_signed`, opposite votes agree. */
typedef struct dn_direction_vote_def {
    double min_fraction;
    int max_count;
    bool is_signed;
} dn_direction_vote_def;

dn_point_list dn_dominant_directions(dn_context *context, const dn_point_list *votes,
                                     dn_direction_vote_def def);

#endif
