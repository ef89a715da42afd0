/* Gathers a mesh's task: the file's interactions, then those of the images and the prompt. */
#ifndef DN_CLI_MESH_COMMAND_TASK_H
#define DN_CLI_MESH_COMMAND_TASK_H

#include "cli/mesh_command.h"

/* Sets the task, the subject and the compiled task. */
void assemble_task(dn_context *context, mesh_job *job);

#endif
