/* The types that the exporters share. An asset is a mesh, its convex hulls and its mass. */
#ifndef DN_FORMATS_EXPORT_TYPES_H
#define DN_FORMATS_EXPORT_TYPES_H

#include "core/geometry/primitive.h"
#include "formats/export/inertia.h"
#include "formats/output/output.h"

/* A shape is one OBJ file: a hull, or the visual mesh. */
typedef struct dn_asset_shape {
    const char *label;       /* the user's own text; not escaped */
    const char *identifier;  /* for files and prims */
    const char *file;        /* in the asset's frame */
    const char *engine_file; /* about the asset's `origin` */
    const vec3 *vertices;
    size_t vertex_count;
    const uint32_t *triangles;
    size_t triangle_count;
    bool is_oblong;
    dn_primitive primitive; /* what engines get in place of the mesh, if anything */
} dn_asset_shape;

typedef struct dn_asset {
    const char *label, *identifier;
    dn_asset_shape visual, *hulls;
    int hull_count;
    dn_asset_shape slab; /* stands for a flat visual mesh in MJCF; otherwise zero */
    dn_inertia inertia;
    /* Engines hold vertices as floats, which step by 0.1 mm at 2 km. A far asset's engine files hold
     * them about this point, and put the point back as a double. Otherwise it is zero. */
    vec3 origin;
    bool is_far;
} dn_asset;

#endif
