/* Reads a scene's films and their pins. */
#ifndef DN_FORMATS_SCENE_FILM_H
#define DN_FORMATS_SCENE_FILM_H

#include "formats/scene/types.h"

enum {
    DN_MAX_PINS = 100000 /* of a film */
};

/* `world` has its bodies and cartons, which pins may name. */
const dn_film_def *dn_scene_read_film(dn_scene_file *file, const dn_world_def *world, dn_json_node node,
                                      int index);

#endif
