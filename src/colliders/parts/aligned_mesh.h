/* A mesh made ready for finding its parts: turned to its own axes, centred, and with a longest side of 1.
 * The finders work in these coordinates, which is what frees them from pose and scale. */
#ifndef DN_COLLIDERS_PARTS_ALIGNED_MESH_H
#define DN_COLLIDERS_PARTS_ALIGNED_MESH_H

#include "core/geometry/free_space.h"
#include "core/geometry/mesh.h"
#include "core/geometry/packed.h"
#include "core/math/mat3.h"

typedef struct dn_body {
    const dn_mesh *mesh;
    mat3 axes;      /* in the mesh's coordinates */
    dn_frame frame; /* applied after the turn */
    vec3 *vertices;
    dn_bvh bvh;
    vec3 centre_of_mass, longest_spread;
    double area;
    dn_point_list flats;     /* the normals of its large flat areas, the largest first */
    dn_point_list bore_axes; /* the directions that its gently concave edges share */
} dn_body;

/* False if the mesh has no area. */
bool dn_body_build(dn_context *context, dn_body *body, const dn_mesh *mesh);
void dn_body_release(dn_context *context, dn_body *body);

static inline dn_triangle dn_body_triangle(const dn_body *body, int index)
{
    return dn_bvh_triangle(&body->bvh, index);
}

/* The distance to the first triangle along a unit direction, or `most`. */
double dn_body_ray(const dn_body *body, vec3 from, vec3 direction, double most);

/* Whether a ball can roll from one centre to the other. */
bool dn_body_passes(const dn_body *body, vec3 from, vec3 to, double radius);

/* The radius of the largest ball that can, up to `most`. */
double dn_body_clearance(const dn_body *body, vec3 from, vec3 to, double most);

/* Drops the small scraps that a selection cut off other things, such as the roots of wires in a grip. */
void dn_body_drop_scraps(dn_context *context, const dn_body *body, dn_indices *triangles);

/* The directions that most of the weight shares, to about two degrees, the heaviest first. A vote's length
 * is its weight. Unless `is_signed`, opposite votes agree. */
typedef struct dn_vote_def {
    double least_share;
    int most;
    bool is_signed;
} dn_vote_def;

dn_point_list dn_common_directions(dn_context *context, const dn_point_list *votes, dn_vote_def def);

#endif
