/* Writes a collider as OBJ, MJCF, URDF, SDFormat and USD files, in metres. In libdunnage-tools. */
#ifndef DUNNAGE_COLLIDER_FILES_H
#define DUNNAGE_COLLIDER_FILES_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_write_def {
    size_t size;
    const char *name; /* of the model, UTF-8; default "object" */
    double mass;      /* kg; default DN_AUTO: from the density */
    double density;   /* kg/m3, unused if the mass is given; default 1000 */
    bool force;       /* replace files that were edited, or that another wrote; default false */
} dn_write_def;

DN_API void dn_write_def_init(dn_write_def *def, size_t size);

/* Writes hulls/, hulls.obj, visual.obj, model.xml, model.urdf, model.sdf and model.usda into `folder`,
 * which is created if need be. The mesh gives the look, the centre of mass and the inertia. Earlier
 * output is replaced whole or not at all. If a file in the way was edited, or another wrote it, the
 * call fails. `def` may be NULL. */
DN_API dn_status dn_collider_write(const dn_collider *collider, const dn_mesh *mesh, const char *folder,
                                   const dn_write_def *def, const dn_run_def *run, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
