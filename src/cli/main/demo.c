#include "cli/main/demo.h"

#include "cli/flags.h"
#include "cli/main/demo_scenes.h"
#include "cli/main/examples.h"
#include "cli/main/terminal.h"
#include "formats/output/output.h"
#include "formats/text/names.h"
#include "report/page.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define INDEX_FILE "index.html"

enum {
    MAX_WORDS = 14
};

typedef struct input {
    const char *file;
    void (*put)(dn_writer *out);
    bool is_scene;
} input;

static const input inputs[] = {
    {"meshes/mug.obj", put_mug, false},           {"meshes/channel.obj", put_rotated_channel, false},
    {"meshes/whisk.obj", put_whisk, false},       {"scenes/pick.json", put_holding_pick, true},
    {"scenes/peel.json", put_peeling_pick, true}, {"scenes/drape.json", put_drape, true},
};

typedef struct example {
    const char *folder;
    const command *runs;
    const char *words[MAX_WORDS]; /* one with a slash is a path in the demo's folder */
    const char *text;
    const char *view; /* the settings of its picture in the index */
} example;

static const example examples[] = {
    {"mug",
     &collide_command,
     {"meshes/mug.obj"},
     "A mug's collider keeps its hollow and its handle.",
     "explode=0.3"},
    {"channel", &collide_command, {"meshes/channel.obj"}, "A turned channel needs only three hulls.", ""},
    {"whisk",
     &collide_command,
     {"meshes/whisk.obj", "--prompt", "grasp the whisk by the handle and put it in a drawer"},
     "A task in words: a true handle, and one hull round the wires.",
     ""},
    {"mug-check",
     &check_command,
     {"meshes/mug.obj", "mug/hulls.obj"},
     "Any tool's hulls can be graded against their mesh.",
     "colour=error"},
    {"mug-parts", &parts_command, {"meshes/mug.obj"}, "The parts that a task can name.", ""},
    {"pick", &run_command, {"scenes/pick.json"}, "A carton of 2 kg is carried on 24 cups.", ""},
    {"peel",
     &run_command,
     {"scenes/peel.json"},
     "A carton of 6 kg, held off centre by 8 cups, peels off.",
     ""},
    {"drape",
     &run_command,
     {"scenes/drape.json"},
     "A film falls over a box, and stays out of its edges.",
     ""},
    {"envelope",
     &envelope_command,
     {"scenes/pick.json", "--slice", "fx,fz", "--slice", "fy,fz", "--slice-points", "12", "--path", "rigid",
      "--rows", "0"},
     "The forces at which the first pick lets go, and those at which a rigid carton would.",
     ""},
    {"calibration",
     &calibrate_command,
     {"scenes/peel.json", "peel/trace.csv", "--set", "box.contents.mass=4", "--fit", "box.contents.mass"},
     "The peeling carton's mass is found again from its trace, starting from a wrong one.",
     ""},
};

enum {
    INPUT_COUNT = sizeof inputs / sizeof inputs[0],
    EXAMPLE_COUNT = sizeof examples / sizeof examples[0]
};

static void add_inputs(dn_context *context, dn_output *output)
{
    dn_output_check(context, output, INDEX_FILE); /* an earlier one would be stale */
    for (const input *one = inputs; one < inputs + INPUT_COUNT; one++) {
        if (one->is_scene && faccessat(output->descriptor, one->file, F_OK, 0) == 0)
            continue; /* it may have been edited */
        dn_writer *out = dn_output_add(context, output, one->file);
        if (!one->is_scene)
            dn_put_obj_mark(out, one->file);
        one->put(out);
    }
}

/* As it would be typed in the demo's folder. */
static const char *command_line(dn_context *context, const example *one)
{
    dn_writer line = dn_writer_in_memory(context);
    dn_put_format(&line, "dunnage %s", one->runs->options->command);
    for (const char *const *word = one->words; *word; word++)
        dn_put_format(&line, strchr(*word, ' ') ? " \"%s\"" : " %s", *word);
    dn_put_format(&line, " -o %s", one->folder);
    return dn_writer_text(&line);
}

static void add_index(dn_context *context, dn_output *output)
{
    dn_page *page = dn_page_create(context, "index", "Dunnage demo");
    dn_json_open(&page->json, "entries", '[');
    for (const example *one = examples; one < examples + EXAMPLE_COUNT; one++) {
        if (faccessat(output->descriptor, dn_format(context, "%s/" DN_PAGE_FILE, one->folder), F_OK, 0) != 0)
            continue;
        dn_json_open(&page->json, NULL, '{');
        dn_page_text(page, "folder", one->folder);
        dn_page_text(page, "text", one->text);
        dn_page_text(page, "command", command_line(context, one));
        dn_page_text(page, "view", one->view);
        dn_json_close(&page->json, '}');
    }
    dn_json_close(&page->json, ']');
    dn_put_page(dn_output_add(context, output, INDEX_FILE), page);
}

typedef struct writing {
    dn_output output;
    void (*add)(dn_context *context, dn_output *output);
} writing;

static void add_and_commit(dn_context *context, void *argument)
{
    writing *self = argument;
    dn_output_open(context, &self->output);
    self->add(context, &self->output);
    dn_output_commit(context, &self->output);
}

static void write_files(dn_context *context, const invocation *call, writing files)
{
    files.output.command = "demo";
    files.output.force = call->common.force;
    files.output.keeps_earlier = true;
    dn_run_def run = watched_run(call->common.quiet ? NULL : "demo", call->common.threads);
    dn_error error;
    dn_status status = dn_run(&run, add_and_commit, &files, &error);
    dn_output_close(&files.output);
    erase_progress();
    dn_require(context, status, &error);
}

static void print_next_steps(const char *program, const char *folder)
{
    printf("\nOpen %s/" INDEX_FILE " in a browser to see them all.\n"
           "The meshes are in %s/meshes, and the scenes, which you can edit, in %s/scenes.\n"
           "Beside its report.html, a collider's folder holds\n"
           "  model.xml     for MuJoCo; model.urdf, model.sdf and model.usda serve other engines\n"
           "  report.json   the verified errors, the mass and the inertia\n"
           "  task.json     the settings, to edit and pass back with --task\n"
           "and a run's folder holds\n"
           "  trace.csv     poses, the tool's wrench, each cup's pressure and seal, the film's forces, a row "
           "a step\n"
           "  summary.json  whether the carton was held, how far the film stretched, and the world's health\n"
           "\nTry next:\n",
           folder, folder, folder);
    printf("  %s collide %s/meshes/mug.obj -o %s/mug-fine --tolerance 1mm --mass 0.3\n", program, folder,
           folder);
    printf("  %s collide %s/meshes/whisk.obj -o %s/whisk-pushed --prompt \"push it across the table\"\n",
           program, folder, folder);
    printf("  %s run %s/scenes/peel.json -o %s/sweep --worlds 8 --set box.contents.mass=1..8\n", program,
           folder, folder);
    printf("  %s run %s/scenes/drape.json -o %s/paper --frames 30 --set sheet.material=paper\n", program,
           folder, folder);
    printf("  %s collide YOUR_MESH -o DIR\n", program);
}

typedef struct attempt {
    const invocation *call;
    const char *folder;
    const example *one;
    exit_status status;
} attempt;

static void run_example(dn_context *context, void *argument)
{
    attempt *self = argument;
    const example *one = self->one;
    const char *folder = dn_format(context, "%s%s", *self->folder == '-' ? "./" : "", self->folder);
    dn_texts words = {0};
    for (const char *const *word = one->words; *word; word++)
        DN_PUSH(context, words, strchr(*word, '/') ? dn_format(context, "%s/%s", folder, *word) : *word);
    invocation own = parse_arguments(context, one->runs, words.count, words.items);
    own.common = self->call->common;
    own.common.output = dn_format(context, "%s/%s", folder, one->folder);
    if (!own.common.json && !own.common.quiet)
        printf("%s$ %s\n", one == examples ? "" : "\n", command_line(context, one));
    self->status = execute(context, one->runs, &own);
}

exit_status run_demo(dn_context *context, const invocation *call, const char *program)
{
    const char *folder = call->common.output ? call->common.output : "dunnage-demo";
    write_files(context, call, (writing){{.folder = folder}, add_inputs});
    exit_status outcome = EXIT_DONE;
    for (int i = 0; i < EXAMPLE_COUNT && !stop_signal(); i++) {
        if (call->common.json)
            puts(i == 0 ? "[" : ",");
        attempt own = {call, folder, &examples[i], EXIT_BAD_INPUT};
        dn_error error;
        if (dn_run(NULL, run_example, &own, &error) != DN_OK)
            print_failure(&error);
        if (call->common.json && own.status == EXIT_BAD_INPUT)
            puts("null");
        outcome = own.status > outcome ? own.status : outcome;
    }
    if (stop_signal())
        return outcome;
    if (call->common.json)
        puts("]");
    write_files(context, call, (writing){{.folder = folder}, add_index});
    if (outcome == EXIT_DONE && !call->common.json && !call->common.quiet)
        print_next_steps(dn_name_as_line(context, program), dn_name_as_line(context, folder));
    return outcome;
}

const command demo_command = {
    .options = &(const dn_option_set){"demo", .def_size = sizeof(size_t)},
    .operands = "[-o DIR]",
    .summary = "Run each command on built-in examples, and write an index of their reports",
    .details = "It needs no files, and says what to try next.",
    .output_help = "Where to write (default: dunnage-demo)",
};
