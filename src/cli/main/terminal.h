/* Progress, errors and Ctrl-C. */
#ifndef DN_CLI_MAIN_TERMINAL_H
#define DN_CLI_MAIN_TERMINAL_H

#include <dunnage/base.h>

#define INTERRUPTED "interrupted; no file is half-written"

void catch_signals(void);

/* The signal that asked us to stop, or 0. */
int stop_signal(void);

/* Its calls stop on a signal. On a terminal they draw their progress under `title`, unless that is NULL. */
dn_run_def watched_run(const char *title, int threads);
void erase_progress(void);

/* Prints a line on standard error. */
void print_problem(const char *message);

/* Does the same for what ended a job, unless that was a signal. */
void print_failure(const dn_error *error);

#endif
