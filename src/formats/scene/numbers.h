/* Lists every number of a scene by its path, whether the file states it or not. */
#ifndef DN_FORMATS_SCENE_NUMBERS_H
#define DN_FORMATS_SCENE_NUMBERS_H

#include "formats/scene/file.h"

typedef struct dn_scene_number {
    const char *path; /* as --set takes it: tool.drive[0].position[2] */
    const char *unit; /* NULL for none */
    double value;     /* NaN if it is left to be worked out */
    double low, high;
    bool is_whole;
} dn_scene_number;

typedef DN_LIST(dn_scene_number) dn_scene_numbers;

/* Long lists give only their first items. `path` is the file's, for messages. */
dn_scene_numbers dn_scene_list_numbers(dn_context *context, const dn_scene *scene, const char *path);

/* Takes an index as [2] or as .2. Returns NULL if there is no such number. */
const dn_scene_number *dn_scene_find_number(const dn_scene_numbers *numbers, const char *path);

#endif
