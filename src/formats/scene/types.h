/* The types that the readers of a scene share. */
#ifndef DN_FORMATS_SCENE_TYPES_H
#define DN_FORMATS_SCENE_TYPES_H

#include <dunnage/world.h>

#include "core/base/text.h"
#include "formats/text/json_in.h"

enum {
    DN_SCENE_VERSION = 1,
    DN_MAX_SCENE_STEPS = 10000000
};

/* Many scenes can be read from one loaded file. It holds what a context cannot, so it must live outside
 * dn_run and be given to dn_scene_file_close after it. */
typedef struct dn_scene_file {
    dn_json_file json;
    const dn_run_def *run;        /* for reading hulls and meshes; may be NULL */
    struct dn_scene_hulls *hulls; /* all that its scenes have named so far */
    struct dn_scene_mesh *meshes; /* likewise */
    struct dn_scene_recording *recordings;
    struct dn_scene_warning *warning_list;
} dn_scene_file;

typedef struct dn_scene {
    double duration;    /* s */
    size_t steps;       /* the fewest that last as long */
    dn_world_def world; /* points into the context, and to the file's hulls */
} dn_scene;

#endif
