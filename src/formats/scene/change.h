/* The overrides of --set. They edit the JSON before it is read, so they are checked exactly as the file's
 * own values are. */
#ifndef DN_FORMATS_SCENE_CHANGE_H
#define DN_FORMATS_SCENE_CHANGE_H

#include "formats/scene/types.h"

/* A change overrides one value of the file. */
typedef struct dn_scene_change {
    const char *path; /* as in box.contents.mass or tool.position[2] */
    const char *text; /* JSON, or a bare word such as 2mm; NULL to use `number` */
    double number;
} dn_scene_change;

/* Splits PATH=VALUE. Only the file can tell where the path ends, since a name may hold an equals sign. */
dn_scene_change dn_scene_parse_change(dn_context *context, const dn_scene_file *file, const char *text);

/* A value is not in the tree at once, so `pending` holds it, for the caller to release after a failure. */
void dn_scene_apply_change(dn_json_node root, const dn_scene_change *change, struct json_t **pending);

#endif
