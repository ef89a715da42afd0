/* A mesh, its hulls and its mass: what every engine's file describes. */
#ifndef DN_FORMATS_EXPORT_ASSET_H
#define DN_FORMATS_EXPORT_ASSET_H

#include "colliders/task/task.h"
#include "core/geometry/mesh.h"
#include "formats/output/output.h"

/* One OBJ file: a hull, or the visual mesh. */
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
} dn_asset_shape;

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

/* The result lives in the context, and points into the mesh and the collider. */
dn_asset dn_asset_describe(dn_context *context, const dn_collider *collider, const dn_mesh *mesh,
                           const char *name, dn_mass_def mass, const dn_run_def *run);

dn_inertia dn_inertia_of(dn_context *context, const dn_mesh *mesh, dn_mass_def mass, const dn_run_def *run);

/* Fails now, ahead of a long search, if a file of an asset could not be written. */
void dn_asset_check_output(dn_context *context, dn_output *output);

void dn_asset_write(dn_context *context, const dn_asset *asset, dn_output *output);

/* `vertices_before` counts the vertices already in the file. */
void dn_put_obj_shape(dn_writer *out, const dn_asset_shape *shape, vec3 origin, size_t vertices_before);

/* The normals and faces of a file's only object. */
void dn_put_obj_shaded_faces(dn_writer *out, const dn_asset_shape *shape);

#define DN_XML_PROLOGUE                                                                                      \
    "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!-- " DN_BLANK_SEAL "; metres, kilograms, z up -->\n"

void dn_put_xml_attribute(dn_writer *out, const char *name, const double *values, int count);

void dn_put_mjcf(dn_writer *out, const dn_asset *asset);
void dn_put_urdf(dn_writer *out, const dn_asset *asset);
void dn_put_sdf(dn_writer *out, const dn_asset *asset);
void dn_put_usda(dn_writer *out, const dn_asset *asset);

#endif
