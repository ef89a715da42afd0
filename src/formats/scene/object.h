/* Reads a scene's bodies, cartons and grippers. */
#ifndef DN_FORMATS_SCENE_OBJECT_H
#define DN_FORMATS_SCENE_OBJECT_H

#include "formats/scene/types.h"

/* From here on, messages give the object's keys under its name, as a change would. */
const char *dn_scene_read_name(dn_json_node *object, dn_object_kind kind, int index);

/* It starts from the given pose. */
const dn_keyframe *dn_scene_read_drive(dn_json_node list, const double position[3], const double rotation[3],
                                       size_t *count);

const dn_body_def *dn_scene_read_body(dn_scene_file *file, dn_json_node node, int index);
const dn_carton_def *dn_scene_read_carton(dn_json_node node, int index);
const dn_gripper_def *dn_scene_read_gripper(dn_scene_file *file, dn_json_node node, int index);

#endif
