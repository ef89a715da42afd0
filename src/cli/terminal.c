#include "cli/terminal.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double draw_interval = 0.1; /* s; a shorter run draws nothing */

static atomic_int caught_signal;
static atomic_bool writing;

static void on_signal(int number)
{
    if (atomic_exchange(&caught_signal, number) != 0 && !writing)
        _exit(128 + number);
}

void catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < sizeof stopping / sizeof stopping[0]; i++) {
        struct sigaction before, action = {.sa_handler = on_signal};
        sigemptyset(&action.sa_mask);
        /* Under nohup a hang-up is ignored, and must stay so. */
        if (sigaction(stopping[i], NULL, &before) == 0 &&
            (stopping[i] != SIGHUP || before.sa_handler != SIG_IGN))
            sigaction(stopping[i], &action, NULL);
    }
    signal(SIGXFSZ, SIG_IGN); /* the write fails instead, and is cleaned up */
}

int stop_signal(void)
{
    return caught_signal;
}

void set_writing(bool is_writing)
{
    writing = is_writing;
}

static double seconds_on(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double wall_seconds(void)
{
    return seconds_on(CLOCK_MONOTONIC);
}

double cpu_seconds(void)
{
    return seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* A line that wrapped could not be erased, so it is cut to the window, between characters. */
static void draw(progress_line *line, const char *stage, double fraction)
{
    char text[160];
    snprintf(text, sizeof text, "%3.0f%% %s: %s", 100 * fraction, line->title, stage);
    struct winsize window;
    size_t width =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 1 ? window.ws_col - 1U : 79;
    size_t length = strnlen(text, width);
    while (length > 0 && (text[length] & 0xC0) == 0x80)
        length--;
    fprintf(stderr, "\r%.*s\033[K", (int)length, text);
    line->is_drawn = true;
}

static bool on_progress(const char *stage, double fraction, void *user)
{
    progress_line *line = user;
    if (line->is_wanted && wall_seconds() >= line->next_draw) {
        draw(line, stage, fraction);
        line->next_draw = wall_seconds() + draw_interval;
    }
    return caught_signal == 0;
}

dn_run_def watched_run(progress_line *line, const char *title, const common_options *options)
{
    const char *kind = getenv("TERM");
    *line = (progress_line){.title = title,
                            .is_wanted = !options->quiet && isatty(STDERR_FILENO) &&
                                         !(kind && strcmp(kind, "dumb") == 0),
                            .next_draw = wall_seconds() + draw_interval};
    dn_run_def run;
    dn_run_def_init(&run, sizeof run);
    run.threads = options->threads;
    run.progress = on_progress;
    run.progress_user = line;
    return run;
}

void erase_progress(progress_line *line)
{
    if (line->is_drawn)
        fputs("\r\033[K", stderr);
    line->is_drawn = line->is_wanted = false;
}

void print_error(const char *subject, const char *message)
{
    bool needs_subject = subject && strncmp(message, subject, strlen(subject)) != 0;
    fflush(stdout);
    fprintf(stderr, "dunnage: %s%s%s\n", needs_subject ? subject : "", needs_subject ? ": " : "", message);
}
