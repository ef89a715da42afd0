/* Parameter rows that several of a task's tables share. */
#ifndef DN_COLLIDERS_TASK_ROWS_H
#define DN_COLLIDERS_TASK_ROWS_H

#include "core/base/parameter.h"

extern const char *const dn_unit_choices[], *const dn_up_choices[];

#define DN_SOURCE_ROWS(def)                                                                                  \
    {DN_FIELD(def, units, CHOICE), .choices = dn_unit_choices, .automatic = "the format's own, or m",        \
     .meaning = "The unit of the mesh file"},                                                                \
    {                                                                                                        \
        DN_FIELD(def, up, CHOICE), .choices = dn_up_choices, .automatic = "the format's own, or z",          \
                                   .meaning = "The file's axis to turn to z; z leaves the axes as they are"  \
    }

#define DN_ROTATION_ROW(def)                                                                                 \
    {                                                                                                        \
        DN_FIELD(def, rotation, NUMBER), .components = 3, .unit = "degrees", .low = -360, .high = 360,       \
                                         .meaning = "Roll, pitch and yaw about the fixed axes"               \
    }

#endif
