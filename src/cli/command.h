/* The commands: what each takes, and the typed call that it makes. */
#ifndef DN_CLI_COMMAND_H
#define DN_CLI_COMMAND_H

#include <dunnage/job.h>

#include "core/base/text.h"
#include "jobs/option.h"

typedef struct common_options {
    const char *output; /* NULL if not given */
    int threads;
    bool force, json, quiet, help;
} common_options;

typedef struct invocation {
    dn_texts operands;
    const dn_mesh_def *mesh; /* if not NULL, stands for the file that the first operand names */
    const char *scene;       /* likewise, as JSON */
    void *def;               /* of the command's options */
    common_options common;
} invocation;

typedef struct command {
    const dn_option_set *options; /* with the command's name */
    const char *operands;         /* as the usage line shows them */
    const char *summary;
    const char *details;
    int min_operands, max_operands;
    const char *output_help;
    bool needs_output; /* on a command line, where the results would otherwise be lost */
    dn_status (*call)(const invocation *call, const dn_output_def *output, const dn_run_def *run,
                      dn_job **job, dn_error *error);
} command;

extern const command collide_command, check_command, parts_command, run_command, envelope_command,
    calibrate_command;

/* Those six, and then NULL. */
extern const command *const job_commands[];

/* Makes the command's call on its first operand. */
dn_status call_command(const command *chosen, const invocation *call, dn_texts other_inputs,
                       const dn_run_def *run, dn_job **job, dn_error *error);

#endif
