/* The mass, inertia tensor and principal axes of the visual mesh. */
#ifndef DN_FORMATS_EXPORT_INERTIA_H
#define DN_FORMATS_EXPORT_INERTIA_H

#include "colliders/task/task.h"
#include "core/geometry/mesh.h"

typedef struct dn_inertia {
    double mass;    /* kg */
    double density; /* kg/m3 */
    double volume;  /* m3 */
    vec3 centre;
    double tensor[3][3];    /* about the centre, kg m2 */
    double moments[3];      /* principal */
    double axes[4];         /* the rotation from the principal frame, w x y z */
    double sheet_thickness; /* given to surfaces that enclose nothing, m; 0 if there are none */
} dn_inertia;

dn_inertia dn_inertia_of(dn_context *context, const dn_mesh *mesh, dn_mass_def mass, const dn_run_def *run);

#endif
