/* Writes what a run records of one world: trace.csv, and OBJ frames of its surfaces. */
#ifndef DN_FORMATS_TRACE_FILE_H
#define DN_FORMATS_TRACE_FILE_H

#include <dunnage/world.h>

#include "formats/output/output.h"

#define DN_TRACE_FILE "trace.csv"
#define DN_TRAJECTORY_FILE "trajectory.csv"
#define DN_SUMMARY_FILE "summary.json"
#define DN_FRAME_FOLDER "frames"

enum {
    DN_MAX_TRACED_PAIRS = 100 /* of a film and an object that it can touch; each takes six columns */
};

/* Returns false if there are too many pairs, and the trace leaves them all out. */
bool dn_trace_has_film_pairs(const dn_world *world);

double dn_trace_column_count(const dn_world_def *def);
void dn_put_trace_header(dn_writer *out, const dn_world *world);
void dn_put_trace_row(dn_writer *out, const dn_world *world, double time);

/* Adds what each gripper is told to do, in `rows` rows at `rate` Hz from time 0. */
void dn_add_trajectory(dn_context *context, dn_output *output, const dn_world *world, double rate,
                       size_t rows);

/* Returns frames/NUMBER.obj. */
const char *dn_frame_name(dn_context *context, size_t number);
void dn_add_frame(dn_context *context, dn_output *output, const dn_world *world, size_t number);

#endif
