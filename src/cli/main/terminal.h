/* Progress and Ctrl-C. */
#ifndef DN_CLI_MAIN_TERMINAL_H
#define DN_CLI_MAIN_TERMINAL_H

#include "cli/console.h"

typedef struct progress_line {
    const char *title; /* NULL while none is wanted */
    bool is_drawn;
    double next_draw; /* s */
} progress_line;

void catch_signals(void);

/* The signal that asked us to stop, or 0. */
int stop_signal(void);

/* Its runs stop on a signal and, on a terminal, draw their progress. */
console terminal_console(progress_line *line);

#define INTERRUPTED "interrupted; no file is half-written"

#endif
