/* The defaults, ranges and descriptions of the parameters of bodies and drives. */
#include "sim/model/parameters.h"

#include "core/base/sized.h"

static const char *const motions[] = {"static", "kinematic", "dynamic", NULL};
static const char *const axes[] = {"x", "y", "z", "roll", "pitch", "yaw", NULL};
static const char *const sweeps[] = {"linear", "logarithmic", NULL};

static const dn_parameter body_rows[] = {
    {DN_FIELD(dn_body_def, motion, CHOICE), .choices = motions,
     .meaning = "Still, driven, or moved by forces"},
    DN_POSE_ROWS(dn_body_def, "Of its centre, or of the origin of its hulls"),
    DN_VELOCITY_ROWS(dn_body_def),
    {DN_FIELD(dn_body_def, mass, NUMBER), .unit = "kg", .initial = {DN_AUTO}, .low = 1e-6, .high = 1e6,
     .automatic = "from the density", .meaning = "Of a dynamic body"},
    {DN_FIELD(dn_body_def, density, NUMBER), .unit = "kg/m3", .initial = {1000}, .low = 1e-3, .high = 1e6,
     .meaning = "If no mass is given"},
    {DN_FIELD(dn_body_def, friction, NUMBER), .initial = {0.5}, .high = 10,
     .meaning = "Two objects have the geometric mean of theirs (a guess)"},
    {DN_FIELD(dn_body_def, rubber_modulus, NUMBER), .unit = "Pa", .initial = {DN_AUTO}, .low = 1e4,
     .high = 3e11, .automatic = "none",
     .meaning = "Young's, of a roller's cover, which spreads its load on [adhesive](films.md#labels)"},
};

#define SIZE(key, field, text)                                                                               \
    DN_KEY(key, dn_body_def, field, LENGTH), .unit = "m", .initial = {0.1, 0.1, 0.1}, .low = 1e-5,           \
                                             .high = 1000, .meaning = text

static const dn_parameter box_rows[] = {
    {SIZE("size", sides, "The whole length of each side"), .components = 3}};

/* A sphere uses only the first row. */
static const dn_parameter rod_rows[] = {
    {SIZE("diameter", diameter, "Across it")},
    {SIZE("length", length, "Along z, a capsule's ends included")},
};

static const dn_parameter keyframe_rows[] = {
    {DN_FIELD(dn_keyframe, time, NUMBER), .unit = "s", .high = 1e9, .required = true,
     .meaning = "When it is there"},
    DN_POSE_ROWS(dn_keyframe, "Where it is"),
};

static const dn_parameter chirp_rows[] = {
    {DN_FIELD(dn_chirp_def, start, NUMBER), .unit = "s", .high = 1e9, .meaning = "When the sweep begins"},
    {DN_FIELD(dn_chirp_def, duration, NUMBER), .unit = "s", .initial = {4}, .low = 1e-3, .high = 1e9,
     .meaning = "How long it lasts"},
    {DN_FIELD(dn_chirp_def, axis, CHOICE), .choices = axes, .meaning = "Of the world"},
    {DN_FIELD(dn_chirp_def, frequency, NUMBER), .components = 2, .unit = "Hz", .initial = {1, 10},
     .low = 0.01, .high = 1000, .meaning = "At the start and the end"},
    {DN_FIELD(dn_chirp_def, acceleration, NUMBER), .components = 2, .unit = "m/s2", .initial = {2, 20},
     .high = 1e4, .meaning = "Its peak, at the start and the end; in rad/s2 for a turn"},
    {DN_FIELD(dn_chirp_def, sweep, CHOICE), .choices = sweeps, .meaning = "How the frequency changes"},
};

#define WEIGHT(key, axis)                                                                                    \
    {                                                                                                        \
        DN_KEY(key, dn_chirp_def, mix[axis], NUMBER), .low = -1000, .high = 1000                             \
    }

static const dn_parameter mix_rows[] = {
    WEIGHT("x", DN_AXIS_X),       WEIGHT("y", DN_AXIS_Y),         WEIGHT("z", DN_AXIS_Z),
    WEIGHT("roll", DN_AXIS_ROLL), WEIGHT("pitch", DN_AXIS_PITCH), WEIGHT("yaw", DN_AXIS_YAW),
};

static const dn_parameter trajectory_rows[] = {
    {DN_FIELD(dn_trajectory_def, start, NUMBER), .unit = "s", .initial = {DN_AUTO}, .high = 1e9,
     .automatic = "the end of the drive and chirp", .meaning = "When the tool is at the first pose"},
    {DN_FIELD(dn_trajectory_def, speed, NUMBER), .initial = {1}, .low = DN_MIN_PLAYBACK_SPEED,
     .high = DN_MAX_PLAYBACK_SPEED, .meaning = "2 plays it twice as fast"},
    {DN_FIELD(dn_trajectory_def, relative, SWITCH), .meaning = "Only the changes since the first pose count"},
};

dn_table dn_body_table(void)
{
    return DN_TABLE(body_rows);
}

dn_table dn_body_shape_table(dn_shape_kind kind)
{
    if (kind == DN_SHAPE_BOX)
        return DN_TABLE(box_rows);
    return (dn_table){rod_rows, kind == DN_SHAPE_SPHERE                                 ? 1
                                : kind == DN_SHAPE_CAPSULE || kind == DN_SHAPE_CYLINDER ? 2
                                                                                        : 0};
}

dn_table dn_keyframe_table(void)
{
    return DN_TABLE(keyframe_rows);
}

dn_table dn_chirp_table(void)
{
    return DN_TABLE(chirp_rows);
}

dn_table dn_chirp_mix_table(void)
{
    return DN_TABLE(mix_rows);
}

dn_table dn_trajectory_table(void)
{
    return DN_TABLE(trajectory_rows);
}

const char *dn_body_shape_name(int kind)
{
    static const char *const names[] = {"plane", "box", "sphere", "capsule", "cylinder", "hulls"};
    return kind >= 0 && kind <= DN_SHAPE_HULLS ? names[kind] : NULL;
}

void dn_body_def_init(dn_body_def *def, size_t size)
{
    dn_body_def defaults = {.size = sizeof defaults, .shape = DN_SHAPE_BOX};
    dn_table_set_defaults(DN_TABLE(body_rows), &defaults);
    dn_table_set_defaults(DN_TABLE(box_rows), &defaults);
    dn_table_set_defaults(DN_TABLE(rod_rows), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_chirp_def_init(dn_chirp_def *def, size_t size)
{
    dn_chirp_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(DN_TABLE(chirp_rows), &defaults);
    dn_sized_init(def, size, &defaults);
}

void dn_trajectory_def_init(dn_trajectory_def *def, size_t size)
{
    dn_trajectory_def defaults = {.size = sizeof defaults};
    dn_table_set_defaults(DN_TABLE(trajectory_rows), &defaults);
    dn_sized_init(def, size, &defaults);
}
