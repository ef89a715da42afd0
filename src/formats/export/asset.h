/* Describes an asset, which is a mesh, its convex hulls and its mass, and writes it for every engine. */
#ifndef DN_FORMATS_EXPORT_ASSET_H
#define DN_FORMATS_EXPORT_ASSET_H

#include "formats/export/types.h"

/* The result lives in the context, and points into the mesh and the collider. */
dn_asset dn_asset_describe(dn_context *context, const dn_collider *collider, const dn_mesh *mesh,
                           const char *name, dn_mass_def mass, const dn_run_def *run);

/* Fails now, ahead of a long search, if a file of an asset could not be written. */
void dn_asset_check_output(dn_context *context, dn_output *output);

void dn_asset_write(dn_context *context, const dn_asset *asset, dn_output *output);

/* `vertices_before` counts the vertices already in the file. */
void dn_put_obj_shape(dn_writer *out, const dn_asset_shape *shape, vec3 origin, size_t vertices_before);

#endif
