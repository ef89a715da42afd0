/* Where a command's words go, and how it is watched: a terminal, or memory for dn_job_run. */
#ifndef DN_CLI_CONSOLE_H
#define DN_CLI_CONSOLE_H

#include "cli/command.h"

#include <stdio.h>

typedef struct console {
    FILE *out, *err;
    const char *prefix; /* of each line of `err` */
    dn_run_def run;

    /* Either may be NULL. `user` is the run's `progress_user`, and a NULL title erases the progress. */
    void (*show_progress)(const char *title, void *user);
    void (*set_writing)(bool is_writing);

    dn_error failure;       /* of the last job that failed alone */
    dn_collider **collider; /* if not NULL, takes over a job's */
    char **task;            /* likewise, the text of its task */
} console;

/* The console's run, with the options' threads. Its progress is shown under `title`. */
dn_run_def watched_run(const char *title, const common_options *options);
void erase_progress(const console *screen);

/* A second signal ends the process at once, except while files are being written. */
void set_writing(const console *screen, bool is_writing);
bool is_stopped(const console *screen);

/* `subject`, if not NULL, goes first unless the message starts with it. */
void print_problem(const console *screen, const char *subject, const char *message);

/* The same for what ended a job, unless that was a request to stop. */
void print_failure(console *screen, const char *subject, const dn_error *error);

double wall_seconds(void);
double cpu_seconds(void);

#endif
