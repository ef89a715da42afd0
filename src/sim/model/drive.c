/* Evaluates keyframes, chirps and recorded trajectories. */
#include "sim/model/drive.h"

#include "core/base/text.h"
#include "sim/model/chirp.h"
#include "sim/model/parameters.h"

/* A trajectory may start this far from the drive's pose. The difference is blended out over BLEND_TIME. */
#define MAX_POSITION_JUMP 0.001 /* m */
#define MAX_ANGLE_JUMP 0.5      /* degrees */
#define BLEND_TIME 0.25         /* s */

enum {
    MAX_KEYFRAMES = 1000000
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

static dn_chirp_def adopt_chirp(dn_context *context, const char *prefix, const dn_chirp_def *theirs)
{
    dn_chirp_def chirp;
    dn_chirp_def_init(&chirp, sizeof chirp);
    dn_adopt_def(context, &chirp, theirs, prefix, "chirp");
    dn_require_valid(context, dn_chirp_table(), &chirp, dn_format(context, "%schirp.", prefix));
    dn_require_valid(context, dn_chirp_mix_table(), &chirp, dn_format(context, "%schirp.mix.", prefix));
    if (v3_length(v3_load(chirp.mix)) + v3_length(v3_load(chirp.mix + DN_AXIS_ROLL)) == 0)
        chirp.mix[chirp.axis] = 1;
    return chirp;
}

dn_drive dn_drive_build(dn_context *context, dn_pool *pool, const char *prefix, dn_keyframe start,
                        const dn_keyframe *keyframes, size_t count, const dn_chirp_def *chirp)
{
    if (count > MAX_KEYFRAMES || (count > 0 && !keyframes))
        dn_fail(context, DN_INVALID_INPUT, "%sdrive has %zu keyframes%s; give up to %d", prefix, count,
                keyframes ? "" : " but is NULL", MAX_KEYFRAMES);
    dn_drive drive = {.waypoints = DN_POOL_NEW(context, pool, dn_waypoint, count + 1), .count = 1};
    drive.waypoints[0] = waypoint_of(&start, NULL);
    for (size_t i = 0; i < count; i++) {
        if (dn_table_validate(dn_keyframe_table(), &keyframes[i], "", NULL) != DN_OK)
            dn_require_valid(context, dn_keyframe_table(), &keyframes[i],
                             dn_format(context, "%sdrive[%zu].", prefix, i));
        /* A keyframe at time 0 replaces the initial pose. */
        drive.count -= i == 0 && keyframes[i].time == 0;
        const dn_waypoint *before = drive.count > 0 ? &drive.waypoints[drive.count - 1] : NULL;
        if (before && keyframes[i].time <= before->time)
            dn_fail(context, DN_INVALID_INPUT,
                    "%sdrive[%zu].time is %g; it must be later than the one before, %g s", prefix, i,
                    keyframes[i].time, before->time);
        drive.waypoints[drive.count++] = waypoint_of(&keyframes[i], before);
    }
    if (chirp)
        drive.chirp = adopt_chirp(context, prefix, chirp);
    return drive;
}

static double minimum_jerk(double t)
{
    t = dn_clamp(t, 0, 1);
    return t * t * t * (10 + t * (6 * t - 15));
}

static dn_placement add_chirp(const dn_chirp_def *chirp, dn_placement place, double time)
{
    double offset = dn_chirp_offset(chirp, time);
    place.position = v3_mul_add(place.position, v3_load(chirp->mix), offset);
    vec3 turn = v3_scale(v3_load(chirp->mix + DN_AXIS_ROLL), offset);
    double angle = v3_length(turn);
    if (angle > 0)
        place.rotation =
            q_mul((quat){cos(angle / 2), v3_scale(turn, sin(angle / 2) / angle)}, place.rotation);
    return place;
}

static dn_placement playback_pose(const dn_playback *playback, double time)
{
    dn_placement place = dn_spline_at(&playback->path, (time - playback->start) * playback->speed);
    double fraction = playback->is_relative ? 1 : minimum_jerk(1 - (time - playback->start) / BLEND_TIME);
    if (fraction == 0)
        return place;
    dn_placement first = dn_spline_at(&playback->path, 0);
    quat moved = q_mul(place.rotation, q_mul(q_inverse(first.rotation), playback->origin.rotation));
    return (dn_placement){
        v3_mul_add(place.position, v3_sub(playback->origin.position, first.position), fraction),
        q_mix(place.rotation, moved, fraction)};
}

dn_placement dn_drive_at(const dn_drive *drive, double time)
{
    if (drive->playback.path.count > 0 && time >= drive->playback.start)
        return playback_pose(&drive->playback, time);
    int low = 0, high = drive->count;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(drive->waypoints[middle].time <= time ? &low : &high) = middle;
    }
    const dn_waypoint *from = drive->waypoints + low, *to = from + 1;
    dn_placement place = from->place;
    if (high < drive->count) {
        double fraction = minimum_jerk((time - from->time) / (to->time - from->time));
        place.position = v3_lerp(from->place.position, to->place.position, fraction);
        place.rotation = to->axis >= 0 ? q_from_degrees(v3_lerp(from->degrees, to->degrees, fraction))
                                       : q_mix(from->place.rotation, to->place.rotation, fraction);
    }
    return drive->chirp.duration > 0 ? add_chirp(&drive->chirp, place, time) : place;
}

double dn_drive_end(const dn_drive *drive)
{
    const dn_playback *playback = &drive->playback;
    if (playback->path.count > 0)
        return playback->start + dn_spline_duration(&playback->path) / playback->speed;
    return dn_max(drive->waypoints[drive->count - 1].time, drive->chirp.start + drive->chirp.duration);
}

static void refuse_jump(dn_context *context, const char *prefix, const dn_playback *playback)
{
    dn_placement first = dn_spline_at(&playback->path, 0);
    double jump = v3_distance(first.position, playback->origin.position),
           twist = 180 / DN_PI * q_angle_between(first.rotation, playback->origin.rotation);
    if (jump > MAX_POSITION_JUMP || twist > MAX_ANGLE_JUMP)
        dn_fail(context, DN_INVALID_INPUT,
                "%strajectory begins %.4g m and %.3g degrees from where the drive is at %g s; make it "
                "relative, give it a start of 0, or drive the tool to its first pose, at [%.6g, %.6g, %.6g]",
                prefix, jump, twist, playback->start, first.position.x, first.position.y, first.position.z);
}

void dn_drive_follow(dn_context *context, dn_pool *pool, const char *prefix, dn_drive *drive,
                     const dn_trajectory_def *trajectory)
{
    dn_trajectory_def def;
    dn_trajectory_def_init(&def, sizeof def);
    dn_adopt_def(context, &def, trajectory, prefix, "trajectory");
    dn_require_valid(context, dn_trajectory_table(), &def, dn_format(context, "%strajectory.", prefix));
    dn_playback playback = {.path = dn_spline_build(context, pool,
                                                    dn_format(context, "%strajectory.samples", prefix),
                                                    def.samples, def.sample_count),
                            .start = def.start == DN_AUTO ? dn_drive_end(drive) : def.start,
                            .speed = def.speed,
                            .is_relative = def.relative};
    playback.origin = playback.start > 0 || def.relative ? dn_drive_at(drive, playback.start)
                                                         : dn_spline_at(&playback.path, 0);
    if (!def.relative)
        refuse_jump(context, prefix, &playback);
    drive->playback = playback;
}
