/* What was recorded of one grasp, in SI units and as a trace has it. */
#ifndef DN_STUDY_CALIBRATE_LOG_H
#define DN_STUDY_CALIBRATE_LOG_H

#include <dunnage/body.h>

typedef enum dn_channel_kind {
    DN_CHANNEL_FORCE,    /* the cups' force on the tool, along its axis `index`, N */
    DN_CHANNEL_TORQUE,   /* their torque about its origin, N m */
    DN_CHANNEL_MANIFOLD, /* the vacuum: below the atmosphere, Pa */
    DN_CHANNEL_CUP       /* the vacuum in cup `index`, likewise */
} dn_channel_kind;

typedef struct dn_channel {
    dn_channel_kind kind;
    int index;
    double *values; /* one a row; NaN where the row has none */
} dn_channel;

typedef struct dn_log {
    const char *name; /* for messages */
    int row_count;
    double *times; /* rising, s; from 0 at the first row, unless it is a trace */
    bool is_trace; /* times are a scene's, and a wrench is the mean since the row before */

    /* These have only the rows with a pose. A count of 0 means that the log has none. */
    dn_pose_sample *tool, *carton;
    int tool_count, carton_count;
    bool has_carton_turn; /* else only its positions are known */

    dn_channel *channels;
    int channel_count;
    double *valve; /* a dn_vacuum a row, or NaN; NULL if the log does not say */

    bool has_outcome;
    double lost_at; /* when the grasp was lost; INFINITY if it held, NaN if it was lost at an unknown time */

    bool has_tool_turn; /* else the tool's orientations are the identity */
} dn_log;

#endif
