/* Reads a mesh file of any format. */
#ifndef DN_FORMATS_MESH_READER_H
#define DN_FORMATS_MESH_READER_H

#include "colliders/task/task.h"
#include "formats/mesh/load.h"

/* Calls dn_run, and then closes the handles. An error message gains `path` as its start. */
dn_status dn_read_run(const dn_run_def *run, void (*body)(dn_context *context, void *argument),
                      void *argument, dn_read_handles *handles, const char *path, dn_error *error);

dn_read_def dn_read_def_for(dn_source_def source);

/* Scales points by `unit`, in metres, and turns the axis `up` to z. */
void dn_move_to_metres(vec3 *points, size_t count, double unit, dn_up_axis up);

/* Reads the file into metres with z up. It may have no triangles, but has at least one object. */
void dn_read_soup(dn_reader *reader, const dn_read_def *def);

/* Works as dn_mesh_file_read. If `arrays` is not NULL, it stands for the file, and `path` only names it. */
dn_status dn_mesh_file_open(const char *path, const dn_mesh_def *arrays, const dn_read_def *def,
                            const dn_run_def *run, dn_mesh_file **file, dn_error *error);

#endif
