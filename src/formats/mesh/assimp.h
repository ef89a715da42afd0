/* Parses FBX and Draco with assimp. The node transforms are applied here, in double precision. */
#ifndef DN_FORMATS_MESH_ASSIMP_H
#define DN_FORMATS_MESH_ASSIMP_H

#include "formats/mesh/soup.h"

/* These are the unit and the up axis, as an FBX file's settings state them. */
typedef struct dn_fbx_frame {
    double centimetres, axis, sign;
    int states_unit, states_up;
} dn_fbx_frame;

/* Parses the reader's bytes into `handles->scene`. */
void dn_import_scene(dn_reader *reader);

/* Flattens the node hierarchy of that scene into the reader. */
dn_fbx_frame dn_flatten_scene(dn_reader *reader);

/* Takes the format's name, and what `reason` takes. */
#define DN_IMPORT_FAILURE(reason)                                                                            \
    "cannot be read as %s (" reason                                                                          \
    "); it may be truncated or damaged, so copy it again, or export it as OBJ or STL"
_Noreturn void dn_refuse_import(dn_reader *reader, const char *reason);

#endif
