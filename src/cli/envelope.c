#include "cli/envelope.h"

#include "cli/console.h"
#include "formats/text/names.h"
#include "jobs/envelope.h"

#include <stdio.h>
#include <string.h>

/* It takes no context, since nothing may unwind while the report is held. */
static void print_report(const invocation *call, const char *title, const char *folder,
                         const dn_envelope_report *report)
{
    const console *screen = call->common.screen;
    if (call->common.json)
        fputs(report->json, screen->out);
    else if (!call->common.quiet)
        fprintf(screen->out, "%s: %s  wrote report.html, envelope.json, and its tables and plots, in %s\n",
                title, report->summary, folder);
    fflush(screen->out);
    for (const char *line = report->warnings; *line && !(call->common.quiet && report->passed);
         line += strcspn(line, "\n") + 1) {
        dn_error warning;
        dn_error_set(&warning, DN_OK, "warning: %.*s", (int)strcspn(line, "\n"), line);
        print_problem(screen, call->operands.items[0], warning.message);
    }
}

static exit_status run_envelope(dn_context *context, const invocation *call)
{
    if (!call->output_folder)
        dn_fail(context, DN_INVALID_INPUT, "envelope needs a folder to write in; add -o DIR");
    dn_envelope_job job = {.scene = call->operands.items[0],
                           .folder = call->output_folder,
                           .scene_text = call->scene,
                           .sets = call->sets,
                           .force = call->common.force};
    dn_envelope_def_init(&job.def);
    dn_table_apply(DN_TABLE(dn_envelope_parameters), &call->own_settings, 0, &job.def);
    memcpy(job.words, call->words, sizeof job.words);

    const console *screen = call->common.screen;
    const char *title = dn_name_as_label(context, dn_path_stem(context, job.scene));
    const char *folder = dn_name_as_line(context, job.folder);
    dn_run_def run = watched_run(title, &call->common);
    dn_envelope_report report;
    dn_error error;
    set_writing(screen, true);
    dn_status status = dn_run_envelope_job(&job, &run, &report, &error);
    set_writing(screen, false);
    erase_progress(screen);
    if (status != DN_OK)
        dn_fail(context, status, "%s", error.message);
    print_report(call, title, folder, &report);
    bool passed = report.passed;
    dn_envelope_report_release(&report);
    return passed ? EXIT_DONE : EXIT_CHECK_FAILED;
}

const command envelope_command = {
    .name = "envelope",
    .operands = "SCENE -o DIR",
    .summary = "Find where in wrench space a gripper lets go of a carton",
    .details =
        "A wrench is what the carton puts on the tool, weight and all, in the tool's frame and about its\n"
        "origin: fx, fy, fz in N and tx, ty, tz in N m. Writes the boundary of each path as JSON, CSV and "
        "SVG,\nand a polytope A w <= b inside it.",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "Where to write",
    .takes_sets = true,
    .own_table = {dn_envelope_parameters, DN_ENVELOPE_PARAMETERS},
    .word_flags =
        {
            [DN_ENVELOPE_GRIPPER] = {"--gripper", "NAME",
                                     "Which gripper (default: the first to hold a carton)"},
            [DN_ENVELOPE_CARTON] = {"--carton", "NAME", "Which carton (default: the first to be held)"},
            [DN_ENVELOPE_DIRECTION] =
                {"--direction", "WRENCH",
                 "An axis, as in -fz, or six numbers, as in 10,0,-20,0,1,0; may be repeated"},
            [DN_ENVELOPE_SLICE] = {"--slice", "AXIS,AXIS",
                                   "A plane to plot; may be repeated (default: fx,fz and fx,ty and tx,ty)"},
            [DN_ENVELOPE_PATH] =
                {"--path", "NAMES",
                 "Of chirp, preload, cycles and rigid, those to run beside the ramp (default: all)"},
            [DN_ENVELOPE_PRELOAD] = {"--preload", "WRENCH",
                                     "Six numbers (default: a pull of half what the grasp bears)"},
        },
    .run = run_envelope,
};
