/* The test rig of a wrench envelope: one gripper holding one carton, in a world of their own. */
#ifndef DN_STUDY_ENVELOPE_RIG_H
#define DN_STUDY_ENVELOPE_RIG_H

#include "sim/model/spline.h"
#include "study/envelope/envelope.h"

/* The objects of a rig's world. */
enum {
    DN_RIG_CARTON,
    DN_RIG_TOOL
};

/* The gripper and the carton by themselves, with no gravity. The tool stands still at the origin. */
typedef struct dn_envelope_rig {
    const dn_envelope_def *def;
    dn_world_def world;
    dn_world **worlds; /* one a thread, made when it is first needed */
    void *state;       /* the saved state that each probe starts from */
    size_t state_size;
    dn_wrench6 base; /* the wrench that it bears in that state */
    dn_settled_grasp grasp;
    dn_cup_state *cups; /* when it had settled, as are the two below */
    dn_placement rest;
    double spread;  /* the lever, but about the cups' centre */
    double pace;    /* from 1 up: how much longer a ramp takes, for a carton that swings slowly */
    bool is_strict; /* the slip limit is on each cup, and not on their mean */
} dn_envelope_rig;

dn_settled_grasp dn_find_grasp(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                               size_t steps, const dn_envelope_def *def);

/* Recreates that grasp in a rig. Its `holding_cups` is 0 if that fails. */
dn_envelope_rig dn_rig_build(dn_context *context, dn_envelope_worlds *worlds, const dn_world_def *scene,
                             const dn_envelope_def *def, const dn_settled_grasp *grasp, dn_rig_kind kind);

/* Returns this thread's world, restored to the rig's state. */
dn_world *dn_rig_restart(dn_context *context, const dn_envelope_rig *rig);

/* Takes one step under a wrench. Returns the carton as it was before. */
dn_object_state dn_rig_step(dn_world *world, dn_wrench6 wrench);

#endif
