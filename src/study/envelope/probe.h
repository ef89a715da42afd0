/* Load tests that find where a grasp fails along one direction in wrench space. */
#ifndef DN_STUDY_ENVELOPE_PROBE_H
#define DN_STUDY_ENVELOPE_PROBE_H

#include "study/envelope/rig.h"

/* Ramps the load up until the grasp fails. A direction is a wrench whose load is 1 N. */
dn_boundary_point dn_probe_ramp(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction);

/* Finds the amplitude at which the chirp or the cycles fail. The search starts from the ramp's point. */
dn_boundary_point dn_probe_vibration(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction,
                                     dn_load_path path, dn_boundary_point ramp);

/* Returns whether the grasp is still secure after it has borne the wrench for a while. */
bool dn_probe_hold(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 wrench);

/* Does the same, and if the grasp holds, makes the rig start from there. */
bool dn_rig_preload(dn_context *context, dn_envelope_rig *rig, dn_wrench6 wrench);

#endif
