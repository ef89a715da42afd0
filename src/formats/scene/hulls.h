/* Reads a body's convex hulls, from the files of `dunnage collide` or from points in the scene. Each set is
 * read once for a scene file. */
#ifndef DN_FORMATS_SCENE_HULLS_H
#define DN_FORMATS_SCENE_HULLS_H

#include "formats/scene/types.h"
#include "formats/text/pack.h"

/* Gives the body the hulls that the node names, and the mass that their report states. */
void dn_scene_read_hulls(dn_scene_file *file, dn_json_node node, bool takes_mass, dn_body_def *def);
void dn_scene_pack_hulls(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_hulls(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_hulls(dn_scene_file *file);

/* The primitives end the packed bytes, and take none if there are none. */
void dn_scene_pack_primitives(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_primitives(dn_packed_bytes *in, dn_scene_file *file);

typedef struct dn_hulls_paths {
    const char *hulls;  /* a mesh file, or a folder of them */
    const char *report; /* NULL if they have none */
} dn_hulls_paths;

/* These return the node's path without a slash at its end, and the files that such a path stands for. */
char *dn_scene_read_hulls_path(const dn_scene_file *file, dn_json_node node);
dn_hulls_paths dn_scene_find_hulls(dn_context *context, const char *path);

#endif
