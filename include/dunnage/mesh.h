/* A triangle mesh, taken as it is: it may be open, non-manifold, inside out or overlapping. */
#ifndef DUNNAGE_MESH_H
#define DUNNAGE_MESH_H

#include <dunnage/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_mesh dn_mesh;

/* The unit of a mesh. */
typedef enum dn_mesh_unit {
    DN_UNIT_AUTO = 0, /* the file's or format's own, or metres */
    DN_UNIT_M = 1,
    DN_UNIT_CM = 2,
    DN_UNIT_MM = 3,
    DN_UNIT_IN = 4
} dn_mesh_unit;

/* The axis of a mesh that points up. */
typedef enum dn_up_axis {
    DN_UP_AUTO = 0,
    DN_UP_X = 1, /* (x, y, z) becomes (-y, -z, x) */
    DN_UP_Y = 2, /* (x, y, z) becomes (x, -z, y) */
    DN_UP_Z = 3  /* the axes stay as they are */
} dn_up_axis;

/* The arrays are copied. */
typedef struct dn_mesh_def {
    size_t size;
    const double *vertices; /* x y z per vertex, m */
    size_t vertex_count;
    const uint32_t *triangles; /* three vertex indices per triangle */
    size_t triangle_count;
    const uint32_t *triangle_parts; /* index into part_names per triangle; NULL for one unnamed part */
    const char *const *part_names;  /* UTF-8 */
    size_t part_count;
} dn_mesh_def;

/* The mesh with equal vertices welded, and duplicate or collapsed triangles left out. The pointers live as
 * long as the mesh. */
typedef struct dn_mesh_info {
    size_t size;
    const double *vertices;
    size_t vertex_count;
    const uint32_t *triangles;
    size_t triangle_count;
    const uint32_t *triangle_parts;
    const char *const *part_names; /* "" for an unnamed part */
    size_t part_count;
    double low[3]; /* axis-aligned bounding box (AABB), m */
    double high[3];
    size_t open_edges; /* boundary edges, which have a triangle on one side only */
} dn_mesh_info;

/* The mass properties of the solid at 1 kg/m3, with overlaps counted once and sealed cavities left empty. */
typedef struct dn_mass_properties {
    size_t size;
    double volume;     /* m3 */
    double centre[3];  /* centre of mass, m */
    double inertia[9]; /* inertia tensor about the centre, row-major, m5 */
    bool has_sheets;   /* some surfaces enclose nothing, and count as `sheet_thickness` thick */
} dn_mass_properties;

DN_API void dn_mesh_def_init(dn_mesh_def *def, size_t size);
DN_API dn_status dn_mesh_create(const dn_mesh_def *def, const dn_run_def *run, dn_mesh **mesh,
                                dn_error *error);
DN_API void dn_mesh_destroy(dn_mesh *mesh);
DN_API void dn_mesh_get_info(const dn_mesh *mesh, dn_mesh_info *info);
DN_API dn_status dn_mesh_mass_properties(const dn_mesh *mesh, double sheet_thickness, const dn_run_def *run,
                                         dn_mass_properties *properties, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
