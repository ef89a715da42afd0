/* The keys of a scene file that no def's table has, and the default names of its objects. */
#ifndef DN_FORMATS_SCENE_KEYS_H
#define DN_FORMATS_SCENE_KEYS_H

#include "formats/scene/types.h"

typedef struct dn_trajectory_options {
    double smoothing; /* the cutoff frequency, Hz */
} dn_trajectory_options;

/* Returns the top-level keys besides those of dn_world_table. */
dn_table dn_scene_table(void);

/* Returns the keys of a trajectory besides those of dn_trajectory_table. */
dn_table dn_scene_trajectory_table(void);

/* Returns the key of the list that holds a kind of object. */
const char *dn_scene_list_name(dn_object_kind kind);
const char *dn_scene_default_name(dn_context *context, dn_object_kind kind, int index);
dn_json_keys dn_scene_top_keys(dn_context *context);

#endif
