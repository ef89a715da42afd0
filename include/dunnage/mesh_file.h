/* Reads OBJ, STL, PLY, glTF, GLB, DAE, FBX and 3MF files, into metres with z up. In libdunnage-tools. */
#ifndef DUNNAGE_MESH_FILE_H
#define DUNNAGE_MESH_FILE_H

#include <dunnage/collider.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dn_mesh_file dn_mesh_file;

/* Where a unit or an up axis came from. */
typedef enum dn_frame_source {
    DN_FRAME_ASSUMED = 0, /* the format has none: metres, z up */
    DN_FRAME_FORMAT = 1,  /* the format's standard */
    DN_FRAME_FILE = 2,    /* the file states it */
    DN_FRAME_CALLER = 3   /* dn_read_def */
} dn_frame_source;

typedef struct dn_read_def {
    size_t size;
    double unit;   /* metres in one unit of the file; default DN_AUTO: the file's or format's own */
    dn_up_axis up; /* default DN_UP_AUTO: the file's or format's own */
} dn_read_def;

/* The pointers live as long as the dn_mesh_file. */
typedef struct dn_mesh_file_info {
    size_t size;
    const dn_mesh *mesh;
    const char *format; /* "OBJ", "STL", "PLY", "glTF", "GLB", "DAE", "FBX" or "3MF" */
    double unit;        /* metres in one unit of the file */
    dn_frame_source unit_source;
    dn_up_axis up; /* never DN_UP_AUTO */
    dn_frame_source up_source;
    const char *const *warnings; /* UTF-8 sentences, without the file's name */
    size_t warning_count;
} dn_mesh_file_info;

DN_API void dn_read_def_init(dn_read_def *def, size_t size);

/* `def` may be NULL. An error message starts with the path. */
DN_API dn_status dn_mesh_file_read(const char *path, const dn_read_def *def, const dn_run_def *run,
                                   dn_mesh_file **file, dn_error *error);
DN_API void dn_mesh_file_get_info(const dn_mesh_file *file, dn_mesh_file_info *info);
DN_API void dn_mesh_file_destroy(dn_mesh_file *file);

/* Reads any tool's hulls. A folder gives one hull a mesh file, in the order of their names. A file
 * gives one hull an object or, if it has only one object, one a connected piece. Only the vertices
 * count, so an OBJ object needs no faces. */
DN_API dn_status dn_collider_read(const char *path, const dn_read_def *def, const dn_run_def *run,
                                  dn_collider **collider, dn_error *error);

#ifdef __cplusplus
}
#endif

#endif
