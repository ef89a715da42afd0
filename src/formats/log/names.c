#include "formats/log/names.h"

#include <string.h>

enum {
    MAX_WORDS = 16
};

static const char *const pose_names[DN_POSE_PARTS] = {"x",    "y",     "z",   "qw", "qx", "qy", "qz",
                                                      "roll", "pitch", "yaw", "rx", "ry", "rz"};
static const char *const other_names[] = {"fx", "fy",    "fz",   "tx",   "ty",
                                          "tz", "valve", "held", "lost", "manifold"};

const char *dn_role_name(dn_context *context, int role)
{
    if (role < DN_ROLE_TOOL)
        return role == DN_ROLE_TIME ? "time" : "nanoseconds";
    if (role < DN_ROLE_CARTON)
        return pose_names[role - DN_ROLE_TOOL];
    if (role < DN_ROLE_FORCE)
        return dn_format(context, "carton.%s", pose_names[role - DN_ROLE_CARTON]);
    return role < DN_ROLE_CUP ? other_names[role - DN_ROLE_FORCE]
                              : dn_format(context, "cup%d", role - DN_ROLE_CUP);
}

static bool drop_start(dn_slice *word, const char *start)
{
    size_t length = strlen(start);
    if (word->length <= length || !dn_slice_is((dn_slice){word->text, length}, start))
        return false;
    *word = (dn_slice){word->text + length, word->length - length};
    return true;
}

/* Returns -1 unless it is a cup's number. */
static int number_of(dn_slice word)
{
    int number = 0;
    for (size_t i = 0; i < word.length; i++) {
        number = 10 * number + (word.text[i] - '0');
        if (!dn_is_digit(word.text[i]) || number >= DN_ROLE_COUNT - DN_ROLE_CUP)
            return -1;
    }
    return number;
}

int dn_role_named(dn_slice name)
{
    if (dn_slice_among(name, "time nanoseconds"))
        return dn_slice_is(name, "time") ? DN_ROLE_TIME : DN_ROLE_NANOSECONDS;
    if (drop_start(&name, "cup"))
        return number_of(name) < 0 ? DN_ROLE_NONE : DN_ROLE_CUP + number_of(name);
    bool is_carton = drop_start(&name, "carton.");
    if (!is_carton)
        drop_start(&name, "tool.");
    for (int i = 0; i < DN_POSE_PARTS; i++)
        if (dn_slice_is(name, pose_names[i]))
            return (is_carton ? DN_ROLE_CARTON : DN_ROLE_TOOL) + i;
    for (int role = DN_ROLE_FORCE; role < DN_ROLE_CUP && !is_carton; role++)
        if (dn_slice_is(name, other_names[role - DN_ROLE_FORCE]))
            return role;
    return DN_ROLE_NONE;
}

dn_quantity dn_role_quantity(int role)
{
    if (role < DN_ROLE_TOOL)
        return DN_QUANTITY_TIME;
    if (role < DN_ROLE_FORCE) {
        int part = (role - DN_ROLE_TOOL) % DN_POSE_PARTS;
        return part < DN_POSE_QUATERNION ? DN_QUANTITY_LENGTH
               : part < DN_POSE_ANGLES   ? DN_QUANTITY_PLAIN
                                         : DN_QUANTITY_ANGLE;
    }
    return role < DN_ROLE_TORQUE     ? DN_QUANTITY_FORCE
           : role < DN_ROLE_VALVE    ? DN_QUANTITY_TORQUE
           : role < DN_ROLE_MANIFOLD ? DN_QUANTITY_PLAIN
                                     : DN_QUANTITY_PRESSURE;
}

enum {
    TIME = 1 << 0,
    STAMP = 1 << 1,
    FORCE = 1 << 2,
    TORQUE = 1 << 3,
    POSITION = 1 << 4,
    QUATERNION = 1 << 5,
    ROTATION = 1 << 6,
    ANGLE = 1 << 7,
    PRESSURE = 1 << 8,
    CUP = 1 << 9,
    MANIFOLD = 1 << 10,
    VALVE = 1 << 11,
    HELD = 1 << 12,
    LOST = 1 << 13,
    CARTON = 1 << 14,
    FILLER = 1 << 15,
    OTHER = 1 << 16 /* a rate, a command or a statistic, and not the thing itself */
};

/* A word may have several senses, as t has, and the rest of the heading picks one. */
static const struct {
    const char *words;
    unsigned senses;
} vocabulary[] = {
    {"t", TIME | TORQUE},
    {"p", PRESSURE | POSITION},
    {"time elapsed zeit temps tiempo seconds secs sec millis micros", TIME},
    {"timestamp stamp datetime epoch unix utc date ts", STAMP},
    {"f force forces kraft", FORCE},
    {"m torque moment tau", TORQUE},
    {"pos position translation", POSITION},
    {"q quat quaternion orientation ori rotation", QUATERNION},
    {"r rot", ROTATION},
    {"pressure press pres druck pression vacuum vac", PRESSURE},
    {"cup", CUP},
    {"manifold", MANIFOLD},
    {"valve on", VALVE},
    {"held holding hold grasp grasped gripped attached", HELD},
    {"lost dropped", LOST},
    {"carton box object obj package parcel payload", CARTON},
    {"tool tcp ee eef end effector flange gripper robot pose wrench field header data value sensor ft actual "
     "measured meas state status is in of suction transform angle euler ok",
     FILLER},
    {"v vel velocity speed twist linear angular a acc accel acceleration gyro imu mag rate dot d delta "
     "target cmd "
     "command commanded desired des ref setpoint goal error err std var cov covariance max min mean joint "
     "offset "
     "bias ambient atm atmosphere atmospheric baro supply temp temperature seq id step at",
     OTHER},
};

typedef struct reading {
    unsigned senses;
    int axis, number, unknown; /* w is axis 3 */
    dn_pressure_datum datum;
} reading;

static unsigned senses_of(dn_slice word)
{
    for (size_t i = 0; i < sizeof vocabulary / sizeof *vocabulary; i++)
        if (dn_slice_among(word, vocabulary[i].words))
            return vocabulary[i].senses;
    return 0;
}

static int axis_of(char letter)
{
    const char *axes = "xyzw", *found = strchr(axes, letter | 0x20);
    return found ? (int)(found - axes) : -1;
}

static void read_word(reading *self, dn_slice word)
{
    unsigned senses = senses_of(word);
    int axis = axis_of(word.text[word.length - 1]);
    if (dn_datum_of(word)) {
        self->datum = self->datum && senses ? self->datum : dn_datum_of(word);
        self->senses |= senses;
    } else if (senses) {
        self->senses |= senses;
    } else if (dn_slice_among(word, "roll pitch yaw")) {
        self->senses |= ANGLE;
        self->axis = dn_slice_is(word, "roll") ? 0 : dn_slice_is(word, "pitch") ? 1 : 2;
    } else if (dn_is_digit(word.text[0]) && number_of(word) >= 0) {
        self->number = number_of(word);
    } else if (axis >= 0 &&
               (word.length == 1 || (senses = senses_of((dn_slice){word.text, word.length - 1})))) {
        self->senses |= senses | (self->axis >= 0 ? OTHER : 0);
        self->axis = axis;
    } else {
        self->unknown++;
    }
}

static int class_of(char c)
{
    return dn_is_digit(c) ? '0' : c >= 'A' && c <= 'Z' ? 'A' : (c >= 'a' && c <= 'z') || c & 0x80 ? 'a' : 0;
}

/* Words end at punctuation, between letters and digits, and before a capital in camelCase. */
static reading read_words(dn_slice name)
{
    reading self = {.axis = -1, .number = -1};
    int words = 0;
    for (size_t i = 0, start = 0; i < name.length; i++) {
        int here = class_of(name.text[i]), next = i + 1 < name.length ? class_of(name.text[i + 1]) : 0;
        if (here && (next == here || (here == 'A' && next == 'a')))
            continue;
        if (here && ++words > MAX_WORDS)
            return (reading){.senses = OTHER};
        if (here)
            read_word(&self, (dn_slice){name.text + start, i + 1 - start});
        start = i + 1;
    }
    return self;
}

static int role_with_axis(reading self)
{
    int pose = self.senses & CARTON ? DN_ROLE_CARTON : DN_ROLE_TOOL;
    if (self.senses & (CUP | MANIFOLD | VALVE | HELD | LOST | STAMP))
        return DN_ROLE_NONE;
    if (self.senses & ANGLE)
        return pose + DN_POSE_ANGLES + self.axis;
    if (self.senses & QUATERNION)
        return pose + DN_POSE_QUATERNION + (self.axis + 1) % 4;
    if (self.axis == 3)
        return DN_ROLE_NONE;
    if (self.senses & (FORCE | TORQUE))
        return self.senses & CARTON ? DN_ROLE_NONE
                                    : (self.senses & TORQUE ? DN_ROLE_TORQUE : DN_ROLE_FORCE) + self.axis;
    return pose + (self.senses & ROTATION ? DN_POSE_ROTATION_VECTOR : DN_POSE_POSITION) + self.axis;
}

static int role_without_axis(reading self)
{
    if (self.senses & (TIME | STAMP))
        return self.senses & (LOST | HELD | VALVE | PRESSURE) || self.number >= 0 ? DN_ROLE_NONE
                                                                                  : DN_ROLE_TIME;
    if (self.senses & (FORCE | TORQUE))
        return DN_ROLE_NONE;
    if (self.senses & (LOST | HELD))
        return self.senses & CUP ? DN_ROLE_NONE : self.senses & LOST ? DN_ROLE_LOST : DN_ROLE_HELD;
    if (self.senses & VALVE)
        return self.unknown > 0 ? DN_ROLE_NONE : DN_ROLE_VALVE;
    if (!(self.senses & PRESSURE) && (self.unknown > 0 || !(self.senses & (CUP | MANIFOLD))))
        return DN_ROLE_NONE;
    return self.senses & MANIFOLD ? DN_ROLE_MANIFOLD : DN_ROLE_CUP + (self.number < 0 ? 0 : self.number);
}

dn_column_class dn_classify_heading(dn_slice name)
{
    reading self = read_words(name);
    int role = self.senses & OTHER ? DN_ROLE_NONE
               : self.axis >= 0    ? role_with_axis(self)
                                   : role_without_axis(self);
    return (dn_column_class){.role = role,
                             .ambiguity = 2 * self.unknown + (role == DN_ROLE_TIME && (self.senses & STAMP)) +
                                          dn_slice_is(name, "date"),
                             .has_unknown_words = self.unknown > 0,
                             .is_numbered = self.number >= 0,
                             .datum = self.datum};
}
