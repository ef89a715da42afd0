#include "cli/examples.h"
#include "cli/job.h"

#include <stdio.h>

static const struct {
    const char *file;
    void (*put)(dn_writer *out);
} examples[] = {{"meshes/mug.obj", put_mug},
                {"meshes/channel.obj", put_rotated_channel},
                {"meshes/whisk.obj", put_whisk}};

enum {
    EXAMPLE_COUNT = sizeof examples / sizeof examples[0]
};

static void write_examples(dn_context *context, void *argument)
{
    dn_output *output = argument;
    dn_output_open(context, output);
    for (int i = 0; i < EXAMPLE_COUNT; i++) {
        dn_writer *out = dn_output_add(context, output, examples[i].file);
        dn_put_obj_mark(out, examples[i].file);
        examples[i].put(out);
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
           "\nTry next:\n",
           folder);
    printf("  %s collide %s/meshes/mug.obj -o %s/mug-fine --tolerance 1mm --mass 0.3\n", program, folder,
           folder);
    printf("  %s collide %s/meshes/whisk.obj -o %s/whisk-cheap --max-hulls 2\n", program, folder, folder);
    printf("  %s check %s/meshes/mug.obj %s/mug/hulls.obj\n", program, folder, folder);
    printf("  %s collide YOUR_MESH -o DIR\n", program);
}

static exit_status run_demo(dn_context *context, const invocation *call)
{
    const char *folder = call->output_folder ? call->output_folder : "dunnage-demo";
    progress_line progress;
    dn_run_def run = watched_run(&progress, "demo", &call->common);
    dn_output output = {.folder = folder};
    dn_error error;
    set_writing(true);
    dn_status status = dn_run(&run, write_examples, &output, &error);
    dn_output_close(&output);
    set_writing(false);
    erase_progress(&progress);
    require(context, status, &error);

    invocation collide = {.common = call->common};
    for (int i = 0; i < EXAMPLE_COUNT; i++)
        DN_PUSH(context, collide.operands, dn_format(context, "%s/%s", folder, examples[i].file));
    exit_status outcome = collide_meshes(context, &collide, folder);
    if (outcome == EXIT_DONE && !call->common.json && !call->common.quiet && !stop_signal())
        print_next_steps(call->program, folder);
    return outcome;
}

const command demo_command = {
    .name = "demo",
    .operands = "[-o DIR]",
    .summary = "Make colliders for a built-in mug, channel and whisk",
    .details = "It needs no files, and says what to try next.",
    .output_help = "Where to write (default: dunnage-demo)",
    .run = run_demo,
};
