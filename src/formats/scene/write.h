/* Writes a scene, with its changes applied, as a file of its own. */
#ifndef DN_FORMATS_SCENE_WRITE_H
#define DN_FORMATS_SCENE_WRITE_H

#include "formats/scene/numbers.h"
#include "formats/text/writer.h"

/* It holds JSON, so it must live outside dn_run and be given to dn_scene_copy_close after it. */
typedef struct dn_scene_copy {
    struct json_t *root, *pending;
} dn_scene_copy;

/* `numbers` fill in a vector of which only a component is stated. The paths in it lead from `folder`, which
 * must exist, or stay as they are if it is NULL. */
void dn_put_scene(dn_writer *out, dn_scene_copy *copy, const dn_scene_file *file,
                  const dn_scene_change *changes, int count, const dn_scene_numbers *numbers,
                  const char *folder);
void dn_scene_copy_close(dn_scene_copy *copy);

#endif
