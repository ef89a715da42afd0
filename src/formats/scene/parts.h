/* What the files that read a scene share. */
#ifndef DN_FORMATS_SCENE_PARTS_H
#define DN_FORMATS_SCENE_PARTS_H

#include "core/base/text.h"
#include "formats/scene/file.h"
#include "formats/text/pack.h"

/* A change to one component of a vector that the file leaves out is held as an object, with this and the
 * index as its key. The byte is not UTF-8, so no file has such a key. */
#define DN_COMPONENT_KEY "\xFF"

/* The `others` of dn_scene_read_table. */
#define DN_OTHERS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    DN_MAX_PINS = 100000 /* of a film */
};

/* scene_value.c */

/* Lays what the object states over `def`. It may have only the table's keys and `others`, which ends with
 * NULL or is NULL. An absent object states nothing. */
void dn_scene_read_table(dn_json_node object, dn_table table, const char *const *others, void *def);

/* Lays one value or vector, if present, over its field of `def`. */
void dn_scene_read_value(dn_json_node node, const dn_parameter *parameter, void *def);

/* The node is an object of the table's keys, or the value of its "preset" alone. */
void dn_scene_read_preset(dn_json_node node, dn_table table, void *def);

/* The node's text, which must be among `names`. `what` is as in "a body or a carton". */
const char *dn_scene_read_reference(dn_json_node node, dn_texts names, const char *what);

/* The node's text as a path from the scene's folder. */
char *dn_scene_read_path(const dn_scene_file *file, dn_json_node node);

/* Fails with the node's value, and what is `wanted` instead. */
_Noreturn void dn_scene_refuse(dn_json_node node, const char *wanted);

/* An absent list is empty. */
int dn_scene_length(dn_json_node list, int most);

/* scene_object.c */

/* The key of the list that holds a kind of object. */
const char *dn_scene_list_name(dn_object_kind kind);
const char *dn_scene_default_name(dn_context *context, dn_object_kind kind, int index);

/* From here on, messages give the object's keys under its name, as a change would. */
const char *dn_scene_read_name(dn_json_node *object, dn_object_kind kind, int index);

/* It starts from the given pose. */
const dn_keyframe *dn_scene_read_drive(dn_json_node list, const double position[3], const double rotation[3],
                                       size_t *count);

const dn_body_def *dn_scene_read_body(dn_scene_file *file, dn_json_node node, int index);
const dn_carton_def *dn_scene_read_carton(dn_json_node node, int index);
const dn_gripper_def *dn_scene_read_gripper(dn_scene_file *file, dn_json_node node, int index);

/* scene_trajectory.c */

/* The gripper has its drive, chirp and vacuum. It gains the trajectory, if there is one, and its events. */
void dn_scene_read_trajectory(dn_scene_file *file, dn_json_node node, dn_gripper_def *gripper);

/* When the last is over and its load has settled, s; 0 if there are none. */
double dn_scene_trajectories_end(const dn_world_def *world);
void dn_scene_add_recording_notes(dn_context *context, const dn_scene_file *file, dn_texts *notes);
void dn_scene_pack_recordings(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_recordings(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_recordings(dn_scene_file *file);

/* scene_hulls.c */

/* Gives the body the hulls that the node names, and the mass that their report states. */
void dn_scene_read_hulls(dn_scene_file *file, dn_json_node node, bool takes_mass, dn_body_def *def);
void dn_scene_pack_hulls(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_hulls(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_hulls(dn_scene_file *file);

/* scene_film.c */

/* `world` has its bodies and cartons, which pins may name. */
const dn_film_def *dn_scene_read_film(dn_scene_file *file, const dn_world_def *world, dn_json_node node,
                                      int index);

/* scene_mesh.c */

#define DN_UNUSED_VERTEX UINT32_MAX

/* The film's vertex for each one that the user wrote. */
typedef struct dn_scene_numbering {
    const uint32_t *places; /* NULL if the user's numbers are the film's own */
    size_t count;
} dn_scene_numbering;

/* Gives the film the mesh that the node names or holds, welded. */
dn_scene_numbering dn_scene_read_mesh(dn_scene_file *file, dn_json_node node, dn_film_def *def);
uint32_t dn_scene_read_vertex_number(dn_json_node node, double vertex_count);
void dn_scene_add_mesh_paths(dn_context *context, const dn_scene_file *file, dn_texts *paths);
void dn_scene_pack_meshes(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_meshes(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_meshes(dn_scene_file *file);

/* scene_change.c */

/* A value is not in the tree at once, so `loose` holds it, for the caller to release after a failure. */
void dn_scene_apply_change(dn_json_node root, const dn_scene_change *change, struct json_t **loose);

/* scene_file.c */

typedef struct dn_scene_note {
    struct dn_scene_note *next;
    char text[];
} dn_scene_note;

/* Keeps a warning, once. Threads may read at once, so the text must not vary with a scene's numbers. */
void dn_scene_warn(dn_context *context, dn_scene_file *file, const char *text);

dn_json_keys dn_scene_top_keys(dn_context *context);

#endif
