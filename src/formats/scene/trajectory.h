/* Reads the recorded motions that grippers follow. Each file is read and smoothed once for a scene file. */
#ifndef DN_FORMATS_SCENE_TRAJECTORY_H
#define DN_FORMATS_SCENE_TRAJECTORY_H

#include "formats/scene/types.h"
#include "formats/text/pack.h"

/* The gripper has its drive, chirp and vacuum. It gains the trajectory, if there is one, and its events. */
void dn_scene_read_trajectory(dn_scene_file *file, dn_json_node node, dn_gripper_def *gripper);

/* Returns the time at which the last trajectory is over and its load has settled, in seconds, or 0 if there
 * are none. */
double dn_scene_trajectories_end(const dn_world_def *world);
void dn_scene_add_recording_warnings(dn_context *context, const dn_scene_file *file, dn_texts *notes);
void dn_scene_add_recording_paths(dn_context *context, const dn_scene_file *file, dn_texts *paths);
void dn_scene_pack_recordings(dn_writer *out, const dn_scene_file *file);
void dn_scene_unpack_recordings(dn_packed_bytes *in, dn_scene_file *file);
void dn_scene_release_recordings(dn_scene_file *file);

#endif
