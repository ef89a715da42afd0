/* Loads a rig along one direction, and watches how the grasp ends. */
#include "study/envelope/probe.h"

#include "study/margin/grasp_failure.h"

/* These times are in s, at a pace of 1. */
#define SCOUTING_TIME 0.4 /* to reach the suction force */
#define RISING_TIME 0.2
#define HOLDING_TIME 0.3
#define AFTERMATH_TIME 0.5

#define APPROACH 0.75    /* the fraction of the scout's load from which a ramp is slow */
#define SLOW_STRETCH 0.1 /* a failure sooner than this after the fast rise may be due to it, s */
#define MIN_LOAD 1e-4    /* a smaller fraction of the suction force counts as no load */
#define WIDENING 1.25    /* the growth factor of a search that has yet to bracket the boundary */
#define RESOLUTION 1.03  /* the final ratio of that bracket's ends */
#define LEVEL_TILT 0.1   /* the cups' spread in height over their mean lift, up to which they pull off */

#define GIVING_OUT (DN_FLAG_PEN_WARN | DN_FLAG_BEND_WARN)

typedef enum shape {
    SCOUT,
    RISE_AND_CREEP,
    RISE_AND_HOLD,
    SWEEP
} shape;

typedef struct profile {
    shape shape;
    double load;     /* N: where a scout or a rise ends, or a sweep's peak */
    double rise;     /* s */
    double duration; /* s */
    double rate;     /* the slow ramp's rate, 1/s */
    double from, to; /* Hz */
} profile;

typedef struct trial {
    const dn_envelope_rig *rig;
    dn_world *world;
    dn_wrench6 direction;
    double time;
    dn_last_hold *holds; /* one a cup */
    int holding;
    double slip;   /* the slip that the limit applies to, m */
    bool is_level; /* when half of them last held */
    dn_boundary_point point;
} trial;

static double load_at(const profile *along, double time)
{
    double fraction = dn_min(time / along->rise, 1);
    if (along->shape == SCOUT)
        return along->load * fraction;
    if (along->shape == SWEEP) {
        double cycles = time * (along->from + (along->to - along->from) * time / (2 * along->duration));
        return along->load * (1 - cos(2 * DN_PI * cycles)) / 2;
    }
    double creep = along->shape == RISE_AND_CREEP ? exp(along->rate * (time - along->rise)) : 1;
    return along->load * creep * fraction * fraction * (3 - 2 * fraction);
}

static bool is_level(const dn_envelope_rig *rig, const dn_object_state *carton)
{
    dn_placement place = dn_placement_of_unit_pose(&carton->pose);
    quat turn = q_mul(place.rotation, q_inverse(rig->rest.rotation));
    vec3 centre = rig->grasp.cup_centre, up = q_rotate(turn, v3(0, 0, 1)),
         moved = v3_add(place.position, q_rotate(turn, v3_sub(centre, rig->rest.position)));
    return hypot(up.x, up.y) * rig->spread < LEVEL_TILT * (centre.z - moved.z);
}

static void take_step(trial *self, double load)
{
    const dn_envelope_rig *rig = self->rig;
    dn_object_state carton = dn_rig_step(self->world, dn_wrench_mul_add(rig->base, self->direction, load));
    if (2 * self->holding > rig->grasp.holding_cups)
        self->is_level = is_level(rig, &carton);
    self->time += rig->world.step;
    self->holding = 0;
    double slip = 0, most_slip = 0, now = dn_world_time(self->world);
    for (int i = 0; i < rig->grasp.cup_count; i++) {
        dn_cup_state cup = {.size = sizeof cup};
        if (!rig->cups[i].holding)
            continue;
        dn_world_get_cup(self->world, DN_RIG_TOOL, (size_t)i, &cup);
        double slid = dn_max(cup.slip - rig->cups[i].slip, 0);
        most_slip = dn_max(most_slip, slid);
        if (cup.holding) {
            self->holding++;
            slip += slid;
            self->holds[i] = (dn_last_hold){now, cup.compression};
        }
    }
    self->point.first_cup = dn_first_cup_off(self->holds, (size_t)rig->grasp.cup_count, now);
    self->slip = rig->is_strict ? most_slip : slip / dn_max(self->holding, 1);
}

static dn_probe_outcome classify_outcome(trial *self)
{
    int cups = self->rig->grasp.holding_cups;
    bool is_coming_off = self->holding <= DN_FIRM_FRACTION * cups;
    dn_probe_outcome parting = self->is_level ? DN_PROBE_PULL_OFF : DN_PROBE_PEEL;
    if (self->holding == 0)
        return parting;
    if (self->slip > self->rig->def->slip)
        return is_coming_off ? parting : DN_PROBE_SLIDE;
    dn_health health = {.size = sizeof health};
    dn_world_get_health(self->world, &health);
    if (health.state != DN_HEALTH_INVALID && !(health.flags & GIVING_OUT))
        return DN_PROBE_HOLDS;
    if (2 * self->holding <= cups)
        return parting; /* the last few cups bend the face as it goes */
    self->point.flags = health.flags;
    return DN_PROBE_UNHEALTHY;
}

/* A slide ends the grasp before any cup lets go, so it is pushed on until one does. */
static void find_first_cup(trial *self)
{
    double start = self->time, span = AFTERMATH_TIME * self->rig->pace;
    while (self->point.first_cup < 0 && self->time < start + span)
        take_step(self, self->point.load * (1 + (self->time - start) / span));
}

static trial run_trial(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction, profile along)
{
    trial self = {.rig = rig,
                  .world = dn_rig_restart(context, rig),
                  .direction = direction,
                  .holds = DN_NEW(context, dn_last_hold, rig->grasp.cup_count),
                  .holding = rig->grasp.holding_cups,
                  .point = {.outcome = DN_PROBE_HOLDS}};
    for (int i = 0; i < rig->grasp.cup_count; i++)
        self.holds[i].time = rig->cups[i].holding ? dn_world_time(self.world) : 0;
    for (int step = 0; self.time < along.duration && self.point.outcome == DN_PROBE_HOLDS; step++) {
        if (step % 256 == 0)
            dn_poll(context);
        double load = dn_min(load_at(&along, self.time + rig->world.step / 2), rig->def->most_load);
        take_step(&self, load);
        self.point.load = along.shape == SWEEP ? along.load : load;
        self.point.outcome = classify_outcome(&self);
    }
    double end = self.time;
    if (!dn_is_failure(self.point.outcome))
        self.point.first_cup = -1;
    else if (along.shape == SWEEP || along.shape == RISE_AND_CREEP)
        find_first_cup(&self);
    self.time = end;
    dn_release(context, self.holds);
    return self;
}

dn_boundary_point dn_probe_ramp(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction)
{
    double most = rig->def->most_load, pace = rig->pace, rate = rig->def->ramp_rate / sqrt(pace),
           scouting = pace * SCOUTING_TIME * dn_max(most / rig->grasp.suction, 1), rise = pace * RISING_TIME;
    trial last =
        run_trial(context, rig, direction,
                  (profile){SCOUT, most, .rise = scouting, .duration = scouting + pace * HOLDING_TIME});
    for (double start = last.point.load; last.point.outcome != DN_PROBE_HOLDS;) {
        start *= APPROACH;
        if (start < MIN_LOAD * rig->grasp.suction) {
            last.point.load = 0;
            break;
        }
        double duration = rise + log(most / start) / rate + pace * HOLDING_TIME;
        last = run_trial(context, rig, direction,
                         (profile){RISE_AND_CREEP, start, .rise = rise, .duration = duration, .rate = rate});
        if (last.time > rise + pace * SLOW_STRETCH)
            break;
    }
    return last.point;
}

dn_boundary_point dn_probe_vibration(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction,
                                     dn_load_path path, dn_boundary_point ramp)
{
    const dn_envelope_def *def = rig->def;
    profile along = {SWEEP, .rise = 1, .duration = def->chirp_time, .from = def->chirp_from,
                     .to = def->chirp_to};
    if (path == DN_PATH_CYCLES) {
        along.duration = def->cycles / def->cycle_frequency;
        along.from = along.to = def->cycle_frequency;
    }
    /* A trial that fails ends early, so the search comes from above. */
    double held = 0, failed = INFINITY, least = MIN_LOAD * rig->grasp.suction;
    dn_boundary_point point = {DN_PROBE_HOLDS, 0, -1, 0};
    along.load = dn_max(ramp.load, least);
    while (failed > RESOLUTION * held && failed > least && held < def->most_load) {
        dn_boundary_point tried = run_trial(context, rig, direction, along).point;
        if (tried.outcome == DN_PROBE_HOLDS)
            held = along.load;
        else {
            failed = along.load;
            point = tried;
        }
        along.load = isinf(failed) ? dn_min(held * WIDENING, def->most_load)
                     : held == 0   ? failed / WIDENING
                                   : sqrt(held * failed);
    }
    point.load = held;
    return point;
}

bool dn_probe_hold(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 wrench)
{
    double load = dn_wrench_load(wrench, rig->grasp.lever), rise = rig->pace * RISING_TIME;
    profile along = {RISE_AND_HOLD, load, .rise = rise, .duration = rise + rig->pace * HOLDING_TIME};
    return load <= rig->def->most_load &&
           run_trial(context, rig, dn_wrench_scale(wrench, load > 0 ? 1 / load : 0), along).point.outcome ==
               DN_PROBE_HOLDS;
}

bool dn_rig_preload(dn_context *context, dn_envelope_rig *rig, dn_wrench6 wrench)
{
    if (!dn_probe_hold(context, rig, wrench))
        return false;
    rig->base = wrench;
    rig->state = dn_allocate(context, rig->state_size, 1);
    dn_world_save(rig->worlds[dn_worker_index(context)], rig->state, rig->state_size, NULL);
    return true;
}
