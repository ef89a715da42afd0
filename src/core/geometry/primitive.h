/* A box, sphere, capsule or cylinder that stands for a convex hull, and the meshes inside and round it. */
#ifndef DN_CORE_GEOMETRY_PRIMITIVE_H
#define DN_CORE_GEOMETRY_PRIMITIVE_H

#include <dunnage/collider.h>

#include "core/geometry/polytope.h"
#include "core/math/quat.h"

/* A zeroed one is no primitive. A capsule or a cylinder lies along its own z. */
typedef struct dn_primitive {
    dn_hull_kind kind;
    vec3 half; /* of its bounding box, in its own frame; so x is a radius */
    dn_placement pose;
} dn_primitive;

enum {
    DN_HULL_KINDS = DN_HULL_CYLINDER + 1
};

/* As in report.json. */
extern const char *const dn_hull_kind_names[DN_HULL_KINDS];

static inline bool dn_primitive_is_round(const dn_primitive *primitive)
{
    return primitive->kind > DN_HULL_BOX;
}

/* Half the length of the straight part of a round primitive. */
static inline double dn_primitive_core(const dn_primitive *primitive)
{
    return primitive->half.z - (primitive->kind == DN_HULL_CYLINDER ? 0 : primitive->half.x);
}

/* Is negative inside. Outside a sharp edge it is the height over the nearer face. */
double dn_primitive_height(const dn_primitive *primitive, vec3 point);

/* Returns an inscribed mesh that is within about `sag` of the surface, if a limit on its size allows. */
dn_polytope dn_primitive_mesh(dn_context *context, const dn_primitive *primitive, double sag);

/* Returns the factor on a round primitive's radius at which its inscribed mesh would contain it. */
double dn_primitive_swell(const dn_primitive *primitive, const dn_polytope *mesh);

/* Moves the vertices of an inscribed mesh outward until it contains the primitive. */
void dn_primitive_circumscribe(const dn_primitive *primitive, dn_polytope *mesh);

#endif
