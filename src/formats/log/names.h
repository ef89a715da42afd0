/* Infers what a log's column holds from the words of its heading. */
#ifndef DN_FORMATS_LOG_NAMES_H
#define DN_FORMATS_LOG_NAMES_H

#include "core/base/text.h"
#include "formats/log/units.h"

/* These are offsets from DN_ROLE_TOOL or DN_ROLE_CARTON. */
enum {
    DN_POSE_POSITION = 0,
    DN_POSE_QUATERNION = 3,
    DN_POSE_ANGLES = 7,
    DN_POSE_ROTATION_VECTOR = 10,
    DN_POSE_PARTS = 13
};

enum {
    DN_ROLE_NONE = -1,
    DN_ROLE_TIME,
    DN_ROLE_NANOSECONDS, /* of a stamp in two columns */
    DN_ROLE_TOOL,
    DN_ROLE_CARTON = DN_ROLE_TOOL + DN_POSE_PARTS,
    DN_ROLE_FORCE = DN_ROLE_CARTON + DN_POSE_PARTS,
    DN_ROLE_TORQUE = DN_ROLE_FORCE + 3,
    DN_ROLE_VALVE = DN_ROLE_TORQUE + 3,
    DN_ROLE_HELD,
    DN_ROLE_LOST,
    DN_ROLE_MANIFOLD,
    DN_ROLE_CUP,
    DN_ROLE_COUNT = DN_ROLE_CUP + 1024
};

/* Roles are named as --column takes them. */
const char *dn_role_name(dn_context *context, int role);
int dn_role_named(dn_slice name);
dn_quantity dn_role_quantity(int role);

typedef struct dn_column_class {
    int role;
    int ambiguity; /* of two columns for one role, the lesser is read */
    bool has_unknown_words, is_numbered;
    dn_pressure_datum datum;
} dn_column_class;

/* Takes a heading without its unit. */
dn_column_class dn_classify_heading(dn_slice name);

#endif
