#include "cli/command.h"

#include <dunnage/calibration.h>
#include <dunnage/envelope.h>
#include <dunnage/parts.h>
#include <dunnage/scene_run.h>

#include "jobs/calibrate.h"
#include "jobs/envelope_options.h"
#include "jobs/parts.h"
#include "jobs/run.h"
#include "jobs/task_def.h"

#include <limits.h>

static dn_status call_collide(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                              dn_job **job, dn_error *error)
{
    return dn_task_collide(call->operands.items[0], call->mesh, call->def, output, run, job, error);
}

const command collide_command = {
    .options = &dn_collide_options,
    .operands = "MESH... -o DIR",
    .summary = "Make verified convex colliders, with files for MuJoCo, URDF, SDFormat and USD",
    .details = "Reads OBJ, STL, PLY, glTF, GLB, DAE, FBX and 3MF. Writes metres, z up.",
    .min_operands = 1,
    .max_operands = INT_MAX,
    .output_help = "Where to write; several meshes get a folder each",
    .needs_output = true,
    .call = call_collide,
};

static dn_status call_check(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                            dn_job **job, dn_error *error)
{
    return dn_task_check(call->operands.items[0], call->mesh, call->operands.items[1], NULL, call->def,
                         output, run, job, error);
}

const command check_command = {
    .options = &dn_check_options,
    .operands = "MESH HULLS [-o DIR]",
    .summary = "Grade any tool's convex hulls against their mesh",
    .details = "HULLS is a file with one object a hull, or a folder with one file a hull.\n"
               "Without --tolerance, --inward or --task, the errors are only measured.",
    .min_operands = 2,
    .max_operands = 2,
    .output_help = "Also write report.html and report.json",
    .call = call_check,
};

static dn_status call_parts(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                            dn_job **job, dn_error *error)
{
    return dn_parts_find(call->operands.items[0], call->mesh, call->def, output, run, job, error);
}

const command parts_command = {
    .options = &dn_parts_options,
    .operands = "MESH [-o DIR]",
    .summary = "List a mesh's handles, loops, containers, holes, slots, clusters and resting faces",
    .details = "Parts are found from the geometry alone. Their names serve as regions in a task file.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Also write report.html, parts.json, and pictures with the parts numbered",
    .call = call_parts,
};

static dn_status call_run(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                          dn_job **job, dn_error *error)
{
    return dn_scene_run(call->operands.items[0], call->scene, call->def, output, run, job, error);
}

const command run_command = {
    .options = &dn_run_options,
    .operands = "SCENE -o DIR",
    .summary = "Simulate a scene of cartons, suction grippers, films and rigid bodies",
    .details = "Writes report.html, summary.json, and trace.csv with a row a step. \"dunnage demo\" writes "
               "scenes to start from.\n"
               "If a gripper follows a trajectory from a CSV file, the summary has its grasp's margin.\n"
               "A dropped carton is a result; the status is 1 only if a world becomes INVALID.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Where to write",
    .needs_output = true,
    .call = call_run,
};

static dn_status call_envelope(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                               dn_job **job, dn_error *error)
{
    return dn_envelope_find(call->operands.items[0], call->scene, call->def, output, run, job, error);
}

const command envelope_command = {
    .options = &dn_envelope_options,
    .operands = "SCENE -o DIR",
    .summary = "Find where in wrench space a gripper lets go of a carton",
    .details =
        "A wrench is what the carton puts on the tool, weight and all, in the tool's frame and about its\n"
        "origin: fx, fy, fz in N and tx, ty, tz in N m. Writes the boundary of each path as JSON, CSV and "
        "SVG,\nand a polytope A w <= b inside it.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Where to write",
    .needs_output = true,
    .call = call_envelope,
};

static dn_status call_calibrate(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                                dn_job **job, dn_error *error)
{
    dn_calibration_def def = *(dn_calibration_def *)call->def;
    def.logs = call->operands.items + 1;
    def.log_count = (size_t)call->operands.count - 1;
    return dn_calibrate(call->operands.items[0], call->scene, &def, output, run, job, error);
}

const command calibrate_command = {
    .options = &dn_calibration_options,
    .operands = "SCENE LOG... -o DIR",
    .summary = "Fit a scene's parameters to logs of a real gripper",
    .details =
        "Replays each log's tool motion, and fits to its wrench, pressures, carton pose and loss of grip.\n"
        "Writes the fitted scene.json, calibration.json and a plot of each log. A trace.csv is a log.",
    .min_operands = 2,
    .max_operands = INT_MAX,
    .output_help = "Where to write",
    .needs_output = true,
    .call = call_calibrate,
};

const command *const job_commands[] = {&collide_command,
                                       &check_command,
                                       &parts_command,
                                       &run_command,
                                       &envelope_command,
                                       &calibrate_command,
                                       NULL};

dn_status call_command(const command *chosen, const invocation *call, dn_texts other_inputs,
                       const dn_run_def *run, dn_job **job, dn_error *error)
{
    dn_output_def output = {sizeof output, call->common.output, call->common.force, other_inputs.items,
                            (size_t)other_inputs.count};
    return chosen->call(call, output.folder ? &output : NULL, run, job, error);
}
