/* Hole filling for mass properties: the watertight surface that encloses the mesh's mass. */
#ifndef DN_CORE_GEOMETRY_MASS_SOLID_H
#define DN_CORE_GEOMETRY_MASS_SOLID_H

#include "core/geometry/mesh.h"
#include "core/geometry/ray_crossings.h"

/* An opening of a body that is one sheet round a hollow, such as a bottle or a pipe. */
typedef struct dn_vessel_mouth {
    vec3 centre; /* m */
    int body;
    bool is_guessed; /* it is narrow and the only one, so it could have been a hidden face */
} dn_vessel_mouth;

typedef DN_LIST(dn_vessel_mouth) dn_vessel_mouths;

typedef struct dn_mass_solid {
    /* The surface is centred on the mesh's AABB, with holes capped and cavities facing inward. It starts
     * with the mesh's own vertices, and has no triangles if every body is a sheet. */
    dn_surface_view surface;
    bool *is_sheet; /* for each body */
    dn_vessel_mouths mouths;
    dn_hidden_faces hidden_faces;
} dn_mass_solid;

dn_mass_solid dn_mass_solid_build(dn_context *context, const dn_mesh *mesh);
void dn_mass_solid_release(dn_context *context, dn_mass_solid *solid);

#endif
