/* Progress, Ctrl-C and messages on standard error. */
#ifndef DN_CLI_TERMINAL_H
#define DN_CLI_TERMINAL_H

#include "cli/command.h"

typedef struct progress_line {
    const char *title;
    bool is_wanted, is_drawn;
    double next_draw; /* s */
} progress_line;

void catch_signals(void);

/* The signal that asked us to stop, or 0. */
int stop_signal(void);

/* A second signal ends the process at once, except while files are being written. */
void set_writing(bool is_writing);

/* A run that stops on a signal and, on a terminal, draws its progress. */
dn_run_def watched_run(progress_line *line, const char *title, const common_options *options);
void erase_progress(progress_line *line);

/* `subject`, if not NULL, goes first unless the message starts with it. */
void print_error(const char *subject, const char *message);

double wall_seconds(void);
double cpu_seconds(void);

#endif
