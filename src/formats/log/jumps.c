#include "formats/log/jumps.h"

#include "sim/model/spline.h"

#define MIN_JUMP 0.005 /* m */
#define SURE_JUMP 0.35 /* m; no tool goes so far in the longest interval */

/* This is in seconds. It takes in two more readings of a source that is slower than its logger. */
#define WINDOW 0.11

enum {
    JUMP_RATIO = 4,
    MAX_NEIGHBOURS = 500
};

typedef struct pose_step {
    double distance, time;
} pose_step;

static pose_step step_to(const dn_pose_sample *sample)
{
    dn_placement from = dn_placement_of_unit_pose(&sample[-1].pose),
                 to = dn_placement_of_unit_pose(&sample->pose);
    return (pose_step){v3_distance(from.position, to.position) +
                           DN_POSE_LEVER * q_angle_between(from.rotation, to.rotation),
                       sample->time - sample[-1].time};
}

/* A gap in the log makes a step longer, and jitter in its clock makes one faster. A jump is both. */
static bool far_exceeds(pose_step large, pose_step small)
{
    return large.distance > JUMP_RATIO * small.distance * dn_max(1, large.time / small.time);
}

/* A jump far exceeds the steps round it, except for one, which may be the jump back. */
static bool is_jump(const dn_pose_sample *samples, int count, int pose)
{
    pose_step own = step_to(&samples[pose]);
    if (own.distance < MIN_JUMP || own.time > DN_LOGGED_INTERVAL)
        return false;
    if (own.distance > SURE_JUMP)
        return true;
    int dwarfed = 0, alike = 0;
    for (int direction = -1; direction <= 1; direction += 2) {
        for (int i = pose + direction; i > 0 && i < count && direction * (i - pose) <= MAX_NEIGHBOURS &&
                                       alike < 2 && fabs(samples[i].time - samples[pose].time) <= WINDOW;
             i += direction)
            ++*(far_exceeds(own, step_to(&samples[i])) ? &dwarfed : &alike);
    }
    return alike < 2 && dwarfed >= 2;
}

dn_pose_jump dn_first_pose_jump(const dn_pose_sample *samples, int count)
{
    for (int pose = 1; pose < count; pose++)
        if (is_jump(samples, count, pose))
            return (dn_pose_jump){pose, step_to(&samples[pose]).distance};
    return (dn_pose_jump){0};
}
