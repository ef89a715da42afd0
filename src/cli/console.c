#include "cli/console.h"

#include "core/base/clock.h"
#include "core/base/utf8.h"
#include "formats/text/names.h"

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

void print_problem(const console *screen, const char *subject, const char *message)
{
    fflush(screen->out);
    fputs(screen->prefix, screen->err);
    if (needs_subject(subject, message)) {
        print_safely(screen->err, subject);
        fputs(": ", screen->err);
    }
    print_safely(screen->err, message);
    fputc('\n', screen->err);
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
