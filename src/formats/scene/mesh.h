/* Reads and welds a film's mesh, from a file or from the scene itself. Each file is read once for a scene
 * file. dn_mesh_build is not used, since it flips triangles and does not say where a vertex went. */
#ifndef DN_FORMATS_SCENE_MESH_H
#define DN_FORMATS_SCENE_MESH_H

#include "formats/scene/types.h"
#include "formats/text/pack.h"

#define DN_UNUSED_VERTEX UINT32_MAX

/* This maps each vertex that the user wrote to the film's vertex. */
typedef struct dn_vertex_remap {
    const uint32_t *new_index; /* NULL if the user's numbers are the film's own */
    size_t count;
} dn_vertex_remap;

/* Gives the film the mesh that the node names or holds, welded. */
dn_vertex_remap dn_scene_read_mesh(dn_scene_file *file, dn_json_node node, dn_film_def *def);
uint32_t dn_scene_read_vertex_number(dn_json_node node, double vertex_count);
void dn_scene_add_mesh_paths(dn_context *context, const dn_scene_file *file, dn_texts *paths);
void dn_scene_add_mesh_warnings(dn_context *context, const dn_scene_file *file, dn_texts *warnings);
void dn_scene_pack_meshes(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_meshes(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_meshes(dn_scene_file *file);

#endif
