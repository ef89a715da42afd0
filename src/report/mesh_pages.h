/* The pages of `collide`, `check` and `parts`. */
#ifndef DN_REPORT_MESH_PAGES_H
#define DN_REPORT_MESH_PAGES_H

#include "colliders/verify/error_bound.h"
#include "formats/task/report_file.h"
#include "report/shown_mesh.h"

typedef struct dn_graded_surface {
    dn_shown_mesh surface;
    dn_error_samples samples; /* at its vertices */
} dn_graded_surface;

/* The missing over the mesh, and the excess over each hull. */
typedef struct dn_error_map {
    dn_graded_surface mesh, *hulls;
    int kept_triangles; /* of the mesh, before it was subdivided */
} dn_error_map;

/* Returns surfaces that are fine enough to carry colours, for the caller to sample. */
dn_error_map dn_error_map_surfaces(dn_context *context, const dn_mesh *mesh, const dn_collider *collider,
                                   dn_frame frame);

/* The same bytes on every run: it has no times. */
void dn_put_collider_page(dn_writer *out, const dn_report *report, const dn_compiled_task *compiled,
                          const dn_error_map *errors);

/* `listing` has parts.json in memory. */
void dn_put_parts_page(dn_writer *out, const char *path, const dn_subject *subject, dn_writer *listing);

#endif
