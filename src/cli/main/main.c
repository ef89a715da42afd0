#include "cli/flags.h"
#include "cli/main/child.h"
#include "cli/main/demo.h"
#include "cli/main/terminal.h"
#include "formats/mesh/child.h"
#include "formats/text/names.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

static const command *const commands[] = {&collide_command,  &check_command,     &parts_command, &run_command,
                                          &envelope_command, &calibrate_command, &demo_command};

/* The Python package's command runs these itself, and passes every other on to this program. */
static const char *const python_commands[] = {"batch", "convert", "plan"};

enum {
    COMMAND_COUNT = sizeof commands / sizeof commands[0],
    PYTHON_COMMAND_COUNT = sizeof python_commands / sizeof python_commands[0],
    NAME_COUNT = COMMAND_COUNT + PYTHON_COMMAND_COUNT
};

typedef struct program {
    int count;
    const char *const *words;
    exit_status status;
} program;

static void print_overview(FILE *stream)
{
    fputs("usage: dunnage COMMAND [options]\n\n", stream);
    for (int i = 0; i < COMMAND_COUNT; i++)
        fprintf(stream, "  %-9s %s\n", commands[i]->options->command, commands[i]->summary);
    fputs(
        "\nThese come with the Python package:\n"
        "  batch     Run a folder of assets or a sweep of scenes, in local processes or on Ray\n"
        "  convert   Replace the colliders of an MJCF or URDF model, in a copy\n"
        "  plan      Ask a vision model for a task file\n"
        "\n\"dunnage COMMAND --help\" lists a command's options; \"dunnage --version\" prints the version.\n"
        "Exit status: 0 done, 1 a check failed or a world is INVALID, 2 bad usage or input.\n",
        stream);
}

static const command *find_command(dn_context *context, const char *name)
{
    const char *names[NAME_COUNT + 2] = {[NAME_COUNT] = "--help", "--version"};
    for (int i = 0; i < COMMAND_COUNT; i++) {
        if (strcmp(name, commands[i]->options->command) == 0)
            return commands[i];
        names[i] = commands[i]->options->command;
    }
    for (int i = 0; i < PYTHON_COMMAND_COUNT; i++) {
        if (strcmp(name, python_commands[i]) == 0)
            dn_fail(context, DN_INVALID_INPUT,
                    "\"%s\" comes with the Python package: run \"pip install .\" in Dunnage's source folder, "
                    "then \"python -m dunnage %s\"",
                    name, name);
        names[COMMAND_COUNT + i] = python_commands[i];
    }
    dn_fail(context, DN_INVALID_INPUT, "there is no command \"%.60s\"; %s", name,
            dn_suggest(context, name, names, NAME_COUNT + 2));
}

static void run_program(dn_context *context, void *argument)
{
    program *self = argument;
    const char *first = self->words[1];
    if (strcmp(first, "--version") == 0) {
        printf("dunnage %s\n", dn_version());
    } else if (strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0 || strcmp(first, "help") == 0) {
        if (self->count > 2)
            print_command_help(context, stdout, find_command(context, self->words[2]));
        else
            print_overview(stdout);
    } else {
        const command *chosen = find_command(context, first);
        invocation call = parse_arguments(context, chosen, self->count - 2, self->words + 2);
        if (call.common.help)
            print_command_help(context, stdout, chosen);
        else if (chosen == &demo_command)
            self->status = run_demo(context, &call, self->words[0]);
        else
            self->status = execute(context, chosen, &call);
    }
}

/* glibc reserves 64 MiB of addresses for each thread that allocates, and a cap counts those too. */
static void fit_under_memory_cap(void)
{
#ifdef __GLIBC__
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1 + (int)(cap.rlim_cur >> 30 & 0xFFFF));
#endif
}

int main(int count, char **words)
{
    if (count < 2) {
        print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(words[1], DN_CHILD_FLAG) == 0)
        serve_assimp();
    fit_under_memory_cap();
    catch_signals();
    program self = {.count = count, .words = (const char *const *)words};
    dn_error error;
    dn_run_def run = watched_run(NULL, 1);
    dn_status status = dn_run(&run, run_program, &self, &error);
    if (stop_signal()) {
        print_problem(INTERRUPTED);
        return 128 + stop_signal();
    }
    if (status != DN_OK) {
        print_problem(error.message);
        return EXIT_BAD_INPUT;
    }
    if (fflush(stdout) != 0 || ferror(stdout)) {
        print_problem("cannot write to standard output");
        return EXIT_BAD_INPUT;
    }
    return (int)self.status;
}
