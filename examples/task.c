/* Makes a collider that a prompt asks for, and that stands level on a table. It writes no file.
 *
 *     cc task.c $(pkg-config --cflags --libs dunnage-tools) -o task
 *     ./task mug.obj "pick it up by the handle" */
#include <dunnage/task.h>

#include <stdio.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fprintf(stderr, "usage: task MESH PROMPT\n");
        return 2;
    }
    dn_interaction_def stand;
    dn_interaction_def_init(&stand, sizeof stand);
    stand.kind = DN_INTERACTION_REST;
    stand.tolerance = 0.0002;
    stand.why = "It stands on a table.";

    dn_task_def task;
    dn_task_def_init(&task, sizeof task);
    task.interactions = (const dn_interaction_def *[]){&stand};
    task.interaction_count = 1;
    task.prompt = argv[2];

    dn_error error;
    dn_job *job;
    if (dn_task_collide(argv[1], NULL, &task, NULL, NULL, &job, &error) != DN_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 2;
    }
    dn_job_info info = {.size = sizeof info};
    dn_job_get_info(job, &info);
    printf("%zu hulls\n", dn_collider_hull_count(info.collider));
    dn_interaction_info result = {.size = sizeof result};
    for (size_t i = 0; dn_job_get_interaction(job, i, &result); i++)
        printf("%s: %s\n", result.passed ? "kept" : "FAILED", result.why);
    fputs(info.messages, stderr);
    dn_job_destroy(job);
    return info.passed ? 0 : 1;
}
