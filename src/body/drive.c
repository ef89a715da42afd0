#include "body/drive.h"

#include "base/text.h"
#include "body/parameters.h"

enum {
    MOST_KEYFRAMES = 1000000
};

static dn_waypoint waypoint_of(const dn_keyframe *keyframe, const dn_waypoint *before)
{
    vec3 degrees = v3_load(keyframe->rotation);
    dn_waypoint waypoint = {
        keyframe->time, {v3_load(keyframe->position), q_from_degrees(degrees)}, -1, degrees};
    int changed = 0;
    for (int axis = 0; before && axis < 3; axis++)
        if (degrees.at[axis] != before->degrees.at[axis])
            waypoint.axis = changed++ == 0 ? axis : -1;
    return waypoint;
}

dn_drive dn_drive_build(dn_context *context, dn_pool *pool, const char *prefix, dn_keyframe start,
                        const dn_keyframe *keyframes, size_t count, const dn_chirp_def *chirp)
{
    if (count > MOST_KEYFRAMES || (count > 0 && !keyframes))
        dn_fail(context, DN_INVALID_INPUT, "%sdrive has %zu keyframes%s; give up to %d", prefix, count,
                keyframes ? "" : " but is NULL", MOST_KEYFRAMES);
    dn_drive drive = {.waypoints = DN_POOL_NEW(context, pool, dn_waypoint, count + 1), .count = 1};
    drive.waypoints[0] = waypoint_of(&start, NULL);
    for (size_t i = 0; i < count; i++) {
        if (dn_table_validate(dn_keyframe_table(), &keyframes[i], "", NULL) != DN_OK)
            dn_require_valid(context, dn_keyframe_table(), &keyframes[i],
                             dn_format(context, "%sdrive[%zu].", prefix, i));
        /* One at time 0 is where the object starts. */
        drive.count -= i == 0 && keyframes[i].time == 0;
        const dn_waypoint *before = drive.count > 0 ? &drive.waypoints[drive.count - 1] : NULL;
        if (before && keyframes[i].time <= before->time)
            dn_fail(context, DN_INVALID_INPUT,
                    "%sdrive[%zu].time is %g; it must be later than the one before, %g s", prefix, i,
                    keyframes[i].time, before->time);
        drive.waypoints[drive.count++] = waypoint_of(&keyframes[i], before);
    }
    if (chirp) {
        dn_chirp_def_init(&drive.chirp, sizeof drive.chirp);
        dn_adopt_def(context, &drive.chirp, chirp, prefix, "chirp");
        dn_require_valid(context, dn_chirp_table(), &drive.chirp, dn_format(context, "%schirp.", prefix));
    }
    return drive;
}

/* The path of least jerk. */
static double smooth(double t)
{
    t = dn_clamp(t, 0, 1);
    return t * t * t * (10 + t * (6 * t - 15));
}

static double chirp_offset(const dn_chirp_def *chirp, double time)
{
    double t = time - chirp->start, share = t / chirp->duration;
    if (t <= 0 || share >= 1)
        return 0;
    double frequency = chirp->frequency[0] + share * (chirp->frequency[1] - chirp->frequency[0]);
    double peak = chirp->acceleration[0] + share * (chirp->acceleration[1] - chirp->acceleration[0]);
    double cycles = t * (chirp->frequency[0] + frequency) / 2,
           all = chirp->duration * (chirp->frequency[0] + chirp->frequency[1]) / 2;
    double rate = 2 * DN_PI * frequency;
    return smooth(cycles) * smooth(all - cycles) * peak / (rate * rate) * sin(2 * DN_PI * cycles);
}

dn_placement dn_drive_at(const dn_drive *drive, double time)
{
    int low = 0, high = drive->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(drive->waypoints[middle].time <= time ? &low : &high) = middle;
    }
    const dn_waypoint *from = drive->waypoints + low, *to = from + 1;
    dn_placement place = from->place;
    if (high < drive->count) {
        double share = smooth((time - from->time) / (to->time - from->time));
        place.position = v3_mix(from->place.position, to->place.position, share);
        place.turn = to->axis >= 0 ? q_from_degrees(v3_mix(from->degrees, to->degrees, share))
                                   : q_mix(from->place.turn, to->place.turn, share);
    }
    if (drive->chirp.duration > 0)
        place.position.at[drive->chirp.axis] += chirp_offset(&drive->chirp, time);
    return place;
}
