#include "cli/demo.h"

#include "cli/demo_scenes.h"
#include "cli/examples.h"
#include "cli/terminal.h"
#include "command/job.h"
#include "command/run.h"
#include "io/names.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct example {
    const char *file;
    void (*put)(dn_writer *out);
    bool is_scene;
    const char *prompt;
} example;

static const example examples[] = {
    {.file = "meshes/mug.obj", .put = put_mug},
    {.file = "meshes/channel.obj", .put = put_rotated_channel},
    {.file = "meshes/whisk.obj",
     .put = put_whisk,
     .prompt = "grasp the whisk by the handle and put it in a drawer"},
    {.file = "scenes/pick.json", .put = put_holding_pick, .is_scene = true},
    {.file = "scenes/peel.json", .put = put_peeling_pick, .is_scene = true},
    {.file = "scenes/drape.json", .put = put_drape, .is_scene = true},
};

enum {
    EXAMPLE_COUNT = sizeof examples / sizeof examples[0]
};

static void write_examples(dn_context *context, void *argument)
{
    dn_output *output = argument;
    dn_output_open(context, output);
    for (const example *one = examples; one < examples + EXAMPLE_COUNT; one++) {
        if (one->is_scene && faccessat(output->descriptor, one->file, F_OK, 0) == 0)
            continue; /* it may have been edited */
        dn_writer *out = dn_output_add(context, output, one->file);
        if (!one->is_scene)
            dn_put_obj_mark(out, one->file);
        one->put(out);
    }
    dn_output_commit(context, output);
}

static void print_next_steps(const char *program, const char *folder)
{
    printf("\nThe three meshes are in %s/meshes. Each result's folder holds\n"
           "  hulls.obj     the collider, to open in any mesh viewer beside visual.obj\n"
           "  model.xml     for MuJoCo; model.urdf, model.sdf and model.usda serve other engines\n"
           "  report.json   the verified errors, the mass and the inertia\n"
           "  task.json     the settings, to edit and pass back with --task\n"
           "The two picks and the drape are in %s/scenes, to edit. Each result's folder holds\n"
           "  trace.csv     poses, the tool's wrench, each cup's pressure and seal, the film's forces, a row "
           "a step\n"
           "  summary.json  whether the carton was held, how far the film stretched, and the world's health\n"
           "\nTry next:\n",
           folder, folder);
    printf("  %s collide %s/meshes/mug.obj -o %s/mug-fine --tolerance 1mm --mass 0.3\n", program, folder,
           folder);
    printf("  %s collide %s/meshes/whisk.obj -o %s/whisk-cheap --max-hulls 2\n", program, folder, folder);
    printf("  %s check %s/meshes/mug.obj %s/mug/hulls.obj\n", program, folder, folder);
    printf("  %s run %s/scenes/peel.json -o %s/peel-frames --frames 30\n", program, folder, folder);
    printf("  %s run %s/scenes/peel.json -o %s/sweep --worlds 8 --set box.contents.mass=1..8\n", program,
           folder, folder);
    printf("  %s run %s/scenes/drape.json -o %s/paper --frames 30 --set sheet.material=paper\n", program,
           folder, folder);
    printf("  %s collide YOUR_MESH -o DIR\n", program);
}

static exit_status run_example(dn_context *context, const invocation *call, const char *folder,
                               const example *one)
{
    const char *path = dn_format(context, "%s/%s", folder, one->file);
    const char *results = dn_format(context, "%s/%s", folder, dn_path_stem(context, one->file));
    invocation own = {.common = call->common, .prompt = one->prompt};
    if (one->is_scene)
        return run_scene(context, &own, path, results);
    if (one->prompt && !call->common.json && !call->common.quiet)
        printf("With --prompt \"%s\":\n", one->prompt);
    DN_PUSH(context, own.operands, path);
    return collide_meshes(context, &own, results);
}

static exit_status run_demo(dn_context *context, const invocation *call)
{
    const char *folder = call->output_folder ? call->output_folder : "dunnage-demo";
    const console *screen = call->common.screen;
    dn_run_def run = watched_run("demo", &call->common);
    dn_output output = {.folder = folder};
    dn_error error;
    set_writing(screen, true);
    dn_status status = dn_run(&run, write_examples, &output, &error);
    dn_output_close(&output);
    set_writing(screen, false);
    erase_progress(screen);
    require(context, status, &error);

    exit_status outcome = EXIT_DONE;
    for (int i = 0; i < EXAMPLE_COUNT && !stop_signal(); i++) {
        if (call->common.json)
            puts(i == 0 ? "[" : ",");
        exit_status own = run_example(context, call, folder, &examples[i]);
        if (call->common.json && own == EXIT_BAD_INPUT)
            puts("null");
        outcome = own > outcome ? own : outcome;
    }
    if (call->common.json && !stop_signal())
        puts("]");
    if (outcome == EXIT_DONE && !call->common.json && !call->common.quiet && !stop_signal())
        print_next_steps(call->program, folder);
    return outcome;
}

const command demo_command = {
    .name = "demo",
    .operands = "[-o DIR]",
    .summary = "Make colliders for a mug, a channel and a whisk, pick two cartons, and drape a film",
    .details = "It needs no files, and says what to try next.",
    .output_help = "Where to write (default: dunnage-demo)",
    .run = run_demo,
};
