#include "cli/main/terminal.h"

#include "core/base/clock.h"
#include "core/base/utf8.h"
#include "formats/output/output.h"
#include "formats/text/names.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/time.h>
#include <sys/times.h>
#include <unistd.h>

static const double draw_interval = 0.1; /* s; a shorter run draws nothing */

typedef struct progress_line {
    const char *title; /* NULL while none is wanted */
    bool is_drawn;
    double next_draw; /* s */
} progress_line;

static progress_line progress;
static atomic_int caught_signal;
static pthread_t main_thread;
static clock_t patience; /* CPU time, so that a busy machine does not cut a clean stop short */
static _Atomic clock_t signalled_at;

static clock_t cpu_time(void)
{
    struct tms times_used;
    times(&times_used);
    return times_used.tms_utime + times_used.tms_stime;
}

/* One step of a large film takes seconds, and cannot be cancelled. So a command that goes on working ends as
 * if killed, which leaves its hidden folder for the next run to remove. The main thread blocks this signal
 * while it exchanges files. */
static void on_alarm(int number)
{
    (void)number;
    static const char message[] = "dunnage: " INTERRUPTED "\n";
    if (!pthread_equal(pthread_self(), main_thread) || cpu_time() - signalled_at < patience)
        return;
    ssize_t written = write(STDERR_FILENO, message, sizeof message - 1);
    (void)written;
    _exit(128 + caught_signal);
}

static void on_signal(int number)
{
    if (atomic_exchange(&caught_signal, number) == 0) {
        signalled_at = cpu_time();
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART}, NULL);
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 700000, .it_interval.tv_usec = 50000},
                  NULL);
    } else if (!dn_outputs_are_open()) {
        _exit(128 + number);
    }
}

void catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    main_thread = pthread_self();
    patience = sysconf(_SC_CLK_TCK) / 2;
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
    if (line->title && dn_wall_seconds() >= line->next_draw) {
        draw(line, stage, fraction);
        line->next_draw = dn_wall_seconds() + draw_interval;
    }
    return true;
}

void erase_progress(void)
{
    if (progress.is_drawn)
        fputs("\r\033[K", stderr);
    progress = (progress_line){0};
}

dn_run_def watched_run(const char *title, int threads)
{
    const char *kind = getenv("TERM");
    bool can_draw = isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
    progress =
        (progress_line){.title = can_draw ? title : NULL, .next_draw = dn_wall_seconds() + draw_interval};
    return (dn_run_def){sizeof(dn_run_def), threads,   NULL,
                        on_progress,        &progress, (const int *)&caught_signal};
}

/* As dn_name_as_line, with no memory to fail for. Standard error has no buffer, so runs are written whole. */
static void print_safely(FILE *stream, const char *text)
{
    for (const unsigned char *start = (const unsigned char *)text, *end; *start; start = end) {
        for (end = start; dn_utf8_length(end) > 0 && !dn_is_unprintable(end);)
            end += dn_utf8_length(end);
        fwrite(start, 1, (size_t)(end - start), stream);
        if (!*end)
            break;
        size_t length = dn_utf8_length(end);
        if (length == 0 && *end >= 0xA0)
            fprintf(stream, "%c%c", 0xC0 | *end >> 6, 0x80 | (*end & 0x3F));
        else
            fputc('_', stream);
        end += length > 0 ? length : 1;
    }
}

void print_problem(const char *message)
{
    fflush(stdout);
    fputs("dunnage: ", stderr);
    print_safely(stderr, message);
    fputc('\n', stderr);
}

void print_failure(const dn_error *error)
{
    if (!stop_signal())
        print_problem(error->message);
}
