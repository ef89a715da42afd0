#include "command/console.h"

#include "base/clock.h"

#include <string.h>

dn_run_def watched_run(const char *title, const common_options *options)
{
    const console *screen = options->screen;
    if (screen->show_progress && !options->quiet)
        screen->show_progress(title, screen->run.progress_user);
    dn_run_def run = screen->run;
    run.threads = options->threads;
    return run;
}

void erase_progress(const console *screen)
{
    if (screen->show_progress)
        screen->show_progress(NULL, screen->run.progress_user);
}

void set_writing(const console *screen, bool is_writing)
{
    if (screen->set_writing)
        screen->set_writing(is_writing);
}

bool is_stopped(const console *screen)
{
    return dn_is_stopped(&screen->run);
}

static bool needs_subject(const char *subject, const char *message)
{
    return subject && strncmp(message, subject, strlen(subject)) != 0;
}

void print_problem(const console *screen, const char *subject, const char *message)
{
    bool has_subject = needs_subject(subject, message);
    fflush(screen->out);
    fprintf(screen->err, "%s%s%s%s\n", screen->prefix, has_subject ? subject : "", has_subject ? ": " : "",
            message);
}

void print_failure(console *screen, const char *subject, const dn_error *error)
{
    screen->failure = *error;
    if (needs_subject(subject, error->message))
        dn_error_set(&screen->failure, error->status, "%.400s: %s", subject, error->message);
    if (!is_stopped(screen))
        print_problem(screen, subject, error->message);
}

double wall_seconds(void)
{
    return dn_wall_seconds();
}

double cpu_seconds(void)
{
    return dn_cpu_seconds();
}
