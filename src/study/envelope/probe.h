/* Load tests that find where a grasp fails along one direction in wrench space. */
#ifndef DN_STUDY_ENVELOPE_PROBE_H
#define DN_STUDY_ENVELOPE_PROBE_H

#include "study/envelope/rig.h"

/* A direction is a wrench of a load of 1 N. */
dn_boundary_point dn_probe_ramp(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction);

/* The chirp or the cycles. The search starts from the ramp's point. */
dn_boundary_point dn_probe_vibration(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 direction,
                                     dn_load_path path, dn_boundary_point ramp);

/* Whether the grasp is still secure after it has taken up the wrench and kept it a while. */
bool dn_probe_hold(dn_context *context, const dn_envelope_rig *rig, dn_wrench6 wrench);

/* The same; and if so, makes the rig start from there. */
bool dn_rig_preload(dn_context *context, dn_envelope_rig *rig, dn_wrench6 wrench);

#endif
